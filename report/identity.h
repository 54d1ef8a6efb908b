/* Which run this is and how far to trust it: the part that every output repeats. */
#ifndef UMSCOPE_REPORT_IDENTITY_H
#define UMSCOPE_REPORT_IDENTITY_H

#include "report/render/document.h"
#include "report/render/json.h"
#include "trace/run.h"

/* A heading for the run, then what identity_caveats() adds. */
void identity_heading(struct document *document, const struct run *run);
/* That the data is synthetic, limited to a window, or incomplete. Adds nothing for a whole, measured run. */
void identity_caveats(struct document *document, const struct run *run);
/* Format, command, GPUs and provenance. */
void identity_facts(struct document *document, const struct run *run);
/* Every note in full, for outputs that are read away from the terminal. */
void identity_notes(struct document *document, const struct run *run);

/* An object with source, format, pid, command, devices, synthetic, window and notes, to add results to. */
json_t *identity_json(const struct run *run);

/*
 * A table for CSV: the columns source, synthetic and notes, then the caller's. Start each row with the
 * second.
 */
NEVER_NULL struct table *identity_table(const struct column *columns, size_t count);
void identity_cells(struct table *table, const struct run *run);

/* The options that would give this window, or "the whole run". */
NEVER_NULL char *identity_window_options(const struct window *window);

/* "Tesla V100 (0)", "CPU", or NULL if the record names no processor. */
char *identity_processor(const struct run *run, unsigned processor);

#endif
