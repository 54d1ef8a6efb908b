/* A --pattern to try, for a folder whose names the usual naming does not fit. */
#include "load/naming.h"
#include "load/steps.h"
#include "os/files.h"
#include "trace/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    MOST_PATHS = 2000,
    MOST_WORDS = 24, /* in a part of a path */
    MOST_VALUES_SHOWN = 3
};

static const struct note_type NOTE_PATTERN = {
    "pattern_suggested", NOTE_INFO,
    "Name the factors as you like; --dry-run shows how a pattern groups the files."};

/* A stretch of each of the paths. */
struct stretch_of_path {
    const char *start, *end;
};

struct guessing {
    size_t count; /* of paths */
    struct text pattern;
    struct names factors;
    size_t texts;        /* factors that are no numbers */
    char *latest_values; /* of the latest factor, joined */
    uint32_t latest_factor;
};

static size_t length_of(struct stretch_of_path stretch)
{
    return (size_t)(stretch.end - stretch.start);
}

/* A dot between digits is a decimal point. */
static bool separates(const char *at, struct stretch_of_path part)
{
    return strchr(NAME_SEPARATORS, *at) && !(*at == '.' && at > part.start &&
                                             isdigit((unsigned char)at[-1]) && isdigit((unsigned char)at[1]));
}

static size_t count_words(struct stretch_of_path part)
{
    size_t count = 1;
    for (const char *at = part.start; at < part.end; at++)
        count += separates(at, part);
    return count;
}

static struct stretch_of_path first_word(struct stretch_of_path part)
{
    const char *end = part.start;
    while (end < part.end && !separates(end, part))
        end++;
    return (struct stretch_of_path){part.start, end};
}

static struct stretch_of_path first_run(struct stretch_of_path word)
{
    const char *end = word.start;
    bool digits = isdigit((unsigned char)*end);
    while (end < word.end && (isdigit((unsigned char)*end) || *end == '.') == digits)
        end++;
    return (struct stretch_of_path){word.start, end > word.start ? end : word.end};
}

static size_t count_distinct(const struct guessing *guessing, const struct stretch_of_path *stretches)
{
    struct names values = {0};
    for (size_t i = 0; i < guessing->count; i++)
        names_intern(&values, stretches[i].start, length_of(stretches[i]));
    size_t count = values.count;
    names_free(&values);
    return count;
}

static bool are_numbers(const struct guessing *guessing, const struct stretch_of_path *words)
{
    for (size_t i = 0; i < guessing->count; i++)
        if (!length_of(words[i]) || strspn(words[i].start, "0123456789.") < length_of(words[i]))
            return false;
    return true;
}

static void add_literal(struct guessing *guessing, struct stretch_of_path text)
{
    bool quotable = strcspn(text.start, "{}*'") >= length_of(text);
    text_add_bytes(&guessing->pattern, quotable ? text.start : "*", quotable ? length_of(text) : 1);
}

static char *name_after(struct stretch_of_path word, size_t letters)
{
    static const char *const REPEATS[] = {"run", "rep", "repeat", "trial", "try", "take"};
    for (size_t i = 0; i < COUNT_OF(REPEATS); i++)
        if (letters == strlen(REPEATS[i]) && strncasecmp(word.start, REPEATS[i], letters) == 0)
            return string_copy(FACTOR_REPEAT);
    return string_slice(word.start, (size_t)min64((int64_t)letters, 16));
}

/* A number is named by the word beside it, and one that only repeats the factor before it is that factor. */
static void add_factor(struct guessing *guessing, const struct stretch_of_path *words,
                       struct stretch_of_path beside)
{
    struct text values = {0};
    for (size_t i = 0; i < guessing->count; i++)
        text_addf(&values, "%.*s/", (int)length_of(words[i]), words[i].start);
    if (!guessing->latest_values || strcmp(values.data, guessing->latest_values) != 0) {
        size_t letters = 0;
        while (letters < length_of(beside) && isalpha((unsigned char)beside.start[letters]))
            letters++;
        bool numbers = are_numbers(guessing, words);
        char *stem = numbers && letters ? name_after(beside, letters)
                                        : string_copy(numbers             ? "n"
                                                      : guessing->texts++ ? "variant"
                                                                          : "app");
        size_t had = guessing->factors.count;
        for (int number = 1; guessing->factors.count == had; number++) {
            char *name = number > 1 ? string_format("%s%d", stem, number) : string_copy(stem);
            guessing->latest_factor = names_intern_string(&guessing->factors, name);
            free(name);
        }
        free(stem);
    }
    text_addf(&guessing->pattern, "{%s}", names_text(&guessing->factors, guessing->latest_factor));
    free(guessing->latest_values);
    guessing->latest_values = text_take(&values);
}

/* Whether the words differ only in their numbers, as size512x512 and size4096x4096 do. */
static bool differ_in_numbers(const struct guessing *guessing, const struct stretch_of_path *words)
{
    for (size_t i = 1; i < guessing->count; i++) {
        struct stretch_of_path rests[] = {words[0], words[i]};
        while (length_of(rests[0]) || length_of(rests[1])) {
            struct stretch_of_path runs[] = {first_run(rests[0]), first_run(rests[1])};
            if (!length_of(runs[0]) || !length_of(runs[1]))
                return false;
            bool numbers = isdigit((unsigned char)*runs[0].start) && isdigit((unsigned char)*runs[1].start);
            if (!numbers && (length_of(runs[0]) != length_of(runs[1]) ||
                             memcmp(runs[0].start, runs[1].start, length_of(runs[0])) != 0))
                return false;
            rests[0].start = runs[0].end;
            rests[1].start = runs[1].end;
        }
    }
    return true;
}

/* Uses up the words. */
static void add_word(struct guessing *guessing, struct stretch_of_path *words)
{
    struct stretch_of_path none = {words->start, words->start};
    if (!differ_in_numbers(guessing, words)) {
        add_factor(guessing, words, none);
        return;
    }
    struct stretch_of_path *runs = memory_zeroed(guessing->count, sizeof *runs);
    for (struct stretch_of_path before = none; length_of(words[0]); before = runs[0]) {
        for (size_t i = 0; i < guessing->count; i++) {
            runs[i] = first_run(words[i]);
            words[i].start = runs[i].end;
        }
        if (count_distinct(guessing, runs) == 1)
            add_literal(guessing, runs[0]);
        else
            add_factor(guessing, runs, length_of(before) ? before : words[0]);
    }
    free(runs);
}

/* Words that always go together, as those of "print-gpu-summary" do, are one value. */
static bool extend_over_next(const struct guessing *guessing, struct stretch_of_path *words,
                             const struct stretch_of_path *parts)
{
    struct stretch_of_path *next = memory_zeroed(2 * guessing->count, sizeof *next);
    struct stretch_of_path *both = next + guessing->count;
    for (size_t i = 0; i < guessing->count; i++) {
        next[i] = first_word((struct stretch_of_path){words[i].end + 1, parts[i].end});
        both[i] = (struct stretch_of_path){words[i].start, next[i].end};
    }
    size_t distinct = count_distinct(guessing, words);
    bool together = distinct > 1 && count_distinct(guessing, next) == distinct &&
                    count_distinct(guessing, both) == distinct && !differ_in_numbers(guessing, words) &&
                    !differ_in_numbers(guessing, next);
    if (together)
        memcpy(words, both, guessing->count * sizeof *words);
    free(next);
    return together;
}

/* Words are matched from the end, and the first that varies takes those that some names have more, as
 * FDTD-2D. */
static void add_part(struct guessing *guessing, struct stretch_of_path *parts)
{
    size_t left = MOST_WORDS;
    for (size_t i = 0; i < guessing->count; i++)
        left = (size_t)min64((int64_t)left, (int64_t)count_words(parts[i]));
    struct stretch_of_path *words = memory_zeroed(guessing->count, sizeof *words);
    for (; left; left--) {
        for (size_t i = 0; i < guessing->count; i++)
            words[i] = first_word(parts[i]);
        bool takes_extra = left == 1 || count_distinct(guessing, words) > 1;
        for (size_t i = 0; takes_extra && i < guessing->count; i++)
            for (size_t extra = count_words(parts[i]) - left; extra; extra--)
                words[i].end = first_word((struct stretch_of_path){words[i].end + 1, parts[i].end}).end;
        while (left > 1 && extend_over_next(guessing, words, parts))
            left--;
        const char *separator = words->end;
        for (size_t i = 0; i < guessing->count; i++)
            parts[i].start = words[i].end + 1;
        add_word(guessing, words);
        text_add_bytes(&guessing->pattern, separator, left > 1);
    }
    free(words);
}

static size_t count_slashes(const char *path)
{
    size_t count = 0;
    for (; (path = strchr(path, '/')); path++)
        count++;
    return count;
}

static size_t words_in_name(const char *path)
{
    char *subject = pattern_subject(path);
    size_t count = count_words((struct stretch_of_path){path_base(subject), subject + strlen(subject)});
    free(subject);
    return (size_t)min64((int64_t)count, MOST_WORDS);
}

/* As many as all but a few names have. */
static size_t usual_word_count(const char *const *paths, size_t count)
{
    size_t uses[MOST_WORDS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        uses[words_in_name(paths[i])]++;
    size_t words = 1;
    for (size_t fewer = uses[1]; words < MOST_WORDS && fewer * 6 < count; fewer += uses[words])
        words++;
    return words;
}

/* Strays lie at another depth than most, have fewer words, or start otherwise than nearly all. */
static struct names usual_subjects(const char *const *paths, size_t count)
{
    size_t depths[FOLDER_DEPTH_LIMIT + 1] = {0};
    size_t depth = 0;
    for (size_t i = 0; i < count; i++) {
        size_t own = (size_t)min64((int64_t)count_slashes(paths[i]), FOLDER_DEPTH_LIMIT);
        depth = ++depths[own] > depths[depth] ? own : depth;
    }
    struct names starts = {0};
    uint32_t *ids = memory_zeroed(count, sizeof *ids);
    size_t *uses = memory_zeroed(count + 1, sizeof *uses);
    uint32_t commonest = 0;
    for (size_t i = 0; i < count; i++) {
        ids[i] = names_intern(&starts, paths[i], strcspn(paths[i], NAME_SEPARATORS "/0123456789"));
        commonest = ++uses[ids[i]] > uses[commonest] ? ids[i] : commonest;
    }
    struct names subjects = {0};
    size_t words = usual_word_count(paths, count);
    for (size_t i = 0; i < count; i++) {
        char *subject = pattern_subject(paths[i]);
        if (count_slashes(subject) == depth && words_in_name(paths[i]) >= words &&
            (ids[i] == commonest || uses[commonest] * 20 < count * 19))
            names_intern_string(&subjects, subject);
        free(subject);
    }
    free(uses);
    free(ids);
    names_free(&starts);
    return subjects;
}

/* From paths below a folder. NULL if nothing varies between them. */
static char *guess_pattern(const char *const *paths, size_t count)
{
    struct names subjects = usual_subjects(paths, count);
    struct guessing guessing = {.count = subjects.count};
    struct stretch_of_path *parts = memory_zeroed(2 * subjects.count + 1, sizeof *parts);
    struct stretch_of_path *rests = parts + subjects.count;
    for (uint32_t id = 1; id <= subjects.count; id++)
        rests[id - 1].start = names_text(&subjects, id);
    for (bool more = subjects.count > 1; more;) {
        for (size_t i = 0; i < subjects.count; i++) {
            parts[i] =
                (struct stretch_of_path){rests[i].start, rests[i].start + strcspn(rests[i].start, "/")};
            rests[i].start = parts[i].end + 1;
        }
        more = *parts->end;
        add_part(&guessing, parts);
        text_add(&guessing.pattern, more ? "/" : "");
    }
    if (!guessing.factors.count)
        text_free(&guessing.pattern);
    free(parts);
    free(guessing.latest_values);
    names_free(&guessing.factors);
    names_free(&subjects);
    return guessing.pattern.length ? text_take(&guessing.pattern) : NULL;
}

/* How many factors the usual naming has found to vary, or SIZE_MAX if it fits: it has a baseline or KEY=VALUE
 * folders. */
static size_t count_usual_factors(const struct load *load)
{
    struct offer offer = {0};
    for (size_t i = 0; i < load->count && !load->runs[i].run->label.patterned; i++)
        offer_add(&offer, &load->runs[i].run->label);
    size_t count = 0;
    bool fits = false;
    bool strained = false;
    for (uint32_t id = 1; id <= offer.factors.count; id++) {
        const char *name = names_text(&offer.factors, id);
        const struct names *values = &offer.values[id - 1];
        bool variant = strcmp(name, FACTOR_VARIANT) == 0;
        count += values->count > 1;
        fits |= variant && (names_find(values, "explicit") || names_find(values, "pageable") ||
                            names_find(values, "pinned"));
        strained |= strcmp(name, FACTOR_NUMBER) == 0 || (variant && values->count == 1 && count > 0);
    }
    offer_free(&offer);
    for (size_t i = 0; i < load->unread_count; i++)
        if (load->unread[i].kind == UNREAD_SUBFOLDER && !load->count)
            return 0;
    return fits ? SIZE_MAX : strained ? 0 : count;
}

/* "app (bfs, nw), n (100, 125, 150)" */
static char *describe_factors(const struct pattern *pattern, const char *const *paths, size_t count)
{
    struct offer offer = {0};
    for (size_t i = 0; i < count; i++) {
        struct run_label label = LABEL_NONE;
        label.patterned = true;
        if (pattern_apply(pattern, paths[i], &label))
            offer_add(&offer, &label);
        label_free(&label);
    }
    struct text text = {0};
    for (uint32_t id = 1; id <= offer.factors.count; id++) {
        const struct names *values = &offer.values[id - 1];
        text_join(&text, ", ", names_text(&offer.factors, id));
        for (uint32_t value = 1; value <= values->count && value <= MOST_VALUES_SHOWN; value++)
            text_addf(&text, "%s%s", value > 1 ? ", " : " (", names_text(values, value));
        if (values->count > MOST_VALUES_SHOWN)
            text_addf(&text, " and %zu more", values->count - MOST_VALUES_SHOWN);
        text_add(&text, ")");
    }
    offer_free(&offer);
    return text_take(&text);
}

void pattern_suggest(struct load *load, const char *folder)
{
    size_t usual = count_usual_factors(load);
    if (usual == SIZE_MAX)
        return;
    /* Without runs, the profiles lie in subfolders or fit no pattern. Runs are sampled evenly, since they are
     * sorted. */
    char **walked = folder_walk(folder, load->count ? 0 : MOST_PATHS);
    const char **paths = memory_zeroed(MOST_PATHS + 1, sizeof *paths);
    size_t count = 0;
    for (; walked[count]; count++)
        paths[count] = walked[count];
    for (size_t i = 0; i < load->count && count < MOST_PATHS;
         i += 1 + load->count / MOST_PATHS + (load->count > MOST_PATHS && count % 7 == 0))
        paths[count++] = load->files[load->runs[i].origin.file] + load->runs[i].origin.below;
    char *text = count > 2 ? guess_pattern(paths, count) : NULL;
    struct pattern *pattern = text && !strchr(text, '=') ? pattern_parse(text, &(struct error){0}) : NULL;
    if (pattern && (pattern_factor(pattern, usual) || strchr(text, '/'))) {
        char *factors = describe_factors(pattern, paths, count);
        notes_add(&load->notes, &NOTE_PATTERN, 1, 0, "the names in %s vary in %s, so try --pattern '%s'",
                  folder, factors, text);
        free(factors);
    }
    pattern_free(pattern);
    free(text);
    free(paths);
    folder_walk_free(walked);
}
