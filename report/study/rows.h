/* The tables of a study, for people. */
#ifndef UMSCOPE_REPORT_STUDY_ROWS_H
#define UMSCOPE_REPORT_STUDY_ROWS_H

#include "report/study.h"

/* `links` is as in struct study_view. */
NEVER_NULL struct table *study_pairs_table(const struct study *study, const char *const *links, size_t most);
NEVER_NULL struct table *study_ranking_table(const struct study *study, const struct standings *standings,
                                             const char *const *links);
/* A row for each ranking. */
NEVER_NULL struct table *study_winners_table(const struct study *study);
NEVER_NULL struct table *study_means_table(const struct study *study);

#endif
