#include "analyze/gate.h"
#include "trace/keyed.h"

#include <stdlib.h>
#include <string.h>

struct change_sums {
    struct keyed changes;
    bool is_candidate;
    const struct analysis *counterpart; /* the candidate's rank of the same number, if it has one */
};

static void enter(struct change_sums *sums, const char *name, enum route route, int64_t bytes)
{
    struct change *change = keyed_item(&sums->changes, "%d %s", route, name);
    if (!change->name)
        *change = (struct change){string_copy(name), route, 0, 0};
    int64_t *sum = sums->is_candidate ? &change->candidate : &change->baseline;
    *sum = sum_over_runs(*sum, bytes);
}

/* Each returns whether the run records its topic. */
static bool enter_causes(struct change_sums *sums, const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    for (size_t i = 0; i < run->totals.count; i++) {
        const struct total *row = &run->totals.rows[i];
        if (KIND(row->kind) & KINDS_MIGRATION)
            enter(sums, cause_id(row->cause), row->kind - EVENT_UM_HTOD, row->tally.bytes);
    }
    if (run_shows(run, KINDS_MIGRATION))
        return run_has(run, DETAIL_CAUSES);
    return run->recorded & KIND(EVENT_UM_HTOD);
}

static bool enter_classes(struct change_sums *sums, const struct analysis *analysis)
{
    for (int i = 0; analysis->digest && i < DIGEST_TRAFFIC_COUNT; i++)
        enter(sums, DIGEST_TRAFFIC_KEYS[i], ROUTE_COUNT, analysis->digest->traffic[i]);
    return analysis->digest && known(analysis->digest->traffic[0]);
}

static bool enter_kernels(struct change_sums *sums, const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    for (size_t i = 0; analysis->digest && i < analysis->digest->kernel_count; i++) {
        const struct kernel_bytes *kernel = &analysis->digest->kernels[i];
        char *name = kernel_bare_name(kernel->pooled ? POOLED_NAME : names_text(&run->names, kernel->name));
        for (int route = 0; route < ROUTE_COUNT; route++)
            enter(sums, name, route, kernel->bytes[route]);
        free(name);
    }
    return analysis->digest && analysis->digest->has_kernel_bytes &&
           !notes_find(&run->notes, NOTE_ID_NAMES_POOLED);
}

static struct arrays arrays_of(const struct digest *digest)
{
    struct arrays arrays = {memory_zeroed(digest->array_count + 1, sizeof *arrays.items), digest->array_count,
                            0};
    for (size_t i = 0; i < arrays.count; i++) {
        const struct array_bytes *kept = &digest->arrays[i];
        arrays.items[i] = (struct array){.name = kept->name,
                                         .label = kept->labelled ? kept->name : NULL,
                                         .size = kept->size,
                                         .exact_size = kept->exact_size,
                                         .order = (size_t)kept->order};
    }
    return arrays;
}

/* A change moves lines and letters, so each of the baseline's arrays goes under its counterpart's name. */
static bool enter_arrays(struct change_sums *sums, const struct analysis *analysis)
{
    const struct digest *digest = analysis->digest;
    const struct digest *other = sums->counterpart ? sums->counterpart->digest : NULL;
    if (!digest || !digest->has_array_bytes || !other)
        return false;
    struct arrays own = arrays_of(digest);
    struct arrays candidates = arrays_of(other);
    size_t *pairs = sums->is_candidate ? NULL : arrays_pair(&own, &candidates);
    for (size_t i = 0; i < own.count; i++) {
        char *name = !pairs                 ? string_copy(own.items[i].name)
                     : pairs[i] == NO_ARRAY ? string_format("baseline:%s", own.items[i].name)
                                            : string_copy(candidates.items[pairs[i]].name);
        for (int route = 0; route < ROUTE_COUNT; route++)
            enter(sums, name, route, digest->arrays[i].bytes[route]);
        free(name);
    }
    free(pairs);
    free(own.items);
    free(candidates.items);
    return true;
}

static int by_rise(const void *a, const void *b)
{
    const struct change *left = a;
    const struct change *right = b;
    int order = COMPARE(right->candidate - right->baseline, left->candidate - left->baseline);
    order = order ? order : COMPARE(left->route, right->route);
    return order ? order : strcmp(left->name, right->name);
}

struct changes changes_find(const struct comparison *pair, enum change_topic topic)
{
    static bool (*const ENTER[CHANGE_TOPIC_COUNT])(struct change_sums *, const struct analysis *) = {
        enter_causes, enter_classes, enter_kernels, enter_arrays};
    struct change_sums sums = {.changes.size = sizeof(struct change)};
    bool recorded = topic != CHANGE_CLASS || classes_mean_the_same(pair);
    const struct side *sides[] = {&pair->baseline, &pair->candidate};
    for (size_t side = 0; side < COUNT_OF(sides); side++)
        for (size_t i = 0; i < sides[side]->rank_count; i++) {
            sums.is_candidate = side;
            sums.counterpart = i < pair->candidate.rank_count ? pair->candidate.ranks[i]->analysis : NULL;
            recorded &= ENTER[topic](&sums, sides[side]->ranks[i]->analysis);
        }

    struct changes changes = {recorded, sums.changes.items, 0};
    for (size_t i = 0; i < sums.changes.count; i++) {
        struct change change = changes.items[i];
        if (recorded && known(change.baseline) && known(change.candidate) &&
            change.baseline != change.candidate)
            changes.items[changes.count++] = change;
        else
            free(change.name);
    }
    names_free(&sums.changes.keys);
    if (changes.count)
        qsort(changes.items, changes.count, sizeof *changes.items, by_rise);
    return changes;
}

bool classes_mean_the_same(const struct comparison *pair)
{
    const struct run *baseline = pair->baseline.run;
    const struct run *candidate = pair->candidate.run;
    return !run_shows(baseline, KINDS_MIGRATION) || !run_shows(candidate, KINDS_MIGRATION) ||
           run_has(baseline, DETAIL_CAUSES) == run_has(candidate, DETAIL_CAUSES);
}

void changes_free(struct changes *changes)
{
    for (size_t i = 0; i < changes->count; i++)
        free(changes->items[i].name);
    free(changes->items);
}
