/* What a chart has bars for, in order: by program, then in groups that share a baseline, then the means. */
#ifndef UMSCOPE_PLOTS_PARTS_LINEUP_H
#define UMSCOPE_PLOTS_PARTS_LINEUP_H

#include "analyze/study.h"
#include "plots/parts/frame.h"
#include "plots/parts/naming.h"

enum {
    PAIR_LIMIT = 150, /* in a figure */
    SINGLE_LIMIT = 60
};

enum lineup_part {
    LINEUP_BASELINES = 1 << 0, /* without them, a program's folders make one group */
    LINEUP_MEANS = 1 << 1
};

struct lineup_bar {
    const struct side *side;       /* NULL for a mean */
    const struct comparison *pair; /* NULL for a mean or a single run */
    struct geometric_mean mean;
    const char *setting; /* its folder or other factors, where programs have several; or NULL */
    char *label;
    size_t group;
    size_t series; /* of a candidate or its mean; otherwise the lineup's series_count */
};

struct lineup_group {
    char *name;
    char *detail; /* what else tells it from the others; may be "" */
    size_t first, count;
    size_t failed_count;
};

/* A pair, by the program that it is grouped under and what else tells it from that program's others. */
struct placed_pair {
    const struct comparison *pair;
    char *program, *setting; /* the latter is a folder or other factors; NULL if all pairs share it */
    size_t series;
    bool added;
};

struct lineup {
    struct lineup_bar *bars;
    struct lineup_group *groups;
    size_t count, group_count, series_count;
    struct placed_pair *pairs;
    size_t pair_count;
    const struct placed_pair
        *series[PAIR_LIMIT]; /* one of each variant and setting, in the order of their levels */
    uint32_t setting_factors;
    struct name selection; /* for the title */
    struct text footnotes; /* on means and failed runs, one on each line */
    struct side *singles;
    struct run_row *single_rows; /* that those are made of */
    size_t single_count, left_out;
    const char *baseline; /* what all baselines are called; NULL if they differ */
    struct caveats caveats;
};

/* The study's pairs, if there is one, and then those of `runs` that are in no pair. */
struct lineup lineup_of(const struct study *study, const struct analysis *const *runs, size_t count,
                        unsigned parts);
void lineup_free(struct lineup *lineup);
/* "gemm: managed" */
struct name lineup_title(const struct lineup *lineup, size_t bar);

static inline bool is_candidate(const struct lineup_bar *bar)
{
    return bar->pair && bar->side == &bar->pair->candidate;
}

#endif
