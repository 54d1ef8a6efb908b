#include "collect/collection/resume.h"

#include "collect/record.h"
#include "os/files.h"
#include "os/staging.h"
#include "trace/error.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define START_AGAIN "give --fresh to replace them, or choose another folder"

char *collection_log_path(const struct collection *collection, const char *name)
{
    return string_format("%s/logs/%s", collection->folder, name);
}

bool collection_write_log(const struct collection *collection, const char *name, const char *content,
                          struct error *error)
{
    char *folder = collection_log_path(collection, "");
    char *obstacle = NULL;
    struct staging staging = {0};
    int failure = staging_begin(&staging, folder);
    if (!failure)
        failure = staging_write(&staging, name, content, strlen(content));
    if (!failure)
        failure = staging_publish(&staging, NULL, 0, &obstacle);
    staging_end(&staging);
    if (failure)
        error_record(error, 0, "cannot write %s%s: %s", folder, name, strerror(failure));
    free(obstacle);
    free(folder);
    return !failure;
}

/* A folder that does not exist yet is empty. */
static bool list_folder(const char *folder, struct listing *files, struct error *error)
{
    *files = (struct listing){0};
    int failure = folder_list(folder, files);
    return !failure || failure == ENOENT || error_set(error, "cannot list %s: %s", folder, strerror(failure));
}

/* The profiler's lines come last, so that conditions without one are a prefix of those with. */
static char *conditions_of(const struct subject *subject, const struct chosen_profiler *profiler)
{
    if (!profiler)
        return string_copy(subject->identity);
    return string_format("%sprofiler: %s\nGPU: %s\n", subject->identity, ROUTE_NAMES[profiler->kind],
                         profiler->gpu ? profiler->gpu : "none found");
}

static bool compare_conditions(const struct subject *subject, const char *then, const char *now,
                               struct error *error)
{
    while (*now) {
        size_t length = strcspn(now, "\n");
        if (strncmp(then, now, length + 1) != 0)
            return error_set(error,
                             "earlier runs of %s were made with '%.*s', and now it is '%.*s'; " START_AGAIN,
                             subject->name, (int)strcspn(then, "\n"), then, (int)length, now);
        then += length + 1;
        now += length + 1;
    }
    return true;
}

static bool check_conditions(const struct collection *collection, const struct subject *subject,
                             const struct chosen_profiler *profiler, struct error *error)
{
    char *name = string_format("%s.conditions", subject->name);
    char *path = collection_log_path(collection, name);
    char *now = conditions_of(subject, profiler);
    char *then = NULL;
    size_t length = 0;
    int failure = file_read(path, &then, &length);
    bool same =
        failure ? error_set(error, "%s holds runs of %s, but not how they were made (%s: %s); " START_AGAIN,
                            collection->folder, subject->name, path, strerror(failure))
                : compare_conditions(subject, then, now, error);
    free(then);
    free(now);
    free(path);
    free(name);
    return same;
}

static bool has_runs(const struct listing *files, const struct subject *subject)
{
    for (size_t i = 0; i < files->count; i++)
        if (subject_owns_file(subject, files->names[i]))
            return true;
    return false;
}

static bool is_recorded(const struct listing *files, const struct trial *trial)
{
    char *stem = trial_stem(trial);
    size_t length = strlen(stem);
    bool found = false;
    for (size_t i = 0; i < files->count && !found; i++)
        found = strncmp(files->names[i], stem, length) == 0 && files->names[i][length] == '.';
    free(stem);
    return found;
}

static bool is_needed(const struct collection *collection, const struct listing *files, struct trial trial)
{
    if (trial.repeat > 0)
        return !is_recorded(files, &trial);
    for (trial.repeat = 1; trial.repeat <= collection->repeats; trial.repeat++)
        if (!is_recorded(files, &trial))
            return true;
    return false;
}

static void add_steps(const struct collection *collection, const struct subject *subject,
                      const struct listing *files, struct trial_schedule *schedule)
{
    size_t count = collection_trial_count(collection, subject);
    schedule->trials = memory_resize(schedule->trials, schedule->count + count, sizeof *schedule->trials);
    for (size_t i = 0; i < count; i++) {
        struct trial trial = collection_trial(collection, subject, i);
        if (is_needed(collection, files, trial))
            schedule->trials[schedule->count++] = trial;
        else if (trial.repeat > 0)
            schedule->done++;
    }
}

bool schedule_remaining(const struct collection *collection, const struct chosen_profiler *profiler,
                        struct trial_schedule *schedule, struct error *error)
{
    *schedule = (struct trial_schedule){0};
    struct listing files = {0};
    bool usable = collection->fresh || list_folder(collection->folder, &files, error);
    for (size_t i = 0; i < collection->subject_count && usable; i++) {
        const struct subject *subject = &collection->subjects[i];
        usable = !has_runs(&files, subject) || check_conditions(collection, subject, profiler, error);
        add_steps(collection, subject, &files, schedule);
    }
    listing_free(&files);
    return usable;
}

static bool remove_runs(const char *folder, const struct subject *subject, struct error *error)
{
    struct listing files;
    bool removed = list_folder(folder, &files, error);
    for (size_t i = 0; i < files.count && removed; i++) {
        char *path = string_format("%s/%s", folder, files.names[i]);
        if (subject_owns_file(subject, files.names[i]) && remove(path) != 0)
            removed = error_set(error, "cannot remove %s: %s", path, strerror(errno));
        free(path);
    }
    listing_free(&files);
    return removed;
}

bool subject_begin(const struct collection *collection, const struct subject *subject,
                   const struct chosen_profiler *profiler, struct error *error)
{
    char *logs = collection_log_path(collection, "");
    char *name = string_format("%s.conditions", subject->name);
    char *conditions = conditions_of(subject, profiler);
    bool begun = (!collection->fresh ||
                  (remove_runs(collection->folder, subject, error) && remove_runs(logs, subject, error))) &&
                 collection_write_log(collection, name, conditions, error);
    free(conditions);
    free(name);
    free(logs);
    return begun;
}
