/* The regression gate's verdict, its budgets, and what changed. */
#ifndef UMSCOPE_REPORT_GATE_H
#define UMSCOPE_REPORT_GATE_H

#include "analyze/gate.h"
#include "report/identity.h"

/* Worst first. Without `details`, many pairs become a table, followed by the first few regressions. */
void gates_describe(struct document *document, const struct gate *gates, size_t count, bool details);
json_t *gate_json(const struct gate *gate);
/* A row for each budget of each pair, for CSV. */
NEVER_NULL struct table *gate_table(const struct gate *gates, size_t count);

#endif
