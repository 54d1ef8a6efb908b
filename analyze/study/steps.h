/* The steps of study_build() that have files of their own, in its order. */
#ifndef UMSCOPE_ANALYZE_STUDY_STEPS_H
#define UMSCOPE_ANALYZE_STUDY_STEPS_H

#include "analyze/study.h"

struct link {
    const struct row_set *baseline, *candidate;
    const char *name; /* given by the user, or NULL */
    unsigned clues;   /* by which the runs were picked; 0 if there was no choice */
};

struct linking {
    struct row_sets sets;
    struct link *links;
    size_t count, capacity;
    uint32_t baseline_factors; /* in which the two sides of a link differ; 0 if the operands decided */
};

/* Which runs are the baseline of which, from their factors and from how the user named them. */
struct linking linking_find(const struct run_table *table, const struct study_options *options);
void linking_free(struct linking *linking);

/*
 * Which runs belong together when the files of a link hold many, as a log of one program at several sizes
 * does. Takes each side split by row_set_split(), and gives a link for each candidate set, with no baseline
 * if nothing matches.
 */
NEVER_NULL struct link *matching_find(const struct row_sets *baselines, const struct row_sets *candidates);

/* Variants that share a baseline, in order, with ties told from wins. */
void standings_find(struct study *study);

#endif
