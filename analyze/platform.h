/*
 * The machine that a run was made on, as far as its profile shows it: what Unified Memory does there, and
 * what a profiler can see of that. Nothing here comes from the machine that umscope runs on.
 */
#ifndef UMSCOPE_ANALYZE_PLATFORM_H
#define UMSCOPE_ANALYZE_PLATFORM_H

#include "analyze/driver/block.h"
#include "analyze/gpus.h"

enum host_system {
    SYSTEM_UNKNOWN,
    SYSTEM_LINUX, /* on a discrete GPU; only Linux records faults */
    SYSTEM_WINDOWS,
    SYSTEM_WSL,
    SYSTEM_TEGRA,
};

/* How a kernel can reach plain malloc memory. */
enum system_memory {
    SYSTEM_MEMORY_UNKNOWN, /* or not at all */
    SYSTEM_MEMORY_HMM,     /* it faults and migrates as managed memory does */
    SYSTEM_MEMORY_ATS,     /* coherently over NVLink, which leaves no record */
};

enum page_source {
    PAGE_GIVEN,    /* by the user */
    PAGE_RECORDED, /* in the profile */
    PAGE_INFERRED, /* from the sizes of the migrations */
    PAGE_ASSUMED,  /* nothing speaks for either size */
};

struct page_size {
    int64_t bytes;
    enum page_source source;
};

/* Between host and GPU. Rates are bytes per ns, one way, and NaN if unknown. */
struct host_link {
    const char
        *name; /* or NULL; "PCIe" where the migrations show that a GPU's NVLink does not reach the host */
    double ceiling; /* its rating */
    /*
     * Measured on the largest migrations of a trace. Totals give only the mean, which is lower. A direction
     * whose migrations are too small to tell takes the other's rate.
     */
    double to_gpu_rate, to_cpu_rate;
    bool from_totals;
    int64_t latency_ns; /* the shortest migration of a trace, or UNKNOWN */
};

struct platform {
    struct gpu gpu;
    enum host_system system;
    int driver; /* the major version, such as 580, or 0 */
    /* And with it prefetching, advice and eviction. YES only if the run's faults show the system allows it.
     */
    enum ability demand_paging;
    bool shared_memory; /* one DRAM for both, so nothing migrates */
    enum system_memory system_memory;
    bool only_system_memory; /* it has ATS or HMM, and the run's API calls allocate no managed memory */
    bool access_counters;    /* pages can migrate with no fault and no call */
    enum ability prefetches; /* whether the program asked for any; NO only if all its API calls are listed */
    bool withholds_prefetch; /* memory may have a preferred location, out of which this driver prefetches
                                nothing */
    bool confidential;
    struct page_size page;
    struct host_link link;
    unsigned unseen; /* the kinds of record that no profiler option gives here */
};

/* Takes one pass over the run's events, if it has them. */
struct platform platform_of_run(const struct run *run);

/* Unless recorded: 64 KiB where every migration is a multiple of that and the smallest equals it, else 4 KiB.
 */
struct page_size page_size_of(const struct run *run);
/* A power of two from 4 KiB to 2 MiB. */
bool page_size_is_valid(int64_t bytes);

/* Whether a note says that records may be missing, apart from one of type `excused`, which may be NULL. */
bool run_may_lack_records(const struct run *run, const struct note_type *excused);

/* As JSON spells them; NULL for what is unknown. */
const char *page_source_id(enum page_source source);
const char *host_system_id(enum host_system system);
const char *system_memory_id(enum system_memory memory);

#endif
