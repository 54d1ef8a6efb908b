#include "report/explain.h"

#include "cli/console.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "report/identity.h"

static int print_explanations(const struct arguments *arguments, const struct analysis *const *analyses,
                              size_t count)
{
    size_t rows = (size_t)option_number(arguments, "top", EXPLAIN_TOP_ROWS);
    if (option_given(arguments, "csv"))
        return print_csv(explain_table(
            analyses, count, (enum explain_table)option_number(arguments, "table", EXPLAIN_FINDINGS)));
    if (option_given(arguments, "json")) {
        json_t *json = json_document();
        json_t *runs = json_set_array(json, "runs");
        for (size_t i = 0; i < count; i++)
            json_array_append_new(runs, explain_json(analyses[i]->explanation, rows));
        return print_json(json);
    }
    struct document document = {0};
    for (size_t i = 0; i < count; i++) {
        identity_heading(&document, analyses[i]->run);
        plan_describe(&document, analyses[i]->explanation);
        findings_describe(&document, analyses[i]->explanation,
                          (size_t)option_number(arguments, "top", EXPLAIN_TOP_FINDINGS));
        document_add(&document, BLOCK_SUBHEADING, "Traffic");
        traffic_describe(&document, analyses[i]->explanation, rows);
    }
    return print_document(arguments, &document);
}

static int run_explain(const struct arguments *arguments)
{
    if (option_given(arguments, "table") && !option_given(arguments, "csv"))
        return refuse_usage(arguments, "--table goes with --csv");
    struct input_request request = {.operands = arguments->operands,
                                    .operand_count = arguments->operand_count,
                                    .parts = ANALYSIS_EXPLANATION};
    struct inputs inputs;
    int status = inputs_load(&inputs, arguments, &request);
    for (size_t i = 0; status == STATUS_OK && option_given(arguments, "cuda") && i < inputs.count; i++)
        inputs.analyses[i]->explanation->plan.cuda_major =
            option_number(arguments, "cuda", 0) ? CUDA_13 : CUDA_12;
    if (status == STATUS_OK)
        status = print_explanations(arguments, inputs.analyses, inputs.count);
    inputs_free(&inputs);
    return status;
}

static const struct option OPTIONS[] = {
    {.name = "top",
     .type = OPTION_COUNT,
     .value = "N",
     .help = "list this many findings [5], and arrays, kernels and instructions [10]"},
    {.name = "table",
     .type = OPTION_CHOICE,
     .value = "findings|classes|ranges|kernels|instructions",
     .help = "the table that --csv prints [findings]"},
    {.name = "cuda",
     .type = OPTION_CHOICE,
     .value = "12|13",
     .help = "write the plan's calls for CUDA 12 and earlier, or for 13 [as profiled]"},
    {0},
};

const struct command command_explain = {
    .name = "explain",
    .summary = "why pages moved, and what to change",
    .usage = "[OPTION]... FILE|FOLDER...",
    .description =
        "Opens with a plan: the fewest changes, as code in program order, and the time that the run should "
        "then take. The findings behind it follow, ranked by the most time that each could save, and then "
        "the migrated bytes by class, array, kernel and faulting CPU instruction.\n"
        "Only prefetches and explicit copies get an expected time; a hint gets its risk. Savings that "
        "overlap cannot be added. A summary, or a trace without addresses, gets what its totals support.",
    .examples = "umscope explain managed.nvvp\n"
                "umscope explain report.sqlite --name 0x7f8cc0000000+64MiB=grid\n"
                "umscope explain --csv --table kernels managed.csv",
    .options = {OPTIONS, TABLE_OPTIONS, INPUT_OPTIONS},
    .run = run_explain,
};
