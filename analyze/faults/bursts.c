#include "analyze/faults/bursts.h"

#include "analyze/driver/causes.h"

#include <stdlib.h>
#include <string.h>

#define NOWHERE SIZE_MAX

/* The records from one paired record to the next. Either may be NOWHERE. */
struct unpaired {
    const struct address_block *whole;
    const struct address_block *block; /* only its migrations to the host */
    uint32_t *partners;
    size_t before, after;
    size_t first, end; /* the positions between them */
};

static inline bool may_be_prefetch(const struct event *event)
{
    return could_serve_fault(event) && (event->cause == CAUSE_PREFETCH || event->cause == CAUSE_UNKNOWN);
}

static bool in_one_burst(const struct event *earlier, const struct event *later)
{
    return later->start - event_end(earlier) <= SERVICE_GAP + time_rounding(later);
}

/* The position just past the last record that the earlier fault can reach. */
static size_t reach_forward(const struct unpaired *between)
{
    size_t reach = between->first;
    if (between->before == NOWHERE)
        return reach;
    const struct event *last = block_event(between->block, between->before);
    for (size_t i = between->first; i < between->end; i++) {
        const struct event *event = block_event(between->block, i);
        if (!may_be_prefetch(event))
            continue;
        if (!in_one_burst(last, event))
            break;
        last = event;
        reach = i + 1;
    }
    return reach;
}

/* The position of the first record that the later fault can reach. */
static size_t reach_back(const struct unpaired *between)
{
    size_t reach = between->end;
    if (between->after == NOWHERE)
        return reach;
    const struct event *last = block_event(between->block, between->after);
    for (size_t i = between->end; i-- > between->first;) {
        const struct event *event = block_event(between->block, i);
        if (!may_be_prefetch(event))
            continue;
        if (!in_one_burst(event, last))
            break;
        last = event;
        reach = i;
    }
    return reach;
}

/* The power of ten to which the records' times may have been rounded. Events of any kind bear witness. */
static int64_t time_step(const struct unpaired *between)
{
    const struct address_block *whole = between->whole;
    int64_t step = time_step_of(block_event(between->block, between->after)->start, ROUNDING_LIMIT);
    if (step == MICROSECOND)
        return step;
    for (size_t i = block_position(whole, between->block->members[between->before]);
         whole->members[i] < between->block->members[between->after] && step > MICROSECOND; i++)
        step = time_step_of(block_event(whole, i)->start, step);
    return step;
}

/*
 * A burst's records abut. Returns the position after the only pause that rounding cannot explain, or NOWHERE.
 */
static size_t only_pause(const struct unpaired *between)
{
    size_t pause = NOWHERE;
    int64_t step = time_step(between);
    const struct event *last = block_event(between->block, between->before);
    for (size_t i = between->first; i <= between->after; i++) {
        const struct event *event = block_event(between->block, i);
        if (i < between->after && !may_be_prefetch(event))
            continue;
        if (event->start - event_end(last) > step) {
            if (pause != NOWHERE)
                return NOWHERE;
            pause = i;
        }
        last = event;
    }
    return pause;
}

/* How far up the prefetcher's tree two addresses meet. */
static int tree_distance(uint64_t a, uint64_t b)
{
    uint64_t differing = (a ^ b) >> BIG_PAGE_SHIFT;
    return differing ? 64 - __builtin_clzll(differing) : 0;
}

/* Where the later fault's records begin, when both faults can reach those from `low` to `high`. */
static size_t divide(const struct unpaired *between, size_t low, size_t high)
{
    size_t pause = only_pause(between);
    if (pause != NOWHERE)
        return pause;
    uint64_t earlier = block_event(between->block, between->before)->address;
    uint64_t later = block_event(between->block, between->after)->address;
    for (size_t i = low; i < high; i++) {
        const struct event *event = block_event(between->block, i);
        if (!may_be_prefetch(event))
            continue;
        int nearer_later = tree_distance(event->address, earlier) - tree_distance(event->address, later);
        if (nearer_later > 0 || (nearer_later == 0 && event->address < earlier))
            return i;
    }
    return high;
}

static size_t assign(const struct unpaired *between, size_t first, size_t end, size_t paired)
{
    const uint32_t *members = between->block->members;
    size_t count = 0;
    for (size_t i = first; i < end; i++) {
        if (may_be_prefetch(block_event(between->block, i))) {
            between->partners[members[i]] = between->partners[members[paired]];
            count++;
        }
    }
    return count;
}

/* Returns how many records got a fault. */
static size_t share_out(const struct unpaired *between)
{
    size_t forward = reach_forward(between);
    size_t back = reach_back(between);
    if (back < forward)
        forward = back = divide(between, back, forward);
    return assign(between, between->first, forward, between->before) +
           assign(between, back, between->end, between->after);
}

__attribute__((flatten)) bool bursts_attach(const struct address_block *whole,
                                            const struct address_block *block, uint32_t *partners)
{
    struct unpaired between = {.whole = whole, .block = block, .partners = partners, .before = NOWHERE};
    size_t unpaired = 0;
    bool any_left = false;
    for (size_t i = 0; i <= block->count; i++) {
        if (i < block->count && !brought_faulting_page(partners, block->members[i])) {
            unpaired++;
            continue;
        }
        between.end = i;
        between.after = i < block->count ? i : NOWHERE;
        if (unpaired > 0 && share_out(&between) < unpaired)
            any_left = true;
        between.before = i;
        between.first = i + 1;
        unpaired = 0;
    }
    return any_left;
}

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
    struct page_interval pages = block_pages(block, record);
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
