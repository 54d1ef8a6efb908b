/* The lines around nvprof's tables: `==PID== ...`, `======== ...` and a few with no prefix. */
#include "parse/nvprof/nvprof.h"

#include <stdlib.h>
#include <string.h>

#define NO_PID_PREFIX "========"

static const struct {
    const char *start;
    enum heading heading;
} HEADINGS[] = {
    {"API calls:", HEADING_API},
    {"Unified Memory profiling result", HEADING_RESULT},
    {"Metric result", HEADING_RESULT},
    {"Event result", HEADING_RESULT},
    {"Trace result", HEADING_RESULT},
    {"NVTX result", HEADING_NVTX},
    {"Range \"", HEADING_NVTX},
    {"OpenACC", HEADING_OTHER},
    {"OpenMP", HEADING_OTHER},
    {"System profiling result", HEADING_OTHER},
    {"PC SAMPLING SUMMARY", HEADING_OTHER},
    {"CPU profiling result", HEADING_OTHER},
};

/* Without the delimiters and quotes that a spreadsheet adds to a line of prose. */
static struct cell unpadded(struct cell text, bool quoted)
{
    while (text.length) {
        const char *end = text.text + text.length;
        if (strchr(",;\t ", end[-1]))
            text.length--;
        else if (text.length > 2 && memcmp(end - 2, "\"\"", 2) == 0 && strchr(",;\t", end[-3]))
            text.length -= 2;
        else
            break;
    }
    text.length -= quoted && text.length && text.text[text.length - 1] == '"';
    return cell_trim(text);
}

/* The prefix need not start the line: scripts and unfinished program output get in front of it. */
static bool find_prefix(struct cell line, int64_t *pid, struct cell *text)
{
    enum {
        MOST_DIGITS = 18
    };
    for (const char *at = line.text; (at = strstr(at, "==")); at++) {
        size_t digits = strspn(at + 2, "0123456789");
        const char *end = NULL;
        if (digits && digits <= MOST_DIGITS && strncmp(at + 2 + digits, "==", 2) == 0)
            end = at + digits + 4;
        else if (string_starts(at, NO_PID_PREFIX " "))
            end = at + strlen(NO_PID_PREFIX);
        if (!end)
            continue;
        *pid = digits ? strtoll(at + 2, NULL, 10) : UNKNOWN;
        *text = unpadded(cell_of(end), at > line.text && at[-1] == '"');
        return true;
    }
    return false;
}

static bool has_results(const struct log_process *process)
{
    return process->heading != HEADING_NONE || process->parts || (process->signs & SIGN_ENDED);
}

static struct log_process *speaker(struct reader *reader, int64_t pid)
{
    struct log_process *current = reader->current;
    if (current && (!known(pid) || current->pid == pid))
        return current;
    /* A recording starts, and nvprof may warn, before the process is named. */
    if (current && !known(current->pid) && !has_results(current)) {
        process_identify(reader->processes, current, pid);
        return current;
    }
    struct log_process *process = process_find(reader->processes, reader->rank, pid);
    if (!current)
        reader->current = process;
    return process;
}

static struct log_process *starting(struct reader *reader, int64_t pid)
{
    struct log_process *process = speaker(reader, pid);
    return has_results(process) ? process_new(reader->processes, reader->rank, pid) : process;
}

/* A table that was pasted without its own `==PID==` lines is named by the next heading below it. */
static struct log_process *continuing(struct reader *reader, int64_t pid)
{
    struct log_process *current = reader->current;
    if (known(pid) && current && !known(current->pid) && current->tool == &NVPROF &&
        !(current->parts & PART_UNIFIED_SUMMARY))
        process_identify(reader->processes, current, pid);
    return speaker(reader, pid);
}

static enum framing read_message(struct reader *reader, int64_t pid, bool is_error, struct cell text)
{
    struct log_process *process = speaker(reader, pid);
    bool after_nsys = process->run && process->tool->profiler == PROFILER_NSYS;
    if (!known(pid) && (after_nsys || (process->run && message_starts_a_run(text))))
        reader->current = process = process_new(reader->processes, reader->rank, UNKNOWN);
    message_read(process, reader->line->number, is_error, text);
    return FRAMING_MESSAGE;
}

static void set_command(struct log_process *process, struct cell command)
{
    free(process->command);
    process->command = command.length ? string_slice(command.text, command.length) : NULL;
}

static enum framing read_banner(struct reader *reader, int64_t pid, struct cell text)
{
    struct log_process *other = reader->current;
    struct log_process *process = starting(reader, pid);
    cell_take_until(&text, ':');
    set_command(process, text);
    process->running = true;
    if (other && other != process && other->running)
        other->concurrent = process->concurrent = true;
    /* Another process may start between a heading and its table. */
    if (!other || !other->announced)
        reader->current = process;
    return FRAMING_MESSAGE;
}

static enum framing announce(struct reader *reader, struct log_process *process, enum heading heading)
{
    reader->current = process;
    process->heading = heading;
    process->heading_line = reader->line->number;
    process->announced = true;
    process->running = false;
    return FRAMING_HEADING;
}

static enum framing read_device_heading(struct reader *reader, struct log_process *process, struct cell text)
{
    cell_store(&process->heading_device, cell_take_until(&text, '"'));
    if (process->heading == HEADING_OTHER)
        return FRAMING_MESSAGE;
    process->signs |= SIGN_PER_GPU;
    return announce(reader, process, process->heading);
}

static enum framing read_prefixed(struct reader *reader, int64_t pid, struct cell text)
{
    if (cell_take_prefix(&text, "umscope:"))
        return recording_read_key(reader, text);
    if (cell_take_prefix(&text, "NVPROF is profiling process"))
        return read_banner(reader, pid, text);
    if (cell_take_prefix(&text, "Profiling result"))
        return announce(reader, starting(reader, pid), HEADING_RESULT);
    if (cell_take_prefix(&text, "Device \""))
        return read_device_heading(reader, speaker(reader, pid), text);
    if (cell_contains(text, "Unified Memory profiling result"))
        continuing(reader, pid)->signs |= SIGN_UNIFIED_ANNOUNCED;
    for (size_t i = 0; i < COUNT_OF(HEADINGS); i++)
        if (cell_take_prefix(&text, HEADINGS[i].start))
            return announce(reader, continuing(reader, pid), HEADINGS[i].heading);
    bool is_error = cell_take_prefix(&text, "Error:");
    if (is_error || cell_take_prefix(&text, "Warning:") || cell_contains(text, "Generated result file:") ||
        cell_contains(text, "will be replayed"))
        return read_message(reader, pid, is_error, text);
    return known(pid) ? FRAMING_MESSAGE : FRAMING_NONE;
}

static enum framing read_absence(struct reader *reader, struct cell text)
{
    struct log_process *process = speaker(reader, UNKNOWN);
    if (cell_contains(text, "in this range"))
        return FRAMING_MESSAGE;
    if (cell_contains(text, "No kernels"))
        process->signs |= SIGN_NO_KERNELS;
    process->announced = false;
    process_fail(
        process, reader->line->number, FAILURE_REMARK,
        string_format("nvprof recorded nothing (\"%.*s\"); check that the program's CUDA calls succeed, "
                      "and that it calls cudaDeviceSynchronize() before it exits",
                      CELL_SHOWN(text)));
    return FRAMING_MESSAGE;
}

enum framing framing_read(struct reader *reader, struct cell line)
{
    int64_t pid = UNKNOWN;
    struct cell text;
    if (find_prefix(line, &pid, &text)) {
        enum framing framing =
            cell_contains(text, "Profiling application:") && !cell_contains(text, "umscope:")
                ? FRAMING_NONE
                : read_prefixed(reader, pid, text);
        if (framing != FRAMING_NONE)
            return framing;
    }
    /* Program output can land between the prefix and this, even with line ends. */
    const char *at = strchr(line.text, ':') ? strcasestr(line.text, "Profiling application:") : NULL;
    if (at) {
        text = unpadded(cell_of(at + strlen("Profiling application:")), *line.text == '"');
        reader->current = starting(reader, pid);
        set_command(reader->current, text);
        return FRAMING_MESSAGE;
    }
    text = cell_trim(line);
    if (cell_take_prefix(&text, "Warning:") && cell_contains(text, "prof") && message_starts_a_run(text))
        return read_message(reader, UNKNOWN, false, text);
    if ((at = strstr(line.text, "No ")) && strstr(at, " were profiled"))
        return read_absence(reader, unpadded(cell_of(at), false));
    return strstr(line.text, "Regs: Number of registers") ? FRAMING_HEADING : FRAMING_NONE;
}
