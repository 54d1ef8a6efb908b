#include "collect/collection/slurm.h"

#include "collect/collection/resume.h"
#include "os/process.h"
#include "trace/error.h"
#include "trace/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* --tres-per-task=gres/gpu:1 and --tres-bind=gres/gpu:closest name GPUs only in their value. */
static bool is_gpu_tres(const char *option, const char *name)
{
    return starts_with(option, name) && strstr(option, "gres/gpu");
}

/* --gres, --gpus, --gpu-bind, --cpus-per-gpu, --mem-per-gpu and the like. */
static bool concerns_gpus(const char *option)
{
    const char *gpu = strstr(option, "gpu");
    return starts_with(option, "--gres") || is_gpu_tres(option, "--tres-") ||
           (gpu && gpu < option + strcspn(option, "="));
}

/* Only another --gres overrides the script's, so beside any other request the default must be left out. */
static bool asks_for_gpus(const struct words *options)
{
    static const char *const VARIABLES[] = {"SBATCH_GPUS", "SBATCH_GPUS_PER_NODE", "SBATCH_GPUS_PER_TASK"};
    for (size_t i = 0; i < COUNT_OF(VARIABLES); i++)
        if (getenv(VARIABLES[i]))
            return true;
    for (size_t i = 0; i < options->count; i++)
        if (starts_with(options->items[i], "--gres=") || starts_with(options->items[i], "--gpus") ||
            is_gpu_tres(options->items[i], "--tres-per-task="))
            return true;
    return false;
}

static bool check_options(const struct words *options, struct error *error)
{
    static const char *const OURS[] = {"--array", "--wrap", "--chdir", "--test-only"};
    for (size_t i = 0; i < options->count; i++) {
        const char *option = options->items[i];
        if (!starts_with(option, "--") || !option[2] || strcspn(option, " ") < strcspn(option, "="))
            return error_set(error, "give sbatch options one at a time, as --name=value, not '%s'", option);
        /* sbatch picks a cluster for each job, and a dependency does not reach from one to another. */
        if (starts_with(option, "--clusters=") &&
            (strchr(option, ',') || strcmp(option, "--clusters=all") == 0))
            return error_set(error, "name one cluster, not '%s': both jobs must go to the same one", option);
        for (size_t j = 0; j < COUNT_OF(OURS); j++)
            if (starts_with(option, OURS[j]))
                return error_set(error, "sbatch's %s cannot be used with 'umscope collect'", OURS[j]);
    }
    return true;
}

static void add_exec(struct text *script, struct words *command)
{
    char *line = words_quote(command);
    text_addf(script, "exec %s", line);
    free(line);
    words_free(command);
}

/* Defaults are #SBATCH lines because the command line and SBATCH_ variables both override those. */
static char *array_script(const struct collection *collection, const struct slurm_request *request)
{
    struct text script = {0};
    text_add(&script, "#!/bin/sh\n#SBATCH --job-name=umscope-collect\n#SBATCH --nodes=1\n");
    if (!asks_for_gpus(&request->sbatch))
        text_add(&script, "#SBATCH --gres=gpu:1\n");
    text_add(&script, "case $SLURM_ARRAY_TASK_ID in\n");
    for (size_t i = 0; i < collection->subject_count; i++) {
        struct words command = {0};
        words_add_option(&command, request->program, "collect");
        words_add_option(&command, "-o", collection->subjects[i].folder);
        words_add_number(&command, "--repeats", collection->repeats);
        words_add_number(&command, "--warmups", collection->warmups);
        if (collection->timeout_ns) {
            words_add(&command, "--timeout");
            words_take(&command, string_format("%lldns", (long long)collection->timeout_ns));
        }
        if (collection->fresh)
            words_add(&command, "--fresh");
        words_add_all(&command, &request->task_options);
        words_add_all(&command, &collection->subjects[i].selection);
        text_addf(&script, "%zu) ", i);
        add_exec(&script, &command);
        text_add(&script, " ;;\n");
    }
    text_add(&script, "esac\nexit 2\n");
    return text_take(&script);
}

static char *report_script(const struct collection *collection, const struct slurm_request *request)
{
    char *destination = string_format("%s/report", collection->folder);
    struct words command = {0};
    words_add_option(&command, request->program, "report");
    words_add_option(&command, "-o", destination);
    words_add_all(&command, &request->report_options);
    words_add_option(&command, "--", collection->folder);
    struct text script = {0};
    text_add(&script, "#!/bin/sh\n#SBATCH --job-name=umscope-report\n#SBATCH --nodes=1\n");
    add_exec(&script, &command);
    text_add(&script, "\n");
    free(destination);
    return text_take(&script);
}

/* sbatch expands % in this path, so any in the folder's name are doubled. */
static void begin_submission(struct slurm_job *job, const struct collection *collection,
                             const char *output_pattern)
{
    char *logs = collection_log_path(collection->folder, "");
    struct text output = {0};
    text_add(&output, "--output=");
    for (const char *at = logs; *at; at++)
        text_addf(&output, *at == '%' ? "%%%c" : "%c", *at);
    text_add(&output, output_pattern);
    words_add(&job->submission, "sbatch");
    words_add(&job->submission, "--parsable");
    words_add(&job->submission, output.data);
    text_free(&output);
    free(logs);
}

/* The last two words are what makes it this job, and the script. */
static void end_submission(struct slurm_job *job, const struct collection *collection,
                           const char *last_option)
{
    char *path = collection_log_path(collection->folder, job->script_name);
    char *operand = string_format("%s%s", path[0] == '-' ? "./" : "", path);
    words_add_option(&job->submission, last_option, operand);
    free(operand);
    free(path);
}

bool slurm_prepare(const struct collection *collection, const struct slurm_request *request,
                   struct slurm_jobs *jobs, struct error *error)
{
    *jobs =
        (struct slurm_jobs){.array.script_name = "slurm-collect.sh", .report.script_name = "slurm-report.sh"};
    if (!check_options(&request->sbatch, error) || !check_options(&request->report_sbatch, error))
        return false;
    if (strchr(collection->folder, '\\'))
        return error_set(error, "Slurm cannot write logs to a folder whose name has a backslash");

    char *range = string_format("--array=0-%zu", collection->subject_count - 1);
    jobs->array.script = array_script(collection, request);
    begin_submission(&jobs->array, collection, "slurm-%A_%a.out");
    words_add_all(&jobs->array.submission, &request->sbatch);
    end_submission(&jobs->array, collection, range);
    free(range);

    jobs->report.script = report_script(collection, request);
    begin_submission(&jobs->report, collection, "slurm-%j.out");
    for (size_t i = 0; i < request->sbatch.count; i++)
        if (!concerns_gpus(request->sbatch.items[i]))
            words_add(&jobs->report.submission, request->sbatch.items[i]);
    words_add_all(&jobs->report.submission, &request->report_sbatch);
    end_submission(&jobs->report, collection, "--dependency=afterany:ARRAY_JOB_ID");
    return true;
}

/* --parsable prints ID or ID;CLUSTER, and a site's plugins may print lines of their own around it. */
static char *find_job_id(const char *output)
{
    struct words lines = {0};
    words_add_pieces(&lines, output, '\n');
    char *id = NULL;
    for (size_t i = lines.count; i-- > 0 && !id;) {
        size_t digits = strspn(lines.items[i], "0123456789");
        if (digits > 0 && digits == strcspn(lines.items[i], ";"))
            id = string_slice(lines.items[i], digits);
    }
    words_free(&lines);
    return id;
}

static bool submit(struct slurm_job *job, struct error *error)
{
    struct process_result result = {0};
    int failure =
        process_run(&(struct process){.arguments = words_vector(&job->submission), .capture = true}, &result);
    if (failure)
        return error_set(error, "cannot run sbatch: %s",
                         failure == ENOENT ? "it is not on PATH" : strerror(failure));
    job->id = result.status == 0 ? find_job_id(result.output) : NULL;
    if (!job->id) {
        char *said = text_clean(result.output, 0);
        error_record(error, 0, "sbatch did not queue %s: %s", job->script_name, said);
        free(said);
    }
    free(result.output);
    return job->id != NULL;
}

bool slurm_submit(const struct collection *collection, struct slurm_jobs *jobs, struct error *error)
{
    if (!collection_write_log(collection->folder, jobs->array.script_name, jobs->array.script, error) ||
        !collection_write_log(collection->folder, jobs->report.script_name, jobs->report.script, error) ||
        !submit(&jobs->array, error))
        return false;
    char **dependency = &jobs->report.submission.items[jobs->report.submission.count - 2];
    free(*dependency);
    *dependency = string_format("--dependency=afterany:%s", jobs->array.id);
    return submit(&jobs->report, error);
}

void slurm_request_free(struct slurm_request *request)
{
    words_free(&request->task_options);
    words_free(&request->report_options);
    words_free(&request->sbatch);
    words_free(&request->report_sbatch);
}

static void job_free(struct slurm_job *job)
{
    free(job->script);
    free(job->id);
    words_free(&job->submission);
}

void slurm_jobs_free(struct slurm_jobs *jobs)
{
    job_free(&jobs->array);
    job_free(&jobs->report);
    *jobs = (struct slurm_jobs){0};
}
