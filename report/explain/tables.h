/* The tables of an explanation, each described once for people, JSON and CSV. */
#ifndef UMSCOPE_REPORT_EXPLAIN_TABLES_H
#define UMSCOPE_REPORT_EXPLAIN_TABLES_H

#include "report/explain.h"

/* The first `limit` rows, costliest first. */
struct table *explain_rows(const struct explanation *explanation, enum explain_table which, size_t limit);
/* How many there are in all. */
size_t explain_row_count(const struct explanation *explanation, enum explain_table which);

json_t *plan_json(const struct explanation *explanation);

#define NEEDS_DEMAND_PAGING                                                                                  \
    "This needs the device attribute concurrentManagedAccess (native Linux, not WSL, and Pascal or later), " \
    "which the profile does not confirm."

/* In all directions; may be UNKNOWN. */
int64_t bytes_moved(const struct traffic *traffic);
/* Lent by the run. */
const char *kernel_row_name(const struct run *run, const struct kernel_traffic *row);

/* The classes that have traffic. */
NEVER_NULL struct table *explain_classes_seen(const struct explanation *explanation);
/* Without the kernels' times, paging would seem to be all that the run did. */
bool active_time_is_whole(const struct attribution *attribution);

#endif
