#include "collect/collection/slurm.h"

#include "collect/collection/folder.h"
#include "os/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* --tres-per-task=gres/gpu:1 and --tres-bind=gres/gpu:closest name GPUs only in their value. */
static bool is_gpu_tres(const char *option, const char *name)
{
    return string_starts(option, name) && strstr(option, "gres/gpu");
}

/* --gres, --gpus, --gpu-bind, --cpus-per-gpu, --mem-per-gpu and the like. */
static bool concerns_gpus(const char *option)
{
    const char *gpu = strstr(option, "gpu");
    return string_starts(option, "--gres") || is_gpu_tres(option, "--tres-") ||
           (gpu && gpu < option + strcspn(option, "="));
}

/* Only another --gres overrides the script's, so beside any other request the default must be left out. */
static bool asks_for_gpus(const struct words *options)
{
    if (getenv("SBATCH_GPUS") || getenv("SBATCH_GPUS_PER_NODE") || getenv("SBATCH_GPUS_PER_TASK"))
        return true;
    for (size_t i = 0; i < options->count; i++)
        if (string_starts_any(options->items[i], ANY_OF("--gres=", "--gpus")) ||
            is_gpu_tres(options->items[i], "--tres-per-task="))
            return true;
    return false;
}

static bool check_options(const struct words *options, struct error *error)
{
    static const char *const OURS[] = {"--array", "--wrap", "--chdir", "--test-only"};
    for (size_t i = 0; i < options->count; i++) {
        const char *option = options->items[i];
        if (!string_starts(option, "--") || !option[2] || strcspn(option, " ") < strcspn(option, "="))
            return error_set(error, "give sbatch options one at a time, as --name=value, not '%s'", option);
        /* sbatch picks a cluster for each job, and a dependency does not reach from one to another. */
        if (string_starts(option, "--clusters=") &&
            (strchr(option, ',') || strcmp(option, "--clusters=all") == 0))
            return error_set(error, "name one cluster, not '%s': both jobs must go to the same one", option);
        for (size_t j = 0; j < COUNT_OF(OURS); j++)
            if (string_starts(option, OURS[j]))
                return error_set(error, "sbatch's %s cannot be used with 'umscope collect'", OURS[j]);
    }
    return true;
}

static void add_options(struct text *script, const struct text *options)
{
    if (options->length)
        text_join(script, " ", options->data);
}

/* Defaults are #SBATCH lines because the command line and SBATCH_ variables both override those. */
static void write_array_script(struct text *script, const struct collection *collection,
                               const struct slurm_request *request)
{
    text_add(script, "#!/bin/sh\n#SBATCH --job-name=umscope-collect\n#SBATCH --nodes=1\n");
    if (!asks_for_gpus(&request->sbatch))
        text_add(script, "#SBATCH --gres=gpu:1\n");
    text_add(script, "case $SLURM_ARRAY_TASK_ID in\n");
    for (size_t i = 0; i < collection->subject_count; i++) {
        text_addf(script, "%zu) exec", i);
        shell_add(script, WORDS(request->program, "collect", "-o", collection->subjects[i].folder));
        text_addf(script, " --repeats %d --warmups %d", collection->repeats, collection->warmups);
        if (collection->timeout_ns)
            text_addf(script, " --timeout %lldns", (long long)collection->timeout_ns);
        text_add(script, collection->fresh ? " --fresh" : "");
        add_options(script, &request->task_options);
        add_options(script, &collection->subjects[i].selection);
        text_add(script, " ;;\n");
    }
    text_add(script, "esac\nexit 2\n");
}

static void write_report_script(struct text *script, const char *folder, const struct slurm_request *request)
{
    char *destination = string_format("%s/report", folder);
    text_add(script, "#!/bin/sh\n#SBATCH --job-name=umscope-report\n#SBATCH --nodes=1\nexec");
    shell_add(script, WORDS(request->program, "report", "-o", destination));
    add_options(script, &request->report_options);
    shell_add(script, WORDS("--", folder));
    text_add(script, "\n");
    free(destination);
}

/* sbatch expands % in this path, so any in the folder's name are doubled. */
static void begin_submission(struct slurm_job *job, const char *folder, const char *output_pattern)
{
    char *escaped = string_escaped(folder, "%", '%');
    words_add_all(&job->submission, WORDS("sbatch", "--parsable"));
    words_addf(&job->submission, "--output=%s/logs/%s", escaped, output_pattern);
    free(escaped);
}

static void end_submission(struct slurm_job *job, const char *folder)
{
    words_addf(&job->submission, "%s%s/logs/%s", folder[0] == '-' ? "./" : "", folder, job->script_name);
}

bool slurm_prepare(const struct collection *collection, const struct slurm_request *request,
                   struct slurm_jobs *jobs, struct error *error)
{
    const char *folder = collection->folder;
    *jobs =
        (struct slurm_jobs){.array.script_name = "slurm-collect.sh", .report.script_name = "slurm-report.sh"};
    if (!check_options(&request->sbatch, error) || !check_options(&request->report_sbatch, error))
        return false;
    if (strchr(folder, '\\'))
        return error_set(error, "Slurm cannot write logs to a folder whose name has a backslash");

    write_array_script(&jobs->array.script, collection, request);
    begin_submission(&jobs->array, folder, "slurm-%A_%a.out");
    words_add_all(&jobs->array.submission, words_vector(&request->sbatch));
    words_addf(&jobs->array.submission, "--array=0-%zu", collection->subject_count - 1);
    end_submission(&jobs->array, folder);

    write_report_script(&jobs->report.script, folder, request);
    begin_submission(&jobs->report, folder, "slurm-%j.out");
    for (size_t i = 0; i < request->sbatch.count; i++)
        if (!concerns_gpus(request->sbatch.items[i]))
            words_add(&jobs->report.submission, request->sbatch.items[i]);
    words_add_all(&jobs->report.submission, words_vector(&request->report_sbatch));
    words_add(&jobs->report.submission, "--dependency=afterany:ARRAY_JOB_ID");
    end_submission(&jobs->report, folder);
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
    if (!collection_write_log(collection->folder, jobs->array.script_name, jobs->array.script.data, error) ||
        !collection_write_log(collection->folder, jobs->report.script_name, jobs->report.script.data,
                              error) ||
        !submit(&jobs->array, error))
        return false;
    char **dependency = &jobs->report.submission.items[jobs->report.submission.count - 2];
    free(*dependency);
    *dependency = string_format("--dependency=afterany:%s", jobs->array.id);
    return submit(&jobs->report, error);
}

void slurm_request_free(struct slurm_request *request)
{
    text_free(&request->task_options);
    text_free(&request->report_options);
    words_free(&request->sbatch);
    words_free(&request->report_sbatch);
}

static void job_free(struct slurm_job *job)
{
    text_free(&job->script);
    free(job->id);
    words_free(&job->submission);
}

void slurm_jobs_free(struct slurm_jobs *jobs)
{
    job_free(&jobs->array);
    job_free(&jobs->report);
    *jobs = (struct slurm_jobs){0};
}
