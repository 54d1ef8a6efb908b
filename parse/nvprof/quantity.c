#include "parse/nvprof/quantity.h"

#include <math.h>

/* A size if `kilo` is given, and otherwise a time. If it may be whole pages that were rounded, `step` says to
 * what. */
static inline enum quantity_status read_quantity(struct cell cell, char decimal_mark, int64_t unit,
                                                 int64_t kilo, int64_t *value, double *step)
{
    struct number number;
    enum number_status status = number_read(cell, decimal_mark, &number);
    if (status != NUMBER_OK)
        return status == NUMBER_AMBIGUOUS ? QUANTITY_AMBIGUOUS : QUANTITY_INVALID;
    if (number.negative)
        return QUANTITY_NEGATIVE;
    if (number.suffix.length)
        unit = kilo ? size_unit_bytes(number.suffix, kilo) : time_unit_ns(number.suffix);
    if (!unit)
        return number.suffix.length ? QUANTITY_INVALID : QUANTITY_NO_UNIT;
    if (!number_scale(&number, unit, value))
        return QUANTITY_TOO_LARGE;
    if (step && unit > 1 && *value != nearest_page(*value))
        *step = number_step(&number) * (double)unit;
    return QUANTITY_OK;
}

enum quantity_status quantity_time(struct cell cell, char decimal_mark, int64_t unit, int64_t *ns)
{
    enum quantity_status status = read_quantity(cell, decimal_mark, unit, 0, ns, NULL);
    return status == QUANTITY_OK && *ns >= TIME_LIMIT ? QUANTITY_TOO_LARGE : status;
}

enum quantity_status quantity_size(struct cell cell, char decimal_mark, int64_t unit, int64_t kilo,
                                   int64_t *bytes)
{
    return read_quantity(cell, decimal_mark, unit, kilo, bytes, NULL);
}

int64_t nearest_page(int64_t bytes)
{
    const int64_t page = 4 * KIB;
    return (bytes + page / 2) / page * page;
}

enum quantity_status quantity_pages(struct cell cell, char decimal_mark, int64_t unit, int64_t *bytes)
{
    double step = 0;
    enum quantity_status status = read_quantity(cell, decimal_mark, unit, KIB, bytes, &step);
    if (step > 0 && nearest_page(*bytes) && fabs((double)(nearest_page(*bytes) - *bytes)) <= step / 2 + 1)
        *bytes = nearest_page(*bytes);
    return status;
}

enum line_verdict quantity_verdict(struct reader *reader, enum quantity_status status, const char *column,
                                   struct cell cell)
{
    switch (status) {
    case QUANTITY_OK:
        return LINE_TAKEN;
    case QUANTITY_NEGATIVE:
        return reader_damaged(reader, "its %s is negative (%.*s)", column, CELL_SHOWN(cell));
    case QUANTITY_TOO_LARGE:
        return reader_damaged(reader, "its %s is impossibly large (%.*s)", column, CELL_SHOWN(cell));
    case QUANTITY_AMBIGUOUS:
        return reader_fatal(
            reader,
            "the comma in %s \"%.*s\" may be a decimal mark or may group thousands; save the file "
            "with decimal points and without grouping",
            column, CELL_SHOWN(cell));
    case QUANTITY_NO_UNIT:
        return reader_fatal(reader,
                            "%s \"%.*s\" has no unit, and no units row gives one; restore the row below the "
                            "header, or give --time-unit (ns, us, ms or s) and --size-unit (B, KB, MB or GB)",
                            column, CELL_SHOWN(cell));
    case QUANTITY_OVER_RECORD_LIMIT:
        return reader_fatal(reader, "%s \"%.*s\" is over the limit of 1 TiB for a single record", column,
                            CELL_SHOWN(cell));
    case QUANTITY_INVALID:
        break;
    }
    if (cell_blank(cell))
        return reader_damaged(reader, "it has no %s", column);
    return reader_damaged(reader, "its %s is not a number (%.*s)", column, CELL_SHOWN(cell));
}

bool is_units_row(struct reader *reader, struct cell line)
{
    struct row *row = &reader->row;
    if (reader->header.delimiter)
        row_split_csv(row, line, reader->header.delimiter);
    else
        row_split_aligned(row, line, 1, SIZE_MAX);
    bool has_time = false;
    for (size_t i = 0; i < row->count; i++) {
        struct cell cell = row->cells[i];
        int64_t prefix;
        has_time |= time_unit_ns(cell) != 0;
        if (cell.length > sizeof "bytes/s" && !(i == 0 && number_read_count(cell, '.', &prefix)))
            return false;
        if (i && cell.length && *cell.text >= '0' && *cell.text <= '9')
            return false;
    }
    return has_time;
}

struct cell unit_of_column(const struct reader *reader, size_t column, struct cell line)
{
    if (reader->header.delimiter)
        return row_cell(&reader->row, column);
    /* Their order holds where their places do not. */
    const struct column_forms *forms = &reader->header.forms;
    struct cell rest = cell_trim(line);
    struct cell unit = CELL_EMPTY;
    bool enough = true;
    for (size_t i = 0; i < forms->count; i++) {
        struct cell word = forms->measured >> i & 1 ? cell_take_until(&rest, ' ') : CELL_EMPTY;
        enough &= word.length || !(forms->measured >> i & 1);
        unit = i == column ? word : unit;
    }
    return enough && !rest.length ? unit : header_cell_under(&reader->header, column, line);
}
