#include "os/files.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool path_exists(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0;
}

bool path_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool path_is_regular(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool path_is_same(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

const char *path_base(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool path_ends_with(const char *path, const char *ending)
{
    return strlen(path) >= strlen(ending) && strcmp(path + strlen(path) - strlen(ending), ending) == 0;
}

char *path_folder(const char *path)
{
    char *copy = strdup(path);
    char *folder = copy ? strdup(dirname(copy)) : NULL;
    free(copy);
    return folder;
}

char *path_join(const char *folder, const char *name)
{
    size_t length = strlen(folder);
    char *path;
    return asprintf(&path, "%s%s%s", folder, !length || folder[length - 1] == '/' ? "" : "/", name) < 0
               ? NULL
               : path;
}

void folders_prune(const char *innermost, const char *outermost)
{
    char *at = strdup(innermost);
    while (at) {
        bool last = path_is_same(at, outermost);
        if (rmdir(at) != 0 || last)
            break;
        char *parent = path_folder(at);
        free(at);
        at = parent;
    }
    free(at);
}

int folder_make(const char *path)
{
    char *partial = strdup(path);
    if (!partial)
        return ENOMEM;
    for (char *slash = partial; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(partial, 0777); /* a parent that matters fails again below */
    }
    free(partial);
    if (mkdir(path, 0777) == 0)
        return 0;
    int failure = errno == EEXIST ? ENOTDIR : errno;
    return path_is_folder(path) ? 0 : failure;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

int path_remove(const char *path)
{
    enum {
        OPEN_FOLDERS = 16
    };
    return nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT ? 0 : errno;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static enum entry_kind kind_of(const char *folder, const struct dirent *entry)
{
    if (entry->d_type == DT_REG || entry->d_type == DT_DIR)
        return entry->d_type == DT_REG ? ENTRY_FILE : ENTRY_FOLDER;
    char *path = path_join(folder, entry->d_name);
    struct stat status;
    bool exists = path && stat(path, &status) == 0;
    free(path);
    if (!exists)
        return ENTRY_MISSING;
    return S_ISREG(status.st_mode) ? ENTRY_FILE : S_ISDIR(status.st_mode) ? ENTRY_FOLDER : ENTRY_OTHER;
}

int folder_list(const char *path, struct listing *listing)
{
    *listing = (struct listing){0};
    struct dirent **entries;
    int count = scandir(path, &entries, is_visible, versionsort);
    if (count < 0)
        return errno;
    char **names = calloc((size_t)count + 1, sizeof(char *));
    enum entry_kind *kinds = calloc((size_t)count + 1, sizeof *kinds);
    size_t kept = 0;
    for (int i = 0; i < count; i++) {
        char *name = names && kinds ? strdup(entries[i]->d_name) : NULL;
        if (name) {
            kinds[kept] = kind_of(path, entries[i]);
            names[kept++] = name;
        }
        free(entries[i]);
    }
    free(entries);
    *listing = (struct listing){.names = names, .kinds = kinds, .count = kept};
    if (listing->count == (size_t)count)
        return 0;
    listing_free(listing);
    return ENOMEM;
}

void listing_free(struct listing *listing)
{
    for (size_t i = 0; i < listing->count; i++)
        free(listing->names[i]);
    free(listing->names);
    free(listing->kinds);
    *listing = (struct listing){0};
}

int file_pour(const char *path, FILE *to)
{
    FILE *from = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
    int failure = from ? 0 : errno;
    char block[1 << 16];
    while (from && !failure && !feof(from)) {
        size_t length = fread(block, 1, sizeof block, from);
        if (ferror(from) || fwrite(block, 1, length, to) != length)
            failure = errno;
    }
    if (from && from != stdin)
        fclose(from);
    return failure;
}

int file_close(FILE *file, int failure)
{
    return (!file || fclose(file) != 0) && !failure ? errno : failure;
}

/* Closes `to`, which may be NULL after a failed open. */
static int pour(const char *path, FILE *to)
{
    return file_close(to, to ? file_pour(path, to) : 0);
}

int file_read(const char *path, char **data, size_t *length)
{
    *data = NULL;
    int failure = pour(path, open_memstream(data, length));
    if (failure) {
        free(*data);
        *data = NULL;
    }
    return failure;
}

size_t file_read_part(const char *path, long offset, char *buffer, size_t size)
{
    FILE *file = path_is_regular(path) ? fopen(path, "rbe") : NULL;
    if (!file)
        return 0;
    size_t length =
        fseek(file, offset, offset < 0 ? SEEK_END : SEEK_SET) == 0 ? fread(buffer, 1, size, file) : 0;
    fclose(file);
    return length;
}

int file_copy(const char *from, const char *to)
{
    return pour(from, fopen(to, "wbe"));
}
