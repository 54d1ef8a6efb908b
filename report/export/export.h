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

typedef void export_writer(FILE *file, const struct analysis *const *runs, size_t count);

export_writer export_nvprof_csv; /* "format 1" of docs/formats.md, which umscope reads back */
export_writer export_perfetto;   /* Chrome's trace JSON */
export_writer export_csv;        /* the event table */
/* The event table and what describes its runs, in a new database. */
bool export_sqlite(const char *path, const struct analysis *const *runs, size_t count, struct error *error);

#endif
