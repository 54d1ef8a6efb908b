#include "plots/parts/naming.h"
#include "plots/parts/page_panel.h"
#include "plots/parts/panels.h"
#include "plots/parts/traffic_reading.h"

#include <stdlib.h>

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

static void draw_key(struct canvas *canvas, const struct page_panel *panels, size_t count)
{
    static const struct key_entry COLOURS[] = {
        {"Moved to GPU", "to_gpu", SWATCH_SOLID},       {"then on GPU", "to_gpu_tint", SWATCH_SOLID},
        {"Moved to CPU", "to_cpu", SWATCH_SOLID},       {"then on CPU", "to_cpu_tint", SWATCH_SOLID},
        {"Moved both ways", "both_ways", SWATCH_SOLID}, {"GPU to GPU", "on_gpus", SWATCH_SOLID}};
    static const struct {
        enum event_kind kind;
        struct key_entry entry;
    } MARKERS[] = {{EVENT_CPU_FAULT, {"CPU fault", "cpu_fault", SWATCH_MARKER}},
                   {EVENT_GPU_FAULT, {"GPU fault", "gpu_fault", SWATCH_MARKER}},
                   {EVENT_THRASH, {"Driver reports thrashing", "thrash", SWATCH_MARKER}},
                   {EVENT_REMOTE_MAP, {"Mapped remotely", "remote_map", SWATCH_MARKER}}};
    bool used[COUNT_OF(COLOURS)] = {false};
    unsigned kinds = 0;
    for (const struct page_panel *panel = panels; panel < panels + count; panel++) {
        for (size_t i = 0; i < panel->patch_count * COUNT_OF(COLOURS); i++)
            used[i % COUNT_OF(COLOURS)] |= same_text(cell_colour(panel->patches[i / COUNT_OF(COLOURS)].cell),
                                                     COLOURS[i % COUNT_OF(COLOURS)].colour);
        kinds |= panel->map.kinds_marked;
    }
    struct key_entry entries[COUNT_OF(COLOURS) + COUNT_OF(MARKERS)];
    size_t entry_count = 0;
    for (size_t i = 0; i < COUNT_OF(COLOURS); i++)
        if (used[i])
            entries[entry_count++] = COLOURS[i];
    for (size_t i = 0; i < COUNT_OF(MARKERS); i++)
        if (kinds & KIND(MARKERS[i].kind))
            entries[entry_count++] = MARKERS[i].entry;
    frame_key(canvas, PAGE_LEFT, entries, entry_count);
}

static char *title_of(const struct panels *runs, const struct page_panel *panels)
{
    struct name subject = name_of_subject(runs->runs, runs->count);
    if (runs->count > 1)
        return string_format("%s%s each page lives, in %zu runs", subject.text,
                             *subject.text ? "where" : "Where", runs->count);
    char *reading = traffic_reading(runs->runs[0], &panels[0].traffic);
    char *title = string_format("%s%s", subject.text, *subject.text ? reading : capitalise(reading));
    free(reading);
    return title;
}

static void add_footnotes(struct canvas *canvas, const struct panels *runs, const struct page_panel *panels)
{
    bool enlarged = false;
    struct roll no_faults = {0};
    for (size_t i = 0; i < runs->count; i++) {
        enlarged |= panels[i].enlarged;
        if (panels[i].map.outside_count)
            frame_footnote(canvas,
                           "%s: only addresses that migrate are shown; faults elsewhere (%s) are not drawn.",
                           name_of_run(runs->runs[i]).text, format_count(panels[i].map.outside_count).text);
        if (!(runs->runs[i]->recorded & KINDS_FAULT))
            roll_add(&no_faults, runs->runs[i]);
    }
    panels_footnotes(canvas, runs, "Not drawn, having no migrations with addresses");
    roll_footnote(canvas, &no_faults, "Faults were not recorded");
    frame_footnote(canvas,
                   "Time counts from the first kernel or GPU record; a phase with no uploads or GPU faults "
                   "may count from its own start. Markers are thinned: do not count them.%s",
                   enlarged ? " Small ranges are enlarged." : "");
}

bool figure_pages(struct figure *figure, const struct analysis *const *runs, size_t count,
                  struct error *error)
{
    static const char DRAWING[] = {
#include "plots/pages.gp.inc"
    };
    struct panels chosen;
    if (!panels_choose(&chosen, runs, count, lack, error))
        return false;
    struct page_panel *panels = memory_zeroed(chosen.count, sizeof *panels);
    for (size_t i = 0; i < chosen.count; i++)
        panels[i] = page_panel_of(&chosen.tracks[i], 1.0 / (double)chosen.count);

    struct canvas canvas = {0};
    char *title = title_of(&chosen, panels);
    frame_open(
        &canvas, &chosen.caveats, title,
        "Address against time. White: not migrated so far. Grey bands: a change of time scale, time in which "
        "no page moves or faults, or unused addresses.");
    free(title);
    draw_key(&canvas, panels, chosen.count);
    struct page_tables tables = {0};
    for (size_t i = 0; i < chosen.count; i++) {
        canvas_section(&canvas, "Run %zu", i + 1);
        canvas.y += 8;
        if (chosen.count > 1) {
            char *reading = traffic_reading(chosen.runs[i], &panels[i].traffic);
            canvas_label(&canvas, (struct label){PAGE_LEFT, canvas.y + 12, .style = TEXT_HEADING}, "%s: %s",
                         name_of_run(chosen.runs[i]).text, reading);
            free(reading);
            canvas.y += 28;
        }
        page_panel_draw(&panels[i], &canvas, &tables);
    }
    page_tables_define(&canvas, &tables);
    add_footnotes(&canvas, &chosen, panels);
    frame_close(&canvas, DRAWING, figure);
    for (size_t i = 0; i < chosen.count; i++)
        page_panel_free(&panels[i]);
    free(panels);
    return true;
}
