/* The tables of records in an Nsight Systems export. They exist only when they have rows. */
#include "parse/database/nsys.h"
#include "trace/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const struct note_type NOTE_OTHER_PROCESSES = {"other_processes", NOTE_INFO, NULL};

/* Launchers and data loaders make calls and ranges too, but only a process that used a GPU is worth a run. */
static bool select_gpu_process(struct import *import, int64_t global_id, bool create)
{
    if (import_select(import, process_key(global_id), create))
        return true;
    if (import->process_count)
        notes_add(&import->processes[0]->run->notes, &NOTE_OTHER_PROCESSES, 1, 0,
                  "left out a record of process %" PRId64 ", which did not use a GPU",
                  nsys_low_id(process_key(global_id)));
    return false;
}

#define GPU_FAULT_COLUMNS                                                                                    \
    "start", "end", "deviceId?", "globalPid?", "address", "numberOfPageFaults?", "faultAccessType?"
static const char *add_gpu_fault(void *import, const int64_t *cells)
{
    enum {
        DEVICE = END + 1,
        PROCESS,
        PAGE,
        FAULTS,
        ACCESS
    };
    import_select(import, process_key(cells[PROCESS]), true);
    struct event event = {.kind = EVENT_GPU_FAULT,
                          .device = import_device(import, cells[DEVICE]),
                          .address = (uint64_t)cells[PAGE],
                          .faults = cells[FAULTS],
                          .access = enumerator(cells[ACCESS], ACCESS_COUNT)};
    return import_span(import, &event, cells[START], cells[END]);
}

/* "function (file:line)", as far as it is recorded. */
static uint32_t fault_site(struct import *import, int64_t symbol, int64_t file_id, int64_t line)
{
    enum {
        BITS = 21 /* for each part of the key; a site with a larger part is not remembered */
    };
    if (file_id <= 0)
        return import_symbol(import, symbol);
    uint64_t unkept = 0;
    line = max64(line, 0);
    uint64_t *name = (uint64_t)(symbol | file_id | line) >> BITS
                         ? &unkept
                         : import_name(import, NAMED_BY_SITE, (symbol << BITS | file_id) << BITS | line);
    if (!*name) {
        struct names *names = &import->current->run->names;
        uint32_t function = import_symbol(import, symbol);
        const char *file = import_string(import, file_id);
        char *site = string_format(line ? "%s (%s:%" PRId64 ")" : "%s (%s)",
                                   function ? names_text(names, function) : "?", file ? file : "", line);
        *name = (file && *file ? names_intern_string(names, site) : function) + 1;
        database_spend(import->database, (int64_t)strlen(site) / 2);
        free(site);
    }
    return (uint32_t)(*name - 1);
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
    import_select(import, process_key(cells[PROCESS]), true);
    struct event event = {
        .kind = EVENT_CPU_FAULT, .address = (uint64_t)cells[PAGE], .pc = or_zero(cells[PC])};
    event.name = fault_site(import, cells[FUNCTION], cells[SOURCE_FILE], cells[LINE]);
    return import_span(import, &event, cells[START], cells[START]);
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

static uint32_t call_name(struct import *import, int64_t id)
{
    uint64_t *name = import_name(import, NAMED_BY_CALL, id);
    if (!*name) {
        const char *text = import_string(import, id);
        text = text && plain_length(text) ? text : "(unnamed call)";
        *name = names_intern(&import->current->run->names, text, plain_length(text)) + 1;
    }
    return (uint32_t)(*name - 1);
}

struct call_reading {
    struct import *import;
    bool any_process;
    bool has_chains;
    struct key_map latest; /* by thread: its latest correlation id, doubled, plus one with a chain */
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
    event.name = call_name(import, cells[NAME]);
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
    import_flush(import);
}

void nsys_read_records(struct import *import)
{
    /* Where times tie, an allocation precedes a fault, and a fault the migration that it caused. */
    static const struct scan GPU_TABLES[] = {
        {NSYS_MEMORY, {MEMORY_COLUMNS, "memKind?", "start", "memoryOperationType"}, import_memory_operation},
        {ACTIVITY("KERNEL"), {GPU_COLUMNS, "demangledName?", "shortName?"}, import_kernel},
        {NSYS_CPU_FAULTS, {CPU_FAULT_COLUMNS}, add_cpu_fault},
        {NSYS_GPU_FAULTS, {GPU_FAULT_COLUMNS}, add_gpu_fault},
        {ACTIVITY("MEMCPY"), {COPY_COLUMNS, "migrationCause?", "virtualAddress?"}, import_copy},
        {ACTIVITY("MEMSET"), {GPU_COLUMNS, "bytes", "memKind?"}, import_memset},
    };
    for (size_t i = 0; i < COUNT_OF(GPU_TABLES); i++)
        import_table(import, &GPU_TABLES[i]);
    read_calls(import);
    read_ranges(import);
}
