/*
 * The fast path's decoder, for rows that a splitter found. It gives up on anything unusual, and otherwise
 * makes the event that trace_row_decode() would; tests/unit/test_fast_path.c holds the two together.
 */
#ifndef UMSCOPE_PARSE_NVPROF_PLAIN_ROW_H
#define UMSCOPE_PARSE_NVPROF_PLAIN_ROW_H

#include "parse/nvprof/trace_row.h"
#include "parse/text/splitter.h"

/*
 * Decodes up to SPLIT_ROWS rows, and moves `text` past them. It stops at the first that it gives up on,
 * having added nothing for it. Returns the number of events.
 */
size_t plain_rows_decode(struct decoder *decoder, const struct splitter *splitter,
                         const struct trace_layout *layout, const char **text,
                         struct event events[SPLIT_ROWS]);

#endif
