/* One line of a block, without what terminals, editors and MPI launchers add to it. */
#ifndef UMSCOPE_PARSE_TEXT_LINE_H
#define UMSCOPE_PARSE_TEXT_LINE_H

#include "parse/text/blocks.h"
#include "parse/text/rank.h"

enum {
    MARGIN_LIMIT = 96
};
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Starts as {0}, and is reused from line to line. Free its buffer. */
struct line {
    /* NUL-terminated; no line end, trailing blanks, byte-order mark, colours, margin or rank prefix. */
    const char *text;
    size_t length;
    int64_t number; /* from 1 */
    int rank;       /* or NO_RANK */
    bool complete;  /* false if the file ends inside the line */

    struct text buffer;
    char margin[MARGIN_LIMIT + 1]; /* as it was first seen; later ones may differ in their digits */
    bool saw_line_feed;
    bool overwritten; /* the previous line ended in a lone CR, as a progress bar does */
};

/* Reads the line at `*offset` and moves past it. Fails on a line over LINE_LIMIT. */
bool line_take(struct line *line, const struct line_block *block, size_t *offset, struct error *error);
/* Sets that error, and is false. */
bool line_too_long(const struct line *line, struct error *error);
/* The next tag of Open MPI in `text`, or NULL. Gives its rank and what follows it. */
const char *line_find_tag(const char *text, int *rank, const char **rest);
/* Counts lines that were read by other means; each ended in a line feed. */
void line_skip(struct line *line, size_t count);
/* What follows the margin of a line. A line without it, unless blank, ends the margin or shows a new one. */
const char *margin_skip(char model[MARGIN_LIMIT + 1], const char *line);

#endif
