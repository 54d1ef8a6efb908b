#include "cli/console.h"
#include "cli/output.h"
#include "cli/publish.h"
#include "cli/save.h"
#include "cli/study.h"
#include "report/gate.h"

#include <stdlib.h>
#include <string.h>

/* `git bisect run` takes every other status below 128 for a bad commit. */
enum {
    BISECT_SKIP = 125,
    BISECT_STOP = 128
};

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
        status = study_refuse_metric(arguments, key, &(struct metric){.key = budget_key(BUDGET_SLOWDOWN)}, 1);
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

static int print_check(const struct arguments *arguments, const struct check *check)
{
    if (option_given(arguments, "json"))
        return print_json(check_json(check));
    if (option_given(arguments, "csv")) {
        study_say_unpaired(check->study);
        return print_csv(check_table(check));
    }
    struct document document = {0};
    check_describe(&document, check, option_given(arguments, "details"));
    return print_document(arguments, &document);
}

static int apply(const struct arguments *arguments, const struct budgets *budgets)
{
    static const int STATUSES[] = {
        [GATE_PASS] = STATUS_OK, [GATE_INCONCLUSIVE] = STATUS_UNDECIDED, [GATE_REGRESSION] = STATUS_FAILED};
    struct loaded_study loaded;
    int status = study_load_for_gate(&loaded, arguments);
    if (status == STATUS_OK) {
        struct check check = check_study(&loaded.study, budgets);
        status = print_check(arguments, &check);
        status = status == STATUS_OK ? STATUSES[check.verdict] : status;
        check_free(&check);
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
