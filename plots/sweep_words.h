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
/* The lowest and highest point, at the greatest x that has any or else anywhere; not one in doubt if it can.
 */
bool sweep_extremes(const struct sweep *sweep, bool anywhere, struct sweep_spot ends[2]);

/* For an axis: "Kernel time", "Time ÷ percent=100", "Speed-up". */
struct name sweep_quantity(const struct sweep *sweep);
/* With its panel; "" if it is the only line. */
struct name sweep_line_name(const struct sweep_panel *panel, const struct sweep_line *line);
/* "managed is slower than explicit at size=256, and faster at 1024." */
struct name sweep_crossing_remark(const struct sweep *sweep, const struct sweep_panel *panel,
                                  const struct sweep_crossing *crossing);
/* "Eviction is first seen at percent=125 for bfs, nw."; "" if no line shows where it starts. */
struct name sweep_eviction_remark(const struct sweep *sweep);

/* Each of the last five is "" if there is nothing to say. */
struct sweep_words {
    struct name headline; /* has no full stop */
    struct name method;   /* ends in a blank */
    struct name growing_work, crossings, eviction, doubts, gaps;
};

struct sweep_words sweep_words_of(const struct sweep *sweep);
/* Says why sweep_make() failed, and what to give instead. Returns false. */
bool sweep_refuse(const struct sweep *sweep, enum sweep_obstacle obstacle, struct error *error);

#endif
