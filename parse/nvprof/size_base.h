/* Some versions of nvprof print 1000 bytes as a KB and others 1024, under the same units row. */
#ifndef UMSCOPE_PARSE_NVPROF_SIZE_BASE_H
#define UMSCOPE_PARSE_NVPROF_SIZE_BASE_H

#include "parse/nvprof/trace_row.h"

/* The cells of one copy. A unit is that of the column, and may be empty. */
struct copy_cells {
    struct cell size, size_unit;
    struct cell throughput, throughput_unit;
    int64_t duration_ns;
    char decimal_mark;
};

/* The base that the copy proves, or BASE_UNDECIDED. */
enum size_base size_base_of(const struct copy_cells *copy);

#endif
