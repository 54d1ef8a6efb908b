#include "analyze/moved.h"
#include "plots/figures.h"
#include "plots/parts/bar_chart.h"
#include "plots/remarks.h"

#include <math.h>

#define SAME_WITHIN 0.01
#define KINDS_MOVING (KINDS_MIGRATION | KIND(EVENT_COPY_HTOD) | KIND(EVENT_COPY_DTOH) | KIND(EVENT_COPY_DTOD))

/* For each route, its first crossings and then the avoidable ones. */
static const struct key_entry PIECES[2 * ROUTE_COUNT] = {
    {"To GPU", "to_gpu", .shape = SHAPE_BAR},
    {"Repeat or refetch", "to_gpu_again", .shape = SHAPE_BAR},
    {"To CPU", "to_cpu", .shape = SHAPE_BAR},
    {"Repeat, eviction or copy-back", "to_cpu_again", .shape = SHAPE_BAR},
    {"Within or between GPUs", "on_gpus", .shape = SHAPE_BAR},
    {"Repeat between GPUs", "on_gpus_again", .shape = SHAPE_BAR}};

static struct name compare_bytes(const struct side *side, const struct side *baseline)
{
    double ratio = known_ratio(routes_sum(side->bytes), routes_sum(baseline->bytes));
    if (!(ratio > 0))
        return (struct name){""};
    bool same = fabs(ratio - 1) <= SAME_WITHIN;
    for (int route = ROUTE_TO_GPU; route <= ROUTE_TO_CPU; route++)
        same &= fabs((double)(side->bytes[route] - baseline->bytes[route])) <=
                SAME_WITHIN * (double)baseline->bytes[route];
    if (!same)
        return named("%s the bytes", format_ratio(ratio).text);
    int64_t pieces = side_tally(side, KINDS_MOVING & side->run->recorded).count;
    int64_t before = side_tally(baseline, KINDS_MOVING & baseline->run->recorded).count;
    if (known_ratio(pieces, before) >= 2)
        return named("same bytes, in %s pieces instead of %s", format_count(pieces).text,
                     format_count(before).text);
    return named("same bytes");
}

static bool is_doubtful(const struct lineup_bar *bar)
{
    return is_candidate(bar) && comparison_is_doubtful(bar->pair);
}

/* What makes the bar less than the whole truth, and `in_full` what it shows too. May be "". */
static struct name reading_of(const struct lineup_bar *bar, const struct moved *moved, bool in_full)
{
    const struct side *side = bar->side;
    bool avoidable = routes_sum(moved->avoidable);
    struct name first = {""};
    for (size_t i = 0; is_doubtful(bar) && !*first.text && i < bar->pair->warning_count; i++)
        if (bar->pair->warnings[i].unlike_work)
            first = named("%s, so may not be comparable", warning_remark(&bar->pair->warnings[i]));
    if (in_full && is_candidate(bar) && !*first.text && !avoidable)
        first = compare_bytes(side, &bar->pair->baseline);
    if (run_shows(side->run, KIND(EVENT_REMOTE_MAP)) && !avoidable)
        return joined(first.text, "; ", "remote access is unseen");
    if (!routes_sum(moved->bytes) && run_shows(side->run, KIND(EVENT_KERNEL)))
        return joined(first.text, "; ", "any zero-copy access is unseen");
    if (side->rank_count > 1)
        return joined(first.text, "; ", named("%zu ranks together", side->rank_count).text);
    if (moved->migrates && (in_full || moved->unchecked))
        return joined(first.text, "; ", traffic_reading(side->analysis).text);
    return first;
}

/* Each way where there is room, as "64 MiB + 128 MiB". */
static struct name amount_of(const struct moved *moved, bool each_way)
{
    int64_t total = routes_sum(moved->bytes);
    if (!each_way || total <= 0)
        return named("%s", total ? format_bytes(total).text : "none");
    struct name amount = {""};
    for (size_t i = 0; i < ROUTE_COUNT; i++)
        if (i != ROUTE_OTHER || moved->bytes[i] > 0)
            amount = joined(amount.text, " + ", moved->bytes[i] ? format_bytes(moved->bytes[i]).text : "0");
    return amount;
}

static struct name title_of(const struct lineup *lineup)
{
    const struct lineup_bar *last = &lineup->bars[lineup->count - 1];
    struct moved moved = moved_by(last->side);
    struct name reading = reading_of(last, &moved, true);
    if (lineup->count == 1U + is_candidate(last) && !moved.unchecked && *reading.text)
        return named("%s: %s", name_of_run(last->side->run).text, reading.text);
    size_t migrating = 0;
    size_t checked = 0;
    size_t wasteful = 0;
    const struct run *worst = NULL;
    double worst_share = 0;
    for (const struct lineup_bar *bar = lineup->bars; bar <= last; bar++) {
        const struct lineup_bar *first = lineup->bars;
        while (first->side->run != bar->side->run)
            first++;
        if (first < bar)
            continue;
        moved = moved_by(bar->side);
        double share = known_ratio(routes_sum(moved.avoidable), routes_sum(moved.bytes));
        migrating += moved.migrates;
        checked += moved.migrates && !moved.unchecked;
        wasteful += share > 0;
        worst = share > worst_share ? bar->side->run : worst;
        worst_share = fmax(worst_share, share);
    }
    if (worst)
        return named("Avoidable traffic shows in %zu of %zu run%s checked: up to %s of the bytes, in %s",
                     wasteful, checked, plural((int64_t)checked), format_percent(worst_share).text,
                     name_of_run(worst).text);
    if (checked)
        return named("No page crosses twice the same way in the %s%s",
                     checked == 1 ? "run" : named("%zu runs", checked).text,
                     checked < migrating ? " that can be checked" : " with migrations");
    return named("Bytes moved to the GPU and back");
}

static void fill_bar(struct bar_chart *chart, size_t at, const struct moved *moved, bool roomy)
{
    const struct lineup_bar *bar = &chart->lineup.bars[at];
    struct bar_value *value = &chart->panels->values[at];
    for (size_t i = 0; i < ROUTE_COUNT && known(routes_sum(moved->bytes)); i++) {
        bar_add_piece(value, (double)(max64(0, moved->bytes[i]) - moved->avoidable[i]), PIECES[2 * i].colour);
        bar_add_piece(value, (double)moved->avoidable[i], PIECES[2 * i + 1].colour);
    }
    value->text = amount_of(moved, roomy);
    value->remark = reading_of(bar, moved, roomy);
    if (is_doubtful(bar))
        bar_chart_mark(chart, value, "*", "It may not have done the same work as its baseline.");
    if (moved->without_copies)
        bar_chart_mark(chart, value, " §", "Migrations only: the sizes of copies are not recorded.");
}

bool figure_breakdown(struct figure *figure, const struct figure_style *style, const struct study *study,
                      const struct analysis *const *runs, size_t count, struct error *error)
{
    struct bar_chart chart = {.lineup = lineup_of(study, runs, count, LINEUP_BASELINES)};
    bar_chart_add_panel(&chart, "Data moved", QUANTITY_BYTES);
    bool any_known = false;
    bool hatched = false;
    for (size_t i = 0; i < chart.lineup.count; i++) {
        struct moved moved = moved_by(chart.lineup.bars[i].side);
        fill_bar(&chart, i, &moved, style_is_roomy(style));
        any_known |= known(routes_sum(moved.bytes));
        hatched |= known(routes_sum(moved.bytes)) && routes_sum(moved.avoidable);
    }
    bar_chart_key(&chart, PIECES, COUNT_OF(PIECES));
    text_addf(&chart.guide, "Bytes copied and migrated.%s",
              hatched ? " Hatched bytes are candidates for removal, not proven waste." : "");
    bool drawn = false;
    if (chart.key_count) {
        chart.title = title_of(&chart.lineup);
        drawn = bar_chart_compose(figure, style, &chart, error);
    } else if (any_known) {
        error_record(error, 0,
                     "no recorded bytes were copied or migrated, so there is nothing to break down");
    } else {
        error_record(error, 0,
                     "the bytes moved are not recorded; collect a trace, with `nvprof "
                     "--print-gpu-trace`, `nsys profile` or `umscope record`");
    }
    bar_chart_free(&chart);
    return drawn;
}
