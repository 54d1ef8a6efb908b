#include "parse/database/import.h"

#include "parse/demangle.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    NAME_CACHE_BITS = 13,
    PROCESS_LIMIT = 4096,
    TAG_KERNEL = -1,
};

static const struct note_type NOTE_UNKNOWN_RECORDS = {
    "unknown_records", NOTE_READER_LOSS, "Totals leave them out; the profiler may be newer than umscope."};
static const struct note_type NOTE_REVERSED_TIMES = {"reversed_times", NOTE_PROFILER_LOSS,
                                                     "They are treated as having no time."};
static const struct note_type NOTE_NO_GPU_ACTIVITY = {
    "no_gpu_activity", NOTE_INFO, "Either the program ran none, or the profiler could not trace the GPU."};

struct cached_name {
    const struct import_process *process;
    struct name_key key;
    uint32_t name;
};

static struct import_process *begin_process(struct import *import, int64_t key)
{
    if (import->process_count == PROCESS_LIMIT)
        database_fail(import->database, "it has more than the limit of %d processes", PROCESS_LIMIT);
    if (!import->process_count) {
        import->batch = memory_zeroed(SINK_BATCH, sizeof *import->batch);
        import->names = memory_zeroed(1U << NAME_CACHE_BITS, sizeof *import->names);
    }
    struct import_process *process = memory_zeroed(1, sizeof *process);
    process->key = key;
    process->run = sink_begin(import->sink, import->format);
    process->run->profiler = import->profiler;
    import->processes = memory_reserve(import->processes, &import->process_capacity,
                                       import->process_count + 1, sizeof(struct import_process *));
    return import->processes[import->process_count++] = process;
}

bool import_select(struct import *import, int64_t key, bool create)
{
    if (import->current && import->current->key == key)
        return true;
    size_t at = 0;
    while (at < import->process_count && import->processes[at]->key != key)
        at++;
    if (at == import->process_count && !create)
        return false;
    import_flush(import);
    import->current = at < import->process_count ? import->processes[at] : begin_process(import, key);
    return true;
}

void import_flush(struct import *import)
{
    struct database *database = import->database;
    if (import->current && !database->failed)
        database->failed = !sink_events(import->sink, import->current->run, import->batch,
                                        import->batch_count, database->error);
    import->batch_count = 0;
}

void import_table(struct import *import, const struct scan *scan)
{
    scan_table(import->database, scan, import->options, import);
    import_flush(import);
}

const char *import_string(struct import *import, int64_t id)
{
    if (!known(id) || !database_find(import->database, import->strings, id))
        return NULL;
    /* Every row could ask for one huge string. */
    const char *text = cell_text(import->strings, 0);
    database_spend(import->database, (int64_t)strlen(text) / 2);
    return text;
}

uint32_t import_name(struct import *import, struct name_key key,
                     uint32_t (*make)(struct import *import, const int64_t *parts))
{
    const uint64_t golden = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t hash = ((uint64_t)key.tag + (import->current->run->serial << 8)) * golden;
    for (size_t i = 0; i < COUNT_OF(key.parts); i++)
        hash = (hash ^ (uint64_t)key.parts[i]) * golden;
    struct cached_name *cached = &import->names[hash >> (64 - NAME_CACHE_BITS)];
    if (cached->process != import->current || memcmp(&cached->key, &key, sizeof key) != 0)
        *cached = (struct cached_name){import->current, key, make(import, key.parts)};
    return cached->name;
}

static uint32_t make_kernel_name(struct import *import, const int64_t *parts)
{
    const char *symbol = import_string(import, parts[0]);
    return intern_demangled(&import->current->run->names, symbol && *symbol ? symbol : "(unnamed kernel)");
}

const char *import_kernel(struct import *import, const int64_t *cells, int64_t name_id)
{
    struct event event = import_gpu_event(import, EVENT_KERNEL, cells);
    event.name = import_name(import, (struct name_key){TAG_KERNEL, {name_id}}, make_kernel_name);
    return import_span(import, &event, cells[START], cells[END]);
}

unsigned import_device(struct import *import, int64_t index)
{
    if ((uint64_t)index >= DEVICE_LIMIT)
        return DEVICE_NONE;
    struct import_process *process = import->current;
    if (!process->devices[index])
        process->devices[index] = (uint8_t)run_add_device(process->run, "", 0, (int)index);
    return process->devices[index];
}

unsigned import_peer(struct import *import, int64_t device, int64_t source, int64_t target)
{
    return source == target ? DEVICE_NONE : import_device(import, target == device ? source : target);
}

struct event import_gpu_event(struct import *import, enum event_kind kind, const int64_t *cells)
{
    return (struct event){.kind = kind,
                          .device = import_device(import, cells[DEVICE]),
                          .context = (uint32_t)or_zero(cells[CONTEXT]),
                          .stream = (uint32_t)or_zero(cells[STREAM])};
}

bool explicit_copy_kind(int64_t number, enum event_kind *kind)
{
    /* HtoD, DtoH, HtoA, AtoH, AtoA, AtoD, DtoA, DtoD, HtoH and PtoP, from 1. A is a CUDA array. */
    static const enum event_kind KINDS[] = {
        EVENT_COPY_HTOD, EVENT_COPY_DTOH, EVENT_COPY_HTOD, EVENT_COPY_DTOH, EVENT_COPY_DTOD,
        EVENT_COPY_DTOD, EVENT_COPY_DTOD, EVENT_COPY_DTOD, EVENT_COPY_HTOH, EVENT_COPY_DTOD};
    if (number < 1 || number > (int64_t)COUNT_OF(KINDS))
        return false;
    *kind = KINDS[number - 1];
    return true;
}

enum memory_kind memory_kind_of(int64_t number)
{
    static const enum memory_kind KINDS[] = {MEMORY_UNKNOWN, MEMORY_PAGEABLE, MEMORY_PINNED, MEMORY_DEVICE,
                                             MEMORY_ARRAY,   MEMORY_MANAGED,  MEMORY_DEVICE, MEMORY_MANAGED};
    return KINDS[enumerator(number, COUNT_OF(KINDS))];
}

static const char *add_event(struct import *import, const struct event *event)
{
    const char *problem = event_problem(event);
    if (problem)
        return problem;
    if (event_is(event, KINDS_MIGRATION))
        import->current->causes |= 1U << event->cause;
    import->current->access_types |= event->access != ACCESS_UNKNOWN;
    import->batch[import->batch_count++] = *event;
    if (import->batch_count == SINK_BATCH)
        import_flush(import);
    return NULL;
}

const char *import_span(struct import *import, struct event *event, int64_t start, int64_t end)
{
    /*
     * On a clock that counts from 1970, no real time is zero. On one that starts with the session, one may
     * be.
     */
    bool stamped_zero = import->origin ? !start || !end : !end && start >= 0;
    if (stamped_zero || end < start) {
        if (!stamped_zero)
            notes_add(&import->current->run->notes, &NOTE_REVERSED_TIMES, 1, 0,
                      "a record (%s) ends before it starts", event_kind_title(event->kind));
        event->untimed = true;
    } else if (__builtin_sub_overflow(start, import->origin, &event->start) ||
               __builtin_sub_overflow(end, start, &event->duration)) {
        event->start = TIME_LIMIT;
        event->duration = 0;
    }
    return add_event(import, event);
}

const char *import_instant(struct import *import, struct event *event, int64_t time)
{
    return import_span(import, event, time, time);
}

const char *import_unknown_kind(struct import *import, const char *what, int64_t number)
{
    notes_add(&import->current->run->notes, &NOTE_UNKNOWN_RECORDS, 1, 0,
              "skipped %s of unknown kind %" PRId64, what, number);
    return NULL;
}

bool run_allocates_only_explicitly(const struct run *run)
{
    const struct names *names = &run->names;
    bool explicit = names_find(names, "cudaMalloc") || names_find(names, "cuMemAlloc") ||
                    names_find(names, "cudaMallocPitch") || names_find(names, "cudaMalloc3D") ||
                    names_find(names, "cudaMallocAsync") || names_find(names, "cuMemAllocAsync");
    return explicit && !names_find(names, "cudaMallocManaged") && !names_find(names, "cuMemAllocManaged");
}

void describe_device(struct device *device, const char *name, int64_t major, int64_t minor,
                     int64_t memory_bytes)
{
    free(device->name);
    device->name = string_copy(name ? name : "");
    if (major > 0 && major < 100 && minor >= 0 && minor < 10)
        device->compute_capability = (int)(10 * major + minor);
    device->memory_bytes = memory_bytes > 0 ? memory_bytes : UNKNOWN;
}

void set_number_fact(struct run *run, const char *key, int64_t value)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRId64, value);
    if (known(value))
        run_set_fact(run, key, text);
}

static void end_process(const struct import_process *process, const char *synthetic)
{
    struct run *run = process->run;
    run->synthetic = string_copy(synthetic);
    run->details |= DETAIL_TIMELINE;
    if (run->recorded & KINDS_UM && !process->no_addresses)
        run->details |= DETAIL_ADDRESSES;
    if (run->recorded & KINDS_MIGRATION && process->causes != 1U << CAUSE_UNKNOWN)
        run->details |= DETAIL_CAUSES;
    if (process->access_types)
        run->details |= DETAIL_ACCESS_TYPES;
    if (!(run->recorded & KINDS_GPU_ACTIVITY))
        notes_add(&run->notes, &NOTE_NO_GPU_ACTIVITY, 1, 0, "the profile has no kernels or copies");
    sink_end(run);
}

static char *read_synthetic(struct database *database)
{
    sqlite3_stmt *query = database_select(database, "UMSCOPE_SYNTHETIC", "text", "");
    const char *text = database_next(database, query) ? cell_text(query, 0) : "";
    char *reason = query ? string_copy(*text ? text : "made-up data") : NULL;
    sqlite3_finalize(query);
    return reason;
}

/* `umscope record` adds this table when the program fails. */
static void read_exit_status(const struct import *import)
{
    int64_t status = database_one_integer(import->database,
                                          database_select(import->database, "UMSCOPE_EXIT", "status", ""));
    for (size_t i = 0; known(status) && status && i < import->process_count; i++) {
        struct run *run = import->processes[i]->run;
        set_number_fact(run, "exit status", status);
        notes_add(&run->notes, &NOTE_PROGRAM_FAILED, 1, 0, "the program returned %" PRId64, status);
    }
}

bool import_end(struct import *import)
{
    import_flush(import);
    read_exit_status(import);
    char *synthetic = read_synthetic(import->database);
    for (size_t i = 0; i < import->process_count; i++) {
        end_process(import->processes[i], synthetic);
        free(import->processes[i]);
    }
    free(synthetic);
    free(import->processes);
    free(import->batch);
    free(import->names);
    sqlite3_finalize(import->strings);
    return !import->database->failed;
}
