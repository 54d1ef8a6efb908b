/* The report: pages that need no other file and no network, conclusion first. */
#ifndef UMSCOPE_REPORT_HTML_PAGE_H
#define UMSCOPE_REPORT_HTML_PAGE_H

#include "os/staging.h"
#include "report/html/chapter.h"

/* Writes the pages and their figures, and fills `conclusion` with what they open with, for the terminal. */
bool pages_write(const struct staging *staging, const struct report_request *request, struct gallery *gallery,
                 struct document *conclusion, struct error *error);

#endif
