/*
 * What an export says about the machine and the program. The same tables hold the program's environment and
 * output, so every value here is asked for by name.
 */
#include "os/files.h"
#include "parse/database/nsys.h"
#include "trace/host.h"
#include "trace/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define SYSTEM_TABLE "TARGET_INFO_SYSTEM_ENV"
#define GPU_FACTS "name, computeMajor, computeMinor, totalMemory"

/* NULL if there is none. It lasts as long as the database. */
static const char *named_value(struct database *database, const char *table, const char *name)
{
    sqlite3_stmt *query = database_select(database, table, "value, name", "WHERE name = ?");
    if (query)
        sqlite3_bind_text(query, 1, name, -1, SQLITE_TRANSIENT);
    return database_first_text(database, query);
}

const char *nsys_setting(struct database *database, const char *name)
{
    return named_value(database, "META_DATA_CAPTURE", name);
}

/* What nsys launched, which may be a script or mpirun rather than the process that used the GPU. */
static char *launched_command(struct database *database)
{
    const char *program = nsys_setting(database, "PROCESS_0:COMMAND");
    if (!program)
        return NULL;
    struct text command = {0};
    text_add(&command, program);
    sqlite3_stmt *query =
        database_select(database, "META_DATA_CAPTURE", "value, name",
                        "WHERE name GLOB 'PROCESS_0:ARGUMENT_[0-9]*' ORDER BY length(name), name");
    while (command.length < MIB && database_next(database, query))
        text_join(&command, " ", cell_text(query, 0));
    return text_take(&command);
}

static void read_traits(const struct import *import)
{
    /* SQLite does the matching, so that no value of the environment is ever read here. */
    static const struct {
        enum host_trait trait;
        const char *table, *columns, *clause;
    } SIGNS[] = {
        {HOST_INTEGRATED, "TARGET_INFO_GPU", "isDiscrete", "GROUP BY NULL HAVING max(isDiscrete) = 0"},
        {HOST_ARM, SYSTEM_TABLE, "name, value", "WHERE name = 'CpuArchitecture' AND value = 'aarch64'"},
        {HOST_POWER, SYSTEM_TABLE, "name, value", "WHERE name = 'CpuArchitecture' AND value LIKE 'ppc64%'"},
        {HOST_WSL, SYSTEM_TABLE, "value",
         "WHERE value GLOB '*WSL_DISTRO_NAME=*' OR value GLOB '*-microsoft-standard*'"},
    };
    for (size_t i = 0; i < COUNT_OF(SIGNS); i++) {
        sqlite3_stmt *query =
            database_select(import->database, SIGNS[i].table, SIGNS[i].columns, SIGNS[i].clause);
        bool shown = database_next(import->database, query);
        for (size_t at = 0; shown && at < import->process_count; at++)
            host_mark(import->processes[at]->run, SIGNS[i].trait);
    }
}

static void set_fact(struct run *run, const char *key, const char *value)
{
    if (value)
        run_set_fact(run, key, value);
}

static void read_provenance(const struct import *import)
{
    struct database *database = import->database;
    const char *about =
        database_has_table(database, "META_DATA_EXPORT") ? "META_DATA_EXPORT" : "EXPORT_META_DATA";
    const char *version = named_value(database, about, "EXPORT_PRODUCT_VERSION");
    const char *schema = named_value(database, about, "EXPORT_SCHEMA_VERSION");
    const char *host = named_value(database, SYSTEM_TABLE, "Hostname");
    const char *platform = named_value(database, SYSTEM_TABLE, "SoftwarePlatform");
    const char *driver = named_value(database, SYSTEM_TABLE, "NvDriverVersion");
    const char *packed_cuda = named_value(database, SYSTEM_TABLE, "CudaDriverVersion");
    int64_t origin = database_one_integer(
        database, database_select(database, "TARGET_INFO_SESSION_START_TIME", "utcEpochNs", ""));
    char *tool = string_format("Nsight Systems%s%s", version ? " " : "", version ? version : "");
    /* Older exports pack 515.105.01 as 51510501, which leaves only the major version clear. */
    char *release =
        driver && strlen(driver) >= 3 ? string_slice(driver, strchr(driver, '.') ? strlen(driver) : 3) : NULL;
    long packed = packed_cuda ? strtol(packed_cuda, NULL, 10) : 0;
    char *cuda = packed >= 1000 ? string_format("%ld.%ld", packed / 1000, packed % 1000 / 10) : NULL;
    for (size_t i = 0; i < import->process_count; i++) {
        struct run *run = import->processes[i]->run;
        set_fact(run, "tool", tool);
        set_fact(run, "schema", schema);
        set_fact(run, "host", host);
        set_number_fact(run, "origin", origin);
        set_fact(run, "driver", release);
        set_fact(run, "cuda", cuda);
        run->windows = platform && strcasestr(platform, "windows");
    }
    free(tool);
    free(release);
    free(cuda);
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
            import_select(import, process_key(cell_integer(query, 0)), false)) {
            free(import->current->run->command);
            import->current->run->command = string_copy(name);
        }
    }
    free(launched);
}

static bool was_launched_by_mpi(const struct import *import)
{
    const char *program = nsys_setting(import->database, "PROCESS_0:COMMAND");
    return program && string_starts_any(path_base(program), ANY_OF("mpirun", "mpiexec", "srun", "jsrun",
                                                                   "aprun", "orterun", "torchrun"));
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
        if (rank >= 0 && rank <= INT_MAX && import_select(import, process_key(cell_integer(query, 0)), false))
            import->current->run->label.rank = (int)rank;
    }
    if (import->process_count > 1 && (was_launched_by_mpi(import) || ran_side_by_side(import)))
        sink_infer_ranks(import->sink, import->process_count);
}

/*
 * Records carry the process's own CUDA numbers, which CUDA_VISIBLE_DEVICES changes. Each era maps them its
 * own way.
 */
static void read_devices(const struct import *import)
{
    struct database *database = import->database;
    sqlite3_stmt *until_2021 = database_select(
        database, "TARGET_INFO_CUDA_GPU",
        "name, computeCapabilityMajor, computeCapabilityMinor, globalMemorySize, cudaId, deviceId, pid",
        "WHERE coalesce(cudaId, deviceId) = ? AND pid = ?");
    sqlite3_stmt *from_2025 = database_select(database, "TARGET_INFO_CUDA_DEVICE", "gpuId, cudaId, pid",
                                              "WHERE cudaId = ? AND pid = ?");
    sqlite3_stmt *by_id = database_select(database, "TARGET_INFO_GPU", GPU_FACTS ", id, deviceId",
                                          "WHERE coalesce(id, deviceId) = ?");
    sqlite3_stmt *by_number =
        database_select(database, "TARGET_INFO_GPU", GPU_FACTS ", cuDevice", "WHERE cuDevice = ?");
    for (size_t i = 0; i < import->process_count; i++) {
        const struct run *run = import->processes[i]->run;
        for (size_t at = 0; at < run->device_count; at++) {
            int index = run->devices[at].index;
            bool mapped = database_find_pair(database, from_2025, index, run->pid) &&
                          database_find(database, by_id, cell_integer(from_2025, 0));
            sqlite3_stmt *gpu = mapped                                                      ? by_id
                                : database_find_pair(database, until_2021, index, run->pid) ? until_2021
                                : database_find(database, by_number, index)                 ? by_number
                                : database_find(database, by_id, index)                     ? by_id
                                                                                            : NULL;
            if (!gpu)
                continue;
            /* Before 2020.5 the size is in MiB. No GPU has under 16 MiB, or 16 TiB. */
            int64_t memory = cell_integer(gpu, 3);
            describe_device(&run->devices[at], cell_text(gpu, 0), cell_integer(gpu, 1), cell_integer(gpu, 2),
                            memory > 0 && memory < 16 * MIB ? memory * MIB : memory);
        }
    }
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

    read_traits(import);
}
