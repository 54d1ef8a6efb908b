/*
 * What readers call: begin a run, add batches of events or rows of totals, end it. A reader sets the run's
 * descriptive fields and raises its notes directly. Runs may interleave.
 */
#ifndef UMSCOPE_TRACE_SINK_H
#define UMSCOPE_TRACE_SINK_H

#include "trace/error.h"
#include "trace/run.h"

#include <stdatomic.h>

/* A good size for a batch: it stays in the first-level cache. */
enum {
    SINK_BATCH = 512
};

/* For the events that sinks keep. Once `used` passes `limit`, reading has failed for that reason. */
struct memory_budget {
    int64_t limit;
    atomic_int_least64_t used;
};

/* Counts this many events, or with a negative number gives back what they were counted as. */
void memory_budget_take(struct memory_budget *budget, int64_t events);

/* Starts as {0}, which folds events into totals and keeps none. */
struct sink {
    unsigned keep;                /* the kinds whose events are stored as well */
    struct memory_budget *budget; /* or NULL for no limit */
    /* By the serial of the run. Only events that start inside count, though allocations always do. */
    const struct window *windows;
    size_t window_count;

    struct run **runs; /* in the order begun */
    size_t run_count, run_capacity, begun;
};

NEVER_NULL struct run *sink_begin(struct sink *sink, const char *format);
/*
 * Marks the events' kinds as recorded; the reader adds the kinds that were traced but did not occur, and the
 * details. Fails on an event_problem(), an overflowing sum or the memory budget, leaving the line to the
 * reader.
 */
bool sink_events(const struct sink *sink, struct run *run, const struct event *events, size_t count,
                 struct error *error);
/* One row of a summary. Start its tally from TALLY_UNKNOWN. */
bool sink_total(struct run *run, const struct total *row, struct error *error);
/* Puts the events in order. Call it once for each run. */
void sink_end(struct run *run);
/* The latest `count` runs are parts of one job. Unless one has a rank, they get theirs in order of pid. */
void sink_infer_ranks(const struct sink *sink, size_t count);

/* Makes room for more events. Unlike other allocations it can fail, since a large trace exhausts it. */
bool sink_reserve(struct run *run, size_t more, struct error *error);

/* Frees the runs too; set an entry to NULL to keep it. */
void sink_free(struct sink *sink);

#endif
