#include "analyze/arrays/list.h"

#include <stdlib.h>

void arrays_append(struct arrays *arrays, struct array array)
{
    arrays->items = memory_reserve(arrays->items, &arrays->capacity, arrays->count + 1, sizeof array);
    arrays->items[arrays->count++] = array;
}

void arrays_free(struct arrays *arrays)
{
    for (size_t i = 0; i < arrays->count; i++)
        free(arrays->items[i].name);
    free(arrays->items);
    *arrays = (struct arrays){0};
}

size_t arrays_search(const struct arrays *arrays, uint64_t address)
{
    if (!arrays->count)
        return 0;
    size_t low = 0;
    for (size_t count = arrays->count; count > 1; count -= count / 2)
        low += arrays->items[low + count / 2].address <= address ? count / 2 : 0;
    return low + (array_end(&arrays->items[low]) <= address);
}

size_t arrays_index(const struct arrays *arrays, uint64_t address)
{
    size_t index = arrays_search(arrays, address);
    return index < arrays->count && arrays->items[index].address <= address ? index : arrays->count;
}

const struct array *arrays_at(const struct arrays *arrays, uint64_t address)
{
    size_t index = arrays_index(arrays, address);
    return index < arrays->count ? &arrays->items[index] : NULL;
}

static int compare_addresses(const void *a, const void *b)
{
    const struct array *left = a;
    const struct array *right = b;
    if (left->address != right->address)
        return left->address < right->address ? -1 : 1;
    return (left->order > right->order) - (left->order < right->order);
}

static void sort_by_address(struct arrays *arrays)
{
    if (arrays->count)
        qsort(arrays->items, arrays->count, sizeof *arrays->items, compare_addresses);
}

/* What the two do not have in common is no longer true of the whole. */
static void join(struct array *whole, const struct array *part)
{
    bool same_extent = part->address == whole->address && part->exact_size == whole->exact_size;
    whole->size = max64(whole->size, (int64_t)(array_end(part) - whole->address));
    whole->exact_size = same_extent ? whole->exact_size : 0;
    whole->allocations += part->allocations;
    whole->label = whole->label == part->label ? part->label : NULL;
    whole->order = part->order < whole->order ? part->order : whole->order;
    if (whole->place.function != part->place.function || whole->place.line != part->place.line)
        whole->place = (struct code_place){0};
    if (whole->nvtx_range != part->nvtx_range)
        whole->nvtx_range = NAME_NONE;
}

void arrays_join_overlaps(struct arrays *arrays)
{
    sort_by_address(arrays);
    size_t kept = arrays->count ? 1 : 0;
    for (size_t i = 1; i < arrays->count; i++) {
        if (arrays->items[i].address < array_end(&arrays->items[kept - 1]))
            join(&arrays->items[kept - 1], &arrays->items[i]);
        else
            arrays->items[kept++] = arrays->items[i];
    }
    arrays->count = kept;
}

void arrays_join_within(struct arrays *arrays, uint64_t gap,
                        bool (*keeps_apart)(const struct array *before, const struct array *next))
{
    size_t kept = arrays->count ? 1 : 0;
    for (size_t i = 1; i < arrays->count; i++) {
        struct array *last = &arrays->items[kept - 1];
        const struct array *next = &arrays->items[i];
        if (next->address - array_end(last) < gap && array_end(next) - last->address <= INT64_MAX &&
            !(keeps_apart && keeps_apart(last, next)))
            join(last, next);
        else
            arrays->items[kept++] = *next;
    }
    arrays->count = kept;
}

void arrays_limit(struct arrays *arrays, size_t limit)
{
    for (size_t before = SIZE_MAX; arrays->count > limit && arrays->count < before;) {
        uint64_t narrowest = UINT64_MAX;
        for (size_t i = 1; i < arrays->count; i++) {
            uint64_t gap = arrays->items[i].address - array_end(&arrays->items[i - 1]);
            narrowest = gap < narrowest ? gap : narrowest;
        }
        before = arrays->count;
        arrays_join_within(arrays, 2 * narrowest + DRIVER_BLOCK, NULL);
    }
}

/* A name laid over the start of an allocation does not change where that was made. */
static struct array laid_over(struct array array, const struct arrays *under)
{
    const struct array *covered = arrays_at(under, array.address);
    if (covered && array.origin == ARRAY_NAMED) {
        array.place = covered->place;
        array.nvtx_range = covered->nvtx_range;
        array.order = covered->order;
    }
    return array;
}

void arrays_overlay(struct arrays *under, const struct arrays *over)
{
    struct arrays result = {0};
    for (size_t i = 0; i < under->count; i++) {
        const struct array *whole = &under->items[i];
        struct array part = *whole;
        uint64_t end = array_end(whole);
        for (size_t next = arrays_search(over, part.address); part.address < end; next++) {
            bool cut = next < over->count && over->items[next].address < end;
            uint64_t part_end = cut ? over->items[next].address : end;
            part.size = (int64_t)(part_end - part.address);
            part.exact_size = part.size == whole->size ? whole->exact_size : 0;
            if (part_end > part.address)
                arrays_append(&result, part);
            part.address = cut ? array_end(&over->items[next]) : end;
        }
    }
    for (size_t i = 0; i < over->count; i++)
        arrays_append(&result, laid_over(over->items[i], under));
    sort_by_address(&result);
    arrays_free(under);
    *under = result;
}
