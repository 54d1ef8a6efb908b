/* Writes the lines of a recording (docs/formats.md). Not thread-safe. */
#ifndef UMSCOPE_COLLECT_RECORDER_WRITER_H
#define UMSCOPE_COLLECT_RECORDER_WRITER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

enum recorded_field {
    FIELD_START,
    FIELD_DURATION,
    FIELD_GRID_X,
    FIELD_GRID_Y,
    FIELD_GRID_Z,
    FIELD_BLOCK_X,
    FIELD_BLOCK_Y,
    FIELD_BLOCK_Z,
    FIELD_REGISTERS,
    FIELD_STATIC_SHARED,
    FIELD_DYNAMIC_SHARED,
    FIELD_SIZE,
    FIELD_THROUGHPUT,
    FIELD_SOURCE_MEMORY,
    FIELD_DESTINATION_MEMORY,
    FIELD_DEVICE,
    FIELD_CONTEXT,
    FIELD_STREAM,
    FIELD_UNIFIED_MEMORY,
    FIELD_ADDRESS,
    FIELD_NAME,
    FIELD_CORRELATION,
    FIELD_CAUSE,
    FIELD_ACCESS,
    FIELD_FUNCTION,
    FIELD_FILE,
    FIELD_LINE,
    FIELD_THREAD,
    FIELD_ALLOCATION_SIZE,
    FIELD_ALLOCATION_KIND,
    FIELD_LABEL,
    FIELD_COUNT
};

enum cell_form {
    CELL_BLANK,
    CELL_NUMBER,
    CELL_QUOTED_NUMBER,
    CELL_ADDRESS,
    CELL_PROGRAM_COUNTER,
    CELL_TEXT /* blank if the text is NULL */
};

struct recorded_cell {
    enum cell_form form;
    union {
        uint64_t number;
        const char *text;
    };
};

struct recorded_row {
    struct recorded_cell cells[FIELD_COUNT];
};

static inline struct recorded_cell field_of(enum cell_form form, uint64_t number)
{
    return (struct recorded_cell){.form = form, .number = number};
}

static inline struct recorded_cell field_number(uint64_t number)
{
    return field_of(CELL_NUMBER, number);
}

static inline struct recorded_cell field_text(const char *text)
{
    return (struct recorded_cell){.form = CELL_TEXT, .text = text};
}

/* Has a buffer of its own, because a forked child would write out a copy of stdio's when it exits. */
struct recording_writer {
    int fd;
    struct stat file; /* as opened */
    int failure;      /* errno of the first failed write, after which nothing more is written */
    uint64_t rows;
    size_t used;
    char buffer[1 << 16];
};

/* Creates a new file for this process in `folder`. On failure, returns false with errno set. */
bool writer_open(struct recording_writer *writer, const char *folder);

/* Writes a `KEY: VALUE` line. */
void writer_key(struct recording_writer *writer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The same, ending in the field FIELD="NAME", which may be long and hold anything. */
void writer_named_key(struct recording_writer *writer, const char *field, const char *name,
                      const char *format, ...) __attribute__((format(printf, 4, 5)));

/* Writes nvprof's banner, the column names and the units. */
void writer_begin_table(struct recording_writer *writer, const char *command);

void writer_row(struct recording_writer *writer, const struct recorded_row *row);
void writer_flush(struct recording_writer *writer);
void writer_close(struct recording_writer *writer);

#endif
