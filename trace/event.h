/* One record of a trace, the same for every format. */
#ifndef UMSCOPE_TRACE_EVENT_H
#define UMSCOPE_TRACE_EVENT_H

#include "trace/names.h"
#include "trace/units.h"

#include <stddef.h>
#include <string.h>

enum event_kind {
    EVENT_KERNEL,
    EVENT_MEMSET,
    EVENT_COPY_HTOD, /* explicit copies; a CUDA array counts as the device */
    EVENT_COPY_DTOH,
    EVENT_COPY_DTOD, /* also peer to peer */
    EVENT_COPY_HTOH,
    EVENT_UM_HTOD, /* migrations */
    EVENT_UM_DTOH,
    EVENT_UM_DTOD,
    EVENT_CPU_FAULT,
    EVENT_GPU_FAULT, /* a group of faults */
    EVENT_THRASH,
    EVENT_THROTTLE,
    EVENT_REMOTE_MAP,
    EVENT_API,
    EVENT_ALLOCATE,
    EVENT_FREE,
    EVENT_RANGE, /* NVTX */
    EVENT_KIND_COUNT
};

/* Sets of kinds. */
#define KIND(kind) (1U << (kind))
#define KINDS_COPY                                                                                           \
    (KIND(EVENT_COPY_HTOD) | KIND(EVENT_COPY_DTOH) | KIND(EVENT_COPY_DTOD) | KIND(EVENT_COPY_HTOH))
#define KINDS_GPU_ACTIVITY (KIND(EVENT_KERNEL) | KIND(EVENT_MEMSET) | KINDS_COPY)
#define KINDS_MIGRATION (KIND(EVENT_UM_HTOD) | KIND(EVENT_UM_DTOH) | KIND(EVENT_UM_DTOD))
#define KINDS_HOST_COPY (KIND(EVENT_COPY_HTOD) | KIND(EVENT_COPY_DTOH))
#define KINDS_HOST_MIGRATION (KIND(EVENT_UM_HTOD) | KIND(EVENT_UM_DTOH))
#define KINDS_FAULT (KIND(EVENT_CPU_FAULT) | KIND(EVENT_GPU_FAULT))
#define KINDS_THRASH_CONTROL (KIND(EVENT_THRASH) | KIND(EVENT_THROTTLE) | KIND(EVENT_REMOTE_MAP))
#define KINDS_UM (KINDS_MIGRATION | KINDS_FAULT | KINDS_THRASH_CONTROL)
#define KINDS_ALLOCATION (KIND(EVENT_ALLOCATE) | KIND(EVENT_FREE))
#define KINDS_ALL (KIND(EVENT_KIND_COUNT) - 1)
/* Those whose `bytes` and `address` fields mean that. */
#define KINDS_SIZED                                                                                          \
    (KIND(EVENT_MEMSET) | KINDS_COPY | KINDS_MIGRATION | KIND(EVENT_THRASH) | KIND(EVENT_REMOTE_MAP) |       \
     KINDS_ALLOCATION)
#define KINDS_ADDRESSED (KINDS_UM | KINDS_ALLOCATION)

/* CUPTI's numbers. CAUSE_PREFETCH is the driver's speculation; cudaMemPrefetchAsync is CAUSE_USER. */
enum cause {
    CAUSE_UNKNOWN,
    CAUSE_USER,
    CAUSE_FAULT,
    CAUSE_PREFETCH,
    CAUSE_EVICTION,
    CAUSE_ACCESS_COUNTERS,
    CAUSE_COUNT
};
/* In the `cause` field of a remote mapping. */
enum map_cause {
    MAP_UNKNOWN,
    MAP_COHERENCE,
    MAP_THRASHING,
    MAP_POLICY,
    MAP_OUT_OF_MEMORY,
    MAP_EVICTION
};
enum access {
    ACCESS_UNKNOWN,
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_ATOMIC,
    ACCESS_PREFETCH,
    ACCESS_COUNT
};
/* Static device and managed variables count as MEMORY_DEVICE and MEMORY_MANAGED. */
enum memory_kind {
    MEMORY_UNKNOWN,
    MEMORY_PAGEABLE,
    MEMORY_PINNED,
    MEMORY_DEVICE,
    MEMORY_ARRAY,
    MEMORY_MANAGED,
    MEMORY_KIND_COUNT
};

/* Processors: 1 to DEVICE_LIMIT are a run's GPUs (see run_device). */
#define DEVICE_NONE 0U
#define DEVICE_LIMIT 254U
#define DEVICE_CPU 255U

#define RECORD_SIZE_LIMIT TIB
#define TIME_LIMIT (INT64_C(1) << 60) /* 36 years: differences and sums of two cannot overflow */

/* Zero means "none" or "unknown" in every small field, so readers start from {0}. */
struct event {
    int64_t start;    /* ns, on the profile's clock */
    int64_t duration; /* ns; 0 for an instant */
    union {
        uint64_t address; /* KINDS_ADDRESSED */
        struct {
            uint32_t context; /* KINDS_GPU_ACTIVITY */
            uint32_t stream;
        };
        uint64_t thread; /* API calls and ranges */
    };
    union {
        int64_t bytes;  /* KINDS_SIZED; may be UNKNOWN */
        int64_t faults; /* in a GPU fault group; may be UNKNOWN */
        uint64_t pc;    /* of a CPU fault; 0 if unknown */
    };
    /* A kernel, API call or range; for a CPU fault, "function (file:line)" as far as it is recorded. */
    unsigned name : NAME_BITS;
    unsigned kind : 6;
    unsigned device : 8; /* the GPU concerned; between two processors, the source or the first named */
    unsigned peer : 8;   /* the second processor */
    unsigned cause : 3;
    unsigned access : 3;
    unsigned source_memory : 3;
    unsigned target_memory : 3; /* also what a memset writes and what an allocation is */
    unsigned untimed : 1;       /* stamped zero: counted, but on no time axis */
};

_Static_assert(sizeof(struct event) == 40, "memory per event is a documented limit");

/* The bit fields as one word. Events with equal words differ only in their times, places and sizes. */
static inline uint64_t event_traits(const struct event *event)
{
    uint64_t traits;
    _Static_assert(offsetof(struct event, bytes) + 2 * sizeof traits == sizeof *event, "they follow `bytes`");
    memcpy(&traits, (const char *)event + sizeof *event - sizeof traits, sizeof traits);
    return traits;
}

static inline int64_t event_end(const struct event *event)
{
    return event->start + event->duration;
}

static inline bool event_is(const struct event *event, unsigned kinds)
{
    return (KIND(event->kind) & kinds) != 0;
}

/* For a pass over a run's events: the CPU's own prefetching stops at every page. It may reach past them. */
__attribute__((always_inline)) static inline const struct event *event_streamed(const struct event *event)
{
    const uintptr_t ahead = 256 * sizeof *event;
    __builtin_prefetch((const void *)((uintptr_t)event + ahead)); // NOLINT(performance-no-int-to-ptr)
    return event;
}

/* Why the event's numbers cannot be used, or NULL. Readers ask first, so that they can name the line. */
static inline const char *event_problem(const struct event *event)
{
    if ((uint64_t)event->duration >= TIME_LIMIT || event->start <= -TIME_LIMIT || event->start >= TIME_LIMIT)
        return event->duration < 0 ? "its duration is negative" : "its time is beyond the limit of 36 years";
    /* Sound for any kind, which spares most events a branch that would be mispredicted. */
    if ((uint64_t)event->bytes <= RECORD_SIZE_LIMIT && event->address <= INT64_MAX)
        return NULL;
    if (!event_is(event, KINDS_SIZED | KIND(EVENT_GPU_FAULT)) || !known(event->bytes))
        return NULL;
    if (event->bytes < 0)
        return "its size or count is negative";
    if (event->bytes > RECORD_SIZE_LIMIT)
        return "it is over the limit of 1 TiB for a single record";
    if (event_is(event, KINDS_ADDRESSED) && event->address > UINT64_MAX - 2 * (uint64_t)RECORD_SIZE_LIMIT)
        return "its address is at the very end of the address space";
    return NULL;
}

#define EVENT_COUNT_LIMIT UINT32_MAX

/*
 * Orders events by start, untimed ones last; ties keep their order. Takes linear time, and 12 bytes an event
 * unless they are in order already.
 */
void events_sort(struct event *events, size_t count);

/* Lower-case identifiers, as exports and JSON give them: "um_htod", "eviction", "read", "pinned". */
const char *event_kind_id(unsigned kind);
const char *cause_id(unsigned cause);
const char *access_id(enum access access);
const char *memory_kind_id(unsigned kind);
/* For people: "Migration to GPU". */
const char *event_kind_title(enum event_kind kind);

#endif
