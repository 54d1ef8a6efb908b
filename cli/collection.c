#include "cli/collection.h"

#include "cli/console.h"
#include "cli/output.h"
#include "collect/collection/runner.h"
#include "collect/collection/slurm.h"
#include "os/files.h"
#include "os/interrupt.h"
#include "os/process.h"

#include <stdlib.h>
#include <string.h>

enum {
    SIGNALLED = 128
};

static void add_profiler_options(struct words *words, const struct profiler_wish *wish)
{
    if (wish->kind != ROUTE_AUTO)
        words_add_option(words, "--with", ROUTE_NAMES[wish->kind]);
    if (wish->path)
        words_add_option(words, "--profiler-path", wish->path);
}

static const char *baseline_of(const struct subject *subject)
{
    for (size_t i = 0; subject->is_benchmark && i < subject->variant_count; i++)
        if (strcmp(subject->variants[i].name, "explicit") == 0)
            return "explicit";
    return subject->variants[0].name;
}

/* `report` finds "explicit" by itself, and can be told one other baseline. */
static void add_baseline_option(struct words *words, const struct collection *collection)
{
    const char *baseline = baseline_of(&collection->subjects[0]);
    for (size_t i = 1; i < collection->subject_count; i++)
        if (strcmp(baseline_of(&collection->subjects[i]), baseline) != 0)
            return;
    if (strcmp(baseline, "explicit") != 0)
        words_add_option(words, "--baseline", baseline);
}

static void show_start(void *context, const char *title, size_t index, size_t count)
{
    (void)context;
    char *trial = string_format("run %zu of %zu: %s", index + 1, count, title);
    progress_step(trial);
    progress_update((int64_t)index, (int64_t)count);
    free(trial);
}

/* A warning that begins with a run's file name is otherwise the same for every run, so it is said once. */
static void warn_once(struct words *said, const char *title, const char *warning)
{
    const char *stem = path_base(title);
    const char *colon = strncmp(warning, stem, strlen(stem)) == 0 ? strchr(warning, ':') : NULL;
    const char *gist = colon ? colon : warning;
    if (words_contain(said, gist))
        return;
    words_add(said, gist);
    say("warning: %s", warning);
}

static void show_end(void *said, const struct trial_report *report)
{
    if (report->outcome == TRIAL_FAILED)
        say("%s failed: %s (see %s)", report->title, report->reason, report->log);
    else if (report->outcome == TRIAL_UNSUPPORTED)
        say("%s skipped: %s", report->title, report->reason);
    else if (!report->is_warmup)
        for (size_t i = 0; i < report->warnings->count; i++)
            warn_once(said, report->title, report->warnings->items[i]);
}

static void suggest_report(const struct collection *collection)
{
    struct words command = {0};
    words_add_option(&command, "umscope", "report");
    words_add(&command, collection->folder);
    words_add_option(&command, "-o", "out");
    add_baseline_option(&command, collection);
    char *line = words_quote(&command);
    say("next: %s", line);
    free(line);
    words_free(&command);
}

static int conclude(const struct collection *collection, const struct trial_schedule *schedule,
                    const struct collection_tally *tally)
{
    const size_t *runs = tally->runs;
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
        return interrupt_received() ? SIGNALLED + interrupt_received() : STATUS_FAILED;
    }
    if (runs[TRIAL_SUCCEEDED] + schedule->done == 0)
        return refuse("this GPU can run none of the chosen variants");
    suggest_report(collection);
    return STATUS_OK;
}

int collection_here(const struct collection *collection, const struct profiler_wish *wish)
{
    struct chosen_profiler profiler;
    struct error error = {0};
    if (!profiler_choose(wish, &profiler, &error))
        return refuse_error(NULL, &error);
    say("profiling with %s", profiler.description);

    struct words said = {0};
    struct collection_observer observer = {.starting = show_start, .finished = show_end, .context = &said};
    struct trial_schedule schedule;
    struct collection_tally tally;
    bool ran = schedule_remaining(collection, &profiler, &schedule, &error) &&
               collection_run(collection, &schedule, &profiler, &observer, &tally, &error);
    progress_step(NULL);
    int status = ran ? conclude(collection, &schedule, &tally) : refuse_error(NULL, &error);
    free(schedule.trials);
    words_free(&said);
    profiler_free(&profiler);
    return status;
}

static void add_trial_line(struct text *out, const struct trial *trial, const struct profiler_wish *wish,
                           const char *extension)
{
    struct words command = {0};
    if (trial->repeat > 0) {
        char *stem = trial_stem(trial);
        char *output = string_format("%s/%s%s", trial->subject->folder, stem, extension);
        words_add_option(&command, "umscope", "record");
        add_profiler_options(&command, wish);
        words_add_option(&command, "-o", output);
        words_add(&command, "--");
        free(output);
        free(stem);
    }
    words_add_all(&command, &trial->variant->command);
    char *line = words_quote(&command);
    text_addf(out, "%s%s\n", line, trial->repeat > 0 ? "" : " # warm-up");
    free(line);
    words_free(&command);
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

static void add_job(struct text *out, const struct slurm_job *job)
{
    char *submission = words_quote(&job->submission);
    text_addf(out, "%s# logs/%s\n%s# submitted by\n%s\n", out->length ? "\n" : "", job->script_name,
              job->script, submission);
    free(submission);
}

static int print_jobs(const struct slurm_jobs *jobs)
{
    struct text out = {0};
    add_job(&out, &jobs->array);
    add_job(&out, &jobs->report);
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
