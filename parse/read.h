/* Bytes to runs: the one entry to every format. */
#ifndef UMSCOPE_PARSE_READ_H
#define UMSCOPE_PARSE_READ_H

#include "trace/sink.h"

/* {0} reads on one thread and guesses nothing. */
struct read_options {
    int64_t time_unit;  /* ns per unit, for tables that do not say; 0 if the user gave none */
    int64_t size_unit;  /* bytes per unit, likewise */
    const char *binary; /* the profiled program, to find source lines in; or NULL */
    unsigned threads;
    /* Called now and then, from any thread. `total` is 0 when the size is not known. May be NULL. */
    void (*progress)(void *context, int64_t done, int64_t total);
    void *progress_context;
};

/*
 * Adds the runs of a file ("-": standard input) to the sink, choosing the format by content. On success there
 * is at least one more run, and each has ended; their `source` is left to the caller. Safe to call on several
 * threads with different sinks.
 */
bool read_profile(const char *path, const struct read_options *options, struct sink *sink,
                  struct error *error);
/* The same for bytes in memory. */
bool read_profile_memory(const void *data, size_t length, const struct read_options *options,
                         struct sink *sink, struct error *error);

#endif
