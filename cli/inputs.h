/* From operands to labelled runs: files, FILE#N, folders and standard input. */
#ifndef UMSCOPE_CLI_INPUTS_H
#define UMSCOPE_CLI_INPUTS_H

#include "analyze/analysis.h"
#include "cli/arguments.h"

/* The NVTX range that our benchmarks put around the work to be timed. */
#define MEASURED_RANGE "umscope:measured"

/* --run, --range, --from, --to, --strict, --time-unit, --size-unit, --threads and --max-memory. */
extern const struct option INPUT_OPTIONS[];

struct input_request {
    const char *const *operands;
    size_t operand_count;
    bool keep_events;
    bool quiet; /* the notes have been said already */
    /* Without --range, --from or --to, limit the runs to MEASURED_RANGE if all of them have it. */
    bool prefer_measured_range;
    unsigned parts; /* of each run's analysis. Without `keep_events`, events go as soon as it is made */
    const struct analysis_options *options; /* or NULL for the defaults */
    bool reduce_ranks; /* even with `keep_events`, drop those of files named as ranks: there may be thousands
                        */
};

/* Where a run came from. */
struct origin {
    size_t operand;
    size_t file;    /* runs of one file share this index into `files` */
    bool in_folder; /* the operand was a folder */
};

struct inputs {
    struct run **runs; /* in the order of the operands, each with its source and label */
    const struct analysis **analyses;
    struct origin *origins;
    size_t count;
    char **files; /* every path that was read, for output_publish() */
    size_t file_count;
    char **failures; /* "PATH: why", for each file of a folder that could not be read; the rest went on */
    size_t failure_count;
};

/*
 * Reads the files in parallel, says every note and failure on standard error, and returns an exit status. On
 * STATUS_OK every operand gave at least one run. Free the result either way.
 */
int inputs_load(struct inputs *inputs, const struct arguments *arguments,
                const struct input_request *request);
void inputs_free(struct inputs *inputs);
/* --threads, or its default. */
unsigned inputs_threads(const struct arguments *arguments);

#endif
