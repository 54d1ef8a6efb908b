/*
 * The files that a command writes, and the rule for what is in their way: docs/figures.md states it. Each
 * function returns an exit status, having said what is wrong.
 */
#ifndef UMSCOPE_CLI_PUBLISH_H
#define UMSCOPE_CLI_PUBLISH_H

#include "cli/arguments.h"
#include "os/staging.h"
#include "report/export/export.h"

#define FORCE_OPTION                                                                                         \
    {                                                                                                        \
        .name = "force", .help = "replace a profile that is in the way"                                      \
    }

/* Opens a staging area in `folder`. Call staging_end() either way. */
int output_begin(struct staging *staging, const char *folder);
/* The same, in the folder of the file `path`; write path_base(path) there. */
int output_begin_beside(struct staging *staging, const char *path);
/* Publishes all that is staged, or nothing. `inputs` are the files read, besides any that `arguments` name.
 */
int output_publish(struct staging *staging, const struct arguments *arguments, char *const *inputs,
                   size_t input_count);

/* Exports runs to --output, where "-" is standard output. A NULL `write` makes an SQLite database. */
int output_runs(const struct arguments *arguments, export_writer *write, const struct analysis *const *runs,
                size_t count, char *const *inputs, size_t input_count);

/*
 * The figures and pages of an earlier report that a new one leaves in its folder, where they could pass for
 * its own: a short list, or NULL. Call it just before publishing.
 */
char *leftovers_find(const struct staging *staging);

/* For a profile that was just recorded: it replaces a profile, and anything else is kept beside it. */
extern const struct staging_guard RECORDING_GUARD;

#endif
