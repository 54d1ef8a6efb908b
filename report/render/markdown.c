#include "report/render/document.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_CELL = 100
};

static void add_escaped(struct text *out, const char *text)
{
    for (const char *at = text; *at; at++) {
        bool opens_block = at == text && strchr("-+=", *at) && (at[1] == ' ' || at[1] == *at);
        bool makes_link = strncmp(at, "://", 3) == 0 || (at - text >= 3 && strncmp(at - 3, "www.", 4) == 0);
        if (opens_block || makes_link || strchr("\\`*_[]<>|#~&$", *at))
            text_add(out, "\\");
        text_add_bytes(out, at, 1);
        /* No backslash stops a mention, but a word joiner does. */
        if (*at == '@')
            text_add(out, "&#8288;");
    }
}

static void add_cell(struct text *out, char *text)
{
    text_add(out, "| ");
    add_escaped(out, text);
    text_add(out, " ");
    free(text);
}

static void render_table(struct text *out, const struct table *table)
{
    for (size_t column = 0; column < table->column_count; column++)
        if (table->columns[column].title)
            add_cell(out, text_clean(table->columns[column].title, LONGEST_CELL));
    text_add(out, "|\n");
    for (size_t column = 0; column < table->column_count; column++)
        if (table->columns[column].title)
            text_add(out, table->columns[column].type == COLUMN_TEXT ? "|---" : "|--:");
    text_add(out, "|\n");
    for (size_t row = 0; row < table_rows(table); row++) {
        for (size_t column = 0; column < table->column_count; column++)
            if (table->columns[column].title)
                add_cell(out, table_show(table, row, column, LONGEST_CELL));
        text_add(out, "|\n");
    }
}

static void render_block(struct text *out, const struct block *block)
{
    static const struct {
        const char *before, *after;
    } MARKUP[] = {
        [BLOCK_HEADING] = {"### ", ""},    [BLOCK_SUBHEADING] = {"#### ", ""},
        [BLOCK_CONCLUSION] = {"**", "**"}, [BLOCK_PARAGRAPH] = {"", ""},
        [BLOCK_ITEM] = {"- ", ""},         [BLOCK_WARNING] = {"- **Warning:** ", ""},
        [BLOCK_FACT] = {"- ", ""},
    };
    if (block->kind == BLOCK_TABLE) {
        render_table(out, block->table);
    } else if (block->kind == BLOCK_CODE) {
        text_addf(out, "    %s\n", block->text);
    } else {
        text_add(out, MARKUP[block->kind].before);
        if (block->label) {
            add_escaped(out, block->label);
            text_add(out, ": ");
        }
        add_escaped(out, block->text);
        text_addf(out, "%s\n", MARKUP[block->kind].after);
    }
}

void markdown_render(struct text *out, const struct document *document)
{
    for (size_t i = 0; i < document->count; i++) {
        const struct block *block = &document->blocks[i];
        bool code = block->kind == BLOCK_CODE;
        bool listed = block->kind == BLOCK_ITEM || block->kind == BLOCK_WARNING || block->kind == BLOCK_FACT;
        bool continues = i && (listed || code) && block[-1].kind == block->kind;
        if (i && !continues)
            text_add(out, "\n");
        /* Each line of code is indented, so none can close the fence. */
        if (code && !continues)
            text_add(out, "```\n");
        render_block(out, block);
        if (code && (i + 1 == document->count || block[1].kind != BLOCK_CODE))
            text_add(out, "```\n");
    }
}
