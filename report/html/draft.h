/* A stretch of a page whose figures are built but not yet drawn, so that all of a page's are drawn at once.
 */
#ifndef UMSCOPE_REPORT_HTML_DRAFT_H
#define UMSCOPE_REPORT_HTML_DRAFT_H

#include "report/html/page.h"

struct picture {
    const char *kind; /* "timeline" */
    char *stem;       /* of its files */
    struct figure figure;
    struct error error; /* what the input lacks, if there is no figure; or why gnuplot failed */
    size_t offset;      /* of its place in the draft's HTML */
    enum render_result result;
};

/* Starts as {0}. */
struct draft {
    struct text html;
    struct picture *pictures;
    size_t count, capacity;
};

/* Makes a place for a figure, for the caller to build. It moves when the next is added. */
struct picture *draft_add_picture(struct draft *draft, const char *kind, const char *suffix);
/* Empties `from`. */
void draft_append(struct draft *to, struct draft *from);
/* Draws the figures, and adds the HTML with them to `out`. Fails only if a script cannot be written. */
bool draft_finish(struct text *out, struct draft *draft, struct report *report);
void draft_free(struct draft *draft);

#endif
