#include "trace/event.h"

static const struct {
    const char *id;
    const char *title;
} KINDS[EVENT_KIND_COUNT] = {
    [EVENT_KERNEL] = {"kernel", "Kernel"},
    [EVENT_MEMSET] = {"memset", "Memset"},
    [EVENT_COPY_HTOD] = {"copy_htod", "Copy to GPU"},
    [EVENT_COPY_DTOH] = {"copy_dtoh", "Copy to CPU"},
    [EVENT_COPY_DTOD] = {"copy_dtod", "Copy GPU to GPU"},
    [EVENT_COPY_HTOH] = {"copy_htoh", "Copy CPU to CPU"},
    [EVENT_UM_HTOD] = {"um_htod", "Migration to GPU"},
    [EVENT_UM_DTOH] = {"um_dtoh", "Migration to CPU"},
    [EVENT_UM_DTOD] = {"um_dtod", "Migration GPU to GPU"},
    [EVENT_CPU_FAULT] = {"cpu_fault", "CPU fault"},
    [EVENT_GPU_FAULT] = {"gpu_fault", "GPU fault group"},
    [EVENT_THRASH] = {"thrash", "Thrashing"},
    [EVENT_THROTTLE] = {"throttle", "Throttling"},
    [EVENT_REMOTE_MAP] = {"remote_map", "Remote mapping"},
    [EVENT_API] = {"api", "API call"},
    [EVENT_ALLOCATE] = {"allocate", "Allocation"},
    [EVENT_FREE] = {"free", "Free"},
    [EVENT_RANGE] = {"range", "NVTX range"},
};

const char *event_kind_id(unsigned kind)
{
    return KINDS[kind].id;
}

const char *event_kind_title(enum event_kind kind)
{
    return KINDS[kind].title;
}

const char *cause_id(unsigned cause)
{
    static const char *const IDS[] = {"unknown",         "user_prefetch", "fault",
                                      "driver_prefetch", "eviction",      "access_counters"};
    return IDS[cause < CAUSE_COUNT ? cause : CAUSE_UNKNOWN];
}

const char *access_id(enum access access)
{
    static const char *const IDS[] = {"unknown", "read", "write", "atomic", "prefetch"};
    return IDS[access < ACCESS_COUNT ? access : ACCESS_UNKNOWN];
}

const char *memory_kind_id(unsigned kind)
{
    static const char *const IDS[] = {"unknown", "pageable", "pinned", "device", "array", "managed"};
    return IDS[kind < MEMORY_KIND_COUNT ? kind : MEMORY_UNKNOWN];
}
