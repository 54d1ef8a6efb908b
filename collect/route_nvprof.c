/* nvprof writes a database and a log for each process; the CSV is printed from the database afterwards. */
#include "collect/route.h"
#include "os/files.h"
#include "trace/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool profile(struct record_job *job)
{
    char *database = job_pattern(job, "%p.nvvp");
    char *log = job_pattern(job, "%p.log");
    const char *const *prefix = WORDS(
        job->profiler->path, "--profile-child-processes", "--unified-memory-profiling", "per-process-device",
        "--track-memory-allocations", "on", "--export-profile", database, "--log-file", log);
    struct process_result ended;
    bool ran = job_run(job, prefix, NULL, &ended);
    free(database);
    free(log);
    return ran;
}

/* nvprof exits with codes of its own, and gives the program's only in words. */
static bool read_status(const char *line, int *status)
{
    static const char exited[] = "Application returned non-zero code ";
    static const char killed[] = "Application received signal ";
    const char *found = strstr(line, exited);
    if (found) {
        *status = (int)strtol(found + strlen(exited), NULL, 10);
    } else if ((found = strstr(line, killed)) != NULL) {
        int number = (int)strtol(found + strlen(killed), NULL, 10);
        *status = number % STATUS_SIGNALLED + STATUS_SIGNALLED; /* it may have added 128 already */
    }
    return found != NULL;
}

/*
 * Adds the warnings and errors in one log to `complaints`, and all its lines that a reader wants to
 * `framing`.
 */
static void read_log(struct record_job *job, const char *name, struct words *complaints, struct text *framing)
{
    char *path = string_format("%s/%s", job->raw_folder, name);
    char *log = NULL;
    char *rest = NULL;
    size_t length;
    if (file_read(path, &log, &length) == 0) {
        for (char *line = strtok_r(log, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
            const char *message = strstr(line, "== ");
            if (!message || strstr(line, "Generated result file"))
                continue;
            if (framing)
                text_addf(framing, "%s\n", line);
            message += strlen("== ");
            bool complains = string_starts_any(message, ANY_OF("Warning:", "Error:"));
            if (complaints && complains && !read_status(message, &job->result->status))
                words_add(complaints, message);
        }
    }
    free(log);
    free(path);
}

/* A trace printed from a database lacks the command and the warnings of lost records: they are in the log. */
static bool frame_table(struct record_job *job, const char *table, long pid, const char *output)
{
    struct text framing = {0};
    char *log = string_format("%ld.log", pid);
    read_log(job, log, NULL, &framing);
    free(log);
    FILE *file = fopen(output, "we");
    int failure = !file || fputs(framing.data ? framing.data : "", file) < 0 ? errno : file_pour(table, file);
    /* nvprof says this only in the log of its own process. */
    if (file && job_failure(job))
        fprintf(file, "======== Error: Application returned non-zero code %d\n", job_failure(job));
    failure = file_close(file, failure);
    text_free(&framing);
    if (failure)
        path_remove(output);
    return !failure || error_set(job->error, "cannot write %s: %s", path_base(output), strerror(failure));
}

static bool convert(struct record_job *job, const char *name)
{
    long pid = strtol(name, NULL, 10);
    const char *stem = job_stem(job, -1, pid);
    char *database = string_format("%s/%s", job->raw_folder, name);
    char *table = string_format("%s/table.csv", job->raw_folder);
    char *table_pattern = job_pattern(job, "table.csv");
    char *output = job_output(job, stem, strcmp(job->extension, ".nvvp") == 0 ? ".csv" : job->extension);
    const char *const *arguments =
        WORDS(job->profiler->path, "--import-profile", database, "--csv", "--print-gpu-trace",
              "--print-api-trace", "--normalized-time-unit", "ns", "--log-file", table_pattern);
    bool converted = job_convert(job, arguments, table) && frame_table(job, table, pid, output);
    job_mark_failure(job, database);
    bool kept = job_keep(job, database, stem, ".nvvp");
    path_remove(table);
    free(output);
    free(table_pattern);
    free(table);
    free(database);
    return converted && kept;
}

bool route_nvprof(struct record_job *job)
{
    if (!profile(job))
        return false;
    struct listing files;
    struct words complaints = {0};
    size_t databases = 0;
    bool converted = true;
    /* Its own codes must not pass for the program's; a signal that ended nvprof itself does. */
    if (job->result->status < STATUS_SIGNALLED)
        job->result->status = 0;
    folder_list(job->raw_folder, &files);
    for (size_t i = 0; i < files.count; i++)
        if (strstr(files.names[i], ".log"))
            read_log(job, files.names[i], &complaints, NULL);
    for (size_t i = 0; i < files.count; i++) {
        if (strcmp(files.names[i] + strspn(files.names[i], "0123456789"), ".nvvp") == 0) {
            converted = convert(job, files.names[i]) && converted;
            databases++;
        }
    }
    struct text said = {0};
    for (size_t i = 0; i < complaints.count; i++) {
        text_join(&said, " ", complaints.items[i]);
        if (databases)
            job_warn(job, "nvprof: %s", complaints.items[i]);
    }
    if (!databases)
        converted = job_found_nothing(job, said.data);
    text_free(&said);
    words_free(&complaints);
    listing_free(&files);
    return converted;
}
