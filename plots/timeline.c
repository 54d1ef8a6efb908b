#include "analyze/timeline/lanes.h"
#include "plots/parts/panels.h"
#include "plots/parts/time_axis.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FINE_BIN_WIDTH 0.07
#define NEARLY_FULL 0.85     /* of a lane: solid enough to hold white text */
#define NOTABLE_OVERLAP 1.01 /* summed durations over the time that they cover */

enum {
    /* Up to this many instants in a bin they are ticks; beyond it, height shows how many. */
    TICKS_IN_A_BIN = 32
};

static const struct lane_words {
    const char *title, *colour, *one, *many;
    /* Beside a lane of this kind it needs a fuller title. */
    const char *full_title;
    enum event_kind sibling;
} LANE_WORDS[EVENT_KIND_COUNT] = {
    [EVENT_COPY_HTOD] = {"To GPU", "to_gpu", "copy", "copies", "Copied to GPU", EVENT_UM_HTOD},
    [EVENT_UM_HTOD] = {"To GPU", "to_gpu", "piece", "pieces", "Migrated to GPU", EVENT_COPY_HTOD},
    [EVENT_GPU_FAULT] = {"GPU faults", "gpu_fault", "group", .many = "groups"},
    [EVENT_KERNEL] = {"Kernel", "kernel", "launch", .many = "launches"},
    [EVENT_MEMSET] = {"Set or copy", "kernel", "call", .many = "calls"},
    [EVENT_UM_DTOD] = {"GPU to GPU", "on_gpus", "piece", .many = "pieces"},
    [EVENT_COPY_DTOH] = {"To CPU", "to_cpu", "copy", "copies", "Copied to CPU", EVENT_UM_DTOH},
    [EVENT_UM_DTOH] = {"To CPU", "to_cpu", "piece", "pieces", "Migrated to CPU", EVENT_COPY_DTOH},
    [EVENT_CPU_FAULT] = {"CPU faults", "cpu_fault", "fault", .many = "faults"},
    [EVENT_THRASH] = {"Thrashing", "thrash", "report", .many = "reports"},
    [EVENT_THROTTLE] = {"Throttling", "thrash", "stall", .many = "stalls"},
    [EVENT_REMOTE_MAP] = {"Remote maps", "ratio", "mapping", .many = "mappings"},
};

struct timeline {
    struct panels panels;
    struct phases phases;
    struct run_lanes lanes[FIGURE_RUN_LIMIT];
    double titles_left, chart_left; /* which only the width decides; 0 until the lanes are filled */
    struct binning coarse, fine;
    struct canvas *canvas;
    struct time_axis axis;
};

static const struct active_time *active_of(const struct timeline *timeline, size_t at)
{
    return &timeline->panels.tracks[at].analysis->digest->timing.time;
}

static const char *lack(const struct run *run)
{
    if (!run_has(run, DETAIL_TIMELINE))
        return "has only totals, and a timeline needs single records";
    return run_holds(run, KINDS_IN_LANES) ? NULL : "has no timed kernels, transfers or faults";
}

static struct name title_of_one(const struct run *run, const struct active_time *time)
{
    int64_t paging = time->parts[PART_MIGRATION] + time->parts[PART_GPU_FAULT];
    /* A share of the active time means little while the kernels are missing from it. */
    if (!run_holds(run, KIND(EVENT_KERNEL)))
        return named("transfers and faults over time, with no timed kernels");
    if (!time->total || run->untimed_count)
        return named("activity over time");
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
    return named("%s take %s of the %s %s", what, format_percent(known_ratio(ns, time->total)).text,
                 format_time(time->total).text, run->window.range ? "in the range" : "of active time");
}

static struct name title_of_pair(const struct timeline *timeline)
{
    const struct run *const *runs = timeline->panels.runs;
    bool by_variant = same_text(runs[0]->label.name, runs[1]->label.name) &&
                      !same_text(runs[0]->label.variant, runs[1]->label.variant);
    struct name names[2];
    for (size_t i = 0; i < 2; i++)
        names[i] = by_variant && runs[i]->label.variant ? name_of_text(runs[i]->label.variant)
                                                        : name_of_run(runs[i]);
    struct tally before = run_tally(runs[0], KIND(EVENT_KERNEL));
    struct tally after = run_tally(runs[1], KIND(EVENT_KERNEL));
    if (upload_moved_into_kernels(runs[0], runs[1], &timeline->lanes[1]))
        return named("%s moves the upload into the kernel%s (kernel time %s → %s)", names[1].text,
                     plural(after.count), format_time(before.ns).text, format_time(after.ns).text);
    return named("%s %s %s, against %s for %s", names[1].text,
                 runs[1]->window.range ? "takes" : "is active for",
                 format_time(active_of(timeline, 1)->total).text,
                 format_time(active_of(timeline, 0)->total).text, names[0].text);
}

static struct name title_of_many(const struct timeline *timeline)
{
    int64_t least = INT64_MAX;
    int64_t most = 0;
    for (size_t i = 0; i < timeline->panels.count; i++) {
        least = min64(least, active_of(timeline, i)->total);
        most = max64(most, active_of(timeline, i)->total);
    }
    return named("%zu runs %s %s to %s", timeline->panels.count,
                 timeline->panels.runs[0]->window.range ? "take" : "are active for", format_time(least).text,
                 format_time(most).text);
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

static void open_frame(struct timeline *timeline)
{
    const struct panels *panels = &timeline->panels;
    struct name finding = panels->count == 1   ? title_of_one(panels->runs[0], active_of(timeline, 0))
                          : panels->count == 2 ? title_of_pair(timeline)
                                               : title_of_many(timeline);
    struct name subject = name_of_subject(panels->runs, panels->count);
    if (!*subject.text && panels->count == 1)
        capitalise(finding.text);
    struct text guide = {0};
    if (panels->count > 1)
        text_addf(&guide, "The runs share one time scale, aligned at %s. ", zero_of(panels));
    text_addf(&guide, "Solid height: the share of each %s spent busy. Pale: any activity.",
              format_time(timeline->coarse.bin_ns[timeline->axis.main]).text);
    bool by_context = false;
    bool too_many = false;
    for (size_t i = 0; i < panels->count; i++) {
        by_context |= panels->tracks[i].roster.by_context;
        too_many |= panels->tracks[i].roster.too_many;
    }
    if (by_context)
        text_add(&guide,
                 " GPU names are cut short, so kernels and copies go by context; migrations and faults "
                 "name none, and share their lanes.");
    if (too_many)
        text_addf(&guide, " Over %d GPUs share their lanes.", ROSTER_LIMIT);
    frame_open(timeline->canvas, &panels->caveats, named("%s%s", subject.text, finding.text).text,
               guide.data);
    text_free(&guide);
}

/* The length of a kernel's name before its list of parameters. */
static int without_parameters(const char *name)
{
    size_t length = strlen(name);
    int depth = 0;
    for (size_t at = length; at-- > 1 && name[length - 1] == ')';)
        if (!(depth += (name[at] == ')') - (name[at] == '(')))
            return (int)at;
    return (int)length;
}

static struct name duration_of(const struct lane *lane)
{
    if (!lane->drawn_count)
        return named(", with no times recorded");
    if (lane->kind == EVENT_GPU_FAULT && lane->busy_ns > 0) /* groups wait together, as in the ledger */
        return named(", %s", format_time(lane->busy_ns).text);
    if (lane->instants || lane->tally.ns <= 0)
        return named("%s", "");
    return named(", %s%s", format_time(lane->tally.ns).text,
                 known_ratio(lane->tally.ns, lane->busy_ns) > NOTABLE_OVERLAP ? " summed" : "");
}

enum {
    WORDING_COUNT = 3
};

/* What a lane amounts to, in fewer and fewer words: "18.0 MiB in 2 copies, 3.99 ms" to "18.0 MiB". */
static void summarise(struct name wordings[WORDING_COUNT], const struct run *run,
                      const struct run_lanes *lanes, const struct lane *lane)
{
    const struct tally *tally = &lane->tally;
    if (tally->count <= 0) {
        for (size_t i = 0; i < WORDING_COUNT; i++)
            wordings[i] = named("%s", tally->count ? NOT_RECORDED : "none in the profile");
        return;
    }
    const struct lane_words *words = &LANE_WORDS[lane->kind];
    struct name count =
        named("%s %s", format_count(tally->count).text, tally->count == 1 ? words->one : words->many);
    struct name amount = count;
    if (lane->kind == EVENT_GPU_FAULT && known(tally->faults))
        amount = named("%s fault%s", format_count(tally->faults).text, plural(tally->faults));
    else if (tally->bytes > 0)
        amount = named("%s", format_bytes(tally->bytes).text);
    struct name whole =
        strcmp(amount.text, count.text) != 0 ? named("%s in %s", amount.text, count.text) : count;
    const char *kernel =
        lane->kind == EVENT_KERNEL && !lane->several_names ? names_text(&run->names, lane->name) : "";
    char *bare = string_slice(kernel, (size_t)without_parameters(kernel));
    if (*bare)
        whole = named("%s of %s", whole.text, name_of_text(bare).text);
    free(bare);
    if (lane->kind == EVENT_CPU_FAULT && lanes->idle_faults == tally->count)
        whole = named("%s that moved nothing", whole.text);
    else if (lane->kind == EVENT_CPU_FAULT && lanes->idle_faults)
        whole = named("%s, of which %s moved nothing", whole.text, format_count(lanes->idle_faults).text);
    struct name duration = duration_of(lane);
    wordings[0] = named("%s%s", whole.text, duration.text);
    wordings[1] = named("%s%s", amount.text, duration.text);
    wordings[2] =
        lane->kind == EVENT_KERNEL && *duration.text ? named("%s", duration.text + strlen(", ")) : amount;
}

/* A part of a lane that can hold its summary. */
struct clearing {
    double left, right;
    enum align align;
    enum text_style style;
};

static void offer(struct clearing *widest, struct clearing clearing)
{
    if (clearing.right - clearing.left > widest->right - widest->left)
        *widest = clearing;
}

/* The widest solid bar of a kernel; the blank after the lane's activity; and its widest blank anywhere. */
static void find_clearings(struct clearing found[3], const struct time_axis *axis, const struct lane *lane,
                           const struct stretch *stretches, size_t count)
{
    const struct stretch *stretch = stretches;
    struct clearing bar = {0};
    for (size_t phase = 0; phase < axis->phases.count; phase++) {
        double x = axis->frames[phase].left;
        enum align align = count ? ALIGN_RIGHT : ALIGN_LEFT;
        for (; stretch < stretches + count && stretch->phase == phase; stretch++, align = ALIGN_LEFT) {
            double left = time_axis_x(axis, phase, stretch->span.start);
            offer(&found[2], (struct clearing){x, left, align, TEXT_SMALL});
            bool goes_on = bar.style == TEXT_INVERSE && left - bar.right < 1e-3;
            x = time_axis_x(axis, phase, stretch->span.end);
            bar = (struct clearing){goes_on ? bar.left : left, x, ALIGN_CENTRE,
                                    lane->kind == EVENT_KERNEL && stretch->busy >= NEARLY_FULL ? TEXT_INVERSE
                                                                                               : TEXT_SMALL};
            if (bar.style == TEXT_INVERSE)
                offer(&found[0], bar);
        }
        struct clearing after = {x, axis->frames[phase].right, ALIGN_LEFT, count ? TEXT_SMALL : TEXT_MUTED};
        offer(&found[2], after);
        if (count && phase == stretches[count - 1].phase)
            found[1] = after;
    }
}

static bool label_in_lane(struct canvas *canvas, const struct clearing clearings[3], const char *text,
                          double y)
{
    for (const struct clearing *at = clearings; at < clearings + 3; at++) {
        double width = at->right - at->left - 2 * LABEL_GAP;
        struct label label = {at->left + LABEL_GAP + width * at->align / 2, y, at->style, at->align,
                              .width = width};
        if (width > 0 && canvas_try_label(canvas, label, text))
            return true;
    }
    return false;
}

/* In the lane if it can; else on a line of its own above, unless the figure is pressed for height. */
static void label_lane(struct timeline *timeline, const struct name wordings[WORDING_COUNT],
                       const struct clearing clearings[3], double height)
{
    struct canvas *canvas = timeline->canvas;
    bool roomy = canvas->stretch >= 1;
    for (size_t i = 0; i < (roomy && on_screen(canvas) ? 1 : WORDING_COUNT); i++)
        if (label_in_lane(canvas, clearings, wordings[i].text, canvas->y + height / 2))
            return;
    const struct phase_frame *frame = &timeline->axis.frames[timeline->axis.main];
    for (size_t i = 0; i < WORDING_COUNT && roomy; i++) {
        double left =
            fmin(frame->left + LABEL_GAP, canvas->right - lettering_width(wordings[i].text, TEXT_SMALL));
        if (left >= timeline->chart_left &&
            canvas_try_label(canvas, (struct label){left, canvas->y + SMALL_LINE / 2, .style = TEXT_SMALL},
                             wordings[i].text)) {
            canvas->y += SMALL_LINE;
            return;
        }
    }
}

/* Joins neighbours whose heights differ by at most `tolerance`, at their mean height; all, for the pale
 * boxes. */
static void add_boxes(struct timeline *timeline, struct scale scale, const char *colour,
                      const struct stretch *stretches, size_t count, double tolerance)
{
    for (const struct stretch *first = stretches, *next; first < stretches + count; first = next) {
        double area = 0;
        next = first;
        do {
            area += next->busy * (double)span_ns(next->span);
            next++;
        } while (next < stretches + count && next->phase == first->phase &&
                 next->span.start == next[-1].span.end && fabs(next->busy - first->busy) <= tolerance);
        struct span span = {first->span.start, next[-1].span.end};
        double height = tolerance < 1 ? round(1e4 * area / (double)span_ns(span)) / 1e4 : 1;
        if (height > 0)
            canvas_add(timeline->canvas, SHAPE_AREA, time_reach(&timeline->axis, first->phase, span),
                       (struct reach){scale, 0, height}, colour, NULL);
    }
}

/* Returns the height of its middle. */
static double draw_lane(struct timeline *timeline, size_t panel, const struct lane *lane)
{
    struct canvas *canvas = timeline->canvas;
    const struct run *run = timeline->panels.runs[panel];
    const struct run_lanes *lanes = &timeline->lanes[panel];
    size_t count;
    struct stretch *stretches = occupancy_stretches(&lane->occupancy, &count);
    int64_t peak = 0;
    for (size_t i = 0; i < count; i++)
        peak = max64(peak, stretches[i].count);
    bool crowded = lane->instants && peak > TICKS_IN_A_BIN;
    if (crowded)
        frame_footnote(
            canvas, "Where faults or reports crowd, height is their number against the lane's busiest bin.");
    for (size_t i = 0; i < count && lane->instants; i++)
        stretches[i].busy = crowded ? known_ratio(stretches[i].count, peak) : 1;

    double height = fmin(4, canvas_stretched(canvas, SMALL_LINE, on_screen(canvas) ? 2 : 1.4));
    struct name wordings[WORDING_COUNT];
    struct clearing clearings[3] = {0};
    summarise(wordings, run, lanes, lane);
    find_clearings(clearings, &timeline->axis, lane, stretches, count);
    label_lane(timeline, wordings, clearings, height);
    double base = canvas->y += height;
    const struct lane_words *words = &LANE_WORDS[lane->kind];
    const char *title =
        words->full_title && lanes->kinds & KIND(words->sibling) ? words->full_title : words->title;
    canvas_label(canvas, (struct label){timeline->titles_left, base - height / 2, .style = TEXT_SMALL},
                 title);
    canvas_line(canvas, (struct box){timeline->chart_left, base, canvas->right, base}, LINE_GRID);

    struct name place = name_of_place(&timeline->panels.tracks[panel].roster, lane->place);
    canvas_comment(canvas, SHAPE_AREA,
                   named("%s: %s", name_of_run(run).text, joined(place.text, ", ", title).text).text);
    struct scale scale =
        canvas_scale(canvas, (double[]){0, 1}, (double[]){base, base - height}, false, "share of a lane");
    add_boxes(timeline, scale, named("%s_tint", words->colour).text, stretches, count, 1);
    add_boxes(timeline, scale, words->colour, stretches, count, lane->instants ? 0.07 : 0.02);
    free(stretches);
    return base - height / 2;
}

static void draw_panel(struct timeline *timeline, size_t at)
{
    struct canvas *canvas = timeline->canvas;
    const struct run *run = timeline->panels.runs[at];
    const struct run_lanes *lanes = &timeline->lanes[at];
    canvas_section(canvas, named("Run %zu", at + 1).text);
    panel_heading(canvas, run,
                  named("%s %s", format_time(active_of(timeline, at)->total).text,
                        run->window.range ? "in the range" : "active")
                      .text);
    double top = canvas->y;
    double gap = canvas_stretched(canvas, 0.12, on_screen(canvas) ? 0.9 : 0.4);
    for (const struct lane *lane = lanes->items; lane < lanes->items + lanes->count; lane++) {
        bool first = lane == lanes->items || lane->place != lane[-1].place;
        canvas->y += gap / 2;
        if (first)
            canvas_line(canvas, (struct box){canvas->left, canvas->y, canvas->right, canvas->y}, LINE_RULE);
        canvas->y += first ? gap : gap / 2;
        double y = draw_lane(timeline, at, lane);
        if (first)
            canvas_label(canvas, (struct label){canvas->left, y, .style = TEXT_MUTED},
                         name_of_place(&timeline->panels.tracks[at].roster, lane->place).text);
    }
    canvas->y += gap / 2;
    time_axis_grid(canvas, &timeline->axis, top + gap / 2, canvas->y);
    time_axis_bands(canvas, &timeline->axis, top + gap / 2, canvas->y);
}

static void name_host_phases(struct timeline *timeline, double y)
{
    for (size_t i = 0; i < timeline->phases.count; i++) {
        const struct phase *phase = &timeline->phases.items[i];
        const struct phase_frame *frame = &timeline->axis.frames[i];
        struct label label = {(frame->left + frame->right) / 2, y, .align = ALIGN_CENTRE};
        const char *name = phase->span.end <= 0 ? "Set-up" : "On the CPU";
        if (phase->host && frame->right - frame->left > 3 &&
            !canvas_try_label(timeline->canvas, label, named("%s (own scale)", name).text))
            canvas_try_label(timeline->canvas, label, name);
    }
}

/* The bins depend on the room that the titles leave, so these are measured from the totals. */
static void set_margins(struct timeline *timeline)
{
    double places = 0;
    double titles = lettering_width("GPU faults", TEXT_SMALL);
    for (size_t i = 0; i < timeline->panels.count; i++) {
        const struct run *run = timeline->panels.runs[i];
        const struct roster *roster = &timeline->panels.tracks[i].roster;
        for (size_t place = 0; roster->count && place <= roster->count; place++)
            places = fmax(places, lettering_width(name_of_place(roster, place).text, TEXT_MUTED) + LABEL_GAP);
        if (run_shows(run, KINDS_COPY) && run_shows(run, KINDS_MIGRATION))
            titles = fmax(titles, lettering_width(LANE_WORDS[EVENT_UM_HTOD].full_title, TEXT_SMALL));
        else if (run_shows(run, KINDS_THRASH_CONTROL | KIND(EVENT_UM_DTOD) | KIND(EVENT_MEMSET) |
                                    KIND(EVENT_COPY_DTOD)))
            titles = fmax(titles, lettering_width(LANE_WORDS[EVENT_REMOTE_MAP].title, TEXT_SMALL));
    }
    timeline->titles_left = timeline->canvas->left + places;
    timeline->chart_left = timeline->titles_left + titles + LABEL_GAP;
}

static bool draw(struct canvas *canvas, void *subject)
{
    struct timeline *timeline = subject;
    const struct panels *panels = &timeline->panels;
    bool first_attempt = !timeline->canvas;
    timeline->canvas = canvas;
    if (first_attempt)
        set_margins(timeline);
    if (canvas->right - timeline->chart_left < 10)
        return false;
    timeline->axis = time_axis_fit(canvas, &timeline->phases, timeline->chart_left, true);
    timeline->coarse = time_axis_bins(&timeline->axis, BIN_WIDTH);
    timeline->fine = time_axis_bins(&timeline->axis, FINE_BIN_WIDTH);
    for (size_t i = 0; i < panels->count && first_attempt; i++)
        timeline->lanes[i] = run_lanes_fill(&panels->tracks[i], &timeline->coarse, &timeline->fine);

    open_frame(timeline);
    for (size_t i = 0; i < panels->count; i++) {
        draw_panel(timeline, i);
        if (i + 1 < panels->count && on_wide_screen(canvas))
            time_axis_draw(canvas, &timeline->axis, NULL);
        canvas->y += i + 1 < panels->count ? canvas_stretched(canvas, 0.1, 0.6) : 0;
    }
    time_axis_draw(canvas, &timeline->axis, named("Time from %s", zero_of(panels)).text);
    name_host_phases(timeline, canvas->y - LINE / 2);

    panels_footnotes(canvas, panels, "Not drawn, having no timeline");
    if (panels->runs[0]->window.range)
        frame_footnote(canvas,
                       "A range's time includes CPU work before the first record drawn and after the last.");
    if (timeline->phases.count > 1)
        frame_footnote(
            canvas,
            "A grey band is a change of time scale or, where it says so, idle time that was cut out.");
    frame_footnote(
        canvas, "Blank does not mean idle: CPU work leaves no records unless it faults on managed memory.");
    return true;
}

bool figure_timeline(struct figure *figure, const struct figure_style *style,
                     const struct analysis *const *runs, size_t count, struct error *error)
{
    struct timeline timeline = {0};
    struct panels *panels = &timeline.panels;
    if (!panels_choose(panels, runs, count, lack, error))
        return false;
    timeline.phases = phases_find(panels->tracks, panels->count, KINDS_IN_LANES, KINDS_GPU_SIDE);
    bool fits = frame_compose(figure, style,
                              (struct layouts){draw, &timeline, .advice = panels_advice(panels)}, error);
    for (size_t i = 0; i < panels->count; i++)
        run_lanes_free(&timeline.lanes[i]);
    return fits;
}
