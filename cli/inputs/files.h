/* The files that a command's operands stand for. */
#ifndef UMSCOPE_CLI_INPUTS_FILES_H
#define UMSCOPE_CLI_INPUTS_FILES_H

#include "analyze/analysis.h"
#include "trace/sink.h"

struct input_file {
    char *path;  /* as typed, less any #N */
    char *spool; /* a copy of a pipe that must be read twice, or NULL */
    char *stem;
    char *group; /* its folder's name when several folders were given, or NULL */
    size_t operand;
    size_t folder; /* 0 for a file named outright; otherwise the same for one folder's files */
    int64_t pick;  /* N of FILE#N, or 0 */

    struct sink sink; /* its runs, once read; an entry is NULL for a run that was passed over */
    const struct analysis **analyses; /* beside those; an entry is NULL until it is made */
    struct error error;
};

struct input_files {
    struct input_file *items;
    size_t count, capacity;
    size_t folder_count;
};

/* Returns an exit status, having said what is wrong. */
int input_files_find(struct input_files *files, const char *const *operands, size_t count);
/* Frees its runs and their analyses. */
void input_file_clear(struct input_file *file);
void input_files_free(struct input_files *files);

static inline bool input_file_failed(const struct input_file *file)
{
    return file->error.message[0] != '\0';
}

#endif
