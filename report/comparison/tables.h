/* The tables that a comparison's text and JSON share. */
#ifndef UMSCOPE_REPORT_COMPARISON_TABLES_H
#define UMSCOPE_REPORT_COMPARISON_TABLES_H

#include "analyze/comparison.h"
#include "report/render/table.h"

NEVER_NULL struct table *comparison_parts_table(const struct comparison *pair);
NEVER_NULL struct table *comparison_bytes_table(const struct comparison *pair);
NEVER_NULL struct table *comparison_transfers_table(const struct comparison *pair);
NEVER_NULL struct table *comparison_gpu_table(const struct comparison *pair);
NEVER_NULL struct table *comparison_kernel_table(const struct comparison *pair, size_t most);

#endif
