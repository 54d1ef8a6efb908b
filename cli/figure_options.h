/* The options of the commands that draw. */
#ifndef UMSCOPE_CLI_FIGURE_OPTIONS_H
#define UMSCOPE_CLI_FIGURE_OPTIONS_H

#include "analyze/sweep.h"
#include "cli/arguments.h"
#include "plots/figures.h"

/* --width, --height, --font-size, --theme and --gap-whiskers. */
extern const struct option FIGURE_OPTIONS[];
/* --x, --y, --lines, --panels, --log and --x-title. */
extern const struct option SWEEP_OPTIONS[];
/* The name of one of those that was given, or NULL. */
const char *sweep_option_given(const struct arguments *arguments);

/* Each returns an exit status. */
int read_figure_options(const struct arguments *arguments, struct figure_style *style);
int read_sweep_options(const struct arguments *arguments, const struct run_table *table,
                       struct sweep_request *request, struct sweep_axes *axes);

#endif
