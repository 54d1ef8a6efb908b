/* The reports of `nsys stats`, as text, CSV or boxed tables. Columns carry their units: "Total Time (ns)". */
#ifndef UMSCOPE_PARSE_NSYS_STATS_NSYS_STATS_H
#define UMSCOPE_PARSE_NSYS_STATS_NSYS_STATS_H

#include "parse/log/section.h"

extern const struct section NSYS_SUMMARY;
extern const struct section NSYS_UNIFIED_SUMMARY;
extern const struct section NSYS_TRACE;

/* The same report a second time starts another run. */
enum nsys_report {
    REPORT_API_SUM = 1 << 0,
    REPORT_KERNEL_SUM = 1 << 1,
    REPORT_KERNEL_GRID_SUM = 1 << 2,
    REPORT_MEMORY_TIME_SUM = 1 << 3,
    REPORT_MEMORY_SIZE_SUM = 1 << 4,
    REPORT_GPU_SUM = 1 << 5,
    REPORT_UM_TOTALS = 1 << 6,
    REPORT_CPU_FAULT_SUM = 1 << 7,
    REPORT_GPU_TRACE = 1 << 8,
    REPORT_API_TRACE = 1 << 9,
    REPORT_NVTX_TRACE = 1 << 10,
    REPORT_API_GPU_SUM = 1 << 11,
};

#define KINDS_MEMORY_OPERATION (KINDS_COPY | KIND(EVENT_MEMSET) | KINDS_MIGRATION)
/* In process->signs: the trace's start times are lost. */
#define SIGN_NO_START_TIMES 1U

/* Call it at a table's first good row. */
struct run *nsys_run(struct reader *reader, enum nsys_report report);
/* The kind of `[CUDA memcpy Host-to-Device]` and the like, old or new; EVENT_KIND_COUNT if it is none. */
enum event_kind nsys_operation(struct cell name);
/* The operating system's calls come in a table of the same shape. */
bool nsys_is_cuda_call(struct cell name);
/* Says so if a size or time was printed too coarsely to be exact. */
void nsys_note_rounded_size(struct reader *reader, double step);
void nsys_note_rounded_time(struct reader *reader, int64_t ns, double step);
/* Whether the line is the title of the summary of kernels. */
bool nsys_title_names_kernels(struct cell title);

#endif
