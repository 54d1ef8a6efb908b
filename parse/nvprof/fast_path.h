/*
 * The fast path: regular rows of a trace, without libcsv. Another thread may decode a block ahead of its
 * turn, guessing that no table will change before it. The guess is checked, so results never depend on it.
 */
#ifndef UMSCOPE_PARSE_NVPROF_FAST_PATH_H
#define UMSCOPE_PARSE_NVPROF_FAST_PATH_H

#include "parse/nvprof/trace_row.h"

enum {
    GUESSED_RANKS = 16384,
    GUESSED_LAYOUTS = 32
};

/* The steady traces of a log's readers, as they once were. */
struct layout_guess {
    size_t count, rank_count;
    struct trace_layout layouts[GUESSED_LAYOUTS];
    uint8_t of_rank[1 + GUESSED_RANKS]; /* from NO_RANK on: one more than an index, or 0 */
};

void layout_guess_make(struct layout_guess *guess, const struct readers *readers);
void layout_guess_copy(struct layout_guess *copy, const struct layout_guess *guess);

/* The events decoded from a block. Starts as {0}, and is reused. */
struct preview {
    struct event *events, *sorted;
    struct row_origin *origins; /* beside the events, in a log with ranks */
    size_t event_count, event_capacity, sorted_capacity, origin_capacity;
    struct row_stretch *stretches; /* of consecutive regular rows */
    size_t stretch_count, stretch_capacity, next_stretch;
    struct rank_share *shares; /* of each stretch */
    size_t share_count, share_capacity;
    uint32_t *share_of_rank; /* while a stretch is sorted */
    size_t rank_capacity;

    /* Names and GPUs are numbered in a scratch run, and renumbered as the real one first meets them. */
    struct decoder decoder;
    const struct run *target;
    uint32_t numbering; /* counts the changes of target */
    struct renamed *names;
    size_t name_count, name_capacity;
    uint8_t devices[DEVICE_CPU + 1];
};

/* On any thread. The guess must last until the block is taken. With an empty one, it only forgets the
 * previous block. */
void preview_decode(struct preview *preview, const struct splitter *splitter,
                    const struct layout_guess *guess, const struct line_block *block);
void preview_free(struct preview *preview);

/* In file order: takes the regular rows from `*offset` on, if any, and counts their lines. */
struct fast_path {
    const struct splitter *splitter;
    const struct readers *readers;
    struct line *line;
    struct preview in_turn; /* for rows that no other thread has decoded */
};

bool fast_path_take(struct fast_path *path, struct preview *preview, const struct line_block *block,
                    size_t *offset);

#endif
