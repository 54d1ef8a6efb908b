/* All that `explain` knows about a run. */
#ifndef UMSCOPE_ANALYZE_EXPLANATION_H
#define UMSCOPE_ANALYZE_EXPLANATION_H

#include "analyze/findings.h"
#include "analyze/sites.h"

/* Borrows from the run and the names, which must outlive it. */
struct explanation {
    struct attribution attribution;
    struct findings findings;
    struct sites sites;
};

void explanation_free(struct explanation *explanation);

#endif
