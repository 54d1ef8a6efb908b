#include "cli/console.h"
#include "cli/output.h"
#include "cli/study.h"
#include "report/comparison.h"
#include "report/counters.h"
#include "report/study.h"

#include <stdlib.h>

enum {
    MOST_DETAILED_PAIRS = 4
};

static int print_as_csv(const struct arguments *arguments, const struct study *study)
{
    if (option_given(arguments, "counters"))
        return print_csv(counter_changes_table(study->pairs, study->pair_count));
    bool counted = false;
    for (size_t i = 0; i < study->pair_count; i++)
        counted |= study->pairs[i].counter_count > 0;
    if (counted)
        say("add --counters for a table of the hardware counters");
    return print_csv(study_table(study));
}

static int print_study(const struct arguments *arguments, const struct study *study)
{
    if (option_given(arguments, "json"))
        return print_json(study_json(study));
    if (option_given(arguments, "csv"))
        return print_as_csv(arguments, study);
    struct document document = {0};
    bool every_counter = option_given(arguments, "counters");
    bool detailed =
        every_counter || study->pair_count <= MOST_DETAILED_PAIRS || option_given(arguments, "details");
    bool for_a_paper = option_given(arguments, "latex") || option_given(arguments, "markdown");
    if (study->pair_count > 1)
        study_describe(
            &document, study,
            (struct study_view){.every_pair = detailed || (for_a_paper && study->standings_count < 2)});
    for (size_t i = 0; detailed && i < study->pair_count; i++) {
        document_add(&document, BLOCK_HEADING, "%s", study->pairs[i].title);
        comparison_describe(&document, &study->pairs[i],
                            (size_t)option_number(arguments, "top", COMPARISON_TOP_KERNELS));
        counter_changes_describe(&document, &study->pairs[i], every_counter ? SIZE_MAX : COUNTERS_TOP);
    }
    if (!detailed)
        study_describe_doubts(&document, study);
    study_describe_unpaired(&document, study);
    if (!detailed && !for_a_paper)
        document_add(&document, BLOCK_PARAGRAPH, "--details shows each pair in full, with all its warnings.");
    return print_document(arguments, &document);
}

static int refuse_for(const struct arguments *arguments, const struct loaded_study *loaded,
                      const char *reason)
{
    const struct inputs *inputs = &loaded->inputs;
    const struct unpaired *first = &loaded->study.unpaired[0];
    if (inputs->table.rows->origin.in_folder || option_given(arguments, "baseline")) {
        char *advice = study_pairing_advice(&loaded->study);
        int status = refuse_usage(arguments, "no pairs found: %s. %s", reason, advice);
        free(advice);
        return status;
    }
    if (inputs->file_count > 1) {
        say("no pairs found. %s: %s", run_title(first->run), reason);
        return STATUS_UNDECIDED;
    }
    if (inputs->count > 1)
        return refuse_usage(
            arguments,
            "%s holds %zu runs; name two of them, as FILE#1 FILE#2. `umscope summary --csv` lists them.",
            inputs->files[0], inputs->count);
    return refuse_usage(arguments, "compare needs a baseline and a candidate, or a folder of pairs.");
}

static int refuse_no_pair(const struct arguments *arguments, const struct loaded_study *loaded)
{
    char *reason = unpaired_reason(&loaded->study, loaded->study.unpaired);
    int status = refuse_for(arguments, loaded, reason);
    free(reason);
    return status;
}

static int run_compare(const struct arguments *arguments)
{
    /* Findings are set side by side for a before and an after, and not for each pair of a study. */
    bool explained = arguments->operand_count == 2 || option_given(arguments, "details");
    struct input_request request = {.operands = arguments->operands,
                                    .operand_count = arguments->operand_count,
                                    .parts = explained ? ANALYSIS_EXPLANATION : 0};
    struct loaded_study loaded;
    int status = study_load(&loaded, arguments, &request);
    const struct study *study = &loaded.study;
    if (status == STATUS_OK)
        status = study->pair_count ? print_study(arguments, study) : refuse_no_pair(arguments, &loaded);
    if (status == STATUS_OK && option_given(arguments, "csv"))
        study_say_unpaired(study);
    for (size_t i = 0; status == STATUS_OK && i < study->pair_count; i++)
        if (study->pairs[i].obstacle && !study->pairs[i].counter_count)
            status = STATUS_UNDECIDED;
    study_unload(&loaded);
    return status;
}

static const struct option OPTIONS[] = {
    {.name = "counters",
     .help = "list every hardware counter; with --csv, print those instead of the slowdowns"},
    {.name = "top",
     .type = OPTION_COUNT,
     .value = "N",
     .help = "list this many kernels, of those that changed most [10]"},
    {0},
};

const struct command command_compare = {
    .name = "compare",
    .summary = "how much slower one run was than another, and where the time went",
    .usage = "[OPTION]... BASELINE CANDIDATE...\n"
             "[OPTION]... FOLDER...\n"
             "[OPTION]... --pairs LIST",
    .description =
        "Gives each candidate's slowdown, its range, the parts of the time that changed, bytes "
        "against bytes, and "
        "the change per kernel. Traces are timed by active time, summaries by an estimate, and "
        "runs with --range "
        "by that range's wall time.\n"
        "Given a managed run before a change and one after, it says which findings went, remain or are new.\n"
        "In a folder, files named NAME-VARIANT[-REPEAT][.rankN] are paired by name. Repeats give "
        "a median and a "
        "bootstrap interval, pairs a geometric mean, and several variants a ranking. --pattern reads other "
        "names.\n"
        "Exits 3 if a pair cannot be compared, as when a profile records no kernel times.",
    .examples = "umscope compare explicit.csv managed.csv\n"
                "umscope compare runs/ --pattern '{app}_{percent}' --baseline percent=100\n"
                "umscope compare --metric um_htod_bytes before.log after.log\n"
                "umscope compare --csv v100/ h100/ > slowdown.csv",
    .options = {OPTIONS, STUDY_OPTIONS, TABLE_OPTIONS, INPUT_OPTIONS},
    .run = run_compare,
};
