/*
 * What stands in front of every line of pasted output: the mark of a comment or quotation, or a logger's time
 * stamp. It counts only from a banner or header on, so that a row which someone commented out stays out.
 */
#ifndef UMSCOPE_PARSE_TEXT_MARGIN_H
#define UMSCOPE_PARSE_TEXT_MARGIN_H

enum {
    MARGIN_LIMIT = 96
};

/* Starts as {0}. */
struct margin {
    char model[MARGIN_LIMIT + 1]; /* as it was first seen; later ones may differ in their digits */
};

/* What follows the margin of a line. A line without it, unless blank, ends the margin or shows a new one. */
const char *margin_skip(struct margin *margin, const char *line);

#endif
