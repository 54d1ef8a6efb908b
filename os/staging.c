#include "os/staging.h"

#include "os/files.h"
#include "os/interrupt.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Call it with signals held, so that none falls between making a folder and tracking it. */
static int make_private_folder(struct staging *staging, const char *parent, const char *pattern)
{
    char *folder = path_join(parent, pattern);
    if (!folder || !mkdtemp(folder)) {
        int failure = errno;
        free(folder);
        return failure;
    }
    interrupt_track(folder, staging->created);
    staging->folder = folder;
    return 0;
}

static char *outermost_missing(const char *path)
{
    char *missing = NULL;
    char *at = strdup(path);
    while (at && !path_exists(at) && !(missing && strcmp(at, missing) == 0)) {
        free(missing);
        missing = at;
        at = path_folder(missing);
    }
    free(at);
    return missing;
}

int staging_begin(struct staging *staging, const char *destination)
{
    *staging =
        (struct staging){.destination = strdup(destination), .created = outermost_missing(destination)};
    interrupt_hold();
    int failure = staging->destination ? folder_make(destination) : ENOMEM;
    if (!failure)
        failure = make_private_folder(staging, destination, ".umscope-XXXXXX");
    interrupt_release();
    return failure;
}

int staging_scratch(struct staging *staging)
{
    *staging = (struct staging){0};
    const char *parent = getenv("TMPDIR");
    interrupt_hold();
    int failure = make_private_folder(staging, parent && *parent ? parent : "/tmp", "umscope-XXXXXX");
    interrupt_release();
    return failure;
}

int staging_write(const struct staging *staging, const char *name, const void *data, size_t length)
{
    char *path = path_join(staging->folder, name);
    FILE *file = path ? fopen(path, "wbe") : NULL;
    int failure = file_close(file, file && length && fwrite(data, 1, length, file) != length ? errno : 0);
    free(path);
    return failure;
}

struct move {
    char *from, *to;
    char *backup; /* where what is in the way goes first, or NULL */
};

static char *unused_backup_name(const char *path)
{
    for (unsigned number = 1;; number++) {
        char *name;
        if ((number == 1 ? asprintf(&name, "%s.bak", path) : asprintf(&name, "%s.bak.%u", path, number)) < 0)
            return NULL;
        struct stat status;
        if (lstat(name, &status) != 0)
            return name;
        free(name);
    }
}

static int plan_move(const struct staging *staging, const struct staging_guard *guard, const char *name,
                     struct move *move)
{
    move->from = path_join(staging->folder, name);
    move->to = path_join(staging->destination, name);
    if (!move->from || !move->to)
        return ENOMEM;
    if (!path_exists(move->to))
        return 0;
    if (!path_is_regular(move->to))
        return EEXIST;
    enum fate fate = guard ? guard->judge(guard->context, move->from, move->to) : FATE_REPLACE;
    if (fate == FATE_KEEP_BESIDE && !(move->backup = unused_backup_name(move->to)))
        return ENOMEM;
    return fate == FATE_REFUSE ? EEXIST : 0;
}

static int make_moves(const struct staging_guard *guard, const struct move *moves, size_t count)
{
    const char *first_backup = NULL;
    size_t backup_count = 0;
    int failure = 0;
    interrupt_hold();
    for (const struct move *move = moves; move < moves + count && !failure; move++) {
        if (move->backup && rename(move->to, move->backup) != 0)
            failure = errno;
        else if (move->backup && !backup_count++)
            first_backup = move->backup;
    }
    for (const struct move *move = moves; move < moves + count && !failure; move++)
        if (rename(move->from, move->to) != 0)
            failure = errno;
    interrupt_release();
    if (backup_count)
        guard->kept(first_backup, backup_count);
    return failure;
}

int staging_publish(struct staging *staging, const struct staging_guard *guard)
{
    struct listing files;
    int failure = folder_list(staging->folder, &files);
    struct move *moves = calloc(files.count + 1, sizeof *moves);
    if (!moves)
        failure = ENOMEM;
    for (size_t i = 0; i < files.count && !failure; i++)
        if ((failure = plan_move(staging, guard, files.names[i], &moves[i])) == EEXIST)
            staging->obstacle = strdup(moves[i].to);
    if (!failure)
        failure = make_moves(guard, moves, files.count);
    for (size_t i = 0; moves && i < files.count; i++) {
        free(moves[i].from);
        free(moves[i].to);
        free(moves[i].backup);
    }
    free(moves);
    listing_free(&files);
    return failure;
}

void staging_end(struct staging *staging)
{
    if (staging->folder) {
        path_remove(staging->folder);
        interrupt_forget(staging->folder);
    }
    if (staging->created && staging->destination)
        folders_prune(staging->destination, staging->created);
    free(staging->folder);
    free(staging->destination);
    free(staging->created);
    free(staging->obstacle);
    *staging = (struct staging){0};
}
