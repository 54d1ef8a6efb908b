/*
 * The fast path's decoder, for rows that a splitter found. It gives up on anything unusual, and otherwise
 * makes the event that trace_row_decode() would; tests/unit/test_fast_path.c holds the two together.
 */
#ifndef UMSCOPE_PARSE_NVPROF_PLAIN_ROW_H
#define UMSCOPE_PARSE_NVPROF_PLAIN_ROW_H

#include "parse/nvprof/trace_row.h"
#include "parse/text/splitter.h"

struct layout_source {
    const struct trace_layout *(*of_rank)(const void *context,
                                          int rank); /* NULL unless its trace is steady */
    const void *context;
    size_t rank_count; /* 0 if no line need be looked at for a prefix */
};

struct row_origin {
    const struct trace_layout *layout;
    int rank;
};

/*
 * Decodes up to SPLIT_ROWS rows, and moves `text` past them. It stops at the first that it gives up on.
 * Returns the number of events. Without ranks, only the first origin is filled in.
 */
size_t plain_rows_decode(struct decoder *decoder, const struct splitter *splitter,
                         const struct layout_source *layouts, const char **text,
                         struct event events[SPLIT_ROWS], struct row_origin origins[SPLIT_ROWS]);

/* From trace.c: the layout, if a trace is open and a good row would do nothing but add its event. Otherwise
 * NULL. */
const struct trace_layout *trace_steady_layout(const struct reader *reader);
/* Only for such a trace. */
bool trace_take_events(struct reader *reader, struct event *events, size_t count);

#endif
