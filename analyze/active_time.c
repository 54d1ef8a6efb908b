#include "analyze/active_time.h"

#include "analyze/top_totals.h"
#include "trace/host.h"

#include <stdlib.h>

const int64_t GAP_CAPS[GAP_CAP_COUNT] = {0, DEFAULT_GAP_CAP, MILLISECOND};

/* Parts split by route, in order of precedence. */
enum lane {
    LANE_MIGRATION = 0,
    LANE_GPU_FAULT = LANE_MIGRATION + ROUTE_COUNT,
    LANE_KERNEL,
    LANE_COPY,
    LANE_COUNT = LANE_COPY + ROUTE_COUNT
};

/* For KINDS_ACTIVE. */
static const uint8_t LANE_OF[EVENT_KIND_COUNT] = {
    [EVENT_UM_HTOD] = LANE_MIGRATION + ROUTE_TO_GPU,
    [EVENT_UM_DTOH] = LANE_MIGRATION + ROUTE_TO_CPU,
    [EVENT_UM_DTOD] = LANE_MIGRATION + ROUTE_OTHER,
    [EVENT_GPU_FAULT] = LANE_GPU_FAULT,
    [EVENT_KERNEL] = LANE_KERNEL,
    [EVENT_MEMSET] = LANE_KERNEL,
    [EVENT_COPY_DTOD] = LANE_KERNEL,
    [EVENT_COPY_HTOD] = LANE_COPY + ROUTE_TO_GPU,
    [EVENT_COPY_DTOH] = LANE_COPY + ROUTE_TO_CPU,
    [EVENT_COPY_HTOH] = LANE_COPY + ROUTE_OTHER,
};

void active_time_add_up(struct active_time *time)
{
    time->total = time->parts[PART_MIGRATION] = time->parts[PART_COPY] = 0;
    for (int route = 0; route < ROUTE_COUNT; route++) {
        time->parts[PART_MIGRATION] += time->migration[route];
        time->parts[PART_COPY] += time->copy[route];
    }
    for (int part = 0; part < PART_COUNT; part++)
        time->total += time->parts[part];
}

static void add_gap(struct active_time *time, int64_t ns)
{
    time->parts[PART_GAP] += ns;
    time->total += ns;
}

/*
 * Events come in order of start, so all that have been seen began at or before `now`. From `now` on, a lane
 * is therefore busy without a break until its latest end, and that one number a lane is all the state there
 * is.
 */
struct sweep {
    int64_t gap_cap;
    int64_t now;
    int64_t busy_until[LANE_COUNT];
    int64_t ns[LANE_COUNT];
    int64_t idle, gap, gap_at_cap[GAP_CAP_COUNT];
    bool started;
};

static void give_to_lanes(struct sweep *sweep, int64_t until)
{
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        int64_t end = min64(sweep->busy_until[lane], until);
        if (end > sweep->now) {
            sweep->ns[lane] += end - sweep->now;
            sweep->now = end;
        }
    }
}

static void sweep_add(struct sweep *sweep, int lane, struct span span)
{
    if (!sweep->started) {
        sweep->started = true;
        sweep->now = span.start;
        for (int i = 0; i < LANE_COUNT; i++)
            sweep->busy_until[i] = span.start;
    }
    give_to_lanes(sweep, span.start);
    int64_t idle = span.start - sweep->now;
    if (idle > 0) {
        sweep->idle += idle;
        sweep->gap += min64(idle, sweep->gap_cap);
        for (int i = 0; i < GAP_CAP_COUNT; i++)
            sweep->gap_at_cap[i] += min64(idle, GAP_CAPS[i]);
        sweep->now = span.start;
    }
    sweep->busy_until[lane] = max64(sweep->busy_until[lane], span.end);
}

/* For each span of the window, the time inside the window before it. */
static int64_t *time_before_spans(const struct window *window)
{
    int64_t *before = memory_zeroed(window->count + 1, sizeof *before);
    for (size_t i = 0; i < window->count; i++)
        before[i + 1] = before[i] + window->spans[i].end - window->spans[i].start;
    return before;
}

/* A clock that runs only inside the window. */
static int64_t window_clock(const struct window *window, const int64_t *before, int64_t time)
{
    size_t at = window_find(window, time);
    return before[at] + (at < window->count ? max64(0, time - window->spans[at].start) : 0);
}

struct active_time active_time_sweep(const struct run *run, unsigned processor, int64_t gap_cap)
{
    const struct window *window = &run->window;
    int64_t *before = window->range ? time_before_spans(window) : NULL;
    struct sweep sweep = {.gap_cap = gap_cap};
    bool confidential = host_is(run, HOST_CONFIDENTIAL);
    for (size_t i = 0; i < run->event_count; i++) {
        const struct event *event = &run->events[i];
        if (!event_is(event, KINDS_ACTIVE) ||
            (processor != DEVICE_NONE && event->device != processor && event->peer != processor))
            continue;
        struct span span = {event->start, event_end(event)};
        if (before)
            span = (struct span){window_clock(window, before, span.start),
                                 window_clock(window, before, span.end)};
        enum event_kind kind = event->kind;
        if (kind == EVENT_COPY_DTOD && confidential)
            kind = copy_route(run, kind, event->source_memory, event->target_memory);
        sweep_add(&sweep, LANE_OF[kind], span);
    }
    if (sweep.started)
        give_to_lanes(&sweep, INT64_MAX);
    free(before);

    struct active_time time = {
        .parts = {[PART_GPU_FAULT] = sweep.ns[LANE_GPU_FAULT], [PART_KERNEL] = sweep.ns[LANE_KERNEL]}};
    for (int route = 0; route < ROUTE_COUNT; route++) {
        time.migration[route] = sweep.ns[LANE_MIGRATION + route];
        time.copy[route] = sweep.ns[LANE_COPY + route];
    }
    active_time_add_up(&time);
    for (int i = 0; i < GAP_CAP_COUNT; i++)
        time.at_cap[i] = window->range ? window_ns(window) : time.total + sweep.gap_at_cap[i];
    time.clipped = window->range ? 0 : sweep.idle - sweep.gap;
    add_gap(&time, window->range ? window_ns(window) - time.total : sweep.gap);
    return time;
}

static int64_t warm_up_ns(const struct run *run)
{
    int64_t ns = 0;
    for (size_t i = 0; i < run->event_count; i++) {
        const struct event *event = &run->events[i];
        if (event->kind == EVENT_MEMSET || event->kind == EVENT_KERNEL)
            ns += event->duration;
        if (event->kind == EVENT_KERNEL)
            break;
    }
    return ns;
}

bool active_time_recap(struct timing *timing, int64_t gap_cap)
{
    for (int i = 0; i < GAP_CAP_COUNT; i++)
        if (GAP_CAPS[i] == gap_cap) {
            int64_t more = timing->time.at_cap[i] - timing->time.total;
            add_gap(&timing->time, more);
            timing->time.clipped -= more;
            timing->gap_cap = gap_cap;
        }
    return timing->gap_cap == gap_cap;
}

bool active_time_measure(const struct run *run, int64_t gap_cap, struct timing *timing)
{
    bool empty_window = run->window.limited && !run_shows(run, KINDS_ACTIVE);
    if (!run_has(run, DETAIL_TIMELINE) || (!run->event_count && !empty_window))
        return false;
    *timing = (struct timing){gap_cap, active_time_sweep(run, DEVICE_NONE, gap_cap), warm_up_ns(run)};
    return true;
}

int64_t *active_time_per_gpu(const struct run *run, int64_t gap_cap)
{
    if (!run->event_count || gpus_showing(run, KINDS_ACTIVE) < 2)
        return NULL;
    int64_t *ns = memory_zeroed(run->device_count, sizeof *ns);
    bool swept[DEVICE_CPU + 1] = {false};
    for (size_t i = 0; i < run->totals.count; i++) {
        unsigned processor = run->totals.rows[i].device;
        if (!(KIND(run->totals.rows[i].kind) & KINDS_ACTIVE) || !run_device(run, processor) ||
            swept[processor])
            continue;
        swept[processor] = true;
        /* A range's wall time is the same for every GPU, so there only busy time tells them apart. */
        struct active_time time = active_time_sweep(run, processor, gap_cap);
        ns[processor - 1] = time.total - (run->window.range ? time.parts[PART_GAP] : 0);
    }
    return ns;
}
