/* What all of nsys's tables share: the dashed rule, units in headings, and numbers in the user's locale. */
#ifndef UMSCOPE_PARSE_NSYS_STATS_TABLE_H
#define UMSCOPE_PARSE_NSYS_STATS_TABLE_H

#include "parse/log/section.h"

enum {
    NSYS_COLUMN_LIMIT = 40,
    NSYS_BLANK_SETS = 12
};

/* Starts as {.read_row = ...}. */
struct nsys_table {
    enum line_verdict (*read_row)(struct reader *reader, void *state);
    size_t starts[NSYS_COLUMN_LIMIT]; /* of each column in aligned text, in characters, from the rule */
    size_t start_count, first_end;
    /* Sets of columns that a row may leave blank, tried in turn where blanks do not show which it has. */
    uint64_t blank_sets[NSYS_BLANK_SETS];
    size_t blank_set_count;
    bool has_rows;
    bool over; /* a table that we do not read has begun */
    bool damaged;
};

/* A column of times or sizes. */
struct nsys_column {
    size_t index;  /* or NO_COLUMN */
    int64_t scale; /* ns or bytes per unit */
    bool whole;    /* nanoseconds, which have no fraction */
};

/* The first column named by one of "Name|Other name", whatever its unit; or NO_COLUMN. */
size_t nsys_find(const struct header *header, const char *names);
bool nsys_has(const struct header *header, const char *names);
/* The unit comes from the heading, the table's title or the user. False, and fatal, if none gives it. */
bool nsys_time_column(struct reader *reader, size_t index, struct nsys_column *column);
bool nsys_size_column(struct reader *reader, size_t index, struct nsys_column *column);

/* The `take` of a section whose state starts with its table. A row is split into reader->row, and read. */
enum line_verdict nsys_take(struct reader *reader, void *state, struct cell line);

/* A value as printed: the truth is within `step` / 2 of it. A blank cell is UNKNOWN. */
struct nsys_value {
    int64_t value;
    double step;
};

/* Both leave the cause with reader_damaged() when they fail. */
bool nsys_read(struct reader *reader, struct nsys_column column, struct nsys_value *value);
bool nsys_read_count(struct reader *reader, size_t index, int64_t *count);
/* Migrations are whole pages, which undoes rounding to less than one. */
struct nsys_value nsys_whole_pages(struct nsys_value size);
/* For a message. nsys sizes text columns by their first 100 rows, and clips what is wider, numbers too. */
const char *nsys_why_unusable(struct cell cell, const char *otherwise);

#endif
