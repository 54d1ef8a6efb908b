#include "report/render/document.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct block *add_block(struct document *document, enum block_kind kind)
{
    APPEND(document->blocks, document->count, document->capacity, (struct block){.kind = kind});
    return &document->blocks[document->count - 1];
}

/* Cleaning here means that no renderer can forget to. */
static __attribute__((format(printf, 1, 0))) char *clean_format(const char *format, va_list arguments)
{
    char *raw = string_vformat(format, arguments);
    char *clean = text_clean(raw, 0);
    free(raw);
    return clean;
}

void document_add(struct document *document, enum block_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_block(document, kind)->text = clean_format(format, arguments);
    va_end(arguments);
}

void document_fact(struct document *document, const char *label, const char *format, ...)
{
    enum {
        LONGEST_LABEL = 40
    };
    struct block *block = add_block(document, BLOCK_FACT);
    block->label = text_clean(label, LONGEST_LABEL);
    va_list arguments;
    va_start(arguments, format);
    block->text = clean_format(format, arguments);
    va_end(arguments);
}

void document_table(struct document *document, struct table *table)
{
    table_hide_empty_columns(table, false);
    if (table_rows(table))
        add_block(document, BLOCK_TABLE)->table = table;
    else
        table_free(table);
}

void document_link(struct document *document, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    document->blocks[document->count - 1].link = string_vformat(format, arguments);
    va_end(arguments);
}

void document_focus(struct document *document, struct focus focus)
{
    document->blocks[document->count - 1].focused = true;
    document->blocks[document->count - 1].focus = focus;
}

static void move_blocks(struct document *to, struct document *from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        *add_block(to, from->blocks[i].kind) = from->blocks[i];
    from->count -= count;
    if (count)
        memmove(from->blocks, from->blocks + count, from->count * sizeof *from->blocks);
}

void document_move_opening(struct document *to, struct document *from)
{
    size_t count = 0;
    while (count < from->count &&
           (from->blocks[count].kind == BLOCK_CONCLUSION || from->blocks[count].kind == BLOCK_WARNING))
        count++;
    move_blocks(to, from, count);
}

void document_move(struct document *to, struct document *from)
{
    move_blocks(to, from, from->count);
    document_free(from);
}

void document_free(struct document *document)
{
    for (size_t i = 0; i < document->count; i++) {
        free(document->blocks[i].label);
        free(document->blocks[i].text);
        free(document->blocks[i].link);
        table_free(document->blocks[i].table);
    }
    free(document->blocks);
    *document = (struct document){0};
}

struct short_name shorten(const char *name)
{
    struct short_name result;
    char *clean = text_clean(name, (sizeof result.text - 1) / 4);
    snprintf(result.text, sizeof result.text, "%s", clean);
    free(clean);
    return result;
}
