/* Kernels, copies, memsets and allocations, whose tables both tools model on CUPTI's records. */
#include "parse/database/import.h"

enum {
    DEVICE = END + 1,
    CONTEXT,
    STREAM,
    PROCESS,
    BYTES,
    COPY_KIND,
    SOURCE_KIND,
    TARGET_KIND,
    SOURCE,
    TARGET,
    CAUSE,
    ADDRESS
};

/* Nsight Systems numbers kinds of memory and operations on it from one below CUPTI. */
static int64_t cupti_number(const struct import *import, int64_t cell)
{
    return cell + (import->profiler == PROFILER_NSYS && cell >= 0 && cell < INT64_MAX);
}

static enum memory_kind memory_kind_of(const struct import *import, int64_t cell)
{
    static const enum memory_kind KINDS[] = {MEMORY_UNKNOWN, MEMORY_PAGEABLE, MEMORY_PINNED, MEMORY_DEVICE,
                                             MEMORY_ARRAY,   MEMORY_MANAGED,  MEMORY_DEVICE, MEMORY_MANAGED};
    return KINDS[enumerator(cupti_number(import, cell), COUNT_OF(KINDS))];
}

static struct event gpu_event(struct import *import, enum event_kind kind, const int64_t *cells)
{
    import_select(import, process_key(cells[PROCESS]), true);
    return (struct event){.kind = kind,
                          .device = import_device(import, cells[DEVICE]),
                          .context = (uint32_t)or_zero(cells[CONTEXT]),
                          .stream = (uint32_t)or_zero(cells[STREAM])};
}

const char *import_kernel(void *context, const int64_t *cells)
{
    struct import *import = context;
    const int64_t *names = cells + PROCESS + 1;
    struct event event = gpu_event(import, EVENT_KERNEL, cells);
    event.name = import_symbol(import, known(names[0]) ? names[0] : names[1]);
    if (!event.name)
        event.name = names_intern_string(&import->current->run->names, "(unnamed kernel)");
    return import_span(import, &event, cells[START], cells[END]);
}

static const char *add_migration(struct import *import, enum event_kind kind, const int64_t *cells)
{
    bool between_gpus = kind == EVENT_UM_DTOD;
    struct event event = {.kind = kind,
                          .bytes = cells[BYTES],
                          .address = or_zero(cells[ADDRESS]),
                          .cause = enumerator(cells[CAUSE], CAUSE_COUNT)};
    event.device = import_device(import, cells[between_gpus && known(cells[SOURCE]) ? SOURCE : DEVICE]);
    event.peer = between_gpus ? import_device(import, cells[TARGET]) : DEVICE_NONE;
    import->current->no_addresses |= !known(cells[ADDRESS]);
    return import_span(import, &event, cells[START], cells[END]);
}

const char *import_copy(void *context, const int64_t *cells)
{
    /* HtoD, DtoH, HtoA, AtoH, AtoA, AtoD, DtoA, DtoD, HtoH and PtoP, from 1; A is a CUDA array. Then nsys's
     * own. */
    static const enum event_kind KINDS[] = {
        EVENT_COPY_HTOD, EVENT_COPY_DTOH, EVENT_COPY_HTOD, EVENT_COPY_DTOH, EVENT_COPY_DTOD,
        EVENT_COPY_DTOD, EVENT_COPY_DTOD, EVENT_COPY_DTOD, EVENT_COPY_HTOH, EVENT_COPY_DTOD,
        EVENT_UM_HTOD,   EVENT_UM_DTOH,   EVENT_UM_DTOD};
    struct import *import = context;
    import_select(import, process_key(cells[PROCESS]), true);
    uint64_t index = (uint64_t)cells[COPY_KIND] - 1;
    bool migration = index < COUNT_OF(KINDS) && (KIND(KINDS[index]) & KINDS_MIGRATION);
    if (index >= COUNT_OF(KINDS) || (migration && import->profiler != PROFILER_NSYS))
        return import_unknown_kind(import, "a copy", cells[COPY_KIND]);
    if (migration)
        return add_migration(import, KINDS[index], cells);
    struct event event = gpu_event(import, KINDS[index], cells);
    event.bytes = cells[BYTES];
    event.source_memory = memory_kind_of(import, cells[SOURCE_KIND]);
    event.target_memory = memory_kind_of(import, cells[TARGET_KIND]);
    if (event.kind == EVENT_COPY_DTOD && cells[SOURCE] != cells[TARGET])
        event.peer = import_device(import, cells[cells[TARGET] == cells[DEVICE] ? SOURCE : TARGET]);
    return import_span(import, &event, cells[START], cells[END]);
}

const char *import_memset(void *import, const int64_t *cells)
{
    struct event event = gpu_event(import, EVENT_MEMSET, cells);
    event.bytes = cells[BYTES];
    event.target_memory = memory_kind_of(import, cells[BYTES + 1]);
    return import_span(import, &event, cells[START], cells[END]);
}

enum {
    MEMORY_ADDRESS,
    MEMORY_BYTES,
    MEMORY_GPU,
    MEMORY_PROCESS,
    MEMORY_KIND,
    MEMORY_TIME,
    MEMORY_OPERATION,
    MEMORY_FREED = MEMORY_OPERATION
};

static const char *add_memory(struct import *import, const int64_t *cells, enum event_kind kind, int64_t time)
{
    struct event event = {.kind = kind,
                          .address = (uint64_t)cells[MEMORY_ADDRESS],
                          .bytes = cells[MEMORY_BYTES],
                          .target_memory = memory_kind_of(import, cells[MEMORY_KIND])};
    if (event.target_memory == MEMORY_DEVICE || event.target_memory == MEMORY_ARRAY)
        event.device = import_device(import, cells[MEMORY_GPU]);
    /* What was allocated before tracing began has no time. */
    time = time ? time : import->origin;
    return import_span(import, &event, time, time);
}

const char *import_memory_operation(void *import, const int64_t *cells)
{
    enum {
        ALLOCATION = 1,
        RELEASE
    };
    import_select(import, process_key(cells[MEMORY_PROCESS]), true);
    int64_t operation = cupti_number(import, cells[MEMORY_OPERATION]);
    if (operation != ALLOCATION && operation != RELEASE)
        return import_unknown_kind(import, "a memory operation", cells[MEMORY_OPERATION]);
    return add_memory(import, cells, operation == ALLOCATION ? EVENT_ALLOCATE : EVENT_FREE,
                      cells[MEMORY_TIME]);
}

const char *import_lifetime(void *import, const int64_t *cells)
{
    const char *problem = add_memory(import, cells, EVENT_ALLOCATE, cells[MEMORY_TIME]);
    return problem || !cells[MEMORY_FREED] ? problem
                                           : add_memory(import, cells, EVENT_FREE, cells[MEMORY_FREED]);
}
