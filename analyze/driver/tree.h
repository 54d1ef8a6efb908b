/* The tree rule: what NVIDIA's Linux driver, with its default parameters, brings in along with a faulting
 * page. */
#ifndef UMSCOPE_ANALYZE_DRIVER_TREE_H
#define UMSCOPE_ANALYZE_DRIVER_TREE_H

#include "analyze/driver/block.h"

/* A block as the faulting processor sees it. */
struct tree_block {
    int64_t page_size;
    unsigned page_count; /* less than a block's worth at the end of an allocation */
    struct page_mask resident;
    struct page_mask thrashing;
};

/*
 * The pages that a fault on `page` makes resident, itself included. The fault widens to its 64 KiB, unless
 * some of that is thrashing. Then the largest enclosing power-of-two region that is over 51% full is filled,
 * except for thrashing pages. A fault on a thrashing page brings nothing else. `page` must not be resident.
 */
struct page_mask tree_fetch(const struct tree_block *block, unsigned page);
/* The same for faults that are served together, each of which counts towards the others' regions. */
struct page_mask tree_fetch_batch(const struct tree_block *block, const struct page_mask *faulted);

struct sweep_counts {
    int64_t faults;
    int64_t records; /* a faulting page and the prefetch after it are separate records */
};

/* What one thread takes to pull in `bytes` in order from the start of a block. Takes constant time. */
struct sweep_counts tree_sweep(int64_t bytes, int64_t page_size);

#endif
