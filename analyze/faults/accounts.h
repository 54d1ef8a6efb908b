/* The parts of the ledger. Each starts from the bytes of the recorded causes, and leaves the remainder open.
 */
#ifndef UMSCOPE_ANALYZE_FAULTS_ACCOUNTS_H
#define UMSCOPE_ANALYZE_FAULTS_ACCOUNTS_H

#include "analyze/faults/ledger.h"

/* The CPU's side, from totals that are known. `run` and `evidence` are NULL for bare numbers. */
enum ledger_reason account_by_totals(struct ledger *ledger, const struct run *run,
                                     const struct ledger_evidence *evidence);
void account_gpu_side(struct ledger *ledger, const struct run *run, const struct ledger_evidence *evidence);
/* The part of that which needs addresses. */
void account_for_batches(struct ledger *ledger, const struct run *run,
                         const struct ledger_evidence *evidence);

#endif
