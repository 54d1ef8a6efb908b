/* Times and sizes in nvprof's cells. A value's own suffix counts before the unit of its column. */
#ifndef UMSCOPE_PARSE_NVPROF_QUANTITY_H
#define UMSCOPE_PARSE_NVPROF_QUANTITY_H

#include "parse/log/section.h"

enum quantity_status {
    QUANTITY_OK,
    QUANTITY_INVALID,
    QUANTITY_NEGATIVE,
    QUANTITY_TOO_LARGE,
    QUANTITY_AMBIGUOUS,
    QUANTITY_NO_UNIT,
    QUANTITY_OVER_RECORD_LIMIT,
};

/* `unit` is the column's, in ns or bytes, or 0 if it has none. */
enum quantity_status quantity_time(struct cell cell, char decimal_mark, int64_t unit, int64_t *ns);
enum quantity_status quantity_size(struct cell cell, char decimal_mark, int64_t unit, int64_t kilo,
                                   int64_t *bytes);
/* The nearest multiple of the smallest page. */
int64_t nearest_page(int64_t bytes);
/* Unified Memory moves whole pages, so this undoes the rounding of `0.996094MB`. */
enum quantity_status quantity_pages(struct cell cell, char decimal_mark, int64_t unit, int64_t *bytes);

/*
 * What a bad cell means for its row: skipped where the row is at fault, fatal where a guess would be needed.
 */
enum line_verdict quantity_verdict(struct reader *reader, enum quantity_status status, const char *column,
                                   struct cell cell);

/* Splits the line into reader->row. A units row has only units and blanks, after any number that a script put
 * in front. */
bool is_units_row(struct reader *reader, struct cell line);
/* The unit under a column, if reader->row is the units row and `line` its text. */
struct cell unit_of_column(const struct reader *reader, size_t column, struct cell line);

#endif
