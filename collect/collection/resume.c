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
#define MOVE_AWAY "move them, or choose another folder"

char *collection_log_path(const char *folder, const char *name)
{
    return string_format("%s/logs/%s", folder, name);
}

bool collection_write_log(const char *folder, const char *name, const char *content, struct error *error)
{
    char *logs = collection_log_path(folder, "");
    char *obstacle = NULL;
    struct staging staging = {0};
    int failure = staging_begin(&staging, logs);
    if (!failure)
        failure = staging_write(&staging, name, content, strlen(content));
    if (!failure)
        failure = staging_publish(&staging, &obstacle);
    staging_end(&staging);
    if (failure)
        error_record(error, 0, "cannot write %s%s: %s", logs, name, strerror(failure));
    free(obstacle);
    free(logs);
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
                             "earlier runs of %s%s were made with '%.*s', and now it is '%.*s'; " START_AGAIN,
                             subject->point, subject->name, (int)strcspn(then, "\n"), then, (int)length, now);
        then += length + 1;
        now += length + 1;
    }
    return true;
}

static bool check_conditions(const struct subject *subject, const struct chosen_profiler *profiler,
                             struct error *error)
{
    char *name = string_format("%s.conditions", subject->name);
    char *path = collection_log_path(subject->folder, name);
    char *now = conditions_of(subject, profiler);
    char *then = NULL;
    size_t length = 0;
    int failure = file_read(path, &then, &length);
    bool same = failure
                    ? error_set(error, "%s holds runs of %s, but not how they were made (%s: %s); " MOVE_AWAY,
                                subject->folder, subject->name, path, strerror(failure))
                    : compare_conditions(subject, then, now, error);
    free(then);
    free(now);
    free(path);
    free(name);
    return same;
}

/* Whether logs/STEM.log is one that a collection wrote, and if so whether a profile came of that run. */
static bool read_log(const struct subject *subject, const char *stem, size_t stem_length, bool *has_profile)
{
    char *path = string_format("%s/logs/%.*s.log", subject->folder, (int)stem_length, stem);
    char *log = NULL;
    size_t length;
    bool ours = file_read(path, &log, &length) == 0 && strncmp(log, LOG_COMMAND, strlen(LOG_COMMAND)) == 0;
    const char *started = ours ? strstr(log, "\n# started: ") : NULL;
    const char *next = started ? strchr(started + 1, '\n') : NULL;
    *has_profile = next && strncmp(next + 1, LOG_NOT_KEPT, strlen(LOG_NOT_KEPT)) != 0;
    free(log);
    free(path);
    return next != NULL;
}

static bool is_our_profile(const struct subject *subject, const char *name)
{
    bool as_written = false;
    bool has_profile = false;
    size_t stem = subject_profile_stem(subject, name, &as_written);
    return stem && as_written && read_log(subject, name, stem, &has_profile) && has_profile;
}

static bool has_runs(const struct listing *files, const struct subject *subject)
{
    bool as_written;
    for (size_t i = 0; i < files->count; i++)
        if (subject_profile_stem(subject, files->names[i], &as_written))
            return true;
    return false;
}

/* A profile that `fresh` leaves would be replaced by a new run, or taken for one of its repeats. */
static bool check_strangers(const struct listing *files, const struct subject *subject, struct error *error)
{
    for (size_t i = 0; i < files->count; i++) {
        const char *name = files->names[i];
        bool as_written;
        if (!subject_profile_stem(subject, name, &as_written) || is_our_profile(subject, name))
            continue;
        const char *variant = name + strlen(subject->name) + 1;
        for (size_t j = 0; j < subject->variant_count; j++)
            if (strlen(subject->variants[j].name) == strcspn(variant, "-") &&
                strncmp(subject->variants[j].name, variant, strcspn(variant, "-")) == 0)
                return error_set(error,
                                 "%s/%s is named like one of these runs, but collect has no log of writing "
                                 "it, so --fresh leaves it; move it, or choose another folder",
                                 subject->folder, name);
    }
    return true;
}

static bool is_recorded(const struct listing *files, const struct trial *trial)
{
    char *stem = trial_stem(trial);
    size_t length = strlen(stem);
    bool found = false;
    bool as_written;
    for (size_t i = 0; i < files->count && !found; i++)
        found = strncmp(files->names[i], stem, length) == 0 &&
                subject_profile_stem(trial->subject, files->names[i], &as_written) == length;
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

static void add_trials(const struct collection *collection, const struct subject *subject,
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
    bool usable = true;
    for (size_t i = 0; i < collection->subject_count && usable; i++) {
        const struct subject *subject = &collection->subjects[i];
        struct listing files;
        usable =
            list_folder(subject->folder, &files, error) &&
            (collection->fresh ? check_strangers(&files, subject, error)
                               : !has_runs(&files, subject) || check_conditions(subject, profiler, error));
        add_trials(collection, subject, collection->fresh ? &(struct listing){0} : &files, schedule);
        listing_free(&files);
    }
    return usable;
}

static bool is_our_log(const struct subject *subject, const char *name)
{
    const char *extension = strrchr(name, '.');
    if (!extension || strcmp(extension, ".log") != 0)
        return false;
    bool unused;
    char *profile = string_format("%.*s.csv", (int)(extension - name), name);
    size_t stem = subject_profile_stem(subject, profile, &unused);
    free(profile);
    return stem && name + stem == extension && read_log(subject, name, stem, &unused);
}

static bool remove_files(const char *folder, const struct subject *subject,
                         bool (*is_ours)(const struct subject *subject, const char *name),
                         struct error *error)
{
    struct listing files;
    bool removed = list_folder(folder, &files, error);
    for (size_t i = 0; i < files.count && removed; i++) {
        char *path = string_format("%s/%s", folder, files.names[i]);
        if (is_ours(subject, files.names[i]) && remove(path) != 0)
            removed = error_set(error, "cannot remove %s: %s", path, strerror(errno));
        free(path);
    }
    listing_free(&files);
    return removed;
}

bool subject_begin(const struct collection *collection, const struct subject *subject,
                   const struct chosen_profiler *profiler, struct error *error)
{
    char *logs = collection_log_path(subject->folder, "");
    char *name = string_format("%s.conditions", subject->name);
    char *conditions = conditions_of(subject, profiler);
    bool begun = (!collection->fresh || (remove_files(subject->folder, subject, is_our_profile, error) &&
                                         remove_files(logs, subject, is_our_log, error))) &&
                 collection_write_log(subject->folder, name, conditions, error);
    free(conditions);
    free(name);
    free(logs);
    return begun;
}
