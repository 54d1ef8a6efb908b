#include "analyze/faults/clock.h"

#include "analyze/faults/partners.h"

#include <stdlib.h>

/* Public profiles show offsets of up to 2.6 ms either way, varying by over 1 ms within a run. */
#define TOLERANCE (5 * MILLISECOND)
#define OFFSET_LIMIT SECOND
#define LEAST_JITTER (20 * MICROSECOND)

enum {
    DRIFT_ALLOWANCE = 50000, /* one part in this many of the run's length: 20 ppm */
    BLOCKS_SAMPLED = 256,
    SAMPLES_PER_BLOCK = 16,
    SAMPLE_LIMIT = BLOCKS_SAMPLED * SAMPLES_PER_BLOCK,
    WITNESSES_NEEDED = 6, /* as many as one block swept in order gives */
    SEARCH_LIMIT = 1024,
};

struct sample {
    int64_t offset;
    bool trusted; /* the fault cannot be the first touch of a page that then went to the GPU */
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
    for (size_t i = 0; i < pages->count && count < SAMPLES_PER_BLOCK; i++) {
        const struct page_history *page = &pages->items[i];
        uint32_t fault = page->faults[page->fault_count - 1];
        uint32_t record = page->records[page->record_count - 1];
        int64_t offset = block->events[record].start - block->events[fault].start;
        if (llabs(offset) <= OFFSET_LIMIT)
            samples[count++] = (struct sample){offset, !may_have_upload_between(block, fault, record)};
    }
    return count;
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

struct clock_estimate clock_estimate(const struct run *run, const struct address_blocks *blocks,
                                     struct pairing *pairing)
{
    struct sampled_blocks *sampled = memory_zeroed(1, sizeof *sampled);
    for (size_t i = 0; i < blocks->count; i += blocks->count / BLOCKS_SAMPLED + 1) {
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
