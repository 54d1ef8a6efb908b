/* The header of a table, and with it the dialect in which the rows below are written. */
#ifndef UMSCOPE_PARSE_TEXT_HEADER_H
#define UMSCOPE_PARSE_TEXT_HEADER_H

#include "parse/text/words.h"

#include <stdint.h>

#define NO_COLUMN SIZE_MAX

/* Starts as {0}. */
struct header {
    char delimiter;      /* `,` `;` `|` or a tab; 0 for aligned text */
    struct row headings; /* for aligned text they point into `line`, which gives their positions */
    char *line;
    struct column_forms forms;
    char decimal_mark; /* `.` or `,` once the rows have shown it, for number_read(); otherwise 0 */
    int rows_examined;
};

/* Takes any line as a header; header_find() tells whether it is the one that is wanted. */
void header_read(struct header *header, struct cell line);
/* The first column of this name, in any case, or NO_COLUMN. */
size_t header_find(const struct header *header, const char *name);
bool header_has(const struct header *header, const char *name);
/* Gives the column of each name, and returns how many were found. */
size_t header_find_each(const struct header *header, const char *const *names, size_t count, size_t *columns);
/* Splits a line in the header's dialect, and learns the decimal mark from the first rows. */
void header_split(struct header *header, struct cell line, struct row *row);
/* The same for a table whose cells are never empty, where aligned text is split at every blank. */
void header_split_words(struct header *header, struct cell line, struct row *row);
/* Whether row_split_words() may be tried on the line. */
bool header_allows_words(const struct header *header, struct cell line);
/* Whether later rows can no longer change the decimal mark. */
bool header_settled(const struct header *header);
/* In aligned text: the word of `line` that ends under the column's heading, or CELL_EMPTY. */
struct cell header_cell_under(const struct header *header, size_t column, struct cell line);
void header_free(struct header *header);

#endif
