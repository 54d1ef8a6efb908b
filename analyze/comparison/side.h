/* One side of a comparison: many runs brought down to one time. */
#ifndef UMSCOPE_ANALYZE_COMPARISON_SIDE_H
#define UMSCOPE_ANALYZE_COMPARISON_SIDE_H

#include "analyze/comparison.h"

/* How every run of both sides is timed. */
struct method {
    enum basis basis;
    int64_t gap_cap;
};

/* Orders the runs, and stands the first repeat in for the median one until side_measure() is called. */
struct side side_begin(const struct row_set *set);
/* A repeat takes as long as its slowest rank, and the side as long as its median repeat. */
void side_measure(struct side *side, const struct method *method);
void side_free(struct side *side);

/* The basis must be one that the run can give. A measured time is its own bounds. */
struct time_estimate method_apply(const struct method *method, const struct analysis *analysis);

/* Whether anything in the profile shows that the program used managed memory. */
bool run_uses_managed_memory(const struct run *run);

#endif
