/* CPU faults by the instruction that raised them, with the bytes that they brought to the host. */
#ifndef UMSCOPE_ANALYZE_SITES_H
#define UMSCOPE_ANALYZE_SITES_H

#include "analyze/arrays.h"

/* Instructions beyond this many share one row. */
#define SITE_LIMIT 10000

#define SITE_ARRAYS 3

struct site {
    uint64_t pc;   /* 0 if not recorded */
    uint32_t name; /* "function (file:line)", or NAME_NONE */
    bool others;   /* the row for all beyond the limit */
    int64_t faults;
    int64_t faults_moving_data; /* this and the next two are UNKNOWN without addresses */
    int64_t bytes;
    int64_t migration_ns;
    uint64_t low, high;                      /* the least and greatest faulting address */
    const struct array *arrays[SITE_ARRAYS]; /* the first that it faulted on, then NULL */
    bool more_arrays;
};

/* Most bytes first, then most faults. Empty if no fault says where it came from. The caller frees `items`. */
struct sites {
    struct site *items;
    size_t count, capacity;
};

struct fault_matches;

/* A summary that counts faults by function gives those counts. */
struct sites sites_find(const struct run *run, const struct fault_matches *matches,
                        const struct arrays *arrays);

#endif
