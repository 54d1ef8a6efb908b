/* Decides which runs are the baseline of which, from their factors and from how the user named them. */
#ifndef UMSCOPE_ANALYZE_STUDY_LINKS_H
#define UMSCOPE_ANALYZE_STUDY_LINKS_H

#include "analyze/study.h"

struct link {
    const struct row_set *baseline, *candidate;
    const char *name; /* given by the user, or NULL */
};

struct linking {
    struct row_sets sets;
    struct names keys; /* of the sets */
    struct link *links;
    size_t link_count, link_capacity;
    uint32_t baseline_factors; /* in which the two sides of a link differ; 0 if the operands decided */
};

struct linking linking_find(const struct run_table *table, const struct study_options *options);
void linking_free(struct linking *linking);

#endif
