/* Where in the program each step of a plan goes. */
#ifndef UMSCOPE_ANALYZE_PLAN_PLACES_H
#define UMSCOPE_ANALYZE_PLAN_PLACES_H

#include "analyze/plan.h"

/* Finds the launch beside each step, sorts them, and ends each run of prefetches to the CPU with one wait. */
void plan_place_steps(struct change_plan *plan, const struct attribution *attribution);
/* Whether two steps go side by side. */
bool step_places_match(const struct step_place *a, const struct step_place *b);

#endif
