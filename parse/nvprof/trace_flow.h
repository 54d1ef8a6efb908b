/* The events of one trace on their way to the sink, and what is noticed about them as a whole. */
#ifndef UMSCOPE_PARSE_NVPROF_TRACE_FLOW_H
#define UMSCOPE_PARSE_NVPROF_TRACE_FLOW_H

#include "parse/nvprof/trace_row.h"

/* Starts as {0}. */
struct trace_flow {
    /* While the base of sizes is undecided, events wait here with their decimal sizes beside them. */
    struct event *waiting;
    int64_t *decimal_sizes;
    size_t waiting_count, waiting_capacity, decimal_capacity;

    int64_t latest_start;
    bool out_of_order;
    int64_t short_count;    /* durations under 100 µs */
    bool finer_than_micros; /* some duration is not a whole number of µs */
    bool several_contexts;
    uint32_t context;
};

/* Passes rows on, in file order, and may mark some as untimed. */
bool flow_pass(struct trace_flow *flow, struct reader *reader, const struct trace_layout *layout,
               struct event *events, size_t count);
void flow_hold(struct trace_flow *flow, const struct event *event, int64_t decimal_size);
/* A base that is undecided becomes the one that the rest of the log has shown, or else binary. */
bool flow_release(struct trace_flow *flow, struct reader *reader, struct trace_layout *layout);
/* In place of that, takes over the flow until the end of the log, since a later run may show the base. Or
 * refuses. */
bool flow_postpone(struct trace_flow *flow, struct reader *reader, const struct trace_layout *layout);
bool flow_settle_postponed(struct reader *reader);
/* Raises the notes, and frees the flow. */
void flow_end(struct trace_flow *flow, struct reader *reader, const struct trace_layout *layout);

#endif
