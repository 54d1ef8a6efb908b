#include "analyze/driver/causes.h"

#include <stdlib.h>

/* What made room is followed by what needed it within this. */
#define ROOM_WAIT MILLISECOND

/* What happened on a migration's GPU around it. */
enum setting {
    IN_KERNEL = 1 << 0,
    IN_FAULT = 1 << 1,
    AFTER_FAULT = 1 << 2,
    BEFORE_FAULT = 1 << 3,
    BEFORE_UPLOAD = 1 << 4,
    PASSING_THROUGH = 1 << 5, /* the next upload, to any GPU, is of its block */
    AMONG_FAULTS = 1 << 6,    /* one ended within ROOM_WAIT */
};

unsigned gpu_lane_mask(const struct run *run)
{
    for (size_t i = 0; i < run->totals.count; i++) {
        const struct total *row = &run->totals.rows[i];
        if ((KIND(row->kind) & (KINDS_MIGRATION | KIND(EVENT_GPU_FAULT))) && !run_device(run, row->device))
            return 0;
    }
    return DEVICE_CPU;
}

static void look_back(const struct run *run, uint8_t *settings)
{
    struct {
        int64_t kernel_end, fault_end, service_end;
    } lanes[DEVICE_CPU + 1];
    for (size_t i = 0; i < COUNT_OF(lanes); i++)
        lanes[i].kernel_end = lanes[i].fault_end = lanes[i].service_end = -TIME_LIMIT;
    unsigned mask = gpu_lane_mask(run);
    for (size_t i = 0; i < run->event_count; i++) {
        const struct event *event = event_streamed(&run->events[i]);
        unsigned gpu = event->device & mask;
        if (event->kind == EVENT_KERNEL) {
            lanes[gpu].kernel_end = max64(lanes[gpu].kernel_end, event_end(event));
        } else if (event->kind == EVENT_GPU_FAULT) {
            lanes[gpu].fault_end = max64(lanes[gpu].fault_end, event_end(event));
            lanes[gpu].service_end = max64(lanes[gpu].service_end, event_end(event));
        } else if (event_is(event, KINDS_MIGRATION)) {
            bool serving = event->start - lanes[gpu].service_end <= SERVICE_GAP + time_rounding(event);
            settings[i] = (event->start < lanes[gpu].kernel_end ? IN_KERNEL : 0) |
                          (event->start < lanes[gpu].fault_end ? IN_FAULT : 0) | (serving ? AFTER_FAULT : 0) |
                          (event->start - lanes[gpu].fault_end <= ROOM_WAIT ? AMONG_FAULTS : 0);
            /* Copies are queued, and a long queue outlasts the group that filled it. */
            if (serving && event->kind == EVENT_UM_HTOD && !moves_whole_block(event->bytes))
                lanes[gpu].service_end = max64(lanes[gpu].service_end, event_end(event));
        }
    }
}

static void look_ahead(const struct run *run, uint8_t *settings)
{
    int64_t next_fault[DEVICE_CPU + 1];
    int64_t next_upload[DEVICE_CPU + 1];
    for (size_t i = 0; i < COUNT_OF(next_fault); i++)
        next_fault[i] = next_upload[i] = 3 * TIME_LIMIT;
    const struct event *upload = NULL;
    unsigned mask = gpu_lane_mask(run);
    bool addressed = run_has(run, DETAIL_ADDRESSES);
    for (size_t i = run->event_count; i-- > 0;) {
        const struct event *event = &run->events[i];
        unsigned gpu = event->device & mask;
        if (event->kind == EVENT_GPU_FAULT)
            next_fault[gpu] = event->start;
        if (!event_is(event, KINDS_MIGRATION))
            continue;
        int64_t end = event_end(event) + time_rounding(event);
        settings[i] |= (next_fault[gpu] - end <= SERVICE_GAP ? BEFORE_FAULT : 0) |
                       (next_upload[gpu] - end <= ROOM_WAIT ? BEFORE_UPLOAD : 0);
        if (addressed && upload && upload->start - end <= ROOM_WAIT &&
            (upload->address ^ event->address) < DRIVER_BLOCK)
            settings[i] |= PASSING_THROUGH;
        if (event->kind == EVENT_UM_HTOD) {
            next_upload[gpu] = event->start;
            upload = event;
        }
    }
}

static enum cause cause_of_return(const struct platform *platform, unsigned setting, bool sees_faults)
{
    bool for_fault = (setting & IN_FAULT) || ((setting & IN_KERNEL) && (setting & BEFORE_FAULT));
    if (setting & PASSING_THROUGH)
        return CAUSE_UNKNOWN;
    if (for_fault || platform->prefetches == ABILITY_NO)
        return CAUSE_EVICTION;
    /* A prefetch to a full GPU evicts too. */
    if ((setting & BEFORE_UPLOAD) || ((setting & IN_KERNEL) && (!sees_faults || (setting & AMONG_FAULTS))))
        return CAUSE_UNKNOWN;
    return CAUSE_USER;
}

static enum cause cause_of_upload(const struct platform *platform, const struct event *upload,
                                  unsigned setting, bool sees_faults)
{
    bool whole = moves_whole_block(upload->bytes);
    if (sees_faults ? (setting & IN_FAULT) || (!whole && (setting & (AFTER_FAULT | BEFORE_FAULT)) &&
                                               (setting & (AFTER_FAULT | IN_KERNEL)))
                    : !whole && (setting & IN_KERNEL))
        return sees_faults ? CAUSE_FAULT : CAUSE_UNKNOWN;
    if (platform->access_counters && (setting & IN_KERNEL)) {
        bool alone = sees_faults && platform->prefetches == ABILITY_NO;
        return alone ? CAUSE_ACCESS_COUNTERS : CAUSE_UNKNOWN;
    }
    return platform->prefetches == ABILITY_NO || !(sees_faults || whole) ? CAUSE_UNKNOWN : CAUSE_USER;
}

/*
 * A prefetch to the host can run beside another stream's faults. So unless the program is known to ask for
 * none, evictions are believed only if they are most of the whole blocks that came back.
 */
static void doubt_rare_evictions(const struct run *run, const struct platform *platform, uint8_t *causes)
{
    int64_t counts[CAUSE_COUNT] = {0};
    for (size_t i = 0; i < run->event_count; i++)
        if (run->events[i].kind == EVENT_UM_DTOH && moves_whole_block(run->events[i].bytes))
            counts[causes[i]]++;
    if (counts[CAUSE_EVICTION] > (platform->prefetches == ABILITY_NO ? 0 : counts[CAUSE_USER]))
        return;
    for (size_t i = 0; i < run->event_count; i++)
        if (causes[i] == CAUSE_EVICTION)
            causes[i] = CAUSE_UNKNOWN;
}

uint8_t *causes_infer(const struct run *run, const struct platform *platform)
{
    if (!run->event_count || !run_shows(run, KINDS_MIGRATION) || run_has(run, DETAIL_CAUSES) ||
        platform->demand_paging == ABILITY_NO)
        return NULL;
    uint8_t *causes = memory_zeroed(run->event_count, sizeof *causes);
    look_back(run, causes);
    look_ahead(run, causes);
    bool sees_faults = run->recorded & KIND(EVENT_GPU_FAULT);
    bool any_eviction = false;
    for (size_t i = 0; i < run->event_count; i++) {
        const struct event *event = event_streamed(&run->events[i]);
        causes[i] = event->kind == EVENT_UM_DTOH   ? cause_of_return(platform, causes[i], sees_faults)
                    : event->kind == EVENT_UM_HTOD ? cause_of_upload(platform, event, causes[i], sees_faults)
                                                   : CAUSE_UNKNOWN;
        any_eviction |= causes[i] == CAUSE_EVICTION;
    }
    if (any_eviction)
        doubt_rare_evictions(run, platform, causes);
    return causes;
}

bool causes_matter(const struct run *run, const struct platform *platform)
{
    return platform->prefetches == ABILITY_YES || platform->access_counters ||
           moves_whole_block(run_tally(run, KIND(EVENT_UM_HTOD)).max_bytes) ||
           moves_whole_block(run_tally(run, KIND(EVENT_UM_DTOH)).max_bytes);
}
