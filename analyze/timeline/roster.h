/* The GPUs of a run that get lanes of their own, in one order for every run, figure and page. */
#ifndef UMSCOPE_ANALYZE_TIMELINE_ROSTER_H
#define UMSCOPE_ANALYZE_TIMELINE_ROSTER_H

#include "trace/run.h"

enum {
    ROSTER_LIMIT = 16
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

/* Needs the run's events. */
struct roster roster_of(const struct run *run);
/* The entry that an event belongs to; `count` for the CPU's records, and for those that do not say. */
size_t roster_place(const struct roster *roster, const struct event *event);

#endif
