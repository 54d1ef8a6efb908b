/* The two figures of slowdowns: beside the parts of the time, and alone. */
#include "plots/figures.h"
#include "plots/parts/bar_chart.h"
#include "plots/remarks.h"

#include <math.h>
#include <stdlib.h>

#define WIDEST_BASELINE_NAME 8.0 /* in an axis title */

static const struct key_entry SLICES[PIECE_LIMIT] = {{"Kernel", "kernel", .shape = SHAPE_BAR},
                                                     {"GPU faults", "gpu_fault", .shape = SHAPE_BAR},
                                                     {"To GPU", "time_to_gpu", .shape = SHAPE_BAR},
                                                     {"To CPU", "time_to_cpu", .shape = SHAPE_BAR},
                                                     {"Other moves", "time_on_gpus", .shape = SHAPE_BAR},
                                                     {"GPU idle", "gap", .shape = SHAPE_BAR}};

/* What the candidates of a figure come to. */
struct survey {
    const struct study *study;
    const struct comparison *last; /* that has a ratio */
    const struct comparison *by_basis[BASIS_RANGE + 1];
    bool spreads[SPREAD_BOOTSTRAP + 1];
    size_t count, doubtful; /* with a ratio, and those of them in doubt */
    size_t unclear;         /* of the rest */
    size_t estimates;       /* of the clear ones, as is the range */
    double least, most;
    size_t fewest_repeats, most_repeats;
    struct name measured; /* "Time", or the metric */
    bool by_metric;
};

static bool is_drawable(double ratio)
{
    return isfinite(ratio) && ratio > 0;
}

static struct survey survey_of(const struct study *study, const struct lineup *lineup)
{
    struct survey survey = {study, .least = INFINITY, .fewest_repeats = SIZE_MAX,
                            .measured = name_of_metric(&study->metric),
                            .by_metric = study->metric.id != MEASURE_ACTIVE_NS};
    for (const struct lineup_bar *bar = lineup->bars; bar < lineup->bars + lineup->count; bar++) {
        const struct comparison *pair = bar->pair;
        if (!is_candidate(bar) || !is_drawable(pair->slowdown))
            continue;
        survey.last = survey.by_basis[survey.by_metric ? BASIS_NONE : pair->basis] = pair;
        survey.spreads[pair->spread] = true;
        survey.count++;
        for (int i = 0; i < 2; i++) {
            size_t repeats = (i ? &pair->candidate : &pair->baseline)->repeat_count;
            survey.fewest_repeats = repeats < survey.fewest_repeats ? repeats : survey.fewest_repeats;
            survey.most_repeats = repeats > survey.most_repeats ? repeats : survey.most_repeats;
        }
        if (comparison_is_doubtful(pair) || pair->reading == READING_UNCLEAR) {
            ++*(comparison_is_doubtful(pair) ? &survey.doubtful : &survey.unclear);
            continue;
        }
        survey.estimates += pair->spread == SPREAD_ESTIMATE;
        survey.least = fmin(survey.least, pair->slowdown);
        survey.most = fmax(survey.most, pair->slowdown);
    }
    return survey;
}

static bool refuse_study(const struct study *study, struct error *error)
{
    if (!study->pair_count)
        return error_set(
            error, "a slowdown needs two runs: give a baseline and a candidate, a folder with files named "
                   "like NAME-explicit.csv and NAME-managed.csv, or --pattern and --baseline");
    char *obstacle = comparison_obstacle(study->pairs);
    error_record(error, 0, "%s has no slowdown to draw: %s", name_of_text(study->pairs->title).text,
                 obstacle ? obstacle : "one side has nothing of what is compared");
    free(obstacle);
    return false;
}

static const char *verb_of(const struct survey *survey, bool several)
{
    if (survey->study->metric.is_time)
        return several ? "take" : "takes";
    return several ? "have" : "has";
}

static struct name title_of_one(const struct survey *survey)
{
    const struct comparison *pair = survey->last;
    const char *doubt = survey->doubtful                         ? ", but the two may not be comparable"
                        : pair->reading == READING_NO_DIFFERENCE ? ", which is no difference"
                        : pair->reading == READING_UNCLEAR       ? ", but the direction is unclear"
                        : pair->within_noise                     ? ", which may be noise"
                                                                 : "";
    bool estimate = pair->spread == SPREAD_ESTIMATE;
    return named(
        "%s%s %s %s%s%s the %s of %s%s",
        name_of_subject((const struct run *[]){pair->baseline.run, pair->candidate.run}, 2).text,
        name_of_text(pair->candidate.variant).text, verb_of(survey, false), estimate ? "an estimated " : "",
        format_ratio(pair->slowdown).text,
        estimate ? named(" (%s to %s)", format_real(pair->low).text, format_real(pair->high).text).text : "",
        in_sentence(survey->measured.text).text, name_of_text(pair->baseline.variant).text, doubt);
}

/* "managed takes", "pinned and zerocopy take", or beyond a few variants "the candidates take". */
static struct name candidates_take(const struct survey *survey, const struct lineup *lineup)
{
    struct names variants = {0};
    for (size_t i = 0; i < lineup->series_count; i++)
        names_intern_string(&variants, name_of_text(lineup->series[i]->pair->candidate.variant).text);
    size_t count = variants.count;
    struct name list = {""};
    for (uint32_t i = 1; i <= count && count <= MOST_LISTED; i++)
        list = named("%s%s%s", list.text, i == 1 ? "" : i < count ? ", " : " and ", names_text(&variants, i));
    names_free(&variants);
    return named("%s %s", *list.text ? list.text : "the candidates", verb_of(survey, count != 1));
}

static struct name title_of(const struct survey *survey, const struct lineup *lineup)
{
    if (survey->count == 1)
        return title_of_one(survey);
    const struct run *runs[2 * PAIR_LIMIT];
    size_t count = 0;
    for (const struct lineup_bar *bar = lineup->bars; bar < lineup->bars + lineup->count; bar++)
        if (is_candidate(bar)) {
            runs[count++] = bar->pair->baseline.run;
            runs[count++] = bar->side->run;
        }
    struct name subject = name_of_subject(runs, count);
    size_t sound = survey->count - survey->doubtful - survey->unclear;
    if (!sound)
        return named("%s%zu pairs, whose %s%s%s", subject.text, survey->count,
                     survey->unclear ? "direction is unclear" : "",
                     survey->unclear && survey->doubtful ? " or whose " : "",
                     survey->doubtful ? "sides may not have done the same work" : "");
    struct name title =
        named("%s%s %s%zu pairs, %s %s%s%s%s the %s of %s", subject.text, *subject.text ? "in" : "In",
              sound < survey->count ? named("%zu of ", sound).text : "", survey->count,
              candidates_take(survey, lineup).text, survey->estimates == sound ? "an estimated " : "",
              sound > 1 ? format_ratio(survey->least).text : "", sound > 1 ? " to " : "",
              format_ratio(survey->most).text, in_sentence(survey->measured.text).text,
              lineup->baseline ? name_of_text(lineup->baseline).text : "their baselines");
    if (survey->estimates && survey->estimates < sound)
        title = named("%s; %zu %s estimated", title.text, survey->estimates,
                      survey->estimates == 1 ? "is" : "are");
    if (survey->unclear)
        title = named("%s; in %zu more the direction is unclear", title.text, survey->unclear);
    if (survey->doubtful)
        title = named("%s; the other%s may not be comparable", title.text, plural((int64_t)survey->doubtful));
    return title;
}

static bool mixes_estimates(const struct survey *survey)
{
    return survey->by_basis[BASIS_SUMMARY] &&
           (survey->by_basis[BASIS_TRACE] || survey->by_basis[BASIS_RANGE]);
}

static void describe_method(struct text *guide, const struct survey *survey, const struct figure_style *style)
{
    if (survey->by_basis[BASIS_RANGE])
        text_add(guide, "Wall time of a named range. ");
    if (survey->by_basis[BASIS_TRACE])
        text_addf(guide, "Active time: first to last GPU record, each idle gap clipped to %s. ",
                  format_time(survey->by_basis[BASIS_TRACE]->gap_cap).text);
    if (survey->by_basis[BASIS_SUMMARY])
        text_addf(guide, "%sActive time, estimated from totals. ", mixes_estimates(survey) ? "† " : "");
    describe_whiskers(guide, survey->spreads[SPREAD_BOOTSTRAP], survey->spreads[SPREAD_ESTIMATE]);
    if (survey->spreads[SPREAD_GAP_CAPS] && style->gap_whiskers)
        text_add(guide, "Whiskers on single traces: gaps clipped at 0 to 1 ms (sensitivity, not noise). ");
    if (survey->most_repeats == 1)
        text_add(guide, "One run each.");
    else
        text_addf(guide, "Medians of %s%zu runs each.",
                  survey->fewest_repeats < survey->most_repeats
                      ? named("%zu to ", survey->fewest_repeats).text
                      : "",
                  survey->most_repeats);
}

static void add_mean(struct bar_chart *chart, struct bar_value *value, const struct lineup_bar *bar,
                     const struct survey *survey)
{
    const struct geometric_mean *mean = &bar->mean;
    value->text = named("%s%s", format_ratio(mean->slowdown).text,
                        mean->estimated && mixes_estimates(survey) ? "†" : "");
    if (mean->estimated && is_drawable(mean->uncertainty.low) && is_drawable(mean->uncertainty.high)) {
        value->low = mean->uncertainty.low;
        value->high = mean->uncertainty.high;
    }
    if (mean->mixed_bases && !mean->estimated && !survey->by_metric)
        text_add(&chart->footnotes, "Means are over pairs that are not all timed alike.\n");
}

static void add_pair(struct bar_chart *chart, struct bar_value *value, const struct comparison *pair,
                     const struct survey *survey, const struct figure_style *style)
{
    if (!is_drawable(pair->slowdown)) {
        value->text = named(pair->slowdown == 0                    ? "0×"
                            : !pair->obstacle && survey->by_metric ? "from 0"
                                                                   : "no ratio");
        value->remark = obstacle_remark(pair);
        return;
    }
    value->text = named("%s%s", format_ratio(pair->slowdown).text,
                        pair->basis == BASIS_SUMMARY && mixes_estimates(survey) ? "†" : "");
    if (comparison_is_doubtful(pair))
        bar_chart_mark(chart, value, "*", "The two sides may not have done the same work.");
    if ((pair->spread != SPREAD_GAP_CAPS || style->gap_whiskers) && is_drawable(pair->low) &&
        is_drawable(pair->high)) {
        value->low = pair->low;
        value->high = pair->high;
    }
    char *remark = comparison_remark_whole(pair);
    value->remark = named("%s", remark);
    free(remark);
}

static void add_ratios(struct bar_chart *chart, const struct survey *survey, const struct figure_style *style)
{
    static const char *const SERIES[BAR_KEY_LIMIT] = {"series_1", "series_2",  "series_3",  "series_4",
                                                      "series_5", "series_6",  "series_7",  "series_8",
                                                      "series_9", "series_10", "series_11", "series_12"};
    const struct lineup *lineup = &chart->lineup;
    struct name baseline = name_of_text(lineup->baseline);
    bool by_name = *baseline.text && lettering_width(baseline.text, TEXT_BODY) <= WIDEST_BASELINE_NAME;
    struct bar_value *values = bar_chart_add_panel(
        chart, named("%s ÷ %s", survey->measured.text, by_name ? baseline.text : "baseline").text,
        QUANTITY_RATIO);
    for (size_t i = 0; i < lineup->count; i++) {
        const struct lineup_bar *bar = &lineup->bars[i];
        if (!bar->side)
            add_mean(chart, &values[i], bar, survey);
        else if (is_candidate(bar))
            add_pair(chart, &values[i], bar->pair, survey, style);
        else
            continue;
        double ratio = bar->side ? bar->pair->slowdown : bar->mean.slowdown;
        const char *colour =
            chart->keyed && bar->series < lineup->series_count ? SERIES[bar->series] : "ratio";
        if (is_drawable(ratio))
            bar_add_piece(&values[i], ratio, colour);
        if (chart->keyed && bar->side)
            chart->key[bar->series] = (struct key_entry){bar->label, colour, .shape = SHAPE_BAR};
    }
    chart->key_count = chart->keyed ? lineup->series_count : 0;
}

static void slice_time(struct bar_chart *chart, struct bar_value *value, const struct side *side)
{
    const struct active_time *time = &side->time;
    const int64_t slices[PIECE_LIMIT] = {time->parts[PART_KERNEL],
                                         time->parts[PART_GPU_FAULT],
                                         time->migration[ROUTE_TO_GPU] + time->copy[ROUTE_TO_GPU],
                                         time->migration[ROUTE_TO_CPU] + time->copy[ROUTE_TO_CPU],
                                         time->migration[ROUTE_OTHER] + time->copy[ROUTE_OTHER],
                                         time->parts[PART_GAP]};
    for (size_t i = 0; i < PIECE_LIMIT; i++)
        bar_add_piece(value, in_ms(slices[i]), SLICES[i].colour);
    value->text = named("%s", format_time(time->total).text);
    if (!side->part_recorded[PART_MIGRATION] || !side->part_recorded[PART_COPY])
        bar_chart_mark(
            chart, value, " §",
            "Migrations or copies were not recorded: their time is missing, or inside the other parts.");
    else if (!side->part_recorded[PART_GPU_FAULT])
        bar_chart_mark(chart, value, " ‡", "GPU faults were not recorded: their time is inside Kernel.");
}

static void add_times(struct bar_chart *chart)
{
    struct bar_value *values = bar_chart_add_panel(chart, "Time", QUANTITY_MS);
    for (size_t i = 0; i < chart->lineup.count; i++) {
        const struct lineup_bar *bar = &chart->lineup.bars[i];
        if (bar->pair && bar->pair->basis != BASIS_NONE)
            slice_time(chart, &values[i], bar->side);
    }
    bar_chart_key(chart, SLICES, PIECE_LIMIT);
}

/* Returns whether any side has some. */
static bool add_values(struct bar_chart *chart, const struct metric *metric)
{
    enum axis_quantity quantity = quantity_of_metric(metric);
    struct bar_value *values = bar_chart_add_panel(chart, name_of_metric(metric).text, quantity);
    bool any = false;
    for (size_t i = 0; i < chart->lineup.count && chart->lineup.bars[i].side; i++) {
        const struct sample *sample = &chart->lineup.bars[i].side->sample;
        values[i].text = named("%s", metric_format(metric, sample->value).text);
        if (!(sample->value > 0))
            continue;
        any = true;
        bar_add_piece(&values[i], quantity_value(quantity, sample->value), metric->colour);
        struct interval interval = sample_interval(sample);
        if (interval.low < interval.high) {
            values[i].low = quantity_value(quantity, interval.low);
            values[i].high = quantity_value(quantity, interval.high);
        }
    }
    return any;
}

static bool compose(struct figure *figure, const struct figure_style *style, const struct study *study,
                    bool with_times, struct error *error)
{
    struct bar_chart chart = {
        .lineup = lineup_of(study, NULL, 0, LINEUP_MEANS | (with_times ? LINEUP_BASELINES : 0))};
    const struct lineup *lineup = &chart.lineup;
    struct survey survey = survey_of(study, lineup);
    if (survey.count) {
        chart.keyed = !with_times && lineup->group_count > 1 && lineup->series_count <= BAR_KEY_LIMIT;
        chart.title = title_of(&survey, lineup);
        describe_method(&chart.guide, &survey, style);
        add_ratios(&chart, &survey, style);
    } else {
        chart.title = survey.measured;
        text_add(&chart.guide,
                 "There is no ratio to draw, since one side of each pair has none or does not record it.");
    }
    bool any = survey.count;
    if (with_times && survey.by_metric && study->pair_count)
        any |= add_values(&chart, &study->metric);
    else if (with_times && any)
        add_times(&chart);
    bool drawn = any ? bar_chart_compose(figure, style, &chart, error) : refuse_study(study, error);
    bar_chart_free(&chart);
    return drawn;
}

bool figure_slowdown(struct figure *figure, const struct figure_style *style, const struct study *study,
                     struct error *error)
{
    return compose(figure, style, study, true, error);
}

bool figure_ratios(struct figure *figure, const struct figure_style *style, const struct study *study,
                   struct error *error)
{
    return compose(figure, style, study, false, error);
}
