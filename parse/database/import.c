#include "parse/database/import.h"

#include "parse/demangle.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    PROCESS_LIMIT = 4096
};

static const struct note_type NOTE_UNKNOWN_RECORDS = {
    "unknown_records", NOTE_READER_LOSS, "Totals leave them out; the profiler may be newer than umscope."};
static const struct note_type NOTE_REVERSED_TIMES = {"reversed_times", NOTE_PROFILER_LOSS,
                                                     "They are treated as having no time."};
static const struct note_type NOTE_NO_GPU_ACTIVITY = {
    "no_gpu_activity", NOTE_INFO, "Either the program ran none, or the profiler could not trace the GPU."};

static struct import_process *begin_process(struct import *import, int64_t key)
{
    if (import->process_count == PROCESS_LIMIT)
        database_fail(import->database, "it has more than the limit of %d processes", PROCESS_LIMIT);
    struct import_process *process = memory_zeroed(1, sizeof *process);
    process->key = key;
    process->run = sink_begin(import->sink, import->format);
    process->run->profiler = import->profiler;
    APPEND(import->processes, import->process_count, import->process_capacity, process);
    return process;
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

uint32_t import_symbol(struct import *import, int64_t id)
{
    uint64_t *name = import_name(import, NAMED_BY_SYMBOL, id);
    if (!*name) {
        const char *symbol = import_string(import, id);
        *name = intern_demangled(&import->current->run->names, symbol ? symbol : "") + 1;
    }
    return (uint32_t)(*name - 1);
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

static void end_process(struct import_process *process)
{
    struct run *run = process->run;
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
    for (size_t i = 0; i < NAME_SOURCE_COUNT; i++)
        key_map_free(&process->names[i]);
    free(process);
}

bool import_end(struct import *import)
{
    import_flush(import);
    struct database *database = import->database;
    /* `umscope record` adds the first table when the program fails. */
    int64_t status = database_one_integer(database, database_select(database, "UMSCOPE_EXIT", "status", ""));
    sqlite3_stmt *synthetic = database_select(database, "UMSCOPE_SYNTHETIC", "text", "");
    const char *reason = database_first_text(database, synthetic);
    for (size_t i = 0; i < import->process_count; i++) {
        struct run *run = import->processes[i]->run;
        if (known(status) && status) {
            set_number_fact(run, "exit status", status);
            notes_add(&run->notes, &NOTE_PROGRAM_FAILED, 1, 0, "the program returned %" PRId64, status);
        }
        run->synthetic = synthetic ? string_copy(reason ? reason : "made-up data") : NULL;
        end_process(import->processes[i]);
    }
    free(import->processes);

    return !database->failed;
}
