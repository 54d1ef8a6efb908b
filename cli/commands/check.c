#include "cli/console.h"
#include "cli/output.h"
#include "cli/publish.h"
#include "cli/save.h"
#include "cli/study.h"
#include "report/gate.h"
#include "report/study.h"
#include "trace/suggest.h"

#include <stdlib.h>
#include <string.h>

/* `git bisect run` takes every other status below 128 for a bad commit. */
enum {
    BISECT_SKIP = 125,
    BISECT_STOP = 128
};

static int refuse_key(const struct arguments *arguments, const char *key)
{
    struct text choices = {0};
    struct text list = {0};
    for (size_t i = 0; i < BUDGET_COUNT; i++) {
        text_join(&choices, "|", budget_key(i));
        text_join(&list, ", ", budget_key(i));
    }
    char *hint = suggest("", choices.data, key);
    int status =
        refuse_usage(arguments, "there is no measure '%s'.%s The measures are %s.", key, hint, list.data);
    free(hint);
    text_free(&choices);
    text_free(&list);
    return status;
}

static int read_budget(const struct arguments *arguments, struct budgets *budgets, const char *text)
{
    const char *equals = strchr(text, '=');
    if (!equals)
        return refuse_usage(arguments, "--max takes MEASURE=LIMIT, such as um_htod_bytes=+5%%, not '%s'.",
                            text);
    char *key = string_slice(text, (size_t)(equals - text));
    size_t number = budget_find(key);
    struct error error = {0};
    int status = STATUS_OK;
    if (number == BUDGET_COUNT)
        status = refuse_key(arguments, key);
    else if (!budget_parse(&budgets->items[number], number, equals + 1, &error))
        status = refuse_usage(arguments, "%s.", error.message);
    free(key);
    return status;
}

static int read_budgets(const struct arguments *arguments, struct budgets *budgets)
{
    *budgets = option_given(arguments, "no-defaults") ? (struct budgets){0} : budgets_default();
    const char *text;
    for (size_t i = 0; (text = option_text_at(arguments, "max", i)); i++)
        if (read_budget(arguments, budgets, text) != STATUS_OK)
            return STATUS_UNUSABLE;
    for (size_t i = 0; i < BUDGET_COUNT; i++)
        if (budgets->items[i].kind != BUDGET_OFF)
            return STATUS_OK;
    return refuse_usage(arguments, "no budget is left to check; add one with --max.");
}

struct outcome {
    const struct loaded_study *loaded;
    struct gate *gates; /* one for each pair */
    enum gate_verdict verdict;
};

/* A file or run that could not be checked might have held the regression. */
static bool has_leftovers(const struct loaded_study *loaded)
{
    return loaded->study.unpaired_count || loaded->inputs.failure_count;
}

static struct outcome judge(const struct loaded_study *loaded, const struct budgets *budgets)
{
    const struct study *study = &loaded->study;
    struct outcome outcome = {loaded, memory_zeroed(study->pair_count + 1, sizeof *outcome.gates),
                              has_leftovers(loaded) ? GATE_INCONCLUSIVE : GATE_PASS};
    for (size_t i = 0; i < study->pair_count; i++) {
        outcome.gates[i] = gate_apply(&study->pairs[i], budgets);
        if (outcome.gates[i].verdict > outcome.verdict)
            outcome.verdict = outcome.gates[i].verdict;
    }
    return outcome;
}

static int print_as_json(const struct outcome *outcome)
{
    const struct loaded_study *loaded = outcome->loaded;
    json_t *json = json_document();
    json_set_text(json, "verdict", gate_verdict_id(outcome->verdict));
    json_t *pairs = json_set_array(json, "pairs");
    for (size_t i = 0; i < loaded->study.pair_count; i++)
        json_array_append_new(pairs, gate_json(&outcome->gates[i]));
    json_object_set_new(json, "unpaired", study_unpaired_json(&loaded->study));
    json_t *unreadable = json_set_array(json, "unreadable");
    for (size_t i = 0; i < loaded->inputs.failure_count; i++)
        json_array_append_new(unreadable, json_of_text(loaded->inputs.failures[i]));
    return print_json(json);
}

static void conclude_all(struct document *document, const struct outcome *outcome)
{
    static const char *const WORDS[] = {"Pass", "Inconclusive", "Regression"};
    const struct loaded_study *loaded = outcome->loaded;
    size_t verdicts[COUNT_OF(WORDS)] = {0};
    for (size_t i = 0; i < loaded->study.pair_count; i++)
        verdicts[outcome->gates[i].verdict]++;
    document_add(document, BLOCK_CONCLUSION, "%s: %zu regressed, %zu inconclusive, %zu passed%s.",
                 WORDS[outcome->verdict], verdicts[GATE_REGRESSION], verdicts[GATE_INCONCLUSIVE],
                 verdicts[GATE_PASS], has_leftovers(loaded) ? ", and some runs could not be checked" : "");
    if (loaded->inputs.failure_count)
        document_add(document, BLOCK_WARNING, "Files that could not be read: %zu, the first being %s",
                     loaded->inputs.failure_count, loaded->inputs.failures[0]);
    study_describe_unpaired(document, &loaded->study);
}

static int print_outcome(const struct arguments *arguments, const struct outcome *outcome)
{
    const struct study *study = &outcome->loaded->study;
    if (option_given(arguments, "json"))
        return print_as_json(outcome);
    if (option_given(arguments, "csv")) {
        study_say_unpaired(study);
        return print_csv(gate_table(outcome->gates, study->pair_count));
    }
    struct document document = {0};
    bool alone = study->pair_count == 1 && !has_leftovers(outcome->loaded);
    if (!alone)
        conclude_all(&document, outcome);
    gates_describe(&document, outcome->gates, study->pair_count, option_given(arguments, "details"));
    return print_document(arguments, &document);
}

static int apply(const struct arguments *arguments, const struct budgets *budgets)
{
    static const int STATUSES[] = {
        [GATE_PASS] = STATUS_OK, [GATE_INCONCLUSIVE] = STATUS_UNDECIDED, [GATE_REGRESSION] = STATUS_FAILED};
    struct study_request request = {
        .operands = arguments->operands, .operand_count = arguments->operand_count, .for_gate = true};
    struct loaded_study loaded;
    int status = study_load(&loaded, arguments, &request);
    if (status == STATUS_OK) {
        struct outcome outcome = judge(&loaded, budgets);
        status = print_outcome(arguments, &outcome);
        if (status == STATUS_OK)
            status = STATUSES[outcome.verdict];
        for (size_t i = 0; i < loaded.study.pair_count; i++)
            gate_free(&outcome.gates[i]);
        free(outcome.gates);
    }
    study_unload(&loaded);
    return status;
}

static int run_save(const struct arguments *arguments)
{
    static const char *const UNUSED[] = {"max", "no-defaults", "bisect", "markdown", "json", "csv"};
    for (size_t i = 0; i < COUNT_OF(UNUSED); i++)
        if (option_given(arguments, UNUSED[i]))
            return refuse_usage(arguments,
                                "--save only writes a baseline and checks nothing, so --%s cannot apply.",
                                UNUSED[i]);
    return save_baseline(arguments, option_text(arguments, "save"));
}

static int run_check(const struct arguments *arguments)
{
    if (option_given(arguments, "save"))
        return run_save(arguments);
    bool bisect = option_given(arguments, "bisect");
    struct budgets budgets;
    int status = read_budgets(arguments, &budgets);
    if (status == STATUS_OK && arguments->operand_count != 2)
        status =
            refuse_usage(arguments, "check needs one baseline and one candidate; either may be a folder.");
    if (status != STATUS_OK)
        return bisect ? BISECT_STOP : status;
    status = apply(arguments, &budgets);
    return bisect && status > STATUS_FAILED ? BISECT_SKIP : status;
}

static const struct option OPTIONS[] = {
    {.name = "max",
     .type = OPTION_TEXT,
     .value = "MEASURE=LIMIT",
     .help = "a budget: +5%, 1.5x or +1MiB over the baseline, an amount such as 0, or off",
     .repeats = true},
    {.name = "no-defaults", .help = "check only the budgets given with --max"},
    {.name = "save",
     .type = OPTION_PATH,
     .value = "FILE",
     .help = "write the profiles as a small baseline, and check nothing"},

    {.name = "bisect", .help = "for `git bisect run`: exit 125 (skip) in place of 2 and 3"},
    FORCE_OPTION,
    {0},
};

const struct command command_check = {
    .name = "check",
    .summary = "a regression gate for CI and git bisect",
    .usage = "[OPTION]... BASELINE CANDIDATE\n"
             "--save FILE PROFILE...",
    .description =
        "Holds the candidate to budgets, and names what changed by cause, traffic class, kernel and array. "
        "By "
        "default, bytes migrated or copied and CPU faults may each grow by 5%; time and GPU faults are "
        "noisy, and not gated. --max adds a budget or replaces the default, for slowdown or any measure of "
        "`umscope table`.\n"
        "Exits 0 for a pass, 1 for a regression, and 3 if it is inconclusive: a gated measure was not "
        "recorded, "
        "records were lost, the GPUs differ, or an estimate's bounds allow either. A saved baseline stands "
        "in for its profile in check, compare "
        "and summary.",
    .examples = "umscope check --save baseline.json managed.nvvp\n"
                "umscope check baseline.json new.nvvp --max repeat_bytes=0 --max slowdown=1.2\n"
                "umscope check --markdown baseline.json new.nvvp > comment.md",
    .options = {OPTIONS, GAP_OPTIONS, TABLE_OPTIONS, INPUT_OPTIONS},
    .run = run_check,
};
