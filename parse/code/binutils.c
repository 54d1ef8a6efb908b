#include "parse/code/binutils.h"

#include "os/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

bool tool_ask(struct tool_answer *answer, const char *const *arguments, struct error *error)
{
    /* The second keeps binutils from asking a server for debugging information. */
    static const char *const ENVIRONMENT[] = {"LC_ALL=C", "DEBUGINFOD_URLS=", NULL};
    *answer = (struct tool_answer){.file = tmpfile()};
    if (!answer->file)
        return error_set(error, "no temporary file can be made: %s", strerror(errno));
    struct process tool = {
        .arguments = arguments, .environment = ENVIRONMENT, .capture = true, .answer = answer->file};
    struct process_result ended = {0};
    int failure = process_run(&tool, &ended);
    free(ended.output);
    rewind(answer->file);
    if (failure)
        return error_set(error, "%s cannot be run (install binutils): %s", *arguments, strerror(failure));
    return !ended.status || error_set(error, "%s cannot read it as an executable or a library", *arguments);
}

bool tool_next_line(struct tool_answer *answer)
{
    if (getline(&answer->line, &answer->capacity, answer->file) < 0)
        return false;
    answer->line[strcspn(answer->line, "\n")] = '\0';
    return true;
}

void tool_answer_free(struct tool_answer *answer)
{
    if (answer->file)
        fclose(answer->file);
    free(answer->line);
}
