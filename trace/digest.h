/* What the analyses keep of a run's events once these are gone: the heart of a saved baseline. */
#ifndef UMSCOPE_TRACE_DIGEST_H
#define UMSCOPE_TRACE_DIGEST_H

#include "trace/memory.h"
#include "trace/units.h"

/* In order of precedence: a nanosecond belongs to the first that applies. */
enum part {
    PART_MIGRATION,
    PART_GPU_FAULT,
    PART_KERNEL, /* with memsets and copies within or between GPUs */
    PART_COPY,   /* explicit, to or from the host */
    PART_GAP,
    PART_COUNT
};

/* Likewise in order of precedence. */
enum route {
    ROUTE_TO_GPU,
    ROUTE_TO_CPU,
    ROUTE_OTHER, /* GPU to GPU for a migration, host to host for a copy */
    ROUTE_COUNT
};

enum {
    GAP_CAP_COUNT = 3 /* 0, 100 µs and 1 ms */
};

/* Nanoseconds. A part that the profile does not record is 0 here: its time lies in the other parts. */
struct active_time {
    int64_t total; /* the sum of the parts */
    int64_t parts[PART_COUNT];
    int64_t migration[ROUTE_COUNT]; /* these add up to their part */
    int64_t copy[ROUTE_COUNT];
    int64_t clipped;               /* idle time left out; UNKNOWN for an estimate */
    int64_t at_cap[GAP_CAP_COUNT]; /* the total under each standard gap cap; UNKNOWN for an estimate */
};

struct timing {
    int64_t gap_cap;
    struct active_time time;
    int64_t warm_up_ns; /* the first kernel launch and the memsets before it */
};

/* Of saved baselines; docs/regression-gate.md describes them. */
#define BASELINE_FORMAT "umscope-baseline"
#define BASELINE_VERSION 1
/* The note on a run whose lesser kernels were saved as one, and the name of that one. */
#define NOTE_ID_NAMES_POOLED "names_pooled"
#define POOLED_NAME "(others)"

enum {
    DIGEST_TRAFFIC_COUNT = 6
};

/* The traffic classes in their order, then round trips: "first_bytes" to "round_trip_bytes". */
extern const char *const DIGEST_TRAFFIC_KEYS[DIGEST_TRAFFIC_COUNT];

/* What migrated for one kernel. */
struct kernel_bytes {
    uint32_t name; /* in the run's names; NAME_NONE for what no kernel accounts for */
    bool pooled;   /* many lesser kernels as one, with no name */
    int64_t bytes[ROUTE_COUNT];
};

/* With what tells it from its namesake in another run. */
struct array_bytes {
    char *name;
    bool labelled;
    int64_t size, exact_size, order;
    int64_t bytes[ROUTE_COUNT];
};

struct digest {
    bool saved;        /* it came from a file, and the run has no timeline of its own */
    char *saved_range; /* the one range that such a run can be limited to, or NULL */
    struct timing timing;
    int64_t *gpu_ns; /* active time on each of the run's devices alone; NULL if it used fewer than two */
    int64_t traffic[DIGEST_TRAFFIC_COUNT]; /* may be UNKNOWN */
    bool has_kernel_bytes;
    struct kernel_bytes *kernels;
    size_t kernel_count;
    bool has_array_bytes;
    struct array_bytes *arrays;
    size_t array_count;
};

/* With no traffic known. */
NEVER_NULL struct digest *digest_new(void);
void digest_free(struct digest *digest);

/* "gpu_fault", as in JSON. */
const char *part_id(enum part part);

#endif
