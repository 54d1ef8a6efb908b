#include "analyze/driver/tree.h"

enum {
    THRESHOLD_PERCENT = 51
};

/* The aligned region of `size` pages around `page`, cut at the end of the block. */
static struct page_interval region_around(const struct tree_block *block, unsigned page, unsigned size)
{
    unsigned first = page & ~(size - 1);
    return (struct page_interval){first, first + size < block->page_count ? first + size : block->page_count};
}

/* The size in pages that a fault widens to. */
static unsigned widening(const struct tree_block *block, unsigned page)
{
    unsigned size = block->page_size < BIG_PAGE ? (unsigned)BIG_PAGE >> __builtin_ctzll(block->page_size) : 1;
    return mask_meets(&block->thrashing, region_around(block, page, size)) ? 1 : size;
}

struct page_mask tree_fetch(const struct tree_block *block, unsigned page)
{
    struct page_mask fetched = {0};
    mask_add(&fetched, (struct page_interval){page, page + 1});
    if (mask_has(&block->thrashing, page))
        return fetched;

    unsigned size = widening(block, page);
    struct page_interval filled = region_around(block, page, size);
    unsigned present = filled.end - filled.first;
    for (; size < block->page_count; size *= 2) {
        present += mask_count(&block->resident, region_around(block, page ^ size, size));
        struct page_interval region = region_around(block, page, 2 * size);
        if (present * 100 > (region.end - region.first) * THRESHOLD_PERCENT)
            filled = region;
    }

    mask_add(&fetched, filled);
    mask_subtract(&fetched, &block->resident);
    mask_subtract(&fetched, &block->thrashing);

    return fetched;
}

struct page_mask tree_fetch_batch(const struct tree_block *block, const struct page_mask *faulted)
{
    struct tree_block widened = *block;
    uint16_t pages[BLOCK_PAGE_LIMIT]; /* one for each widened region */
    size_t count = 0;
    for (unsigned page = mask_next(faulted, 0); page < block->page_count;) {
        struct page_interval region = region_around(block, page, widening(block, page));
        mask_add(&widened.resident, region);
        pages[count++] = (uint16_t)page;
        page = mask_next(faulted, region.end);
    }
    struct page_mask fetched = widened.resident;
    for (size_t i = 0; i < count; i++) {
        struct page_mask around = tree_fetch(&widened, pages[i]);
        mask_unite(&fetched, &around);
    }
    mask_subtract(&fetched, &block->resident);
    return fetched;
}

static struct sweep_counts sweep_block(int64_t bytes, int64_t page_size)
{
    struct tree_block block = {.page_size = page_size,
                               .page_count = (unsigned)((bytes + page_size - 1) / page_size)};
    struct sweep_counts sweep = {0};
    for (unsigned page = 0; page < block.page_count; page++) {
        if (mask_has(&block.resident, page))
            continue;
        struct page_mask fetched = tree_fetch(&block, page);
        mask_unite(&block.resident, &fetched);
        sweep.faults++;
        sweep.records += mask_count(&fetched, (struct page_interval){0, block.page_count}) > 1 ? 2 : 1;
    }
    return sweep;
}

struct sweep_counts tree_sweep(int64_t bytes, int64_t page_size)
{
    struct sweep_counts whole = sweep_block(DRIVER_BLOCK, page_size);
    struct sweep_counts rest = sweep_block(bytes % DRIVER_BLOCK, page_size);
    int64_t blocks = bytes / DRIVER_BLOCK;
    return (struct sweep_counts){blocks * whole.faults + rest.faults, blocks * whole.records + rest.records};
}
