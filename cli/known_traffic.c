#include "cli/known_traffic.h"

#include "analyze/analysis.h"
#include "cli/console.h"
#include "cli/publish.h"
#include "collect/collection/catalog.h"
#include "os/files.h"
#include "os/interrupt.h"
#include "parse/read.h"

#include <stdlib.h>
#include <string.h>

#define ARRAY_BYTES (8 * MIB)
#define TIMEOUT_NS (120 * SECOND)

enum {
    /* The tree rule, for a sweep in order, with pages of 4 KiB and of 64 KiB alike. */
    SWEEP_FAULTS = 6 * (ARRAY_BYTES / (2 * MIB)),
    LONGEST_TROUBLE = 400
};

enum observable {
    SEEN_KERNELS = 1,
    SEEN_COPIED_UP,
    SEEN_COPIED_BACK,
    SEEN_MIGRATED_UP,
    SEEN_MIGRATED_BACK,
    SEEN_GPU_FAULTED,
    SEEN_CPU_FAULTS,
    SEEN_MOVING_FAULTS,
    SEEN_PREDICTED_FAULTS,
    SEEN_PREFETCHED_BACK,
    SEEN_LEDGER_CLOSES,
    SEEN_UNEXPLAINED_UP,
    SEEN_RANGE,
    SEEN_WHOLE,
    SEEN_SITES,
    SEEN_PREFETCH_CALLS,
    SEEN_READ_MOSTLY,
};

/* Where an answer is known. */
enum precondition {
    ANYWHERE,
    WITH_PAGING,
    WITHOUT_ATS, /* a coherent link lets either side use the other's memory where it is */
    IN_RECORDER, /* the vendor's tools keep no call's arguments */
};

struct observation {
    const char *key, *title;
    enum column_type type;
    int64_t value;
};

struct known_answer {
    enum observable what;
    int64_t value;
    enum precondition where;
};

/* The CPU fills one array, a kernel updates it (micro3) or reads it (micro2), and the CPU reads it. */
static const struct known_program {
    const char *benchmark, *variant;
    bool managed;
    enum precondition where;
    struct known_answer answers[12]; /* ends in {0} */
} PROGRAMS[] = {
    {"micro3_gpu_writes",
     "explicit",
     false,
     ANYWHERE,
     {{SEEN_KERNELS, 1, ANYWHERE},
      {SEEN_COPIED_UP, ARRAY_BYTES, ANYWHERE},
      {SEEN_COPIED_BACK, ARRAY_BYTES, ANYWHERE},
      {SEEN_RANGE, true, ANYWHERE},
      {SEEN_SITES, true, IN_RECORDER},
      {SEEN_WHOLE, true, ANYWHERE}}},
    {"micro3_gpu_writes",
     "zerocopy",
     false,
     ANYWHERE,
     {{SEEN_KERNELS, 1, ANYWHERE},
      {SEEN_COPIED_UP, 0, ANYWHERE},
      {SEEN_COPIED_BACK, 0, ANYWHERE},
      {SEEN_SITES, true, IN_RECORDER},
      {SEEN_WHOLE, true, ANYWHERE}}},
    {"micro3_gpu_writes",
     "managed",
     true,
     ANYWHERE,
     {{SEEN_MIGRATED_UP, ARRAY_BYTES, WITHOUT_ATS},
      {SEEN_MIGRATED_BACK, ARRAY_BYTES, WITHOUT_ATS},
      {SEEN_GPU_FAULTED, true, WITH_PAGING},
      {SEEN_CPU_FAULTS, 2 * SWEEP_FAULTS, WITH_PAGING},
      {SEEN_MOVING_FAULTS, SWEEP_FAULTS, WITH_PAGING},
      {SEEN_PREDICTED_FAULTS, SWEEP_FAULTS, WITH_PAGING},
      {SEEN_LEDGER_CLOSES, true, ANYWHERE},
      {SEEN_UNEXPLAINED_UP, 0, WITH_PAGING},
      {SEEN_SITES, true, IN_RECORDER},
      {SEEN_WHOLE, true, ANYWHERE}}},
    {"micro3_gpu_writes",
     "prefetch",
     true,
     WITH_PAGING,
     {{SEEN_MIGRATED_UP, ARRAY_BYTES, ANYWHERE},
      {SEEN_PREFETCHED_BACK, ARRAY_BYTES, ANYWHERE},
      {SEEN_GPU_FAULTED, false, ANYWHERE},
      {SEEN_MOVING_FAULTS, 0, ANYWHERE},
      {SEEN_LEDGER_CLOSES, true, ANYWHERE},
      {SEEN_UNEXPLAINED_UP, 0, WITH_PAGING},
      {SEEN_PREFETCH_CALLS, 2 * ARRAY_BYTES, IN_RECORDER},
      {SEEN_WHOLE, true, ANYWHERE}}},
    {"micro2_gpu_reads",
     "advise",
     true,
     WITH_PAGING,
     {{SEEN_MIGRATED_UP, ARRAY_BYTES, WITHOUT_ATS},
      {SEEN_MIGRATED_BACK, 0, ANYWHERE},
      {SEEN_READ_MOSTLY, ARRAY_BYTES, IN_RECORDER},
      {SEEN_WHOLE, true, ANYWHERE}}},
};

struct examination {
    const struct machine *machine;
    const struct known_traffic_request *request;
    struct known_traffic *result;
    const char *folder;
    const struct chosen_profiler *profiler;
    const struct known_program *program;
};

static int64_t hinted_bytes(const struct run *run, enum action_kind kind, enum memory_advice advice)
{
    size_t count;
    const struct code_action *calls = code_actions(run, kind, &count);
    int64_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += calls[i].advice == advice && known(calls[i].bytes) ? calls[i].bytes : 0;
    return run->code.hints_recorded ? bytes : UNKNOWN;
}

static bool array_has_site(const struct run *run)
{
    for (const struct event *event = run->events; event < run->events + run->event_count; event++)
        if (event->kind == EVENT_ALLOCATE && event->bytes == ARRAY_BYTES)
            return code_allocation(run, event).place.function != NAME_NONE;
    return false;
}

static struct observation observe(const struct run *run, const struct ledger *ledger, enum observable what)
{
    int64_t fault_groups = run_tally(run, KIND(EVENT_GPU_FAULT)).count;
    const struct observation seen[] = {
        [SEEN_KERNELS] = {"kernel_count", "Kernel launches", COLUMN_COUNT,
                          run_tally(run, KIND(EVENT_KERNEL)).count},
        [SEEN_COPIED_UP] = {"copy_htod_bytes", "Copied to the GPU", COLUMN_BYTES,
                            run_tally(run, KIND(EVENT_COPY_HTOD)).bytes},
        [SEEN_COPIED_BACK] = {"copy_dtoh_bytes", "Copied to the CPU", COLUMN_BYTES,
                              run_tally(run, KIND(EVENT_COPY_DTOH)).bytes},
        [SEEN_MIGRATED_UP] = {"um_htod_bytes", "Migrated to the GPU", COLUMN_BYTES,
                              run_tally(run, KIND(EVENT_UM_HTOD)).bytes},
        [SEEN_MIGRATED_BACK] = {"um_dtoh_bytes", "Migrated to the CPU", COLUMN_BYTES,
                                run_tally(run, KIND(EVENT_UM_DTOH)).bytes},
        [SEEN_GPU_FAULTED] = {"gpu_faulted", "The GPU faulted", COLUMN_FLAG,
                              known(fault_groups) ? fault_groups > 0 : UNKNOWN},
        [SEEN_CPU_FAULTS] = {"cpu_faults", "CPU faults", COLUMN_COUNT, ledger->cpu_faults},
        [SEEN_MOVING_FAULTS] = {"faults_moving_data", "CPU faults that moved data", COLUMN_COUNT,
                                ledger->faults_moving_data},
        [SEEN_PREDICTED_FAULTS] = {"faults_as_predicted", "CPU faults as predicted", COLUMN_COUNT,
                                   ledger->faults_as_predicted},
        [SEEN_PREFETCHED_BACK] = {"user_prefetch_bytes", "Prefetched to the CPU", COLUMN_BYTES,
                                  ledger->to_cpu.by_cause[CAUSE_USER]},
        [SEEN_LEDGER_CLOSES] = {"ledger_closes", "The ledger closes", COLUMN_FLAG,
                                ledger->verdict == VERDICT_EXACT || ledger->verdict == VERDICT_EXPLAINED},
        [SEEN_UNEXPLAINED_UP] = {"unexplained_htod_bytes", "Unexplained, to the GPU", COLUMN_BYTES,
                                 ledger->to_gpu.by_cause[CAUSE_UNKNOWN]},
        [SEEN_RANGE] = {"range_found", "Its NVTX range is there", COLUMN_FLAG,
                        names_find(&run->names, "umscope:measured") != NAME_NONE},
        [SEEN_WHOLE] = {"whole", "No record was lost", COLUMN_FLAG, !notes_loss(&run->notes)},
        [SEEN_SITES] = {"site_found", "Its array has a call site", COLUMN_FLAG, array_has_site(run)},
        [SEEN_PREFETCH_CALLS] = {"prefetch_call_bytes", "Given to prefetch calls", COLUMN_BYTES,
                                 hinted_bytes(run, ACTION_PREFETCH, MEMORY_ADVICE_NONE)},
        [SEEN_READ_MOSTLY] = {"read_mostly_bytes", "Advised as read-mostly", COLUMN_BYTES,
                              hinted_bytes(run, ACTION_ADVISE, SET_READ_MOSTLY)},
    };
    return seen[what];
}

static void leave_out(struct known_traffic *result, const char *sentence)
{
    if (!words_contain(&result->left_out, sentence))
        words_add(&result->left_out, sentence);
}

static bool holds(const struct examination *exam, enum precondition where, bool of_program)
{
    const struct surveyed_gpu *gpu = exam->machine->survey.gpus;
    if (where == IN_RECORDER)
        return exam->profiler->kind == ROUTE_CUPTI;
    if (where == WITH_PAGING && !gpu->demand_paging)
        leave_out(exam->result,
                  "Counts of faults, prefetching and advice: this GPU does not page on demand.");
    else if (where != ANYWHERE && !of_program && gpu->host_page_tables)
        leave_out(exam->result,
                  "What moves without a prefetch: with ATS, the driver may use memory where it is.");
    else
        return true;
    return false;
}

static void add_value(struct table *table, enum column_type type, int64_t value)
{
    table_integer(table, value);
    if (!known(value))
        table_unknown(table);
    else if (type == COLUMN_FLAG)
        table_text(table, value ? "yes" : "no");
    else /* exact, since a difference of one page must show */
        table_textf(table, "%s%s", format_count(value).text, type == COLUMN_BYTES ? " B" : "");
}

static void add_check(const struct examination *exam, int64_t expected, struct observation found)
{
    struct known_traffic *result = exam->result;
    bool passed = found.value == expected;
    table_text(result->checks, ROUTE_NAMES[exam->profiler->kind]);
    table_text(result->checks, exam->program->variant);
    table_text(result->checks, found.key);
    table_text(result->checks, found.title);
    add_value(result->checks, found.type, expected);
    add_value(result->checks, found.type, found.value);
    table_integer(result->checks, passed);
    table_text(result->checks, passed ? "ok" : "FAILED");
    *(passed ? &result->passed : &result->failed) += 1;
}

static void add_trouble(const struct examination *exam, const char *trouble)
{
    char *clean = text_clean(trouble, LONGEST_TROUBLE);
    words_addf(&exam->result->troubles, "%s, %s: %s", ROUTE_NAMES[exam->profiler->kind],
               exam->program->variant, clean);
    free(clean);
}

static bool check_profile(const struct examination *exam, const char *path, struct error *error)
{
    struct sink sink = {.keep = KINDS_ALL};
    bool read = read_profile(path, &(struct read_options){0}, &sink, error);
    if (read) {
        const struct run *run = sink.runs[0];
        struct analysis *analysis = analysis_make(run, ANALYSIS_LEDGER, &ANALYSIS_DEFAULTS);
        for (const struct known_answer *answer = exam->program->answers; answer->what; answer++)
            if (holds(exam, answer->where, false))
                add_check(exam, answer->value, observe(run, analysis->ledger, answer->what));
        if (notes_loss(&run->notes))
            add_trouble(exam, notes_loss(&run->notes)->message);
        exam->result->managed_checked |= exam->program->managed;
        analysis_free(analysis);
    }
    sink_free(&sink);
    return read;
}

/* Of nvprof's two files, only the database has causes. */
static const char *richest(const struct words *files)
{
    for (size_t i = 0; i < files->count; i++)
        if (path_ends_with(files->items[i], ".nvvp"))
            return files->items[i];
    return files->items[0];
}

static void examine_program(const struct examination *exam, const struct catalog_entry *benchmark)
{
    const char *variant = exam->program->variant;
    char *words = string_format("%lld", (long long)(ARRAY_BYTES / sizeof(uint32_t)));
    char *output = string_format("%s/%s-%s%s", exam->folder, ROUTE_NAMES[exam->profiler->kind], variant,
                                 profiler_extension(exam->profiler));
    struct record_request request = {.arguments =
                                         WORDS(benchmark->path, "--variant", variant, "--size", words),
                                     .output = output,
                                     .unattended = true,
                                     .timeout_ns = TIMEOUT_NS,
                                     .guard = &RECORDING_GUARD};
    struct record_result recorded;
    struct error error = {0};
    progress_step("Recording programs of known traffic");
    bool written = record_program(exam->profiler, &request, &recorded, &error);
    char *said = record_last_words(&recorded);
    if (recorded.status && !recorded.stopped) {
        error = (struct error){0};
        error_record(&error, 0, "the program failed with status %d: %s", recorded.status, said);
    }
    if (!written || recorded.status || !check_profile(exam, richest(&recorded.files), &error)) {
        add_check(exam, true,
                  (struct observation){"recorded", "It was recorded and read", COLUMN_FLAG, false});
        add_trouble(exam, error.message);
    }
    for (size_t i = 0; i < recorded.warnings.count; i++)
        add_trouble(exam, recorded.warnings.items[i]);
    record_result_free(&recorded);
    free(said);
    free(output);
    free(words);
}

static const char *why_no_managed(const struct examination *exam, const struct catalog_entry *benchmark)
{
    const struct gpu_survey *survey = &exam->machine->survey;
    if (!words_contain(&benchmark->variants, exam->program->variant))
        return "Every check of managed memory: the benchmarks were built with MANAGED=0.";
    if (exam->request->no_managed)
        return "Every check of managed memory, as --no-managed asks.";
    if (survey->blind)
        return "Every check of managed memory: a static umscope cannot ask what the GPU does with it.";
    if (!survey->gpus->managed || survey->gpus->integrated || survey->wsl)
        return "Every check of managed memory: no migration can be seen on this machine.";
    return NULL;
}

static void examine_profiler(struct examination *exam, const struct catalog *catalog)
{
    for (size_t i = 0; i < COUNT_OF(PROGRAMS) && !interrupt_received(); i++) {
        exam->program = &PROGRAMS[i];
        const struct catalog_entry *benchmark = catalog->entries;
        while (strcmp(benchmark->name, exam->program->benchmark) != 0)
            benchmark++;
        const char *reason = exam->program->managed ? why_no_managed(exam, benchmark) : NULL;
        if (reason)
            leave_out(exam->result, reason);
        else if (holds(exam, exam->program->where, true))
            examine_program(exam, benchmark);
    }
}

bool known_traffic_check(const struct machine *machine, const struct known_traffic_request *request,
                         struct known_traffic *result, struct error *error)
{
    static const struct column COLUMNS[] = {
        {"profiler", "Profiler", COLUMN_TEXT}, {"program", "Program", COLUMN_TEXT},
        {"check", NULL, COLUMN_TEXT},          {NULL, "Check", COLUMN_TEXT},
        {"expected", NULL, COLUMN_COUNT},      {NULL, "Expected", COLUMN_TEXT},
        {"found", NULL, COLUMN_COUNT},         {NULL, "Found", COLUMN_TEXT},
        {"passed", NULL, COLUMN_FLAG},         {NULL, "Result", COLUMN_TEXT},
    };
    struct words names = {0};
    for (size_t i = 0; i < COUNT_OF(PROGRAMS); i++)
        words_add(&names, PROGRAMS[i].benchmark);
    struct catalog catalog;
    struct staging scratch = {0};
    bool ready = catalog_read(&catalog, request->benchmarks, &names, error);
    int failure = ready && !request->keep ? staging_scratch(&scratch) : 0;
    if (failure)
        ready = error_set(error, "no temporary folder can be made: %s", strerror(failure));
    struct examination exam = {machine, request, result, request->keep ? request->keep : scratch.folder,
                               NULL,    NULL};
    result->checks = table_new(COLUMNS, COUNT_OF(COLUMNS));
    for (enum route_kind kind = 0; ready && kind < ROUTE_AUTO; kind++) {
        exam.profiler = &machine->profilers[kind].chosen;
        if (machine->profilers[kind].usable)
            examine_profiler(&exam, &catalog);
    }
    staging_end(&scratch);
    catalog_free(&catalog);
    words_free(&names);
    return ready;
}

void known_traffic_free(struct known_traffic *result)
{
    table_free(result->checks);
    words_free(&result->troubles);
    words_free(&result->left_out);
}
