#include "collect/words.h"

#include <stdlib.h>
#include <string.h>
#include <wordexp.h>

void words_take(struct words *words, char *word)
{
    words->items = memory_reserve(words->items, &words->capacity, words->count + 2, sizeof *words->items);
    words->items[words->count++] = word;
    words->items[words->count] = NULL;
}

void words_add(struct words *words, const char *word)
{
    words_take(words, string_copy(word));
}

void words_addf(struct words *words, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    words_take(words, string_vformat(format, arguments));
    va_end(arguments);
}

void words_add_all(struct words *words, const char *const *vector)
{
    for (; vector && *vector; vector++)
        words_add(words, *vector);
}

void words_add_pieces(struct words *words, const char *list, char separator)
{
    for (const char *end = strchr(list, separator); end; end = strchr(list, separator)) {
        words_take(words, string_slice(list, (size_t)(end - list)));
        list = end + 1;
    }
    words_add(words, list);
}

bool words_add_command(struct words *words, const char *command, struct error *error)
{
    wordexp_t split = {0};
    int failure = wordexp(command, &split, WRDE_NOCMD | WRDE_UNDEF);
    const char *brace = failure == WRDE_BADCHAR ? strchr(command, '{') : NULL;
    int name = brace && (brace == command || brace[-1] != '$') ? (int)strcspn(brace + 1, "{}, ") : 0;
    if (name && brace[1 + name] == '}')
        return error_set(error, "the command '%s' needs values for its braces: --param %.*s=A,B", command,
                         name, brace + 1);
    if (failure == WRDE_BADCHAR || failure == WRDE_CMDSUB)
        return error_set(error, "the command '%s' needs a shell; write it as \"sh -c '...'\"", command);
    if (failure == WRDE_BADVAL)
        return error_set(error, "the command '%s' uses a variable that is not set", command);
    if (failure)
        return error_set(error, "the command '%s' cannot be split into words; check its quotes", command);
    size_t count = split.we_wordc;
    words_add_all(words, (const char *const *)split.we_wordv);
    wordfree(&split);
    return count > 0 || error_set(error, "a command is empty");
}

bool words_contain(const struct words *words, const char *word)
{
    for (size_t i = 0; i < words->count; i++)
        if (strcmp(words->items[i], word) == 0)
            return true;
    return false;
}

const char *const *words_vector(const struct words *words)
{
    return (const char *const *)words->items;
}

static void add_quoted(struct text *text, const char *word)
{
    static const char PLAIN[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
    if (*word && !word[strspn(word, PLAIN)]) {
        text_add(text, word);
        return;
    }
    if (!*word)
        text_add(text, "''");
    /* Never an empty '' within a word: glibc's wordexp() takes one at the start for a word of its own. */
    while (*word) {
        size_t length = strcspn(word, "'");
        if (length)
            text_addf(text, "'%.*s'", (int)length, word);
        else
            text_add(text, "\\'");
        word += length ? length : 1;
    }
}

void shell_add(struct text *line, const char *const *vector)
{
    for (; vector && *vector; vector++) {
        text_add(line, line->length && line->data[line->length - 1] != '\n' ? " " : "");
        add_quoted(line, *vector);
    }
}

char *words_quote(const struct words *words)
{
    struct text line = {0};
    shell_add(&line, words_vector(words));
    return text_take(&line);
}

void words_free(struct words *words)
{
    for (size_t i = 0; i < words->count; i++)
        free(words->items[i]);
    free(words->items);
    *words = (struct words){0};
}
