/* The GPU's side of the ledger. */
#ifndef UMSCOPE_ANALYZE_FAULTS_GPU_SIDE_H
#define UMSCOPE_ANALYZE_FAULTS_GPU_SIDE_H

#include "analyze/faults/ledger.h"

struct gpu_faults gpu_faults_of_run(const struct run *run, int64_t page_size);

/* Enters the batches, and whatever of `to_gpu` has no recorded cause but the remainder. */
void account_for_uploads(struct ledger *ledger, const struct run *run,
                         const struct ledger_evidence *evidence);

#endif
