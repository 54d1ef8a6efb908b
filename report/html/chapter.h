/* One chapter of the report: conclusion, findings and ledger, figures, explorer, tables. */
#ifndef UMSCOPE_REPORT_HTML_CHAPTER_H
#define UMSCOPE_REPORT_HTML_CHAPTER_H

#include "plots/style.h"
#include "report/html/draft.h"
#include "report/html/outline.h"
#include "report/render/document.h"

/* An outline's runs may have been reduced as they were read. A chapter has them whole, a few at a time. */
struct run_lender {
    /* With its events and all parts of its analysis; NULL if it cannot be read, or fit beside `held_events`.
     */
    const struct analysis *(*borrow)(void *context, const struct analysis *reduced, size_t held_events,
                                     struct error *error);
    void (*give_back)(const struct analysis *whole, const struct analysis *reduced);
    void *context;
};

struct report_request {
    const struct outline *outline;
    struct run_lender lender;
    struct figure_style style;
    const struct sweep *sweep; /* or NULL */
    struct sweep_axes axes;
    unsigned threads;
};

/* Starts as {0}, but for the table. */
struct chapter_text {
    struct document conclusion;
    struct draft body;
    bool has_explorer;
    struct table *contents; /* from contents_table(); gets a row for each run but a plain baseline */
};

NEVER_NULL struct table *contents_table(void);
/* Fails only if a run cannot be borrowed. Free the conclusion and body either way. */
bool chapter_write(struct chapter_text *text, const struct report_request *request, size_t index,
                   struct error *error);

#endif
