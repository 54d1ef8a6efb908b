#include "plots/parts/page_panel.h"

#include "analyze/platform.h"
#include "plots/parts/frame.h"
#include "plots/parts/naming.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define MAP_LEFT 205.0
#define BIN_PX 3.0
#define ROW_PX 2.0
#define THINNEST_BAND 17.0 /* holds its label */
#define BAND_GAP 7.0
#define MARK_SPACING 10.0
#define STRIP_HEIGHT 8.0 /* as in pages.gp */
#define OFFSET_SPACING 45.0

enum {
    PATCH_LIMIT = 3000, /* in a figure */
    MARK_LIMIT = 160    /* of each kind in a panel */
};

const char *cell_colour(unsigned cell)
{
    if ((cell & CELL_TO_GPU) && (cell & CELL_TO_CPU))
        return "both_ways";
    if (cell & (CELL_TO_GPU | CELL_TO_CPU))
        return cell & CELL_TO_GPU ? "to_gpu" : "to_cpu";
    if (cell & CELL_BETWEEN_GPUS)
        return "on_gpus";
    return cell == CELL_ON_GPU ? "to_gpu_tint" : "to_cpu_tint";
}

static double band_bytes(const struct bands *bands, size_t at)
{
    return (double)(bands->items[at].high - bands->items[at].low);
}

static bool follows_gap(const struct bands *bands, size_t at)
{
    return at && bands->items[at].low > bands->items[at - 1].high;
}

/* Bands share one scale, except that none is thinner than its label. */
static struct rows stack_bands(struct page_panel *panel, const struct bands *bands, uint64_t page,
                               double height)
{
    double total = 0;
    for (size_t i = 0; i < bands->count; i++)
        total += band_bytes(bands, i);
    size_t wanted[BAND_LIMIT] = {0};
    for (size_t i = 0; i < bands->count; i++) {
        double to_scale = height * band_bytes(bands, i) / total;
        panel->enlarged |= to_scale < 0.8 * THINNEST_BAND;
        panel->band_bottoms[i] = panel->height + (follows_gap(bands, i) ? BAND_GAP : 0);
        panel->band_heights[i] = round(fmax(to_scale, THINNEST_BAND));
        panel->height = panel->band_bottoms[i] + panel->band_heights[i];
        wanted[i] = (size_t)(panel->band_heights[i] / ROW_PX);
    }
    return rows_of(bands, page, wanted);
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

struct page_panel page_panel_of(const struct track *track, double share)
{
    struct page_panel panel = {.track = track, .traffic = *track->analysis->traffic};
    struct phases phases = phases_find(track, 1, KINDS_MAPPED, KINDS_GPU_PAGING);
    start_at_zero(&phases);
    panel.axis = time_axis_fit(&phases, (struct axis_room){MAP_LEFT, PAGE_RIGHT, .host_width = 210});
    struct binning binning = time_axis_bins(&panel.axis, BIN_PX);
    struct bands bands = bands_find(track->run, &track->analysis->arrays, SMALL_PAGE);
    struct rows rows = stack_bands(&panel, &bands, SMALL_PAGE, fmax(240, 380 * share));
    panel.map = page_grid_fill(track, &binning, &rows);
    panel.patches = page_grid_patches(&panel.map, (size_t)(PATCH_LIMIT * share), &panel.patch_count);
    return panel;
}

void page_panel_free(struct page_panel *panel)
{
    page_grid_free(&panel->map);
    free(panel->patches);
}

struct drawing {
    const struct page_panel *panel;
    const struct bands *bands;
    struct canvas *canvas;
    struct page_tables *tables;
    struct time_axis axis;
    double top, bottom;
    size_t first_band; /* its number in the script */
};

static double y_of(const struct drawing *drawing, size_t band, uint64_t address)
{
    double part = (double)(address - drawing->bands->items[band].low) / band_bytes(drawing->bands, band);
    return drawing->bottom - drawing->panel->band_bottoms[band] - part * drawing->panel->band_heights[band];
}

/* Offsets into a tall band, at a power of two. */
static void tick_band(const struct drawing *drawing, size_t at)
{
    struct band band = drawing->bands->items[at];
    double px_per_byte = drawing->panel->band_heights[at] / band_bytes(drawing->bands, at);
    int bits = (int)ceil(log2(fmax(SMALL_PAGE, OFFSET_SPACING / px_per_byte)));
    for (uint64_t i = 1; bits < 60 && i <= (band.high - band.low - 1) >> bits; i++) {
        double y = y_of(drawing, at, band.low + (i << bits));
        if (y - 10 > y_of(drawing, at, band.high) &&
            canvas_try_label(drawing->canvas,
                             (struct label){MAP_LEFT - 7, y, TEXT_MUTED, .align = ALIGN_RIGHT}, "+%s",
                             format_bytes((int64_t)(i << bits)).text))
            canvas_line(drawing->canvas, (struct box){MAP_LEFT - 4, y, MAP_LEFT, y}, LINE_FRAME);
    }
}

static void draw_bands(struct drawing *drawing)
{
    struct canvas *canvas = drawing->canvas;
    drawing->first_band = drawing->tables->band_ys.count + 1;
    for (size_t i = 0; i < drawing->bands->count; i++) {
        struct band band = drawing->bands->items[i];
        double y = y_of(drawing, i, band.low);
        numbers_add(&drawing->tables->band_ys, y);
        numbers_add(&drawing->tables->band_scales,
                    drawing->panel->band_heights[i] / band_bytes(drawing->bands, i));
        struct box address =
            canvas_label(canvas, (struct label){MAP_LEFT - 7, y - 8, TEXT_SMALL, .align = ALIGN_RIGHT}, "%s",
                         format_address(band.low).text);
        if (band.high - band.low <= INT64_MAX)
            canvas_try_label(canvas,
                             (struct label){address.left - 8, y - 8, TEXT_MUTED, .align = ALIGN_RIGHT}, "%s",
                             format_bytes((int64_t)(band.high - band.low)).text);
        tick_band(drawing, i);
        for (size_t phase = 0; i && phase < drawing->axis.phases.count; phase++) {
            const struct phase_frame *frame = &drawing->axis.frames[phase];
            if (follows_gap(drawing->bands, i))
                canvas_fill(canvas, (struct box){frame->left, y, frame->right, y + BAND_GAP}, "faint", false);
            else
                canvas_line(canvas, (struct box){frame->left, y, frame->right, y}, LINE_FRAME);
        }
    }
}

static void add_patches(const struct drawing *drawing)
{
    const struct page_panel *panel = drawing->panel;
    for (const struct patch *patch = panel->patches; patch && patch < panel->patches + panel->patch_count;
         patch++) {
        uint64_t base = drawing->bands->items[patch->band].low;
        text_addf(&drawing->tables->patches, "%zu %s %s %zu %" PRIu64 " %" PRIu64 " %s\n",
                  drawing->axis.first_number + patch->phase, in_ms(patch->span.start).text,
                  in_ms(patch->span.end).text, drawing->first_band + patch->band, patch->addresses.low - base,
                  patch->addresses.high - base, cell_colour(patch->cell));
        canvas_take(drawing->canvas,
                    (struct box){time_axis_x(&drawing->axis, patch->phase, patch->span.start),
                                 y_of(drawing, patch->band, patch->addresses.high),
                                 time_axis_x(&drawing->axis, patch->phase, patch->span.end),
                                 y_of(drawing, patch->band, patch->addresses.low)});
    }
}

struct marker {
    size_t phase, band;
    int64_t time;
    uint64_t address;
    double x, y;
};

static struct marker marker_of(const struct drawing *drawing, size_t event)
{
    const struct track *track = drawing->panel->track;
    struct marker marker = {.time = track_span(track, event).start,
                            .address = track->run->events[event].address};
    marker.phase = phase_at(&drawing->axis.phases, marker.time);
    marker.band = band_search(drawing->bands->items, drawing->bands->count, marker.address);
    marker.x = time_axis_x(&drawing->axis, marker.phase, marker.time);
    marker.y = y_of(drawing, marker.band, marker.address);
    return marker;
}

/* Keeps those that are `spacing` from all kept before. More than MARK_LIMIT means too many. */
static size_t thin_markers(const struct drawing *drawing, enum mark mark, double spacing,
                           struct marker kept[MARK_LIMIT + 1])
{
    const struct page_grid *map = &drawing->panel->map;
    size_t cell_count = bin_count(&map->binning) * map->rows.first[map->rows.bands.count];
    size_t count = 0;
    for (size_t cell = 0; cell < cell_count && count <= MARK_LIMIT; cell++) {
        if (!map->marks[mark][cell])
            continue;
        struct marker marker = marker_of(drawing, map->marks[mark][cell] - 1);
        bool crowded = false;
        for (size_t i = count; i-- > 0 && !crowded;)
            crowded = fabs(kept[i].x - marker.x) < spacing && fabs(kept[i].y - marker.y) < spacing;
        if (!crowded)
            kept[count++] = marker;
    }
    return count;
}

static void add_markers(const struct drawing *drawing, enum mark mark)
{
    struct marker kept[MARK_LIMIT + 1];
    size_t count;
    for (int tries = 0;
         (count = thin_markers(drawing, mark, MARK_SPACING * pow(1.3, tries), kept)) > MARK_LIMIT;)
        tries++;
    for (const struct marker *marker = kept; marker && marker < kept + count; marker++) {
        text_addf(&drawing->tables->marks[mark], "%zu %s %zu %" PRIu64 "\n",
                  drawing->axis.first_number + marker->phase, in_ms(marker->time).text,
                  drawing->first_band + marker->band,
                  marker->address - drawing->bands->items[marker->band].low);
        canvas_take(drawing->canvas,
                    (struct box){marker->x - 3, marker->y - 3, marker->x + 3, marker->y + 3});
    }
}

/* Kernels may run on where no page moves: through a cut, or after the last phase. */
static struct occupancy bin_kernels(const struct drawing *drawing, double base)
{
    const struct track *track = drawing->panel->track;
    const struct phases *phases = &drawing->axis.phases;
    struct occupancy occupancy = occupancy_begin(&drawing->panel->map.binning);
    int64_t after_phase[PHASE_LIMIT] = {0};
    for (size_t i = 0; i < track->run->event_count; i++) {
        if (track->run->events[i].kind != EVENT_KERNEL)
            continue;
        struct span span = track_span(track, i);
        for (size_t at = 0; at < phases->count; at++) {
            int64_t start = max64(max64(span.start, occupancy.reach), phases->items[at].span.end);
            int64_t end =
                at + 1 < phases->count ? min64(span.end, phases->items[at + 1].span.start) : span.end;
            after_phase[at] += max64(0, end - start);
        }
        occupancy_add(&occupancy, span);
    }
    for (size_t at = 0; at + 1 < phases->count; at++) {
        int64_t cut = phases->items[at + 1].span.start - phases->items[at].span.end;
        if (after_phase[at])
            canvas_fill(drawing->canvas,
                        (struct box){drawing->axis.frames[at].right, base - STRIP_HEIGHT,
                                     drawing->axis.frames[at + 1].left, base},
                        after_phase[at] < cut / 2 ? "kernel_tint" : "kernel", false);
    }
    if (after_phase[phases->count - 1] >= MILLISECOND)
        frame_footnote(drawing->canvas, "%s: kernels run for another %s after the last migration or fault.",
                       name_of_run(track->run).text, format_time(after_phase[phases->count - 1]).text);
    return occupancy;
}

static void add_kernels(const struct drawing *drawing, double base)
{
    const struct track *track = drawing->panel->track;
    const struct phases *phases = &drawing->axis.phases;
    struct occupancy occupancy = bin_kernels(drawing, base);
    size_t count;
    struct stretch *stretches = occupancy_stretches(&occupancy, &count);
    size_t strip = numbers_add(&drawing->tables->strip_ys, base);
    for (const struct stretch *stretch = stretches; stretch && stretch < stretches + count; stretch++)
        if (stretch->busy > 0)
            text_addf(&drawing->tables->kernels, "%zu %s %s %zu %.4g\n",
                      drawing->axis.first_number + stretch->phase, in_ms(stretch->span.start).text,
                      in_ms(min64(stretch->span.end, phases->items[stretch->phase].span.end)).text, strip,
                      stretch->busy);
    canvas_label(drawing->canvas, (struct label){MAP_LEFT - 7, base - 5, TEXT_MUTED, .align = ALIGN_RIGHT},
                 track->at_kernel ? "Kernels" : "No kernels in the profile");
    free(stretches);
    occupancy_free(&occupancy);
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

static void draw_phases(const struct drawing *drawing, double y)
{
    for (size_t i = 0; i < drawing->axis.phases.count; i++) {
        const struct phase *phase = &drawing->axis.phases.items[i];
        const struct phase_frame *frame = &drawing->axis.frames[i];
        canvas_outline(drawing->canvas,
                       (struct box){frame->left, drawing->top, frame->right, drawing->bottom}, LINE_FRAME);
        struct label label = {(frame->left + frame->right) / 2, y, TEXT_SMALL, ALIGN_CENTRE,
                              .width = frame->right - frame->left + 6};
        unsigned kinds = drawing->panel->map.kinds_in[i];
        struct formatted length = format_time(span_ns(phase->span));
        if (span_ns(phase->span) &&
            !canvas_try_label(drawing->canvas, label, "%s (%s)", phase_name(phase, kinds, false),
                              length.text) &&
            !canvas_try_label(drawing->canvas, label, "%s (%s)", phase_name(phase, kinds, true), length.text))
            canvas_try_label(drawing->canvas, label, "%s", length.text);
    }
}

/* Beside the axis, where it hides nothing; and in words too if there is blank space at its height. */
static void point_at_busiest_page(const struct drawing *drawing)
{
    const struct traffic *traffic = &drawing->panel->traffic;
    size_t band = band_search(drawing->bands->items, drawing->bands->count, traffic->most_crossed);
    if (!traffic->classified || traffic->most_crossings < 3 || band == drawing->bands->count ||
        traffic->most_crossed < drawing->bands->items[band].low)
        return;
    double y = fmax(drawing->top + 9, y_of(drawing, band, traffic->most_crossed) - 9);
    for (int x = (int)PAGE_RIGHT; x > MAP_LEFT; x -= 6)
        if (canvas_try_label(drawing->canvas,
                             (struct label){x, y, TEXT_SMALL, ALIGN_RIGHT, .width = x - MAP_LEFT},
                             "%s crossings →", format_count(traffic->most_crossings).text))
            return;
}

void page_panel_draw(const struct page_panel *panel, struct canvas *canvas, struct page_tables *tables)
{
    struct drawing drawing = {panel,       &panel->map.rows.bands, canvas, tables,
                              panel->axis, .top = canvas->y + 36};
    drawing.bottom = drawing.top + panel->height;
    time_scales_add(&tables->times, &drawing.axis);
    draw_phases(&drawing, canvas->y + 10);
    add_kernels(&drawing, drawing.top - 4);
    draw_bands(&drawing);
    time_axis_draw(canvas, &drawing.axis, drawing.top, drawing.top + round(panel->height / 2),
                   drawing.bottom);
    add_patches(&drawing);
    for (enum mark mark = 0; mark < MARK_COUNT; mark++)
        add_markers(&drawing, mark);
    point_at_busiest_page(&drawing);
    canvas->y = drawing.bottom + 26;
}

void page_tables_define(struct canvas *canvas, struct page_tables *tables)
{
    static const char *const MARK_TABLES[MARK_COUNT] = {"gpu_faults", "cpu_faults", "thrashing",
                                                        "remote_maps"};
    canvas_section(canvas, "Scales");
    time_scales_define(canvas, &tables->times);
    canvas_array(canvas, "band_y", &tables->band_ys, "Where each band of addresses starts on the page,");
    canvas_array(canvas, "band_scale", &tables->band_scales, "and its pixels per byte.");
    text_add(&canvas->layout, "y(band, bytes) = band_y[int(band)] - bytes * band_scale[int(band)]\n");
    canvas_array(canvas, "strip_y", &tables->strip_ys, "The base line of each run's kernels.");
    canvas_table(canvas, "patches",
                 "phase, from (ms), to (ms), band, from and to (bytes into the band), colour",
                 &tables->patches);
    canvas_table(canvas, "kernels", "phase, from (ms), to (ms), run, share of that time in kernels",
                 &tables->kernels);
    for (size_t i = 0; i < MARK_COUNT; i++)
        canvas_table(canvas, MARK_TABLES[i], "phase, time (ms), band, bytes into the band; thinned",
                     &tables->marks[i]);
}
