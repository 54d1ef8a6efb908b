/* Contention that the driver noticed, and what it did about it. */
#include "analyze/findings/detector.h"

bool detect_thrashing(const struct attribution *attribution, struct finding *finding)
{
    const struct usage *usage = finding->usage;
    if (!usage->thrashed.records && !usage->throttled.records)
        return false;
    finding->confidence = usage->array ? CONFIDENCE_HIGH : CONFIDENCE_MEDIUM;
    /* Without addresses, any of the migrations may have been a repeat. */
    finding->cost = usage_of_class(usage, usage->array ? TRAFFIC_REPEAT : TRAFFIC_FIRST);
    int64_t bytes = finding->cost.bytes;
    cost_add(&finding->cost, &usage->thrashed);
    cost_add(&finding->cost, &usage->throttled);
    finding->cost.bytes = usage->array ? bytes : usage->thrashed.bytes;
    if (!known(attribution->paging_ns))
        finding->cost.ns = UNKNOWN;
    if (takes_hints(attribution))
        finding->hint = hint_for_gpu(HINT_LEAVE_ON_HOST, usage);
    return true;
}

/* One finding for the run, since the same kernel time bounds every array. */
bool detect_remote_mapping(const struct attribution *attribution, struct finding *finding)
{
    int64_t kernel_ns = 0;
    for (size_t i = 0; i <= attribution->arrays->count; i++) {
        cost_add(&finding->cost, &attribution->usages[i].mapped);
        kernel_ns = max64(kernel_ns, attribution->usages[i].mapped.ns);
    }
    finding->cost.ns = kernel_ns;
    finding->confidence = CONFIDENCE_LOW;
    finding->hint = (struct hint){HINT_PREFETCH, attribution->run->device_count == 1 ? 1 : DEVICE_NONE};
    return finding->cost.records && kernel_ns && takes_hints(attribution);
}
