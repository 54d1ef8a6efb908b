#include "analyze/driver/stretches.h"

#include "trace/memory.h"

#include <stdlib.h>

struct bitset bitset_new(size_t last)
{
    struct bitset set = {0};
    size_t highest = last;
    do {
        highest /= 64;
        set.levels[set.depth++] = memory_zeroed(highest + 1, sizeof(uint64_t));
    } while (highest);
    bitset_add(&set, 0);
    bitset_add(&set, last);
    return set;
}

void bitset_free(struct bitset *set)
{
    for (int level = 0; level < set->depth; level++)
        free(set->levels[level]);
    *set = (struct bitset){0};
}

struct stretches stretches_new(size_t cell_count)
{
    return (struct stretches){bitset_new(cell_count), memory_zeroed(cell_count + 1, sizeof(uint16_t)),
                              cell_count};
}

/* Most spans lie in one word, after another stretch's start. Those need no search, and no branch. */
static bool assign_in_word(struct stretches *stretches, size_t first, size_t end, uint16_t value)
{
    uint64_t *word = &stretches->starts.levels[0][first / 64];
    uint64_t before = *word & ((UINT64_C(1) << first % 64) - 1);
    if (!before || end / 64 != first / 64 || end == stretches->cell_count)
        return false;
    uint64_t up_to_end = *word & UINT64_MAX >> (63 - end % 64);
    uint16_t preceding = stretches->values[(first | 63) - (size_t)__builtin_clzll(before)];
    uint16_t following = stretches->values[(first | 63) - (size_t)__builtin_clzll(up_to_end)];
    stretches->values[first] = value;
    stretches->values[end] = following;
    *word = before | (uint64_t)(preceding != value) << first % 64 |
            (uint64_t)(following != value) << end % 64 | (*word ^ up_to_end);
    return true;
}

void stretches_assign(struct stretches *stretches, size_t first, size_t end, uint16_t value)
{
    struct bitset *starts = &stretches->starts;
    if (assign_in_word(stretches, first, end, value))
        return;
    if (end < stretches->cell_count) {
        uint16_t following = stretches_value(stretches, end);
        stretches->values[end] = following;
        if (following == value)
            bitset_remove(starts, end);
        else
            bitset_add(starts, end);
    }
    for (size_t covered; (covered = stretches_end(stretches, first, end)) < end;)
        bitset_remove(starts, covered);
    stretches->values[first] = value;
    if (first && stretches_value(stretches, first - 1) == value)
        bitset_remove(starts, first);
    else
        bitset_add(starts, first);
}

void stretches_free(struct stretches *stretches)
{
    bitset_free(&stretches->starts);
    free(stretches->values);
    *stretches = (struct stretches){0};
}
