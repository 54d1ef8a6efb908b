/*
 * Aligned tables whose blanks were collapsed, trimmed or retyped. The headings that profilers print are
 * known, and so is what stands under each, so that a header and its rows can be split by their words alone.
 */
#ifndef UMSCOPE_PARSE_TEXT_WORDS_H
#define UMSCOPE_PARSE_TEXT_WORDS_H

#include "parse/text/row.h"

#include <stdint.h>

enum {
    WORD_COLUMN_LIMIT = 64
};

/* What the cells of a table's columns are, as a bit for each column. Other cells are one number, or `-`. */
struct column_forms {
    size_t count;
    uint64_t measured; /* numbers for which a units row has a unit */
    uint64_t words;
    uint64_t phrases; /* any number of words */
    uint64_t labels;  /* words that end in a colon, or nothing */
    uint64_t empty;   /* those with no heading */
    bool all_known;
};

/* Parts each cell that is wholly several known headings, and says whether there was one. */
bool headings_part(struct row *headings);
struct column_forms headings_forms(const struct row *headings);
/* Splits as well as it can, leaving the columns in `blank` empty. */
void row_take_words(struct row *row, struct cell line, const struct column_forms *forms, uint64_t blank);
/* The same, and whether every cell then has its column's form. */
bool row_split_words(struct row *row, struct cell line, const struct column_forms *forms, uint64_t blank);

#endif
