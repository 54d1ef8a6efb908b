/* The few words on a comparison that figures and tables share. report/comparison.h has the full sentences. */
#ifndef UMSCOPE_PLOTS_REMARKS_H
#define UMSCOPE_PLOTS_REMARKS_H

#include "analyze/comparison.h"

/* "GPU faults" */
const char *part_title(enum part part);
/* "slower", "faster", "no difference", "direction unclear"; NULL for none. */
const char *reading_text(enum reading reading);
/* "different kernels"; NULL for a warning that does not put the result in doubt. */
const char *warning_remark(const struct warning *warning);
/* The reading unless it is plainly slower or faster, then the gravest remarks. May be "". */
NEVER_NULL char *comparison_remark(const struct comparison *comparison);
/* Why the runs' times cannot be compared, and what to collect instead; NULL if they can. */
char *comparison_obstacle(const struct comparison *comparison);

#endif
