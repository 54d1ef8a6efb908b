/*
 * Allocation that does not return failure. The event store, the one thing that grows with the input, is held
 * to a budget by the sink and fails with a proper error; any other exhaustion ends in the handler.
 */
#ifndef UMSCOPE_TRACE_MEMORY_H
#define UMSCOPE_TRACE_MEMORY_H

#include <stdarg.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define NEVER_NULL __attribute__((returns_nonnull, warn_unused_result))

/* The handler must not return. Without one, exhaustion aborts. */
void memory_on_exhaustion(void (*handler)(void));

/* Everything below is released with free(). */
NEVER_NULL void *memory_zeroed(size_t count, size_t size);
NEVER_NULL void *memory_resize(void *items, size_t count, size_t size);
/* For the event store: NULL on failure, which leaves `items` as they were. */
void *memory_try_resize(void *items, size_t count, size_t size);
/* Makes room for `needed` items, growing geometrically. New room is not zeroed. */
NEVER_NULL void *memory_reserve(void *items, size_t *capacity, size_t needed, size_t size);

/* Adds an item to an array that starts as NULL, with a count and a capacity of 0. */
#define APPEND(items, count, capacity, ...)                                                                  \
    do {                                                                                                     \
        (items) = memory_reserve((items), &(capacity), (count) + 1, sizeof(__typeof__(*(items))));           \
        (items)[count] = (__VA_ARGS__);                                                                      \
        (count)++;                                                                                           \
    } while (0)

/* NULL is copied as NULL. */
char *string_copy(const char *string);
NEVER_NULL char *string_slice(const char *start, size_t length);
NEVER_NULL PRINTF_LIKE(1) char *string_format(const char *format, ...);
NEVER_NULL __attribute__((format(printf, 1, 0))) char *string_vformat(const char *format, va_list arguments);

#endif
