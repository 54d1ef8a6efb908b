/* The standard output of readelf, addr2line or objdump, a line at a time. */
#ifndef UMSCOPE_PARSE_CODE_BINUTILS_H
#define UMSCOPE_PARSE_CODE_BINUTILS_H

#include "trace/error.h"

#include <stdio.h>

struct tool_answer {
    FILE *file;
    char *line; /* without its end */
    size_t capacity;
};

/* Free the answer whatever the result. */
bool tool_ask(struct tool_answer *answer, const char *const *arguments, struct error *error);
bool tool_next_line(struct tool_answer *answer);
void tool_answer_free(struct tool_answer *answer);

#endif
