/* An axis of one quantity: its ends, round ticks and unit, linear or logarithmic. */
#ifndef UMSCOPE_PLOTS_PARTS_AXIS_H
#define UMSCOPE_PLOTS_PARTS_AXIS_H

#include "analyze/sample.h"
#include "plots/parts/canvas.h"
#include "plots/parts/naming.h"

#define AXIS_DEPTH (TICK + 2 * LINE) /* below a level axis: its ticks and title */

enum {
    AXIS_TICK_LIMIT = 48
};

enum axis_quantity {
    QUANTITY_PLAIN,
    QUANTITY_COUNT, /* whole numbers */
    QUANTITY_RATIO,
    QUANTITY_PERCENT,
    QUANTITY_MS,
    QUANTITY_BYTES
};

static inline enum axis_quantity quantity_of(enum measure_unit unit)
{
    return unit == IN_NS ? QUANTITY_MS : unit == IN_BYTES ? QUANTITY_BYTES : QUANTITY_COUNT;
}

static inline enum axis_quantity quantity_of_metric(const struct metric *metric)
{
    return metric->id < MEASURE_COUNT ? quantity_of(metric->unit) : QUANTITY_PLAIN;
}

/* From a measure's own unit. */
static inline double quantity_value(enum axis_quantity quantity, double value)
{
    return quantity == QUANTITY_MS ? value / MILLISECOND : value;
}

struct axis {
    enum axis_quantity quantity;
    double low, high;
    bool logarithmic, upright;
    double unit; /* that ticks count in */
    const char *unit_name;
    double ticks[AXIS_TICK_LIMIT];            /* those that most need a label come first */
    const char *tick_labels[AXIS_TICK_LIMIT]; /* in place of their numbers; or NULL */
    size_t tick_count;
    bool binary;     /* ticks count in Ki, Mi and Gi */
    bool unlabelled; /* as its neighbour has the same ticks */
};

/* Completes an axis that has its quantity, ends and kind, for this length on the page. */
struct axis axis_fit(struct axis axis, double length);
/* Of its widest tick label. */
double axis_label_width(const struct axis *axis);
/* The title with its unit, and "log" where that is so. */
struct name axis_title(const struct axis *axis, const char *title);

/* Along the left or the bottom of `frame`. */
struct scale axis_scale(struct canvas *canvas, const struct axis *axis, struct box frame);
/* Draws its ticks and grid, and labels the ticks that have room. */
void axis_draw(struct canvas *canvas, const struct axis *axis, struct scale scale, struct box frame);

/* The least length that holds a title. */
double axis_name_length(const char *title);
/* The room that axis_name() takes across the axis: two lines, if the title is too long for one. */
double axis_name_depth(const char *title, double length);
/* Centres a title along `length` from `label`, whose x or y across the axis is where its room starts. */
void axis_name(struct canvas *canvas, struct label label, const char *title);

/* The least of 1, 2, 5, 10, 20 and so on, or of their tenths, that is large enough. */
double round_step(double at_least);

#endif
