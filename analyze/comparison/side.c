#include "analyze/comparison/side.h"

#include "analyze/gpus.h"
#include "analyze/top_totals.h"
#include "trace/host.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct repeat {
    const struct run_row **ranks; /* in the side's runs */
    size_t count;
    const struct analysis *slowest;
    struct time_estimate timing; /* of that rank */
    int64_t warm_up_ns;
};

bool run_uses_managed_memory(const struct run *run)
{
    return run_shows(run, KINDS_UM) || run_shows_managed_memory(run);
}

struct time_estimate method_apply(const struct method *method, const struct analysis *analysis)
{
    struct timing timing;
    bool traced = analysis_timing(analysis, method->gap_cap, &timing);
    if (traced && method->basis != BASIS_SUMMARY)
        return (struct time_estimate){timing.time, timing.time.total, timing.time.total,
                                      .gpus = gpus_showing(analysis->run, KIND(EVENT_KERNEL))};
    if (analysis->estimate && analysis->gap_cap == method->gap_cap)
        return *analysis->estimate;
    return time_estimate(analysis->run, method->gap_cap, traced && timing.time.total ? &timing.time : NULL);
}

/* Profilers say nothing of Unified Memory when a program has none. */
static bool has_only_copies(const struct run *run)
{
    return !run_uses_managed_memory(run) &&
           (run_shows(run, KINDS_HOST_COPY) || host_is(run, HOST_CONFIDENTIAL));
}

struct tally side_tally(const struct side *side, unsigned kinds)
{
    struct tally sum = {0, 0, UNKNOWN, {0}, UNKNOWN, UNKNOWN, UNKNOWN};
    for (size_t rank = 0; rank < side->rank_count; rank++) {
        const struct run *run = side->ranks[rank]->run;
        struct tally tally = routed_tally(run, has_only_copies(run) ? kinds & ~KINDS_UM : kinds);
        sum.count = sum_over_runs(sum.count, tally.count);
        sum.ns = sum_over_runs(sum.ns, tally.ns);
        sum.bytes = sum_over_runs(sum.bytes, tally.bytes);
    }
    return sum;
}

static void stand_for_side(struct side *side, const struct run_row **ranks, size_t count,
                           const struct analysis *slowest)
{
    side->ranks = ranks;
    side->rank_count = count;
    side->analysis = slowest;
    side->run = slowest->run;
    memset(side->measures, 0, sizeof side->measures);
    for (size_t rank = 0; rank < side->rank_count; rank++)
        for (size_t i = 0; i < MEASURES_IN_TOTALS; i++)
            side->measures[i] = sum_over_runs(side->measures[i], measure_of_run(ranks[rank]->run, i));
    for (int route = 0; route < ROUTE_COUNT; route++)
        side->bytes[route] =
            side_tally(side, KIND(EVENT_COPY_HTOD + route) | KIND(EVENT_UM_HTOD + route)).bytes;
    side->kernel_ns = side_tally(side, KIND(EVENT_KERNEL)).ns;
}

struct side side_begin(const struct row_set *set)
{
    struct side side = {.runs = row_set_by_job(set),
                        .run_count = set->count,
                        .times = SAMPLE_NONE,
                        .sample = SAMPLE_NONE,
                        .warm_up_ns = UNKNOWN};
    for (size_t first = 0; first < set->count; first += ranks_in_job(side.runs + first, set->count - first))
        side.repeat_count++;
    stand_for_side(&side, side.runs, ranks_in_job(side.runs, set->count), side.runs[0]->analysis);
    return side;
}

static struct repeat measure_repeat(const struct run_row **rows, size_t left, const struct method *method,
                                    struct bounded *time)
{
    struct repeat repeat = {.ranks = rows, .count = ranks_in_job(rows, left), .slowest = rows[0]->analysis};
    for (size_t i = 0; i < repeat.count; i++) {
        struct time_estimate timing = method_apply(method, rows[i]->analysis);
        if (!i || timing.time.total > repeat.timing.time.total) {
            repeat.slowest = rows[i]->analysis;
            repeat.timing = timing;
        }
        *time = (struct bounded){(double)repeat.timing.time.total, fmax(time->low, (double)timing.low),
                                 fmax(time->high, (double)timing.high)};
    }
    const struct digest *digest = repeat.slowest->digest;
    repeat.warm_up_ns = digest && method->basis != BASIS_SUMMARY ? digest->timing.warm_up_ns : UNKNOWN;
    return repeat;
}

static int by_total(const void *a, const void *b)
{
    const struct repeat *left = a;
    const struct repeat *right = b;
    int order = COMPARE(left->timing.time.total, right->timing.time.total);
    return order ? order : COMPARE(left->ranks, right->ranks);
}

static int64_t mean(int64_t a, int64_t b)
{
    return known(a) && known(b) ? a + (b - a) / 2 : UNKNOWN;
}

/* The finest pieces are averaged and then summed again, so that rounding cannot stop them adding up. */
static struct active_time mean_time(const struct active_time *a, const struct active_time *b)
{
    struct active_time time = {.clipped = mean(a->clipped, b->clipped)};
    for (int part = 0; part < PART_COUNT; part++)
        time.parts[part] = mean(a->parts[part], b->parts[part]);
    for (int route = 0; route < ROUTE_COUNT; route++) {
        time.migration[route] = mean(a->migration[route], b->migration[route]);
        time.copy[route] = mean(a->copy[route], b->copy[route]);
    }
    active_time_add_up(&time);
    for (int i = 0; i < GAP_CAP_COUNT; i++)
        time.at_cap[i] = mean(a->at_cap[i], b->at_cap[i]);
    return time;
}

static bool time_recorded(const struct run *run, unsigned kinds)
{
    return known(run_tally(run, kinds).ns);
}

static void find_recorded_parts(struct side *side)
{
    const struct run *run = side->run;
    bool plain = has_only_copies(run);
    bool cannot_fault = gpu_of_run(run).demand_paging == ABILITY_NO;
    side->part_recorded[PART_MIGRATION] = plain || time_recorded(run, KINDS_HOST_MIGRATION);
    side->part_recorded[PART_GPU_FAULT] = plain || cannot_fault || time_recorded(run, KIND(EVENT_GPU_FAULT));
    side->part_recorded[PART_KERNEL] = time_recorded(run, KIND(EVENT_KERNEL));
    side->part_recorded[PART_COPY] = time_recorded(run, KINDS_HOST_COPY);
    side->part_recorded[PART_GAP] = true;
    for (int part = 0; part < PART_COUNT; part++)
        side->part_recorded[part] |= side->time.parts[part] > 0;
}

void side_measure(struct side *side, const struct method *method)
{
    struct repeat *repeats = memory_zeroed(side->repeat_count, sizeof *repeats);
    struct bounded *times = memory_zeroed(side->repeat_count, sizeof *times);
    for (size_t i = 0, first = 0; i < side->repeat_count; first += repeats[i++].count)
        repeats[i] = measure_repeat(side->runs + first, side->run_count - first, method, &times[i]);
    qsort(repeats, side->repeat_count, sizeof *repeats, by_total);

    const struct repeat *lower = &repeats[(side->repeat_count - 1) / 2];
    const struct repeat *upper = &repeats[side->repeat_count / 2];
    stand_for_side(side, lower->ranks, lower->count, lower->slowest);
    side->time = mean_time(&lower->timing.time, &upper->timing.time);
    side->warm_up_ns = mean(lower->warm_up_ns, upper->warm_up_ns);
    side->gpus = lower->timing.gpus;
    side->gpus_inferred = lower->timing.gpus_inferred;
    side->may_be_serial = lower->timing.may_be_serial;
    find_recorded_parts(side);

    /* The parts were rounded one by one, and the value must be their sum. */
    double total = (double)side->time.total;
    side->times = sample_of_jobs(times, side->repeat_count, method->basis == BASIS_SUMMARY);
    side->times.value = total;
    if (method->basis == BASIS_SUMMARY)
        side->times.bounds = (struct interval){fmin(floor(side->times.bounds.low), total),
                                               fmax(floor(side->times.bounds.high), total)};
    side->sample = side->times;
    free(times);
    free(repeats);
}

void side_free(struct side *side)
{
    if (side->sample.repeats != side->times.repeats)
        sample_free(&side->sample);
    sample_free(&side->times);
    free(side->variant);
    free(side->runs);
}
