/* All that `explain` knows about a run. */
#ifndef UMSCOPE_ANALYZE_EXPLANATION_H
#define UMSCOPE_ANALYZE_EXPLANATION_H

#include "analyze/plan.h"
#include "analyze/sites.h"

/* Borrows from the run and the names, which must outlive it. */
struct explanation {
    struct attribution attribution;
    struct findings findings;
    struct change_plan plan;
    struct sites sites;
};

/* Takes over the attribution, and draws the findings and the plan from it. */
void explanation_conclude(struct explanation *explanation, struct attribution attribution);
void explanation_free(struct explanation *explanation);

#endif
