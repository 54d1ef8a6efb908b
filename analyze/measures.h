/* Every number of a run that is known by a key: what tables, comparisons, budgets and figures all read. */
#ifndef UMSCOPE_ANALYZE_MEASURES_H
#define UMSCOPE_ANALYZE_MEASURES_H

#include "analyze/analysis.h"

enum measure_id {
    MEASURE_KERNEL_COUNT,
    MEASURE_KERNEL_NS,
    MEASURE_COPY_HTOD_BYTES,
    MEASURE_COPY_DTOH_BYTES,
    MEASURE_COPY_DTOD_BYTES,
    MEASURE_UM_HTOD_BYTES,
    MEASURE_UM_DTOH_BYTES,
    MEASURE_UM_DTOD_BYTES,
    MEASURE_CPU_FAULTS,
    MEASURE_GPU_FAULT_GROUPS,
    MEASURE_GPU_FAULTS,
    MEASURE_MIGRATION_NS,
    MEASURE_GPU_FAULT_NS,
    MEASURE_COPY_NS,
    MEASURE_THRASH_COUNT,
    MEASURE_REMOTE_MAP_COUNT,
    MEASURE_OUTSIDE_BYTES,
    MEASURE_ACTIVE_NS,
    MEASURE_SPAN_NS,
    MEASURE_FIRST_BYTES, /* the traffic classes in their order, then round trips */
    MEASURE_REPEAT_BYTES,
    MEASURE_COPY_BACK_BYTES,
    MEASURE_EVICTION_BYTES,
    MEASURE_REFETCH_BYTES,
    MEASURE_ROUND_TRIP_BYTES,
    MEASURE_COUNT,

    MEASURES_IN_TOTALS = MEASURE_MIGRATION_NS,    /* the first so many are the `totals` of JSON and CSV */
    MEASURES_OF_RANKS = MEASURE_REMOTE_MAP_COUNT, /* and so many are what ranks are compared by */
};

enum measure_unit {
    IN_COUNTS,
    IN_NS,
    IN_BYTES
};

enum measure_source {
    FROM_TALLY,  /* the sum over its kinds, which needs no part of the analysis */
    FROM_FAULTS, /* the counts that GPU fault groups carry, likewise */
    FROM_WINDOW, /* what the window left out, likewise */
    FROM_TIMING,
    FROM_TRAFFIC
};

struct measure {
    const char *key;
    const char *title;
    enum measure_unit unit;
    enum measure_source source;
    unsigned kinds;     /* of the records that it is made of */
    const char *colour; /* a name in the figures' palette */
};

extern const struct measure MEASURES[MEASURE_COUNT];

/* MEASURE_COUNT if there is none. */
enum measure_id measure_find(const char *key);
/* The parts that an analysis needs for it. */
unsigned measure_needs(enum measure_id id);
/* May be UNKNOWN. For a run of totals alone, MEASURE_ACTIVE_NS is an estimate. */
int64_t measure_read(const struct analysis *analysis, enum measure_id id);
/* For one that needs no part of an analysis. */
int64_t measure_of_run(const struct run *run, enum measure_id id);
struct formatted measure_format(enum measure_id id, int64_t value);

/* A measure, or a column that --join added. */
struct metric {
    size_t id; /* a measure_id, or MEASURE_COUNT plus the number of a joined column */
    const char *key, *title;
    const char *colour;     /* a name in the figures' palette */
    enum measure_unit unit; /* a joined column is a plain number, in whatever unit its file has */
    bool is_time;           /* so that it varies between runs, and less is faster */
    int64_t unit_ns;        /* of a time; 0 if its name does not tell */
};

struct metric metric_of_measure(enum measure_id id);
struct formatted metric_format(const struct metric *metric, double value);
/* The share by which one run of this size may differ from the next, as usual_noise(); 0 for what is not a
 * time. */
double metric_noise(const struct metric *metric, double value);

#endif
