#include "cli/inputs.h"

#include "cli/console.h"
#include "cli/join.h"
#include "cli/output.h"
#include "load/selection.h"
#include "os/threads.h"
#include "report/notes.h"

#include <stdlib.h>

const struct option INPUT_OPTIONS[] = {
    {.name = "pattern",
     .type = OPTION_TEXT,
     .value = "PATTERN",
     .help =
         "take factors from each path below the folder, as in '{app}-{memory}' or '{hint}/run*_{repeat}'"},
    {.name = "where",
     .type = OPTION_TEXT,
     .value = "FACTOR=VALUE,...",
     .help = "keep the runs with these values, in this order; may be repeated",
     .repeats = true},
    {.name = "label",
     .type = OPTION_TEXT,
     .value = "FACTOR:VALUE=TEXT",
     .help = "what to print for a value; may be repeated",
     .repeats = true},
    {.name = "dry-run", .help = "show how the files would be grouped, and which fit nothing; open none"},
    {.name = "details", .help = "say everything for each run and pair, not once for each kind"},
    {.name = "name",
     .type = OPTION_TEXT,
     .value = "0xADDRESS+SIZE=LABEL",
     .help = "give the array at these addresses a name; may be repeated",
     .repeats = true},
    {.name = "binary",
     .type = OPTION_PATH,
     .value = "FILE",
     .help = "the profiled program, built with -g, to find source lines and arrays' names in"},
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

unsigned inputs_threads(const struct arguments *arguments)
{
    enum {
        MOST = 256
    };
    int64_t asked = option_number(arguments, "threads", 0);
    return asked ? (unsigned)min64(asked, MOST) : cpus_available();
}

struct reducing {
    const struct input_request *request;
    const struct analysis_options *options;
};

static void reduce(void *context, struct loaded_run *loaded, unsigned threads)
{
    const struct reducing *reducing = context;
    struct analysis_options options = *reducing->options;
    options.threads = threads;
    struct analysis *analysis = analysis_make(loaded->run, reducing->request->parts, &options);
    loaded->kept = analysis;
    if (reducing->request->measures_only) {
        loaded->kept = row_measures(analysis);
        analysis_free(analysis);
        loaded->run = run_keep_identity(loaded->run);
    } else if (!reducing->request->keep_events) {
        analysis_drop_events(analysis, loaded->run);
    }
}

static void reduce_to_nothing(void *context, struct loaded_run *loaded, unsigned threads)
{
    (void)context;
    (void)threads;
    loaded->kept = row_measures(&(struct analysis){.run = loaded->run, .span_ns = UNKNOWN});
}

static void release_analysis(void *kept)
{
    analysis_free(kept);
}

static struct read_plan plan_reading(const struct arguments *arguments, const struct input_request *request)
{
    /* By position among the choices, after none. */
    static const int64_t TIME_UNITS[] = {0, 1, MICROSECOND, MILLISECOND, SECOND};
    static const int64_t SIZE_UNITS[] = {0, 1, KIB, MIB, GIB};
    return (struct read_plan){
        .options = {.time_unit = TIME_UNITS[option_number(arguments, "time-unit", -1) + 1],
                    .size_unit = SIZE_UNITS[option_number(arguments, "size-unit", -1) + 1],
                    .binary = option_text(arguments, "binary")},
        .keep_events = request->keep_events || request->parts,
        .pick = option_number(arguments, "run", 0),
        .range = option_text(arguments, "range"),
        .from = option_number(arguments, "from", UNKNOWN),
        .to = option_number(arguments, "to", UNKNOWN),
    };
}

static int read_options(struct inputs *inputs, const struct arguments *arguments,
                        const struct load_request *request)
{
    if (!request->operand_count)
        return refuse_usage(arguments, "%s needs a profile to read.", arguments->command->name);
    if (option_number(arguments, "run", 1) < 1)
        return refuse_usage(arguments, "runs are numbered from 1.");
    if (known(request->reading.to) && request->reading.to <= max64(request->reading.from, 0))
        return refuse_usage(arguments, "--to must be later than --from.");
    struct error error = {0};
    const char *text;
    for (size_t i = 0; (text = option_text_at(arguments, "name", i)); i++)
        if (!arrays_add_name(&inputs->names, text, &error))
            return refuse_usage(arguments, "--name %s", error.message);
    for (size_t i = 0; (text = option_text_at(arguments, "where", i)); i++)
        if (!selection_add_where(&inputs->selection, text, &error))
            return refuse_usage(arguments, "--where %s: %s.", text, error.message);
    for (size_t i = 0; (text = option_text_at(arguments, "label", i)); i++)
        if (!selection_add_label(&inputs->selection, text, &error))
            return refuse_usage(arguments, "--label %s: %s.", text, error.message);
    return STATUS_OK;
}

static void make_table(struct inputs *inputs, bool measures_only)
{
    struct load *load = &inputs->load;
    struct run_table *table = &inputs->table;
    *table = (struct run_table){.rows = memory_zeroed(load->count + 1, sizeof *table->rows),
                                .row_count = load->count,
                                .unread = load->unread,
                                .unread_count = load->unread_count,
                                .notes = &load->notes};
    for (size_t i = 0; i < load->count; i++) {
        struct loaded_run *loaded = &load->runs[i];
        table->rows[i] =
            (struct run_row){.run = loaded->run,
                             .analysis = measures_only ? NULL : loaded->kept,
                             .origin = loaded->origin,
                             .measures = measures_only ? loaded->kept : row_measures(loaded->kept)};
        if (measures_only)
            loaded->kept = NULL;
    }
    run_table_build(table, &inputs->selection);

    inputs->count = table->row_count;
    inputs->runs = memory_zeroed(inputs->count + 1, sizeof(struct run *));
    inputs->analyses = memory_zeroed(inputs->count + 1, sizeof(const struct analysis *));
    for (size_t i = 0; i < inputs->count; i++) {
        inputs->runs[i] = (struct run *)table->rows[i].run;
        inputs->analyses[i] = table->rows[i].analysis;
    }
    inputs->files = load->files;
    inputs->file_count = load->file_count;
}

static int load(struct inputs *inputs, const struct arguments *arguments, struct load_request *request)
{
    struct error error = {0};
    const char *text = option_text(arguments, "pattern");
    struct pattern *pattern = text ? pattern_parse(text, &error) : NULL;
    if (text && !pattern)
        return refuse_usage(arguments, "--pattern '%.80s': %s.", text, error.message);
    request->pattern = pattern;
    load_runs(&inputs->load, request);
    pattern_free(pattern);
    return STATUS_OK;
}

static int show_grouping(const struct arguments *arguments, const struct run_table *table)
{
    enum {
        ROWS = 12
    };
    int status;
    if (option_given(arguments, "csv") || option_given(arguments, "json")) {
        status = print_runs(arguments, &(struct runs_view){table, (const size_t[]){0}, 0});
    } else {
        struct document document = {0};
        grouping_describe(&document, table, option_given(arguments, "details") ? SIZE_MAX : ROWS);
        status = print_document(arguments, &document);
    }
    return status == STATUS_OK ? STATUS_DONE : status;
}

static int insist_on_whole_data(const struct inputs *inputs)
{
    if (run_table_failure_count(&inputs->table))
        return refuse("--strict: not every file could be read");
    for (size_t i = 0; i < inputs->count; i++) {
        const struct note *loss = notes_loss(&inputs->runs[i]->notes);
        if (loss)
            return refuse("--strict: %s has lost data [%s]", path_for_people(inputs->runs[i]->source),
                          loss->id);
    }
    return STATUS_OK;
}

int inputs_load(struct inputs *inputs, const struct arguments *arguments, const struct input_request *request)
{
    *inputs = (struct inputs){.analysing = request->options ? *request->options : ANALYSIS_DEFAULTS};
    inputs->analysing.names = &inputs->names;
    inputs->analysing.for_each = parallel_for;
    inputs->analysing.threads = inputs_threads(arguments);
    bool dry_run = option_given(arguments, "dry-run");
    bool measures_only = request->measures_only || dry_run;
    struct load_request loading = {
        .operands = request->operands,
        .operand_count = request->operand_count,
        .reading = plan_reading(arguments, request),
        .selection = &inputs->selection,
        .not_a_profile = option_text(arguments, "join"),
        .one_run = option_given(arguments, "one-run"),
        .prefer_measured_range = request->prefer_measured_range,
        .naming_is_accepted = option_given(arguments, "baseline") || option_given(arguments, "where"),
        .names_only = dry_run,
        .may_read_again = request->may_read_again,
        .threads = inputs->analysing.threads,
        .memory_limit = option_number(arguments, "max-memory", memory_available() / 2),
        .reduce = dry_run ? reduce_to_nothing : reduce,
        .release = measures_only ? free : release_analysis,
        .context = &(struct reducing){request, &inputs->analysing},
        .progress_step = progress_step,
        .progress_update = progress_update,
    };
    int status = read_options(inputs, arguments, &loading);
    if (status == STATUS_OK)
        status = load(inputs, arguments, &loading);
    if (status != STATUS_OK)
        return status;
    make_table(inputs, measures_only);
    for (size_t i = 0; i < inputs->load.error_count; i++)
        status = refuse("%s", inputs->load.errors[i]);
    inputs->details = option_given(arguments, "details");
    if (status == STATUS_OK && !inputs->count)
        status =
            refuse(option_given(arguments, "pattern") ? "no file fits the pattern" : "no profile was read");
    if (status != STATUS_OK)
        return status;
    if (dry_run)
        return show_grouping(arguments, &inputs->table);
    struct error error = {0};
    const char *joined = option_text(arguments, "join");
    if (joined &&
        !join_file(&inputs->table, joined, option_given(arguments, "where"), &inputs->load.notes, &error))
        return refuse_error(joined, &error);
    progress_step("Analysing");
    return option_given(arguments, "strict") ? insist_on_whole_data(inputs) : STATUS_OK;
}

void inputs_free(struct inputs *inputs)
{
    struct document notes = {0};
    if (notes_describe(&notes, &inputs->table, inputs->details))
        document_add(&notes, BLOCK_ITEM, "--details lists each file and run");
    say_afterwards(&notes);
    free(inputs->runs);
    free(inputs->analyses);
    run_table_free(&inputs->table);
    load_free(&inputs->load);
    selection_free(&inputs->selection);
    arrays_free(&inputs->names);
    *inputs = (struct inputs){0};
}
