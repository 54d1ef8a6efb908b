/* The study's table as it is printed: a row a run, with its factors and measures. */
#ifndef UMSCOPE_REPORT_RUNS_H
#define UMSCOPE_REPORT_RUNS_H

#include "analyze/run_table.h"
#include "report/render/document.h"
#include "report/render/json.h"

struct runs_view {
    const struct run_table *table;
    const size_t *metrics; /* NULL for all of them, or for people the main ones */
    size_t metric_count;
};

enum column_type metric_column_type(size_t metric);

/* The first `most` rows, with what must be said of them. */
void runs_describe(struct document *document, const struct runs_view *view, size_t most);
/* For programs. A study may be too large to hold as text, so these give a part at a time. */
NEVER_NULL struct table *runs_table(const struct runs_view *view, size_t first, size_t count);
json_t *runs_row_json(const struct runs_view *view, size_t index);

/* For --dry-run: the factors, and the files of the first `most` runs. */
void grouping_describe(struct document *document, const struct run_table *runs, size_t most);

#endif
