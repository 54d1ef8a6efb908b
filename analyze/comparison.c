#include "analyze/comparison/steps.h"

#include <math.h>
#include <stdlib.h>

const char *basis_id(enum basis basis)
{
    static const char *const IDS[] = {NULL, "trace", "summary", "range"};
    return IDS[basis];
}

static enum obstacle missing_time(const struct run *run)
{
    struct tally kernels = run_tally(run, KIND(EVENT_KERNEL));
    /* A range has a wall time whatever happened in it. */
    if (kernels.ns > 0 || (run->window.range && window_ns(&run->window) > 0))
        return OBSTACLE_NONE;
    if (run->window.limited)
        return OBSTACLE_EMPTY_WINDOW;
    if (run->counters.count)
        return OBSTACLE_ONLY_COUNTERS;
    if (kernels.count > 0)
        return OBSTACLE_KERNELS_UNTIMED;
    if (run_shows(run, KIND(EVENT_API)) && !run_shows(run, KINDS_ALL & ~KIND(EVENT_API)))
        return OBSTACLE_ONLY_CALLS;
    return known(kernels.count) ? OBSTACLE_NO_KERNEL : OBSTACLE_KERNELS_NOT_RECORDED;
}

static enum obstacle find_obstacle(const struct analysis *analysis, const struct run *first, int64_t gap_cap)
{
    if (!windows_alike(&analysis->run->window, &first->window))
        return OBSTACLE_UNLIKE_WINDOWS;
    enum obstacle obstacle = missing_time(analysis->run);
    struct timing timing;
    if (!obstacle && analysis->digest && !analysis_timing(analysis, gap_cap, &timing))
        return OBSTACLE_CAP_NOT_SAVED;
    return obstacle;
}

/* The best way of timing that every run of both sides can give; or else it sets the obstacle. */
static enum basis choose_basis(struct comparison *pair)
{
    const struct run *first = pair->baseline.runs[0]->run;
    enum basis basis = first->window.range ? BASIS_RANGE : BASIS_TRACE;
    const struct side *sides[] = {&pair->baseline, &pair->candidate};
    for (size_t which = 0; which < COUNT_OF(sides); which++)
        for (size_t i = 0; i < sides[which]->run_count; i++) {
            const struct analysis *analysis = sides[which]->runs[i]->analysis;
            pair->obstacle = find_obstacle(analysis, first, pair->gap_cap);
            if (pair->obstacle) {
                pair->obstructed = analysis;
                return BASIS_NONE;
            }
            bool has_timeline = analysis->digest && analysis->digest->timing.time.at_cap[0] > 0;
            if (!has_timeline && !analysis->run->window.range)
                basis = BASIS_SUMMARY;
        }
    return basis;
}

static void find_cap_range(struct comparison *pair)
{
    pair->cap_low = pair->cap_high = pair->slowdown;
    for (int i = 0; i < GAP_CAP_COUNT; i++) {
        double ratio = known_ratio(pair->candidate.time.at_cap[i], pair->baseline.time.at_cap[i]);
        pair->cap_low = fmin(pair->cap_low, ratio);
        pair->cap_high = fmax(pair->cap_high, ratio);
    }
    pair->spread = SPREAD_GAP_CAPS;
    pair->low = pair->cap_low;
    pair->high = pair->cap_high;
}

static void find_spread(struct comparison *pair)
{
    const struct sample *baseline = &pair->baseline.sample;
    const struct sample *candidate = &pair->candidate.sample;
    if (pair->basis == BASIS_TRACE && !pair->by_metric)
        find_cap_range(pair);
    if ((baseline->count > 1 || candidate->count > 1) && baseline->repeats[0] > 0) {
        struct interval interval =
            bootstrap_median_ratio(candidate->repeats, candidate->count, baseline->repeats, baseline->count);
        pair->spread = SPREAD_BOOTSTRAP;
        pair->low = fmin(interval.low, pair->slowdown);
        pair->high = fmax(interval.high, pair->slowdown);
    }
    if (!isnan(baseline->bounds.low)) {
        double noise_low = pair->spread ? pair->low / pair->slowdown : 1;
        double noise_high = pair->spread ? pair->high / pair->slowdown : 1;
        pair->spread = SPREAD_ESTIMATE;
        pair->low = noise_low * candidate->bounds.low / baseline->bounds.high;
        pair->high = noise_high * candidate->bounds.high / baseline->bounds.low;
    }
}

/* For a metric of which the baseline has none, so that there is no ratio. */
static enum reading read_without_ratio(const struct sample *baseline, const struct sample *candidate)
{
    if (candidate->repeats[0] > baseline->repeats[baseline->count - 1])
        return READING_SLOWER;
    if (candidate->repeats[candidate->count - 1] < baseline->repeats[0])
        return READING_FASTER;
    return candidate->value == baseline->value ? READING_NO_DIFFERENCE : READING_UNCLEAR;
}

/* Neither noise nor the choice of gap cap may change the answer. fmin() and fmax() pass over NaN. */
static enum reading find_reading(const struct comparison *pair)
{
    if (isnan(pair->slowdown))
        return read_without_ratio(&pair->baseline.sample, &pair->candidate.sample);
    double low = fmin(pair->slowdown, fmin(pair->low, pair->cap_low));
    double high = fmax(pair->slowdown, fmax(pair->high, pair->cap_high));
    if (low >= 1 - NO_DIFFERENCE && high <= 1 + NO_DIFFERENCE)
        return READING_NO_DIFFERENCE;
    if (low < 1 && high > 1)
        return READING_UNCLEAR;
    return high > 1 ? READING_SLOWER : READING_FASTER;
}

/* Whether one run a side could give this ratio by chance. */
static bool is_noise(const struct comparison *pair, double ratio)
{
    double noise =
        metric_noise(&pair->metric, fmin(pair->baseline.sample.value, pair->candidate.sample.value));
    return (pair->baseline.repeat_count == 1 || pair->candidate.repeat_count == 1) && noise > 0 &&
           fmax(ratio, 1 / ratio) <= 1 + noise;
}

/* A small change may be noise. A large one whose bounds come that near to 1 is none, but has no sure
 * direction. */
static void allow_for_noise(struct comparison *pair)
{
    if (pair->reading != READING_SLOWER && pair->reading != READING_FASTER)
        return;
    pair->within_noise = is_noise(pair, pair->slowdown);
    if (!pair->within_noise && pair->spread == SPREAD_ESTIMATE &&
        is_noise(pair, pair->reading == READING_SLOWER ? pair->low : pair->high))
        pair->reading = READING_UNCLEAR;
}

static int by_index(const void *a, const void *b, void *context)
{
    const struct device *devices = context;
    unsigned left = *(const unsigned *)a;
    unsigned right = *(const unsigned *)b;
    int order = COMPARE(devices[left - 1].index, devices[right - 1].index);
    return order ? order : COMPARE(left, right);
}

/* In CUDA's order, since a job may be given GPUs 0 and 1 one day, and 2 and 3 the next. */
static size_t list_busy_gpus(const struct run *run, const int64_t *ns, unsigned processors[DEVICE_LIMIT])
{
    size_t count = 0;
    for (unsigned processor = 1; ns && processor <= run->device_count; processor++)
        if (ns[processor - 1])
            processors[count++] = processor;
    qsort_r(processors, count, sizeof *processors, by_index, run->devices);
    return count;
}

static const int64_t *time_per_gpu(const struct side *side, int64_t gap_cap)
{
    const struct digest *digest = side->analysis->digest;
    return digest && (side->run->window.range || digest->timing.gap_cap == gap_cap) ? digest->gpu_ns : NULL;
}

static void compare_gpus(struct comparison *pair)
{
    const int64_t *baseline_ns = time_per_gpu(&pair->baseline, pair->gap_cap);
    const int64_t *candidate_ns = time_per_gpu(&pair->candidate, pair->gap_cap);
    unsigned baseline[DEVICE_LIMIT];
    unsigned candidate[DEVICE_LIMIT];
    size_t count = list_busy_gpus(pair->baseline.run, baseline_ns, baseline);
    if (baseline_ns && candidate_ns &&
        count == list_busy_gpus(pair->candidate.run, candidate_ns, candidate)) {
        pair->gpus = memory_zeroed(count + 1, sizeof *pair->gpus);
        pair->gpu_count = count;
        for (size_t i = 0; i < count; i++)
            pair->gpus[i] = (struct gpu_change){candidate[i], baseline_ns[baseline[i] - 1],
                                                candidate_ns[candidate[i] - 1]};
    }
}

static void compare_ranks(struct comparison *pair, const struct method *method)
{
    const struct side *baseline = &pair->baseline;
    const struct side *candidate = &pair->candidate;
    double *ratios = memory_zeroed(candidate->rank_count, sizeof *ratios);
    size_t count = 0;
    for (size_t b = 0, c = 0; b < baseline->rank_count && c < candidate->rank_count;) {
        int baseline_rank = baseline->ranks[b]->run->label.rank;
        int candidate_rank = candidate->ranks[c]->run->label.rank;
        if (baseline_rank == candidate_rank)
            ratios[count++] = known_ratio(method_apply(method, candidate->ranks[c]->analysis).time.total,
                                          method_apply(method, baseline->ranks[b]->analysis).time.total);
        b += baseline_rank <= candidate_rank;
        c += candidate_rank <= baseline_rank;
    }
    if (count > 1) {
        pair->rank_ratios[1] = median_real(ratios, count);
        pair->rank_ratios[0] = ratios[0];
        pair->rank_ratios[2] = ratios[count - 1];
    }
    free(ratios);
}

static void measure(struct comparison *pair, const struct method *method)
{
    side_measure(&pair->baseline, method);
    side_measure(&pair->candidate, method);
    for (int part = 0; part < PART_COUNT; part++)
        pair->delta[part] = pair->candidate.time.parts[part] - pair->baseline.time.parts[part];
    if (pair->basis != BASIS_SUMMARY)
        compare_gpus(pair);
    if (pair->candidate.rank_count > 1)
        compare_ranks(pair, method);
    kernels_compare(pair);
}

static void find_result(struct comparison *pair)
{
    double baseline = pair->baseline.sample.value;
    double candidate = pair->candidate.sample.value;
    if (baseline > 0 && candidate >= 0) {
        pair->slowdown = candidate / baseline;
        find_spread(pair);
    }
    pair->reading = find_reading(pair);
    allow_for_noise(pair);
    pair->mechanism = mechanism_find(pair);
}

/* A metric needs no kernel times, but it does need the same window, and every run to record it. */
static void take_metric(struct comparison *pair, const struct row_set *set, struct side *side)
{
    side->sample = sample_of(set, &pair->metric);
    for (size_t i = 0; i < set->count && !pair->obstacle; i++)
        if (isnan(sample_read(set->rows[i], &pair->metric).value)) {
            pair->obstacle = OBSTACLE_METRIC_NOT_RECORDED;
            pair->obstructed = set->rows[i]->analysis;
        }
}

static bool any_synthetic(const struct row_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        if (set->rows[i]->run->synthetic)
            return true;
    return false;
}

struct comparison comparison_make(const struct row_set *baseline, const struct row_set *candidate,
                                  const struct comparison_options *options)
{
    struct comparison pair = {.baseline = side_begin(baseline),
                              .candidate = side_begin(candidate),
                              .synthetic = any_synthetic(baseline) || any_synthetic(candidate),
                              .baseline_row = baseline->rows[0],
                              .candidate_row = candidate->rows[0],
                              .metric =
                                  options->metric ? *options->metric : metric_of_measure(MEASURE_ACTIVE_NS),
                              .by_metric = options->metric && options->metric->id != MEASURE_ACTIVE_NS,
                              .gap_cap = options->gap_cap,
                              .slowdown = NAN,
                              .low = NAN,
                              .high = NAN,
                              .cap_low = NAN,
                              .cap_high = NAN,
                              .rank_ratios = {NAN, NAN, NAN}};
    pair.basis = choose_basis(&pair);
    if (pair.basis)
        measure(&pair, &(struct method){pair.basis, pair.gap_cap});
    if (pair.by_metric && pair.obstacle != OBSTACLE_UNLIKE_WINDOWS) {
        pair.obstacle = OBSTACLE_NONE;
        take_metric(&pair, baseline, &pair.baseline);
        take_metric(&pair, candidate, &pair.candidate);
    }
    if (pair.obstacle)
        pair.basis = BASIS_NONE;
    else
        find_result(&pair);
    counters_compare(&pair);
    warnings_find(&pair, options);
    return pair;
}

int comparison_direction(const struct comparison *comparison)
{
    if (comparison->within_noise)
        return 0;
    return (comparison->reading == READING_SLOWER) - (comparison->reading == READING_FASTER);
}

bool comparison_is_doubtful(const struct comparison *comparison)
{
    return comparison->warning_count && comparison->warnings[0].unlike_work;
}

bool comparison_has_only_transfers(const struct comparison *comparison)
{
    bool no_kernel_times = comparison->obstacle == OBSTACLE_KERNELS_NOT_RECORDED ||
                           comparison->obstacle == OBSTACLE_KERNELS_UNTIMED;
    return no_kernel_times && run_shows(comparison->baseline.run, KINDS_COPY | KINDS_UM) &&
           run_shows(comparison->candidate.run, KINDS_COPY | KINDS_UM);
}

void comparison_free(struct comparison *comparison)
{
    side_free(&comparison->baseline);
    side_free(&comparison->candidate);
    for (size_t i = 0; i < comparison->kernel_count; i++)
        free(comparison->kernels[i].name);
    void *owned[] = {comparison->group,    comparison->name, comparison->program, comparison->title,
                     comparison->warnings, comparison->gpus, comparison->kernels, comparison->counters};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
}
