#include "parse/log/section.h"

#include <stdio.h>
#include <stdlib.h>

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

enum line_verdict reader_fatal(struct reader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = string_vformat(format, arguments);
    va_end(arguments);
    error_record(reader->error, reader->line->number, "%s", message);
    free(message);
    return LINE_FATAL;
}
