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

void stretches_assign(struct stretches *stretches, size_t first, size_t end, uint16_t value)
{
    struct bitset *starts = &stretches->starts;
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
