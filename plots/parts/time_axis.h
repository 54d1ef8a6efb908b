/* Phases laid side by side, with a grey band at each cut or change of scale. */
#ifndef UMSCOPE_PLOTS_PARTS_TIME_AXIS_H
#define UMSCOPE_PLOTS_PARTS_TIME_AXIS_H

#include "analyze/timeline/bins.h"
#include "plots/parts/canvas.h"

#define BIN_WIDTH 0.22

struct phase_frame {
    double left, right;
    double em_per_ns;
    struct scale scale; /* of ms on the tracks' axis */
};

struct time_axis {
    struct phases phases;
    struct phase_frame frames[PHASE_LIMIT];
    size_t main; /* the longest phase of GPU work */
    bool padded;
};

/* From `left` to the right margin. Unless `padded`, each phase is stretched to fill its frame. */
struct time_axis time_axis_fit(struct canvas *canvas, const struct phases *phases, double left, bool padded);
/* Bins about so wide. */
struct binning time_axis_bins(const struct time_axis *axis, double width);

static inline struct reach time_reach(const struct time_axis *axis, size_t phase, struct span span)
{
    return (struct reach){axis->frames[phase].scale, in_ms(span.start), in_ms(span.end)};
}

static inline double time_axis_x(const struct time_axis *axis, size_t phase, int64_t time)
{
    return scale_place(axis->frames[phase].scale, in_ms(time));
}

void time_axis_grid(struct canvas *canvas, const struct time_axis *axis, double top, double bottom);
/* Draws the bands, and labels each cut: where there is no room, in a footnote. */
void time_axis_bands(struct canvas *canvas, const struct time_axis *axis, double top, double bottom);
/* Draws the axis at the top of the blank canvas, and its ticks. With a title it is AXIS_DEPTH deep. */
void time_axis_draw(struct canvas *canvas, const struct time_axis *axis, const char *title);

#endif
