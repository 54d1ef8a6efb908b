/*
 * Paths and folders. Throughout os/, an int result is 0 or an errno value, and returned strings are free()d.
 */
#ifndef UMSCOPE_OS_FILES_H
#define UMSCOPE_OS_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

bool path_exists(const char *path);
bool path_is_folder(const char *path);
bool path_is_regular(const char *path);
/* Whether both exist and are one file, under whatever names. */
bool path_is_same(const char *a, const char *b);
/* The last component, inside `path`. */
const char *path_base(const char *path);
bool path_ends_with(const char *path, const char *ending);
/* These two return NULL only when memory runs out. */
char *path_folder(const char *path);
char *path_join(const char *folder, const char *name);

/* Creates the parents too. */
int folder_make(const char *path);
/* Removes a folder and its parents up to `outermost`, stopping at the first that holds anything. */
void folders_prune(const char *innermost, const char *outermost);
/* Removes a file, or a folder and all in it, without following links. */
int path_remove(const char *path);

/* Of what a link points to. */
enum entry_kind {
    ENTRY_FILE,
    ENTRY_FOLDER,
    ENTRY_MISSING,
    ENTRY_OTHER
};

struct listing {
    char **names;
    enum entry_kind *kinds;
    size_t count;
};

/* Without hidden entries; numbers in names sort by value, so rank2 precedes rank10. */
int folder_list(const char *path, struct listing *listing);
void listing_free(struct listing *listing);

/* The whole file, with a NUL after it. */
int file_read(const char *path, char **data, size_t *length);
/* Up to `size` bytes from `offset`, which counts from the end if negative. Returns how many; 0 on failure. */
size_t file_read_part(const char *path, long offset, char *buffer, size_t size);
/* Copies all that remains of `from`, which may be a pipe; "-" is standard input. */
int file_copy(const char *from, const char *to);
int file_pour(const char *path, FILE *to);
/* Returns the first failure: to open `file`, which is then NULL; the one given; or to close it. */
int file_close(FILE *file, int failure);

#endif
