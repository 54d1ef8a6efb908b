/* The lanes of one run in a timeline: which there are, their bins, and what each amounts to. */
#ifndef UMSCOPE_ANALYZE_TIMELINE_LANES_H
#define UMSCOPE_ANALYZE_TIMELINE_LANES_H

#include "analyze/timeline/bins.h"
#include "analyze/timeline/roster.h"

#define KINDS_IN_LANES (KINDS_GPU_SIDE | KINDS_UM)

/* From the top. */
enum lane_kind {
    LANE_COPY_TO_GPU,
    LANE_MIGRATION_TO_GPU,
    LANE_GPU_FAULT,
    LANE_KERNEL,
    LANE_GPU_WRITE, /* memsets, and copies within or between GPUs */
    LANE_MIGRATION_BETWEEN_GPUS,
    LANE_COPY_TO_CPU,
    LANE_MIGRATION_TO_CPU,
    LANE_CPU_FAULT,
    LANE_THRASH,
    LANE_THROTTLE,
    LANE_REMOTE_MAP,
    LANE_KIND_COUNT
};

struct lane {
    enum lane_kind kind;
    size_t place;       /* in the roster; its count for a lane that the GPUs share */
    bool instants;      /* its records are counted, not timed */
    struct tally tally; /* TALLY_UNKNOWN if its records were not being traced */
    uint32_t name;      /* of its records, unless they have several */
    bool several_names;
    int64_t drawn_count, busy_ns; /* of those that have a time; overlapping ones are busy once */
    struct occupancy occupancy;
};

struct run_lanes {
    struct roster roster;
    struct lane *items; /* by place, then kind */
    size_t count;
    bool shown[LANE_KIND_COUNT];
    int64_t upload_in_kernels; /* bytes that migrated to a GPU while a kernel ran */
    int64_t idle_faults;       /* CPU faults known to have moved nothing */
};

/*
 * A lane that a reader would look for is there even if empty, to tell none from unknown. Lanes of instants
 * use `fine` bins. Both must outlive the lanes. Needs ANALYSIS_PLATFORM.
 */
struct run_lanes run_lanes_fill(const struct track *track, const struct binning *coarse,
                                const struct binning *fine);
void run_lanes_free(struct run_lanes *lanes);

#endif
