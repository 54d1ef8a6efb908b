/* Names from a profile, clean and short enough to stand in a sentence of a figure. */
#ifndef UMSCOPE_PLOTS_PARTS_NAMING_H
#define UMSCOPE_PLOTS_PARTS_NAMING_H

#include "analyze/study.h"
#include "analyze/timeline/track.h"

/* Returned by value, like struct formatted. */
struct name {
    char text[1024];
};

/* Joins names, and words of our own. */
PRINTF_LIKE(1) struct name named(const char *format, ...);
/* With the separator only if neither is empty. */
struct name joined(const char *first, const char *separator, const char *second);

enum {
    MOST_LISTED = 3
};

/* Some phrases, of which the first few are kept. Starts as {0}. */
struct phrases {
    struct name first;
    size_t count;
};

void phrases_add(struct phrases *phrases, const char *phrase);
/* "LEAD: a; b; c; and 2 more.", or "" for none. */
struct name phrases_sentence(const struct phrases *phrases, const char *lead);

struct name name_of_text(const char *raw);
struct name name_of_run(const struct run *run);
/* "Time", "Kernel time", "Data migrated to GPU". */
struct name name_of_metric(const struct metric *metric);
/* "T4", "2 × V100-SXM2", or "" if no GPU is named. */
struct name name_of_gpus(const struct run *run);
/* "GPU 1", "Context 2" or "Shared"; "" in a run on one GPU. */
struct name name_of_place(const struct roster *roster, size_t place);
/* What the runs have in common, to begin a title: "gemm on T4: ", "T4: " or "". */
struct name name_of_subject(const struct run *const *runs, size_t count);

/* For a phrase that begins with a word of our own. Returns it. */
char *capitalise(char *phrase);

/* "kernel time" from "Kernel time", but "GPU faults" as it is. */
struct name in_sentence(const char *title);

/* Whether both are NULL or equal. */
bool same_text(const char *a, const char *b);
/* `lead` and then "cc=nor", for the factors of a pattern that have one value, as --where leaves them; or "".
 */
struct name name_of_selection(const struct study *study, const char *lead);

#endif
