/*
 * Runs written out for other tools, as docs/formats.md describes. The runs must have their events, and
 * ANALYSIS_ARRAYS for the arrays to be named. Output is streamed; the caller checks the file for write
 * errors.
 */
#ifndef UMSCOPE_REPORT_EXPORT_EXPORT_H
#define UMSCOPE_REPORT_EXPORT_EXPORT_H

#include "analyze/analysis.h"
#include "trace/error.h"

#include <stdio.h>

/* "Format 1" of docs/formats.md, which umscope reads back. */
void export_nvprof_csv(FILE *file, const struct analysis *const *runs, size_t count);
/* Chrome's trace JSON. */
void export_perfetto(FILE *file, const struct analysis *const *runs, size_t count);
/* The event table. */
void export_csv(FILE *file, const struct analysis *const *runs, size_t count);
/* The event table and what describes its runs, in a new database. */
bool export_sqlite(const char *path, const struct analysis *const *runs, size_t count, struct error *error);

#endif
