#include "analyze/timeline/lanes.h"

#include "trace/host.h"

#include <stdlib.h>

#define KINDS_INSTANT (KIND(EVENT_CPU_FAULT) | KIND(EVENT_THRASH) | KIND(EVENT_REMOTE_MAP))

static const unsigned KINDS[LANE_KIND_COUNT] = {KIND(EVENT_COPY_HTOD),
                                                KIND(EVENT_UM_HTOD),
                                                KIND(EVENT_GPU_FAULT),
                                                KIND(EVENT_KERNEL),
                                                KIND(EVENT_MEMSET) | KIND(EVENT_COPY_DTOD),
                                                KIND(EVENT_UM_DTOD),
                                                KIND(EVENT_COPY_DTOH),
                                                KIND(EVENT_UM_DTOH),
                                                KIND(EVENT_CPU_FAULT),
                                                KIND(EVENT_THRASH),
                                                KIND(EVENT_THROTTLE),
                                                KIND(EVENT_REMOTE_MAP)};

static bool is_expected(const struct track *track, enum lane_kind kind)
{
    if (kind == LANE_KERNEL)
        return true;
    if (kind == LANE_GPU_FAULT && track->analysis->platform->demand_paging == ABILITY_NO)
        return false;
    return (KINDS[kind] & KINDS_FAULT) && !(track->run->recorded & KINDS[kind]) &&
           run_shows(track->run, KINDS_MIGRATION);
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
    enum lane_kind kind_of[EVENT_KIND_COUNT] = {0};
    for (unsigned i = 0; i < EVENT_KIND_COUNT * LANE_KIND_COUNT; i++)
        if (KINDS[i / EVENT_KIND_COUNT] & KIND(i % EVENT_KIND_COUNT))
            kind_of[i % EVENT_KIND_COUNT] = i / EVENT_KIND_COUNT;
    bool knows_idle = (run->recorded & KIND(EVENT_UM_DTOH)) && !run->untimed_count;
    bool rerouted = host_is(run, HOST_CONFIDENTIAL);
    int64_t kernels_until = INT64_MIN;
    for (size_t i = 0; i < run->event_count + run->untimed_count; i++) {
        const struct event *event = event_streamed(&run->events[i]);
        if (!event_is(event, KINDS_IN_LANES))
            continue;
        enum event_kind kind =
            rerouted ? copy_route(run, event->kind, event->source_memory, event->target_memory) : event->kind;
        size_t place = lanes->roster.count ? roster_place(&lanes->roster, event) : 0;
        struct lane *lane = &lanes->items[place * LANE_KIND_COUNT + kind_of[kind]];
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
    unsigned kinds = KINDS[lane->kind] & track->run->recorded;
    lane->tally = kinds ? run_tally(track->run, kinds) : TALLY_UNKNOWN;
    lane->several_names = true;
    return is_expected(track, lane->kind) || (lane->tally.count > 0 && lane->kind != LANE_GPU_WRITE);
}

struct run_lanes run_lanes_fill(const struct track *track, const struct binning *coarse,
                                const struct binning *fine)
{
    struct run_lanes lanes = {.roster = roster_of(track->run)};
    size_t all = (lanes.roster.count + 1) * LANE_KIND_COUNT;
    lanes.items = memory_zeroed(all, sizeof *lanes.items);
    for (size_t i = 0; i < all; i++)
        lanes.items[i] = (struct lane){i % LANE_KIND_COUNT, i / LANE_KIND_COUNT,
                                       .instants = KINDS[i % LANE_KIND_COUNT] & KINDS_INSTANT};
    sort_events(&lanes, track, (const struct binning *[]){coarse, fine});
    for (size_t i = 0; i < all; i++) {
        struct lane lane = lanes.items[i];
        if (!lane.tally.count &&
            (lane.place < lanes.roster.count || lanes.shown[lane.kind] || !fill_empty(&lane, track)))
            continue;
        if (!lane.drawn_count)
            lane.occupancy = occupancy_begin(coarse);
        for (size_t bin = 0; bin < bin_count(lane.occupancy.binning); bin++)
            lane.busy_ns += lane.occupancy.bins[bin].busy_ns;
        lanes.shown[lane.kind] = true;
        lanes.items[lanes.count++] = lane;
    }
    return lanes;
}

void run_lanes_free(struct run_lanes *lanes)
{
    for (size_t i = 0; i < lanes->count; i++)
        occupancy_free(&lanes->items[i].occupancy);
    free(lanes->items);
    *lanes = (struct run_lanes){0};
}
