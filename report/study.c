#include "report/study.h"

#include "plots/sweep_words.h"
#include "report/comparison.h"
#include "report/study/rows.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_MEANS_IN_CONCLUSION = 3,
    MOST_PAIRS_UNASKED = 64,
    MOST_PAIRS = 2000,
    MOST_RANKINGS_UNASKED = 3,
    MOST_CROSSINGS = 4
};

static const char *more_or_less(const struct study *study, int direction)
{
    return reading_text(direction > 0 ? READING_SLOWER : READING_FASTER, &study->metric);
}

static void add_counts(struct text *text, const struct study *study)
{
    const char *const outcomes[] = {more_or_less(study, 1), more_or_less(study, -1),  "with no difference",
                                    "within noise",         "with direction unclear", "not comparable"};
    size_t counts[COUNT_OF(outcomes)] = {0};
    for (const struct comparison *pair = study->pairs; pair < study->pairs + study->pair_count; pair++) {
        static const size_t OUTCOMES[] = {
            [READING_NONE] = 5, [READING_FASTER] = 1, [READING_NO_DIFFERENCE] = 2, [READING_UNCLEAR] = 4};
        counts[pair->within_noise ? 3 : OUTCOMES[pair->reading]]++;
    }
    text_addf(text, "Of %zu pairs", study->pair_count);
    if (study->pairs->by_metric)
        text_addf(text, ", by %s", study->metric.key);
    const char *separator = ": ";
    for (size_t i = 0; i < COUNT_OF(outcomes); i++)
        if (counts[i]) {
            text_addf(text, "%s%zu %s", separator, counts[i], outcomes[i]);
            separator = ", ";
        }
    text_add(text, ".");
}

static void add_means(struct text *text, const struct study *study)
{
    const struct means *means = &study->means;
    size_t listed = 0;
    for (size_t i = 0; i < means->count; i++)
        listed += series_is_listed(&means->series[i]);
    size_t said = 0;
    for (size_t i = 0; listed <= MOST_MEANS_IN_CONCLUSION && i < means->count; i++) {
        const struct series *series = &means->series[i];
        const struct geometric_mean *mean = &series->mean;
        if (mean->pair_count < 2)
            continue;
        text_addf(text, "%s%s", said++ ? ", " : " Geometric mean: ", format_ratio(mean->slowdown).text);
        if (!study->outright)
            text_addf(text, " for %s", shorten(series->first->candidate.variant).text);
        if (!study->outright && series->first->group)
            text_addf(text, " in %s", shorten(series->first->group).text);
        if (mean->range.low < 1 && mean->range.high > 1)
            text_addf(text, " (unclear: %s to %s)", format_ratio(mean->range.low).text,
                      format_ratio(mean->range.high).text);
        if (series_pair_count(series) > mean->pair_count)
            text_addf(text, " (%zu pairs of %zu)", mean->pair_count, series_pair_count(series));
    }
    if (said > 1 && means->uneven)
        text_add(text, "; these are not over the same programs");
    text_add(text, said ? "." : "");
}

static void add_winner(struct text *text, const struct study *study, const struct standings *standings)
{
    const struct contender *best = standings->best;
    struct short_name baseline = shorten(standings->baseline->side->variant);
    if (standings->baseline->place == 1) {
        text_addf(text, "No variant is clearly %s than %s. ", more_or_less(study, -1), baseline.text);
        return;
    }
    text_addf(text, "%s is %s, at %s%s of %s", shorten(best->side->variant).text,
              study->metric.is_time ? "fastest" : "least",
              best->pair->spread == SPREAD_ESTIMATE ? "an estimated " : "",
              format_ratio(best->pair->slowdown).text, baseline.text);
    if (standings->first_count > 1)
        text_addf(text, ", but %zu more cannot be told from it", standings->first_count - 1);
    text_add(text, ". ");
}

static void conclude(struct document *document, const struct study *study)
{
    struct text text = {0};
    if (study->standings_count == 1 && study->standings->count > study->pair_count)
        add_winner(&text, study, study->standings);
    add_counts(&text, study);
    add_means(&text, study);
    document_add(document, BLOCK_CONCLUSION, "%s", text.data);
    text_free(&text);
}

static void describe_extreme(struct document *document, const char *label, const struct study *study,
                             const struct comparison *pair, const char *const *links)
{
    const char *mechanism = mechanism_remark(pair);
    char *remark = comparison_remark(pair);
    document_fact(document, label, "%s: %s%s%s%s%s%s", shorten(pair->title).text,
                  pair->spread == SPREAD_ESTIMATE ? "about " : "", format_ratio(pair->slowdown).text,
                  mechanism ? ", mainly " : "", mechanism ? mechanism : "", *remark ? "; " : "", remark);
    if (links && links[pair - study->pairs])
        document_link(document, "%s", links[pair - study->pairs]);
    free(remark);
}

static void describe_extremes(struct document *document, const struct study *study, const char *const *links)
{
    const struct comparison *best = NULL;
    const struct comparison *worst = NULL;
    size_t count = 0;
    for (const struct comparison *pair = study->pairs; pair < study->pairs + study->pair_count; pair++) {
        if (isnan(pair->slowdown) || pair->reading == READING_UNCLEAR || comparison_is_doubtful(pair))
            continue;
        count++;
        best = best && best->slowdown <= pair->slowdown ? best : pair;
        worst = worst && worst->slowdown >= pair->slowdown ? worst : pair;
    }
    if (count < FEWEST_RANKED || best == worst)
        return;
    describe_extreme(document, "Best", study, best, links);
    describe_extreme(document, "Worst", study, worst, links);
}

void sweep_describe(struct document *document, const struct sweep *sweep)
{
    struct sweep_words words = sweep_words_of(sweep);
    document_add(document, BLOCK_CONCLUSION, "%s%s.", words.headline.text,
                 sweep->synthetic ? ", on synthetic data" : "");
    if (*words.growing_work.text)
        document_add(document, BLOCK_WARNING, "%s `--y weak` draws that of weak scaling.",
                     words.growing_work.text);
    const char *const sentences[] = {words.crossings.text, words.eviction.text, words.doubts.text,
                                     words.gaps.text};
    for (size_t i = 0; i < COUNT_OF(sentences); i++)
        if (*sentences[i])
            document_add(document, i < 2 ? BLOCK_ITEM : BLOCK_WARNING, "%s", sentences[i]);
}

static void describe_sweep(struct document *document, const struct study *study)
{
    struct sweep sweep;
    struct sweep_request request = SWEEP_AS_CHOSEN;
    request.y = SWEEP_RATIO;
    if (sweep_make(&sweep, study, request) == SWEEP_MADE) {
        struct name eviction = sweep_eviction_remark(&sweep);
        if (*eviction.text)
            document_add(document, BLOCK_ITEM, "%s", eviction.text);
        size_t count = 0;
        for (const struct sweep_panel *panel = sweep.panels; panel < sweep.panels + sweep.panel_count;
             panel++)
            for (size_t i = 0; i < panel->crossing_count; i++)
                if (count++ < MOST_CROSSINGS)
                    document_add(document, BLOCK_ITEM, "%s",
                                 sweep_crossing_remark(&sweep, panel, &panel->crossings[i]).text);
        if (count > MOST_CROSSINGS)
            document_add(document, BLOCK_ITEM,
                         "There are %zu more such crossings; --where picks the variants to follow.",
                         count - MOST_CROSSINGS);
    }
    sweep_free(&sweep);
}

static size_t count_ranked_pairs(const struct study *study)
{
    size_t count = 0;
    for (size_t i = 0; i < study->standings_count; i++)
        count += study->standings[i].count - 1;
    return count;
}

/* A few rankings take the place of the pairs. Very many pairs give way to the winner of each. */
static void describe_pairs(struct document *document, const struct study *study, struct study_view view)
{
    bool few = study->pair_count <= MOST_PAIRS_UNASKED;
    bool ranked = count_ranked_pairs(study) == study->pair_count &&
                  (few ? study->standings_count <= MOST_RANKINGS_UNASKED
                       : study->standings_count == 1 || view.every_pair);
    if (!few && study->standings_count > 1)
        document_table(document, study_winners_table(study));
    for (size_t i = 0; ranked && i < study->standings_count; i++) {
        if (study->standings_count > 1)
            document_add(document, BLOCK_SUBHEADING, "%s", study->standings[i].first_pair->program);
        document_table(document, study_ranking_table(study, &study->standings[i], view.links));
    }
    size_t most = view.every_pair ? MOST_PAIRS : few || !study->standings_count ? MOST_PAIRS_UNASKED : 0;
    if (ranked)
        return;
    document_table(document, study_pairs_table(study, view.links, most));
    if (study->pair_count > most)
        document_add(document, BLOCK_ITEM,
                     "%s pairs are not listed: --where picks some, and `compare --csv` gives all.",
                     format_count((int64_t)(study->pair_count - most)).text);
}

static void explain_ranges(struct document *document, const struct study *study)
{
    bool spreads[SPREAD_BOOTSTRAP + 1] = {false};
    bool means_listed = false;
    for (size_t i = 0; i < study->means.count; i++)
        means_listed |= series_is_listed(&study->means.series[i]);
    bool single_runs = false;
    bool doubtful = false;
    for (const struct comparison *pair = study->pairs; pair < study->pairs + study->pair_count; pair++) {
        spreads[pair->spread] = true;
        doubtful |= means_listed && comparison_is_doubtful(pair);
        single_runs |=
            !pair->obstacle && (pair->baseline.repeat_count == 1 || pair->candidate.repeat_count == 1);
    }
    if (doubtful)
        document_add(document, BLOCK_ITEM,
                     "Means leave out pairs that may not have done the same work. Best and worst also leave "
                     "out unclear ones.");
    if (spreads[SPREAD_BOOTSTRAP])
        document_add(document, BLOCK_ITEM,
                     "With repeats, values are medians and the range is a 95%% bootstrap interval.");
    if (spreads[SPREAD_ESTIMATE])
        document_add(document, BLOCK_ITEM,
                     "Times from summaries are estimates, and their range is all that the totals allow.");
    if (spreads[SPREAD_GAP_CAPS])
        document_add(document, BLOCK_ITEM,
                     "For single traces, the range shows how the cap on idle gaps moves the ratio.");
    if (single_runs && study->metric.is_time)
        document_add(document, BLOCK_ITEM,
                     "One run a side cannot measure noise, so a change under %.0f%% (%.0f%% for runs under 1 "
                     "ms) may be that.",
                     100 * usual_noise(SECOND), 100 * usual_noise(0));
}

void study_describe(struct document *document, const struct study *study, struct study_view view)
{
    for (size_t i = 0; i < study->pair_count; i++)
        document->synthetic |= study->pairs[i].synthetic;
    conclude(document, study);
    if (study->standings_count != 1 || study->standings->count <= study->pair_count)
        describe_extremes(document, study, view.links);
    describe_sweep(document, study);
    study_describe_means(document, study);
    describe_pairs(document, study, view);
    explain_ranges(document, study);
}

static const struct warning *find_warning(const struct comparison *pair, enum warning_kind kind)
{
    for (size_t i = 0; i < pair->warning_count; i++)
        if (pair->warnings[i].kind == kind)
            return &pair->warnings[i];
    return NULL;
}

void study_add_doubt(struct document *document, const struct comparison *first, size_t count, char *message)
{
    if (count > 1)
        document_add(document, BLOCK_WARNING, "%zu pairs, such as %s: %s", count, first->title, message);
    else
        document_add(document, BLOCK_WARNING, "%s: %s", first->title, message);
    free(message);
}

void study_describe_doubts(struct document *document, const struct study *study)
{
    const struct comparison *end = study->pairs + study->pair_count;
    const struct comparison *first = NULL;
    size_t count = 0;
    for (const struct comparison *pair = study->pairs; pair < end; pair++)
        if (pair->obstacle && !pair->counter_count && !count++)
            first = pair;
    if (count)
        study_add_doubt(document, first, count, comparison_obstacle(first));
    for (enum warning_kind kind = 0; kind < WARNING_KIND_COUNT; kind++) {
        count = 0;
        for (const struct comparison *pair = study->pairs; pair < end; pair++)
            if (find_warning(pair, kind) && !count++)
                first = pair;
        if (count && warning_remark(find_warning(first, kind)))
            study_add_doubt(document, first, count, warning_message(first, find_warning(first, kind)));
    }
}
