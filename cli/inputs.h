/* From operands and the input options to analysed runs, as a table with their factors. */
#ifndef UMSCOPE_CLI_INPUTS_H
#define UMSCOPE_CLI_INPUTS_H

#include "analyze/run_table.h"
#include "cli/arguments.h"
#include "load/load.h"

/* For every command that reads profiles. */
extern const struct option INPUT_OPTIONS[];

struct input_request {
    const char *const *operands;
    size_t operand_count;
    unsigned parts;                         /* of each run's analysis */
    const struct analysis_options *options; /* or NULL for the defaults; --name gives its names */
    /* Otherwise each run's events go once it is analysed, so that memory follows the largest run. */
    bool keep_events;
    bool measures_only;  /* keep no more of a run than its row of the table; `analyses` are then NULL */
    bool may_read_again; /* with load_again() */
    /* Without --range, --from or --to, limit the runs to MEASURED_RANGE if all of them have it. */
    bool prefer_measured_range;
};

/* It points into itself, so it must not be moved. */
struct inputs {
    struct run_table table;
    /* The table's rows again, as lists. */
    struct run **runs;
    const struct analysis **analyses;
    size_t count;
    char **files; /* every path that was read, for output_publish() */
    size_t file_count;

    bool details;
    struct analysis_options analysing;
    struct arrays names;
    struct selection selection;
    struct load load;
};

/*
 * Reads the files in parallel, and returns an exit status. On STATUS_OK there is at least one run. Free the
 * result either way, which leaves its notes to be said after the result.
 */
int inputs_load(struct inputs *inputs, const struct arguments *arguments,
                const struct input_request *request);
void inputs_free(struct inputs *inputs);

/* --threads, or its default. */
unsigned inputs_threads(const struct arguments *arguments);

#endif
