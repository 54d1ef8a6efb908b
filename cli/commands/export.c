#include "cli/console.h"
#include "cli/inputs.h"
#include "cli/publish.h"
#include "os/files.h"

#include <string.h>

/* In the order of the choices of --format. */
static const struct export_format {
    const char *extensions[2];
    export_writer *write; /* NULL for SQLite, which needs a path */
} FORMATS[] = {
    {{".json"}, export_perfetto},
    {{".sqlite", ".db"}, NULL},
    {{".csv"}, export_csv},
    {{NULL}, export_nvprof_csv},
};

static const struct export_format *choose_format(const struct arguments *arguments, const char *path)
{
    if (option_given(arguments, "format"))
        return &FORMATS[option_number(arguments, "format", 0)];
    const char *extension = strrchr(path_base(path), '.');
    for (const struct export_format *format = FORMATS; extension && format < FORMATS + COUNT_OF(FORMATS);
         format++)
        for (size_t i = 0; i < COUNT_OF(format->extensions) && format->extensions[i]; i++)
            if (strcmp(extension, format->extensions[i]) == 0)
                return format;
    return NULL;
}

static int check_runs(const struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++) {
        const struct run *run = inputs->runs[i];
        if (!run_has(run, DETAIL_TIMELINE) || (run->totals.count && !run->event_count && !run->untimed_count))
            return refuse(
                "%s: it has totals but no single records to export; `umscope summary --csv` gives those. "
                "For records, use `nvprof --print-gpu-trace`, `nvprof -o`, an nsys export or `umscope "
                "record`",
                path_for_people(run->source));
    }
    return STATUS_OK;
}

static int run_export(const struct arguments *arguments)
{
    const char *path = option_text(arguments, "output");
    if (!path)
        return refuse_usage(arguments, "say where to write with -o FILE, or -o - for standard output");
    const struct export_format *format = choose_format(arguments, path);
    bool to_file = strcmp(path, "-") != 0;
    if (!format)
        return refuse_usage(arguments, "choose --format perfetto, sqlite, csv or nvprof-csv");
    if (!to_file && !format->write)
        return refuse_usage(arguments, "an SQLite database cannot go to standard output; give -o FILE");
    if (to_file && (!*path_base(path) || path_is_folder(path)))
        return refuse_usage(arguments, "-o needs the name of a file, not a folder");
    struct input_request request = {.operands = arguments->operands,
                                    .operand_count = arguments->operand_count,
                                    .keep_events = true,
                                    .parts = format->write == export_nvprof_csv ? 0 : ANALYSIS_ARRAYS};
    struct inputs inputs;
    int status = inputs_load(&inputs, arguments, &request);
    if (status == STATUS_OK)
        status = check_runs(&inputs);
    if (status == STATUS_OK)
        status = output_runs(arguments, format->write, inputs.analyses, inputs.count, inputs.files,
                             inputs.file_count);
    if (status == STATUS_OK && to_file)
        say("wrote %s%s", path, format->write == export_perfetto ? "; open it at ui.perfetto.dev" : "");
    inputs_free(&inputs);
    return status;
}

static const struct option OPTIONS[] = {
    {.name = "format",
     .type = OPTION_CHOICE,
     .value = "perfetto|sqlite|csv|nvprof-csv",
     .help = "what to write [by the output's extension: .json, .sqlite, .db or .csv]"},
    {.name = "output",
     .letter = 'o',
     .type = OPTION_PATH,
     .value = "FILE",
     .help = "where to write; - is standard output"},
    FORCE_OPTION,
    {0},
};

const struct command command_export = {
    .name = "export",
    .summary = "write a trace for Perfetto, pandas, DuckDB or nvprof scripts",
    .usage = "[OPTION]... FILE... -o OUT",
    .description = "perfetto is Chrome's trace JSON, with a track for each stream, direction of migration "
                   "and kind of fault, and the bytes resident on each GPU as a counter.\n"
                   "csv and sqlite are one table of events in nanoseconds and bytes, with the traffic class "
                   "of each migration.\n"
                   "nvprof-csv is the layout of `nvprof --csv --print-gpu-trace`, for scripts written for "
                   "nvprof. umscope reads it back with equal totals.",
    .examples = "umscope export managed.nvvp -o trace.json\n"
                "umscope export report.sqlite -o events.csv\n"
                "umscope export report.sqlite --format nvprof-csv -o trace.csv",
    .options = {OPTIONS, INPUT_OPTIONS},
    .run = run_export,
};
