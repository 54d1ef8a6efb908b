/* From operands to compared pairs: what `compare`, `plot` and `report` share. */
#ifndef UMSCOPE_CLI_STUDY_H
#define UMSCOPE_CLI_STUDY_H

#include "analyze/study.h"
#include "cli/inputs.h"

#define JOIN_OPTION                                                                                          \
    {                                                                                                        \
        .name = "join", .type = OPTION_PATH, .value = "FILE",                                                \
        .help = "add the columns of this CSV as measures, matched on those named like factors"               \
    }

/* --baseline, --metric, --pairs, --join and --gap. A command that lists these lists INPUT_OPTIONS too. */
extern const struct option STUDY_OPTIONS[];
/* --gap alone. */
extern const struct option GAP_OPTIONS[];

struct study_request {
    const char *const *operands; /* none if --pairs is given */
    size_t operand_count;
    /* Otherwise each run's events are dropped once they are measured, so that any number of files fit. */
    bool keep_events;
    bool measures_only;                     /* for study_load_table() */
    unsigned parts;                         /* of the analysis, beside ANALYSIS_TIMING */
    const struct analysis_options *options; /* or NULL; --gap sets the gap cap */
    bool may_read_again;                    /* with load_again() */
    bool for_gate; /* classify traffic too, and take the first operand for the baseline whatever its name */
};

struct loaded_study {
    struct inputs inputs;
    struct study study;
    int64_t gap_cap;
};

/*
 * Loads, pairs and compares, and returns an exit status. Having no pair is not a failure here: one run alone
 * gives STATUS_OK, with that run unpaired. Free the result either way.
 */
int study_load(struct loaded_study *loaded, const struct arguments *arguments,
               const struct study_request *request);
void study_unload(struct loaded_study *loaded);

/* On standard error, for outputs such as CSV that have no place for the runs left out. */
void study_say_unpaired(const struct study *study);

/* The table alone, as study_load() makes it. */
int study_load_table(struct inputs *inputs, const struct arguments *arguments,
                     const struct study_request *request);
/* Refuses a key that is no measure or joined column. */
int study_find_metric(const struct arguments *arguments, const struct run_table *table, const char *key,
                      size_t *metric);

/* Loads runs as study_load() does for the gate, and leaves them unpaired. */
int study_load_digests(struct inputs *inputs, const struct arguments *arguments, bool prefer_measured_range);

#endif
