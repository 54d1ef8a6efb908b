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

/* So that they outlast the next load. */
static struct page_histories pairing_take_pages(struct pairing *pairing)
{
    struct page_histories pages = pairing->pages;
    pairing->pages = (struct page_histories){0};
    pairing->page_capacity = pairing->index_capacity = 0;
    return pages;
}

static void page_histories_free(struct page_histories *pages)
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

static size_t pairing_count(const struct page_histories *pages, struct fault_clock clock)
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

/* Public profiles show offsets of up to 2.6 ms either way, varying by over 1 ms within a run. */
#define TOLERANCE (5 * MILLISECOND)
#define OFFSET_LIMIT SECOND
#define LEAST_JITTER (20 * MICROSECOND)

enum {
    DRIFT_ALLOWANCE = 50000, /* one part in this many of the run's length: 20 ppm */
    BLOCKS_SAMPLED = 256,
    MEMBERS_SAMPLED = 1 << 18, /* in a large trace fewer blocks will do, */
    LEAST_BLOCKS_SAMPLED = 32, /* down to so many */
    SAMPLES_PER_BLOCK = 16,
    SAMPLE_LIMIT = BLOCKS_SAMPLED * SAMPLES_PER_BLOCK,
    WITNESSES_NEEDED = 6, /* as many as one block swept in order gives */
    SEARCH_LIMIT = 1024,
};

struct sample {
    int64_t offset;
    bool trusted; /* the fault cannot be the first touch of a page that then went to the GPU */
    bool early;   /* it comes before all of its block's migrations, which begin with an upload */
};

static int by_offset(const void *a, const void *b)
{
    int64_t left = ((const struct sample *)a)->offset;
    int64_t right = ((const struct sample *)b)->offset;
    return (left > right) - (left < right);
}

static int64_t median_offset(struct sample *samples, size_t count)
{
    qsort(samples, count, sizeof *samples, by_offset);
    return samples[count / 2].offset;
}

static bool may_have_upload_between(const struct address_block *block, uint32_t fault, uint32_t record)
{
    const uint32_t *member = block->members + block_position(block, fault);
    for (size_t step = 0; member[step] < record; step++)
        if (step == SEARCH_LIMIT || block->events[member[step]].kind == EVENT_UM_HTOD)
            return true;
    return false;
}

/* A page's last fault against its last record: first touches, which have no record, come at the other end. */
static size_t sample_block(const struct address_block *block, const struct page_histories *pages,
                           struct sample *samples)
{
    size_t count = 0;
    const struct event *first_upload = block_opening_upload(block);
    for (size_t i = 0; i < pages->count && count < SAMPLES_PER_BLOCK; i++) {
        const struct page_history *page = &pages->items[i];
        uint32_t fault = page->faults[page->fault_count - 1];
        uint32_t record = page->records[page->record_count - 1];
        int64_t offset = block->events[record].start - block->events[fault].start;
        if (llabs(offset) <= OFFSET_LIMIT)
            samples[count++] = (struct sample){offset, !may_have_upload_between(block, fault, record),
                                               first_upload && &block->events[fault] < first_upload};
    }
    return count;
}

/* Early faults are nearly always first touches, so they are heard only where there is no other. */
static size_t without_early_faults(struct sample *samples, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!samples[i].early)
            samples[kept++] = samples[i];
    return kept ? kept : count;
}

/* An offset larger than any seen in practice needs several pages to agree on it. */
static bool is_credible(struct fault_clock clock, const struct sample *samples, size_t count)
{
    size_t witnesses = 0;
    for (size_t i = 0; i < count; i++)
        witnesses += samples[i].trusted && llabs(samples[i].offset - clock.offset) <= clock.tolerance;
    return llabs(clock.offset) <= clock.tolerance || witnesses >= WITNESSES_NEEDED;
}

/* Four median absolute deviations. It overwrites the samples. */
static int64_t jitter_around(int64_t offset, struct sample *samples, size_t count)
{
    for (size_t i = 0; i < count; i++)
        samples[i].offset = llabs(samples[i].offset - offset);
    return LEAST_JITTER + 4 * median_offset(samples, count);
}

struct sampled_blocks {
    struct page_histories pages[BLOCKS_SAMPLED];
    size_t block_count;
    struct sample samples[SAMPLE_LIMIT];
    size_t sample_count;
};

static size_t count_pairs(const struct sampled_blocks *sampled, struct fault_clock clock)
{
    size_t pairs = 0;
    for (size_t i = 0; i < sampled->block_count; i++)
        pairs += pairing_count(&sampled->pages[i], clock);
    return pairs;
}

static struct clock_estimate estimate_from(struct sampled_blocks *sampled, const struct run *run)
{
    int64_t drift = (run->extent.end - run->extent.start) / DRIFT_ALLOWANCE;
    const struct clock_estimate unshifted = {{0, TOLERANCE + drift}, TOLERANCE + drift, drift};
    if (!sampled->sample_count)
        return unshifted;
    sampled->sample_count = without_early_faults(sampled->samples, sampled->sample_count);
    struct clock_estimate shifted = unshifted;
    shifted.clock.offset = median_offset(sampled->samples, sampled->sample_count);
    if (!is_credible(shifted.clock, sampled->samples, sampled->sample_count))
        return unshifted;
    shifted.jitter = jitter_around(shifted.clock.offset, sampled->samples, sampled->sample_count);
    /* Late faults that moved nothing can mislead the sample, so the offset has to prove itself. */
    if (count_pairs(sampled, shifted.clock) >= count_pairs(sampled, unshifted.clock))
        return shifted;
    if (run_has(run, DETAIL_CAUSES) || llabs(shifted.clock.offset) > shifted.clock.tolerance)
        return unshifted;
    /* Without causes the extra pairs may be false ones, so leave room for both. */
    shifted.clock.tolerance += llabs(shifted.clock.offset);
    return shifted;
}

static size_t sampling_stride(const struct address_blocks *blocks)
{
    int64_t count = (int64_t)blocks->count;
    int64_t members = 0;
    for (size_t i = 0; i < blocks->count; i++)
        members += (int64_t)blocks->items[i].count;
    return (size_t)max64(count / BLOCKS_SAMPLED,
                         min64(members / MEMBERS_SAMPLED, count / LEAST_BLOCKS_SAMPLED)) +
           1;
}

struct clock_estimate clock_estimate(const struct run *run, const struct address_blocks *blocks,
                                     struct pairing *pairing)
{
    struct sampled_blocks *sampled = memory_zeroed(1, sizeof *sampled);
    for (size_t i = 0, stride = sampling_stride(blocks); i < blocks->count; i += stride) {
        pairing_load(pairing, &blocks->items[i]);
        sampled->sample_count +=
            sample_block(&blocks->items[i], &pairing->pages, sampled->samples + sampled->sample_count);
        sampled->pages[sampled->block_count++] = pairing_take_pages(pairing);
    }
    struct clock_estimate estimate = estimate_from(sampled, run);
    for (size_t i = 0; i < sampled->block_count; i++)
        page_histories_free(&sampled->pages[i]);
    free(sampled);
    return estimate;
}

int64_t clock_measure(const struct run *run, const uint32_t *partners, size_t pair_count)
{
    if (pair_count == 0)
        return UNKNOWN;
    struct sample *samples = memory_resize(NULL, SAMPLE_LIMIT, sizeof *samples);
    size_t stride = pair_count / SAMPLE_LIMIT + 1;
    size_t count = 0;
    for (size_t i = 0, to_skip = 0; i < run->event_count && count < SAMPLE_LIMIT; i++) {
        if (partners[i] == NO_PARTNER || partners[i] < i || partners[partners[i]] != i || to_skip-- > 0)
            continue;
        int64_t gap = run->events[partners[i]].start - run->events[i].start;
        samples[count++].offset = run->events[i].kind == EVENT_CPU_FAULT ? gap : -gap;
        to_skip = stride - 1;
    }
    int64_t offset = median_offset(samples, count);
    free(samples);
    return offset;
}
