/*
 * All that is worked out about one run, once, for every table and figure to read. A command asks for the
 * parts that it shows. Afterwards the run's events may go: only figures and exports still need them.
 */
#ifndef UMSCOPE_ANALYZE_ANALYSIS_H
#define UMSCOPE_ANALYZE_ANALYSIS_H

#include "analyze/driver/causes.h"
#include "analyze/explanation.h"
#include "analyze/faults/eviction.h"
#include "analyze/faults/ledger.h"
#include "analyze/faults/match.h"
#include "analyze/time_estimate.h"

enum analysis_part {
    ANALYSIS_TIMING = 1 << 0,
    ANALYSIS_TRAFFIC = 1 << 1,
    ANALYSIS_KERNEL_BYTES = 1 << 2,
    ANALYSIS_EXPLANATION = 1 << 3,
    ANALYSIS_MATCHES = 1 << 4,
    ANALYSIS_LEDGER = 1 << 5,
    ANALYSIS_PLATFORM = 1 << 6, /* the explanation and the ledger bring it with them */
    ANALYSIS_ARRAYS = 1 << 7,
    /* What a saved baseline stores, which also gives every measure. */
    ANALYSIS_DIGEST = ANALYSIS_TIMING | ANALYSIS_TRAFFIC | ANALYSIS_KERNEL_BYTES,
    ANALYSIS_ALL = (1 << 8) - 1
};

/* One for all the runs of a command, so that no two of its numbers rest on different settings. */
struct analysis_options {
    int64_t gap_cap;
    const struct arrays *names; /* or NULL */
    struct ledger_options ledger;
    /* parallel_for(), or NULL to use the caller's thread alone. */
    void (*for_each)(size_t count, unsigned threads, void (*job)(void *context, size_t index), void *context);
    unsigned threads;
};

extern const struct analysis_options ANALYSIS_DEFAULTS;

/* A study holds one for each of very many runs, so large parts are pointers, NULL until they are made. */
struct analysis {
    const struct run *run;
    int64_t gap_cap;
    unsigned parts;     /* those that were asked for */
    size_t event_count; /* that it was made from, even once they are gone */

    /* ANALYSIS_TIMING, with the other parts of ANALYSIS_DIGEST if asked for. NULL for a run of totals alone.
     */
    const struct digest *digest;
    struct time_estimate *estimate; /* ANALYSIS_TIMING, for a run of totals alone that times its kernels */
    int64_t span_ns;           /* ANALYSIS_TIMING: from the first active record to the last; or UNKNOWN */
    struct platform *platform; /* ANALYSIS_PLATFORM */
    struct eviction eviction;  /* likewise */
    uint8_t *causes;           /* likewise, for cause_of_migration(); may be NULL, and goes with the events */
    struct traffic *traffic;   /* ANALYSIS_TRAFFIC */
    struct arrays arrays;      /* ANALYSIS_ARRAYS or ANALYSIS_EXPLANATION; none without addresses */
    struct explanation *explanation; /* ANALYSIS_EXPLANATION */
    struct fault_matches matches;    /* ANALYSIS_MATCHES; the partners go with the events */
    struct ledger *ledger;           /* ANALYSIS_LEDGER */
};

/* The run and the options' names must outlive the result. */
NEVER_NULL struct analysis *analysis_make(const struct run *run, unsigned parts,
                                          const struct analysis_options *options);
/* Frees the run's events, and what is of no use without them. */
void analysis_drop_events(struct analysis *analysis, struct run *run);
void analysis_free(const struct analysis *analysis);

/* Active time under `gap_cap`. False for totals alone, and for a cap that is neither its own nor standard. */
bool analysis_timing(const struct analysis *analysis, int64_t gap_cap, struct timing *timing);

#endif
