/* The reasons to doubt a comparison. */
#ifndef UMSCOPE_ANALYZE_COMPARISON_WARNINGS_H
#define UMSCOPE_ANALYZE_COMPARISON_WARNINGS_H

#include "analyze/comparison.h"

/* The last step of making a comparison: it reads all the rest. */
void warnings_find(struct comparison *comparison, const struct comparison_options *options);

/* What follows the program's name in the run's command; NULL if no command is recorded. */
const char *run_arguments(const struct run *run);

#endif
