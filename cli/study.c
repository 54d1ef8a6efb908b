#include "cli/study.h"

#include "cli/console.h"
#include "cli/pair_list.h"

#include <stdlib.h>

#define GAP_OPTION                                                                                           \
    {                                                                                                        \
        .name = "gap", .type = OPTION_TIME, .value = "TIME",                                                 \
        .help = "count each idle gap up to this long [100us]"                                                \
    }

const struct option GAP_OPTIONS[] = {GAP_OPTION, {0}};

const struct option STUDY_OPTIONS[] = {
    {.name = "baseline",
     .type = OPTION_TEXT,
     .value = "VARIANT",
     .help = "in a folder, the variant to compare with [explicit, else pageable, else pinned]"},
    {.name = "pairs",
     .type = OPTION_PATH,
     .value = "LIST",
     .help = "name the pairs outright: BASELINE:CANDIDATE,... or a file of lines [NAME] BASELINE CANDIDATE"},
    GAP_OPTION,
    {0},
};

static int load(struct inputs *inputs, const struct arguments *arguments, const struct study_request *request,
                bool prefer_measured_range)
{
    struct analysis_options options = request->options ? *request->options : ANALYSIS_DEFAULTS;
    options.gap_cap = option_number(arguments, "gap", DEFAULT_GAP_CAP);
    struct input_request input = {.operands = request->operands,
                                  .operand_count = request->operand_count,
                                  .keep_events = request->keep_events,
                                  .prefer_measured_range = prefer_measured_range,
                                  .parts = request->parts |
                                           (request->for_gate ? ANALYSIS_DIGEST : ANALYSIS_TIMING),
                                  .options = &options,
                                  .reduce_ranks = request->reduce_ranks};
    return inputs_load(inputs, arguments, &input);
}

int study_load_digests(struct inputs *inputs, const struct arguments *arguments, bool prefer_measured_range)
{
    struct study_request request = {
        .operands = arguments->operands, .operand_count = arguments->operand_count, .for_gate = true};
    return load(inputs, arguments, &request, prefer_measured_range);
}

static void build(struct loaded_study *loaded, const struct study_options *options)
{
    const struct inputs *inputs = &loaded->inputs;
    struct study_input *list = memory_zeroed(inputs->count, sizeof *list);
    for (size_t i = 0; i < inputs->count; i++) {
        const struct origin *origin = &inputs->origins[i];
        list[i] = (struct study_input){inputs->analyses[i], inputs->runs[i], origin->operand, origin->file,
                                       origin->in_folder};
    }
    study_build(&loaded->study, list, inputs->count, options);
    free(list);
}

int study_load(struct loaded_study *loaded, const struct arguments *arguments,
               const struct study_request *request)
{
    *loaded = (struct loaded_study){.gap_cap = option_number(arguments, "gap", DEFAULT_GAP_CAP)};
    const char *pairs = option_text(arguments, "pairs");
    if (pairs && (request->operand_count || option_given(arguments, "baseline")))
        return refuse_usage(arguments, "--pairs names every file and baseline itself; give no others.");
    struct pair_list list = {0};
    int status = pairs ? pair_list_read(&list, pairs) : STATUS_OK;
    struct study_request listed = *request;
    listed.operands = list.paths;
    listed.operand_count = list.path_count;
    if (status == STATUS_OK)
        status = load(&loaded->inputs, arguments, pairs ? &listed : request, true);
    if (status == STATUS_OK)
        build(loaded, &(struct study_options){option_text(arguments, "baseline"), loaded->gap_cap, list.pairs,
                                              list.count, request->for_gate});
    pair_list_free(&list);
    return status;
}

void study_unload(struct loaded_study *loaded)
{
    study_free(&loaded->study);
    inputs_free(&loaded->inputs);
}

void study_say_unpaired(const struct study *study)
{
    if (study->unpaired_count)
        say("%zu run%s not compared, first %s: %s", study->unpaired_count,
            plural((int64_t)study->unpaired_count), run_title(study->unpaired[0].run),
            study->unpaired[0].reason);
}
