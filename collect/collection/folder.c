#include "collect/collection/folder.h"

#include "os/files.h"
#include "os/interrupt.h"
#include "trace/names.h"
#include "trace/units.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* A run's log starts with the first, and has the second if the run left no profile. */
#define LOG_COMMAND "# command:"
#define LOG_NOT_KEPT "# not kept: "

enum {
    BENCHMARK_UNSUPPORTED = 3 /* Status::Unsupported in collect/benchmarks/support/failure.h */
};

bool collection_write_log(const char *folder, const char *name, const char *content, struct error *error)
{
    char *logs = string_format("%s/logs/", folder);
    struct staging staging;
    int failure = staging_begin(&staging, logs);
    if (!failure)
        failure = staging_write(&staging, name, content, strlen(content));
    if (!failure)
        failure = staging_publish(&staging, NULL);
    staging_end(&staging);
    if (failure)
        error_record(error, 0, "cannot write %s%s: %s", logs, name, strerror(failure));
    free(logs);
    return !failure;
}

/* A folder that does not exist yet is empty. */
static bool list_folder(const char *folder, struct listing *files, struct error *error)
{
    int failure = folder_list(folder, files);
    return !failure || failure == ENOENT || error_set(error, "cannot list %s: %s", folder, strerror(failure));
}

/* The profiler's lines come last, so that conditions without one are a prefix of those with. */
static char *conditions_of(const struct subject *subject, const struct chosen_profiler *profiler)
{
    if (!profiler)
        return string_copy(subject->identity.data);
    return string_format("%sprofiler: %s\nGPU: %s\n", subject->identity.data, ROUTE_NAMES[profiler->kind],
                         profiler->gpu ? profiler->gpu : "none found");
}

static bool compare_conditions(const struct subject *subject, const char *then, const char *now,
                               struct error *error)
{
    while (*now) {
        size_t length = strcspn(now, "\n");
        if (strncmp(then, now, length + 1) != 0)
            return error_set(error,
                             "earlier runs of %s%s were made with '%.*s', and now it is '%.*s'; give --fresh "
                             "to replace them, or choose another folder",
                             subject->point, subject->name, (int)strcspn(then, "\n"), then, (int)length, now);
        then += length + 1;
        now += length + 1;
    }
    return true;
}

static bool check_conditions(const struct subject *subject, const struct chosen_profiler *profiler,
                             struct error *error)
{
    char *path = string_format("%s/logs/%s.conditions", subject->folder, subject->name);
    char *now = conditions_of(subject, profiler);
    char *then = NULL;
    size_t length = 0;
    int failure = file_read(path, &then, &length);
    bool same = failure ? error_set(error,
                                    "%s holds runs of %s, but not how they were made (%s: %s); move them, or "
                                    "choose another folder",
                                    subject->folder, subject->name, path, strerror(failure))
                        : compare_conditions(subject, then, now, error);
    free(then);
    free(now);
    free(path);
    return same;
}

/* Whether the file is a run's, and has a log that a collection wrote; a profile's must say that it was kept.
 */
static bool is_ours(const struct subject *subject, const char *name, bool is_profile)
{
    size_t stem = subject_run_stem(subject, name, is_profile ? WRITTEN_PROFILE : ".log");
    char *path = string_format("%s/logs/%.*s.log", subject->folder, (int)stem, name);
    char *log = NULL;
    size_t length;
    bool headed = stem && file_read(path, &log, &length) == 0 && string_starts(log, LOG_COMMAND " ");
    const char *started = headed ? strstr(log, "\n# started: ") : NULL;
    const char *next = started ? strchr(started + 1, '\n') : NULL;
    bool ours = next && !(is_profile && string_starts(next + 1, LOG_NOT_KEPT));
    free(log);
    free(path);
    return ours;
}

/* The stems of the subject's profiles, whoever wrote them. */
static struct names recorded_stems(const struct listing *files, const struct subject *subject)
{
    struct names stems = {0};
    for (size_t i = 0; i < files->count; i++) {
        size_t length = subject_run_stem(subject, files->names[i], ANY_PROFILE);
        if (length)
            names_intern(&stems, files->names[i], length);
    }
    return stems;
}

/* A profile that `fresh` leaves would be replaced by a new run, or taken for one of its repeats. */
static bool check_strangers(const struct listing *files, const struct subject *subject, struct error *error)
{
    for (size_t i = 0; i < files->count; i++) {
        const char *name = files->names[i];
        if (!subject_run_stem(subject, name, ANY_PROFILE) || is_ours(subject, name, true))
            continue;
        const char *variant = name + strlen(subject->name) + 1;
        for (const struct subject_variant *it = subject->variants;
             it < subject->variants + subject->variant_count; it++)
            if (string_starts(variant, it->name) && variant[strlen(it->name)] == '-')
                return error_set(error,
                                 "%s/%s is named like one of these runs, but collect has no log of writing "
                                 "it, so --fresh leaves it; move it, or choose another folder",
                                 subject->folder, name);
    }
    return true;
}

static bool is_recorded(const struct names *stems, const struct trial *trial)
{
    char *stem = trial_stem(trial);
    bool found = names_find(stems, stem) != NAME_NONE;
    free(stem);
    return found;
}

static bool is_needed(const struct collection *collection, const struct names *stems, struct trial trial)
{
    if (trial.repeat > 0)
        return !is_recorded(stems, &trial);
    for (trial.repeat = 1; trial.repeat <= collection->repeats; trial.repeat++)
        if (!is_recorded(stems, &trial))
            return true;
    return false;
}

static void add_trials(const struct collection *collection, const struct subject *subject,
                       const struct names *stems, struct trial_schedule *schedule)
{
    size_t count = collection_trial_count(collection, subject);
    schedule->trials = memory_resize(schedule->trials, schedule->count + count, sizeof *schedule->trials);
    for (size_t i = 0; i < count; i++) {
        struct trial trial = collection_trial(collection, subject, i);
        if (is_needed(collection, stems, trial))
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
        usable = list_folder(subject->folder, &files, error);
        struct names stems = collection->fresh ? (struct names){0} : recorded_stems(&files, subject);
        if (usable && collection->fresh)
            usable = check_strangers(&files, subject, error);
        else if (stems.count)
            usable = check_conditions(subject, profiler, error);
        add_trials(collection, subject, &stems, schedule);
        names_free(&stems);
        listing_free(&files);
    }
    return usable;
}

static bool remove_runs(const struct subject *subject, bool profiles, struct error *error)
{
    char *folder = string_format("%s%s", subject->folder, profiles ? "" : "/logs");
    struct listing files;
    bool removed = list_folder(folder, &files, error);
    for (size_t i = 0; i < files.count && removed; i++) {
        char *path = string_format("%s/%s", folder, files.names[i]);
        if (is_ours(subject, files.names[i], profiles) && remove(path) != 0)
            removed = error_set(error, "cannot remove %s: %s", path, strerror(errno));
        free(path);
    }
    listing_free(&files);
    free(folder);
    return removed;
}

bool subject_begin(const struct collection *collection, const struct subject *subject,
                   const struct chosen_profiler *profiler, struct error *error)
{
    if (collection->fresh && !(remove_runs(subject, true, error) && remove_runs(subject, false, error)))
        return false;
    char *name = string_format("%s.conditions", subject->name);
    char *conditions = conditions_of(subject, profiler);
    bool begun = collection_write_log(subject->folder, name, conditions, error);
    free(conditions);
    free(name);
    return begun;
}

static void record_trial(const struct collection *collection, const struct trial *trial,
                         const struct chosen_profiler *profiler, const char *output,
                         struct trial_result *result)
{
    struct record_request request = {.arguments = words_vector(&trial->variant->command),
                                     .output = output,
                                     .unattended = true,
                                     .timeout_ns = collection->timeout_ns};
    struct error error = {0};
    bool recorded = record_program(profiler, &request, &result->recorded, &error);
    int status = result->recorded.status;
    char *said = record_last_words(&result->recorded);
    result->outcome = TRIAL_FAILED;
    if (result->recorded.stopped) {
        result->reason =
            string_format("stopped at the --timeout of %s", format_time(request.timeout_ns).text);
    } else if (trial->subject->is_benchmark && status == BENCHMARK_UNSUPPORTED) {
        result->outcome = TRIAL_UNSUPPORTED;
        result->reason = string_copy(said);
    } else if (status) {
        result->reason = string_format("exit status %d%s%s", status, *said ? ": " : "", said);
    } else if (!recorded) {
        result->reason = string_copy(error.message);
    } else {
        result->outcome = TRIAL_SUCCEEDED;
    }
    free(said);
}

static bool write_trial_log(const struct trial *trial, const char *stem, time_t started,
                            const struct trial_result *result, struct error *error)
{
    char when[32];
    (void)strftime(when, sizeof when, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&started, &(struct tm){0}));
    struct text log = {0};
    text_add(&log, LOG_COMMAND);
    shell_add(&log, words_vector(&trial->variant->command));
    text_addf(&log, "\n# started: %s\n", when);
    if (result->reason)
        text_addf(&log, LOG_NOT_KEPT "%s\n", result->reason);
    for (size_t i = 0; i < result->recorded.warnings.count; i++)
        text_addf(&log, "# warning: %s\n", result->recorded.warnings.items[i]);
    text_add(&log, result->recorded.output ? result->recorded.output : "");
    char *path = string_format("%s/logs/%s.log", trial->subject->folder, stem);
    bool written = true;
    if (trial->repeat || result->reason)
        written = collection_write_log(trial->subject->folder, path_base(path), log.data, error);
    else
        (void)remove(path); /* an earlier warm-up's failure */
    free(path);
    text_free(&log);
    return written;
}

/* The profiler writes into a hidden folder, which is published only if the program succeeded. */
bool trial_run(const struct collection *collection, const struct trial *trial,
               const struct chosen_profiler *profiler, struct trial_result *result, struct error *error)
{
    *result = (struct trial_result){0};
    const char *folder = trial->subject->folder;
    const time_t started = time(NULL);
    char *stem = trial_stem(trial);
    struct staging staging;
    int failure = staging_begin(&staging, folder);
    bool writable = !failure || error_set(error, "cannot write in %s: %s", folder, strerror(failure));
    if (writable) {
        char *output = string_format("%s/%s%s", staging.folder, stem, profiler_extension(profiler));
        record_trial(collection, trial, profiler, output, result);
        free(output);
    }
    if (writable && !interrupt_received()) {
        writable = write_trial_log(trial, stem, started, result, error);
        failure = writable && trial->repeat && !result->reason ? staging_publish(&staging, NULL) : 0;
        if (failure)
            writable = error_set(error, "cannot write %s: %s", staging.obstacle ? staging.obstacle : folder,
                                 strerror(failure));
    }
    staging_end(&staging);
    free(stem);
    return writable;
}

void trial_result_free(struct trial_result *result)
{
    record_result_free(&result->recorded);
    free(result->reason);
}
