/*
 * The driver serves a GPU's faults in one block with a batch of ascending records, and starts a new record
 * wherever faulting pages meet prefetched ones. A fault group names only one of its pages, so without causes
 * the others are found by asking which reading of the batch satisfies the tree rule.
 */
#ifndef UMSCOPE_ANALYZE_FAULTS_BATCHES_H
#define UMSCOPE_ANALYZE_FAULTS_BATCHES_H

#include "analyze/faults/ledger.h"

/* Counts the batches, and enters the bytes of those that have no recorded cause. The run needs addresses. */
void account_for_batches(struct ledger *ledger, const struct run *run,
                         const struct ledger_evidence *evidence);

#endif
