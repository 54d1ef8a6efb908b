/* One chapter of the report: conclusion, findings and ledger, figures, explorer, tables. */
#ifndef UMSCOPE_REPORT_HTML_CHAPTER_H
#define UMSCOPE_REPORT_HTML_CHAPTER_H

#include "report/html/draft.h"

NEVER_NULL struct table *contents_table(void);
/* Fails only if a run cannot be borrowed. */
bool chapter_write(struct report *report, size_t index, struct document *conclusion, struct draft *body);

#endif
