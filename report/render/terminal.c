#include "report/render/document.h"

#include <stdlib.h>
#include <string.h>

#define BOLD "\033[1m"
#define YELLOW "\033[33m"
#define PLAIN "\033[0m"

enum {
    LONGEST_CELL = 60,
    GUTTER = 2
};

static void pad(struct text *out, size_t count)
{
    text_addf(out, "%*s", (int)count, "");
}

static void style(struct text *out, struct terminal terminal, const char *code)
{
    if (terminal.colour)
        text_add(out, code);
}

void terminal_wrap(struct text *out, const char *words, size_t indent, size_t width)
{
    size_t column = indent;
    while (*words) {
        size_t blanks = strspn(words, " ");
        size_t length = strcspn(words + blanks, " ");
        char *word = string_slice(words + blanks, length);
        size_t characters = text_characters(word);
        words += blanks + length;
        if (column > indent && column + blanks + characters > width) {
            text_add(out, "\n");
            column = 0;
            blanks = indent;
        }
        pad(out, length ? blanks : 0);
        text_add(out, word);
        column += blanks + characters;
        free(word);
    }
    text_add(out, "\n");
}

/* Row 0 is the heading. */
static char *cell_text(const struct table *table, size_t row, size_t column)
{
    return row ? table_show(table, row - 1, column, LONGEST_CELL)
               : text_clean(table->columns[column].title, LONGEST_CELL);
}

static void render_row(struct text *out, const struct table *table, size_t row, const size_t *widths)
{
    size_t owed = 0; /* blanks are written only before text, so that no line ends in one */
    for (size_t column = 0; column < table->column_count; column++) {
        if (!table->columns[column].title)
            continue;
        char *text = cell_text(table, row, column);
        size_t spare = widths[column] - text_characters(text);
        bool left = table->columns[column].type == COLUMN_TEXT;
        owed += GUTTER + (left ? 0 : spare);
        if (*text) {
            pad(out, owed);
            text_add(out, text);
            owed = 0;
        }
        owed += left ? spare : 0;
        free(text);
    }
    text_add(out, "\n");
}

static void render_table(struct text *out, const struct table *table)
{
    size_t *widths = memory_zeroed(table->column_count, sizeof *widths);
    for (size_t column = 0; column < table->column_count; column++) {
        for (size_t row = 0; table->columns[column].title && row <= table_rows(table); row++) {
            char *text = cell_text(table, row, column);
            if (text_characters(text) > widths[column])
                widths[column] = text_characters(text);
            free(text);
        }
    }
    for (size_t row = 0; row <= table_rows(table); row++)
        render_row(out, table, row, widths);
    free(widths);
}

/* The longest label among the facts that start at `first`. */
static size_t label_width(const struct document *document, size_t first)
{
    size_t width = 0;
    for (size_t i = first; i < document->count && document->blocks[i].kind == BLOCK_FACT; i++)
        if (text_characters(document->blocks[i].label) > width)
            width = text_characters(document->blocks[i].label);
    return width;
}

static void render_block(struct text *out, const struct block *block, size_t labels, struct terminal terminal)
{
    switch (block->kind) {
    case BLOCK_HEADING:
    case BLOCK_SUBHEADING:
    case BLOCK_CONCLUSION:
        style(out, terminal, BOLD);
        if (block->kind == BLOCK_HEADING)
            text_addf(out, "== %s\n", block->text);
        else
            terminal_wrap(out, block->text, 0, terminal.width);
        style(out, terminal, PLAIN);
        break;
    case BLOCK_PARAGRAPH:
        terminal_wrap(out, block->text, 0, terminal.width);
        break;
    case BLOCK_ITEM:
    case BLOCK_WARNING:
        style(out, terminal, block->kind == BLOCK_WARNING ? YELLOW : "");
        text_add(out, block->kind == BLOCK_WARNING ? "  ! " : "  - ");
        terminal_wrap(out, block->text, strlen("  - "), terminal.width);
        style(out, terminal, block->kind == BLOCK_WARNING ? PLAIN : "");
        break;
    case BLOCK_FACT:
        text_addf(out, "  %s", block->label);
        pad(out, labels - text_characters(block->label) + GUTTER);
        terminal_wrap(out, block->text, GUTTER + labels + GUTTER, terminal.width);
        break;
    case BLOCK_CODE:
        text_addf(out, "    %s\n", block->text);
        break;
    case BLOCK_TABLE:
        render_table(out, block->table);
        break;
    }
}

static bool follows_closely(enum block_kind before, enum block_kind kind)
{
    if (kind == BLOCK_HEADING || kind == BLOCK_SUBHEADING)
        return false;
    bool listed = kind == BLOCK_ITEM || kind == BLOCK_WARNING || kind == BLOCK_FACT || kind == BLOCK_CODE;
    return before == BLOCK_HEADING || before == BLOCK_SUBHEADING || (listed && before == kind);
}

void terminal_render(struct text *out, const struct document *document, struct terminal terminal)
{
    size_t labels = 0;
    for (size_t i = 0; i < document->count; i++) {
        const struct block *block = &document->blocks[i];
        if (i && !follows_closely(block[-1].kind, block->kind))
            text_add(out, "\n");
        if (!i || block[-1].kind != BLOCK_FACT)
            labels = label_width(document, i);
        render_block(out, block, labels, terminal);
    }
}
