#include "analyze/sample.h"

#include "trace/host.h"

#include <math.h>
#include <stdlib.h>

struct metric metric_of(const struct run_table *table, size_t id)
{
    if (id >= MEASURE_COUNT) {
        const struct joined_column *column = &table->joined[id - MEASURE_COUNT];
        return (struct metric){id,        column->key,     column->key,    "ratio",
                               IN_COUNTS, column->is_time, column->unit_ns};
    }
    const struct measure *measure = &MEASURES[id];
    bool is_time = measure->unit == IN_NS;
    return (struct metric){id,      measure->key, measure->title, measure->colour, measure->unit,
                           is_time, is_time};
}

struct formatted metric_format(const struct metric *metric, double value)
{
    if (metric->id < MEASURE_COUNT)
        return measure_format(metric->id, isnan(value) ? UNKNOWN : llround(value));
    double ns = value * (double)metric->unit_ns;
    return metric->unit_ns && fabs(ns) < (double)(INT64_MAX / 2) ? format_time(llround(ns))
                                                                 : format_real(value);
}

double metric_noise(const struct metric *metric, double value)
{
    if (!metric->is_time)
        return 0;
    return usual_noise(metric->unit_ns ? value * (double)metric->unit_ns : INFINITY);
}

struct tally routed_tally(const struct run *run, unsigned kinds)
{
    struct tally sum = run_tally(run, kinds);
    if (!(kinds & KINDS_COPY) || !host_is(run, HOST_CONFIDENTIAL) || !known(sum.count))
        return sum;
    sum = (struct tally){0};
    for (const struct total *row = run->totals.rows; row < run->totals.rows + run->totals.count; row++)
        if (KIND(copy_route(run, row->kind, row->source_memory, row->target_memory)) & kinds)
            tally_add(&sum, &row->tally);
    return sum;
}

struct run_set run_set_of(const struct row_set *set)
{
    struct run_set runs = {NULL, memory_zeroed(set->count, sizeof *runs.runs), set->count, set->rows};
    for (size_t i = 0; i < set->count; i++)
        runs.runs[i] = set->rows[i]->analysis;
    return runs;
}

enum {
    VALUE,
    LOW,
    HIGH,
    READ_COUNT
};

struct run_value {
    const struct run_label *label;
    double read[READ_COUNT];
};

static const struct time_estimate *estimate_of(const struct analysis *analysis, const struct metric *metric)
{
    return metric->id == MEASURE_ACTIVE_NS && !analysis->digest ? analysis->estimate : NULL;
}

static int64_t routed_measure(const struct analysis *analysis, enum measure_id id)
{
    const struct measure *measure = &MEASURES[id];
    if (measure->source != FROM_TALLY || !(measure->kinds & KINDS_COPY))
        return measure_read(analysis, id);
    struct tally tally = routed_tally(analysis->run, measure->kinds);
    return measure->unit == IN_NS ? tally.ns : tally.bytes;
}

static struct run_value read_run(const struct run_set *set, size_t index, const struct metric *metric)
{
    const struct analysis *analysis = set->runs[index];
    double value = metric->id < MEASURE_COUNT ? known_ratio(routed_measure(analysis, metric->id), 1)
                                              : row_metric(set->rows[index], metric->id);
    const struct time_estimate *estimate = estimate_of(analysis, metric);
    return (struct run_value){
        &analysis->run->label,
        {value, estimate ? (double)estimate->low : value, estimate ? (double)estimate->high : value}};
}

/* The ranks of one job come together. */
static int by_job(const void *a, const void *b)
{
    const struct run_label *left = ((const struct run_value *)a)->label;
    const struct run_label *right = ((const struct run_value *)b)->label;
    if (left->repeat != right->repeat)
        return left->repeat < right->repeat ? -1 : 1;
    return (left->rank > right->rank) - (left->rank < right->rank);
}

/* Leaves one entry for each job, and returns how many. */
static size_t merge_ranks(struct run_value *runs, size_t count, const struct metric *metric)
{
    bool summed = metric->id < MEASURE_COUNT && MEASURES[metric->id].source != FROM_TIMING;
    qsort(runs, count, sizeof *runs, by_job);
    struct run_value *job = runs;
    for (const struct run_value *run = runs + 1; run < runs + count; run++) {
        if (job->label->rank < 0 || job->label->repeat != run->label->repeat) {
            *++job = *run;
            continue;
        }
        for (int i = 0; i < READ_COUNT; i++)
            job->read[i] = summed ? job->read[i] + run->read[i] : fmax(job->read[i], run->read[i]);
    }
    return (size_t)(job - runs) + 1;
}

static double sorted_median(double *values, const struct run_value *jobs, size_t count, int which)
{
    for (size_t i = 0; i < count; i++)
        values[i] = jobs[i].read[which];
    sort_reals(values, count);
    return median_real(values, count);
}

struct sample sample_of(const struct run_set *set, const struct metric *metric)
{
    struct sample sample = {NAN, {NAN, NAN}, NULL, 0};
    struct run_value *runs = memory_zeroed(set->count, sizeof *runs);
    bool recorded = true;
    bool estimated = false;
    for (size_t i = 0; i < set->count; i++) {
        runs[i] = read_run(set, i, metric);
        recorded &= !isnan(runs[i].read[VALUE]);
        estimated |= estimate_of(set->runs[i], metric) != NULL;
    }
    if (recorded) {
        sample.count = merge_ranks(runs, set->count, metric);
        sample.repeats = memory_zeroed(sample.count, sizeof *sample.repeats);
        if (estimated) {
            sample.bounds.low = sorted_median(sample.repeats, runs, sample.count, LOW);
            sample.bounds.high = sorted_median(sample.repeats, runs, sample.count, HIGH);
        }
        sample.value = sorted_median(sample.repeats, runs, sample.count, VALUE);
    }
    free(runs);
    return sample;
}

struct interval sample_interval(const struct sample *sample)
{
    if (sample->count < 2)
        return sample->bounds;
    struct interval noise = bootstrap_median_ratio(sample->repeats, sample->count, &(double){1}, 1);
    if (isnan(sample->bounds.low) || !(sample->value > 0))
        return noise;
    return (struct interval){sample->bounds.low * noise.low / sample->value,
                             sample->bounds.high * noise.high / sample->value};
}

void sample_free(struct sample *sample)
{
    free(sample->repeats);
    sample->repeats = NULL;
}
