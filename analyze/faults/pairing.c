#include "analyze/faults/pairing.h"

#include <stdlib.h>

enum side {
    SIDE_FAULT,
    SIDE_RECORD,
    SIDE_NONE
};

/* Kinds come in no predictable order, so this and the loops that use it do without branches. */
static inline enum side side_of(const struct address_block *block, const struct event *event)
{
    bool one_page = event->bytes == block_page_size(block);
    bool could_serve = could_serve_fault(event);
    bool own_page =
        one_page & could_serve & ((event->cause == CAUSE_FAULT) | (event->cause == CAUSE_UNKNOWN));
    return (enum side)(SIDE_NONE - own_page - 2 * (event->kind == EVENT_CPU_FAULT));
}

/* Returns how many pages were tallied, so that a block costs its events and not its 512 pages. */
static size_t tally_pages(struct pairing *pairing, const struct address_block *block, uint16_t *touched)
{
    size_t count = 0;
    for (size_t i = 0; i < block->count; i++) {
        const struct event *event = block_event_streamed(block, i);
        enum side side = side_of(block, event);
        /* A member of SIDE_NONE may begin in an earlier block, and any page will do for it. */
        unsigned page = block_page(block, event) % BLOCK_PAGE_LIMIT;
        pairing->places[i] = (uint16_t)(page << 2 | side);
        uint32_t *tally = pairing->tallies[page];
        touched[count] = (uint16_t)page;
        count += (side != SIDE_NONE) & !(tally[SIDE_FAULT] | tally[SIDE_RECORD]);
        tally[side] += side != SIDE_NONE;
    }
    return count;
}

/* A counting sort: the tallies turn into the places to write at, and are left zero for the next block. */
void pairing_load(struct pairing *pairing, const struct address_block *block)
{
    uint16_t touched[BLOCK_PAGE_LIMIT + 1];
    pairing->places =
        memory_reserve(pairing->places, &pairing->place_capacity, block->count, sizeof(uint16_t));
    size_t touched_count = tally_pages(pairing, block, touched);
    struct page_histories *pages = &pairing->pages;
    pages->items = memory_reserve(pages->items, &pairing->page_capacity, touched_count, sizeof *pages->items);
    pages->indices =
        memory_reserve(pages->indices, &pairing->index_capacity, block->count + 1, sizeof(uint32_t));
    pages->count = 0;
    uint32_t next = 1; /* members of SIDE_NONE are all written to 0 */
    for (size_t i = 0; i < touched_count; i++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.*): each is written before it is counted */
        uint32_t *tally = pairing->tallies[touched[i]];
        uint32_t faults = tally[SIDE_FAULT];
        uint32_t records = tally[SIDE_RECORD];
        if (faults > 0 && records > 0)
            pages->items[pages->count++] = (struct page_history){
                block->events, pages->indices + next, pages->indices + next + faults, faults, records};
        tally[SIDE_FAULT] = next;
        tally[SIDE_RECORD] = next + faults;
        next += faults + records;
    }
    for (size_t i = 0; i < block->count; i++) {
        enum side side = pairing->places[i] & 3;
        uint32_t *place = &pairing->tallies[pairing->places[i] >> 2][side];
        pages->indices[*place] = block->members[i];
        *place += side != SIDE_NONE;
    }
    for (size_t i = 0; i < touched_count; i++)
        pairing->tallies[touched[i]][SIDE_FAULT] = pairing->tallies[touched[i]][SIDE_RECORD] = 0;
}

struct page_histories pairing_take_pages(struct pairing *pairing)
{
    struct page_histories pages = pairing->pages;
    pairing->pages = (struct page_histories){0};
    pairing->page_capacity = pairing->index_capacity = 0;
    return pages;
}

void page_histories_free(struct page_histories *pages)
{
    free(pages->items);
    free(pages->indices);
}

/* How long after the fault the record starts, on one clock. */
static int64_t lag(const struct page_history *page, struct fault_clock clock, size_t fault, size_t record)
{
    return page->events[page->records[record]].start - page->events[page->faults[fault]].start - clock.offset;
}

/* Pairing greedily from the end makes the most pairs. `latest` gets them, last first, unless it is NULL. */
static size_t pair_from_end(const struct page_history *page, struct fault_clock clock,
                            struct pair_positions *latest)
{
    size_t count = 0;
    size_t fault = page->fault_count;
    size_t record = page->record_count;
    while (fault > 0 && record > 0) {
        int64_t gap = lag(page, clock, fault - 1, record - 1);
        if (gap > clock.tolerance) {
            record--;
        } else if (gap < -clock.tolerance) {
            fault--;
        } else {
            struct pair_positions pair = {(uint32_t)--fault, (uint32_t)--record};
            if (latest)
                latest[count] = pair;
            count++;
        }
    }
    return count;
}

/* The closest pair from `at` on. Stopping at `limit` leaves enough for all the pairs that follow. */
static struct pair_positions closest_pair(const struct page_history *page, struct fault_clock clock,
                                          struct pair_positions at, struct pair_positions limit)
{
    while (at.fault < limit.fault || at.record < limit.record) {
        int64_t gap = lag(page, clock, at.fault, at.record);
        bool too_far = llabs(gap) > clock.tolerance;
        if (gap > 0 && at.fault < limit.fault &&
            (too_far || llabs(lag(page, clock, at.fault + 1, at.record)) <= gap))
            at.fault++;
        else if (gap < 0 && at.record < limit.record &&
                 (too_far || llabs(lag(page, clock, at.fault, at.record + 1)) <= -gap))
            at.record++;
        else
            break;
    }
    return at;
}

size_t pairing_count(const struct page_histories *pages, struct fault_clock clock)
{
    size_t count = 0;
    for (size_t i = 0; i < pages->count; i++)
        count += pair_from_end(&pages->items[i], clock, NULL);
    return count;
}

void pairing_run(struct pairing *pairing, struct fault_clock clock, uint32_t *partners)
{
    for (size_t i = 0; i < pairing->pages.count; i++) {
        const struct page_history *page = &pairing->pages.items[i];
        pairing->latest = memory_reserve(pairing->latest, &pairing->latest_capacity, page->record_count,
                                         sizeof *pairing->latest);
        size_t count = pair_from_end(page, clock, pairing->latest);
        for (struct pair_positions at = {0}; count > 0; at.fault++, at.record++) {
            at = closest_pair(page, clock, at, pairing->latest[--count]);
            partners[page->faults[at.fault]] = page->records[at.record];
            partners[page->records[at.record]] = page->faults[at.fault];
        }
    }
}

void pairing_free(struct pairing *pairing)
{
    free(pairing->places);
    page_histories_free(&pairing->pages);
    free(pairing->latest);
}
