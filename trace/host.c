#include "trace/host.h"

#include "trace/text.h"

#include <stdlib.h>
#include <string.h>

static const struct note_type NOTE_CONFIDENTIAL = {
    "confidential_copies", NOTE_INFO,
    "That is how confidential computing shows copies from and to pinned memory: totals keep the label, and "
    "times count them as copies."};

/* No word is part of another. */
static const char *const WORDS[HOST_TRAIT_COUNT] = {
    [HOST_WSL] = "wsl",
    [HOST_INTEGRATED] = "integrated",
    [HOST_ARM] = "arm",
    [HOST_POWER] = "power",
    [HOST_ATS] = "ats",
    [HOST_HMM] = "hmm",
    [HOST_CONFIDENTIAL] = "confidential",
    [HOST_NO_UM_TRACING] = "no-um-tracing",
};

bool host_is(const struct run *run, enum host_trait trait)
{
    const char *words = run_fact(run, FACT_PLATFORM);
    return words && strstr(words, WORDS[trait]);
}

static void set_trait(struct run *run, enum host_trait trait, bool present)
{
    if (host_is(run, trait) == present)
        return;
    struct text words = {0};
    text_add(&words, "");
    for (enum host_trait other = 0; other < HOST_TRAIT_COUNT; other++)
        if (other == trait ? present : host_is(run, other))
            text_join(&words, " ", WORDS[other]);
    run_set_fact(run, FACT_PLATFORM, words.data);
    text_free(&words);
}

void host_mark(struct run *run, enum host_trait trait)
{
    set_trait(run, trait, true);
}

int host_driver(const struct run *run)
{
    const char *version = run_fact(run, "driver");
    long major = version ? strtol(version, NULL, 10) : 0;
    return major >= 100 && major < 10000 ? (int)major : 0;
}

bool run_calls(const struct run *run, const char *part_of_name)
{
    for (size_t i = 0; i < run->totals.count; i++) {
        const struct total *row = &run->totals.rows[i];
        if (row->kind == EVENT_API && strstr(names_text(&run->names, row->name), part_of_name))
            return true;
    }
    return false;
}

bool run_shows_managed_memory(const struct run *run)
{
    for (size_t i = 0; i < run->totals.count && !host_is(run, HOST_CONFIDENTIAL); i++) {
        const struct total *row = &run->totals.rows[i];
        if (row->source_memory == MEMORY_MANAGED || row->target_memory == MEMORY_MANAGED)
            return true;
    }
    return run_calls(run, "Managed");
}

static enum event_kind confidential_route(enum event_kind kind, enum memory_kind source,
                                          enum memory_kind target)
{
    if (kind != EVENT_COPY_DTOD || (source == MEMORY_MANAGED) == (target == MEMORY_MANAGED))
        return kind;
    return source == MEMORY_MANAGED ? EVENT_COPY_HTOD : EVENT_COPY_DTOH;
}

enum event_kind copy_route(const struct run *run, enum event_kind kind, enum memory_kind source,
                           enum memory_kind target)
{
    enum event_kind route = confidential_route(kind, source, target);
    return route != kind && host_is(run, HOST_CONFIDENTIAL) ? route : kind;
}

/*
 * The calls settle it: a managed end in a program that allocated only pinned memory. Without them the rate
 * does, since a copy within a GPU is many times faster than any PCIe link, once it is large enough to show
 * it.
 */
static bool copies_are_confidential(const struct run *run)
{
    const int64_t fastest_link_bytes_per_ns = 64;
    struct tally sum = {0};
    for (size_t i = 0; i < run->totals.count; i++) {
        const struct total *row = &run->totals.rows[i];
        if (confidential_route(row->kind, row->source_memory, row->target_memory) != row->kind)
            tally_add(&sum, &row->tally);
    }
    if (!sum.count || run_shows(run, KINDS_UM) || run_calls(run, "Managed") || run->windows ||
        host_is(run, HOST_INTEGRATED) || host_is(run, HOST_NO_UM_TRACING))
        return false;
    if (run_shows(run, KIND(EVENT_API)))
        return run_calls(run, "MallocHost") || run_calls(run, "HostAlloc") || run_calls(run, "AllocHost");
    return sum.bytes / sum.count >= MIB && sum.ns > sum.bytes / fastest_link_bytes_per_ns;
}

void host_infer(struct run *run)
{
    bool confidential = (run->totals.kinds & KIND(EVENT_COPY_DTOD)) && copies_are_confidential(run);
    /* A further report of the same run can overturn what the first suggested. */
    if (!confidential && !notes_find(&run->notes, NOTE_CONFIDENTIAL.id))
        return;
    notes_remove(&run->notes, NOTE_CONFIDENTIAL.id);
    set_trait(run, HOST_CONFIDENTIAL, confidential);
    if (confidential)
        notes_add(&run->notes, &NOTE_CONFIDENTIAL, 1, 0,
                  "copies are listed as GPU to GPU with a managed end, though nothing else is managed");
}

bool host_has_ats(const struct run *run)
{
    /* These are sold only with a Grace CPU. */
    bool ats = host_is(run, HOST_ATS);
    for (size_t i = 0; i < run->device_count; i++) {
        const char *name = run->devices[i].name;
        ats |= strstr(name, "GH200") || strstr(name, "GB200") || strstr(name, "GB300");
    }
    return ats;
}

bool host_hides_migrations(const struct run *run)
{
    const int first_driver_to_report_them = 580;
    return host_has_ats(run) && host_driver(run) < first_driver_to_report_them;
}
