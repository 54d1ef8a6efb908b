/* What a report covers in full: a chapter for each program, or for each run that stands alone. */
#ifndef UMSCOPE_REPORT_HTML_OUTLINE_H
#define UMSCOPE_REPORT_HTML_OUTLINE_H

#include "analyze/ranks.h"
#include "analyze/study.h"
#include "plots/figures.h"
#include "plots/parts/naming.h"

enum {
    CHAPTERS_PER_PAGE = 24, /* keeps each page small enough to open quickly and to send */
    MOST_PAIRS_IN_FULL =
        2 /* a chapter of more leaves their warnings beside their tables, and needs an overview */
};

struct chapter {
    char *title;
    const struct comparison *pairs[FIGURE_RUN_LIMIT - 1]; /* all with one baseline */
    size_t pair_count;
    const struct analysis *runs[FIGURE_RUN_LIMIT]; /* the baseline, then each candidate; or one run */
    char *names[FIGURE_RUN_LIMIT];
    size_t run_count;
};

struct outline {
    const struct study *study;
    struct rank_sets ranks;   /* jobs of many ranks, and numbered runs that are in no pair */
    struct chapter *chapters; /* those of pairs come first */
    size_t chapter_count, chapter_capacity;
};

/* Of a set of ranks, the median one and the furthest outliers get chapters. The study must outlive it. */
void outline_make(struct outline *outline, const struct study *study);
/* Whether the one chapter is the whole report, with no overview before it. */
bool outline_is_single(const struct outline *outline);
void outline_free(struct outline *outline);

/* The name of a page's file; page 0 has the overview. */
struct name page_file(size_t page);
/* From page 0 to a chapter's page. The first may be sent alone, under another name, so this is "" for it. */
struct name link_to_page_of(size_t chapter);
struct name link_to_chapter(size_t chapter);
/* With "-1", "-2" and so on, this gives the ids of a run's findings. */
struct name finding_stem(size_t chapter, size_t run);

#endif
