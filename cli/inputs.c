#include "cli/inputs.h"

#include "cli/console.h"
#include "cli/inputs/notes.h"
#include "cli/inputs/reading.h"
#include "cli/inputs/stems.h"
#include "os/files.h"
#include "os/staging.h"
#include "os/threads.h"
#include "trace/label.h"

#include <stdlib.h>
#include <string.h>

const struct option INPUT_OPTIONS[] = {
    {.name = "run",
     .type = OPTION_COUNT,
     .value = "N",
     .help = "of a file with several runs, use the Nth, as FILE#N does"},
    {.name = "one-run",
     .help = "take all reports of nsys stats as one run; those named STEM_REPORT.csv are anyway"},
    {.name = "range",
     .type = OPTION_TEXT,
     .value = "NAME",
     .help = "use only what starts inside this NVTX range"},
    {.name = "from",
     .type = OPTION_TIME,
     .value = "TIME",
     .help = "use only what starts from this time on the profile's clock, such as 1.5s"},
    {.name = "to", .type = OPTION_TIME, .value = "TIME", .help = "use only what starts before this time"},
    {.name = "strict", .help = "exit 2 if the profiler or the reader lost any data"},
    {.name = "time-unit",
     .type = OPTION_CHOICE,
     .value = "ns|us|ms|s",
     .help = "the unit of times, for a table that has lost its row of units"},
    {.name = "size-unit",
     .type = OPTION_CHOICE,
     .value = "B|KB|MB|GB",
     .help = "the unit of sizes, likewise; KB is 1024"},
    {.name = "threads",
     .type = OPTION_COUNT,
     .value = "N",
     .help = "threads to use [the CPUs that the process may use]"},
    {.name = "max-memory",
     .type = OPTION_SIZE,
     .value = "SIZE",
     .help = "refuse traces that need more [half of RAM]"},
    {0},
};

struct loading {
    const struct input_request *request;
    struct input_files files;
    struct reading reading;
    struct analysis_options analysing;
    struct inputs *inputs;
    struct memory_budget budget;
    struct staging spools;
    unsigned threads;
    bool one_run;
    bool seeking_measured_range;
    atomic_int_least64_t files_read;
};

unsigned inputs_threads(const struct arguments *arguments)
{
    enum {
        MOST = 256
    };
    int64_t asked = option_number(arguments, "threads", 0);
    return asked ? (unsigned)min64(asked, MOST) : cpus_available();
}

static int read_options(struct loading *loading, const struct arguments *arguments)
{
    /* By position among the choices, after none. */
    static const int64_t TIME_UNITS[] = {0, 1, MICROSECOND, MILLISECOND, SECOND};
    static const int64_t SIZE_UNITS[] = {0, 1, KIB, MIB, GIB};
    loading->threads = inputs_threads(arguments);
    loading->analysing = loading->request->options ? *loading->request->options : ANALYSIS_DEFAULTS;
    loading->analysing.for_each = parallel_for;
    loading->one_run = option_given(arguments, "one-run");
    loading->budget.limit = option_number(arguments, "max-memory", memory_available() / 2);
    struct reading *reading = &loading->reading;
    *reading = (struct reading){
        .options = {.time_unit = TIME_UNITS[option_number(arguments, "time-unit", -1) + 1],
                    .size_unit = SIZE_UNITS[option_number(arguments, "size-unit", -1) + 1]},
        .budget = &loading->budget,
        .keep_events = loading->request->keep_events || loading->request->parts,
        .pick = option_number(arguments, "run", 0),
        .range = option_text(arguments, "range"),
        .from = option_number(arguments, "from", UNKNOWN),
        .to = option_number(arguments, "to", UNKNOWN),
    };
    loading->seeking_measured_range = loading->request->prefer_measured_range && !reading_is_limited(reading);
    if (!loading->request->operand_count)
        return refuse_usage(arguments, "%s needs a profile to read.", arguments->command->name);
    if (option_number(arguments, "run", 1) < 1)
        return refuse_usage(arguments, "runs are numbered from 1.");
    if (known(reading->to) && reading->to <= max64(reading->from, 0))
        return refuse_usage(arguments, "--to must be later than --from.");
    return STATUS_OK;
}

/* A pipe gives its bytes once, so it is copied if it may be read again. */
static int spool_pipes(struct loading *loading)
{
    if (!loading->seeking_measured_range && !reading_is_limited(&loading->reading))
        return STATUS_OK;
    for (size_t i = 0; i < loading->files.count; i++) {
        struct input_file *file = &loading->files.items[i];
        if (strcmp(file->path, "-") != 0 && (path_is_regular(file->path) || !path_exists(file->path)))
            continue;
        int failure = loading->spools.folder ? 0 : staging_scratch(&loading->spools);
        if (!failure) {
            file->spool = string_format("%s/%zu", loading->spools.folder, i);
            failure = file_copy(file->path, file->spool);
        }
        if (failure)
            return refuse("%s: cannot copy it to TMPDIR: %s", file->path, strerror(failure));
    }
    return STATUS_OK;
}

/* A pipe could not be read again, should the rank's events be wanted after all. */
static bool loses_events(const struct input_request *request, const struct run *run)
{
    return !request->keep_events ||
           (request->reduce_ranks && run->label.rank >= 0 && path_is_regular(run->source));
}

static const struct analysis *analyse(struct loading *loading, struct run *run)
{
    struct analysis *analysis = analysis_make(run, loading->request->parts, &loading->analysing);
    if (loses_events(loading->request, run)) {
        memory_budget_release(&loading->budget, run->event_count + run->untimed_count);
        analysis_drop_events(analysis, run);
    }
    return analysis;
}

/* Whether the run may yet be read again, limited to the measured range. */
static bool is_provisional(const struct loading *loading, const struct run *run)
{
    return loading->seeking_measured_range && run_has_range(run, MEASURED_RANGE);
}

static void read_file(void *context, size_t index)
{
    struct loading *loading = context;
    struct input_file *file = &loading->files.items[index];
    reading_read(&loading->reading, file);
    file->analyses = memory_zeroed(file->sink.run_count + 1, sizeof(const struct analysis *));
    for (size_t i = 0; i < file->sink.run_count; i++) {
        struct run *run = file->sink.runs[i];
        if (!run)
            continue;
        label_from_stem(&run->label, file->stem);
        run->label.group = string_copy(file->group);
        if (run->event_count && loses_events(loading->request, run) && !is_provisional(loading, run))
            file->analyses[i] = analyse(loading, run);
    }
    progress_update(++loading->files_read, (int64_t)loading->files.count);
}

static void show_bytes_read(void *context, int64_t done, int64_t total)
{
    (void)context;
    progress_update(done, total);
}

/* Many files get a thread each. A few, which may differ greatly in size, get all threads in turn. */
static void read_files(struct loading *loading)
{
    struct read_options *options = &loading->reading.options;
    loading->files_read = 0;
    loading->budget.used = 0;
    if (loading->files.count >= 4 * (size_t)loading->threads) {
        loading->analysing.threads = options->threads = 1;
        progress_step("Reading profiles");
        parallel_for(loading->files.count, loading->threads, read_file, loading);
    } else {
        loading->analysing.threads = options->threads = loading->threads;
        options->progress = show_bytes_read;
        for (size_t i = 0; i < loading->files.count; i++) {
            char *step = string_format("Reading %s", path_base(loading->files.items[i].path));
            progress_step(step);
            free(step);
            read_file(loading, i);
        }
    }
    stems_settle(&loading->files, loading->one_run);
}

static void settle_measured_range(struct loading *loading)
{
    struct input_file *end = loading->files.items + loading->files.count;
    size_t with = 0;
    size_t without = 0;
    for (struct input_file *file = loading->files.items; file < end; file++)
        for (size_t i = 0; i < file->sink.run_count; i++)
            if (file->sink.runs[i])
                ++*(is_provisional(loading, file->sink.runs[i]) ? &with : &without);
    if (with && !without) {
        loading->seeking_measured_range = false;
        loading->reading.range = MEASURED_RANGE;
        read_files(loading);
        return;
    }
    if (with)
        say("only some runs have the range '%s', so all are taken whole", MEASURED_RANGE);
}

static void take_runs(struct inputs *inputs, struct input_file *file, size_t file_index)
{
    inputs->runs = memory_resize(inputs->runs, inputs->count + file->sink.run_count, sizeof(struct run *));
    inputs->analyses = memory_resize(inputs->analyses, inputs->count + file->sink.run_count,
                                     sizeof(const struct analysis *));
    inputs->origins =
        memory_resize(inputs->origins, inputs->count + file->sink.run_count, sizeof *inputs->origins);
    for (size_t i = 0; i < file->sink.run_count; i++) {
        struct run *run = file->sink.runs[i];
        if (!run)
            continue;
        const char *number = run->source + strlen(file->path); /* "#2" or "" */
        run->label.title = string_format("%s%s%s%s", file->group ? file->group : "", file->group ? "/" : "",
                                         file->stem, number);
        inputs->origins[inputs->count] = (struct origin){file->operand, file_index, file->folder != 0};
        inputs->analyses[inputs->count] = file->analyses[i];
        file->analyses[i] = NULL;
        inputs->runs[inputs->count++] = run;
        file->sink.runs[i] = NULL;
    }
}

/* A file named outright must be readable. In a folder the rest go on, so long as one is left. */
static int gather(struct inputs *inputs, struct input_files *files, const struct input_request *request)
{
    int status = STATUS_OK;
    inputs->files = memory_zeroed(files->count, sizeof(char *));
    inputs->failures = memory_zeroed(files->count, sizeof(char *));
    for (size_t i = 0; i < files->count; i++) {
        struct input_file *file = &files->items[i];
        inputs->files[inputs->file_count++] = string_copy(file->path);
        take_runs(inputs, file, i);
        if (input_file_failed(file) && file->folder) {
            inputs->failures[inputs->failure_count] = error_describe(&file->error, file->path);
            say("left out %s", inputs->failures[inputs->failure_count++]);
        } else if (input_file_failed(file)) {
            status = refuse_error(file->path, &file->error);
        }
        bool operand_ends = i + 1 == files->count || file[1].operand != file->operand;
        if (operand_ends && file->folder &&
            (!inputs->count || inputs->origins[inputs->count - 1].operand != file->operand))
            status = refuse("%s: no file in the folder could be read", request->operands[file->operand]);
    }
    return status;
}

/* Where two stems are equal, only the paths tell the runs apart. */
static void make_titles_distinct(const struct inputs *inputs)
{
    struct names titles = {0};
    size_t *uses = memory_zeroed(inputs->count + 1, sizeof *uses);
    for (size_t i = 0; i < inputs->count; i++)
        uses[names_intern_string(&titles, inputs->runs[i]->label.title)]++;
    for (size_t i = 0; i < inputs->count; i++) {
        struct run *run = inputs->runs[i];
        if (uses[names_find(&titles, run->label.title)] > 1) {
            free(run->label.title);
            run->label.title = string_copy(run->source);
        }
    }
    free(uses);
    names_free(&titles);
}

static void analyse_kept_run(void *context, size_t index)
{
    struct loading *loading = context;
    if (!loading->inputs->analyses[index])
        loading->inputs->analyses[index] = analyse(loading, loading->inputs->runs[index]);
}

int inputs_load(struct inputs *inputs, const struct arguments *arguments, const struct input_request *request)
{
    *inputs = (struct inputs){0};
    struct loading loading = {.request = request, .inputs = inputs};
    int status = read_options(&loading, arguments);
    if (status == STATUS_OK)
        status = input_files_find(&loading.files, request->operands, request->operand_count);
    if (status == STATUS_OK)
        status = spool_pipes(&loading);
    if (status == STATUS_OK) {
        read_files(&loading);
        settle_measured_range(&loading);
        status = gather(inputs, &loading.files, request);
    }
    input_files_free(&loading.files);
    staging_end(&loading.spools);
    if (status != STATUS_OK)
        return status;
    make_titles_distinct(inputs);
    if (!request->quiet)
        inputs_say_notes(inputs);
    progress_step("Analysing");
    loading.analysing.threads = inputs->count < loading.threads ? loading.threads : 1;
    parallel_for(inputs->count, loading.threads, analyse_kept_run, &loading);
    return option_given(arguments, "strict") ? inputs_insist_on_whole_data(inputs) : STATUS_OK;
}

void inputs_free(struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++) {
        analysis_free(inputs->analyses[i]);
        run_free(inputs->runs[i]);
    }
    for (size_t i = 0; i < inputs->file_count; i++)
        free(inputs->files[i]);
    for (size_t i = 0; i < inputs->failure_count; i++)
        free(inputs->failures[i]);
    free(inputs->runs);
    free(inputs->analyses);
    free(inputs->origins);
    free(inputs->files);
    free(inputs->failures);
    *inputs = (struct inputs){0};
}
