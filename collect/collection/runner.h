/* Runs a schedule under a profiler. */
#ifndef UMSCOPE_COLLECT_COLLECTION_RUNNER_H
#define UMSCOPE_COLLECT_COLLECTION_RUNNER_H

#include "collect/collection/resume.h"

enum trial_outcome {
    TRIAL_SUCCEEDED,
    TRIAL_FAILED,      /* no profile is kept */
    TRIAL_UNSUPPORTED, /* a benchmark said that this GPU cannot run the variant */
    TRIAL_OUTCOME_COUNT
};

/* Lent for the length of the call. */
struct trial_report {
    const char *title; /* as size=256/NAME-VARIANT-REPEAT */
    bool is_warmup;
    enum trial_outcome outcome;
    const char *reason; /* unless it succeeded */
    const char *log;    /* the path of the program's output */
    const struct words *warnings;
};

struct collection_observer {
    void (*starting)(void *context, const char *title, size_t index, size_t count);
    void (*finished)(void *context, const struct trial_report *report);
    void *context;
};

/*
 * Counts recorded runs only. Those of a variant whose warm-up did not succeed are not tried, and count as it
 * did.
 */
struct collection_tally {
    size_t runs[TRIAL_OUTCOME_COUNT];
};

/*
 * A run that fails is reported and the rest go on. False means that the folder cannot be written. A signal
 * ends the collection early and discards the run in progress: see interrupt_received().
 */
bool collection_run(const struct collection *collection, const struct trial_schedule *schedule,
                    const struct chosen_profiler *profiler, const struct collection_observer *observer,
                    struct collection_tally *tally, struct error *error);

#endif
