/* The driver gives a faulting page a migration record of its own. This pairs the two, page by page, although
 * different clocks stamp them. */
#ifndef UMSCOPE_ANALYZE_FAULTS_PAIRING_H
#define UMSCOPE_ANALYZE_FAULTS_PAIRING_H

#include "analyze/faults/blocks.h"

/* In the array that links faults and migrations; `struct fault_matches` says what it holds. */
#define NO_PARTNER UINT32_MAX

/* For the migration at `index`: whether it is some fault's partner, rather than prefetch beside one. */
static inline bool brought_faulting_page(const uint32_t *partners, size_t index)
{
    return partners[index] != NO_PARTNER && partners[partners[index]] == index;
}

/* A fault and a record can pair if the fault's time plus `offset` is within `tolerance` of the record's. */
struct fault_clock {
    int64_t offset;
    int64_t tolerance;
};

/* One page's CPU faults and one-page migrations to the host, as indices of events in order of time. */
struct page_history {
    const struct event *events;
    const uint32_t *faults, *records;
    size_t fault_count, record_count;
};

struct pair_positions {
    uint32_t fault, record;
};

/* Those of one block that have both faults and records. */
struct page_histories {
    struct page_history *items;
    size_t count;
    uint32_t *indices; /* what they point into */
};

/* Working space, reused from block to block. Starts as {0}. */
struct pairing {
    struct page_histories pages;
    size_t page_capacity, index_capacity;
    uint32_t tallies[BLOCK_PAGE_LIMIT][3];
    uint16_t *places; /* each member's page and side, in `tallies` */
    size_t place_capacity;
    struct pair_positions *latest;
    size_t latest_capacity;
};

/* Fills `pages` for a block. */
void pairing_load(struct pairing *pairing, const struct address_block *block);
/* Enters as many pairs as can be made without crossing, both ways, in `partners`. Where there is a choice,
 * the nearest in time wins. */
void pairing_run(struct pairing *pairing, struct fault_clock clock, uint32_t *partners);
void pairing_free(struct pairing *pairing);

struct clock_estimate {
    struct fault_clock clock;
    int64_t jitter; /* most faults are this near to the offset */
    int64_t drift;  /* how far the clocks may have wandered apart over the run */
};

/* Before any fault is matched, from a sample of blocks. Without good evidence the offset is 0. */
struct clock_estimate clock_estimate(const struct run *run, const struct address_blocks *blocks,
                                     struct pairing *pairing);
/* Afterwards: the median over a sample of the matched faults, or UNKNOWN if there are none. */
int64_t clock_measure(const struct run *run, const uint32_t *partners, size_t pair_count);

#endif
