/* Where pages are and when they move, on a grid of address against time. */
#ifndef UMSCOPE_ANALYZE_TIMELINE_PAGE_GRID_H
#define UMSCOPE_ANALYZE_TIMELINE_PAGE_GRID_H

#include "analyze/timeline/bands.h"
#include "analyze/timeline/bins.h"

/* Each band is divided into equal rows of whole pages, numbered through all bands. The last may overhang. */
struct rows {
    struct bands bands;
    uint64_t page;
    uint64_t row_bytes[BAND_LIMIT];
    size_t first[BAND_LIMIT + 1]; /* first[bands.count] is the number of rows */
};

/* At most `wanted[i]` rows for band i, and at least one. */
struct rows rows_of(const struct bands *bands, uint64_t page, const size_t wanted[BAND_LIMIT]);

/* A cell is 0 while nothing in it has migrated since it was last freed; then it has one of the first two or
 * some of the others. */
enum page_cell {
    CELL_ON_GPU = 1 << 0, /* most of what has migrated so far */
    CELL_ON_CPU = 1 << 1,
    CELL_TO_GPU = 1 << 2, /* in the order of the migration kinds */
    CELL_TO_CPU = 1 << 3,
    CELL_BETWEEN_GPUS = 1 << 4,
};

/* Cells are stored a bin at a time: bin × rows + row. */
struct page_grid {
    struct binning binning;
    struct rows rows;
    uint8_t *cells;
    /* For each cell, 1 + the index of its first fault or report of a kind, or 0. NULL where there are none.
     */
    uint32_t *marks[EVENT_KIND_COUNT];
    int64_t outside_count;          /* faults in no band */
    unsigned kinds_in[PHASE_LIMIT]; /* what starts in each phase */
    struct stretch *kernels;
    size_t kernel_count;
    int64_t kernels_after[PHASE_LIMIT]; /* how long they run between the end of each phase and the next */
};

struct page_grid page_grid_fill(const struct track *track, const struct binning *binning,
                                const struct rows *rows);
void page_grid_free(struct page_grid *map);

/* Neighbouring cells that are alike, within one phase and one band. */
struct patch {
    size_t phase, band;
    struct span span;
    struct band addresses;
    unsigned cell;
};

/*
 * Covers every cell but the empty ones, merging them into coarser cells until there are at most `limit`
 * patches, or one for each phase of each band. Free the result.
 */
struct patch *page_grid_patches(const struct page_grid *map, size_t limit, size_t *count);

#endif
