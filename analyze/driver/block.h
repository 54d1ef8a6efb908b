/* The units in which NVIDIA's Linux driver manages memory. */
#ifndef UMSCOPE_ANALYZE_DRIVER_BLOCK_H
#define UMSCOPE_ANALYZE_DRIVER_BLOCK_H

#include "trace/units.h"

/* Aligned. No migration and no fault's prefetch leaves its block. */
#define DRIVER_BLOCK (2 * MIB)
#define SMALL_PAGE (4 * KIB)
#define BIG_PAGE (64 * KIB)

enum {
    DRIVER_BLOCK_SHIFT = 21,
    BIG_PAGE_SHIFT = 16,
    SMALL_PAGE_SHIFT = 12,
};

#endif
