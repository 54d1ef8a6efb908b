#include "parse/nsys_stats/table.h"

#include "parse/nvprof/quantity.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

/* Splits "Total Time (ns)" at its bracket. */
static struct cell unit_of(struct cell heading, struct cell *name)
{
    *name = cell_take_until(&heading, '(');
    return cell_take_until(&heading, ')');
}

size_t nsys_find(const struct header *header, const char *names)
{
    for (struct cell choices = cell_of(names); choices.length;) {
        struct cell wanted = cell_take_until(&choices, '|');
        for (size_t i = 0; i < header->headings.count; i++) {
            struct cell name;
            unit_of(header->headings.cells[i], &name);
            if (name.length == wanted.length && strncasecmp(name.text, wanted.text, name.length) == 0)
                return i;
        }
    }
    return NO_COLUMN;
}

bool nsys_has(const struct header *header, const char *names)
{
    return nsys_find(header, names) != NO_COLUMN;
}

static int64_t time_scale(struct cell unit)
{
    static const char *const WORDS[][2] = {{"nanoseconds", "ns"},
                                           {"microseconds", "us"},

                                           {"milliseconds", "ms"},
                                           {"seconds", "s"}};
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        if (cell_is(unit, WORDS[i][0]))
            return time_unit_ns(cell_of(WORDS[i][1]));
    return time_unit_ns(unit);
}

/* Unlike nvprof's, nsys's MB is a million bytes. */
static int64_t size_scale(struct cell unit)
{
    return size_unit_bytes(unit, 1000);
}

/* Reports of 2020 name the unit only in their title: "Statistics (KiB)", "(by size in KiB):". */
static struct cell unit_in_title(const struct reader *reader)
{
    const char *bracket = reader->previous.length ? strrchr(reader->previous.data, '(') : NULL;
    struct cell name;
    struct cell unit = unit_of(cell_of(bracket ? bracket : ""), &name);
    cell_take_prefix(&unit, "by size in");
    return unit;
}

static bool find_column(struct reader *reader, size_t index, int64_t (*scale_of)(struct cell), int64_t given,
                        const char *option, struct nsys_column *column)
{
    *column = (struct nsys_column){.index = index};
    if (column->index == NO_COLUMN)
        return true;
    struct cell name;
    struct cell unit = unit_of(reader->header.headings.cells[column->index], &name);
    column->scale = scale_of(unit.length ? unit : name);
    if (!unit.length && !column->scale)
        column->scale = scale_of(unit_in_title(reader));
    if (!unit.length && !column->scale)
        column->scale = given;
    if (column->scale)
        return true;
    if (unit.length)
        return error_at(reader->error, reader->line->number, "the column %.*s has the unknown unit '%.*s'",
                        CELL_SHOWN(name), CELL_SHOWN(unit));
    return error_at(reader->error, reader->line->number,
                    "the column %.*s has no unit, in its heading or the table's title; give it with %s",
                    CELL_SHOWN(name), option);
}

bool nsys_time_column(struct reader *reader, size_t index, struct nsys_column *column)
{
    bool found = find_column(reader, index, time_scale, reader->options->time_unit, "--time-unit", column);
    column->whole = column->scale == 1;
    return found;
}

bool nsys_size_column(struct reader *reader, size_t index, struct nsys_column *column)
{
    return find_column(reader, index, size_scale, reader->options->size_unit, "--size-unit", column);
}

static bool is_rule(struct cell line)
{
    return strspn(line.text, " \t-+|=:") >= line.length && cell_contains(line, "--");
}

static bool is_title(struct cell line)
{
    line = cell_trim(line);
    return !isdigit((unsigned char)*line.text) &&
           (strstr(line.text, "' stats report") || cell_take_prefix(&line, "** ") ||
            strstr(line.text, " Statistics"));
}

static void read_rule(struct nsys_table *table, struct cell line)
{
    table->start_count = 0;
    table->first_end = strspn(line.text, " ");
    table->first_end += strspn(line.text + table->first_end, "-");
    for (size_t at = 0; at < line.length && table->start_count < NSYS_COLUMN_LIMIT; at++)
        if (line.text[at] == '-' && (!at || line.text[at - 1] == ' '))
            table->starts[table->start_count++] = at;
}

/*
 * By characters, since some locales group digits with a space of several bytes. False if a cut splits a word.
 */
static bool split_under_rule(struct row *row, const struct nsys_table *table, struct cell line)
{
    row->cells = memory_reserve(row->cells, &row->capacity, table->start_count, sizeof *row->cells);
    row->count = 0;
    bool clean = true;
    /* The first column is set to the right, so its width shows how many blanks were trimmed off the line. */
    const char *gap = isdigit((unsigned char)*line.text) ? strstr(line.text, "  ") : NULL;
    size_t trimmed = gap ? (size_t)max64((int64_t)table->first_end - (gap - line.text), 0) : 0;
    for (size_t at = 0, characters = trimmed; row->count < table->start_count;) {
        size_t from = at;
        size_t until = row->count + 1 < table->start_count ? table->starts[row->count + 1] : SIZE_MAX;
        for (; at < line.length && characters < until; characters++)
            for (at++; at < line.length && (line.text[at] & 0xC0) == 0x80;)
                at++;
        clean &= at == line.length || line.text[at - 1] == ' ';
        row->cells[row->count++] = cell_trim((struct cell){line.text + from, at - from});
    }
    return clean;
}

static bool starts_like_a_number(struct cell cell)
{
    size_t sign = cell.length && *cell.text == '-';
    return cell.length > sign && isdigit((unsigned char)cell.text[sign]);
}

static size_t count_numbers(const struct row *row)
{
    size_t count = 0;
    for (size_t i = 0; i < row->count; i++)
        count += starts_like_a_number(row->cells[i]);
    return count;
}

/* Only cells that are wholly numbers can show it: a kernel's name may hold anything. */
static void learn_decimal_mark(struct header *header, const struct row *row)
{
    for (size_t i = 0; i < row->count && !header->decimal_mark; i++)
        if (starts_like_a_number(row->cells[i]) &&
            isdigit((unsigned char)row->cells[i].text[row->cells[i].length - 1]))
            header->decimal_mark = number_decimal_mark(row->cells[i]);
}

/* A row leads with a number and has more; what a program prints after the table seldom does both. */
static bool resembles_row(const struct reader *reader, size_t numbers, bool aligned)
{
    const struct row *row = &reader->row;
    size_t columns = reader->header.headings.count;
    bool fills_columns = reader->header.delimiter && row->count == columns && 4 * numbers >= columns;
    if (fills_columns || (numbers && strstr(reader->line->text, "[CUDA ")))
        return true;
    struct cell first = row_cell(row, reader->header.delimiter == '|' && !row_cell(row, 0).length);
    if (starts_like_a_number(first) &&
        (!reader->line->complete || (reader->header.delimiter && row->count > 1)))
        return true;
    if (!first.length || starts_like_a_number(first))
        return numbers >= (aligned ? 2 : 3) || (aligned && numbers && row_cell(row, 1).length);
    return 2 * numbers >= columns;
}

static bool split_by_words(struct reader *reader, const struct nsys_table *table, struct cell line)
{
    const struct column_forms *forms = &reader->header.forms;
    if (!table->blank_set_count)
        return row_split_words(&reader->row, line, forms, 0);
    for (size_t i = 0; i < table->blank_set_count; i++)
        if (row_split_words(&reader->row, line, forms, table->blank_sets[i]))
            return true;
    return false;
}

enum row_fit {
    FIT_NONE,
    FIT_PLACES, /* its cells stand where the header's do */
    FIT_WORDS   /* each is what its column holds */
};

/* Words decide where no cell can be blank; otherwise places do, unless the blanks were changed. */
static enum row_fit split_row(struct reader *reader, const struct nsys_table *table, struct cell line)
{
    struct header *header = &reader->header;
    bool ruled = table->start_count == header->headings.count;
    bool padded = strstr(line.text, "     ");
    if (table->blank_set_count && ruled && padded && split_under_rule(&reader->row, table, line))
        return FIT_PLACES;
    if (header_allows_words(header, line) && split_by_words(reader, table, line))
        return FIT_WORDS;
    if (!ruled) {
        header_split(header, line, &reader->row);
        return FIT_PLACES;
    }
    /* With no name to show it, a trimmed line may as well have lost a blank cell. */
    bool clean = split_under_rule(&reader->row, table, line);
    return clean && (header->forms.phrases || *line.text == ' ' || !table->starts[0]) ? FIT_PLACES : FIT_NONE;
}

static enum line_verdict take_row(struct reader *reader, struct nsys_table *table, struct cell line)
{
    enum {
        FEWEST_HEADINGS = 4
    };
    struct header *header = &reader->header;
    struct row *row = &reader->row;
    enum row_fit fit = split_row(reader, table, line);
    bool clean = fit != FIT_NONE;
    size_t numbers = count_numbers(row);
    if (header->delimiter && !numbers && row->count >= FEWEST_HEADINGS)
        table->over = true;
    if (fit != FIT_WORDS && !resembles_row(reader, numbers, clean) &&
        (clean || numbers_in_row(line) + 2 < header->headings.count))
        return LINE_FOREIGN;
    size_t filled = row->count;
    while (filled > header->headings.count && !row->cells[filled - 1].length)
        filled--;
    if (!clean)
        return reader_damaged(reader, "its cells do not line up with the dashed rule");
    if (row->open_quote || filled != header->headings.count)
        return reader_damaged(reader, "it has %zu cells where the header has %zu", filled,
                              header->headings.count);
    learn_decimal_mark(header, row);
    table->has_rows = true;
    return table->read_row(reader, table);
}

enum line_verdict nsys_take(struct reader *reader, void *state, struct cell line)
{
    struct nsys_table *table = state;
    if (!table->over && is_rule(line) && !table->has_rows) {
        if (!reader->header.delimiter)
            read_rule(table, line);
        return LINE_TAKEN;
    }
    table->over = table->over || is_rule(line) || is_title(line);
    return table->over ? LINE_FOREIGN : take_row(reader, table, line);
}

const char *nsys_why_unusable(struct cell cell, const char *otherwise)
{
    return cell_contains(cell, "…") ? "which nsys clipped to its column; run nsys stats with `-f csv`"
                                    : otherwise;
}

/* Before the table has shown its decimal mark, a mark in a whole number can only group digits. */
static char mark_of_whole_number(struct cell cell)
{
    return memchr(cell.text, '.', cell.length) ? ',' : '.';
}

bool nsys_read(struct reader *reader, struct nsys_column column, struct nsys_value *value)
{
    *value = (struct nsys_value){UNKNOWN, 0};
    struct cell cell = row_cell(&reader->row, column.index);
    if (!cell.length)
        return true;
    struct number number;
    char mark = reader->header.decimal_mark;
    if (!mark && (column.whole || (column.scale == 1 && !memchr(cell.text, '.', cell.length))))
        mark = mark_of_whole_number(cell);
    enum number_status status = number_read(cell, mark, &number);
    /* A mark that is not the table's decimal one, and groups no digits in a known way. */
    char proven = number_decimal_mark(cell);
    if (status == NUMBER_OK && (!proven || !mark || proven == mark || !reader->header.decimal_mark) &&
        !number.suffix.length && !number.negative && number_scale(&number, column.scale, &value->value)) {
        value->step = number_step(&number) * (double)column.scale;
        return true;
    }
    reader_damaged(reader, "its %.*s is '%.*s', %s",
                   CELL_SHOWN(row_cell(&reader->header.headings, column.index)), CELL_SHOWN(cell),
                   status == NUMBER_AMBIGUOUS
                       ? "where the comma may be decimal or not; run nsys stats under LC_ALL=C"
                       : nsys_why_unusable(cell, "which is not a usable number"));
    return false;
}

bool nsys_read_count(struct reader *reader, size_t index, int64_t *count)
{
    *count = UNKNOWN;
    struct cell cell = row_cell(&reader->row, index);
    char mark = reader->header.decimal_mark;
    if (!mark)
        mark = mark_of_whole_number(cell);
    if (!cell.length || number_read_count(cell, mark, count))
        return true;
    reader_damaged(reader, "its %.*s is '%.*s', %s", CELL_SHOWN(row_cell(&reader->header.headings, index)),
                   CELL_SHOWN(cell), nsys_why_unusable(cell, "which is not a count"));
    return false;
}

struct nsys_value nsys_whole_pages(struct nsys_value size)
{
    if (!known(size.value) || size.step >= 4 * KIB)
        return size;
    int64_t rounded = nearest_page(size.value);
    return fabs((double)(rounded - size.value)) <= size.step ? (struct nsys_value){rounded, 0} : size;
}
