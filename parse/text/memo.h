/* Remembers a small number for cells that keep recurring, at less cost than interning them. */
#ifndef UMSCOPE_PARSE_TEXT_MEMO_H
#define UMSCOPE_PARSE_TEXT_MEMO_H

#include "parse/text/plain_number.h"
#include "trace/key_map.h"

enum {
    MEMO_BYTES = 48, /* so many are read from the start of any cell: it must lie in a block */
    MEMO_ENTRIES = 256
};

typedef uint64_t memo_vector __attribute__((vector_size(16)));

struct memo_entry {
    memo_vector text[MEMO_BYTES / sizeof(memo_vector)], mask[MEMO_BYTES / sizeof(memo_vector)];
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

/* A cell has a value for each topic. The names of rows differ near their ends, as do the indices of GPUs. */
static inline uint64_t memo_key(unsigned topic, struct cell cell)
{
    const char *end = cell.text + cell.length;
    if (cell.length >= 16)
        return eight_characters(end - 16) + 2 * eight_characters(end - 8) + topic;
    size_t beyond = cell.length < 8 ? 8 - cell.length : 0;
    return cell.length ? (eight_characters(end + beyond - 8) << 8 * beyond) + topic : 0;
}

static inline bool memo_recall(const struct memo *memo, unsigned topic, struct cell cell, unsigned *value)
{
    const struct memo_entry *entry = &memo->entries[key_map_slot(&memo->index, memo_key(topic, cell))->value];
    memo_vector difference = {0};
#pragma GCC unroll 3
    for (size_t i = 0; i < MEMO_BYTES / sizeof difference; i++) {
        memo_vector text;
        memcpy(&text, cell.text + i * sizeof text, sizeof text);
        difference |= (text ^ entry->text[i]) & entry->mask[i];
    }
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
    uint64_t *number = key_map_put(&memo->index, memo_key(topic, cell));
    *number = *number ? *number : memo->index.count;
    struct memo_entry *entry = &memo->entries[*number];
    *entry = (struct memo_entry){.length = cell.length, .value = value};
    memcpy(entry->text, cell.text, cell.length);
    memset(entry->mask, 0xff, cell.length);
    return value;
}

#endif
