/* What lies behind a large change of time. */
#ifndef UMSCOPE_ANALYZE_COMPARISON_MECHANISM_H
#define UMSCOPE_ANALYZE_COMPARISON_MECHANISM_H

#include "analyze/comparison.h"

/* The pair's ratio and reading must have been found. */
enum mechanism mechanism_find(const struct comparison *pair);

#endif
