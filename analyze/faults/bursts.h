/* The records that pairing leaves over. The driver serves a fault with a burst of them in one block: the
 * page, and its prefetch on either side. */
#ifndef UMSCOPE_ANALYZE_FAULTS_BURSTS_H
#define UMSCOPE_ANALYZE_FAULTS_BURSTS_H

#include "analyze/faults/pairing.h"

/* Gives each record that can be prefetch the fault of the paired record beside it, in `partners`. Returns
 * whether any migration to the host is left without a fault.
 * `block` is `whole` with only its migrations to the host.
 */
bool bursts_attach(const struct address_block *whole, const struct address_block *block, uint32_t *partners);

/* For profiles that do not set the faulting page apart from what moved with it: pairs leftover records with
 * leftover faults on any of their pages. Returns the pairs made. */
size_t pair_wide_records(const struct address_block *block, struct fault_clock clock, uint32_t *partners);

#endif
