#include "parse/spreadsheet.h"

#include "parse/text/line.h"
#include "parse/text/row.h"
#include "trace/text.h"
#include "trace/units.h"

#include <stdlib.h>
#include <string.h>

static bool read_text(struct source *source, struct text *text, struct error *error)
{
    if (!looks_like_text(source->head, source->head_length))
        return error_set(error, "it is not text; save the sheet as CSV");
    struct block_reader blocks = blocks_open(source, 64 * KIB);
    struct line_block block = {0};
    bool read;
    text_add(text, "");
    while ((read = blocks_next(&blocks, &block, error)) && block.length &&
           text->length <= SPREADSHEET_BYTE_LIMIT)
        text_add_bytes(text, block.data, block.length);
    free(block.data);
    blocks_close(&blocks);
    if (text->length > SPREADSHEET_BYTE_LIMIT)
        return error_set(error, "it is larger than the limit of 64 MiB");
    if (read && (source->cut || strlen(text->data) < text->length))
        return error_set(error, "it is cut short or damaged; save it again");
    return read;
}

static const char *next_line(const char *at)
{
    at += strcspn(at, "\r\n");
    return at + (at[0] == '\r' && at[1] == '\n') + (*at != '\0');
}

/* That of most of the first lines, since a title may have any punctuation and decimal commas are never in a
 * header. */
static char find_delimiter(const char *text)
{
    enum {
        LINES = 20
    };
    static const char CHOICES[] = "\t;,";
    size_t votes[sizeof CHOICES - 1] = {0};
    size_t best = 0;
    for (int line = 0; line < LINES && *text; line += *text != '#', text = next_line(text)) {
        bool seen[COUNT_OF(votes)] = {0};
        bool quoted = false;
        for (const char *at = text; *text != '#' && !strchr("\r\n", *at); at++) {
            quoted ^= *at == '"';
            if (!quoted && strchr(CHOICES, *at))
                seen[strchr(CHOICES, *at) - CHOICES] = true;
        }
        for (size_t i = 0; i < COUNT_OF(votes); i++)
            votes[i] += seen[i];
    }
    for (size_t i = 1; i < COUNT_OF(votes); i++)
        best = votes[i] > votes[best] ? i : best;
    return (char)(votes[best] ? CHOICES[best] : '\0');
}

static bool add_row(struct spreadsheet *sheet, const struct row *row, int64_t line, struct error *error)
{
    size_t count = row->count;
    while (count && !row->cells[count - 1].length)
        count--;
    if (count > SPREADSHEET_COLUMN_LIMIT)
        return error_at(error, line, "the row has more than the limit of %d columns",
                        SPREADSHEET_COLUMN_LIMIT);
    if (!count)
        return true;
    APPEND(sheet->rows, sheet->row_count, sheet->row_capacity,
           (struct spreadsheet_row){line, sheet->cell_count, count});
    sheet->cells =
        memory_reserve(sheet->cells, &sheet->cell_capacity, sheet->cell_count + count, sizeof *sheet->cells);
    for (size_t i = 0; i < count; i++)
        sheet->cells[sheet->cell_count++] = intern_cell(&sheet->texts, row->cells[i]);
    return true;
}

static bool split_rows(struct spreadsheet *sheet, const char *at, struct error *error)
{
    enum {
        MOST_LINES_IN_A_ROW = 50
    };
    struct row row = {0};
    bool split = true;
    for (int64_t line = 1, lines = 0; *at && split; line += lines) {
        const char *start = at;
        bool comment = start[strspn(start, " \t")] == '#' || string_starts(start, "sep=");
        lines = 0;
        do {
            struct cell text = {start, comment ? 0 : (size_t)(at - start) + strcspn(at, "\r\n")};
            row_split_csv(&row, text, (char)(sheet->delimiter ? sheet->delimiter : ','));
            at = next_line(at);
        } while (++lines < MOST_LINES_IN_A_ROW && row.open_quote && *at);
        split = row.open_quote ? error_at(error, line, "a quote is not closed")
                               : add_row(sheet, &row, line, error);
    }
    row_free(&row);
    return split;
}

bool spreadsheet_read(struct spreadsheet *sheet, const char *path, struct error *error)
{
    struct source *source = source_open(path, error);
    struct text text = {0};
    bool read = source && read_text(source, &text, error);
    source_close(source);
    if (read) {
        const char *start =
            text.data + (string_starts(text.data, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
        sheet->delimiter = find_delimiter(start);
        read = split_rows(sheet, start, error);
    }
    text_free(&text);
    return read;
}

const char *spreadsheet_cell(const struct spreadsheet *sheet, size_t row, size_t column)
{
    uint32_t id = column < sheet->rows[row].count ? sheet->cells[sheet->rows[row].first + column] : NAME_NONE;
    return id == NAME_NONE ? "" : names_text(&sheet->texts, id);
}

void spreadsheet_free(struct spreadsheet *sheet)
{
    free(sheet->rows);
    free(sheet->cells);
    names_free(&sheet->texts);
    *sheet = (struct spreadsheet){0};
}
