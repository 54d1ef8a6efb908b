/*
 * A run as its figures and the explorer all see it: zero at its first kernel, CPU faults on the migrations'
 * clock, copies where they really went, and its GPUs in one order.
 */
#ifndef UMSCOPE_ANALYZE_TIMELINE_TRACK_H
#define UMSCOPE_ANALYZE_TIMELINE_TRACK_H

#include "analyze/analysis.h"
#include "trace/host.h"

enum {
    ROSTER_LIMIT = 16,           /* GPUs that get lanes of their own */
    MATCHED_EVENT_LIMIT = 200000 /* in a longer trace the matches have an offset and no partners */
};

/* A GPU; or, where a text trace cut the names before their numbers, one context on GPUs of that name. */
struct roster_entry {
    unsigned processor;
    uint32_t context; /* 0 for a whole GPU */
    int number; /* to call it by: the context's, or CUDA's for the GPU, or else its place in the roster */
};

/* By CUDA's number, then by name and context. Empty if all the work is on one GPU. */
struct roster {
    struct roster_entry items[ROSTER_LIMIT];
    size_t count;
    bool by_context; /* migrations and faults name no context, so their GPUs cannot be told apart */
    bool too_many;   /* beyond the limit, so it is empty and all share their lanes */
};

struct track {
    const struct analysis *analysis;
    const struct run *run;
    int64_t origin; /* on the profile's clock */
    bool at_kernel; /* otherwise it has no kernels, and zero is its first GPU record or its first record */
    struct fault_matches matches; /* lent by the analysis */
    struct roster roster;
    bool rerouted; /* see copy_route() */
};

/* What the GPU does or waits for, as against what the CPU's accesses cause. */
#define KINDS_GPU_PAGING (KIND(EVENT_UM_HTOD) | KIND(EVENT_UM_DTOD) | KIND(EVENT_GPU_FAULT))
#define KINDS_GPU_SIDE ((KINDS_GPU_ACTIVITY & ~KIND(EVENT_COPY_HTOH)) | KINDS_GPU_PAGING)
#define KINDS_IN_LANES (KINDS_GPU_SIDE | KINDS_UM)

/* Needs ANALYSIS_MATCHES, and the run's events. */
struct track track_of(const struct analysis *analysis);
/* The entry that an event belongs to; `count` for the CPU's records, and for those that do not say. */
size_t roster_place(const struct roster *roster, const struct event *event);

/* Whether any timed event is of these kinds. */
bool run_holds(const struct run *run, unsigned kinds);

static inline enum event_kind track_kind(const struct track *track, const struct event *event)
{
    return track->rerouted ? copy_route(track->run, event->kind, event->source_memory, event->target_memory)
                           : event->kind;
}

static inline struct span track_span(const struct track *track, size_t index)
{
    const struct event *event = &track->run->events[index];
    int64_t start = event->kind == EVENT_CPU_FAULT ? fault_corrected_time(&track->matches, track->run, index)
                                                   : event->start;
    return (struct span){start - track->origin, start - track->origin + event->duration};
}

#endif
