/* The databases of `nvprof -o` and the Visual Profiler. Each table mirrors a CUPTI structure, junk in unused
 * fields included. */
#include "parse/database/import.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_SCHEMA_WITH_THRASHING = 11,
};

static const struct note_type NOTE_UM_NOT_TRACED = {
    "um_not_traced", NOTE_INFO,
    "Either nothing moved, or they were not traced: profile without `--unified-memory-profiling off`."};
static const struct note_type NOTE_COUNTERS_NOT_READ = {
    "counters_not_read", NOTE_INFO,
    "The database knows them only by number: print them with the nvprof that wrote it (`nvprof -i FILE --csv "
    "--log-file OUT.csv`), and give umscope that. Kernels were replayed one at a time, so their times differ "
    "from a normal run's."};

static const struct note_type NOTE_OPEN_RANGES = {"open_ranges", NOTE_INFO,
                                                  "They are taken to last until the end of the profile."};

#define UM_COLUMNS "start", "end", "counterKind", "value", "address", "srcId?", "dstId?", "flags?"
enum {
    UM_KIND = END + 1,
    UM_VALUE,
    UM_ADDRESS,
    UM_SOURCE,
    UM_TARGET,
    UM_FLAGS
};

static unsigned processor_of(struct import *import, int64_t id)
{
    return known(id) && (uint32_t)id == UINT32_MAX ? DEVICE_CPU : import_device(import, id);
}

/* Thrashing names its GPUs in a bit mask and the CPU in a flag. An event has room for the first two. */
static void set_contenders(struct import *import, struct event *event, const int64_t *cells)
{
    uint32_t gpus = (uint32_t)or_zero(cells[UM_SOURCE]);
    event->device = or_zero(cells[UM_FLAGS]) & 1 ? DEVICE_CPU : DEVICE_NONE;
    for (; gpus && !event->peer; gpus &= gpus - 1) {
        unsigned gpu = import_device(import, __builtin_ctz(gpus));
        if (event->device)
            event->peer = gpu;
        else
            event->device = gpu;
    }
}

static void set_processors(struct import *import, struct event *event, const int64_t *cells)
{
    switch (event->kind) {
    case EVENT_CPU_FAULT:
        break;
    case EVENT_UM_HTOD:
        event->device = import_device(import, cells[UM_TARGET]);
        break;
    case EVENT_UM_DTOD:
    case EVENT_REMOTE_MAP:
        event->device = processor_of(import, cells[UM_SOURCE]);
        event->peer = processor_of(import, cells[UM_TARGET]);
        break;
    case EVENT_THRASH:
        set_contenders(import, event, cells);
        break;
    case EVENT_THROTTLE:
        event->device = or_zero(cells[UM_FLAGS]) & 1 ? DEVICE_CPU : import_device(import, cells[UM_SOURCE]);
        break;
    default:
        event->device = import_device(import, cells[UM_SOURCE]);
    }
}

static const char *add_um(void *import, const int64_t *cells)
{
    static const enum event_kind KINDS[] = {EVENT_UM_HTOD, EVENT_UM_DTOH,  EVENT_CPU_FAULT,  EVENT_GPU_FAULT,
                                            EVENT_THRASH,  EVENT_THROTTLE, EVENT_REMOTE_MAP, EVENT_UM_DTOD};
    if (cells[UM_KIND] < 1 || cells[UM_KIND] > (int64_t)COUNT_OF(KINDS))
        return import_unknown_kind(import, "a Unified Memory record", cells[UM_KIND]);
    struct event event = {.kind = KINDS[cells[UM_KIND] - 1], .address = (uint64_t)cells[UM_ADDRESS]};
    /* The value is bytes, a number of faults or a program counter, which share a field. */
    event.bytes = event.kind == EVENT_THROTTLE ? 0 : cells[UM_VALUE];
    if (event_is(&event, KINDS_FAULT))
        event.access = enumerator(cells[UM_FLAGS], ACCESS_COUNT);
    else if (event_is(&event, KINDS_MIGRATION))
        event.cause = enumerator(cells[UM_FLAGS], CAUSE_COUNT);
    else if (event.kind == EVENT_REMOTE_MAP)
        event.cause = enumerator(cells[UM_FLAGS], MAP_EVICTION + 1);
    set_processors(import, &event, cells);
    bool instant = event_is(&event, KIND(EVENT_CPU_FAULT) | KIND(EVENT_THRASH) | KIND(EVENT_REMOTE_MAP));
    return import_span(import, &event, cells[START], cells[instant ? START : END]);
}

#define API_COLUMNS "start", "end", "cbid", "threadId?", "processId?"
static const char *add_call(struct import *import, const int64_t *cells, bool driver)
{
    enum {
        CALLBACK = END + 1,
        THREAD,
        PROCESS
    };
    struct run *run = import->current->run;
    if (!known(run->pid) && cells[PROCESS] > 0)
        run->pid = cells[PROCESS];
    struct event event = {.kind = EVENT_API, .thread = (uint32_t)or_zero(cells[THREAD])};
    uint64_t *name = import_name(import, driver ? NAMED_BY_DRIVER_CALL : NAMED_BY_CALL, cells[CALLBACK]);
    if (!*name) {
        char numbered[64];
        snprintf(numbered, sizeof numbered, "%s API call %" PRId64, driver ? "driver" : "runtime",
                 cells[CALLBACK]);
        const char *listed = callback_name(driver, cells[CALLBACK]);
        *name = names_intern_string(&run->names, listed ? listed : numbered) + 1;
    }
    event.name = *name - 1;
    return import_span(import, &event, cells[START], cells[END]);
}

static const char *add_runtime_call(void *import, const int64_t *cells)
{
    return add_call(import, cells, false);
}

static const char *add_driver_call(void *import, const int64_t *cells)
{
    return add_call(import, cells, true);
}

/* An NVTX range between its two markers. */
struct open_range {
    struct event event;
    int64_t id, start;
    bool open;
};

/* A record's object is a process id, followed for a marker by a thread id. 0 if it is not there. */
static uint32_t object_id(sqlite3_stmt *query, int column, size_t index)
{
    uint32_t id = 0;
    const char *object = sqlite3_column_blob(query, column);
    if (object && (size_t)sqlite3_column_bytes(query, column) >= (index + 1) * sizeof id)
        memcpy(&id, object + index * sizeof id, sizeof id);
    return id;
}

static void close_range(struct import *import, struct open_range *range, int64_t end)
{
    if (range->open && !known(end)) {
        struct run *run = import->current->run;
        notes_add(&run->notes, &NOTE_OPEN_RANGES, 1, 0, "an NVTX range was never closed");
        end = max64(range->start, (int64_t)((uint64_t)import->origin + (uint64_t)run->extent.end));
    }
    const char *problem = range->open ? import_span(import, &range->event, range->start, end) : NULL;
    if (problem)
        database_fail(import->database, "NVTX range %" PRId64 " cannot be used: %s", range->id, problem);
    range->open = false;
}

static void read_ranges(struct import *import)
{
    enum {
        ID,
        FLAGS,
        TIME,
        NAME,
        OBJECT
    };
    enum {
        FLAG_START = 2,
        FLAG_END = 4
    };
    sqlite3_stmt *query =
        database_select(import->database, ACTIVITY("MARKER"), "id, flags, timestamp, name, objectId",
                        "WHERE flags & 6 ORDER BY id, flags & 4");
    struct open_range range = {0};
    while (database_next(import->database, query)) {
        int64_t id = cell_integer(query, ID);
        uint64_t flags = or_zero(cell_integer(query, FLAGS));
        close_range(import, &range, flags & FLAG_END && id == range.id ? cell_integer(query, TIME) : UNKNOWN);
        if (!(flags & FLAG_START))
            continue;
        const char *name = import_string(import, cell_integer(query, NAME));
        range = (struct open_range){{.kind = EVENT_RANGE, .thread = object_id(query, OBJECT, 1)},
                                    id,
                                    cell_integer(query, TIME),
                                    true};
        range.event.name = names_intern_string(&import->current->run->names, name ? name : "");
    }
    close_range(import, &range, UNKNOWN);
    import_flush(import);
}

/* Kernels are in KERNEL when they ran one at a time, and in CDP_KERNEL under dynamic parallelism. */
static const struct scan SPANS[] = {
    {ACTIVITY("RUNTIME"), {API_COLUMNS}, add_runtime_call},
    {ACTIVITY("DRIVER"), {API_COLUMNS}, add_driver_call},
    {ACTIVITY("CONCURRENT_KERNEL"), {GPU_COLUMNS, "name"}, import_kernel},
    {ACTIVITY("KERNEL"), {GPU_COLUMNS, "name"}, import_kernel},
    {ACTIVITY("CDP_KERNEL"), {GPU_COLUMNS, "name"}, import_kernel},
    {ACTIVITY("MEMCPY"), {COPY_COLUMNS}, import_copy},
    {ACTIVITY("MEMCPY2"), {COPY_COLUMNS}, import_copy},
    {ACTIVITY("MEMSET"), {GPU_COLUMNS, "bytes", "memoryKind?"}, import_memset},
    {ACTIVITY("UNIFIED_MEMORY_COUNTER"), {UM_COLUMNS}, add_um},
};

static void read_records(struct import *import)
{
    static const struct scan OPERATIONS = {
        ACTIVITY("MEMORY2"),
        {MEMORY_COLUMNS, "memoryKind?", "timestamp", "memoryOperationType"},
        import_memory_operation};
    static const struct scan LIFETIMES = {
        ACTIVITY("MEMORY"), {MEMORY_COLUMNS, "memoryKind?", "start", "end"}, import_lifetime};
    /* Allocations come first, so that one precedes a fault stamped with the same time. */
    import_table(import, database_has_rows(import->database, OPERATIONS.table) ? &OPERATIONS : &LIFETIMES);
    for (size_t i = 0; i < COUNT_OF(SPANS); i++)
        import_table(import, &SPANS[i]);
    read_ranges(import);
}

static int64_t earlier(struct database *database, int64_t time, const char *table, const char *column,
                       int row_limit)
{
    if (!database_has_table(database, table) || !database_has_column(database, table, column))
        return time;
    int64_t first = database_one_integer(
        database,
        database_prepare(database,
                         "SELECT min(time) FROM (SELECT [%s] AS time FROM [%s] LIMIT %d) WHERE time > 0",
                         column, table, row_limit));
    return !known(time) || (known(first) && first < time) ? first : time;
}

/* The earliest time of any record, which nvprof prints as zero; UNKNOWN if there is none. */
static int64_t find_origin(struct database *database)
{
    /*
     * Unified Memory records are nearly all of a large file, and are written roughly in order. Looking only
     * at the first of them saves a pass; at worst, a later one gets a negative time.
     */
    enum {
        ALL_ROWS = -1,
        UM_ROWS = 100000
    };
    int64_t origin = earlier(database, UNKNOWN, ACTIVITY("MARKER"), "timestamp", ALL_ROWS);
    for (size_t i = 0; i < COUNT_OF(SPANS); i++)
        origin =
            earlier(database, origin, SPANS[i].table, "start", SPANS[i].row == add_um ? UM_ROWS : ALL_ROWS);
    if (!known(origin))
        origin = earlier(database, earlier(database, origin, ACTIVITY("MEMORY"), "start", ALL_ROWS),
                         ACTIVITY("MEMORY2"), "timestamp", ALL_ROWS);
    return origin;
}

/* The name of the process is its command line. */
static void read_command(struct import *import, struct run *run)
{
    sqlite3_stmt *query = database_select(import->database, ACTIVITY("NAME"), "name, objectId, objectKind",
                                          "WHERE objectKind = 1");
    if (database_next(import->database, query)) {
        run->command = string_copy(import_string(import, cell_integer(query, 0)));
        uint32_t pid = object_id(query, 1, 0);
        run->pid = pid ? pid : UNKNOWN;
    }
}

/* Of the machine's GPUs, a run lists those that its records name, or else those that it opened. */
static void read_devices(struct import *import, struct run *run)
{
    struct database *database = import->database;
    sqlite3_stmt *query =
        run->device_count ? NULL : database_select(database, ACTIVITY("CONTEXT"), "deviceId", "");
    while (database_next(database, query))
        import_device(import, cell_integer(query, 0));

    query = database_select(database, ACTIVITY("DEVICE"),
                            "name, computeCapabilityMajor, computeCapabilityMinor, globalMemorySize, id",
                            "WHERE id = ?");
    for (struct device *device = run->devices; device && device < run->devices + run->device_count; device++)
        if (database_find(database, query, device->index))
            describe_device(device, import_string(import, cell_integer(query, 0)), cell_integer(query, 1),
                            cell_integer(query, 2), cell_integer(query, 3));
}

static bool has_counters(struct database *database)
{
    return database_has_rows(database, ACTIVITY("METRIC")) ||
           database_has_rows(database, ACTIVITY("EVENT")) ||
           database_has_rows(database, ACTIVITY("EVENT_INSTANCE"));
}

/*
 * nvprof turns all of its Unified Memory counters on together, but Windows and CUDA 7 have no fault counters.
 */
static unsigned traced_um_kinds(const struct import_process *process, int64_t schema)
{
    const struct run *run = process->run;
    if (!(run->recorded & KINDS_UM))
        return run_allocates_only_explicitly(run) ? KINDS_UM : 0;
    /* Only a system that has faults can prefetch. */
    bool faults = run->recorded & (KINDS_FAULT | KINDS_THRASH_CONTROL) || process->causes & 1U << CAUSE_USER;
    bool thrashing =
        run->recorded & KINDS_THRASH_CONTROL || (faults && schema >= FIRST_SCHEMA_WITH_THRASHING);
    return KINDS_MIGRATION | (faults ? KINDS_FAULT : 0) | (thrashing ? KINDS_THRASH_CONTROL : 0);
}

static void decide_what_was_traced(struct import *import, struct run *run, int64_t schema)
{
    bool counters = has_counters(import->database);
    if (counters)
        notes_add(&run->notes, &NOTE_COUNTERS_NOT_READ, 1, 0, "its metrics and events were not read");
    /* While it collects counters, nvprof may record nothing but kernels. */
    if (run->recorded & (counters ? KINDS_COPY : KINDS_GPU_ACTIVITY | KINDS_UM))
        run->recorded |= KINDS_GPU_ACTIVITY;
    if (run->recorded & KINDS_UM || (!counters && run->recorded & KINDS_GPU_ACTIVITY))
        run->recorded |= traced_um_kinds(import->current, schema);
    if (!counters && !(run->recorded & KINDS_UM))
        notes_add(&run->notes, &NOTE_UM_NOT_TRACED, 1, 0, "the profile has no migrations or page faults");
    if (run->recorded & KINDS_ALLOCATION)
        run->recorded |= KINDS_ALLOCATION;
    if (run->recorded & KIND(EVENT_API) && database_has_table(import->database, ACTIVITY("MARKER")))
        run->recorded |= KIND(EVENT_RANGE);
}

void import_nvprof(struct import *import)
{
    struct database *database = import->database;
    int64_t schema = database_one_integer(database, database_select(database, "Version", "version", ""));
    int64_t origin = find_origin(database);
    import->format = "nvprof-db";
    import->profiler = PROFILER_NVPROF;
    import->strings = database_select(database, "StringTable", "value, _id_", "WHERE _id_ = ?");
    import->origin = known(origin) ? origin : 1;
    import_select(import, 0, true);
    struct run *run = import->current->run;
    read_command(import, run);
    read_records(import);
    if (!run->recorded)
        database_fail(database,
                      "it is an nvprof database with no records: the program made no CUDA calls, or "
                      "ended before nvprof could save them");
    nvprof_read_sites(import);
    read_devices(import, run);
    decide_what_was_traced(import, run, schema);
    run_set_fact(run, "tool", "nvprof");
    set_number_fact(run, "schema", schema);
    set_number_fact(run, "origin", origin);
}
