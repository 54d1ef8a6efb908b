#include "collect/route.h"

#include "os/files.h"
#include "os/interrupt.h"
#include "trace/text.h"

#include <errno.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    QUOTED_CHARACTERS = 500 /* of a tool's own words, in an error */
};

bool job_run(struct record_job *job, const char *const *prefix, const char *const *environment,
             struct process_result *ended)
{
    struct words arguments = {0};
    words_add_all(&arguments, prefix);
    words_add_all(&arguments, job->request->arguments);
    struct process process = {.arguments = words_vector(&arguments),
                              .environment = environment,
                              .capture = job->request->unattended,
                              .stoppable = job->request->unattended,
                              .timeout_ns = job->request->timeout_ns};
    int failure = process_run(&process, ended);
    if (failure) {
        error_record(job->error, 0, "cannot run %s: %s", arguments.items[0], strerror(failure));
    } else {
        job->result->status = ended->status;
        job->result->output = ended->output;
        job->result->stopped = ended->stopped;
    }
    words_free(&arguments);
    return !failure && (!ended->stopped || error_set(job->error, "the program was stopped"));
}

/* The tools exit with 0 on many failures, so the product is checked too. */
bool job_convert(struct record_job *job, const char *const *arguments, const char *product)
{
    struct process_result ended;
    int failure = process_run(&(struct process){.arguments = arguments, .capture = true}, &ended);
    bool converted = !failure && ended.status == 0 && path_is_regular(product);
    if (!converted) {
        char *said = text_clean(failure ? strerror(failure) : ended.output, QUOTED_CHARACTERS);
        error_record(job->error, 0,
                     "%s could not convert its profile, which is kept as it is (status %d): %s",
                     ROUTE_NAMES[job->profiler->kind], ended.status, said);
        free(said);
        path_remove(product);
    }
    free(ended.output);
    return converted;
}

int job_failure(const struct record_job *job)
{
    /* Both tools end the program on a signal, and may then report success. */
    return job->result->status || !interrupt_received() ? job->result->status
                                                        : STATUS_SIGNALLED + interrupt_received();
}

void job_mark_failure(struct record_job *job, const char *database)
{
    if (!job_failure(job))
        return;
    sqlite3 *handle = NULL;
    char *statement = string_format("CREATE TABLE UMSCOPE_EXIT AS SELECT %d AS status", job_failure(job));
    if (sqlite3_open_v2(database, &handle, SQLITE_OPEN_READWRITE, NULL) != SQLITE_OK ||
        sqlite3_exec(handle, statement, NULL, NULL, NULL) != SQLITE_OK)
        job_warn(job, "the program failed, which could not be noted in its profile (%s): do not rely on it",
                 sqlite3_errmsg(handle));
    sqlite3_close(handle);
    free(statement);
}

const char *job_stem(struct record_job *job, long rank, long pid)
{
    if (rank < 0)
        rank = job->rank;
    char *rank_part = rank < 0 ? string_copy("") : string_format(".rank%ld", rank);
    /* The user may have put the rank in the name already. */
    int length = (int)strlen(job->stem);
    const char *last_part = strrchr(job->stem, '.');
    if (last_part && strcmp(last_part, rank_part) == 0)
        length = (int)(last_part - job->stem);

    char *stem = string_format("%.*s%s", length, job->stem, rank_part);
    for (unsigned attempt = 1; words_contain(&job->stems, stem); attempt++) {
        free(stem);
        stem = attempt == 1 ? string_format("%.*s.pid%ld%s", length, job->stem, pid, rank_part)
                            : string_format("%.*s.pid%ld-%u%s", length, job->stem, pid, attempt, rank_part);
    }
    free(rank_part);
    words_take(&job->stems, stem);
    return stem;
}

char *job_output(const struct record_job *job, const char *stem, const char *extension)
{
    return string_format("%s/%s%s", job->staging.folder, stem, extension);
}

bool job_keep(struct record_job *job, const char *path, const char *stem, const char *extension)
{
    char *output = job_output(job, stem, extension);
    int failure = rename(path, output) == 0 ? 0 : errno;
    free(output);
    return !failure || error_set(job->error, "cannot write %s%s: %s", stem, extension, strerror(failure));
}

char *job_pattern(const struct record_job *job, const char *pattern)
{
    char *folder = string_escaped(job->raw_folder, "%", '%');
    char *path = string_format("%s/%s", folder, pattern);
    free(folder);
    return path;
}

bool job_found_nothing(struct record_job *job, const char *said)
{
    struct text reasons = {0};
    if (job->profiler->gpu_problem)
        text_add(&reasons, job->profiler->gpu_problem);
    if (said) {
        char *clean = text_clean(said, QUOTED_CHARACTERS);
        text_addf(&reasons, "%s%s says: %s", reasons.length ? ". " : "", ROUTE_NAMES[job->profiler->kind],
                  clean);
        free(clean);
    }
    if (!reasons.length)
        text_addf(&reasons, "%s never started CUDA, or the profiler could not follow it",
                  job->request->arguments[0]);
    error_record(job->error, 0, "nothing was recorded: %s", reasons.data);
    text_free(&reasons);
    return false;
}

void job_warn(struct record_job *job, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *warning = string_vformat(format, arguments);
    va_end(arguments);
    words_take(&job->result->warnings, text_clean(warning, 0));
    free(warning);
}
