/* The steps of comparison_make() that have files of their own, in its order. */
#ifndef UMSCOPE_ANALYZE_COMPARISON_STEPS_H
#define UMSCOPE_ANALYZE_COMPARISON_STEPS_H

#include "analyze/comparison/side.h"

/* Names that are equal but for blanks match; the rest are pooled and matched by their bare names. */
void kernels_compare(struct comparison *comparison);
NEVER_NULL char *kernel_without_blanks(const char *name);
/* What lies behind a large change of time. */
enum mechanism mechanism_find(const struct comparison *pair);
/*
 * Kernels match by name, blanks aside; then by a bare name that only one kernel of each side has; and if each
 * side has a single kernel, whatever their names.
 */
void counters_compare(struct comparison *comparison);
void warnings_find(struct comparison *comparison, const struct comparison_options *options);

#endif
