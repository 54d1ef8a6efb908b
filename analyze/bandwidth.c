#include "analyze/bandwidth.h"

#include <math.h>

#define KINDS_OVER_LINK (KINDS_HOST_COPY | KIND(EVENT_UM_HTOD) | KIND(EVENT_UM_DTOH))

/* Below this a copy's time is mostly latency, and printed times are too coarse to divide by. */
#define LEAST_TELLING_BYTES MIB
/* Text profiles round sizes and times. */
#define ROUNDING_ALLOWANCE 1.05
/*
 * Shares of the link's rating. Pinned copies reach about 80% of it. Pageable ones pass through a staging
 * buffer at the speed of the host's memcpy, which on a fast host is 70% of PCIe 3.0: between these, say
 * nothing.
 */
#define PINNED_SHARE 0.75
#define PAGEABLE_SHARE 0.35

/* A bit for each kind of memory at the host's end of these copies. */
static unsigned host_memories(const struct run *run, enum event_kind kind)
{
    unsigned kinds = 0;
    for (size_t i = 0; (KIND(kind) & KINDS_HOST_COPY) && i < run->totals.count; i++) {
        const struct total *row = &run->totals.rows[i];
        if (row->kind == kind)
            kinds |= 1U << (kind == EVENT_COPY_HTOD ? row->source_memory : row->target_memory);
    }
    return kinds;
}

static enum bandwidth_hint find_hint(const struct run *run, const struct bandwidth *bandwidth, int64_t count)
{
    if (!(KIND(bandwidth->kind) & KINDS_OVER_LINK) || isnan(bandwidth->rate) ||
        bandwidth->bytes < LEAST_TELLING_BYTES)
        return BANDWIDTH_NO_HINT;
    /* Managed memory may be on the GPU already, and then a copy "to the GPU" crosses no link. */
    if (host_memories(run, bandwidth->kind) & 1U << MEMORY_MANAGED)
        return BANDWIDTH_NO_HINT;
    if (bandwidth->rate > bandwidth->gpu.link_rate * ROUNDING_ALLOWANCE)
        return BANDWIDTH_EXCEEDS_LINK;
    if (!(KIND(bandwidth->kind) & KINDS_HOST_COPY) || count <= 0 ||
        bandwidth->bytes / count < LEAST_TELLING_BYTES ||
        host_memories(run, bandwidth->kind) != 1U << MEMORY_UNKNOWN)
        return BANDWIDTH_NO_HINT;
    if (bandwidth->rate >= bandwidth->gpu.link_rate * PINNED_SHARE)
        return BANDWIDTH_LIKE_PINNED;
    return bandwidth->rate <= bandwidth->gpu.pcie_rate * PAGEABLE_SHARE ? BANDWIDTH_LIKE_PAGEABLE
                                                                        : BANDWIDTH_NO_HINT;
}

struct bandwidth bandwidth_of(const struct run *run, enum event_kind kind)
{
    struct tally tally = run_tally(run, KIND(kind));
    struct bandwidth bandwidth = {.kind = kind,
                                  .bytes = tally.bytes,
                                  .ns = tally.ns,
                                  .rate = known_ratio(tally.bytes, tally.ns),
                                  .gpu = gpu_of_run(run)};
    unsigned memories = host_memories(run, kind);
    if (__builtin_popcount(memories) == 1)
        bandwidth.host_memory = (enum memory_kind)__builtin_ctz(memories);
    bandwidth.hint = find_hint(run, &bandwidth, tally.count);
    return bandwidth;
}
