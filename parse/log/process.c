#include "parse/log/process.h"

#include "parse/log/section.h"

#include <stdio.h>
#include <stdlib.h>

static const struct note_type NOTE_EMPTY_PROCESSES = {"empty_processes", NOTE_INFO,
                                                      "Processes without results are not listed as runs."};

static const struct note_type NOTE_UNREAD_PROCESSES = {"unread_processes", NOTE_READER_LOSS,
                                                       "Check whether the file was edited or cut."};

static struct log_process **latest_slot(struct log_processes *processes, int rank, int64_t pid)
{
    const int64_t key[] = {rank, pid};
    size_t known_keys = processes->keys.count;
    uint32_t id = names_intern(&processes->keys, (const char *)key, sizeof key);
    processes->latest =
        memory_reserve(processes->latest, &processes->latest_capacity, id, sizeof(struct log_process *));
    if (id > known_keys)
        processes->latest[id - 1] = NULL;
    return &processes->latest[id - 1];
}

struct log_process *process_new(struct log_processes *processes, int rank, int64_t pid)
{
    struct log_process *process = memory_zeroed(1, sizeof *process);
    process->rank = rank;
    APPEND(processes->items, processes->count, processes->capacity, process);
    process_identify(processes, process, pid);
    return process;
}

void process_identify(struct log_processes *processes, struct log_process *process, int64_t pid)
{
    process->pid = pid;
    *latest_slot(processes, process->rank, pid) = process;
}

struct log_process *process_find(struct log_processes *processes, int rank, int64_t pid)
{
    struct log_process *process = *latest_slot(processes, rank, pid);
    return process ? process : process_new(processes, rank, pid);
}

void process_fail(struct log_process *process, int64_t line, enum failure_weight weight, char *reason)
{
    if (process->failure && weight <= process->failure_weight) {
        free(reason);
        return;
    }
    free(process->failure);
    process->failure = reason;
    process->failure_line = line;
    process->failure_weight = weight;
}

struct run *reader_run(struct reader *reader, const struct log_tool *tool, const char *format, unsigned part,
                       unsigned conflicts)
{
    struct log_process *process = reader->process;
    /* Only nvprof prints the messages that fail or name a process. */
    bool of_another_tool = process->run
                               ? process->tool != tool
                               : tool->profiler == PROFILER_NSYS && (process->command || process->warned);
    if (of_another_tool || (process->run && (process->parts & conflicts) && !process->announced)) {
        process = process_new(reader->processes, reader->rank, UNKNOWN);
        reader->process = reader->current = process;
    }
    if (!process->run) {
        process->run = sink_begin(reader->sink, format);
        process->tool = tool;
    }
    process->parts |= part;
    process->announced = false;
    return process->run;
}

enum line_verdict reader_damaged(struct reader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reader->problem, sizeof reader->problem, format, arguments);
    va_end(arguments);
    return LINE_DAMAGED;
}

static void complete_run(struct log_process *process, const char *synthetic)
{
    struct run *run = process->run;
    run->pid = process->pid;
    run->command = string_copy(process->command);
    run->profiler = process->tool->profiler;
    if (process->rank >= 0)
        run->label.rank = process->rank;
    /* A recording speaks only for itself; any other log is synthetic as a whole. */
    if (process->synthetic || run->profiler != PROFILER_UMSCOPE)
        run->synthetic = string_copy(process->synthetic ? process->synthetic : synthetic);
    notes_merge(&run->notes, &process->notes);
    if (process->tool->finish)
        process->tool->finish(process);
    gaps_apply(&process->gaps, run);
    sink_end(run);
}

/*
 * The loss of every row is the best explanation, then an error, then any other message. True for the first.
 */
static bool explain_emptiness(struct log_process *process)
{
    const struct note *skipped = notes_find(&process->notes, NOTE_SKIPPED_ROW.id);
    if (!skipped)
        skipped = notes_find(&process->notes, NOTE_TRUNCATED.id);
    if (skipped)
        process_fail(process, skipped->first_line, FAILURE_ERROR,
                     string_format("no row of its table can be read: %s", skipped->message));
    if (process->heading != HEADING_NONE)
        process_fail(
            process, 0, FAILURE_REMARK,
            string_copy("no table that umscope knows, or no row, follows nvprof's \"Profiling result\"; "
                        "keep its output whole, with every column"));
    if (process->command)
        process_fail(process, 0, FAILURE_REMARK,
                     string_copy("nvprof started, but the log ends before its results; the job may have been "
                                 "killed, so run it again"));
    return skipped != NULL;
}

bool processes_finish(struct log_processes *processes, struct error *error)
{
    struct run *last = NULL;
    const struct log_process *failed = NULL;
    int64_t empty = 0;
    bool lost = false;
    for (size_t i = 0; i < processes->count; i++) {
        struct log_process *process = processes->items[i];
        if (process->run) {
            complete_run(process, processes->synthetic);
            last = last && last->serial > process->run->serial ? last : process->run;
            continue;
        }
        lost |= explain_emptiness(process);
        empty += process->failure != NULL;
        if (process->failure && (!failed || process->failure_weight > failed->failure_weight))
            failed = process;
    }
    if (last && failed)
        notes_add(&last->notes, lost ? &NOTE_UNREAD_PROCESSES : &NOTE_EMPTY_PROCESSES, empty,
                  failed->failure_line, "another process in this log has no results: %s", failed->failure);
    if (!last && failed)
        error_record(error, failed->failure_line, "%s", failed->failure);
    return last != NULL;
}

void processes_free(struct log_processes *processes)
{
    for (size_t i = 0; i < processes->count; i++) {
        struct log_process *process = processes->items[i];
        free(process->command);
        free(process->synthetic);
        free(process->heading_device);
        free(process->failure);
        notes_free(&process->notes);
        free(process);
    }
    free(processes->items);
    free(processes->latest);
    free(processes->synthetic);
    names_free(&processes->keys);
}
