/* Holds what each matched CPU fault moved against the two rules, a block at a time. */
#ifndef UMSCOPE_ANALYZE_FAULTS_SERVICES_H
#define UMSCOPE_ANALYZE_FAULTS_SERVICES_H

#include "analyze/faults/pairing.h"

/* Starts as {0}. Each count is of faults that moved data. */
struct cpu_services {
    int64_t faults;
    int64_t as_tree_rule, as_page_rule, as_either_rule;
    int64_t on_thrashing_pages;
    int64_t with_wide_prefetch; /* a record of several pages, which no lost fault can account for */
    int64_t dtoh_bytes;         /* of the records that could serve a fault, matched or not */
    int64_t page_bytes;
    int64_t prefetch_bytes; /* beside those pages, and not recorded as prefetch */
};

struct cpu_services services_in_block(const struct address_block *block, const uint32_t *partners,
                                      int64_t clock_offset);
void services_add(struct cpu_services *sum, const struct cpu_services *part);

#endif
