/* Analyses that last until the test program ends, so that a test has only its runs to free. */
#ifndef UMSCOPE_TESTS_ANALYSED_H
#define UMSCOPE_TESTS_ANALYSED_H

#include "analyze/comparison.h"

/* With every part, under the default options. */
const struct analysis *analysed(const struct run *run);
const struct analysis **all_analysed(struct run *const *runs, size_t count);
/* As the files of one folder. */
const struct run_table *tabled(struct run *const *runs, size_t count);
/* The side "old" against the side "new". */
struct comparison compared(struct run *const *old, size_t old_count, struct run *const *new,
                           size_t new_count);
/* Under the default options. */
struct ledger test_ledger(const struct run *run);

#endif
