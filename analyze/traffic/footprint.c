#include "analyze/traffic/footprint.h"

#include "analyze/platform.h"

#include <stdlib.h>

enum {
    RECENT_BLOCKS = 1 << 16 /* 128 GiB of neighbouring blocks never collide */
};

/* From the lowest to the highest byte touched by records that begin in one block. */
struct extent {
    uint64_t low, high;
};

struct footprint {
    struct extent *recent; /* by block number; a collision moves the older one to `spilled` */
    struct ranges spilled;
    size_t tidied_count;
};

static uint64_t gap_before(const struct address_range *range)
{
    return range->address - range_end(range - 1);
}

/*
 * Allocations begin on a block boundary, so a stretch that stops short of the next one is probably a whole
 * one.
 */
static bool begins_allocation(const struct address_range *range, const struct address_range *before)
{
    return range->address % DRIVER_BLOCK == 0 && range->address > range_end(before) &&
           before->size >= DRIVER_BLOCK;
}

/* Joins neighbours that are less than `gap` apart, sparing likely allocations if asked. */
static void join_within(struct ranges *ranges, uint64_t gap, bool spare_allocations)
{
    size_t kept = ranges->count ? 1 : 0;
    for (size_t i = 1; i < ranges->count; i++) {
        struct address_range *last = &ranges->items[kept - 1];
        const struct address_range *range = &ranges->items[i];
        uint64_t size = range_end(range) - last->address;
        if (range->address - range_end(last) < gap && size <= INT64_MAX &&
            !(spare_allocations && begins_allocation(range, last))) {
            last->size = (int64_t)size;
            last->allocations += range->allocations;
            last->label = NULL;
        } else {
            ranges->items[kept++] = *range;
        }
    }
    ranges->count = kept;
}

void footprint_limit(struct ranges *ranges, size_t limit)
{
    while (ranges->count > limit) {
        uint64_t narrowest = UINT64_MAX;
        for (size_t i = 1; i < ranges->count; i++)
            narrowest = gap_before(&ranges->items[i]) < narrowest ? gap_before(&ranges->items[i]) : narrowest;
        size_t before = ranges->count;
        join_within(ranges, 2 * narrowest + DRIVER_BLOCK, false);
        if (ranges->count == before)
            return;
    }
}

__attribute__((noinline)) static void spill(struct footprint *footprint, struct extent extent)
{
    struct ranges *spilled = &footprint->spilled;
    ranges_append(spilled, (struct address_range){.address = extent.low,
                                                  .size = (int64_t)(extent.high - extent.low),
                                                  .origin = RANGE_INFERRED});
    if (spilled->count > footprint->tidied_count + 4 * RECENT_BLOCKS) {
        ranges_join_overlaps(spilled);
        join_within(spilled, 1, false);
        footprint_limit(spilled, RECENT_BLOCKS);
        footprint->tidied_count = spilled->count;
    }
}

static inline void touch(struct footprint *footprint, uint64_t low, uint64_t high)
{
    struct extent *extent = &footprint->recent[low / DRIVER_BLOCK % RECENT_BLOCKS];
    if (extent->high && extent->low / DRIVER_BLOCK == low / DRIVER_BLOCK) {
        extent->low = low < extent->low ? low : extent->low;
        extent->high = high > extent->high ? high : extent->high;
        return;
    }
    if (extent->high)
        spill(footprint, *extent);
    *extent = (struct extent){low, high};
}

struct ranges footprint_find(const struct run *run)
{
    struct footprint footprint = {.recent = memory_zeroed(RECENT_BLOCKS, sizeof *footprint.recent)};
    for (size_t i = 0; i < run->event_count + run->untimed_count; i++) {
        const struct event *event = event_streamed(&run->events[i]);
        uint64_t page = event->address / SMALL_PAGE * SMALL_PAGE;
        if (!event_is(event, KINDS_UM) || (!event->address && !event_is(event, KINDS_MIGRATION)))
            continue;
        if (event_is(event, KINDS_SIZED) && event->bytes > 0)
            touch(&footprint, event->address, event->address + (uint64_t)event->bytes);
        else if (page + SMALL_PAGE > page)
            touch(&footprint, page, page + SMALL_PAGE);
    }
    for (size_t i = 0; i < RECENT_BLOCKS; i++)
        if (footprint.recent[i].high)
            spill(&footprint, footprint.recent[i]);
    free(footprint.recent);
    struct ranges ranges = footprint.spilled;
    ranges_join_overlaps(&ranges);
    join_within(&ranges, DRIVER_BLOCK, true);
    footprint_limit(&ranges, RANGE_LIMIT);
    return ranges;
}
