/*
 * Which CPU fault moved which pages to the host. The two are stamped by different clocks, so addresses lead.
 */
#ifndef UMSCOPE_ANALYZE_FAULTS_MATCH_H
#define UMSCOPE_ANALYZE_FAULTS_MATCH_H

#include "analyze/faults/services.h"
#include "analyze/platform.h"

struct fault_matches {
    /*
     * For each timed event, an index into the run's events or NO_PARTNER. A CPU fault's partner is the
     * migration that brought its page. A migration to the host has the fault that it served, with its page or
     * with the driver's prefetch beside it. NULL unless the run has events with addresses and CPU faults.
     */
    uint32_t *partners;
    /*
     * Add this to a CPU fault's time to put it on the migrations' clock. UNKNOWN if no fault has a partner.
     */
    int64_t clock_offset;
    struct cpu_services services; /* how the matches stand to the rules */
};

/* Keeps 4 bytes an event; free `partners`. It is quicker without the services and the clock offset. */
struct fault_matches match_faults(const struct run *run, int64_t page_size, bool with_services);

/* For the timed CPU fault at `index`: a first touch, or a fault on a page that was already on its way. */
static inline bool fault_moved_nothing(const struct fault_matches *matches, size_t index)
{
    return matches->partners && matches->partners[index] == NO_PARTNER;
}

/* When that fault happened on the migrations' clock: at its own migration, or else shifted by the offset. */
static inline int64_t fault_corrected_time(const struct fault_matches *matches, const struct run *run,
                                           size_t index)
{
    if (matches->partners && matches->partners[index] != NO_PARTNER)
        return run->events[matches->partners[index]].start;
    return run->events[index].start + (known(matches->clock_offset) ? matches->clock_offset : 0);
}

#endif
