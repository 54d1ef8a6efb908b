#include "collect/collection/runner.h"

#include "collect/record.h"
#include "os/interrupt.h"
#include "os/staging.h"
#include "trace/error.h"
#include "trace/text.h"
#include "trace/units.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    BENCHMARK_UNSUPPORTED = 3 /* Status::Unsupported in collect/benchmarks/support/failure.h */
};

struct attempt {
    const struct trial *trial;
    char *stem;
    char *title; /* the stem, after the point */
    time_t started;
    struct staging staging;
    struct record_result result;
    enum trial_outcome outcome;
    char *reason;
};

static void judge(struct attempt *attempt, bool recorded, const struct error *record_error,
                  int64_t timeout_ns)
{
    int status = attempt->result.status;
    if (attempt->result.stopped) {
        attempt->outcome = TRIAL_FAILED;
        attempt->reason = string_format("stopped at the --timeout of %s", format_time(timeout_ns).text);
        return;
    }
    if (status == 0) {
        attempt->outcome = recorded ? TRIAL_SUCCEEDED : TRIAL_FAILED;
        attempt->reason = recorded ? NULL : string_copy(record_error->message);
        return;
    }
    char *said = record_last_words(&attempt->result);
    bool unsupported = attempt->trial->subject->is_benchmark && status == BENCHMARK_UNSUPPORTED;
    attempt->outcome = unsupported ? TRIAL_UNSUPPORTED : TRIAL_FAILED;
    attempt->reason = unsupported ? string_copy(said)
                                  : string_format("exit status %d%s%s", status, *said ? ": " : "", said);
    free(said);
}

static char *log_of(const struct attempt *attempt)
{
    char when[32];
    struct tm parts;
    (void)strftime(when, sizeof when, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&attempt->started, &parts));
    char *command = words_quote(&attempt->trial->variant->command);
    struct text log = {0};
    text_addf(&log, LOG_COMMAND "%s\n# started: %s\n", command, when);
    if (attempt->reason)
        text_addf(&log, LOG_NOT_KEPT "%s\n", attempt->reason);
    for (size_t i = 0; i < attempt->result.warnings.count; i++)
        text_addf(&log, "# warning: %s\n", attempt->result.warnings.items[i]);
    text_add(&log, attempt->result.output ? attempt->result.output : "");
    free(command);
    return text_take(&log);
}

static bool keep(const char *folder, struct attempt *attempt, const struct collection_observer *observer,
                 struct error *error)
{
    char *log_name = string_format("%s.log", attempt->stem);
    char *log_path = collection_log_path(folder, log_name);
    char *log = log_of(attempt);
    char *obstacle = NULL;
    bool succeeded = attempt->outcome == TRIAL_SUCCEEDED;
    bool is_warmup = attempt->trial->repeat == 0;
    bool kept = true;
    if (succeeded && is_warmup)
        (void)remove(log_path); /* an earlier failure's */
    else
        kept = collection_write_log(folder, log_name, log, error);
    int failure = kept && succeeded && !is_warmup ? staging_publish(&attempt->staging, &obstacle) : 0;
    if (failure)
        kept = error_set(error, "cannot write %s: %s", obstacle ? obstacle : folder, strerror(failure));
    if (kept)
        observer->finished(observer->context,
                           &(struct trial_report){attempt->title, is_warmup, attempt->outcome,
                                                  attempt->reason, log_path, &attempt->result.warnings});
    free(obstacle);
    free(log);
    free(log_path);
    free(log_name);
    return kept;
}

/* The profiler writes into a hidden folder, which is published only if the program succeeded. */
static bool run_attempt(const struct collection *collection, const struct chosen_profiler *profiler,
                        struct attempt *attempt, const struct collection_observer *observer,
                        struct error *error)
{
    const char *folder = attempt->trial->subject->folder;
    int failure = staging_begin(&attempt->staging, folder);
    if (failure)
        return error_set(error, "cannot write in %s: %s", folder, strerror(failure));
    char *output =
        string_format("%s/%s%s", attempt->staging.folder, attempt->stem, profiler_extension(profiler));
    struct record_request request = {.arguments = words_vector(&attempt->trial->variant->command),
                                     .output = output,
                                     .unattended = true,
                                     .timeout_ns = collection->timeout_ns};
    struct error record_error = {0};
    bool recorded = record_program(profiler, &request, &attempt->result, &record_error);
    free(output);
    judge(attempt, recorded, &record_error, collection->timeout_ns);
    return interrupt_received() || keep(folder, attempt, observer, error);
}

static void attempt_free(struct attempt *attempt)
{
    staging_end(&attempt->staging);
    record_result_free(&attempt->result);
    free(attempt->reason);
    free(attempt->stem);
    free(attempt->title);
}

/* The outcome of a warm-up of this variant that did not succeed, among the steps before `index`. */
static enum trial_outcome warmup_outcome(const struct trial_schedule *schedule,
                                         const enum trial_outcome *outcomes, size_t index)
{
    const struct trial *trial = &schedule->trials[index];
    for (size_t i = index; i-- > 0 && schedule->trials[i].subject == trial->subject;)
        if (schedule->trials[i].variant == trial->variant && schedule->trials[i].repeat == 0)
            return outcomes[i];
    return TRIAL_SUCCEEDED;
}

bool collection_run(const struct collection *collection, const struct trial_schedule *schedule,
                    const struct chosen_profiler *profiler, const struct collection_observer *observer,
                    struct collection_tally *tally, struct error *error)
{
    *tally = (struct collection_tally){0};
    enum trial_outcome *outcomes = memory_zeroed(schedule->count + 1, sizeof *outcomes);
    bool writable = true;
    for (size_t i = 0; i < schedule->count && writable && !interrupt_received(); i++) {
        const struct trial *trial = &schedule->trials[i];
        if (i == 0 || trial->subject != schedule->trials[i - 1].subject)
            writable = subject_begin(collection, trial->subject, profiler, error);
        outcomes[i] = warmup_outcome(schedule, outcomes, i);
        if (writable && outcomes[i] == TRIAL_SUCCEEDED) {
            struct attempt attempt = {.trial = trial, .stem = trial_stem(trial), .started = time(NULL)};
            attempt.title = string_format("%s%s", trial->subject->point, attempt.stem);
            observer->starting(observer->context, attempt.title, i, schedule->count);
            writable = run_attempt(collection, profiler, &attempt, observer, error);
            outcomes[i] = attempt.outcome;
            attempt_free(&attempt);
        }
        if (writable && trial->repeat > 0 && !interrupt_received())
            tally->runs[outcomes[i]]++;
    }
    free(outcomes);
    return writable;
}
