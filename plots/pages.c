#include "plots/parts/page_panel.h"
#include "plots/parts/panels.h"
#include "plots/parts/traffic_reading.h"

#include <math.h>

struct page_map {
    struct panels runs;
    struct page_panel panels[FIGURE_RUN_LIMIT];
    bool filled;
};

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
        left = fmax(left, page_panel_left(&map->panels[i], canvas));
    for (size_t i = 0; i < count && !map->filled; i++)
        page_panel_fill(&map->panels[i], canvas, left);
    map->filled = true;
    frame_open(
        canvas, &map->runs.caveats, title_of(&map->runs).text,
        "Address against time. White: not migrated so far. Grey bands: a change of time scale, time in which "
        "no page moves or faults, or unused addresses.");
    page_panels_key(map->panels, count, canvas, left);
    for (size_t i = 0; i < count; i++) {
        canvas_section(canvas, "Run %zu", i + 1);
        canvas->y += i ? canvas_stretched(canvas, 0, 0.6) : 0;
        if (count > 1)
            panel_heading(canvas, map->runs.runs[i], traffic_reading(map->runs.tracks[i].analysis).text);
        page_panel_draw(&map->panels[i], canvas, left);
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
    for (size_t i = 0; i < map.runs.count; i++)
        map.panels[i] = page_panel_of(&map.runs.tracks[i], 1.0 / (double)map.runs.count);
    bool fits =
        frame_compose(figure, style, (struct layouts){draw, &map, .advice = panels_advice(&map.runs)}, error);
    for (size_t i = 0; i < map.runs.count; i++)
        page_panel_free(&map.panels[i]);
    return fits;
}
