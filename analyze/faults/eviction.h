/* Whether a run was oversubscribed: the driver sent pages to the host to make room on a GPU. */
#ifndef UMSCOPE_ANALYZE_FAULTS_EVICTION_H
#define UMSCOPE_ANALYZE_FAULTS_EVICTION_H

#include "analyze/platform.h"

enum eviction_evidence {
    EVICTION_UNKNOWN, /* the profile cannot tell */
    EVICTION_NONE,
    EVICTION_INFERRED, /* whole blocks went to the host, and neither a fault nor a prefetch can have sent them
                        */
    EVICTION_RECORDED,
};

struct eviction {
    enum eviction_evidence evidence;
    int64_t least_bytes; /* exact if recorded; UNKNOWN if the evidence is */
    /*
     * For a trace with addresses that evicted, else UNKNOWN: the most that had migrated and was not yet
     * freed, and the most of that on the GPUs at once. Pages that never migrate are in neither.
     */
    int64_t working_set_bytes, gpu_room_bytes;
};

/* `causes` is from causes_infer(). Takes passes over the events only if something may have been evicted. */
struct eviction eviction_of_run(const struct run *run, const struct platform *platform,
                                const uint8_t *causes);

static inline bool run_evicted(const struct eviction *eviction)
{
    return eviction->evidence == EVICTION_INFERRED || eviction->evidence == EVICTION_RECORDED;
}

/* "none", "inferred" or "recorded"; NULL if unknown. */
const char *eviction_evidence_id(enum eviction_evidence evidence);

#endif
