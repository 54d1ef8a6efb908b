/* A trace in a bounded number of marks, for zooming. Sparse tracks stay exact; dense ones are merged. */
#ifndef UMSCOPE_ANALYZE_SKETCH_H
#define UMSCOPE_ANALYZE_SKETCH_H

#include "analyze/arrays.h"

enum track {
    TRACK_TO_GPU,
    TRACK_GPU_FAULT,
    TRACK_KERNEL,
    TRACK_ON_GPUS,
    TRACK_TO_CPU,
    TRACK_CPU_FAULT,
    TRACK_THRASH,
    TRACK_COUNT
};

extern const unsigned TRACK_KINDS[TRACK_COUNT];

/* One record, or several that are close in time and address. */
struct mark {
    struct span time;
    int64_t busy_ns; /* durations summed */
    int64_t count;
    int64_t amount;    /* bytes, or GPU faults; may be UNKNOWN */
    int64_t low, high; /* on an axis of the ranges laid end to end; equal when there is no address */
    uint32_t name;     /* these three are kept only where all the records agree */
    uint8_t kind;      /* EVENT_KIND_COUNT otherwise */
    uint8_t cause;
};

struct sketch_track {
    struct mark *marks; /* in order of start */
    size_t count, capacity;
    size_t records;
};

struct sketch {
    const struct arrays *arrays; /* lent */
    int64_t *range_offsets;      /* where each begins on the axis, and then the axis's length */
    struct sketch_track tracks[TRACK_COUNT];
};

/*
 * At most `most_marks`, though never fewer than a handful a track. CPU faults are shifted by `fault_offset`.
 */
struct sketch sketch_make(const struct run *run, const struct arrays *arrays, size_t most_marks,
                          int64_t fault_offset);
void sketch_free(struct sketch *sketch);

#endif
