/*
 * What to change, ranked by the most time that it could save: ids and numbers, which report/explain puts in
 * words. docs/findings.md gives each rule and formula.
 */
#ifndef UMSCOPE_ANALYZE_FINDINGS_H
#define UMSCOPE_ANALYZE_FINDINGS_H

#include "analyze/attribution.h"

/* A rule that fires on more arrays than this reports the rest as one finding. */
#define FINDINGS_PER_RULE 5

/* Among equal savings, the earlier kind comes first. */
enum finding_kind {
    FINDING_THRASHING,
    FINDING_PING_PONG,
    FINDING_READ_ONLY_RETURN,
    FINDING_PEER_BOUNCING,
    FINDING_EVICTION,
    FINDING_COPY_BACK,
    FINDING_UNUSED_UPLOAD,
    FINDING_REALLOCATION,
    FINDING_PAGING_TO_GPU,
    FINDING_PAGING_TO_CPU,
    FINDING_REMOTE_MAPPING,
    FINDING_PAGEABLE_COPIES,
    FINDING_KIND_COUNT
};

enum confidence {
    CONFIDENCE_LOW,    /* the trace fits this, and innocent readings too */
    CONFIDENCE_MEDIUM, /* inferred from sizes, order or totals */
    CONFIDENCE_HIGH,   /* read from the records */
};

/* What a detector noticed, beyond the numbers. */
enum sign {
    SIGN_NO_FAULT_RECORDS = 1 << 0, /* faults are inferred from the small sizes */
    SIGN_UNCOUNTED = 1 << 1,        /* there are faults and bytes, but no count of migrations */
    SIGN_FAULTS_RECUR = 1 << 2,     /* far more faults than migrations */
    SIGN_NOT_BY_FAULTS = 1 << 3,    /* the recorded causes are mostly others */
    SIGN_UNEXPLAINED = 1 << 4,      /* nothing shows what takes the pages off the GPU */
    SIGN_THROUGH_HOST = 1 << 5,     /* pages pass between GPUs by way of the host */
    SIGN_MAY_BE_RENEWED = 1 << 6,   /* these may be new allocations at old addresses */
    SIGN_INFERRED = 1 << 7,         /* no cause is recorded */
    SIGN_UNTIMED = 1 << 8,          /* neither GPU faults nor kernels were timed */
    SIGN_CPU_ONLY_READS = 1 << 9,
};

enum hint_kind {
    HINT_NONE, /* the change is to the program's logic */
    HINT_PREFETCH,
    HINT_PREFETCH_EACH_WAY, /* to `processor` and back, at every hand-over */
    HINT_LEAVE_ON_HOST,     /* preferred location CPU, accessed by `processor` */
    HINT_READ_MOSTLY,
    HINT_CHOOSE_OWNER, /* preferred location `processor`, accessed by the other GPUs */
    HINT_PIN,
    HINT_COPY_IN,
    HINT_ATTACH_TO_HOST,
    HINT_ALLOCATE_ONCE,
    HINT_DROP_PREFETCH,
    HINT_KIND_COUNT
};

struct hint {
    enum hint_kind kind;
    unsigned processor; /* DEVICE_CPU, a GPU, or DEVICE_NONE for whichever GPU needs the data */
};

/* One array's part in a finding. */
struct finding_share {
    const struct usage *usage; /* `usage->array` is never NULL */
    int64_t bytes, at_most_ns;
    struct span time;
};

struct finding {
    enum finding_kind kind;
    enum confidence confidence;
    unsigned signs;
    struct hint hint;
    struct finding_share
        *shares; /* costliest first; none if it is about the whole run, or has no addresses */
    size_t share_count;
    uint64_t address;
    int64_t size;       /* 0 if the addresses are not known, or lie apart */
    struct span time;   /* when it happens, on the profile's clock; {0, 0} if not known */
    int64_t bytes;      /* may be UNKNOWN */
    int64_t at_most_ns; /* UNKNOWN if the profile cannot tell */
    size_t overlaps; /* the rank, from 1, of the first finding above it that counts some of the same; or 0 */

    /* The evidence, for the costliest array if there are several. */
    const struct usage *usage; /* NULL for a rule about the whole run */
    struct cost cost;          /* the records that it counts, and all their time */
    int64_t needed_ns;         /* the part of that time that the bytes take on the link in any case */
};

struct findings {
    struct finding *items;
    size_t count, capacity;
};

/* The result borrows from the attribution. */
struct findings findings_detect(const struct attribution *attribution);
void findings_free(struct findings *findings);

/* As JSON gives them: "ping_pong"; "prefetch"; "low", "medium" or "high". */
const char *finding_id(enum finding_kind kind);
const char *hint_id(enum hint_kind kind);
const char *confidence_id(enum confidence confidence);
/* Movement that may not be needed at all, rather than needed movement that is slow. */
bool finding_is_waste(enum finding_kind kind);

#endif
