/* The stretches of time that a run is limited to: the instances of an NVTX range, or --from and --to. */
#ifndef UMSCOPE_TRACE_WINDOW_H
#define UMSCOPE_TRACE_WINDOW_H

#include "trace/event.h"

struct span {
    int64_t start;
    int64_t end; /* exclusive */
};

/* Starts as {0}, which limits nothing. */
struct window {
    bool limited;
    char *range;        /* the NVTX range that it came from, or NULL */
    struct span *spans; /* ascending and disjoint */
    size_t count, capacity;
    /* --from and --to, each UNKNOWN if it was not given. Baselines saved by version 0.1 do not have them. */
    bool has_request;
    int64_t from, to;
};

/* Spans must be added in order of start; overlapping ones are joined. */
void window_add(struct window *window, struct span span);
/* The first span that ends after `time`, or their count. */
size_t window_find(const struct window *window, int64_t time);
bool window_contains(const struct window *window, int64_t time);
/* Wall time inside the window. */
int64_t window_ns(const struct window *window);
/* Whether two runs were limited in the same way, or neither was. */
bool windows_alike(const struct window *a, const struct window *b);
struct window window_copy(const struct window *window);
void window_free(struct window *window);

#endif
