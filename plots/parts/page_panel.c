#include "plots/parts/page_panel.h"

#include "plots/parts/axis.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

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

static const struct key_entry CELLS[] = {{"Moved to GPU", "moved_to_gpu", .shape = SHAPE_AREA},
                                         {"then on GPU", "on_gpu", .shape = SHAPE_AREA},
                                         {"Moved to CPU", "moved_to_cpu", .shape = SHAPE_AREA},
                                         {"then on CPU", "on_cpu", .shape = SHAPE_AREA},
                                         {"Moved both ways", "moved_both_ways", .shape = SHAPE_AREA},
                                         {"GPU to GPU", "moved_between_gpus", .shape = SHAPE_AREA}};

static const struct {
    enum event_kind kind;
    struct key_entry entry;
} MARKS[MARK_COUNT] = {{EVENT_GPU_FAULT, {"GPU fault", "gpu_fault", .shape = SHAPE_MARKER}},
                       {EVENT_CPU_FAULT, {"CPU fault", "cpu_fault", .shape = SHAPE_MARKER}},
                       {EVENT_THRASH, {"Driver reports thrashing", "thrash", .shape = SHAPE_MARKER}},
                       {EVENT_REMOTE_MAP, {"Mapped remotely", "grey", .shape = SHAPE_MARKER}}};

static const struct key_entry *look_of(unsigned cell)
{
    if (cell & CELL_TO_GPU)
        return &CELLS[cell & CELL_TO_CPU ? 4 : 0];
    return &CELLS[cell & CELL_TO_CPU ? 2 : cell & CELL_BETWEEN_GPUS ? 5 : cell == CELL_ON_GPU ? 1 : 3];
}

void page_panels_key(const struct page_panel *panels, size_t count, struct canvas *canvas, double left)
{
    bool used[COUNT_OF(CELLS)] = {false};
    unsigned kinds = 0;
    for (const struct page_panel *panel = panels; panel < panels + count; panel++) {
        for (size_t i = 0; i < panel->patch_count; i++)
            used[look_of(panel->patches[i].cell) - CELLS] = true;
        kinds |= panel->map.kinds_marked;
    }
    struct key_entry entries[COUNT_OF(CELLS) + MARK_COUNT];
    size_t entry_count = 0;
    for (size_t i = 0; i < COUNT_OF(CELLS); i++)
        if (used[i])
            entries[entry_count++] = CELLS[i];
    for (size_t i = 0; i < MARK_COUNT; i++)
        if (kinds & KIND(MARKS[i].kind))
            entries[entry_count++] = MARKS[i].entry;
    frame_key(canvas, left, entries, entry_count);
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
    double natural = on_screen(canvas) && !canvas_is_narrow(canvas) ? 26 : 13;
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

struct page_panel page_panel_of(const struct track *track, double share)
{
    struct page_panel panel = {track, share, phases_find(track, 1, KINDS_MAPPED, KINDS_GPU_PAGING),
                               .bands = bands_find(track->run, &track->analysis->arrays, SMALL_PAGE)};
    start_at_zero(&panel.phases);
    return panel;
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

double page_panel_left(const struct page_panel *panel, const struct canvas *canvas)
{
    double width = lettering_width("+512 MiB", TEXT_MUTED);
    uint64_t zero;
    for (size_t i = 0; i < panel->bands.count; i++)
        width = fmax(width,
                     lettering_width(name_band(panel, i, !canvas_is_narrow(canvas), &zero).text, TEXT_SMALL));
    return canvas->left + LINE + fmin(width, canvas->width / 4) + 0.7;
}

void page_panel_fill(struct page_panel *panel, const struct canvas *canvas, double left)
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

void page_panel_free(struct page_panel *panel)
{
    page_grid_free(&panel->map);
    free(panel->patches);
}

struct drawing {
    const struct page_panel *panel;
    struct canvas *canvas;
    struct time_axis axis;
    struct scale scales[BAND_LIMIT];
    double left, top, bottom;
};

static struct reach address_reach(const struct drawing *drawing, size_t band, struct band addresses)
{
    uint64_t low = drawing->panel->bands.items[band].low;
    return (struct reach){drawing->scales[band], (double)(addresses.low - low),
                          (double)(addresses.high - low)};
}

static double y_of(const struct drawing *drawing, size_t band, uint64_t address)
{
    return scale_place(drawing->scales[band], (double)(address - drawing->panel->bands.items[band].low));
}

/* Its name at its foot, and offsets into it at a power of two. */
static void label_band(const struct drawing *drawing, size_t at)
{
    struct canvas *canvas = drawing->canvas;
    struct band band = drawing->panel->bands.items[at];
    uint64_t zero;
    struct label label = {drawing->left - 0.5, y_of(drawing, at, band.low) - THINNEST_BAND / 2, TEXT_SMALL,
                          ALIGN_RIGHT, .width = drawing->left - canvas->left - LINE - 0.6};
    if (!canvas_try_label(canvas, label, "%s", name_band(drawing->panel, at, true, &zero).text))
        canvas_label(canvas, label, "%s", name_band(drawing->panel, at, false, &zero).text);
    int bits = (int)ceil(log2(fmax(SMALL_PAGE, OFFSET_SPACING / -drawing->scales[at].step)));
    if (bits >= 60 || band.high - zero > INT64_MAX)
        return;
    label.style = TEXT_MUTED;
    for (uint64_t i = (zero < band.low ? (band.low - zero) >> bits : 0) + 1;
         i <= (band.high - zero - 1) >> bits; i++) {
        label.y = y_of(drawing, at, zero + (i << bits));
        if (label.y - 0.6 > y_of(drawing, at, band.high) &&
            canvas_try_label(canvas, label, "+%s", format_bytes((int64_t)(i << bits)).text))
            canvas_line(canvas, (struct box){drawing->left - TICK, label.y, drawing->left, label.y},
                        LINE_FRAME);
    }
}

/* From the highest addresses down. */
static void draw_bands(struct drawing *drawing)
{
    struct canvas *canvas = drawing->canvas;
    const struct bands *bands = &drawing->panel->bands;
    drawing->bottom = drawing->top;
    for (size_t i = bands->count; i-- > 0;) {
        double height = height_to_scale(drawing->panel, canvas, i);
        if (height < 0.8 * THINNEST_BAND)
            frame_footnote(canvas, "Small arrays are enlarged.");
        double y = drawing->bottom + fmax(height, THINNEST_BAND);
        drawing->scales[i] =
            canvas_scale(canvas, (double[]){0, band_bytes(bands, i)}, (double[]){y, drawing->bottom}, false,
                         named("bytes from %s", format_address(bands->items[i].low).text).text);
        drawing->bottom = y + (follows_gap(bands, i) ? BAND_GAP : 0);
        label_band(drawing, i);
        for (size_t phase = 0; i && phase < drawing->axis.phases.count; phase++) {
            struct box below = {drawing->axis.frames[phase].left, y, drawing->axis.frames[phase].right,
                                drawing->bottom};
            if (follows_gap(bands, i))
                canvas_fill(canvas, below, "band");
            else
                canvas_line(canvas, below, LINE_FRAME);
        }
    }
    struct label title = {canvas->left + LINE / 2, (drawing->top + drawing->bottom) / 2,
                          .align = ALIGN_CENTRE, .upright = true};
    canvas_label(canvas, title, drawing->bottom - drawing->top > 7.5 ? "Array and offset" : "Array");
}

static void add_patches(const struct drawing *drawing)
{
    const struct page_panel *panel = drawing->panel;
    canvas_comment(drawing->canvas, SHAPE_AREA, name_of_run(panel->track->run).text);
    for (const struct patch *patch = panel->patches; patch && patch < panel->patches + panel->patch_count;
         patch++) {
        canvas_add(drawing->canvas, SHAPE_AREA, time_reach(&drawing->axis, patch->phase, patch->span),
                   address_reach(drawing, patch->band, patch->addresses), look_of(patch->cell)->colour, NULL);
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
    marker.band = band_search(drawing->panel->bands.items, drawing->panel->bands.count, marker.address);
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
        canvas_add(drawing->canvas, SHAPE_MARKER,
                   time_reach(&drawing->axis, marker->phase, (struct span){marker->time, marker->time}),
                   address_reach(drawing, marker->band, (struct band){marker->address, marker->address}),
                   MARKS[mark].entry.colour, NULL);
        canvas_take(drawing->canvas,
                    (struct box){marker->x - 0.2, marker->y - 0.2, marker->x + 0.2, marker->y + 0.2});
    }
}

/* Kernels may run on where no page moves: through a cut, or after the last phase. */
static void add_kernels(const struct drawing *drawing, double base)
{
    struct canvas *canvas = drawing->canvas;
    const struct page_grid *map = &drawing->panel->map;
    const struct phases *phases = &drawing->axis.phases;
    const struct track *track = drawing->panel->track;
    struct scale scale = canvas_scale(canvas, (double[]){0, 1}, (double[]){base, base - STRIP_HEIGHT}, false,
                                      "share of the time in kernels");
    for (const struct stretch *stretch = map->kernels; stretch && stretch < map->kernels + map->kernel_count;
         stretch++) {
        struct span span = {stretch->span.start,
                            min64(stretch->span.end, phases->items[stretch->phase].span.end)};
        if (stretch->busy > 0)
            canvas_add(canvas, SHAPE_AREA, time_reach(&drawing->axis, stretch->phase, span),
                       (struct reach){scale, 0, round(1e4 * stretch->busy) / 1e4}, "kernel", NULL);
    }
    for (size_t at = 0; at + 1 < phases->count; at++)
        if (map->kernels_after[at])
            canvas_fill(canvas,
                        (struct box){drawing->axis.frames[at].right, base - STRIP_HEIGHT,
                                     drawing->axis.frames[at + 1].left, base},
                        map->kernels_after[at] <
                                (phases->items[at + 1].span.start - phases->items[at].span.end) / 2
                            ? "kernel_tint"
                            : "kernel");
    if (map->kernels_after[phases->count - 1] >= MILLISECOND)
        frame_footnote(canvas, "%s: kernels run for another %s after the last migration or fault.",
                       name_of_run(track->run).text, format_time(map->kernels_after[phases->count - 1]).text);
    struct label label = {drawing->left - 0.5, base - STRIP_HEIGHT / 2, TEXT_MUTED, .align = ALIGN_RIGHT};
    canvas_label(canvas, label, "Kernels");
    if (!track->at_kernel)
        canvas_label(canvas, (struct label){drawing->left, label.y, .style = TEXT_MUTED},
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

static void draw_phases(const struct drawing *drawing, double y)
{
    for (size_t i = 0; i < drawing->axis.phases.count; i++) {
        const struct phase *phase = &drawing->axis.phases.items[i];
        const struct phase_frame *frame = &drawing->axis.frames[i];
        canvas_outline(drawing->canvas,
                       (struct box){frame->left, drawing->top, frame->right, drawing->bottom}, LINE_FRAME);
        struct label label = {(frame->left + frame->right) / 2, y, TEXT_SMALL, ALIGN_CENTRE,
                              .width = frame->right - frame->left + 0.3};
        unsigned kinds = drawing->panel->map.kinds_in[i];
        struct formatted length = format_time(span_ns(phase->span));
        if (span_ns(phase->span) &&
            !canvas_try_label(drawing->canvas, label, "%s (%s)", phase_name(phase, kinds, false),
                              length.text) &&
            !canvas_try_label(drawing->canvas, label, "%s (%s)", phase_name(phase, kinds, true), length.text))
            canvas_try_label(drawing->canvas, label, "%s", length.text);
    }
}

/* In blank space at its height, if there is any. */
static void point_at_busiest_page(const struct drawing *drawing)
{
    const struct traffic *traffic = drawing->panel->track->analysis->traffic;
    const struct bands *bands = &drawing->panel->bands;
    size_t band = band_search(bands->items, bands->count, traffic->most_crossed);
    if (!traffic->classified || traffic->most_crossings < 3 || band == bands->count ||
        traffic->most_crossed < bands->items[band].low)
        return;
    double y = fmax(drawing->top + 0.6, y_of(drawing, band, traffic->most_crossed) - 0.6);
    for (int back = 0; drawing->canvas->right - back > drawing->left + 1; back++) {
        double x = drawing->canvas->right - back;
        if (canvas_try_label(drawing->canvas,
                             (struct label){x, y, TEXT_SMALL, ALIGN_RIGHT, .width = x - drawing->left},
                             "%s crossings →", format_count(traffic->most_crossings).text))
            return;
    }
}

void page_panel_draw(const struct page_panel *panel, struct canvas *canvas, double left)
{
    struct drawing drawing = {panel, canvas, time_axis_fit(canvas, &panel->phases, left, false), .left = left,
                              .top = canvas->y + 2 * LINE};
    draw_bands(&drawing);
    draw_phases(&drawing, canvas->y + LINE / 2);
    add_kernels(&drawing, drawing.top - 0.3);
    time_axis_bands(canvas, &drawing.axis, drawing.top, drawing.bottom);
    canvas->y = drawing.bottom;
    time_axis_draw(canvas, &drawing.axis, "Time");
    add_patches(&drawing);
    for (enum mark mark = 0; mark < MARK_COUNT; mark++)
        add_markers(&drawing, mark);
    point_at_busiest_page(&drawing);
}
