/*
 * What to change, ranked by the most time that it could save: ids and numbers, which report/explain puts in
 * words. docs/findings.md gives each rule and formula.
 */
#ifndef UMSCOPE_ANALYZE_FINDINGS_H
#define UMSCOPE_ANALYZE_FINDINGS_H

#include "analyze/attribution.h"

/* Among equal savings, the earlier kind comes first. */
enum finding_kind {
    FINDING_READ_MOSTLY_WRITTEN,
    FINDING_CONCURRENT_ACCESS,
    FINDING_THRASHING,
    FINDING_PING_PONG,
    FINDING_READ_ONLY_RETURN,
    FINDING_PEER_BOUNCING,
    FINDING_EVICTION,
    FINDING_REPEATED_UPLOAD,
    FINDING_COPY_BACK,
    FINDING_UNUSED_UPLOAD,
    FINDING_REALLOCATION,
    FINDING_PAGING_TO_GPU,
    FINDING_ACCESS_COUNTERS,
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
    SIGN_UNTIMED = 1 << 8,          /* kernels were not timed */
    SIGN_FAULTS_ONLY = 1 << 9,      /* the profile has no migrations to go by */
    SIGN_PAGE_BY_PAGE = 1 << 10,    /* the CPU faulted on every page that it filled */
    SIGN_ADVISED = 1 << 11,         /* the program gives advice that can do this */
    SIGN_FAULTS_TO_MAP = 1 << 12,   /* the GPU's faults moved nothing, and only made mappings */
    SIGN_CPU_MAPS = 1 << 13,        /* the remote access is the CPU's */
    SIGN_LOOSE_BOUND = 1 << 14,     /* the only bound is nearly the whole run, so none is given */
    SIGN_RACED = 1 << 15,  /* it counts a race with the CPU, which lasts only as long as the kernel */
    SIGN_LEADS = 1 << 16,  /* it goes first, though its time cannot be told */
    SIGN_SPARSE = 1 << 17, /* without addresses: the CPU seems to have filled far more than went up */
};

enum hint_kind {
    HINT_NONE, /* the change is to the program's logic */
    HINT_PREFETCH,
    HINT_PREFETCH_EACH_WAY, /* to `processor` and back, at every hand-over */
    HINT_LEAVE_ON_HOST,     /* preferred location CPU, accessed by `processor` */
    HINT_READ_MOSTLY,
    HINT_CHOOSE_OWNER, /* preferred location `processor`, accessed by the other GPUs */
    HINT_DROP_READ_MOSTLY,
    HINT_DROP_REMOTE_ACCESS, /* the preferred location and the mapping that keep it off `processor` */
    HINT_SYNCHRONISE,
    HINT_COPY_VALUES, /* cudaMemcpy in place of the CPU's loads and stores */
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
    const struct usage *usage; /* in a finding, `usage->array` is never NULL */
    struct hint hint;          /* with this array's own GPU */
    struct cost cost;
    int64_t at_most_ns;
};

/* One rule with one remedy, for all the arrays that it fits. */
struct finding {
    enum finding_kind kind;
    enum confidence confidence;
    unsigned signs;
    struct hint hint;
    /* Costliest first; none if it is about the whole run, or has no addresses. */
    struct finding_share *shares;
    size_t share_count;
    uint64_t address;
    int64_t size;       /* 0 if the addresses are not known, or lie apart */
    int64_t at_most_ns; /* UNKNOWN if the profile cannot tell */
    int64_t rank_ns;    /* the same, or else the part of the cost that the records do show */
    size_t overlaps; /* the rank, from 1, of the first finding above it that counts some of the same; or 0 */

    /* The evidence, summed over its arrays. */
    const struct usage *usage; /* NULL for a rule about the whole run */
    struct cost cost;          /* the records that it counts; `bytes` may be UNKNOWN, and `time` {0, 0} */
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
static inline bool finding_has_time(const struct finding *finding)
{
    return finding->cost.time.start || finding->cost.time.end;
}

/* Whether it is a cudaMemPrefetchAsync or cudaMemAdvise call, which need demand paging. */
static inline bool hint_needs_demand_paging(enum hint_kind kind)
{
    return kind >= HINT_PREFETCH && kind <= HINT_DROP_REMOTE_ACCESS;
}

/* Movement that may not be needed at all, rather than needed movement that is slow. */
bool finding_is_waste(enum finding_kind kind);

#endif
