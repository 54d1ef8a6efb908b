#include "analyze/active_time.h"
#include "plots/parts/lanes.h"
#include "plots/parts/naming.h"
#include "plots/parts/panels.h"
#include "plots/parts/time_axis.h"

#include <math.h>
#include <stdlib.h>

#define BIN_PX 3.0
#define TICK_PX 1.0
#define LANE_HEIGHT 28.0 /* as in timeline.gp */
#define LANE_PITCH 50.0
#define HEADING_HEIGHT 26.0
#define LABEL_GAP 8.0
#define NEARLY_FULL 0.85 /* of a lane: solid enough to hold white text */

enum {
    /* Up to this many instants in a pixel they are ticks; beyond it, height shows how many. */
    TICKS_IN_A_PIXEL = 32
};

struct timeline {
    struct panels panels;
    struct lanes lanes[FIGURE_RUN_LIMIT];
    struct active_time active[FIGURE_RUN_LIMIT];
    struct time_axis axis;
    struct binning coarse, fine;
    struct canvas canvas;
    struct numbers lane_ys;
    struct text pale_rows, solid_rows;
    bool any_crowded;
};

static const char *lack(const struct run *run)
{
    if (!run_has(run, DETAIL_TIMELINE))
        return "has only totals, and a timeline needs single records";
    return run_holds(run, KINDS_IN_LANES) ? NULL : "has no timed kernels, transfers or faults";
}

static char *title_of_one(const struct run *run, const struct active_time *time)
{
    int64_t paging = time->parts[PART_MIGRATION] + time->parts[PART_GPU_FAULT];
    /* A share of the active time means little while the kernels are missing from it. */
    if (!run_holds(run, KIND(EVENT_KERNEL)))
        return string_copy("transfers and faults over time, with no timed kernels");
    if (!time->total || run->untimed_count)
        return string_copy("activity over time");
    const char *what = "kernels";
    int64_t ns = time->parts[PART_KERNEL];
    if (time->parts[PART_COPY] > paging) {
        what = "copies";
        ns = time->parts[PART_COPY];
    } else if (paging) {
        const char *with_faults = time->parts[PART_MIGRATION] ? "migrations and GPU faults" : "GPU faults";
        what = time->parts[PART_GPU_FAULT] ? with_faults : "migrations";
        ns = paging;
    }
    return string_format("%s take %s of the %s %s", what, format_percent(known_ratio(ns, time->total)).text,
                         format_time(time->total).text,
                         run->window.range ? "in the range" : "of active time");
}

static char *title_of_pair(const struct timeline *timeline)
{
    const struct run *const *runs = timeline->panels.runs;
    bool by_variant = same_text(runs[0]->label.name, runs[1]->label.name) &&
                      !same_text(runs[0]->label.variant, runs[1]->label.variant);
    struct name baseline = by_variant ? name_of_variant(runs[0]) : name_of_run(runs[0]);
    struct name candidate = by_variant ? name_of_variant(runs[1]) : name_of_run(runs[1]);
    struct tally before = run_tally(runs[0], KIND(EVENT_KERNEL));
    struct tally after = run_tally(runs[1], KIND(EVENT_KERNEL));
    int64_t migrated = run_tally(runs[1], KIND(EVENT_UM_HTOD)).bytes;
    bool upload_moved = run_shows(runs[0], KIND(EVENT_COPY_HTOD)) && !run_shows(runs[0], KINDS_MIGRATION) &&
                        known_ratio(timeline->lanes[1].upload_in_kernels, migrated) > 0.5 &&
                        known_ratio(migrated, run_tally(runs[0], KIND(EVENT_COPY_HTOD)).bytes) > 0.25;
    if (upload_moved && before.count == after.count && known_ratio(after.ns, before.ns) > 1.05)
        return string_format("%s moves the upload into the kernel%s (kernel time %s → %s)", candidate.text,
                             plural(after.count), format_time(before.ns).text, format_time(after.ns).text);
    return string_format("%s %s %s, against %s for %s", candidate.text,
                         runs[1]->window.range ? "takes" : "is active for",
                         format_time(timeline->active[1].total).text,
                         format_time(timeline->active[0].total).text, baseline.text);
}

static char *title_of_many(const struct timeline *timeline)
{
    int64_t least = INT64_MAX;
    int64_t most = 0;
    for (size_t i = 0; i < timeline->panels.count; i++) {
        least = min64(least, timeline->active[i].total);
        most = max64(most, timeline->active[i].total);
    }
    return string_format("%zu runs %s %s to %s", timeline->panels.count,
                         timeline->panels.runs[0]->window.range ? "take" : "are active for",
                         format_time(least).text, format_time(most).text);
}

static const char *zero_of(const struct panels *panels)
{
    size_t at_kernel = 0;
    for (size_t i = 0; i < panels->count; i++)
        at_kernel += panels->tracks[i].at_kernel;
    if (at_kernel == panels->count)
        return "the first kernel";
    return at_kernel ? "the first kernel or transfer" : "the first transfer or fault";
}

static size_t widest_gpu_phase(const struct phases *phases)
{
    size_t widest = phases->count;
    for (size_t i = 0; i < phases->count; i++)
        if (!phases->items[i].host &&
            (widest == phases->count || span_ns(phases->items[i].span) > span_ns(phases->items[widest].span)))
            widest = i;
    return widest;
}

static void open_frame(struct timeline *timeline)
{
    const struct panels *panels = &timeline->panels;
    char *finding = panels->count == 1   ? title_of_one(panels->runs[0], &timeline->active[0])
                    : panels->count == 2 ? title_of_pair(timeline)
                                         : title_of_many(timeline);
    struct name subject = name_of_subject(panels->runs, panels->count);
    if (!*subject.text && panels->count == 1)
        capitalise(finding);
    char *title = string_format("%s%s", subject.text, finding);
    struct text guide = {0};
    if (panels->count > 1)
        text_addf(&guide, "The runs share one time scale, aligned at %s. ", zero_of(panels));
    text_addf(&guide, "Solid height: the share of each %s spent busy. Pale: any activity.",
              format_time(timeline->coarse.bin_ns[widest_gpu_phase(&timeline->axis.phases)]).text);
    frame_open(&timeline->canvas, &panels->caveats, title, guide.data);
    text_free(&guide);
    free(title);
    free(finding);
}

static struct box box_of(const struct timeline *timeline, const struct stretch *stretch, double base)
{
    return (struct box){time_axis_x(&timeline->axis, stretch->phase, stretch->span.start), base - LANE_HEIGHT,
                        time_axis_x(&timeline->axis, stretch->phase, stretch->span.end), base};
}

static bool label_inside(struct timeline *timeline, const struct lane *lane, const struct stretch *stretches,
                         size_t count, double base)
{
    for (size_t i = 0; i < count; i++) {
        if (stretches[i].busy < NEARLY_FULL)
            continue;
        struct box bar = box_of(timeline, &stretches[i], base);
        while (i + 1 < count && stretches[i + 1].busy >= NEARLY_FULL &&
               stretches[i + 1].phase == stretches[i].phase &&
               stretches[i + 1].span.start == stretches[i].span.end)
            bar.right = box_of(timeline, &stretches[++i], base).right;
        struct label label = {(bar.left + bar.right) / 2, base - LANE_HEIGHT / 2, TEXT_INVERSE, ALIGN_CENTRE,
                              .width = fmax(1, bar.right - bar.left - 2 * LABEL_GAP)};
        if (canvas_try_label(&timeline->canvas, label, "%s", lane->summary))
            return true;
    }
    return false;
}

/* Inside a kernel's bar, else beside the lane's activity, else in a hole in it, else above it. */
static void label_lane(struct timeline *timeline, const struct lane *lane, const struct stretch *stretches,
                       size_t count, double base)
{
    if (lane->kinds == KIND(EVENT_KERNEL) && label_inside(timeline, lane, stretches, count, base))
        return;
    struct canvas *canvas = &timeline->canvas;
    double y = base - LANE_HEIGHT / 2;
    double left = timeline->axis.frames[0].left;
    double width = lettering_width(lane->summary, TEXT_SMALL);
    struct box inked = {0};
    for (size_t i = 0; i < count; i++) {
        inked = box_of(timeline, &stretches[i], base);
        while (i + 1 < count && box_of(timeline, &stretches[i + 1], base).left < inked.right + width)
            inked.right = box_of(timeline, &stretches[++i], base).right;
        canvas_take(canvas, inked);
    }
    double first = count ? box_of(timeline, &stretches[0], base).left : left;
    struct label after = {(count ? inked.right : left) + LABEL_GAP, y,
                          .style = count ? TEXT_SMALL : TEXT_MUTED};
    after.width = fmax(1, PAGE_RIGHT - after.x);
    if (canvas_try_label(canvas, after, "%s", lane->summary))
        return;
    struct label before = {first - LABEL_GAP, y, TEXT_SMALL, ALIGN_RIGHT,
                           .width = fmax(1, first - LABEL_GAP - left)};
    if (canvas_try_label(canvas, before, "%s", lane->summary))
        return;
    for (int x = (int)(first + LABEL_GAP); x + width < PAGE_RIGHT; x += 4)
        if (canvas_try_label(canvas, (struct label){x + 4, y, .style = after.style}, "%s", lane->summary))
            return;
    struct label above = {fmax(left, fmin(first, PAGE_RIGHT - width)), base - LANE_HEIGHT - 9,
                          .style = TEXT_SMALL};
    canvas_label(canvas, above, "%s", lane->summary);
}

/* Joins neighbours whose heights differ by at most `tolerance`, at their mean height. */
static void add_rows(struct text *rows, size_t lane_number, const struct lane *lane,
                     const struct stretch *stretches, size_t count, double tolerance)
{
    for (const struct stretch *first = stretches, *next; first && first < stretches + count; first = next) {
        double area = 0;
        int64_t records = 0;
        next = first;
        do {
            area += next->busy * (double)span_ns(next->span);
            records += next++->count;
        } while (next < stretches + count && next->phase == first->phase &&
                 next->span.start == next[-1].span.end && fabs(next->busy - first->busy) <= tolerance);
        text_addf(rows, "%zu %s %zu %s %s %.4g %jd\n", lane_number, lane->colour, first->phase + 1,
                  in_ms(first->span.start).text, in_ms(next[-1].span.end).text,
                  area / (double)(next[-1].span.end - first->span.start), (intmax_t)records);
    }
}

static void draw_lane(struct timeline *timeline, const struct run *run, const struct lane *lane, double base)
{
    size_t count;
    struct stretch *stretches = occupancy_stretches(&lane->occupancy, &count);
    int64_t peak = 0;
    for (size_t i = 0; i < count; i++)
        peak = max64(peak, stretches[i].count);
    bool crowded = lane->instants && peak > TICKS_IN_A_PIXEL;
    timeline->any_crowded |= crowded;
    for (size_t i = 0; i < count && lane->instants; i++)
        stretches[i].busy = crowded ? known_ratio(stretches[i].count, peak) : 1;

    size_t number = numbers_add(&timeline->lane_ys, base);
    text_addf(&timeline->canvas.data, "# Lane %zu", number);
    row_end(&timeline->canvas.data, "%s: %s", name_of_run(run).text, lane->title.text);
    add_rows(&timeline->pale_rows, number, lane, stretches, count, 1);
    add_rows(&timeline->solid_rows, number, lane, stretches, count, (lane->instants ? 2 : 0.5) / LANE_HEIGHT);
    struct canvas *canvas = &timeline->canvas;
    canvas_label(canvas, (struct label){PAGE_LEFT, base - LANE_HEIGHT / 2, .style = TEXT_BODY}, "%s",
                 lane->title.text);
    canvas_line(canvas, (struct box){timeline->axis.frames[0].left, base, PAGE_RIGHT, base}, LINE_GRID);
    label_lane(timeline, lane, stretches, count, base);
    free(stretches);
}

static double panel_height(const struct lanes *lanes)
{
    return HEADING_HEIGHT + LANE_PITCH * (double)lanes->count + 8;
}

static void draw_panel(struct timeline *timeline, size_t at, double top)
{
    struct canvas *canvas = &timeline->canvas;
    const struct run *run = timeline->panels.runs[at];
    const struct lanes *lanes = &timeline->lanes[at];
    double rule = top + HEADING_HEIGHT;
    canvas_label(canvas, (struct label){PAGE_LEFT, top + 13, .style = TEXT_HEADING}, "%s: %s %s",
                 name_of_run(run).text, format_time(timeline->active[at].total).text,
                 run->window.range ? "in the range" : "active");
    canvas_line(canvas, (struct box){PAGE_LEFT, rule, PAGE_RIGHT, rule}, LINE_RULE);
    time_axis_grid(canvas, &timeline->axis, rule, top + panel_height(lanes));
    /* Level with a lane, the length of a cut is clear of the labels above lanes. */
    double middle_lane = rule + LANE_PITCH * ceil((double)lanes->count / 2) - LANE_HEIGHT / 2;
    time_axis_draw(canvas, &timeline->axis, rule, middle_lane, top + panel_height(lanes));
    for (size_t i = 0; i < lanes->count; i++)
        draw_lane(timeline, run, &lanes->items[i], rule + LANE_PITCH * (double)(i + 1));
}

static void name_phases(struct timeline *timeline, double y)
{
    struct canvas *canvas = &timeline->canvas;
    const struct phases *phases = &timeline->axis.phases;
    const struct phase_frame *frames = timeline->axis.frames;
    for (size_t i = 0; i < phases->count; i++) {
        struct label label = {(frames[i].left + frames[i].right) / 2, y, .align = ALIGN_CENTRE};
        const char *name = phases->items[i].span.end <= 0 ? "Set-up" : "On the CPU";
        if (phases->items[i].host && frames[i].right - frames[i].left > 50 &&
            !canvas_try_label(canvas, label, "%s (own scale)", name))
            canvas_try_label(canvas, label, "Own scale");
    }
    const struct phase_frame *widest = &frames[widest_gpu_phase(phases)];
    struct label label = {(widest->left + widest->right) / 2, y, .align = ALIGN_CENTRE};
    if (!canvas_try_label(canvas, label, "Time from %s", zero_of(&timeline->panels)))
        frame_footnote(canvas, "Time counts from %s.", zero_of(&timeline->panels));
}

static void draw(struct timeline *timeline, struct figure *figure)
{
    static const char DRAWING[] = {
#include "plots/timeline.gp.inc"
    };
    struct canvas *canvas = &timeline->canvas;
    open_frame(timeline);
    for (size_t i = 0; i < timeline->panels.count; i++) {
        canvas_section(canvas, "Run %zu", i + 1);
        draw_panel(timeline, i, canvas->y);
        canvas->y += panel_height(&timeline->lanes[i]) + 34;
    }
    name_phases(timeline, canvas->y + 3);
    canvas->y += 14;

    canvas_section(canvas, "Scales");
    struct time_scales scales = {0};
    time_scales_add(&scales, &timeline->axis);
    time_scales_define(canvas, &scales);
    canvas_array(canvas, "lane_y", &timeline->lane_ys, "The base line of each lane.");
    const char *columns = "lane, colour, phase, from (ms), to (ms), mean height (0 to 1), records that start";
    canvas_table(canvas, "activity", columns, &timeline->pale_rows);
    canvas_table(canvas, "heights", columns, &timeline->solid_rows);
    panels_footnotes(canvas, &timeline->panels, "Not drawn, having no timeline");
    if (timeline->panels.runs[0]->window.range)
        frame_footnote(canvas,
                       "A range's time includes CPU work before the first record drawn and after the last.");
    if (timeline->axis.phases.count > 1)
        frame_footnote(
            canvas,
            "A grey band is a change of time scale or, where it says so, idle time that was cut out.");
    if (timeline->any_crowded)
        frame_footnote(
            canvas,
            "Where faults or reports crowd, height is their number against the lane's busiest pixel.");
    frame_footnote(
        canvas, "Blank does not mean idle: CPU work leaves no records unless it faults on managed memory.");
    frame_close(canvas, DRAWING, figure);
}

bool figure_timeline(struct figure *figure, const struct analysis *const *runs, size_t count,
                     struct error *error)
{
    struct timeline timeline = {0};
    struct panels *panels = &timeline.panels;
    if (!panels_choose(panels, runs, count, lack, error))
        return false;
    struct phases phases = phases_find(panels->tracks, panels->count, KINDS_IN_LANES, KINDS_GPU_SIDE);
    timeline.axis =
        time_axis_fit(&phases, (struct axis_room){150, PAGE_RIGHT, .host_width = 160, .padding = 7});
    timeline.coarse = time_axis_bins(&timeline.axis, BIN_PX);
    timeline.fine = time_axis_bins(&timeline.axis, TICK_PX);
    for (size_t i = 0; i < panels->count; i++) {
        timeline_lanes_fill(&timeline.lanes[i], &panels->tracks[i], &timeline.coarse, &timeline.fine);
        timeline.active[i] = panels->tracks[i].analysis->digest->timing.time;
    }
    draw(&timeline, figure);
    for (size_t i = 0; i < panels->count; i++)
        timeline_lanes_free(&timeline.lanes[i]);
    return true;
}
