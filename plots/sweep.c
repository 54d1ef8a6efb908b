#include "plots/figures.h"
#include "plots/parts/axis.h"
#include "plots/parts/frame.h"
#include "plots/sweep_words.h"

#include <math.h>
#include <stdlib.h>

#define NARROWEST_PANEL 9.0
#define PANEL_GAP 1.1
#define LOG_RANGE 20.0 /* values further apart than this factor get a logarithmic axis */
#define SHORT_NUMBERS 1e5

enum {
    LOOK_COUNT = 8, /* lines that can be told apart */
    PANEL_LIMIT = 48,
    MOST_LEVEL_TICKS = 24
};

static const char *const LOOKS[LOOK_COUNT] = {"line_1", "line_2", "line_3", "line_4",
                                              "line_5", "line_6", "line_7", "line_8"};

struct line_chart {
    const struct sweep *sweep;
    const struct sweep_axes *axes;
    struct sweep_words words;
    const struct sweep_line *named[LOOK_COUNT]; /* one line of each series that has a look of its own */
    size_t named_count;
    struct axis x;
    struct caveats caveats;
    bool any_evicts, any_failed, any_interval, any_ideal;
    struct canvas *canvas;
};

/* All the panels, for one quantity. */
struct panel_grid {
    bool efficiency; /* the value over the ideal, rather than the value */
    struct axis y;
    struct name title;
    const struct sweep_panel *panel; /* that is being drawn, with its frame and scales */
    struct box frame;
    struct scale across, down;
};

/* NULL for one of the pale lines behind the named ones. */
static const char *look_of(const struct line_chart *chart, const struct sweep_line *line)
{
    for (size_t i = 0; i < chart->named_count; i++)
        if (chart->named[i]->series == line->series)
            return LOOKS[i];
    return NULL;
}

static void name_line(struct line_chart *chart, const struct sweep_line *line)
{
    if (!look_of(chart, line) && chart->named_count < LOOK_COUNT)
        chart->named[chart->named_count++] = line;
}

/* All of them in their order; or, of too many, the extremes at the last x and those of the whole sweep. */
static void choose_named(struct line_chart *chart)
{
    const struct sweep *sweep = chart->sweep;
    for (size_t series = 0; sweep->series_count <= LOOK_COUNT && series < sweep->series_count; series++)
        for (struct sweep_spot spot = {0}; sweep_next(sweep, &spot);)
            if (spot.line->series == series)
                name_line(chart, spot.line);
    struct sweep_spot ends[2];
    for (int anywhere = 0; anywhere < 2 && sweep_extremes(sweep, anywhere, ends); anywhere++) {
        name_line(chart, ends[0].line);
        name_line(chart, ends[1].line);
    }
}

static bool is_logarithmic(const struct line_chart *chart, enum log_axes axis, double least, bool suits)
{
    if (chart->axes->logarithmic == LOG_AS_NEEDED)
        return suits && least > 0;
    bool asked = chart->axes->logarithmic & axis;
    if (asked && least <= 0)
        frame_note(chart->canvas,
                   "the %s axis is linear in spite of --log, since it has a value of %s; leave such runs out "
                   "with --where",
                   axis == LOG_X ? "x" : "y", least < 0 ? "less than 0" : "0");
    return asked && least > 0;
}

/* Few values are their own ticks, in Ki and Mi where that shortens long or crowded ones. */
static void tick_at_levels(struct axis *axis, const struct table_factor *factor, double length)
{
    axis->tick_count = factor->level_count;
    bool binary = true;
    for (size_t i = 0; i < factor->level_count; i++) {
        axis->ticks[i] = factor->levels[i].number;
        axis->tick_labels[i] = factor->levels[i].relabelled ? factor->levels[i].label : NULL;
        binary &=
            fabs(axis->ticks[i]) < KIB || (fmod(axis->ticks[i], KIB) == 0 && fmod(axis->ticks[i], 1000) != 0);
    }
    bool crowded = (double)axis->tick_count * (axis_label_width(axis) + LABEL_GAP) > length;
    axis->binary = binary && (axis->high > SHORT_NUMBERS || crowded);
}

/* Logarithmic where the values are spread more evenly so. Its margins keep the outer labels to their panel.
 */
static struct axis x_axis(const struct line_chart *chart, double length)
{
    const struct table_factor *factor = chart->sweep->x;
    struct axis axis = {.low = INFINITY, .high = -INFINITY};
    for (size_t i = 0; i < factor->level_count; i++) {
        axis.low = fmin(axis.low, factor->levels[i].number);
        axis.high = fmax(axis.high, factor->levels[i].number);
    }
    double least = axis.low;
    double most = axis.high;
    size_t crowded = 0;
    for (size_t i = 0; i < factor->level_count; i++)
        crowded += factor->levels[i].number < least + (most - least) / 4;
    axis.logarithmic =
        is_logarithmic(chart, LOG_X, least, most >= 8 * least && 2 * crowded >= factor->level_count);
    axis = axis_fit(axis, length);
    if (factor->level_count <= MOST_LEVEL_TICKS)
        tick_at_levels(&axis, factor, length);
    double ems = fmin(length / 4, fmax(0.8, (axis_label_width(&axis) - PANEL_GAP) / 2 + 0.25));
    double share = ems / (length - 2 * ems);
    double margin =
        axis.logarithmic ? pow(fmax(2, most / least), share) : share * (most > least ? most - least : 1);
    axis.low = axis.logarithmic ? least / margin : least - margin;
    axis.high = axis.logarithmic ? most * margin : most + margin;
    return axis;
}

static double plotted(const struct panel_grid *grid, const struct sweep_point *point, double value)
{
    return grid->efficiency ? 100 * value / point->ideal : quantity_value(grid->y.quantity, value);
}

static struct panel_grid grid_of(const struct line_chart *chart, bool efficiency)
{
    const struct sweep *sweep = chart->sweep;
    enum axis_quantity quantity = quantity_of_metric(&sweep->metric);
    quantity = efficiency ? QUANTITY_PERCENT : sweep->y == SWEEP_METRIC ? quantity : QUANTITY_RATIO;
    struct panel_grid grid = {efficiency,
                              {quantity, .upright = true},
                              .title = efficiency ? named("Efficiency") : sweep_quantity(sweep)};
    double least = sweep->y == SWEEP_RATIO ? 1 : INFINITY;
    double most = sweep->y == SWEEP_RATIO ? 1 : -INFINITY;
    for (struct sweep_spot spot = {0}; sweep_next(sweep, &spot);) {
        const struct sweep_point *point = spot.point;
        bool whiskered = look_of(chart, spot.line);
        const double values[] = {point->value, point->ideal, whiskered ? point->high : NAN,
                                 whiskered && point->low > 0 ? point->low : NAN};
        for (const double *value = values; value < values + COUNT_OF(values); value++)
            if (isfinite(*value)) {
                least = fmin(least, plotted(&grid, point, *value));
                most = fmax(most, plotted(&grid, point, *value));
            }
    }
    /* Beside a logarithmic x, only a logarithmic speed-up keeps the ideal straight. */
    bool suits = sweep->y == SWEEP_SPEEDUP
                     ? chart->x.logarithmic
                     : most > LOG_RANGE * least || (sweep->y == SWEEP_RATIO && least < 1);
    grid.y.logarithmic =
        (!efficiency || sweep->y == SWEEP_WEAK) && is_logarithmic(chart, LOG_Y, least, suits && !efficiency);
    double margin = pow(fmax(1.2, most / least), 0.06);
    grid.y.low = grid.y.logarithmic ? least / margin : fmin(0, least);
    grid.y.high = grid.y.logarithmic ? most * margin : most + 0.06 * (most - grid.y.low);
    return grid;
}

static bool is_drawn(const struct panel_grid *grid, const struct sweep_line *line)
{
    return !grid->efficiency || !line->work_grows;
}

static void add_point(const struct line_chart *chart, const struct panel_grid *grid, enum shape shape,
                      const struct sweep_point *point, double value, const char *look)
{
    canvas_add(chart->canvas, shape, (struct reach){grid->across, point->x->number, 0},
               (struct reach){grid->down, plotted(grid, point, value), 0}, look, NULL);
}

/*
 * How far sideways a whisker goes to clear those that it overlaps. Lines and markers never move, nor does
 * anything beside an ideal that slopes, since it would then read as nearer to that or further from it.
 */
static double whisker_shift(const struct line_chart *chart, const struct panel_grid *grid,
                            const struct sweep_point *point)
{
    if (chart->any_ideal && !grid->efficiency)
        return 0;
    double before = 0;
    double count = 0;
    const struct sweep_panel *panel = grid->panel;
    for (const struct sweep_line *line = panel->lines; line < panel->lines + panel->line_count; line++)
        for (const struct sweep_point *it = line->points; it < line->points + line->point_count; it++) {
            before = it == point ? count : before;
            count += it->x == point->x && it->low < it->high && it->low < point->high &&
                     point->low < it->high && is_drawn(grid, line) && look_of(chart, line);
        }
    return (before - (count - 1) / 2) * fmin(0.3, 1 / count);
}

static void add_whisker(const struct line_chart *chart, const struct panel_grid *grid,
                        const struct sweep_point *point, const char *look)
{
    struct reach x = {grid->across, point->x->number, point->x->number};
    double shift = whisker_shift(chart, grid, point);
    if (shift) {
        x.scale = axis_scale(chart->canvas, &chart->x,
                             (struct box){grid->frame.left + shift, .right = grid->frame.right + shift});
        frame_footnote(chart->canvas, "Whiskers that overlap are set slightly apart.");
    }
    canvas_add(chart->canvas, SHAPE_WHISKER, x,
               (struct reach){grid->down, fmax(grid->y.low, plotted(grid, point, point->low)),
                              fmin(grid->y.high, plotted(grid, point, point->high))},
               look, NULL);
}

static void add_marks(const struct line_chart *chart, const struct panel_grid *grid,
                      const struct sweep_point *point, const char *look)
{
    struct canvas *canvas = chart->canvas;
    struct reach x = {grid->across, point->x->number, point->x->number};
    if (point->state == POINT_FAILED)
        canvas_add(canvas, SHAPE_MARKER, x, (struct reach){grid->down, grid->y.low, 0}, "thrash", "failed");
    if (point->state != POINT_KNOWN || !look)
        return;
    if (point->low < point->high)
        add_whisker(chart, grid, point, look);
    add_point(chart, grid, SHAPE_MARKER, point, point->value, look);
    if (point->evicts)
        add_point(chart, grid, SHAPE_MARKER, point, point->value, "ink");
    struct label star = {scale_place(grid->across, point->x->number) - 0.6,
                         scale_place(grid->down, plotted(grid, point, point->value)) - 0.3, TEXT_SMALL,
                         .align = ALIGN_RIGHT};
    if (point->doubtful)
        canvas_try_label(canvas, star, "*");
}

static void add_line(const struct line_chart *chart, const struct panel_grid *grid,
                     const struct sweep_line *line, bool ideal)
{
    const char *look = ideal ? "ideal" : look_of(chart, line);
    for (const struct sweep_point *point = line->points; point < line->points + line->point_count; point++) {
        double value = ideal ? point->ideal : point->value;
        if (isnan(value))
            canvas_break_line(chart->canvas);
        else
            add_point(chart, grid, SHAPE_LINE, point, value, look ? look : "others");
        if (!ideal)
            add_marks(chart, grid, point, look);
    }
    canvas_break_line(chart->canvas);
}

static double ideal_reach(const struct sweep_line *line)
{
    const struct sweep_point *last = &line->points[line->point_count - 1];
    return isnan(last->ideal) ? -INFINITY : last->x->number;
}

static void draw_panel(const struct line_chart *chart, struct panel_grid *grid,
                       const struct sweep_panel *panel, struct box frame, bool first_in_row)
{
    struct canvas *canvas = chart->canvas;
    canvas_section(canvas, "A panel");
    grid->panel = panel;
    grid->frame = frame;
    grid->across = axis_scale(canvas, &chart->x, frame);
    grid->down = axis_scale(canvas, &grid->y, frame);
    grid->y.unlabelled = !first_in_row;
    axis_draw(canvas, &chart->x, grid->across, frame);
    axis_draw(canvas, &grid->y, grid->down, frame);
    frame_name(canvas,
               (struct label){(frame.left + frame.right) / 2, frame.top - 0.75, TEXT_BODY, ALIGN_CENTRE,
                              .width = frame.right - frame.left},
               panel->name);
    if (chart->sweep->y == SWEEP_RATIO)
        canvas_rule(canvas, frame, true, scale_place(grid->down, 1), LINE_REFERENCE);
    const struct sweep_line *end = panel->lines + panel->line_count;
    const struct sweep_line *longest = panel->lines;
    for (const struct sweep_line *line = panel->lines; line < end; line++)
        longest = ideal_reach(line) > ideal_reach(longest) ? line : longest;
    add_line(chart, grid, longest, true);
    for (const struct sweep_line *line = panel->lines; line < end; line++)
        if (is_drawn(grid, line)) {
            canvas_comment(canvas, SHAPE_LINE, sweep_line_name(panel, line).text);
            add_line(chart, grid, line, false);
        }
}

/* From the top of the blank canvas. False if there is no room for one panel. */
static bool draw_grid(struct line_chart *chart, bool efficiency, double left, double right)
{
    struct canvas *canvas = chart->canvas;
    const struct sweep *sweep = chart->sweep;
    chart->x = x_axis(chart, right - left);
    struct panel_grid grid = grid_of(chart, efficiency);
    struct axis rough = axis_fit(grid.y, 12);
    struct name title = axis_title(&rough, grid.title.text);
    double panels = (double)sweep->panel_count;
    double most_columns = floor((right - left - 4 + PANEL_GAP) / (NARROWEST_PANEL + PANEL_GAP));
    if (most_columns < 1)
        return false;
    double rows = ceil(panels / most_columns);
    size_t columns = (size_t)ceil(panels / rows);
    double heading = *sweep->panels->name ? LINE + 0.3 : 0.5;
    double least = fmax(4, axis_name_length(title.text) / rows);
    double natural = fmax(8, fmin(on_screen(canvas) ? 22 : 15, 0.55 * (right - left) / (double)columns));
    double height = canvas_stretched(canvas, least, fmax(least + 0.5, natural));
    double pitch = heading + height + TICK + LINE;
    struct label upright = {left, canvas->y + heading, .width = (rows - 1) * pitch + height, .upright = true};
    grid.y = axis_fit(grid.y, height);
    left += axis_name_depth(title.text, upright.width) + axis_label_width(&grid.y) + 0.8;
    right -= 0.4;
    double width = (right - left + PANEL_GAP) / (double)columns - PANEL_GAP;
    chart->x = x_axis(chart, width);
    for (size_t i = 0; i < sweep->panel_count; i++) {
        canvas->y += i && i % columns == 0 ? pitch : 0;
        double x = left + (double)(i % columns) * (width + PANEL_GAP);
        draw_panel(chart, &grid, &sweep->panels[i],
                   (struct box){x, canvas->y + heading, x + width, canvas->y + heading + height},
                   i % columns == 0);
    }
    canvas->y += pitch;
    axis_name(canvas, upright, title.text);
    title = axis_title(&chart->x,
                       name_of_text(chart->axes->x_title ? chart->axes->x_title : sweep->x->name).text);
    axis_name(canvas, (struct label){left, canvas->y, .width = right - left}, title.text);
    canvas->y += axis_name_depth(title.text, right - left);
    return true;
}

static void draw_key(const struct line_chart *chart)
{
    const struct sweep *sweep = chart->sweep;
    struct key_entry entries[LOOK_COUNT + 4];
    size_t count = 0;
    for (size_t i = 0; i < chart->named_count && *chart->named[i]->name; i++)
        entries[count++] = (struct key_entry){chart->named[i]->name, LOOKS[i], SHAPE_LINE, true};
    struct name others = named("%zu others", sweep->series_count - chart->named_count);
    if (sweep->series_count > chart->named_count) {
        entries[count++] = (struct key_entry){others.text, "others", .shape = SHAPE_LINE};
        frame_footnote(
            chart->canvas,
            "Of %zu lines, the key names those with the highest and lowest value at the right, and "
            "with the highest and lowest clear value anywhere.",
            sweep->series_count);
        frame_note(chart->canvas,
                   "only %d lines can be told apart, so most are pale; choose them with --where", LOOK_COUNT);
    }
    if (chart->any_ideal)
        entries[count++] = (struct key_entry){"Ideal", "ideal", .shape = SHAPE_LINE};
    if (chart->any_evicts)
        entries[count++] = (struct key_entry){"Evicts", "ink", .shape = SHAPE_MARKER};
    if (chart->any_failed)
        entries[count++] = (struct key_entry){"Failed run", "thrash", .shape = SHAPE_MARKER};
    frame_key(chart->canvas, chart->canvas->left + 4, entries, count);
}

static bool draw(struct canvas *canvas, void *subject)
{
    struct line_chart *chart = subject;
    const struct sweep *sweep = chart->sweep;
    chart->canvas = canvas;
    struct text guide = {0};
    text_add(&guide, chart->words.growing_work.text);
    text_join(&guide, " ", chart->words.method.text);
    describe_whiskers(&guide, chart->any_interval && sweep->repeated,
                      chart->any_interval && sweep->estimated);
    text_add(&guide, sweep->repeated ? "Medians of the repeats." : "One run each.");
    frame_open(canvas, &chart->caveats, chart->words.headline.text, guide.data);
    text_free(&guide);
    frame_footnote(canvas, "%s", chart->words.crossings.text);
    frame_footnote(canvas, "%s", chart->words.eviction.text);
    frame_footnote(canvas, "%s%s", *chart->words.doubts.text ? "* " : "", chart->words.doubts.text);
    frame_footnote(canvas, "%s", chart->words.gaps.text);
    draw_key(chart);
    if (sweep->y != SWEEP_SPEEDUP || !chart->any_ideal)
        return draw_grid(chart, sweep->y == SWEEP_WEAK, canvas->left, canvas->right);
    bool beside =
        sweep->panel_count == 1 ? canvas->width > 28 : sweep->panel_count == 2 && !canvas_is_narrow(canvas);
    double top = canvas->y;
    if (!draw_grid(chart, false, canvas->left, beside ? canvas->width / 2 : canvas->right))
        return false;
    double bottom = canvas->y;
    canvas->y = beside ? top : bottom + 0.3;
    bool fits = draw_grid(chart, true, beside ? canvas->width / 2 + 0.3 : canvas->left, canvas->right);
    canvas->y = fmax(canvas->y, bottom);
    return fits;
}

bool figure_sweep(struct figure *figure, const struct figure_style *style, const struct sweep *sweep,
                  const struct sweep_axes *axes, struct error *error)
{
    struct name advice = named("it has %zu panel%s; leave some out with --where", sweep->panel_count,
                               plural((int64_t)sweep->panel_count));
    if (sweep->panel_count > PANEL_LIMIT)
        return error_set(error, "a sweep takes %d panels, and %s", PANEL_LIMIT, advice.text);
    for (size_t i = 0; sweep->y == SWEEP_SPEEDUP && i < sweep->x->level_count; i++)
        if (sweep->x->levels[i].number <= 0)
            return error_set(error, "a speed-up is against counts above 0; leave out %s=%s with --where",
                             name_of_text(sweep->x->name).text, name_of_text(sweep->x->levels[i].value).text);
    struct line_chart chart = {sweep, axes, .words = sweep_words_of(sweep)};
    choose_named(&chart);
    for (struct sweep_spot spot = {0}; sweep_next(sweep, &spot);) {
        const struct sweep_point *point = spot.point;
        bool marked = look_of(&chart, spot.line) && point->state == POINT_KNOWN;
        chart.any_evicts |= marked && point->evicts;
        chart.any_interval |= marked && point->low < point->high;
        chart.any_ideal |= !isnan(point->ideal);
        chart.any_failed |= point->state == POINT_FAILED;
        for (size_t i = 0; i < point->runs.count; i++)
            caveats_add(&chart.caveats, point->runs.rows[i]->run);
        for (size_t i = 0; point->pair && i < point->pair->baseline.run_count; i++)
            caveats_add(&chart.caveats, point->pair->baseline.runs[i]->run);
    }
    return frame_compose(figure, style, (struct layouts){draw, &chart, .advice = advice.text}, error);
}
