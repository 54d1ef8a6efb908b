#include "trace/key_map.h"

#include "trace/memory.h"
#include "trace/units.h"

#include <stdlib.h>

void key_map_reserve(struct key_map *map, size_t slot_count)
{
    if (map->slot_count >= slot_count)
        return;
    struct key_map old = *map;

    map->shift = __builtin_clzll(slot_count - 1);
    map->slot_count = (size_t)1 << (64 - map->shift);
    map->slots = memory_zeroed(map->slot_count, sizeof *map->slots);
    for (size_t i = 0; i < old.slot_count; i++)
        if (old.slots[i].value)
            *key_map_slot(map, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

static int compare_keys(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

uint64_t *key_map_sorted_keys(const struct key_map *map)
{
    uint64_t *keys = memory_resize(NULL, map->count, sizeof *keys);
    size_t count = 0;
    for (size_t i = 0; i < map->slot_count; i++)
        if (map->slots[i].value)
            keys[count++] = map->slots[i].key;
    qsort(keys, count, sizeof *keys, compare_keys);
    return keys;
}

void key_map_free(struct key_map *map)
{
    free(map->slots);
    *map = (struct key_map){0};
}
