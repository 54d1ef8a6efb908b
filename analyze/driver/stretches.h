/*
 * A small value for each cell, kept as stretches of equal values. An assignment makes at most two new
 * stretches and removes those that it covers, so any series of them takes time in proportion to its length.
 */
#ifndef UMSCOPE_ANALYZE_DRIVER_STRETCHES_H
#define UMSCOPE_ANALYZE_DRIVER_STRETCHES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    BITSET_LEVELS = 7 /* of 64 branches each */
};

/*
 * A set of small numbers that finds its next or previous member in a few steps, however far away. A bit of
 * each level says whether a word of the level below holds any.
 */
struct bitset {
    uint64_t *levels[BITSET_LEVELS];
    int depth;
};

/* Holds 0 to `last`. Both ends start as members and must stay so, which ends every search. */
struct bitset bitset_new(size_t last);
void bitset_free(struct bitset *set);

static inline bool bitset_has(const struct bitset *set, size_t member)
{
    return set->levels[0][member / 64] >> (member % 64) & 1;
}

static inline void bitset_add(struct bitset *set, size_t member)
{
    for (int level = 0; level < set->depth; level++, member /= 64) {
        uint64_t before = set->levels[level][member / 64];
        set->levels[level][member / 64] = before | UINT64_C(1) << (member % 64);
        if (before)
            return;
    }
}

static inline void bitset_remove(struct bitset *set, size_t member)
{
    for (int level = 0; level < set->depth; level++, member /= 64)
        if ((set->levels[level][member / 64] &= ~(UINT64_C(1) << (member % 64))))
            return;
}

/* The least member above `at`, which must be below the last. */
static inline size_t bitset_after(const struct bitset *set, size_t at)
{
    int level = 0;
    uint64_t word;
    for (; !(word = set->levels[level][at / 64] & ~UINT64_C(1) << (at % 64)); level++)
        at /= 64;
    at = at / 64 * 64 + (size_t)__builtin_ctzll(word);
    while (level--)
        at = at * 64 + (size_t)__builtin_ctzll(set->levels[level][at]);
    return at;
}

/* The greatest member that is at most `at`. */
static inline size_t bitset_floor(const struct bitset *set, size_t at)
{
    int level = 0;
    uint64_t word = set->levels[0][at / 64] & UINT64_MAX >> (63 - at % 64);
    while (!word) {
        at /= 64;
        word = set->levels[++level][at / 64] & ((UINT64_C(1) << (at % 64)) - 1);
    }
    at = at / 64 * 64 + 63 - (size_t)__builtin_clzll(word);
    while (level--)
        at = at * 64 + 63 - (size_t)__builtin_clzll(set->levels[level][at]);
    return at;
}

struct stretches {
    struct bitset starts;
    uint16_t *values; /* valid where a stretch starts */
    size_t cell_count;
};

/* All cells start as 0. */
struct stretches stretches_new(size_t cell_count);
void stretches_assign(struct stretches *stretches, size_t first, size_t end, uint16_t value);
void stretches_free(struct stretches *stretches);

static inline uint16_t stretches_value(const struct stretches *stretches, size_t cell)
{
    return stretches->values[bitset_floor(&stretches->starts, cell)];
}

/* Where the stretch that holds `cell` ends, or `limit` if that is sooner. */
static inline size_t stretches_end(const struct stretches *stretches, size_t cell, size_t limit)
{
    /* Most spans are short, and the word that holds their start settles them. */
    uint64_t later_in_word = stretches->starts.levels[0][cell / 64] >> (cell % 64) >> 1;
    size_t end = later_in_word              ? cell + 1 + (size_t)__builtin_ctzll(later_in_word)
                 : limit <= (cell | 63) + 1 ? limit
                                            : bitset_after(&stretches->starts, cell);
    return end < limit ? end : limit;
}

#endif
