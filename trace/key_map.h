/* The hash table for numbers; trace/names.h is the one for text. */
#ifndef UMSCOPE_TRACE_KEY_MAP_H
#define UMSCOPE_TRACE_KEY_MAP_H

#include <stddef.h>
#include <stdint.h>

struct key_slot {
    uint64_t key;
    uint64_t value; /* 0 in a free slot */
};

/* Starts as {0}. Every key has the value 0 until it is given another, which must not become 0 again. */
struct key_map {
    struct key_slot *slots;
    size_t count, slot_count;
    int shift; /* that leaves of a hash the number of a slot */
};

/* At least so many, from 2. In a sparse map few keys collide, so that a search is well predicted. */
void key_map_reserve(struct key_map *map, size_t slot_count);
/* Its `count` keys in ascending order. Free the result. */
uint64_t *key_map_sorted_keys(const struct key_map *map);
void key_map_free(struct key_map *map);

/* Where the search for a key begins, for a caller that warms the cache. The map must not be empty. */
static inline struct key_slot *key_map_home(const struct key_map *map, uint64_t key)
{
    return &map->slots[key * UINT64_C(0x9E3779B97F4A7C15) >> map->shift];
}

/* The key's slot, or the free one where it belongs. The map must not be empty. */
static inline struct key_slot *key_map_slot(const struct key_map *map, uint64_t key)
{
    struct key_slot *slot = key_map_home(map, key);
    while (slot->key != key && slot->value)
        slot = slot + 1 < map->slots + map->slot_count ? slot + 1 : map->slots;
    return slot;
}

static inline uint64_t key_map_get(const struct key_map *map, uint64_t key)
{
    return map->slots ? key_map_slot(map, key)->value : 0;
}

/* The key's value, which the caller must leave other than 0. Valid until the next call. */
static inline uint64_t *key_map_put(struct key_map *map, uint64_t key)
{
    if (3 * map->count >= 2 * map->slot_count)
        key_map_reserve(map, map->slots ? 2 * map->slot_count : 16);
    struct key_slot *slot = key_map_slot(map, key);
    map->count += !slot->value;
    slot->key = key;
    return &slot->value;
}

#endif
