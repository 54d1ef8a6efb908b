#include "analyze/sweep.h"

#include "analyze/comparison/side.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

enum {
    MOST_LINES_ALL_COMPARED = 4
};

/* A point, and where it belongs. */
struct placed_point {
    struct sweep_point point;
    const uint32_t *levels;
    uint32_t line; /* its series, from 1 */
};

struct placing {
    struct sweep *sweep;
    size_t x;
    uint32_t line_factors, panel_factors;
    struct placed_point *points;
    size_t count, capacity;
};

/* The numeric factor with most values; the baseline's own, if that is one. */
static size_t choose_x(const struct study *study, uint32_t free_factors)
{
    const struct table_factor *factors = study->table->factors;
    size_t best = NOT_IN_TABLE;
    for (size_t i = 0; i < study->table->factor_count; i++) {
        if (!(free_factors & FACTOR_BIT(i)) || !factors[i].numeric || factor_is_code(&factors[i]))
            continue;
        if (study->baseline_factors == FACTOR_BIT(i))
            return i;
        best = best == NOT_IN_TABLE || factors[i].level_count > factors[best].level_count ? i : best;
    }
    return best;
}

static uint32_t bit_of(size_t factor)
{
    return factor == NOT_IN_TABLE ? 0 : FACTOR_BIT(factor);
}

/* Every factor that varies goes to the lines or the panels, so that no two things share a point. */
static void share_out_factors(struct placing *placing, const struct sweep_request *request)
{
    const struct study *study = placing->sweep->study;
    uint32_t others = run_table_varying(study->table) & ~FACTOR_BIT(placing->x);
    if (placing->sweep->y == SWEEP_RATIO && study_has_one_candidate(study))
        others &= ~study->baseline_factors;
    uint32_t panels = bit_of(request->panels);
    uint32_t rest = others & ~bit_of(request->lines);
    if (!panels && request->lines != NOT_IN_TABLE)
        panels = rest;
    else if (!panels && (rest & (rest - 1)))
        panels = rest & ~study->baseline_factors & -(rest & ~study->baseline_factors);
    placing->panel_factors = panels;
    placing->line_factors = (others | bit_of(request->lines)) & ~panels;
}

static bool counts_gpus(const struct study *study, size_t x)
{
    static const char *const NAMES[] = {"gpu", "gpus", "ngpu", "ngpus", "devices", "ranks", "nodes"};
    const struct run_table *table = study->table;
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (strcasecmp(table->factors[x].name, NAMES[i]) == 0)
            return table->factors[x].levels->number >= 1;
    struct method method = {BASIS_TRACE, table->rows->analysis->gap_cap};
    for (const struct run_row *row = table->rows; row < table->rows + table->row_count; row++) {
        const struct level *level = row_level(table, row, x);
        if (!level || level->number != (double)method_apply(&method, row->analysis).gpus)
            return false;
    }
    return true;
}

static struct sweep_point *add_point(struct placing *placing, const uint32_t *levels, struct row_set runs)
{
    struct sweep_point point = {.x = &placing->sweep->x->levels[levels[placing->x]],
                                .state = runs.count ? POINT_NOT_RECORDED : POINT_FAILED,
                                .value = NAN,
                                .low = NAN,
                                .high = NAN,
                                .ideal = NAN,
                                .runs = runs};
    for (size_t i = 0; i < runs.count; i++) {
        point.evicts |= run_evicted(&runs.rows[i]->analysis->eviction);
        point.synthetic |= runs.rows[i]->run->synthetic != NULL;
        point.doubtful |= notes_loss(&runs.rows[i]->run->notes) != NULL;
    }
    APPEND(placing->points, placing->count, placing->capacity, (struct placed_point){point, levels, 0});
    return &placing->points[placing->count - 1].point;
}

static void set_value(struct sweep_point *point, double value, struct interval interval)
{
    if (!isfinite(value))
        return;
    point->state = POINT_KNOWN;
    point->value = value;
    point->low = interval.low;
    point->high = interval.high;
}

/* Sensitivity to the gap cap is no uncertainty, so it gives no interval. */
static void take_ratio(struct sweep *sweep, struct sweep_point *point, const struct comparison *pair,
                       bool inverse)
{
    bool uncertain = pair->spread == SPREAD_ESTIMATE || pair->spread == SPREAD_BOOTSTRAP;
    struct interval interval = {uncertain ? pair->low : NAN, uncertain ? pair->high : NAN};
    if (inverse)
        interval = (struct interval){1 / interval.high, 1 / interval.low};
    set_value(point, inverse ? 1 / pair->slowdown : pair->slowdown, interval);
    if (point->state != POINT_KNOWN && pair->baseline.sample.value == 0)
        point->state = POINT_ZERO_BASE;
    point->estimated = pair->spread == SPREAD_ESTIMATE;
    point->synthetic |= pair->synthetic;
    sweep->repeated |= pair->baseline.repeat_count > 1 || pair->candidate.repeat_count > 1;
}

static void take_metric(struct sweep *sweep, struct sweep_point *point)
{
    struct sample sample = sample_of(&point->runs, &sweep->metric);
    set_value(point, sample.value, sample_interval(&sample));
    point->estimated = !isnan(sample.bounds.low);
    sweep->repeated |= sample.count > 1;
    sample_free(&sample);
}

/* Whether these are a baseline's levels in each of its factors. */
static bool is_baseline(const struct study *study, const uint32_t *levels)
{
    return !levels_compare(levels, study->pairs->baseline_row->levels, study->baseline_factors);
}

/* A baseline is drawn, at 1, only where it is a point of a line; otherwise it is the axis. */
static bool is_drawn(const struct placing *placing, const uint32_t *levels)
{
    const struct study *study = placing->sweep->study;
    return levels[placing->x] != NO_LEVEL &&
           (placing->sweep->y != SWEEP_RATIO || study->baseline_factors & FACTOR_BIT(placing->x) ||
            !is_baseline(study, levels));
}

static void add_points(struct placing *placing)
{
    struct sweep *sweep = placing->sweep;
    const struct study *study = sweep->study;
    const struct run_table *table = study->table;
    const struct comparison **pairs = memory_zeroed(table->row_count, sizeof *pairs);
    bool *anchors = memory_zeroed(table->row_count, sizeof *anchors);
    for (const struct comparison *pair = study->pairs; pair < study->pairs + study->pair_count; pair++) {
        pairs[pair->candidate_row - table->rows] = pair;
        anchors[pair->baseline_row - table->rows] |= isfinite(pair->slowdown);
    }
    for (const struct row_set *set = sweep->sets.items; set < sweep->sets.items + sweep->sets.count; set++) {
        if (!is_drawn(placing, set->rows[0]->levels))
            continue;
        struct sweep_point *point = add_point(placing, set->rows[0]->levels, *set);
        for (size_t i = 0; sweep->y == SWEEP_RATIO && i < set->count && !point->pair; i++) {
            point->pair = pairs[set->rows[i] - table->rows];
            if (anchors[set->rows[i] - table->rows] && !point->pair)
                set_value(point, 1, (struct interval){NAN, NAN});
        }
        if (point->pair) {
            take_ratio(sweep, point, point->pair, false);
            point->doubtful |= comparison_is_doubtful(point->pair);
        } else if (sweep->y != SWEEP_RATIO) {
            take_metric(sweep, point);
        } else if (!is_baseline(study, set->rows[0]->levels)) {
            point->state = POINT_NO_BASE;
        }
        if (point->state == POINT_KNOWN && (!sweep->base || point->x->number < sweep->base->number))
            sweep->base = point->x;
    }
    for (const struct failed_row *failed = table->failed; failed < table->failed + table->failed_count;
         failed++)
        if (is_drawn(placing, failed->levels))
            add_point(placing, failed->levels, (struct row_set){0});
    free(pairs);
    free(anchors);
}

static int by_line(const void *a, const void *b, void *context)
{
    return levels_compare(((const struct placed_point *)a)->levels, ((const struct placed_point *)b)->levels,
                          ((const struct placing *)context)->line_factors);
}

/* At one place, runs come before failures. */
static int by_place(const void *a, const void *b, void *context)
{
    const struct placed_point *left = a;
    const struct placed_point *right = b;
    int order = levels_compare(left->levels, right->levels, ((const struct placing *)context)->panel_factors);
    order = order ? order : by_line(a, b, context);
    order = order ? order : COMPARE(left->point.x->number, right->point.x->number);
    return order ? order : (left->point.state == POINT_FAILED) - (right->point.state == POINT_FAILED);
}

static char *name_of(const struct placing *placing, const struct placed_point *placed, uint32_t factors)
{
    return row_name(placing->sweep->study->table, &(struct run_row){.levels = (uint32_t *)placed->levels},
                    factors);
}

static void *append(void *items, size_t *count, size_t size)
{
    return memory_resize(items, ++*count, size);
}

static void add_to_line(struct sweep_line *line, const struct sweep_point *point)
{
    struct sweep_point *last = line->point_count ? &line->points[line->point_count - 1] : NULL;
    if (!last || last->x->number != point->x->number) {
        line->points = append(line->points, &line->point_count, sizeof *line->points);
        line->points[line->point_count - 1] = *point;
    } else if (point->state != POINT_FAILED) {
        last->state = POINT_AMBIGUOUS;
        last->value = last->low = last->high = NAN;
    }
}

static void arrange(struct placing *placing)
{
    struct sweep *sweep = placing->sweep;
    struct placed_point *points = placing->points;
    qsort_r(points, placing->count, sizeof *points, by_line, placing);
    for (size_t i = 0; i < placing->count; i++)
        points[i].line =
            (uint32_t)(sweep->series_count += !i || by_line(&points[i - 1], &points[i], placing));
    qsort_r(points, placing->count, sizeof *points, by_place, placing);
    for (const struct placed_point *placed = points; placed < points + placing->count; placed++) {
        bool new_panel =
            placed == points || levels_compare(placed[-1].levels, placed->levels, placing->panel_factors);
        if (new_panel) {
            sweep->panels = append(sweep->panels, &sweep->panel_count, sizeof *sweep->panels);
            sweep->panels[sweep->panel_count - 1] =
                (struct sweep_panel){.name = name_of(placing, placed, placing->panel_factors)};
        }
        struct sweep_panel *panel = &sweep->panels[sweep->panel_count - 1];
        if (new_panel || placed[-1].line != placed->line) {
            panel->lines = append(panel->lines, &panel->line_count, sizeof *panel->lines);
            panel->lines[panel->line_count - 1] = (struct sweep_line){
                .name = name_of(placing, placed, placing->line_factors), .series = placed->line - 1};
        }
        add_to_line(&panel->lines[panel->line_count - 1], &placed->point);
    }
}

static struct comparison compare_points(const struct sweep *sweep, const struct sweep_point *baseline,
                                        const struct sweep_point *candidate)
{
    return study_compare(
        sweep->study, &baseline->runs, &candidate->runs,
        rows_differ_in(sweep->study->table, baseline->runs.rows[0], candidate->runs.rows[0]));
}

static void make_speedups(struct sweep *sweep, struct sweep_line *line)
{
    struct sweep_point *first = NULL;
    struct sweep_point *end = line->points + line->point_count;
    for (struct sweep_point *point = line->points; point < end; point++) {
        if (point->state != POINT_KNOWN)
            continue;
        point->state = first ? POINT_NOT_RECORDED : POINT_NO_BASE;
        point->value = point->low = point->high = NAN;
        if (point->x->number == sweep->base->number) {
            first = point;
            set_value(first, 1, (struct interval){NAN, NAN});
        } else if (first) {
            struct comparison pair = compare_points(sweep, first, point);
            take_ratio(sweep, point, &pair, true);
            line->work_grows =
                sweep->y == SWEEP_SPEEDUP &&
                side_work_grows(&pair.candidate, &pair.baseline, point->x->number / first->x->number);
            comparison_free(&pair);
        }
    }
    for (struct sweep_point *point = first; point && point < end && !line->work_grows; point++)
        point->ideal = sweep->y == SWEEP_WEAK ? 1 : point->x->number / first->x->number;
}

/* 1 if the point is, beyond bounds and noise, above the other line, or its baseline; -1 if below; otherwise
 * 0. */
static int side_of(const struct sweep *sweep, const struct sweep_point *point,
                   const struct sweep_point *other)
{
    if (point->state != POINT_KNOWN || point->doubtful)
        return 0;
    if (sweep->y == SWEEP_RATIO)
        return point->pair ? comparison_direction(point->pair) : 0;
    if (!other || other->x != point->x || other->state != POINT_KNOWN || other->doubtful)
        return 0;
    struct comparison pair = compare_points(sweep, other, point);
    int direction = comparison_is_doubtful(&pair) ? 0 : comparison_direction(&pair);
    comparison_free(&pair);
    return direction;
}

static void follow(const struct sweep *sweep, struct sweep_panel *panel, const struct sweep_line *line,
                   const struct sweep_line *other)
{
    const struct sweep_point *last = NULL;
    int last_side = 0;
    size_t at = 0;
    for (const struct sweep_point *point = line->points; point < line->points + line->point_count; point++) {
        while (other && at + 1 < other->point_count && other->points[at].x->number < point->x->number)
            at++;
        int side = side_of(sweep, point, other ? &other->points[at] : NULL);
        if (!side)
            continue;
        if (last && side != last_side) {
            panel->crossings =
                memory_resize(panel->crossings, panel->crossing_count + 1, sizeof *panel->crossings);
            panel->crossings[panel->crossing_count++] =
                (struct sweep_crossing){line, other, last->x, point->x, side < 0};
        }
        last = point;
        last_side = side;
    }
}

/* Ratios against their baseline; a metric's lines against each other or, if many, against the first. */
static void find_crossings(const struct sweep *sweep, struct sweep_panel *panel)
{
    const struct study *study = sweep->study;
    bool baseline_on_x = study->baseline_factors & FACTOR_BIT(sweep->x - study->table->factors);
    for (size_t i = 0; i < panel->line_count; i++) {
        if (sweep->y == SWEEP_RATIO && !baseline_on_x)
            follow(sweep, panel, &panel->lines[i], NULL);
        size_t others = panel->line_count > MOST_LINES_ALL_COMPARED ? i > 0 : i;
        for (size_t j = 0; sweep->y == SWEEP_METRIC && j < others; j++)
            follow(sweep, panel, &panel->lines[i], &panel->lines[j]);
    }
}

/* False if no point has a value. */
static bool read_lines(struct sweep *sweep)
{
    bool any_known = false;
    for (struct sweep_panel *panel = sweep->panels; panel < sweep->panels + sweep->panel_count; panel++) {
        for (struct sweep_line *line = panel->lines; line < panel->lines + panel->line_count; line++) {
            if (sweep->y >= SWEEP_SPEEDUP)
                make_speedups(sweep, line);
            for (size_t i = 0; i < line->point_count; i++) {
                if (line->points[i].evicts && !line->eviction_start)
                    line->eviction_start = &line->points[i];
                any_known |= line->points[i].state == POINT_KNOWN;
                sweep->synthetic |= line->points[i].synthetic;
                sweep->estimated |= line->points[i].estimated;
            }
        }
        find_crossings(sweep, panel);
    }
    return any_known;
}

static enum sweep_obstacle settle(struct sweep *sweep, struct sweep_request *request)
{
    const struct study *study = sweep->study;
    uint32_t named = bit_of(request->lines) | bit_of(request->panels);
    if (bit_of(request->x) & named || bit_of(request->lines) & bit_of(request->panels))
        return SWEEP_FACTOR_TWICE;
    if (request->x == NOT_IN_TABLE)
        request->x = choose_x(study, run_table_varying(study->table) & ~named);
    if (request->x == NOT_IN_TABLE)
        return SWEEP_NO_NUMERIC_FACTOR;
    sweep->x = &study->table->factors[request->x];
    if (!sweep->x->numeric)
        return SWEEP_X_NOT_NUMERIC;
    if (!sweep->y && study->baseline.factor_count)
        sweep->y = SWEEP_RATIO;
    if (!sweep->y)
        sweep->y =
            sweep->metric.is_time && sweep->metric.id != MEASURE_KERNEL_NS && counts_gpus(study, request->x)
                ? SWEEP_SPEEDUP
                : SWEEP_METRIC;
    if (sweep->y == SWEEP_RATIO && (!study->pair_count || !study->baseline_factors))
        return SWEEP_NO_PAIRS;
    return sweep->y >= SWEEP_SPEEDUP && !sweep->metric.is_time ? SWEEP_NOT_A_TIME : SWEEP_MADE;
}

enum sweep_obstacle sweep_make(struct sweep *sweep, const struct study *study, struct sweep_request request)
{
    *sweep = (struct sweep){.study = study, .y = request.y, .metric = study->metric};
    enum sweep_obstacle obstacle = settle(sweep, &request);
    if (obstacle)
        return obstacle;
    struct placing placing = {.sweep = sweep, .x = request.x};
    share_out_factors(&placing, &request);
    sweep->sets = run_table_repeats(study->table);
    add_points(&placing);
    if (placing.count)
        arrange(&placing);
    free(placing.points);
    return sweep->panel_count && read_lines(sweep) ? SWEEP_MADE : SWEEP_NOTHING_RECORDED;
}

void sweep_free(struct sweep *sweep)
{
    for (size_t i = 0; i < sweep->panel_count; i++) {
        struct sweep_panel *panel = &sweep->panels[i];
        for (size_t j = 0; j < panel->line_count; j++) {
            free(panel->lines[j].name);
            free(panel->lines[j].points);
        }
        free(panel->name);
        free(panel->lines);
        free(panel->crossings);
    }
    free(sweep->panels);
    row_sets_free(&sweep->sets);
    *sweep = (struct sweep){0};
}
