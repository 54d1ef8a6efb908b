/* The views of a run table that sort its rows into sets. */
#ifndef UMSCOPE_ANALYZE_ROW_SETS_H
#define UMSCOPE_ANALYZE_ROW_SETS_H

#include "analyze/run_table.h"

struct row_set {
    const struct run_row **rows; /* in the table's order; never empty */
    size_t count;
};

/* Starts as {0}. In the order of their first rows. */
struct row_sets {
    struct row_set *items;
    size_t count, capacity;
    struct names keys;
};

/* To the set of the rows that agree with it in these factors and in `extra`. */
void row_sets_add(struct row_sets *sets, const struct run_row *row, uint32_t factors, size_t extra);
/* The set that a row with these levels would be added to; NULL if there is none. */
const struct row_set *row_sets_find(struct row_sets *sets, const uint32_t *levels, uint32_t factors,
                                    size_t extra);
void row_sets_free(struct row_sets *sets);

/* The rows that agree in these factors, and `by_operand` in their operand as `extra`. */
struct row_sets run_table_group(const struct run_table *table, uint32_t factors, bool by_operand);
/*
 * The runs of one thing: rows that agree in every factor but repeat and rank. Where two also share those, as
 * the runs of one log do, they stay together only if their command, launch count and GPU agree. So two sets
 * may have the same levels, and a median must never be taken across sets.
 */
struct row_sets run_table_repeats(const struct run_table *table);
/* The same for rows that agree in their factors already. */
struct row_sets row_set_split(const struct row_set *set);
/* Whether two of its runs have the same repeat and no rank. */
bool row_set_is_crowded(const struct row_set *set);

/* A copy of its rows in order of repeat and rank, so that the ranks of each job come together. */
NEVER_NULL const struct run_row **row_set_by_job(const struct row_set *set);
/* How many such rows are ranks of the first one's job; 1 for a lone process. */
size_t ranks_in_job(const struct run_row *const *rows, size_t count);

#endif
