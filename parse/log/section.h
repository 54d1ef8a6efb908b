/*
 * A log is tables among other lines. Each kind of table is a section parser, and one row of SECTIONS in
 * parse/log/log.c. The log reader has already dealt with encodings, line ends, colour codes and MPI ranks.
 *
 * To add a kind of table, define a `struct section` and add its row. Its life is:
 *   recognise  is asked about each line that holds a keyword and that the open table did not take;
 *   begin      gets zeroed state, with reader->header set and reader->process the process it belongs to;
 *   take       gets every later line that is not blank, until another table or heading starts;
 *   lose       is told of each row that was damaged or left out;
 *   end        is always called, also after a failure.
 * At its first good row it calls reader_run(), so that a table with no rows makes no run. A table of another
 * tool than nvprof passes its own `struct log_tool`, and so never shares a run with nvprof's tables.
 */
#ifndef UMSCOPE_PARSE_LOG_SECTION_H
#define UMSCOPE_PARSE_LOG_SECTION_H

#include "parse/log/process.h"
#include "parse/read.h"
#include "parse/text/header.h"
#include "parse/text/line.h"
#include "parse/text/number.h"

enum line_verdict {
    LINE_TAKEN,
    LINE_FOREIGN, /* nothing like a row: program output, say */
    LINE_DAMAGED, /* like a row, but unreadable: it is noted as skipped, unless it is a header or a heading */
    LINE_FATAL,   /* reader->error is set */
};

/* The reading of one stream of lines: the whole log, or one MPI rank's share of it. */
struct reader {
    const struct read_options *options;
    struct sink *sink;
    struct error *error;
    const struct line *line;
    struct log_processes *processes;
    int rank;                    /* or -1 */
    struct log_process *process; /* of the open table */
    struct log_process *current; /* the one that the latest heading named, or NULL */
    struct header header;
    struct row row; /* for header_split() */
    struct text
        previous; /* the latest line that nothing took and that is not a rule: a table's title, perhaps */
    char problem[200]; /* see reader_damaged() */

    /* The log reader's own. */
    const struct section *section;
    void *state;
    int64_t foreign_count, first_foreign;
    bool after_row;  /* the previous line belongs to the open table */
    int64_t elision; /* the line of one that is in the table only if a row follows */
    struct text unfinished;
};

/* Those of one log. */
struct readers {
    struct reader *unranked;
    struct reader **ranked; /* by rank; NULL for one that has shown nothing */
    size_t rank_count, capacity;
};

static inline struct reader *readers_find(const struct readers *readers, int rank)
{
    return rank == NO_RANK                   ? readers->unranked
           : rank < (int)readers->rank_count ? readers->ranked[rank]
                                             : NULL;
}

struct section {
    const char *keywords[5]; /* in lower case; one is in the header line: a cheap first test */
    size_t state_size;
    bool (*recognise)(const struct header *header);
    bool (*begin)(struct reader *reader, void *state); /* may be NULL; false is fatal */
    enum line_verdict (*take)(struct reader *reader, void *state, struct cell line);
    bool (*end)(struct reader *reader, void *state); /* may be NULL; false is fatal */
    /* `kind` is what the row names, as a set, or 0. False if the table can have no more rows. May be NULL. */
    bool (*lose)(struct reader *reader, void *state, unsigned kind, bool elided);
};

/*
 * The run for the open table, begun with `format` if this is its process's first. `part` is one of the
 * tool's own bits for what the table holds. If the process already has one of `conflicts`, and no heading has
 * announced this table, then the framing between two runs was stripped, and a new process starts.
 */
NEVER_NULL struct run *reader_run(struct reader *reader, const struct log_tool *tool, const char *format,
                                  unsigned part, unsigned conflicts);

/* Both are for `return reader_damaged(reader, "its Size is ...")`. */
PRINTF_LIKE(2) enum line_verdict reader_damaged(struct reader *reader, const char *format, ...);
#define reader_fatal(reader, ...)                                                                            \
    (error_record((reader)->error, (reader)->line->number, __VA_ARGS__), LINE_FATAL)
/* A note on the present line, for the process of the open table. */
#define reader_note(reader, type, ...)                                                                       \
    notes_add(&(reader)->process->notes, (type), 1, (reader)->line->number, __VA_ARGS__)

#endif
