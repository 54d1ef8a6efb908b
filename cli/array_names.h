/* The --name option, for every command that shows arrays. */
#ifndef UMSCOPE_CLI_ARRAY_NAMES_H
#define UMSCOPE_CLI_ARRAY_NAMES_H

#include "analyze/arrays.h"
#include "cli/arguments.h"

extern const struct option ARRAY_NAME_OPTIONS[];

/* Returns an exit status. The labels point into the arguments; call arrays_free() either way. */
int array_names_read(struct arrays *names, const struct arguments *arguments);

#endif
