/* A table laid out for print: one unit a column, numbers aligned on their points, and a width for each
 * column. */
#ifndef UMSCOPE_REPORT_RENDER_SHEET_H
#define UMSCOPE_REPORT_RENDER_SHEET_H

#include "report/render/table.h"

/* In points, of 8 pt Computer Modern: the widest type and narrowest page among the usual two-column styles.
 */
enum {
    SHEET_COLUMN = 229,
    SHEET_PAGE = 469,
    SHEET_GUTTER = 8
};

#define SHEET_UNKNOWN "n/r"

struct sheet_column {
    char *title;
    char *heading; /* the title and any unit, in lines that end in '\n' */
    bool numeric, has_unknown;
    int decimals; /* the most of any cell */
    double width; /* text that is wider wraps */
    char **cells; /* plain text */
};

struct sheet {
    struct sheet_column *columns; /* only those for people */
    size_t column_count, row_count;
    const char *caption; /* the table's */
    double gutter;
    size_t key_count; /* the leading columns that name a row, to repeat where the sheet is split */
};

struct sheet sheet_of(const struct table *table);
void sheet_free(struct sheet *sheet);

double sheet_text_width(const char *text);
int sheet_decimals(const char *number);
/* Of the key columns with those from `first` to before `end`. */
double sheet_width(const struct sheet *sheet, size_t first, size_t end);
/* The end of the columns from `first` on that fit a page beside the keys; always beyond `first`, if any is
 * left. */
size_t sheet_panel_end(const struct sheet *sheet, size_t first);

#endif
