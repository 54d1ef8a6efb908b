/* Geometric means that stand side by side, in a table or a figure. Every mean that is shown comes from here.
 */
#ifndef UMSCOPE_ANALYZE_MEANS_H
#define UMSCOPE_ANALYZE_MEANS_H

#include "analyze/comparison.h"

/* Over sound pairs: those with a ratio, whose sides are not in doubt of having done the same work. */
struct geometric_mean {
    double slowdown;             /* NaN if it has no pair */
    struct interval range;       /* the same mean of the pairs' ranges; `uncertainty` if any is an estimate */
    struct interval uncertainty; /* likewise, less sensitivity to the gap cap */
    size_t pair_count;
    size_t doubtful_count; /* further pairs, left out since their sides may not have done the same work */
    enum basis basis;      /* of its last pair */
    bool mixed_bases, estimated, synthetic;
};

struct series {
    const struct comparison *first; /* that has a ratio; NULL if none does */
    struct geometric_mean own;      /* over all its sound pairs */
    struct geometric_mean mean;     /* the one to show: over the shared programs if there are two or more */
};

/* Starts as {0}. */
struct means {
    struct series *series;
    size_t count;
    struct names programs;
    struct names shared; /* the programs with a sound pair in every series that has two or more */
    bool narrowed;       /* some sound pair is left out, as its program is not shared */
    bool uneven;         /* the means are still not over the same pairs of programs, so cannot be compared */
    struct series_member *members;
    size_t member_count, member_capacity;
};

/* With a ratio, whether they count or not. */
static inline size_t series_pair_count(const struct series *series)
{
    return series->own.pair_count + series->own.doubtful_count;
}

/* Series are numbered from 0. `program` is what tells the pair from the others of its series. */
void means_add(struct means *means, const struct comparison *pair, size_t series, const char *program);
/* Once all pairs are added. */
void means_take(struct means *means);
/* Whether the means beside it cover other programs. */
bool series_is_uneven(const struct means *means, const struct series *series);
void means_free(struct means *means);

#endif
