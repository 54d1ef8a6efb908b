/* A run on a figure's time axis: zero at its first kernel, and CPU faults on the migrations' clock. */
#ifndef UMSCOPE_ANALYZE_TIMELINE_TRACK_H
#define UMSCOPE_ANALYZE_TIMELINE_TRACK_H

#include "analyze/analysis.h"

enum {
    MATCHED_EVENT_LIMIT = 200000 /* in a longer trace the matches have an offset and no partners */
};

struct track {
    const struct analysis *analysis;
    const struct run *run;
    int64_t origin; /* on the profile's clock */
    bool at_kernel; /* otherwise it has no kernels, and zero is its first GPU record or its first record */
    struct fault_matches matches; /* lent by the analysis */
};

/* What the GPU does or waits for, as against what the CPU's accesses cause. */
#define KINDS_GPU_PAGING (KIND(EVENT_UM_HTOD) | KIND(EVENT_UM_DTOD) | KIND(EVENT_GPU_FAULT))
#define KINDS_GPU_SIDE ((KINDS_GPU_ACTIVITY & ~KIND(EVENT_COPY_HTOH)) | KINDS_GPU_PAGING)

/* Needs ANALYSIS_MATCHES, and the run's events. */
struct track track_of(const struct analysis *analysis);

/* Whether any timed event is of these kinds. */
bool run_holds(const struct run *run, unsigned kinds);

static inline struct span track_span(const struct track *track, size_t index)
{
    const struct event *event = &track->run->events[index];
    int64_t start = event->kind == EVENT_CPU_FAULT ? fault_corrected_time(&track->matches, track->run, index)
                                                   : event->start;
    return (struct span){start - track->origin, start - track->origin + event->duration};
}

#endif
