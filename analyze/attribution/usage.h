/* Everything that one array went through: the evidence that findings are drawn from. */
#ifndef UMSCOPE_ANALYZE_ATTRIBUTION_USAGE_H
#define UMSCOPE_ANALYZE_ATTRIBUTION_USAGE_H

#include "analyze/arrays.h"
#include "analyze/attribution/cost.h"
#include "analyze/traffic.h"

/* Starts as {0}. */
struct usage {
    const struct array *array; /* NULL for all that has no address; its traffic is all `first` */
    /* A GPU fault's time goes with the crossing that serves it. */
    struct cost costs[DIRECTION_COUNT][TRAFFIC_CLASS_COUNT];
    struct cost paged[DIRECTION_COUNT]; /* the part of `first` that was moved on demand */
    int64_t paged_repeat_bytes;         /* likewise, of the repeats */
    int64_t returned_in_kernel_bytes;   /* repeats to the host while a kernel ran on that GPU */
    int64_t round_trip_bytes;
    int64_t most_crossings;

    int64_t gpu_faults[ACCESS_COUNT]; /* groups */
    int64_t cpu_faults;
    int64_t cpu_faults_after_upload;
    int64_t cpu_faults_after_return[ACCESS_COUNT];
    unsigned gpu; /* the last to receive its pages or fault on them */
    bool several_gpus;

    struct cost thrashed;
    struct cost throttled; /* `ns` is the part of `throttle_ns` that is not paging time */
    int64_t throttle_ns;
    struct cost mapped; /* remotely, but not at the program's request; `ns` is kernel time since then */
    int64_t mappings[MAP_EVICTION + 1]; /* by cause */

    struct cost unused;  /* uploaded, then taken back, freed or left, with no GPU work in between */
    struct cost waiting; /* uploaded since GPU work number `waiting_since` */
    int64_t waiting_since;
    bool renewed; /* its present allocation replaced a freed one of the same size */
};

/* What the pass over the events knows about the record at hand. */
struct gpu_activity {
    int64_t work_count; /* kernels, copies, memsets and GPU faults so far */
    bool working;       /* one of them is still under way */
    bool in_kernel;     /* on the record's GPU */
    bool on_demand;     /* a fault caused this migration, as far as can be told */
};

void usage_migrate(struct usage *usage, const struct traffic_piece *piece, const struct cost *cost,
                   const struct gpu_activity *activity);
void usage_gpu_fault(struct usage *usage, const struct event *fault, struct crossing serving,
                     const struct cost *cost);
void usage_cpu_fault(struct usage *usage, const struct event *fault);
/* The array was freed, or the run ended. */
void usage_close(struct usage *usage, const struct gpu_activity *activity);

/* Over all classes, and over all directions. */
struct cost usage_in_direction(const struct usage *usage, enum direction direction);
struct cost usage_of_class(const struct usage *usage, enum traffic_class class);
int64_t usage_paging_ns(const struct usage *usage);
int64_t usage_fault_groups(const struct usage *usage);

#endif
