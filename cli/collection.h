/* The three ways in which `umscope collect` carries out a plan. Each returns an exit status. */
#ifndef UMSCOPE_CLI_COLLECTION_H
#define UMSCOPE_CLI_COLLECTION_H

#include "cli/arguments.h"
#include "collect/collection/plan.h"
#include "collect/record.h"

int collection_here(const struct collection *collection, const struct profiler_wish *wish);
/* Prints the runs that remain, as commands. Needs no GPU. */
int collection_print(const struct collection *collection, const struct profiler_wish *wish);
/* Under --dry-run, prints the scripts and submissions. */
int collection_on_slurm(const struct arguments *arguments, const struct collection *collection,
                        const struct profiler_wish *wish);

#endif
