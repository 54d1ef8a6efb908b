#include "plots/parts/panels.h"

#include <inttypes.h>

/* A smaller difference between the clocks is the time that the driver takes to answer a fault. */
#define NOTABLE_OFFSET (100 * MICROSECOND)

static const char *how_to_trace(const struct run *run)
{
    if (run->profiler == PROFILER_NSYS)
        return "Give the .nsys-rep file or its SQLite export, from `nsys profile "
               "--cuda-um-cpu-page-faults=true "
               "--cuda-um-gpu-page-faults=true`";
    if (run->profiler == PROFILER_NVPROF)
        return "Collect a trace with `nvprof --print-gpu-trace --csv` or `nvprof -o FILE`";
    return "Collect a trace with `umscope record`";
}

static bool never_migrates(const struct run *run)
{
    return run->event_count && run_tally(run, KIND(EVENT_UM_HTOD) | KIND(EVENT_UM_DTOH)).count <= 0;
}

bool panels_choose(struct panels *panels, const struct analysis *const *analyses, size_t count,
                   const char *(*lack)(const struct run *run), struct error *error)
{
    *panels = (struct panels){0};
    for (size_t i = 0; i < count; i++) {
        if (lack(analyses[i]->run)) {
            roll_add(&panels->unfit, analyses[i]->run);
        } else if (panels->count == FIGURE_RUN_LIMIT) {
            roll_add(&panels->beyond_limit, analyses[i]->run);
        } else {
            panels->runs[panels->count] = analyses[i]->run;
            panels->tracks[panels->count++] = track_of(analyses[i]);
            caveats_add(&panels->caveats, analyses[i]->run);
        }
    }
    if (panels->count)
        return true;
    if (!count)
        return error_set(error, "there is no run to draw");
    /* A trace that saw no migrations gains nothing from being collected again, so another is named if it can
     * be. */
    const struct run *run = analyses[0]->run;
    for (size_t i = 1; i < count && never_migrates(run); i++)
        run = never_migrates(analyses[i]->run) ? run : analyses[i]->run;
    if (never_migrates(run) && known(run_tally(run, KIND(EVENT_UM_HTOD)).count))
        return error_set(error, "%s %s", name_of_run(run).text, lack(run));
    if (run->window.limited && run_has(run, DETAIL_TIMELINE | DETAIL_ADDRESSES))
        return error_set(error, "%s %s in the chosen stretch of time", name_of_run(run).text, lack(run));
    return error_set(error, "%s %s. %s", name_of_run(run).text, lack(run), how_to_trace(run));
}

void panel_heading(struct canvas *canvas, const struct run *run, const char *remark)
{
    struct label label = {canvas->left, canvas->y + LINE / 2, TEXT_STRONG,
                          .width = canvas->right - canvas->left};
    struct name name = name_of_run(run);
    if (!canvas_try_label(canvas, label, joined(name.text, ": ", remark).text)) {
        canvas_label(canvas, label, name.text);
        frame_footnote(canvas, "%s: %s.", name.text, remark);
    }
    canvas->y += LINE;
}

const char *panels_advice(const struct panels *panels)
{
    return panels->count > 1 ? "name fewer runs, or choose them with --where or --only"
                             : "leave out a stretch of time with --from and --to";
}

void panels_footnotes(struct canvas *canvas, const struct panels *panels, const char *unfit_lead)
{
    roll_footnote(canvas, &panels->unfit, unfit_lead);
    roll_footnote(canvas, &panels->beyond_limit, "Left out for want of room");
    if (panels->beyond_limit.count)
        frame_note(canvas, "drew the first %d runs and left out %zu; choose others with --where or --only",
                   FIGURE_RUN_LIMIT, panels->beyond_limit.count);
    for (size_t i = 0; i < panels->count; i++) {
        const struct run *run = panels->runs[i];
        text_addf(&canvas->layout, "# Time zero is %.15g ms on the clock of --from and --to in ",
                  in_ms(panels->tracks[i].origin));
        lettering_quote(&canvas->layout, name_of_run(run).text);
        text_add(&canvas->layout, "\n");
        int64_t offset = panels->tracks[i].matches.clock_offset;
        if (known(offset) && imaxabs(offset) >= NOTABLE_OFFSET)
            frame_footnote(canvas,
                           "%s: CPU faults were stamped about %s %s their migrations, on another clock; "
                           "they are drawn corrected.",
                           name_of_run(run).text, format_time(imaxabs(offset)).text,
                           offset > 0 ? "before" : "after");
        if (run->untimed_count)
            frame_footnote(canvas, "%s: records without a time (%s) count in the totals but are not drawn.",
                           name_of_run(run).text, format_count((int64_t)run->untimed_count).text);
    }
}
