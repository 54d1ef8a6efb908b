/* A growing string, and the one place where text from a profile is made safe to show. */
#ifndef UMSCOPE_TRACE_TEXT_H
#define UMSCOPE_TRACE_TEXT_H

#include "trace/memory.h"

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* Starts as {0}. `data` is NUL-terminated once anything has been added. */
struct text {
    char *data;
    size_t length;
    size_t capacity;
};

void text_add_bytes(struct text *text, const char *bytes, size_t length);
void text_add(struct text *text, const char *string);
PRINTF_LIKE(2) void text_addf(struct text *text, const char *format, ...);
/* Adds `separator` first, unless the text is empty. */
void text_join(struct text *text, const char *separator, const char *string);
/* Hands over the string and empties the text. */
NEVER_NULL char *text_take(struct text *text);
void text_free(struct text *text);

/*
 * A new string of valid UTF-8 on one line: white space controls become blanks; other controls, direction
 * overrides and invalid bytes become U+FFFD. Beyond `max_characters` (0: no limit) it ends in an ellipsis.
 * Quoting for a particular output is still the writer's job.
 */
NEVER_NULL char *text_clean(const char *string, size_t max_characters);
/* A new string with `escape` before each of the `specials`. */
NEVER_NULL char *string_escaped(const char *string, const char *specials, char escape);
/* Characters, not bytes, in valid UTF-8. */
size_t text_characters(const char *string);

static inline bool string_starts(const char *string, const char *start)
{
    return strncmp(string, start, strlen(start)) == 0;
}

/* A list of strings that ends in NULL. */
#define ANY_OF(...) ((const char *const[]){__VA_ARGS__, NULL})
bool string_starts_any(const char *string, const char *const *starts);
bool string_contains_any(const char *string, const char *const *parts);

#endif
