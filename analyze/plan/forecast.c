#include "analyze/plan/forecast.h"

#include "analyze/active_time.h"
#include "trace/host.h"

#include <math.h>
#include <stdlib.h>

/* The link idles while the driver readies a call's transfer, and each further block of it. */
#define CALL_GAP (20.0 * MICROSECOND)
#define BLOCK_GAP (50.0 * MICROSECOND)
/* A GPU's first fault also sets up its page tables. */
#define FIRST_FAULT MILLISECOND
/* How far a bulk transfer's rate may be from that of the largest migrations. */
#define RATE_SPREAD 1.25
/* A copy from pageable memory takes up to this many times as long again. */
#define STAGING_PENALTY 2
/* GPUs at work at once, on average, below which they do not overlap. */
#define TAKING_TURNS 1.05
/* Of a stall, the part that hides work even in a launch that does little but wait. */
#define LEAST_HIDDEN_SHARE 0.1

struct gain {
    double least, likely, most;
};

/* Kernels, copies and memsets that overlap on one GPU, and what held them up. */
struct work_burst {
    double ns, kernel_ns; /* its length, and its kernels' sum */
    double stalled_ns;    /* under faults and uploads that go */
    double likely_ns;     /* more that probably went on those, where faults are not timed */
    double possible_ns;   /* and all that may have */
};

struct gpu_clock {
    bool begun;
    int64_t now;
    int64_t work_until, kept_until, stalled_until, returning_until;
    int64_t free_ns; /* of work, since the last stall */
    int64_t first_fault_ns;
    bool has_faulted, still_faults;
    struct work_burst burst;
    int64_t active_ns;
    int64_t emptied_ns; /* of that, with nothing in it but paging that goes */
    struct gain active, kernel;
};

struct forecast {
    const struct attribution *attribution;
    bool faults_timed;
    struct gain active, kernel;
    bool only_bounds;  /* totals leave open how much of the paging a prefetch removes */
    double settled_ns; /* of an estimate's upper bound: waits that go, however long they were */
    int64_t removed_bytes;
    double removed_copy_ns[2];
};

static void gain_add(struct gain *sum, struct gain part, double factor)
{
    sum->least += part.least * factor;
    sum->likely += part.likely * factor;
    sum->most += part.most * factor;
}

/* Warps that have their pages go on during a stall: the more of a burst runs freely, the more can. */
static struct gain burst_gain(const struct work_burst *burst)
{
    double hidden_share = fmin(1 - burst->stalled_ns / burst->ns + LEAST_HIDDEN_SHARE, 1);
    return (struct gain){burst->stalled_ns * (1 - hidden_share), burst->stalled_ns + burst->likely_ns,
                         fmin(burst->stalled_ns + burst->possible_ns, burst->ns)};
}

static void end_burst(struct gpu_clock *gpu)
{
    if (gpu->burst.stalled_ns > 0) {
        gpu->burst.possible_ns += (double)min64(gpu->free_ns, FAULT_DELAY);
        gain_add(&gpu->active, burst_gain(&gpu->burst), 1);
        gain_add(&gpu->kernel, burst_gain(&gpu->burst), gpu->burst.kernel_ns / gpu->burst.ns);
    }
    gpu->burst = (struct work_burst){0};
    gpu->free_ns = 0;
}

static int64_t between(int64_t from, int64_t to)
{
    return max64(to - from, 0);
}

/* Everything seen so far began by `now`, so each kind of activity runs unbroken to its `until`. */
static int64_t advance(struct gpu_clock *gpu, int64_t to)
{
    int64_t worked = min64(gpu->work_until, to);
    int64_t unpaged = max64(gpu->now, gpu->kept_until);
    gpu->burst.ns += (double)between(gpu->now, worked);
    gpu->burst.stalled_ns += (double)between(unpaged, min64(worked, gpu->stalled_until));
    gpu->free_ns += between(max64(unpaged, gpu->stalled_until), worked);
    int64_t busy = to;
    if (worked < to) {
        int64_t removed = min64(max64(gpu->stalled_until, gpu->returning_until), to);
        busy = max64(gpu->now, min64(max64(max64(worked, removed), gpu->kept_until), to));
        gpu->emptied_ns += between(max64(unpaged, worked), removed);
    }
    gpu->active_ns += busy - gpu->now;
    gpu->now = to;
    return to - busy;
}

static void see_stall(const struct forecast *forecast, struct gpu_clock *gpu, const struct event *event)
{
    if (forecast->faults_timed) {
        gpu->burst.possible_ns += (double)min64(gpu->free_ns, FAULT_DELAY);
    } else {
        gpu->burst.likely_ns += (double)min64(gpu->free_ns, gpu->has_faulted ? SERVICE_GAP : FIRST_FAULT);
        gpu->has_faulted = true;
        gpu->burst.possible_ns = INFINITY;
    }
    gpu->free_ns = 0;
    gpu->stalled_until = max64(gpu->stalled_until, event_end(event));
}

static void see(struct forecast *forecast, struct gpu_clock *gpu, const struct event *event, bool removed)
{
    if (!gpu->begun)
        *gpu = (struct gpu_clock){true,         event->start, event->start,
                                  event->start, event->start, .returning_until = event->start};
    int64_t gap = min64(advance(gpu, event->start), forecast->attribution->gap_cap);
    gpu->active_ns += gap;
    if (event->kind == EVENT_GPU_FAULT) {
        gpu->first_fault_ns += removed && !gpu->has_faulted ? event->duration : 0;
        gpu->has_faulted = true;
        gpu->still_faults |= !removed;
    }
    if (event_is(event, KINDS_GPU_ACTIVITY)) {
        if (event->start >= gpu->work_until)
            end_burst(gpu);
        gpu->work_until = max64(gpu->work_until, event_end(event));
        gpu->burst.kernel_ns += event->kind == EVENT_KERNEL ? (double)event->duration : 0;
    } else if (!removed) {
        gpu->kept_until = max64(gpu->kept_until, event_end(event));
    } else {
        gpu->emptied_ns += gap;
        if (event->kind == EVENT_UM_DTOH)
            gpu->returning_until = max64(gpu->returning_until, event_end(event));
        else
            see_stall(forecast, gpu, event);
        if (event_is(event, KINDS_MIGRATION)) {
            forecast->removed_bytes += max64(event->bytes, 0);
            forecast->removed_copy_ns[event->kind == EVENT_UM_DTOH] += (double)event->duration;
        }
    }
}

/* A GPU's first fault is the slowest, and while any fault remains another takes its place. */
static void end_clock(struct gpu_clock *gpu)
{
    advance(gpu, 2 * TIME_LIMIT);
    end_burst(gpu);
    gain_add(&gpu->active, (struct gain){1, 1, 1}, (double)gpu->emptied_ns);
    double stays = gpu->still_faults ? (double)gpu->first_fault_ns : 0;
    struct gain *gains[] = {&gpu->active, &gpu->kernel};
    for (size_t i = 0; i < COUNT_OF(gains); i++) {
        gains[i]->least = fmax(gains[i]->least - stays, 0);
        gains[i]->likely = fmax(gains[i]->likely - stays, 0);
    }
}

/*
 * Returns how many GPUs work at once, on average. If they all do, the run gains only what the slowest gains;
 * if they take turns, the sum.
 */
static double join_clocks(struct forecast *forecast, struct gpu_clock *gpus, size_t count)
{
    double active_ns = (double)forecast->attribution->active_ns;
    double sum_ns = 0;
    double least = INFINITY;
    for (struct gpu_clock *gpu = gpus; gpu < gpus + count; gpu++) {
        if (!gpu->begun)
            continue;
        end_clock(gpu);
        gain_add(&forecast->active, gpu->active, 1);
        gain_add(&forecast->kernel, gpu->kernel, 1);
        sum_ns += (double)gpu->active_ns;
        least = fmin(least, gpu->active.least);
    }
    double at_once = fmax(sum_ns / active_ns, 1);
    forecast->active.least = at_once > TAKING_TURNS ? least : forecast->active.least / at_once;
    forecast->active.likely /= at_once;
    return at_once;
}

__attribute__((flatten)) static double replay_events(struct forecast *forecast, const uint8_t *removed)
{
    const struct attribution *attribution = forecast->attribution;
    const struct run *run = attribution->run;
    const struct arrays *arrays = attribution->arrays;
    unsigned mask = run->device_count > 1 ? gpu_lane_mask(run) : 0;
    size_t count = mask ? DEVICE_CPU + 1 : 1;
    struct gpu_clock *gpus = memory_zeroed(count, sizeof *gpus);
    /* The roles that go for some arrays and stay for others, which alone need a search. */
    uint8_t varying = 0;
    for (size_t i = 0; i < arrays->count; i++)
        varying |= removed[i] ^ removed[0];
    for (size_t i = 0; i < run->event_count; i++) {
        const struct event *event = event_streamed(&run->events[i]);
        uint8_t role = attribution->roles[i];
        bool goes =
            role & removed[(role & varying) || !event->address ? arrays_index(arrays, event->address) : 0];
        if (goes || event_is(event, KINDS_ACTIVE))
            see(forecast, &gpus[event->device & mask], event, goes);
    }
    forecast->active.most = forecast->kernel.most =
        forecast->removed_bytes ? (double)attribution->first_touch_ns : 0;
    double at_once = join_clocks(forecast, gpus, count);
    free(gpus);
    return at_once;
}

/*
 * Each mapping may have taken a fault group. More groups than migrations show that some moved nothing, and
 * under advice any number of them may be writes to read-mostly pages.
 */
static double share_left_by_prefetch(const struct attribution *attribution)
{
    const struct usage *usage = attribution->usages;
    int64_t groups = usage_fault_groups(usage);
    if (groups > usage_in_direction(usage, TO_GPU).records && run_calls(attribution->run, "MemAdvise"))
        return 1;
    return fmin((double)usage->mapped.records / (double)max64(groups, 1), 1);
}

/* Totals make one burst of all the work. Pages that came back may go up again, which one prefetch leaves. */
static double replay_totals(struct forecast *forecast, uint8_t removed)
{
    const struct attribution *attribution = forecast->attribution;
    const struct usage *usage = attribution->usages;
    const struct tally *tallies = attribution->tallies;
    const struct cost *up = &usage->paged[TO_GPU];
    const struct cost *down = &usage->paged[TO_CPU];
    double kernel_ns = (double)max64(tallies[EVENT_KERNEL].ns, 0);
    double stalled_ns = (double)up->ns;
    double returned_share =
        tallies[EVENT_KERNEL].count == 1 ? 0 : fmin(known_ratio(down->bytes, up->bytes), 1);
    forecast->removed_bytes += removed & ROLE_FIRST_IN ? up->bytes : 0;
    if ((removed & ROLE_FIRST_IN) && stalled_ns > 0) {
        double work_ns = stalled_ns > kernel_ns ? (double)attribution_work_ns(attribution) : kernel_ns;
        struct work_burst all = {fmax(work_ns, stalled_ns), kernel_ns, stalled_ns, 0, (double)up->unseen_ns};
        double first_share = up->bytes ? 1 - returned_share : 1;
        double left_share = share_left_by_prefetch(attribution);
        forecast->active = burst_gain(&all);
        forecast->active.least *= first_share * (1 - left_share);
        forecast->active.likely =
            fmin(forecast->active.likely,
                 fmax(stalled_ns * first_share, (double)attribution_first_work_ns(attribution)));
        forecast->only_bounds = !forecast->faults_timed || 2 * left_share > 1;
        gain_add(&forecast->kernel, forecast->active, kernel_ns / all.ns);
        forecast->removed_copy_ns[TO_GPU] =
            (double)share_of(max64(tallies[EVENT_UM_HTOD].ns, 0), up->bytes, tallies[EVENT_UM_HTOD].bytes);
    }
    if (removed & ROLE_FIRST_OUT) {
        /* A fault leaves about two records. */
        double gaps_ns =
            fmin((double)down->records / 2 * (double)attribution->gap_cap, (double)down->unseen_ns);
        gain_add(&forecast->active,
                 (struct gain){(double)down->ns * (1 - returned_share), (double)down->ns + gaps_ns,
                               (double)(down->ns + down->unseen_ns)},
                 1);
        forecast->removed_bytes += down->bytes;
        forecast->settled_ns = (double)down->unseen_ns * (1 - returned_share);
        forecast->removed_copy_ns[TO_CPU] = (double)down->ns;
    }
    double gpus = (double)attribution->estimate.gpus;
    forecast->active.least /= gpus;
    forecast->active.likely /= gpus;
    return gpus;
}

/* What the added copies take, as a loss: its `least` is the longest. */
static struct gain copying_loss(const struct forecast *forecast, const struct bulk_copies *copies,
                                enum direction direction, double at_once)
{
    const struct host_link *link = &forecast->attribution->platform->link;
    double cap = (double)forecast->attribution->gap_cap;
    double rate = direction == TO_GPU ? link->to_gpu_rate : link->to_cpu_rate;
    double calls = (double)copies->calls;
    /* With no rate measured the records were small, and in bulk they take no longer, if the link allows. */
    double as_now = forecast->removed_copy_ns[direction];
    double likely =
        isnan(rate) ? fmax(as_now, (double)copies->bytes / link->ceiling) : (double)copies->bytes / rate;
    double longest = isnan(rate) ? fmax(as_now, (double)copies->most_bytes / link->ceiling)
                                 : (double)copies->most_bytes / rate;
    double shortest = isnan(rate) || link->from_totals ? fmax((double)copies->bytes / link->ceiling, 0)
                                                       : likely / RATE_SPREAD;
    double latency = calls * (double)max64(link->latency_ns, 0);
    double idle = calls * fmin(cap, CALL_GAP) +
                  fmax((double)copies->bytes / DRIVER_BLOCK - calls, 0) * fmin(cap, BLOCK_GAP);
    double gaps = calls + (double)copies->most_bytes / DRIVER_BLOCK;
    return (struct gain){-(longest * (link->from_totals ? 1 : RATE_SPREAD) + latency + gaps * cap),
                         -(likely + latency + idle) / at_once, -fmin(shortest, likely) / at_once};
}

static int64_t less_by(int64_t ns, double gain)
{
    return known(ns) ? llround(fmin(fmax((double)ns - gain, 0), (double)TIME_LIMIT)) : UNKNOWN;
}

void plan_forecast(struct change_plan *plan, const struct attribution *attribution,
                   const struct plan_effect *effect)
{
    const struct tally *tallies = attribution->tallies;
    struct forecast forecast = {attribution, .faults_timed = known(tallies[EVENT_GPU_FAULT].ns)};
    double at_once = attribution->from_totals ? replay_totals(&forecast, effect->removed[0])
                                              : replay_events(&forecast, effect->removed);
    struct gain loss = {.least = -STAGING_PENALTY * (double)effect->staged_ns};
    plan->bytes = known_difference(known_sum(tallies[EVENT_UM_HTOD].bytes, tallies[EVENT_UM_DTOH].bytes),
                                   forecast.removed_bytes - max64(tallies[EVENT_UM_DTOD].bytes, 0));
    for (int direction = TO_GPU; direction <= TO_CPU; direction++) {
        gain_add(&loss, copying_loss(&forecast, &effect->added[direction], direction, at_once), 1);
        plan->bytes = known_sum(plan->bytes, effect->added[direction].bytes);
    }
    int64_t now = attribution->active_ns;
    if (!known(now) || !known(attribution->paging_ns) || tallies[EVENT_KERNEL].ns <= 0)
        return;
    /* No more can go than there is, and the copies remain. */
    struct gain gain = {fmin(forecast.active.least, (double)now), fmin(forecast.active.likely, (double)now),
                        fmin(forecast.active.most, (double)now)};
    gain_add(&gain, loss, 1);
    if (plan->count && known(effect->most_saving_ns))
        gain.most = fmax(fmin(gain.most, (double)effect->most_saving_ns), gain.likely);
    plan->saving_bounds_ns[0] = now - less_by(now, gain.least);
    plan->saving_bounds_ns[1] = now - less_by(now, gain.most);
    bool estimated = attribution->from_totals;
    plan->active_bounds_ns[0] =
        max64(less_by(estimated ? attribution->estimate.low : now, gain.most), less_by(0, loss.most));
    plan->active_bounds_ns[1] =
        max64(less_by(estimated ? attribution->estimate.high : now, gain.least + forecast.settled_ns),
              less_by(now, gain.likely));
    plan->kernel_bounds_ns[0] = less_by(tallies[EVENT_KERNEL].ns, forecast.kernel.most);
    plan->kernel_bounds_ns[1] = less_by(tallies[EVENT_KERNEL].ns, forecast.kernel.least);
    if (forecast.only_bounds || (estimated && plan->count && run_shows(attribution->run, KIND(EVENT_THRASH))))
        return;
    plan->kernel_ns = less_by(tallies[EVENT_KERNEL].ns, forecast.kernel.likely);
    plan->active_ns = less_by(now, gain.likely);
    plan->saving_ns = now - plan->active_ns;
}
