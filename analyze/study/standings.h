/* Variants that share a baseline, in order, with ties told from wins. */
#ifndef UMSCOPE_ANALYZE_STUDY_STANDINGS_H
#define UMSCOPE_ANALYZE_STUDY_STANDINGS_H

#include "analyze/study.h"

void standings_find(struct study *study);

#endif
