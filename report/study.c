#include "report/study.h"

#include "report/comparison.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_MEANS_IN_CONCLUSION = 3,
    MOST_PAIRS = 500,
    MOST_UNPAIRED = 10,
    MOST_NAMED = 5
};

static void conclude(struct document *document, const struct study *study)
{
    size_t readings[READING_UNCLEAR + 1] = {0};
    for (size_t i = 0; i < study->pair_count; i++)
        readings[study->pairs[i].reading]++;
    struct text text = {0};
    text_addf(&text, "Of %zu pairs", study->pair_count);
    const char *separator = ": ";
    for (size_t i = 1; i <= COUNT_OF(readings); i++) {
        enum reading reading = i % COUNT_OF(readings);
        if (!readings[reading])
            continue;
        text_addf(&text, "%s%zu %s%s", separator, readings[reading],
                  reading >= READING_NO_DIFFERENCE ? "with " : "",
                  reading ? reading_text(reading) : "not comparable");
        separator = ", ";
    }
    for (size_t i = 0; study->mean_count <= MOST_MEANS_IN_CONCLUSION && i < study->mean_count; i++) {
        const struct geometric_mean *mean = &study->means[i];
        text_addf(&text, "%s%s", i ? ", " : ". Geometric mean: ", format_ratio(mean->slowdown).text);
        if (mean->variant)
            text_addf(&text, " for %s", shorten(mean->variant).text);
        if (mean->group)
            text_addf(&text, " in %s", shorten(mean->group).text);
    }
    document_add(document, BLOCK_CONCLUSION, "%s.", text.data);
    text_free(&text);
}

static void add_remarks(struct table *table, const struct comparison *pair)
{
    struct text remarks = {0};
    char *remark = comparison_remark(pair);
    text_add(&remarks, pair->basis ? remark : pair->counter_count ? "counters only" : "cannot be compared");
    if (pair->basis == BASIS_SUMMARY)
        text_join(&remarks, "; ", "estimate");
    if (pair->basis == BASIS_RANGE && !pair->spread)
        text_join(&remarks, "; ", "one run each");
    if (pair->synthetic)
        text_join(&remarks, "; ", "synthetic");
    table_text(table, remarks.length ? remarks.data : "");
    text_free(&remarks);
    free(remark);
}

static struct table *overview_table(const struct study *study)
{
    static const struct column COLUMNS[] = {
        {NULL, "Pair", COLUMN_TEXT},      {NULL, "Sides", COLUMN_TEXT},     {NULL, "Baseline", COLUMN_TIME},
        {NULL, "Candidate", COLUMN_TIME}, {NULL, "Slowdown", COLUMN_RATIO}, {NULL, "Range", COLUMN_TEXT},
        {NULL, "Remarks", COLUMN_TEXT}};
    struct table *table = table_new(COLUMNS, COUNT_OF(COLUMNS));
    for (size_t row = 0; row < study->pair_count && row < MOST_PAIRS; row++) {
        const struct comparison *pair = &study->pairs[row];
        /* The sides have a column of their own, but do not tell the runs of one file apart. */
        if (pair->pairing)
            table_text(table, pair->title);
        else
            table_textf(table, "%s%s%s", pair->group ? pair->group : "", pair->group ? "/" : "", pair->name);
        table_textf(table, "%s → %s", pair->baseline.variant, pair->candidate.variant);
        if (pair->basis) {
            table_integer(table, pair->baseline.time.total);
            table_integer(table, pair->candidate.time.total);
            table_real(table, pair->slowdown);
        }
        for (int i = 0; !pair->basis && i < 3; i++)
            table_blank(table);
        if (pair->spread)
            table_textf(table, "%s to %s", format_ratio(pair->low).text, format_ratio(pair->high).text);
        else
            table_blank(table);
        add_remarks(table, pair);
    }
    return table;
}

static struct table *means_table(const struct study *study)
{
    bool grouped = study->mean_count && study->means[0].group;
    bool has_variants = study->mean_count && study->means[0].variant;
    const struct column columns[] = {{"group", grouped ? "Group" : NULL, COLUMN_TEXT},
                                     {"variant", has_variants ? "Variant" : NULL, COLUMN_TEXT},
                                     {"slowdown", "Geometric mean", COLUMN_RATIO},
                                     {"pairs", "Pairs", COLUMN_COUNT},
                                     {"doubtful_pairs", NULL, COLUMN_COUNT},
                                     {"mixed_bases", NULL, COLUMN_FLAG},
                                     {"synthetic", NULL, COLUMN_FLAG},
                                     {NULL, "Remarks", COLUMN_TEXT}};
    struct table *table = table_new(columns, COUNT_OF(columns));
    for (size_t i = 0; i < study->mean_count; i++) {
        const struct geometric_mean *mean = &study->means[i];
        table_text(table, mean->group);
        table_text(table, mean->variant);
        table_real(table, mean->slowdown);
        table_integer(table, (int64_t)mean->pair_count);
        table_integer(table, (int64_t)mean->doubtful_count);
        table_integer(table, mean->mixed_bases);
        table_integer(table, mean->synthetic);
        struct text remarks = {0};
        if (mean->doubtful_count)
            text_addf(&remarks, "%zu may not be the same work", mean->doubtful_count);
        if (mean->mixed_bases)
            text_join(&remarks, "; ", "not all timed alike");
        if (mean->synthetic)
            text_join(&remarks, "; ", "includes synthetic data");
        table_text(table, remarks.length ? remarks.data : "");
        text_free(&remarks);
    }
    return table;
}

static void explain_ranges(struct document *document, const struct study *study)
{
    bool spreads[SPREAD_BOOTSTRAP + 1] = {false};
    for (size_t i = 0; i < study->pair_count; i++)
        spreads[study->pairs[i].spread] = true;
    if (spreads[SPREAD_BOOTSTRAP])
        document_add(document, BLOCK_ITEM,
                     "With repeats, times are medians and the range is a 95%% bootstrap interval.");
    if (spreads[SPREAD_GAP_CAPS])
        document_add(
            document, BLOCK_ITEM,
            "With one run a side, the range shows how the cap on idle gaps moves the ratio, not noise.");
}

/* The first run left over that another one differs from in its variant alone. Runs come sorted by name. */
static const struct run_label *likely_baseline(const struct study *study)
{
    for (size_t i = 1; i < study->unpaired_count; i++) {
        const struct run_label *first = &study->unpaired[i - 1].run->label;
        const struct run_label *second = &study->unpaired[i].run->label;
        if (first->name && second->name && first->variant && second->variant &&
            strcmp(first->name, second->name) == 0 && strcmp(first->variant, second->variant) != 0)
            return first;
    }
    return NULL;
}

char *study_pairing_advice(const struct study *study)
{
    const struct run_label *label = likely_baseline(study);
    if (label)
        return string_format(
            "Say which variant is the baseline, as in --baseline %s, or name the pairs with --pairs.",
            shorten(label->variant).text);
    return string_copy(
        "Give a baseline and a candidate (FILE#1 FILE#2 for two runs of one file), or a folder "
        "of files named like gemm-explicit.csv and gemm-managed.csv, or use --pairs.");
}

/* Gives one item to the runs from `first` on that share its reason, and returns the index after them. */
static size_t describe_alike(struct document *document, const struct study *study, size_t first)
{
    const char *reason = study->unpaired[first].reason;
    struct text titles = {0};
    size_t end = first;
    for (; end < study->unpaired_count && strcmp(study->unpaired[end].reason, reason) == 0; end++)
        if (end - first < MOST_NAMED)
            text_join(&titles, ", ", run_title(study->unpaired[end].run));
    if (end - first > MOST_NAMED)
        text_addf(&titles, " and %s more", format_count((int64_t)(end - first) - MOST_NAMED).text);
    document_add(document, BLOCK_ITEM, "%s: %s.", titles.data, reason);
    text_free(&titles);
    return end;
}

void study_describe_unpaired(struct document *document, const struct study *study)
{
    if (!study->unpaired_count)
        return;
    document_add(document, BLOCK_SUBHEADING, "Not compared");
    size_t next = 0;
    for (size_t items = 0; next < study->unpaired_count && items < MOST_UNPAIRED; items++)
        next = describe_alike(document, study, next);
    if (next < study->unpaired_count)
        document_add(document, BLOCK_ITEM, "%s more; `compare --json` lists them all.",
                     format_count((int64_t)(study->unpaired_count - next)).text);
}

void study_describe(struct document *document, const struct study *study)
{
    for (size_t i = 0; i < study->pair_count; i++)
        document->synthetic |= study->pairs[i].synthetic;
    conclude(document, study);
    document_table(document, overview_table(study));
    if (study->pair_count > MOST_PAIRS)
        document_add(document, BLOCK_ITEM, "These are the first %d pairs; `compare --csv` lists them all.",
                     MOST_PAIRS);
    explain_ranges(document, study);
    document_table(document, means_table(study));
    study_describe_unpaired(document, study);
}

json_t *study_unpaired_json(const struct study *study)
{
    json_t *unpaired = json_array();
    for (size_t i = 0; i < study->unpaired_count; i++) {
        json_t *object = identity_json(study->unpaired[i].run);
        json_set_text(object, "reason", study->unpaired[i].reason);
        json_array_append_new(unpaired, object);
    }
    return unpaired;
}

json_t *study_json(const struct study *study)
{
    json_t *json = json_document();
    json_t *pairs = json_set_array(json, "pairs");
    for (size_t i = 0; i < study->pair_count; i++)
        json_array_append_new(pairs, comparison_json(&study->pairs[i]));
    json_object_set_new(json, "geometric_means", json_of_table(means_table(study)));
    json_object_set_new(json, "unpaired", study_unpaired_json(study));
    return json;
}

static void add_csv_row(struct table *table, const struct comparison *pair)
{
    const char *texts[] = {pair->group,
                           pair->name,
                           pair->baseline.variant,
                           pair->candidate.variant,
                           pair->baseline.run->source,
                           pair->candidate.run->source,
                           basis_id(pair->basis),
                           reading_text(pair->reading)};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        table_text(table, texts[i]);
    table_integer(table, pair->basis ? pair->baseline.time.total : UNKNOWN);
    table_integer(table, pair->basis ? pair->candidate.time.total : UNKNOWN);
    table_real(table, pair->slowdown);
    table_real(table, pair->low);
    table_real(table, pair->high);
    table_integer(table, (int64_t)pair->baseline.repeat_count);
    table_integer(table, (int64_t)pair->candidate.repeat_count);
    for (int part = 0; part < PART_COUNT; part++)
        table_integer(table, pair->basis ? pair->delta[part] : UNKNOWN);
    for (int route = ROUTE_TO_GPU; route <= ROUTE_TO_CPU; route++) {
        table_integer(table, pair->baseline.bytes[route]);
        table_integer(table, pair->candidate.bytes[route]);
    }
    table_integer(table, pair->synthetic);
    struct text ids = {0};
    for (size_t i = 0; i < pair->warning_count; i++)
        if (!i || pair->warnings[i].kind != pair->warnings[i - 1].kind)
            text_join(&ids, " ", warning_id(pair->warnings[i].kind));
    table_text(table, ids.length ? ids.data : "");
    text_free(&ids);
    char *obstacle = comparison_obstacle(pair);
    table_text(table, obstacle);
    free(obstacle);
}

struct table *study_table(const struct study *study)
{
    static const struct column COLUMNS[] = {
        {"group", NULL, COLUMN_TEXT},
        {"name", NULL, COLUMN_TEXT},
        {"baseline", NULL, COLUMN_TEXT},
        {"candidate", NULL, COLUMN_TEXT},
        {"baseline_source", NULL, COLUMN_TEXT},
        {"candidate_source", NULL, COLUMN_TEXT},
        {"basis", NULL, COLUMN_TEXT},
        {"reading", NULL, COLUMN_TEXT},
        {"baseline_ns", NULL, COLUMN_TIME},
        {"candidate_ns", NULL, COLUMN_TIME},
        {"slowdown", NULL, COLUMN_RATIO},
        {"slowdown_low", NULL, COLUMN_RATIO},
        {"slowdown_high", NULL, COLUMN_RATIO},
        {"baseline_repeats", NULL, COLUMN_COUNT},
        {"candidate_repeats", NULL, COLUMN_COUNT},
        {"delta_migration_ns", NULL, COLUMN_TIME_CHANGE},
        {"delta_gpu_fault_ns", NULL, COLUMN_TIME_CHANGE},
        {"delta_kernel_ns", NULL, COLUMN_TIME_CHANGE},
        {"delta_copy_ns", NULL, COLUMN_TIME_CHANGE},
        {"delta_gap_ns", NULL, COLUMN_TIME_CHANGE},
        {"baseline_to_gpu_bytes", NULL, COLUMN_BYTES},
        {"candidate_to_gpu_bytes", NULL, COLUMN_BYTES},
        {"baseline_to_cpu_bytes", NULL, COLUMN_BYTES},
        {"candidate_to_cpu_bytes", NULL, COLUMN_BYTES},
        {"synthetic", NULL, COLUMN_FLAG},
        {"warnings", NULL, COLUMN_TEXT},
        {"obstacle", NULL, COLUMN_TEXT},
    };
    struct table *table = table_new(COLUMNS, COUNT_OF(COLUMNS));
    for (size_t i = 0; i < study->pair_count; i++)
        add_csv_row(table, &study->pairs[i]);
    return table;
}
