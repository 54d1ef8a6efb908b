#include "analyze/study/steps.h"
#include "trace/keyed.h"

#include <inttypes.h>
#include <stdlib.h>

/* Strictest first. */
static const struct criterion {
    bool arguments, launches, gpu;
} CRITERIA[] = {
    {true, true, true},
    {true, true, false},
    {true, false, false},
    {false, true, false},
};

/* The sets of each side that are still unmatched and share a key. */
struct bucket {
    size_t first_baseline; /* the rest follow through `next` */
    size_t baseline_count, candidate_count;
};

static struct bucket *bucket_of(struct keyed *buckets, const struct row_set *set,
                                const struct criterion *criterion)
{
    const struct run_row *row = set->rows[0];
    const char *arguments = criterion->arguments ? run_arguments(row->run) : "";
    return keyed_item(buckets, "%" PRId64 "\n%s\n%s",
                      criterion->launches ? row->measures[MEASURE_KERNEL_COUNT] : 0,
                      criterion->gpu ? row_gpu(row) : "", arguments ? arguments : "\n");
}

static void match_by(const struct criterion *criterion, const struct row_sets *baselines, bool *taken,
                     struct link *links, size_t count)
{
    struct keyed buckets = {.size = sizeof(struct bucket)};
    size_t *next = memory_zeroed(baselines->count, sizeof *next);
    for (size_t i = baselines->count; i-- > 0;) {
        if (taken[i])
            continue;
        struct bucket *bucket = bucket_of(&buckets, &baselines->items[i], criterion);
        next[i] = bucket->first_baseline;
        bucket->first_baseline = i;
        bucket->baseline_count++;
    }
    for (struct link *link = links; link < links + count; link++)
        bucket_of(&buckets, link->candidate, criterion)->candidate_count += !link->baseline;
    for (struct link *link = links; link < links + count; link++) {
        bool has_command = link->candidate->rows[0]->run->command;
        if (link->baseline || (!has_command && !criterion->launches))
            continue;
        struct bucket *bucket = bucket_of(&buckets, link->candidate, criterion);
        bool strict = criterion->arguments && criterion->launches;
        bool unique =
            bucket->baseline_count == 1 && (bucket->candidate_count == 1 || (strict && has_command));
        if (!unique && !(strict && bucket->baseline_count == bucket->candidate_count))
            continue;
        link->baseline = &baselines->items[bucket->first_baseline];
        link->clues = (has_command && criterion->arguments ? MATCHED_BY_ARGUMENTS : 0) |
                      (criterion->launches ? MATCHED_BY_LAUNCHES : 0);
        taken[bucket->first_baseline] = true;
        if (!unique) {
            link->clues = MATCHED_BY_LAUNCHES | MATCHED_BY_ORDER;
            bucket->first_baseline = next[bucket->first_baseline];
        }
    }
    keyed_free(&buckets);
    free(next);
}

struct link *matching_find(const struct row_sets *baselines, const struct row_sets *candidates)
{
    struct link *links = memory_zeroed(candidates->count, sizeof *links);
    for (size_t i = 0; i < candidates->count; i++)
        links[i].candidate = &candidates->items[i];
    if (baselines->count == 1 && candidates->count == 1) {
        links->baseline = baselines->items;
        return links;
    }
    bool *taken = memory_zeroed(baselines->count, sizeof *taken);
    for (size_t i = 0; i < COUNT_OF(CRITERIA); i++)
        match_by(&CRITERIA[i], baselines, taken, links, candidates->count);
    free(taken);
    return links;
}
