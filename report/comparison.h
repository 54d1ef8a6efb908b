/* How much slower one side of a pair was, and where the time and the bytes went. */
#ifndef UMSCOPE_REPORT_COMPARISON_H
#define UMSCOPE_REPORT_COMPARISON_H

#include "analyze/comparison.h"
#include "plots/remarks.h"
#include "report/identity.h"

enum {
    COMPARISON_TOP_KERNELS = 10
};

/* The warnings include that a side is synthetic or incomplete, so identity_caveats() would repeat them. */
void comparison_describe(struct document *document, const struct comparison *pair, size_t top_kernels);
/* Whole sentences; names from the profile are raw. */
NEVER_NULL char *warning_message(const struct comparison *pair, const struct warning *warning);
/* How its runs were picked from files that hold several; NULL if there was no choice. */
char *pairing_message(const struct comparison *pair);
json_t *comparison_json(const struct comparison *pair);
/* Null for NaN. */
json_t *interval_json(double low, double high);

#endif
