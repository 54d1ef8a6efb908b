/* Standard output. Each function returns an exit status. */
#ifndef UMSCOPE_CLI_OUTPUT_H
#define UMSCOPE_CLI_OUTPUT_H

#include "cli/arguments.h"
#include "report/runs.h"

/* --json, --csv, --markdown and --latex. At most one of them gets past main(). */
extern const struct option TABLE_OPTIONS[];

/* Each frees what it is given. A document follows --markdown and --latex. */
int print_document(const struct arguments *arguments, struct document *document);
int print_json(json_t *document);
int print_csv(struct table *table);
int print_text(struct text *text);
/* In any of the formats, a part at a time. */
int print_runs(const struct arguments *arguments, const struct runs_view *view);

/* For an errno value from writing to it. */
int refuse_output(int failure);

/* The width that sentences wrap at. */
size_t output_width(void);

#endif
