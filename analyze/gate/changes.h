/* What changed in a pair's migrations, in terms that hold from run to run. Addresses do not. */
#ifndef UMSCOPE_ANALYZE_GATE_CHANGES_H
#define UMSCOPE_ANALYZE_GATE_CHANGES_H

#include "analyze/comparison.h"

enum change_topic {
    CHANGE_CAUSE,
    CHANGE_CLASS,
    CHANGE_KERNEL,
    CHANGE_ARRAY,
    CHANGE_TOPIC_COUNT
};

struct change {
    char *name;       /* a cause's id, a class's key, a kernel's bare name ("" for none) or an array's */
    enum route route; /* ROUTE_COUNT for a class, which covers all */
    int64_t baseline, candidate; /* bytes; they differ */
};

struct changes {
    bool recorded;        /* by both sides */
    struct change *items; /* largest rise first */
    size_t count;
};

/* Over the ranks of each side's median repeat. */
struct changes changes_find(const struct comparison *pair, enum change_topic topic);
/* Without causes, evictions count as repeats: not if only one side records causes. */
bool classes_mean_the_same(const struct comparison *pair);
void changes_free(struct changes *changes);

#endif
