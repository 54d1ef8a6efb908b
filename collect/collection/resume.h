/*
 * What a collection's folder already holds. A run is done when a profile of its name exists, since profiles
 * appear only whole. logs/NAME.conditions says how a subject's runs were made, so that unlike runs are never
 * mixed.
 */
#ifndef UMSCOPE_COLLECT_COLLECTION_RESUME_H
#define UMSCOPE_COLLECT_COLLECTION_RESUME_H

#include "collect/collection/plan.h"

struct chosen_profiler;

struct trial_schedule {
    struct trial *trials;
    size_t count;
    size_t done; /* recorded runs left out because they exist */
};

/*
 * The steps still to run, in order; a variant with nothing left needs no warm-up. Changes nothing on disk.
 * Fails if a subject's earlier runs were made otherwise; with a NULL profiler, the profiler and GPU go
 * unchecked. Free `steps` in either case.
 */
bool schedule_remaining(const struct collection *collection, const struct chosen_profiler *profiler,
                        struct trial_schedule *schedule, struct error *error);

/*
 * Call before a subject's first trial: notes its conditions and, with `fresh`, removes its earlier runs.
 * Those are the profiles that have a log of ours; any other file stays.
 */
bool subject_begin(const struct collection *collection, const struct subject *subject,
                   const struct chosen_profiler *profiler, struct error *error);

/* A run's log starts with the first, and has the second if the run left no profile. */
#define LOG_COMMAND "# command: "
#define LOG_NOT_KEPT "# not kept: "

/* Writes FOLDER/logs/NAME, whole or not at all. */
bool collection_write_log(const char *folder, const char *name, const char *content, struct error *error);
/* FOLDER/logs/NAME. The caller frees it. */
char *collection_log_path(const char *folder, const char *name);

#endif
