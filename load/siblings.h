/* Files whose names differ only in their endings are taken for one run. */
#ifndef UMSCOPE_LOAD_SIBLINGS_H
#define UMSCOPE_LOAD_SIBLINGS_H

#include "load/files.h"

/*
 * Reads such files, and leaves runs in those that stand. Reports of `nsys stats` are combined, also when they
 * were named outright, and under `one_run` whatever their names. Of other files in a folder the richest is
 * kept, with a note about the rest and any loss that they report.
 */
void siblings_read(const struct read_plan *reading, struct memory_budget *budget, struct opened_file *files,
                   size_t count, bool one_run);
/* The same by their names alone: each run is empty. */
void siblings_name(struct opened_file *files, size_t count);

/* For a file named outright: notes a sibling that records more and is not among the files. */
void siblings_mention_richer(const struct input_files *files, const struct read_plan *reading,
                             struct opened_file *opened);

#endif
