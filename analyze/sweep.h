/* A metric or a ratio against a numeric factor: a line for each value of a second, a panel for a third. */
#ifndef UMSCOPE_ANALYZE_SWEEP_H
#define UMSCOPE_ANALYZE_SWEEP_H

#include "analyze/study.h"

enum sweep_y {
    SWEEP_CHOSEN,  /* a ratio if a baseline was given; else a speed-up against GPUs; else the metric */
    SWEEP_METRIC,  /* the study's metric */
    SWEEP_RATIO,   /* each pair's slowdown */
    SWEEP_SPEEDUP, /* the time at the sweep's base, over each point's; ideally as the GPUs grow */
    SWEEP_WEAK,    /* the same ratio where the work grows with the GPUs; ideally 1 */
};

/* Factors of the study's table. One that is NOT_IN_TABLE is chosen. */
struct sweep_request {
    size_t x, lines, panels;
    enum sweep_y y;
};

#define SWEEP_AS_CHOSEN ((struct sweep_request){NOT_IN_TABLE, NOT_IN_TABLE, NOT_IN_TABLE, SWEEP_CHOSEN})

enum point_state {
    POINT_KNOWN,
    POINT_NOT_RECORDED, /* the run lacks the metric */
    POINT_NO_BASE,      /* it has no baseline, or its line has no value at the sweep's base */
    POINT_ZERO_BASE,    /* its baseline has none of the metric */
    POINT_FAILED,       /* its file could not be read */
    POINT_AMBIGUOUS,    /* several runs that are not repeats have these factors */
};

struct sweep_point {
    const struct level *x;
    enum point_state state;
    double value;     /* NaN unless POINT_KNOWN: leave a gap */
    double low, high; /* from repeats or an estimate's bounds; NaN if there are neither */
    double ideal;     /* of a speed-up, whose efficiency is value / ideal; NaN also where the work grows */
    bool estimated, evicts, synthetic;
    bool doubtful;                 /* incomplete, or perhaps not the same work as its baseline */
    struct row_set runs;           /* lent; empty if it failed */
    const struct comparison *pair; /* of a SWEEP_RATIO, but for the baseline's own point; otherwise NULL */
};

struct sweep_line {
    char *name;                 /* "" if no factor tells lines apart */
    size_t series;              /* numbers the names from 0, so that a line looks the same in every panel */
    struct sweep_point *points; /* by ascending x; a level for which there is no file has none */
    size_t point_count;
    /* The first point that evicts; or NULL. */
    const struct sweep_point *eviction_start;
    bool work_grows; /* of a SWEEP_SPEEDUP: summed kernel time grows with the GPUs, as in weak scaling */
};

/* `line` is clearly on one side of `other` at `before`, and on the other side at `after`. */
struct sweep_crossing {
    const struct sweep_line *line;
    const struct sweep_line *other; /* NULL for a ratio's own baseline */
    const struct level *before, *after;
    bool falls; /* `line` is the lower of the two at `after` */
};

struct sweep_panel {
    char *name; /* "" if there are no panels to tell apart */
    struct sweep_line *lines;
    size_t line_count;
    struct sweep_crossing *crossings;
    size_t crossing_count;
};

struct sweep {
    const struct study *study;
    const struct table_factor *x;
    enum sweep_y y;           /* never SWEEP_CHOSEN */
    const struct level *base; /* of all speed-ups: the least x at which any line has a value */
    struct metric metric;
    struct sweep_panel *panels;
    size_t panel_count;
    size_t series_count;
    bool synthetic, estimated, repeated; /* any point */
    struct row_sets sets;
};

enum sweep_obstacle {
    SWEEP_MADE,
    SWEEP_NO_NUMERIC_FACTOR, /* none was named, and none has two numbers or more */
    SWEEP_X_NOT_NUMERIC,
    SWEEP_FACTOR_TWICE,    /* one factor was named for two roles */
    SWEEP_NO_PAIRS,        /* for a ratio */
    SWEEP_NOT_A_TIME,      /* for a speed-up */
    SWEEP_NOTHING_RECORDED /* no point has a value */
};

/* The study must outlive the sweep. Free it whatever the result. */
enum sweep_obstacle sweep_make(struct sweep *sweep, const struct study *study, struct sweep_request request);
void sweep_free(struct sweep *sweep);

#endif
