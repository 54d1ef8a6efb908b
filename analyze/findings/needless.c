/* Work that the program may not need at all. */
#include "analyze/findings/detector.h"

enum {
    RENEWALS_FOR_A_HABIT = 2,
    CALLS_FOR_A_HABIT = 50 /* from totals, which cannot tell a loop from many arrays */
};

/* Where memory starts on the GPU, each page that is uploaded was first fetched by the CPU that filled it. */
static bool copy_back_in_totals(const struct attribution *attribution, struct finding *finding)
{
    const struct tally *tallies = attribution->tallies;
    const struct tally *returned = &tallies[EVENT_UM_DTOH];
    int64_t uploaded = tallies[EVENT_UM_HTOD].bytes;
    if (takes_hints(attribution) || tallies[EVENT_CPU_FAULT].count == 0 || returned->bytes <= 0 ||
        uploaded <= 0 || finding->usage->paged_repeat_bytes)
        return false;
    finding->cost.bytes = min64(uploaded, returned->bytes);
    finding->cost.ns =
        known(returned->ns) ? share_of(returned->ns, finding->cost.bytes, returned->bytes) : UNKNOWN;
    finding->confidence = CONFIDENCE_LOW;
    return true;
}

bool detect_copy_back(const struct attribution *attribution, struct finding *finding)
{
    finding->hint.kind = HINT_COPY_IN;
    if (!attribution->traffic.classified)
        return copy_back_in_totals(attribution, finding);
    finding->cost = finding->usage->costs[TO_CPU][TRAFFIC_COPY_BACK];
    finding->confidence = takes_hints(attribution) ? CONFIDENCE_MEDIUM : CONFIDENCE_HIGH;
    return finding->cost.bytes;
}

static bool detect_idle_prefetch(const struct attribution *attribution, struct finding *finding)
{
    const struct run *run = attribution->run;
    const struct cost *unused = &finding->usage->unused;
    if (!unused->bytes || !attribution_knows(attribution, EVENT_KERNEL) || run->untimed_count ||
        run_is_part(run))
        return false;
    /* Without causes, a small upload just outside a kernel may be a fault's, seen through two clocks. */
    if (!run_has(run, DETAIL_CAUSES) && unused->bytes < DRIVER_BLOCK)
        return false;
    finding->cost = *unused;
    finding->confidence = CONFIDENCE_MEDIUM;
    finding->hint.kind = HINT_DROP_PREFETCH;
    return true;
}

/* Without GPU faults, a launch uploads every managed page that the CPU has touched, wanted or not. */
static bool detect_launch_upload(const struct attribution *attribution, struct finding *finding)
{
    const struct usage *usage = finding->usage;
    const struct cost *uploaded = &usage->costs[TO_GPU][TRAFFIC_FIRST];
    bool came_back = usage->costs[TO_CPU][TRAFFIC_FIRST].bytes > 0;
    if (takes_hints(attribution) || !usage->array || !uploaded->bytes || came_back ||
        usage_in_direction(usage, TO_GPU).bytes == attribution->traffic.moved[TO_GPU])
        return false;
    finding->cost = *uploaded;
    finding->confidence = CONFIDENCE_LOW;
    finding->hint.kind = HINT_ATTACH_TO_HOST;
    return true;
}

bool detect_unused_upload(const struct attribution *attribution, struct finding *finding)
{
    return detect_idle_prefetch(attribution, finding) || detect_launch_upload(attribution, finding);
}

static bool reallocation_in_totals(const struct attribution *attribution, struct finding *finding)
{
    struct tally allocations = attribution_calls(attribution, "cudaMallocManaged");
    struct tally frees = attribution_calls(attribution, "cudaFree");
    int64_t launches = attribution->tallies[EVENT_KERNEL].count;
    if (min64(min64(allocations.count, frees.count), launches) < CALLS_FOR_A_HABIT ||
        2 * allocations.count < launches)
        return false;
    /* The slowest call also sets up the context. */
    finding->cost.ns = known_sum(known_difference(allocations.ns, max64(allocations.max_ns, 0)), frees.ns);
    finding->cost.ns = known_sum(finding->cost.ns, max64(attribution->paging_ns, 0));
    finding->cost.bytes = UNKNOWN;
    finding->confidence = CONFIDENCE_LOW;
    return true;
}

bool detect_reallocation(const struct attribution *attribution, struct finding *finding)
{
    const struct renewals *renewals = &attribution->renewals;
    finding->hint.kind = HINT_ALLOCATE_ONCE;
    if (attribution->from_totals)
        return reallocation_in_totals(attribution, finding);
    finding->cost = renewals->paging;
    finding->cost.ns += renewals->call_ns;
    finding->confidence = renewals->from_records ? CONFIDENCE_HIGH : CONFIDENCE_MEDIUM;
    return renewals->count >= RENEWALS_FOR_A_HABIT && renewals->paging.ns;
}
