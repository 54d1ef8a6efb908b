#include "analyze/gate.h"
#include "trace/keyed.h"

#include <stdlib.h>
#include <string.h>

struct change_sums {
    struct keyed changes;
    bool is_candidate;
    const struct analysis *counterpart; /* the other side's rank in the same place, if it has one */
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
    struct arrays arrays = {.items = memory_zeroed(digest->array_count + 1, sizeof *arrays.items),
                            .count = digest->array_count};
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

/* Whether the two runs may have drawn its bounds differently. */
static bool is_unsure(const struct array *array, const struct array *partner)
{
    bool inferred = !array->label && !array->exact_size;
    return partner ? array->size != partner->size && (inferred || (!partner->label && !partner->exact_size))
                   : inferred;
}

/*
 * A change moves lines and letters, so each of the baseline's arrays goes under its counterpart's name. Where
 * bytes may only have fallen to another array, since several were inferred differently, those are taken as
 * one.
 */
static void enter_paired(struct change_sums *sums, const struct digest *digest, const struct arrays *before,
                         const struct arrays *after)
{
    size_t *pairs = arrays_pair(before, after);
    const struct array **partners = memory_zeroed(after->count + 1, sizeof(const struct array *));
    size_t unsure[2] = {0};
    for (size_t i = 0; i < before->count; i++) {
        if (pairs[i] != NO_ARRAY)
            partners[pairs[i]] = &before->items[i];
        unsure[0] += is_unsure(&before->items[i], pairs[i] == NO_ARRAY ? NULL : &after->items[pairs[i]]);
    }
    for (size_t i = 0; i < after->count; i++)
        unsure[1] += is_unsure(&after->items[i], partners[i]);
    bool pooled = unsure[0] && unsure[1] && unsure[0] + unsure[1] > 2;
    for (size_t i = 0; i < digest->array_count; i++) {
        const struct array *own = &(sums->is_candidate ? after : before)->items[i];
        const struct array *partner = sums->is_candidate     ? partners[i]
                                      : pairs[i] == NO_ARRAY ? NULL
                                                             : &after->items[pairs[i]];
        char *name = pooled && is_unsure(own, partner) ? string_copy("(arrays inferred differently)")
                     : sums->is_candidate              ? string_copy(own->name)
                     : partner                         ? string_copy(partner->name)
                                                       : string_format("baseline:%s", own->name);
        for (int route = 0; route < ROUTE_COUNT; route++)
            enter(sums, name, route, digest->arrays[i].bytes[route]);
        free(name);
    }
    free(partners);
    free(pairs);
}

static bool enter_arrays(struct change_sums *sums, const struct analysis *analysis)
{
    const struct digest *digest = analysis->digest;
    const struct digest *other = sums->counterpart ? sums->counterpart->digest : NULL;
    if (!digest || !digest->has_array_bytes || !other)
        return false;
    struct arrays own = arrays_of(digest);
    struct arrays others = arrays_of(other);
    enter_paired(sums, digest, sums->is_candidate ? &others : &own, sums->is_candidate ? &own : &others);
    free(own.items);
    free(others.items);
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
            sums.counterpart = i < sides[!side]->rank_count ? sides[!side]->ranks[i]->analysis : NULL;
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
