/* What is made from the option tables: help, completions and the reference manual. */
#ifndef UMSCOPE_CLI_HELP_H
#define UMSCOPE_CLI_HELP_H

#include "cli/command.h"
#include "trace/text.h"

#define TAGLINE "what CUDA Unified Memory cost, why, and what to change"
#define EXIT_STATUSES                                                                                        \
    "0 fine; 1 a check failed; 2 bad usage or unusable input; 3 cannot be decided from this input"

void help_overview(struct text *out, size_t width);
void help_command(struct text *out, const struct command *command, size_t width);

void completions_bash(struct text *out);
void completions_zsh(struct text *out);
void completions_fish(struct text *out);
void manual_man(struct text *out);
void manual_markdown(struct text *out); /* docs/commands.md */

/* "-o, --output DIR" */
NEVER_NULL char *help_option_term(const struct option *option);
/* Steps through the lines of a command's usage, description or examples. NULL after the last. */
char *help_next_line(const char **lines);

#endif
