/* What a study's pairs come to, taken together. */
#ifndef UMSCOPE_ANALYZE_STUDY_MEANS_H
#define UMSCOPE_ANALYZE_STUDY_MEANS_H

#include "analyze/study.h"

/* Fills `means` and `factor_means`. Pairs that were named outright share one mean. */
void means_find(struct study *study, bool outright);

#endif
