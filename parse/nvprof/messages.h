/* What nvprof's warnings and errors mean for the results, and what to do about them. */
#ifndef UMSCOPE_PARSE_NVPROF_MESSAGES_H
#define UMSCOPE_PARSE_NVPROF_MESSAGES_H

#include "parse/log/process.h"
#include "parse/text/cell.h"

/* Raises a note, and keeps the message as the reason in case the process turns out to have no results. */
void message_read(struct log_process *process, int64_t line, bool is_error, struct cell text);
/* The type of a note that messages raise, or NULL. */
const struct note_type *message_note_type(struct cell id);
/* Whether nvprof prints it only for a program that it has not named, so that it is not about the run before.
 */
bool message_starts_a_run(struct cell text);
/* A run with records of the GPU is not the one that nvprof refused that GPU for. */
void message_forget_earlier_refusal(struct log_process *process);

#endif
