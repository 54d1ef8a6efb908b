/* The regression gate's verdict, its budgets, and what changed. */
#ifndef UMSCOPE_REPORT_GATE_H
#define UMSCOPE_REPORT_GATE_H

#include "analyze/gate.h"
#include "report/identity.h"

/* Worst first. Without `details`, many pairs become a table, followed by the first few regressions. */
void check_describe(struct document *document, const struct check *check, bool details);
json_t *check_json(const struct check *check);
/* A row for each budget of each pair, for CSV. */
NEVER_NULL struct table *check_table(const struct check *check);

struct worded_doubts {
    struct {
        const char *id;
        char *message;
    } items[2 * WARNING_KIND_COUNT + BUDGET_COUNT];
    size_t count;
};

/* Why a gate cannot decide, and what to do about it: its doubts, then the lines that could not be judged. */
struct worded_doubts doubts_word(const struct gate *gate);
void doubts_free(struct worded_doubts *doubts);

#endif
