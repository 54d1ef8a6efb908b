#include "cli/seal.h"

#include "os/files.h"
#include "trace/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define SEAL "umscope replaces these files only while they have these checksums:"

/* The first is the one that holds the seal. */
static const struct family {
    const char *endings[4];
    const char *opening, *closing;
} FAMILIES[] = {
    {{".gp", ".dat", ".caption.txt", ".caption.tex"}, "# ", ""},
    {{".html"}, "<!-- ", " -->"},
};

struct member {
    const struct family *family;
    const char *ending;
};

static struct member member_of(const char *path)
{
    for (const struct family *family = FAMILIES; family < FAMILIES + COUNT_OF(FAMILIES); family++)
        for (size_t i = 0; i < COUNT_OF(family->endings) && family->endings[i]; i++)
            if (path_ends_with(path, family->endings[i]))
                return (struct member){family, family->endings[i]};
    return (struct member){0};
}

static char *sibling(const char *path, const char *ending, const char *other_ending)
{
    return string_format("%.*s%s", (int)(strlen(path) - strlen(ending)), path, other_ending);
}

/* The last line of a file, if that is a seal; otherwise its end. */
static const char *seal_in(const char *data, size_t length)
{
    const char *newline = length ? memrchr(data, '\n', length - 1) : NULL;
    return newline && strstr(newline, SEAL) ? newline + 1 : data + length;
}

/* " .dat=0badf00d", or NULL if the file cannot be read. */
static char *entry_for(const char *path, const char *ending)
{
    char *data;
    size_t length;
    if (file_read(path, &data, &length) != 0)
        return NULL;
    uLong sum = crc32_z(0, (const Bytef *)data, (size_t)(seal_in(data, length) - data));
    free(data);
    return string_format(" %s=%08lx", ending, sum);
}

static int seal(const char *path, const struct family *family)
{
    FILE *file = fopen(path, "ae");
    if (!file)
        return errno;
    struct text line = {0};
    for (size_t i = 0; i < COUNT_OF(family->endings) && family->endings[i]; i++) {
        char *member = sibling(path, family->endings[0], family->endings[i]);
        char *entry = entry_for(member, family->endings[i]);
        text_add(&line, entry ? entry : "");
        free(entry);
        free(member);
    }
    int failure =
        fprintf(file, "%s" SEAL "%s%s\n", family->opening, line.data, family->closing) < 0 ? errno : 0;
    text_free(&line);
    return file_close(file, failure);
}

int seal_folder(const char *folder)
{
    struct listing files;
    int failure = folder_list(folder, &files);
    for (size_t i = 0; !failure && i < files.count; i++) {
        struct member member = member_of(files.names[i]);
        if (!member.family || member.ending != member.family->endings[0])
            continue;
        char *path = string_format("%s/%s", folder, files.names[i]);
        failure = seal(path, member.family);
        free(path);
    }
    listing_free(&files);
    return failure;
}

bool seal_is_intact(const char *path)
{
    struct member member = member_of(path);
    if (!member.family)
        return false;
    char *holder = sibling(path, member.ending, member.family->endings[0]);
    char *entry = entry_for(path, member.ending);
    char *data = NULL;
    size_t length = 0;
    bool read = entry && path_is_regular(holder) && file_read(holder, &data, &length) == 0;
    const char *sums = read ? strstr(data, SEAL) : NULL;
    bool intact = sums && strstr(sums, entry);
    free(data);
    free(entry);
    free(holder);
    return intact;
}
