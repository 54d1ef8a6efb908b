/*
 * The two ways of filling a ledger. Both start from one whose totals are known, with the bytes of each
 * recorded cause entered. They enter the rest, leave `unexplained_bytes` to ledger_remainder(), and give the
 * reason.
 */
#ifndef UMSCOPE_ANALYZE_FAULTS_ACCOUNTS_H
#define UMSCOPE_ANALYZE_FAULTS_ACCOUNTS_H

#include "analyze/faults/ledger.h"

enum ledger_reason account_by_records(struct ledger *ledger, const struct run *run,
                                      const struct fault_matches *matches);
/* `run` is NULL for bare numbers. */
enum ledger_reason account_by_totals(struct ledger *ledger, const struct run *run);

/* The bytes to the host that no entry accounts for. */
static inline int64_t ledger_remainder(const struct ledger *ledger)
{
    return ledger->dtoh_bytes - ledger->page_bytes - ledger->driver_prefetch_bytes -
           ledger->user_prefetch_bytes - ledger->eviction_bytes - ledger->access_counter_bytes;
}

#endif
