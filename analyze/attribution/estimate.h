/* As much of an attribution as a summary's totals support. */
#ifndef UMSCOPE_ANALYZE_ATTRIBUTION_ESTIMATE_H
#define UMSCOPE_ANALYZE_ATTRIBUTION_ESTIMATE_H

#include "analyze/attribution.h"

/* Fills the traffic, the times and the usage without addresses, from `run` and `tallies`. */
void estimate_from_totals(struct attribution *attribution);

#endif
