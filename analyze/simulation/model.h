/*
 * What an access does to the pages of one 2 MiB block. Li et al. 2015 name the states, from the CPU's side.
 */
#ifndef UMSCOPE_ANALYZE_SIMULATION_MODEL_H
#define UMSCOPE_ANALYZE_SIMULATION_MODEL_H

#include "analyze/driver/block.h"
#include "analyze/faults/ledger.h"

enum model_kind {
    MODEL_CUDA6,     /* pages start on the GPU, and a launch takes them all */
    MODEL_ON_DEMAND, /* a page starts nowhere, is in one place at a time, and moves on a fault */
};

struct model {
    enum model_kind kind;
    enum fault_rule rule;
    int64_t page_size;
};

enum page_state {
    STATE_UNTOUCHED,
    STATE_INVALID, /* only the GPU has the page */
    STATE_VALID,   /* both have it */
    STATE_DIRTY,   /* only the CPU has it */
    STATE_COUNT
};

/* What it cost for pages to go from one state to another. A fault counts with its own page. */
struct simulated_cost {
    int64_t pages;
    int64_t cpu_faults, gpu_faults;
    int64_t htod_bytes, dtoh_bytes;
};

struct model_block {
    unsigned page_count;
    uint8_t states[BLOCK_PAGE_LIMIT];
};

/* Starts as {0}, and is filled for one block and one access. */
struct block_outcome {
    struct simulated_cost costs[STATE_COUNT][STATE_COUNT];
    /* Faults and migrations in order, with addresses from the start of the block and no times. */
    struct event *records;
    size_t record_count, record_capacity;
};

struct touch {
    bool by_gpu, writes;
    struct page_interval pages;
};

/* One thread goes through the pages in order. Under CUDA 6, the GPU's touch is a launch. */
void model_touch(const struct model *model, struct model_block *block, struct touch touch,
                 struct block_outcome *outcome);
void simulated_cost_add(struct simulated_cost *sum, const struct simulated_cost *part, int64_t times);

/* "cuda6" or "on-demand"; "Invalid". */
const char *model_id(enum model_kind kind);
const char *page_state_name(enum page_state state);

#endif
