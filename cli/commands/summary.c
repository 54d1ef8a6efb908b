#include "report/summary.h"

#include "cli/console.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "report/counters.h"
#include "report/ranks.h"

enum {
    MOST_SECTIONS = 8, /* beyond so many runs and sets, a table takes their place */
    MOST_ROWS = 500
};

static int print_as_json(const struct inputs *inputs, const struct rank_sets *sets, size_t top)
{
    json_t *json = json_document();
    json_t *runs = json_set_array(json, "runs");
    for (size_t i = 0; i < inputs->count; i++)
        json_array_append_new(runs, summary_json(inputs->runs[i], top));
    json_t *list = json_set_array(json, "rank_sets");
    for (size_t i = 0; i < sets->count; i++)
        json_array_append_new(list, ranks_json(&sets->items[i]));
    return print_json(json);
}

static int print_as_text(const struct arguments *arguments, const struct inputs *inputs,
                         const struct rank_sets *sets, size_t top)
{
    struct document document = {0};
    size_t sections = sets->count;
    for (size_t i = 0; i < inputs->count; i++)
        sections += !sets->in_set[i];
    bool in_full = option_given(arguments, "each") || option_given(arguments, "top") ||
                   option_given(arguments, "counters");
    if (sections > MOST_SECTIONS && !in_full) {
        runs_describe(&document, &(struct runs_view){.table = &inputs->table}, MOST_ROWS);
        document_add(&document, BLOCK_PARAGRAPH,
                     "--each shows every run in full, and `umscope table --csv` every measure.");
        return print_document(arguments, &document);
    }
    for (size_t i = 0; i < sets->count; i++) {
        document_add(&document, BLOCK_HEADING, "%s", sets->items[i].title);
        ranks_describe(&document, &sets->items[i]);
    }
    for (size_t i = 0; i < inputs->count; i++) {
        if (sets->in_set[i] && !option_given(arguments, "each"))
            continue;
        identity_heading(&document, inputs->runs[i]);
        summary_describe(&document, inputs->runs[i], top);
        counters_describe(&document, inputs->runs[i],
                          option_given(arguments, "counters") ? SIZE_MAX : COUNTERS_TOP);
    }
    return print_document(arguments, &document);
}

static int print_as_csv(const struct arguments *arguments, const struct inputs *inputs)
{
    if (option_given(arguments, "counters"))
        return print_csv(counters_table(inputs->runs, inputs->count));
    bool counted = false;
    for (size_t i = 0; i < inputs->count; i++)
        counted |= inputs->runs[i]->counters.count > 0;
    if (counted)
        say("add --counters for a table of the hardware counters");
    return print_csv(summary_table(inputs->runs, inputs->count));
}

static int print_summary(const struct arguments *arguments, const struct inputs *inputs)
{
    if (option_given(arguments, "csv"))
        return print_as_csv(arguments, inputs);
    size_t top = (size_t)option_number(arguments, "top", SUMMARY_TOP);
    struct rank_sets sets = rank_sets_of(&inputs->table, NULL);
    int status = option_given(arguments, "json") ? print_as_json(inputs, &sets, top)
                                                 : print_as_text(arguments, inputs, &sets, top);
    rank_sets_free(&sets);
    return status;
}

static int run_summary(const struct arguments *arguments)
{
    struct input_request request = {.operands = arguments->operands,
                                    .operand_count = arguments->operand_count};
    struct inputs inputs;
    int status = inputs_load(&inputs, arguments, &request);
    if (status == STATUS_OK)
        status = print_summary(arguments, &inputs);
    inputs_free(&inputs);
    return status;
}

static const struct option OPTIONS[] = {
    {.name = "top",
     .type = OPTION_COUNT,
     .value = "N",
     .help = "list this many kernels, API calls and ranges [10]"},
    {.name = "counters",
     .help = "list every hardware counter; with --csv, print those instead of the totals"},
    {.name = "each", .help = "show every run in full, however many there are"},
    {0},
};

const struct command command_summary = {
    .name = "summary",
    .summary = "totals per run: kernels, transfers and faults",
    .usage = "[OPTION]... FILE|FOLDER...",
    .description =
        "Prints each run's totals, its longest kernels, its transfers by direction and kind of memory with "
        "the "
        "bandwidth achieved, and its page faults. It keeps no events, so a trace of any size needs little "
        "memory.\n"
        "Files named NAME.rankN, or four or more named NAME-N, are summed up together: the minimum, median "
        "and maximum of each measure, and those that stand out. More than eight runs or such sets give a row "
        "a run.\n"
        "The format is found from the content; - is standard input, and FILE#2 is the second run in a file.",
    .examples = "umscope summary managed.csv\n"
                "umscope summary --json report.sqlite | jq '.runs[0].totals'",
    .options = {OPTIONS, TABLE_OPTIONS, INPUT_OPTIONS},
    .run = run_summary,
};
