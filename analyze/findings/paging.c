/* Movement that is needed, but could be faster. */
#include "analyze/findings/detector.h"

#include <math.h>

/* Below this, a copy's time is mostly the call and not the staging. */
#define LARGE_COPY (256 * KIB)

/* What the cost's bytes would take in bulk, if they took longer. */
static int64_t link_ns(const struct attribution *attribution, const struct cost *cost,
                       enum direction direction)
{
    double ns = (double)cost->bytes / attribution_bulk_rate(attribution, direction);
    return isnan(ns) ? 0 : ns < (double)cost->ns ? (int64_t)ns : cost->ns;
}

/*
 * The least of the paged bytes that a prefetch must move. Small allocations share a block, so the driver's
 * own prefetch can run past their end: by a big page, or through a region of which they fill just over half.
 */
static struct cost least_to_move(const struct usage *usage, enum direction direction)
{
    struct cost paged = usage->paged[direction];
    bool size_known = usage->array && usage->array->origin != ARRAY_INFERRED;
    int64_t in_last_block = paged.bytes > 0 ? (paged.bytes - 1) % DRIVER_BLOCK + 1 : 0;
    if (!size_known)
        paged.bytes -= min64(in_last_block, max64(in_last_block / 2, BIG_PAGE));
    return paged;
}

/* Fault-driven movement is read from causes, or from faults at the same addresses. */
static void settle_paging(const struct attribution *attribution, struct finding *finding,
                          enum direction direction, int64_t faults)
{
    const struct cost *paged = &finding->usage->paged[direction];
    bool read = run_has(attribution->run, DETAIL_CAUSES) || (faults && finding->usage->array);
    finding->confidence = read && !attribution->from_totals ? CONFIDENCE_HIGH : CONFIDENCE_MEDIUM;
    finding->cost = *paged;
    struct cost least = least_to_move(finding->usage, direction);
    finding->needed_ns = link_ns(attribution, &least, direction);
    if (!known(attribution->paging_ns))
        finding->cost.ns = UNKNOWN;
    if (!paged->bytes && paged->records) {
        finding->cost.bytes = UNKNOWN;
        finding->confidence = CONFIDENCE_LOW;
    } else if (!read && !faults) {
        finding->signs |= SIGN_NO_FAULT_RECORDS;
    }
}

/* Whether the profile shows that no fault of this kind can have moved anything. */
static bool ruled_out(const struct attribution *attribution, enum event_kind fault, int64_t count)
{
    return !count && known(attribution->tallies[fault].count) && !run_has(attribution->run, DETAIL_CAUSES);
}

/* A prefetch also moves the pages between those that were asked for, which can cost more than it saves. */
static bool prefetch_can_gain(const struct attribution *attribution, const struct usage *usage,
                              enum direction direction)
{
    struct cost bulk = usage->paged[direction];
    /* From totals, evictions cannot be told from the rest, and data that may not fit is not to be prefetched.
     */
    if (!takes_hints(attribution) ||
        (!usage->array && (run_evicted(attribution->eviction) || uploads_do_not_return(usage))))
        return false;
    if (!known(attribution->paging_ns))
        return bulk.bytes > 0;
    bulk.bytes = usage_prefetched_bytes(attribution, usage, direction, &bulk).likely;
    bulk.ns = max64(bulk.ns + bulk.unseen_ns, direction == TO_GPU && bulk.high ? usage->group_ns : 0);
    return bulk.ns > link_ns(attribution, &bulk, direction);
}

/* Pages that came back without ever going up were made on the GPU, by faults that this profile leaves out. */
static bool first_touched_unseen(const struct attribution *attribution, struct finding *finding)
{
    const struct usage *usage = finding->usage;
    const struct cost *returned = &usage->costs[TO_CPU][TRAFFIC_FIRST];
    if (attribution_knows(attribution, EVENT_GPU_FAULT) || !takes_hints(attribution) || !usage->array ||
        !returned->bytes || usage_in_direction(usage, TO_GPU).bytes ||
        attribution->platform->prefetches == ABILITY_YES || !attribution->kernels.first.inbound_bytes)
        return false;
    int64_t time = attribution->first_launch_at;
    finding->cost = (struct cost){.low = returned->low, .high = returned->high, .time = {time, time}};
    finding->confidence = CONFIDENCE_MEDIUM;
    finding->hint = hint_for_gpu(HINT_PREFETCH, usage);
    return true;
}

bool detect_paging_to_gpu(const struct attribution *attribution, struct finding *finding)
{
    if (first_touched_unseen(attribution, finding))
        return true;
    const struct usage *usage = finding->usage;
    const struct cost *paged = &usage->paged[TO_GPU];
    int64_t groups = usage_fault_groups(usage) + usage->groups_joined;
    /* Where all else has an address, a fault without one says nothing about what to prefetch. */
    if (!prefetch_can_gain(attribution, usage, TO_GPU) || ruled_out(attribution, EVENT_GPU_FAULT, groups) ||
        faults_have_another_cause(attribution, usage) || (!usage->array && attribution->traffic.classified))
        return false;
    int64_t faults = attribution->tallies[EVENT_GPU_FAULT].faults;
    settle_paging(attribution, finding, TO_GPU, usage->array ? groups : max64(groups, faults));
    if (paged->bytes && !paged->records && !usage->array)
        finding->signs |= SIGN_UNCOUNTED;
    struct cost race = race_cost(attribution, usage);
    if (race.ns && known(finding->cost.ns)) {
        cost_add(&finding->cost, &(struct cost){.ns = race.ns, .unseen_ns = race.unseen_ns});
        finding->signs |= SIGN_RACED;
    }
    if (faults_recur(attribution, usage))
        finding->signs |= SIGN_FAULTS_RECUR;
    if (!usage->array && usage_prefetched_bytes(attribution, usage, TO_GPU, paged).most > paged->bytes)
        finding->signs |= SIGN_SPARSE;
    if (finding->signs & (SIGN_UNCOUNTED | SIGN_FAULTS_RECUR))
        finding->confidence = CONFIDENCE_LOW;
    finding->hint = hint_for_gpu(HINT_PREFETCH, usage);
    return true;
}

bool detect_paging_to_cpu(const struct attribution *attribution, struct finding *finding)
{
    const int64_t records_of_one_fault = 2;
    const struct usage *usage = finding->usage;
    const struct cost *paged = &usage->paged[TO_CPU];
    /* Without addresses, the first returns of a ping-pong cannot be told from its others. */
    bool in_ping_pong = !usage->array && paged->bytes < usage->costs[TO_CPU][TRAFFIC_REPEAT].bytes;
    if (in_ping_pong || !prefetch_can_gain(attribution, usage, TO_CPU) ||
        paged->records <= records_of_one_fault || ruled_out(attribution, EVENT_CPU_FAULT, usage->cpu_faults))
        return false;
    settle_paging(attribution, finding, TO_CPU, usage->cpu_faults);
    finding->hint = (struct hint){HINT_PREFETCH, DEVICE_CPU};
    return true;
}

/* Until a counter fires, the kernel reads over the link, which leaves no record. */
bool detect_access_counters(const struct attribution *attribution, struct finding *finding)
{
    finding->cost = finding->usage->counted;
    finding->needed_ns = link_ns(attribution, &finding->cost, TO_GPU);
    if (attribution->from_totals)
        finding->cost.unseen_ns = max64(attribution_work_ns(attribution) - finding->cost.ns, 0);
    bool recorded = run_has(attribution->run, DETAIL_CAUSES);
    finding->confidence = recorded ? CONFIDENCE_HIGH : CONFIDENCE_MEDIUM;
    finding->signs |= recorded ? 0 : SIGN_INFERRED;
    finding->hint = hint_for_gpu(HINT_PREFETCH, finding->usage);
    return finding->cost.bytes;
}

static bool is_large_and_pageable(const struct total *row)
{
    bool pageable = (row->kind == EVENT_COPY_HTOD && row->source_memory == MEMORY_PAGEABLE) ||
                    (row->kind == EVENT_COPY_DTOH && row->target_memory == MEMORY_PAGEABLE);
    return pageable && row->tally.ns > 0 && row->tally.count > 0 && row->tally.bytes > 0 &&
           max64(row->tally.max_bytes, row->tally.bytes / row->tally.count) >= LARGE_COPY;
}

bool detect_pageable_copies(const struct attribution *attribution, struct finding *finding)
{
    const struct totals *totals = &attribution->run->totals;
    struct cost *copies = &finding->cost;
    for (const struct total *row = totals->rows; row && row < totals->rows + totals->count; row++)
        if (is_large_and_pageable(row))
            cost_add(
                copies,
                &(struct cost){.bytes = row->tally.bytes, .records = row->tally.count, .ns = row->tally.ns});
    finding->needed_ns = link_ns(attribution, copies, TO_GPU);
    finding->confidence = CONFIDENCE_HIGH;
    finding->hint.kind = HINT_PIN;
    copies->time = attribution->pageable_time;
    /* Pinned copies reach about four fifths of a link's rating, so faster ones have nothing to gain. */
    return copies->bytes && copies->ns - finding->needed_ns >= copies->ns / 4 &&
           !attribution->platform->shared_memory && !attribution->platform->confidential;
}
