/*
 * The time that a run kept a GPU or its link busy, in parts that add up. docs/slowdown.md gives the reasons.
 */
#ifndef UMSCOPE_ANALYZE_ACTIVE_TIME_H
#define UMSCOPE_ANALYZE_ACTIVE_TIME_H

#include "trace/digest.h" /* struct active_time, enum part, enum route */
#include "trace/run.h"

#define DEFAULT_GAP_CAP (100 * MICROSECOND)
#define KINDS_ACTIVE (KINDS_GPU_ACTIVITY | KINDS_MIGRATION | KIND(EVENT_GPU_FAULT))

extern const int64_t GAP_CAPS[GAP_CAP_COUNT];

/*
 * Sweeps the run's events, counting each idle gap up to `gap_cap`. If the run is limited to a named range,
 * the total is that range's wall time and nothing is clipped. `processor` picks one GPU; DEVICE_NONE, all.
 */
struct active_time active_time_sweep(const struct run *run, unsigned processor, int64_t gap_cap);

/* Sets the parts that are split by route, and the total, from their pieces. */
void active_time_add_up(struct active_time *time);

/* The whole run. False if it has no events. */
bool active_time_measure(const struct run *run, int64_t gap_cap, struct timing *timing);
/* Restates it under another gap cap. False unless that is its own or one of GAP_CAPS. */
bool active_time_recap(struct timing *timing, int64_t gap_cap);
/* One total for each of the run's devices, to be freed. NULL unless two or more of them can be measured. */
int64_t *active_time_per_gpu(const struct run *run, int64_t gap_cap);

#endif
