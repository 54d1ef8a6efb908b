/* What a run's platform means for its numbers, in words and as JSON. docs/platforms.md has the reasons. */
#ifndef UMSCOPE_REPORT_PLATFORM_H
#define UMSCOPE_REPORT_PLATFORM_H

#include "analyze/bandwidth.h"
#include "analyze/faults/eviction.h"
#include "report/render/json.h"

/*
 * What no profiler option shows on this platform, in whole sentences; NULL where all can be seen. Print it
 * in place of any request to collect the kinds in `platform->unseen`.
 */
const char *platform_blind_spot(const struct run *run, const struct platform *platform);
/* The figures behind the hint, or NULL if there is none. Free it. */
char *bandwidth_sentence(const struct bandwidth *bandwidth);
json_t *platform_json(const struct platform *platform);
json_t *eviction_json(const struct eviction *eviction);

#endif
