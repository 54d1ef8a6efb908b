/* What a sweep shows, as a document. */
#ifndef UMSCOPE_REPORT_SWEEP_H
#define UMSCOPE_REPORT_SWEEP_H

#include "analyze/sweep.h"
#include "report/render/document.h"

/* Its far end, then crossings, eviction, doubts and gaps. */
void sweep_describe(struct document *document, const struct sweep *sweep);

#endif
