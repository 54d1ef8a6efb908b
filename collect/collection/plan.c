#include "collect/collection/plan.h"

#include "collect/collection/catalog.h"
#include "os/process.h"
#include "trace/suggest.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"

enum {
    LONGEST_NAME = 80,
    MOST_POINTS = 1000
};

static bool is_made_of(const char *name, const char *characters)
{
    size_t length = strspn(name, characters);
    return length > 0 && length <= LONGEST_NAME && !name[length];
}

static size_t point_count(const struct collection *collection)
{
    size_t count = 1;
    for (size_t i = 0; i < collection->parameter_count; i++)
        count *= collection->parameters[i].values.count;
    return count;
}

/* Points are numbered as a loop over the first parameter, around one over the second, would meet them. */
static const char *value_at(const struct collection *collection, size_t parameter, size_t point)
{
    for (size_t i = collection->parameter_count - 1; i > parameter; i--)
        point /= collection->parameters[i].values.count;
    const struct words *values = &collection->parameters[parameter].values;
    return values->items[point % values->count];
}

static bool check_values(const struct collection_parameter *parameter, struct error *error)
{
    for (size_t i = 0; i < parameter->values.count; i++) {
        const char *value = parameter->values.items[i];
        if (!is_made_of(value, LETTERS DIGITS "_.+-"))
            return error_set(error,
                             "--param %s: '%s' cannot name a folder: use up to %d letters, digits and _.+-",
                             parameter->name, value, LONGEST_NAME);
        if (words_contain(&(struct words){parameter->values.items, i, 0}, value))
            return error_set(error, "--param %s: the value %s is given twice", parameter->name, value);
    }
    return true;
}

bool collection_add_parameter(struct collection *collection, const char *text, struct error *error)
{
    size_t length = strspn(text, LETTERS DIGITS "_");
    if (!length || length > LONGEST_NAME || text[length] != '=' || !strchr(LETTERS, text[0]))
        return error_set(error, "--param takes a name and its values, as size=256,512,1024, not '%s'", text);
    collection->parameters = memory_resize(collection->parameters, collection->parameter_count + 1,
                                           sizeof *collection->parameters);
    struct collection_parameter *added = &collection->parameters[collection->parameter_count++];
    *added = (struct collection_parameter){.name = string_slice(text, length)};
    words_add_pieces(&added->values, text + length + 1, ',');
    if (choice_position("name|variant|repeat|rank|group", added->name) >= 0)
        return error_set(error, "--param cannot be called '%s': runs have such a factor already",
                         added->name);
    for (const struct collection_parameter *other = collection->parameters; other < added; other++)
        if (strcmp(other->name, added->name) == 0)
            return error_set(error, "--param %s is given twice", added->name);
    if (point_count(collection) > MOST_POINTS)
        return error_set(error, "the values of --param make more than the limit of %d combinations",
                         MOST_POINTS);
    return check_values(added, error);
}

static struct subject *add_subject(struct collection *collection, const char *name, size_t point,
                                   struct error *error)
{
    if (!is_made_of(name, LETTERS DIGITS "_-") || name[0] == '-') {
        error_record(error, 0, "'%s' cannot name files: use up to %d letters, digits, _ and -", name,
                     LONGEST_NAME);
        return NULL;
    }
    for (size_t i = 0; point == 0 && i < collection->subject_count; i++) {
        if (strcmp(collection->subjects[i].name, name) == 0) {
            error_record(error, 0, "the name '%s' is used twice", name);
            return NULL;
        }
    }
    collection->subjects =
        memory_resize(collection->subjects, collection->subject_count + 1, sizeof *collection->subjects);
    struct subject *subject = &collection->subjects[collection->subject_count++];
    struct text path = {0};
    for (size_t i = 0; i < collection->parameter_count; i++)
        text_addf(&path, "%s=%s/", collection->parameters[i].name, value_at(collection, i, point));
    *subject = (struct subject){.name = string_copy(name), .point = text_take(&path)};
    subject->folder = string_format("%s/%s", collection->folder, subject->point);
    subject->folder[strlen(subject->folder) - 1] = '\0';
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

static void add_identity(struct subject *subject, const char *label, const struct words *command,
                         const char *program)
{
    text_addf(&subject->identity, "%s command:", label);
    shell_add(&subject->identity, words_vector(command));
    FILE *file = fopen(program, "rbe");
    if (!file) {
        text_addf(&subject->identity, "\n%s program: unreadable\n", label);
        return;
    }
    unsigned char block[65536];
    uLong checksum = 0;
    for (size_t length = 0; (length = fread(block, 1, sizeof block, file)) > 0;)
        checksum = crc32(checksum, block, (uInt)length);
    (void)fclose(file);
    text_addf(&subject->identity, "\n%s program: CRC-32 %08lx\n", label, checksum);
}

static bool add_benchmark_variant(struct subject *subject, const struct catalog_entry *entry,
                                  const char *name, const struct words *command, struct error *error)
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
    words_add_all(&variant->command, WORDS(entry->path, "--variant", name));
    words_add_all(&variant->command, words_vector(command) + 1);
    return true;
}

/* A benchmark has no command to put a value in, so the parameter must be one of its own options. */
static bool apply_point(const struct collection *collection, const struct catalog_entry *entry, size_t point,
                        struct benchmark_settings *settings, struct error *error)
{
    for (size_t i = 0; i < collection->parameter_count; i++) {
        const char *name = collection->parameters[i].name;
        const char *value = value_at(collection, i, point);
        bool is_size = strcmp(name, "size") == 0;
        if (!is_size && (strcmp(name, "steps") != 0 || !entry->takes_steps))
            return error_set(error, "--param %s does not apply to %s, which takes %s", name, entry->name,
                             entry->takes_steps ? "size and steps" : "only size");
        long long *setting = is_size ? &settings->size : &settings->steps;
        if (*setting)
            return error_set(error, "give --%s or --param %s, not both", name, name);
        *setting = strtoll(value, NULL, 10);
        if (!is_made_of(value, DIGITS) || *setting < 1 || *setting == LLONG_MAX)
            return error_set(error, "--param %s: the benchmarks take whole numbers from 1, not '%s'", name,
                             value);
    }
    return true;
}

static bool add_benchmark(struct collection *collection, const char *folder,
                          const struct catalog_entry *entry, size_t point,
                          const struct benchmark_settings *settings, struct error *error)
{
    struct subject *subject = add_subject(collection, entry->name, point, error);
    if (!subject)
        return false;
    subject->is_benchmark = true;
    /* Neither the variants nor the folder belong to the identity: more of the one, or a move, can resume. */
    struct words command = {0};
    words_add(&command, entry->name);
    if (settings->size) {
        words_add(&command, "--size");
        words_addf(&command, "%lld", settings->size);
    }
    if (settings->steps && entry->takes_steps) {
        words_add(&command, "--steps");
        words_addf(&command, "%lld", settings->steps);
    }
    add_identity(subject, "benchmark", &command, entry->path);

    const struct words *variants = settings->variants.count ? &settings->variants : &entry->variants;
    bool added = true;
    shell_add(&subject->selection, WORDS("--benchmarks", folder, "--variants"));
    for (size_t i = 0; i < variants->count && added; i++) {
        added = add_benchmark_variant(subject, entry, variants->items[i], &command, error);
        text_join(&subject->selection, i ? "," : " ", variants->items[i]);
    }
    shell_add(&subject->selection, words_vector(&command));
    words_free(&command);
    return added;
}

bool collection_add_benchmarks(struct collection *collection, const struct catalog *catalog,
                               const struct benchmark_settings *settings, struct error *error)
{
    for (size_t i = 0; i < catalog->count; i++) {
        for (size_t point = 0; point < point_count(collection); point++) {
            struct benchmark_settings here = *settings;
            if (!apply_point(collection, &catalog->entries[i], point, &here, error) ||
                !add_benchmark(collection, catalog->folder, &catalog->entries[i], point, &here, error))
                return false;
        }
    }
    return true;
}

/* The next {name} in a command; ${name} is the environment's. */
static const char *find_placeholder(const char *command, const char *name)
{
    char *placeholder = string_format("{%s}", name);
    const char *at = strstr(command, placeholder);
    while (at && at > command && at[-1] == '$')
        at = strstr(at + 1, placeholder);
    free(placeholder);
    return at;
}

/* Values hold nothing that splits or quotes words, so they can go in before the command is split. */
static char *command_at(const struct collection *collection, const char *command, size_t point)
{
    char *filled = string_copy(command);
    for (size_t i = 0; i < collection->parameter_count; i++) {
        const char *name = collection->parameters[i].name;
        for (const char *at; (at = find_placeholder(filled, name)) != NULL;) {
            char *next = string_format("%.*s%s%s", (int)(at - filled), filled, value_at(collection, i, point),
                                       at + strlen(name) + strlen("{}"));
            free(filled);
            filled = next;
        }
    }
    return filled;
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
    shell_add(&subject->selection, WORDS(expanded));
    free(expanded);
    return true;
}

static bool add_pair_at(struct collection *collection, const char *const pair[3], const char *labels,
                        size_t point, struct error *error)
{
    struct subject *subject = add_subject(collection, pair[0], point, error);
    if (!subject)
        return false;
    shell_add(&subject->selection, WORDS("--labels", labels, "--pair", pair[0]));
    struct words sides = {0};
    words_add_pieces(&sides, labels, ',');
    bool added = sides.count == 2 || error_set(error, "--labels takes two names with a comma between");
    for (size_t i = 0; added && i < sides.count; i++) {
        char *command = command_at(collection, pair[1 + i], point);
        added = add_side(subject, sides.items[i], command, error);
        free(command);
    }
    words_free(&sides);
    return added;
}

bool collection_add_pair(struct collection *collection, const char *const pair[3], const char *labels,
                         struct error *error)
{
    for (size_t i = 0; i < collection->parameter_count; i++) {
        const char *name = collection->parameters[i].name;
        if (!find_placeholder(pair[1], name) && !find_placeholder(pair[2], name))
            return error_set(error, "neither command of %s holds {%s}, so --param %s would change nothing",
                             pair[0], name, name);
    }
    for (size_t point = 0; point < point_count(collection); point++)
        if (!add_pair_at(collection, pair, labels, point, error))
            return false;
    return true;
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
        free(subject->point);
        free(subject->folder);
        text_free(&subject->identity);
        text_free(&subject->selection);
    }
    for (size_t i = 0; i < collection->parameter_count; i++) {
        free(collection->parameters[i].name);
        words_free(&collection->parameters[i].values);
    }
    free(collection->parameters);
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

size_t subject_run_stem(const struct subject *subject, const char *file_name, const char *ending)
{
    char *pattern = string_format("%s-+([a-zA-Z0-9])-+([0-9])%s", subject->name, ending);
    bool matches = fnmatch(pattern, file_name, FNM_EXTMATCH) == 0;
    free(pattern);
    return matches ? strcspn(file_name, ".") : 0;
}
