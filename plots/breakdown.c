#include "plots/figures.h"
#include "plots/parts/bar_chart.h"
#include "plots/parts/traffic_reading.h"
#include "plots/remarks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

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

/* A side's bytes, over its ranks. */
struct moved {
    int64_t bytes[ROUTE_COUNT];     /* may be UNKNOWN */
    int64_t avoidable[ROUTE_COUNT]; /* part of those; 0 where it cannot be told */
    bool migrates, unchecked;       /* the latter if its migrations cannot be classified */
    bool without_copies;            /* whose sizes are not recorded */
};

static int64_t total_of(const int64_t bytes[ROUTE_COUNT])
{
    return known_sum(known_sum(bytes[ROUTE_TO_GPU], bytes[ROUTE_TO_CPU]), max64(0, bytes[ROUTE_OTHER]));
}

static struct moved moved_by(const struct side *side)
{
    struct moved moved = {.bytes = {side->bytes[0], side->bytes[1], side->bytes[2]}};
    for (size_t i = 0; i < side->rank_count; i++) {
        const struct traffic *traffic = side->ranks[i]->traffic;
        if (!run_shows(side->ranks[i]->run, KINDS_MIGRATION))
            continue;
        moved.migrates = true;
        moved.unchecked |= !traffic->classified;
        for (int route = 0; route < ROUTE_COUNT && traffic->classified; route++)
            moved.avoidable[route] += max64(0, traffic_avoidable_bytes(traffic, (enum direction)route));
    }
    int64_t migrated[ROUTE_COUNT];
    for (unsigned route = 0; route < ROUTE_COUNT; route++)
        migrated[route] = side_tally(side, KIND(EVENT_UM_HTOD + route)).bytes;
    moved.without_copies =
        run_shows(side->run, KINDS_UM) && !known(total_of(moved.bytes)) && known(total_of(migrated));
    if (moved.without_copies)
        memcpy(moved.bytes, migrated, sizeof migrated);
    return moved;
}

static void compare_bytes(struct text *reading, const struct side *side, const struct side *baseline)
{
    double ratio = known_ratio(total_of(side->bytes), total_of(baseline->bytes));
    if (!(ratio > 0))
        return;
    bool same = fabs(ratio - 1) <= SAME_WITHIN;
    for (int route = ROUTE_TO_GPU; route <= ROUTE_TO_CPU; route++)
        same &= fabs((double)(side->bytes[route] - baseline->bytes[route])) <=
                SAME_WITHIN * (double)baseline->bytes[route];
    text_addf(reading, same ? "same bytes" : "%s the bytes", format_ratio(ratio).text);
    int64_t pieces = side_tally(side, KINDS_MOVING & side->run->recorded).count;
    int64_t before = side_tally(baseline, KINDS_MOVING & baseline->run->recorded).count;
    if (same && known_ratio(pieces, before) >= 2)
        text_addf(reading, ", in %s pieces instead of %s", format_count(pieces).text,
                  format_count(before).text);
}

static bool is_doubtful(const struct lineup_bar *bar)
{
    return is_candidate(bar) && comparison_is_doubtful(bar->pair);
}

/* What makes the bar less than the whole truth, and `in_full` what it shows too. NULL for nothing. */
static char *reading_of(const struct lineup_bar *bar, const struct moved *moved, bool in_full)
{
    const struct side *side = bar->side;
    bool avoidable = total_of(moved->avoidable);
    struct text reading = {0};
    for (size_t i = 0; is_doubtful(bar) && !reading.length && i < bar->pair->warning_count; i++)
        if (bar->pair->warnings[i].unlike_work)
            text_addf(&reading, "%s, so may not be comparable", warning_remark(&bar->pair->warnings[i]));
    if (in_full && is_candidate(bar) && !reading.length && !avoidable)
        compare_bytes(&reading, side, &bar->pair->baseline);
    if (run_shows(side->run, KIND(EVENT_REMOTE_MAP)) && !avoidable)
        text_join(&reading, "; ", "remote access is unseen");
    else if (!total_of(moved->bytes) && run_shows(side->run, KIND(EVENT_KERNEL)))
        text_join(&reading, "; ", "any zero-copy access is unseen");
    else if (side->rank_count > 1)
        text_join(&reading, "; ", named("%zu ranks together", side->rank_count).text);
    else if (moved->migrates && (in_full || moved->unchecked))
        text_join(&reading, "; ", traffic_reading(side->analysis).text);
    return reading.length ? text_take(&reading) : NULL;
}

/* Each way where there is room, as "64 MiB + 128 MiB". */
static char *amount_of(const struct lineup_bar *bar, const struct moved *moved, bool each_way)
{
    struct text amount = {0};
    int64_t total = total_of(moved->bytes);
    for (size_t i = 0; i < ROUTE_COUNT && each_way && total > 0; i++)
        if (i != ROUTE_OTHER || moved->bytes[i] > 0)
            text_join(&amount, " + ", moved->bytes[i] ? format_bytes(moved->bytes[i]).text : "0");
    text_addf(&amount, "%s%s%s",
              amount.length ? ""
              : total       ? format_bytes(total).text
                            : "none",
              is_doubtful(bar) ? "*" : "", moved->without_copies ? " §" : "");
    return text_take(&amount);
}

static char *title_of(const struct lineup *lineup)
{
    size_t migrating = 0;
    size_t checked = 0;
    size_t wasteful = 0;
    const struct run *worst = NULL;
    double worst_share = 0;
    for (const struct lineup_bar *bar = lineup->bars; bar < lineup->bars + lineup->count; bar++) {
        const struct lineup_bar *first = lineup->bars;
        while (first->side->run != bar->side->run)
            first++;
        if (first < bar)
            continue;
        struct moved moved = moved_by(bar->side);
        double share = known_ratio(total_of(moved.avoidable), total_of(moved.bytes));
        migrating += moved.migrates;
        checked += moved.migrates && !moved.unchecked;
        wasteful += share > 0;
        worst = share > worst_share ? bar->side->run : worst;
        worst_share = fmax(worst_share, share);
    }
    const struct lineup_bar *last = &lineup->bars[lineup->count - 1];
    struct moved moved = moved_by(last->side);
    char *reading =
        lineup->count == 1U + is_candidate(last) && !moved.unchecked ? reading_of(last, &moved, true) : NULL;
    char *title = reading ? string_format("%s: %s", name_of_run(last->side->run).text, reading) : NULL;
    free(reading);
    if (title)
        return title;
    if (worst)
        return string_format(
            "Avoidable traffic shows in %zu of %zu run%s checked: up to %s of the bytes, in %s", wasteful,
            checked, plural((int64_t)checked), format_percent(worst_share).text, name_of_run(worst).text);
    if (checked)
        return string_format("No page crosses twice the same way in the %s%s",
                             checked == 1 ? "run" : named("%zu runs", checked).text,
                             checked < migrating ? " that can be checked" : " with migrations");
    return string_copy("Bytes moved to the GPU and back");
}

/* Returns a bit for each of PIECES that it has. */
static unsigned fill_bar(struct bar_chart *chart, struct bar_value *value, const struct lineup_bar *bar,
                         bool roomy)
{
    struct moved moved = moved_by(bar->side);
    unsigned used = 0;
    for (unsigned i = 0; i < COUNT_OF(PIECES) && known(total_of(moved.bytes)); i++) {
        int64_t bytes =
            i % 2 ? moved.avoidable[i / 2] : max64(0, moved.bytes[i / 2]) - moved.avoidable[i / 2];
        bar_add_piece(value, (double)bytes, PIECES[i].colour);
        used |= (unsigned)(bytes > 0) << i;
    }
    value->text = amount_of(bar, &moved, roomy);
    value->remark = reading_of(bar, &moved, roomy);
    if (is_doubtful(bar))
        text_join(&chart->footnotes, "\n", "* It may not have done the same work as its baseline.");
    if (moved.without_copies)
        text_join(&chart->footnotes, "\n", "§ Migrations only: the sizes of copies are not recorded.");
    return used;
}

bool figure_breakdown(struct figure *figure, const struct figure_style *style, const struct study *study,
                      const struct analysis *const *runs, size_t count, struct error *error)
{
    struct bar_chart chart = {.lineup = lineup_of(study, runs, count, LINEUP_BASELINES)};
    struct bar_value *values = bar_chart_add_panel(&chart, "Data moved", QUANTITY_BYTES);
    unsigned used = 0;
    bool any_known = false;
    for (size_t i = 0; i < chart.lineup.count; i++) {
        used |= fill_bar(&chart, &values[i], &chart.lineup.bars[i], style_is_roomy(style));
        any_known |= known(total_of(moved_by(chart.lineup.bars[i].side).bytes));
    }
    bool hatched = false;
    for (unsigned i = 0; i < COUNT_OF(PIECES); i++)
        if (used & 1U << i) {
            chart.key[chart.key_count++] = PIECES[i];
            hatched |= i % 2;
        }
    text_addf(&chart.guide, "Bytes copied and migrated.%s",
              hatched ? " Hatched bytes are candidates for removal, not proven waste." : "");
    chart.title = used ? title_of(&chart.lineup) : NULL;
    bool drawn =
        used ? bar_chart_compose(figure, style, &chart, error)
        : any_known
            ? error_set(error, "no recorded bytes were copied or migrated, so there is nothing to break down")
            : error_set(error, "the bytes moved are not recorded; collect a trace, with `nvprof "
                               "--print-gpu-trace`, `nsys profile` or `umscope record`");
    bar_chart_free(&chart);
    return drawn;
}
