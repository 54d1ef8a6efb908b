#include "report/render/table.h"

#include <assert.h>
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct table *table_new(const struct column *columns, size_t count)
{
    struct table *table = memory_zeroed(1, sizeof *table);
    for (size_t i = 0; i < count; i++)
        table_add_column(table, columns[i]);
    return table;
}

void table_add_column(struct table *table, struct column column)
{
    assert(!table->cell_count && !(column.type == COLUMN_QUANTITY && column.key));
    table->columns = memory_resize(table->columns, table->column_count + 1, sizeof column);
    table->columns[table->column_count++] =
        (struct column){string_copy(column.key), string_copy(column.title), column.type};
}

void table_free(struct table *table)
{
    if (!table)
        return;
    for (size_t i = 0; i < table->cell_count; i++) {
        free(table->cells[i].text);
        free(table->cells[i].link);
    }
    for (size_t i = 0; i < table->column_count; i++) {
        free((void *)table->columns[i].key);
        free((void *)table->columns[i].title);
    }
    free(table->caption);
    free(table->columns);
    free(table->cells);
    free(table);
}

bool column_is_real(const struct column *column)
{
    return column->type >= COLUMN_RATIO;
}

/* The range of column types guards against a row that has slipped by a cell. */
static struct table_cell *next_cell(struct table *table, enum column_type first, enum column_type last,
                                    bool has_value)
{
    assert(table->column_count);
    enum column_type type = table->columns[table->cell_count % table->column_count].type;
    assert(type >= first && type <= last);
    (void)type, (void)first, (void)last;
    APPEND(table->cells, table->cell_count, table->cell_capacity,
           (struct table_cell){.state = has_value ? CELL_VALUE : CELL_UNKNOWN});
    return &table->cells[table->cell_count - 1];
}

void table_text(struct table *table, const char *text)
{
    next_cell(table, COLUMN_TEXT, COLUMN_TEXT, text != NULL)->text = string_copy(text);
}

void table_textf(struct table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    next_cell(table, COLUMN_TEXT, COLUMN_TEXT, true)->text = string_vformat(format, arguments);
    va_end(arguments);
}

void table_quantity(struct table *table, double value, const char *format, ...)
{
    struct table_cell *cell = next_cell(table, COLUMN_QUANTITY, COLUMN_QUANTITY, true);
    cell->real = value;
    va_list arguments;
    va_start(arguments, format);
    cell->text = string_vformat(format, arguments);
    va_end(arguments);
}

void table_integer(struct table *table, int64_t value)
{
    next_cell(table, COLUMN_COUNT, COLUMN_FLAG, known(value))->integer = value;
}

void table_real(struct table *table, double value)
{
    next_cell(table, COLUMN_RATIO, COLUMN_REAL, isfinite(value))->real = value;
}

void table_address(struct table *table, uint64_t address)
{
    next_cell(table, COLUMN_ADDRESS, COLUMN_ADDRESS, true)->address = address;
}

void table_unknown(struct table *table)
{
    next_cell(table, COLUMN_TEXT, COLUMN_REAL, false);
}

void table_blank(struct table *table)
{
    next_cell(table, COLUMN_TEXT, COLUMN_REAL, false)->state = CELL_BLANK;
}

void table_link(struct table *table, const char *link)
{
    table->cells[table->cell_count - 1].link = string_copy(link);
}

size_t table_rows(const struct table *table)
{
    assert(table->column_count && table->cell_count % table->column_count == 0);
    return table->cell_count / table->column_count;
}

const struct table_cell *table_cell(const struct table *table, size_t row, size_t column)
{
    return &table->cells[row * table->column_count + column];
}

void table_hide_column(struct table *table, size_t column)
{
    free((void *)table->columns[column].title);
    table->columns[column].title = NULL;
}

static bool is_empty(const struct table_cell *cell, enum column_type type, bool or_unknown)
{
    if (cell->state == CELL_VALUE)
        return type == COLUMN_TEXT && !*cell->text;
    return cell->state == CELL_BLANK || or_unknown;
}

void table_hide_empty_columns(struct table *table, bool or_unknown)
{
    for (size_t column = 0; column < table->column_count; column++) {
        bool empty = true;
        for (size_t row = 0; empty && row < table_rows(table); row++)
            empty = is_empty(table_cell(table, row, column), table->columns[column].type, or_unknown);
        if (empty)
            table_hide_column(table, column);
    }
}

/* Kernels of Thrust or Kokkos share so long a prefix that cutting them at the end leaves them all alike. */
static char *without_namespaces(const char *name)
{
    char *result = string_copy(name);
    size_t length = 0;
    size_t word = 0; /* where the last identifier of the result starts */
    for (const char *at = name + (strncmp(name, "void ", 5) == 0 ? 5 : 0); *at; at++) {
        if (at[0] == ':' && at[1] == ':' && word < length) {
            length = word;
            at++;
            continue;
        }
        result[length++] = *at;
        if (!isalnum((unsigned char)*at) && *at != '_')
            word = length;
    }
    result[length] = '\0';
    return result;
}

static char *show_text(const char *text, size_t max_characters)
{
    if (!max_characters || strlen(text) <= max_characters || !strstr(text, "::"))
        return text_clean(text, max_characters);
    char *bare = without_namespaces(text);
    char *shown = text_clean(bare, max_characters);
    free(bare);
    return shown;
}

static struct formatted show_number(const struct table_cell *cell, enum column_type type)
{
    switch (type) {
    case COLUMN_BYTES:
        return format_bytes(cell->integer);
    case COLUMN_TIME:
        return format_time(cell->integer);
    case COLUMN_TIME_CHANGE:
        return format_time_change(cell->integer);
    case COLUMN_FLAG:
        return cell->integer ? (struct formatted){"yes"} : (struct formatted){"no"};
    case COLUMN_ADDRESS:
        return format_address(cell->address);
    case COLUMN_RATIO:
        return format_ratio(cell->real);
    case COLUMN_PERCENT:
        return format_percent(cell->real);
    case COLUMN_RATE:
        return format_rate(cell->real);
    case COLUMN_REAL:
        return format_real(cell->real);
    default:
        return format_count(cell->integer);
    }
}

char *table_show(const struct table *table, size_t row, size_t column, size_t max_characters)
{
    const struct table_cell *cell = table_cell(table, row, column);
    enum column_type type = table->columns[column].type;
    if (cell->state != CELL_VALUE)
        return string_format("%s", cell->state == CELL_UNKNOWN ? NOT_RECORDED : "");
    return cell->text ? show_text(cell->text, max_characters)
                      : string_format("%s", show_number(cell, type).text);
}
