#include "analyze/ranks.h"
#include "plots/figures.h"
#include "plots/parts/frame.h"
#include "plots/parts/naming.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define CHART_LEFT 230.0
#define CHART_HEIGHT 56.0
#define ROW_PITCH 88.0
#define WIDEST_RANK 60.0

enum {
    BAR_LIMIT = 250, /* in a row; beyond it, neighbours share a bar */
    NAMED_OUTLIERS = 4
};

struct chart {
    const struct rank_set *set;
    const char *noun;
    struct canvas canvas;
    int64_t first, last; /* numbers */
    int64_t ranks_in_bar;
    double rank_width;
    struct numbers row_ys, row_scales;
    struct text bars, outliers;
};

struct row {
    size_t measure;
    const struct dispersion *dispersion;
    size_t number;
    double base, px_per_unit;
};

static double x_of(const struct chart *chart, double rank)
{
    return CHART_LEFT + (rank - (double)chart->first) * chart->rank_width;
}

static bool varies(const struct rank_set *set, size_t measure)
{
    return set->dispersions[measure].known_count &&
           set->dispersions[measure].min != set->dispersions[measure].max;
}

static int64_t distance(const struct row *row, int64_t value)
{
    return imaxabs(value - row->dispersion->median);
}

struct point {
    int number;
    int64_t value;
};

/* Adds the bar that starts with member `*next`. Returns its outlier furthest out, or an UNKNOWN value. */
static struct point add_bar(struct chart *chart, const struct row *row, size_t *next)
{
    const struct rank_set *set = chart->set;
    int64_t first =
        rank_set_number(set, *next) - (rank_set_number(set, *next) - chart->first) % chart->ranks_in_bar;
    int64_t last = min64(first + chart->ranks_in_bar - 1, chart->last);
    int64_t least = INT64_MAX;
    int64_t most = UNKNOWN;
    struct point outlier = {.value = UNKNOWN};
    for (; *next < set->count && rank_set_number(set, *next) <= last; ++*next) {
        int64_t value = measure_read(set->members[*next], row->measure);
        if (!known(value))
            continue;
        least = min64(least, value);
        most = max64(most, value);
        if (dispersion_is_outlier(row->dispersion, value) &&
            (!known(outlier.value) || distance(row, value) > distance(row, outlier.value)))
            outlier = (struct point){rank_set_number(set, *next), value};
    }
    if (!known(most))
        return outlier;
    text_addf(&chart->bars, "%zu %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %s  # %s\n", row->number,
              first, last, least, most, MEASURES[row->measure].colour, MEASURES[row->measure].key);
    if (known(outlier.value))
        text_addf(&chart->outliers, "%zu %d %" PRId64 "\n", row->number, outlier.number, outlier.value);
    return outlier;
}

/* In the line above the bars, furthest out first, while there is room. */
static void name_outliers(struct chart *chart, const struct row *row, struct point *points, size_t count)
{
    for (size_t tries = 0; tries < NAMED_OUTLIERS && count; tries++) {
        struct point *furthest = points;
        for (size_t i = 1; i < count; i++)
            furthest =
                distance(row, points[i].value) > distance(row, furthest->value) ? &points[i] : furthest;
        struct name text = named("%s %d: %s", chart->noun, furthest->number,
                                 measure_format(row->measure, furthest->value).text);
        double half = lettering_width(text.text, TEXT_SMALL) / 2;
        double x = fmax(CHART_LEFT + half, fmin(x_of(chart, furthest->number + 0.5), PAGE_RIGHT - half));
        canvas_try_label(&chart->canvas,
                         (struct label){x, row->base - CHART_HEIGHT - 12, TEXT_SMALL, .align = ALIGN_CENTRE},
                         "%s", text.text);
        *furthest = points[--count];
    }
}

static void draw_row(struct chart *chart, size_t measure)
{
    struct canvas *canvas = &chart->canvas;
    const struct dispersion *dispersion = &chart->set->dispersions[measure];
    struct row row = {measure, dispersion, .base = canvas->y += ROW_PITCH,
                      .px_per_unit = CHART_HEIGHT / (double)dispersion->max};
    row.number = numbers_add(&chart->row_ys, row.base);
    numbers_add(&chart->row_scales, row.px_per_unit);
    canvas_section(canvas, "%s", MEASURES[measure].title);
    struct label label = {PAGE_LEFT, row.base - 44, TEXT_STRONG, .width = CHART_LEFT - PAGE_LEFT - 8};
    canvas_label(canvas, label, "%s", MEASURES[measure].title);
    label = (struct label){PAGE_LEFT, label.y + 18, TEXT_SMALL, .width = label.width};
    canvas_label(canvas, label, "median %s", measure_format(measure, dispersion->median).text);
    label = (struct label){PAGE_LEFT, label.y + 17, TEXT_MUTED, .width = label.width};
    canvas_label(canvas, label, "%s to %s", measure_format(measure, dispersion->min).text,
                 measure_format(measure, dispersion->max).text);
    double right = x_of(chart, (double)chart->last + 1);
    double median = row.base - (double)dispersion->median * row.px_per_unit;
    canvas_line(canvas, (struct box){CHART_LEFT, row.base, right, row.base}, LINE_RULE);
    canvas_line(canvas, (struct box){CHART_LEFT, median, right, median}, LINE_AXIS);

    struct point outliers[BAR_LIMIT];
    size_t count = 0;
    for (size_t next = 0; next < chart->set->count;) {
        struct point outlier = add_bar(chart, &row, &next);
        if (known(outlier.value))
            outliers[count++] = outlier;
    }
    name_outliers(chart, &row, outliers, count);
    if (dispersion->known_count < chart->set->count)
        frame_footnote(canvas, "%s: not recorded in %zu of the %ss.", MEASURES[measure].title,
                       chart->set->count - dispersion->known_count, chart->noun);
}

static void draw_axis(struct chart *chart)
{
    struct canvas *canvas = &chart->canvas;
    canvas_section(canvas, "The axis");
    int64_t step = round_step(45 / chart->rank_width);
    for (int64_t rank = (chart->first + step - 1) / step * step; rank <= chart->last; rank += step) {
        double x = x_of(chart, (double)rank + 0.5);
        canvas_line(canvas, (struct box){x, canvas->y, x, canvas->y + 4}, LINE_AXIS);
        canvas_try_label(canvas, (struct label){x, canvas->y + 15, TEXT_SMALL, .align = ALIGN_CENTRE},
                         "%" PRId64, rank);
    }
    canvas_label(canvas, (struct label){PAGE_LEFT, canvas->y + 15, .style = TEXT_BODY},
                 chart->set->are_ranks ? "Rank" : "Run");
    canvas->y += 26;
}

static void open_frame(struct chart *chart)
{
    const struct rank_set *set = chart->set;
    struct caveats caveats = {0};
    for (size_t i = 0; i < set->count; i++)
        caveats_add(&caveats, set->members[i]->run);
    struct name all = named("%s %ss", format_count((int64_t)set->count).text, chart->noun);
    struct name finding = named("none of the %s stands out", all.text);
    if (set->outlier_count) {
        const struct outlier *worst = &set->outliers[0];
        struct name who = named("%s %d", chart->noun, rank_set_number(set, worst->member));
        who = set->outlier_count == 1
                  ? named("of %s, %s stands out", all.text, who.text)
                  : named("%zu of %s stand out, %s most", set->outlier_count, all.text, who.text);
        finding = named("%s (%s: %s, median %s)", who.text, MEASURES[worst->measure].title,
                        measure_format(worst->measure, worst->value).text,
                        measure_format(worst->measure, set->dispersions[worst->measure].median).text);
    }
    struct name sharing = named(" Each bar holds %" PRId64 " %ss: solid to the least, pale to the greatest.",
                                chart->ranks_in_bar, chart->noun);
    frame_open(
        &chart->canvas, &caveats, named("%s: %s", name_of_text(set->title).text, finding.text).text,
        named("Each measure from zero, on its own scale. The line is the median; dots mark outliers.%s",
              chart->ranks_in_bar > 1 ? sharing.text : "")
            .text);
    chart->canvas.y -= 8;
    if (set->missing_count)
        frame_footnote(&chart->canvas, "No profile for %zu %s%s, the first being %d.", set->missing_count,
                       chart->noun, plural((int64_t)set->missing_count), set->first_missing);
    if (set->duplicate_count)
        frame_footnote(&chart->canvas, "Profiles that have the same number share a bar.");
    if (set->mixed_gpus)
        frame_footnote(&chart->canvas, "The %ss ran on different models of GPU.", chart->noun);
}

/* Measures that do not vary are only named, unless there are no others. */
static void draw_rows(struct chart *chart)
{
    bool any_varies = false;
    for (size_t measure = 0; measure < MEASURES_OF_RANKS; measure++)
        any_varies |= varies(chart->set, measure);
    struct text constant = {0};
    for (size_t measure = 0; measure < MEASURES_OF_RANKS; measure++) {
        const struct dispersion *dispersion = &chart->set->dispersions[measure];
        if (dispersion->max <= 0)
            continue;
        if (!any_varies || varies(chart->set, measure) || dispersion->known_count < chart->set->count)
            draw_row(chart, measure);
        else
            text_join(
                &constant, "; ",
                named("%s, %s", MEASURES[measure].title, measure_format(measure, dispersion->max).text).text);
    }
    if (constant.length)
        frame_footnote(&chart->canvas, "The same in every %s: %s.", chart->noun, constant.data);
    text_free(&constant);
}

bool figure_ranks(struct figure *figure, const struct rank_set *set, struct error *error)
{
    static const char DRAWING[] = {
#include "plots/ranks.gp.inc"
    };
    bool any = false;
    for (size_t measure = 0; measure < MEASURES_OF_RANKS; measure++)
        any |= set->dispersions[measure].max > 0;
    if (!any)
        return error_set(error, "%s records no kernels, transfers or faults", name_of_text(set->title).text);
    struct chart chart = {set, set->are_ranks ? "rank" : "run", .first = rank_set_number(set, 0),
                          .last = rank_set_number(set, set->count - 1)};
    struct canvas *canvas = &chart.canvas;
    chart.ranks_in_bar = (chart.last - chart.first) / BAR_LIMIT + 1;
    chart.rank_width = fmin(WIDEST_RANK, (PAGE_RIGHT - CHART_LEFT) / (double)(chart.last - chart.first + 1));
    open_frame(&chart);
    draw_rows(&chart);
    draw_axis(&chart);

    canvas_section(canvas, "Scales");
    canvas_variable(canvas, "first_rank", (double)chart.first, "the lowest number");
    canvas_variable(canvas, "first_x", CHART_LEFT, "where it is on the page");
    canvas_variable(canvas, "rank_width", chart.rank_width, "pixels");
    canvas_array(canvas, "row_y", &chart.row_ys, "The base line of each measure,");
    canvas_array(canvas, "row_scale", &chart.row_scales, "and its pixels per nanosecond, byte or record.");
    canvas_table(canvas, "bars",
                 "row, first and last rank, least and greatest value (ns, bytes or a count), colour",
                 &chart.bars);
    canvas_table(canvas, "outliers", "row, rank, value; the furthest out of each bar", &chart.outliers);
    frame_close(canvas, DRAWING, figure);
    return true;
}
