/*
 * The address space, cut wherever a migration or a freed allocation begins or ends. The bytes of a cell
 * always move together, so a replay keeps one state for each cell, whatever its size.
 */
#ifndef UMSCOPE_ANALYZE_DRIVER_CELLS_H
#define UMSCOPE_ANALYZE_DRIVER_CELLS_H

#include "trace/key_map.h"
#include "trace/run.h"

struct cells {
    uint64_t *starts; /* ascending from 0; one more than `count`, the last being UINT64_MAX */
    size_t count;
    uint64_t page; /* what frees are rounded out to */
    int granule_bits;
    /* For each 32 granules with a cut: a bit for each cut, and above those the number of the first one's
     * cell. */
    struct key_map groups;
};

struct cell_span {
    size_t first, end;
};

/* Every migration of the run must have a size. */
struct cells cells_cut(const struct run *run);
/* The cell that holds any address. */
size_t cells_find(const struct cells *cells, uint64_t address);
/* The cells of one of the run's migrations or frees. Empty for a free that cannot be of managed memory. */
struct cell_span cells_of(const struct cells *cells, const struct event *event);
/* Brings into the cache what the two above will need. */
void cells_prefetch(const struct cells *cells, uint64_t address);
void cells_free(struct cells *cells);

#endif
