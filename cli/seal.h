/*
 * Tells a script, data file, caption or page that is as umscope wrote it from one that was edited. A script
 * or page ends in a comment with its own checksum; a script's also covers the files that share its stem.
 */
#ifndef UMSCOPE_CLI_SEAL_H
#define UMSCOPE_CLI_SEAL_H

#include <stdbool.h>

/* Seals the scripts and pages among these. Returns 0 or an errno value. */
int seal_folder(const char *folder);
bool seal_is_intact(const char *path);

#endif
