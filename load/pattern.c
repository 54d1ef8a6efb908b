#include "load/pattern.h"

#include "load/naming.h"
#include "os/files.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_FACTOR_NAME = 40,
    LONGEST_EXTENSION = 8,
    /* Only a factor that stands twice makes the search go back, and this bounds what that can cost. */
    MOST_STEPS = 20000
};

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

enum piece_kind {
    PIECE_TEXT,
    PIECE_FACTOR,
    PIECE_STAR
};

struct pattern_piece {
    enum piece_kind kind;
    char *text; /* or the factor's name */
    size_t length;
    size_t first; /* the first piece of this factor */
};

struct pattern {
    struct pattern_piece pieces[PATTERN_PIECE_LIMIT];
    size_t count, depth;
    bool has_rank;
};

static bool add_piece(struct pattern *pattern, enum piece_kind kind, const char *text, size_t length,
                      struct error *error)
{
    if (pattern->count == PATTERN_PIECE_LIMIT)
        return error_set(error, "it has more than the limit of %d factors, stars and texts between them",
                         PATTERN_PIECE_LIMIT);
    struct pattern_piece *piece = &pattern->pieces[pattern->count];
    *piece = (struct pattern_piece){kind, string_slice(text, length), length, pattern->count++};
    for (const struct pattern_piece *other = piece; kind == PIECE_FACTOR && other-- > pattern->pieces;)
        if (other->kind == PIECE_FACTOR && strcmp(other->text, piece->text) == 0)
            piece->first = other->first;
    pattern->has_rank |= kind == PIECE_FACTOR && strcmp(piece->text, FACTOR_RANK) == 0;
    return true;
}

/* `*at` is at an opening brace, and moves past the closing one. */
static bool add_factor(struct pattern *pattern, const char **at, struct error *error)
{
    const char *name = *at + 1;
    size_t length = strspn(name, NAME_CHARACTERS);
    if (!strchr(name, '}'))
        return error_set(error, "a { is not closed");
    if (name[length] != '}' || !isalpha((unsigned char)*name))
        return error_set(error, "{%.*s} is no name for a factor: use a letter, then letters, digits and _",
                         (int)strcspn(name, "}"), name);
    if (length > LONGEST_FACTOR_NAME)
        return error_set(error, "a factor's name is longer than the limit of %d characters",
                         LONGEST_FACTOR_NAME);
    if (pattern->count && pattern->pieces[pattern->count - 1].kind == PIECE_FACTOR)
        return error_set(error, "nothing parts {%s} from {%.*s}, so there is no telling where it ends",
                         pattern->pieces[pattern->count - 1].text, (int)length, name);
    *at = name + length + 1;
    return add_piece(pattern, PIECE_FACTOR, name, length, error);
}

static bool parse(struct pattern *pattern, const char *text, struct error *error)
{
    if (strlen(text) > PATTERN_LENGTH_LIMIT)
        return error_set(error, "it is longer than the limit of %d characters", PATTERN_LENGTH_LIMIT);
    while (strncmp(text, "./", 2) == 0)
        text += 2;
    if (*text == '/' || strstr(text, "//") || (*text && text[strlen(text) - 1] == '/'))
        return error_set(error, "it describes the path of a file below the folder, so no part may be empty");
    for (const char *at = text; *at; at++)
        pattern->depth += *at == '/';
    if (pattern->depth > FOLDER_DEPTH_LIMIT)
        return error_set(error, "it descends more than the limit of %d folders", FOLDER_DEPTH_LIMIT);
    for (const char *at = text; *at;) {
        size_t length = *at == '*' ? strspn(at, "*") : strcspn(at, "{}*");
        if (*at == '}')
            return error_set(error, "a } closes nothing");
        if (*at == '{' ? !add_factor(pattern, &at, error)
                       : !add_piece(pattern, *at == '*' ? PIECE_STAR : PIECE_TEXT, at, length, error))
            return false;
        at += length;
    }
    if (pattern_factor(pattern, OWN_FACTOR_LIMIT))
        return error_set(error, "it has more than the limit of %d factors", OWN_FACTOR_LIMIT);
    return pattern_factor(pattern, 0) ||
           error_set(error, "it names no factor; put each in braces, as in '{app}-{size}'");
}

struct pattern *pattern_parse(const char *text, struct error *error)
{
    struct pattern *pattern = memory_zeroed(1, sizeof *pattern);
    if (parse(pattern, text, error))
        return pattern;
    pattern_free(pattern);
    return NULL;
}

void pattern_free(struct pattern *pattern)
{
    for (size_t i = 0; pattern && i < pattern->count; i++)
        free(pattern->pieces[i].text);
    free(pattern);
}

size_t pattern_depth(const struct pattern *pattern)
{
    return pattern->depth + 1;
}

const char *pattern_factor(const struct pattern *pattern, size_t index)
{
    for (size_t i = 0; i < pattern->count; i++)
        if (pattern->pieces[i].kind == PIECE_FACTOR && pattern->pieces[i].first == i && !index--)
            return pattern->pieces[i].text;
    return NULL;
}

struct pattern_search {
    const struct pattern *pattern;
    const char *subject;
    size_t length;
    /* By place in the subject, a bit for each piece from which the rest of the pattern could fit there. */
    uint64_t *viable;
    size_t starts[PATTERN_PIECE_LIMIT + 1];
    size_t steps;
};

static bool is_viable(const struct pattern_search *search, size_t piece, size_t at)
{
    return piece == search->pattern->count ? at == search->length : search->viable[at] >> piece & 1;
}

static void find_viable(struct pattern_search *search)
{
    for (size_t i = search->pattern->count; i-- > 0;) {
        const struct pattern_piece piece = search->pattern->pieces[i];
        if (piece.kind == PIECE_TEXT) {
            for (size_t at = 0; at + piece.length <= search->length; at++)
                if (search->subject[at] == *piece.text && is_viable(search, i + 1, at + piece.length) &&
                    memcmp(search->subject + at, piece.text, piece.length) == 0)
                    search->viable[at] |= UINT64_C(1) << i;
            continue;
        }
        bool after_some = false; /* the rest fits after one character or more of this part of the path */
        for (size_t at = search->length + 1; at-- > 0;) {
            bool rest_fits = is_viable(search, i + 1, at);
            search->viable[at] |= (uint64_t)(after_some | (piece.kind == PIECE_STAR && rest_fits)) << i;
            after_some = at && search->subject[at - 1] != '/' && (after_some | rest_fits);
        }
    }
}

/* Each piece takes the most that it can. It recurses no deeper than PATTERN_PIECE_LIMIT. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static bool place(struct pattern_search *search, size_t i, size_t at)
{
    if (!is_viable(search, i, at) || ++search->steps > MOST_STEPS)
        return false;
    search->starts[i] = at;
    if (i == search->pattern->count)
        return true;
    const struct pattern_piece *piece = &search->pattern->pieces[i];
    const char *rest = search->subject + at;
    if (piece->kind == PIECE_TEXT)
        return place(search, i + 1, at + piece->length);
    if (piece->first != i) {
        size_t length = search->starts[piece->first + 1] - search->starts[piece->first];
        return strncmp(rest, search->subject + search->starts[piece->first], length) == 0 &&
               place(search, i + 1, at + length);
    }
    for (size_t length = strcspn(rest, "/"); length > 0; length--)
        if (place(search, i + 1, at + length))
            return true;
    return piece->kind == PIECE_STAR && place(search, i + 1, at);
}

static bool match(const struct pattern *pattern, const char *subject, struct run_label *label)
{
    struct pattern_search search = {.pattern = pattern, .subject = subject, .length = strlen(subject)};
    search.viable = memory_zeroed(search.length + 1, sizeof *search.viable);
    find_viable(&search);
    bool fits = place(&search, 0, 0);
    free(search.viable);
    for (size_t i = 0; fits && label && i < pattern->count; i++) {
        if (pattern->pieces[i].kind != PIECE_FACTOR)
            continue;
        char *value = string_slice(subject + search.starts[i], search.starts[i + 1] - search.starts[i]);
        label_set_factor(label, pattern->pieces[i].text, value);
        free(value);
    }
    return fits;
}

/* Such as ".stderr". A dot before anything else, as in "bfs_1.25", is a part of the name. */
static bool cut_other_extension(char *name)
{
    char *dot = strrchr(name, '.');
    size_t length = 0;
    while (dot && isalpha((unsigned char)dot[length + 1]))
        length++;
    if (!length || dot == name || dot[length + 1] || length > LONGEST_EXTENSION)
        return false;
    *dot = '\0';
    return true;
}

/* The lengths of the path as one ending after another is cut, from the whole path down. */
struct endings {
    size_t lengths[8];
    size_t count;
    size_t guessed; /* the entry after which an extension that we do not know was cut; or 0 */
};

static struct endings cut_endings(char *path)
{
    char *name = path + (path_base(path) - path);
    struct endings endings = {{strlen(path)}, 1, 0};
    while (endings.count < COUNT_OF(endings.lengths) - 2 && naming_cut_extension(name))
        endings.lengths[endings.count++] = strlen(path);
    bool compressed_only = endings.count == 2 && (strcmp(path + strlen(path) + 1, "gz") == 0 ||
                                                  strcmp(path + strlen(path) + 1, "zst") == 0);
    if ((endings.count == 1 || compressed_only) && cut_other_extension(name)) {
        endings.guessed = endings.count;
        endings.lengths[endings.count++] = strlen(path);
    }
    if (naming_cut_report(name))
        endings.lengths[endings.count++] = strlen(path);
    return endings;
}

char *pattern_subject(const char *path)
{
    char *subject = string_slice(path, strlen(path));
    cut_endings(subject);
    return subject;
}

/* The endings that `umscope record` gives its files are no part of a factor, unless the pattern asks for
 * them. */
static bool match_process(const struct pattern *pattern, const char *subject, struct run_label *label)
{
    struct run_label process = LABEL_NONE;
    char *shorter = string_slice(subject, strlen(subject));
    if (!pattern->has_rank)
        naming_cut_process(shorter + (path_base(shorter) - shorter), &process);
    bool cut = process.rank >= 0 || process.concurrent;
    bool fits = cut && match(pattern, shorter, label);
    free(shorter);
    if (fits && label) {
        label->rank = label->rank < 0 ? process.rank : label->rank;
        label->concurrent |= process.concurrent;
    }
    return fits || match(pattern, subject, label);
}

size_t pattern_apply(const struct pattern *pattern, const char *path, struct run_label *label)
{
    char *subject = string_slice(path, strlen(path));
    struct endings endings = cut_endings(subject);
    /* A pattern may spell out an ending, as '{app}.log' does, but no factor swallows one that we know. */
    bool spells_ending = pattern->pieces[pattern->count - 1].kind == PIECE_TEXT;
    size_t fitted = 0;
    for (size_t i = endings.count; i-- > 0 && !fitted;) {
        if (i + 1 < endings.count && !spells_ending && i + 1 != endings.guessed)
            continue;
        memcpy(subject, path, endings.lengths[i]);
        subject[endings.lengths[i]] = '\0';
        fitted = match_process(pattern, subject, label) ? endings.lengths[i] : 0;
    }
    free(subject);
    return fitted;
}
