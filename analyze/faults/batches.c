/*
 * The driver serves a GPU's faults in one block with a batch of ascending records, and starts a new record
 * wherever faulting pages meet prefetched ones. A fault group names only one of its pages, so without causes
 * the others are found by asking which reading of the batch satisfies the tree rule.
 */
#include "analyze/driver/causes.h"
#include "analyze/driver/tree.h"
#include "analyze/faults/accounts.h"
#include "analyze/faults/blocks.h"

#include <stdlib.h>

/* A batch's records abut, while the driver takes several times this to prepare the next batch. */
#define LONGEST_PAUSE (5 * MICROSECOND)

#define NO_READING INT64_MAX

enum {
    GROUP_SEARCH_LIMIT = 64 /* events between two records, which keeps the search linear */
};

/* Records that touch each other. Every other one is of faulting pages. */
struct chain {
    struct page_mask sides[2];
    int64_t bytes[2];
    unsigned faulted; /* which side */
    bool settled;
};

struct batch {
    const struct event *records[BLOCK_PAGE_LIMIT];
    size_t count;
    struct page_mask moved;
    struct chain chains[BLOCK_PAGE_LIMIT];
    size_t chain_count;
};

struct upload_walk {
    struct ledger *ledger;
    const struct run *run;
    const struct ledger_evidence *evidence;
    unsigned lane_mask;
    const struct address_block *block;
    unsigned used_pages;
    struct page_mask resident[DEVICE_CPU + 1]; /* on each GPU */
    struct page_mask unborn; /* to be first touched on a GPU, which leaves no record of when */
    struct page_mask thrashing;
    struct page_mask named; /* by fault groups, and yet to move */
    struct batch batch;
};

static bool may_serve_faults(const struct upload_walk *walk, const struct event *event)
{
    if (event->kind != EVENT_UM_HTOD || !stays_in_block(event))
        return false;
    enum cause cause = cause_of_migration(walk->run, walk->evidence->causes, event);
    return cause == CAUSE_FAULT || cause == CAUSE_PREFETCH ||
           (cause == CAUSE_UNKNOWN && walk->evidence->causes);
}

static bool group_opens_between(const struct event *earlier, const struct event *later)
{
    for (const struct event *event = earlier; event < later && event - earlier < GROUP_SEARCH_LIMIT; event++)
        if (event->kind == EVENT_GPU_FAULT)
            return true;
    return false;
}

/*
 * Lists the records that may be in one batch with the one at `position`. Where rounded times hide the pauses,
 * a new fault group ends a batch, unless its last copies were late. Returns how many are sure to belong.
 */
static size_t gather(struct upload_walk *walk, size_t position)
{
    struct batch *batch = &walk->batch;
    const struct event *last = batch->records[0] = block_event(walk->block, position);
    size_t sure = 0;
    for (batch->count = 1; ++position < walk->block->count;) {
        const struct event *next = block_event(walk->block, position);
        if (!event_is(next, KINDS_MIGRATION))
            continue;
        int64_t step =
            min64(time_step_of(next->start, time_step_of(last->start, ROUNDING_LIMIT)), time_rounding(next));
        if (!may_serve_faults(walk, next) || next->device != last->device ||
            block_page(walk->block, next) < block_pages(walk->block, last).end ||
            next->start - event_end(last) > step + LONGEST_PAUSE)
            break;
        if (step > LONGEST_PAUSE && group_opens_between(last, next)) {
            if (sure)
                break;
            sure = batch->count;
        }
        last = batch->records[batch->count++] = next;
    }
    return sure ? sure : batch->count;
}

/* Recorded causes settle a chain, as does a fault group's address. Otherwise few pages fault, and many
 * follow. */
static void link_chains(struct upload_walk *walk, size_t count)
{
    struct batch *batch = &walk->batch;
    batch->moved = (struct page_mask){0};
    batch->chain_count = 0;
    for (size_t i = 0, side = 0; i < count; i++, side ^= 1) {
        const struct event *record = batch->records[i];
        struct page_interval pages = block_pages(walk->block, record);
        if (!pages.first || !mask_has(&batch->moved, pages.first - 1)) {
            batch->chains[batch->chain_count++] = (struct chain){.settled = record->cause != CAUSE_UNKNOWN};
            side = 0;
        }
        struct chain *chain = &batch->chains[batch->chain_count - 1];
        side = chain->settled ? record->cause == CAUSE_PREFETCH : side;
        mask_add(&chain->sides[side], pages);
        mask_add(&batch->moved, pages);
        chain->bytes[side] += record->bytes;
    }
    for (struct chain *chain = batch->chains; chain < batch->chains + batch->chain_count; chain++) {
        if (chain->settled)
            continue;
        bool second_is_named = masks_meet(&walk->named, &chain->sides[1]);
        chain->settled = masks_meet(&walk->named, &chain->sides[0]) != second_is_named;
        chain->faulted = chain->settled ? second_is_named : chain->bytes[1] < chain->bytes[0];
    }
}

/*
 * Turns the chains that the tree does not reach, the one that adds the fewest faults first. Returns the bytes
 * of the faulting pages, or NO_READING.
 */
static int64_t satisfy_tree(struct batch *batch, const struct tree_block *tree,
                            const struct page_mask *immobile)
{
    for (;;) {
        struct page_mask faulted = {0};
        int64_t bytes = 0;
        for (size_t i = 0; i < batch->chain_count; i++) {
            mask_unite(&faulted, &batch->chains[i].sides[batch->chains[i].faulted]);
            bytes += batch->chains[i].bytes[batch->chains[i].faulted];
        }
        struct page_mask predicted = tree_fetch_batch(tree, &faulted);
        mask_subtract(&predicted, immobile);
        struct page_mask unreached = batch->moved;
        mask_subtract(&unreached, &predicted);
        struct chain *turned = NULL;
        for (struct chain *chain = batch->chains; chain < batch->chains + batch->chain_count; chain++)
            if (!chain->settled && masks_meet(&unreached, &chain->sides[!chain->faulted]) &&
                (!turned || chain->bytes[!chain->faulted] < turned->bytes[!turned->faulted]))
                turned = chain;
        if (!turned)
            return masks_equal(&predicted, &batch->moved) ? bytes : NO_READING;
        turned->faulted = !turned->faulted;
        turned->settled = true;
    }
}

/*
 * A trace does not show where an allocation ends, when thrashing does, or when a GPU made a page. So each is
 * tried both ways, and the reading with the fewest faults wins.
 */
static int64_t faulting_bytes(struct upload_walk *walk, size_t count)
{
    enum {
        SHORT_BLOCK = 1,
        CALM = 2,
        BORN = 4
    };
    const struct page_mask none = {0};
    unsigned whole = (unsigned)(DRIVER_BLOCK >> walk->block->page_shift);
    unsigned doubts = (walk->used_pages < whole ? SHORT_BLOCK : 0) |
                      (masks_equal(&walk->thrashing, &none) ? 0 : CALM) |
                      (masks_equal(&walk->unborn, &none) ? 0 : BORN);
    struct page_mask immobile = walk->unborn;
    mask_add(&immobile, (struct page_interval){walk->used_pages, whole});
    int64_t fewest = NO_READING;
    for (unsigned reading = 0; reading <= doubts; reading++) {
        if (reading & ~doubts)
            continue;
        struct tree_block tree = {block_page_size(walk->block),
                                  reading & SHORT_BLOCK ? walk->used_pages : whole,
                                  walk->resident[walk->batch.records[0]->device & walk->lane_mask],
                                  reading & CALM ? none : walk->thrashing};
        link_chains(walk, count);
        /* What is there already can come again only if the block was freed and used again. */
        if (masks_meet(&tree.resident, &walk->batch.moved))
            tree.resident = none;
        mask_unite(&tree.resident, reading & BORN ? &walk->unborn : &none);
        fewest = min64(fewest, satisfy_tree(&walk->batch, &tree, &immobile));
    }
    return fewest;
}

static void enter_batch(struct upload_walk *walk, size_t count, int64_t faulting)
{
    const struct batch *batch = &walk->batch;
    const struct event *first = batch->records[0];
    struct ledger *ledger = walk->ledger;
    bool named = masks_meet(&walk->named, &batch->moved);
    bool in_fault = cause_of_migration(walk->run, walk->evidence->causes, first) == CAUSE_FAULT;
    /* Records that stand apart can satisfy the tree whatever moved them, so a fault must speak for them. */
    if (first->cause == CAUSE_UNKNOWN && batch->chain_count == count && !named &&
        (!in_fault || first->bytes > DRIVER_BLOCK / 2))
        return;
    ledger->batches++;
    ledger->batches_as_predicted += faulting != NO_READING;
    if (count == 1 && named)
        faulting = first->bytes;
    if (first->cause != CAUSE_UNKNOWN || faulting == NO_READING)
        return;
    ledger->to_gpu.by_cause[CAUSE_FAULT] += faulting;
    ledger->to_gpu.by_cause[CAUSE_PREFETCH] -= faulting;
    for (size_t i = 0; i < count; i++)
        ledger->to_gpu.by_cause[CAUSE_PREFETCH] += batch->records[i]->bytes;
    ledger->to_gpu.inferred = true;
}

/* Returns the batch's last record. */
static const struct event *read_batch(struct upload_walk *walk, size_t position)
{
    size_t count = gather(walk, position);
    int64_t faulting = faulting_bytes(walk, count);
    if (faulting == NO_READING && count < walk->batch.count) {
        faulting = faulting_bytes(walk, walk->batch.count);
        if (faulting == NO_READING)
            link_chains(walk, count);
        else
            count = walk->batch.count;
    }
    enter_batch(walk, count, faulting);
    return walk->batch.records[count - 1];
}

static void follow_event(struct upload_walk *walk, const struct event *event)
{
    if (event->kind == EVENT_GPU_FAULT) {
        unsigned page = block_page(walk->block, event);
        if (!mask_has(&walk->resident[event->device & walk->lane_mask], page))
            mask_add(&walk->named, (struct page_interval){page, page + 1});
        return;
    }
    struct page_interval pages = block_pages(walk->block, event);
    if (event->kind == EVENT_THRASH) {
        mask_add(&walk->thrashing, pages);
        return;
    }
    mask_remove(&walk->named, pages);
    mask_remove(&walk->unborn, pages);
    for (size_t gpu = 0; gpu <= walk->run->device_count; gpu++)
        mask_remove(&walk->resident[gpu], pages);
    unsigned to = event->kind == EVENT_UM_DTOD ? event->peer : event->device;
    if (event->kind != EVENT_UM_DTOH)
        mask_add(&walk->resident[to & walk->lane_mask], pages);
}

static void walk_block(struct upload_walk *walk, const struct address_block *block)
{
    struct block_survey survey = block_survey(block);
    walk->block = block;
    walk->used_pages = survey.used_pages;
    walk->thrashing = walk->named = (struct page_mask){0};
    walk->unborn = survey.first_on_gpu;
    memset(walk->resident, 0, (walk->run->device_count + 1) * sizeof *walk->resident);
    const struct event *read_to = NULL;
    for (size_t i = 0; i < block->count; i++) {
        const struct event *event = block_event(block, i);
        if ((!read_to || event > read_to) && may_serve_faults(walk, event))
            read_to = read_batch(walk, i);
        follow_event(walk, event);
    }
}

void account_for_batches(struct ledger *ledger, const struct run *run, const struct ledger_evidence *evidence)
{
    struct upload_walk *walk = memory_zeroed(1, sizeof *walk);
    walk->ledger = ledger;
    walk->run = run;
    walk->evidence = evidence;
    walk->lane_mask = gpu_lane_mask(run);
    ledger->batches = ledger->batches_as_predicted = 0;
    struct address_blocks blocks =
        blocks_of_run(run, ledger->page.bytes, KINDS_MIGRATION | KIND(EVENT_GPU_FAULT) | KIND(EVENT_THRASH),
                      KIND(EVENT_UM_HTOD));
    for (size_t i = 0; i < blocks.count; i++)
        walk_block(walk, &blocks.items[i]);
    blocks_free(&blocks);
    free(walk);
}
