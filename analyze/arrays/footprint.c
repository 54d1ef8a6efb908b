/*
 * Arrays from addresses alone. A large allocation begins on a block boundary, so the only question is which
 * boundaries are starts. Small ones share a block, and cannot be told apart.
 */
#include "analyze/arrays/list.h"

#include <stdlib.h>

enum {
    RECENT_BLOCKS = 1 << 16 /* 128 GiB of neighbouring blocks never collide */
};

/* What happened to one block, from the records that begin in it. */
struct block_use {
    uint64_t low, high;         /* the bytes touched; `high` is 0 for an empty slot */
    uint64_t first_pc, last_pc; /* of the CPU faults that filled it */
    int64_t filled_at;          /* when the CPU first faulted there, if that was before any GPU used it */
    int64_t used_at;            /* when a GPU first faulted there or received part of it */
    uint32_t launch;            /* the number of the launch that was running then, or came next */
    uint8_t gpu;
    bool filled, used;
    bool used_from_start; /* the GPU began near its first byte */
    bool covered;         /* by a record with a size, and not by faults alone */
    bool forgotten;       /* another block had the slot, so earlier touches may be missing */
};

struct footprint {
    struct block_use *recent; /* by block number; a collision moves the older one's extent to `spilled` */
    uint32_t *slots;          /* those in use */
    size_t slot_count;
    struct arrays spilled;
    size_t tidied_count;
    uint32_t launches;
    int64_t kernel_until;
};

__attribute__((noinline)) static void spill(struct footprint *footprint, const struct block_use *block)
{
    struct arrays *spilled = &footprint->spilled;
    arrays_append(spilled, (struct array){.address = block->low,
                                          .size = (int64_t)(block->high - block->low),
                                          .origin = ARRAY_INFERRED});
    if (spilled->count > footprint->tidied_count + RECENT_BLOCKS) {
        arrays_join_overlaps(spilled);
        arrays_join_within(spilled, 1, NULL);
        arrays_limit(spilled, RECENT_BLOCKS);
        footprint->tidied_count = spilled->count;
    }
}

static inline struct block_use *touch(struct footprint *footprint, uint64_t low, uint64_t high)
{
    uint32_t slot = low / DRIVER_BLOCK % RECENT_BLOCKS;
    struct block_use *block = &footprint->recent[slot];
    if (block->high && block->low / DRIVER_BLOCK == low / DRIVER_BLOCK) {
        block->low = low < block->low ? low : block->low;
        block->high = high > block->high ? high : block->high;
        return block;
    }
    if (block->high)
        spill(footprint, block);
    else
        footprint->slots[footprint->slot_count++] = slot;
    *block = (struct block_use){.low = low, .high = high, .forgotten = block->high};
    return block;
}

static void see_early_touch(const struct footprint *footprint, struct block_use *block,
                            const struct event *event)
{
    bool in_kernel = event->start < footprint->kernel_until;
    /* A CPU that faults beside a running kernel is racing it for the page, and not filling it. */
    if (event->kind == EVENT_CPU_FAULT && !in_kernel) {
        block->filled_at = block->filled ? block->filled_at : event->start;
        block->first_pc = block->filled ? block->first_pc : event->pc;
        block->last_pc = event->pc;
        block->filled = true;
    } else if (event_is(event, KIND(EVENT_GPU_FAULT) | KIND(EVENT_UM_HTOD))) {
        block->used = true;
        block->used_at = event->start;
        block->used_from_start = event->address % DRIVER_BLOCK < DRIVER_BLOCK / 8;
        block->launch = footprint->launches + !in_kernel;
        block->gpu = event->device;
    } else if (event->kind == EVENT_UM_DTOH && footprint->launches) {
        /* A GPU had it unseen, so these faults read results. */
        block->filled = false;
        block->forgotten = true;
    }
}

static void see(struct footprint *footprint, const struct event *event)
{
    if (event->kind == EVENT_KERNEL && !event->untimed) {
        footprint->launches++;
        footprint->kernel_until = max64(footprint->kernel_until, event_end(event));
    }
    if (!event_is(event, KINDS_UM) || (!event->address && !event_is(event, KINDS_MIGRATION)))
        return;
    bool sized = event_is(event, KINDS_SIZED) && event->bytes > 0;
    uint64_t low = sized ? event->address : event->address / SMALL_PAGE * SMALL_PAGE;
    uint64_t high = low + (uint64_t)(sized ? event->bytes : SMALL_PAGE);
    if (high < low)
        return;
    struct block_use *block = touch(footprint, low, high);
    block->covered |= sized;
    if (!block->used && !block->forgotten && !event->untimed)
        see_early_touch(footprint, block, event);
}

/* A stretch that stops short of the next block boundary is probably a whole allocation. */
static bool stops_short(const struct array *before, const struct array *next)
{
    return next->address % DRIVER_BLOCK == 0 && next->address > array_end(before) &&
           before->size >= DRIVER_BLOCK;
}

static int compare_blocks(const void *a, const void *b)
{
    const struct block_use *left = a;
    const struct block_use *right = b;
    return (left->low > right->low) - (left->low < right->low);
}

/* Where nothing migrates an array shows as scattered faults: the CPU's in each block, a GPU's in only some.
 */
static void bridge_faulted_blocks(struct block_use *blocks, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        struct block_use *before = &blocks[i - 1];
        uint64_t widest_gap = before->filled || blocks[i].filled ? DRIVER_BLOCK : 8 * DRIVER_BLOCK;
        if (before->covered || blocks[i].covered || before->gpu != blocks[i].gpu ||
            blocks[i].low - before->high > widest_gap)
            continue;
        bool block_is_own = i < 2 || blocks[i - 2].high <= before->low / DRIVER_BLOCK * DRIVER_BLOCK;
        before->low -= block_is_own ? before->low % DRIVER_BLOCK : 0;
        before->high = blocks[i].low;
    }
}

static bool follows(const struct block_use *block)
{
    return block->low / DRIVER_BLOCK == block[-1].low / DRIVER_BLOCK + 1;
}

/* One loop fills an array, so another processor or instruction means another array. */
static bool filled_differently(const struct block_use *before, const struct block_use *block)
{
    if (before->filled != block->filled)
        return (before->filled ? block : before)->used;
    return block->filled && block->first_pc != before->first_pc && block->first_pc != before->last_pc &&
           block->last_pc != before->last_pc;
}

/* Neighbouring blocks that one GPU first used in ascending order, give or take the order of its threads. */
struct block_sweep {
    size_t count;
    struct span time;
};

static struct block_sweep sweep_from(const struct block_use *first, const struct block_use *end)
{
    struct block_sweep sweep = {1, {first->used_at, first->used_at}};
    for (const struct block_use *block = first + 1; block < end && first->used; block++, sweep.count++) {
        bool starts_again = block->used_at < sweep.time.start + (sweep.time.end - sweep.time.start) / 2;
        if (!follows(block) || !block->used || block->gpu != first->gpu ||
            filled_differently(block - 1, block) || (starts_again && sweep.count > 1))
            break;
        sweep.time.start = min64(sweep.time.start, block->used_at);
        sweep.time.end = max64(sweep.time.end, block->used_at);
    }
    return sweep;
}

/* Two sweeps over the same period are a kernel going through two arrays side by side. */
static bool in_lock_step(struct block_sweep a, struct block_sweep b)
{
    int64_t both = min64(a.time.end, b.time.end) - max64(a.time.start, b.time.start);
    int64_t either = max64(a.time.end, b.time.end) - min64(a.time.start, b.time.start);
    return a.count > 1 && b.count > 1 && both > either / 2;
}

/* The starts of arrays among ascending blocks, as empty arrays. */
static struct arrays find_starts(const struct block_use *blocks, size_t count)
{
    struct arrays starts = {0};
    struct block_sweep before = {0};
    for (const struct block_use *block = blocks; block < blocks + count; block += before.count) {
        struct block_sweep sweep = sweep_from(block, blocks + count);
        if (block > blocks && follows(block) &&
            (filled_differently(block - 1, block) ||
             (block->used_from_start && block->gpu == block[-1].gpu && in_lock_step(before, sweep))))
            arrays_append(&starts, (struct array){.address = block->low / DRIVER_BLOCK * DRIVER_BLOCK});
        before = sweep;
    }
    return starts;
}

static void cut_at(struct arrays *arrays, const struct arrays *starts)
{
    struct arrays parts = {0};
    size_t next = 0;
    for (size_t i = 0; i < arrays->count; i++) {
        struct array rest = arrays->items[i];
        for (; next < starts->count && starts->items[next].address < array_end(&rest); next++) {
            struct array part = rest;
            part.size = (int64_t)(starts->items[next].address - rest.address);
            if (starts->items[next].address <= rest.address)
                continue;
            arrays_append(&parts, part);
            rest.address += (uint64_t)part.size;
            rest.size -= part.size;
        }
        arrays_append(&parts, rest);
    }
    arrays_free(arrays);
    *arrays = parts;
}

struct first_use {
    struct array *array;
    int64_t filled_at;
    uint32_t launch;
};

/* By nothing that a prefetch or the order of a kernel's threads would change. */
static int compare_first_uses(const void *a, const void *b)
{
    /* The driver takes address space downwards in chunks of this size, and fills each one upwards. */
    const uint64_t chunk = 32 * MIB;
    const struct first_use *left = a;
    const struct first_use *right = b;
    if (left->filled_at != right->filled_at)
        return left->filled_at < right->filled_at ? -1 : 1;
    if (left->launch != right->launch)
        return left->launch < right->launch ? -1 : 1;
    if (left->array->address / chunk != right->array->address / chunk)
        return left->array->address > right->array->address ? -1 : 1;
    return (left->array > right->array) - (left->array < right->array);
}

static void put_in_program_order(struct arrays *arrays, const struct block_use *blocks, size_t count)
{
    struct first_use *uses = memory_zeroed(arrays->count + 1, sizeof *uses);
    for (size_t i = 0; i < arrays->count; i++)
        uses[i] = (struct first_use){&arrays->items[i], INT64_MAX, UINT32_MAX};
    for (const struct block_use *block = blocks; block < blocks + count; block++) {
        struct first_use *use = &uses[arrays_search(arrays, block->low)];
        if (block->filled)
            use->filled_at = min64(use->filled_at, block->filled_at);
        if (block->used && block->launch < use->launch)
            use->launch = block->launch;
    }
    qsort(uses, arrays->count, sizeof *uses, compare_first_uses);
    for (size_t i = 0; i < arrays->count; i++)
        uses[i].array->order = i;
    free(uses);
}

struct arrays arrays_infer(const struct run *run)
{
    if (!run_shows(run, KINDS_UM))
        return (struct arrays){0};
    struct footprint footprint = {.recent = memory_zeroed(RECENT_BLOCKS, sizeof *footprint.recent),
                                  .slots = memory_zeroed(RECENT_BLOCKS, sizeof *footprint.slots),
                                  .kernel_until = -TIME_LIMIT};
    for (size_t i = 0; i < run->event_count + run->untimed_count; i++)
        see(&footprint, event_streamed(&run->events[i]));
    struct block_use *blocks = memory_zeroed(footprint.slot_count + 1, sizeof *blocks);
    for (size_t i = 0; i < footprint.slot_count; i++)
        blocks[i] = footprint.recent[footprint.slots[i]];
    free(footprint.recent);
    free(footprint.slots);
    qsort(blocks, footprint.slot_count, sizeof *blocks, compare_blocks);
    bridge_faulted_blocks(blocks, footprint.slot_count);
    for (size_t i = 0; i < footprint.slot_count; i++)
        spill(&footprint, &blocks[i]);

    struct arrays arrays = footprint.spilled;
    arrays_join_overlaps(&arrays);
    arrays_join_within(&arrays, DRIVER_BLOCK, stops_short);
    arrays_limit(&arrays, ARRAY_LIMIT);
    struct arrays starts = find_starts(blocks, footprint.slot_count);
    if (arrays.count + starts.count <= ARRAY_LIMIT)
        cut_at(&arrays, &starts);
    arrays_free(&starts);
    put_in_program_order(&arrays, blocks, footprint.slot_count);
    free(blocks);
    return arrays;
}
