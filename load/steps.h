/* What the files of load/ share: the steps of load_runs(), in its order. */
#ifndef UMSCOPE_LOAD_STEPS_H
#define UMSCOPE_LOAD_STEPS_H

#include "load/load.h"

PRINTF_LIKE(2) void load_add_error(struct load *load, const char *format, ...);
struct unread *load_add_unread(struct load *load, enum unread_kind kind, const char *source, size_t below,
                               const char *reason);

/* files.c: the files that the operands stand for, and what their paths say of them. */

struct input_folder {
    char *group;     /* its name when several folders were given, or NULL */
    char *subfolder; /* when it is one of several inside the folder named, or NULL */
    char *path;
};

enum progress_of_file {
    FILE_WAITING,
    FILE_TOO_LARGE,    /* for its share of memory, or for all of it */
    FILE_HAS_MEASURED, /* to be read again once it is known whether all have the measured range */
    FILE_DONE,
    FILE_UNWANTED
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

    /* Siblings are read together, and the state of the first stands for all. */
    struct input_file *first_sibling, *next_sibling;
    enum progress_of_file state;
    struct loaded_run *runs;
    size_t run_count;
    bool has_factors; /* of the pattern, if there is one */
    char *failure;
    int64_t failure_line;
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

/* reading.c: one file, limited to the runs and the stretch of time that were asked for. */

/* Starts as {file}. */
struct opened_file {
    struct input_file *file;
    struct sink sink; /* its runs; an entry is NULL for a run that was passed over */
    struct error error;
};

static inline bool opened_file_failed(const struct opened_file *opened)
{
    return opened->error.message[0] != '\0';
}

bool reading_is_limited(const struct read_plan *reading);
/* Fills the sink, or else the error. With a limit it reads twice: first to find the window. */
void reading_read(const struct read_plan *reading, struct memory_budget *budget, struct opened_file *opened);
bool run_has_range(const struct run *run, const char *name);

/* siblings.c: files whose names differ only in their endings are taken for one run. */

/*
 * Reads such files, and leaves runs in those that stand. Reports of `nsys stats` are combined, also when they
 * were named outright, and under `one_run` whatever their names. Of other files in a folder the richest is
 * kept, with a note about the rest and any loss that they report.
 */
void siblings_read(const struct read_plan *reading, struct memory_budget *budget, struct opened_file *files,
                   size_t count, bool one_run);
/* The same by their names alone: each run is empty. */
void siblings_name(struct opened_file *files, size_t count);

/* For a file named outright: notes a sibling that records more and is not among the files. */
void siblings_mention_richer(const struct input_files *files, const struct read_plan *reading,
                             struct opened_file *opened);

/*
 * Once all runs are read: the processes of one job become its ranks, and a number at the end of a name that
 * does not count repeats becomes the factor "number". Each such decision gets a note.
 */
void repeats_settle(struct load *load);

/* Once its runs are labelled: notes what varies between the folder's names, if a pattern would do better. */
void pattern_suggest(struct load *load, const char *folder);

#endif
