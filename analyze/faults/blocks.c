#include "analyze/faults/blocks.h"

#include "trace/key_map.h"

#include <stdlib.h>

/* In place of a block's number. */
#define UNGROUPED UINT32_MAX
#define SPANNING (UINT32_MAX - 1)

struct census_entry {
    uint64_t key;
    uint32_t count;
    uint32_t kinds;
    uint32_t item; /* its place among the blocks that are kept */
};

struct census {
    unsigned grouped, needed;
    struct key_map keys;          /* a block's number plus one */
    struct census_entry *entries; /* by number */
    size_t capacity;
    uint32_t *numbers; /* by event */
    size_t spanning_count;
};

static uint64_t last_address(const struct event *event)
{
    return event->address +
           (event_is(event, KINDS_SIZED) && event->bytes > 0 ? (uint64_t)event->bytes - 1 : 0);
}

static uint32_t census_number(struct census *census, uint64_t key)
{
    uint64_t *value = key_map_put(&census->keys, key);
    if (!*value) {
        *value = census->keys.count;
        census->entries = memory_reserve(census->entries, &census->capacity, *value, sizeof *census->entries);
        census->entries[*value - 1] = (struct census_entry){.key = key, .item = UNGROUPED};
    }
    return (uint32_t)*value - 1;
}

static void take_census(struct census *census, const struct run *run)
{
    uint64_t recent_key = 0;
    uint32_t recent = census_number(census, recent_key);
    census->numbers = memory_resize(NULL, run->event_count, sizeof *census->numbers);
    for (size_t i = 0; i < run->event_count; i++) {
        const struct event *event = event_streamed(&run->events[i]);
        uint64_t key = event->address >> DRIVER_BLOCK_SHIFT;
        if (!event_is(event, census->grouped)) {
            census->numbers[i] = UNGROUPED;
        } else if (last_address(event) >> DRIVER_BLOCK_SHIFT != key) {
            census->numbers[i] = SPANNING;
            census->spanning_count++;
        } else {
            if (key != recent_key)
                recent = census_number(census, key);
            recent_key = key;
            census->numbers[i] = recent;
            census->entries[recent].count++;
            census->entries[recent].kinds |= KIND(event->kind);
        }
    }
}

static int by_address(const void *a, const void *b)
{
    uint64_t left = ((const struct address_block *)a)->address;
    uint64_t right = ((const struct address_block *)b)->address;
    return (left > right) - (left < right);
}

static void choose_blocks(struct address_blocks *blocks, struct census *census, const struct run *run,
                          int64_t page_size)
{
    blocks->items = memory_resize(NULL, census->keys.count, sizeof *blocks->items);
    for (size_t i = 0; i < census->keys.count; i++)
        if ((census->entries[i].kinds & census->needed) == census->needed)
            blocks->items[blocks->count++] = (struct address_block){
                .events = run->events,
                .address = census->entries[i].key << DRIVER_BLOCK_SHIFT,
                .page_shift = (unsigned)__builtin_ctzll((uint64_t)page_size),
            };
    qsort(blocks->items, blocks->count, sizeof *blocks->items, by_address);
    for (size_t i = 0; i < blocks->count; i++) {
        struct census_entry *entry =
            &census->entries[census_number(census, blocks->items[i].address >> DRIVER_BLOCK_SHIFT)];
        entry->item = (uint32_t)i;
        blocks->items[i].count = entry->count;
    }
}

/* How many blocks start below the address. */
static size_t blocks_below(const struct address_blocks *blocks, uint64_t address)
{
    size_t low = 0;
    size_t high = blocks->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (blocks->items[middle].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct item_interval {
    size_t first, end;
};

static struct item_interval blocks_touched(const struct address_blocks *blocks, const struct event *event)
{
    return (struct item_interval){blocks_below(blocks, event->address - event->address % DRIVER_BLOCK),
                                  blocks_below(blocks, last_address(event) + 1)};
}

/*
 * The driver's own records never cross a block. One that does joins each block that it touches, within a
 * budget that keeps the work linear. Leaving one out can only spoil a prediction, never a sum.
 */
static void count_spanning(struct address_blocks *blocks, struct census *census, const struct run *run)
{
    size_t budget = run->event_count + MIB;
    for (size_t i = 0; census->spanning_count > 0 && i < run->event_count; i++) {
        if (census->numbers[i] != SPANNING)
            continue;
        struct item_interval touched = blocks_touched(blocks, &run->events[i]);
        if (touched.end - touched.first > budget) {
            census->numbers[i] = UNGROUPED;
            continue;
        }
        budget -= touched.end - touched.first;
        for (size_t item = touched.first; item < touched.end; item++)
            blocks->items[item].count++;
    }
}

static void place_members(struct address_blocks *blocks, const struct census *census, const struct run *run)
{
    size_t *next = memory_zeroed(blocks->count + 1, sizeof *next);
    for (size_t item = 0; item < blocks->count; item++)
        next[item + 1] = next[item] + blocks->items[item].count;
    blocks->members = memory_resize(NULL, next[blocks->count], sizeof *blocks->members);
    for (size_t item = 0; item < blocks->count; item++)
        blocks->items[item].members = blocks->members + next[item];

    for (size_t i = 0; i < run->event_count; i++) {
        uint32_t number = census->numbers[i];
        if (number == SPANNING) {
            struct item_interval touched = blocks_touched(blocks, &run->events[i]);
            for (size_t item = touched.first; item < touched.end; item++)
                blocks->members[next[item]++] = (uint32_t)i;
        } else if (number != UNGROUPED && census->entries[number].item != UNGROUPED) {
            blocks->members[next[census->entries[number].item]++] = (uint32_t)i;
        }
    }
    free(next);
}

struct address_blocks blocks_of_run(const struct run *run, int64_t page_size, unsigned kinds, unsigned needed)
{
    struct address_blocks blocks = {0};
    struct census census = {.grouped = kinds, .needed = needed};
    take_census(&census, run);
    choose_blocks(&blocks, &census, run, page_size);
    count_spanning(&blocks, &census, run);
    place_members(&blocks, &census, run);
    key_map_free(&census.keys);
    free(census.entries);
    free(census.numbers);
    return blocks;
}

struct address_block block_select(const struct address_block *block, enum event_kind kind, uint32_t *room)
{
    struct address_block selection = *block;
    selection.members = room;
    selection.count = 0;
    for (size_t i = 0; i < block->count; i++) {
        room[selection.count] = block->members[i];
        selection.count += block_event(block, i)->kind == kind;
    }
    return selection;
}

const struct event *block_opening_upload(const struct address_block *block)
{
    for (size_t i = 0; i < block->count; i++)
        if (event_is(block_event(block, i), KINDS_MIGRATION))
            return block_event(block, i)->kind == EVENT_UM_HTOD ? block_event(block, i) : NULL;
    return NULL;
}

size_t block_position(const struct address_block *block, uint32_t index)
{
    size_t low = 0;
    for (size_t count = block->count; count > 1; count -= count / 2)
        low += block->members[low + count / 2] <= index ? count / 2 : 0;
    return low;
}

void blocks_free(struct address_blocks *blocks)
{
    free(blocks->items);
    free(blocks->members);
    *blocks = (struct address_blocks){0};
}

struct block_survey block_survey(const struct address_block *block)
{
    struct block_survey survey = {0};
    struct page_mask moved = {0};
    for (size_t i = 0; i < block->count; i++) {
        const struct event *event = block_event_streamed(block, i);
        if (!event_is(event, KINDS_MIGRATION))
            continue;
        struct page_interval pages = block_pages(block, event);
        if (pages.end > survey.used_pages)
            survey.used_pages = pages.end;
        for (unsigned word = pages.first / 64; word * 64 < pages.end; word++) {
            uint64_t first_moves = range_bits(pages, word) & ~moved.words[word];
            moved.words[word] |= first_moves;
            if (event->kind != EVENT_UM_HTOD)
                survey.first_on_gpu.words[word] |= first_moves;
        }
    }
    return survey;
}
