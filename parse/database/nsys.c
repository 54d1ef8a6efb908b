/* Decides what an export was tracing, since a missing table may mean "none" or "not collected". */
#include "parse/database/nsys.h"

#include "trace/host.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define CPU_FAULT_FLAG "--cuda-um-cpu-page-faults=true"
#define GPU_FAULT_FLAG "--cuda-um-gpu-page-faults=true"

static const struct note_type NOTE_UM_UNSUPPORTED = {"um_not_traced", NOTE_INFO, NULL};
static const struct note_type NOTE_UM_NOT_TRACED = {
    "um_not_traced", NOTE_INFO,
    "Either nothing moved, or nsys could not trace Unified Memory on that system."};
static const struct note_type NOTE_UNFLUSHED_RECORDS = {
    "dropped_records", NOTE_PROFILER_LOSS,
    "Totals are lower bounds: nsys loses its last records when the program is killed or the capture stops "
    "early."};
static const struct note_type NOTE_GRAPHS_NOT_EXPANDED = {
    "graphs_not_expanded", NOTE_PROFILER_LOSS,
    "Their kernels and copies are missing from the totals; profile with `nsys profile "
    "--cuda-graph-trace=node`."};

/* The kinds that nsys collects only when asked. */
static const struct {
    unsigned kinds;
    const char *setting;
    const char *table;
} OPTIONAL_KINDS[] = {
    {KIND(EVENT_CPU_FAULT), "COLLECT_UVM_CPU_PAGE_FAULTS", NSYS_CPU_FAULTS},
    {KIND(EVENT_GPU_FAULT), "COLLECT_UVM_GPU_PAGE_FAULTS", NSYS_GPU_FAULTS},
    {KINDS_ALLOCATION, "COLLECT_GPU_MEMORY_USAGE", NSYS_MEMORY},
    {KIND(EVENT_RANGE), "COLLECT_NVTX_TRACE", "NVTX_EVENTS"},
};

struct traced_kinds {
    unsigned on;     /* by the settings, or because some process has such records */
    unsigned stated; /* the kinds that the settings mention */
};

/* nsys 2026 sets some of these for the whole session, and then leaves the process's own at false. */
static void read_switch(struct database *database, const char *name, unsigned kinds,
                        struct traced_kinds *collection)
{
    static const char *const SCOPES[] = {"", "PROCESS_0:"};
    for (size_t i = 0; i < COUNT_OF(SCOPES); i++) {
        char *key = string_format("%s%s", SCOPES[i], name);
        const char *setting = nsys_setting(database, key);
        if (setting)
            collection->stated |= kinds;
        if (setting && strcmp(setting, "true") == 0)
            collection->on |= kinds;

        free(key);
    }
}

/* An empty table proves nothing: `nsys export --lazy=false` creates them all. */
static struct traced_kinds read_collection(struct database *database)
{
    struct traced_kinds collection = {0};
    for (size_t i = 0; i < COUNT_OF(OPTIONAL_KINDS); i++) {
        read_switch(database, OPTIONAL_KINDS[i].setting, OPTIONAL_KINDS[i].kinds, &collection);
        if (database_has_rows(database, OPTIONAL_KINDS[i].table))
            collection.on |= OPTIONAL_KINDS[i].kinds;
    }
    return collection;
}

static void note_missing_faults(struct run *run, const struct traced_kinds *collection)
{
    static const struct note_type BY_MISSING[] = {
        {"faults_not_collected", NOTE_INFO, "Profile with `nsys profile " CPU_FAULT_FLAG "`."},
        {"faults_not_collected", NOTE_INFO, "Profile with `nsys profile " GPU_FAULT_FLAG "`."},
        {"faults_not_collected", NOTE_INFO,
         "Profile with `nsys profile " CPU_FAULT_FLAG " " GPU_FAULT_FLAG "`."},
    };
    static const char *const WHICH[] = {"CPU", "GPU", "CPU and GPU"};
    unsigned missing = KINDS_FAULT & ~run->recorded;
    if (!missing)
        return;
    size_t which = missing == KINDS_FAULT ? 2 : missing == KIND(EVENT_GPU_FAULT);
    notes_add(&run->notes, &BY_MISSING[which], 1, 0, "%s page faults %s", WHICH[which],
              missing & ~collection->stated
                  ? "are absent, and this export does not say whether they were collected"
                  : "were not collected");
}

static void decide_what_was_traced(struct run *run, const struct traced_kinds *collection)
{
    bool um_records = run->recorded & KINDS_UM;
    if (run->recorded & KINDS_GPU_ACTIVITY || um_records)
        run->recorded |= KINDS_GPU_ACTIVITY;
    run->recorded |= collection->on & ~KINDS_UM;
    host_infer(run);
    if (!um_records && host_is(run, HOST_INTEGRATED))
        notes_add(&run->notes, &NOTE_UM_UNSUPPORTED, 1, 0,
                  "this GPU shares the CPU's memory, so there are no migrations to trace");
    if (!um_records && host_hides_migrations(run))
        notes_add(&run->notes, &NOTE_UM_UNSUPPORTED, 1, 0, HIDDEN_MIGRATIONS);
    bool unsupported = notes_find(&run->notes, NOTE_UM_UNSUPPORTED.id);
    if (um_records ||
        (!unsupported && run->recorded & KINDS_GPU_ACTIVITY && run_allocates_only_explicitly(run)))
        run->recorded |= KINDS_MIGRATION | collection->on;
    else if (!unsupported)
        notes_add(&run->notes, &NOTE_UM_NOT_TRACED, 1, 0, "the profile has no migrations or page faults");
    if (um_records)
        note_missing_faults(run, collection);
}

/* The first number in a message, or 1. */
static int64_t count_in(const char *message)
{
    int64_t count = strtoll(message + strcspn(message, "0123456789"), NULL, 10);
    return count > 0 ? count : 1;
}

/* Under WSL nsys blames peer-to-peer transfers, even on a machine with one GPU. */
static void note_untraced(struct database *database, struct run *run, const char *message)
{
    if (strstr(message, "peer-to-peer") && !run->windows && database_has_table(database, "TARGET_INFO_GPU") &&
        database_one_integer(database, database_prepare(database, "SELECT count(*) FROM TARGET_INFO_GPU")) ==
            1)
        host_mark(run, HOST_WSL);
    host_mark(run, HOST_NO_UM_TRACING);
    if (host_is(run, HOST_WSL))
        notes_add(&run->notes, &NOTE_UM_UNSUPPORTED, 1, 0,
                  "Unified Memory was not traced: this looks like WSL2, where nsys cannot trace it");
    else
        notes_add(&run->notes, &NOTE_UM_UNSUPPORTED, 1, 0, "nsys says: %s", message);
}

/* Only messages that we recognise are repeated: others can quote the program's environment. */
static void note_diagnostic(struct database *database, struct run *run, const char *message)
{
    bool cuda = strstr(message, "CUPTI") || strstr(message, "CUDA");
    if (strstr(message, "Unified Memory") &&
        (strstr(message, "cannot be traced") || strstr(message, "not supported")))
        note_untraced(database, run, message);
    else if (cuda && strstr(message, "dropped"))
        notes_add(&run->notes, &NOTE_DROPPED_RECORDS, count_in(message), 0, "nsys says: %s", message);
    else if (cuda && (strstr(message, "might be missing") || strstr(message, "might have been collected")))
        notes_add(&run->notes, &NOTE_UNFLUSHED_RECORDS, 1, 0, "nsys says: %s", message);
    else if (strstr(message, "Not all NVTX events") || (cuda && strstr(message, "not supported")))
        notes_add(&run->notes, &NOTE_PROFILER_WARNING, 1, 0, "nsys says: %s", message);
}

static void read_diagnostics(struct import *import)
{
    sqlite3_stmt *query = database_select(import->database, "DIAGNOSTIC_EVENT", "globalPid, text", "");
    while (database_next(import->database, query)) {
        int64_t key = process_key(cell_integer(query, 0));
        if (import_select(import, key, false))
            note_diagnostic(import->database, import->current->run, cell_text(query, 1));
        else if (!nsys_low_id(key) || cell_integer(query, 0) < 0) /* about the whole session */
            for (size_t i = 0; i < import->process_count; i++)
                note_diagnostic(import->database, import->processes[i]->run, cell_text(query, 1));
    }
}

static const char *note_graph(void *context, const int64_t *cells)
{
    struct import *import = context;
    import_select(import, process_key(cells[1]), true);
    notes_add(&import->current->run->notes, &NOTE_GRAPHS_NOT_EXPANDED, 1, 0,
              "a CUDA graph was traced as a whole");
    return NULL;
}

void import_nsys(struct import *import)
{
    static const struct scan GRAPHS = {ACTIVITY("GRAPH_TRACE"), {"start", "globalPid?"}, note_graph};
    struct database *database = import->database;
    import->format = "nsys-sqlite";
    import->profiler = PROFILER_NSYS;
    import->strings = database_select(database, "StringIds", "value, id", "WHERE id = ?");
    import_table(import, &GRAPHS);
    nsys_read_records(import);
    if (!import->process_count)
        database_fail(database,
                      "it is an Nsight Systems export with no CUDA records: the program made no CUDA "
                      "calls, or was not profiled with `nsys profile --trace=cuda`");
    nsys_read_sites(import);
    nsys_describe_runs(import);
    read_diagnostics(import);
    struct traced_kinds collection = read_collection(database);
    for (size_t i = 0; i < import->process_count; i++)
        decide_what_was_traced(import->processes[i]->run, &collection);
}
