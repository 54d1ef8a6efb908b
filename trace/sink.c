#include "trace/sink.h"

#include <stdlib.h>
#include <string.h>

#define OVERFLOW_MESSAGE                                                                                     \
    "its sizes or times add up to more than 2^62, which no real run does; the file is damaged"

/* The event itself, and the most that sorting or an analysis adds to it. */
enum {
    BUDGET_PER_EVENT = 56
};

void memory_budget_take(struct memory_budget *budget, int64_t events)
{
    budget->used += events * BUDGET_PER_EVENT;
}

struct run *sink_begin(struct sink *sink, const char *format)
{
    struct run *run = run_new(format);
    run->serial = sink->begun++;
    if (run->serial < sink->window_count)
        run->window = window_copy(&sink->windows[run->serial]);
    APPEND(sink->runs, sink->run_count, sink->run_capacity, run);
    return run;
}

static bool names_fit(const struct run *run, struct error *error)
{
    return !(run->names.count >> NAME_BITS) ||
           error_set(error, "it has more than the limit of %u distinct names", (1U << NAME_BITS) - 1);
}

static bool survey(struct run *run, const struct event *events, size_t count, struct error *error)
{
    struct span extent = {INT64_MAX, INT64_MIN};
    unsigned kinds = 0;
    int64_t untimed = 0;
    for (const struct event *event = events; event < events + count; event++) {
        const char *problem = event_problem(event);
        if (problem)
            return error_set(error, "a record (%s) cannot be used: %s", event_kind_title(event->kind),
                             problem);
        kinds |= KIND(event->kind);
        if (event->untimed)
            untimed++;
        else
            extent = (struct span){min64(extent.start, event->start), max64(extent.end, event_end(event))};
    }
    if (untimed)
        notes_add(&run->notes, &NOTE_UNTIMED_RECORDS, untimed, 0,
                  "the profiler stamped records with time zero");
    run->recorded |= kinds;
    if (extent.start <= extent.end)
        run_extend(run, extent);
    return true;
}

bool sink_reserve(struct run *run, size_t more, struct error *error)
{
    size_t needed = run->event_count + more;
    if (needed <= run->event_capacity)
        return true;
    if (needed > EVENT_COUNT_LIMIT)
        return error_set(error, "it has more than the limit of %u records in one run", EVENT_COUNT_LIMIT);
    size_t capacity = needed + needed / 4;
    struct event *events = memory_try_resize(run->events, capacity, sizeof *events);
    if (!events)
        return error_set(
            error, "out of memory after %s records; `summary` needs little, and --from and --to keep fewer",
            format_count((int64_t)run->event_count).text);
    run->events = events;
    run->event_capacity = capacity;
    return true;
}

/* While the events are in the cache, which spares most runs a pass over them all. */
static void follow_order(struct run *run)
{
    const struct event *events = run->events;
    size_t i = run->ordered_count;
    while (i < run->event_count && !events[i].untimed && (!i || events[i - 1].start <= events[i].start))
        i++;
    run->ordered_count = i;
}

static bool keep_events(const struct sink *sink, struct run *run, const struct event *events, size_t count,
                        struct error *error)
{
    if (!sink_reserve(run, count, error))
        return false;
    size_t before = run->event_count;
    if (sink->keep == KINDS_ALL) {
        memcpy(run->events + before, events, count * sizeof *events);
        run->event_count += count;
    } else {
        for (size_t i = 0; i < count; i++)
            if (event_is(&events[i], sink->keep))
                run->events[run->event_count++] = events[i];
    }
    follow_order(run);
    int64_t cost = (int64_t)(run->event_count - before) * BUDGET_PER_EVENT;
    if (sink->budget && atomic_fetch_add(&sink->budget->used, cost) + cost > sink->budget->limit)
        return error_set(error,
                         "its records, with any others held, need more than --max-memory (%s); raise that, "
                         "keep fewer with --from and --to, or use `summary`",
                         format_bytes(sink->budget->limit).text);
    return true;
}

static bool accept(const struct sink *sink, struct run *run, const struct event *events, size_t count,
                   struct error *error)
{
    if (!totals_add_events(&run->totals, events, count))
        return error_set(error, OVERFLOW_MESSAGE);
    return !sink->keep || keep_events(sink, run, events, count, error);
}

static void count_outside(struct run *run, const struct event *event)
{
    static const struct note_type NOTE_KERNEL_RUNNING = {NOTE_ID_KERNEL_RUNNING, NOTE_INFO,
                                                         "Start the window before it to count its time."};
    if (event_is(event, (KINDS_COPY & ~KIND(EVENT_COPY_HTOH)) | KINDS_MIGRATION))
        run->outside_bytes = min64(known_sum(run->outside_bytes, event->bytes), INT64_C(1) << 61);
    if (event->kind != EVENT_KERNEL || event->untimed)
        return;
    size_t next = window_find(&run->window, event->start);
    if (next == run->window.count || event_end(event) <= run->window.spans[next].start)
        return;
    notes_add(&run->notes, &NOTE_KERNEL_RUNNING, 1, 0,
              "a kernel that was already running when the window began is left out");
}

bool sink_events(const struct sink *sink, struct run *run, const struct event *events, size_t count,
                 struct error *error)
{
    if (!count)
        return true;
    if (!names_fit(run, error) || !survey(run, events, count, error))
        return false;
    if (!run->window.limited)
        return accept(sink, run, events, count, error);
    for (const struct event *event = events; event < events + count; event++) {
        bool inside = !event->untimed && window_contains(&run->window, event->start);
        if ((inside || event_is(event, KINDS_ALLOCATION)) && !accept(sink, run, event, 1, error))
            return false;
        if (!inside)
            count_outside(run, event);
        if (!inside && event->kind == EVENT_RANGE && !event->untimed && (sink->keep & KIND(EVENT_ALLOCATE)))
            code_keep_range(run, event);
    }
    return true;
}

bool sink_total(struct run *run, const struct total *row, struct error *error)
{
    const struct tally *tally = &row->tally;
    const int64_t values[] = {tally->count,     tally->ns,        tally->max_ns, tally->bytes,
                              tally->min_bytes, tally->max_bytes, tally->min_ns};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        if (known(values[i]) && values[i] < 0)
            return error_set(error, "a total (%s) is negative", event_kind_title(row->kind));
    run->recorded |= KIND(row->kind);
    return names_fit(run, error) && (totals_add(&run->totals, row) || error_set(error, OVERFLOW_MESSAGE));
}

/* When the profiler stamped every record of a kind with zero, their time is unknown rather than none. */
static void forget_zero_times(struct run *run)
{
    unsigned timed = ~KINDS_GPU_ACTIVITY;
    struct total *rows = run->totals.rows;
    for (size_t i = 0; i < run->totals.count; i++)
        timed |= rows[i].tally.ns ? KIND(rows[i].kind) : 0;
    for (size_t i = 0; i < run->totals.count; i++)
        if (!(timed & KIND(rows[i].kind)))
            rows[i].tally.ns = rows[i].tally.min_ns = rows[i].tally.max_ns = UNKNOWN;
}

void sink_end(struct run *run)
{
    if (notes_find(&run->notes, NOTE_UNTIMED_RECORDS.id))
        forget_zero_times(run);
    size_t count = run->event_count + run->untimed_count;
    if (run->ordered_count < count)
        events_sort(run->events, count);
    for (run->event_count = count; run->event_count && run->events[run->event_count - 1].untimed;)
        run->event_count--;
    run->untimed_count = count - run->event_count;
    code_end(run);
}

static int by_pid(const void *a, const void *b)
{
    const struct run *one = *(struct run *const *)a;
    const struct run *other = *(struct run *const *)b;
    return one->pid != other->pid ? COMPARE(one->pid, other->pid) : COMPARE(one->serial, other->serial);
}

void sink_infer_ranks(const struct sink *sink, size_t count)
{
    static const struct note_type NOTE_RANKS_INFERRED = {
        "ranks_inferred", NOTE_INFO,
        "For their true numbers, profile with `nsys profile --trace=cuda,mpi`, or give each rank its own "
        "file."};
    struct run **latest = sink->runs + sink->run_count - count;
    for (size_t i = 0; i < count; i++)
        if (latest[i]->label.rank >= 0)
            return;
    struct run **runs =
        memcpy(memory_resize(NULL, count, sizeof(struct run *)), latest, count * sizeof(struct run *));
    qsort(runs, count, sizeof(struct run *), by_pid);
    for (size_t i = 0; i < count; i++)
        runs[i]->label.rank = (int)i;
    notes_add(&runs[0]->notes, &NOTE_RANKS_INFERRED, 1, 0,
              "%zu processes of one job were taken as its ranks, in order of process id", count);
    free(runs);
}

void sink_free(struct sink *sink)
{
    for (size_t i = 0; i < sink->run_count; i++)
        run_free(sink->runs[i]);
    free(sink->runs);
    sink->runs = NULL;
    sink->run_count = sink->run_capacity = sink->begun = 0;
}
