#include "cli/study.h"

#include "cli/console.h"
#include "cli/join.h"
#include "cli/pair_list.h"
#include "load/selection.h"
#include "report/study.h"
#include "trace/suggest.h"
#include "trace/text.h"

#include <stdlib.h>
#include <string.h>

#define GAP_OPTION                                                                                           \
    {                                                                                                        \
        .name = "gap", .type = OPTION_TIME, .value = "TIME",                                                 \
        .help = "count each idle gap up to this long [100us]"                                                \
    }

const struct option GAP_OPTIONS[] = {GAP_OPTION, {0}};

const struct option STUDY_OPTIONS[] = {
    {.name = "baseline",
     .type = OPTION_TEXT,
     .value = "FACTOR=VALUE,...",
     .help = "the runs to compare with; a value alone will do [explicit, else pageable, else pinned]"},
    {.name = "metric",
     .type = OPTION_TEXT,
     .value = "KEY",
     .help = "compare this measure, a column of `umscope table --csv` [time]"},
    {.name = "pairs",
     .type = OPTION_PATH,
     .value = "LIST",
     .help = "name the pairs outright: BASELINE:CANDIDATE,... or a file of lines [NAME] BASELINE CANDIDATE"},
    JOIN_OPTION,
    GAP_OPTION,
    {0},
};

static int load(struct inputs *inputs, const struct arguments *arguments, struct input_request request,
                bool prefer_measured_range)
{
    struct analysis_options options = request.options ? *request.options : ANALYSIS_DEFAULTS;
    options.gap_cap = option_number(arguments, "gap", DEFAULT_GAP_CAP);
    const char *key = option_text(arguments, "metric");
    enum measure_id metric = key ? measure_find(key) : MEASURE_COUNT;
    request.parts |= ANALYSIS_TIMING | (metric < MEASURE_COUNT ? measure_needs(metric) : 0) |
                     (request.measures_only ? 0 : ANALYSIS_PLATFORM);
    request.options = &options;
    request.prefer_measured_range = prefer_measured_range;
    return inputs_load(inputs, arguments, &request);
}

int study_load_table(struct inputs *inputs, const struct arguments *arguments,
                     const struct input_request *request)
{
    return load(inputs, arguments, *request, true);
}

int study_load_digests(struct inputs *inputs, const struct arguments *arguments, bool prefer_measured_range)
{
    struct input_request request = {
        .operands = arguments->operands, .operand_count = arguments->operand_count, .parts = ANALYSIS_DIGEST};
    return load(inputs, arguments, request, prefer_measured_range);
}

/* A value alone is a variant, or else a value of the one factor that has it. */
static int add_bare_baseline(struct run_label *baseline, const struct arguments *arguments,
                             const struct run_table *table, const char *value)
{
    struct text choices = {0};
    size_t found = 0;
    const char *name = FACTOR_VARIANT;
    for (size_t i = 0; table->patterned && i < table->factor_count; i++) {
        if (factor_level(&table->factors[i], value) == NO_LEVEL)
            continue;
        name = table->factors[i].name;
        text_addf(&choices, "%s%s=%s", found++ ? " or " : "", name, value);
    }
    int status = STATUS_OK;
    if (found > 1)
        status = refuse_usage(arguments, "--baseline %s: say which is meant, %s.", value, choices.data);
    else if (table->patterned && !found)
        status =
            refuse_usage(arguments, "--baseline %s: no factor has that value; --dry-run lists them.", value);
    text_free(&choices);
    label_set_factor(baseline, name, value);
    return status;
}

static int read_baseline(struct run_label *baseline, const struct arguments *arguments,
                         const struct inputs *inputs)
{
    const struct run_table *table = &inputs->table;
    const char *text = option_text(arguments, "baseline");
    if (!text)
        return STATUS_OK;
    size_t variant = run_table_factor(table, FACTOR_VARIANT);
    if (!strchr(text, '=') ||
        (variant != NOT_IN_TABLE && factor_level(&table->factors[variant], text) != NO_LEVEL))
        return add_bare_baseline(baseline, arguments, table, text);
    struct selection values = {0};
    struct offer offer = {0};
    for (size_t i = 0; i < inputs->count; i++)
        offer_add(&offer, &inputs->runs[i]->label);
    struct error error = {0};
    selection_add_where(&values, text, &error);
    for (size_t i = 0; !*error.message && i < values.wanted_count; i++) {
        const struct wanted_values *wanted = &values.wanted[i];
        if (wanted->count > 1)
            error_record(&error, 0, "a baseline has one value of each factor");
        offer_check(&offer, wanted->factor, wanted->values[0], &error);
        label_set_factor(baseline, wanted->factor, wanted->values[0]);
    }
    offer_free(&offer);
    selection_free(&values);
    return *error.message ? refuse_usage(arguments, "--baseline %s: %s", text, error.message) : STATUS_OK;
}

int study_refuse_metric(const struct arguments *arguments, const char *key, const struct metric *further,
                        size_t count)
{
    struct text choices = {0};
    struct text list = {0};
    for (size_t i = 0; i < MEASURE_COUNT + count; i++) {
        const char *choice = i < MEASURE_COUNT ? MEASURES[i].key : further[i - MEASURE_COUNT].key;
        text_join(&choices, "|", choice);
        text_join(&list, ", ", choice);
    }
    char *hint = suggest("", choices.data, key);
    int status =
        refuse_usage(arguments, "there is no measure '%s'.%s The measures are %s.", key, hint, list.data);
    free(hint);
    text_free(&choices);
    text_free(&list);
    return status;
}

int study_find_metric(const struct arguments *arguments, const struct run_table *table, const char *key,
                      size_t *metric)
{
    *metric = run_table_metric(table, key);
    return *metric != NOT_IN_TABLE ? STATUS_OK
                                   : study_refuse_metric(arguments, key, table->joined, table->joined_count);
}

static int build(struct loaded_study *loaded, const struct arguments *arguments, const struct pair_list *list,
                 bool first_is_baseline)
{
    const struct run_table *table = &loaded->inputs.table;
    const char *key = option_text(arguments, "metric");
    size_t metric = MEASURE_ACTIVE_NS;
    struct run_label baseline = LABEL_NONE;
    int status = key ? study_find_metric(arguments, table, key, &metric) : STATUS_OK;
    if (status == STATUS_OK)
        status = read_baseline(&baseline, arguments, &loaded->inputs);
    if (status == STATUS_OK) {
        struct metric compared = metric_of(table, metric);
        study_build(&loaded->study, table,
                    &(struct study_options){baseline.factors, baseline.factor_count, &compared,
                                            loaded->inputs.analysing.gap_cap, list->pairs, list->count,
                                            first_is_baseline});
        join_check_pairs(&loaded->study, &loaded->inputs.load.notes);
    }
    label_free(&baseline);
    return status;
}

int study_load(struct loaded_study *loaded, const struct arguments *arguments,
               const struct input_request *request)
{
    *loaded = (struct loaded_study){0};
    const char *pairs = option_text(arguments, "pairs");
    if (pairs && (request->operand_count || option_given(arguments, "baseline")))
        return refuse_usage(arguments, "--pairs names every file and baseline itself; give no others.");
    struct pair_list list = {0};
    int status = pairs ? pair_list_read(&list, pairs) : STATUS_OK;
    struct input_request listed = *request;
    listed.operands = list.paths;
    listed.operand_count = list.path_count;
    if (status == STATUS_OK)
        status = load(&loaded->inputs, arguments, pairs ? listed : *request, true);
    if (status == STATUS_OK)
        status = build(loaded, arguments, &list, false);
    pair_list_free(&list);
    return status;
}

int study_load_for_gate(struct loaded_study *loaded, const struct arguments *arguments)
{
    *loaded = (struct loaded_study){0};
    int status = study_load_digests(&loaded->inputs, arguments, true);
    return status == STATUS_OK ? build(loaded, arguments, &(struct pair_list){0}, true) : status;
}

void study_unload(struct loaded_study *loaded)
{
    study_free(&loaded->study);
    inputs_free(&loaded->inputs);
}

void study_say_unpaired(const struct study *study)
{
    if (!study->unpaired_count)
        return;
    char *reason = unpaired_reason(study, study->unpaired);
    say("%zu run%s not compared, first %s: %s", study->unpaired_count, plural((int64_t)study->unpaired_count),
        run_title(study->unpaired->run), reason);
    free(reason);
}
