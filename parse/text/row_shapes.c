#include "parse/text/row_shapes.h"

#include "parse/text/row.h"
#include "trace/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    SPARSE_SLOTS = 2048,
    STORE_WORDS = UINT16_MAX
};

static size_t words_of_shape(size_t mark_count)
{
    return (sizeof(struct row_shape) + mark_count * sizeof(struct row_marks)) / sizeof(uint64_t);
}

static bool wants_the_same(const struct row_shapes *shapes, const struct wanted_cells *wanted)
{
    return shapes->delimiter == wanted->delimiter && shapes->width == wanted->width &&
           shapes->position_count == wanted->count &&
           memcmp(shapes->positions, wanted->positions, wanted->count * sizeof *wanted->positions) == 0;
}

void row_shapes_prepare(struct row_shapes *shapes, const struct wanted_cells *wanted, size_t more)
{
    bool has_room =

        shapes->stored_words + more * words_of_shape(SHAPE_ROW_LIMIT / MARKED_BYTES) <= STORE_WORDS;
    if (has_room && wants_the_same(shapes, wanted))
        return;
    key_map_free(&shapes->index);
    *shapes = (struct row_shapes){
        .delimiter = wanted->delimiter,
        .width = wanted->width,
        .position_count = wanted->count,
        .store = shapes->store ? shapes->store : memory_resize(NULL, STORE_WORDS, sizeof *shapes->store),
    };
    memcpy(shapes->positions, wanted->positions, wanted->count * sizeof *wanted->positions);
    key_map_reserve(&shapes->index, SPARSE_SLOTS);
}

/* Returns the end of the cell that starts at `at`: a delimiter or the row's end, unless it is malformed. */
static size_t find_cell(const char *row, size_t length, char delimiter, size_t at, struct cell_place *place)
{
    size_t end = at;
    const char *closing = row[at] == '"' ? memchr(row + at + 1, '"', length - at - 1) : NULL;
    if (closing) {
        end = (size_t)(closing - row);
        *place = (struct cell_place){(uint16_t)(at + 1), (uint16_t)(end - at - 1)};
        return end + 1;
    }
    while (end < length && row[end] != delimiter && row[end] != '"')
        end++;
    *place = (struct cell_place){(uint16_t)at, (uint16_t)(end - at)};
    return end;
}

/* Returns how many, or 0 if a quote is out of place. */
static size_t find_cells(const char *row, size_t length, char delimiter, struct cell_place *places)
{
    size_t count = 0;
    for (size_t at = 0; at <= length; at++) {
        at = find_cell(row, length, delimiter, at, &places[count++]);
        if (at < length && row[at] != delimiter)
            return 0;
    }
    return count;
}

static size_t find_aligned_cells(const char *text, size_t length, size_t width, struct cell_place *places)
{
    struct row row = {0};
    row_split_aligned(&row, (struct cell){text, length}, 2, width);
    size_t count = row.count;
    for (size_t i = 0; i < count; i++)
        places[i] = (struct cell_place){(uint16_t)(row.cells[i].text - text),
                                        (uint16_t)(cell_blank(row.cells[i]) ? 0 : row.cells[i].length)};
    row_free(&row);
    return count;
}

const struct row_shape *row_shapes_learn(struct row_shapes *shapes, struct marked_row row, uint64_t hash)
{
    struct cell_place places[SHAPE_ROW_LIMIT];
    size_t count = shapes->delimiter == ALIGNED
                       ? find_aligned_cells(row.text, row.length, shapes->width, places)
                       : find_cells(row.text, row.length, shapes->delimiter, places);
    if (count != shapes->width)
        return NULL;
    struct row_shape *shape = (struct row_shape *)&shapes->store[shapes->stored_words];
    for (size_t i = 0; i < shapes->position_count; i++)
        shape->cells[i] =
            shapes->positions[i] < count ? places[shapes->positions[i]] : (struct cell_place){0};
    shape->length = row.length;
    memcpy(shape->marks, row.marks, row.mark_count * sizeof *row.marks);
    *key_map_put(&shapes->index, hash) = shapes->stored_words + 1;
    shapes->stored_words += words_of_shape(row.mark_count);

    return shape;
}

void row_shapes_free(struct row_shapes *shapes)
{
    free(shapes->store);
    key_map_free(&shapes->index);
}
