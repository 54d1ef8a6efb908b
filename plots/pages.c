/* The page map: for each run its bands of addresses, where their pages are, and its faults. */
#include "analyze/timeline/page_grid.h"
#include "plots/parts/axis.h"
#include "plots/parts/panels.h"
#include "plots/parts/time_axis.h"
#include "plots/remarks.h"

#include <math.h>
#include <stdlib.h>

#define ROW_HEIGHT 0.15
#define THINNEST_BAND 1.12 /* holds its label */
#define BAND_GAP 0.35
#define MARK_SPACING 0.75
#define STRIP_HEIGHT 0.6
#define OFFSET_SPACING 2.4

enum {
    PATCH_LIMIT = 3000, /* in a figure */
    MARK_LIMIT = 160    /* of each kind in a panel */
};

struct page_panel {
    const struct track *track;
    double share; /* of the figure, and of the bounds on its size */
    struct phases phases;
    struct bands bands;
    /* These depend only on the width, so they are filled once for all attempts at a layout. */
    struct page_grid map;
    struct patch *patches;
    size_t patch_count;

    struct canvas *canvas;
    struct time_axis axis;
    struct scale scales[BAND_LIMIT];
    double left, top, bottom;
};

struct page_map {
    struct panels runs;
    struct page_panel panels[FIGURE_RUN_LIMIT];
};

static const struct key_entry CELLS[] = {{"Moved to GPU", "moved_to_gpu", .shape = SHAPE_AREA},
                                         {"then on GPU", "on_gpu", .shape = SHAPE_AREA},
                                         {"Moved to CPU", "moved_to_cpu", .shape = SHAPE_AREA},
                                         {"then on CPU", "on_cpu", .shape = SHAPE_AREA},
                                         {"Moved both ways", "moved_both_ways", .shape = SHAPE_AREA},
                                         {"GPU to GPU", "moved_between_gpus", .shape = SHAPE_AREA}};

static const struct {
    enum event_kind kind;
    struct key_entry entry;
} MARKS[] = {{EVENT_GPU_FAULT, {"GPU fault", "gpu_fault", .shape = SHAPE_MARKER}},
             {EVENT_CPU_FAULT, {"CPU fault", "cpu_fault", .shape = SHAPE_MARKER}},
             {EVENT_THRASH, {"Driver reports thrashing", "thrash", .shape = SHAPE_MARKER}},
             {EVENT_REMOTE_MAP, {"Mapped remotely", "grey", .shape = SHAPE_MARKER}}};

static const struct key_entry *look_of(unsigned cell)
{
    if (cell & CELL_TO_GPU)
        return &CELLS[cell & CELL_TO_CPU ? 4 : 0];
    return &CELLS[cell & CELL_TO_CPU ? 2 : cell & CELL_BETWEEN_GPUS ? 5 : cell == CELL_ON_GPU ? 1 : 3];
}

static void draw_key(struct canvas *canvas, const struct page_map *map, double left)
{
    const struct key_entry *used[COUNT_OF(CELLS) + COUNT_OF(MARKS)] = {0};
    for (const struct page_panel *panel = map->panels; panel < map->panels + map->runs.count; panel++) {
        for (size_t i = 0; i < panel->patch_count; i++)
            used[look_of(panel->patches[i].cell) - CELLS] = look_of(panel->patches[i].cell);
        for (size_t i = 0; i < COUNT_OF(MARKS); i++)
            if (panel->map.marks[MARKS[i].kind])
                used[COUNT_OF(CELLS) + i] = &MARKS[i].entry;
    }
    struct key_entry entries[COUNT_OF(used)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(used); i++)
        if (used[i])
            entries[count++] = *used[i];
    frame_key(canvas, left, entries, count);
}

static double band_bytes(const struct bands *bands, size_t at)
{
    return (double)(bands->items[at].high - bands->items[at].low);
}

static bool follows_gap(const struct bands *bands, size_t at)
{
    return at && bands->items[at].low > bands->items[at - 1].high;
}

/* The bands share one scale, so this is a band's height unless that is thinner than its label. */
static double height_to_scale(const struct page_panel *panel, const struct canvas *canvas, size_t band)
{
    double total = 0;
    for (size_t i = 0; i < panel->bands.count; i++)
        total += band_bytes(&panel->bands, i);
    double natural = on_wide_screen(canvas) ? 26 : 13;
    return canvas_stretched(canvas, 4, natural * fmax(0.6, panel->share)) * band_bytes(&panel->bands, band) /
           total;
}

/* The first page fault comes a moment after the first kernel starts, and that is where the axis should. */
static void start_at_zero(struct phases *phases)
{
    size_t at = 0;
    while (at < phases->count && phases->items[at].span.start <= 0)
        at++;
    if (at == phases->count || phases->items[at].host ||
        phases->items[at].span.start > span_ns(phases->items[at].span) / 10)
        return;
    if (at && phases->items[at - 1].span.start == 0)
        return;
    phases->items[at].span.start = 0;
    if (at)
        phases->items[at - 1].span.end = min64(phases->items[at - 1].span.end, 0);
}

/* Its array, or the first and last of several. `zero` is what its offsets count from. */
static struct name name_band(const struct page_panel *panel, size_t at, bool with_size, uint64_t *zero)
{
    const struct arrays *arrays = &panel->track->analysis->arrays;
    struct band band = panel->bands.items[at];
    size_t first = arrays_search(arrays, band.low);
    size_t end = first;
    while (end < arrays->count && arrays->items[end].address < band.high)
        end++;
    *zero = end > first ? arrays->items[first].address : band.low;
    if (end == first)
        return named("%s", format_address(band.low).text);
    struct name name = name_of_text(arrays->items[first].name);
    if (end > first + 1)
        return named("%s%s%s", name.text, end > first + 2 ? " … " : ", ",
                     name_of_text(arrays->items[end - 1].name).text);
    const struct array *array = &arrays->items[first];
    return with_size ? named("%s, %s", name.text,
                             format_bytes(array->exact_size ? array->exact_size : array->size).text)
                     : name;
}

/* Where its map can start, after its labels. */
static double left_of(const struct page_panel *panel, const struct canvas *canvas)
{
    double width = lettering_width("+512 MiB", TEXT_MUTED);
    uint64_t zero;
    for (size_t i = 0; i < panel->bands.count; i++)
        width = fmax(width,
                     lettering_width(name_band(panel, i, !canvas_is_narrow(canvas), &zero).text, TEXT_SMALL));
    return canvas->left + LINE + fmin(width, canvas->width / 4) + 0.7;
}

static void fill(struct page_panel *panel, const struct canvas *canvas, double left)
{
    struct canvas scratch = {.right = canvas->right};
    struct time_axis axis = time_axis_fit(&scratch, &panel->phases, left, false);
    struct binning binning = time_axis_bins(&axis, BIN_WIDTH);
    size_t wanted[BAND_LIMIT] = {0};
    for (size_t i = 0; i < panel->bands.count; i++)
        wanted[i] = (size_t)(fmax(THINNEST_BAND, height_to_scale(panel, canvas, i)) / ROW_HEIGHT);
    struct rows rows = rows_of(&panel->bands, SMALL_PAGE, wanted);
    panel->map = page_grid_fill(panel->track, &binning, &rows);
    panel->patches =
        page_grid_patches(&panel->map, (size_t)(PATCH_LIMIT * panel->share), &panel->patch_count);
    canvas_free(&scratch);
}

static struct reach address_reach(const struct page_panel *panel, size_t band, struct band addresses)
{
    uint64_t low = panel->bands.items[band].low;
    return (struct reach){panel->scales[band], (double)(addresses.low - low), (double)(addresses.high - low)};
}

static double y_of(const struct page_panel *panel, size_t band, uint64_t address)
{
    return scale_place(panel->scales[band], (double)(address - panel->bands.items[band].low));
}

/* Its name at its foot, and offsets into it at a power of two. */
static void label_band(const struct page_panel *panel, size_t at)
{
    struct canvas *canvas = panel->canvas;
    struct band band = panel->bands.items[at];
    uint64_t zero;
    struct label label = {panel->left - 0.5, y_of(panel, at, band.low) - THINNEST_BAND / 2, TEXT_SMALL,
                          ALIGN_RIGHT, .width = panel->left - canvas->left - LINE - 0.6};
    if (!canvas_try_label(canvas, label, name_band(panel, at, true, &zero).text))
        canvas_label(canvas, label, name_band(panel, at, false, &zero).text);
    int bits = (int)ceil(log2(fmax(SMALL_PAGE, OFFSET_SPACING / -panel->scales[at].step)));
    if (bits >= 60 || band.high - zero > INT64_MAX)
        return;
    label.style = TEXT_MUTED;
    for (uint64_t i = (zero < band.low ? (band.low - zero) >> bits : 0) + 1;
         i <= (band.high - zero - 1) >> bits; i++) {
        label.y = y_of(panel, at, zero + (i << bits));
        if (label.y - 0.6 > y_of(panel, at, band.high) &&
            canvas_try_label(canvas, label, named("+%s", format_bytes((int64_t)(i << bits)).text).text))
            canvas_line(canvas, (struct box){panel->left - TICK, label.y, panel->left, label.y}, LINE_FRAME);
    }
}

/* From the highest addresses down. */
static void draw_bands(struct page_panel *panel)
{
    struct canvas *canvas = panel->canvas;
    const struct bands *bands = &panel->bands;
    panel->bottom = panel->top;
    for (size_t i = bands->count; i-- > 0;) {
        double height = height_to_scale(panel, canvas, i);
        if (height < 0.8 * THINNEST_BAND)
            frame_footnote(canvas, "Small arrays are enlarged.");
        double y = panel->bottom + fmax(height, THINNEST_BAND);
        panel->scales[i] =
            canvas_scale(canvas, (double[]){0, band_bytes(bands, i)}, (double[]){y, panel->bottom}, false,
                         named("bytes from %s", format_address(bands->items[i].low).text).text);
        panel->bottom = y + (follows_gap(bands, i) ? BAND_GAP : 0);
        label_band(panel, i);
        for (size_t phase = 0; i && phase < panel->phases.count; phase++) {
            struct box below = {panel->axis.frames[phase].left, y, panel->axis.frames[phase].right,
                                panel->bottom};
            if (follows_gap(bands, i))
                canvas_fill(canvas, below, "band");
            else
                canvas_line(canvas, below, LINE_FRAME);
        }
    }
    struct label title = {canvas->left + LINE / 2, (panel->top + panel->bottom) / 2, .align = ALIGN_CENTRE,
                          .upright = true};
    canvas_label(canvas, title, panel->bottom - panel->top > 7.5 ? "Array and offset" : "Array");
}

static void add_patches(const struct page_panel *panel)
{
    canvas_comment(panel->canvas, SHAPE_AREA, name_of_run(panel->track->run).text);
    for (const struct patch *patch = panel->patches; patch && patch < panel->patches + panel->patch_count;
         patch++) {
        canvas_add(panel->canvas, SHAPE_AREA, time_reach(&panel->axis, patch->phase, patch->span),
                   address_reach(panel, patch->band, patch->addresses), look_of(patch->cell)->colour, NULL);
        canvas_take(panel->canvas, (struct box){time_axis_x(&panel->axis, patch->phase, patch->span.start),
                                                y_of(panel, patch->band, patch->addresses.high),
                                                time_axis_x(&panel->axis, patch->phase, patch->span.end),
                                                y_of(panel, patch->band, patch->addresses.low)});
    }
}

struct marker {
    size_t phase, band;
    int64_t time;
    uint64_t address;
    double x, y;
};

static struct marker marker_of(const struct page_panel *panel, size_t event)
{
    const struct track *track = panel->track;
    struct marker marker = {.time = track_span(track, event).start,
                            .address = track->run->events[event].address};
    marker.phase = phase_at(&panel->phases, marker.time);
    marker.band = band_search(panel->bands.items, panel->bands.count, marker.address);
    marker.x = time_axis_x(&panel->axis, marker.phase, marker.time);
    marker.y = y_of(panel, marker.band, marker.address);
    return marker;
}

/* Keeps those that are `spacing` from all kept before. More than MARK_LIMIT means too many. */
static size_t thin_markers(const struct page_panel *panel, const uint32_t *marks, double spacing,
                           struct marker kept[MARK_LIMIT + 1])
{
    const struct page_grid *map = &panel->map;
    size_t cell_count = bin_count(&map->binning) * map->rows.first[map->rows.bands.count];
    size_t count = 0;
    for (size_t cell = 0; cell < cell_count && count <= MARK_LIMIT; cell++) {
        if (!marks[cell])
            continue;
        struct marker marker = marker_of(panel, marks[cell] - 1);
        bool crowded = false;
        for (size_t i = count; i-- > 0 && !crowded;)
            crowded = fabs(kept[i].x - marker.x) < spacing && fabs(kept[i].y - marker.y) < spacing;
        if (!crowded)
            kept[count++] = marker;
    }
    return count;
}

static void add_markers(const struct page_panel *panel, const uint32_t *marks, const char *colour)
{
    struct marker kept[MARK_LIMIT + 1];
    size_t count;
    for (int tries = 0;
         (count = thin_markers(panel, marks, MARK_SPACING * pow(1.3, tries), kept)) > MARK_LIMIT;)
        tries++;
    for (const struct marker *marker = kept; marker && marker < kept + count; marker++) {
        canvas_add(panel->canvas, SHAPE_MARKER,
                   time_reach(&panel->axis, marker->phase, (struct span){marker->time, marker->time}),
                   address_reach(panel, marker->band, (struct band){marker->address, marker->address}),
                   colour, NULL);
        canvas_take(panel->canvas,
                    (struct box){marker->x - 0.2, marker->y - 0.2, marker->x + 0.2, marker->y + 0.2});
    }
}

/* Kernels may run on where no page moves: through a cut, or after the last phase. */
static void add_kernels(const struct page_panel *panel, double base)
{
    struct canvas *canvas = panel->canvas;
    const struct page_grid *map = &panel->map;
    const struct phases *phases = &panel->phases;
    const struct track *track = panel->track;
    struct scale scale = canvas_scale(canvas, (double[]){0, 1}, (double[]){base, base - STRIP_HEIGHT}, false,
                                      "share of the time in kernels");
    for (const struct stretch *stretch = map->kernels; stretch && stretch < map->kernels + map->kernel_count;
         stretch++) {
        struct span span = {stretch->span.start,
                            min64(stretch->span.end, phases->items[stretch->phase].span.end)};
        if (stretch->busy > 0)
            canvas_add(canvas, SHAPE_AREA, time_reach(&panel->axis, stretch->phase, span),
                       (struct reach){scale, 0, round(1e4 * stretch->busy) / 1e4}, "kernel", NULL);
    }
    for (size_t at = 0; at + 1 < phases->count; at++)
        if (map->kernels_after[at])
            canvas_fill(canvas,
                        (struct box){panel->axis.frames[at].right, base - STRIP_HEIGHT,
                                     panel->axis.frames[at + 1].left, base},
                        map->kernels_after[at] <
                                (phases->items[at + 1].span.start - phases->items[at].span.end) / 2
                            ? "kernel_tint"
                            : "kernel");
    if (map->kernels_after[phases->count - 1] >= MILLISECOND)
        frame_footnote(canvas, "%s: kernels run for another %s after the last migration or fault.",
                       name_of_run(track->run).text, format_time(map->kernels_after[phases->count - 1]).text);
    struct label label = {panel->left - 0.5, base - STRIP_HEIGHT / 2, TEXT_MUTED, .align = ALIGN_RIGHT};
    canvas_label(canvas, label, "Kernels");
    if (!track->at_kernel)
        canvas_label(canvas, (struct label){panel->left, label.y, .style = TEXT_MUTED},
                     "none in the profile");
}

/* Says only what the records in the phase show; the second name is for a narrow phase. */
static const char *phase_name(const struct phase *phase, unsigned kinds, bool brief)
{
    bool up = kinds & KIND(EVENT_UM_HTOD);
    bool down = kinds & KIND(EVENT_UM_DTOH);
    bool cpu_faults = kinds & KIND(EVENT_CPU_FAULT);
    if (up && down)
        return brief ? "Both ways" : "Pages move both ways";
    if (up && (kinds & KIND(EVENT_GPU_FAULT)))
        return brief ? "To GPU" : "GPU faults pull pages in";
    if (up)
        return brief ? "To GPU" : "Pages go to the GPU";
    if (down && cpu_faults)
        return brief ? "To CPU" : "CPU faults pull pages back";
    if (down)
        return brief ? "To CPU" : "Pages go to the CPU";
    if (kinds & KIND(EVENT_UM_DTOD))
        return "GPU to GPU";
    if (kinds & KIND(EVENT_GPU_FAULT))
        return brief ? "GPU faults" : "GPU faults move nothing";
    if (cpu_faults)
        return !brief && phase->span.end <= 0 ? "CPU touches pages first" : "CPU faults";
    return "No moves";
}

static void draw_phases(const struct page_panel *panel, double y)
{
    for (size_t i = 0; i < panel->phases.count; i++) {
        const struct phase *phase = &panel->phases.items[i];
        const struct phase_frame *frame = &panel->axis.frames[i];
        canvas_outline(panel->canvas, (struct box){frame->left, panel->top, frame->right, panel->bottom},
                       LINE_FRAME);
        struct label label = {(frame->left + frame->right) / 2, y, TEXT_SMALL, ALIGN_CENTRE,
                              .width = frame->right - frame->left + 0.3};
        struct formatted length = format_time(span_ns(phase->span));
        bool done = !span_ns(phase->span);
        for (int brief = 0; brief < 2 && !done; brief++)
            done = canvas_try_label(
                panel->canvas, label,
                named("%s (%s)", phase_name(phase, panel->map.kinds_in[i], brief), length.text).text);
        if (!done)
            canvas_try_label(panel->canvas, label, length.text);
    }
}

/* In blank space at its height, if there is any. */
static void point_at_busiest_page(const struct page_panel *panel)
{
    const struct traffic *traffic = panel->track->analysis->traffic;
    const struct bands *bands = &panel->bands;
    size_t band = band_search(bands->items, bands->count, traffic->most_crossed);
    if (!traffic->classified || traffic->most_crossings < 3 || band == bands->count ||
        traffic->most_crossed < bands->items[band].low)
        return;
    double y = fmax(panel->top + 0.6, y_of(panel, band, traffic->most_crossed) - 0.6);
    for (int back = 0; panel->canvas->right - back > panel->left + 1; back++) {
        double x = panel->canvas->right - back;
        if (canvas_try_label(panel->canvas,
                             (struct label){x, y, TEXT_SMALL, ALIGN_RIGHT, .width = x - panel->left},
                             named("%s crossings →", format_count(traffic->most_crossings).text).text))
            return;
    }
}

/* From the top of the blank canvas. */
static void draw_panel(struct page_panel *panel, struct canvas *canvas, double left)
{
    panel->canvas = canvas;
    panel->axis = time_axis_fit(canvas, &panel->phases, left, false);
    panel->left = left;
    panel->top = canvas->y + 2 * LINE;
    draw_bands(panel);
    draw_phases(panel, canvas->y + LINE / 2);
    add_kernels(panel, panel->top - 0.3);
    time_axis_bands(canvas, &panel->axis, panel->top, panel->bottom);
    canvas->y = panel->bottom;
    time_axis_draw(canvas, &panel->axis, "Time");
    add_patches(panel);
    for (size_t i = 0; i < COUNT_OF(MARKS); i++)
        if (panel->map.marks[MARKS[i].kind])
            add_markers(panel, panel->map.marks[MARKS[i].kind], MARKS[i].entry.colour);
    point_at_busiest_page(panel);
}

static const char *lack(const struct run *run)
{
    if (!run_has(run, DETAIL_TIMELINE))
        return "has only totals, and a page map needs single migrations with their addresses";
    if (!run_holds(run, KINDS_MIGRATION | KINDS_FAULT))
        return "has no migrations or faults to map";
    struct band band;
    for (size_t i = 0; i < run->event_count && run_has(run, DETAIL_ADDRESSES); i++)
        if (event_band(&run->events[i], 1, &band))
            return NULL;
    return run_holds(run, KINDS_MIGRATION) ? "does not record the addresses of its migrations"
                                           : "has faults, but no migrations to map";
}

static struct name title_of(const struct panels *runs)
{
    struct name subject = name_of_subject(runs->runs, runs->count);
    struct name finding = runs->count > 1 ? named("where each page lives, in %zu runs", runs->count)
                                          : traffic_reading(runs->tracks[0].analysis);
    return named("%s%s", subject.text, *subject.text ? finding.text : capitalise(finding.text));
}

static void add_footnotes(struct canvas *canvas, const struct page_map *map)
{
    struct roll no_faults = {0};
    for (size_t i = 0; i < map->runs.count; i++) {
        const struct run *run = map->runs.runs[i];
        if (map->panels[i].map.outside_count)
            frame_footnote(canvas,
                           "%s: only addresses that migrate are shown; faults elsewhere (%s) are not drawn.",
                           name_of_run(run).text, format_count(map->panels[i].map.outside_count).text);
        if (!(run->recorded & KINDS_FAULT))
            roll_add(&no_faults, run);
    }
    panels_footnotes(canvas, &map->runs, "Not drawn, having no migrations with addresses");
    roll_footnote(canvas, &no_faults, "Faults were not recorded");
    frame_footnote(canvas,
                   "Time counts from the first kernel or GPU record; a phase with no uploads or GPU faults "
                   "may count from its own start. Markers are thinned: do not count them.");
}

static bool draw(struct canvas *canvas, void *subject)
{
    struct page_map *map = subject;
    size_t count = map->runs.count;
    double left = 0;
    for (size_t i = 0; i < count; i++)
        left = fmax(left, left_of(&map->panels[i], canvas));
    for (size_t i = 0; i < count; i++)
        if (!map->panels[i].map.cells)
            fill(&map->panels[i], canvas, left);
    frame_open(
        canvas, &map->runs.caveats, title_of(&map->runs).text,
        "Address against time. White: not migrated so far. Grey bands: a change of time scale, time in which "
        "no page moves or faults, or unused addresses.");
    draw_key(canvas, map, left);
    for (size_t i = 0; i < count; i++) {
        canvas_section(canvas, named("Run %zu", i + 1).text);
        canvas->y += i ? canvas_stretched(canvas, 0, 0.6) : 0;
        if (count > 1)
            panel_heading(canvas, map->runs.runs[i], traffic_reading(map->runs.tracks[i].analysis).text);
        draw_panel(&map->panels[i], canvas, left);
    }
    add_footnotes(canvas, map);
    return true;
}

bool figure_pages(struct figure *figure, const struct figure_style *style, const struct analysis *const *runs,
                  size_t count, struct error *error)
{
    struct page_map map = {0};
    if (!panels_choose(&map.runs, runs, count, lack, error))
        return false;
    for (size_t i = 0; i < map.runs.count; i++) {
        const struct track *track = &map.runs.tracks[i];
        map.panels[i] = (struct page_panel){
            track, 1.0 / (double)map.runs.count, phases_find(track, 1, KINDS_MAPPED, KINDS_GPU_PAGING),
            .bands = bands_find(track->run, &track->analysis->arrays, SMALL_PAGE)};
        start_at_zero(&map.panels[i].phases);
    }
    bool fits =
        frame_compose(figure, style, (struct layouts){draw, &map, .advice = panels_advice(&map.runs)}, error);
    for (size_t i = 0; i < map.runs.count; i++) {
        page_grid_free(&map.panels[i].map);
        free(map.panels[i].patches);
    }
    return fits;
}
