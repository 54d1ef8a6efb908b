/* Everything skipped, guessed or warned about while reading, counted by name so that nothing is silent. */
#ifndef UMSCOPE_TRACE_NOTES_H
#define UMSCOPE_TRACE_NOTES_H

#include "trace/memory.h"

#include <stdbool.h>
#include <stdint.h>

enum note_severity {
    NOTE_INFO,          /* a guess or a remark; the totals stand */
    NOTE_PROFILER_LOSS, /* the profiler dropped data, or the program did not finish */
    NOTE_READER_LOSS,   /* part of the file could not be read */
};

/* "info", "profiler_loss" or "reader_loss". */
const char *note_severity_id(unsigned severity);

struct note_type {
    const char *id; /* snake_case; scripts match on it */
    enum note_severity severity;
    const char *advice; /* a sentence saying what to do, or NULL */
};

/* Shared by all formats. A note that only one reader raises is defined beside that reader. */
extern const struct note_type NOTE_SKIPPED_ROW;
extern const struct note_type NOTE_TRUNCATED;
extern const struct note_type NOTE_DROPPED_RECORDS;
extern const struct note_type NOTE_PROGRAM_FAILED;
extern const struct note_type NOTE_PROFILER_WARNING;
extern const struct note_type NOTE_UNTIMED_RECORDS; /* the sink raises this one itself */

/* Raised by a reader, and heeded by comparisons. */
#define NOTE_ID_COARSE_STARTS "coarse_starts"

struct note {
    char *id;
    enum note_severity severity;
    int64_t count;
    int64_t first_line; /* 0 where there are no lines */
    char *message;      /* of the first occurrence: no capital, no full stop */
    char *advice;       /* or NULL */
};

/* Starts as {0}. */
struct notes {
    struct note *items;
    size_t count, capacity;
};

/* Counts `count` more occurrences. The message is kept from the one on the earliest line. */
PRINTF_LIKE(5)
void notes_add(struct notes *notes, const struct note_type *type, int64_t count, int64_t line,
               const char *format, ...);
void notes_merge(struct notes *into, const struct notes *from);
/* For a note that later input has answered. */
void notes_remove(struct notes *notes, const char *id);
const struct note *notes_find(const struct notes *notes, const char *id);
/* The first note that means lost data, or NULL. */
const struct note *notes_loss(const struct notes *notes);
/* "line 12: MESSAGE (3 in all). ADVICE" */
NEVER_NULL char *note_describe(const struct note *note);
void notes_free(struct notes *notes);

#endif
