/* Hardware metrics and events per kernel, as nvprof's --metrics and --events give them. */
#ifndef UMSCOPE_TRACE_COUNTERS_H
#define UMSCOPE_TRACE_COUNTERS_H

#include <stddef.h>
#include <stdint.h>

/* The unit of utilisations such as `Low (1)`, which run from 0 to 10. */
#define COUNTER_LEVEL "level"
/* Far beyond any counter, and small enough that sums and changes of unit stay finite. */
#define COUNTER_LIMIT 1e24

struct counter {
    uint32_t kernel; /* ids in the run's names */
    uint32_t name;
    uint32_t description;
    uint32_t unit;
    uint8_t device;
    int64_t launches;
    double min, max, mean; /* NaN where the profiler gave no value */
};

/* Starts as {0}. */
struct counters {
    struct counter *items;
    size_t count, capacity;
};

/*
 * From `KB/s` to `GB/s` and the like; NaN between units of different things. A step is 1024, though in some
 * old versions of nvprof it was 1000, and a log does not say which.
 */
double counter_convert(double value, const char *from_unit, const char *to_unit);

#endif
