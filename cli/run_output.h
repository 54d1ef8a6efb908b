/* Writes runs as a stream, too large to hold as text. */
#ifndef UMSCOPE_CLI_RUN_OUTPUT_H
#define UMSCOPE_CLI_RUN_OUTPUT_H

#include "analyze/analysis.h"
#include "cli/arguments.h"

#include <stdio.h>

struct run_writing {
    void (*write)(FILE *file, const struct analysis *const *runs, size_t count);
    const struct analysis *const *runs;
    size_t count;
};

/* To --output, as output_publish() does; "-" is standard output. Returns an exit status. */
int output_runs(const struct arguments *arguments, const struct run_writing *writing, char *const *inputs,
                size_t input_count);

#endif
