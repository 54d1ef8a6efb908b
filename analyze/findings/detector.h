/* A detector is one function here and one row in findings.c. These are the things that it works with. */
#ifndef UMSCOPE_ANALYZE_FINDINGS_DETECTOR_H
#define UMSCOPE_ANALYZE_FINDINGS_DETECTOR_H

#include "analyze/findings.h"

/*
 * Returns whether it fires on `finding->usage`, which is NULL for a rule about the whole run. It then fills
 * in the cost, confidence, signs and hint, and `needed_ns` if not all of the cost's time can be saved.
 */
typedef bool detector(const struct attribution *attribution, struct finding *finding);

/* paging.c */
detector detect_paging_to_gpu, detect_paging_to_cpu, detect_access_counters, detect_pageable_copies;
/* bouncing.c */
detector detect_concurrent_access, detect_thrashing, detect_ping_pong, detect_read_only_return,
    detect_peer_bouncing, detect_eviction, detect_repeated_upload;
/* advice.c */
detector detect_read_mostly_written, detect_remote_mapping;
/* needless.c */
detector detect_copy_back, detect_unused_upload, detect_reallocation;

/* Whether prefetching and advice may work on this platform. */
static inline bool takes_hints(const struct attribution *attribution)
{
    return attribution->platform->demand_paging != ABILITY_NO;
}

/* Whether it is malloc memory, under ATS or HMM. */
static inline bool is_system_memory(const struct attribution *attribution, const struct array *array)
{
    return attribution->platform->only_system_memory ||
           (attribution->platform->system_memory != SYSTEM_MEMORY_UNKNOWN && array &&
            array->origin == ARRAY_INFERRED && attribution_knows(attribution, EVENT_ALLOCATE));
}

/* Whether another rule accounts for the array's GPU faults, so that a prefetch would leave them. */
bool faults_have_another_cause(const struct attribution *attribution, const struct usage *usage);
/* Whether far more went up again than ever came back. */
bool uploads_do_not_return(const struct usage *usage);
/* What the CPU's racing a kernel for the array cost; {0} if it did not. */
struct cost race_cost(const struct attribution *attribution, const struct usage *usage);
/* First touches stop once every page exists; these go on with the launches. */
bool faults_recur(const struct attribution *attribution, const struct usage *usage);
/* Whether the CPU and a GPU keep faulting on the same pages, in a trace that has no migrations. */
bool faults_alternate(const struct attribution *attribution, const struct usage *usage);

/* A hint for the one GPU that used the array, or for whichever needs it. */
static inline struct hint hint_for_gpu(enum hint_kind kind, const struct usage *usage)
{
    return (struct hint){kind, usage->several_gpus ? DEVICE_NONE : usage->gpu};
}

#endif
