#include "parse/text/cell.h"

#include <stdlib.h>

static struct cell after(struct cell cell, size_t count)
{
    return (struct cell){cell.text + count, cell.length - count};
}

void cell_store(char **string, struct cell cell)
{
    free(*string);
    *string = string_slice(cell.text, cell.length);
}

bool cell_contains(struct cell cell, const char *string)
{
    size_t length = strlen(string);
    int first = *string | ' ';
    int last = string[length - 1] | ' ';
    for (size_t at = 0; at + length <= cell.length; at++)
        if ((cell.text[at] | ' ') == first && (cell.text[at + length - 1] | ' ') == last &&
            strncasecmp(cell.text + at, string, length) == 0)
            return true;
    return false;
}

bool cell_is_any(struct cell cell, const char *const *strings)
{
    while (*strings && !cell_is(cell, *strings))
        strings++;
    return *strings != NULL;
}

bool cell_contains_any(struct cell cell, const char *const *strings)
{
    while (*strings && !cell_contains(cell, *strings))
        strings++;
    return *strings != NULL;
}

bool cell_take_prefix(struct cell *cell, const char *prefix)
{
    size_t length = cell_shared_length(*cell, prefix);
    if (prefix[length])
        return false;
    *cell = cell_trim(after(*cell, length));
    return true;
}

struct cell cell_take_until(struct cell *cell, char separator)
{
    const char *end = memchr(cell->text, separator, cell->length);
    struct cell taken = {cell->text, end ? (size_t)(end - cell->text) : cell->length};
    *cell = cell_trim(after(*cell, taken.length + (end != NULL)));
    return cell_trim(taken);
}

bool is_one_of(const char *word, const char *choices)
{
    for (struct cell rest = cell_of(choices); rest.length;)
        if (cell_is(cell_take_until(&rest, '|'), word))
            return true;
    return false;
}
