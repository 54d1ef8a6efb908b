/* Managed memory that is allocated, used by a kernel, freed, and then allocated again. */
#ifndef UMSCOPE_ANALYZE_ATTRIBUTION_RENEWALS_H
#define UMSCOPE_ANALYZE_ATTRIBUTION_RENEWALS_H

#include "analyze/attribution/cost.h"
#include "trace/run.h"

enum {
    FREED_SIZE_SLOTS = 256
};

struct renewals {
    /* Allocation records give sizes and addresses. Without them there is only the order of the calls. */
    bool from_records;
    int64_t count;
    int64_t allocated_bytes; /* only from records */
    struct cost paging;      /* first crossings and faults of the renewed memory; the caller adds these */
    int64_t call_ns;         /* allocating again and freeing, while the GPU was idle */

    uint32_t allocate_names[2], free_names[2];
    int64_t freed_sizes[FREED_SIZE_SLOTS];
    enum {
        CYCLE_NOT_BEGUN,
        CYCLE_ALLOCATED,
        CYCLE_USED,
        CYCLE_FREED
    } cycle;
    int64_t calls_renewing;
    struct span open_call; /* the part not yet accounted for */
};

struct renewals renewals_begin(const struct run *run);
/* Takes kernels, API calls, allocations and frees in order. True for an allocation record that renews. */
bool renewals_step(struct renewals *renewals, const struct event *event);

/* Call before each event, and after the last. `busy_until` is when all activity so far ends. */
static inline void renewals_advance(struct renewals *renewals, int64_t now, int64_t busy_until)
{
    struct span *call = &renewals->open_call;
    if (call->end == call->start || now <= call->start)
        return;
    int64_t reached = min64(now, call->end);
    renewals->call_ns += reached - min64(reached, max64(call->start, busy_until));
    call->start = reached;
}

#endif
