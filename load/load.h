/* From what the user named (files, FILE#N, folders, standard input) to runs with their factors. */
#ifndef UMSCOPE_LOAD_LOAD_H
#define UMSCOPE_LOAD_LOAD_H

#include "load/pattern.h"
#include "parse/read.h"

/* The NVTX range that our benchmarks put around the work to be timed. */
#define MEASURED_RANGE "umscope:measured"

struct read_plan {
    struct read_options options;
    bool keep_events;
    int64_t pick;      /* --run, or 0 */
    const char *range; /* or NULL */
    int64_t from, to;  /* UNKNOWN when not given */
};

struct loaded_run {
    struct run *run;
    struct origin origin;
    int64_t launches; /* may be UNKNOWN */
    void *kept;       /* what `reduce` made of it */
};

struct load_request {
    const char *const *operands;
    size_t operand_count;
    struct read_plan reading;
    const struct pattern *pattern; /* or NULL for the usual naming */
    const struct selection *selection;
    const char *not_a_profile;  /* a file of the user's that may lie in a folder; or NULL */
    bool one_run;               /* all reports of nsys stats are of one run, whatever their names */
    bool prefer_measured_range; /* limit the runs to MEASURED_RANGE if all have it, and nothing else does */
    bool naming_is_accepted;    /* the user has spoken of its factors, so no pattern is suggested */
    bool names_only;            /* open no file: every run is empty */
    bool may_read_again;        /* with load_again(), so a pipe must be copied */
    unsigned threads;
    int64_t memory_limit; /* for the events that are held at one time */

    /*
     * Called once for each run as soon as it is whole, on any thread, with the number of threads that it may
     * use. It may drop the run's events, or replace the run by run_keep_identity().
     */
    void (*reduce)(void *context, struct loaded_run *loaded, unsigned threads);
    void (*release)(void *kept);
    void *context;
    void (*progress_step)(const char *step);
    void (*progress_update)(int64_t done, int64_t total);
};

struct load {
    struct loaded_run *runs; /* in the order of the operands */
    size_t count, capacity;
    char **files; /* every path that was found; "/dev/stdin" for standard input */
    size_t file_count;
    struct unread *unread; /* from folders, where the rest go on */
    size_t unread_count, unread_capacity;
    struct notes notes; /* on how the files were taken */
    char **errors;      /* why the command cannot go on: "PATH: why" */
    size_t error_count, error_capacity;
    struct loader *loader;
};

/* Unless there are errors, every operand gives a run, or a pattern or selection left it none. */
void load_runs(struct load *load, const struct load_request *request);
/* One of the load's runs again, with its events, while the caller holds so many others. NULL on failure. */
struct run *load_again(const struct load *load, const struct run *run, struct origin origin,
                       int64_t held_events, struct error *error);
void load_free(struct load *load);

#endif
