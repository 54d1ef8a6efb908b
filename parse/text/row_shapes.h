/*
 * Rows of one length with their delimiters and quotes in the same places have their cells in the same places.
 * Millions of rows share a few dozen such shapes, so the cells are found once for each shape.
 */
#ifndef UMSCOPE_PARSE_TEXT_ROW_SHAPES_H
#define UMSCOPE_PARSE_TEXT_ROW_SHAPES_H

#include "parse/text/cell.h"
#include "trace/key_map.h"

enum {
    SHAPE_CELLS = 24,       /* the most columns that a reader can ask for */
    SHAPE_ROW_LIMIT = 8192, /* bytes; a row is shorter */

    MARKED_BYTES = 64
};

/* As a delimiter: cells are two blanks or more apart, and one that is `-` is empty. */
#define ALIGNED ' '

/* One bit for each of 64 bytes of a row, and none past its end. Aligned text has its dashes for quotes. */
struct row_marks {
    uint64_t delimiters, quotes;
};

/* Rows of one length must come with equally many marks. */
struct marked_row {
    const char *text;
    size_t length;
    const struct row_marks *marks;
    size_t mark_count;
};

struct row_shape {
    struct cell_place {
        uint16_t start, length;
    } cells[SHAPE_CELLS];
    size_t length;
    struct row_marks marks[];
};

/* What a reader wants of a table. A position past the width gives an empty cell. */
struct wanted_cells {
    char delimiter;
    size_t width;
    const size_t *positions;
    size_t count;
};

/* Starts as {0}. */
struct row_shapes {
    char delimiter;
    size_t width, positions[SHAPE_CELLS], position_count;
    uint64_t *store; /* the shapes, end to end */
    size_t stored_words;
    struct key_map index; /* by a hash of the marks: where a shape starts in the store, plus one */
};

/* Makes room for `more` shapes, at most 128. It may forget those so far, which are otherwise kept. */
void row_shapes_prepare(struct row_shapes *shapes, const struct wanted_cells *wanted, size_t more);
/* For row_shapes_find(). */
const struct row_shape *row_shapes_learn(struct row_shapes *shapes, struct marked_row row, uint64_t hash);
void row_shapes_free(struct row_shapes *shapes);

/* For a line of printable ASCII. NULL if it has another width, or a quote inside a cell. */
__attribute__((always_inline)) static inline const struct row_shape *
row_shapes_find(struct row_shapes *shapes, struct marked_row row)
{
    const uint64_t scatter = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t hash = row.length;

#pragma GCC unroll 3
    for (size_t i = 0; i < row.mark_count; i++)
        hash = hash * scatter + row.marks[i].delimiters + 2 * row.marks[i].quotes;
    size_t start = key_map_slot(&shapes->index, hash)->value;
    if (!start)
        return row_shapes_learn(shapes, row, hash);
    const struct row_shape *shape = (const struct row_shape *)&shapes->store[start - 1];
    if (shape->length != row.length)
        return row_shapes_learn(shapes, row, hash);
    uint64_t difference = 0;
#pragma GCC unroll 3
    for (size_t i = 0; i < row.mark_count; i++)
        difference |= (shape->marks[i].delimiters ^ row.marks[i].delimiters) |
                      (shape->marks[i].quotes ^ row.marks[i].quotes);
    return difference ? row_shapes_learn(shapes, row, hash) : shape;
}

/* One of the wanted cells, without its quotes. Unlike libcsv's, it is not trimmed. */
static inline struct cell row_shape_cell(const struct row_shape *shape, const char *row, size_t index)
{
    return (struct cell){row + shape->cells[index].start, shape->cells[index].length};
}

#endif
