/* Everything that one array went through: the evidence that findings are drawn from. */
#ifndef UMSCOPE_ANALYZE_ATTRIBUTION_USAGE_H
#define UMSCOPE_ANALYZE_ATTRIBUTION_USAGE_H

#include "analyze/arrays.h"
#include "analyze/attribution/cost.h"
#include "analyze/traffic.h"

/* What a record does for its array, as far as a change to the program could remove it. */
enum paging_role {
    ROLE_FIRST_IN = 1 << 0, /* on demand, or by access counters */
    ROLE_FIRST_OUT = 1 << 1,
    ROLE_REPEAT = 1 << 2,
    ROLE_COPY_BACK = 1 << 3,
    ROLE_WORK = 1 << 4, /* always alone: a kernel, copy or memset, beside which a change can go */
};

/* What one of several GPUs first paged in. */
struct gpu_part {
    unsigned gpu;
    struct cost cost;
};

/* How many different launches something happened in, or after. */
struct rounds {
    int64_t count, last_launch;
};

/* Starts as {0}. */
struct usage {
    const struct array *array; /* NULL for all that has no address; its repeats are inferred */
    /* A GPU fault's time goes with the crossing that serves it. */
    struct cost costs[DIRECTION_COUNT][TRAFFIC_CLASS_COUNT];
    struct cost paged[DIRECTION_COUNT]; /* the part of `first` that was moved on demand */
    int64_t paged_repeat_bytes;         /* likewise, of the repeats */
    struct cost counted;                /* the part of `first` that access counters moved to a GPU */
    int64_t evicted_repeat_bytes;       /* repeats to the host that are inferred to be evictions */
    struct rounds rounds[2];            /* of `paged`, TO_GPU and TO_CPU */
    int64_t round_trip_bytes;
    int64_t most_crossings;

    int64_t gpu_faults[ACCESS_COUNT]; /* groups */
    int64_t groups_joined;            /* others that served it, though they give another array's address */
    int64_t group_ns; /* its share of all those groups, even where another GPU's paging hides them */
    int64_t cpu_faults;
    int64_t cpu_faults_after_upload;
    int64_t cpu_faults_after_return[ACCESS_COUNT];
    int64_t late_fills; /* CPU faults between its first and last paging in, before anything came back */
    struct {
        uint64_t pc;
        uint32_t name;
    } filler, reader; /* the CPU's last fault before a GPU used it, and its first other one after */
    unsigned gpu;     /* the last to receive its pages or fault on them */
    bool several_gpus;
    struct gpu_part *parts; /* only in a run with several GPUs */
    size_t part_count, part_capacity;

    /* The CPU fetched a block during a launch, and that launch fetched it back. */
    struct cost contested; /* those returns */
    struct cost taken;     /* the latest return during launch number `taken_in` */
    int64_t taken_in;
    struct rounds rounds_returned; /* of all returns on demand */
    /* The CPU and a GPU faulted in turn on the same 64 KiB. */
    int64_t fault_turns;
    const struct event *last_fault;

    const struct code_action *advice[MEMORY_ADVICE_COUNT]; /* a recorded call of each kind, or NULL */

    struct cost thrashed;
    struct cost throttled; /* `ns` is the part of `throttle_ns` that is not paging time */
    int64_t throttle_ns;
    struct cost mapped; /* remotely, for a GPU; `unseen_ns` is kernel time since then */
    struct cost mapped_by_cpu;
    int64_t launches_before_mapping;
    int64_t mappings[MAP_EVICTION + 1]; /* by cause */

    struct cost unused;  /* uploaded, then taken back, freed or left, with no GPU work in between */
    struct cost waiting; /* uploaded since GPU work number `waiting_since` */
    int64_t waiting_since;
    bool renewed; /* its present allocation replaced a freed one of the same size */
};

/* What the pass over the events knows about the record at hand. */
struct gpu_activity {
    int64_t work_count; /* kernels, copies, memsets and GPU faults so far */
    int64_t launches;
    bool several_gpus;
    enum cause cause; /* recorded or inferred */
    bool working;     /* one of them is still under way */
    bool in_kernel;   /* on the record's GPU */
    bool on_demand;   /* a fault caused this migration, as far as can be told */
};

/* These two return the record's `enum paging_role`, or 0. */
uint8_t usage_migrate(struct usage *usage, const struct traffic_piece *piece, const struct cost *cost,
                      const struct gpu_activity *activity);
uint8_t usage_gpu_fault(struct usage *usage, const struct event *fault, struct crossing serving,
                        const struct cost *cost, const struct gpu_activity *activity);
/* Changes the time of one kind of crossing. */
void usage_add_time(struct usage *usage, struct crossing crossing, int64_t ns, int64_t unseen_ns);
void usage_cpu_fault(struct usage *usage, const struct event *fault);
/* The array was freed, or the run ended. */
void usage_close(struct usage *usage, const struct gpu_activity *activity);

/* Evens out the time of paging in, by bytes, among arrays that kernels went through side by side. */
void usages_share_lock_step(struct usage *usages, size_t count);

/* Over all classes, and over all directions. */
struct cost usage_in_direction(const struct usage *usage, enum direction direction);
struct cost usage_of_class(const struct usage *usage, enum traffic_class class);
int64_t usage_paging_ns(const struct usage *usage);
int64_t usage_fault_groups(const struct usage *usage);
/* Adds the counts and costs, for evidence about several arrays. */
void usage_add(struct usage *sum, const struct usage *part);

struct address_span {
    uint64_t low, high;
};

/* What a prefetch must cover to replace these records: their blocks, as far as they lie in the array. */
struct address_span usage_extent(const struct usage *usage, const struct cost *cost);
/* Whether each GPU first paged in a stretch of its own. */
bool usage_splits_between_gpus(const struct usage *usage);
/* Whether the CPU fills or reads it bit by bit between launches, so that no single prefetch will do. */
bool usage_pages_piecewise(const struct usage *usage, enum direction direction);

#endif
