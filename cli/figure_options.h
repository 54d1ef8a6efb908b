/* The options of the commands that draw. */
#ifndef UMSCOPE_CLI_FIGURE_OPTIONS_H
#define UMSCOPE_CLI_FIGURE_OPTIONS_H

#include "cli/arguments.h"
#include "plots/style.h"

/* --width, --height, --font-size, --theme and --gap-whiskers. */
extern const struct option FIGURE_OPTIONS[];

/* Returns an exit status. */
int read_figure_options(const struct arguments *arguments, struct figure_style *style);

#endif
