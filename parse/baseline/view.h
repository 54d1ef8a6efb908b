/* A saved run's figures: those of the whole run, or of one window on it. */
#ifndef UMSCOPE_PARSE_BASELINE_VIEW_H
#define UMSCOPE_PARSE_BASELINE_VIEW_H

#include "parse/baseline/fields.h"
#include "trace/run.h"

/* The run's devices must be in place. Any fault is left in the view's error. */
void baseline_read_view(struct json_fields view, struct run *run);

#endif
