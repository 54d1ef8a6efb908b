#include "plots/parts/axis.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LEVEL_SPACING 3.6 /* between ticks */
#define UPRIGHT_SPACING 1.9

double round_step(double at_least)
{
    double decade = pow(10, floor(log10(at_least)));
    double digit = at_least / decade - 1e-9;
    return decade * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

static void choose_unit(struct axis *axis)
{
    static const char *const TIMES[] = {"ns", "µs", "ms", "s"};
    static const char *const SIZES[] = {"bytes", "KiB", "MiB", "GiB", "TiB"};
    bool time = axis->quantity == QUANTITY_MS;
    axis->unit = 1;
    axis->unit_name = axis->quantity == QUANTITY_PERCENT ? "%" : NULL;
    if (!time && axis->quantity != QUANTITY_BYTES)
        return;
    double typical = axis->logarithmic ? fmin(axis->high, 10 * sqrt(axis->low * axis->high)) : axis->high;
    double factor = time ? 1000 : KIB;
    size_t at = 0;
    for (axis->unit = time ? 1e-6 : 1;
         at + 1 < (time ? COUNT_OF(TIMES) : COUNT_OF(SIZES)) && typical >= axis->unit * factor; at++)
        axis->unit *= factor;
    axis->unit_name = time ? TIMES[at] : SIZES[at];
}

static void add_tick(struct axis *axis, double in_units)
{
    double value = in_units * axis->unit;
    double slack = 1e-9 * fabs(value);
    if (value >= axis->low - slack && value <= axis->high + slack && axis->tick_count < AXIS_TICK_LIMIT)
        axis->ticks[axis->tick_count++] = value;
}

static void tick_evenly(struct axis *axis, double most)
{
    double step = round_step((axis->high - axis->low) / axis->unit / most);
    if (axis->quantity == QUANTITY_COUNT)
        step = fmax(1, step);
    double first = ceil(axis->low / axis->unit / step - 1e-9);
    for (int i = 0; i < AXIS_TICK_LIMIT; i++)
        add_tick(axis, (first + i) * step + 0.0);
}

/* At 1, 2 and 5 where there is room, and 3 within a decade; else at powers of ten, or at every second or
 * third of those. */
static void tick_by_powers(struct axis *axis, double most)
{
    double decades = log10(axis->high / axis->low);
    int stride = (int)fmax(1, ceil(decades / most));
    int first = (int)floor(log10(axis->low / axis->unit) / stride) * stride;
    static const int DIGITS[] = {1, 2, 5, 3};
    size_t digits = decades < 1 ? 4 : 3 * decades <= most || decades < 2 ? 3 : 1;
    for (size_t at = 0; at < digits; at++)
        for (int i = 0; i * stride <= decades + 2 * stride; i++)
            add_tick(axis, DIGITS[at] * pow(10, first + i * stride));
}

struct axis axis_fit(struct axis axis, double length)
{
    if (axis.high <= axis.low)
        axis.high = axis.logarithmic ? 2 * axis.low : axis.low + fmax(1, fabs(axis.low));
    choose_unit(&axis);
    double most = fmax(2, fmin(12, length / (axis.upright ? UPRIGHT_SPACING : LEVEL_SPACING)));
    axis.tick_count = 0;
    if (axis.logarithmic && axis.high / axis.low > 3.9)
        tick_by_powers(&axis, most);
    else
        tick_evenly(&axis, most);
    for (size_t i = 1; i < axis.tick_count && axis.quantity == QUANTITY_RATIO; i++)
        if (fabs(axis.ticks[i] - 1) < 1e-9) {
            axis.ticks[i] = axis.ticks[0];
            axis.ticks[0] = 1;
        }
    return axis;
}

static struct name tick_text(const struct axis *axis, size_t at)
{
    if (axis->tick_labels[at])
        return name_of_text(axis->tick_labels[at]);
    double value = axis->ticks[at] / axis->unit;
    double size = fabs(value);
    if (axis->binary && size >= KIB) {
        int power = fmod(size, GIB) == 0 ? 3 : fmod(size, MIB) == 0 ? 2 : 1;
        return named("%.10g%ci", value / pow(KIB, power), " KMG"[power]);
    }
    const char *prefix = size >= 1e9 && fmod(size, 1e8) == 0   ? "G"
                         : size >= 1e6 && fmod(size, 1e5) == 0 ? "M"
                         : size >= 1e4 && fmod(size, 1e3) == 0 ? "k"
                                                               : "";
    size /= *prefix == 'G' ? 1e9 : *prefix == 'M' ? 1e6 : *prefix ? 1e3 : 1;
    return named("%s%.10g%s%s", value < 0 ? "−" : "", size, prefix,
                 axis->quantity == QUANTITY_RATIO ? "×" : "");
}

double axis_label_width(const struct axis *axis)
{
    double width = 0;
    for (size_t i = 0; i < axis->tick_count; i++)
        width = fmax(width, lettering_width(tick_text(axis, i).text, TEXT_SMALL));
    return width;
}

struct name axis_title(const struct axis *axis, const char *title)
{
    struct name aside = joined(axis->unit_name ? axis->unit_name : "", ", ", axis->logarithmic ? "log" : "");
    return *aside.text ? named("%s (%s)", title, aside.text) : named("%s", title);
}

struct scale axis_scale(struct canvas *canvas, const struct axis *axis, struct box frame)
{
    static const char *const UNITS[] = {"as given", "a count", "a ratio", "%", "ms", "bytes"};
    return canvas_scale(canvas, (double[]){axis->low, axis->high},
                        axis->upright ? (double[]){frame.bottom, frame.top}
                                      : (double[]){frame.left, frame.right},
                        axis->logarithmic, UNITS[axis->quantity]);
}

void axis_draw(struct canvas *canvas, const struct axis *axis, struct scale scale, struct box frame)
{
    bool upright = axis->upright;
    struct box ticks = {frame.left - TICK, frame.bottom, frame.left, frame.bottom + TICK};
    canvas_rule(canvas, frame, !upright, upright ? frame.left : frame.bottom, LINE_AXIS);
    for (size_t i = 0; i < axis->tick_count; i++) {
        double at = scale_place(scale, axis->ticks[i]);
        struct label label =
            upright ? (struct label){frame.left - TICK - 0.2, at, TEXT_SMALL, .align = ALIGN_RIGHT}
                    : (struct label){at, frame.bottom + TICK + LINE / 2, TEXT_SMALL, .align = ALIGN_CENTRE};
        if (!axis->unlabelled && !canvas_try_label(canvas, label, tick_text(axis, i).text))
            continue;
        canvas_rule(canvas, ticks, upright, at, LINE_AXIS);
        canvas_rule(canvas, frame, upright, at, LINE_GRID);
    }
}

/* Parts clean text at the blank that makes its two lines most alike. Returns the longer one's width. */
static double halve(const char *title, struct name lines[2])
{
    double best = lettering_width(title, TEXT_BODY);
    lines[0] = named("%s", title);
    lines[1] = named("%s", "");
    for (const char *blank = title; (blank = strchr(blank, ' ')); blank++) {
        struct name head = named("%.*s", (int)(blank - title), title);
        double width = fmax(lettering_width(head.text, TEXT_BODY), lettering_width(blank + 1, TEXT_BODY));
        if (width < best) {
            best = width;
            lines[0] = head;
            lines[1] = named("%s", blank + 1);
        }
    }
    return best;
}

double axis_name_length(const char *title)
{
    struct name lines[2];
    return halve(title, lines);
}

double axis_name_depth(const char *title, double length)
{
    return lettering_width(title, TEXT_BODY) > length ? 2 * LINE : LINE;
}

void axis_name(struct canvas *canvas, struct label label, const char *title)
{
    struct name lines[2] = {named("%s", title)};
    if (lettering_width(title, TEXT_BODY) > label.width)
        halve(title, lines);
    *(label.upright ? &label.y : &label.x) += label.width / 2;
    label.align = ALIGN_CENTRE;
    for (int i = 0; i < 2; i++) {
        *(label.upright ? &label.x : &label.y) += i ? LINE : LINE / 2;
        canvas_label(canvas, label, lines[i].text);
    }
}
