#include "cli/collection.h"

#include "cli/console.h"
#include "cli/output.h"
#include "collect/collection/folder.h"
#include "collect/collection/slurm.h"
#include "os/interrupt.h"
#include "os/process.h"

#include <stdlib.h>
#include <string.h>

static void add_profiler_options(struct text *line, const struct profiler_wish *wish)
{
    if (wish->kind != ROUTE_AUTO)
        shell_add(line, WORDS("--with", ROUTE_NAMES[wish->kind]));
    if (wish->path)
        shell_add(line, WORDS("--profiler-path", wish->path));
}

static const char *baseline_of(const struct subject *subject)
{
    for (size_t i = 0; subject->is_benchmark && i < subject->variant_count; i++)
        if (strcmp(subject->variants[i].name, "explicit") == 0)
            return "explicit";
    return subject->variants[0].name;
}

/* `report` finds "explicit" by itself, and can be told one other baseline. */
static void add_baseline_option(struct text *line, const struct collection *collection)
{
    const char *baseline = baseline_of(&collection->subjects[0]);
    for (size_t i = 1; i < collection->subject_count; i++)
        if (strcmp(baseline_of(&collection->subjects[i]), baseline) != 0)
            return;
    if (strcmp(baseline, "explicit") != 0)
        shell_add(line, WORDS("--baseline", baseline));
}

/* A warning that begins with a run's file name is otherwise the same for every run, so it is said once. */
static void warn_once(struct words *said, const char *stem, const char *warning)
{
    const char *colon = string_starts(warning, stem) ? strchr(warning, ':') : NULL;
    const char *gist = colon ? colon : warning;
    if (words_contain(said, gist))
        return;
    words_add(said, gist);
    say("warning: %s", warning);
}

struct collecting {
    const struct collection *collection;
    struct chosen_profiler profiler;
    struct trial_schedule schedule;
    struct words warnings_said;
    size_t runs[TRIAL_OUTCOME_COUNT]; /* warm-ups left out */
    struct error error;
};

/* False if the folder cannot be written. */
static bool run_and_tell(struct collecting *collecting, size_t index, enum trial_outcome *outcome)
{
    const struct trial *trial = &collecting->schedule.trials[index];
    const struct subject *subject = trial->subject;
    char *stem = trial_stem(trial);
    char *step =
        string_format("run %zu of %zu: %s%s", index + 1, collecting->schedule.count, subject->point, stem);
    progress_step(step);
    progress_update((int64_t)index, (int64_t)collecting->schedule.count);
    struct trial_result result;
    bool writable =
        trial_run(collecting->collection, trial, &collecting->profiler, &result, &collecting->error);
    *outcome = result.outcome;
    if (writable && !interrupt_received()) {
        if (*outcome == TRIAL_FAILED)
            say("%s%s failed: %s (see %s/logs/%s.log)", subject->point, stem, result.reason, subject->folder,
                stem);
        else if (*outcome == TRIAL_UNSUPPORTED)
            say("%s%s skipped: %s", subject->point, stem, result.reason);
        else if (trial->repeat)
            for (size_t i = 0; i < result.recorded.warnings.count; i++)
                warn_once(&collecting->warnings_said, stem, result.recorded.warnings.items[i]);
    }
    trial_result_free(&result);
    free(step);
    free(stem);
    return writable;
}

/* After a run that fails the rest go on, but for a variant whose warm-up did: its runs count as that did. */
static bool run_schedule(struct collecting *collecting)
{
    const struct trial *trials = collecting->schedule.trials;
    enum trial_outcome *warmups = NULL; /* by the subject's variant */
    bool writable = true;
    for (size_t i = 0; i < collecting->schedule.count && writable && !interrupt_received(); i++) {
        const struct subject *subject = trials[i].subject;
        if (i == 0 || subject != trials[i - 1].subject) {
            writable =
                subject_begin(collecting->collection, subject, &collecting->profiler, &collecting->error);
            free(warmups);
            warmups = memory_zeroed(subject->variant_count, sizeof *warmups);
        }
        enum trial_outcome outcome = warmups[trials[i].variant - subject->variants];
        if (writable && outcome == TRIAL_SUCCEEDED)
            writable = run_and_tell(collecting, i, &outcome);
        if (!trials[i].repeat)
            warmups[trials[i].variant - subject->variants] = outcome;
        else if (!interrupt_received())
            collecting->runs[outcome]++;
    }
    free(warmups);
    return writable;
}

static int conclude(const struct collection *collection, const struct trial_schedule *schedule,
                    const size_t *runs)
{
    struct text counts = {0};
    text_addf(&counts, "%zu recorded", runs[TRIAL_SUCCEEDED]);
    if (schedule->done)
        text_addf(&counts, ", %zu already there (--fresh replaces them)", schedule->done);
    if (runs[TRIAL_UNSUPPORTED])
        text_addf(&counts, ", %zu skipped", runs[TRIAL_UNSUPPORTED]);
    if (runs[TRIAL_FAILED])
        text_addf(&counts, ", %zu failed or not tried after a failed warm-up", runs[TRIAL_FAILED]);
    say("%s: %s", collection->folder, counts.data);
    text_free(&counts);

    if (interrupt_received() || runs[TRIAL_FAILED]) {
        say("%sthe same command%s runs what is missing", interrupt_received() ? "interrupted; " : "",
            collection->fresh ? " without --fresh" : "");
        return interrupt_received() ? STATUS_SIGNALLED + interrupt_received() : STATUS_FAILED;
    }
    if (runs[TRIAL_SUCCEEDED] + schedule->done == 0)
        return refuse("this GPU can run none of the chosen variants");
    struct text command = {0};
    shell_add(&command, WORDS("umscope", "report", collection->folder, "-o", "out"));
    add_baseline_option(&command, collection);
    say("next: %s", command.data);
    text_free(&command);
    return STATUS_OK;
}

int collection_here(const struct collection *collection, const struct profiler_wish *wish)
{
    struct collecting here = {.collection = collection};
    if (!profiler_choose(wish, &here.profiler, &here.error))
        return refuse_error(NULL, &here.error);
    say("profiling with %s", here.profiler.description);
    bool ran =
        schedule_remaining(collection, &here.profiler, &here.schedule, &here.error) && run_schedule(&here);
    progress_step(NULL);
    int status = ran ? conclude(collection, &here.schedule, here.runs) : refuse_error(NULL, &here.error);
    free(here.schedule.trials);
    words_free(&here.warnings_said);
    profiler_free(&here.profiler);
    return status;
}

static void add_trial_line(struct text *out, const struct trial *trial, const struct profiler_wish *wish,
                           const char *extension)
{
    if (trial->repeat > 0) {
        char *stem = trial_stem(trial);
        char *output = string_format("%s/%s%s", trial->subject->folder, stem, extension);
        text_add(out, "umscope record");
        add_profiler_options(out, wish);
        shell_add(out, WORDS("-o", output, "--"));
        free(output);
        free(stem);
    }
    shell_add(out, words_vector(&trial->variant->command));
    text_add(out, trial->repeat > 0 ? "\n" : " # warm-up\n");
}

int collection_print(const struct collection *collection, const struct profiler_wish *wish)
{
    struct chosen_profiler profiler;
    struct error absent = {0};
    struct error error = {0};
    bool found = profiler_choose(wish, &profiler, &absent);
    if (!found) {
        say("this would not run here: %s", absent.message);
        profiler = (struct chosen_profiler){.kind = wish->kind == ROUTE_AUTO ? ROUTE_CUPTI : wish->kind};
    }
    struct trial_schedule schedule;
    struct text out = {0};
    bool usable = schedule_remaining(collection, found ? &profiler : NULL, &schedule, &error);
    for (size_t i = 0; i < schedule.count && usable; i++)
        add_trial_line(&out, &schedule.trials[i], wish, profiler_extension(&profiler));
    if (usable && schedule.done)
        say("runs already in %s, and left out: %zu", collection->folder, schedule.done);
    free(schedule.trials);
    profiler_free(&profiler);
    return usable ? print_text(&out) : refuse_error(NULL, &error);
}

static int print_jobs(const struct slurm_jobs *jobs)
{
    struct text out = {0};
    for (int i = 0; i < 2; i++) {
        const struct slurm_job *job = i ? &jobs->report : &jobs->array;
        text_addf(&out, "%s# logs/%s\n%s# submitted by\n", i ? "\n" : "", job->script_name, job->script.data);
        shell_add(&out, words_vector(&job->submission));
        text_add(&out, "\n");
    }
    return print_text(&out);
}

static int submit_jobs(const struct collection *collection, struct slurm_jobs *jobs)
{
    struct error error = {0};
    bool submitted = slurm_submit(collection, jobs, &error);
    if (jobs->array.id)
        say("job array %s is queued, tasks 0 to %zu; its output goes to %s/logs", jobs->array.id,
            collection->subject_count - 1, collection->folder);
    if (!submitted)
        return refuse_error(NULL, &error);
    say("job %s will then write %s/report/index.html", jobs->report.id, collection->folder);
    struct text ids = {0};
    text_addf(&ids, "%s %s\n", jobs->array.id, jobs->report.id);
    return print_text(&ids);
}

static void add_values(struct words *words, const struct arguments *arguments, const char *option)
{
    for (size_t i = 0; option_text_at(arguments, option, i); i++)
        words_add(words, option_text_at(arguments, option, i));
}

int collection_on_slurm(const struct arguments *arguments, const struct collection *collection,
                        const struct profiler_wish *wish)
{
    char *self = program_self();
    struct slurm_request request = {.program = self ? self : "umscope"};
    add_profiler_options(&request.task_options, wish);
    add_baseline_option(&request.report_options, collection);
    add_values(&request.sbatch, arguments, "sbatch");
    add_values(&request.report_sbatch, arguments, "report-sbatch");

    /*
     * The schedule is drawn up only so that a changed program is refused now, not after a wait in the queue.
     */
    struct trial_schedule schedule;
    struct slurm_jobs jobs = {0};
    struct error error = {0};
    int status = STATUS_OK;
    if (!schedule_remaining(collection, NULL, &schedule, &error) ||
        !slurm_prepare(collection, &request, &jobs, &error))
        status = refuse_error(NULL, &error);
    else
        status = option_given(arguments, "dry-run") ? print_jobs(&jobs) : submit_jobs(collection, &jobs);
    free(schedule.trials);
    slurm_jobs_free(&jobs);
    slurm_request_free(&request);
    free(self);
    return status;
}
