/* Where a run stands in a study: its factors, and how the user named it. load/ fills these in. */
#ifndef UMSCOPE_TRACE_LABEL_H
#define UMSCOPE_TRACE_LABEL_H

#include "trace/memory.h"
#include "trace/names.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    OWN_FACTOR_LIMIT = 16, /* from a pattern, or from folders named KEY=VALUE */
    FACTOR_LIMIT = 32      /* in a study, with those below */
};

/* The factors of the usual naming, GROUP/NAME-VARIANT[-REPEAT][.rankN]. */
#define FACTOR_GROUP "group"
#define FACTOR_NAME "name"
#define FACTOR_VARIANT "variant"
#define FACTOR_REPEAT "repeat"
#define FACTOR_RANK "rank"
#define FACTOR_FOLDER "folder" /* one of several subfolders of the folder named */
#define FACTOR_NUMBER "number" /* a number in the place of REPEAT that does not count repeats */

struct factor {
    char *name, *value;
};

/* Strings may be NULL. */
struct run_label {
    char *title; /* short, and distinct among the runs given together */
    char *group; /* the folder, when several were given */
    /* Under a pattern these two are no factors, but what to call the program and this side of a pair. */
    char *name, *variant;
    int repeat;         /* or -1 */
    int rank;           /* or -1 */
    bool concurrent;    /* its name says that it is one process of a job */
    bool never_repeats; /* the other runs of its file are other processes, whatever their commands */
    bool patterned;
    uint64_t kernels;       /* a hash of their names, in which repeats agree; 0 if they are not known */
    struct factor *factors; /* those of a pattern, and any other that has no field above */
    size_t factor_count;
};

#define LABEL_NONE ((struct run_label){.repeat = -1, .rank = -1})

/* Copies both strings. */
void label_set_factor(struct run_label *label, const char *name, const char *value);
/* Of `factors`; NULL if there is none. */
const char *label_factor(const struct run_label *label, const char *name);
struct run_label label_copy(const struct run_label *label);
void label_free(struct run_label *label);

/* All of a label's factors, fields included, in the order of a table's columns. It lends its strings. */
struct factor_list {
    const char *names[FACTOR_LIMIT], *values[FACTOR_LIMIT];
    size_t count;
    char repeat[12], rank[12];
};

void label_list_factors(const struct run_label *label, struct factor_list *list);

/* The factors that some labels have, and the values of each by its id less one. Starts as {0}. */
struct offer {
    struct names factors;
    struct names values[FACTOR_LIMIT];
};

void offer_add(struct offer *offer, const struct run_label *label);
void offer_free(struct offer *offer);

struct origin {
    size_t operand;
    size_t file;    /* runs of one file share this */
    bool in_folder; /* the operand was a folder */
    uint32_t below; /* where in the source the path below that folder starts */
};

enum unread_kind {
    UNREAD_FAILED,    /* it could not be read */
    UNREAD_STRAY,     /* its path does not fit the pattern */
    UNREAD_SUBFOLDER, /* it holds profiles, but lies beside others */
    UNREAD_KIND_COUNT
};

/* What lay in a folder and gave no run. */
struct unread {
    enum unread_kind kind;
    char *source;
    size_t below;           /* as in an origin */
    char *reason;           /* no capital, no full stop */
    int64_t line;           /* that the reason is about, or 0 */
    struct run_label label; /* of a file that failed */
};

/* "PATH:LINE: why" */
NEVER_NULL char *unread_describe(const struct unread *unread);

/* --where FACTOR=VALUE,... */
struct wanted_values {
    char *factor;
    char **values;
    size_t count;
};

/* --label FACTOR:VALUE=TEXT */
struct level_text {
    char *factor, *value, *text;
};

/* Starts as {0}, which keeps every run. */
struct selection {
    struct wanted_values *wanted;
    size_t wanted_count;
    struct level_text *texts;
    size_t text_count;
};

void selection_free(struct selection *selection);

#endif
