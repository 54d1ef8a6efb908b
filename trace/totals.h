/* Sums per kind and name: what a summary file holds, and what a trace folds into. */
#ifndef UMSCOPE_TRACE_TOTALS_H
#define UMSCOPE_TRACE_TOTALS_H

#include "trace/event.h"
#include "trace/key_map.h"

/* Any field may be UNKNOWN; one unknown part makes a sum unknown. */
struct tally {
    int64_t count; /* records */
    int64_t ns;
    int64_t max_ns;
    union {
        int64_t bytes;  /* KINDS_SIZED */
        int64_t faults; /* EVENT_GPU_FAULT: the counts that the groups carry */
    };
    int64_t min_bytes;
    int64_t max_bytes;
    int64_t min_ns;
};

#define TALLY_UNKNOWN ((struct tally){UNKNOWN, UNKNOWN, UNKNOWN, {UNKNOWN}, UNKNOWN, UNKNOWN, UNKNOWN})

/* The fields mean what they mean in an event. */
struct total {
    uint32_t name;
    uint8_t kind;
    uint8_t device;
    unsigned source_memory : 3;
    unsigned target_memory : 3;
    unsigned cause : 3;
    struct tally tally;
};

/* Starts as {0}. Rows are in order of first appearance. */
struct totals {
    struct total *rows;
    size_t count, capacity;
    unsigned kinds; /* of the rows */
    /* Row numbers plus one. Among many rows, a name's first is found by the name, which is cheaper. */
    struct key_map index;
    uint32_t *first_rows;
    size_t name_capacity;
    uint64_t magnitude; /* every summed field of every row, added together */
};

void tally_add(struct tally *sum, const struct tally *part);

/*
 * Both return false once the totals pass 2^62 in all. Below that, no sum over a run's rows or events can
 * overflow, so analyses need no checks of their own.
 */
bool totals_add(struct totals *totals, const struct total *row);
bool totals_add_events(struct totals *totals, const struct event *events, size_t count);
void totals_free(struct totals *totals);

#endif
