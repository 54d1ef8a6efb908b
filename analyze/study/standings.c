#include "analyze/study/steps.h"

#include <math.h>
#include <stdlib.h>

static int by_value(const void *a, const void *b)
{
    const struct contender *left = a;
    const struct contender *right = b;
    int order = COMPARE(left->side->sample.value, right->side->sample.value);
    return order ? order : COMPARE(left->pair, right->pair);
}

/* Those without a place come last. */
static int by_place(const void *a, const void *b)
{
    size_t left = ((const struct contender *)a)->place - 1;
    size_t right = ((const struct contender *)b)->place - 1;
    return left == right ? by_value(a, b) : COMPARE(left, right);
}

static bool depends_on_gaps(const struct side *lower, const struct side *higher)
{
    for (int i = 0; i < GAP_CAP_COUNT; i++)
        if (lower->time.at_cap[i] > higher->time.at_cap[i])
            return true;
    return false;
}

/*
 * Against the baseline, the pair's own reading decides. Between candidates their intervals must not meet,
 * which is stricter than a bootstrap of each two, and costs far less.
 */
static bool beats(const struct contender *lower, const struct contender *higher)
{
    if (lower->side->sample.value >= higher->side->sample.value)
        return false;
    if (!lower->pair || !higher->pair)
        return lower->pair ? comparison_direction(lower->pair) < 0 : comparison_direction(higher->pair) > 0;
    const struct comparison *pair = lower->pair;
    if (!pair->by_metric && pair->basis == BASIS_TRACE && higher->pair->basis == BASIS_TRACE &&
        depends_on_gaps(lower->side, higher->side))
        return false;
    const struct sample *a = &lower->side->sample;
    const struct sample *b = &higher->side->sample;
    double margin = a->count > 1 && b->count > 1 ? 0 : metric_noise(&pair->metric, a->value);
    return fmax(a->value, lower->interval.high) * (1 + margin) < fmin(b->value, higher->interval.low) &&
           a->value * (1 + NO_DIFFERENCE) < b->value;
}

static void add_contender(struct standings *standings, const struct side *side, const struct comparison *pair)
{
    standings->contenders =
        memory_resize(standings->contenders, standings->count + 1, sizeof *standings->contenders);
    standings->contenders[standings->count++] =
        (struct contender){.side = side, .pair = pair, .interval = sample_interval(&side->sample)};
}

static bool is_ranked(const struct contender *contender)
{
    return !contender->pair || !comparison_is_doubtful(contender->pair);
}

/* They are ordered by how many beat them. Each then shares the place above, unless one there beats it. */
static void give_places(struct standings *standings)
{
    struct contender *all = standings->contenders;
    qsort(all, standings->count, sizeof *all, by_value);
    for (size_t i = 0; i < standings->count; i++) {
        all[i].place = is_ranked(&all[i]);
        for (size_t j = 0; all[i].place && j < i; j++)
            all[i].place += is_ranked(&all[j]) && beats(&all[j], &all[i]);
    }
    qsort(all, standings->count, sizeof *all, by_place);
    for (size_t i = 1, first = 0; i < standings->count && all[i].place; i++) {
        for (size_t j = first; j < i; j++)
            first = beats(&all[j], &all[i]) ? i : first;
        all[i].place = first + 1;
    }
    standings->best = standings->worst = all;
    for (const struct contender *it = all; it < all + standings->count && it->place; it++) {
        standings->first_count += it->place == 1;
        standings->baseline = it->pair ? standings->baseline : it;
        standings->worst = by_value(it, standings->worst) > 0 ? it : standings->worst;
    }
}

/* Values of a quantity, such as sizes, are a sweep and not rivals. */
static bool varies_in_quantity(const struct study *study)
{
    for (size_t i = 0; i < study->table->factor_count; i++)
        if (study->baseline_factors & FACTOR_BIT(i) &&
            (!study->table->factors[i].numeric || factor_is_code(&study->table->factors[i])))
            return false;
    return study->baseline_factors != 0;
}

void standings_find(struct study *study)
{
    if (varies_in_quantity(study))
        return;
    const struct run_table *table = study->table;
    size_t *index_of_row = memory_zeroed(table->row_count, sizeof *index_of_row); /* plus one */
    study->standings = memory_zeroed(study->pair_count, sizeof *study->standings);
    size_t count = 0;
    for (const struct comparison *pair = study->pairs; pair < study->pairs + study->pair_count; pair++) {
        if (pair->obstacle)
            continue;
        size_t *index = &index_of_row[pair->baseline_row - table->rows];
        if (!*index) {
            *index = ++count;
            study->standings[count - 1].first_pair = pair;
            add_contender(&study->standings[count - 1], &pair->baseline, NULL);
        }
        add_contender(&study->standings[*index - 1], &pair->candidate, pair);
    }
    for (size_t i = 0; i < count; i++) {
        if (study->standings[i].count < FEWEST_RANKED) {
            free(study->standings[i].contenders);
            continue;
        }
        give_places(&study->standings[i]);
        study->standings[study->standings_count++] = study->standings[i];
    }
    free(index_of_row);
}
