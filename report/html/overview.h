/* What a report says and draws of all its runs together. */
#ifndef UMSCOPE_REPORT_HTML_OVERVIEW_H
#define UMSCOPE_REPORT_HTML_OVERVIEW_H

#include "report/html/draft.h"

/* For a report of several chapters. Its pairs link to theirs. */
void overview_describe(struct document *document, const struct report *report);
/* The figure that goes with the conclusion, if there is a sweep or a pair; then the others. */
void overview_add_lead_figure(struct draft *draft, const struct report *report);
void overview_add_figures(struct draft *draft, const struct report *report);

#endif
