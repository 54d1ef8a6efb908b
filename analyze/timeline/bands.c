#include "analyze/timeline/bands.h"

#include "analyze/timeline/track.h"

#include <stdlib.h>
#include <string.h>

/* A gap is worth a break in the axis from this share of the addresses in use. */
#define WIDE_SHARE 0.06

enum {
    COVER_LIMIT = 512
};

/* Disjoint bands that cover what was seen, kept few by closing the narrowest gaps. */
struct cover {
    struct band items[COVER_LIMIT];
    size_t count;
};

size_t band_search(const struct band *bands, size_t count, uint64_t address)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (bands[middle].high <= address)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static int widest_first(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)b, *(const uint64_t *)a);
}

/* Leaves at most `limit` bands, and no gap of `narrow` or less. Equal gaps are treated alike. */
static void close_gaps(struct cover *cover, size_t limit, uint64_t narrow)
{
    if (cover->count > limit) {
        uint64_t gaps[COVER_LIMIT];
        for (size_t i = 1; i < cover->count; i++)
            gaps[i - 1] = cover->items[i].low - cover->items[i - 1].high;
        qsort(gaps, cover->count - 1, sizeof *gaps, widest_first);
        narrow = gaps[limit - 1] > narrow ? gaps[limit - 1] : narrow;
    }
    size_t kept = cover->count ? 1 : 0;
    for (size_t i = 1; i < cover->count; i++)
        if (cover->items[i].low - cover->items[kept - 1].high <= narrow)
            cover->items[kept - 1].high = cover->items[i].high;
        else
            cover->items[kept++] = cover->items[i];
    cover->count = kept;
}

static void cover_add(struct cover *cover, struct band band)
{
    struct band *items = cover->items;
    size_t first = band_search(items, cover->count, band.low ? band.low - 1 : 0);
    if (first < cover->count && items[first].low <= band.low && band.high <= items[first].high)
        return;
    size_t end = first;
    for (; end < cover->count && items[end].low <= band.high; end++) {
        band.low = items[end].low < band.low ? items[end].low : band.low;
        band.high = items[end].high > band.high ? items[end].high : band.high;
    }
    if (end != first + 1)
        memmove(items + first + 1, items + end, (cover->count - end) * sizeof *items);
    items[first] = band;
    cover->count = cover->count + 1 - (end - first);
    if (cover->count == COVER_LIMIT)
        close_gaps(cover, COVER_LIMIT / 2, 0);
}

static struct bands split_at_arrays(const struct bands *whole, const struct arrays *arrays, uint64_t page)
{
    struct bands split = {0};
    for (const struct band *band = whole->items; band && band < whole->items + whole->count; band++) {
        uint64_t low = band->low;
        for (size_t i = arrays_search(arrays, low); i <= arrays->count && low < band->high; i++) {
            uint64_t high = i < arrays->count ? arrays->items[i].address & -page : band->high;
            if (high <= low)
                continue;
            if (split.count == BAND_LIMIT)
                return *whole;
            split.items[split.count++] = (struct band){low, high < band->high ? high : band->high};
            low = high;
        }
    }
    return split;
}

struct bands bands_find(const struct run *run, const struct arrays *arrays, uint64_t page)
{
    struct cover cover = {0};
    struct band band;
    unsigned kinds = run_holds(run, KINDS_MIGRATION) ? KINDS_MAPPED & ~KINDS_FAULT : KINDS_MAPPED;
    for (size_t i = 0; i < run->event_count; i++)
        if (event_is(&run->events[i], kinds) && event_band(&run->events[i], page, &band))
            cover_add(&cover, band);
    uint64_t used = 0;
    for (size_t i = 0; i < cover.count; i++)
        used += cover.items[i].high - cover.items[i].low;
    close_gaps(&cover, BAND_LIMIT, (uint64_t)(WIDE_SHARE * (double)used));

    struct bands bands = {.count = cover.count};
    memcpy(bands.items, cover.items, cover.count * sizeof band);
    return split_at_arrays(&bands, arrays, page);
}
