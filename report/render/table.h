/* A table whose columns are described once, for text, Markdown, LaTeX, HTML, CSV and JSON. */
#ifndef UMSCOPE_REPORT_RENDER_TABLE_H
#define UMSCOPE_REPORT_RENDER_TABLE_H

#include "trace/text.h"
#include "trace/units.h"

enum column_type {
    COLUMN_TEXT,        /* table_text, table_textf */
    COLUMN_QUANTITY,    /* table_quantity */
    COLUMN_COUNT,       /* table_integer */
    COLUMN_BYTES,       /* table_integer */
    COLUMN_TIME,        /* table_integer, in ns */
    COLUMN_TIME_CHANGE, /* table_integer, in ns; shown with its sign */
    COLUMN_FLAG,        /* table_integer: 0, 1 or UNKNOWN */
    COLUMN_ADDRESS,     /* table_address */
    COLUMN_RATIO,       /* table_real */
    COLUMN_PERCENT,     /* table_real, as a fraction */
    COLUMN_RATE,        /* table_real, in bytes per ns, which is GB/s */
    COLUMN_REAL,        /* table_real */
};

struct column {
    const char *key;   /* in CSV and JSON, which get raw values; NULL leaves the column out of them */
    const char *title; /* for people, who get rounded values with units; NULL leaves it out likewise */
    enum column_type type;
};

enum cell_state {
    CELL_VALUE,
    CELL_UNKNOWN,
    CELL_BLANK
};

struct table_cell {
    enum cell_state state;
    union {
        int64_t integer;
        uint64_t address;
        double real; /* also of a quantity */
    };
    char *text; /* of text or a quantity */
    char *link; /* or NULL */
};

struct table {
    struct column *columns; /* copied, strings too */
    size_t column_count;
    struct table_cell *cells; /* row by row */
    size_t cell_count, cell_capacity;
    char *caption;      /* what it holds, for where it stands apart from the text; or NULL. It is owned */
    bool ends_in_total; /* the last row sums up the others, and stays last when they are sorted */
};

NEVER_NULL struct table *table_new(const struct column *columns, size_t count);
/* Only before the first cell. */
void table_add_column(struct table *table, struct column column);
void table_free(struct table *table);

/* Each fills the next cell, left to right. NULL, UNKNOWN and NaN read "not recorded", or null. */
void table_text(struct table *table, const char *text);
PRINTF_LIKE(2) void table_textf(struct table *table, const char *format, ...);
/*
 * A number in words of its own, such as "1.33× to 1.94×" or a unit that varies by row. It sorts by `value`.
 * For people only: its column has no key.
 */
PRINTF_LIKE(3) void table_quantity(struct table *table, double value, const char *format, ...);
void table_integer(struct table *table, int64_t value);
void table_real(struct table *table, double value);
void table_address(struct table *table, uint64_t address);
void table_unknown(struct table *table);
/* Does not apply: empty for people, null for programs. */
void table_blank(struct table *table);

/* On a page, the cell filled last leads here. A link is ours, never text from a profile. */
void table_link(struct table *table, const char *link);

/* Leaves a column out of what people see; programs still get it. */
void table_hide_column(struct table *table, size_t column);
/* Hides each column that is blank in every row; with `or_unknown`, each that has no value at all. */
void table_hide_empty_columns(struct table *table, bool or_unknown);

size_t table_rows(const struct table *table);
const struct table_cell *table_cell(const struct table *table, size_t row, size_t column);
bool column_is_real(const struct column *column);
/* For people: cleaned, and shortened to `max_characters`. A long C++ name first loses its namespaces. */
NEVER_NULL char *table_show(const struct table *table, size_t row, size_t column, size_t max_characters);

#endif
