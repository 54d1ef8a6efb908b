/*
 * The events of one trace on their way to the sink, and what is noticed about them as a whole. Some versions
 * of nvprof print 1000 bytes as a KB and others 1024, under the same units row, so events wait until a copy
 * shows which.
 */
#ifndef UMSCOPE_PARSE_NVPROF_TRACE_FLOW_H
#define UMSCOPE_PARSE_NVPROF_TRACE_FLOW_H

#include "parse/nvprof/trace_row.h"

/* Starts as {0}. */
struct trace_flow {
    struct trace_layout layout;
    char size_unit[sizeof "bytes/s"], throughput_unit[sizeof "bytes/s"]; /* from the units row */
    struct waiting_event *waiting;
    size_t waiting_count, waiting_capacity;

    int64_t latest_start;
    bool out_of_order;
    int64_t short_count;    /* durations under 100 µs */
    bool finer_than_micros; /* some duration is not a whole number of µs */
    bool several_contexts;
    uint32_t context;
};

/* While none is waiting: passes events on, in file order, and may mark some as untimed. */
bool flow_pass(struct trace_flow *flow, struct reader *reader, struct event *events, size_t count);
/* The event of reader->row, with the size that it has if a KB is 1000 bytes. */
bool flow_take(struct trace_flow *flow, struct reader *reader, struct event *event, int64_t decimal_size);
/* Frees the flow, unless it waits for the end of the log, since a later run may show the base. */
bool flow_end(struct trace_flow *flow, struct reader *reader);
bool flow_settle_postponed(struct reader *reader);

#endif
