#include "report/html/markup.h"

#include "plots/parts/naming.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_CELL = 160,
    LONGEST_UNBROKEN_CELL = 28,
    MOST_ROWS_IN_VIEW = 20, /* a longer table scrolls within the page */
    UNFOLDED_FINDINGS = 3
};

void html_text(struct text *out, const char *text)
{
    static const char SPECIALS[] = "&<>\"'";
    static const char *const ENTITIES[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
    char *clean = text_clean(text, 0);
    for (const char *at = clean; *at;) {
        size_t plain = strcspn(at, SPECIALS);
        text_add_bytes(out, at, plain);
        at += plain;
        if (*at)
            text_add(out, ENTITIES[strchr(SPECIALS, *at++) - SPECIALS]);
    }
    free(clean);
}

void html_element(struct text *out, const char *tag, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = string_vformat(format, arguments);
    va_end(arguments);
    text_addf(out, "<%s>", tag);
    html_text(out, text);
    text_addf(out, "</%.*s>\n", (int)strcspn(tag, " "), tag);
    free(text);
}

/* Only our own commands and options: backticks in a name from a profile stay as they are. */
static bool opens_command(const char *at)
{
    static const char *const OPENINGS[] = {"`umscope ", "`nvprof ", "`nsys ", "`summary ", "`compare ", "`-"};
    for (size_t i = 0; i < COUNT_OF(OPENINGS); i++)
        if (strncmp(at, OPENINGS[i], strlen(OPENINGS[i])) == 0)
            return strchr(at + 1, '`') != NULL;
    return false;
}

static void add_slice(struct text *out, const char *from, const char *to)
{
    char *slice = string_slice(from, (size_t)(to - from));
    html_text(out, slice);
    free(slice);
}

void html_prose(struct text *out, const char *tag, const char *text)
{
    text_addf(out, "<%s>", tag);
    for (const char *at = strchr(text, '`'); at; at = strchr(at + 1, '`')) {
        if (!opens_command(at))
            continue;
        const char *end = strchr(at + 1, '`');
        add_slice(out, text, at);
        text_add(out, "<kbd>");
        add_slice(out, at + 1, end);
        text_add(out, "</kbd>");
        at = end;
        text = end + 1;
    }
    html_text(out, text);
    text_addf(out, "</%.*s>\n", (int)strcspn(tag, " "), tag);
}

/* `link` may be NULL. */
static void add_linked(struct text *out, const char *link, const char *text)
{
    if (link)
        text_addf(out, "<a href=\"%s\">", link);
    html_text(out, text);
    text_add(out, link ? "</a>" : "");
}

/* A number carries its raw value, since "1.2 GiB" does not sort against "980 MiB". */
static void add_cell(struct text *out, const struct table *table, size_t row, size_t index)
{
    const struct column *column = &table->columns[index];
    const struct table_cell *cell = table_cell(table, row, index);
    char *text = table_show(table, row, index, LONGEST_CELL);
    const char *alignment = column->type == COLUMN_TEXT ? "" : " number";
    if (cell->state != CELL_VALUE)
        text_addf(out, "<td class=\"unknown%s\">", alignment);
    else if (column->type == COLUMN_TEXT)
        text_add(out, text_characters(text) > LONGEST_UNBROKEN_CELL ? "<td class=\"long\">" : "<td>");
    else if (column_is_real(column) || column->type == COLUMN_QUANTITY)
        text_addf(out, "<td class=\"number\" data-value=\"%.15g\">", cell->real);
    else
        text_addf(out, "<td class=\"number\" data-value=\"%" PRId64 "\">", cell->integer);
    add_linked(out, cell->link, text);
    text_add(out, "</td>");
    free(text);
}

static void add_table(struct text *out, const struct table *table)
{
    text_addf(out, "<div class=\"scroller%s\"><table>\n<thead><tr>",
              table_rows(table) > MOST_ROWS_IN_VIEW ? " tall" : "");
    for (const struct column *column = table->columns; column < table->columns + table->column_count;
         column++)
        if (column->title)
            html_element(
                out, column->type == COLUMN_TEXT ? "th scope=\"col\"" : "th scope=\"col\" class=\"number\"",
                "%s", column->title);
    text_add(out, "</tr></thead>\n<tbody>\n");
    for (size_t row = 0; row < table_rows(table); row++) {
        text_add(out, table->ends_in_total && row + 1 == table_rows(table) ? "<tr class=\"total\">" : "<tr>");
        for (size_t column = 0; column < table->column_count; column++)
            if (table->columns[column].title)
                add_cell(out, table, row, column);
        text_add(out, "</tr>\n");
    }
    text_add(out, "</tbody></table></div>\n");
}

/* A finding's heading is a link to itself, which the script turns into one to the explorer. */
static void add_finding(struct text *out, const struct block *block, size_t number,
                        struct html_context context)
{
    struct name link = named("#%s-%zu", context.finding_stem, number);
    text_addf(out, "<h%d class=\"finding\" id=\"%s\"", context.level + 1, link.text + 1);
    bool explorable = block->focused && context.explorer;
    if (explorable)
        text_addf(out,
                  " data-explorer=\"explorer-%zu\" data-run=\"%zu\" data-start=\"%" PRId64
                  "\" data-end=\"%" PRId64 "\" data-address=\"%s\" data-size=\"%" PRId64 "\"",
                  context.explorer, context.position, block->focus.time.start, block->focus.time.end,
                  format_address(block->focus.address).text, block->focus.size);
    text_add(out, ">");
    add_linked(out, link.text, block->text);
    if (explorable)
        text_addf(out, " <a class=\"self\" href=\"%s\" aria-label=\"Link to this finding\">#</a>", link.text);
    text_addf(out, "</h%d>\n", context.level + 1);
}

static void add_block(struct text *out, const struct block *block, struct html_context context, size_t topic)
{
    static const char *const TAGS[] = {
        [BLOCK_CONCLUSION] = "p class=\"conclusion\"",
        [BLOCK_PARAGRAPH] = "p",
        [BLOCK_ITEM] = "li",
        [BLOCK_WARNING] = "li",
        [BLOCK_FACT] = "dd",
        [BLOCK_CODE] = "code",
    };
    if (block->label)
        html_element(out, "dt", "%s", block->label);
    if (block->kind == BLOCK_TABLE) {
        add_table(out, block->table);
    } else if (block->kind == BLOCK_SUBHEADING && context.finding_stem) {
        add_finding(out, block, topic, context);
    } else if (block->kind == BLOCK_HEADING || block->kind == BLOCK_SUBHEADING) {
        html_element(out, named("h%d", context.level + (block->kind == BLOCK_SUBHEADING)).text, "%s",
                     block->text);
    } else if (block->link) {
        const char *tag = TAGS[block->kind];
        text_addf(out, "<%s>", tag);
        add_linked(out, block->link, block->text);
        text_addf(out, "</%.*s>\n", (int)strcspn(tag, " "), tag);
    } else {
        html_prose(out, TAGS[block->kind], block->text);
    }
}

void html_blocks(struct text *out, const struct document *document, struct html_context context)
{
    /* What goes around a series of blocks of one kind. */
    static const char *const WRAPPERS[BLOCK_TABLE + 1][2] = {
        [BLOCK_ITEM] = {"<ul>\n", "</ul>\n"},
        [BLOCK_WARNING] = {"<ul class=\"warnings\" aria-label=\"Warnings\">\n", "</ul>\n"},
        [BLOCK_FACT] = {"<dl>\n", "</dl>\n"},
        [BLOCK_CODE] = {"<pre>", "</pre>\n"},
    };
    size_t findings = 0;
    for (size_t i = 0; context.finding_stem && i < document->count; i++)
        findings += document->blocks[i].kind == BLOCK_SUBHEADING;
    bool folds = findings > UNFOLDED_FINDINGS + 1;
    for (size_t i = 0, topic = 0; i < document->count; i++) {
        const struct block *block = &document->blocks[i];
        topic += block->kind == BLOCK_SUBHEADING;
        if (folds && block->kind == BLOCK_SUBHEADING && topic == UNFOLDED_FINDINGS + 1)
            text_addf(out, "<details open><summary>Findings %zu to %zu</summary>\n", topic, findings);
        const char *const *wrapper = WRAPPERS[block->kind];
        if (wrapper[0] && (!i || block[-1].kind != block->kind))
            text_add(out, wrapper[0]);
        add_block(out, block, context, topic);
        if (wrapper[1] && (i + 1 == document->count || block[1].kind != block->kind))
            text_add(out, wrapper[1]);
    }
    if (folds)
        text_add(out, "</details>\n");
}

void html_document(struct text *out, struct document *document, struct html_context context)
{
    html_blocks(out, document, context);
    document_free(document);
}

/* Percent-encoding only what must be is a third smaller than base64. Runs of white space mean one blank. */
void html_svg_url(struct text *out, const char *svg, size_t length)
{
    text_add(out, "data:image/svg+xml;charset=utf-8,");
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)svg[i];
        if (byte <= ' ' && i && (unsigned char)svg[i - 1] <= ' ')
            continue;
        if (byte > ' ' && (byte >= 0x7F || strchr("\"%#&<>", byte)))
            text_addf(out, "%%%02X", byte);
        else
            text_add_bytes(out, byte <= ' ' ? " " : svg + i, 1);
    }
}
