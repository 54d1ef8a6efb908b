#include "plots/parts/canvas.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define CLEARANCE 0.3 /* beside a label */

void canvas_free(struct canvas *canvas)
{
    struct text *texts[] = {
        &canvas->layout,  &canvas->scales,    &canvas->line_colours, &canvas->marker_colours,
        &canvas->caption, &canvas->footnotes, &canvas->note};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        text_free(texts[i]);
    for (size_t i = 0; i < SHAPE_COUNT; i++)
        text_free(&canvas->tables[i]);
    free(canvas->taken);
    free(canvas->title);
    *canvas = (struct canvas){0};
}

static double rounded(double em)
{
    return round(em * 100) / 100 + 0.0; /* adding zero turns -0 into 0 */
}

static double room_for(const struct canvas *canvas, struct label label)
{
    if (label.width > 0 || label.upright)
        return label.width > 0 ? label.width : INFINITY;
    double before = label.x - canvas->left / 2;
    double after = canvas->width - canvas->left / 2 - label.x;
    if (label.align == ALIGN_CENTRE)
        return 2 * fmin(before, after);
    return label.align == ALIGN_LEFT ? after : before;
}

static struct box box_of(struct label label, const char *text)
{
    double length = lettering_width(text, label.style);
    double before = length * label.align / 2;
    double half = lettering_height(label.style) / 2;
    if (label.upright)
        return (struct box){label.x - half, label.y + before - length, label.x + half, label.y + before};
    return (struct box){label.x - before, label.y - half, label.x - before + length, label.y + half};
}

static struct box put_label(struct canvas *canvas, struct label label, const char *text)
{
    static const char *const ALIGNMENTS[] = {"", " center", " right"};
    struct box box = box_of(label, text);
    if (!*text)
        return box;
    canvas->rare_letters |= lettering_is_rare(text);
    text_add(&canvas->layout, "set label ");
    lettering_quote(&canvas->layout, text);
    text_addf(&canvas->layout, " at %g, %g%s%s @%s\n", rounded(label.x), rounded(label.y),
              ALIGNMENTS[label.align], label.upright ? " rotate by 90" : "", lettering_macro(label.style));
    canvas_take(canvas, box);
    return box;
}

struct box canvas_label(struct canvas *canvas, struct label label, const char *raw)
{
    char *text = lettering_fit(raw, label.style, room_for(canvas, label) + 1e-6);
    struct box box = put_label(canvas, label, text);
    free(text);
    return box;
}

static bool is_free(const struct canvas *canvas, struct box box, bool upright)
{
    if (box.left < 0 || box.top < 0 || box.right > canvas->width)
        return false;
    double across = upright ? 0 : CLEARANCE;
    double down = CLEARANCE - across;
    for (size_t i = 0; i < canvas->taken_count; i++) {
        const struct box *other = &canvas->taken[i];
        if (box.left - across < other->right && other->left < box.right + across &&
            box.top - down < other->bottom && other->top < box.bottom + down)
            return false;
    }
    return true;
}

bool canvas_try_label(struct canvas *canvas, struct label label, const char *raw)
{
    char *text = lettering_fit(raw, label.style, INFINITY);
    bool fits = lettering_width(text, label.style) <= room_for(canvas, label) &&
                is_free(canvas, box_of(label, text), label.upright);
    if (fits)
        put_label(canvas, label, text);
    free(text);
    return fits;
}

void canvas_take(struct canvas *canvas, struct box box)
{
    APPEND(canvas->taken, canvas->taken_count, canvas->taken_capacity, box);
}

static void add_corners(struct text *script, const char *what, struct box box)
{
    text_addf(script, "set %s from %g, %g to %g, %g", what, rounded(box.left), rounded(box.top),
              rounded(box.right), rounded(box.bottom));
}

void canvas_line(struct canvas *canvas, struct box from_to, enum line_style style)
{
    static const char *const MACROS[] = {"axis_line", "frame_line", "level_line", "rule_line", "grid_line"};
    add_corners(&canvas->layout, "arrow", from_to);
    text_addf(&canvas->layout, " @%s\n", MACROS[style]);
}

void canvas_rule(struct canvas *canvas, struct box box, bool level, double at, enum line_style style)
{
    canvas_line(canvas,
                level ? (struct box){box.left, at, box.right, at} : (struct box){at, box.top, at, box.bottom},
                style);
}

void canvas_outline(struct canvas *canvas, struct box box, enum line_style style)
{
    canvas_rule(canvas, box, true, box.top, style);
    canvas_rule(canvas, box, false, box.left, style);
    canvas_rule(canvas, box, false, box.right, style);
    canvas_rule(canvas, box, true, box.bottom, style);
}

void canvas_fill(struct canvas *canvas, struct box box, const char *colour)
{
    add_corners(&canvas->layout, "object rectangle", box);
    text_addf(&canvas->layout, " fillcolor rgb %s\n", colour);
}

void canvas_section(struct canvas *canvas, const char *comment)
{
    text_addf(&canvas->layout, "\n# ---- %s\n\n", comment);
}

struct scale canvas_scale(struct canvas *canvas, const double values[2], const double places[2],
                          bool logarithmic, const char *unit)
{
    double from = logarithmic ? log10(values[0]) : values[0];
    double to = logarithmic ? log10(values[1]) : values[1];
    double step = to == from ? 0 : (places[1] - places[0]) / (to - from);
    size_t number = ++canvas->scale_count;
    struct scale scale = {number, places[0] - step * from, step, logarithmic};
    /* With an exponent gnuplot never takes a number for a whole one, which may have only 32 bits. */
    text_addf(&canvas->scales, "start[%zu] = %.14e;  step[%zu] = %.14e;  logarithmic[%zu] = %d    # %s\n",
              number, scale.start, number, step, number, logarithmic, unit);
    return scale;
}

double scale_place(struct scale scale, double value)
{
    return scale.number ? scale.start + scale.step * (scale.logarithmic ? log10(value) : value) : value;
}

static void add_reach(struct text *rows, struct reach reach, bool both_ends)
{
    text_addf(rows, "%zu", reach.scale.number);
    for (int end = 0; end <= both_ends; end++) {
        double value = end ? reach.to : reach.from;
        text_addf(rows, " %.13g", reach.scale.number ? value : rounded(value));
    }
    text_add(rows, "  ");
}

static void list_once(struct text *words, const char *word)
{
    char *listed = string_format(" %s ", word);
    if (!words->length)
        text_add(words, " ");
    if (!strstr(words->data, listed))
        text_add(words, listed + 1);
    free(listed);
}

void canvas_comment(struct canvas *canvas, enum shape shape, const char *about)
{
    text_add(&canvas->tables[shape], "# ");
    lettering_quote(&canvas->tables[shape], about);
    text_add(&canvas->tables[shape], "\n");
}

void canvas_add(struct canvas *canvas, enum shape shape, struct reach x, struct reach y, const char *colour,
                const char *about)
{
    struct text *rows = &canvas->tables[shape];
    add_reach(rows, x, shape < SHAPE_LINE);
    add_reach(rows, y, shape < SHAPE_LINE);
    text_add(rows, colour);
    text_add(rows, about ? "  " : "\n");
    if (about)
        canvas_comment(canvas, shape, about);
    canvas->in_line |= shape == SHAPE_LINE;
    if (shape >= SHAPE_LINE)
        list_once(shape == SHAPE_LINE ? &canvas->line_colours : &canvas->marker_colours, colour);
}

/* One blank line ends a line, and two would end the table, even with a comment between them. */
void canvas_break_line(struct canvas *canvas)
{
    if (canvas->in_line)
        text_add(&canvas->tables[SHAPE_LINE], "\n");
    canvas->in_line = false;
}

void canvas_write(const struct canvas *canvas, struct text *script, struct text *data)
{
    static const char *const TABLES[SHAPE_COUNT] = {"areas", "bars", "whiskers", "lines", "markers"};
    size_t scales = canvas->scale_count ? canvas->scale_count : 1; /* gnuplot has no empty arrays */
    text_addf(script,
              "%s\n# ---- Scales: a value is drawn at start + step × value, or × its logarithm. Scale 0 is "
              "the page.\n\n"
              "array start[%zu];  array step[%zu];  array logarithmic[%zu]\n%s\ntables = '",
              canvas->layout.data, scales, scales, scales, canvas->scales.length ? canvas->scales.data : "");
    for (size_t i = 0; i < SHAPE_COUNT; i++) {
        const struct text *rows = &canvas->tables[i];
        if (!rows->length)
            continue;
        text_addf(script, " %s", TABLES[i]);
        text_addf(data, "%s# %s\n# Columns: %s, colour. The script gives each scale's unit.\n",
                  data->length ? "\n\n" : "", TABLES[i],
                  i < SHAPE_LINE ? "scale across, from, to; scale down, from, to"
                                 : "scale across, value; scale down, value");
        text_add_bytes(data, rows->data, rows->length - (rows->data[rows->length - 2] == '\n'));
    }
    text_addf(script, " '\nlines = '%s'\nmarkers = '%s'\nwhisker_cap = %g\n\n",
              canvas->line_colours.length ? canvas->line_colours.data : "",
              canvas->marker_colours.length ? canvas->marker_colours.data : "", rounded(canvas->whisker_cap));
}
