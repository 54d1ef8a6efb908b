#include "analyze/ranks.h"
#include "plots/figures.h"
#include "plots/parts/axis.h"
#include "plots/parts/frame.h"

#include <inttypes.h>
#include <math.h>

#define WIDEST_RANK 4.0
#define THINNEST_BAR 0.25 /* neighbours share a bar rather than be thinner */

enum {
    BAR_LIMIT = 250, /* in a row */
    NAMED_OUTLIERS = 4
};

struct chart {
    const struct rank_set *set;
    const char *noun;
    int64_t first, last; /* numbers */
    size_t only;         /* the one measure to draw, or MEASURES_OF_RANKS */
    struct canvas *canvas;
    int64_t ranks_in_bar;
    double left, right;
    struct scale across;
};

struct row {
    size_t measure;
    const struct dispersion *dispersion;
    struct scale scale;
    double top;
};

static bool varies(const struct rank_set *set, size_t measure)
{
    return set->dispersions[measure].known_count &&
           set->dispersions[measure].min != set->dispersions[measure].max;
}

static int64_t distance(const struct row *row, int64_t value)
{
    return imaxabs(value - row->dispersion->median);
}

static double plotted(const struct row *row, int64_t value)
{
    return quantity_value(quantity_of(MEASURES[row->measure].unit), (double)value);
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
    const char *colour = MEASURES[row->measure].colour;
    double half = first == last ? 0.4 : 0.5;
    struct reach ranks = {chart->across, (double)first - half, (double)last + half};
    if (least < most)
        canvas_add(chart->canvas, SHAPE_AREA, ranks,
                   (struct reach){row->scale, plotted(row, least), plotted(row, most)},
                   named("%s_tint", colour).text, NULL);
    canvas_add(chart->canvas, SHAPE_AREA, ranks, (struct reach){row->scale, 0, plotted(row, least)}, colour,
               NULL);
    if (known(outlier.value))
        canvas_add(chart->canvas, SHAPE_MARKER, (struct reach){chart->across, outlier.number, 0},
                   (struct reach){row->scale, plotted(row, outlier.value), 0}, "cpu_fault", NULL);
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
        double x = fmax(chart->left + half, fmin(scale_place(chart->across, furthest->number),
                                                 chart->canvas->right - half - 0.01));
        canvas_try_label(chart->canvas, (struct label){x, row->top - 0.8, TEXT_SMALL, .align = ALIGN_CENTRE},
                         text.text);
        *furthest = points[--count];
    }
}

static void draw_row(struct chart *chart, size_t measure)
{
    struct canvas *canvas = chart->canvas;
    const struct dispersion *dispersion = &chart->set->dispersions[measure];
    double height = canvas_stretched(canvas, 1.4, on_screen(canvas) ? 4.5 : 3.5);
    struct row row = {measure, .dispersion = dispersion};
    struct axis axis = axis_fit((struct axis){quantity_of(MEASURES[measure].unit), 0,
                                              plotted(&row, dispersion->max), .upright = true},
                                height);
    canvas_section(canvas, MEASURES[measure].title);
    canvas->y += canvas_stretched(canvas, 0.55, 0.9);
    struct label label = {canvas->left, canvas->y + LINE / 2, .style = TEXT_STRONG};
    label.x = canvas_label(canvas, label, axis_title(&axis, MEASURES[measure].title).text).right + 0.6;
    label.style = TEXT_MUTED;
    struct name median = named("median %s", measure_format(measure, dispersion->median).text);
    struct name whole = named("%s, from %s to %s", median.text, measure_format(measure, dispersion->min).text,
                              measure_format(measure, dispersion->max).text);
    if (!canvas_try_label(canvas, label, whole.text))
        canvas_try_label(canvas, label, median.text);
    row.top = canvas->y + LINE + (dispersion->outlier_count && canvas->stretch > 0.3 ? 1.35 : 0.55);
    canvas->y = row.top + height;
    struct box frame = {chart->left, row.top, chart->right, canvas->y};
    row.scale = axis_scale(canvas, &axis, frame);
    axis_draw(canvas, &axis, row.scale, frame);
    canvas_rule(canvas, frame, true, scale_place(row.scale, plotted(&row, dispersion->median)), LINE_AXIS);
    canvas_comment(canvas, SHAPE_AREA, MEASURES[measure].key);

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
        chart->canvas, &caveats, named("%s: %s", name_of_text(set->title).text, finding.text).text,
        named("Each measure from zero, on its own scale. The line is the median; dots mark outliers.%s",
              chart->ranks_in_bar > 1 ? sharing.text : "")
            .text);
    if (set->missing_count)
        frame_footnote(chart->canvas, "No profile for %zu %s%s, the first being %d.", set->missing_count,
                       chart->noun, plural((int64_t)set->missing_count), set->first_missing);
    if (set->duplicate_count)
        frame_footnote(chart->canvas, "Profiles that have the same number share a bar.");
    if (set->mixed_gpus)
        frame_footnote(chart->canvas, "The %ss ran on different models of GPU.", chart->noun);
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
        if (dispersion->max <= 0 || (chart->only < MEASURES_OF_RANKS && measure != chart->only))
            continue;
        if (!any_varies || measure == chart->only || varies(chart->set, measure) ||
            dispersion->known_count < chart->set->count)
            draw_row(chart, measure);
        else
            text_join(
                &constant, "; ",
                named("%s, %s", MEASURES[measure].title, measure_format(measure, dispersion->max).text).text);
    }
    if (constant.length)
        frame_footnote(chart->canvas, "The same in every %s: %s.", chart->noun, constant.data);
    text_free(&constant);
}

static bool draw(struct canvas *canvas, void *subject)
{
    struct chart *chart = subject;
    double ranks = (double)(chart->last - chart->first + 1);
    chart->canvas = canvas;
    chart->left = canvas->left + 3.4;
    chart->right = fmin(canvas->right, chart->left + ranks * WIDEST_RANK);
    double length = chart->right - chart->left;
    chart->ranks_in_bar = (int64_t)ceil(ranks / floor(fmin(BAR_LIMIT, length / THINNEST_BAR)));
    struct axis axis = axis_fit(
        (struct axis){QUANTITY_COUNT, (double)chart->first - 0.5, .high = (double)chart->last + 0.5}, length);
    chart->across = axis_scale(canvas, &axis, (struct box){chart->left, .right = chart->right});
    open_frame(chart);
    draw_rows(chart);
    canvas_section(canvas, "The axis");
    axis_draw(canvas, &axis, chart->across, (struct box){chart->left, canvas->y, chart->right, canvas->y});
    axis_name(canvas, (struct label){chart->left, canvas->y + TICK + LINE, .width = length},
              chart->set->are_ranks ? "Rank" : "Run");
    canvas->y += AXIS_DEPTH;
    return true;
}

bool figure_ranks(struct figure *figure, const struct figure_style *style, const struct rank_set *set,
                  size_t only, struct error *error)
{
    bool any = false;
    for (size_t measure = 0; measure < MEASURES_OF_RANKS; measure++)
        any |= set->dispersions[measure].max > 0 && (only == MEASURES_OF_RANKS || measure == only);
    if (!any)
        return error_set(error, "%s records no %s", name_of_text(set->title).text,
                         only < MEASURES_OF_RANKS ? MEASURES[only].key : "kernels, transfers or faults");
    struct chart chart = {set, set->are_ranks ? "rank" : "run", rank_set_number(set, 0),
                          .last = rank_set_number(set, set->count - 1), .only = only};
    return frame_compose(figure, style,
                         (struct layouts){draw, &chart, .advice = "draw one measure with --metric"}, error);
}
