#include "parse/text/header.h"

#include "parse/text/number.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define DELIMITERS ",;\t|"

enum {
    ROWS_TO_EXAMINE = 16
};

static char delimiter_of(struct cell line)
{
    size_t counts[UCHAR_MAX + 1] = {0};
    bool quoted = false;
    line = cell_trim(line);
    for (size_t at = 0; at < line.length; at++) {
        quoted ^= line.text[at] == '"';
        counts[(unsigned char)line.text[at]] += !quoted;
    }
    unsigned char best = 0;
    for (const unsigned char *candidate = (const unsigned char *)DELIMITERS; *candidate; candidate++)
        if (counts[*candidate] > counts[best])
            best = *candidate;
    return (char)best;
}

static void split(const struct header *header, struct cell line, size_t most, struct row *row)
{
    if (header->delimiter)
        row_split_csv(row, line, header->delimiter);
    else
        row_split_aligned(row, line, 2, most);
}

void header_read(struct header *header, struct cell line)
{
    cell_store(&header->line, line);
    header->delimiter = (char)(strpbrk(header->line, DELIMITERS) ? delimiter_of(line) : 0);
    header->decimal_mark = 0;
    header->rows_examined = 0;
    split(header, cell_of(header->line), SIZE_MAX, &header->headings);
    /* An editor may have turned only some of the blanks into tabs. */
    if (header->delimiter == '\t' && headings_part(&header->headings)) {
        header->delimiter = 0;
        split(header, cell_of(header->line), SIZE_MAX, &header->headings);
    }
    if (!header->delimiter)
        headings_part(&header->headings);
    header->forms = headings_forms(&header->headings);
}

size_t header_find(const struct header *header, const char *name)
{
    size_t length = strlen(name);
    for (size_t column = 0; column < header->headings.count; column++)
        if (header->headings.cells[column].length == length && cell_is(header->headings.cells[column], name))
            return column;
    return NO_COLUMN;
}

bool header_has(const struct header *header, const char *name)
{
    return header_find(header, name) != NO_COLUMN;
}

size_t header_find_each(const struct header *header, const char *const *names, size_t count, size_t *columns)
{
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += (columns[i] = header_find(header, names[i])) != NO_COLUMN;
    return found;
}

bool header_settled(const struct header *header)
{
    return header->decimal_mark || header->rows_examined == ROWS_TO_EXAMINE;
}

static void learn_decimal_mark(struct header *header, const struct row *row)
{
    if (header_settled(header) || 2 * row->count <= header->headings.count)
        return;
    header->rows_examined++;
    for (size_t i = 0; i < row->count && !header->decimal_mark; i++)
        header->decimal_mark = number_decimal_mark(row->cells[i]);
}

/* Tabs in the place of runs of blanks do not keep empty cells, as those of a spreadsheet do. */
bool header_allows_words(const struct header *header, struct cell line)
{
    return !header->delimiter ||
           (header->delimiter == '\t' && header->forms.all_known && !memchr(line.text, '"', line.length));
}

void header_split(struct header *header, struct cell line, struct row *row)
{
    size_t width = header->headings.count;
    split(header, line, width, row);
    if ((header->delimiter || row->count < width) && header_allows_words(header, line) &&
        !row_split_words(row, line, &header->forms, 0))
        split(header, line, width, row);
    learn_decimal_mark(header, row);
}

void header_split_words(struct header *header, struct cell line, struct row *row)
{
    if (header->delimiter) {
        header_split(header, line, row);
        return;
    }
    row_take_words(row, line, &header->forms, 0);
    learn_decimal_mark(header, row);
}

struct cell header_cell_under(const struct header *header, size_t column, struct cell line)
{
    if (column >= header->headings.count)
        return CELL_EMPTY;
    struct cell heading = header->headings.cells[column];
    size_t end = (size_t)(heading.text - header->line) + heading.length;
    if (end > line.length || (end < line.length && line.text[end] != ' '))
        return CELL_EMPTY;
    size_t start = end;
    while (start && line.text[start - 1] != ' ')
        start--;
    return (struct cell){line.text + start, end - start};
}

void header_free(struct header *header)
{
    free(header->line);
    row_free(&header->headings);
    *header = (struct header){0};
}
