#include "analyze/faults/wide_records.h"

#include "analyze/faults/partners.h"
#include "analyze/platform.h"

#include <stdlib.h>
#include <string.h>

enum {
    SEARCH_LIMIT = 64 /* faults tried for one record, which keeps the search linear */
};

static inline bool is_free(const struct address_block *block, const uint32_t *partners, size_t position,
                           enum event_kind kind)
{
    return (partners[block->members[position]] == NO_PARTNER) & (block_event(block, position)->kind == kind);
}

/* With no recorded cause, a wide record around a fault is as likely an eviction or a user's prefetch. */
static bool could_hold_page(const struct address_block *block, const struct event *record,
                            const struct event *fault)
{
    struct page_range pages = block_pages(block, record);
    unsigned page = block_page(block, fault);
    if (page < pages.first || page >= pages.end)
        return false;
    return record->cause == CAUSE_FAULT || record->bytes <= BIG_PAGE ||
           (page == pages.first && record->bytes < DRIVER_BLOCK);
}

/* The block's faults that have no partner yet, in order of time. */
struct spare_faults {
    uint32_t *indices;
    size_t first, count;
};

static struct spare_faults list_spare_faults(const struct address_block *block, const uint32_t *partners)
{
    struct spare_faults spare = {.indices = memory_resize(NULL, block->count, sizeof(uint32_t))};
    for (size_t i = 0; i < block->count; i++) {
        spare.indices[spare.count] = block->members[i];
        spare.count += is_free(block, partners, i, EVENT_CPU_FAULT);
    }
    return spare;
}

/* Removes and returns the earliest fault in `when` that the record could have served, or NO_PARTNER. */
static uint32_t take_fault(struct spare_faults *spare, const struct address_block *block,
                           const struct event *record, struct span when)
{
    while (spare->first < spare->count && block->events[spare->indices[spare->first]].start < when.start)
        spare->first++;
    uint32_t *indices = spare->indices + spare->first;
    for (size_t i = 0; i < spare->count - spare->first && i < SEARCH_LIMIT; i++) {
        uint32_t fault = indices[i];
        if (block->events[fault].start >= when.end)
            break;
        if (could_hold_page(block, record, &block->events[fault])) {
            memmove(indices + 1, indices, i * sizeof *indices);
            spare->first++;
            return fault;
        }
    }
    return NO_PARTNER;
}

size_t pair_wide_records(const struct address_block *block, struct fault_clock clock, uint32_t *partners)
{
    struct spare_faults spare = {0};
    int64_t last_upload = -TIME_LIMIT;
    size_t pairs = 0;
    for (size_t i = 0; i < block->count; i++) {
        const struct event *record = block_event(block, i);
        last_upload += (record->start - last_upload) & -(int64_t)(record->kind == EVENT_UM_HTOD);
        if (!is_free(block, partners, i, EVENT_UM_DTOH) || !could_serve_fault(record) ||
            (record->cause != CAUSE_FAULT && record->cause != CAUSE_UNKNOWN))
            continue;
        if (!spare.indices)
            spare = list_spare_faults(block, partners);
        /* Without a cause to go by, a fault from before the last upload is taken for a first touch. */
        int64_t earliest = record->start - clock.tolerance;
        if (record->cause == CAUSE_UNKNOWN)
            earliest = max64(earliest, last_upload);
        struct span when = {earliest - clock.offset, record->start + clock.tolerance - clock.offset + 1};
        uint32_t fault = take_fault(&spare, block, record, when);
        if (fault != NO_PARTNER) {
            partners[fault] = block->members[i];
            partners[block->members[i]] = fault;
            pairs++;
        }
    }
    free(spare.indices);
    return pairs;
}
