/* The lanes of one run in a timeline: which there are, their bins, and what each amounts to. */
#ifndef UMSCOPE_ANALYZE_TIMELINE_LANES_H
#define UMSCOPE_ANALYZE_TIMELINE_LANES_H

#include "analyze/timeline/bins.h"

struct lane {
    enum event_kind kind; /* EVENT_MEMSET also has the copies within or between GPUs */
    size_t place;         /* in the roster; its count for a lane that the GPUs share */
    bool instants;        /* its records are counted, not timed */
    struct tally tally;   /* TALLY_UNKNOWN if its records were not being traced */
    uint32_t name;        /* of its records, unless they have several */
    bool several_names;
    int64_t drawn_count, busy_ns; /* of those that have a time; overlapping ones are busy once */
    struct occupancy occupancy;
};

struct run_lanes {
    struct lane *items; /* from the top */
    size_t count;
    unsigned kinds;            /* of those lanes */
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

/* Whether what the baseline copied up now migrates while the same launches run, and they take longer. */
bool upload_moved_into_kernels(const struct run *baseline, const struct run *run,
                               const struct run_lanes *lanes);

#endif
