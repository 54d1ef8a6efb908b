/* Hints as lines of C++, and what can go wrong with them. */
#ifndef UMSCOPE_REPORT_EXPLAIN_CODE_H
#define UMSCOPE_REPORT_EXPLAIN_CODE_H

#include "analyze/plan.h"
#include "trace/text.h"

/* Each is a C++ expression. */
struct call_operands {
    const char *pointer, *size, *stream;
};

/* Whether the hint reads differently in CUDA 13, and the run's GPU is new enough for that. */
bool hint_has_two_forms(const struct attribution *attribution, struct hint hint);
/* The hint's statements on one line, to be freed; NULL if it has none. */
char *hint_code(const struct attribution *attribution, struct hint hint, int cuda_major,
                struct call_operands operands);
/* How the change can make things worse, in whole sentences; NULL if no way is known. */
const char *hint_risk(enum hint_kind kind);

/* An array's name as C++: the program's own expression, or else an identifier made from it. Free it. */
NEVER_NULL char *array_expression(const struct array *array);

#endif
