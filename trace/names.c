#include "trace/names.h"

#include "trace/memory.h"

#include <stdlib.h>
#include <string.h>

/* Enough for a summary, of which a study has very many. */
enum {
    FIRST_SLOTS = 64,
    FIRST_POOL_BYTES = 512
};

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 29;
}

static uint32_t hash_text(const char *text, size_t length)
{
    uint64_t hash = length;
    uint64_t word = 0;
    for (size_t at = 0; at + sizeof word < length; at += sizeof word) {
        memcpy(&word, text + at, sizeof word);
        hash = mix(hash, word);
    }
    /* The last word overlaps the one before, since a copy of varying length is slow. */
    if (length >= sizeof word)
        memcpy(&word, text + length - sizeof word, sizeof word);
    else
        memcpy(&word, text, length);
    return (uint32_t)(mix(mix(hash, word), 0) >> 32);
}

static size_t start_of(const struct names *names, uint32_t id)
{
    return id > 1 ? names->ends[id - 2] : 0;
}

/* The name's slot, or the free one where it belongs. */
static struct name_slot *find_slot(const struct names *names, const char *text, size_t length, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        struct name_slot *slot = &names->slots[at & (names->slot_count - 1)];
        if (!slot->id)
            return slot;
        if (slot->hash != hash)
            continue;
        size_t start = start_of(names, slot->id);
        if (names->ends[slot->id - 1] - start == length + 1 && memcmp(names->pool + start, text, length) == 0)
            return slot;
    }
}

static void grow_slots(struct names *names)
{
    size_t count = names->slot_count ? 2 * names->slot_count : FIRST_SLOTS;
    /* Unlike memory_zeroed(), this gets huge pages. */
    struct name_slot *slots = memset(memory_resize(NULL, count, sizeof *slots), 0, count * sizeof *slots);
    for (size_t i = 0; i < names->slot_count; i++) {
        if (!names->slots[i].id)
            continue;
        size_t at = names->slots[i].hash;
        while (slots[at & (count - 1)].id)
            at++;
        slots[at & (count - 1)] = names->slots[i];
    }
    free(names->slots);
    names->slots = slots;
    names->slot_count = count;
}

uint32_t names_intern(struct names *names, const char *text, size_t length)
{
    if (!length)
        return NAME_NONE;
    if (!names->slot_count) {
        names->pool = memory_reserve(names->pool, &names->pool_capacity, FIRST_POOL_BYTES, 1);
        names->ends =
            memory_reserve(names->ends, &names->ends_capacity, FIRST_SLOTS / 2, sizeof *names->ends);
    }
    if (2 * names->count >= names->slot_count)
        grow_slots(names);
    uint32_t hash = hash_text(text, length);
    struct name_slot *slot = find_slot(names, text, length, hash);
    if (slot->id)
        return slot->id;

    names->pool = memory_reserve(names->pool, &names->pool_capacity, names->pool_length + length + 1, 1);
    memcpy(names->pool + names->pool_length, text, length);
    names->pool_length += length;
    names->pool[names->pool_length++] = '\0';
    APPEND(names->ends, names->count, names->ends_capacity, names->pool_length);
    *slot = (struct name_slot){hash, (uint32_t)names->count};
    return slot->id;
}

uint32_t names_intern_string(struct names *names, const char *string)
{
    return names_intern(names, string, strlen(string));
}

void names_prefetch(const struct names *names, const char *string)
{
    if (names->slot_count)
        __builtin_prefetch(&names->slots[hash_text(string, strlen(string)) & (names->slot_count - 1)]);
}

uint32_t names_find(const struct names *names, const char *string)
{
    size_t length = strlen(string);
    return names->count ? find_slot(names, string, length, hash_text(string, length))->id : NAME_NONE;
}

const char *names_text(const struct names *names, uint32_t id)
{
    return id == NAME_NONE ? "" : names->pool + start_of(names, id);
}

void names_free(struct names *names)
{
    free(names->pool);
    free(names->ends);
    free(names->slots);
    *names = (struct names){0};
}
