/*
 * Why a migration happened, in a trace that does not say. The driver evicts when a GPU needs room for a
 * fault, and a prefetch waits for no fault, so the records around a migration tell the two apart.
 */
#ifndef UMSCOPE_ANALYZE_DRIVER_CAUSES_H
#define UMSCOPE_ANALYZE_DRIVER_CAUSES_H

#include "analyze/platform.h"

/* The records that serve a fault follow each other within this: a block's time at 10 GB/s. */
#define SERVICE_GAP (200 * MICROSECOND)
#define ROUNDING_LIMIT (10 * MILLISECOND)

/*
 * For each timed migration between host and GPU, an `enum cause`: what moved it if no CPU fault did.
 * CAUSE_FAULT is an upload that GPU faults drove, the driver's prefetch included, and CAUSE_UNKNOWN leaves
 * the question open. NULL where there is nothing to infer, or no ground for it. Free the result.
 */
uint8_t *causes_infer(const struct run *run, const struct platform *platform);

/* Whether the run has migrations that no fault is likely to have driven. Without any, causes tell little. */
bool causes_matter(const struct run *run, const struct platform *platform);

/* To apply to an event's `device`: where some records do not name their GPU, all count as one. */
unsigned gpu_lane_mask(const struct run *run);

/* How far a start may be off in nvprof's text, which gives six digits and no causes. */
static inline int64_t time_rounding(const struct event *event)
{
    const int64_t precision = 100000;
    int64_t size = event->start < 0 ? -event->start : event->start;
    return event->cause == CAUSE_UNKNOWN ? min64(size / precision, ROUNDING_LIMIT) : 0;
}

/* The largest power of ten from 1 µs to `step` that a time may have been rounded to. */
static inline int64_t time_step_of(int64_t time, int64_t step)
{
    if (time % (10 * MICROSECOND) != 0)
        return MICROSECOND;
    while (time % step != 0)
        step /= 10;
    return step;
}

/* Whether a record is too large to have served a CPU fault, whose page has a record of its own. */
static inline bool moves_whole_block(int64_t bytes)
{
    return bytes > DRIVER_BLOCK - SMALL_PAGE; /* text rounds sizes */
}

/* A CPU fault leaves at most three records: its page, and prefetch on either side. */
static inline int64_t fewest_faults_for(int64_t records)
{
    return (records + 2) / 3;
}

/* Whether so many CPU faults can have left these records to the host. */
static inline bool faults_can_leave(int64_t faults, const struct tally *records)
{
    return known(faults) && known(records->count) && known(records->max_bytes) &&
           !moves_whole_block(records->max_bytes) && fewest_faults_for(records->count) <= faults;
}

/* The recorded cause, or the inferred one where no CPU fault can have moved it. `causes` may be NULL. */
static inline enum cause cause_of_migration(const struct run *run, const uint8_t *causes,
                                            const struct event *event)
{
    bool inferred =
        causes && !event->untimed && (event->kind != EVENT_UM_DTOH || moves_whole_block(event->bytes));
    return inferred ? causes[event - run->events] : event->cause;
}

#endif
