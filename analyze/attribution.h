/* Whom the traffic and its time belong to: arrays and kernels. One pass over the events. */
#ifndef UMSCOPE_ANALYZE_ATTRIBUTION_H
#define UMSCOPE_ANALYZE_ATTRIBUTION_H

#include "analyze/attribution/kernels.h"
#include "analyze/attribution/renewals.h"
#include "analyze/attribution/usage.h"
#include "analyze/gpus.h"

struct attribution {
    const struct run *run;
    int64_t gap_cap;
    bool from_totals; /* there were no events: only the last usage and the times are filled, as estimates */
    struct tally tallies[EVENT_KIND_COUNT]; /* run_tally() of each kind */
    struct gpu gpu;
    enum ability demand_paging; /* YES only if the run's own faults show that the system supports it too */
    struct traffic traffic;
    const struct arrays *arrays; /* the analysis's; none unless the traffic is classified */
    struct usage *usages;        /* one for each array, then one for all that has no address */
    struct kernel_table kernels;
    struct renewals renewals;
    int64_t active_ns; /* as `compare` counts it; may be UNKNOWN */
    int64_t paging_ns; /* the part under migrations and GPU faults, or idle just before them */
};

/* The result borrows from the run and the arrays. */
struct attribution attribute_traffic(const struct run *run, const struct arrays *arrays, int64_t gap_cap);
void attribution_free(struct attribution *attribution);

/* The sum over calls of one API function. */
struct tally attribution_calls(const struct attribution *attribution, const char *function);

/* Whether the run was tracing this kind, so that a count of zero means none. */
static inline bool attribution_knows(const struct attribution *attribution, enum event_kind kind)
{
    return attribution->run->recorded & KIND(kind);
}

#endif
