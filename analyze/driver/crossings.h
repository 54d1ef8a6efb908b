/*
 * How often each cell has crossed, kept as differences between neighbours so that a wide span costs no more.
 */
#ifndef UMSCOPE_ANALYZE_DRIVER_CROSSINGS_H
#define UMSCOPE_ANALYZE_DRIVER_CROSSINGS_H

#include "analyze/driver/cells.h"
#include "analyze/driver/replay.h"
#include "analyze/driver/stretches.h"

struct crossings {
    const struct cells *cells;
    uint32_t *steps[DIRECTION_COUNT]; /* the change from the cell before, modulo 2^32 */
    /* Without frees there is one settling, which may as well visit every cell, and these stay empty. */
    struct bitset stepped; /* the cells that may have one */
    struct bitset fences;  /* where frees begin and end; counts restart from zero there */
    bool fenced;
};

struct crossings crossings_new(const struct cells *cells, const struct run *run);
void crossings_add(struct crossings *crossings, struct cell_span span, enum direction direction);
/* Reports the counts of a freed span, or of all cells, and resets them. */
void crossings_settle(struct crossings *crossings, struct cell_span span,
                      const struct traffic_visitor *visitor);
void crossings_free(struct crossings *crossings);

#endif
