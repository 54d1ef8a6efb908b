#include "plots/parts/time_axis.h"

#include "plots/parts/axis.h"
#include "plots/parts/frame.h"

#include <inttypes.h>
#include <math.h>

#define LEVEL_CUT 3.9   /* wide enough for its length to be written across it */
#define HOST_SHARE 0.16 /* of the axis, for one host phase */
#define MAPPED_HOST_SHARE 0.22
#define ALL_HOSTS_SHARE 0.45
/* Less is no length of time to put ticks on, or to stretch over a page. */
#define SHORTEST_SCALE (10 * MICROSECOND)

static int64_t idle_before(const struct phases *phases, size_t at)
{
    return phases->items[at].span.start - phases->items[at - 1].span.end;
}

static double band_before(const struct phases *phases, size_t at, double length)
{
    if (!at)
        return 0;
    if (!idle_before(phases, at))
        return fmin(0.7, length / 70);
    return length > 60 ? LEVEL_CUT : fmin(1.3, length / 12);
}

static bool is_wide_host(const struct phase *phase)
{
    return phase->host && span_ns(phase->span) >= SHORTEST_SCALE;
}

struct time_axis time_axis_fit(struct canvas *canvas, const struct phases *phases, double left, bool padded)
{
    struct time_axis axis = {.phases = *phases, .padded = padded};
    double length = canvas->right - left;
    double narrowest = fmin(1.3, length / 40);
    double spare = length;
    double wide_hosts = 0;
    int64_t gpu_ns = 0;
    for (size_t i = 0; i < phases->count; i++) {
        const struct phase *phase = &phases->items[i];
        const struct phase *longest = &phases->items[axis.main];
        spare -= band_before(phases, i, length) + narrowest;
        wide_hosts += is_wide_host(phase);
        gpu_ns += phase->host ? 0 : max64(1, span_ns(phase->span));
        axis.main =
            !phase->host && (longest->host || span_ns(phase->span) > span_ns(longest->span)) ? i : axis.main;
    }
    double host_extra = fmin(fmax(4, (padded ? HOST_SHARE : MAPPED_HOST_SHARE) * length),
                             ALL_HOSTS_SHARE * spare / fmax(1, wide_hosts));
    double gpu_extra = spare - wide_hosts * host_extra;
    double padding = padded ? 0.4 * narrowest : 0;
    for (size_t i = 0; i < phases->count; i++) {
        const struct phase *phase = &phases->items[i];
        double ns = (double)max64(1, span_ns(phase->span));
        double extra = phase->host ? is_wide_host(phase) * host_extra : gpu_extra * ns / (double)gpu_ns;
        struct phase_frame *frame = &axis.frames[i];
        frame->left = left += band_before(phases, i, length);
        frame->right = left += narrowest + extra;
        double inner = narrowest + extra - 2 * padding;
        frame->em_per_ns = !padded       ? inner / ns
                           : phase->host ? inner / fmax(ns, SHORTEST_SCALE)
                                         : gpu_extra / (double)max64(gpu_ns, SHORTEST_SCALE);
        double start = in_ms(phase->span.start);
        double x = frame->left + padding;
        frame->scale = canvas_scale(canvas, (double[]){start, start + 1},
                                    (double[]){x, x + frame->em_per_ns * MILLISECOND}, false, "ms");
    }
    return axis;
}

struct binning time_axis_bins(const struct time_axis *axis, double width)
{
    int64_t bin_ns[PHASE_LIMIT] = {0};
    for (size_t i = 0; i < axis->phases.count; i++) {
        const struct phase_frame *frame = &axis->frames[i];
        /* With no padding to overhang into, the bins must divide the frame, or the last would be a sliver. */
        double whole = frame->right - frame->left;
        bin_ns[i] = (int64_t)ceil((axis->padded ? width : whole / ceil(whole / width)) / frame->em_per_ns);
    }
    return binning_of(&axis->phases, bin_ns);
}

/* GPU phases count from the tracks' zero, and each host phase from its own start. */
struct time_ticks {
    int64_t zero, step;
    int64_t first, last; /* from `zero`; there are none if first > last */
    int64_t unit;
    const char *unit_name;
};

static int64_t round_down(int64_t time, int64_t step)
{
    return time - (time % step + step) % step;
}

static struct time_ticks ticks_of(const struct time_axis *axis, size_t at)
{
    static const char *const UNITS[] = {"ns", "µs", "ms", "s"};
    const struct phase *phase = &axis->phases.items[at];
    const struct phase_frame *frame = &axis->frames[at];
    if (phase->host && !is_wide_host(phase))
        return (struct time_ticks){.step = 1, .first = 1, .unit = 1, .unit_name = UNITS[0]};
    double spacing = fmax(1.8, fmin(5, (frame->right - frame->left) / 5));
    struct time_ticks ticks = {phase->host ? phase->span.start : 0,
                               llround(fmin(1e18, round_step(fmax(1, spacing / frame->em_per_ns)))),
                               .unit = 1};
    ticks.first = -round_down(ticks.zero - phase->span.start, ticks.step);
    ticks.last = round_down(phase->span.end - ticks.zero, ticks.step);
    size_t unit = 0;
    for (; unit + 1 < COUNT_OF(UNITS) &&
           max64(ticks.step, max64(-ticks.first, ticks.last)) >= 1000 * ticks.unit;
         unit++)
        ticks.unit *= 1000;
    ticks.unit_name = UNITS[unit];
    return ticks;
}

void time_axis_grid(struct canvas *canvas, const struct time_axis *axis, double top, double bottom)
{
    for (size_t i = 0; i < axis->phases.count; i++) {
        struct time_ticks ticks = ticks_of(axis, i);
        for (int64_t time = ticks.first; time <= ticks.last; time += ticks.step) {
            double x = time_axis_x(axis, i, ticks.zero + time);
            canvas_line(canvas, (struct box){x, top, x, bottom}, LINE_GRID);
        }
    }
}

static bool label_cut(struct canvas *canvas, struct box band, const char *length)
{
    bool level = band.right - band.left > LEVEL_CUT - 0.1;
    struct name whole = named("%s cut", length);
    double height = level ? 2 * LINE : lettering_width(whole.text, TEXT_MUTED);
    struct label label = {(band.left + band.right) / 2, 0, TEXT_MUTED, ALIGN_CENTRE, .upright = !level};
    for (int step = 0; height + step * 0.25 <= band.bottom - band.top && band.right - band.left > 1; step++) {
        label.y = (band.top + band.bottom) / 2 + (step % 2 ? -step : step) * 0.125 - (level ? LINE / 2 : 0);
        if (!canvas_try_label(canvas, label, level ? length : whole.text))
            continue;
        label.y += SMALL_LINE;
        if (level)
            canvas_try_label(canvas, label, "cut");
        return true;
    }
    return false;
}

void time_axis_bands(struct canvas *canvas, const struct time_axis *axis, double top, double bottom)
{
    for (size_t i = 1; i < axis->phases.count; i++) {
        struct box band = {axis->frames[i - 1].right, top, axis->frames[i].left, bottom};
        canvas_fill(canvas, band, "band");
        struct formatted idle = format_time(idle_before(&axis->phases, i));
        if (idle_before(&axis->phases, i) && !label_cut(canvas, band, idle.text))
            frame_footnote(canvas, "Grey band %zu is a cut of %s.", i, idle.text);
        canvas_take(canvas, band);
    }
}

/* From the right, since the last label carries the unit; one that finds no room is left out. */
static void draw_ticks(struct canvas *canvas, const struct time_axis *axis, size_t at, bool with_unit)
{
    struct time_ticks ticks = ticks_of(axis, at);
    int decimals = 0;
    for (int64_t step = ticks.step; step < ticks.unit; step *= 10)
        decimals++;
    for (int64_t time = ticks.last; time >= ticks.first; time -= ticks.step) {
        double x = time_axis_x(axis, at, ticks.zero + time);
        canvas_line(canvas, (struct box){x, canvas->y, x, canvas->y + TICK}, LINE_AXIS);
        struct label label = {x, canvas->y + TICK + LINE / 2, .style = TEXT_SMALL, .align = ALIGN_CENTRE};
        bool unit = with_unit && time;
        struct name number = named("%s%.*f", time < 0 ? "−" : "", time ? decimals : 0,
                                   (double)imaxabs(time) / (double)ticks.unit);
        if (canvas_try_label(canvas, label, joined(number.text, " ", unit ? ticks.unit_name : "").text))
            with_unit &= !unit;
    }
}

void time_axis_draw(struct canvas *canvas, const struct time_axis *axis, const char *title)
{
    const struct phase_frame *frames = axis->frames;
    draw_ticks(canvas, axis, axis->main, axis->phases.count > 1 || !title);
    for (size_t i = axis->phases.count; i-- > 0;) {
        canvas_line(canvas, (struct box){frames[i].left, canvas->y, frames[i].right, canvas->y}, LINE_AXIS);
        if (i != axis->main)
            draw_ticks(canvas, axis, i, true);
    }
    canvas->y += TICK + LINE;
    if (!title)
        return;
    struct name whole = named("%s (%s)", title, ticks_of(axis, axis->main).unit_name);
    double half = fmin(lettering_width(whole.text, TEXT_BODY), canvas->right - canvas->left) / 2;
    double x = fmax(canvas->left + half,
                    fmin(canvas->right - half, (frames[axis->main].left + frames[axis->main].right) / 2));
    canvas_label(canvas, (struct label){x, canvas->y + LINE / 2, .align = ALIGN_CENTRE}, whole.text);
    canvas->y += LINE;
}
