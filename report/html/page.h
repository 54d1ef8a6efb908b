/* The report: pages that need no other file and no network, conclusion first. */
#ifndef UMSCOPE_REPORT_HTML_PAGE_H
#define UMSCOPE_REPORT_HTML_PAGE_H

#include "os/staging.h"
#include "report/html/outline.h"
#include "report/render/document.h"

/* A study's runs may have been reduced as they were read. A chapter has them whole, a few at a time. */
struct run_lender {
    /* With its events and all parts of its analysis; NULL if it cannot be read, or fit beside `held_events`.
     */
    const struct analysis *(*borrow)(void *context, const struct analysis *reduced, size_t held_events,
                                     struct error *error);
    void (*give_back)(const struct analysis *whole, const struct analysis *reduced);
    void *context;
};

struct report {
    const struct study *study;
    struct run_lender lender;
    struct figure_style style;
    const struct sweep *sweep; /* or NULL */
    struct sweep_axes axes;
    enum figure_format extra_format; /* drawn as well as the SVG that a page embeds */
    unsigned threads;
    struct staging staging;

    /* These start as {0}. */
    struct outline outline;
    struct table *contents; /* gets a row for each run but a plain baseline */
    bool has_explorer;
    bool lacks_gnuplot;
    struct error undrawn; /* of the first figure that gnuplot could not draw */
    struct error error;   /* why the report cannot be written */
};

/* Writes the pages and their figures, and fills `conclusion` with what they open with, for the terminal. */
bool pages_write(struct report *report, struct document *conclusion);

#endif
