/* A trace in a bounded number of marks, for zooming. Sparse lanes stay exact; dense ones are merged. */
#ifndef UMSCOPE_ANALYZE_TIMELINE_SKETCH_H
#define UMSCOPE_ANALYZE_TIMELINE_SKETCH_H

#include "analyze/timeline/bands.h"
#include "analyze/timeline/track.h"

/* One record, or several that are close in time and address. */
struct sketch_mark {
    struct span time;
    int64_t busy_ns; /* durations summed */
    int64_t count;
    int64_t amount;    /* bytes, or GPU faults; may be UNKNOWN */
    int64_t low, high; /* from the sketch's base; equal when there is no address */
    uint32_t name;     /* these three are kept only where all the records agree */
    uint8_t kind;      /* EVENT_KIND_COUNT otherwise */
    uint8_t cause;
};

struct sketch_lane {
    const char *id; /* "toGpu", as the page's script knows it */
    unsigned kinds;
    size_t place;              /* in the roster; its count for the records of no one GPU */
    struct sketch_mark *marks; /* in order of start */
    size_t count, capacity;
    size_t records;
};

/* Addresses count from a base, and end this far above it, to stay exact as JavaScript's numbers. */
#define SKETCH_REACH (INT64_C(1) << 52)

struct sketch {
    uint64_t base;
    struct bands bands;        /* what its page map shows */
    struct sketch_lane *lanes; /* every kind of lane for every place */
    size_t count;
};

/* At most `most_marks`, though never fewer than a handful a lane. CPU faults go on the migrations' clock. */
struct sketch sketch_of(const struct track *track, size_t most_marks);
/* From the base, and within reach. */
int64_t sketch_position(const struct sketch *sketch, uint64_t address);
void sketch_free(struct sketch *sketch);

#endif
