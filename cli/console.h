/* Standard error: messages and progress. Text from profiles is cleaned on the way out. */
#ifndef UMSCOPE_CLI_CONSOLE_H
#define UMSCOPE_CLI_CONSOLE_H

#include "cli/arguments.h"
#include "report/render/document.h"

/* "umscope: MESSAGE" */
PRINTF_LIKE(1) void say(const char *format, ...);
/* The result comes first: these notes wait until the command has ended. Frees the document. */
void say_afterwards(struct document *notes);
void say_what_waits(void);

/* These say their message and return STATUS_UNUSABLE. */
PRINTF_LIKE(1) int refuse(const char *format, ...);
/* "umscope: PATH:LINE: MESSAGE"; the path may be NULL. */
int refuse_error(const char *path, const struct error *error);
/* Also points to the command's --help. */
PRINTF_LIKE(2) int refuse_usage(const struct arguments *arguments, const char *format, ...);

/*
 * Names the step under way. On a terminal it shows, with the time taken and any share done, once the command
 * has run for a second. NULL removes it, as does any output. Both are safe on any thread.
 */
void progress_step(const char *step);
void progress_update(int64_t done, int64_t total);
/* Erases the line for good, as the process dies of a signal. It gives up if another thread is printing. */
void progress_abandon(void);

#endif
