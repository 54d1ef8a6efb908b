#include "trace/keyed.h"

#include <stdlib.h>
#include <string.h>

/* The empty name has no id of its own. */
#define EMPTY_KEY "\x01"

void *keyed_item(struct keyed *keyed, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *key = string_vformat(format, arguments);
    va_end(arguments);
    size_t index = names_intern_string(&keyed->keys, *key ? key : EMPTY_KEY) - 1;
    free(key);
    if (index == keyed->count) {
        keyed->items = memory_reserve(keyed->items, &keyed->capacity, ++keyed->count, keyed->size);
        memset((char *)keyed->items + index * keyed->size, 0, keyed->size);
    }
    return (char *)keyed->items + index * keyed->size;
}

void *keyed_find(const struct keyed *keyed, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *key = string_vformat(format, arguments);
    va_end(arguments);
    uint32_t id = names_find(&keyed->keys, *key ? key : EMPTY_KEY);
    free(key);
    return id == NAME_NONE ? NULL : (char *)keyed->items + (id - 1) * keyed->size;
}

const char *keyed_key(const struct keyed *keyed, size_t index)
{
    const char *key = names_text(&keyed->keys, (uint32_t)index + 1);
    return strcmp(key, EMPTY_KEY) == 0 ? "" : key;
}

void keyed_free(struct keyed *keyed)
{
    free(keyed->items);
    names_free(&keyed->keys);
}
