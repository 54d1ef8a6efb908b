/* The names in nvprof's cells: of rows, processors and kinds of memory. */
#ifndef UMSCOPE_PARSE_NVPROF_VOCABULARY_H
#define UMSCOPE_PARSE_NVPROF_VOCABULARY_H

#include "parse/text/cell.h"
#include "trace/run.h"

/* Rows with a bracketed name that are not events of their own. */
enum {
    ROW_RANGE_START = EVENT_KIND_COUNT,
    ROW_RANGE_END,
    ROW_NOT_USED, /* NVTX markers, and samples of clocks, power and temperature */
    ROW_UNKNOWN,
};

/* An event kind, or one of the above, for a name that starts with `[`. */
unsigned bracketed_kind(struct cell name);
/* Without the correlation id that older layouts append: `kernel(int) [217]`. */
struct cell kernel_name(struct cell name);
/* Demangles the name if need be. */
uint32_t intern_kernel(struct run *run, struct cell name);
/* `cudaLaunch (kernel(int) [217])` is cudaLaunch. */
struct cell api_name(struct cell name);
/* Whether it is spelt like a call of the CUDA runtime or driver. */
bool is_api_name(struct cell name);

/* `CPU`, `NAME (INDEX)` or a bare name, which may have been cut inside the index. */
unsigned processor_named(struct run *run, struct cell name);

enum memory_kind memory_named(struct cell name);
enum access access_named(struct cell name);
/* An `enum cause`, or for a remote mapping an `enum map_cause`. */
unsigned cause_named(struct cell name, enum event_kind kind);

#endif
