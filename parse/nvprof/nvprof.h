/* nvprof's tables, the lines around them, and what they have in common. */
#ifndef UMSCOPE_PARSE_NVPROF_NVPROF_H
#define UMSCOPE_PARSE_NVPROF_NVPROF_H

#include "parse/log/section.h"

extern const struct section NVPROF_TRACE;
extern const struct section NVPROF_SUMMARY;
extern const struct section NVPROF_UNIFIED;
extern const struct section NVPROF_COUNTERS;
extern const struct section NVPROF_LAUNCH_COUNTERS;
extern const struct section NVPROF_CUDA6_COUNTERS;
/* The kind of the row of the Unified Memory block that a line names, or EVENT_KIND_COUNT. */
unsigned unified_row_kind(struct cell line);

/* Settles what each run recorded, from its parts and signs. */
extern const struct log_tool NVPROF;
/*
 * reader_run() for nvprof, which prints either traces or summaries, and a summary once or once for each GPU.
 * Anything more was pasted in, and starts a run whatever the headings say, so that nothing counts twice.
 */
NEVER_NULL struct run *nvprof_run(struct reader *reader, const char *format, unsigned part,
                                  unsigned conflicts);

/* In seconds with six decimals, a time under COARSE_BELOW is off by up to half a percent or more. */
extern const struct note_type NOTE_COARSE_TIMES;
#define COARSE_BELOW (100 * MICROSECOND)
extern const struct note_type NOTE_ROWS_NOT_USED;
extern const struct note_type NOTE_SUMMARY_INCOMPLETE;

enum nvprof_part {
    PART_GPU_TRACE = 1 << 0,
    PART_API_TRACE = 1 << 1,
    PART_GPU_SUMMARY = 1 << 2,
    PART_API_SUMMARY = 1 << 3,
    PART_RANGE_SUMMARY = 1 << 4,
    PART_UNIFIED_COLUMNS = 1 << 5, /* of a trace */
    PART_UNIFIED_SUMMARY = 1 << 6,
    PART_CUDA6_COUNTERS = 1 << 7,
    PART_METRICS = 1 << 8,
    PART_EVENTS = 1 << 9,
};
#define PARTS_TRACE (PART_GPU_TRACE | PART_API_TRACE)
#define PARTS_SUMMARY (PART_GPU_SUMMARY | PART_API_SUMMARY | PART_UNIFIED_SUMMARY | PART_CUDA6_COUNTERS)

enum nvprof_sign {
    SIGN_NO_KERNELS = 1 << 0,
    SIGN_RECORDS_DROPPED = 1 << 1,
    SIGN_GPU_SKIPPED = 1 << 2,
    SIGN_UNIFIED_FAILED = 1 << 3,
    SIGN_UNIFIED_PARTIAL = 1 << 4, /* rows of the Unified Memory block may be missing */
    SIGN_PER_GPU = 1 << 5,         /* --print-summary-per-gpu */
    SIGN_ENDED = 1 << 6,           /* an error ended nvprof, so what follows is another run */
    SIGN_RECORDING_OPEN = 1 << 7,  /* a recording whose `end` line has not come */
    SIGN_UNIFIED_ANNOUNCED = 1 << 8,
    SIGN_SUMMARY_PARTIAL = 1 << 9, /* its shares do not add up, so what followed may be gone too */
    SIGN_GPU_PARTIAL = 1 << 10,    /* and it is GPU activities that are missing */
    SIGN_PLATFORM_UNTRACED = 1 << 11,
    SIGN_REFUSED_UNNAMED = 1 << 12, /* the GPU was refused before any process was named */
};

enum framing {
    FRAMING_NONE,
    FRAMING_MESSAGE, /* may stand among a table's rows */
    FRAMING_HEADING, /* ends the open table */
    FRAMING_FATAL,
};

enum framing framing_read(struct reader *reader, struct cell line);

/* Raises a note, and keeps the message as the reason in case the process turns out to have no results. */
void message_read(struct log_process *process, int64_t line, bool is_error, struct cell text);
/* The type of a note that messages raise, or NULL. */
const struct note_type *message_note_type(struct cell id);
/* Whether nvprof prints it only for a program that it has not named, and so not for the run before. */
bool message_starts_a_run(struct cell text);
/* A run with records of the GPU is not the one that nvprof refused that GPU for. */
void message_forget_earlier_refusal(struct log_process *process);

extern const struct log_tool RECORDER;

/* A line of a recording. `text` is what follows `umscope:`. */
enum framing recording_read_key(struct reader *reader, struct cell text);

#endif
