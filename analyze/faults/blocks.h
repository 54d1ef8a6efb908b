/* A run's events by 2 MiB block. The driver serves a fault within its block, so each can be studied alone. */
#ifndef UMSCOPE_ANALYZE_FAULTS_BLOCKS_H
#define UMSCOPE_ANALYZE_FAULTS_BLOCKS_H

#include "analyze/driver/block.h"
#include "trace/run.h"

/* The events that touch one block. */
struct address_block {
    const struct event *events; /* all of the run's */
    const uint32_t *members;    /* indices into them, ascending */
    size_t count;
    uint64_t address;
    unsigned page_shift;
};

struct address_blocks {
    struct address_block *items; /* in order of address */
    size_t count;
    uint32_t *members;
};

/* Groups the events of these kinds, and keeps the blocks that have every kind `needed`. Takes 8 bytes an
 * event. */
struct address_blocks blocks_of_run(const struct run *run, int64_t page_size, unsigned kinds,
                                    unsigned needed);
void blocks_free(struct address_blocks *blocks);

/* The block with only its members of one kind, which are written to `room`. That must hold one more. */
struct address_block block_select(const struct address_block *block, enum event_kind kind, uint32_t *room);
/* The block's first migration if it is to a GPU, or NULL. */
const struct event *block_opening_upload(const struct address_block *block);
/* The position of the member with this index. */
size_t block_position(const struct address_block *block, uint32_t index);

static inline const struct event *block_event(const struct address_block *block, size_t position)
{
    return &block->events[block->members[position]];
}

/* For the first pass over a block: in a program with scattered accesses, each member is a cache miss. */
static inline const struct event *block_event_streamed(const struct address_block *block, size_t position)
{
    const size_t ahead = 48;
    if (position + ahead < block->count) {
        const char *event = (const char *)block_event(block, position + ahead);
        __builtin_prefetch(event);
        __builtin_prefetch(event + sizeof(struct event) - 1);
    }
    return block_event(block, position);
}

static inline int64_t block_page_size(const struct address_block *block)
{
    return INT64_C(1) << block->page_shift;
}

/* The page at a member's address, which must lie in the block. */
static inline unsigned block_page(const struct address_block *block, const struct event *event)
{
    return (unsigned)((event->address - block->address) >> block->page_shift);
}

/* The pages of the block that a member with a size covers. */
static inline struct page_interval block_pages(const struct address_block *block, const struct event *event)
{
    int64_t first = (int64_t)(event->address - block->address);
    int64_t end = min64(first + max64(event->bytes, 1), DRIVER_BLOCK);
    return (struct page_interval){(unsigned)(max64(first, 0) >> block->page_shift),
                                  (unsigned)((end - 1) >> block->page_shift) + 1};
}

/* As any migration does that serves a fault. */
static inline bool stays_in_block(const struct event *event)
{
    return (uint64_t)event->bytes - 1 < DRIVER_BLOCK - event->address % DRIVER_BLOCK;
}

static inline bool could_serve_fault(const struct event *event)
{
    return (event->kind == EVENT_UM_DTOH) & stays_in_block(event);
}

/* What a block's migrations show of its pages, over the whole run. */
struct block_survey {
    struct page_mask first_on_gpu; /* those whose first move is from a GPU */
    unsigned used_pages;           /* up to the last that moves, which is where the allocation may end */
};

struct block_survey block_survey(const struct address_block *block);

#endif
