#include "analyze/comparison/steps.h"

#include <math.h>

#define LARGE_CHANGE 1.25

const char *mechanism_id(enum mechanism mechanism)
{
    static const char *const IDS[MECHANISM_COUNT] = {
        NULL,         "gpu_count", "eviction",        "thrashing", "remote_access",
        "gpu_faults", "migration", "stalled_kernels", "kernels",   "copies",
        "cpu_faults", "idle",      "inferred_idle"};
    return IDS[mechanism];
}

static bool has_far_more(const struct side *slow, const struct side *fast, enum event_kind kind)
{
    int64_t count = side_tally(slow, KIND(kind)).count;
    return count > 0 && count / 2 >= max64(side_tally(fast, KIND(kind)).count, 0);
}

static int64_t evicted_bytes(const struct side *side)
{
    const struct eviction *eviction = &side->analysis->eviction;
    return run_evicted(eviction) ? max64(eviction->least_bytes, 1) : 0;
}

/* A few pages can thrash beside many that move once, and only a trace tells them apart. */
static bool mostly_repeats(const struct side *side)
{
    const struct digest *digest = side->analysis->digest;
    return digest && digest->traffic[TRAFFIC_REPEAT] > max64(digest->traffic[TRAFFIC_FIRST], 0);
}

/* The part of the time that grew most says where to look, and the counts say what happened there. */
static enum mechanism by_largest_part(const struct side *slow, const struct side *fast)
{
    enum part largest = 0;
    for (enum part part = 1; part < PART_COUNT; part++)
        if (slow->time.parts[part] - fast->time.parts[part] >
            slow->time.parts[largest] - fast->time.parts[largest])
            largest = part;
    if (largest == PART_COPY)
        return MECHANISM_COPIES;
    if (largest == PART_GAP)
        return has_far_more(slow, fast, EVENT_CPU_FAULT) ? MECHANISM_CPU_FAULTS : MECHANISM_IDLE;
    if (evicted_bytes(slow) / 2 > evicted_bytes(fast))
        return MECHANISM_EVICTION;
    if (largest != PART_KERNEL && has_far_more(slow, fast, EVENT_THRASH) && mostly_repeats(slow))
        return MECHANISM_THRASHING;
    if (largest != PART_KERNEL)
        return largest == PART_GPU_FAULT ? MECHANISM_GPU_FAULTS : MECHANISM_MIGRATION;
    if (has_far_more(slow, fast, EVENT_REMOTE_MAP))
        return MECHANISM_REMOTE_ACCESS;
    bool faults_hidden = !slow->part_recorded[PART_GPU_FAULT] && has_far_more(slow, fast, EVENT_UM_HTOD);
    return faults_hidden ? MECHANISM_STALLED_KERNELS : MECHANISM_KERNELS;
}

enum mechanism mechanism_find(const struct comparison *pair)
{
    int direction = comparison_direction(pair);
    const struct side *slow = direction > 0 ? &pair->candidate : &pair->baseline;
    const struct side *fast = direction > 0 ? &pair->baseline : &pair->candidate;
    /* Under a metric, the parts of active time explain it only if that changed as well. */
    if (!direction || !pair->basis || !pair->metric.is_time ||
        !(fmin(known_ratio(slow->time.total, fast->time.total), pow(pair->slowdown, direction)) >=
          LARGE_CHANGE))
        return MECHANISM_NONE;
    if (slow->gpus && fast->gpus * fast->rank_count > slow->gpus * slow->rank_count)
        return MECHANISM_FEWER_GPUS;
    enum mechanism mechanism = by_largest_part(slow, fast);
    /* Totals hold no gaps, so the reader must know when an estimate's decide the matter. */
    return mechanism == MECHANISM_IDLE && pair->basis == BASIS_SUMMARY ? MECHANISM_INFERRED_IDLE : mechanism;
}
