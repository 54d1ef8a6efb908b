#include "trace/suggest.h"

#include "trace/units.h"

#include <ctype.h>
#include <string.h>

enum {
    LONGEST_WORD = 48
};

static const char *next_choice(const char *choice)
{
    const char *bar = strchr(choice, '|');
    return bar ? bar + 1 : NULL;
}

int choice_position(const char *choices, const char *word)
{
    int position = 0;
    for (const char *choice = choices; choice; choice = next_choice(choice), position++)
        if (strcspn(choice, "|") == strlen(word) && strncmp(choice, word, strlen(word)) == 0)
            return position;
    return -1;
}

static bool same(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, substitutions and swaps of neighbours, ignoring case. */
static int64_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    int64_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (!i || !j) {
                cost[i][j] = (int64_t)(i + j);
                continue;
            }
            cost[i][j] = min64(min64(cost[i - 1][j], cost[i][j - 1]) + 1,
                               cost[i - 1][j - 1] + !same(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1]))
                cost[i][j] = min64(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a_length][b_length];
}

char *suggest(const char *prefix, const char *choices, const char *word)
{
    size_t word_length = strnlen(word, LONGEST_WORD);
    const char *best = NULL;
    int64_t best_distance = (int64_t)word_length / 3 + 2;
    for (const char *choice = choices; choice && word_length > 1; choice = next_choice(choice)) {
        size_t length = (size_t)min64((int64_t)strcspn(choice, "|"), LONGEST_WORD);
        int64_t distance = edit_distance(word, word_length, choice, length);
        if (word_length > 2 && memmem(choice, length, word, word_length))
            distance = min64(distance, 2); /* an abbreviation, or half of a two-word name */
        if (distance < best_distance && distance < (int64_t)word_length) {
            best = choice;
            best_distance = distance;
        }
    }
    return best ? string_format(" Did you mean '%s%.*s'?", prefix, (int)strcspn(best, "|"), best)
                : string_slice("", 0);
}
