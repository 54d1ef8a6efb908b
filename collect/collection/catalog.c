#include "collect/collection/catalog.h"

#include "os/files.h"
#include "os/process.h"
#include "trace/error.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void entry_free(struct catalog_entry *entry)
{
    free(entry->name);
    free(entry->path);
    free(entry->group);
    free(entry->description);
    words_free(&entry->variants);
}

/* A benchmark answers --describe with its group, variants, parameters and description, between tabs. */
static bool describe(struct catalog_entry *entry, struct error *error)
{
    const char *const arguments[] = {entry->path, "--describe", NULL};
    struct process_result result = {0};
    int failure = process_run(&(struct process){.arguments = arguments, .capture = true}, &result);
    if (failure)
        return error_set(error, "cannot run %s: %s", entry->path, strerror(failure));

    struct words fields = {0};
    result.output[strcspn(result.output, "\n")] = '\0';
    words_add_pieces(&fields, result.output, '\t');
    bool understood = result.status == 0 && fields.count == 4;
    if (understood) {
        entry->group = string_copy(fields.items[0]);
        words_add_pieces(&entry->variants, fields.items[1], ',');
        entry->takes_steps = strstr(fields.items[2], "steps") != NULL;
        entry->description = string_copy(fields.items[3]);
    } else {
        error_record(error, 0, "%s is not a working benchmark: --describe gave status %d and '%s'",
                     entry->path, result.status, result.output);
    }
    words_free(&fields);
    free(result.output);
    return understood;
}

static bool is_name_match(const char *choice, const char *name)
{
    return strcmp(choice, "all") == 0 || fnmatch(choice, name, 0) == 0;
}

static bool is_match(const char *choice, const struct catalog_entry *entry)
{
    return is_name_match(choice, entry->name) || strcmp(choice, entry->group) == 0;
}

static bool is_chosen(const struct words *choices, const struct catalog_entry *entry)
{
    for (size_t i = 0; i < choices->count; i++)
        if (is_match(choices->items[i], entry))
            return true;
    return false;
}

/*
 * Only a benchmark itself knows its group. Where every choice is a name, the others are not asked, so that
 * one which cannot start (for want of cuBLAS, say) does not stop the rest.
 */
static bool may_be_chosen(const struct words *choices, const struct listing *files, const char *name)
{
    for (size_t i = 0; i < choices->count; i++) {
        bool names_a_file = false;
        for (size_t j = 0; j < files->count && !names_a_file; j++)
            names_a_file = is_name_match(choices->items[i], files->names[j]);
        if (!names_a_file || is_name_match(choices->items[i], name))
            return true;
    }
    return false;
}

static bool add_chosen(struct catalog *catalog, const struct listing *files, const struct words *choices,
                       struct error *error)
{
    catalog->entries = memory_zeroed(files->count + 1, sizeof *catalog->entries);
    bool working = true;
    for (size_t i = 0; i < files->count && working; i++) {
        struct catalog_entry entry = {.name = string_copy(files->names[i]),
                                      .path = string_format("%s/%s", catalog->folder, files->names[i])};
        bool asked = path_is_regular(entry.path) && access(entry.path, X_OK) == 0 &&
                     may_be_chosen(choices, files, entry.name);
        working = !asked || describe(&entry, error);
        if (asked && working && is_chosen(choices, &entry))
            catalog->entries[catalog->count++] = entry;
        else
            entry_free(&entry);
    }
    return working;
}

static bool check_choices(const struct catalog *catalog, const struct words *choices, struct error *error)
{
    for (size_t i = 0; i < choices->count; i++) {
        bool found = false;
        for (size_t j = 0; j < catalog->count && !found; j++)
            found = is_match(choices->items[i], &catalog->entries[j]);
        if (!found)
            return error_set(error, "%s has no benchmark or group '%s'; see 'umscope collect --list'",
                             catalog->folder, choices->items[i]);
    }
    return true;
}

bool catalog_read(struct catalog *catalog, const char *folder, const struct words *choices,
                  struct error *error)
{
    *catalog = (struct catalog){.folder = folder ? string_copy(folder) : program_companion("benchmarks")};
    if (!catalog->folder)
        return error_set(error,
                         "the benchmarks are not built: run 'make benchmarks', which needs CUDA, or name "
                         "their folder with --benchmarks");
    struct listing files = {0};
    int failure = folder_list(catalog->folder, &files);
    bool read = failure
                    ? error_set(error, "cannot list %s: %s", catalog->folder, strerror(failure))
                    : add_chosen(catalog, &files, choices, error) && check_choices(catalog, choices, error);
    listing_free(&files);
    return read;
}

void catalog_free(struct catalog *catalog)
{
    for (size_t i = 0; i < catalog->count; i++)
        entry_free(&catalog->entries[i]);
    free(catalog->entries);
    free(catalog->folder);
    *catalog = (struct catalog){0};
}
