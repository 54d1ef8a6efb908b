/* The runs that a timeline or page map has panels for. */
#ifndef UMSCOPE_PLOTS_PARTS_PANELS_H
#define UMSCOPE_PLOTS_PARTS_PANELS_H

#include "analyze/timeline/track.h"
#include "plots/figures.h"
#include "plots/parts/frame.h"

struct panels {
    const struct run *runs[FIGURE_RUN_LIMIT];
    struct track tracks[FIGURE_RUN_LIMIT];
    size_t count;
    struct caveats caveats;
    struct roll unfit, beyond_limit;
};

/* Takes the runs for which `lack` gives NULL. If there are none, the error is what the first run lacks. */
bool panels_choose(struct panels *panels, const struct analysis *const *analyses, size_t count,
                   const char *(*lack)(const struct run *run), struct error *error);
/* "RUN: REMARK", on a line of its own; with less of the remark if the name needs the room. */
void panel_heading(struct canvas *canvas, const struct run *run, const char *remark);
/* What to leave out of a figure that is too tall. */
const char *panels_advice(const struct panels *panels);
/* Says which runs and records were left out, and how clocks were aligned and corrected. */
void panels_footnotes(struct canvas *canvas, const struct panels *panels, const char *unfit_lead);

#endif
