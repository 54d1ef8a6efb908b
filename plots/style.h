/* How figures look: what `plot` and `report` are asked for. */
#ifndef UMSCOPE_PLOTS_STYLE_H
#define UMSCOPE_PLOTS_STYLE_H

#include <stdbool.h>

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

#endif
