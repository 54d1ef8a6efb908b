#include "report/render/sheet.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_CELL = 400,
    LONGEST_NAME = 80,
    NARROWEST_TITLE = 36, /* points */
    READABLE_TEXT = 90,
    NARROWEST_TEXT = 45,
    NARROWEST_GUTTER = 4,
};

struct print_unit {
    const char *name;
    double scale;
};

/* From large to small, ending in {0}. */
static const struct print_unit *units_of(enum column_type type)
{
    static const struct print_unit BYTES[] = {{"GiB", GIB}, {"MiB", MIB}, {"KiB", KIB}, {"B", 1}, {0}};
    static const struct print_unit TIMES[] = {
        {"s", SECOND}, {"ms", MILLISECOND}, {"µs", MICROSECOND}, {"ns", 1}, {0}};
    static const struct print_unit RATES[] = {{"GB/s", 1}, {"MB/s", 1e-3}, {0}};
    static const struct print_unit RATIOS[] = {{"×", 1}, {0}};
    static const struct print_unit SHARES[] = {{"%", 1}, {0}};
    static const struct print_unit *const UNITS[COLUMN_REAL + 1] = {
        [COLUMN_BYTES] = BYTES, [COLUMN_TIME] = TIMES,   [COLUMN_TIME_CHANGE] = TIMES,
        [COLUMN_RATE] = RATES,  [COLUMN_RATIO] = RATIOS, [COLUMN_PERCENT] = SHARES};
    return UNITS[type];
}

double sheet_text_width(const char *text)
{
    double width = 0;
    for (const char *at = text; *at; at++) {
        if ((*at & 0xC0) == 0x80)
            continue;
        if (*at & 0x80) /* a Latin letter or a sign such as × or →; otherwise its code point is printed */
            width += strchr("\xC2\xC3\xE2", *at) ? 8 : 30;
        else if (strchr(" ijlft.,:;!'|()[]-r", *at))
            width += 3;
        else if (strchr("mw%&@<>+=#", *at) || (*at >= 'A' && *at <= 'Z'))
            width += 6.6;
        else
            width += *at >= '0' && *at <= '9' ? 4.25 : 4.4;
    }
    return width;
}

int sheet_decimals(const char *number)
{
    const char *point = strchr(number, '.');
    return point ? (int)strlen(point + 1) : 0;
}

static struct formatted bare_number(const struct table_cell *cell, enum column_type type,
                                    struct print_unit unit)
{
    if (type == COLUMN_RATIO || type == COLUMN_PERCENT) {
        struct formatted shown = type == COLUMN_RATIO ? format_ratio(cell->real) : format_percent(cell->real);
        shown.text[strlen(shown.text) - strlen(unit.name)] = '\0';
        return shown;
    }
    double value = (type == COLUMN_RATE ? cell->real : (double)cell->integer) / unit.scale;
    bool whole = fabs(value) >= 999.5 || value == 0 || (type == COLUMN_BYTES && value == floor(value));
    return whole && fabs(value) < 1e18 ? format_count(llround(value)) : format_real(value);
}

/* How long a column's numbers are in this unit. Decimals weigh more, as 0.00250 reads worse than 2,500. */
static int digits_needed(const struct table *table, size_t column, struct print_unit unit)
{
    int64_t before = 0;
    int64_t after = 0;
    for (size_t row = 0; row < table_rows(table); row++) {
        const struct table_cell *cell = table_cell(table, row, column);
        if (cell->state != CELL_VALUE)
            continue;
        struct formatted number = bare_number(cell, table->columns[column].type, unit);
        before = max64(before, (int64_t)strcspn(number.text, "."));
        after = max64(after, sheet_decimals(number.text));
    }
    return (int)(2 * before + 3 * after);
}

static bool joins_neighbours(const struct column *column, const struct print_unit *units)
{
    return !column->title || column->type == COLUMN_QUANTITY || units_of(column->type) == units;
}

/* Neighbours of one kind are there to be compared, so they share the unit that writes them shortest. */
static const struct print_unit *choose_unit(const struct table *table, size_t column)
{
    const struct print_unit *units = units_of(table->columns[column].type);
    size_t first = column;
    size_t end = column + 1;
    while (first && joins_neighbours(&table->columns[first - 1], units))
        first--;
    while (end < table->column_count && joins_neighbours(&table->columns[end], units))
        end++;
    const struct print_unit *best = NULL;
    int fewest = 0;
    for (const struct print_unit *unit = units; unit && unit->name; unit++) {
        int digits = 0;
        for (size_t i = first; i < end; i++)
            digits += table->columns[i].title && units_of(table->columns[i].type) == units
                          ? digits_needed(table, i, *unit)
                          : 0;
        if (!best || digits < fewest) {
            best = unit;
            fewest = digits;
        }
    }
    return best;
}

static char *print_cell(const struct table *table, size_t row, size_t column, const struct print_unit *unit)
{
    const struct table_cell *cell = table_cell(table, row, column);
    enum column_type type = table->columns[column].type;
    if (cell->state == CELL_UNKNOWN)
        return string_copy(SHEET_UNKNOWN);
    if (cell->state == CELL_VALUE && unit)
        return string_format("%s%s", type == COLUMN_TIME_CHANGE && cell->integer > 0 ? "+" : "",
                             bare_number(cell, type, *unit).text);
    bool is_name = cell->state == CELL_VALUE && type == COLUMN_TEXT && strstr(cell->text, "::");
    return table_show(table, row, column, is_name ? LONGEST_NAME : LONGEST_CELL);
}

/* Breaks the title into lines no wider than the cells, and widens the column to any word that is. */
static void break_title(struct sheet_column *column, const struct print_unit *unit)
{
    char *words = string_copy(column->title);
    struct text lines = {0};
    double limit = fmax(column->width, NARROWEST_TITLE);
    double line = 0;
    char *rest = NULL;
    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        double width = sheet_text_width(word);
        bool fits = lines.length && line + sheet_text_width(" ") + width <= limit;
        text_join(&lines, fits ? " " : "\n", word);
        line = fits ? line + sheet_text_width(" ") + width : width;
        column->width = fmax(column->width, line);
    }
    if (unit) {
        text_addf(&lines, "\n(%s)", unit->name);
        column->width = fmax(column->width, sheet_text_width(unit->name) + sheet_text_width("()"));
    }
    text_add(&lines, lines.length ? "\n" : "");
    column->heading = text_take(&lines);
    free(words);
}

static struct sheet_column print_column(const struct table *table, size_t index)
{
    enum column_type type = table->columns[index].type;
    const struct print_unit *unit = choose_unit(table, index);
    struct sheet_column column = {.title = text_clean(table->columns[index].title, LONGEST_NAME),
                                  .numeric = type != COLUMN_TEXT && type != COLUMN_FLAG,
                                  .cells = memory_zeroed(table_rows(table), sizeof(char *))};
    double digit = sheet_text_width("0");
    for (size_t row = 0; row < table_rows(table); row++) {
        char *cell = column.cells[row] = print_cell(table, row, index, unit);
        int decimals = column.numeric && type != COLUMN_QUANTITY ? sheet_decimals(cell) : 0;
        column.has_unknown |= table_cell(table, row, index)->state == CELL_UNKNOWN;
        column.decimals = (int)max64(column.decimals, decimals);
        column.width = fmax(column.width, sheet_text_width(cell) - (decimals ? decimals * digit + 3 : 0));
    }
    column.width += column.decimals ? column.decimals * digit + 3 : 0;
    break_title(&column, unit);
    return column;
}

double sheet_width(const struct sheet *sheet, size_t first, size_t end)
{
    double width = -sheet->gutter;
    for (size_t i = 0; i < end; i++)
        if (i < sheet->key_count || i >= first)
            width += sheet->columns[i].width + sheet->gutter;
    return width;
}

size_t sheet_panel_end(const struct sheet *sheet, size_t first)
{
    size_t end = first + (first < sheet->column_count);
    while (end < sheet->column_count && sheet_width(sheet, first, end + 1) <= SHEET_PAGE)
        end++;
    return end;
}

static double longest_word(const struct sheet *sheet, const struct sheet_column *column)
{
    double longest = 0;
    for (size_t row = 0; row <= sheet->row_count; row++) {
        char *words = string_copy(row < sheet->row_count ? column->cells[row] : column->heading);
        for (char *rest = words, *word; (word = strsep(&rest, " \n"));)
            longest = fmax(longest, sheet_text_width(word));
        free(words);
    }
    return longest;
}

/*
 * Wraps the widest text first, until the sheet fits a page. Text and gutters go below the widths that read
 * well only if that saves splitting the sheet, which would part its remarks from its numbers.
 */
static void narrow_text(struct sheet *sheet)
{
    double *least = memory_zeroed(sheet->column_count + 1, sizeof *least);
    double least_width = -SHEET_GUTTER;
    for (size_t i = 0; i < sheet->column_count; i++) {
        const struct sheet_column *column = &sheet->columns[i];
        least[i] =
            column->numeric
                ? column->width
                : fmin(column->width, fmax(NARROWEST_TEXT, fmin(READABLE_TEXT, longest_word(sheet, column))));
        least_width += least[i] + SHEET_GUTTER;
    }
    double gutters = (double)sheet->column_count - 1;
    double tighter = fmax(0, ceil((least_width - SHEET_PAGE) / fmax(1, gutters)));
    if (SHEET_GUTTER - tighter >= NARROWEST_GUTTER) {
        sheet->gutter -= tighter;
        least_width -= tighter * gutters;
    }
    int narrowest = least_width <= SHEET_PAGE ? NARROWEST_TEXT : READABLE_TEXT;
    for (int limit = SHEET_PAGE;
         limit >= narrowest && sheet_width(sheet, 0, sheet->column_count) > SHEET_PAGE; limit--)
        for (size_t i = 0; i < sheet->column_count; i++)
            sheet->columns[i].width = fmin(sheet->columns[i].width, fmax(least[i], limit));
    free(least);
}

struct sheet sheet_of(const struct table *table)
{
    struct sheet sheet = {.columns = memory_zeroed(table->column_count, sizeof *sheet.columns),
                          .row_count = table_rows(table),
                          .caption = table->caption,
                          .gutter = SHEET_GUTTER};
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].title)
            sheet.columns[sheet.column_count++] = print_column(table, i);
    narrow_text(&sheet);
    size_t keys = sheet.column_count > 0;
    while (keys < sheet.column_count && !sheet.columns[keys].numeric &&
           sheet_width(&sheet, 0, keys + 1) <= 0.6 * SHEET_PAGE)
        keys++;
    sheet.key_count = keys;
    return sheet;
}

void sheet_free(struct sheet *sheet)
{
    for (size_t i = 0; i < sheet->column_count; i++) {
        for (size_t row = 0; row < sheet->row_count; row++)
            free(sheet->columns[i].cells[row]);
        free((void *)sheet->columns[i].cells);
        free(sheet->columns[i].title);
        free(sheet->columns[i].heading);
    }
    free(sheet->columns);
}
