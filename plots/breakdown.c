#include "analyze/comparison/side.h"
#include "plots/figures.h"
#include "plots/parts/byte_bars.h"
#include "plots/parts/naming.h"
#include "plots/parts/pair_blocks.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define READING_WIDTH 300.0
#define COLUMN_WIDTH 82.0

enum {
    SINGLE_LIMIT = 60
};

static const char *const COLOURS[ROUTE_COUNT] = {"to_gpu", "to_cpu", "on_gpus"};

struct row {
    const char *program, *variant;
    const struct run *run;
    struct byte_bar bar;
};

struct breakdown {
    struct canvas canvas;
    struct pair_blocks blocks;
    /* Each block's baseline and candidates, and then the single runs. */
    struct row *rows;
    size_t row_count, single_count;
    struct roll left_out;
    bool moves[ROUTE_COUNT], hatches[ROUTE_COUNT]; /* in any row */
    bool any_moved, any_hatched;
    size_t columns;
    double label_width, bars_left, bars_right;
    struct numbers bar_ys, bar_scales;
    struct text plain_rows, avoidable_rows;
};

static void add_row(struct breakdown *figure, const char *program, const char *variant,
                    const struct side *side, const struct comparison *pair)
{
    struct row *row = &figure->rows[figure->row_count++];
    *row = (struct row){program, variant, side->run, byte_bar_of(side, pair)};
    for (size_t i = 0; i < ROUTE_COUNT && known(byte_bar_total(row->bar.bytes)); i++) {
        figure->any_moved |= figure->moves[i] |= row->bar.bytes[i] > 0;
        figure->any_hatched |= figure->hatches[i] |= row->bar.avoidable[i] > 0;
    }
}

static bool is_paired(const struct study *study, const struct run *run)
{
    for (size_t i = 0; study && i < study->pair_count * 2; i++) {
        const struct side *side = i % 2 ? &study->pairs[i / 2].candidate : &study->pairs[i / 2].baseline;
        for (size_t j = 0; j < side->run_count; j++)
            if (side->runs[j]->run == run)
                return true;
    }
    return false;
}

static void gather_rows(struct breakdown *figure, const struct study *study,
                        const struct analysis *const *runs, size_t count)
{
    figure->rows = memory_zeroed(2 * figure->blocks.pair_count + SINGLE_LIMIT, sizeof *figure->rows);
    for (const struct pair_block *block = figure->blocks.items;
         block && block < figure->blocks.items + figure->blocks.count; block++) {
        const struct comparison *const *pairs = block->pairs;
        add_row(figure, pairs[0]->name, pairs[0]->baseline.variant, &pairs[0]->baseline, NULL);
        for (size_t i = 0; i < block->count; i++)
            add_row(figure, pairs[i]->name, pairs[i]->candidate.variant, &pairs[i]->candidate, pairs[i]);
    }
    for (size_t i = 0; i < count; i++) {
        const struct run *run = runs[i]->run;
        if (is_paired(study, run))
            continue;
        if (figure->single_count == SINGLE_LIMIT) {
            roll_add(&figure->left_out, run);
            continue;
        }
        struct side side = side_begin(&(struct run_set){"", &(const struct analysis *){runs[i]}, 1, NULL});
        add_row(figure, run_title(run), "", &side, NULL);
        side_free(&side);
        figure->single_count++;
        caveats_add(&figure->blocks.caveats, run);
    }
}

static char *title_of(const struct breakdown *figure)
{
    size_t migrating = 0;
    size_t checked = 0;
    size_t wasteful = 0;
    const struct row *worst = NULL;
    double worst_share = 0;
    for (const struct row *row = figure->rows; row < figure->rows + figure->row_count; row++) {
        const struct row *first = figure->rows;
        while (first->run != row->run)
            first++;
        if (first < row)
            continue;
        double share = known_ratio(byte_bar_total(row->bar.avoidable), byte_bar_total(row->bar.bytes));
        migrating += row->bar.migrates;
        checked += row->bar.migrates && !row->bar.unchecked;
        wasteful += share > 0;
        worst = share > worst_share ? row : worst;
        worst_share = fmax(worst_share, share);
    }
    const struct row *last = &figure->rows[figure->row_count - 1];
    if (figure->row_count == 1 + (figure->blocks.count == 1) && *last->bar.reading && !last->bar.unchecked)
        return string_format("%s: %s", name_of_run(last->run).text, last->bar.reading);
    if (worst)
        return string_format(
            "Avoidable traffic shows in %zu of %zu run%s checked: up to %s of the bytes, in %s", wasteful,
            checked, plural((int64_t)checked), format_percent(worst_share).text,
            name_of_run(worst->run).text);
    if (checked)
        return string_format("No page crosses twice the same way in the %s%s",
                             checked == 1 ? "run" : named("%zu runs", checked).text,
                             checked < migrating ? " that can be checked" : " with migrations");
    return string_copy("Bytes moved to the GPU and back");
}

static void draw_key(struct breakdown *figure)
{
    static const char *const PLAIN[ROUTE_COUNT] = {"To GPU", "To CPU", "Within or between GPUs"};
    static const char *const AVOIDABLE[ROUTE_COUNT] = {"Repeat or refetch", "Repeat, eviction or copy-back",
                                                       "Repeat"};
    struct key_entry entries[2 * ROUTE_COUNT];
    size_t count = 0;
    for (size_t i = 0; i < ROUTE_COUNT; i++) {
        if (figure->moves[i])
            entries[count++] = (struct key_entry){PLAIN[i], COLOURS[i], SWATCH_SOLID};
        if (figure->hatches[i])
            entries[count++] = (struct key_entry){AVOIDABLE[i], COLOURS[i], SWATCH_UNDER_HATCHING};
    }
    frame_key(&figure->canvas, figure->bars_left, entries, count);
}

static void add_piece(struct text *rows, const struct row *row, size_t bar, size_t route, int64_t from,
                      int64_t to)
{
    if (from >= to)
        return;
    text_addf(rows, "%zu %s %" PRId64 " %" PRId64, bar, COLOURS[route], from, to);
    row_end(rows, "%s%s%s", name_of_text(row->program).text, *row->variant ? ": " : "", row->variant);
}

static void draw_bar(struct breakdown *figure, const struct row *row, double y, int64_t largest)
{
    int64_t total = byte_bar_total(row->bar.bytes);
    if (total <= 0) {
        const char *why = run_has(row->run, DETAIL_TIMELINE) ? "" : ": this summary lacks some sizes";
        canvas_label(&figure->canvas,
                     (struct label){figure->bars_left + 6, y, TEXT_MUTED,
                                    .width = figure->bars_right - figure->bars_left},
                     "%s%s", known(total) ? "no copies or migrations" : NOT_RECORDED,
                     known(total) ? "" : why);
        return;
    }
    size_t bar = numbers_add(&figure->bar_ys, y);
    numbers_add(&figure->bar_scales, (figure->bars_right - figure->bars_left) / (double)largest);
    int64_t from = 0;
    for (size_t i = 0; i < ROUTE_COUNT; i++) {
        int64_t to = from + max64(0, row->bar.bytes[i]);
        add_piece(&figure->plain_rows, row, bar, i, from, to - row->bar.avoidable[i]);
        add_piece(&figure->avoidable_rows, row, bar, i, max64(from, to - row->bar.avoidable[i]), to);
        from = to;
    }
}

static double column_right(const struct breakdown *figure, size_t column)
{
    return figure->bars_right + 6 + COLUMN_WIDTH * (double)(column + 1);
}

/* Clauses come in order of importance, so those that do not fit are dropped from the end. */
static void draw_reading(struct canvas *canvas, const char *reading, double y)
{
    char *text = string_copy(reading);
    for (char *last; lettering_width(text, TEXT_SMALL) > READING_WIDTH && (last = strrchr(text, ';'));)
        *last = '\0';

    canvas_label(canvas, (struct label){PAGE_RIGHT - READING_WIDTH, y, .style = TEXT_SMALL}, "%s",
                 capitalise(text));
    free(text);
}

static void draw_row(struct breakdown *figure, const struct row *row, double y, int64_t largest)
{
    struct canvas *canvas = &figure->canvas;
    canvas_label(
        canvas,
        (struct label){figure->bars_left - 6, y, TEXT_MUTED, ALIGN_RIGHT, .width = figure->label_width}, "%s",
        row->variant);
    draw_bar(figure, row, y, largest);
    for (size_t i = 0; i < figure->columns; i++) {
        int64_t bytes = row->bar.bytes[i];
        canvas_label(canvas,
                     (struct label){column_right(figure, i), y, known(bytes) ? TEXT_BODY : TEXT_MUTED,
                                    ALIGN_RIGHT, .width = COLUMN_WIDTH - 5},
                     "%s", bytes ? format_bytes(bytes).text : "0");
    }
    draw_reading(canvas, row->bar.reading, y);
}

static void start_section(struct breakdown *figure, const char *heading)
{
    static const char *const COLUMNS[ROUTE_COUNT] = {"To GPU", "To CPU", "On GPUs"};
    struct canvas *canvas = &figure->canvas;
    double y = canvas->y + 12;
    name_section(canvas, heading);
    for (size_t i = 0; i < ROUTE_COUNT && i < figure->columns; i++)
        canvas_label(canvas, (struct label){column_right(figure, i), y, TEXT_SECTION, .align = ALIGN_RIGHT},
                     "%s", COLUMNS[i]);
    canvas_label(canvas, (struct label){PAGE_RIGHT - READING_WIDTH, y, .style = TEXT_SECTION}, "Reading");
}

/* Returns the row after the program's last. */
static const struct row *draw_program(struct breakdown *figure, const struct pair_block *blocks, size_t count,
                                      const struct row *row)
{
    struct canvas *canvas = &figure->canvas;
    int64_t largest = 0;
    const struct row *ahead = row;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j <= blocks[i].count; j++)
            largest = max64(largest, byte_bar_total((ahead++)->bar.bytes));
    for (const struct pair_block *block = blocks; block && block < blocks + count; block++) {
        name_program(canvas, NAME_WIDTH, block->starts_program ? row->program : NULL, block->pairs[0]->group,
                     row->run->synthetic ? row->run : row[1].run);
        for (size_t j = 0; j <= block->count; j++) {
            draw_row(figure, row++, canvas->y + BAR_PITCH / 2, largest);
            canvas->y += BAR_PITCH;
        }
        canvas->y += 7;
    }
    canvas->y += 7;
    return row;
}

static void draw_rows(struct breakdown *figure)
{
    struct canvas *canvas = &figure->canvas;
    const struct row *row = figure->rows;
    if (figure->blocks.count)
        start_section(figure, "Pairs");
    for (size_t first = 0, count; first < figure->blocks.count; first += count) {
        count = pair_blocks_in_program(&figure->blocks, first);
        row = draw_program(figure, figure->blocks.items + first, count, row);
    }
    if (figure->single_count)
        start_section(figure, "Single runs");
    for (; row < figure->rows + figure->row_count; row++) {
        name_program(canvas, NAME_WIDTH + figure->label_width, row->program, NULL, row->run);
        draw_row(figure, row, canvas->y + BAR_PITCH, byte_bar_total(row->bar.bytes));
        canvas->y += 2 * BAR_PITCH + 2;
    }
}

static void draw(struct breakdown *breakdown, struct figure *figure)
{
    static const char DRAWING[] = {
#include "plots/breakdown.gp.inc"
    };
    struct canvas *canvas = &breakdown->canvas;
    breakdown->columns = breakdown->moves[ROUTE_OTHER] ? ROUTE_COUNT : ROUTE_OTHER;
    breakdown->label_width =
        fmax(pair_blocks_label_width(&breakdown->blocks), breakdown->single_count ? 60 : 0);
    breakdown->bars_left = PAGE_LEFT + NAME_WIDTH + breakdown->label_width + 12;
    breakdown->bars_right = PAGE_RIGHT - READING_WIDTH - 24 - COLUMN_WIDTH * (double)breakdown->columns;

    char *title = title_of(breakdown);
    frame_open(
        canvas, &breakdown->blocks.caveats, title,
        named("Bytes copied and migrated.%s%s",
              breakdown->any_hatched ? " Hatched bytes are candidates for removal, not proven waste." : "",
              breakdown->blocks.count + breakdown->single_count > 1 ? " Each program has its own scale." : "")
            .text);
    free(title);
    draw_key(breakdown);
    draw_rows(breakdown);

    canvas_section(canvas, "Scales");
    canvas_variable(canvas, "bars_x", breakdown->bars_left, "where the bars start");
    canvas_array(canvas, "bar_y", &breakdown->bar_ys, "The middle of each bar,");
    canvas_array(canvas, "bar_scale", &breakdown->bar_scales, "and its pixels per byte.");
    canvas_table(canvas, "plain", "bar, direction, from (bytes), to (bytes)", &breakdown->plain_rows);
    canvas_table(canvas, "avoidable", "bar, direction, from (bytes), to (bytes)", &breakdown->avoidable_rows);
    pair_blocks_footnote(canvas, &breakdown->blocks);
    roll_footnote(canvas, &breakdown->left_out, "Left out for want of room");
    frame_close(canvas, DRAWING, figure);
}

bool figure_breakdown(struct figure *figure, const struct study *study, const struct analysis *const *runs,
                      size_t count, struct error *error)
{
    struct breakdown breakdown = {.blocks = pair_blocks_of(study, false)};
    gather_rows(&breakdown, study, runs, count);
    bool any_known = false;
    for (size_t i = 0; i < breakdown.row_count; i++)
        any_known |= known(byte_bar_total(breakdown.rows[i].bar.bytes));
    if (breakdown.any_moved)
        draw(&breakdown, figure);
    else if (any_known)
        error_record(error, 0,
                     "no recorded bytes were copied or migrated, so there is nothing to break down");
    else
        error_record(error, 0,
                     "the bytes moved are not recorded; collect a trace, with `nvprof --print-gpu-trace`, "
                     "`nsys profile` or `umscope record`");
    for (size_t i = 0; i < breakdown.row_count; i++)
        free(breakdown.rows[i].bar.reading);
    free(breakdown.rows);
    pair_blocks_free(&breakdown.blocks);
    return breakdown.any_moved;
}
