/* The parts of the address space that a page map shows, with the unused space between them collapsed. */
#ifndef UMSCOPE_ANALYZE_TIMELINE_BANDS_H
#define UMSCOPE_ANALYZE_TIMELINE_BANDS_H

#include "analyze/arrays.h"

#define KINDS_MAPPED (KINDS_MIGRATION | KINDS_FAULT | KIND(EVENT_THRASH) | KIND(EVENT_REMOTE_MAP))

enum {
    BAND_LIMIT = 12
};

struct band {
    uint64_t low, high; /* `high` is excluded */
};

/* Ascending and disjoint. */
struct bands {
    struct band items[BAND_LIMIT];
    size_t count;
};

/* The whole pages that an event concerns. False if it is not of KINDS_MAPPED or has no address. */
static inline bool event_band(const struct event *event, uint64_t page, struct band *band)
{
    if (!event_is(event, KINDS_MAPPED) || (!event->address && !event_is(event, KINDS_MIGRATION)))
        return false;
    uint64_t size = event_is(event, KINDS_SIZED) && event->bytes > 0 ? (uint64_t)event->bytes : 1;
    *band = (struct band){event->address & -page, (event->address + size + page - 1) & -page};
    return band->low < band->high;
}

/*
 * Covers every timed event that has a band, except for faults if anything migrates. `page` is a power of two.
 * Where there are few arrays, each begins a band, even with no gap before it.
 */
struct bands bands_find(const struct run *run, const struct arrays *arrays, uint64_t page);
/* The index of the first of `count` bands that ends after `address`, or `count`. */
size_t band_search(const struct band *bands, size_t count, uint64_t address);

#endif
