/* What a collection is to hold, and the order in which it is run. */
#ifndef UMSCOPE_COLLECT_COLLECTION_PLAN_H
#define UMSCOPE_COLLECT_COLLECTION_PLAN_H

#include "collect/words.h"

#include <stdint.h>

struct catalog;

struct subject_variant {
    char *name;
    struct words command;
};

/* A benchmark or a user's pair, at one value of each parameter: runs that will be compared with one another.
 */
struct subject {
    char *name;
    char *point;  /* its values of the parameters, as "size=256/steps=10/"; empty with none */
    char *folder; /* the collection's, and below it the point's */
    bool is_benchmark;
    struct subject_variant *variants;
    size_t variant_count;
    struct text identity;  /* lines that change when a program or its arguments do */
    struct text selection; /* the arguments of `umscope collect` that choose it alone, for a shell */
};

/* From --param NAME=VALUE,VALUE. */
struct collection_parameter {
    char *name;
    struct words values;
};

/* Starts with no parameters and no subjects. */
struct collection {
    const char *folder;
    int repeats;
    int warmups;
    int64_t timeout_ns; /* for each run; 0 for none */
    bool fresh;         /* discard a subject's earlier runs instead of resuming */
    struct collection_parameter *parameters;
    size_t parameter_count;
    struct subject *subjects;
    size_t subject_count;
};

struct benchmark_settings {
    struct words variants; /* none: all that are built */
    long long size;        /* 0: each benchmark's own */
    long long steps;       /* likewise; not given to those that take none */
};

/* Add these first: each benchmark and pair then becomes a subject for every combination of their values. */
bool collection_add_parameter(struct collection *collection, const char *text, struct error *error);
bool collection_add_benchmarks(struct collection *collection, const struct catalog *catalog,
                               const struct benchmark_settings *settings, struct error *error);
/* `pair` is a name and two commands; `labels` are the two variants' names, with a comma between. */
bool collection_add_pair(struct collection *collection, const char *const pair[3], const char *labels,
                         struct error *error);
void collection_free(struct collection *collection);

struct trial {
    const struct subject *subject;
    const struct subject_variant *variant;
    int repeat; /* from 1; 0 is a warm-up, whose profile is not kept */
};

/*
 * A subject's runs: the warm-ups, then one round for each repeat. Every round starts one variant later than
 * the last, so that drift in clocks or temperature, and following a particular run, fall on all variants
 * alike.
 */
size_t collection_trial_count(const struct collection *collection, const struct subject *subject);
struct trial collection_trial(const struct collection *collection, const struct subject *subject,
                              size_t index);

/* NAME-VARIANT-REPEAT, or NAME-VARIANT-warmup. The caller frees it. */
char *trial_stem(const struct trial *trial);

/* How a run's files end, as patterns for fnmatch(). */
#define WRITTEN_PROFILE "?(.pid+([0-9-]))?(.rank+([0-9])).@(csv|sqlite|nvvp)"
#define ANY_PROFILE WRITTEN_PROFILE "?(.gz|.zst)"

/* If a file is named as a run of the subject, in any variant and repeat, the length of its stem; otherwise 0.
 */
size_t subject_run_stem(const struct subject *subject, const char *file_name, const char *ending);

#endif
