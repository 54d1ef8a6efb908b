/* The units in which NVIDIA's Linux driver manages memory, and sets of pages within a block. */
#ifndef UMSCOPE_ANALYZE_DRIVER_BLOCK_H
#define UMSCOPE_ANALYZE_DRIVER_BLOCK_H

#include "trace/units.h"

#include <string.h>

/* Aligned. No migration and no fault's prefetch leaves its block. */
#define DRIVER_BLOCK (2 * MIB)
#define SMALL_PAGE (4 * KIB)
#define BIG_PAGE (64 * KIB)

enum {
    DRIVER_BLOCK_SHIFT = 21,
    BIG_PAGE_SHIFT = 16,
    SMALL_PAGE_SHIFT = 12,
    BLOCK_PAGE_LIMIT = 512, /* with the smallest pages */
    MASK_WORDS = BLOCK_PAGE_LIMIT / 64,
};

struct page_interval {
    unsigned first;
    unsigned end; /* exclusive */
};

/* A set of pages within one block. Starts as {0}. */
struct page_mask {
    uint64_t words[MASK_WORDS];
};

/* The bits of a word that lie in the range, which must reach that word. */
static inline uint64_t range_bits(struct page_interval range, unsigned word)
{
    uint64_t bits = UINT64_MAX;
    if (range.first > word * 64)
        bits <<= range.first % 64;
    if (range.end < (word + 1) * 64)
        bits &= ~(UINT64_MAX << (range.end % 64));
    return bits;
}

static inline void mask_add(struct page_mask *mask, struct page_interval range)
{
    for (unsigned word = range.first / 64; word * 64 < range.end; word++)
        mask->words[word] |= range_bits(range, word);
}

static inline void mask_remove(struct page_mask *mask, struct page_interval range)
{
    for (unsigned word = range.first / 64; word * 64 < range.end; word++)
        mask->words[word] &= ~range_bits(range, word);
}

static inline bool mask_meets(const struct page_mask *mask, struct page_interval range)
{
    for (unsigned word = range.first / 64; word * 64 < range.end; word++)
        if (mask->words[word] & range_bits(range, word))
            return true;
    return false;
}

static inline bool mask_has(const struct page_mask *mask, unsigned page)
{
    return (mask->words[page / 64] >> (page % 64) & 1) != 0;
}

/* The first page of the set from `page` on, or BLOCK_PAGE_LIMIT. */
static inline unsigned mask_next(const struct page_mask *mask, unsigned page)
{
    for (; page < BLOCK_PAGE_LIMIT; page = (page | 63) + 1)
        if (mask->words[page / 64] >> (page % 64))
            return page + (unsigned)__builtin_ctzll(mask->words[page / 64] >> (page % 64));
    return BLOCK_PAGE_LIMIT;
}

static inline unsigned mask_count(const struct page_mask *mask, struct page_interval range)
{
    unsigned count = 0;
    for (unsigned word = range.first / 64; word * 64 < range.end; word++) {
        uint64_t bits = mask->words[word] & range_bits(range, word);
        if (bits)
            count += bits == UINT64_MAX ? 64 : (unsigned)__builtin_popcountll(bits);
    }
    return count;
}

static inline void mask_unite(struct page_mask *mask, const struct page_mask *other)
{
    for (unsigned word = 0; word < MASK_WORDS; word++)
        mask->words[word] |= other->words[word];
}

static inline void mask_subtract(struct page_mask *mask, const struct page_mask *other)
{
    for (unsigned word = 0; word < MASK_WORDS; word++)
        mask->words[word] &= ~other->words[word];
}

static inline bool masks_meet(const struct page_mask *a, const struct page_mask *b)
{
    uint64_t common = 0;
    for (unsigned word = 0; word < MASK_WORDS; word++)
        common |= a->words[word] & b->words[word];
    return common != 0;
}

static inline bool masks_equal(const struct page_mask *a, const struct page_mask *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

#endif
