/* What a sweep shows, in the sentences that its figure and its text share. */
#ifndef UMSCOPE_PLOTS_SWEEP_WORDS_H
#define UMSCOPE_PLOTS_SWEEP_WORDS_H

#include "analyze/sweep.h"
#include "plots/parts/naming.h"
#include "trace/error.h"

struct sweep_spot {
    const struct sweep_panel *panel;
    const struct sweep_line *line;
    const struct sweep_point *point;
};

/* Steps through every point, from {0}. */
bool sweep_next(const struct sweep *sweep, struct sweep_spot *spot);
/* The lowest and highest point at the greatest x below `limit` that has any, less those in doubt if it can.
 */
bool sweep_extremes_below(const struct sweep *sweep, double limit, struct sweep_spot ends[2]);

/* For an axis: "Kernel time", "Time ÷ percent=100", "Speed-up". */
struct name sweep_quantity(const struct sweep *sweep);
/* With its panel; "" if it is the only line. */
struct name sweep_line_name(const struct sweep_panel *panel, const struct sweep_line *line);
/* Has no full stop. */
struct name sweep_headline(const struct sweep *sweep);
/* Ends in a blank. */
struct name sweep_method(const struct sweep *sweep);

enum sweep_topic {
    SWEEP_GROWING_WORK,
    SWEEP_CROSSINGS,
    SWEEP_EVICTION,
    SWEEP_DOUBTS,
    SWEEP_GAPS,
    SWEEP_TOPIC_COUNT
};

/* "" if there is nothing to say. */
struct name sweep_sentence(const struct sweep *sweep, enum sweep_topic topic);
/* Says why sweep_make() failed, and what to give instead. Returns false. */
bool sweep_refuse(const struct sweep *sweep, enum sweep_obstacle obstacle, struct error *error);

#endif
