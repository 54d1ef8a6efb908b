#include "analyze/attribution/estimate.h"

#include "analyze/time_estimate.h"

static struct cost cost_of_tally(const struct tally *tally)
{
    return (struct cost){
        .bytes = max64(tally->bytes, 0), .records = max64(tally->count, 0), .ns = max64(tally->ns, 0)};
}

/* Prefetches and evictions move whole blocks, so a mean of half a block or more is mostly those. */
static bool mostly_small(const struct tally *tally)
{
    /* Without sizes: no whole block crosses PCIe 5.0 in this time. */
    const int64_t block_ns = 30 * MICROSECOND;
    if (tally->count <= 0)
        return false;
    if (!known(tally->bytes))
        return known(tally->ns) && tally->ns / tally->count < block_ns;
    return tally->bytes / tally->count < DRIVER_BLOCK / 2;
}

static void estimate_paging(const struct attribution *attribution, struct usage *usage)
{
    const struct tally *tallies = attribution->tallies;
    for (int direction = 0; direction < DIRECTION_COUNT; direction++) {
        struct cost *cost = &usage->costs[direction][TRAFFIC_FIRST];
        *cost = cost_of_tally(&tallies[EVENT_UM_HTOD + direction]);
        bool uncounted_with_faults =
            direction == TO_GPU && !cost->records && tallies[EVENT_GPU_FAULT].faults > 0;
        if (mostly_small(&tallies[EVENT_UM_HTOD + direction]) || uncounted_with_faults)
            usage->paged[direction] = *cost;
    }
    /* Fault time holds the migrations that serve the faults, and lies within kernel time. */
    int64_t fault_ns = max64(tallies[EVENT_GPU_FAULT].ns, 0);
    if (tallies[EVENT_KERNEL].ns > 0)
        fault_ns = min64(fault_ns, tallies[EVENT_KERNEL].ns);
    int64_t stalled_ns = max64(fault_ns - usage->paged[TO_GPU].ns - usage->paged[BETWEEN_GPUS].ns, 0);
    usage->paged[TO_GPU].ns += stalled_ns;
    usage->costs[TO_GPU][TRAFFIC_FIRST].ns += stalled_ns;
    if (!known(tallies[EVENT_GPU_FAULT].ns) && attribution->demand_paging != ABILITY_NO &&
        usage->paged[TO_GPU].ns)
        usage->costs[TO_GPU][TRAFFIC_FIRST].unseen_ns = usage->paged[TO_GPU].unseen_ns =
            max64(max64(tallies[EVENT_KERNEL].ns, 0) - usage->paged[TO_GPU].ns, 0);
    usage->gpu_faults[ACCESS_UNKNOWN] = max64(tallies[EVENT_GPU_FAULT].count, 0);
    usage->cpu_faults = max64(tallies[EVENT_CPU_FAULT].count, 0);
}

void estimate_from_totals(struct attribution *attribution)
{
    const struct run *run = attribution->run;
    const struct tally *tallies = attribution->tallies;
    struct usage *usage = &attribution->usages[attribution->arrays->count];
    attribution->traffic = traffic_classify(run, NULL);
    estimate_paging(attribution, usage);
    usage->thrashed = cost_of_tally(&tallies[EVENT_THRASH]);
    usage->throttled = cost_of_tally(&tallies[EVENT_THROTTLE]);
    usage->throttle_ns = tallies[EVENT_THROTTLE].ns;
    usage->throttled.ns = max64(usage->throttled.ns - usage_paging_ns(usage), 0);
    usage->mapped = cost_of_tally(&tallies[EVENT_REMOTE_MAP]);
    usage->mapped.ns = max64(tallies[EVENT_KERNEL].ns, 0);
    usage->gpu = run->device_count == 1 ? 1 : DEVICE_NONE;
    int64_t active_ns = time_estimate(run, attribution->gap_cap, NULL).time.total;
    attribution->active_ns = active_ns > 0 ? active_ns : UNKNOWN;
    bool timed = known(tallies[EVENT_UM_HTOD].ns) && known(tallies[EVENT_UM_DTOH].ns);
    attribution->paging_ns = timed ? usage_paging_ns(usage) : UNKNOWN;
    if (known(attribution->active_ns))
        attribution->paging_ns = min64(attribution->paging_ns, attribution->active_ns);
}
