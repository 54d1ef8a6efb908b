#include "plots/figures.h"
#include "plots/parts/naming.h"
#include "plots/parts/ratio_scale.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define AXIS_WIDTH 260.0
#define TALL_AXIS 300.0 /* beyond this it is labelled at the top too */
#define VALUE_WIDTH 62.0
#define REMARK_WIDTH 150.0
#define PARTS_RIGHT (PAGE_RIGHT - 70)

enum slice {
    SLICE_KERNEL,
    SLICE_GPU_FAULT,
    SLICE_TO_GPU,
    SLICE_TO_CPU,
    SLICE_OTHER,
    SLICE_GAP,
    SLICE_COUNT
};

static const struct key_entry SLICES[SLICE_COUNT] = {
    {"Kernel", "kernel", SWATCH_SOLID},       {"GPU faults", "gpu_fault", SWATCH_SOLID},
    {"To GPU", "to_gpu", SWATCH_SOLID},       {"To CPU", "to_cpu", SWATCH_SOLID},
    {"Other moves", "on_gpus", SWATCH_SOLID}, {"GPU idle", "gap", SWATCH_SOLID}};

struct slowdown {
    struct canvas canvas;
    struct pair_blocks blocks;
    struct ratio_scale scale;
    double label_width;
    double axis_left, remark_left, parts_left;
    bool names_candidates; /* beside the ratios, since some baseline has several */
    struct numbers row_ys, bar_ys, bar_scales;
    struct text ratios, whiskers, parts;
    bool slice_used[SLICE_COUNT];
    bool faults_missing, moves_missing;
};

static void draw_ratio(struct slowdown *figure, double y, double ratio, const char *group, const char *title)
{
    struct canvas *canvas = &figure->canvas;
    canvas_label(
        canvas,
        (struct label){figure->remark_left - 8, y, TEXT_STRONG, ALIGN_RIGHT, .width = VALUE_WIDTH + 10}, "%s",
        format_ratio(ratio).text);
    text_addf(&figure->ratios, "%zu %.6g %s", numbers_add(&figure->row_ys, y), ratio,
              series_colour(pair_blocks_group(&figure->blocks, group)).text);
    row_end(&figure->ratios, "%s", title);
}

/* Remarks come gravest first, so where there is no room the last are dropped, visibly. */
static void draw_remark(struct slowdown *figure, double y, char *remark, bool two_lines)
{
    struct label label = {figure->remark_left, y, TEXT_MUTED, .width = REMARK_WIDTH};
    char *rest = strstr(remark, "; ");
    if (rest && lettering_width(remark, TEXT_MUTED) > REMARK_WIDTH) {
        *rest = '\0';
        label.y += two_lines ? 8 : 0;
        if (two_lines)
            canvas_label(&figure->canvas, label, "%s", rest + 2);
        label.y -= two_lines ? 16 : 0;
        canvas_label(&figure->canvas, label, two_lines ? "%s;" : "%s; …", remark);
    } else {
        canvas_label(&figure->canvas, label, "%s", remark);
    }
}

static void name_candidate(struct slowdown *figure, double y, const char *variant)
{
    if (figure->names_candidates && variant)
        canvas_label(
            &figure->canvas,
            (struct label){figure->axis_left - 4, y, TEXT_SMALL, ALIGN_RIGHT, .width = figure->label_width},
            "%s", variant);
}

static void draw_pair(struct slowdown *figure, const struct comparison *pair, double y, bool alone)
{
    name_candidate(figure, y, pair->candidate.variant);
    if (!ratio_drawable(pair->slowdown)) {
        char *why = pair->obstacle ? comparison_obstacle(pair) : string_copy("no active time");
        const char *advice = strstr(why, ". ");
        canvas_label(&figure->canvas,
                     (struct label){figure->remark_left - VALUE_WIDTH, y, TEXT_MUTED,
                                    .width = pair->obstacle ? 0 : REMARK_WIDTH},
                     "%.*s", (int)(advice ? (size_t)(advice - why) : strlen(why)), why);
        free(why);
        return;
    }
    draw_ratio(figure, y, pair->slowdown, pair->group, pair->title);
    if (ratio_drawable(pair->low) && ratio_drawable(pair->high))
        text_addf(&figure->whiskers, "%zu %.6g %.6g\n", figure->row_ys.count, pair->low, pair->high);
    char *remark = comparison_remark(pair);
    draw_remark(figure, y, remark, alone);
    free(remark);
}

static void draw_side(struct slowdown *figure, const struct comparison *pair, const struct side *side,
                      double y, int64_t longest)
{
    const struct active_time *time = &side->time;
    const int64_t slices[SLICE_COUNT] = {time->parts[PART_KERNEL],
                                         time->parts[PART_GPU_FAULT],
                                         time->migration[ROUTE_TO_GPU] + time->copy[ROUTE_TO_GPU],
                                         time->migration[ROUTE_TO_CPU] + time->copy[ROUTE_TO_CPU],
                                         time->migration[ROUTE_OTHER] + time->copy[ROUTE_OTHER],
                                         time->parts[PART_GAP]};
    double px_per_ns = (PARTS_RIGHT - figure->parts_left) / (double)max64(1, longest);
    size_t bar = numbers_add(&figure->bar_ys, y);
    numbers_add(&figure->bar_scales, px_per_ns * MILLISECOND);
    int64_t from = 0;
    for (size_t i = 0; i < SLICE_COUNT; from += slices[i++]) {
        if (!slices[i])
            continue;
        figure->slice_used[i] = true;
        text_addf(&figure->parts, "%zu %s %s %s", bar, SLICES[i].colour, in_ms(from).text,
                  in_ms(from + slices[i]).text);
        row_end(&figure->parts, "%s: %s", name_of_text(pair->name).text, side->variant);
    }
    bool moves_missing = !side->part_recorded[PART_MIGRATION] || !side->part_recorded[PART_COPY];
    bool faults_missing = !moves_missing && !side->part_recorded[PART_GPU_FAULT];
    figure->moves_missing |= moves_missing;
    figure->faults_missing |= faults_missing;
    canvas_label(
        &figure->canvas,
        (struct label){figure->parts_left - 6, y, TEXT_MUTED, ALIGN_RIGHT, .width = figure->label_width},
        "%s", side->variant);
    canvas_label(
        &figure->canvas,
        (struct label){figure->parts_left + (double)time->total * px_per_ns + 6, y, .style = TEXT_SMALL},
        "%s%s%s", format_time(time->total).text, faults_missing ? " ‡" : "", moves_missing ? " §" : "");
}

static int64_t longest_in(const struct pair_block *blocks, size_t count)
{
    int64_t longest = 0;
    for (const struct pair_block *block = blocks; block && block < blocks + count; block++)
        for (size_t i = 0; i < block->count; i++)
            longest = max64(
                longest, max64(block->pairs[i]->baseline.time.total, block->pairs[i]->candidate.time.total));
    return longest;
}

static void draw_block(struct slowdown *figure, const struct pair_block *block, int64_t longest)
{
    struct canvas *canvas = &figure->canvas;
    const struct comparison *first = block->pairs[0];
    double top = canvas->y;
    name_program(canvas, NAME_WIDTH, block->starts_program ? first->name : NULL, first->group,
                 first->baseline.run->synthetic ? first->baseline.run : first->candidate.run);
    if (first->basis != BASIS_NONE)
        draw_side(figure, first, &first->baseline, top + BAR_PITCH / 2, longest);
    for (size_t i = 0; i < block->count; i++) {
        double y = top + BAR_PITCH * ((double)i + 1.5);
        draw_pair(figure, block->pairs[i], block->count == 1 ? top + BAR_PITCH : y, block->count == 1);
        if (first->basis != BASIS_NONE)
            draw_side(figure, block->pairs[i], &block->pairs[i]->candidate, y, longest);
    }
    canvas->y += BAR_PITCH * (double)(block->count + 1);
}

static void draw_programs(struct slowdown *figure)
{
    static const char *const SECTIONS[] = {[BASIS_NONE] = "Not comparable",
                                           [BASIS_TRACE] = "Traces",
                                           [BASIS_SUMMARY] = "Summaries †",
                                           [BASIS_RANGE] = "Timed ranges"};
    const struct pair_blocks *blocks = &figure->blocks;
    for (size_t first = 0, count; first < blocks->count; first += count) {
        enum basis basis = blocks->items[first].pairs[0]->basis;
        if (!first || basis != blocks->items[first - 1].pairs[0]->basis)
            name_section(&figure->canvas, SECTIONS[basis]);
        count = pair_blocks_in_program(blocks, first);
        for (size_t i = 0; i < count; i++) {
            draw_block(figure, &blocks->items[first + i], longest_in(blocks->items + first, count));
            figure->canvas.y += 7;
        }
        figure->canvas.y += 6;
    }
}

static void draw_means(struct slowdown *figure, const struct study *study)
{
    struct canvas *canvas = &figure->canvas;
    if (!study->mean_count || figure->blocks.left_out)
        return;
    name_section(canvas, "Geometric means");
    for (const struct geometric_mean *mean = study->means; mean && mean < study->means + study->mean_count;
         mean++) {
        if (!ratio_drawable(mean->slowdown))
            continue;
        double y = canvas->y + BAR_PITCH / 2;
        bool named_here = mean->variant && !figure->names_candidates;
        canvas_label(canvas, (struct label){PAGE_LEFT, y, TEXT_SMALL, .width = NAME_WIDTH}, "%s%s%s",
                     mean->group ? mean->group : "", mean->group && named_here ? ", " : "",
                     named_here ? mean->variant : "");
        name_candidate(figure, y, mean->variant);
        draw_ratio(figure, y, mean->slowdown, mean->group, "geometric mean");
        canvas_label(canvas, (struct label){figure->remark_left, y, .style = TEXT_MUTED},
                     "of %zu pairs%s%s%s", mean->pair_count,
                     mean->doubtful_count ? named("; %zu may not be comparable", mean->doubtful_count).text
                                          : "",
                     mean->mixed_bases ? "; not all timed alike" : "",
                     mean->synthetic ? "; includes synthetic data" : "");
        canvas->y += BAR_PITCH;
    }
    canvas->y += 6;
}

static void draw_axis(struct slowdown *figure, double top)
{
    struct canvas *canvas = &figure->canvas;
    canvas_section(canvas, "The axis of ratios");
    for (size_t i = 0; i < figure->scale.tick_count; i++) {
        double x = ratio_position(&figure->scale, figure->scale.ticks[i]);
        canvas_line(canvas, (struct box){x, top, x, canvas->y}, i ? LINE_GRID : LINE_AXIS);
        canvas_try_label(canvas, (struct label){x, canvas->y + 11, .align = ALIGN_CENTRE}, "%g×",
                         figure->scale.ticks[i]);
        if (canvas->y - top > TALL_AXIS)
            canvas_try_label(canvas, (struct label){x, top - 9, TEXT_MUTED, .align = ALIGN_CENTRE}, "%g×",
                             figure->scale.ticks[i]);
    }
    canvas->y += 20;
    struct label label = {figure->scale.one - 8, canvas->y + 12, TEXT_ASIDE, .align = ALIGN_RIGHT};
    canvas_label(canvas, label, "← faster");
    label = (struct label){figure->scale.one + 8, label.y, .style = TEXT_ASIDE};
    canvas_label(canvas, label, "slower → (log scale)");
}

static void draw_key(struct slowdown *figure)
{
    struct key_entry entries[SLICE_COUNT];
    size_t count = 0;
    double width = -18;
    for (size_t i = 0; i < SLICE_COUNT; i++)
        if (figure->slice_used[i]) {
            entries[count++] = SLICES[i];
            width += lettering_width(SLICES[i].text, TEXT_BODY) + 45;
        }
    double left = fmin(figure->parts_left, floor(PAGE_RIGHT - width));
    if (left < figure->scale.one + 160)
        figure->canvas.y += 24;
    frame_key(&figure->canvas, left, entries, count);
}

static void lay_out(struct slowdown *figure)
{
    figure->names_candidates = !pair_blocks_have_one_variant(&figure->blocks);
    figure->label_width =
        fmin(pair_blocks_label_width(&figure->blocks), figure->names_candidates ? 110 : PAGE_WIDTH);
    figure->axis_left = PAGE_LEFT + NAME_WIDTH + 10 + (figure->names_candidates ? figure->label_width : 0);
    figure->remark_left = figure->axis_left + AXIS_WIDTH + VALUE_WIDTH + 8;
    figure->parts_left = figure->remark_left + REMARK_WIDTH + figure->label_width + 12;
    figure->scale = ratio_scale_fit(&figure->blocks, figure->axis_left, figure->axis_left + AXIS_WIDTH);
}

static void define_scales(struct slowdown *figure)
{
    struct canvas *canvas = &figure->canvas;
    canvas_section(canvas, "Scales");
    canvas_variable(canvas, "one", figure->scale.one, "where 1× is on the page");
    canvas_variable(canvas, "doubling", figure->scale.px_per_doubling, "pixels from there to 2×");
    canvas_array(canvas, "row_y", &figure->row_ys, "The middle of each ratio's bar.");
    canvas_variable(canvas, "parts_x", figure->parts_left, "where the bars of time start");
    canvas_array(canvas, "bar_y", &figure->bar_ys, "The middle of each bar of time,");
    canvas_array(canvas, "bar_scale", &figure->bar_scales, "and its pixels per millisecond.");
    canvas_table(canvas, "ratios", "row, candidate's time ÷ baseline's, colour", &figure->ratios);
    canvas_table(canvas, "whiskers", "row, low, high", &figure->whiskers);
    canvas_table(canvas, "parts", "bar, part, from (ms), to (ms)", &figure->parts);
}

bool figure_slowdown(struct figure *figure, const struct study *study, struct error *error)
{
    static const char DRAWING[] = {
#include "plots/slowdown.gp.inc"
    };
    if (!ratios_available(study, error))
        return false;
    struct slowdown slowdown = {.blocks = pair_blocks_of(study, true)};
    struct canvas *canvas = &slowdown.canvas;
    lay_out(&slowdown);
    ratios_open_frame(canvas, &slowdown.blocks);
    canvas_label(canvas, (struct label){slowdown.axis_left, canvas->y + 12, .style = TEXT_STRONG},
                 "How much: candidate ÷ baseline");
    canvas_label(canvas, (struct label){fmin(slowdown.parts_left, 830), canvas->y + 12, .style = TEXT_STRONG},
                 slowdown.blocks.count > 1 ? "Why: parts of the time (a scale for each program)"
                                           : "Why: parts of the time");
    double top = (canvas->y += 20) + 23;
    draw_programs(&slowdown);
    draw_means(&slowdown, study);
    draw_axis(&slowdown, top);
    draw_key(&slowdown);
    if (slowdown.faults_missing)
        frame_footnote(canvas, "‡ GPU faults were not recorded: their time is inside Kernel.");
    if (slowdown.moves_missing)
        frame_footnote(
            canvas,
            "§ Migrations or copies were not recorded: their time is missing, or inside the other parts.");
    define_scales(&slowdown);
    frame_close(canvas, DRAWING, figure);
    pair_blocks_free(&slowdown.blocks);
    return true;
}
