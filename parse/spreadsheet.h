/* A table of the user's own, such as a list of pairs, as editors and spreadsheets save CSV. */
#ifndef UMSCOPE_PARSE_SPREADSHEET_H
#define UMSCOPE_PARSE_SPREADSHEET_H

#include "trace/error.h"
#include "trace/names.h"

enum {
    SPREADSHEET_BYTE_LIMIT = 64 << 20,
    SPREADSHEET_COLUMN_LIMIT = 256
};

struct spreadsheet_row {
    int64_t line;
    size_t first, count; /* in `cells` */
};

/* Starts as {0}. It has no empty rows, and none that start with `#`. */
struct spreadsheet {
    struct spreadsheet_row *rows;
    size_t row_count, row_capacity;
    uint32_t *cells;
    size_t cell_count, cell_capacity;
    struct names texts;
    char delimiter; /* 0 if no line has one */
};

/* Free the result either way. */
bool spreadsheet_read(struct spreadsheet *sheet, const char *path, struct error *error);
/* Trimmed and unquoted; "" past the end of the row. */
const char *spreadsheet_cell(const struct spreadsheet *sheet, size_t row, size_t column);
void spreadsheet_free(struct spreadsheet *sheet);

#endif
