/* The data behind the zoomable timeline and page map. assets/model.js reads it. */
#ifndef UMSCOPE_REPORT_HTML_EXPLORER_H
#define UMSCOPE_REPORT_HTML_EXPLORER_H

#include "analyze/analysis.h"
#include "trace/text.h"

/* Whether the run has anything to explore. */
bool explorer_accepts(const struct run *run);
/*
 * Explorer `number`, for runs that it accepts, in about `budget` bytes. It stays hidden without JavaScript.
 */
void explorer_add(struct text *out, size_t number, const struct analysis *const *runs, size_t count,
                  size_t budget);

#endif
