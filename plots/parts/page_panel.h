/* One run in a page map: its bands of addresses, where their pages are, and its faults. */
#ifndef UMSCOPE_PLOTS_PARTS_PAGE_PANEL_H
#define UMSCOPE_PLOTS_PARTS_PAGE_PANEL_H

#include "analyze/timeline/page_grid.h"
#include "plots/parts/frame.h"
#include "plots/parts/time_axis.h"

/* The grid depends only on the width, so it is filled once for all attempts at a layout. */
struct page_panel {
    const struct track *track;
    double share; /* of the figure, and of the bounds on its size */
    struct phases phases;
    struct bands bands;
    struct page_grid map;
    struct patch *patches;
    size_t patch_count;
};

struct page_panel page_panel_of(const struct track *track, double share);
/* Where its map can start, after its labels. */
double page_panel_left(const struct page_panel *panel, const struct canvas *canvas);
void page_panel_fill(struct page_panel *panel, const struct canvas *canvas, double left);
/* Draws from the top of the blank canvas. */
void page_panel_draw(const struct page_panel *panel, struct canvas *canvas, double left);
/* Of what these panels show. */
void page_panels_key(const struct page_panel *panels, size_t count, struct canvas *canvas, double left);
void page_panel_free(struct page_panel *panel);

#endif
