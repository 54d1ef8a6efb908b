/* A run replayed without the paging that a plan removes, and with the copies that it adds. */
#ifndef UMSCOPE_ANALYZE_PLAN_FORECAST_H
#define UMSCOPE_ANALYZE_PLAN_FORECAST_H

#include "analyze/plan.h"

struct bulk_copies {
    int64_t calls;
    int64_t bytes, most_bytes;
};

struct plan_effect {
    uint8_t *removed;            /* for each of the attribution's usages, a set of `enum paging_role` */
    struct bulk_copies added[2]; /* TO_GPU and TO_CPU */
    int64_t staged_ns;           /* of uploads that become copies from a host buffer */
    int64_t most_saving_ns;      /* by all the findings together; may be UNKNOWN */
};

/* Fills in the plan's times and bytes. */
void plan_forecast(struct change_plan *plan, const struct attribution *attribution,
                   const struct plan_effect *effect);

#endif
