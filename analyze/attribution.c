#include "analyze/attribution.h"

#include "analyze/active_time.h"
#include "analyze/platform.h"

#include "analyze/attribution/estimate.h"

#include <stdlib.h>

#define NEVER (-TIME_LIMIT)

enum {
    RECENT_ARRAY_BITS = 15
};

/* Hands each nanosecond of active time to the first record that claims it. */
struct clock {
    int64_t busy_until;    /* any activity */
    int64_t paging_until;  /* migrations and GPU faults */
    int64_t stalled_until; /* those, and throttling */
    int64_t throttled_until;
    int64_t fault_until;
    int64_t work_until;
    int64_t kernel_until;
    int64_t kernel_ns; /* with a kernel running, up to `kernel_until` */
};

/* Where GPU faults were not timed, any kernel time before a migration may have been spent waiting for it. */
struct unseen {
    bool possible;
    int64_t claimed_ns;         /* the kernel time up to the end of the last such migration */
    int64_t launch_end_ns;      /* and up to the end of its launch */
    struct cost *last_costs[2]; /* that migration went to these */
};

struct pass {
    struct attribution *result;
    struct traffic_replay *replay;
    struct kernel_tracker *kernels;
    struct clock clock;
    struct gpu_activity activity;
    struct unseen unseen;
    int64_t ns_left, bytes_left; /* of the migration whose pieces are being visited */
    uint16_t *recent_arrays;     /* by a hash of the block; a guess, which usage_at() checks */
    struct usage *last_throttled;
    uint64_t last_fault_address;
    bool has_causes;
    bool sees_kernels;
    bool pages_on_demand; /* the platform may */
};

/* Moves `until` to the end of the event, and returns how much of the event lay beyond it. */
static int64_t extend(int64_t *until, const struct event *event)
{
    int64_t added = max64(event_end(event) - max64(event->start, *until), 0);
    *until = max64(*until, event_end(event));
    return added;
}

/* Returns the event's paging time. */
static int64_t clock_in(struct pass *pass, const struct event *event)
{
    struct clock *clock = &pass->clock;
    if (event->untimed)
        return 0;
    bool begun = clock->busy_until > NEVER;
    int64_t gap = begun ? min64(max64(event->start - clock->busy_until, 0), pass->result->gap_cap) : 0;
    pass->result->active_ns += gap + extend(&clock->busy_until, event);
    if (!event_is(event, KINDS_MIGRATION | KIND(EVENT_GPU_FAULT)))
        return 0;
    int64_t ns = extend(&clock->paging_until, event);
    /* A throttle that was given this time gives it back. */
    int64_t throttled_ns = ns - extend(&clock->stalled_until, event);
    if (throttled_ns)
        pass->last_throttled->throttled.ns -= throttled_ns;
    pass->result->paging_ns += gap + ns;
    return gap + ns;
}

static struct usage *usage_at(struct pass *pass, uint64_t address)
{
    const struct arrays *arrays = pass->result->arrays;
    uint16_t *recent = &pass->recent_arrays[address / DRIVER_BLOCK * UINT64_C(0x9E3779B97F4A7C15) >>
                                            (64 - RECENT_ARRAY_BITS)];
    size_t index = *recent;
    if (index == arrays->count ||
        address - arrays->items[index].address >= (uint64_t)arrays->items[index].size) {
        index = arrays_search(arrays, address);
        if (index < arrays->count && arrays->items[index].address > address)
            index = arrays->count;
        *recent = (uint16_t)index;
    }
    return &pass->result->usages[index];
}

/* A record that gives no bytes spans its page. */
static struct cost cost_of(const struct event *event, uint64_t address, int64_t bytes, int64_t ns)
{
    uint64_t low = bytes > 0 ? address : address / SMALL_PAGE * SMALL_PAGE;
    return (struct cost){.bytes = max64(bytes, 0),
                         .records = bytes > 0,
                         .ns = ns,
                         .low = low,
                         .high = low + (uint64_t)(bytes > 0 ? bytes : SMALL_PAGE),
                         .time = {event->start, event_end(event)}};
}

static void charge_renewal(struct pass *pass, const struct usage *usage, enum traffic_class class,
                           const struct cost *cost)
{
    struct renewals *renewals = &pass->result->renewals;
    /* Without allocation records, a fresh allocation at a used address looks like a repeat. */
    if (renewals->from_records ? usage->renewed && class == TRAFFIC_FIRST : renewals->count > 0)
        cost_add(&renewals->paging, cost);
}

static int64_t kernel_ns_before(const struct clock *clock, int64_t time)
{
    return clock->kernel_ns - max64(clock->kernel_until - time, 0);
}

static void charge_unseen(struct pass *pass, struct usage *usage, const struct traffic_piece *piece,
                          struct cost *cost)
{
    struct unseen *unseen = &pass->unseen;
    const struct event *event = piece->event;
    if (!pass->activity.on_demand || event->kind == EVENT_UM_DTOH || event->untimed ||
        event->start >= pass->clock.kernel_until)
        return;
    cost->unseen_ns = max64(kernel_ns_before(&pass->clock, event->start) - unseen->claimed_ns, 0);
    unseen->claimed_ns = max64(unseen->claimed_ns, kernel_ns_before(&pass->clock, event_end(event)));
    unseen->launch_end_ns = pass->clock.kernel_ns;
    enum direction direction = event->kind == EVENT_UM_HTOD ? TO_GPU : BETWEEN_GPUS;
    unseen->last_costs[0] = &usage->costs[direction][piece->class];
    unseen->last_costs[1] = piece->class == TRAFFIC_FIRST ? &usage->paged[direction] : NULL;
}

__attribute__((flatten)) static void visit_piece(void *context, const struct traffic_piece *whole)
{
    struct pass *pass = context;
    struct traffic_piece piece = *whole;
    for (int64_t left = whole->size; left > 0; left -= piece.size, piece.address += (uint64_t)piece.size) {
        struct usage *usage = usage_at(pass, piece.address);
        piece.size = usage->array ? min64(left, (int64_t)(array_end(usage->array) - piece.address)) : left;
        struct cost cost = cost_of(piece.event, piece.address, piece.size,
                                   share_of(pass->ns_left, piece.size, pass->bytes_left));
        cost.records = pass->bytes_left == piece.event->bytes || piece.address != whole->address;
        pass->ns_left -= cost.ns;
        pass->bytes_left -= piece.size;
        if (pass->unseen.possible)
            charge_unseen(pass, usage, &piece, &cost);
        usage_migrate(usage, &piece, &cost, &pass->activity);
        charge_renewal(pass, usage, piece.class, &cost);
    }
}

static void visit_history(void *context, const struct traffic_history *history)
{
    const int64_t *crossings = history->crossings;
    uint64_t address = history->address;
    for (int64_t left = history->size, size; left > 0; left -= size, address += (uint64_t)size) {
        struct usage *usage = usage_at(context, address);
        size = usage->array ? min64(left, (int64_t)(array_end(usage->array) - address)) : left;
        usage->round_trip_bytes += size * min64(crossings[TO_GPU], crossings[TO_CPU]);
        usage->most_crossings =
            max64(usage->most_crossings, crossings[TO_GPU] + crossings[TO_CPU] + crossings[BETWEEN_GPUS]);
    }
}

/*
 * Prefetches and evictions move whole blocks. A fault mostly moves less, and a GPU faults only inside a
 * kernel.
 */
static bool moved_on_demand(const struct pass *pass, const struct event *event)
{
    if (event->kind != EVENT_UM_DTOH && !pass->pages_on_demand)
        return false;
    if (pass->has_causes && event->cause != CAUSE_UNKNOWN)
        return event->cause == CAUSE_FAULT || event->cause == CAUSE_PREFETCH;
    bool faulted =
        event->start < pass->clock.fault_until ||
        (pass->last_fault_address && pass->last_fault_address - event->address < (uint64_t)event->bytes);
    if (faulted && event->kind != EVENT_UM_DTOH && pass->activity.working)
        return true;
    return event->bytes < DRIVER_BLOCK &&
           (event->kind == EVENT_UM_DTOH || pass->activity.working || !pass->sees_kernels);
}

static void see_migration(struct pass *pass, const struct event *event)
{
    pass->ns_left = clock_in(pass, event);
    pass->bytes_left = event->bytes;
    pass->activity.in_kernel = kernels_charge(pass->kernels, event, pass->ns_left);
    pass->activity.working = event->start < pass->clock.work_until;
    pass->activity.on_demand = moved_on_demand(pass, event);
    if (!pass->result->traffic.classified) {
        unsigned to = event->kind == EVENT_UM_DTOD ? event->peer : event->device;
        visit_piece(pass, &(struct traffic_piece){.event = event, .size = event->bytes, .to = to});
    }
}

static void see_work(struct pass *pass, const struct event *event)
{
    int64_t ns = clock_in(pass, event);
    pass->activity.work_count += event_is(event, KINDS_GPU_WORK);
    if (event_is(event, KINDS_GPU_WORK) && !event->untimed)
        extend(&pass->clock.work_until, event);
    if (event->kind == EVENT_KERNEL && !event->untimed) {
        pass->clock.kernel_ns += extend(&pass->clock.kernel_until, event);
        kernels_launch(pass->kernels, event);
        renewals_step(&pass->result->renewals, event);
    } else if (event->kind == EVENT_GPU_FAULT) {
        extend(&pass->clock.fault_until, event);
        pass->last_fault_address = event->address;
        kernels_charge(pass->kernels, event, ns);
        struct usage *usage = usage_at(pass, event->address);
        struct crossing serving = traffic_serving(pass->replay, event);
        struct cost cost = cost_of(event, event->address, 0, ns);
        usage_gpu_fault(usage, event, serving, &cost);
        charge_renewal(pass, usage, serving.class, &cost);
    }
}

static void see_thrash_control(struct pass *pass, const struct event *event)
{
    struct usage *usage = usage_at(pass, event->address);
    struct cost cost = cost_of(event, event->address, event_is(event, KINDS_SIZED) ? event->bytes : 0, 0);
    cost.records = 1;
    if (event->kind == EVENT_THRASH) {
        cost_add(&usage->thrashed, &cost);
    } else if (event->kind == EVENT_THROTTLE) {
        usage->throttle_ns += extend(&pass->clock.throttled_until, event);
        cost.ns = extend(&pass->clock.stalled_until, event);
        pass->last_throttled = cost.ns ? usage : pass->last_throttled;
        cost_add(&usage->throttled, &cost);
    } else if (event->cause != MAP_POLICY) {
        /* Less the kernel time so far; the whole is added at the end. */
        if (!usage->mapped.records)
            cost.ns = max64(pass->clock.kernel_until - event->start, 0) - pass->clock.kernel_ns;
        cost_add(&usage->mapped, &cost);
        usage->mappings[event->cause <= MAP_EVICTION ? event->cause : MAP_UNKNOWN]++;
    }
}

static void see_allocation(struct pass *pass, const struct event *event)
{
    /* A window keeps every allocation record, wherever it lies. */
    bool renews = window_contains(&pass->result->run->window, event->start) &&
                  renewals_step(&pass->result->renewals, event);
    if (event->target_memory != MEMORY_MANAGED)
        return;
    struct usage *usage = usage_at(pass, event->address);
    if (!usage->array)
        return;
    usage->renewed = renews;
    const struct cost *waiting = &usage->waiting;
    if (event->kind == EVENT_FREE && event->bytes > 0 && waiting->low >= event->address &&
        waiting->bytes < event->bytes + DRIVER_BLOCK)
        usage_close(usage, &pass->activity);
}

static void see(struct pass *pass, const struct event *event)
{
    renewals_advance(&pass->result->renewals, event->start, pass->clock.busy_until);
    if (event->kind == EVENT_CPU_FAULT) {
        usage_cpu_fault(usage_at(pass, event->address), event);
        return;
    }
    if (event_is(event, KINDS_MIGRATION))
        see_migration(pass, event);
    else if (event_is(event, KINDS_ACTIVE))
        see_work(pass, event);
    else if (event_is(event, KINDS_THRASH_CONTROL))
        see_thrash_control(pass, event);
    else if (event_is(event, KINDS_ALLOCATION))
        see_allocation(pass, event);
    else if (event->kind == EVENT_API && !event->untimed)
        renewals_step(&pass->result->renewals, event);
    traffic_step(pass->replay, event);
}

static void finish(struct pass *pass)
{
    struct attribution *result = pass->result;
    const struct run *run = result->run;
    bool sees_the_end = !run_is_part(run) && !notes_loss(&run->notes);
    for (size_t i = 0; i <= result->arrays->count; i++) {
        struct usage *usage = &result->usages[i];
        if (sees_the_end)
            usage_close(usage, &pass->activity);
        if (usage->mapped.records)
            usage->mapped.ns += pass->clock.kernel_ns;
    }
    for (size_t i = 0; i < COUNT_OF(pass->unseen.last_costs); i++)
        if (pass->unseen.last_costs[i])
            pass->unseen.last_costs[i]->unseen_ns += pass->unseen.launch_end_ns - pass->unseen.claimed_ns;
    renewals_advance(&result->renewals, INT64_MAX, pass->clock.busy_until);
    if (run->window.range)
        result->active_ns = window_ns(&run->window);
    result->kernels = kernels_end(pass->kernels);
    result->traffic = traffic_end(pass->replay);
}

__attribute__((flatten)) static void attribute_events(struct attribution *result)
{
    const struct run *run = result->run;
    struct pass pass = {.result = result,
                        .recent_arrays = memory_zeroed(1 << RECENT_ARRAY_BITS, sizeof(uint16_t)),
                        .kernels = kernels_begin(run),
                        .clock = {NEVER, NEVER, NEVER, NEVER, NEVER, NEVER, NEVER, 0},
                        .unseen.possible = !known(result->tallies[EVENT_GPU_FAULT].ns),
                        .has_causes = run_has(run, DETAIL_CAUSES),
                        .sees_kernels = attribution_knows(result, EVENT_KERNEL),
                        .pages_on_demand = result->demand_paging != ABILITY_NO};
    pass.replay = traffic_begin(
        run, &(struct traffic_visitor){.piece = visit_piece, .history = visit_history, .context = &pass});
    result->renewals = renewals_begin(run);
    for (size_t i = 0; i < run->event_count + run->untimed_count; i++)
        see(&pass, event_streamed(&run->events[i]));
    finish(&pass);
    free(pass.recent_arrays);
}

static void tally_kinds(struct attribution *result)
{
    const struct totals *totals = &result->run->totals;
    for (size_t i = 0; i < totals->count; i++)
        tally_add(&result->tallies[totals->rows[i].kind], &totals->rows[i].tally);
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++)
        if (!attribution_knows(result, kind))
            result->tallies[kind] = TALLY_UNKNOWN;
}

static enum ability demand_paging_of(const struct attribution *result)
{
    const struct tally *faults = &result->tallies[EVENT_GPU_FAULT];
    if (!result->run->windows && (faults->count > 0 || faults->faults > 0))
        return ABILITY_YES;
    bool unable = result->gpu.demand_paging == ABILITY_NO || run_has(result->run, DETAIL_CUDA6_COUNTERS);
    if (unable)
        return ABILITY_NO;
    /* Windows has no fault records of either kind. */
    return result->tallies[EVENT_CPU_FAULT].count > 0 ? result->gpu.demand_paging : ABILITY_UNKNOWN;
}

struct attribution attribute_traffic(const struct run *run, const struct arrays *arrays, int64_t gap_cap)
{
    static const struct arrays NONE;
    struct attribution result = {
        .run = run, .gap_cap = gap_cap, .from_totals = run->event_count + run->untimed_count == 0};
    tally_kinds(&result);
    result.gpu = gpu_of_run(run);
    result.demand_paging = demand_paging_of(&result);
    result.traffic.classified = traffic_classifiable(run);
    result.arrays = result.traffic.classified ? arrays : &NONE;
    result.usages = memory_zeroed(result.arrays->count + 1, sizeof *result.usages);
    for (size_t i = 0; i < result.arrays->count; i++)
        result.usages[i].array = &result.arrays->items[i];
    if (result.from_totals)
        estimate_from_totals(&result);
    else
        attribute_events(&result);
    return result;
}

struct tally attribution_calls(const struct attribution *attribution, const char *function)
{
    const struct run *run = attribution->run;
    struct tally sum = {0};
    uint32_t name = names_find(&run->names, function);
    for (size_t i = 0; name != NAME_NONE && i < run->totals.count; i++)
        if (run->totals.rows[i].kind == EVENT_API && run->totals.rows[i].name == name)
            tally_add(&sum, &run->totals.rows[i].tally);
    return sum;
}

void attribution_free(struct attribution *attribution)
{
    free(attribution->usages);
    free(attribution->kernels.rows);
    *attribution = (struct attribution){0};
}
