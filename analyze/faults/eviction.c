#include "analyze/faults/eviction.h"

#include "analyze/driver/causes.h"
#include "analyze/driver/replay.h"

static struct eviction found(enum eviction_evidence evidence, int64_t least_bytes)
{
    return (struct eviction){evidence, evidence == EVICTION_UNKNOWN ? UNKNOWN : least_bytes, UNKNOWN,
                             UNKNOWN};
}

static struct eviction from_causes(const struct run *run)
{
    int64_t evicted = 0;
    bool uncaused = false;
    for (const struct total *row = run->totals.rows; row < run->totals.rows + run->totals.count; row++) {
        if (row->kind == EVENT_UM_DTOH && row->cause == CAUSE_EVICTION)
            evicted += max64(row->tally.bytes, 0);
        uncaused |= row->kind == EVENT_UM_DTOH && row->cause == CAUSE_UNKNOWN;
    }
    return found(evicted ? EVICTION_RECORDED : uncaused ? EVICTION_UNKNOWN : EVICTION_NONE, evicted);
}

/* What is left when each CPU fault is allowed a whole block, or UNKNOWN. */
static int64_t beyond_cpu_faults(const struct run *run, int64_t bytes)
{
    int64_t faults = run_tally(run, KIND(EVENT_CPU_FAULT)).count;
    if (!known(faults) || !known(bytes) || run_may_lack_records(run, &NOTE_PROGRAM_FAILED))
        return UNKNOWN;
    return faults > bytes / DRIVER_BLOCK ? 0 : bytes - faults * DRIVER_BLOCK;
}

static struct eviction from_trace(const struct run *run, const uint8_t *causes)
{
    int64_t bytes[CAUSE_COUNT] = {0};
    for (size_t i = 0; i < run->event_count; i++)
        if (run->events[i].kind == EVENT_UM_DTOH && moves_whole_block(run->events[i].bytes))
            bytes[causes[i]] += run->events[i].bytes;
    if (bytes[CAUSE_EVICTION])
        return found(EVICTION_INFERRED, bytes[CAUSE_EVICTION]);
    return found(bytes[CAUSE_UNKNOWN] || run->untimed_count ? EVICTION_UNKNOWN : EVICTION_NONE, 0);
}

static struct eviction from_totals(const struct run *run, const struct platform *platform,
                                   const struct tally *returned)
{
    /* Between GPUs that are not peers, a whole block can pass through the host. */
    bool may_pass_through =
        run->device_count > 1 && moves_whole_block(run_tally(run, KIND(EVENT_UM_HTOD)).max_bytes);
    /* Only a fault or a prefetch needs room, so with no GPU fault the list of calls must be incomplete. */
    if (platform->prefetches != ABILITY_NO || may_pass_through ||
        run_tally(run, KIND(EVENT_GPU_FAULT)).count == 0)
        return found(EVICTION_UNKNOWN, 0);
    return found(EVICTION_INFERRED, max64(beyond_cpu_faults(run, returned->bytes), returned->max_bytes));
}

/*
 * With no whole block among them, the returns may all be CPU faults'. But an eviction of pages that the host
 * still has a copy of moves nothing, and shows only as more going up than the host can have had.
 */
static struct eviction without_whole_blocks(const struct run *run, const struct tally *returned)
{
    int64_t faults = run_tally(run, KIND(EVENT_CPU_FAULT)).count;
    int64_t unreturned = known_difference(run_tally(run, KIND(EVENT_UM_HTOD)).bytes, returned->bytes);
    bool by_faults = returned->bytes == 0 || faults_can_leave(faults, returned);
    bool excess = returned->bytes > 0 && beyond_cpu_faults(run, unreturned) > 0;
    return found(by_faults && !excess ? EVICTION_NONE : EVICTION_UNKNOWN, 0);
}

static void measure_working_set(const struct run *run, struct eviction *eviction)
{
    struct replay *replay = replay_begin(run, (struct traffic_visitor){0});
    const int64_t *resident = replay_resident(replay);
    for (size_t i = 0; i < run->event_count; i++) {
        replay_step(replay, event_streamed(&run->events[i]));
        if (!event_is(&run->events[i], KINDS_MIGRATION))
            continue;
        int64_t on_gpus = 0;
        for (size_t gpu = 0; gpu <= run->device_count; gpu++)
            on_gpus += resident[gpu];
        eviction->gpu_room_bytes = max64(eviction->gpu_room_bytes, on_gpus);
        eviction->working_set_bytes = max64(eviction->working_set_bytes, on_gpus + resident[DEVICE_CPU]);
    }
    replay_end(replay);
}

struct eviction eviction_of_run(const struct run *run, const struct platform *platform, const uint8_t *causes)
{
    struct tally returned = run_tally(run, KIND(EVENT_UM_DTOH));
    if (platform->demand_paging == ABILITY_NO || platform->shared_memory)
        return found(EVICTION_NONE, 0);
    if (!known(returned.bytes))
        return found(EVICTION_UNKNOWN, 0);
    struct eviction eviction = run_has(run, DETAIL_CAUSES)              ? from_causes(run)
                               : !moves_whole_block(returned.max_bytes) ? without_whole_blocks(run, &returned)
                               : causes                                 ? from_trace(run, causes)
                                        : from_totals(run, platform, &returned);
    if (run_evicted(&eviction) && replay_possible(run))
        measure_working_set(run, &eviction);
    return eviction;
}

const char *eviction_evidence_id(enum eviction_evidence evidence)
{
    static const char *const IDS[] = {NULL, "none", "inferred", "recorded"};
    return IDS[evidence];
}
