/* The tables of records in an Nsight Systems export. They exist only when they have rows. */
#include "parse/database/nsys.h"
#include "parse/demangle.h"
#include "trace/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    TAG_API,
    TAG_FAULT_SITE
};

static const struct note_type NOTE_OTHER_PROCESSES = {"other_processes", NOTE_INFO, NULL};

static void select_process(struct import *import, int64_t global_id)
{
    import_select(import, nsys_process_key(global_id), true);
}

/* Launchers and data loaders make calls and ranges too, but only a process that used a GPU is worth a run. */
static bool select_gpu_process(struct import *import, int64_t global_id, bool create)
{
    if (import_select(import, nsys_process_key(global_id), create))
        return true;
    if (import->process_count)
        notes_add(&import->processes[0]->run->notes, &NOTE_OTHER_PROCESSES, 1, 0,
                  "left out a record of process %" PRId64 ", which did not use a GPU",
                  nsys_low_id(nsys_process_key(global_id)));
    return false;
}

/* Nsight Systems numbers memory kinds from pageable, one below CUPTI. */
static enum memory_kind nsys_memory_kind(int64_t number)
{
    return number >= 0 && number < INT64_MAX ? memory_kind_of(number + 1) : MEMORY_UNKNOWN;
}

#define PROCESS_GPU_COLUMNS GPU_COLUMNS, "globalPid?"
enum {
    GPU_PROCESS = AFTER_GPU_COLUMNS,
    AFTER_PROCESS
};

#define KERNEL_COLUMNS PROCESS_GPU_COLUMNS, "demangledName?", "shortName?"
static const char *add_kernel(void *import, const int64_t *cells)
{
    enum {
        FULL_NAME = AFTER_PROCESS,
        SHORT_NAME
    };
    select_process(import, cells[GPU_PROCESS]);
    return import_kernel(import, cells, cells[known(cells[FULL_NAME]) ? FULL_NAME : SHORT_NAME]);
}

#define COPY_COLUMNS                                                                                         \
    PROCESS_GPU_COLUMNS, "bytes", "copyKind", "srcKind?", "dstKind?", "srcDeviceId?", "dstDeviceId?",        \
        "migrationCause?", "virtualAddress?"
enum {
    COPY_BYTES = AFTER_PROCESS,
    COPY_KIND,
    SOURCE_KIND,
    TARGET_KIND,
    SOURCE,
    TARGET,
    CAUSE,
    ADDRESS
};

static const char *add_migration(struct import *import, enum event_kind kind, const int64_t *cells)
{
    bool between_gpus = kind == EVENT_UM_DTOD;
    struct event event = {.kind = kind,
                          .bytes = cells[COPY_BYTES],
                          .address = or_zero(cells[ADDRESS]),
                          .cause = enumerator(cells[CAUSE], CAUSE_COUNT)};
    event.device = import_device(import, cells[between_gpus && known(cells[SOURCE]) ? SOURCE : DEVICE]);
    event.peer = between_gpus ? import_device(import, cells[TARGET]) : DEVICE_NONE;
    import->current->no_addresses |= !known(cells[ADDRESS]);
    return import_span(import, &event, cells[START], cells[END]);
}

static const char *add_copy(void *import, const int64_t *cells)
{
    enum {
        UM_HTOD = 11,
        UM_DTOD = 13
    };
    select_process(import, cells[GPU_PROCESS]);
    if (cells[COPY_KIND] >= UM_HTOD && cells[COPY_KIND] <= UM_DTOD)
        return add_migration(import, EVENT_UM_HTOD + (cells[COPY_KIND] - UM_HTOD), cells);
    enum event_kind kind;
    if (!explicit_copy_kind(cells[COPY_KIND], &kind))
        return import_unknown_kind(import, "a copy", cells[COPY_KIND]);
    struct event event = import_gpu_event(import, kind, cells);
    event.bytes = cells[COPY_BYTES];
    event.source_memory = nsys_memory_kind(cells[SOURCE_KIND]);
    event.target_memory = nsys_memory_kind(cells[TARGET_KIND]);
    if (kind == EVENT_COPY_DTOD)
        event.peer = import_peer(import, cells[DEVICE], cells[SOURCE], cells[TARGET]);
    return import_span(import, &event, cells[START], cells[END]);
}

#define MEMSET_COLUMNS PROCESS_GPU_COLUMNS, "bytes", "memKind?"
static const char *add_memset(void *import, const int64_t *cells)
{
    enum {
        BYTES = AFTER_PROCESS,
        MEMORY_KIND
    };
    select_process(import, cells[GPU_PROCESS]);
    struct event event = import_gpu_event(import, EVENT_MEMSET, cells);
    event.bytes = cells[BYTES];
    event.target_memory = nsys_memory_kind(cells[MEMORY_KIND]);
    return import_span(import, &event, cells[START], cells[END]);
}

#define GPU_FAULT_COLUMNS                                                                                    \
    "start", "end", "deviceId?", "globalPid?", "address", "numberOfPageFaults?", "faultAccessType?"
static const char *add_gpu_fault(void *import, const int64_t *cells)
{
    enum {
        PROCESS = DEVICE + 1,
        PAGE,
        FAULTS,
        ACCESS
    };
    select_process(import, cells[PROCESS]);
    struct event event = {.kind = EVENT_GPU_FAULT,
                          .device = import_device(import, cells[DEVICE]),
                          .address = (uint64_t)cells[PAGE],
                          .faults = cells[FAULTS],
                          .access = enumerator(cells[ACCESS], ACCESS_COUNT)};
    return import_span(import, &event, cells[START], cells[END]);
}

/* From the ids of a function and its file, and a line. */
static uint32_t make_fault_site(struct import *import, const int64_t *parts)
{
    struct names *names = &import->current->run->names;
    const char *symbol = import_string(import, parts[0]);
    uint32_t function = intern_demangled(names, symbol ? symbol : "");
    const char *file = parts[1] > 0 ? import_string(import, parts[1]) : NULL;
    if (!file || !*file)
        return function;
    struct text site = {0};
    text_addf(&site, "%s (%s", function ? names_text(names, function) : "?", file);
    if (parts[2] > 0)
        text_addf(&site, ":%" PRId64, parts[2]);
    text_add(&site, ")");
    uint32_t name = names_intern_string(names, site.data);
    text_free(&site);
    return name;
}

#define CPU_FAULT_COLUMNS                                                                                    \
    "start", "globalPid?", "address", "originalFaultPc?", "CpuInstruction?", "sourceFile?", "sourceLine?"
static const char *add_cpu_fault(void *import, const int64_t *cells)
{
    enum {
        PROCESS = START + 1,
        PAGE,
        PC,
        FUNCTION,
        SOURCE_FILE,
        LINE
    };
    select_process(import, cells[PROCESS]);
    struct event event = {
        .kind = EVENT_CPU_FAULT, .address = (uint64_t)cells[PAGE], .pc = or_zero(cells[PC])};
    struct name_key site = {TAG_FAULT_SITE, {cells[FUNCTION], cells[SOURCE_FILE], cells[LINE]}};
    event.name = import_name(import, site, make_fault_site);
    return import_instant(import, &event, cells[START]);
}

#define MEMORY_COLUMNS                                                                                       \
    "start", "globalPid?", "deviceId?", "address", "bytes", "memKind?", "memoryOperationType"
static const char *add_memory_operation(void *import, const int64_t *cells)
{
    enum {
        PROCESS = START + 1,
        GPU,
        BASE,
        BYTES,
        MEMORY_KIND,
        OPERATION
    };
    enum {
        ALLOCATION,
        RELEASE
    };
    select_process(import, cells[PROCESS]);
    if (cells[OPERATION] != ALLOCATION && cells[OPERATION] != RELEASE)
        return import_unknown_kind(import, "a memory operation", cells[OPERATION]);
    struct event event = {.kind = cells[OPERATION] == ALLOCATION ? EVENT_ALLOCATE : EVENT_FREE,
                          .address = (uint64_t)cells[BASE],
                          .bytes = cells[BYTES],
                          .target_memory = nsys_memory_kind(cells[MEMORY_KIND])};
    if (event.target_memory == MEMORY_DEVICE || event.target_memory == MEMORY_ARRAY)
        event.device = import_device(import, cells[GPU]);
    return import_instant(import, &event, cells[START]);
}

/* The length of cudaMemcpy_ptds_v7000 or cuMemAlloc_v2 without its suffixes, as nvprof prints them. */
static size_t plain_length(const char *name)
{
    size_t length = strlen(name);
    for (const char *suffix; (suffix = memrchr(name, '_', length)); length = (size_t)(suffix - name)) {
        size_t letters = (size_t)(name + length - suffix) - 1;
        bool version = letters > 1 && suffix[1] == 'v' && strspn(suffix + 2, "0123456789") == letters - 1;
        bool stream = letters == 4 && (string_starts(suffix, "_ptsz") || string_starts(suffix, "_ptds"));
        if (!version && !stream)
            break;
    }
    return length;
}

static uint32_t make_api_name(struct import *import, const int64_t *parts)
{
    const char *name = import_string(import, parts[0]);
    name = name && plain_length(name) ? name : "(unnamed call)";
    return names_intern(&import->current->run->names, name, plain_length(name));
}

struct call_reading {
    struct import *import;
    bool any_process;
    bool has_chains;
    struct key_map
        latest; /* by thread: its latest call's correlation id, doubled, plus one if it had a chain */
};

/* A call that has a call chain is listed twice, one row after the other: with the chain, and without. */
static bool repeats_latest(struct call_reading *reading, int64_t thread, int64_t correlation, bool has_chain)
{
    uint64_t *latest = key_map_put(&reading->latest, or_zero(thread));
    uint64_t call = or_zero(correlation) << 1 | has_chain;
    bool repeats = correlation > 0 && *latest == (call ^ 1);
    *latest = repeats ? 0 : call;
    return repeats;
}

#define API_COLUMNS "start", "end", "globalTid?", "nameId", "correlationId?", "callchainId?"
static const char *add_call(void *context, const int64_t *cells)
{
    enum {
        THREAD = END + 1,
        NAME,
        CORRELATION,
        CHAIN
    };
    struct call_reading *reading = context;
    struct import *import = reading->import;
    if (!select_gpu_process(import, cells[THREAD], reading->any_process) ||
        (reading->has_chains &&
         repeats_latest(reading, cells[THREAD], cells[CORRELATION], known(cells[CHAIN]))))
        return NULL;
    struct event event = {.kind = EVENT_API, .thread = (uint64_t)nsys_low_id(cells[THREAD])};
    event.name = import_name(import, (struct name_key){TAG_API, {cells[NAME]}}, make_api_name);
    return import_span(import, &event, cells[START], cells[END]);
}

static void read_calls(struct import *import)
{
    static const struct scan CALLS = {ACTIVITY("RUNTIME"), {API_COLUMNS}, add_call};
    struct call_reading reading = {.import = import,
                                   .any_process = !import->process_count,
                                   .has_chains = database_has_rows(import->database, NSYS_CHAINS)};
    scan_table(import->database, &CALLS, import->options, &reading);
    import_flush(import);
    key_map_free(&reading.latest);
}

static void read_ranges(struct import *import)
{
    enum {
        THREAD = END + 1,
        TEXT,
        TEXT_ID
    };
    /* Push-pop and start-end ranges, from the API and from NVTXT files. The rest are marks and names. */
    sqlite3_stmt *query =
        database_select(import->database, "NVTX_EVENTS", "start, end, globalTid, text, textId, eventType",
                        "WHERE eventType IN (59, 60, 70, 71)");
    while (database_next(import->database, query)) {
        if (!select_gpu_process(import, cell_integer(query, THREAD), false))
            continue;
        struct run *run = import->current->run;
        const char *name = cell_text(query, TEXT);
        name = *name ? name : import_string(import, cell_integer(query, TEXT_ID));
        struct event event = {.kind = EVENT_RANGE,
                              .thread = (uint64_t)nsys_low_id(cell_integer(query, THREAD))};
        event.name = names_intern_string(&run->names, name ? name : "");
        int64_t start = cell_integer(query, START);
        int64_t end = cell_integer(query, END);
        const char *problem =
            import_span(import, &event, start, known(end) ? end : max64(start, run->extent.end));
        if (problem)
            database_fail(import->database, "a row of NVTX_EVENTS cannot be used: %s", problem);
    }
    sqlite3_finalize(query);
    import_flush(import);
}

void nsys_read_records(struct import *import)
{
    /* Where times tie, an allocation precedes a fault, and a fault the migration that it caused. */
    static const struct scan GPU_TABLES[] = {
        {"CUDA_GPU_MEMORY_USAGE_EVENTS", {MEMORY_COLUMNS}, add_memory_operation},
        {ACTIVITY("KERNEL"), {KERNEL_COLUMNS}, add_kernel},
        {NSYS_CPU_FAULTS, {CPU_FAULT_COLUMNS}, add_cpu_fault},
        {NSYS_GPU_FAULTS, {GPU_FAULT_COLUMNS}, add_gpu_fault},
        {ACTIVITY("MEMCPY"), {COPY_COLUMNS}, add_copy},
        {ACTIVITY("MEMSET"), {MEMSET_COLUMNS}, add_memset},
    };
    for (size_t i = 0; i < COUNT_OF(GPU_TABLES); i++)
        import_table(import, &GPU_TABLES[i]);
    read_calls(import);
    read_ranges(import);
}
