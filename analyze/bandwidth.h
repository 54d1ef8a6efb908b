/* What the speed of a run's transfers to and from the host says about them. */
#ifndef UMSCOPE_ANALYZE_BANDWIDTH_H
#define UMSCOPE_ANALYZE_BANDWIDTH_H

#include "analyze/gpus.h"

enum bandwidth_hint {
    BANDWIDTH_NO_HINT,
    BANDWIDTH_LIKE_PAGEABLE, /* only for large explicit copies whose memory kind is not recorded */
    BANDWIDTH_LIKE_PINNED,   /* likewise */
    BANDWIDTH_EXCEEDS_LINK,  /* the sizes or the times must be wrong */
};

struct bandwidth {
    enum event_kind kind;
    int64_t bytes, ns;            /* may be UNKNOWN */
    double rate;                  /* bytes per ns; NaN if unknown */
    enum memory_kind host_memory; /* of explicit copies, if it is recorded and the same for all */
    enum bandwidth_hint hint;
    struct gpu gpu;
};

/* For one kind of copy or migration. Only those between host and GPU get a hint. */
struct bandwidth bandwidth_of(const struct run *run, enum event_kind kind);

#endif
