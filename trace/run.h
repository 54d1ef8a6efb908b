/* One profiled process, whatever format it was read from. Readers fill it through trace/sink.h. */
#ifndef UMSCOPE_TRACE_RUN_H
#define UMSCOPE_TRACE_RUN_H

#include "trace/code.h"
#include "trace/counters.h"
#include "trace/label.h"
#include "trace/notes.h"
#include "trace/totals.h"
#include "trace/window.h"

/* What a profile records about its events, beyond their kinds. */
enum detail {
    DETAIL_TIMELINE = 1 << 0,       /* single records with start times, not only totals */
    DETAIL_ADDRESSES = 1 << 1,      /* of migrations and faults */
    DETAIL_CAUSES = 1 << 2,         /* of migrations */
    DETAIL_ACCESS_TYPES = 1 << 3,   /* of faults */
    DETAIL_CUDA6_COUNTERS = 1 << 4, /* the layout of the one driver known to move a page per fault */
};

/* Decides what to tell the user to collect instead. */
enum profiler {
    PROFILER_UNKNOWN,
    PROFILER_NVPROF,
    PROFILER_NSYS,
    PROFILER_UMSCOPE
};

/* "unknown", "nvprof", "nsys" or "umscope". */
const char *profiler_id(unsigned profiler);

struct device {
    char *name;             /* without the index; may be cut short in text traces, or empty */
    int index;              /* CUDA's number, or -1 */
    int compute_capability; /* 10 × major + minor, or 0 */
    int64_t memory_bytes;   /* or UNKNOWN */
};

/* Provenance: "driver", "tool version", "exit status" and the like. Never the environment. */
struct fact {
    char *key;
    char *value;
};

struct digest;

/* Every string is owned by the run, and raw: clean it before showing it. */
struct run {
    char *source;    /* the path as typed, with #N if the file holds several runs */
    char *format;    /* such as "nvprof-csv-trace" */
    char *command;   /* or NULL */
    char *synthetic; /* NULL for measured data; otherwise what the file says of itself */
    int64_t pid;     /* or UNKNOWN */
    enum profiler profiler;
    struct run_label label;
    struct fact *facts;
    size_t fact_count;
    struct device *devices;
    size_t device_count;
    int64_t page_size; /* of the profiled host if recorded, or UNKNOWN */
    bool windows;      /* the profile shows that it was made on Windows */

    unsigned recorded; /* the kinds that were being traced, so that none of them means zero */
    unsigned details;
    struct window window;
    struct span extent; /* of all timed records read, inside the window or not; {0, 0} with none */
    bool has_extent;
    int64_t outside_bytes; /* copied or migrated outside the window; may be UNKNOWN */

    struct names names;
    struct totals totals;
    struct counters counters;
    struct notes notes;
    struct code_log code;

    /* Only if the sink keeps them: `event_count` in order of start, then `untimed_count` more. */
    struct event *events;
    size_t event_count, untimed_count, event_capacity;
    size_t ordered_count; /* that came in order, from the first */

    struct digest *saved; /* read from a saved baseline, which has this in place of events; otherwise NULL */

    size_t serial; /* how many runs its sink had begun before it */
};

NEVER_NULL struct run *run_new(const char *format);
void run_free(struct run *run);
/* Frees the events and keeps the totals. */
void run_drop_events(struct run *run);
/* Leaves of the run only what says which it was: source, label, command, GPUs and notes. Returns it. */
NEVER_NULL struct run *run_keep_identity(struct run *run);

/* The processor number of this GPU, added if new; DEVICE_NONE beyond DEVICE_LIMIT. */
unsigned run_add_device(struct run *run, const char *name, size_t name_length, int index);
/* NULL for DEVICE_NONE and DEVICE_CPU. */
struct device *run_device(const struct run *run, unsigned processor);

void run_set_fact(struct run *run, const char *key, const char *value);
const char *run_fact(const struct run *run, const char *key);

/* The sum over a set of kinds. Everything is UNKNOWN unless all of them were recorded. */
struct tally run_tally(const struct run *run, unsigned kinds);
/* Whether the run holds any record of these kinds. */
bool run_shows(const struct run *run, unsigned kinds);
bool run_has(const struct run *run, unsigned details);
/* Makes the extent cover a record's time. */
void run_extend(struct run *run, struct span span);

/* The note that counts kernels that began before the window and ran into it. */
#define NOTE_ID_KERNEL_RUNNING "kernel_running"
/* The notes on an export of a run that was limited to a window, and on one that still has the run's start. */
#define NOTE_ID_EXPORTED_PART "exported_part"
#define NOTE_ID_EXPORTED_START "exported_start"
/* Its message is the same for exports that were limited by the same options. Version 0.1 did not write it. */
#define NOTE_ID_EXPORTED_WITH "exported_with"
/* A total was printed with an exponent, to three digits or more. */
#define NOTE_ID_ROUNDED_COUNTERS "rounded_counters"
/* Whether it is limited to a window, now or when it was exported. */
bool run_is_part(const struct run *run);
/* Whether nothing that the profiler recorded came before what the run holds. */
bool run_has_its_start(const struct run *run);

/* The label's title, or else the source. */
const char *run_title(const struct run *run);

#endif
