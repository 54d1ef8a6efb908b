/*
 * The fast path: regular rows of a CSV trace, without libcsv. Another thread may decode a block ahead of its
 * turn, guessing that the table will not change before it. The guess is checked, so results never depend on
 * it.
 */
#ifndef UMSCOPE_PARSE_NVPROF_REGULAR_H
#define UMSCOPE_PARSE_NVPROF_REGULAR_H

#include "parse/nvprof/trace.h"
#include "parse/text/splitter.h"

/* The events decoded ahead from one block. Starts as {0}, and is reused. */
struct preview {
    struct trace_layout layout;
    struct event *events;
    size_t event_capacity;
    struct stretch *stretches; /* of consecutive regular rows */
    size_t stretch_count, stretch_capacity, next_stretch;

    /* Names and GPUs are numbered in a scratch run, and renumbered as the real one first meets them. */
    struct decoder decoder;
    const struct run *target;
    uint32_t *names;
    size_t name_count, name_capacity;
    uint8_t devices[DEVICE_CPU + 1];
};

/* On any thread. With no layout it only forgets the previous block. */
void preview_decode(struct preview *preview, const struct splitter *splitter,
                    const struct trace_layout *layout, const struct line_block *block);
void preview_free(struct preview *preview);

/* In file order: takes the regular rows from `*offset` on, if any, and counts their lines. */
bool regular_take(struct reader *reader, struct line *line, const struct splitter *splitter,
                  struct preview *preview, const struct line_block *block, size_t *offset);

#endif
