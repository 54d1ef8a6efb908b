#ifndef UMSCOPE_PLOTS_PARTS_TRAFFIC_READING_H
#define UMSCOPE_PLOTS_PARTS_TRAFFIC_READING_H

#include "analyze/analysis.h"
#include "plots/parts/naming.h"

/* What stands out in a run's migrations, as a short phrase without a capital. */
struct name traffic_reading(const struct analysis *analysis);

#endif
