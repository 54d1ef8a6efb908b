/* --pattern: factors from a path, as '{app}-{memory}' or '{hint}/run*_{repeat}' gives them. */
#ifndef UMSCOPE_LOAD_PATTERN_H
#define UMSCOPE_LOAD_PATTERN_H

#include "trace/error.h"
#include "trace/label.h"

enum {
    PATTERN_LENGTH_LIMIT = 512,
    PATTERN_PIECE_LIMIT = 64, /* factors, stars and the texts between them */
    FOLDER_DEPTH_LIMIT = 16
};

struct pattern;

/* NULL, with the reason, if the text is no pattern. */
struct pattern *pattern_parse(const char *text, struct error *error);
void pattern_free(struct pattern *pattern);

/* The number of parts in a path that fits: one more than its slashes. */
size_t pattern_depth(const struct pattern *pattern);
/* NULL past the last. Each is listed once. */
const char *pattern_factor(const struct pattern *pattern, size_t index);

/*
 * Tries a path below the folder, less the endings of its name. If it fits, adds its factors to the label,
 * which may be NULL, and returns how much of the path names the run; otherwise 0.
 */
size_t pattern_apply(const struct pattern *pattern, const char *path, struct run_label *label);
/* The path as a pattern that ends in a factor sees it. */
NEVER_NULL char *pattern_subject(const char *path);

#endif
