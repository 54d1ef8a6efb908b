/* From a table of runs to compared pairs, and their means. */
#ifndef UMSCOPE_ANALYZE_STUDY_H
#define UMSCOPE_ANALYZE_STUDY_H

#include "analyze/means.h"

/* Two operands that the user paired outright. */
struct named_pair {
    const char *name; /* or NULL */
    size_t baseline, candidate;
};

struct study_options {
    const struct factor *baseline; /* of --baseline; without, explicit, else pageable, else pinned */
    size_t baseline_count;
    const struct metric *metric; /* or NULL for time */
    int64_t gap_cap;
    const struct named_pair *pairs;
    size_t pair_count;
    bool first_is_baseline; /* the first operand against the others, whatever their variants */
};

enum unpaired_reason {
    UNPAIRED_NO_MATCH, /* its file has a partner, but no one run in that fits */
    UNPAIRED_LACKS_VARIANT,
    UNPAIRED_LACKS_VALUES,
    UNPAIRED_ON_ONE_SIDE,
    UNPAIRED_NO_BASELINE,
    UNPAIRED_NO_USUAL_BASELINE,
    UNPAIRED_ALONE,
};

struct unpaired {
    const struct analysis *analysis;
    const struct run *run;
    enum unpaired_reason reason;
};

struct contender {
    const struct side *side;
    const struct comparison *pair; /* with the baseline; NULL for the baseline itself */
    struct interval interval;      /* as sample_interval() */
    size_t place;                  /* from 1, and shared in a tie; 0 if it may not have done the same work */
};

enum {
    FEWEST_RANKED = 3
};

/* A baseline and its candidates, by place and then by value. */
struct standings {
    const struct comparison *first_pair; /* for the program's name */
    struct contender *contenders;
    size_t count;
    const struct contender *baseline, *best, *worst; /* the last two among those with a place */
    size_t first_count;                              /* that share the first place */
};

/* Starts as {0}. */
struct study {
    const struct run_table *table;
    uint32_t baseline_factors; /* in which the sides of a pair differ; 0 where the operands made the pairs */
    struct run_label baseline; /* has the factors of --baseline, if that was given */
    struct metric metric;      /* of every pair */
    int64_t gap_cap;
    struct comparison *pairs; /* in the order of their candidates among the inputs, or as named */
    size_t pair_count, pair_capacity;
    bool *paired; /* by row */
    struct unpaired *unpaired;
    size_t unpaired_count;
    bool outright;      /* the user named the pairs */
    struct means means; /* a series for each group and candidate variant, or one of all pairs if outright */
    struct means *factor_means;  /* by factor: a series for each level, if the candidates differ in it */
    struct standings *standings; /* of each baseline with several candidates that are no sweep */
    size_t standings_count;
};

/* The table must outlive the study. A run alone is no error: it is unpaired. */
void study_build(struct study *study, const struct run_table *table, const struct study_options *options);
void study_free(struct study *study);

/* Two other sets of its table, by its metric. The result has no names. */
struct comparison study_compare(const struct study *study, const struct row_set *baseline,
                                const struct row_set *candidate, uint32_t intended_factors);
/* Whether every pair sets the same two values of the baseline's factors against each other. */
bool study_has_one_candidate(const struct study *study);
/* Whether its numbers are labels and no quantity, as 00, 04 and 46 are. */
bool factor_is_code(const struct table_factor *factor);

#endif
