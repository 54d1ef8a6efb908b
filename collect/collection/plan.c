#include "collect/collection/plan.h"

#include "collect/collection/catalog.h"
#include "os/files.h"
#include "os/process.h"
#include "trace/error.h"
#include "trace/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"

enum {
    LONGEST_NAME = 80
};

static bool is_made_of(const char *name, const char *characters)
{
    size_t length = strspn(name, characters);
    return length > 0 && length <= LONGEST_NAME && !name[length];
}

static struct subject *add_subject(struct collection *collection, const char *name, struct error *error)
{
    if (!is_made_of(name, LETTERS DIGITS "_-") || name[0] == '-') {
        error_record(error, 0, "'%s' cannot name files: use up to %d letters, digits, _ and -", name,
                     LONGEST_NAME);
        return NULL;
    }
    for (size_t i = 0; i < collection->subject_count; i++) {
        if (strcmp(collection->subjects[i].name, name) == 0) {
            error_record(error, 0, "the name '%s' is used twice", name);
            return NULL;
        }
    }
    collection->subjects =
        memory_resize(collection->subjects, collection->subject_count + 1, sizeof *collection->subjects);
    struct subject *subject = &collection->subjects[collection->subject_count++];
    *subject = (struct subject){.name = string_copy(name)};
    return subject;
}

static struct subject_variant *add_variant(struct subject *subject, const char *name, struct error *error)
{
    if (!is_made_of(name, LETTERS DIGITS) || !strchr(LETTERS, name[0])) {
        error_record(error, 0, "'%s' cannot name a variant: use a letter, then letters and digits", name);
        return NULL;
    }
    for (size_t i = 0; i < subject->variant_count; i++) {
        if (strcmp(subject->variants[i].name, name) == 0) {
            error_record(error, 0, "the variant '%s' is named twice", name);
            return NULL;
        }
    }
    subject->variants =
        memory_resize(subject->variants, subject->variant_count + 1, sizeof *subject->variants);
    struct subject_variant *variant = &subject->variants[subject->variant_count++];
    *variant = (struct subject_variant){.name = string_copy(name)};
    return variant;
}

static char *checksum_of(const char *path)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return string_copy("unreadable");
    unsigned char block[65536];
    uLong checksum = 0;
    for (size_t length = 0; (length = fread(block, 1, sizeof block, file)) > 0;)
        checksum = crc32(checksum, block, (uInt)length);
    (void)fclose(file);
    return string_format("CRC-32 %08lx", checksum);
}

static void add_identity(struct subject *subject, const char *label, const struct words *command,
                         const char *program)
{
    char *line = words_quote(command);
    char *checksum = checksum_of(program);
    char *earlier = subject->identity;
    subject->identity = string_format("%s%s command: %s\n%s program: %s\n", earlier ? earlier : "", label,
                                      line, label, checksum);
    free(earlier);
    free(checksum);
    free(line);
}

static void add_problem_options(struct words *words, const struct catalog_entry *entry,
                                const struct benchmark_settings *settings)
{
    if (settings->size)
        words_add_number(words, "--size", settings->size);
    if (settings->steps && entry->takes_steps)
        words_add_number(words, "--steps", settings->steps);
}

static bool add_benchmark_variant(struct subject *subject, const struct catalog_entry *entry,
                                  const char *name, const struct benchmark_settings *settings,
                                  struct error *error)
{
    if (!words_contain(&entry->variants, name)) {
        char *built = words_quote(&entry->variants);
        error_record(error, 0, "%s was not built with a variant '%s'; it has: %s", entry->name, name, built);
        free(built);
        return false;
    }
    struct subject_variant *variant = add_variant(subject, name, error);
    if (!variant)
        return false;
    words_add(&variant->command, entry->path);
    words_add_option(&variant->command, "--variant", name);
    add_problem_options(&variant->command, entry, settings);
    return true;
}

static bool add_benchmark(struct collection *collection, const char *folder,
                          const struct catalog_entry *entry, const struct benchmark_settings *settings,
                          struct error *error)
{
    struct subject *subject = add_subject(collection, entry->name, error);
    if (!subject)
        return false;
    subject->is_benchmark = true;
    const struct words *variants = settings->variants.count ? &settings->variants : &entry->variants;
    for (size_t i = 0; i < variants->count; i++)
        if (!add_benchmark_variant(subject, entry, variants->items[i], settings, error))
            return false;

    /*
     * Neither the variants nor the folder belong to the identity: more of the one, or a move, can still
     * resume.
     */
    struct words command = {0};
    words_add(&command, entry->name);
    add_problem_options(&command, entry, settings);
    add_identity(subject, "benchmark", &command, entry->path);

    struct text list = {0};
    for (size_t i = 0; i < variants->count; i++)
        text_join(&list, ",", variants->items[i]);
    words_add_option(&subject->selection, "--benchmarks", folder);
    words_add_option(&subject->selection, "--variants", list.data);
    words_add_all(&subject->selection, &command);
    text_free(&list);
    words_free(&command);
    return true;
}

bool collection_add_benchmarks(struct collection *collection, const struct catalog *catalog,
                               const struct benchmark_settings *settings, struct error *error)
{
    for (size_t i = 0; i < catalog->count; i++)
        if (!add_benchmark(collection, catalog->folder, &catalog->entries[i], settings, error))
            return false;
    return true;
}

static bool add_side(struct subject *subject, const char *label, const char *command, struct error *error)
{
    struct subject_variant *variant = add_variant(subject, label, error);
    if (!variant || !words_add_command(&variant->command, command, error))
        return false;
    const char *program = variant->command.items[0];
    char *path = program_find(program);
    if (!path)
        return error_set(error, "%s: no program '%s' was found%s", subject->name, program,
                         strchr(program, '=') ? "; set variables with 'env NAME=VALUE PROGRAM'" : "");
    add_identity(subject, label, &variant->command, path);
    free(path);
    char *expanded = words_quote(&variant->command);
    words_add(&subject->selection, expanded);
    free(expanded);
    return true;
}

bool collection_add_pair(struct collection *collection, const char *const pair[3], const char *labels,
                         struct error *error)
{
    struct subject *subject = add_subject(collection, pair[0], error);
    if (!subject)
        return false;
    words_add_option(&subject->selection, "--labels", labels);
    words_add_option(&subject->selection, "--pair", pair[0]);
    struct words sides = {0};
    words_add_pieces(&sides, labels, ',');
    bool added = (sides.count == 2 || error_set(error, "--labels takes two names with a comma between")) &&
                 add_side(subject, sides.items[0], pair[1], error) &&
                 add_side(subject, sides.items[1], pair[2], error);
    words_free(&sides);
    return added;
}

void collection_free(struct collection *collection)
{
    for (size_t i = 0; i < collection->subject_count; i++) {
        struct subject *subject = &collection->subjects[i];
        for (size_t j = 0; j < subject->variant_count; j++) {
            free(subject->variants[j].name);
            words_free(&subject->variants[j].command);
        }
        free(subject->variants);
        free(subject->name);
        free(subject->identity);
        words_free(&subject->selection);
    }
    free(collection->subjects);
    *collection = (struct collection){0};
}

size_t collection_trial_count(const struct collection *collection, const struct subject *subject)
{
    return (size_t)(collection->warmups + collection->repeats) * subject->variant_count;
}

struct trial collection_trial(const struct collection *collection, const struct subject *subject,
                              size_t index)
{
    size_t count = subject->variant_count;
    int round = (int)(index / count) - collection->warmups;
    if (round < 0)
        return (struct trial){subject, &subject->variants[index % count], 0};
    return (struct trial){subject, &subject->variants[(index + (size_t)round) % count], round + 1};
}

char *trial_stem(const struct trial *trial)
{
    if (trial->repeat == 0)
        return string_format("%s-%s-warmup", trial->subject->name, trial->variant->name);
    return string_format("%s-%s-%d", trial->subject->name, trial->variant->name, trial->repeat);
}

/* Moves past a dash and one or more of `characters`. */
static const char *skip_part(const char *at, const char *characters)
{
    size_t length = at && *at == '-' ? strspn(at + 1, characters) : 0;
    return length ? at + 1 + length : NULL;
}

bool subject_owns_file(const struct subject *subject, const char *file_name)
{
    size_t length = strlen(subject->name);
    if (strncmp(file_name, subject->name, length) != 0)
        return false;
    const char *rest = skip_part(skip_part(file_name + length, LETTERS DIGITS), DIGITS);
    return rest && *rest == '.';
}
