/* A piece of a line, lent as pointer and length. It has no NUL at its end. */
#ifndef UMSCOPE_PARSE_TEXT_CELL_H
#define UMSCOPE_PARSE_TEXT_CELL_H

#include "trace/names.h"
#include "trace/text.h"

#include <ctype.h>
#include <strings.h>

struct cell {
    const char *text;
    size_t length;
};

#define CELL_EMPTY ((struct cell){"", 0})
/* The arguments of "%.*s", cut to a length that suits a message. */
#define CELL_SHOWN(cell) (int)((cell).length < 60 ? (cell).length : 60), (cell).text

/* Empty, or the `-` that aligned tables print for nothing. */
static inline bool cell_blank(struct cell cell)
{
    return !cell.length || (cell.length == 1 && *cell.text == '-');
}

static inline struct cell cell_of(const char *string)
{
    return (struct cell){string, strlen(string)};
}

/* Without blanks and tabs at either end. */
static inline struct cell cell_trim(struct cell cell)
{
    while (cell.length && (*cell.text == ' ' || *cell.text == '\t'))
        cell = (struct cell){cell.text + 1, cell.length - 1};
    while (cell.length && (cell.text[cell.length - 1] == ' ' || cell.text[cell.length - 1] == '\t'))
        cell.length--;
    return cell;
}

static inline uint32_t intern_cell(struct names *names, struct cell cell)
{
    return names_intern(names, cell.text, cell.length);
}

/* Frees the string, and puts a copy of the cell in its place. */
void cell_store(char **string, struct cell cell);

/* These ignore case. Most calls fail at the first letter, sooner than strncasecmp() could be entered. */
static inline size_t cell_shared_length(struct cell cell, const char *string)
{
    size_t at = 0;
    while (at < cell.length && string[at] &&
           (cell.text[at] == string[at] ||
            ((cell.text[at] ^ string[at]) == ' ' && isalpha((unsigned char)string[at]))))
        at++;
    return at;
}

static inline bool cell_is(struct cell cell, const char *string)
{
    size_t shared = cell_shared_length(cell, string);
    return shared == cell.length && !string[shared];
}

/* The string is not empty. */
bool cell_contains(struct cell cell, const char *string);
/* For lists made with ANY_OF(). */
bool cell_is_any(struct cell cell, const char *const *strings);
bool cell_contains_any(struct cell cell, const char *const *strings);
/* If the cell starts with `prefix`, removes that and the blanks after it. */
bool cell_take_prefix(struct cell *cell, const char *prefix);
/* Removes and returns all up to the first `separator`, which is removed too. Both parts are trimmed. */
struct cell cell_take_until(struct cell *cell, char separator);
/* Whether the word is among "one|other", in any case. */
bool is_one_of(const char *word, const char *choices);

#endif
