/* What a run's table of API calls tells of the host thread that drove the GPU. */
#ifndef UMSCOPE_ANALYZE_HOST_CALLS_H
#define UMSCOPE_ANALYZE_HOST_CALLS_H

#include "trace/run.h"

/* Times are summed over host threads. All is zero where no call is timed. */
struct host_calls {
    bool timed;
    int64_t driving_ns; /* in calls that issue GPU work or wait for it, less those that hide start-up */
    int64_t launch_ns;  /* of that, in launches */
    int64_t memset_ns;  /* and in memsets */
    int64_t other_ns;   /* in all the other calls, but those that created contexts */
    int64_t copies;     /* calls */
    size_t contexts;    /* calls of one function that each took as long as creating one; 1 or more */
    bool streams;       /* it created some, so work may overlap on one GPU */
    bool prefetches;
};

/* `work_ns` is the GPU's work, summed: no call can have waited for longer. */
struct host_calls host_calls_read(const struct run *run, int64_t work_ns);

#endif
