/* One row of a trace to one event. It has no other state than its arguments, so any thread may do it. */
#ifndef UMSCOPE_PARSE_NVPROF_TRACE_ROW_H
#define UMSCOPE_PARSE_NVPROF_TRACE_ROW_H

#include "parse/nvprof/quantity.h"
#include "parse/text/memo.h"
#include "parse/text/row_shapes.h"
#include "parse/text/splitter.h"

enum trace_column {
    TRACE_START,
    TRACE_DURATION,
    TRACE_SIZE,
    TRACE_THROUGHPUT,
    TRACE_SOURCE_MEMORY,
    TRACE_TARGET_MEMORY,
    TRACE_DEVICE,
    TRACE_TARGET_DEVICE,
    TRACE_CONTEXT,
    TRACE_STREAM,
    TRACE_UNIFIED,
    TRACE_ADDRESS,
    TRACE_NAME,
    TRACE_CAUSE,
    TRACE_ACCESS,
    TRACE_FUNCTION,
    TRACE_FILE,
    TRACE_LINE,
    TRACE_THREAD,
    TRACE_ALLOCATION_SIZE,
    TRACE_ALLOCATION_KIND,
    TRACE_LABEL,
    TRACE_COLUMNS
};
extern const char *const TRACE_HEADINGS[TRACE_COLUMNS];

#define KINDS_INSTANT (KIND(EVENT_CPU_FAULT) | KIND(EVENT_THRASH) | KIND(EVENT_REMOTE_MAP) | KINDS_ALLOCATION)

/* How many bytes a KB has in the Size column. */
enum size_base {
    BASE_BINARY,
    BASE_DECIMAL,
    BASE_UNDECIDED
};

/* All that the meaning of a row depends on. It has no padding, so memcmp() compares two. */
struct trace_layout {
    size_t positions[TRACE_COLUMNS]; /* or NO_COLUMN */
    size_t width;
    int64_t start_unit, duration_unit, unified_unit; /* 0 where each value must bring its own */
    int64_t precise_until; /* a start from here on is looked at for its rounding; INT64_MAX if none is */
    int64_t size_units[BASE_UNDECIDED];
    uint16_t base;            /* an enum size_base */
    uint16_t kernels_by_name; /* the Device column, which is blank for calls, was trimmed */
    char delimiter, decimal_mark;
    bool recording;
    bool address_known;
};

/* What the fast path remembers of earlier rows. */
struct memos {
    struct memo cells;
    struct row_shapes shapes;
};

/* Where names and GPUs are added, with a memory of those just seen. Starts as {.run = ...}. */
struct decoder {
    struct run *run;
    struct memos *memos; /* or NULL */
    struct names mangled;
    struct key_map demangled; /* by id in `mangled` */
    struct text scratch;

    /* The latest event's bytes are binary while the base is undecided, and these are the alternative. */
    int64_t decimal_size;
    /* Why the latest row was bad. */
    enum quantity_status status;
    enum trace_column column;
};

enum decoded {
    DECODED_EVENT,
    DECODED_BAD_CELL,

    DECODED_NO_EVENT, /* see bracketed_kind() */
};

/* Adds nothing to the run unless it gives an event. */
enum decoded trace_row_decode(struct decoder *decoder, const struct trace_layout *layout,
                              const struct row *cells, struct event *event);

void decoder_free(struct decoder *decoder);

struct layout_source {
    /* NULL unless its trace is steady. */
    const struct trace_layout *(*of_rank)(const void *context, int rank);
    const void *context;
    size_t rank_count; /* 0 if no line need be looked at for a prefix */
};

struct row_origin {
    const struct trace_layout *layout;
    int rank;
};

/*
 * The fast path: decodes up to SPLIT_ROWS rows, and moves `text` past them. It stops at the first that it
 * gives up on. Returns the number of events. Without ranks, only the first origin is filled in.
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
