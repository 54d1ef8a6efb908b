#include "plots/sweep_words.h"

#include "plots/remarks.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    MOST_EVICTING_LINES = 6 /* that are named at one x */
};

bool sweep_next(const struct sweep *sweep, struct sweep_spot *spot)
{
    if (spot->point && ++spot->point < spot->line->points + spot->line->point_count)
        return true;
    if (!spot->line || ++spot->line == spot->panel->lines + spot->panel->line_count) {
        spot->panel = spot->panel ? spot->panel + 1 : sweep->panels;
        if (spot->panel == sweep->panels + sweep->panel_count)
            return false;
        spot->line = spot->panel->lines;
    }
    spot->point = spot->line->points;
    return true;
}

/* The higher, the less fit a point is to stand for the sweep. */
static int weakness(const struct sweep_spot *spot, bool anywhere)
{
    bool unclear = anywhere && spot->point->pair && spot->point->pair->reading == READING_UNCLEAR;
    return 2 * (spot->point->doubtful || unclear) + spot->line->work_grows;
}

/* Positive if `a` has the better claim. */
static double precedence(const struct sweep_spot *a, const struct sweep_spot *b, bool anywhere)
{
    if (!anywhere && a->point->x->number != b->point->x->number)
        return a->point->x->number - b->point->x->number;
    return weakness(b, anywhere) - weakness(a, anywhere);
}

bool sweep_extremes(const struct sweep *sweep, bool anywhere, struct sweep_spot ends[2])
{
    ends[0] = ends[1] = (struct sweep_spot){0};
    for (struct sweep_spot spot = {0}; sweep_next(sweep, &spot);) {
        if (spot.point->state != POINT_KNOWN)
            continue;
        double claim = ends[0].point ? precedence(&spot, &ends[0], anywhere) : 1;
        if (!ends[0].point || claim > 0)
            ends[0] = ends[1] = spot;
        else if (claim == 0 && spot.point->value < ends[0].point->value)
            ends[0] = spot;
        else if (claim == 0 && spot.point->value >= ends[1].point->value)
            ends[1] = spot;
    }
    return ends[0].point;
}

static struct name baseline_of(const struct sweep *sweep)
{
    return name_of_text(sweep->study->pairs->baseline.variant);
}

struct name sweep_quantity(const struct sweep *sweep)
{
    if (sweep->y >= SWEEP_SPEEDUP)
        return named(sweep->y == SWEEP_WEAK ? "Efficiency" : "Speed-up");
    struct name title = name_of_metric(&sweep->metric);
    return sweep->y == SWEEP_RATIO ? named("%s relative to %s", title.text, baseline_of(sweep).text) : title;
}

struct name sweep_line_name(const struct sweep_panel *panel, const struct sweep_line *line)
{
    return joined(name_of_text(panel->name).text, " ", name_of_text(line->name).text);
}

/* "size=256", or what --label gave. */
static struct name level_name(const struct sweep *sweep, const struct level *level)
{
    return level->relabelled
               ? name_of_text(level->label)
               : named("%s=%s", name_of_text(sweep->x->name).text, name_of_text(level->value).text);
}

/* "9.80× (nw; 9.1 to 10.4)" */
static struct name value_at(const struct sweep *sweep, const struct sweep_spot *spot)
{
    const struct sweep_point *point = spot->point;
    const double numbers[] = {point->value, point->low, point->high};
    struct formatted shown[COUNT_OF(numbers)];
    bool bounded = point->estimated && isfinite(point->low) && isfinite(point->high);
    for (size_t i = 0; i < (bounded ? COUNT_OF(numbers) : 1); i++)
        shown[i] = sweep->y == SWEEP_METRIC ? metric_format(&sweep->metric, numbers[i])
                   : sweep->y == SWEEP_WEAK ? format_percent(numbers[i])
                                            : format_ratio(numbers[i]);
    struct name asides = sweep_line_name(spot->panel, spot->line);
    if (bounded)
        asides = joined(asides.text, "; ", named("bounds %s to %s", shown[1].text, shown[2].text).text);
    return *asides.text ? named("%s (%s)", shown[0].text, asides.text) : named("%s", shown[0].text);
}

/* On the points that are drawn at the x of `end`, but were passed over for it. */
static struct name left_out_beside(const struct sweep *sweep, const struct sweep_spot *end)
{
    static const char *const CAUSES[] = {"whose work seems to grow too", "in doubt"};
    int64_t counts[COUNT_OF(CAUSES)] = {0};
    for (struct sweep_spot spot = {0}; sweep_next(sweep, &spot);)
        if (spot.point->state == POINT_KNOWN && spot.point->x == end->point->x &&
            precedence(&spot, end, false) < 0)
            counts[spot.point->doubtful && !end->point->doubtful]++;
    struct name text = {""};
    for (size_t i = 0; i < COUNT_OF(CAUSES); i++)
        if (counts[i])
            text = joined(text.text, " and ",
                          named("%" PRId64 " line%s %s", counts[i], plural(counts[i]), CAUSES[i]).text);
    return *text.text ? named("; that leaves out %s", text.text) : text;
}

static struct name headline_of(const struct sweep *sweep)
{
    struct sweep_spot ends[2];
    if (!sweep_extremes(sweep, false, ends))
        return sweep_quantity(sweep);
    struct name values = value_at(sweep, &ends[1]);
    if (ends[0].point != ends[1].point)
        values = named("from %s to %s", value_at(sweep, &ends[0]).text, values.text);
    bool is_ratio = sweep->y == SWEEP_RATIO;
    return named("At %s%s, %s%s%s is %s%s%s%s%s", level_name(sweep, ends[0].point->x).text,
                 name_of_selection(sweep->study, " with ").text,
                 ends[0].point->estimated || ends[1].point->estimated ? "estimated " : "",
                 sweep->metric.id < MEASURE_COUNT && sweep->metric.unit == IN_COUNTS ? "the number of " : "",
                 in_sentence((is_ratio ? name_of_metric(&sweep->metric) : sweep_quantity(sweep)).text).text,
                 values.text, is_ratio ? " that of " : "", is_ratio ? baseline_of(sweep).text : "",
                 ends[0].point->doubtful    ? ", but these runs are in doubt"
                 : ends[0].line->work_grows ? ", but the work seems to grow too"
                                            : "",
                 left_out_beside(sweep, ends).text);
}

static struct name method_of(const struct sweep *sweep)
{
    const char *time = sweep->study->table->rows->run->window.range ? "Wall time of a named range. "
                       : sweep->estimated                           ? "Active time, estimated from totals. "
                                                                    : "Active time. ";
    time = sweep->metric.id == MEASURE_ACTIVE_NS ? time : "";
    if (sweep->y < SWEEP_SPEEDUP)
        return named("%s", time);
    return named(sweep->y == SWEEP_WEAK ? "%sEfficiency is the speed-up over %s, as the work grows alike. "
                                        : "%sSpeed-up is over %s, and efficiency is its share of the ideal. ",
                 time, level_name(sweep, sweep->base).text);
}

struct name sweep_crossing_remark(const struct sweep *sweep, const struct sweep_panel *panel,
                                  const struct sweep_crossing *crossing)
{
    struct name line = sweep_line_name(panel, crossing->line);
    if (!crossing->other && study_has_one_candidate(sweep->study))
        line = joined(line.text, ": ", name_of_text(sweep->study->pairs->candidate.variant).text);
    return named("%s is %s than %s at %s=%s, and %s at %s.", line.text,
                 reading_text(crossing->falls ? READING_SLOWER : READING_FASTER, &sweep->metric),
                 (crossing->other ? name_of_text(crossing->other->name) : baseline_of(sweep)).text,
                 sweep->x->name, crossing->before->label,
                 reading_text(crossing->falls ? READING_FASTER : READING_SLOWER, &sweep->metric),
                 crossing->after->label);
}

static struct name crossings_of(const struct sweep *sweep)
{
    struct name text = {""};
    size_t count = 0;
    for (const struct sweep_panel *panel = sweep->panels; panel < sweep->panels + sweep->panel_count; panel++)
        for (size_t i = 0; i < panel->crossing_count; i++)
            if (count++ < MOST_LISTED)
                text = joined(text.text, " ", sweep_crossing_remark(sweep, panel, &panel->crossings[i]).text);
    return count > MOST_LISTED ? named("%s Lines cross %zu more time%s.", text.text, count - MOST_LISTED,
                                       plural((int64_t)(count - MOST_LISTED)))
                               : text;
}

struct name sweep_eviction_remark(const struct sweep *sweep)
{
    struct name text = {""};
    for (const struct level *x = sweep->x->levels; x < sweep->x->levels + sweep->x->level_count; x++) {
        struct name lines = {""};
        size_t count = 0;
        for (const struct sweep_panel *panel = sweep->panels; panel < sweep->panels + sweep->panel_count;
             panel++)
            for (const struct sweep_line *line = panel->lines; line < panel->lines + panel->line_count;
                 line++)
                if (line->eviction_start && line->eviction_start->x == x && count++ < MOST_EVICTING_LINES)
                    lines = joined(lines.text, ", ", sweep_line_name(panel, line).text);
        if (count > MOST_EVICTING_LINES)
            lines = named("%s and %zu more", lines.text, count - MOST_EVICTING_LINES);
        if (count)
            text = joined(text.text, "; ",
                          joined(named("at %s=%s", sweep->x->name, x->label).text, " for ", lines.text).text);
    }
    return *text.text ? named("Eviction is first seen %s.", text.text) : text;
}

static struct name place_of(const struct sweep *sweep, const struct sweep_spot *spot)
{
    return joined(sweep_line_name(spot->panel, spot->line).text, " at ",
                  level_name(sweep, spot->point->x).text);
}

/* Gaps of one kind at one x are counted, since a size that is too large fails in every line. */
static struct name gaps_of(const struct sweep *sweep)
{
    struct name no_base =
        sweep->y == SWEEP_RATIO
            ? named("no baseline")
            : named("no value at %s to compare with", sweep->base ? level_name(sweep, sweep->base).text : "");
    const char *const causes[] = {[POINT_NOT_RECORDED] = "no value",
                                  [POINT_NO_BASE] = no_base.text,
                                  [POINT_ZERO_BASE] = "the baseline is 0",
                                  [POINT_FAILED] = "failed",
                                  [POINT_AMBIGUOUS] = "several runs that are not repeats"};
    struct gap_count {
        struct sweep_spot last;
        size_t count;
    } *gaps = memory_zeroed(sweep->x->level_count * COUNT_OF(causes), sizeof *gaps);
    for (struct sweep_spot spot = {0}; sweep_next(sweep, &spot);) {
        struct gap_count *gap =
            &gaps[(size_t)(spot.point->x - sweep->x->levels) * COUNT_OF(causes) + spot.point->state];
        *gap = (struct gap_count){spot, gap->count + (spot.point->state != POINT_KNOWN)};
    }
    struct phrases phrases = {0};
    for (const struct gap_count *gap = gaps; gap < gaps + sweep->x->level_count * COUNT_OF(causes); gap++) {
        const struct sweep_point *point = gap->last.point;
        if (!gap->count)
            continue;
        struct name where = gap->count == 1
                                ? place_of(sweep, &gap->last)
                                : named("%zu lines at %s", gap->count, level_name(sweep, point->x).text);
        phrases_add(&phrases, named("%s (%s)", where.text, causes[point->state]).text);
    }
    free(gaps);
    return phrases_sentence(&phrases, "Gaps");
}

struct sweep_words sweep_words_of(const struct sweep *sweep)
{
    struct phrases doubtful = {0};
    struct phrases growing = {0};
    for (struct sweep_spot spot = {0}; sweep_next(sweep, &spot);) {
        if (spot.point->state == POINT_KNOWN && spot.point->doubtful)
            phrases_add(&doubtful, place_of(sweep, &spot).text);
        if (spot.point == spot.line->points && spot.line->work_grows)
            phrases_add(&growing, *spot.panel->name || *spot.line->name
                                      ? sweep_line_name(spot.panel, spot.line).text
                                      : "this line");
    }
    struct name weak = phrases_sentence(
        &growing, "Probably weak scaling, whose ideal is 1×, as summed kernel time grows with the GPUs");
    return (struct sweep_words){
        .headline = headline_of(sweep),
        .method = method_of(sweep),
        .growing_work = growing.count ? named("%s No efficiency is drawn for such lines.", weak.text) : weak,
        .crossings = crossings_of(sweep),
        .eviction = sweep_eviction_remark(sweep),
        .doubts = phrases_sentence(&doubtful, sweep->y == SWEEP_RATIO
                                                  ? "Incomplete, or perhaps not the same work as its baseline"
                                                  : "Incomplete"),
        .gaps = gaps_of(sweep),
    };
}

bool sweep_refuse(const struct sweep *sweep, enum sweep_obstacle obstacle, struct error *error)
{
    switch (obstacle) {
    case SWEEP_NO_NUMERIC_FACTOR:
        return error_set(error,
                         "a sweep needs a factor with two numbers or more; take one from the files' names "
                         "with --pattern, as in '{app}_{size}', and name it with --x");
    case SWEEP_X_NOT_NUMERIC: {
        const struct level *level = sweep->x->levels;
        while (level + 1 < sweep->x->levels + sweep->x->level_count && !isnan(factor_number(level->value)))
            level++;
        return error_set(error,
                         "--x takes a factor of numbers, and %s has the value '%s'; leave that out with "
                         "--where, or its unit with --pattern, or draw bars with `umscope plot ratios`",
                         name_of_text(sweep->x->name).text, name_of_text(level->value).text);
    }
    case SWEEP_FACTOR_TWICE:
        return error_set(error, "--x, --lines and --panels each take a different factor");
    case SWEEP_NO_PAIRS:
        return error_set(error,
                         "no run has a baseline to be divided by; name one with --baseline FACTOR=VALUE");
    case SWEEP_NOT_A_TIME:
        return error_set(error, "a speed-up is a ratio of times, and %s is no time",
                         name_of_text(sweep->metric.key).text);
    default:
        for (struct sweep_spot spot = {0}; sweep->panel_count && sweep_next(sweep, &spot);)
            if (spot.point->state == POINT_ZERO_BASE)
                return error_set(
                    error, "there is no ratio, since %s is 0 in the baseline %s; draw it with --y value",
                    name_of_text(sweep->metric.key).text, baseline_of(sweep).text);
        return error_set(
            error, "no point of the sweep has a value of %s; `umscope table` shows what the runs record",
            name_of_text(sweep->metric.key).text);
    }
}
