/* Views of an explanation: the plan, the findings, and the traffic by class, array, kernel and instruction.
 */
#ifndef UMSCOPE_REPORT_EXPLAIN_H
#define UMSCOPE_REPORT_EXPLAIN_H

#include "analyze/analysis.h"
#include "report/render/document.h"
#include "report/render/json.h"

#define EXPLAIN_TOP_FINDINGS 5
#define EXPLAIN_TOP_ROWS 10

/* In the order of --table's choices. */
enum explain_table {
    EXPLAIN_FINDINGS,
    EXPLAIN_CLASSES,
    EXPLAIN_RANGES,
    EXPLAIN_KERNELS,
    EXPLAIN_SITES
};

/* "Demand paging to the GPU" */
const char *finding_title(enum finding_kind kind);

/* A conclusion, then the code, its figures and its caveats. Nothing if there are no findings. */
void plan_describe(struct document *document, const struct explanation *explanation);
/* A conclusion, then the first `limit` findings, each under a sub-heading that carries its focus. */
void findings_describe(struct document *document, const struct explanation *explanation, size_t limit);
/* A conclusion, then tables of at most `limit` rows, then what to collect for the parts that are missing. */
void traffic_describe(struct document *document, const struct explanation *explanation, size_t limit);

/* `limit` applies to ranges, kernels and instructions; all findings are given. */
json_t *explain_json(const struct explanation *explanation, size_t limit);
/* For CSV: every row of one table, for each run. */
struct table *explain_table(const struct analysis *const *analyses, size_t count, enum explain_table which);

#endif
