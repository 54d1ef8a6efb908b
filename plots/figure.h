/* How figures look, and a finished one: a gnuplot script and its data. plots/figures.h makes them. */
#ifndef UMSCOPE_PLOTS_FIGURE_H
#define UMSCOPE_PLOTS_FIGURE_H

#include "os/staging.h"
#include "trace/error.h"
#include "trace/text.h"

#define POINTS_PER_INCH 72.0

/* In the order of --theme. Only the first draws a title and footnotes; the others leave them to a caption. */
enum theme {
    THEME_SCREEN,
    THEME_PAPER,
    THEME_GREY
};

/* {0} is the default. Sizes are in points, and 0 leaves one to the theme and the data. */
struct figure_style {
    enum theme theme;
    double width, height, font_size;
    bool gap_whiskers; /* draw how a ratio depends on the cap on idle gaps, where it has no other whisker */
};

/* Starts as {0}. It keeps no reference to the runs that it was drawn from. */
struct figure {
    char *title;        /* the finding. Clean UTF-8, not escaped for any output */
    char *caption;      /* how to read it, and its caveats: for a caption or alt text. Likewise */
    char *note;         /* NULL, or lines for whoever asked: what was left out, and how to get it. Likewise */
    bool needs_caption; /* the title and caption are not drawn */
    int width, height;  /* in CSS pixels, of which an inch has 96 */
    struct text script;
    struct text data;
};

void figure_free(struct figure *figure);

enum figure_format {
    FIGURE_SVG,
    FIGURE_PNG,
    FIGURE_PDF,
    FIGURE_FORMAT_COUNT
};

/* "svg", "png" or "pdf". */
const char *figure_format_extension(enum figure_format format);

/*
 * Writes STEM.gp, STEM.dat and, if it needs one, STEM.caption.txt and .tex. The script finds its
 * data beside itself, so the two can be moved together; run by hand, it draws STEM in `format`.
 */
bool figure_write(const struct figure *figure, const struct staging *staging, const char *stem,
                  enum figure_format format, struct error *error);

enum render_result {
    RENDER_DONE,
    RENDER_NO_GNUPLOT,
    RENDER_FAILED
};

/* Runs gnuplot on FOLDER/STEM.gp to make FOLDER/STEM.svg, .png or .pdf. Safe on several threads at once. */
enum render_result figure_render(const char *folder, const char *stem, enum figure_format format,
                                 struct error *error);

#endif
