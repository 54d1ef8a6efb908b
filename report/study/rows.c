#include "report/study/rows.h"

#include "plots/parts/naming.h"
#include "report/comparison.h"
#include "report/runs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_MEANS_UNSORTED = 6
};

static void add_value(struct table *table, const struct metric *metric, double value)
{
    if (isnan(value))
        table_blank(table);
    else if (metric->id >= MEASURE_COUNT)
        table_real(table, value);
    else
        table_integer(table, llround(value));
}

/* "LEAD time TAIL as a ratio to explicit" */
static void give_caption(struct table *table, const struct study *study, const char *lead, const char *tail)
{
    const char *baseline = study->pairs->baseline.variant;
    for (size_t i = 1; i < study->pair_count; i++)
        if (strcmp(study->pairs[i].baseline.variant, study->pairs->baseline.variant) != 0)
            baseline = "each one's baseline";
    char *caption = string_format("%s %s%s as a ratio to %s", lead,
                                  in_sentence(name_of_metric(&study->metric).text).text, tail, baseline);
    table->caption = text_clean(caption, 0);
    free(caption);
}

static const char *ratio_title(const struct metric *metric)
{
    return metric->is_time ? "Slowdown" : "Ratio";
}

static void add_ratio(struct table *table, double ratio, double low, double high)
{
    if (isnan(ratio))
        table_blank(table);
    else
        table_real(table, ratio);
    if (low < high)
        table_quantity(table, low, "%s to %s", format_ratio(low).text, format_ratio(high).text);
    else
        table_blank(table);
}

static void add_words(struct table *table, const char *words)
{
    if (words && *words)
        table_text(table, words);
    else
        table_blank(table);
}

static bool all_estimated(const struct study *study)
{
    for (size_t i = 0; i < study->pair_count; i++)
        if (!study->pairs[i].obstacle && study->pairs[i].spread != SPREAD_ESTIMATE)
            return false;
    return true;
}

static void add_remarks(struct table *table, const struct comparison *pair, bool say_estimate)
{
    struct text remarks = {0};
    char *remark = comparison_remark(pair);
    text_add(&remarks, !pair->obstacle       ? remark
                       : pair->counter_count ? "counters only"
                                             : "cannot be compared");
    if (say_estimate && pair->spread == SPREAD_ESTIMATE)
        text_join(&remarks, "; ", "estimate");
    if (pair->synthetic)
        text_join(&remarks, "; ", "synthetic");
    add_words(table, mechanism_remark(pair));
    add_words(table, remarks.data);
    text_free(&remarks);
    free(remark);
}

struct table *study_pairs_table(const struct study *study, const char *const *links, size_t most)
{
    const struct metric *metric = &study->metric;
    bool alike = study_has_one_candidate(study);
    const struct column columns[] = {
        {NULL, "Program", COLUMN_TEXT},
        {NULL, alike ? NULL : "Compared", COLUMN_TEXT},
        {NULL, alike ? study->pairs->baseline.variant : "Baseline", metric_column_type(metric->id)},
        {NULL, alike ? study->pairs->candidate.variant : "Candidate", metric_column_type(metric->id)},
        {NULL, ratio_title(metric), COLUMN_RATIO},
        {NULL, "Range", COLUMN_QUANTITY},
        {NULL, "Mainly", COLUMN_TEXT},
        {NULL, "Remarks", COLUMN_TEXT}};
    struct table *table = table_new(columns, COUNT_OF(columns));
    give_caption(table, study, "Each pair's", ", and the candidate's");
    bool say_estimate = !all_estimated(study);
    for (size_t row = 0; row < study->pair_count && row < most; row++) {
        const struct comparison *pair = &study->pairs[row];
        /* Only the title tells the runs of one file apart. */
        table_text(table, pair->clues ? pair->title : pair->program);
        if (links)
            table_link(table, links[row]);
        table_textf(table, "%s → %s", pair->baseline.variant, pair->candidate.variant);
        add_value(table, metric, pair->baseline.sample.value);
        add_value(table, metric, pair->candidate.sample.value);
        add_ratio(table, pair->slowdown, pair->low, pair->high);
        add_remarks(table, pair, say_estimate);
    }
    return table;
}

static void add_place(struct table *table, const struct standings *standings, size_t place)
{
    size_t sharing = 0;
    for (size_t i = 0; i < standings->count; i++)
        sharing += standings->contenders[i].place == place;
    if (place)
        table_quantity(table, (double)place, "%s%zu", sharing > 1 ? "=" : "", place);
    else
        table_blank(table);
}

struct table *study_ranking_table(const struct study *study, const struct standings *standings,
                                  const char *const *links)
{
    const struct metric *metric = &study->metric;
    const struct column columns[] = {
        {NULL, "Place", COLUMN_QUANTITY},
        {NULL, "Variant", COLUMN_TEXT},
        {NULL, metric->id == MEASURE_ACTIVE_NS ? "Time" : metric->title, metric_column_type(metric->id)},
        {NULL, ratio_title(metric), COLUMN_RATIO},
        {NULL, "Range", COLUMN_QUANTITY},
        {NULL, "Migrated", COLUMN_BYTES},
        {NULL, "CPU faults", COLUMN_COUNT},
        {NULL, "GPU fault groups", COLUMN_COUNT},
        {NULL, "Remote maps", COLUMN_COUNT},
        {NULL, "Mainly", COLUMN_TEXT},
        {NULL, "Remarks", COLUMN_TEXT}};
    struct table *table = table_new(columns, COUNT_OF(columns));
    give_caption(table, study, "Variants in order of", ", with each");
    bool say_estimate = !all_estimated(study);
    for (const struct contender *it = standings->contenders; it < standings->contenders + standings->count;
         it++) {
        const struct comparison *pair = it->pair;
        add_place(table, standings, it->place);
        table_text(table, it->side->variant);
        if (links && pair)
            table_link(table, links[pair - study->pairs]);
        add_value(table, metric, it->side->sample.value);
        add_ratio(table, pair ? pair->slowdown : NAN, pair ? pair->low : NAN, pair ? pair->high : NAN);
        table_integer(table, side_tally(it->side, KINDS_MIGRATION).bytes);
        table_integer(table, side_tally(it->side, KIND(EVENT_CPU_FAULT)).count);
        table_integer(table, side_tally(it->side, KIND(EVENT_GPU_FAULT)).count);
        table_integer(table, side_tally(it->side, KIND(EVENT_REMOTE_MAP)).count);
        if (pair) {
            add_remarks(table, pair, say_estimate);
        } else {
            table_blank(table);
            table_text(table, "baseline");
        }
    }
    table_hide_empty_columns(table, true);
    return table;
}

static void add_contender(struct table *table, const struct contender *contender)
{
    table_text(table, contender->side->variant);
    table_real(table, contender->pair ? contender->pair->slowdown : 1);
}

struct table *study_winners_table(const struct study *study)
{
    bool timed = study->metric.is_time;
    const struct column columns[] = {{NULL, "Program", COLUMN_TEXT},
                                     {NULL, "Variants", COLUMN_COUNT},
                                     {NULL, timed ? "Fastest" : "Least", COLUMN_TEXT},
                                     {NULL, "Its ratio", COLUMN_RATIO},
                                     {NULL, "Tied with it", COLUMN_COUNT},
                                     {NULL, "Baseline's place", COLUMN_QUANTITY},
                                     {NULL, timed ? "Slowest" : "Most", COLUMN_TEXT},
                                     {NULL, "Its ratio", COLUMN_RATIO},
                                     {NULL, "Mainly", COLUMN_TEXT}};
    struct table *table = table_new(columns, COUNT_OF(columns));
    give_caption(table, study, "The variants with the least and most", " for each program,");
    for (const struct standings *it = study->standings; it < study->standings + study->standings_count;
         it++) {
        table_text(table, it->first_pair->program);
        table_integer(table, (int64_t)it->count);
        add_contender(table, it->best);
        table_integer(table, (int64_t)it->first_count - 1);
        add_place(table, it, it->baseline->place);
        add_contender(table, it->worst);
        add_words(table, it->worst->pair ? mechanism_remark(it->worst->pair) : NULL);
    }
    return table;
}

static void add_mean(struct table *table, const struct means *means, const struct series *series)
{
    const struct geometric_mean *mean = &series->mean;
    add_ratio(table, mean->slowdown, mean->range.low, mean->range.high);
    table_integer(table, (int64_t)mean->pair_count);
    struct text remarks = {0};
    if (series_pair_count(series) > mean->pair_count)
        text_addf(&remarks, "%zu left out", series_pair_count(series) - mean->pair_count);
    if (series_is_uneven(means, series))
        text_join(&remarks, "; ", "programs differ by row");
    if (mean->mixed_bases)
        text_join(&remarks, "; ", "not all timed alike");
    if (mean->synthetic)
        text_join(&remarks, "; ", "includes synthetic data");
    add_words(table, remarks.data);
    text_free(&remarks);
}

static void say_programs(struct document *notes, const struct means *means, const char *by, const char *noun)
{
    char *programs = shared_programs_remark(means, noun, "row");
    if (means->narrowed)
        document_add(notes, BLOCK_ITEM, "Means by %s are over %s.", by, programs);
    free(programs);
}

/* Those with no ratio come last. */
static int by_slowdown(const void *a, const void *b)
{
    const struct series *left = *(const struct series *const *)a;
    const struct series *right = *(const struct series *const *)b;
    int order = COMPARE(fmin(left->mean.slowdown, INFINITY), fmin(right->mean.slowdown, INFINITY));
    return order ? order : COMPARE(left, right);
}

static void add_variant_means(struct table *table, const struct study *study)
{
    const struct series **listed = memory_zeroed(study->means.count + 1, sizeof *listed);
    size_t count = 0;
    for (size_t i = 0; i < study->means.count; i++)
        if (series_is_listed(&study->means.series[i]))
            listed[count++] = &study->means.series[i];
    if (count > MOST_MEANS_UNSORTED && study->standings_count)
        qsort(listed, count, sizeof *listed, by_slowdown);
    for (size_t i = 0; i < count; i++) {
        const struct comparison *pair = listed[i]->first;
        if (study->outright)
            table_text(table, "all");
        else
            table_textf(table, "%s%s%s", pair->candidate.variant, pair->group ? " in " : "",
                        pair->group ? pair->group : "");
        add_mean(table, &study->means, listed[i]);
    }
    free(listed);
}

/* Not if the means by variant and group have said it, or if each of its means is of a single pair. */
static bool is_worth_means(const struct study *study, size_t factor)
{
    if (study->baseline_factors == FACTOR_BIT(factor) ||
        (FACTOR_BIT(factor) == run_table_bit(study->table, FACTOR_GROUP) && study_has_one_candidate(study)))
        return false;
    for (size_t level = 0; level < study->factor_means[factor].count; level++)
        if (study->factor_means[factor].series[level].mean.pair_count > 1)
            return true;
    return false;
}

void study_describe_means(struct document *document, const struct study *study)
{
    static const struct column COLUMNS[] = {{NULL, "Pairs with", COLUMN_TEXT},
                                            {NULL, "Geometric mean", COLUMN_RATIO},
                                            {NULL, "Range", COLUMN_QUANTITY},
                                            {NULL, "Pairs", COLUMN_COUNT},
                                            {NULL, "Remarks", COLUMN_TEXT}};
    struct table *table = table_new(COLUMNS, COUNT_OF(COLUMNS));
    give_caption(table, study, "Geometric means of", "");
    struct document notes = {0};
    add_variant_means(table, study);
    say_programs(&notes, &study->means, "variant", "programs");
    for (size_t i = 0; i < study->table->factor_count; i++) {
        const struct table_factor *factor = &study->table->factors[i];
        const struct means *means = &study->factor_means[i];
        if (!is_worth_means(study, i))
            continue;
        for (size_t level = 0; level < means->count; level++)
            if (means->series[level].mean.pair_count) {
                table_textf(table, "%s=%s", factor->name, factor->levels[level].label);
                add_mean(table, means, &means->series[level]);
            }
        say_programs(&notes, means, factor->name, "cases");
    }
    document_table(document, table);
    document_move(document, &notes);
}
