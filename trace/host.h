/*
 * What a profile shows of the machine that it was made on, beyond its GPUs. Readers mark a trait only on
 * evidence, so a trait that is absent is not known. analyze/platform.h draws the conclusions.
 */
#ifndef UMSCOPE_TRACE_HOST_H
#define UMSCOPE_TRACE_HOST_H

#include "trace/run.h"

/* The traits are the words of this fact, so that saved baselines and recordings carry them. */
#define FACT_PLATFORM "platform"

enum host_trait {
    HOST_WSL,           /* "wsl" */
    HOST_INTEGRATED,    /* "integrated": the GPU has no memory of its own, as on Jetson */
    HOST_ARM,           /* "arm" */
    HOST_POWER,         /* "power" */
    HOST_ATS,           /* "ats" */
    HOST_HMM,           /* "hmm" */
    HOST_CONFIDENTIAL,  /* "confidential": pinned memory is listed as managed; see copy_route() */
    HOST_NO_UM_TRACING, /* "no-um-tracing": the profiler said that it cannot trace Unified Memory here */
    HOST_TRAIT_COUNT
};

void host_mark(struct run *run, enum host_trait trait);
bool host_is(const struct run *run, enum host_trait trait);
/* The driver's major version, such as 580, or 0. */
int host_driver(const struct run *run);

/* Whether the run lists an API call with this in its name. */
bool run_calls(const struct run *run, const char *part_of_name);
/* Whether it allocates, sets or copies managed memory. */
bool run_shows_managed_memory(const struct run *run);
/*
 * Where an explicit copy really went. Under confidential computing a copy from or to the host is listed as
 * GPU to GPU, with a managed end; the totals keep the profiler's label. Any other kind comes back as it is.
 */
enum event_kind copy_route(const struct run *run, enum event_kind kind, enum memory_kind source,
                           enum memory_kind target);

/* For readers, once they have every record: marks confidential computing if the copies show it. */
void host_infer(struct run *run);
/* Whether the profile says so, or names a GPU that comes with it. */
bool host_has_ats(const struct run *run);
/* Whether malloc memory can migrate here unseen, as it does under ATS before driver 580. */
bool host_hides_migrations(const struct run *run);
#define HIDDEN_MIGRATIONS                                                                                    \
    "no migrations are listed, but under ATS those of malloc memory are traced only from driver 580"

#endif
