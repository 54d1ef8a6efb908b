/* What the fast path needs of an open trace. */
#ifndef UMSCOPE_PARSE_NVPROF_TRACE_H
#define UMSCOPE_PARSE_NVPROF_TRACE_H

#include "parse/nvprof/trace_row.h"

/* The layout, if a trace is open and a good row would do nothing but add its event. Otherwise NULL. */
const struct trace_layout *trace_steady_layout(const struct reader *reader);
/* Only for such a trace. */
bool trace_take_events(struct reader *reader, struct event *events, size_t count);

#endif
