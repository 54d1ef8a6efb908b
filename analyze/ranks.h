/*
 * The ranks of a job, or many runs of one program: what is typical, and which stand out. From totals alone.
 */
#ifndef UMSCOPE_ANALYZE_RANKS_H
#define UMSCOPE_ANALYZE_RANKS_H

#include "analyze/row_sets.h"

/* One measure over the members that record it. The values are UNKNOWN if none does. */
struct dispersion {
    size_t known_count;
    int64_t min, median, max, sum;
    int64_t mad;           /* the median distance from the median */
    size_t min_at, max_at; /* members */
    size_t outlier_count;
};

/* Far from the median both by the others' scatter (a modified z-score over 3.5) and in itself (over 10%). */
bool dispersion_is_outlier(const struct dispersion *dispersion, int64_t value);

struct outlier {
    size_t member;
    size_t measure; /* the one on which it lies furthest out */
    int64_t value;
    size_t measure_count; /* on how many it stands out */
};

struct rank_set {
    char *title;                     /* "GROUP/NAME-VARIANT", with the repeat if the ranks have one */
    bool are_ranks;                  /* otherwise they are numbered runs */
    const struct analysis **members; /* ascending by number */
    size_t count;
    const struct run_row *median;                     /* by kernel time, as nearly as the members allow */
    struct dispersion dispersions[MEASURES_OF_RANKS]; /* by measure */
    struct outlier *outliers;                         /* furthest out first */
    size_t outlier_count;

    size_t missing_count; /* ranks below the highest that have no profile */
    int first_missing;
    size_t duplicate_count; /* members with the number of an earlier one */
    size_t incomplete_count, synthetic_count;
    bool mixed_gpus;
};

/* The member's rank, or its repeat. */
int rank_set_number(const struct rank_set *set, size_t member);

/* Starts as {0}. */
struct rank_sets {
    struct rank_set *items;
    size_t count;
    bool *in_set; /* by row */
};

/*
 * Runs that differ only in rank (two or more), or only in repeat (four or more), make a set. Repeats that are
 * `paired` (by row; or NULL) do not, since their pair's interval sums them up.
 */
struct rank_sets rank_sets_of(const struct run_table *table, const bool *paired);
void rank_sets_free(struct rank_sets *sets);

#endif
