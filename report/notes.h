/* What gave no run, and what the readers skipped or guessed, in few lines however many the runs. */
#ifndef UMSCOPE_REPORT_NOTES_H
#define UMSCOPE_REPORT_NOTES_H

#include "analyze/run_table.h"
#include "report/render/document.h"
#include "report/render/json.h"

/*
 * A warning or item for each kind, with its count, gravest first; with `details`, one for each file and run.
 * Returns whether `details` would say more.
 */
bool notes_describe(struct document *document, const struct run_table *table, bool details);
/* The list unread[]. */
json_t *unread_json(const struct run_table *table);

#endif
