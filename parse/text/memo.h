/* Remembers a small number for cells that keep recurring, at less cost than interning them. */
#ifndef UMSCOPE_PARSE_TEXT_MEMO_H
#define UMSCOPE_PARSE_TEXT_MEMO_H

#include "parse/text/plain_number.h"
#include "trace/key_map.h"

enum {
    MEMO_BYTES = 48, /* of the longest cell that is remembered */
    MEMO_ENTRIES = 256
};

typedef uint64_t memo_vector __attribute__((vector_size(16)));

/* Three pieces, which may overlap, hold all of a cell's text. */
struct memo_entry {
    memo_vector start, middle, end;
    size_t length;
    unsigned value;
};

/* Starts as {0}, and is cleared before use. An empty cell recalls 0. Free the index. */
struct memo {
    struct key_map index; /* of `entries`, whose first stays empty */
    struct memo_entry entries[MEMO_ENTRIES];
};

static inline void memo_clear(struct memo *memo)
{
    key_map_free(&memo->index);
    key_map_reserve(&memo->index, 4 * (size_t)MEMO_ENTRIES);
}

/* The cell must lie in a block, since up to eight bytes past it are read. */
static inline struct memo_entry memo_entry_of(struct cell cell)
{
    struct memo_entry entry = {.length = cell.length};
    if (cell.length >= sizeof entry.end) {
        size_t last = cell.length - sizeof entry.end;
        memcpy(&entry.start, cell.text, sizeof entry.start);
        memcpy(&entry.middle, cell.text + last / 2, sizeof entry.middle);
        memcpy(&entry.end, cell.text + last, sizeof entry.end);
    } else if (cell.length >= 8) {
        entry.end = (memo_vector){eight_characters(cell.text), eight_characters(cell.text + cell.length - 8)};
    } else if (cell.length) {
        entry.end[0] = eight_characters(cell.text) << (64 - 8 * cell.length);
    }
    return entry;
}

/* A cell has a value for each topic. The names of rows differ near their ends, as do the indices of GPUs. */
static inline uint64_t memo_key(unsigned topic, const struct memo_entry *entry)
{
    return entry->end[0] + 2 * entry->end[1] + topic;
}

static inline bool memo_recall(const struct memo *memo, unsigned topic, struct cell cell, unsigned *value)
{
    struct memo_entry sought = memo_entry_of(cell);
    const struct memo_entry *entry =
        &memo->entries[key_map_slot(&memo->index, memo_key(topic, &sought))->value];
    memo_vector difference =
        (sought.start ^ entry->start) | (sought.middle ^ entry->middle) | (sought.end ^ entry->end);
    *value = entry->value;
    return !(difference[0] | difference[1] | (entry->length ^ cell.length));
}

/* Returns the value. */
static inline unsigned memo_keep(struct memo *memo, unsigned topic, struct cell cell, unsigned value)
{
    if (!cell.length || cell.length > MEMO_BYTES)
        return value;
    if (memo->index.count + 1 == MEMO_ENTRIES)
        memo_clear(memo);
    struct memo_entry entry = memo_entry_of(cell);
    entry.value = value;
    uint64_t *number = key_map_put(&memo->index, memo_key(topic, &entry));
    *number = *number ? *number : memo->index.count;
    memo->entries[*number] = entry;
    return value;
}

#endif
