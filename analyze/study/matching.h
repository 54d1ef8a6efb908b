/* Which runs belong together when a file holds many, such as a log of one program run at several sizes. */
#ifndef UMSCOPE_ANALYZE_STUDY_MATCHING_H
#define UMSCOPE_ANALYZE_STUDY_MATCHING_H

#include "analyze/comparison.h"

struct match {
    const struct row_set *baseline; /* NULL if nothing matches */
    unsigned clues;                 /* 0 if there was no choice */
};

struct matching {
    /*
     * Each side split into runs that are repeats of each other. A side whose files hold one run stays whole.
     */
    struct row_sets baselines, candidates;
    struct match *matches; /* one for each of `candidates` */
    bool *taken;           /* for each of `baselines` */
};

struct matching matching_find(const struct row_set *baseline, const struct row_set *candidate);
void matching_free(struct matching *matching);

#endif
