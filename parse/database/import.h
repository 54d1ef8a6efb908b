/* What the nvprof and Nsight Systems readers share: turning rows into the events of one or more processes. */
#ifndef UMSCOPE_PARSE_DATABASE_IMPORT_H
#define UMSCOPE_PARSE_DATABASE_IMPORT_H

#include "parse/database/scan.h"

/* Both tools name their tables after CUPTI's kinds of record. */
#define ACTIVITY(kind) "CUPTI_ACTIVITY_KIND_" kind

/* Scans of spans start with these two columns. */
enum {
    START,
    END
};

enum name_source {
    NAMED_BY_SYMBOL,
    NAMED_BY_CALL,
    NAMED_BY_DRIVER_CALL,
    NAMED_BY_SITE,
    NAME_SOURCE_COUNT
};

/* A profiled process, while it is being read. */
struct import_process {
    struct run *run;
    int64_t key;                     /* how the file knows it */
    uint8_t devices[DEVICE_LIMIT];   /* processors by CUDA's number; DEVICE_NONE until first used */
    unsigned causes;                 /* a bit for each cause that a migration had */
    bool access_types, no_addresses; /* whether some record had an access type, or lacked its address */
    struct key_map names[NAME_SOURCE_COUNT];
};

struct import {
    struct database *database;
    const struct read_options *options;
    struct sink *sink;
    const char *format;
    enum profiler profiler;
    sqlite3_stmt *strings; /* the text for an id; the reader prepares it */
    int64_t origin;        /* subtracted from every time */

    struct import_process **processes;
    size_t process_count, process_capacity;
    struct import_process *current; /* whose events the functions below make */

    struct event batch[SINK_BATCH];
    size_t batch_count;
};

/* Makes the process current. If it is new, `create` begins its run; otherwise the result is false. */
bool import_select(struct import *import, int64_t key, bool create);
/* Runs a scan whose rows get the import as their context. */
void import_table(struct import *import, const struct scan *scan);

/* Valid until the next call. NULL if the id is unknown or not in the table. */
const char *import_string(struct import *import, int64_t id);
/* Where the current process keeps one more than the name for this number. The caller must replace a 0. */
static inline uint64_t *import_name(const struct import *import, enum name_source source, int64_t number)
{
    return key_map_put(&import->current->names[source], (uint64_t)number);
}

/* The string of this id as a name, demangled; NAME_NONE if there is none. */
uint32_t import_symbol(struct import *import, int64_t id);
/* The processor for a CUDA device number; DEVICE_NONE for a number that no GPU has. */
unsigned import_device(struct import *import, int64_t index);

/* An optional cell as one of `count` enumerators, of which 0 means unknown. */
static inline unsigned enumerator(int64_t cell, unsigned count)
{
    return (uint64_t)cell < count ? (unsigned)cell : 0;
}

/* An optional cell for a field in which 0 means unknown. */
static inline uint64_t or_zero(int64_t cell)
{
    return known(cell) ? (uint64_t)cell : 0;
}

/* Times an event and adds it to the current process. Returns why it cannot be used, or NULL. */
const char *import_span(struct import *import, struct event *event, int64_t start, int64_t end);

/* Counts a row whose kind is a number that we do not know. */
const char *import_unknown_kind(struct import *import, const char *what, int64_t number);
/* Sends the waiting events to the sink. import_table does this itself. */
void import_flush(struct import *import);

/*
 * Whether the API calls show a program that allocated GPU memory and none of it managed. Neither tool says
 * whether it could trace Unified Memory, so only then does the lack of such records mean zero.
 */
bool run_allocates_only_explicitly(const struct run *run);
/* Both leave out what is unknown or absurd. */
void describe_device(struct device *device, const char *name, int64_t major, int64_t minor,
                     int64_t memory_bytes);
void set_number_fact(struct run *run, const char *key, int64_t value);
/* Sets what follows from the events, ends the runs and frees the import. False if the database failed. */
bool import_end(struct import *import);

/* A global id packs a machine, a process and a thread: 16, 24 and 24 bits. Without one, as in nvprof's, the
 * key is 0. */
static inline int64_t process_key(int64_t global_id)
{
    return (int64_t)(or_zero(global_id) >> 24);
}

/* The rows of the tables that both tools have, in activity.c. Each scan adds to these columns what its
 * comment says. */
#define GPU_COLUMNS "start", "end", "deviceId?", "contextId?", "streamId?", "globalPid?"
#define COPY_COLUMNS GPU_COLUMNS, "bytes", "copyKind", "srcKind?", "dstKind?", "srcDeviceId?", "dstDeviceId?"
#define MEMORY_COLUMNS "address", "bytes", "deviceId?", "globalPid?"
/* GPU_COLUMNS, a name, and if that is optional another. */
const char *import_kernel(void *context, const int64_t *cells);
/* COPY_COLUMNS, and for nsys a migration's cause and address. */
const char *import_copy(void *context, const int64_t *cells);
/* GPU_COLUMNS, bytes and the kind of memory. */
const char *import_memset(void *import, const int64_t *cells);
/* MEMORY_COLUMNS, the kind of memory, the time and the operation. */
const char *import_memory_operation(void *import, const int64_t *cells);
/* MEMORY_COLUMNS, the kind of memory, and the times at which it was allocated and freed. */
const char *import_lifetime(void *import, const int64_t *cells);

/* The readers begin the runs and add every kind of record. Each of nvprof's databases holds one process. */
void import_nvprof(struct import *import);
void import_nsys(struct import *import);
/* These fill the runs' code logs, once their records have been read. */
void nvprof_read_sites(struct import *import);
void nsys_read_sites(struct import *import);
/* nvprof names an API call only by its CUPTI callback number. NULL for one that is not known. */
const char *callback_name(bool driver, int64_t callback);

#endif
