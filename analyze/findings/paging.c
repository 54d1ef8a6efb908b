/* Movement that is needed, but could be faster. */
#include "analyze/findings/detector.h"

#include <math.h>

/* Below this, a copy's time is mostly the call and not the staging. */
#define LARGE_COPY (256 * KIB)

/* What the cost's bytes would take at the fastest that the host link can be, if they took longer. */
static int64_t link_ns(const struct attribution *attribution, const struct cost *cost)
{
    double rate = attribution->gpu.link_rate;
    double ns = isnan(rate) ? 0 : (double)cost->bytes / rate;
    return ns < (double)cost->ns ? (int64_t)ns : cost->ns;
}

/* Fault-driven movement is read from causes, or from faults at the same addresses. */
static void settle_paging(const struct attribution *attribution, struct finding *finding,
                          const struct cost *paged, int64_t faults)
{
    bool read = run_has(attribution->run, DETAIL_CAUSES) || (faults && finding->usage->array);
    finding->confidence = read && !attribution->from_totals ? CONFIDENCE_HIGH : CONFIDENCE_MEDIUM;
    finding->cost = *paged;
    finding->needed_ns = link_ns(attribution, paged);
    if (!known(attribution->paging_ns))
        finding->cost.ns = UNKNOWN;
    if (!paged->bytes && paged->records) {
        finding->cost.bytes = UNKNOWN;
        finding->confidence = CONFIDENCE_LOW;
    } else if (!read && !faults) {
        finding->signs |= SIGN_NO_FAULT_RECORDS;
    }
}

/* Whether the profile shows that no fault of this kind can have moved anything. */
static bool ruled_out(const struct attribution *attribution, enum event_kind fault, int64_t count)
{
    return !count && known(attribution->tallies[fault].count) && !run_has(attribution->run, DETAIL_CAUSES);
}

static bool has_room_to_gain(const struct attribution *attribution, const struct cost *paged)
{
    bool timed = known(attribution->paging_ns);
    return takes_hints(attribution) && (timed ? paged->ns > link_ns(attribution, paged) : paged->bytes > 0);
}

/* First touches stop once every page exists; these go on with the launches. */
static bool faults_recur(const struct attribution *attribution, const struct usage *usage, int64_t groups)
{
    const int64_t many = 10;
    int64_t launches = attribution->tallies[EVENT_KERNEL].count;
    int64_t migrations =
        usage_in_direction(usage, TO_GPU).records + usage_in_direction(usage, BETWEEN_GPUS).records;
    return migrations && launches >= many && groups >= launches && groups > many * migrations;
}

bool detect_paging_to_gpu(const struct attribution *attribution, struct finding *finding)
{
    const struct usage *usage = finding->usage;
    const struct cost *paged = &usage->paged[TO_GPU];
    int64_t groups = usage_fault_groups(usage);
    /* Where all else has an address, a fault without one says nothing about what to prefetch. */
    if (!has_room_to_gain(attribution, paged) || ruled_out(attribution, EVENT_GPU_FAULT, groups) ||
        (!usage->array && attribution->traffic.classified))
        return false;
    int64_t faults = attribution->tallies[EVENT_GPU_FAULT].faults;
    settle_paging(attribution, finding, paged, usage->array ? groups : max64(groups, faults));
    if (paged->bytes && !paged->records && !usage->array)
        finding->signs |= SIGN_UNCOUNTED;
    if (faults_recur(attribution, usage, groups))
        finding->signs |= SIGN_FAULTS_RECUR;
    if (finding->signs & (SIGN_UNCOUNTED | SIGN_FAULTS_RECUR))
        finding->confidence = CONFIDENCE_LOW;
    finding->hint = hint_for_gpu(HINT_PREFETCH, usage);
    return true;
}

bool detect_paging_to_cpu(const struct attribution *attribution, struct finding *finding)
{
    const int64_t records_of_one_fault = 2;
    const struct usage *usage = finding->usage;
    const struct cost *paged = &usage->paged[TO_CPU];
    if (!has_room_to_gain(attribution, paged) || paged->records <= records_of_one_fault ||
        ruled_out(attribution, EVENT_CPU_FAULT, usage->cpu_faults))
        return false;
    settle_paging(attribution, finding, paged, usage->cpu_faults);
    finding->hint = (struct hint){HINT_PREFETCH, DEVICE_CPU};
    return true;
}

static bool is_large_and_pageable(const struct total *row)
{
    bool pageable = (row->kind == EVENT_COPY_HTOD && row->source_memory == MEMORY_PAGEABLE) ||
                    (row->kind == EVENT_COPY_DTOH && row->target_memory == MEMORY_PAGEABLE);
    return pageable && row->tally.ns > 0 && row->tally.count > 0 && row->tally.bytes > 0 &&
           max64(row->tally.max_bytes, row->tally.bytes / row->tally.count) >= LARGE_COPY;
}

bool detect_pageable_copies(const struct attribution *attribution, struct finding *finding)
{
    const struct totals *totals = &attribution->run->totals;
    struct cost *copies = &finding->cost;
    for (const struct total *row = totals->rows; row && row < totals->rows + totals->count; row++)
        if (is_large_and_pageable(row))
            cost_add(
                copies,
                &(struct cost){.bytes = row->tally.bytes, .records = row->tally.count, .ns = row->tally.ns});
    finding->needed_ns = link_ns(attribution, copies);
    finding->confidence = CONFIDENCE_HIGH;
    finding->hint.kind = HINT_PIN;
    /* Pinned copies reach about four fifths of a link's rating, so faster ones have nothing to gain. */
    return copies->bytes && copies->ns - finding->needed_ns >= copies->ns / 4 && !attribution->gpu.integrated;
}
