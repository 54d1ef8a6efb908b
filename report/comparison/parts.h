/* What a comparison's text and JSON share. */
#ifndef UMSCOPE_REPORT_COMPARISON_PARTS_H
#define UMSCOPE_REPORT_COMPARISON_PARTS_H

#include "report/comparison.h"

NEVER_NULL struct table *comparison_parts_table(const struct comparison *pair);
NEVER_NULL struct table *comparison_bytes_table(const struct comparison *pair);
NEVER_NULL struct table *comparison_transfers_table(const struct comparison *pair);
NEVER_NULL struct table *comparison_gpu_table(const struct comparison *pair);
NEVER_NULL struct table *comparison_kernel_table(const struct comparison *pair, size_t most);

/* Which findings a change removed, and its saving beside the plan's. Nothing, or null, if there is none. */
void progress_describe(struct document *document, const struct comparison *pair);
json_t *progress_json(const struct comparison *pair);

#endif
