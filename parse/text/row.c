#include "parse/text/row.h"

#include <csv.h>
#include <stdlib.h>

static void add_cell(struct row *row, struct cell cell)
{
    APPEND(row->cells, row->count, row->capacity, cell_trim(cell));
}

/* The buffer was sized for the whole line, so earlier cells do not move. */
static void take_field(void *field, size_t length, void *context)
{
    struct row *row = context;
    if (row->count > COLUMN_LIMIT)
        return;
    const char *copy = row->unquoted.data + row->unquoted.length;
    if (length)
        text_add_bytes(&row->unquoted, field, length);
    add_cell(row, (struct cell){copy, length});
}

static void *resize_field(void *field, size_t size)
{
    return memory_resize(field, size, 1);
}

void row_split_csv(struct row *row, struct cell line, char delimiter)
{
    enum {
        FIELD_GROWTH = 4096
    };
    if (!row->parser) {
        row->parser = memory_zeroed(1, sizeof *row->parser);
        /* Not strict: nvprof does not double the quotes inside a name. */
        csv_init(row->parser, 0);
        csv_set_realloc_func(row->parser, resize_field);
        csv_set_blk_size(row->parser, FIELD_GROWTH);
    }
    struct text *unquoted = &row->unquoted;
    unquoted->data = memory_reserve(unquoted->data, &unquoted->capacity, line.length + 2, 1);
    unquoted->length = 0;
    row->count = 0;
    csv_set_delim(row->parser, (unsigned char)delimiter);
    csv_parse(row->parser, line.text, line.length, take_field, NULL, row);
    /* A line feed ends the row unless a quote is open; then it is csv_fini() that gives the last cell. */
    csv_parse(row->parser, "\n", 1, take_field, NULL, row);
    size_t closed = row->count;
    csv_fini(row->parser, take_field, NULL, row);
    row->open_quote = row->count > closed;
    if (row->open_quote)
        row->cells[closed].length -= row->cells[closed].length > 0;
}

static bool gap_at(struct cell line, size_t at, size_t gap)
{
    size_t blanks = 0;
    while (blanks < gap && at + blanks < line.length && line.text[at + blanks] == ' ')
        blanks++;
    return blanks == gap || line.text[at] == '\t';
}

void row_split_aligned(struct row *row, struct cell line, size_t gap, size_t most)
{
    row->count = 0;
    row->open_quote = false;
    for (line = cell_trim(line); line.length && row->count <= COLUMN_LIMIT;) {
        size_t length = row->count + 1 < most ? 0 : line.length;
        while (length < line.length && !gap_at(line, length, gap))
            length++;
        add_cell(row, (struct cell){line.text, length});
        line = cell_trim((struct cell){line.text + length, line.length - length});
    }
}

struct cell row_cell(const struct row *row, size_t index)
{
    return index < row->count ? row->cells[index] : CELL_EMPTY;
}

void row_free(struct row *row)
{
    if (row->parser)
        csv_free(row->parser);
    free(row->parser);
    free(row->cells);
    text_free(&row->unquoted);
    *row = (struct row){0};
}
