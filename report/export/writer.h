/* What the text exports share: output without printf's cost, and names that are quoted once each. */
#ifndef UMSCOPE_REPORT_EXPORT_WRITER_H
#define UMSCOPE_REPORT_EXPORT_WRITER_H

#include "analyze/analysis.h"

#include <stdio.h>
#include <string.h>

/* The kinds that take no time. */
#define KINDS_INSTANT (KIND(EVENT_CPU_FAULT) | KIND(EVENT_THRASH) | KIND(EVENT_REMOTE_MAP) | KINDS_ALLOCATION)

/* Starts as {.file = file}, and ends with writer_flush(). */
struct writer {
    FILE *file;
    size_t length;
    char buffer[1 << 16];
};

void writer_flush(struct writer *out);
void write_slowly(struct writer *out, const char *bytes, size_t length);

static inline void write_bytes(struct writer *out, const char *bytes, size_t length)
{
    if (length > sizeof out->buffer - out->length) {
        write_slowly(out, bytes, length);
        return;
    }
    memcpy(out->buffer + out->length, bytes, length);
    out->length += length;
}

static inline void write_text(struct writer *out, const char *text)
{
    write_bytes(out, text, strlen(text));
}

/* Frees the text. */
void write_and_free(struct writer *out, char *text);
void write_unsigned(struct writer *out, uint64_t value);
/* Nothing for UNKNOWN. */
void write_integer(struct writer *out, int64_t value);
/* With 0x in front. */
void write_hexadecimal(struct writer *out, uint64_t value);

/* The names of a run and of its arrays as `convert` returns them, each made when first needed. */
struct name_forms {
    const struct names *names;
    const struct arrays *arrays;
    char *(*convert)(const char *raw);
    char **forms; /* by name, and then by array */
    size_t count;
};

struct name_forms name_forms_new(const struct analysis *analysis, char *(*convert)(const char *raw));
const char *name_form(struct name_forms *forms, uint32_t name);
/* Of the array that holds the record's byte at `address`; NULL if there is none. */
const char *array_form(struct name_forms *forms, const struct event *event, uint64_t address);
void name_forms_free(struct name_forms *forms);

/* What to add to the run's times so that none is negative. */
int64_t shift_to_zero(const struct run *run);
/* "the range step" or "10 ns to 20 ns", or NULL for a whole run. The caller frees it. */
char *describe_window(const struct run *run);

#endif
