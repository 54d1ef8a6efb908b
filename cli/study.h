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

struct loaded_study {
    struct inputs inputs;
    struct study study;
};

/*
 * Loads with timing under --gap, pairs and compares, and returns an exit status. Having no pair is not a
 * failure here: one run alone gives STATUS_OK, with that run unpaired. Free the result either way.
 */
int study_load(struct loaded_study *loaded, const struct arguments *arguments,
               const struct input_request *request);
/* With all that a saved baseline has, and the first operand for the baseline whatever its name. */
int study_load_for_gate(struct loaded_study *loaded, const struct arguments *arguments);
void study_unload(struct loaded_study *loaded);

/* On standard error, for outputs such as CSV that have no place for the runs left out. */
void study_say_unpaired(const struct study *study);

/* The table alone, as study_load() makes it. */
int study_load_table(struct inputs *inputs, const struct arguments *arguments,
                     const struct input_request *request);
/* Lists the measures, and the `further` metrics that would do too. */
int study_refuse_metric(const struct arguments *arguments, const char *key, const struct metric *further,
                        size_t count);
/* Refuses a key that is no measure or joined column. */
int study_find_metric(const struct arguments *arguments, const struct run_table *table, const char *key,
                      size_t *metric);

/* Loads runs as study_load() does for the gate, and leaves them unpaired. */
int study_load_digests(struct inputs *inputs, const struct arguments *arguments, bool prefer_measured_range);

#endif
