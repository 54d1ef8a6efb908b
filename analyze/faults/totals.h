/* The CPU's side of the ledger, where there are only totals to go by. */
#ifndef UMSCOPE_ANALYZE_FAULTS_TOTALS_H
#define UMSCOPE_ANALYZE_FAULTS_TOTALS_H

#include "analyze/faults/ledger.h"

/*
 * Starts from a ledger whose totals are known, with the bytes of each recorded cause entered, and enters all
 * else but the remainder. `run` and `evidence` are NULL for bare numbers.
 */
enum ledger_reason account_by_totals(struct ledger *ledger, const struct run *run,
                                     const struct ledger_evidence *evidence);

#endif
