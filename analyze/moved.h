/* The bytes that a side copied and migrated, over its ranks, and how many of them it might have avoided. */
#ifndef UMSCOPE_ANALYZE_MOVED_H
#define UMSCOPE_ANALYZE_MOVED_H

#include "analyze/comparison.h"

struct moved {
    int64_t bytes[ROUTE_COUNT];     /* may be UNKNOWN */
    int64_t avoidable[ROUTE_COUNT]; /* part of those; 0 where it cannot be told */
    bool migrates, unchecked;       /* the latter if its migrations cannot be classified */
    bool without_copies;            /* whose sizes are not recorded */
};

static inline int64_t routes_sum(const int64_t bytes[ROUTE_COUNT])
{
    return known_sum(known_sum(bytes[ROUTE_TO_GPU], bytes[ROUTE_TO_CPU]), max64(0, bytes[ROUTE_OTHER]));
}

/* Needs ANALYSIS_TRAFFIC. */
struct moved moved_by(const struct side *side);

#endif
