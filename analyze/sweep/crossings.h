/* Where one line of a sweep overtakes another. Only differences that bounds and noise allow are counted. */
#ifndef UMSCOPE_ANALYZE_SWEEP_CROSSINGS_H
#define UMSCOPE_ANALYZE_SWEEP_CROSSINGS_H

#include "analyze/sweep.h"

/* Ratios against their baseline; a metric's lines against each other or, if many, against the first. */
void sweep_find_crossings(const struct sweep *sweep, struct sweep_panel *panel);

#endif
