#include "analyze/simulation/extents.h"

#include <string.h>

static void append(struct extents *extents, int64_t first, int64_t count, int64_t bytes,
                   const struct model *model)
{
    if (count == 0 || bytes == 0)
        return;
    extents->items =
        memory_reserve(extents->items, &extents->capacity, extents->count + 1, sizeof *extents->items);
    struct extent *extent = &extents->items[extents->count++];
    *extent = (struct extent){.first = first, .count = count};
    extent->block.page_count = (unsigned)((bytes + model->page_size - 1) / model->page_size);
    for (unsigned page = 0; page < extent->block.page_count; page++)
        extent->block.states[page] = model->kind == MODEL_CUDA6 ? STATE_INVALID : STATE_UNTOUCHED;
}

struct extents extents_of_array(int64_t bytes, const struct model *model)
{
    struct extents extents = {0};
    append(&extents, 0, bytes / DRIVER_BLOCK, DRIVER_BLOCK, model);
    append(&extents, bytes / DRIVER_BLOCK, 1, bytes % DRIVER_BLOCK, model);
    return extents;
}

size_t extents_cut(struct extents *extents, int64_t block)
{
    size_t at = 0;
    while (at < extents->count && extents->items[at].first + extents->items[at].count <= block)
        at++;
    if (at == extents->count || extents->items[at].first == block)
        return at;
    extents->items =
        memory_reserve(extents->items, &extents->capacity, extents->count + 1, sizeof *extents->items);
    struct extent *lower = &extents->items[at];
    memmove(lower + 1, lower, (extents->count++ - at) * sizeof *lower);
    lower->count = block - lower->first;
    lower[1].first = block;
    lower[1].count -= lower->count;
    return at + 1;
}

void extents_join(struct extents *extents)
{
    size_t last = 0;
    for (size_t i = 1; i < extents->count; i++) {
        if (memcmp(&extents->items[last].block, &extents->items[i].block, sizeof(struct model_block)) == 0)
            extents->items[last].count += extents->items[i].count;
        else if (++last != i)
            extents->items[last] = extents->items[i];
    }
    extents->count = last + 1;
}
