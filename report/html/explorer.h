/* The data behind the zoomable timeline and page map. assets/model.js reads it. */
#ifndef UMSCOPE_REPORT_HTML_EXPLORER_H
#define UMSCOPE_REPORT_HTML_EXPLORER_H

#include "analyze/timeline/track.h"
#include "trace/text.h"

/* Fill the first three fields, add each run while it has its events, write it, and free `json`. */
struct explorer {
    const struct analysis *const *runs; /* that share the budget; they need not have their events */
    size_t run_count;
    size_t budget; /* in bytes, roughly */
    size_t added;
    struct text json;
};

/* False if the run has nothing to explore. */
bool explorer_add_run(struct explorer *explorer, const struct track *track);
/* It stays hidden without JavaScript. */
void explorer_write(struct text *out, const struct explorer *explorer, size_t number);

#endif
