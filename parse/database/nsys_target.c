/*
 * What an export says about the machine and the program. The same tables hold the program's environment and
 * output, so every value here is asked for by name.
 */
#include "parse/database/nsys.h"
#include "trace/host.h"
#include "trace/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static char *named_value(struct database *database, const char *table, const char *name)
{
    sqlite3_stmt *query = database_select(database, table, "value, name", "WHERE name = ?");
    if (query)
        sqlite3_bind_text(query, 1, name, -1, SQLITE_STATIC);
    char *value =
        database_next(database, query) && *cell_text(query, 0) ? string_copy(cell_text(query, 0)) : NULL;
    sqlite3_finalize(query);
    return value;
}

char *nsys_setting(struct database *database, const char *name)
{
    return named_value(database, "META_DATA_CAPTURE", name);
}

/* What nsys launched, which may be a script or mpirun rather than the process that used the GPU. */
static char *launched_command(struct database *database)
{
    char *program = nsys_setting(database, "PROCESS_0:COMMAND");
    if (!program)
        return NULL;
    struct text command = {0};
    text_add(&command, program);
    free(program);
    sqlite3_stmt *query =
        database_select(database, "META_DATA_CAPTURE", "value, name",
                        "WHERE name GLOB 'PROCESS_0:ARGUMENT_[0-9]*' ORDER BY length(name), name");
    while (command.length < MIB && database_next(database, query))
        text_join(&command, " ", cell_text(query, 0));
    sqlite3_finalize(query);
    return text_take(&command);
}

static void set_fact_of_all(const struct import *import, const char *key, const char *value)
{
    for (size_t i = 0; i < import->process_count && value; i++)
        run_set_fact(import->processes[i]->run, key, value);
}

/* Older exports pack 515.105.01 as 51510501, which leaves only the major version clear. */
static void read_versions(const struct import *import)
{
    char *driver = named_value(import->database, "TARGET_INFO_SYSTEM_ENV", "NvDriverVersion");
    char *cuda = named_value(import->database, "TARGET_INFO_SYSTEM_ENV", "CudaDriverVersion");
    if (driver && strlen(driver) > 3 && !strchr(driver, '.'))
        driver[3] = '\0';
    if (driver && strlen(driver) >= 3)
        set_fact_of_all(import, "driver", driver);
    long packed = cuda ? strtol(cuda, NULL, 10) : 0;
    char *version = packed >= 1000 ? string_format("%ld.%ld", packed / 1000, packed % 1000 / 10) : NULL;
    set_fact_of_all(import, "cuda", version);
    free(version);
    free(cuda);
    free(driver);
}

static void read_traits(const struct import *import)
{
    /* SQLite does the matching, so that no value of the environment is ever read here. */
    static const struct {
        enum host_trait trait;
        const char *table, *columns, *clause;
    } SIGNS[] = {
        {HOST_INTEGRATED, "TARGET_INFO_GPU", "isDiscrete", "GROUP BY NULL HAVING max(isDiscrete) = 0"},
        {HOST_ARM, "TARGET_INFO_SYSTEM_ENV", "name, value",
         "WHERE name = 'CpuArchitecture' AND value = 'aarch64'"},
        {HOST_POWER, "TARGET_INFO_SYSTEM_ENV", "name, value",
         "WHERE name = 'CpuArchitecture' AND value LIKE 'ppc64%'"},
        {HOST_WSL, "TARGET_INFO_SYSTEM_ENV", "value",
         "WHERE value GLOB '*WSL_DISTRO_NAME=*' OR value GLOB '*-microsoft-standard*'"},
    };
    for (size_t i = 0; i < COUNT_OF(SIGNS); i++) {
        sqlite3_stmt *query =
            database_select(import->database, SIGNS[i].table, SIGNS[i].columns, SIGNS[i].clause);
        bool shown = database_next(import->database, query);
        for (size_t at = 0; shown && at < import->process_count; at++)
            host_mark(import->processes[at]->run, SIGNS[i].trait);
        sqlite3_finalize(query);
    }
}

static void read_provenance(const struct import *import)
{
    struct database *database = import->database;
    const char *about =
        database_has_table(database, "META_DATA_EXPORT") ? "META_DATA_EXPORT" : "EXPORT_META_DATA";
    char *version = named_value(database, about, "EXPORT_PRODUCT_VERSION");
    char *tool = string_format("Nsight Systems%s%s", version ? " " : "", version ? version : "");
    char *schema = named_value(database, about, "EXPORT_SCHEMA_VERSION");
    char *host = named_value(database, "TARGET_INFO_SYSTEM_ENV", "Hostname");
    char *platform = named_value(database, "TARGET_INFO_SYSTEM_ENV", "SoftwarePlatform");
    int64_t origin = database_one_integer(
        database, database_select(database, "TARGET_INFO_SESSION_START_TIME", "utcEpochNs", ""));
    set_fact_of_all(import, "tool", tool);
    set_fact_of_all(import, "schema", schema);
    set_fact_of_all(import, "host", host);
    for (size_t i = 0; i < import->process_count; i++) {
        set_number_fact(import->processes[i]->run, "origin", origin);
        import->processes[i]->run->windows = platform && strcasestr(platform, "windows");
    }
    char *strings[] = {version, tool, schema, host, platform};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        free(strings[i]);
}

static void read_commands(struct import *import)
{
    struct database *database = import->database;
    char *launched = launched_command(database);
    for (size_t i = 0; i < import->process_count; i++)
        import->processes[i]->run->command = string_copy(launched);
    sqlite3_stmt *query = launched ? NULL : database_select(database, "PROCESSES", "globalPid, name", "");
    /* A process is listed again after each exec, and the first name is that of nsys's own launcher. */
    while (database_next(database, query)) {
        const char *name = cell_text(query, 1);
        if (*name && !strstr(name, "nsys-launcher") &&
            import_select(import, nsys_process_key(cell_integer(query, 0)), false)) {
            free(import->current->run->command);
            import->current->run->command = string_copy(name);
        }
    }
    sqlite3_finalize(query);
    free(launched);
}

static bool was_launched_by_mpi(const struct import *import)
{
    static const char *const LAUNCHERS[] = {"mpirun", "mpiexec", "srun",    "jsrun",
                                            "aprun",  "orterun", "torchrun"};
    char *program = nsys_setting(import->database, "PROCESS_0:COMMAND");
    const char *name = program && strrchr(program, '/') ? strrchr(program, '/') + 1 : program;
    bool found = false;
    for (size_t i = 0; name && i < COUNT_OF(LAUNCHERS); i++)
        found |= strncmp(name, LAUNCHERS[i], strlen(LAUNCHERS[i])) == 0;
    free(program);
    return found;
}

/* A script that runs a program several times does so one after another. */
static bool ran_side_by_side(const struct import *import)
{
    for (size_t i = 1; i < import->process_count; i++) {
        struct span one = import->processes[i]->run->extent;
        for (size_t at = 0; at < i; at++) {
            struct span other = import->processes[at]->run->extent;
            if (one.start < other.end && other.start < one.end)
                return true;
        }
    }
    return false;
}

static void read_ranks(struct import *import)
{
    sqlite3_stmt *query = database_select(import->database, "MPI_RANKS", "globalTid, rank", "");
    while (database_next(import->database, query)) {
        int64_t rank = cell_integer(query, 1);
        if (rank >= 0 && rank <= INT_MAX &&
            import_select(import, nsys_process_key(cell_integer(query, 0)), false))
            import->current->run->label.rank = (int)rank;
    }
    sqlite3_finalize(query);
    if (import->process_count > 1 && (was_launched_by_mpi(import) || ran_side_by_side(import)))
        sink_infer_ranks(import->sink, import->process_count);
}

/*
 * Records carry the process's own CUDA numbers, which CUDA_VISIBLE_DEVICES changes. Each era maps them its
 * own way.
 */
struct gpu_queries {
    sqlite3_stmt *of_process; /* until 2021 */
    sqlite3_stmt *mapping;    /* from 2025 */
    sqlite3_stmt *by_id, *by_cuda_number;
};

static struct gpu_queries prepare_gpu_queries(struct database *database)
{
#define GPU_FACTS "name, computeMajor, computeMinor, totalMemory"
    return (struct gpu_queries){
        database_select(
            database, "TARGET_INFO_CUDA_GPU",
            "name, computeCapabilityMajor, computeCapabilityMinor, globalMemorySize, cudaId, deviceId, pid",
            "WHERE coalesce(cudaId, deviceId) = ?1 AND pid = ?2"),
        database_select(database, "TARGET_INFO_CUDA_DEVICE", "gpuId, cudaId, pid",
                        "WHERE cudaId = ?1 AND pid = ?2"),
        database_select(database, "TARGET_INFO_GPU", GPU_FACTS ", id, deviceId",
                        "WHERE coalesce(id, deviceId) = ?"),
        database_select(database, "TARGET_INFO_GPU", GPU_FACTS ", cuDevice", "WHERE cuDevice = ?"),
    };
}

static bool find_in_process(struct database *database, sqlite3_stmt *query, int64_t pid, int index)
{
    if (!query)
        return false;
    sqlite3_reset(query);
    sqlite3_bind_int64(query, 2, pid);
    return database_find(database, query, index);
}

/* The query that stands on the GPU's row, or NULL. */
static sqlite3_stmt *find_gpu(struct database *database, const struct gpu_queries *queries, int64_t pid,
                              int index)
{
    if (find_in_process(database, queries->mapping, pid, index) &&
        database_find(database, queries->by_id, cell_integer(queries->mapping, 0)))
        return queries->by_id;
    if (find_in_process(database, queries->of_process, pid, index))
        return queries->of_process;
    if (database_find(database, queries->by_cuda_number, index))
        return queries->by_cuda_number;
    return database_find(database, queries->by_id, index) ? queries->by_id : NULL;
}

static void read_devices(const struct import *import)
{
    struct gpu_queries queries = prepare_gpu_queries(import->database);
    for (size_t i = 0; i < import->process_count; i++) {
        const struct run *run = import->processes[i]->run;
        for (size_t at = 0; at < run->device_count; at++) {
            sqlite3_stmt *gpu = find_gpu(import->database, &queries, run->pid, run->devices[at].index);
            if (!gpu)
                continue;
            /* Before 2020.5 the size is in MiB. No GPU has under 16 MiB, or 16 TiB. */
            int64_t memory = cell_integer(gpu, 3);
            describe_device(&run->devices[at], cell_text(gpu, 0), cell_integer(gpu, 1), cell_integer(gpu, 2),
                            memory > 0 && memory < 16 * MIB ? memory * MIB : memory);
        }
    }
    sqlite3_finalize(queries.of_process);
    sqlite3_finalize(queries.mapping);
    sqlite3_finalize(queries.by_id);
    sqlite3_finalize(queries.by_cuda_number);
}

void nsys_describe_runs(struct import *import)
{
    for (size_t i = 0; i < import->process_count; i++) {
        int64_t pid = nsys_low_id(import->processes[i]->key);
        import->processes[i]->run->pid = pid ? pid : UNKNOWN;
    }
    read_commands(import);
    read_ranks(import);
    read_devices(import);
    read_provenance(import);
    read_versions(import);
    read_traits(import);
}
