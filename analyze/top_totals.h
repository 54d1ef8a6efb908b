/* A run's totals, regrouped for listing. */
#ifndef UMSCOPE_ANALYZE_TOP_TOTALS_H
#define UMSCOPE_ANALYZE_TOP_TOTALS_H

#include "trace/run.h"

struct named_tally {
    uint32_t name;
    struct tally tally;
};

struct top_totals {
    struct named_tally *top; /* most time first; ties by name. The caller frees it */
    size_t count;
    size_t distinct; /* names in all */
};

/* The `most` names of one kind that took longest, over all GPUs. */
struct top_totals top_by_time(const struct run *run, enum event_kind kind, size_t most);

/* Copies, migrations and memsets by kind and memory, over all GPUs and causes, in order of kind. */
struct totals group_transfers(const struct run *run);

/* The sum over some kinds on one processor; UNKNOWN unless they were recorded and each record names one. */
struct tally tally_on_device(const struct run *run, unsigned kinds, unsigned processor);
/* How many of the run's GPUs have records of these kinds. */
size_t gpus_showing(const struct run *run, unsigned kinds);

#endif
