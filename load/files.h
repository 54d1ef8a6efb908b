/* The files that a command's operands stand for, and what their paths say of them. */
#ifndef UMSCOPE_LOAD_FILES_H
#define UMSCOPE_LOAD_FILES_H

#include "load/load.h"

struct input_folder {
    char *group;     /* its name when several folders were given, or NULL */
    char *subfolder; /* when it is one of several inside the folder named, or NULL */
    char *path;
};

struct input_file {
    char *path;  /* as typed, less any #N */
    char *spool; /* a copy of a pipe that must be read twice, or NULL */
    /* In `path`: the part that gives factors starts at `below`, and the run's name ends at `stem_end`. */
    uint32_t below, stem_end;
    bool fits; /* the pattern, if there is one */
    size_t operand;
    size_t folder; /* 0 for a file named outright; otherwise one more than an index into `folders` */
    int64_t pick;  /* N of FILE#N, or 0 */
};

struct input_files {
    struct input_file *items;
    size_t count, capacity;
    struct input_folder *folders;
    size_t folder_count, folder_capacity;
};

/* Adds to the load what it passes over, and its errors. Free the result either way. */
bool input_files_find(struct input_files *files, struct load *load, const struct load_request *request);
void input_files_free(struct input_files *files);

/* Gives a run of this file its factors. One that a saved baseline has labelled keeps those. */
void input_file_label(const struct input_files *files, const struct input_file *file,
                      const struct pattern *pattern, struct run_label *label);

/* Prose, code and figures lie beside profiles; anything else is read, so that a bad profile is reported. */
bool name_is_bystander(const char *name);
/* The paths below a folder of up to `most` files that are no bystanders, in order. The last is NULL. */
NEVER_NULL char **folder_walk(const char *folder, size_t most);
void folder_walk_free(char **paths);

#endif
