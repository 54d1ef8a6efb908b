/* Items that are found by a text, which is given as to printf(). */
#ifndef UMSCOPE_TRACE_KEYED_H
#define UMSCOPE_TRACE_KEYED_H

#include "trace/memory.h"
#include "trace/names.h"

/* Starts as {.size = sizeof ITEM}. */
struct keyed {
    size_t size;
    void *items; /* in order of first appearance; they move when one is added */
    size_t count, capacity;
    struct names keys;
};

/* Adds it, zeroed, if it is new. */
NEVER_NULL PRINTF_LIKE(2) void *keyed_item(struct keyed *keyed, const char *format, ...);
/* NULL if there is none. */
PRINTF_LIKE(2) void *keyed_find(const struct keyed *keyed, const char *format, ...);
const char *keyed_key(const struct keyed *keyed, size_t index);
void keyed_free(struct keyed *keyed);

#endif
