/*
 * Outputs appear whole or not at all: they are written in a hidden folder inside their destination, then
 * moved up together. A failure or Ctrl-C leaves what was there before.
 */
#ifndef UMSCOPE_OS_STAGING_H
#define UMSCOPE_OS_STAGING_H

#include <stddef.h>

/* Of a file that is in an output's way. */
enum fate {
    FATE_REPLACE,
    FATE_KEEP_BESIDE, /* as NAME.bak, or NAME.bak.2 and so on */
    FATE_REFUSE
};

struct staging_guard {
    enum fate (*judge)(const void *context, const char *staged, const char *target);
    void (*kept)(const char *first_backup, size_t count); /* called once, if there are any */
    const void *context;
};

/* Starts as {0}. */
struct staging {
    char *folder;      /* write here */
    char *destination; /* NULL for scratch space */
    char *created;     /* the outermost folder made for the destination, or NULL */
    char *obstacle;    /* see staging_publish() */
};

/* Creates the destination folder if need be. */
int staging_begin(struct staging *staging, const char *destination);
/* A private folder under TMPDIR, for files that are never published. */
int staging_scratch(struct staging *staging);
int staging_write(const struct staging *staging, const char *name, const void *data, size_t length);
/*
 * Moves every visible file into the destination, replacing those of the same name. If the guard, which may be
 * NULL, refuses one of them, or it is not a regular file, nothing moves: the result is EEXIST, and `obstacle`
 * is its path.
 */
int staging_publish(struct staging *staging, const struct staging_guard *guard);
/* Removes whatever was not published. Always call it. */
void staging_end(struct staging *staging);

#endif
