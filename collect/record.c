#include "collect/record.h"

#include "collect/recorder/environment.h"
#include "collect/route.h"
#include "os/files.h"
#include "os/interrupt.h"
#include "trace/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_LAST_WORDS = 300
};

static bool (*const ROUTES[])(struct record_job *) = {
    [ROUTE_NVPROF] = route_nvprof,
    [ROUTE_NSYS] = route_nsys,
    [ROUTE_CUPTI] = route_cupti,
};

/* Checked first, so that a long run is not thrown away at its end. */
static bool check_request(const struct record_request *request, struct error *error)
{
    const char *output = request->output;
    char *program = program_find(request->arguments[0]);
    if (!program)
        return error_set(error, "cannot run %s: %s", request->arguments[0],
                         path_exists(request->arguments[0]) && strchr(request->arguments[0], '/')
                             ? "it is not an executable file"
                             : "no such program");
    bool replaces_input = path_is_same(output, program);
    free(program);
    for (const char *const *argument = request->arguments + 1; *argument; argument++)
        replaces_input |= path_is_same(output, *argument);
    if (replaces_input)
        return error_set(error, "%s is part of the command to record, and would be replaced", output);
    if (!*output || output[strlen(output) - 1] == '/' || strcmp(output, "-") == 0 ||
        (path_exists(output) && !path_is_regular(output)))
        return error_set(error, "the output must be a regular file, which '%s' is not", output);
    if (*path_base(output) == '.')
        return error_set(error, "the output's name must not start with a dot: %s", output);
    return true;
}

/* Only letters make an extension, so that `size-1.5` and `run.rank3` stay whole. */
static void split_name(struct record_job *job)
{
    const char *name = path_base(job->request->output);
    const char *dot = strrchr(name, '.');
    bool has_extension = dot && !dot[1 + strspn(dot + 1, "abcdefghijklmnopqrstuvwxyz")];
    job->extension = has_extension ? dot : "";
    job->stem = string_slice(name, strlen(name) - strlen(job->extension));
}

/* Beside the output rather than in TMPDIR, which on a cluster is small and not shared between nodes. */
static bool make_folders(struct record_job *job)
{
    char *destination = path_folder(job->request->output);
    int failure = destination ? staging_begin(&job->staging, destination) : ENOMEM;
    free(destination);
    char *absolute = failure ? NULL : realpath(job->staging.folder, NULL);
    if (absolute) {
        job->raw_folder = string_format("%s/.raw", absolute);
        failure = folder_make(job->raw_folder);
    } else if (!failure) {
        failure = errno;
    }
    free(absolute);
    return !failure || error_set(job->error, "cannot write %s: %s", job->request->output, strerror(failure));
}

/* `name` in the output's folder, spelled as the user spelled that. */
static char *beside_output(const struct record_job *job, const char *name)
{
    const char *output = job->request->output;
    return string_format("%.*s%s", (int)(path_base(output) - output), output, name);
}

/* In a folder, files with one stem are taken for one run, so an older tool's file could be read instead. */
static void warn_of_namesakes(struct record_job *job)
{
    static const char *const extensions[] = {".csv", ".nvvp", ".sqlite"};
    for (size_t i = 0; i < job->stems.count * COUNT_OF(extensions); i++) {
        char *staged =
            job_output(job, job->stems.items[i / COUNT_OF(extensions)], extensions[i % COUNT_OF(extensions)]);
        char *published = beside_output(job, path_base(staged));
        if (!path_exists(staged) && path_exists(published))
            job_warn(job, "%s is from an earlier run; remove it before reading this folder as a whole",
                     published);
        free(published);
        free(staged);
    }
}

static bool publish(struct record_job *job)
{
    struct listing files;
    int failure = folder_list(job->staging.folder, &files);
    if (!failure && files.count) {
        warn_of_namesakes(job);
        failure = staging_publish(&job->staging, job->request->guard);
    }
    for (size_t i = 0; i < files.count && !failure; i++)
        words_take(&job->result->files, beside_output(job, files.names[i]));
    const char *obstacle = job->staging.obstacle;
    if (failure)
        error_record(job->error, 0, "cannot write %s: %s", obstacle ? obstacle : job->request->output,
                     obstacle ? "it is not a regular file" : strerror(failure));
    listing_free(&files);
    return !failure;
}

bool record_program(const struct chosen_profiler *profiler, const struct record_request *request,
                    struct record_result *result, struct error *error)
{
    *result = (struct record_result){0};
    if (!check_request(request, error))
        return false;
    struct record_job job = {.profiler = profiler,
                             .request = request,
                             .result = result,
                             .error = error,
                             .rank = environment_rank()};
    split_name(&job);
    bool recorded = make_folders(&job);
    if (recorded) {
        interrupt_defer(true);
        recorded = ROUTES[profiler->kind](&job);
        recorded = publish(&job) && recorded;
        interrupt_defer(false);
    }
    staging_end(&job.staging);
    words_free(&job.stems);
    free(job.raw_folder);
    free(job.stem);
    return recorded;
}

/* nsys follows the program's output with its own. */
static size_t length_of_own_output(const char *output)
{
    const char *progress = strstr(output, "Collecting data...\nGenerating '/");
    if (!progress)
        progress = strstr(output, "Generating '/");
    return progress ? (size_t)(progress - output) : strlen(output);
}

char *record_last_words(const struct record_result *result)
{
    const char *output = result->output ? result->output : "";
    size_t end = length_of_own_output(output);
    while (end > 0 && strchr(" \t\r\n", output[end - 1]))
        end--;
    size_t start = end;
    while (start > 0 && output[start - 1] != '\n')
        start--;
    char *line = string_slice(output + start, end - start);
    char *clean = text_clean(line, LONGEST_LAST_WORDS);
    free(line);
    return clean;
}

void record_result_free(struct record_result *result)
{
    free(result->output);
    words_free(&result->files);
    words_free(&result->warnings);
    *result = (struct record_result){0};
}
