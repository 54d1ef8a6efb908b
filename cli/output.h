/* Standard output, and files that a command writes. Each function returns an exit status. */
#ifndef UMSCOPE_CLI_OUTPUT_H
#define UMSCOPE_CLI_OUTPUT_H

#include "cli/arguments.h"
#include "os/staging.h"
#include "report/render/document.h"
#include "report/render/json.h"

/* --json, --csv, --markdown and --latex. At most one of them gets past main(). */
extern const struct option TABLE_OPTIONS[];

/* Each frees what it is given. A document follows --markdown and --latex. */
int print_document(const struct arguments *arguments, struct document *document);
int print_json(json_t *document);
int print_csv(struct table *table);
int print_text(struct text *text);

/* The width that sentences wrap at. */
size_t output_width(void);

/* Opens a staging area in `folder`, or says why not. Call staging_end() either way. */
int output_begin(struct staging *staging, const char *folder);
/* The same, in the folder of the file `path`; write path_base(path) there. */
int output_begin_beside(struct staging *staging, const char *path);
/* Writes the text as a staged file, and frees it. */
int output_write(const struct staging *staging, const char *name, struct text *text);
/* Publishes what is staged, unless that would replace one of `inputs`. */
int output_publish(struct staging *staging, const char *const *inputs, size_t input_count);

#endif
