#include "report/render/csv.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>

const char *csv_formula_guard(const char *text)
{
    char first = text[strspn(text, " ")];
    bool negative_number = *text == '-' && text[1] && !text[1 + strspn(text + 1, "0123456789.")];
    return first && strchr("=+-@", first) && !negative_number ? "'" : "";
}

void csv_add_text(struct text *out, const char *text)
{
    /* Most text needs no cleaning, guard or quotes. */
    size_t plain = 0;
    while (text[plain] >= ' ' && text[plain] <= '~' && text[plain] != ',' && text[plain] != ';' &&
           text[plain] != '"')
        plain++;
    if (!text[plain] && *text != ' ' && !*csv_formula_guard(text)) {
        text_add_bytes(out, text, plain);
        return;
    }
    char *clean = text_clean(text, 0);
    char *cell = *csv_formula_guard(clean) ? string_format("%s%s", csv_formula_guard(clean), clean)
                                           : string_copy(clean);
    size_t length = strlen(cell);
    if (strpbrk(cell, ",;\"") || clean[0] == ' ') {
        size_t size = csv_write(NULL, 0, cell, length);
        char *quoted = memory_resize(NULL, size, 1);
        text_add_bytes(out, quoted, csv_write(quoted, size, cell, length));
        free(quoted);
    } else {
        text_add(out, cell);
    }
    free(cell);
    free(clean);
}

/* A table of a large study has millions, and printf() would take most of the time to write it. */
static void add_integer(struct text *out, int64_t value)
{
    char digits[24];
    char *first = digits + sizeof digits;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do
        *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    if (value < 0)
        *--first = '-';
    text_add_bytes(out, first, (size_t)(digits + sizeof digits - first));
}

static void add_value(struct text *out, const struct column *column, const struct table_cell *cell)
{
    if (cell->state != CELL_VALUE)
        return;
    if (column->type == COLUMN_TEXT)
        csv_add_text(out, cell->text);
    else if (column->type == COLUMN_ADDRESS)
        text_add(out, format_address(cell->address).text);
    else if (column->type == COLUMN_FLAG)
        text_add(out, cell->integer ? "true" : "false");
    else if (column_is_real(column))
        text_addf(out, "%.12g", cell->real);
    else
        add_integer(out, cell->integer);
}

/* Row 0 is the keys. */
static void render_from(struct text *out, const struct table *table, size_t first)
{
    for (size_t row = first; row <= table_rows(table); row++) {
        size_t separators = 0;
        for (size_t i = 0; i < table->column_count; i++) {
            const struct column *column = &table->columns[i];
            if (!column->key)
                continue;
            text_add_bytes(out, ",", separators);
            separators = 1;
            if (row)
                add_value(out, column, table_cell(table, row - 1, i));
            else
                csv_add_text(out, column->key);
        }
        text_add(out, "\n");
    }
}

void csv_render(struct text *out, const struct table *table)
{
    render_from(out, table, 0);
}

void csv_render_rows(struct text *out, const struct table *table)
{
    render_from(out, table, 1);
}
