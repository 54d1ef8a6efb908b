#include "cli/inputs/files.h"

#include "cli/console.h"
#include "os/files.h"
#include "trace/label.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Takes over `path`. */
static struct input_file *add_file(struct input_files *files, char *path, size_t operand)
{
    files->items = memory_reserve(files->items, &files->capacity, files->count + 1, sizeof *files->items);
    struct input_file *file = &files->items[files->count++];
    *file = (struct input_file){.path = path, .operand = operand};
    file->stem = label_stem(strcmp(path, "-") == 0 ? "stdin" : path_base(path));
    return file;
}

/* Prose, code and figures lie beside profiles; anything else is read, so that a bad profile is reported. */
static bool is_bystander(const char *name)
{
    static const char *const EXTENSIONS[] = {".md", ".gp", ".dat", ".svg", ".png", ".pdf", ".html",  ".sh",
                                             ".py", ".c",  ".cu",  ".cpp", ".h",   ".o",   ".sbatch"};
    const char *extension = strrchr(name, '.');
    for (size_t i = 0; extension && i < COUNT_OF(EXTENSIONS); i++)
        if (strcasecmp(extension, EXTENSIONS[i]) == 0)
            return true;
    return strncasecmp(name, "README", strlen("README")) == 0 || strcmp(name, "Makefile") == 0;
}

static char *join(const char *folder, const char *name)
{
    return string_format("%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name);
}

static char *folder_name(const char *folder)
{
    char *real = realpath(folder, NULL);
    char *name = string_copy(path_base(real ? real : folder));
    free(real);
    return name;
}

static void add_profiles_of(struct input_files *files, const char *folder, const struct listing *listing,
                            size_t operand)
{
    size_t before = files->count;
    for (size_t i = 0; i < listing->count; i++) {
        char *path = join(folder, listing->names[i]);
        /* A dangling link is kept, to be reported; a pipe or socket would block. */
        if (is_bystander(listing->names[i]) || (path_exists(path) && !path_is_regular(path))) {
            free(path);
            continue;
        }
        struct input_file *file = add_file(files, path, operand);
        file->folder = files->folder_count + 1;
        file->group = folder_name(folder);
    }
    files->folder_count += files->count > before;
}

/* A folder that holds only folders, one per machine say, stands for those. */
static int add_folder(struct input_files *files, const char *folder, size_t operand)
{
    struct listing listing;
    int failure = folder_list(folder, &listing);
    if (failure)
        return refuse("%s: %s", folder, strerror(failure));
    size_t before = files->count;
    add_profiles_of(files, folder, &listing, operand);
    bool descend = files->count == before;
    for (size_t i = 0; descend && i < listing.count; i++) {
        char *path = join(folder, listing.names[i]);
        struct listing inner = {0};
        if (path_is_folder(path) && (failure = folder_list(path, &inner)))
            say("%s: %s; left out", path, strerror(failure));
        else if (inner.count)
            add_profiles_of(files, path, &inner, operand);
        listing_free(&inner);
        free(path);
    }
    listing_free(&listing);
    return files->count > before ? STATUS_OK : refuse("%s: the folder holds no profiles", folder);
}

static int add_named_file(struct input_files *files, const char *word, size_t operand)
{
    const char *mark = strrchr(word, '#');
    if (!mark || !mark[1] || mark[1 + strspn(mark + 1, "0123456789")] || path_exists(word)) {
        add_file(files, string_copy(word), operand);
        return STATUS_OK;
    }
    struct input_file *file = add_file(files, string_slice(word, (size_t)(mark - word)), operand);
    file->pick = strtoll(mark + 1, NULL, 10);
    return file->pick ? STATUS_OK : refuse("%s: runs are numbered from 1", word);
}

static bool names_clash(const struct input_files *files)
{
    const struct input_file *end = files->items + files->count;
    for (const struct input_file *first = files->items; first < end; first++) {
        if (!first->folder || (first > files->items && first[-1].folder == first->folder))
            continue;
        for (const struct input_file *other = first; other < end; other++)
            if (other->folder && other->folder != first->folder && strcmp(first->group, other->group) == 0)
                return true;
    }
    return false;
}

/* Groups exist to tell folders apart: one folder needs none, and a/runs and b/runs need their paths. */
static void settle_groups(struct input_files *files)
{
    bool clash = names_clash(files);
    for (struct input_file *file = files->items; file && file < files->items + files->count; file++) {
        if (!file->group || (files->folder_count > 1 && !clash))
            continue;
        free(file->group);
        file->group = clash ? path_folder(file->path) : NULL;
    }
}

int input_files_find(struct input_files *files, const char *const *operands, size_t count)
{
    size_t from_stdin = 0;
    for (size_t i = 0; i < count; i++) {
        bool is_folder = strcmp(operands[i], "-") != 0 && path_is_folder(operands[i]);
        int status = is_folder ? add_folder(files, operands[i], i) : add_named_file(files, operands[i], i);
        if (status != STATUS_OK)
            return status;
        from_stdin += strcmp(files->items[files->count - 1].path, "-") == 0;
    }
    settle_groups(files);
    return from_stdin > 1 ? refuse("standard input can be read only once; save it to a file") : STATUS_OK;
}

void input_file_clear(struct input_file *file)
{
    for (size_t i = 0; file->analyses && i < file->sink.run_count; i++)
        analysis_free(file->analyses[i]);
    free(file->analyses);
    file->analyses = NULL;
    sink_free(&file->sink);
}

void input_files_free(struct input_files *files)
{
    for (struct input_file *file = files->items; file && file < files->items + files->count; file++) {
        free(file->path);
        free(file->spool);
        free(file->stem);
        free(file->group);
        input_file_clear(file);
    }
    free(files->items);
}
