/* Whom the traffic and its time belong to: address ranges and kernels. One pass over the events. */
#ifndef UMSCOPE_ANALYZE_ATTRIBUTION_H
#define UMSCOPE_ANALYZE_ATTRIBUTION_H

#include "analyze/gpus.h"
#include "analyze/traffic/kernels.h"
#include "analyze/traffic/renewals.h"
#include "analyze/traffic/usage.h"

struct attribution {
    const struct run *run;
    int64_t gap_cap;
    bool from_totals; /* there were no events: only the last usage and the times are filled, as estimates */
    struct tally tallies[EVENT_KIND_COUNT]; /* run_tally() of each kind */
    struct gpu gpu;
    enum ability demand_paging; /* YES only if the run's own faults show that the system supports it too */
    struct traffic traffic;
    struct ranges ranges;
    struct usage *usages; /* one for each range, then one for all that has no address */
    struct kernel_table kernels;
    struct renewals renewals;
    int64_t active_ns; /* as `compare` counts it; may be UNKNOWN */
    int64_t paging_ns; /* the part under migrations and GPU faults, or idle just before them */
};

/* `names` may be NULL. The result borrows from the run and the names. */
struct attribution attribute_traffic(const struct run *run, const struct ranges *names, int64_t gap_cap);
void attribution_free(struct attribution *attribution);

/* Whether the run was tracing this kind, so that a count of zero means none. */
static inline bool attribution_knows(const struct attribution *attribution, enum event_kind kind)
{
    return attribution->run->recorded & KIND(kind);
}

#endif
