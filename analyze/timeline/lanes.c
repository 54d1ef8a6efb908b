#include "analyze/timeline/lanes.h"

#include <stdlib.h>

#define KINDS_INSTANT (KIND(EVENT_CPU_FAULT) | KIND(EVENT_THRASH) | KIND(EVENT_REMOTE_MAP))

/* The lanes of each place, from the top. */
static const enum event_kind ORDER[] = {EVENT_COPY_HTOD, EVENT_UM_HTOD, EVENT_GPU_FAULT, EVENT_KERNEL,
                                        EVENT_MEMSET,    EVENT_UM_DTOD, EVENT_COPY_DTOH, EVENT_UM_DTOH,
                                        EVENT_CPU_FAULT, EVENT_THRASH,  EVENT_THROTTLE,  EVENT_REMOTE_MAP};

static bool is_expected(const struct track *track, enum event_kind kind)
{
    if (kind == EVENT_GPU_FAULT && track->analysis->platform->demand_paging == ABILITY_NO)
        return false;
    return kind == EVENT_KERNEL ||
           (KIND(kind) & KINDS_FAULT & ~track->run->recorded && run_shows(track->run, KINDS_MIGRATION));
}

static void count_event(struct lane *lane, const struct event *event)
{
    lane->several_names |= lane->tally.count && lane->name != event->name;
    lane->name = event->name;
    lane->tally.count++;
    lane->tally.ns += event->duration;
    if (event_is(event, KINDS_SIZED | KIND(EVENT_GPU_FAULT)))
        lane->tally.bytes = known_sum(lane->tally.bytes, event->bytes);
}

/* `items` has every kind of lane for every place. */
static void sort_events(struct run_lanes *lanes, const struct track *track, const struct binning *binnings[2])
{
    const struct run *run = track->run;
    size_t position[EVENT_KIND_COUNT] = {0};
    for (size_t i = 0; i < COUNT_OF(ORDER); i++)
        position[ORDER[i]] = i;
    position[EVENT_COPY_DTOD] = position[EVENT_MEMSET];
    bool knows_idle = (run->recorded & KIND(EVENT_UM_DTOH)) && !run->untimed_count;
    int64_t kernels_until = INT64_MIN;
    for (size_t i = 0; i < run->event_count + run->untimed_count; i++) {
        const struct event *event = event_streamed(&run->events[i]);
        if (!event_is(event, KINDS_IN_LANES))
            continue;
        enum event_kind kind = track_kind(track, event);
        size_t place = track->roster.count ? roster_place(&track->roster, event) : 0;
        struct lane *lane = &lanes->items[place * COUNT_OF(ORDER) + position[kind]];
        count_event(lane, event);
        if (i >= run->event_count)
            continue;
        if (!lane->drawn_count++)
            lane->occupancy = occupancy_begin(binnings[lane->instants]);
        struct span span = track_span(track, i);
        occupancy_add(&lane->occupancy, lane->instants ? (struct span){span.start, span.start} : span);
        if (kind == EVENT_KERNEL)
            kernels_until = max64(kernels_until, span.end);
        else if (kind == EVENT_UM_HTOD && span.start < kernels_until)
            lanes->upload_in_kernels += max64(0, event->bytes);
        else if (kind == EVENT_CPU_FAULT && knows_idle)
            lanes->idle_faults += fault_moved_nothing(&track->matches, i);
    }
}

/* Whether to keep a lane that got no events: some records are known only by their totals. */
static bool fill_empty(struct lane *lane, const struct track *track)
{
    lane->tally = run_tally(track->run, KIND(lane->kind));
    lane->several_names = true;
    return is_expected(track, lane->kind) || (lane->tally.count > 0 && lane->kind != EVENT_MEMSET);
}

struct run_lanes run_lanes_fill(const struct track *track, const struct binning *coarse,
                                const struct binning *fine)
{
    struct run_lanes lanes = {0};
    size_t all = (track->roster.count + 1) * COUNT_OF(ORDER);
    lanes.items = memory_zeroed(all, sizeof *lanes.items);
    for (size_t i = 0; i < all; i++)
        lanes.items[i] = (struct lane){ORDER[i % COUNT_OF(ORDER)], i / COUNT_OF(ORDER),
                                       .instants = KIND(ORDER[i % COUNT_OF(ORDER)]) & KINDS_INSTANT};
    sort_events(&lanes, track, (const struct binning *[]){coarse, fine});
    for (size_t i = 0; i < all; i++) {
        struct lane lane = lanes.items[i];
        if (!lane.tally.count &&
            (lane.place < track->roster.count || lanes.kinds & KIND(lane.kind) || !fill_empty(&lane, track)))
            continue;
        if (!lane.drawn_count)
            lane.occupancy = occupancy_begin(coarse);
        for (size_t bin = 0; bin < bin_count(lane.occupancy.binning); bin++)
            lane.busy_ns += lane.occupancy.bins[bin].busy_ns;
        lanes.kinds |= KIND(lane.kind);
        lanes.items[lanes.count++] = lane;
    }
    return lanes;
}

void run_lanes_free(struct run_lanes *lanes)
{
    for (size_t i = 0; i < lanes->count; i++)
        occupancy_free(&lanes->items[i].occupancy);
    free(lanes->items);
}

bool upload_moved_into_kernels(const struct run *baseline, const struct run *run,
                               const struct run_lanes *lanes)
{
    struct tally before = run_tally(baseline, KIND(EVENT_KERNEL));
    struct tally after = run_tally(run, KIND(EVENT_KERNEL));
    int64_t migrated = run_tally(run, KIND(EVENT_UM_HTOD)).bytes;
    return !run_shows(baseline, KINDS_MIGRATION) && known_ratio(lanes->upload_in_kernels, migrated) > 0.5 &&
           known_ratio(migrated, run_tally(baseline, KIND(EVENT_COPY_HTOD)).bytes) > 0.25 &&
           before.count == after.count && known_ratio(after.ns, before.ns) > 1.05;
}
