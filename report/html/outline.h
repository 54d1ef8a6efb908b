/* What a report covers in full: a chapter for each program, or for each run that stands alone. */
#ifndef UMSCOPE_REPORT_HTML_OUTLINE_H
#define UMSCOPE_REPORT_HTML_OUTLINE_H

#include "analyze/ranks.h"
#include "analyze/study.h"
#include "plots/figures.h"

/* Keeps the page's size bounded. The overview still covers every pair. */
enum {
    CHAPTER_LIMIT = 24
};

struct chapter {
    char *title;
    const struct comparison *pairs[FIGURE_RUN_LIMIT - 1]; /* all with one baseline */
    size_t pair_count;
    const struct analysis *runs[FIGURE_RUN_LIMIT]; /* the baseline, then each candidate; or one run */
    size_t run_count;
};

struct outline {
    const struct study *study;
    struct rank_sets ranks; /* jobs of many ranks, and numbered runs that are in no pair */
    struct chapter chapters[CHAPTER_LIMIT];
    size_t chapter_count;
    size_t left_out; /* chapters beyond the limit */
};

/* Of a set of ranks, the median one and the furthest outliers get chapters. The arguments must outlive it. */
void outline_make(struct outline *outline, const struct study *study, const struct analysis *const *runs,
                  size_t count);
/* Whether the one chapter is the whole report, with no overview before it. */
bool outline_is_single(const struct outline *outline);
void outline_free(struct outline *outline);

#endif
