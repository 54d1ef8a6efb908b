/* Whom the traffic and its time belong to: arrays and kernels. One pass over the events. */
#ifndef UMSCOPE_ANALYZE_ATTRIBUTION_H
#define UMSCOPE_ANALYZE_ATTRIBUTION_H

#include "analyze/attribution/kernels.h"
#include "analyze/attribution/renewals.h"
#include "analyze/attribution/usage.h"
#include "analyze/driver/causes.h"
#include "analyze/faults/eviction.h"
#include "analyze/time_estimate.h"

/* The most that a kernel is taken to wait for a fault before the fault's own record begins. */
#define FAULT_DELAY (100 * MICROSECOND)
/* The CPU's, when it sweeps the block in order. */
#define FAULTS_A_BLOCK 6

struct attribution {
    const struct run *run;
    int64_t gap_cap;
    bool from_totals; /* there were no events: only the last usage and the times are filled, as estimates */
    struct tally tallies[EVENT_KIND_COUNT]; /* run_tally() of each kind */
    const struct platform *platform;
    const struct eviction *eviction;
    struct time_estimate estimate; /* only from totals */
    struct traffic traffic;
    const struct arrays *arrays; /* the analysis's; none if migrations lack addresses or sizes */
    struct usage *usages;        /* one for each array, then one for all that has no address */
    uint8_t *roles; /* for each timed event, its `enum paging_role`; only until the plan is made */
    struct kernel_table kernels;
    struct renewals renewals;
    int64_t first_launch_at;
    /* Where GPU faults are not timed: what launches with no migration took beyond their kernel's fastest. */
    int64_t first_touch_ns;
    struct span pageable_time; /* from the first copy to or from pageable memory to the last */
    int64_t active_ns;         /* as `compare` counts it; may be UNKNOWN */
    int64_t paging_ns;         /* the part under migrations and GPU faults, or idle just before them */
};

struct analysis;

/* Ends the replay, which has just begun. The result borrows from the analysis. Without its platform, only the
 * bytes and the times are sound. */
struct attribution attribute_traffic(const struct analysis *analysis, struct traffic_replay *replay);
void attribution_free(struct attribution *attribution);

/* The sum over calls of one API function. */
struct tally attribution_calls(const struct attribution *attribution, const char *function);

/* In kernels, copies and memsets, any of which can fault. */
int64_t attribution_work_ns(const struct attribution *attribution);

/* The most that their first launches can have taken: the longest of each, on each GPU. Only from totals. */
int64_t attribution_first_work_ns(const struct attribution *attribution);

/* What a bulk transfer can reach: as measured on large migrations, or else the link's rating. May be NaN. */
double attribution_bulk_rate(const struct attribution *attribution, enum direction direction);

struct prefetched_bytes {
    int64_t likely, most;
};

/* What one prefetch in place of these records would move: also pages that nobody asked for. */
struct prefetched_bytes usage_prefetched_bytes(const struct attribution *attribution,
                                               const struct usage *usage, enum direction direction,
                                               const struct cost *cost);

/* Whether the run was tracing this kind, so that a count of zero means none. */
static inline bool attribution_knows(const struct attribution *attribution, enum event_kind kind)
{
    return attribution->run->recorded & KIND(kind);
}

#endif
