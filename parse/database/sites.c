/* Where the program allocated, launched and faulted, as far as a database says. */
#include "parse/code/resolve.h"
#include "parse/database/nsys.h"
#include "parse/demangle.h"
#include "trace/key_map.h"
#include "trace/text.h"

#include <stdlib.h>
#include <string.h>

/* Each map is by process and something of it, and gives a position from 1. */
struct site_reading {
    struct import *import;
    struct key_map calls;   /* correlation id: action */
    struct key_map kernels; /* name: action */
    struct key_map chains;  /* nsys's id: chain */
    sqlite3_stmt *frames;
};

static uint64_t key_in_process(const struct import *import, int64_t id)
{
    return (uint64_t)id << 16 ^ import->current->run->serial;
}

/* nsys puts the address where it has no name. */
static uint32_t function_of(struct import *import, int64_t id)
{
    uint32_t name = import_symbol(import, id);
    const char *text = names_text(&import->current->run->names, name);
    return *text == '[' || string_starts(text, "0x") ? NAME_NONE : name;
}

/* Returns its position from 1; or 0 past the limit, or if it says no more than its event and never will. */
static size_t add_allocation(struct run *run, int64_t time, sqlite3_stmt *query, uint32_t name,
                             bool joined_later)
{
    enum {
        ADDRESS,
        BYTES,
        PC
    };
    size_t before = run->code.action_count;
    struct code_action action = {.kind = ACTION_ALLOCATE,
                                 .when = {time, time},
                                 .address = or_zero(cell_integer(query, ADDRESS)),
                                 .bytes = cell_integer(query, BYTES),
                                 .name = name};
    if (cell_integer(query, PC) > 0)
        action.chain =
            code_add_chain(run, &(struct code_place){.address = (uint64_t)cell_integer(query, PC) - 1}, 1);
    if ((name || action.chain || joined_later) && time > -TIME_LIMIT && time < TIME_LIMIT)
        code_add_action(run, &action);
    return run->code.action_count > before ? before + 1 : 0;
}

void nvprof_read_sites(struct import *import)
{
    enum {
        TIME = 3,
        NAME
    };
    struct database *database = import->database;
    sqlite3_stmt *query =
        database_has_rows(database, ACTIVITY("MEMORY2"))
            ? database_select(database, ACTIVITY("MEMORY2"),
                              "address, bytes, PC, timestamp, name, memoryOperationType",
                              "WHERE memoryOperationType = 1")
            : database_select(database, ACTIVITY("MEMORY"), "address, bytes, allocPC, start, name", "");
    while (import->sink->keep && database_next(database, query)) {
        int64_t time = cell_integer(query, TIME);
        add_allocation(import->current->run, time > 0 ? time - import->origin : 0, query,
                       import_symbol(import, cell_integer(query, NAME)), false);
    }
}

static void read_allocations(struct site_reading *reading, bool joined_later)
{
    enum {
        TIME = 3,
        NAME,
        PROCESS,
        CORRELATION
    };
    struct import *import = reading->import;
    sqlite3_stmt *query =
        database_select(import->database, NSYS_MEMORY,
                        "address, bytes, pc, start, name, globalPid, correlationId, memoryOperationType",
                        "WHERE memoryOperationType = 0");
    while (database_next(import->database, query)) {
        if (!import_select(import, process_key(cell_integer(query, PROCESS)), false))
            continue;
        struct run *run = import->current->run;
        size_t action = add_allocation(run, cell_integer(query, TIME), query,
                                       intern_demangled(&run->names, cell_text(query, NAME)), joined_later);
        if (action && cell_integer(query, CORRELATION) > 0)
            *key_map_put(&reading->calls, key_in_process(import, cell_integer(query, CORRELATION))) = action;
    }
}

/* Of the launches of one kernel, the first is the one with the least correlation id. */
static void read_first_launches(struct site_reading *reading)
{
    enum {
        PROCESS,
        NAME,
        CORRELATION,
        TIME
    };
    struct import *import = reading->import;
    sqlite3_stmt *query = database_select(import->database, ACTIVITY("KERNEL"),
                                          "globalPid, demangledName, correlationId, start", "ORDER BY 3");
    while (database_next(import->database, query)) {
        int64_t time = cell_integer(query, TIME);
        if (!import_select(import, process_key(cell_integer(query, PROCESS)), false) ||
            (*key_map_put(&reading->kernels, key_in_process(import, cell_integer(query, NAME))))++)
            continue;
        struct run *run = import->current->run;
        code_add_action(run, &(struct code_action){.kind = ACTION_LAUNCH,
                                                   .when = {time, time},
                                                   .name = import_symbol(import, cell_integer(query, NAME))});
        if (!run->code.incomplete)
            *key_map_put(&reading->calls, key_in_process(import, cell_integer(query, CORRELATION))) =
                run->code.action_count;
    }
}

static uint32_t chain_of(struct site_reading *reading, int64_t id)
{
    enum {
        FUNCTION,
        MODULE,
        RETURN_ADDRESS
    };
    struct import *import = reading->import;
    uint32_t chain = (uint32_t)key_map_get(&reading->chains, key_in_process(import, id));
    if (chain || !database_find(import->database, reading->frames, id) ||
        !(chain = code_add_chain(import->current->run, NULL, 0)))
        return chain;
    do
        code_add_frame(
            import->current->run,
            (struct code_place){.function = function_of(import, cell_integer(reading->frames, FUNCTION)),
                                .module = import_symbol(import, cell_integer(reading->frames, MODULE)),
                                .address = or_zero(cell_integer(reading->frames, RETURN_ADDRESS)) - 1});
    while (database_next(import->database, reading->frames));
    *key_map_put(&reading->chains, key_in_process(import, id)) = chain;
    return chain;
}

static const char *join_call(void *context, const int64_t *cells)
{
    enum {
        THREAD,
        CORRELATION,
        CHAIN
    };
    struct site_reading *reading = context;
    struct import *import = reading->import;
    if (!known(cells[CORRELATION]) || !import_select(import, process_key(cells[THREAD]), false))
        return NULL;
    size_t position = key_map_get(&reading->calls, key_in_process(import, cells[CORRELATION]));
    if (!position || position > import->current->run->code.action_count)
        return NULL;
    struct code_action *action = &import->current->run->code.actions[position - 1];
    action->thread = (uint32_t)nsys_low_id(cells[THREAD]);
    if (known(cells[CHAIN]))
        action->chain = chain_of(reading, cells[CHAIN]);
    return NULL;
}

static const char *add_faulting_instruction(void *context, const int64_t *cells)
{
    enum {
        PROCESS,
        PC,
        FUNCTION,
        MODULE,
        SOURCE_FILE,
        LINE
    };
    struct site_reading *reading = context;
    struct import *import = reading->import;
    if (cells[PC] <= 0 || !import_select(import, process_key(cells[PROCESS]), false) ||
        import->current->run->code.incomplete ||
        (*key_map_put(&reading->calls, key_in_process(import, cells[PC])))++)
        return NULL;
    struct code_place frame = {.function = function_of(import, cells[FUNCTION]),
                               .module = import_symbol(import, cells[MODULE]),
                               .file = cells[SOURCE_FILE] > 0 ? import_symbol(import, cells[SOURCE_FILE])
                                                              : NAME_NONE,
                               .address = (uint64_t)cells[PC]};
    frame.line = frame.file && (uint64_t)cells[LINE] <= UINT32_MAX ? (uint32_t)cells[LINE] : 0;
    code_add_fault(import->current->run, frame.address, frame);
    return NULL;
}

void nsys_read_sites(struct import *import)
{
    static const struct scan CALLS = {
        ACTIVITY("RUNTIME"), {"globalTid?", "correlationId?", "callchainId?"}, join_call};
    static const struct scan FAULTS = {
        NSYS_CPU_FAULTS,
        {"globalPid?", "originalFaultPc?", "CpuInstruction?", "module?", "sourceFile?", "sourceLine?"},
        add_faulting_instruction};
    if (!import->sink->keep)
        return;
    struct database *database = import->database;
    struct site_reading reading = {.import = import,
                                   .frames = database_select(database, NSYS_CHAINS,
                                                             "symbol, module, originalIP, stackDepth, id",
                                                             "WHERE id = ? ORDER BY stackDepth")};
    bool has_chains = database_has_rows(database, NSYS_CHAINS);
    /* An allocation's thread tells which NVTX ranges are around it. */
    bool joins_calls = has_chains || database_has_rows(database, "NVTX_EVENTS");
    read_allocations(&reading, joins_calls);
    if (has_chains)
        read_first_launches(&reading);
    if (reading.calls.count && joins_calls)
        scan_table(database, &CALLS, import->options, &reading);
    key_map_free(&reading.calls);

    scan_table(database, &FAULTS, import->options, &reading);
    for (size_t i = 0; i < import->process_count; i++)
        code_choose_places(import->processes[i]->run, false);
    key_map_free(&reading.calls);
    key_map_free(&reading.kernels);
    key_map_free(&reading.chains);
}
