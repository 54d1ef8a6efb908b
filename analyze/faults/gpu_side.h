/* The GPU's side of the ledger. */
#ifndef UMSCOPE_ANALYZE_FAULTS_GPU_SIDE_H
#define UMSCOPE_ANALYZE_FAULTS_GPU_SIDE_H

#include "analyze/platform.h"

/* No rule predicts their number, so they are counted and timed. Any number may be UNKNOWN. */
struct gpu_faults {
    int64_t groups, faults;
    int64_t pages; /* distinct among the groups' addresses; a group of many faults names only one */
    /* While a GPU had a group open, summed over the GPUs; and the part of that with a migration under way. */
    int64_t ns, copying_ns;
    bool inferred; /* from totals: every migration to a GPU is taken to lie within a fault */
};

struct gpu_faults gpu_faults_of_run(const struct run *run, int64_t page_size);

#endif
