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
detector detect_paging_to_gpu, detect_paging_to_cpu, detect_pageable_copies;
/* bouncing.c */
detector detect_ping_pong, detect_read_only_return, detect_peer_bouncing, detect_eviction;
/* thrashing.c */
detector detect_thrashing, detect_remote_mapping;
/* needless.c */
detector detect_copy_back, detect_unused_upload, detect_reallocation;

/* Whether prefetching and advice may work on this platform. */
static inline bool takes_hints(const struct attribution *attribution)
{
    return attribution->demand_paging != ABILITY_NO;
}

/* A hint for the one GPU that used the array, or for whichever needs it. */
static inline struct hint hint_for_gpu(enum hint_kind kind, const struct usage *usage)
{
    return (struct hint){kind, usage->several_gpus ? DEVICE_NONE : usage->gpu};
}

#endif
