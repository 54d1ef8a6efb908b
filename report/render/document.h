/* What a command has to say to people, before it becomes terminal text, Markdown, LaTeX or HTML. */
#ifndef UMSCOPE_REPORT_RENDER_DOCUMENT_H
#define UMSCOPE_REPORT_RENDER_DOCUMENT_H

#include "report/render/table.h"
#include "trace/window.h"

enum block_kind {
    BLOCK_HEADING,    /* a run or a pair */
    BLOCK_SUBHEADING, /* a topic within it */
    BLOCK_CONCLUSION, /* the sentence to read first */
    BLOCK_PARAGRAPH,
    BLOCK_ITEM,    /* of a list */
    BLOCK_WARNING, /* a reason to doubt the numbers */
    BLOCK_FACT,    /* a label and its value; neighbours line up */
    BLOCK_CODE,    /* one line, never wrapped */
    BLOCK_TABLE,
};

/* The part of a trace that a block is about; the explorable report links to it. */
struct focus {
    struct span time; /* on the profile's clock; {0, 0} for the whole run */
    uint64_t address;
    int64_t size; /* 0 for all addresses */
};

struct block {
    enum block_kind kind;
    char *label; /* of a fact */
    char *text;
    struct table *table;
    char *link; /* where it leads, on a page */
    bool focused;
    struct focus focus;
};

/* Starts as {0}. Text is plain, with no markup: it is cleaned when added, and renderers quote it. */
struct document {
    struct block *blocks;
    size_t count, capacity;
    bool synthetic; /* of any of its data: a table that is printed apart from the sentences must say so */
};

PRINTF_LIKE(3) void document_add(struct document *document, enum block_kind kind, const char *format, ...);
PRINTF_LIKE(3) void document_fact(struct document *document, const char *label, const char *format, ...);
/* Takes over the table; one with no rows is dropped, and blank columns are hidden. */
void document_table(struct document *document, struct table *table);
/* These apply to the block added last. A link is ours, never text from a profile. */
PRINTF_LIKE(2) void document_link(struct document *document, const char *format, ...);
void document_focus(struct document *document, struct focus focus);
/* Moves the conclusion and warnings that `from` opens with to the end of `to`. */
void document_move_opening(struct document *to, struct document *from);
/* Moves all of it there, and frees it. */
void document_move(struct document *to, struct document *from);
void document_free(struct document *document);

struct terminal {
    size_t width; /* sentences wrap here; tables do not */
    bool colour;
};

void terminal_render(struct text *out, const struct document *document, struct terminal terminal);
/* Continues the current line, which is `indent` characters long, and ends the last one. */
void terminal_wrap(struct text *out, const char *words, size_t indent, size_t width);

/* GitHub-flavoured, for a pull-request comment. */
void markdown_render(struct text *out, const struct document *document);

/*
 * For pdflatex with booktabs, to \input. Tables become tabulars that fit a two-column paper, caveats notes,
 * and the rest comments; facts stand in where there is no table. Each tabular makes its own float, unless it
 * is in one.
 */
void latex_render(struct text *out, const struct document *document);

/* A name from a profile, cut to a length that fits in a sentence. Lives until the statement ends. */
struct short_name {
    char text[4 * 64 + 1];
};
struct short_name shorten(const char *name);

#endif
