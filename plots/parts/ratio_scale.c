#include "plots/parts/ratio_scale.h"

#include "plots/parts/naming.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MARGIN 0.03 /* of the axis, beyond the outermost values */

enum {
    MOST_DOUBLINGS = 8 /* with a tick at each; beyond that they go by powers of ten */
};

bool ratio_drawable(double ratio)
{
    return isfinite(ratio) && ratio > 0;
}

struct ratio_scale ratio_scale_fit(const struct pair_blocks *blocks, double least, double most)
{
    double low = -1;
    double high = 1;
    for (size_t i = 0; i < blocks->pair_count * 3; i++) {
        const struct comparison *pair = blocks->pairs[i / 3];
        double ratio = (double[]){pair->slowdown, pair->low, pair->high}[i % 3];
        if (ratio_drawable(ratio)) {
            low = fmin(low, log2(ratio));
            high = fmax(high, log2(ratio));
        }
    }
    double px_per_doubling = (most - least) * (1 - 2 * MARGIN) / (high - low);
    struct ratio_scale scale = {
        round(least + MARGIN * (most - least) - low * px_per_doubling), px_per_doubling, {1}, 1};
    double step = high - low <= MOST_DOUBLINGS ? 2 : pow(10, ceil((high - low) / log2(10) / MOST_DOUBLINGS));
    for (int power = (int)ceil(low / log2(step)); power * log2(step) <= high; power++)
        if (power)
            scale.ticks[scale.tick_count++] = pow(step, power);
    return scale;
}

double ratio_position(const struct ratio_scale *scale, double ratio)
{
    return scale->one + log2(ratio) * scale->px_per_doubling;
}

struct formatted series_colour(size_t series)
{
    struct formatted colour;
    snprintf(colour.text, sizeof colour.text, "series_%zu", series % SERIES_COLOURS + 1);
    return colour;
}

bool ratios_available(const struct study *study, struct error *error)
{
    for (size_t i = 0; i < study->pair_count && i < PAIR_LIMIT; i++)
        if (ratio_drawable(study->pairs[i].slowdown))
            return true;
    if (study->pair_count) {
        const struct comparison *pair = &study->pairs[0];
        char *obstacle = comparison_obstacle(pair);
        error_record(error, 0, "%s has no slowdown to draw: %s", name_of_text(pair->title).text,
                     obstacle ? obstacle : "its candidate has no active time");
        free(obstacle);
        return false;
    }
    return error_set(
        error, "a slowdown needs two runs: give a baseline and a candidate, or a folder with files named "
               "like NAME-explicit.csv and NAME-managed.csv");
}

static char *title_of_one(const struct comparison *pair)
{
    const struct run *runs[] = {pair->baseline.run, pair->candidate.run};
    const char *doubt = "";
    if (pair_doubt(pair))
        doubt = ", but the two may not be comparable";
    else if (pair->reading == READING_NO_DIFFERENCE)
        doubt = ", which is no difference";
    else if (pair->reading == READING_UNCLEAR)
        doubt = ", but the direction is unclear";
    return string_format("%s%s takes %s%s the time of %s%s", name_of_subject(runs, 2).text,
                         name_of_text(pair->candidate.variant).text,
                         pair->basis == BASIS_SUMMARY ? "an estimated " : "",
                         format_ratio(pair->slowdown).text, name_of_text(pair->baseline.variant).text, doubt);
}

/* "managed takes", "pinned and zerocopy take", or beyond a few variants "the candidates take". */
static struct name candidates_take(const struct pair_blocks *blocks)
{
    const char *variants[3];
    size_t count = 0;
    for (size_t i = 0; i < blocks->pair_count; i++) {
        const char *variant = blocks->pairs[i]->candidate.variant;
        bool skip = !ratio_drawable(blocks->pairs[i]->slowdown);
        for (size_t j = 0; j < count; j++)
            skip |= same_text(variants[j], variant);
        if (!skip && count == COUNT_OF(variants))
            return named("the candidates take");
        if (!skip)
            variants[count++] = variant;
    }
    struct name list = {""};
    for (size_t i = 0; i < count; i++)
        list = named("%s%s%s", list.text,
                     !i              ? ""
                     : i + 1 < count ? ", "
                                     : " and ",
                     name_of_text(variants[i]).text);
    return named("%s take%s", list.text, count == 1 ? "s" : "");
}

static char *title_of(const struct pair_blocks *blocks)
{
    const struct run *runs[2 * PAIR_LIMIT];
    const struct comparison *last = NULL;
    const char *baseline = blocks->pairs[0]->baseline.variant;
    double least = INFINITY;
    double most = 0;
    size_t count = 0;
    size_t doubtful = 0;
    for (size_t i = 0; i < blocks->pair_count; i++) {
        const struct comparison *pair = blocks->pairs[i];
        baseline = same_text(baseline, pair->baseline.variant) ? baseline : NULL;
        if (!ratio_drawable(pair->slowdown))
            continue;
        last = pair;
        runs[2 * count] = pair->baseline.run;
        runs[2 * count++ + 1] = pair->candidate.run;
        doubtful += pair_doubt(pair) != NULL;
        least = fmin(least, pair->slowdown);
        most = fmax(most, pair->slowdown);
    }
    if (count < 2)
        return last ? title_of_one(last) : string_copy("No pair can be compared");
    struct name subject = name_of_subject(runs, 2 * count);
    return string_format("%s%s %zu pairs, %s %s to %s the time of %s%s", subject.text,
                         *subject.text ? "in" : "In", count, candidates_take(blocks).text,
                         format_ratio(least).text, format_ratio(most).text,
                         baseline ? name_of_text(baseline).text : "their baselines",
                         doubtful ? named(" (%zu may not be comparable)", doubtful).text : "");
}

static void describe_repeats(struct text *guide, const struct pair_blocks *blocks)
{
    size_t fewest = SIZE_MAX;
    size_t most = 0;
    for (size_t i = 0; i < blocks->pair_count * 2; i++) {
        const struct comparison *pair = blocks->pairs[i / 2];
        size_t repeats = (i % 2 ? &pair->candidate : &pair->baseline)->repeat_count;
        fewest = repeats < fewest ? repeats : fewest;
        most = repeats > most ? repeats : most;
    }
    if (most == 1)
        text_add(guide, "One run each.");
    else if (fewest == most)
        text_addf(guide, "Medians of %zu runs each.", most);
    else
        text_addf(guide, "Medians of %zu to %zu runs each.", fewest, most);
}

void ratios_open_frame(struct canvas *canvas, const struct pair_blocks *blocks)
{
    const struct comparison *by_basis[BASIS_RANGE + 1] = {NULL};
    bool spreads[SPREAD_BOOTSTRAP + 1] = {false};
    for (size_t i = 0; i < blocks->pair_count; i++) {
        by_basis[blocks->pairs[i]->basis] = blocks->pairs[i];
        spreads[blocks->pairs[i]->spread] = true;
    }
    struct text guide = {0};
    if (by_basis[BASIS_RANGE])
        text_add(&guide, "Wall time of a named range. ");
    if (by_basis[BASIS_TRACE])
        text_addf(&guide, "Active time: first to last GPU record, each idle gap clipped to %s. ",
                  format_time(by_basis[BASIS_TRACE]->gap_cap).text);
    if (by_basis[BASIS_SUMMARY] && !guide.length)
        text_add(&guide, "Active time, estimated from totals. ");
    if (spreads[SPREAD_BOOTSTRAP])
        text_add(&guide, "Whiskers: 95% bootstrap interval. ");
    if (spreads[SPREAD_GAP_CAPS])
        text_addf(&guide, "%s: gaps clipped at 0 to 1 ms (sensitivity, not noise). ",
                  spreads[SPREAD_BOOTSTRAP] ? "Without repeats" : "Whiskers");
    describe_repeats(&guide, blocks);
    char *title = title_of(blocks);
    frame_open(canvas, &blocks->caveats, title, guide.data);
    free(title);
    text_free(&guide);
    if (by_basis[BASIS_SUMMARY])
        frame_footnote(canvas, "† Estimated from totals; whiskers give the bounds.");
    pair_blocks_footnote(canvas, blocks);
}
