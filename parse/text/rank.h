/* The prefixes of `mpirun --tag-output`, `mpiexec -l` and `srun -l`. The text ends in a control character. */
#ifndef UMSCOPE_PARSE_TEXT_RANK_H
#define UMSCOPE_PARSE_TEXT_RANK_H

#include "trace/text.h"

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

enum {
    NO_RANK = -1,
    RANK_DIGIT_LIMIT = 6
};

/* What follows the digits, or NULL without any. */
static inline const char *rank_after_digits(const char *text, int *rank)
{
    const char *at = text;
    for (*rank = 0; *at >= '0' && *at <= '9' && at < text + RANK_DIGIT_LIMIT; at++)
        *rank = *rank * 10 + (*at - '0');
    return at > text ? at : NULL;
}

/* What follows Open MPI's `[1,0]<stderr>:`, or from version 5 `[job@1,0]<stderr>: `; or NULL. */
static inline const char *rank_after_tag(const char *text, int *rank)
{
    bool named_job = false;
    const char *at = text + 1;
    for (; (signed char)*at > ' ' && *at != ',' && *at != '[' && *at != ']'; at++)
        named_job |= *at == '@';
    if (*at != ',' || !(at = rank_after_digits(at + 1, rank)) || *at != ']' ||
        (!string_starts(at, "]<stderr>:") && !string_starts(at, "]<stdout>:")))
        return NULL;
    at += strlen("]<stderr>:");
    return at + (named_job && *at == ' ');
}

/* What follows the prefix that starts a line. Without one that is the line, and the rank is NO_RANK. */
static inline const char *rank_skip(const char *line, int *rank)
{
    bool bracketed = *line == '[';
    const char *at = bracketed ? rank_after_tag(line, rank) : NULL;
    if (at)
        return at;
    for (at = line + bracketed; !bracketed && *at == ' ';)
        at++;
    at = rank_after_digits(at, rank);
    if (at && *at == (bracketed ? ']' : ':') && (at[1] == ' ' || !at[1]))
        return at + 1 + (at[1] == ' ');
    *rank = NO_RANK;
    return line;
}

#endif
