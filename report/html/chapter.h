/* One chapter of the report: conclusion, findings and ledger, figures, explorer, tables. */
#ifndef UMSCOPE_REPORT_HTML_CHAPTER_H
#define UMSCOPE_REPORT_HTML_CHAPTER_H

#include "analyze/arrays.h"
#include "analyze/faults/ledger.h"
#include "report/html/gallery.h"
#include "report/render/document.h"

struct page_input {
    const struct outline *outline;
    const struct gallery *gallery;
    struct run *const *runs; /* all that were read, for their notes */
    size_t run_count;
    char *const *failures;
    size_t failure_count;
};

/* What a chapter hands up to the top of the page. */
struct chapter_digest {
    struct document *conclusion; /* added to */
    struct table *verdicts;      /* gets a row for each run that uses Unified Memory; from verdict_table() */
};

NEVER_NULL struct table *verdict_table(void);
/* Writes everything but the conclusion. */
void chapter_add(struct text *out, const struct page_input *input, size_t index,
                 struct chapter_digest digest);

#endif
