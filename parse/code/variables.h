/* What a line of C, C++ or CUDA calls the memory that it allocates. If in doubt, there is no name. */
#ifndef UMSCOPE_PARSE_CODE_VARIABLES_H
#define UMSCOPE_PARSE_CODE_VARIABLES_H

#include <stddef.h>

/* How a function passes new memory to its caller. */
enum handover {
    HANDOVER_NONE,
    HANDOVER_RETURNED,
    HANDOVER_BY_POINTER
};

struct named_memory {
    char variable[80]; /* such as `a`, `grid.u` or `rows[i]`; or empty */
    enum handover handover;
};

struct source_text {
    char *text;
    char **lines;
    size_t count;
};

/* Takes the text, and blanks its comments and strings. */
void source_text_split(struct source_text *source, char *text);
void source_text_free(struct source_text *source);

/* For line `number`, from 1, which calls `callee` (or "") and gets the memory from it as `inner` says. */
struct named_memory variable_at(const struct source_text *source, size_t number, const char *callee,
                                enum handover inner);

#endif
