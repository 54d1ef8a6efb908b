#ifndef UMSCOPE_REPORT_RENDER_CSV_H
#define UMSCOPE_REPORT_RENDER_CSV_H

#include "report/render/table.h"

/* A row of keys, then raw values. An unknown value is an empty cell. */
void csv_render(struct text *out, const struct table *table);
void csv_render_rows(struct text *out, const struct table *table);
/*
 * One cell, cleaned and quoted. Text that a spreadsheet would run as a formula gets an apostrophe in front.
 */
void csv_add_text(struct text *out, const char *text);
/* That apostrophe, or "". */
const char *csv_formula_guard(const char *text);

#endif
