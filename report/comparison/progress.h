/* Which findings a change removed, and its saving beside the one that the plan expected. */
#ifndef UMSCOPE_REPORT_COMPARISON_PROGRESS_H
#define UMSCOPE_REPORT_COMPARISON_PROGRESS_H

#include "report/comparison.h"

/* Adds nothing, and sets null, unless progress_of() has something. */
void progress_describe(struct document *document, const struct comparison *pair);
json_t *progress_json(const struct comparison *pair);

#endif
