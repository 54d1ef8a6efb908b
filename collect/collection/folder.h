/*
 * A collection's folder: what it already holds, and adding a run to it. A run is done when a profile of its
 * name exists, since profiles appear only whole. logs/NAME.conditions says how a subject's runs were made, so
 * that unlike runs are never mixed.
 */
#ifndef UMSCOPE_COLLECT_COLLECTION_FOLDER_H
#define UMSCOPE_COLLECT_COLLECTION_FOLDER_H

#include "collect/collection/plan.h"
#include "collect/record.h"

struct trial_schedule {
    struct trial *trials;
    size_t count;
    size_t done; /* recorded runs left out because they exist */
};

/*
 * The trials still to run, in order; a variant with nothing left needs no warm-up. Changes nothing on disk.
 * Fails if a subject's earlier runs were made otherwise; with a NULL profiler, the profiler and GPU go
 * unchecked. Free `trials` in either case.
 */
bool schedule_remaining(const struct collection *collection, const struct chosen_profiler *profiler,
                        struct trial_schedule *schedule, struct error *error);

/*
 * Call before a subject's first trial: notes its conditions and, with `fresh`, removes its earlier runs.
 * Those are the profiles that have a log of ours; any other file stays.
 */
bool subject_begin(const struct collection *collection, const struct subject *subject,
                   const struct chosen_profiler *profiler, struct error *error);

enum trial_outcome {
    TRIAL_SUCCEEDED,
    TRIAL_FAILED,      /* no profile is kept */
    TRIAL_UNSUPPORTED, /* a benchmark said that this GPU cannot run the variant */
    TRIAL_OUTCOME_COUNT
};

struct trial_result {
    enum trial_outcome outcome;
    char *reason; /* unless it succeeded */
    struct record_result recorded;
};

/*
 * Leaves logs/STEM.log, and the profile of a run that succeeded; after a signal, neither: see
 * interrupt_received(). False means that the folder cannot be written. Free the result in either case.
 */
bool trial_run(const struct collection *collection, const struct trial *trial,
               const struct chosen_profiler *profiler, struct trial_result *result, struct error *error);
void trial_result_free(struct trial_result *result);

/* Writes FOLDER/logs/NAME, whole or not at all. */
bool collection_write_log(const char *folder, const char *name, const char *content, struct error *error);

#endif
