/* From labelled runs to compared pairs, and their means. */
#ifndef UMSCOPE_ANALYZE_STUDY_H
#define UMSCOPE_ANALYZE_STUDY_H

#include "analyze/comparison.h"

struct study_input {
    const struct analysis *analysis;
    const struct run *run;
    size_t operand; /* what the user typed to get it */
    size_t file;    /* runs of one file share this */
    bool in_folder;
};

/* Two operands that the user paired outright. */
struct named_pair {
    const char *name; /* or NULL */
    size_t baseline, candidate;
};

struct study_options {
    const char *baseline; /* a variant; NULL for the first present of explicit, pageable and pinned */
    int64_t gap_cap;
    const struct named_pair *pairs;
    size_t pair_count;
    bool first_is_baseline; /* the first operand against the others, whatever their variants */
};

struct unpaired {
    const struct analysis *analysis;
    const struct run *run;
    char *reason; /* no capital, no full stop */
};

/* Over the comparable pairs of one group and candidate variant; only where there are two or more. */
struct geometric_mean {
    const char *group;   /* or NULL */
    const char *variant; /* NULL where the pairs were named outright */
    double slowdown;
    size_t pair_count;
    size_t doubtful_count; /* of those, the pairs whose sides may not have done the same work */
    bool mixed_bases;
    bool synthetic;
};

/* Starts as {0}. */
struct study {
    struct comparison *pairs; /* in the order of their candidates among the inputs, or as named */
    size_t pair_count;
    struct unpaired *unpaired;
    size_t unpaired_count;
    struct geometric_mean *means;
    size_t mean_count;
};

/* The runs must outlive the study. A run alone is no error: it is unpaired. */
void study_build(struct study *study, const struct study_input *inputs, size_t count,
                 const struct study_options *options);
void study_free(struct study *study);

#endif
