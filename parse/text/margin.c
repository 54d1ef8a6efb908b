/*
 * What stands in front of every line of pasted output: the mark of a comment or quotation, or a logger's time
 * stamp. It counts only from a banner or header on, so that a row which someone commented out stays out.
 */
#include "parse/text/line.h"

#include <ctype.h>
#include <string.h>

#define DIGITS "0123456789"
#define BLANKS " \t"
#define MARKS "/#>*%"

static const char *after_model(const char *model, const char *line)
{
    bool quotes = *model == '>';
    if (strchr(MARKS, *model))
        line += strspn(line, BLANKS);
    while (*model) {
        const char *run = isdigit((unsigned char)*model) ? DIGITS : strchr(BLANKS, *model) ? BLANKS : NULL;
        if (run ? !strspn(line, run) : *line != *model)
            return NULL;
        line += run ? strspn(line, run) : 1;
        model += run ? strspn(model, run) : 1;
    }
    if (*line && strchr(BLANKS, *line))
        return line + 1;
    return quotes || !*line || *line == '=' ? line : NULL;
}

/* Where the line shows itself to be a profiler's banner, title or header; or NULL. */
static const char *find_opening(const char *line)
{
    static const char *const OPENINGS[] = {"== ",     "Time(%)",  "Time (%)",  "Total Time",   "Avg Size",
                                           "Total (", "Duration", "Device \"", "Statistics (", "Operations"};
    const char *first = NULL;
    for (size_t i = 0; i < COUNT_OF(OPENINGS); i++) {
        const char *at = strstr(line, OPENINGS[i]);
        first = at && (!first || at < first) ? at : first;
    }
    return first;
}

/* A cell of a row is a number with its unit; a stamp has more than that. */
static bool is_stamp(const char *word, size_t length)
{
    bool has_digit = strcspn(word, DIGITS) < length;
    bool has_colon = memchr(word, ':', length);
    if (memchr(word, '"', length) || (!has_colon && strcspn(word, ",;") < length))
        return false;
    if (has_digit)
        return has_colon || strchr("[#", *word) || strchr("]|", word[length - 1]) ||
               (strcspn(word, "-/") < length && strcspn(word, ".e") >= length);
    return length > 1 ? word[length - 1] == ']' && *word == '[' : strchr("|-", *word) != NULL;
}

/* `#12 0.345` of a container's build and `12.3s 45` of a notebook's log, which have a second number. */
static bool counts_first(const char *line)
{
    const char *rest = line + strspn(line, DIGITS);
    if (*line == '#')
        return isdigit((unsigned char)line[1]);
    return rest > line && rest[0] == '.' && isdigit((unsigned char)rest[1]) &&
           strncmp(rest + 2, "s ", 2) == 0;
}

/* The length of the words, from the start of the line, that may be its margin. */
static size_t margin_length(const char *line, const char *end)
{
    size_t length = 0;
    int rank;
    for (const char *word = line; rank_skip(word, &rank) == word;) {
        size_t letters = strspn(word, MARKS);
        bool marks = letters && (*word == '>' || strchr(BLANKS "=", word[letters]));
        letters = marks ? letters : strcspn(word, BLANKS);
        if (!letters || word + letters > end || word + letters > line + MARGIN_LIMIT || !word[letters])
            break;
        bool counts =
            length && word == line + length + 1 && counts_first(line) && strspn(word, DIGITS ".") == letters;
        if (marks || is_stamp(word, letters) || counts || (word == line && counts_first(line)))
            length = (size_t)(word + letters - line);
        else if (word == line && !isalpha((unsigned char)*word) && *word != '[')
            break;
        word += letters + strspn(word + letters, BLANKS);
    }
    return length;
}

const char *margin_skip(char model[MARGIN_LIMIT + 1], const char *line)
{
    const char *rest = *model ? after_model(model, line) : NULL;
    const char *start = line + strspn(line, BLANKS);
    if (rest || !*start)
        return rest ? rest : line;
    *model = '\0';
    /* A boxed table has bars of its own, and only marks are ever indented. */
    if (*start == '|' || *start == '=' || (start > line && !strchr(MARKS, *start)) ||
        !margin_length(start, start + strlen(start)))
        return line;
    const char *opening = find_opening(start);
    size_t length = opening ? margin_length(start, opening) : 0;
    memcpy(model, start, length);
    model[length] = '\0';
    rest = length ? after_model(model, line) : NULL;
    return rest ? rest : line;
}
