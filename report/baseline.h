/* Writes a saved baseline: runs without their events, small enough to commit. parse/baseline/ reads it. */
#ifndef UMSCOPE_REPORT_BASELINE_H
#define UMSCOPE_REPORT_BASELINE_H

#include "analyze/analysis.h"
#include "trace/text.h"

/*
 * The runs need ANALYSIS_DIGEST. `whole` is NULL, or the same runs without their windows,
 * which are then saved beside them.
 */
void baseline_render(struct text *out, const struct analysis *const *runs,
                     const struct analysis *const *whole, size_t count);

#endif
