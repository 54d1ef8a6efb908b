/*
 * Traffic per kernel, with first launches told from later ones. A record belongs to the launch running on its
 * GPU. Between launches, what comes to a GPU belongs to the next launch, and what leaves it to the last.
 */
#ifndef UMSCOPE_ANALYZE_ATTRIBUTION_KERNELS_H
#define UMSCOPE_ANALYZE_ATTRIBUTION_KERNELS_H

#include "analyze/traffic.h"

/* Names beyond this many share one row. */
#define KERNEL_ROW_LIMIT 50000

struct launches {
    int64_t count;
    int64_t paging_count; /* those for which something came to the GPU, or faulted there */
    int64_t kernel_ns;
    int64_t inbound_bytes;
    int64_t inbound_ns; /* paging time of those migrations and faults */
};

enum kernel_row {
    ROW_NO_KERNEL, /* to the host before any launch, or to a GPU after its last */
    ROW_OTHER_KERNELS,
    ROW_KERNEL
};

struct kernel_traffic {
    enum kernel_row row;
    uint32_t name;
    int64_t bytes[DIRECTION_COUNT];
    int64_t fault_groups;
    int64_t paging_ns;
    int64_t paged_kernel_ns; /* of the launches that paged */
    struct launches first;   /* on each GPU and context */
    struct launches later;
    uint64_t contexts_seen;
};

/*
 * The rows add up to the run's migrations and GPU faults. Longest paging time first; idle rows are left out.
 */
struct kernel_table {
    struct kernel_traffic *rows;
    size_t count, capacity;
    struct launches first, later; /* over all kernels, idle ones too */
};

enum paging_pattern {
    PAGING_NONE,
    PAGING_ONE_LAUNCH, /* no later launch to compare with */
    PAGING_WARM_UP,    /* later launches bring in at most a tenth as much, all together */
    PAGING_SOME_LAUNCHES,
    PAGING_EVERY_STEP, /* at least half of the later launches page */
};

enum paging_pattern paging_pattern_of(const struct launches *first, const struct launches *later);
/* "none", "one_launch", "warm_up", "some_launches" or "every_step". */
const char *paging_pattern_id(enum paging_pattern pattern);

/* Fills a table from a run's timed events, given in order. */
struct kernel_tracker;

NEVER_NULL struct kernel_tracker *kernels_begin(const struct run *run);
void kernels_launch(struct kernel_tracker *tracker, const struct event *kernel);
/* Takes a migration or a GPU fault with its paging time. Returns whether a kernel was running on its GPU. */
bool kernels_charge(struct kernel_tracker *tracker, const struct event *event, int64_t ns);
/* Frees the tracker; the caller frees `rows`. */
struct kernel_table kernels_end(struct kernel_tracker *tracker);

#endif
