/* One pass over a trace, which hands each record and each nanosecond to an array and a kernel. */
#include "analyze/attribution/sources.h"

#include <stdlib.h>

#define NEVER (-TIME_LIMIT)

enum {
    RECENT_ARRAY_BITS = 15,
    MOST_ARRAYS_IN_A_GROUP = 16
};

/* Hands each nanosecond of active time to the first record that claims it. */
struct paging_clock {
    int64_t busy_until;    /* any activity */
    int64_t paging_until;  /* migrations and GPU faults */
    int64_t stalled_until; /* those, and throttling */
    int64_t throttled_until;
    int64_t fault_until;
    int64_t work_since, work_until; /* without a break */
    int64_t kernel_until;
    int64_t kernel_ns; /* with a kernel running, up to `kernel_until` */
};

/* Where no timed fault leads to a migration, any kernel time before it may have been spent waiting. */
struct untimed_waits {
    bool possible;
    int64_t claimed_ns;       /* the kernel time up to the end of the last such migration */
    int64_t launch_end_ns;    /* and up to the end of its launch */
    struct usage *last_usage; /* that migration's */
    struct crossing last_crossing;
    bool last_counted;
};

struct served_array {
    struct usage *usage;
    struct crossing crossing;
};

/* A fault group gives one address, but serves every array that the kernel is going through. */
struct open_group {
    int64_t end, duration, ns, unseen_ns;
    size_t count;
    struct served_array served[MOST_ARRAYS_IN_A_GROUP]; /* the first has been charged for all */
};

struct attribution_pass {
    struct attribution *result;
    struct traffic_replay *replay;
    struct kernel_tracker *kernels;
    struct paging_clock clock;
    struct gpu_activity activity;
    struct untimed_waits unseen;
    int64_t ns_left, bytes_left; /* of the migration whose pieces are being visited */
    uint16_t *recent_arrays;     /* by a hash of the block; a guess, which usage_at() checks */
    struct usage *last_throttled;
    uint64_t last_fault_address;
    const uint8_t *causes;
    struct open_group *groups; /* by GPU */
    uint8_t role;              /* of the event at hand */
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
static int64_t clock_in(struct attribution_pass *pass, const struct event *event)
{
    struct paging_clock *clock = &pass->clock;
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

static struct usage *usage_at(struct attribution_pass *pass, uint64_t address)
{
    const struct arrays *arrays = pass->result->arrays;
    uint16_t *recent = &pass->recent_arrays[address / DRIVER_BLOCK * UINT64_C(0x9E3779B97F4A7C15) >>
                                            (64 - RECENT_ARRAY_BITS)];
    size_t index = *recent;
    if (index == arrays->count ||
        address - arrays->items[index].address >= (uint64_t)arrays->items[index].size) {
        index = arrays_index(arrays, address);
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

static void charge_renewal(struct attribution_pass *pass, const struct usage *usage, enum traffic_class class,
                           const struct cost *cost)
{
    struct renewals *renewals = &pass->result->renewals;
    /* Without allocation records, a fresh allocation at a used address looks like a repeat. */
    if (renewals->from_records ? usage->renewed && class == TRAFFIC_FIRST : renewals->count > 0)
        cost_add(&renewals->paging, cost);
}

static int64_t kernel_ns_before(const struct paging_clock *clock, int64_t time)
{
    return clock->kernel_ns - max64(clock->kernel_until - time, 0);
}

static void charge_unseen(struct attribution_pass *pass, struct usage *usage,
                          const struct traffic_piece *piece, struct cost *cost)
{
    struct untimed_waits *unseen = &pass->unseen;
    const struct event *event = piece->event;
    if (event->kind == EVENT_UM_DTOH || event->untimed || event->start >= pass->clock.kernel_until)
        return;
    cost->unseen_ns = max64(kernel_ns_before(&pass->clock, event->start) - unseen->claimed_ns, 0);
    unseen->claimed_ns = max64(unseen->claimed_ns, kernel_ns_before(&pass->clock, event_end(event)));
    unseen->launch_end_ns = pass->clock.kernel_ns;
    unseen->last_counted = pass->activity.cause == CAUSE_ACCESS_COUNTERS;
    unseen->last_usage = usage;
    unseen->last_crossing = (struct crossing){direction_of(event), piece->class};
}

static void close_group(struct open_group *group)
{
    for (size_t i = 1; i < group->count; i++) {
        int64_t ns = group->ns / (int64_t)group->count;
        int64_t unseen_ns = group->unseen_ns / (int64_t)group->count;
        usage_add_time(group->served[0].usage, group->served[0].crossing, -ns, -unseen_ns);
        usage_add_time(group->served[i].usage, group->served[i].crossing, ns, unseen_ns);
    }
    for (size_t i = 0; i < group->count; i++)
        if (group->served[i].crossing.class == TRAFFIC_FIRST)
            group->served[i].usage->group_ns += group->duration / (int64_t)group->count;
    group->count = 0;
}

static void join_group(struct open_group *group, struct usage *usage, const struct traffic_piece *piece)
{
    if (!group->count || piece->event->start >= group->end || group->count == MOST_ARRAYS_IN_A_GROUP)
        return;
    for (size_t i = 0; i < group->count; i++)
        if (group->served[i].usage == usage)
            return;
    usage->groups_joined++;
    group->served[group->count++] = (struct served_array){usage, {TO_GPU, piece->class}};
}

__attribute__((flatten)) static void visit_piece(void *context, const struct traffic_piece *whole)
{
    struct attribution_pass *pass = context;
    struct traffic_piece piece = *whole;
    for (int64_t left = whole->size; left > 0; left -= piece.size, piece.address += (uint64_t)piece.size) {
        struct usage *usage = usage_at(pass, piece.address);
        piece.size = usage->array ? min64(left, (int64_t)(array_end(usage->array) - piece.address)) : left;
        struct cost cost = cost_of(piece.event, piece.address, piece.size,
                                   share_of(pass->ns_left, piece.size, pass->bytes_left));
        cost.records = pass->bytes_left == piece.event->bytes || piece.address != whole->address;
        pass->ns_left -= cost.ns;
        pass->bytes_left -= piece.size;
        if (pass->activity.cause == CAUSE_ACCESS_COUNTERS ||
            (pass->unseen.possible && pass->activity.on_demand))
            charge_unseen(pass, usage, &piece, &cost);
        uint8_t role = usage_migrate(usage, &piece, &cost, &pass->activity);
        pass->role = pass->role ? pass->role : role;
        if (piece.event->kind == EVENT_UM_HTOD && pass->activity.on_demand)
            join_group(&pass->groups[piece.event->device], usage, &piece);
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
static bool moved_on_demand(const struct attribution_pass *pass, const struct event *event)
{
    if (event->kind != EVENT_UM_DTOH && !pass->pages_on_demand)
        return false;
    if (pass->activity.cause != CAUSE_UNKNOWN)
        return pass->activity.cause == CAUSE_FAULT || pass->activity.cause == CAUSE_PREFETCH;
    bool faulted =
        event->start < pass->clock.fault_until ||
        (pass->last_fault_address && pass->last_fault_address - event->address < (uint64_t)event->bytes);
    if (faulted && event->kind != EVENT_UM_DTOH && pass->activity.working)
        return true;
    return event->bytes < DRIVER_BLOCK &&
           (event->kind == EVENT_UM_DTOH || pass->activity.working || !pass->sees_kernels);
}

/*
 * Without addresses: once the CPU has taken pages after several launches, uploads that those can account for
 * are taken for repeats, and so are the returns that follow. No single prefetch would remove either.
 */
static enum traffic_class infer_class(const struct attribution_pass *pass, const struct event *event)
{
    const int64_t several = 3;
    const struct usage *usage = &pass->result->usages[pass->result->arrays->count];
    if (!pass->activity.on_demand || usage->rounds_returned.count < several || event->kind == EVENT_UM_DTOD ||
        run_evicted(pass->result->eviction))
        return TRAFFIC_FIRST;
    int64_t up_again = usage->costs[TO_GPU][TRAFFIC_REPEAT].bytes;
    int64_t down_again = usage->costs[TO_CPU][TRAFFIC_REPEAT].bytes;
    int64_t room = event->kind == EVENT_UM_DTOH ? up_again - down_again
                                                : usage->paged[TO_CPU].bytes + down_again - up_again;
    return event->bytes > 0 && event->bytes <= room ? TRAFFIC_REPEAT : TRAFFIC_FIRST;
}

static void see_migration(struct attribution_pass *pass, const struct event *event)
{
    pass->ns_left = clock_in(pass, event);
    pass->bytes_left = event->bytes;
    pass->activity.in_kernel = kernels_charge(pass->kernels, event, pass->ns_left);
    pass->activity.working = event->start < pass->clock.work_until;
    pass->activity.cause = cause_of_migration(pass->result->run, pass->causes, event);
    pass->activity.on_demand = moved_on_demand(pass, event);
    if (!pass->result->traffic.classified) {
        unsigned to = event->kind == EVENT_UM_DTOD ? event->peer : event->device;
        visit_piece(pass,
                    &(struct traffic_piece){
                        .event = event, .size = event->bytes, .to = to, .class = infer_class(pass, event)});
    }
}

static void see_fault_group(struct attribution_pass *pass, const struct event *event)
{
    struct paging_clock *clock = &pass->clock;
    int64_t unpaged_ns =
        min64(event->start, clock->work_until) - max64(clock->stalled_until, clock->work_since);
    struct cost cost = cost_of(event, event->address, 0, clock_in(pass, event));
    cost.unseen_ns = event->untimed ? 0 : min64(max64(unpaged_ns, 0), FAULT_DELAY);
    extend(&clock->fault_until, event);
    pass->last_fault_address = event->address;
    kernels_charge(pass->kernels, event, cost.ns);
    struct usage *usage = usage_at(pass, event->address);
    struct crossing serving = traffic_serving(pass->replay, event);
    pass->role = usage_gpu_fault(usage, event, serving, &cost, &pass->activity);
    charge_renewal(pass, usage, serving.class, &cost);

    struct open_group *group = &pass->groups[event->device];
    close_group(group);
    group->end = event_end(event);
    group->duration = event->duration;
    group->ns = cost.ns;
    group->unseen_ns = cost.unseen_ns;
    group->served[group->count++] = (struct served_array){usage, serving};
}

static void see_work(struct attribution_pass *pass, const struct event *event)
{
    struct paging_clock *clock = &pass->clock;
    if (event->kind == EVENT_GPU_FAULT)
        see_fault_group(pass, event);
    else
        clock_in(pass, event);
    pass->role |= event_is(event, KINDS_GPU_ACTIVITY) ? ROLE_WORK : 0;
    struct span *pageable = &pass->result->pageable_time;
    if ((event->source_memory == MEMORY_PAGEABLE || event->target_memory == MEMORY_PAGEABLE) &&
        !event->untimed)
        *pageable = (struct span){pageable->end ? pageable->start : event->start, event_end(event)};
    pass->activity.work_count += event_is(event, KINDS_GPU_WORK);
    if (event_is(event, KINDS_GPU_WORK) && !event->untimed) {
        clock->work_since = event->start >= clock->work_until ? event->start : clock->work_since;
        extend(&clock->work_until, event);
    }
    if (event->kind == EVENT_KERNEL && !event->untimed) {
        clock->kernel_ns += extend(&clock->kernel_until, event);
        if (!pass->activity.launches++)
            pass->result->first_launch_at = event->start;
        kernels_launch(pass->kernels, event);
        renewals_step(&pass->result->renewals, event);
    }
}

static void see_thrash_control(struct attribution_pass *pass, const struct event *event)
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
        pass->role = event->device == DEVICE_CPU ? 0 : ROLE_REPEAT;
        cost_add(&usage->throttled, &cost);
    } else if (event->device == DEVICE_CPU) {
        cost_add(&usage->mapped_by_cpu, &cost);
    } else {
        /* Less the kernel time so far; the whole is added at the end. */
        if (!usage->mapped.records) {
            cost.unseen_ns = -kernel_ns_before(&pass->clock, event->start);
            usage->launches_before_mapping = pass->activity.launches;
        }
        cost_add(&usage->mapped, &cost);
        usage->mappings[event->cause <= MAP_EVICTION ? event->cause : MAP_UNKNOWN]++;
    }
}

static void see_allocation(struct attribution_pass *pass, const struct event *event)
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

static void see(struct attribution_pass *pass, const struct event *event)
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

/* A first touch on the GPU moves nothing, so without fault records it shows only as a slower launch. */
static int64_t unexplained_launch_ns(const struct attribution *result)
{
    const struct run *run = result->run;
    int64_t *fastest = memory_zeroed(run->names.count + 1, sizeof *fastest);
    int64_t ns = 0;
    for (const struct total *row = run->totals.rows; row < run->totals.rows + run->totals.count; row++) {
        if (row->kind != EVENT_KERNEL || !known(row->tally.min_ns))
            continue;
        fastest[row->name] = row->tally.min_ns;
        ns += row->tally.ns - row->tally.count * row->tally.min_ns;
    }
    for (size_t i = 0; i < result->kernels.count; i++) {
        const struct kernel_traffic *row = &result->kernels.rows[i];
        ns -= row->paged_kernel_ns - (row->first.paging_count + row->later.paging_count) * fastest[row->name];
    }
    free(fastest);
    return max64(ns, 0);
}

static void finish(struct attribution_pass *pass)
{
    struct attribution *result = pass->result;
    const struct run *run = result->run;
    bool sees_the_end = !run_is_part(run) && !notes_loss(&run->notes);
    for (size_t i = 0; i <= result->arrays->count; i++) {
        struct usage *usage = &result->usages[i];
        if (sees_the_end)
            usage_close(usage, &pass->activity);
        if (usage->mapped.records)
            usage->mapped.unseen_ns += pass->clock.kernel_ns;
    }
    for (size_t gpu = 0; gpu <= run->device_count; gpu++)
        close_group(&pass->groups[gpu]);
    const struct untimed_waits *unseen = &pass->unseen;
    if (unseen->last_counted)
        unseen->last_usage->counted.unseen_ns += unseen->launch_end_ns - unseen->claimed_ns;
    else if (unseen->last_usage)
        usage_add_time(unseen->last_usage, unseen->last_crossing, 0,
                       unseen->launch_end_ns - unseen->claimed_ns);
    renewals_advance(&result->renewals, INT64_MAX, pass->clock.busy_until);
    if (run->window.range)
        result->active_ns = window_ns(&run->window);
    result->kernels = kernels_end(pass->kernels);
    if (unseen->possible && unseen->last_usage && unseen->last_crossing.class == TRAFFIC_FIRST) {
        result->first_touch_ns = unexplained_launch_ns(result);
        /* The launches up to the last that paged are counted whole already. */
        usage_add_time(unseen->last_usage, unseen->last_crossing, 0,
                       min64(result->first_touch_ns, pass->clock.kernel_ns - unseen->launch_end_ns));
    }
    usages_share_lock_step(result->usages, result->arrays->count);
}

__attribute__((flatten)) void attribute_events(struct attribution *result, const uint8_t *causes,
                                               struct traffic_replay *replay)
{
    const struct run *run = result->run;
    struct attribution_pass pass = {.result = result,
                                    .replay = replay,
                                    .recent_arrays = memory_zeroed(1 << RECENT_ARRAY_BITS, sizeof(uint16_t)),
                                    .kernels = kernels_begin(run),
                                    .clock = {NEVER, NEVER, NEVER, NEVER, NEVER, NEVER, NEVER, NEVER, 0},
                                    .unseen.possible = !known(result->tallies[EVENT_GPU_FAULT].ns),
                                    .causes = causes,
                                    .groups = memory_zeroed(DEVICE_CPU + 1, sizeof(struct open_group)),
                                    .activity.several_gpus = run->device_count > 1,
                                    .sees_kernels = attribution_knows(result, EVENT_KERNEL),
                                    .pages_on_demand = result->platform->demand_paging != ABILITY_NO};
    traffic_watch(replay,
                  (struct traffic_visitor){.piece = visit_piece, .history = visit_history, .context = &pass});
    result->renewals = renewals_begin(run);
    for (size_t i = 0; i < run->event_count + run->untimed_count; i++) {
        pass.role = 0;
        see(&pass, event_streamed(&run->events[i]));
        if (result->roles)
            result->roles[i] = pass.role;
    }
    finish(&pass);
    result->traffic = traffic_end(replay);
    free(pass.groups);
    free(pass.recent_arrays);
}
