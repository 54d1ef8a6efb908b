/*
 * The active time that a trace of a run would give, worked out from its totals alone. docs/slowdown.md gives
 * the rules and their reasons, and docs/validation.md how often the bounds hold.
 */
#ifndef UMSCOPE_ANALYZE_TIME_ESTIMATE_H
#define UMSCOPE_ANALYZE_TIME_ESTIMATE_H

#include "analyze/active_time.h"

struct time_estimate {
    struct active_time time; /* all zero if the run times nothing that a GPU or its link did */
    int64_t low, high;       /* they hold time.total, and do not cover noise between runs */
    size_t gpus;             /* that are taken to have shared the work; 1 or more */
    bool gpus_inferred;      /* from the contexts that were created, since no row names them */
    bool may_be_serial;      /* several GPUs, and the host's waits do not show that they ran at once */
};

/* A trace that is to meet a summary gives its measured time as `traced`, which the bounds will hold; or NULL.
 */
struct time_estimate time_estimate(const struct run *run, int64_t gap_cap, const struct active_time *traced);

/* A kernel whose slowest launch took many times the mean of its others. */
struct slow_launch {
    uint32_t name;
    int64_t ns, usual_ns;
    int64_t fastest_ns; /* may be UNKNOWN */
    int64_t paging_ns;  /* the most that paging can have added to the run's kernels; may be UNKNOWN */
    bool explained;     /* that covers the launch's excess */
};

/* The one with the greatest excess, if that is a tenth of all kernel time or more. */
bool slow_launch_find(const struct run *run, struct slow_launch *launch);

#endif
