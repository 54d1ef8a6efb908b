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
/* The means by variant and by factor, and which programs they are over. */
void study_describe_means(struct document *document, const struct study *study);

/* A variant with a single pair has no mean to give. */
static inline bool series_is_listed(const struct series *series)
{
    return series_pair_count(series) > 1;
}

#endif
