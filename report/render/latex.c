#include "report/render/document.h"

#include "plots/latex_text.h"
#include "plots/parts/naming.h"
#include "report/render/sheet.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    MOST_LINES = 44,  /* of a tabular's body, to fit a page with its caption */
    FEWEST_LINES = 8, /* likewise, above long notes */
    NOTE_LINE = 60,   /* characters in a column */
    MOST_FLOATS = 16, /* LaTeX holds back only so many */
};

static const char PREAMBLE[] =
    "% Written by umscope; needs \\usepackage{booktabs}. Inside a table environment of your own, \\input "
    "gives\n"
    "% the bare tabular; anywhere else, a float with a caption. Those marked table* need both columns.\n"
    "\\providecommand{\\umscopetable}[3]{\\par\\ifinner{\\umscopestyle#3\\par}\\else\n"
    "  \\begin{#1}[tp]\\centering\\caption{#2}\\smallskip\\umscopestyle#3\\end{#1}\\fi}\n"
    "\\providecommand{\\umscopestyle}{\\fontsize{8}{10}\\selectfont\\setlength{\\tabcolsep}{4pt}}\n";

struct paper {
    struct text *out;
    const char *heading, *subheading, *conclusion; /* for the next caption */
    struct text notes; /* on all that is under this heading, until a table has printed them */
    struct name noted; /* that table's label */
    bool synthetic;
    size_t floats;
};

static void add_cell(struct text *out, const struct sheet_column *column, const char *cell)
{
    if (column->numeric) {
        bool has_sign = *cell == '-' || *cell == '+';
        if (has_sign)
            text_addf(out, "$%c$", *cell);
        latex_escape(out, cell + has_sign, false);
        int missing = column->decimals - sheet_decimals(cell);
        if (*cell && missing > 0 && strcmp(cell, SHEET_UNKNOWN) != 0)
            text_addf(out, "\\phantom{%s%0*d}", missing == column->decimals ? "." : "", missing, 0);
    } else if (sheet_text_width(cell) > column->width) {
        text_addf(out, "\\parbox[t]{%.0fpt}{\\raggedright ", column->width);
        latex_escape(out, cell, true);
        text_add(out, "\\strut}");
    } else {
        latex_escape(out, cell, false);
    }
}

/* The part of a sheet that makes one tabular. */
struct piece {
    const struct sheet *sheet;
    const struct sheet_column **columns;
    size_t column_count;
    size_t first_row, end_row;
    double width;
};

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (const char *at = text; *at; at++)
        count += *at == '\n';
    return count;
}

/* Titles stand on the rule, with their units on a last line of their own. */
static void add_titles(struct text *out, const struct piece *piece)
{
    size_t height = 0;
    for (size_t i = 0; i < piece->column_count; i++)
        height = (size_t)max64((int64_t)height, (int64_t)count_lines(piece->columns[i]->heading));
    for (size_t left = height; left > 0; left--) {
        for (size_t i = 0; i < piece->column_count; i++) {
            const char *rest = piece->columns[i]->heading;
            while (count_lines(rest) > left)
                rest = strchr(rest, '\n') + 1;
            char *line = string_slice(rest, count_lines(rest) == left ? strcspn(rest, "\n") : 0);
            text_add(out, i ? " & " : "");
            latex_escape(out, line, false);
            free(line);
        }
        text_add(out, " \\\\\n");
    }
    text_add(out, height ? "\\midrule\n" : "");
}

/* "Slowdown and range", from the titles of its numbers. */
static void describe_columns(struct text *caption, const struct sheet *sheet)
{
    struct name last = {""};
    for (size_t i = sheet->key_count; i < sheet->column_count; i++) {
        if (!sheet->columns[i].numeric)
            continue;
        if (*last.text)
            text_join(caption, ", ", last.text);
        last = *last.text ? in_sentence(sheet->columns[i].title) : named("%s", sheet->columns[i].title);
    }
    text_join(caption, " and ", last.text);
}

/* It goes by the titles and the names of the rows, so it outlasts new measurements. */
static struct name label_of(const struct paper *paper, const struct sheet *sheet)
{
    struct text words = {0};
    text_addf(&words, "%s\n%s", paper->heading ? paper->heading : "",
              paper->subheading ? paper->subheading : "");
    for (size_t i = 0; i < sheet->column_count; i++)
        text_add(&words, sheet->columns[i].title);
    for (size_t row = 0; row < sheet->row_count; row++)
        text_add(&words, sheet->columns->cells[row]);
    struct name label = named("tab:%08lx", crc32_z(0, (const Bytef *)words.data, words.length));
    text_free(&words);
    return label;
}

static void add_caption(struct paper *paper, const struct sheet *sheet, bool continued)
{
    struct text caption = {0};
    if (paper->heading)
        text_join(&caption, ": ", paper->heading);
    if (paper->subheading)
        text_join(&caption, ": ", paper->subheading);
    if (sheet->caption)
        text_join(&caption, ": ", sheet->caption);
    if (!caption.length)
        describe_columns(&caption, sheet);
    if (continued)
        text_join(&caption, " ", "(continued)");
    else if (paper->conclusion)
        text_join(&caption, ". ", paper->conclusion);
    else if (caption.length)
        text_add(&caption, ".");
    latex_escape(paper->out, caption.length ? caption.data : "", true);
    text_free(&caption);
    paper->conclusion = NULL;
    if (continued)
        return;
    struct name label = label_of(paper, sheet);
    if (*paper->noted.text)
        text_addf(paper->out, " See the notes to Table~\\ref{%s}.", paper->noted.text);
    text_addf(paper->out, "\\label{%s}", label.text);
    if (paper->notes.length)
        paper->noted = label;
}

static void add_footnote(struct text *out, const struct piece *piece, const char *note)
{
    text_addf(out, "\\multicolumn{%zu}{@{}l@{}}{%s} \\\\\n", piece->column_count, note);
}

static void add_piece(struct paper *paper, const struct piece *piece, bool continued)
{
    struct text *out = paper->out;
    if (paper->floats++ && paper->floats % MOST_FLOATS == 1)
        text_add(out, "\\ifinner\\else\\clearpage\\fi\n");
    if (continued)
        text_add(out, "\\ifinner\\else\\addtocounter{table}{-1}\\fi\n");
    text_addf(out, "\\umscopetable{table%s}{", piece->width > SHEET_COLUMN ? "*" : "");
    add_caption(paper, piece->sheet, continued);
    text_add(out, "}{%\n");
    if (piece->sheet->gutter < SHEET_GUTTER)
        text_addf(out, "\\setlength{\\tabcolsep}{%gpt}%%\n", piece->sheet->gutter / 2);
    text_add(out, "\\begin{tabular}{@{}");
    bool has_unknown = false;
    for (size_t i = 0; i < piece->column_count; i++) {
        text_add(out, piece->columns[i]->numeric ? "r" : "l");
        has_unknown |= piece->columns[i]->has_unknown;
    }
    text_add(out, "@{}}\n\\toprule\n");
    add_titles(out, piece);
    for (size_t row = piece->first_row; row < piece->end_row; row++) {
        for (size_t i = 0; i < piece->column_count; i++) {
            text_add(out, i ? " & " : "");
            add_cell(out, piece->columns[i], piece->columns[i]->cells[row]);
        }
        text_add(out, " \\\\\n");
    }
    text_add(out, "\\bottomrule\n");
    if (has_unknown)
        add_footnote(out, piece, SHEET_UNKNOWN ": " NOT_RECORDED ".");
    if (paper->synthetic)
        add_footnote(out, piece, "Includes synthetic data.");
    text_add(out, "\\end{tabular}");
    if (paper->notes.length) {
        text_add(out, "\\par\\smallskip\\raggedright\n");
        latex_escape(out, paper->notes.data, true);
        text_add(out, "\\par");
    }
    text_free(&paper->notes);
    text_add(out, "}\n");
}

static size_t end_of_page(const struct paper *paper, const struct piece *piece)
{
    double most = fmax(FEWEST_LINES, MOST_LINES - (double)paper->notes.length / NOTE_LINE);
    size_t row = piece->first_row;
    for (double lines = 0; row < piece->sheet->row_count && lines < most; row++) {
        double tallest = 1;
        for (size_t i = 0; i < piece->column_count; i++)
            tallest =
                fmax(tallest, sheet_text_width(piece->columns[i]->cells[row]) / piece->columns[i]->width);
        lines += tallest > 1 ? ceil(1.2 * tallest) : 1; /* wrapped lines end ragged */
    }
    return row;
}

/* One too wide or long for a page is split, and each piece repeats the titles and what names its rows. */
static void render_table(struct paper *paper, const struct table *table)
{
    struct sheet sheet = sheet_of(table);
    struct piece piece = {.sheet = &sheet, .columns = memory_zeroed(sheet.column_count, sizeof(void *))};
    size_t first = sheet.key_count;
    do {
        size_t end = sheet_panel_end(&sheet, first);
        piece.column_count = 0;
        for (size_t i = 0; i < end; i++)
            if (i < sheet.key_count || i >= first)
                piece.columns[piece.column_count++] = &sheet.columns[i];
        piece.width = sheet_width(&sheet, first, end);
        for (piece.first_row = 0; end && piece.first_row < sheet.row_count; piece.first_row = piece.end_row) {
            piece.end_row = end_of_page(paper, &piece);
            add_piece(paper, &piece, piece.first_row || first > sheet.key_count);
        }
        first = end;
    } while (first < sheet.column_count);
    free((void *)piece.columns);
    sheet_free(&sheet);
}

/* Returns how many facts there were. */
static size_t render_facts(struct paper *paper, const struct block *blocks, size_t count)
{
    static const struct column COLUMNS[] = {{NULL, "", COLUMN_TEXT}, {NULL, "", COLUMN_TEXT}};
    struct table *table = table_new(COLUMNS, COUNT_OF(COLUMNS));
    size_t used = 0;
    for (; used < count && blocks[used].kind == BLOCK_FACT; used++) {
        table_text(table, blocks[used].label);
        table_text(table, blocks[used].text);
    }
    render_table(paper, table);
    table_free(table);
    return used;
}

static void render_words(struct paper *paper, const struct block *block)
{
    if (block->kind == BLOCK_HEADING) {
        paper->heading = block->text;
        paper->subheading = paper->conclusion = NULL;
    } else if (block->kind == BLOCK_SUBHEADING) {
        paper->subheading = block->text;
    } else if (block->kind == BLOCK_CONCLUSION) {
        paper->conclusion = block->text;
    }
    const char *label = block->kind == BLOCK_WARNING ? "Warning" : block->label;
    text_addf(paper->out, "%% %s%s%s\n", label ? label : "", label ? ": " : "", block->text);
}

/* Up to the next heading: the warnings, and the items that follow a table. */
static void gather_notes(struct paper *paper, const struct block *block, const struct block *end)
{
    text_free(&paper->notes);
    *paper->noted.text = '\0';
    for (bool follows = false; block < end && block->kind != BLOCK_HEADING; block++) {
        follows = block->kind == BLOCK_TABLE || (follows && block->kind == BLOCK_ITEM);
        if (block->kind == BLOCK_WARNING || (follows && block->kind == BLOCK_ITEM))
            text_join(&paper->notes, " ", block->text);
    }
}

void latex_render(struct text *out, const struct document *document)
{
    struct paper paper = {.out = out, .synthetic = document->synthetic};
    bool has_table = false;
    for (size_t i = 0; i < document->count; i++)
        has_table |= document->blocks[i].kind == BLOCK_TABLE;
    text_add(out, PREAMBLE);
    for (size_t i = 0; i < document->count; i++) {
        const struct block *block = &document->blocks[i];
        if (!i || block->kind == BLOCK_HEADING)
            gather_notes(&paper, block + (block->kind == BLOCK_HEADING), document->blocks + document->count);
        if (block->kind == BLOCK_TABLE)
            render_table(&paper, block->table);
        else if (block->kind == BLOCK_FACT && !has_table)
            i += render_facts(&paper, block, document->count - i) - 1;
        else
            render_words(&paper, block);
    }
    text_free(&paper.notes);
}
