/* What some set of records moved, where and when, and the time that they took. */
#ifndef UMSCOPE_ANALYZE_ATTRIBUTION_COST_H
#define UMSCOPE_ANALYZE_ATTRIBUTION_COST_H

#include "trace/window.h"

/* Starts as {0}. */
struct cost {
    int64_t bytes;
    int64_t records;    /* that gave bytes */
    int64_t ns;         /* paging time: each nanosecond of active time belongs to at most one record */
    int64_t unseen_ns;  /* other time that may be theirs, but that no record shows */
    uint64_t low, high; /* the addresses and times that they span; valid once `high` is not 0 */
    struct span time;
};

static inline void cost_add(struct cost *sum, const struct cost *part)
{
    sum->bytes += part->bytes;
    sum->records += part->records;
    sum->ns += part->ns;
    sum->unseen_ns += part->unseen_ns;
    if (!part->high)
        return;
    bool empty = !sum->high;
    sum->low = empty || part->low < sum->low ? part->low : sum->low;
    sum->high = part->high > sum->high ? part->high : sum->high;
    sum->time.start = empty ? part->time.start : min64(sum->time.start, part->time.start);
    sum->time.end = empty ? part->time.end : max64(sum->time.end, part->time.end);
}

/* `amount` × part / whole, exact when the part is the whole. */
static inline int64_t share_of(int64_t amount, int64_t part, int64_t whole)
{
    return part >= whole ? amount : (int64_t)((double)amount * (double)part / (double)whole);
}

#endif
