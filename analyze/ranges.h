/* The address ranges that traffic is reported by: named, allocated, or inferred from what was touched. */
#ifndef UMSCOPE_ANALYZE_RANGES_H
#define UMSCOPE_ANALYZE_RANGES_H

#include "analyze/driver/block.h"
#include "trace/error.h"
#include "trace/run.h"

/*
 * Allocations, and inferred ranges, are joined across the narrowest gaps until there are no more than this.
 */
#define RANGE_LIMIT 4096

/* Where ranges overlap, the earlier origin wins. */
enum range_origin {
    RANGE_NAMED,
    RANGE_ALLOCATED, /* managed allocations; ones that reuse addresses make one range */
    RANGE_INFERRED
};

struct address_range {
    uint64_t address;
    int64_t size;
    enum range_origin origin;
    const char *label;   /* raw, and lent by the names or the run; NULL if it has none */
    int64_t allocations; /* how many were made here */
};

/* Starts as {0}. Ascending and disjoint. */
struct ranges {
    struct address_range *items;
    size_t count, capacity;
};

/* Adds "0xADDRESS+SIZE=label" to a list of names. The label points into `text`. */
bool ranges_add_name(struct ranges *names, const char *text, struct error *error);

/*
 * Ranges that cover every migrated byte and every other Unified Memory record with an address other than 0.
 * None if the run has no addresses. `names` may be NULL.
 */
struct ranges ranges_find(const struct run *run, const struct ranges *names);
/* The index of the first range that ends after `address`, or `count`. It may also begin after it. */
size_t ranges_search(const struct ranges *ranges, uint64_t address);
/* For building a list: append in any order, then sort it and join the ranges that overlap. */
void ranges_append(struct ranges *ranges, struct address_range range);
void ranges_join_overlaps(struct ranges *ranges);
void ranges_free(struct ranges *ranges);

static inline uint64_t range_end(const struct address_range *range)
{
    return range->address + (uint64_t)range->size;
}

/* "named", "allocation" or "inferred". */
const char *range_origin_id(enum range_origin origin);

#endif
