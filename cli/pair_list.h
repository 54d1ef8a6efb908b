/* The value of --pairs: a file of lines "[NAME] BASELINE CANDIDATE", or "[NAME=]BASELINE:CANDIDATE,...". */
#ifndef UMSCOPE_CLI_PAIR_LIST_H
#define UMSCOPE_CLI_PAIR_LIST_H

#include "analyze/study.h"

/* Starts as {0}. */
struct pair_list {
    struct named_pair *pairs; /* these index `paths` */
    size_t count, capacity;
    const char **paths; /* each once; those in a file are taken from that file's folder */
    size_t path_count;
    struct names path_names;
    char *text; /* a copy of the value, to cut up */
};

/* Returns an exit status. Free the list either way. */
int pair_list_read(struct pair_list *list, const char *value);
void pair_list_free(struct pair_list *list);

#endif
