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

/* Moves that much of the paging from the first crossings to the repeats, with its share of the time. */
static void count_as_repeats(struct usage *usage, enum direction direction, int64_t bytes)
{
    struct cost *first = &usage->costs[direction][TRAFFIC_FIRST];
    struct cost *repeats = &usage->costs[direction][TRAFFIC_REPEAT];
    *repeats = (struct cost){.bytes = bytes,
                             .records = share_of(first->records, bytes, first->bytes),
                             .ns = share_of(first->ns, bytes, first->bytes),
                             .unseen_ns = share_of(first->unseen_ns, bytes, first->bytes)};
    cost_add(first, &(struct cost){.bytes = -bytes,
                                   .records = -repeats->records,
                                   .ns = -repeats->ns,
                                   .unseen_ns = -repeats->unseen_ns});
    usage->paged[direction] = *first;
    usage->paged_repeat_bytes += bytes;
}

/* Once every page has been to the GPU, later launches fault only on those that the CPU has taken back. */
static void keep_to_first_launches(const struct attribution *attribution, struct usage *usage)
{
    const struct cost *first = &usage->paged[TO_GPU];
    int64_t room_ns = attribution_first_work_ns(attribution);
    if (!room_ns || attribution->platform->demand_paging == ABILITY_NO)
        return;
    int64_t ns = max64(first->ns - room_ns, 0);
    int64_t unseen_ns = max64(first->ns + first->unseen_ns - room_ns, 0) - ns;
    usage_add_time(usage, (struct crossing){TO_GPU, TRAFFIC_FIRST}, -ns, -unseen_ns);
    usage_add_time(usage, (struct crossing){TO_GPU, TRAFFIC_REPEAT}, ns, unseen_ns);
}

/*
 * A page can go up only if the CPU has it: by a first touch, which makes a block at most, or by taking it
 * back, which leaves about two records. What the first touches cannot have supplied went up again.
 */
static void infer_repeats(const struct attribution *attribution, struct usage *usage)
{
    const int64_t many = 10;
    const struct run *run = attribution->run;
    const struct tally *up = &attribution->tallies[EVENT_UM_HTOD];
    const struct tally *down = &attribution->tallies[EVENT_UM_DTOH];
    int64_t launches = attribution->tallies[EVENT_KERNEL].count;
    int64_t faults = usage->cpu_faults;
    if (!faults || !usage->paged[TO_GPU].bytes || !usage->paged[TO_CPU].bytes || notes_loss(&run->notes) ||
        run_evicted(attribution->eviction) || attribution->platform->prefetches == ABILITY_YES)
        return;
    int64_t takings = min64(down->count / 2, faults);
    int64_t fills = faults - takings;
    bool on_demand = attribution->platform->demand_paging != ABILITY_NO;
    if (on_demand && run->device_count <= 1 && (up->bytes / 2 - down->bytes) / DRIVER_BLOCK > faults) {
        count_as_repeats(usage, TO_GPU, up->bytes - faults * DRIVER_BLOCK);
        return;
    }
    int64_t rounds = min64(min64(launches, takings), up->count);
    /* Without demand paging a first touch moves data too, but a launch uploads all that is there in bulk. */
    bool repeats = on_demand ? fills < up->bytes / 2 / DRIVER_BLOCK && down->bytes >= up->bytes / 2
                             : known(up->max_bytes) && up->max_bytes <= BIG_PAGE && rounds >= launches / 2;
    if (!repeats || rounds < many || down->count / 3 > faults)
        return;
    int64_t first_up = max64(on_demand ? fills * (DRIVER_BLOCK / FAULTS_A_BLOCK) : 0, up->bytes / rounds);
    int64_t again = min64(up->bytes - first_up, down->bytes);
    count_as_repeats(usage, TO_GPU, again);
    count_as_repeats(usage, TO_CPU,
                     min64(on_demand ? again : down->bytes, down->bytes - down->bytes / rounds));
    keep_to_first_launches(attribution, usage);
    usage->rounds_returned.count = rounds;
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
    estimate_paging(attribution, usage);
    estimate_stalls(attribution, usage);
    infer_repeats(attribution, usage);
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
