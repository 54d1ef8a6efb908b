#include "trace/combine.h"

#include "trace/host.h"
#include "trace/sink.h"

#include <stdlib.h>
#include <string.h>

static const struct note_type NOTE_REPORTS_DISAGREE = {
    "reports_disagree", NOTE_INFO,
    "The first is used. Check that the reports are of one run, or give its SQLite export."};

static const struct note_type NOTE_REPORT_LACKS_ROW = {
    "report_lacks_row", NOTE_READER_LOSS,
    "Check that the reports are whole and of one run, or give its SQLite export."};

static bool differ(int64_t a, int64_t b, int64_t slack)
{
    return known(a) && known(b) && llabs(a - b) > slack;
}

/* Notes any disagreement. False if even the counts differ, so that one cannot complete the other. */
static bool check_agreement(struct run *run, enum event_kind kind, const struct tally *ours,
                            const struct tally *theirs)
{
    if (differ(ours->count, theirs->count, 0)) {
        notes_add(&run->notes, &NOTE_REPORTS_DISAGREE, 1, 0,
                  "one report counts %s records of '%s' and another %s", format_count(ours->count).text,
                  event_kind_title(kind), format_count(theirs->count).text);
        return false;
    }
    /* Reports round sizes, to a thousand bytes by default. */
    if ((KIND(kind) & KINDS_SIZED) && differ(ours->bytes, theirs->bytes, KIB + max64(ours->bytes, 0) / 100))
        notes_add(&run->notes, &NOTE_REPORTS_DISAGREE, 1, 0, "one report gives %s for '%s' and another %s",
                  format_bytes(ours->bytes).text, event_kind_title(kind), format_bytes(theirs->bytes).text);
    return true;
}

static struct total *only_row(struct run *run, enum event_kind kind)
{
    struct total *found = NULL;
    for (size_t i = 0; i < run->totals.count; i++) {
        if (run->totals.rows[i].kind == kind && found)
            return NULL;
        if (run->totals.rows[i].kind == kind)
            found = &run->totals.rows[i];
    }
    return found;
}

static void fill(int64_t *field, int64_t value)
{
    *field = known(*field) ? *field : value;
}

static void complete(struct tally *ours, const struct tally *theirs)
{
    fill(&ours->count, theirs->count);
    fill(&ours->ns, theirs->ns);
    fill(&ours->min_ns, theirs->min_ns);
    fill(&ours->max_ns, theirs->max_ns);
    fill(&ours->bytes, theirs->bytes);
    fill(&ours->min_bytes, theirs->min_bytes);
    fill(&ours->max_bytes, theirs->max_bytes);
}

/* What the other run's names and processors are called in the run that it joins. */
struct renumbering {
    uint32_t *names;
    uint8_t devices[DEVICE_CPU + 1];
};

static struct renumbering renumber(struct run *run, const struct run *other)
{
    struct renumbering to = {.names = memory_zeroed(other->names.count + 1, sizeof *to.names)};
    for (uint32_t id = 1; id <= other->names.count; id++)
        to.names[id] = names_intern_string(&run->names, names_text(&other->names, id));
    to.devices[DEVICE_CPU] = DEVICE_CPU;
    for (size_t i = 0; i < other->device_count; i++) {
        const struct device *device = &other->devices[i];
        to.devices[i + 1] = (uint8_t)run_add_device(run, device->name, strlen(device->name), device->index);
    }
    return to;
}

static bool take_totals(struct run *run, const struct run *other, unsigned kinds,
                        const struct renumbering *to)
{
    for (size_t i = 0; i < other->totals.count; i++) {
        struct total row = other->totals.rows[i];
        row.name = to->names[row.name];
        row.device = to->devices[row.device];
        if ((KIND(row.kind) & kinds) && !totals_add(&run->totals, &row))
            return false;
    }
    return true;
}

static bool take_events(struct run *run, const struct run *other, unsigned kinds,
                        const struct renumbering *to, struct error *error)
{
    if (!run_has(run, DETAIL_TIMELINE) || !run_has(other, DETAIL_TIMELINE))
        return true;
    if (!sink_reserve(run, other->event_count, error))
        return false;
    for (size_t i = 0; i < other->event_count; i++) {
        struct event event = other->events[i];
        event.name = to->names[event.name];
        event.device = to->devices[event.device];
        event.peer = to->devices[event.peer];
        if (event_is(&event, kinds))
            run->events[run->event_count++] = event;
    }
    if (other->has_extent)
        run_extend(run, other->extent);
    return true;
}

/* Adding the rows again holds the sums, with what was filled in, to their limit. */
static bool rebuild(struct run *run, unsigned kinds)
{
    struct totals before = run->totals;
    run->totals = (struct totals){0};
    bool fits = true;
    for (size_t i = 0; i < before.count && fits; i++)
        fits = !(KIND(before.rows[i].kind) & kinds) || totals_add(&run->totals, &before.rows[i]);
    totals_free(&before);
    return fits;
}

bool run_combine(struct run *run, const struct run *other, struct error *error)
{
    unsigned missing = 0;
    for (unsigned kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        if (!(other->recorded & KIND(kind)))
            continue;
        struct tally ours = run_tally(run, KIND(kind));
        struct tally theirs = run_tally(other, KIND(kind));
        struct total *row = only_row(run, kind);
        /* A report that lacks a kind which another lists has lost that row. */
        if (ours.count == 0 && run_shows(other, KIND(kind)))
            run->recorded &= ~KIND(kind);
        if ((ours.count == 0 && run_shows(other, KIND(kind))) ||
            (theirs.count == 0 && run_shows(run, KIND(kind))))
            notes_add(&run->notes, &NOTE_REPORT_LACKS_ROW, 1, 0, "one report lists '%s' and another does not",
                      event_kind_title(kind));
        else if (check_agreement(run, kind, &ours, &theirs) && row)
            complete(&row->tally, &theirs);
        missing |= run->recorded & KIND(kind) ? 0 : KIND(kind);
    }
    struct renumbering to = renumber(run, other);
    bool combined = rebuild(run, KINDS_ALL) && take_totals(run, other, missing, &to)
                        ? take_events(run, other, missing, &to, error)
                        : error_set(error, "the sizes or times of its reports add up to more than 2^62");
    free(to.names);
    run->recorded |= other->recorded;
    notes_merge(&run->notes, &other->notes);
    return combined;
}

void run_forget(struct run *run, unsigned kinds)
{
    rebuild(run, ~kinds);
    run->recorded &= ~kinds;
}

static const struct note_type NOTE_FAULTS_NOT_LISTED = {
    "faults_not_collected", NOTE_INFO,
    "Profile with `nsys profile --cuda-um-cpu-page-faults=true --cuda-um-gpu-page-faults=true`, and give the "
    "SQLite export."};
static const struct note_type NOTE_MIGRATIONS_NOT_LISTED = {
    "um_not_traced", NOTE_INFO, "nsys cannot trace migrations on every platform."};

/*
 * A table of memory operations lists migrations only where nsys could trace them, which it does not say. So
 * their absence means zero only with faults, or with calls or copies that show a program without managed
 * memory.
 */
static const char *why_migrations_are_unknown(const struct run *run)
{
    if (run_shows(run, KINDS_UM))
        return NULL;
    if (run_shows_managed_memory(run))
        return "the program uses managed memory, but no migrations are listed";
    if (host_hides_migrations(run))
        return HIDDEN_MIGRATIONS;
    if ((run_shows(run, KIND(EVENT_API)) && !notes_loss(&run->notes)) || run_has(run, DETAIL_TIMELINE))
        return NULL;
    return "no migrations are listed, and no table of API calls shows whether the program uses managed "
           "memory";
}

void run_settle_reports(struct run *run)
{
    host_infer(run);
    notes_remove(&run->notes, NOTE_FAULTS_NOT_LISTED.id);
    if (run_shows(run, KINDS_MIGRATION) && !(run->recorded & KINDS_FAULT))
        notes_add(&run->notes, &NOTE_FAULTS_NOT_LISTED, 1, 0,
                  "these reports list migrations but no page faults");
    if (notes_find(&run->notes, NOTE_MIGRATIONS_NOT_LISTED.id))
        run->recorded |= KINDS_MIGRATION;
    notes_remove(&run->notes, NOTE_MIGRATIONS_NOT_LISTED.id);
    const char *reason = run->recorded & KINDS_MIGRATION ? why_migrations_are_unknown(run) : NULL;
    if (reason) {
        run->recorded &= ~KINDS_MIGRATION;
        notes_add(&run->notes, &NOTE_MIGRATIONS_NOT_LISTED, 1, 0, "%s", reason);
    }
}
