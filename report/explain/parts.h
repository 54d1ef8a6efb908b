/* What the files of report/explain/ share. */
#ifndef UMSCOPE_REPORT_EXPLAIN_PARTS_H
#define UMSCOPE_REPORT_EXPLAIN_PARTS_H

#include "report/explain.h"

#define NEEDS_DEMAND_PAGING                                                                                  \
    "This needs the device attribute concurrentManagedAccess (native Linux, not WSL, and Pascal or later), " \
    "which the profile does not confirm."

/* Whole sentences. Free both. */
struct finding_words {
    char *evidence, *fix;
};

struct finding_words finding_words(const struct attribution *attribution, const struct finding *finding);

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

/* The first `limit` rows, costliest first. */
struct table *explain_rows(const struct explanation *explanation, enum explain_table which, size_t limit);
/* How many there are in all. */
size_t explain_row_count(const struct explanation *explanation, enum explain_table which);
/* The classes that have traffic. */
NEVER_NULL struct table *explain_classes_seen(const struct explanation *explanation);
json_t *plan_json(const struct explanation *explanation);

/* In all directions; may be UNKNOWN. */
int64_t bytes_moved(const struct traffic *traffic);
/* Lent by the run. */
const char *kernel_row_name(const struct run *run, const struct kernel_traffic *row);
/* Without the kernels' times, paging would seem to be all that the run did. */
bool active_time_is_whole(const struct attribution *attribution);

#endif
