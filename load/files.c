#include "os/files.h"
#include "load/naming.h"
#include "load/steps.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    MOST_PROBED = 1000
};

struct finder {
    struct input_files *files;
    struct load *load;
    const struct load_request *request;
    size_t operand;
    size_t below; /* the length of the operand's path, with its slash */
};

bool name_is_bystander(const char *name)
{
    static const char *const EXTENSIONS[] = {".md",   ".gp", ".dat", ".svg",    ".png", ".pdf",
                                             ".html", ".sh", ".py",  ".c",      ".cu",  ".cpp",
                                             ".h",    ".o",  ".tex", ".sbatch", ".bak"};
    const char *extension = strrchr(name, '.');
    for (size_t i = 0; extension && i < COUNT_OF(EXTENSIONS); i++)
        if (strcasecmp(extension, EXTENSIONS[i]) == 0)
            return true;
    return strncasecmp(name, "README", strlen("README")) == 0 || strcmp(name, "Makefile") == 0 ||
           strstr(name, ".caption.txt");
}

static size_t length_with_slash(const char *folder)
{
    return strlen(folder) + (folder[strlen(folder) - 1] != '/');
}

static char *join(const char *folder, const char *name)
{
    size_t length = length_with_slash(folder);
    char *path = memcpy(memory_resize(NULL, length + strlen(name) + 1, 1), folder, length);
    path[length - 1] = '/';
    memcpy(path + length, name, strlen(name) + 1);
    return path;
}

struct folder_walker {
    char **paths;
    size_t count, most, folders_seen;
    size_t below;
};

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than FOLDER_DEPTH_LIMIT */
static void walk_into(struct folder_walker *walk, const char *folder, size_t depth)
{
    struct listing listing = {0};
    if (depth > FOLDER_DEPTH_LIMIT || ++walk->folders_seen > walk->most || folder_list(folder, &listing))
        return;
    for (size_t i = 0; i < listing.count && walk->count < walk->most; i++) {
        char *path = join(folder, listing.names[i]);
        if (listing.kinds[i] == ENTRY_FOLDER)
            walk_into(walk, path, depth + 1);
        else if (listing.kinds[i] == ENTRY_FILE && !name_is_bystander(listing.names[i]))
            walk->paths[walk->count++] = string_copy(path + walk->below);
        free(path);
    }
    listing_free(&listing);
}

char **folder_walk(const char *folder, size_t most)
{
    struct folder_walker walk = {memory_zeroed(most + 1, sizeof(char *)), 0, most, 0,
                                 length_with_slash(folder)};
    walk_into(&walk, folder, 0);
    return walk.paths;
}

void folder_walk_free(char **paths)
{
    for (char **path = paths; *path; path++)
        free(*path);
    free(paths);
}

/* By content, so that the folder of a program's own output is not taken for one. */
static bool holds_a_profile(const char *folder, const struct read_options *options)
{
    char **paths = folder_walk(folder, MOST_PROBED);
    bool found = false;
    for (char **below = paths; *below && !found; below++) {
        char *path = join(folder, *below);
        struct sink sink = {0};
        found = read_profile(path, options, &sink, &(struct error){0});
        sink_free(&sink);
        free(path);
    }
    folder_walk_free(paths);
    return found;
}

static void pass_over_folder(struct finder *finder, const char *path)
{
    if (holds_a_profile(path, &finder->request->reading.options))
        load_add_unread(
            finder->load, UNREAD_SUBFOLDER, path, finder->below,
            finder->request->pattern
                ? "it holds profiles, but lies deeper than the pattern reaches"
                : "it holds profiles, and was not entered; name it too, or give a --pattern with /");
}

/* Takes over `path`, and lends the file until the next is added. */
static struct input_file *add_file(struct finder *finder, char *path, size_t below, size_t folder)
{
    struct input_files *files = finder->files;
    const struct pattern *pattern = finder->request->pattern;
    size_t end = pattern ? pattern_apply(pattern, path + below, NULL) : 0;
    if (!end && pattern && folder) {
        load_add_unread(finder->load, UNREAD_STRAY, path, finder->below, "it does not fit the pattern");
        free(path);
        return NULL;
    }
    APPEND(files->items, files->count, files->capacity,
           (struct input_file){.path = path,
                               .below = (uint32_t)below,
                               .fits = end,
                               .operand = finder->operand,
                               .folder = folder});
    struct input_file *file = &files->items[files->count - 1];
    if (!end) {
        char *stem = naming_stem(path_base(path));
        end = (size_t)(path_base(path) - path) + strlen(stem) - below;
        free(stem);
    }
    file->stem_end = (uint32_t)(below + end);
    return file;
}

/* The length of KEY in a folder's name KEY=VALUE, as `collect --param` and data tools write them; or 0. */
static size_t key_length(const char *name)
{
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) || name[length] == '_')
        length++;
    return isalpha((unsigned char)*name) && name[length] == '=' && !strchr("/", name[length + 1]) ? length
                                                                                                  : 0;
}

static bool is_entered(const struct finder *finder, const char *name, size_t depth)
{
    const struct pattern *pattern = finder->request->pattern;
    return pattern ? depth + 1 < pattern_depth(pattern) : key_length(name) && depth < FOLDER_DEPTH_LIMIT;
}

static bool is_set_aside(const struct finder *finder, const char *path)
{
    const char *other = finder->request->not_a_profile;
    return other && strcmp(path_base(path), path_base(other)) == 0 && path_is_same(path, other);
}

static void add_folder_as_one(struct finder *finder, const char *path, size_t depth);

/* Without a pattern, a folder that holds only folders, one per machine say, stands for those. */
/* NOLINTNEXTLINE(misc-no-recursion): no deeper than FOLDER_DEPTH_LIMIT */
static void add_contents(struct finder *finder, const char *path, size_t depth, size_t folder)
{
    struct listing listing;
    int failure = folder_list(path, &listing);
    if (failure && depth)
        load_add_unread(finder->load, UNREAD_FAILED, path, finder->below, strerror(failure));
    else if (failure)
        load_add_error(finder->load, "%s: %s", path, strerror(failure));
    size_t before = finder->files->count;
    for (size_t i = 0; i < listing.count; i++) {
        char *inner = join(path, listing.names[i]);
        /* A dangling link is kept, to be reported; a pipe or socket would block. */
        if (listing.kinds[i] == ENTRY_FOLDER && is_entered(finder, listing.names[i], depth))
            add_contents(finder, inner, depth + 1, folder);
        if ((listing.kinds[i] == ENTRY_FILE || listing.kinds[i] == ENTRY_MISSING) &&
            !name_is_bystander(listing.names[i]) && !is_set_aside(finder, inner))
            add_file(finder, inner, finder->below, folder);
        else
            free(inner);
    }
    bool only_folders = !depth && !finder->request->pattern && finder->files->count == before;
    for (size_t i = 0; i < listing.count; i++) {
        if (listing.kinds[i] != ENTRY_FOLDER || is_entered(finder, listing.names[i], depth))
            continue;
        char *inner = join(path, listing.names[i]);
        if (only_folders)
            add_folder_as_one(finder, inner, depth + 1);
        else
            pass_over_folder(finder, inner);
        free(inner);
    }
    listing_free(&listing);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void add_folder_as_one(struct finder *finder, const char *path, size_t depth)
{
    struct input_files *files = finder->files;
    size_t before = files->count;
    APPEND(files->folders, files->folder_count, files->folder_capacity,
           (struct input_folder){.path = string_copy(path)});
    size_t folder = files->folder_count;
    add_contents(finder, path, depth, folder);
    bool used = files->count > before && files->items[before].folder == folder;
    char *real = used ? realpath(path, NULL) : NULL;
    files->folders[folder - 1].group = used ? string_copy(path_base(real ? real : path)) : NULL;
    free(real);
}

static void add_folder(struct finder *finder, const char *path)
{
    struct input_files *files = finder->files;
    size_t first = files->folder_count;
    size_t before = files->count + finder->load->unread_count + finder->load->error_count;
    finder->below = length_with_slash(path);
    add_folder_as_one(finder, path, 0);
    size_t used = 0;
    for (size_t i = first; i < files->folder_count; i++)
        used += files->folders[i].group != NULL;
    for (size_t i = first + 1; used > 1 && i < files->folder_count; i++)
        files->folders[i].subfolder = string_copy(path_base(files->folders[i].path));
    if (files->count + finder->load->unread_count + finder->load->error_count == before)
        load_add_error(finder->load, "%s: the folder holds no profiles", path);
}

/* A pattern sees as many of the path's last parts as it has itself. */
static size_t start_of_last_parts(const char *path, size_t parts)
{
    size_t at = strlen(path);
    while (at && (path[at - 1] != '/' || --parts))
        at--;
    return at;
}

static void add_named_file(struct finder *finder, const char *word)
{
    const char *mark = strrchr(word, '#');
    bool picks = mark && mark[1] && !mark[1 + strspn(mark + 1, "0123456789")] && !path_exists(word);
    char *path = string_slice(word, picks ? (size_t)(mark - word) : strlen(word));
    const struct pattern *pattern = finder->request->pattern;
    struct input_file *file =
        add_file(finder, path, start_of_last_parts(path, pattern ? pattern_depth(pattern) : 1), 0);
    if (file && picks && !(file->pick = strtoll(mark + 1, NULL, 10)))
        load_add_error(finder->load, "%s: runs are numbered from 1", word);
}

/* Groups exist to tell folders apart: one folder needs none, and a/runs and b/runs need their paths. */
static void settle_groups(struct input_files *files)
{
    struct names names = {0};
    size_t used = 0;
    for (size_t i = 0; i < files->folder_count; i++)
        if (files->folders[i].group) {
            names_intern_string(&names, files->folders[i].group);
            used++;
        }
    for (size_t i = 0; i < files->folder_count; i++) {
        struct input_folder *folder = &files->folders[i];
        if (!folder->group || (used > 1 && names.count == used))
            continue;
        free(folder->group);
        folder->group = used > 1 ? string_slice(folder->path, length_with_slash(folder->path) - 1) : NULL;
    }
    names_free(&names);
}

bool input_files_find(struct input_files *files, struct load *load, const struct load_request *request)
{
    struct finder finder = {files, load, request, 0, 0};
    size_t from_stdin = 0;
    for (; finder.operand < request->operand_count && !load->error_count; finder.operand++) {
        const char *word = request->operands[finder.operand];
        if (strcmp(word, "-") != 0 && path_is_folder(word)) {
            add_folder(&finder, word);
        } else {
            add_named_file(&finder, word);
            from_stdin += strcmp(files->items[files->count - 1].path, "-") == 0;
        }
    }
    settle_groups(files);
    if (from_stdin > 1)
        load_add_error(load, "standard input can be read only once; save it to a file");
    return !load->error_count;
}

void input_files_free(struct input_files *files)
{
    for (size_t i = 0; i < files->count; i++) {
        free(files->items[i].path);
        free(files->items[i].spool);
    }
    for (size_t i = 0; i < files->folder_count; i++) {
        free(files->folders[i].group);
        free(files->folders[i].subfolder);
        free(files->folders[i].path);
    }
    free(files->items);
    free(files->folders);
    *files = (struct input_files){0};
}

static void add_folder_factors(struct run_label *label, const char *below)
{
    static const char *const TAKEN[] = {FACTOR_GROUP,  FACTOR_FOLDER, FACTOR_NAME, FACTOR_VARIANT,
                                        FACTOR_NUMBER, FACTOR_REPEAT, FACTOR_RANK};
    for (const char *slash; (slash = strchr(below, '/')); below = slash + 1) {
        size_t length = key_length(below);
        if (!length)
            continue;
        char *key = string_format("%.*s_", (int)length, below);
        bool taken = false;
        for (size_t i = 0; i < COUNT_OF(TAKEN); i++)
            taken |= strlen(TAKEN[i]) == length && strncmp(TAKEN[i], key, length) == 0;
        key[length + taken] = '\0';
        char *value = string_slice(below + length + 1, (size_t)(slash - below) - length - 1);
        label_set_factor(label, key, value);
        free(key);
        free(value);
    }
}

/* The released version saved "app.pid11" as the variant "pid11" of "app". */
static void mend_saved_process(struct run_label *label)
{
    if (!label->name || !label->variant || strncmp(label->variant, "pid", strlen("pid")) != 0 ||
        naming_number(label->variant + strlen("pid")) < 0)
        return;
    char *stem = string_format("%s.%s", label->name, label->variant);
    free(label->name);
    free(label->variant);
    naming_apply(label, stem);
    free(stem);
}

void input_file_label(const struct input_files *files, const struct input_file *file,
                      const struct pattern *pattern, struct run_label *label)
{
    const struct input_folder *folder = file->folder ? &files->folders[file->folder - 1] : NULL;
    label->group = folder ? string_copy(folder->group) : NULL;
    label->patterned = pattern;
    if (label->name || label->variant || label->factor_count) {
        mend_saved_process(label);
    } else if (pattern) {
        pattern_apply(pattern, file->path + file->below, label);
    } else {
        const char *base = path_base(file->path);
        char *stem = strcmp(file->path, "-") == 0
                         ? string_copy("stdin")
                         : string_slice(base, file->stem_end - (size_t)(base - file->path));
        naming_apply(label, stem);
        free(stem);
    }
    if (folder && folder->subfolder)
        label_set_factor(label, FACTOR_FOLDER, folder->subfolder);
    if (folder && !pattern)
        add_folder_factors(label, file->path + file->below);
}
