#include "cli/console.h"
#include "cli/ledger_options.h"
#include "cli/output.h"
#include "cli/publish.h"
#include "parse/bytes/source.h"
#include "report/simulation.h"

#include <stdlib.h>
#include <string.h>

#define SCRIPT_SIZE_LIMIT MIB

static int read_model(const struct arguments *arguments, struct model *model)
{
    int status = read_page_size(arguments, &model->page_size);
    if (model->page_size == 0)
        model->page_size = SMALL_PAGE;
    model->kind = (enum model_kind)option_number(arguments, "model", MODEL_CUDA6);
    model->rule = read_rule(arguments);
    if (model->rule == RULE_NONE)
        model->rule = model->kind == MODEL_CUDA6 ? RULE_PAGE : RULE_TREE;
    if (status == STATUS_OK && model->kind == MODEL_CUDA6 && model->rule == RULE_TREE)
        return refuse_usage(arguments, "CUDA 6 has no prefetcher: --rule tree needs --model on-demand");
    return status;
}

static bool parse_file(struct script *script, const char *path, struct error *error)
{
    struct source *source = source_open(path, error);
    if (!source)
        return false;
    char *text = memory_zeroed(SCRIPT_SIZE_LIMIT + 2, 1);
    ssize_t length = source_read(source, text, SCRIPT_SIZE_LIMIT + 1, error);
    bool ok = length >= 0;
    if (length > SCRIPT_SIZE_LIMIT)
        ok = error_set(error, "it is over the limit of 1 MiB for a script");
    else if (ok && (strlen(text) != (size_t)length || source->cut))
        ok = error_set(error, "it is not a script: it is binary, or a cut-off archive");
    ok = ok && script_parse(script, text, error);
    free(text);
    source_close(source);
    return ok;
}

/* Names the simulations that were asked for, and returns their number. */
static size_t choose_simulations(const struct arguments *arguments, struct named_simulation *simulations)
{
    if (!option_given(arguments, "preset")) {
        simulations[0].name = arguments->operand_count > 0 ? arguments->operands[0] : "--script";
        return 1;
    }
    int64_t choice = option_number(arguments, "preset", 0);
    size_t count = 0;
    for (int64_t i = 0; i < PRESET_COUNT; i++)
        if (choice == i || choice == PRESET_COUNT)
            simulations[count++] = (struct named_simulation){.name = PRESETS[i].name, .preset = &PRESETS[i]};
    return count;
}

static int run_one(const struct arguments *arguments, const struct model *model,
                   struct named_simulation *simulation)
{
    struct error error = {0};
    const char *text = simulation->preset ? simulation->preset->script : option_text(arguments, "script");
    bool parsed = text ? script_parse(&simulation->script, text, &error)
                       : parse_file(&simulation->script, simulation->name, &error);
    if (!parsed ||
        !simulate(&simulation->result, &simulation->script, model, option_given(arguments, "output"), &error))
        return refuse_error(simulation->name, &error);
    if (simulation->result.trace)
        simulation->result.trace->command = string_format("simulation of %s", simulation->name);
    return STATUS_OK;
}

static int write_traces(const struct arguments *arguments, const struct named_simulation *simulations,
                        size_t count)
{
    const struct analysis *runs[PRESET_COUNT];
    for (size_t i = 0; i < count; i++)
        runs[i] = analysis_make(simulations[i].result.trace, 0, &ANALYSIS_DEFAULTS);
    int status = output_runs(arguments, export_nvprof_csv, runs, count, NULL, 0);
    for (size_t i = 0; i < count; i++)
        analysis_free(runs[i]);
    return status;
}

static int print_simulations(const struct arguments *arguments, const struct named_simulation *simulations,
                             size_t count)
{
    if (option_given(arguments, "csv"))
        return print_csv(simulation_table(simulations, count));
    if (option_given(arguments, "json")) {
        json_t *json = json_document();
        json_t *entries = json_set_array(json, "simulations");
        for (size_t i = 0; i < count; i++)
            json_array_append_new(entries, simulation_json(&simulations[i]));
        return print_json(json);
    }
    struct document document = {0};
    for (size_t i = 0; i < count; i++)
        simulation_describe(&document, &simulations[i]);
    return print_document(arguments, &document);
}

static int run_simulate(const struct arguments *arguments)
{
    if (arguments->operand_count + option_given(arguments, "preset") + option_given(arguments, "script") != 1)
        return refuse_usage(arguments,
                            "give one of: a file, --script TEXT, or --preset " PRESET_NAMES "|all");
    const char *output = option_text(arguments, "output");
    bool trace_only = output && strcmp(output, "-") == 0;
    if (trace_only && (option_given(arguments, "json") || option_given(arguments, "csv")))
        return refuse_usage(arguments,
                            "-o - takes standard output for the trace, so --json and --csv need -o FILE");

    struct model model;
    int status = read_model(arguments, &model);
    struct named_simulation simulations[PRESET_COUNT] = {0};
    size_t count = choose_simulations(arguments, simulations);
    for (size_t i = 0; status == STATUS_OK && i < count; i++)
        status = run_one(arguments, &model, &simulations[i]);
    if (status == STATUS_OK && output)
        status = write_traces(arguments, simulations, count);
    if (status == STATUS_OK && !trace_only)
        status = print_simulations(arguments, simulations, count);
    for (size_t i = 0; i < count; i++) {
        simulation_free(&simulations[i].result);
        script_free(&simulations[i].script);
    }
    return status;
}

static const struct option OPTIONS[] = {
    {.name = "preset",
     .type = OPTION_CHOICE,
     .value = PRESET_NAMES "|all",
     .help = "an experiment of Li et al. 2015, beside its published figures"},
    {.name = "script",
     .letter = 'e',
     .type = OPTION_TEXT,
     .value = "TEXT",
     .help = "the statements, instead of a file"},
    {.name = "model",
     .type = OPTION_CHOICE,
     .value = "cuda6|on-demand",
     .help = "on-demand is Pascal and later on Linux [cuda6]"},
    {.name = "rule",
     .type = OPTION_CHOICE,
     .value = "page|tree",
     .help = "what a fault moves on demand: its page, or the driver's prefetch too [tree]"},
    {.name = "page-size", .type = OPTION_SIZE, .value = "SIZE", .help = "the host's page size [4KB]"},
    {.name = "output",
     .letter = 'o',
     .type = OPTION_PATH,
     .value = "FILE",
     .help = "also write a synthetic trace; - prints only the trace"},
    FORCE_OPTION,
    {0},
};

const struct command command_simulate = {
    .name = "simulate",
    .summary = "what a sequence of CPU and GPU accesses should fault on and move",
    .usage = "[OPTION]... FILE\n"
             "[OPTION]... --script TEXT\n"
             "[OPTION]... --preset NAME",
    .description =
        "Follows each page through the states Invalid (only the GPU has it), Valid (both do) and Dirty (only "
        "the CPU does), and prints each change with its faults and bytes.\n"
        "Statements end at a new line or a semicolon. `array NAME SIZE` declares an array. `cpu` or `gpu` "
        "is followed by `read` or `write` and arrays, or parts such as x[0:4KB]; each `gpu` is one kernel. "
        "`repeat N` runs what comes before its `end` N times.",
    .examples =
        "umscope simulate --preset micro2\n"
        "umscope simulate --model on-demand -e 'array x 64MB; cpu write x; gpu read x; cpu read x[0:4KB]'\n"
        "umscope simulate --preset diffusion3d -o model.csv && umscope faults model.csv",
    .options = {OPTIONS, TABLE_OPTIONS},
    .run = run_simulate,
};
