#include "parse/database/nvprof.h"
#include "parse/database/sites.h"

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

/* The name of the process is its command line. */
static void read_command(struct import *import, struct run *run)
{
    sqlite3_stmt *query = database_select(import->database, ACTIVITY("NAME"), "name, objectId, objectKind",
                                          "WHERE objectKind = 1");
    if (database_next(import->database, query)) {
        run->command = string_copy(import_string(import, cell_integer(query, 0)));
        uint32_t pid = 0;
        const void *object = sqlite3_column_blob(query, 1);
        if (object && sqlite3_column_bytes(query, 1) >= (int)sizeof pid)
            memcpy(&pid, object, sizeof pid);
        run->pid = pid ? pid : UNKNOWN;
    }
    sqlite3_finalize(query);
}

/* Of the machine's GPUs, a run lists those that its records name, or else those that it opened. */
static void read_devices(struct import *import, struct run *run)
{
    struct database *database = import->database;
    sqlite3_stmt *query =
        run->device_count ? NULL : database_select(database, ACTIVITY("CONTEXT"), "deviceId", "");
    while (database_next(database, query))
        import_device(import, cell_integer(query, 0));
    sqlite3_finalize(query);

    query = database_select(database, ACTIVITY("DEVICE"),
                            "name, computeCapabilityMajor, computeCapabilityMinor, globalMemorySize, id",
                            "WHERE id = ?");
    for (struct device *device = run->devices; device && device < run->devices + run->device_count; device++)
        if (database_find(database, query, device->index))
            describe_device(device, import_string(import, cell_integer(query, 0)), cell_integer(query, 1),
                            cell_integer(query, 2), cell_integer(query, 3));
    sqlite3_finalize(query);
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

bool read_nvprof_database(struct database *database, const struct read_options *options, struct sink *sink)
{
    int64_t schema = database_one_integer(database, database_select(database, "Version", "version", ""));
    int64_t origin = nvprof_origin(database);
    struct import import = {
        .database = database,
        .options = options,
        .sink = sink,
        .format = "nvprof-db",
        .profiler = PROFILER_NVPROF,
        .strings = database_select(database, "StringTable", "value, _id_", "WHERE _id_ = ?"),
        .origin = known(origin) ? origin : 1,
    };
    import_select(&import, 0, true);
    struct run *run = import.current->run;
    read_command(&import, run);
    nvprof_read_records(&import);
    if (!run->recorded)
        database_fail(database,
                      "it is an nvprof database with no records: the program made no CUDA calls, or "
                      "ended before nvprof could save them");
    nvprof_read_sites(&import);
    read_devices(&import, run);
    decide_what_was_traced(&import, run, schema);
    run_set_fact(run, "tool", "nvprof");
    set_number_fact(run, "schema", schema);
    set_number_fact(run, "origin", origin);
    return import_end(&import);
}
