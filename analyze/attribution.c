#include "analyze/attribution.h"

#include "analyze/analysis.h"
#include "analyze/attribution/sources.h"

#include <math.h>
#include <stdlib.h>

static void tally_kinds(struct attribution *result)
{
    const struct totals *totals = &result->run->totals;
    for (size_t i = 0; i < totals->count; i++)
        tally_add(&result->tallies[totals->rows[i].kind], &totals->rows[i].tally);
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++)
        if (!attribution_knows(result, kind))
            result->tallies[kind] = TALLY_UNKNOWN;
}

static void mark_advice(struct attribution *result)
{
    const struct arrays *arrays = result->arrays;
    size_t count;
    const struct code_action *actions = code_actions(result->run, ACTION_ADVISE, &count);
    /* Actions ascend by address, so an array that one kind of advice has passed needs no second visit. */
    size_t reached[MEMORY_ADVICE_COUNT] = {0};
    for (size_t i = 0; i < count; i++) {
        const struct code_action *action = &actions[i];
        size_t *at = &reached[action->advice];
        size_t first = arrays_search(arrays, action->address);
        for (*at = first > *at ? first : *at;
             *at < arrays->count &&
             arrays->items[*at].address < action->address + (uint64_t)max64(action->bytes, 1);
             ++*at)
            result->usages[*at].advice[action->advice] = action;
        result->usages[arrays->count].advice[action->advice] = action;
    }
}

struct attribution attribute_traffic(const struct analysis *analysis, struct traffic_replay *replay)
{
    static const struct arrays NONE;
    static const struct platform ANY_PLATFORM;
    const struct run *run = analysis->run;
    struct attribution result = {.run = run,
                                 .gap_cap = analysis->gap_cap,
                                 .from_totals = run->event_count + run->untimed_count == 0,
                                 .platform = analysis->platform ? analysis->platform : &ANY_PLATFORM,
                                 .eviction = &analysis->eviction};
    tally_kinds(&result);
    result.traffic.classified = replay_possible(run);
    result.arrays = result.traffic.classified || !run_shows(run, KINDS_MIGRATION) ? &analysis->arrays : &NONE;
    result.usages = memory_zeroed(result.arrays->count + 1, sizeof *result.usages);
    for (size_t i = 0; i < result.arrays->count; i++)
        result.usages[i].array = &result.arrays->items[i];
    mark_advice(&result);
    if (analysis->explanation)
        result.roles = memory_zeroed(run->event_count + run->untimed_count + 1, sizeof *result.roles);
    if (result.from_totals) {
        result.traffic = traffic_end(replay);
        attribute_totals(&result);
    } else {
        attribute_events(&result, analysis->causes, replay);
    }
    return result;
}

int64_t attribution_work_ns(const struct attribution *attribution)
{
    int64_t ns = 0;
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++)
        ns += KIND(kind) & KINDS_GPU_ACTIVITY ? max64(attribution->tallies[kind].ns, 0) : 0;
    return ns;
}

int64_t attribution_first_work_ns(const struct attribution *attribution)
{
    const struct totals *totals = &attribution->run->totals;
    int64_t gpus = max64((int64_t)attribution->run->device_count, 1);
    int64_t ns = 0;
    for (const struct total *row = totals->rows; row && row < totals->rows + totals->count; row++) {
        int64_t all_ns = KIND(row->kind) & KINDS_GPU_ACTIVITY ? max64(row->tally.ns, 0) : 0;
        ns +=
            known(row->tally.max_ns) && row->tally.max_ns < all_ns / gpus ? row->tally.max_ns * gpus : all_ns;
    }
    return ns;
}

/* Smaller migrations, and the mean that totals give, are slower than a prefetch would be. */
double attribution_bulk_rate(const struct attribution *attribution, enum direction direction)
{
    const struct host_link *link = &attribution->platform->link;
    double rate = direction == TO_GPU ? link->to_gpu_rate : link->to_cpu_rate;
    bool telling = attribution->tallies[EVENT_UM_HTOD + direction].max_bytes >= DRIVER_BLOCK / 4;
    return link->from_totals || !telling || isnan(rate) ? link->ceiling : rate;
}

/*
 * What the CPU's first touches made, if it went through its pages in order; 0 where that is near what went
 * up. Threads that share a block take more faults, and so do small arrays.
 */
static int64_t bytes_filled(const struct attribution *attribution, const struct usage *usage)
{
    const struct tally *tallies = attribution->tallies;
    int64_t fills = usage->cpu_faults - min64(max64(tallies[EVENT_UM_DTOH].count, 0), usage->cpu_faults);
    int64_t blocks = min64(fills / FAULTS_A_BLOCK, TIME_LIMIT / DRIVER_BLOCK);
    bool far_more = blocks * DRIVER_BLOCK / 2 > max64(tallies[EVENT_UM_HTOD].bytes, 0) + DRIVER_BLOCK;
    return far_more ? blocks * DRIVER_BLOCK : 0;
}

struct prefetched_bytes usage_prefetched_bytes(const struct attribution *attribution,
                                               const struct usage *usage, enum direction direction,
                                               const struct cost *cost)
{
    struct address_span extent = usage_extent(usage, cost);
    int64_t whole = max64((int64_t)(extent.high - extent.low), cost->bytes);
    if (!usage->array && direction == TO_GPU && cost->bytes)
        return (struct prefetched_bytes){cost->bytes, max64(bytes_filled(attribution, usage), cost->bytes)};
    if (!usage->array || !cost->bytes || usage_pages_piecewise(usage, direction))
        return (struct prefetched_bytes){cost->bytes, cost->bytes};
    if (direction == TO_CPU)
        return (struct prefetched_bytes){whole, whole};
    /* Only pages that the CPU has touched exist there to be moved. */
    if (!attribution_knows(attribution, EVENT_CPU_FAULT))
        return (struct prefetched_bytes){cost->bytes, whole};
    int64_t fills = usage->cpu_faults - usage->cpu_faults_after_upload;
    return (struct prefetched_bytes){max64(min64(fills / FAULTS_A_BLOCK * DRIVER_BLOCK, whole), cost->bytes),
                                     max64(min64(fills * DRIVER_BLOCK, whole), cost->bytes)};
}

struct tally attribution_calls(const struct attribution *attribution, const char *function)
{
    const struct run *run = attribution->run;
    struct tally sum = {0};
    uint32_t name = names_find(&run->names, function);
    for (size_t i = 0; name != NAME_NONE && i < run->totals.count; i++)
        if (run->totals.rows[i].kind == EVENT_API && run->totals.rows[i].name == name)
            tally_add(&sum, &run->totals.rows[i].tally);
    return sum;
}

void attribution_free(struct attribution *attribution)
{
    for (size_t i = 0; attribution->usages && i <= attribution->arrays->count; i++)
        free(attribution->usages[i].parts);
    free(attribution->usages);
    free(attribution->roles);
    free(attribution->kernels.rows);
    *attribution = (struct attribution){0};
}
