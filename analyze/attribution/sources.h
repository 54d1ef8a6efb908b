/* Each fills in the traffic, the times and the usages of an attribution that has its run, tallies and arrays.
 */
#ifndef UMSCOPE_ANALYZE_ATTRIBUTION_SOURCES_H
#define UMSCOPE_ANALYZE_ATTRIBUTION_SOURCES_H

#include "analyze/attribution.h"

/* `causes` is from causes_infer(), or NULL. */
void attribute_events(struct attribution *result, const uint8_t *causes, struct traffic_replay *replay);
void attribute_totals(struct attribution *attribution);

#endif
