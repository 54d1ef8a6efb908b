/* What a change to a program did to its findings, array by array. */
#ifndef UMSCOPE_ANALYZE_PROGRESS_H
#define UMSCOPE_ANALYZE_PROGRESS_H

#include "analyze/comparison.h"

enum finding_fate {
    FINDING_WENT,
    FINDING_REMAINS,
    FINDING_IS_NEW,
    FINDING_UNTOLD, /* one profile has it, and the other could not have shown it */
    FINDING_FATE_COUNT
};

struct finding_change {
    enum finding_kind kind;
    enum finding_fate fate;
    const struct array *arrays[2]; /* before and after; either may be NULL */
    bool found[2];
    int64_t bytes[2], at_most_ns[2]; /* UNKNOWN where the profile cannot tell */
};

/* Starts as {0}. */
struct progress {
    struct finding_change *changes; /* by fate, then in the order of the findings */
    size_t count;
    const struct change_plan *plan; /* the baseline's, if the pair can measure its saving; or NULL */
};

/* Empty unless both sides have ANALYSIS_EXPLANATION, and the baseline used managed memory. Free its changes.
 */
struct progress progress_of(const struct comparison *pair);

#endif
