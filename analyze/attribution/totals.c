/* As much of an attribution as a summary's totals support. */
#include "analyze/attribution/sources.h"

#include <math.h>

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
    usage->gpu_faults[ACCESS_UNKNOWN] = max64(tallies[EVENT_GPU_FAULT].count, 0);
    usage->cpu_faults = max64(tallies[EVENT_CPU_FAULT].count, 0);
}

/* Faults lie within the kernels and copies that raise them, and mostly hold the migrations that serve them.
 */
static void estimate_stalls(const struct attribution *attribution, struct usage *usage)
{
    const struct tally *faults = &attribution->tallies[EVENT_GPU_FAULT];
    int64_t work_ns = attribution_work_ns(attribution);
    int64_t served_ns = usage->paged[TO_GPU].ns + usage->paged[BETWEEN_GPUS].ns;
    int64_t fault_ns = max64(faults->ns, 0);
    int64_t stalled_ns = max64(work_ns ? min64(fault_ns, work_ns) : fault_ns, served_ns);
    int64_t unseen_ns = max64(work_ns - stalled_ns, 0);
    if (known(faults->ns) && known(faults->count) && faults->count < TIME_LIMIT / FAULT_DELAY)
        unseen_ns = min64(unseen_ns, fault_ns + served_ns + faults->count * FAULT_DELAY - stalled_ns);
    if (attribution->platform->demand_paging == ABILITY_NO || !stalled_ns)
        unseen_ns = 0;
    usage_add_time(usage, (struct crossing){TO_GPU, TRAFFIC_FIRST}, stalled_ns - served_ns, unseen_ns);

    /* The link idles before each CPU fault. Six of them leave ten or twelve records, unless pages thrash. */
    int64_t waits = usage->paged[TO_CPU].records;
    waits -= run_shows(attribution->run, KIND(EVENT_THRASH)) ? 0 : waits / 5 * 2;
    waits = usage->cpu_faults ? min64(waits, usage->cpu_faults) : waits;
    usage_add_time(usage, (struct crossing){TO_CPU, TRAFFIC_FIRST}, 0,
                   (int64_t)fmin((double)waits * (double)attribution->gap_cap, (double)TIME_LIMIT / 4));
}

static void sort_rows(const struct attribution *attribution, struct usage *usage)
{
    const struct totals *totals = &attribution->run->totals;
    for (const struct total *row = totals->rows; row && row < totals->rows + totals->count; row++) {
        struct cost cost = cost_of_tally(&row->tally);
        if (row->kind == EVENT_UM_HTOD && row->cause == CAUSE_ACCESS_COUNTERS)
            cost_add(&usage->counted, &cost);
        if (row->kind == EVENT_REMOTE_MAP)
            cost_add(row->device == DEVICE_CPU ? &usage->mapped_by_cpu : &usage->mapped, &cost);
    }
    usage->mapped.unseen_ns = max64(attribution->tallies[EVENT_KERNEL].ns, 0);
}

void attribute_totals(struct attribution *attribution)
{
    const struct run *run = attribution->run;
    const struct tally *tallies = attribution->tallies;
    struct usage *usage = &attribution->usages[attribution->arrays->count];
    attribution->traffic = traffic_classify(run, NULL);
    estimate_paging(attribution, usage);
    estimate_stalls(attribution, usage);
    sort_rows(attribution, usage);
    usage->thrashed = cost_of_tally(&tallies[EVENT_THRASH]);
    usage->throttled = cost_of_tally(&tallies[EVENT_THROTTLE]);
    usage->throttle_ns = tallies[EVENT_THROTTLE].ns;
    usage->throttled.ns = max64(usage->throttled.ns - usage_paging_ns(usage), 0);
    usage->gpu = run->device_count == 1 ? 1 : DEVICE_NONE;
    attribution->estimate = time_estimate(run, attribution->gap_cap, NULL);
    int64_t active_ns = attribution->estimate.time.total;
    attribution->active_ns = active_ns > 0 ? active_ns : UNKNOWN;
    bool timed = known(tallies[EVENT_UM_HTOD].ns) && known(tallies[EVENT_UM_DTOH].ns);
    attribution->paging_ns = timed ? usage_paging_ns(usage) : UNKNOWN;
    if (known(attribution->active_ns))
        attribution->paging_ns = min64(attribution->paging_ns, attribution->active_ns);
}
