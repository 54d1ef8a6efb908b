/* A stretch of a page whose figures are built but not yet drawn, so that all of a page's are drawn at once.
 */
#ifndef UMSCOPE_REPORT_HTML_DRAFT_H
#define UMSCOPE_REPORT_HTML_DRAFT_H

#include "plots/figure.h"

struct picture {
    const char *kind; /* "timeline" */
    bool possible;    /* otherwise `error` says what the input lacks */
    struct figure figure;
    struct error error;

    char *stem;    /* of its files */
    size_t offset; /* of its place in the draft's HTML */
    enum render_result result;
};

/* Starts as {0}. */
struct draft {
    struct text html;
    struct picture *pictures;
    size_t count, capacity;
};

/* Where and how a report's figures are drawn, and what has gone wrong with any. */
struct gallery {
    const char *folder;
    enum figure_format extra_format; /* drawn as well as the SVG that the page embeds */
    unsigned threads;
    bool lacks_gnuplot;
    struct error failure; /* of the first that gnuplot could not draw */
};

/* Takes over the picture, or says why there is none. Its files are named by its kind and the suffix. */
void draft_add_picture(struct draft *draft, struct picture *picture, const char *suffix);
/* Empties `from`. */
void draft_append(struct draft *to, struct draft *from);
/* Draws the figures, and adds the HTML with them to `out`. Fails only if a script cannot be written. */
bool draft_finish(struct text *out, struct draft *draft, struct gallery *gallery, struct error *error);
void draft_free(struct draft *draft);

#endif
