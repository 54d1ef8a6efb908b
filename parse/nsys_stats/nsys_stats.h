/* The reports of `nsys stats`, as text, CSV or boxed tables. Columns carry their units: "Total Time (ns)". */
#ifndef UMSCOPE_PARSE_NSYS_STATS_NSYS_STATS_H
#define UMSCOPE_PARSE_NSYS_STATS_NSYS_STATS_H

#include "parse/log/section.h"

extern const struct section NSYS_SUMMARY;
extern const struct section NSYS_UNIFIED_SUMMARY;
extern const struct section NSYS_TRACE;

/* Whether the line is the title of the summary of kernels. */
bool nsys_title_names_kernels(struct cell title);

#endif
