#include "analyze/top_totals.h"

#include <stdlib.h>
#include <string.h>

static int by_time(const void *a, const void *b, void *names)
{
    const struct named_tally *first = a;
    const struct named_tally *second = b;
    int order = COMPARE(second->tally.ns, first->tally.ns);
    return order ? order : strcmp(names_text(names, first->name), names_text(names, second->name));
}

/* Chains the rows of each name, since a tally per name would double the memory of a run with a million. */
static uint32_t *chain_rows(const struct run *run, enum event_kind kind, uint32_t *first_row)
{
    uint32_t *next_row = memory_zeroed(run->totals.count + 1, sizeof *next_row);
    for (uint32_t row = 1; row <= run->totals.count; row++) {
        const struct total *total = &run->totals.rows[row - 1];
        if (total->kind == kind) {
            next_row[row] = first_row[total->name];
            first_row[total->name] = row;
        }
    }
    return next_row;
}

static void keep_top(struct top_totals *longest, const struct run *run, size_t most)
{
    qsort_r(longest->top, longest->count, sizeof *longest->top, by_time, (void *)&run->names);
    longest->count = longest->count < most ? longest->count : most;
}

struct top_totals top_by_time(const struct run *run, enum event_kind kind, size_t most)
{
    most = most < run->totals.count ? most : run->totals.count;
    struct top_totals longest = {.top = memory_resize(NULL, 2 * most + 1, sizeof *longest.top)};
    uint32_t *first_row = memory_zeroed(run->names.count + 1, sizeof *first_row);
    uint32_t *next_row = chain_rows(run, kind, first_row);
    int64_t least_kept = UNKNOWN;
    for (uint32_t name = 0; name <= run->names.count; name++) {
        struct named_tally entry = {.name = name};
        for (uint32_t row = first_row[name]; row; row = next_row[row])
            tally_add(&entry.tally, &run->totals.rows[row - 1].tally);
        longest.distinct += first_row[name] != 0;
        if (!first_row[name] || !most || entry.tally.ns < least_kept)
            continue;
        longest.top[longest.count++] = entry;
        if (longest.count > 2 * most) {
            keep_top(&longest, run, most);
            least_kept = longest.top[most - 1].tally.ns;
        }
    }
    keep_top(&longest, run, most);
    free(first_row);
    free(next_row);
    return longest;
}

struct totals group_transfers(const struct run *run)
{
    struct totals groups = {0};
    for (unsigned kind = EVENT_MEMSET; kind <= EVENT_UM_DTOD; kind++) {
        for (size_t i = 0; i < run->totals.count; i++) {
            struct total row = run->totals.rows[i];
            if (row.kind != kind)
                continue;
            row.name = NAME_NONE;
            row.device = DEVICE_NONE;
            row.cause = CAUSE_UNKNOWN;
            if (KIND(kind) & KINDS_MIGRATION)
                row.source_memory = row.target_memory = MEMORY_MANAGED;
            totals_add(&groups, &row); /* cannot overflow: the run's own totals did not */
        }
    }
    return groups;
}

struct tally tally_on_device(const struct run *run, unsigned kinds, unsigned processor)
{
    struct tally sum = (run->recorded & kinds) == kinds ? (struct tally){0} : TALLY_UNKNOWN;
    for (size_t i = 0; i < run->totals.count; i++) {
        const struct total *row = &run->totals.rows[i];
        if ((KIND(row->kind) & kinds) && row->device == DEVICE_NONE)
            return TALLY_UNKNOWN;
        if ((KIND(row->kind) & kinds) && row->device == processor)
            tally_add(&sum, &row->tally);
    }
    return sum;
}

size_t gpus_showing(const struct run *run, unsigned kinds)
{
    bool seen[DEVICE_CPU + 1] = {[DEVICE_NONE] = true, [DEVICE_CPU] = true};
    size_t count = 0;
    for (size_t i = 0; i < run->totals.count; i++) {
        const struct total *row = &run->totals.rows[i];
        if ((KIND(row->kind) & kinds) && !seen[row->device]) {
            seen[row->device] = true;
            count++;
        }
    }
    return count;
}
