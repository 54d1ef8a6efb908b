/* The driver loads umscope's recorder into each process that uses CUDA, and each writes a file of its own. */
#include "collect/recorder/environment.h"
#include "collect/rewrite.h"
#include "collect/route.h"
#include "os/files.h"

#include <string.h>

/* What became of the processes so far. */
struct harvest {
    struct process_result ended;
    size_t profiles;
    char *refusal; /* why a process recorded nothing at all */
};

static bool profile(struct record_job *job, struct process_result *ended)
{
    struct words environment = {0};
    words_take(&environment, string_format("CUDA_INJECTION64_PATH=%s", job->profiler->path));
    words_take(&environment, string_format("NVTX_INJECTION64_PATH=%s", job->profiler->path));
    words_take(&environment, string_format(RECORDER_FOLDER_VARIABLE "=%s", job->raw_folder));
    bool ran = job_run(job, (const char *[]){NULL}, words_vector(&environment), ended);
    words_free(&environment);
    return ran;
}

/* The value of the first line that starts with `key`, or NULL. */
static const char *value_of(const struct raw_recording *recording, const char *key)
{
    const char *value = NULL;
    for (size_t i = 0; i < recording->keys.count && !value; i++)
        value = after_prefix(recording->keys.items[i], key);
    return value;
}

static const char *advice_for(const char *reason)
{
    static const char *const advice[][2] = {
        {"INSUFFICIENT_PRIVILEGES", " (no permission to profile: an administrator can load the nvidia module "
                                    "with NVreg_RestrictProfilingToAdminUsers=0)"},
        {"MULTIPLE_SUBSCRIBERS", " (another profiler is attached to the program)"},
        {"NON_P2P_DEVICES", " (the GPUs lack peer access: choose one with CUDA_VISIBLE_DEVICES)"},
    };
    for (size_t i = 0; i < COUNT_OF(advice); i++)
        if (strstr(reason, advice[i][0]))
            return advice[i][1];
    return "";
}

static void warn_of_gaps(struct record_job *job, const struct raw_recording *recording, const char *name)
{
    unsigned long long dropped = 0;
    for (size_t i = 0; i < recording->keys.count; i++) {
        const char *key = recording->keys.items[i];
        const char *count = after_prefix(key, "dropped: ");
        const char *warning = after_prefix(key, "warning: ");
        if (count)
            dropped += strtoull(count, NULL, 10);
        else if (warning || after_prefix(key, "not recorded: "))
            job_warn(job, "%s: %s%s", name, warning ? warning : key, advice_for(key));
    }
    if (dropped)
        job_warn(job, "%s: records lost, or unfinished when the program exited: %llu", name, dropped);
    if (!recording->closing)
        job_warn(job,
                 "%s: the process was killed or skipped its exit handlers, so its last records are missing",
                 name);
}

static bool keep_recording(struct record_job *job, struct raw_recording *recording, const char *path,
                           const struct harvest *harvest)
{
    const char *rank = value_of(recording, "rank: ");
    long pid = strtol(path_base(path) + strlen(RECORDER_FILE_PREFIX), NULL, 10);
    const char *stem = job_stem(job, rank ? strtol(rank, NULL, 10) : -1, pid);
    char *output = job_output(job, stem, job->extension);
    warn_of_gaps(job, recording, path_base(output));
    /* The recorder cannot ask the driver: it runs inside the driver's calls. */
    if (job->profiler->platform)
        words_take(&recording->keys, string_format("platform: %s", job->profiler->platform));
    words_take(&recording->keys, harvest->ended.signal
                                     ? string_format("exit signal: %d", harvest->ended.signal)
                                     : string_format("exit status: %d", harvest->ended.status));
    int failure = raw_recording_rewrite(recording, output);
    if (failure)
        job_warn(job, "%s: rows are not in order of time, because a sorted copy could not be written: %s",
                 path_base(output), strerror(failure));
    /* Lines matter for managed arrays, which are what findings are about. */
    for (size_t i = 0; recording->has_managed_memory && i < recording->code->notes.count; i++)
        job_warn(job, "%s: %s", path_base(output), recording->code->notes.items[i].message);
    free(output);
    return !failure || job_keep(job, path, stem, job->extension);
}

static bool harvest_file(struct record_job *job, const char *name, struct harvest *harvest)
{
    struct raw_recording recording;
    char *path = string_format("%s/%s", job->raw_folder, name);
    int failure = raw_recording_open(&recording, path);
    const char *refusal = value_of(&recording, "not recorded: ");
    bool kept = true;
    if (failure) {
        kept = error_set(job->error, "cannot read %s: %s", path, strerror(failure));
    } else if (value_of(&recording, "recorded: kernels")) {
        kept = keep_recording(job, &recording, path, harvest);
        harvest->profiles++;
    } else if (!harvest->refusal) {
        const char *reason = refusal ? strrchr(refusal, ' ') + 1 : "the process ended as CUDA was starting";
        harvest->refusal = string_format("%s%s", reason, advice_for(reason));
    }
    raw_recording_close(&recording);
    path_remove(path);
    free(path);
    return kept;
}

bool route_cupti(struct record_job *job)
{
    struct harvest harvest = {0};
    struct listing files;
    if (!profile(job, &harvest.ended))
        return false;
    bool kept = true;
    folder_list(job->raw_folder, &files);
    for (size_t i = 0; i < files.count; i++)
        if (after_prefix(files.names[i], RECORDER_FILE_PREFIX))
            kept = harvest_file(job, files.names[i], &harvest) && kept;
    if (!harvest.profiles)
        kept = job_found_nothing(job, harvest.refusal);
    else if (harvest.refusal)
        job_warn(job, "a process was not recorded: %s", harvest.refusal);
    listing_free(&files);
    free(harvest.refusal);
    return kept;
}
