/* The benchmarks that are built, as they describe themselves. Reading it needs no GPU. */
#ifndef UMSCOPE_COLLECT_COLLECTION_CATALOG_H
#define UMSCOPE_COLLECT_COLLECTION_CATALOG_H

#include "collect/words.h"

struct catalog_entry {
    char *name;
    char *path;
    char *group;
    char *description;
    struct words variants;
    bool takes_steps;
};

struct catalog {
    char *folder;
    struct catalog_entry *entries;
    size_t count;
};

/*
 * Reads the benchmarks that `choices` select, each a group, a name, a wildcard pattern or "all". A choice
 * that selects nothing is an error. A NULL `folder` is the one that ships with umscope. Always free.
 */
bool catalog_read(struct catalog *catalog, const char *folder, const struct words *choices,
                  struct error *error);
void catalog_free(struct catalog *catalog);

#endif
