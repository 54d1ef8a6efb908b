#include "analyze/sweep/crossings.h"

enum {
    MOST_LINES_ALL_COMPARED = 4
};

/* 1 if the point is clearly above the other line, or its baseline; -1 if below; otherwise 0. */
static int side_of(const struct sweep *sweep, const struct sweep_point *point,
                   const struct sweep_point *other)
{
    if (point->state != POINT_KNOWN || point->doubtful)
        return 0;
    if (sweep->y == SWEEP_RATIO)
        return point->pair ? comparison_direction(point->pair) : 0;
    if (!other || other->x != point->x || other->state != POINT_KNOWN || other->doubtful)
        return 0;
    struct comparison pair = study_compare(sweep->study, &other->runs, &point->runs);
    int direction = comparison_is_doubtful(&pair) ? 0 : comparison_direction(&pair);
    comparison_free(&pair);
    return direction;
}

static void follow(const struct sweep *sweep, struct sweep_panel *panel, const struct sweep_line *line,
                   const struct sweep_line *other)
{
    const struct sweep_point *last = NULL;
    int last_side = 0;
    size_t at = 0;
    for (const struct sweep_point *point = line->points; point < line->points + line->point_count; point++) {
        while (other && at + 1 < other->point_count && other->points[at].x->number < point->x->number)
            at++;
        int side = side_of(sweep, point, other ? &other->points[at] : NULL);
        if (!side)
            continue;
        if (last && side != last_side) {
            panel->crossings =
                memory_resize(panel->crossings, panel->crossing_count + 1, sizeof *panel->crossings);
            panel->crossings[panel->crossing_count++] =
                (struct sweep_crossing){line, other, last->x, point->x, side < 0};
        }
        last = point;
        last_side = side;
    }
}

void sweep_find_crossings(const struct sweep *sweep, struct sweep_panel *panel)
{
    const struct study *study = sweep->study;
    bool baseline_on_x = study->baseline_factors & FACTOR_BIT(sweep->x - study->table->factors);
    for (size_t i = 0; i < panel->line_count; i++) {
        if (sweep->y == SWEEP_RATIO && !baseline_on_x)
            follow(sweep, panel, &panel->lines[i], NULL);
        size_t others = panel->line_count > MOST_LINES_ALL_COMPARED ? i > 0 : i;
        for (size_t j = 0; sweep->y == SWEEP_METRIC && j < others; j++)
            follow(sweep, panel, &panel->lines[i], &panel->lines[j]);
    }
}
