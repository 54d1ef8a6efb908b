/* The ledger's sentences. */
#ifndef UMSCOPE_REPORT_FAULTS_VERDICT_H
#define UMSCOPE_REPORT_FAULTS_VERDICT_H

#include "analyze/analysis.h"

/* "Explained: ..." Free it. */
NEVER_NULL char *ledger_conclusion(const struct analysis *analysis);
/* What to do next, or why nothing can be done; or NULL. */
const char *ledger_advice(const struct analysis *analysis);

#endif
