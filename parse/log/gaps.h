/* Rows that a log lacks or that could not be read, which make a run's totals unknown and not zero. */
#ifndef UMSCOPE_PARSE_LOG_GAPS_H
#define UMSCOPE_PARSE_LOG_GAPS_H

#include "parse/text/cell.h"
#include "trace/run.h"

#define NO_HEADER "no known header stands above it"

/* Sets of kinds. Starts as {0}. */
struct gaps {
    unsigned possible; /* a lost row may have been of these, so that having none does not mean zero */
    unsigned certain;  /* and the rows that remain of these are not their total */
    unsigned orphans;  /* rows of these stand under no known header */
    int64_t orphan_line;
};

/* `...`, `[snip]` and the like. */
bool is_elision(struct cell line);
/* The kind that a row names, as a set; 0 for a kernel, a call or no row. */
unsigned kind_in_row(struct cell line);
/* How many of its words are numbers, with or without a unit. */
size_t numbers_in_row(struct cell line);

/* Adds to a kind that the run shows a row which stands for those that are lost. */
void run_mark_lost_rows(struct run *run, unsigned kinds);
/* Once the run's reader has settled what it recorded. */
void gaps_apply(const struct gaps *gaps, struct run *run);

#endif
