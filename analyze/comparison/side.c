#include "analyze/comparison/side.h"

#include "analyze/gpus.h"
#include "analyze/measures.h"
#include "analyze/statistics.h"
#include "trace/host.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define KINDS_HOST_COPY (KIND(EVENT_COPY_HTOD) | KIND(EVENT_COPY_DTOH))
#define KINDS_HOST_MIGRATION (KIND(EVENT_UM_HTOD) | KIND(EVENT_UM_DTOH))

struct repeat {
    size_t first, count; /* in the side's runs */
    const struct analysis *slowest;
    struct time_estimate timing; /* of the slowest rank, with bounds that allow for the others */
    int64_t warm_up_ns;
};

bool run_uses_managed_memory(const struct run *run)
{
    return run_shows(run, KINDS_UM) || run_shows_managed_memory(run);
}

static size_t gpus_with_kernels(const struct run *run)
{
    bool seen[DEVICE_CPU + 1] = {[DEVICE_NONE] = true};
    size_t count = 0;
    for (size_t i = 0; i < run->totals.count; i++) {
        const struct total *row = &run->totals.rows[i];
        if (row->kind == EVENT_KERNEL && !seen[row->device]) {
            seen[row->device] = true;
            count++;
        }
    }
    return count;
}

struct time_estimate method_apply(const struct method *method, const struct analysis *analysis)
{
    struct timing timing;
    bool traced = analysis_timing(analysis, method->gap_cap, &timing);
    if (traced && method->basis != BASIS_SUMMARY)
        return (struct time_estimate){timing.time, timing.time.total, timing.time.total,
                                      .gpus = gpus_with_kernels(analysis->run)};
    if (analysis->estimate && analysis->gap_cap == method->gap_cap)
        return *analysis->estimate;
    return time_estimate(analysis->run, method->gap_cap, traced && timing.time.total ? &timing.time : NULL);
}

static int by_repeat_and_rank(const void *a, const void *b)
{
    const struct run *left = (*(const struct analysis *const *)a)->run;
    const struct run *right = (*(const struct analysis *const *)b)->run;
    if (left->label.repeat != right->label.repeat)
        return left->label.repeat < right->label.repeat ? -1 : 1;
    if (left->label.rank != right->label.rank)
        return left->label.rank < right->label.rank ? -1 : 1;
    return strverscmp(left->source ? left->source : "", right->source ? right->source : "");
}

/* The runs from `first` on that are ranks of one job. */
static size_t count_ranks(const struct side *side, size_t first)
{
    const struct run_label *label = &side->runs[first]->run->label;
    size_t end = first + 1;
    while (label->rank >= 0 && end < side->run_count && side->runs[end]->run->label.repeat == label->repeat)
        end++;
    return end - first;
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

static void sum_ranks(struct side *side)
{
    memset(side->measures, 0, sizeof side->measures);
    for (size_t rank = 0; rank < side->rank_count; rank++)
        for (size_t i = 0; i < MEASURES_IN_TOTALS; i++)
            side->measures[i] = sum_over_runs(side->measures[i], measure_of_run(side->ranks[rank]->run, i));
    for (int route = 0; route < ROUTE_COUNT; route++)
        side->bytes[route] =
            side_tally(side, KIND(EVENT_COPY_HTOD + route) | KIND(EVENT_UM_HTOD + route)).bytes;
    side->kernel_ns = side_tally(side, KIND(EVENT_KERNEL)).ns;
}

struct side side_begin(const struct run_set *set)
{
    struct side side = {.variant = string_copy(set->variant),
                        .run_count = set->count,
                        .sample = {NAN, {NAN, NAN}, NULL, 0},
                        .bounds_ns = {UNKNOWN, UNKNOWN},
                        .warm_up_ns = UNKNOWN};
    side.runs =
        memcpy(memory_zeroed(set->count, sizeof *side.runs), set->runs, set->count * sizeof *side.runs);
    qsort(side.runs, side.run_count, sizeof *side.runs, by_repeat_and_rank);
    for (size_t first = 0; first < side.run_count; first += count_ranks(&side, first))
        side.repeat_count++;
    side.analysis = side.runs[0];
    side.run = side.analysis->run;
    side.ranks = side.runs;
    side.rank_count = count_ranks(&side, 0);
    sum_ranks(&side);
    return side;
}

static struct repeat measure_repeat(const struct side *side, size_t first, const struct method *method)
{
    struct repeat repeat = {.first = first, .count = count_ranks(side, first), .slowest = side->runs[first]};
    for (size_t i = first; i < first + repeat.count; i++) {
        struct time_estimate timing = method_apply(method, side->runs[i]);
        int64_t low = max64(timing.low, repeat.timing.low);
        int64_t high = max64(timing.high, repeat.timing.high);
        if (i == first || timing.time.total > repeat.timing.time.total) {
            repeat.slowest = side->runs[i];
            repeat.timing = timing;
        }
        repeat.timing.low = low;
        repeat.timing.high = high;
    }
    const struct digest *digest = repeat.slowest->digest;
    repeat.warm_up_ns = digest && method->basis != BASIS_SUMMARY ? digest->timing.warm_up_ns : UNKNOWN;
    return repeat;
}

static int by_total(const void *a, const void *b)
{
    const struct repeat *left = a;
    const struct repeat *right = b;
    if (left->timing.time.total != right->timing.time.total)
        return left->timing.time.total < right->timing.time.total ? -1 : 1;
    return left->first < right->first ? -1 : 1;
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
        if (part != PART_MIGRATION && part != PART_COPY)
            time.parts[part] = mean(a->parts[part], b->parts[part]);
    for (int route = 0; route < ROUTE_COUNT; route++) {
        time.parts[PART_MIGRATION] += time.migration[route] = mean(a->migration[route], b->migration[route]);
        time.parts[PART_COPY] += time.copy[route] = mean(a->copy[route], b->copy[route]);
    }
    for (int part = 0; part < PART_COUNT; part++)
        time.total += time.parts[part];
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

static void find_bounds(struct side *side, const struct repeat *repeats)
{
    int64_t *values = memory_zeroed(side->repeat_count, sizeof *values);
    for (int end = 0; end < 2; end++) {
        for (size_t i = 0; i < side->repeat_count; i++)
            values[i] = end ? repeats[i].timing.high : repeats[i].timing.low;
        sort_integers(values, side->repeat_count);
        side->bounds_ns[end] = median_integer(values, side->repeat_count);
    }
    free(values);
    side->bounds_ns[0] = min64(side->bounds_ns[0], side->time.total);
    side->bounds_ns[1] = max64(side->bounds_ns[1], side->time.total);
}

static void sample_time(struct side *side)
{
    side->sample = (struct sample){(double)side->time.total,
                                   {known_ratio(side->bounds_ns[0], 1), known_ratio(side->bounds_ns[1], 1)},
                                   memory_zeroed(side->repeat_count, sizeof(double)),
                                   side->repeat_count};
    for (size_t i = 0; i < side->repeat_count; i++)
        side->sample.repeats[i] = (double)side->repeat_ns[i];
}

void side_measure(struct side *side, const struct method *method)
{
    struct repeat *repeats = memory_zeroed(side->repeat_count, sizeof *repeats);
    for (size_t i = 0, first = 0; i < side->repeat_count; first += repeats[i++].count)
        repeats[i] = measure_repeat(side, first, method);
    qsort(repeats, side->repeat_count, sizeof *repeats, by_total);
    side->repeat_ns = memory_zeroed(side->repeat_count, sizeof *side->repeat_ns);
    for (size_t i = 0; i < side->repeat_count; i++)
        side->repeat_ns[i] = repeats[i].timing.time.total;

    const struct repeat *lower = &repeats[(side->repeat_count - 1) / 2];
    const struct repeat *upper = &repeats[side->repeat_count / 2];
    side->analysis = lower->slowest;
    side->run = side->analysis->run;
    side->ranks = side->runs + lower->first;
    side->rank_count = lower->count;
    side->time = mean_time(&lower->timing.time, &upper->timing.time);
    side->warm_up_ns = mean(lower->warm_up_ns, upper->warm_up_ns);
    side->gpus = lower->timing.gpus;
    side->gpus_inferred = lower->timing.gpus_inferred;
    side->may_be_serial = lower->timing.may_be_serial;
    if (method->basis == BASIS_SUMMARY)
        find_bounds(side, repeats);
    free(repeats);
    sample_time(side);
    sum_ranks(side);
    find_recorded_parts(side);
}

void side_free(struct side *side)
{
    free(side->variant);
    free(side->runs);
    free(side->repeat_ns);
    sample_free(&side->sample);
}
