/* Reading one file, limited to the runs and the stretch of time that were asked for. */
#ifndef UMSCOPE_LOAD_READING_H
#define UMSCOPE_LOAD_READING_H

#include "parse/read.h"

struct read_plan {
    struct read_options options;
    bool keep_events;
    int64_t pick;      /* --run, or 0 */
    const char *range; /* or NULL */
    int64_t from, to;  /* UNKNOWN when not given */
};

struct input_file;

/* Starts as {file}. */
struct opened_file {
    const struct input_file *file;
    struct sink sink; /* its runs; an entry is NULL for a run that was passed over */
    struct error error;
};

static inline bool opened_file_failed(const struct opened_file *opened)
{
    return opened->error.message[0] != '\0';
}

bool reading_is_limited(const struct read_plan *reading);
/* Fills the sink, or else the error. With a limit it reads twice: first to find the window. */
void reading_read(const struct read_plan *reading, struct memory_budget *budget, struct opened_file *opened);
bool run_has_range(const struct run *run, const char *name);

#endif
