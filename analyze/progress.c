#include "analyze/progress.h"

#include "analyze/comparison/side.h"
#include "trace/keyed.h"

#include <stdlib.h>

enum {
    BEFORE,
    AFTER
};

struct tracking {
    struct keyed changes; /* by kind and the two arrays */
    const struct analysis *sides[2];
    bool by_array;
    size_t *partners[2]; /* of each array, on the other side; or NO_ARRAY */
};

/* Whether a finding of the other run would show in this one too. One with no bytes rests on faults alone. */
static bool would_show(const struct run *run, const struct run *other, int64_t bytes)
{
    if (notes_loss(&run->notes))
        return false;
    if (!run_uses_managed_memory(run))
        return run_shows(run, KINDS_COPY | KIND(EVENT_API));
    if (bytes <= 0 && (other->recorded & ~run->recorded & KINDS_FAULT))
        return false;
    return (run->recorded & KINDS_MIGRATION || run_shows(run, KINDS_UM)) &&
           (run_has(run, DETAIL_ADDRESSES) || !run_has(other, DETAIL_ADDRESSES)) &&
           (run_has(run, DETAIL_CAUSES) || !run_has(other, DETAIL_CAUSES));
}

/* What GPU faults still page in. The finding is not given where a graver one accounts for those faults. */
static int64_t still_paged(const struct analysis *analysis, const struct array *array)
{
    const struct attribution *attribution = &analysis->explanation->attribution;
    int64_t bytes = 0;
    for (const struct usage *usage = attribution->usages;
         usage <= attribution->usages + attribution->arrays->count; usage++)
        if ((!array || usage->array == array) && usage_fault_groups(usage))
            bytes += usage->paged[TO_GPU].bytes;
    return bytes;
}

static void track(struct tracking *tracking, int side, enum finding_kind kind, const struct array *array,
                  int64_t bytes, int64_t at_most_ns)
{
    const struct analysis *own = tracking->sides[side];
    const struct analysis *other = tracking->sides[!side];
    size_t partner = array ? tracking->partners[side][array - own->arrays.items] : NO_ARRAY;
    const struct array *arrays[2];
    arrays[side] = array;
    arrays[!side] = partner == NO_ARRAY ? NULL : &other->arrays.items[partner];
    struct finding_change *change = keyed_item(&tracking->changes, "%d %p %p", kind,
                                               (const void *)arrays[BEFORE], (const void *)arrays[AFTER]);
    if (!change->found[BEFORE] && !change->found[AFTER]) {
        *change = (struct finding_change){.kind = kind,
                                          .fate = side == BEFORE ? FINDING_WENT : FINDING_IS_NEW,
                                          .arrays = {arrays[BEFORE], arrays[AFTER]}};
        if (!would_show(other->run, own->run, bytes)) {
            change->fate = FINDING_UNTOLD;
            change->bytes[!side] = change->at_most_ns[!side] = UNKNOWN;
        }
        int64_t paged = kind != FINDING_PAGING_TO_GPU || (array && !arrays[!side])
                            ? 0
                            : still_paged(other, arrays[!side]);
        if (bytes > 0 && paged > bytes / 2) {
            change->fate = FINDING_REMAINS;
            change->bytes[!side] = paged;
            change->at_most_ns[!side] = UNKNOWN;
        }
    }
    change->bytes[side] = known_sum(change->found[side] ? change->bytes[side] : 0, bytes);
    change->at_most_ns[side] = known_sum(change->found[side] ? change->at_most_ns[side] : 0, at_most_ns);
    change->found[side] = true;
    if (change->found[!side])
        change->fate = FINDING_REMAINS;
}

static void track_side(struct tracking *tracking, int side)
{
    const struct findings *findings = &tracking->sides[side]->explanation->findings;
    for (const struct finding *it = findings->items; it && it < findings->items + findings->count; it++) {
        for (size_t i = 0; tracking->by_array && i < it->share_count; i++)
            track(tracking, side, it->kind, it->shares[i].usage->array, it->shares[i].cost.bytes,
                  it->shares[i].at_most_ns);
        if (!tracking->by_array || !it->share_count)
            track(tracking, side, it->kind, NULL, it->cost.bytes, it->at_most_ns);
    }
}

struct progress progress_of(const struct comparison *pair)
{
    const struct analysis *before = pair->baseline.analysis;
    const struct analysis *after = pair->candidate.analysis;
    if (!before->explanation || !after->explanation || !run_uses_managed_memory(before->run) ||
        before->run->saved || after->run->saved || pair->obstacle == OBSTACLE_UNLIKE_WINDOWS)
        return (struct progress){0};
    struct tracking tracking = {.changes.size = sizeof(struct finding_change),
                                .sides = {before, after},
                                .by_array = before->arrays.count &&
                                            (after->arrays.count || !after->explanation->findings.count ||
                                             !run_uses_managed_memory(after->run)),
                                .partners = {arrays_pair(&before->arrays, &after->arrays),
                                             memory_resize(NULL, after->arrays.count + 1, sizeof(size_t))}};
    for (size_t i = 0; i < after->arrays.count; i++)
        tracking.partners[AFTER][i] = NO_ARRAY;
    for (size_t i = 0; i < before->arrays.count; i++)
        if (tracking.partners[BEFORE][i] != NO_ARRAY)
            tracking.partners[AFTER][tracking.partners[BEFORE][i]] = i;
    track_side(&tracking, BEFORE);
    track_side(&tracking, AFTER);

    const struct change_plan *plan = &before->explanation->plan;
    const struct finding_change *found = tracking.changes.items;
    struct progress progress = {.changes = memory_zeroed(tracking.changes.count + 1, sizeof *found),
                                .plan = pair->basis && plan->count && known(plan->saving_ns) ? plan : NULL};
    for (enum finding_fate fate = 0; fate < FINDING_FATE_COUNT; fate++)
        for (size_t i = 0; i < tracking.changes.count; i++)
            if (found[i].fate == fate)
                progress.changes[progress.count++] = found[i];
    keyed_free(&tracking.changes);
    free(tracking.partners[BEFORE]);
    free(tracking.partners[AFTER]);
    return progress;
}
