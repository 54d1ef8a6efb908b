/* Lists of strings, such as argument vectors, and their spelling in a shell. */
#ifndef UMSCOPE_COLLECT_WORDS_H
#define UMSCOPE_COLLECT_WORDS_H

#include "trace/error.h"
#include "trace/text.h"

/* A vector: a list of strings that ends in NULL. */
#define WORDS ANY_OF

/* Starts as {0}. Once anything is added, `items` ends in NULL. */
struct words {
    char **items;
    size_t count;
    size_t capacity;
};

/* Takes ownership of the word. */
void words_take(struct words *words, char *word);
/* These copy their strings. */
void words_add(struct words *words, const char *word);
PRINTF_LIKE(2) void words_addf(struct words *words, const char *format, ...);
void words_add_all(struct words *words, const char *const *vector);
/* Adds each piece of `list` between separators, empty ones too. */
void words_add_pieces(struct words *words, const char *list, char separator);

/*
 * Adds the words that a shell would make of `command`: quotes, $VARIABLE, ~ and wildcards work. No shell
 * runs, so pipes, redirections and command substitution are errors, as is an empty command.
 */
bool words_add_command(struct words *words, const char *command, struct error *error);

bool words_contain(const struct words *words, const char *word);
const char *const *words_vector(const struct words *words);
/* One string that a POSIX shell, or words_add_command(), splits into the same words. The caller frees it. */
char *words_quote(const struct words *words);
/* Adds words in that spelling, after a blank unless they start a line. */
void shell_add(struct text *line, const char *const *vector);
void words_free(struct words *words);

#endif
