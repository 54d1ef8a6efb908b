/* The few words on a pair or a run that figures and tables share. report/comparison.h has the full sentences.
 */
#ifndef UMSCOPE_PLOTS_REMARKS_H
#define UMSCOPE_PLOTS_REMARKS_H

#include "plots/parts/naming.h"

/* "GPU faults" */
const char *part_title(enum part part);
/* "slower" or "more", "faster" or "less", "no difference", "direction unclear"; NULL for none. */
const char *reading_text(enum reading reading, const struct metric *metric);
/* What the candidate's change is put down to: "eviction", "fewer CPU faults"; or NULL. */
const char *mechanism_remark(const struct comparison *comparison);
/* "different kernels"; NULL for a warning that does not put the result in doubt. */
const char *warning_remark(const struct warning *warning);
/* The reading unless it is plainly slower or faster, then the gravest remarks. May be "". */
NEVER_NULL char *comparison_remark(const struct comparison *comparison);
/* With every remark, for a caption that lists the pairs of each. */
NEVER_NULL char *comparison_remark_whole(const struct comparison *comparison);
/* Why the runs' times cannot be compared, and what to collect instead; NULL if they can. */
char *comparison_obstacle(const struct comparison *comparison);
/* Only why, with no full stop; "" if they can. */
struct name obstacle_remark(const struct comparison *comparison);

/* "the 3 of 7 NOUN that are comparable in every PLACE: a, b, c", for means that leave some out. */
NEVER_NULL char *shared_programs_remark(const struct means *means, const char *noun, const char *place);

/* What stands out in a run's migrations, as a short phrase without a capital. */
struct name traffic_reading(const struct analysis *analysis);

#endif
