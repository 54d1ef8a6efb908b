/* Matching a typed word against choices written as "a|b|c". */
#ifndef UMSCOPE_TRACE_SUGGEST_H
#define UMSCOPE_TRACE_SUGGEST_H

#include "trace/memory.h"

/* -1 if the word is not among them. */
int choice_position(const char *choices, const char *word);
/* " Did you mean 'PREFIXchoice'?", or "" if none is close. */
NEVER_NULL char *suggest(const char *prefix, const char *choices, const char *word);

#endif
