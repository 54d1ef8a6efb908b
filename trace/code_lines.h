/* A run's code log as the `frame:` and `call:` lines of a recording, which docs/formats.md describes. */
#ifndef UMSCOPE_TRACE_CODE_LINES_H
#define UMSCOPE_TRACE_CODE_LINES_H

#include "trace/run.h"
#include "trace/text.h"

/* Takes one KEY: VALUE line. False if the key is neither of those. */
bool code_line_read(struct run *run, const char *key, size_t key_length, const char *value, size_t length);
/* Adds whole lines, with `shift` added to every time. */
void code_lines_write(const struct run *run, int64_t shift, struct text *lines);

#endif
