#include "analyze/study/matching.h"

#include "analyze/comparison/warnings.h"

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

static char *key_of(const struct run_row *row, const struct criterion *criterion)
{
    const char *arguments = criterion->arguments ? run_arguments(row->run) : "";
    return string_format("%" PRId64 "\n%s\n%s", criterion->launches ? row->measures[MEASURE_KERNEL_COUNT] : 0,
                         criterion->gpu ? row_gpu(row) : "", arguments ? arguments : "\n");
}

/* The sets of each side that are still unmatched and share a key. */
struct bucket {
    size_t first_baseline; /* the rest follow through `next` */
    size_t baseline_count, candidate_count;
};

struct buckets {
    struct names keys;
    struct bucket *items;
    size_t *next;
};

static struct bucket *bucket_of(struct buckets *buckets, const struct row_set *set,
                                const struct criterion *criterion)
{
    char *key = key_of(set->rows[0], criterion);
    struct bucket *bucket = &buckets->items[names_intern_string(&buckets->keys, key)];
    free(key);
    return bucket;
}

static void fill(struct buckets *buckets, const struct matching *matching, const struct criterion *criterion)
{
    for (size_t i = matching->baselines.count; i-- > 0;) {
        if (matching->taken[i])
            continue;
        struct bucket *bucket = bucket_of(buckets, &matching->baselines.items[i], criterion);
        buckets->next[i] = bucket->first_baseline;
        bucket->first_baseline = i;
        bucket->baseline_count++;
    }
    for (size_t i = 0; i < matching->candidates.count; i++)
        if (!matching->matches[i].baseline)
            bucket_of(buckets, &matching->candidates.items[i], criterion)->candidate_count++;
}

static void match_by(struct matching *matching, const struct criterion *criterion)
{
    struct buckets buckets = {
        .items =
            memory_zeroed(matching->baselines.count + matching->candidates.count + 1, sizeof *buckets.items),
        .next = memory_zeroed(matching->baselines.count, sizeof *buckets.next)};
    fill(&buckets, matching, criterion);
    for (size_t i = 0; i < matching->candidates.count; i++) {
        const struct row_set *candidate = &matching->candidates.items[i];
        bool has_command = candidate->rows[0]->run->command;
        if (matching->matches[i].baseline || (!has_command && !criterion->launches))
            continue;
        struct bucket *bucket = bucket_of(&buckets, candidate, criterion);
        bool strict = criterion->arguments && criterion->launches;
        bool unique =
            bucket->baseline_count == 1 && (bucket->candidate_count == 1 || (strict && has_command));
        if (!unique && !(strict && bucket->baseline_count == bucket->candidate_count))
            continue;
        struct row_set *baseline = &matching->baselines.items[bucket->first_baseline];
        matching->taken[bucket->first_baseline] = true;
        matching->matches[i] =
            (struct match){baseline, (has_command && criterion->arguments ? MATCHED_BY_ARGUMENTS : 0) |
                                         (!has_command || criterion->launches ? MATCHED_BY_LAUNCHES : 0)};
        if (!unique) {
            matching->matches[i].clues = MATCHED_BY_LAUNCHES | MATCHED_BY_ORDER;
            bucket->first_baseline = buckets.next[bucket->first_baseline];
        }
    }
    names_free(&buckets.keys);
    free(buckets.items);
    free(buckets.next);
}

struct matching matching_find(const struct row_set *baseline, const struct row_set *candidate)
{
    struct matching matching = {row_set_split(baseline), row_set_split(candidate), NULL, NULL};
    matching.taken = memory_zeroed(matching.baselines.count, sizeof *matching.taken);
    matching.matches = memory_zeroed(matching.candidates.count, sizeof *matching.matches);
    if (matching.baselines.count == 1 && matching.candidates.count == 1)
        matching.matches[0].baseline = &matching.baselines.items[0];
    else if (matching.baselines.items)
        for (size_t i = 0; i < COUNT_OF(CRITERIA); i++)
            match_by(&matching, &CRITERIA[i]);
    return matching;
}

void matching_free(struct matching *matching)
{
    row_sets_free(&matching->baselines);
    row_sets_free(&matching->candidates);
    free(matching->matches);
    free(matching->taken);
}
