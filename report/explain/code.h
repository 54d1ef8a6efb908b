/* Hints as lines of C++. */
#ifndef UMSCOPE_REPORT_EXPLAIN_CODE_H
#define UMSCOPE_REPORT_EXPLAIN_CODE_H

#include "analyze/findings.h"
#include "trace/text.h"

/* CUDA 13 names a processor by cudaMemLocation, where earlier versions take an int. */
enum cuda_form {
    FORM_CUDA12,
    FORM_CUDA13
};

/* Whether the hint reads differently in CUDA 13, and the run's GPU is new enough for that. */
bool hint_has_two_forms(const struct attribution *attribution, struct hint hint);
/* Adds the hint's calls, if it has any, with `separator` between them. */
void hint_code(struct text *text, const char *separator, const struct run *run, struct hint hint,
               enum cuda_form form);

#endif
