#include "analyze/sample.h"

#include "trace/host.h"

#include <math.h>
#include <stdlib.h>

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

static bool is_estimate(const struct run_row *row, const struct metric *metric)
{
    return metric->id == MEASURE_ACTIVE_NS && known(row->measures[ROW_ACTIVE_LOW]);
}

struct bounded sample_read(const struct run_row *row, const struct metric *metric)
{
    double value = row_metric(row, metric->id);
    const struct measure *measure = metric->id < MEASURE_COUNT ? &MEASURES[metric->id] : NULL;
    if (measure && measure->source == FROM_TALLY && measure->kinds & KINDS_COPY) {
        struct tally tally = routed_tally(row->run, measure->kinds);
        value = known_ratio(measure->unit == IN_NS ? tally.ns : tally.bytes, 1);
    }
    if (!is_estimate(row, metric))
        return (struct bounded){value, value, value};
    return (struct bounded){value, (double)row->measures[ROW_ACTIVE_LOW],
                            (double)row->measures[ROW_ACTIVE_HIGH]};
}

static struct bounded read_job(const struct run_row *const *ranks, size_t count, const struct metric *metric)
{
    bool summed = metric->id < MEASURE_COUNT && MEASURES[metric->id].source != FROM_TIMING;
    struct bounded job = sample_read(ranks[0], metric);
    for (size_t i = 1; i < count; i++) {
        struct bounded rank = sample_read(ranks[i], metric);
        job = summed ? (struct bounded){job.value + rank.value, job.low + rank.low, job.high + rank.high}
                     : (struct bounded){fmax(job.value, rank.value), fmax(job.low, rank.low),
                                        fmax(job.high, rank.high)};
    }
    return job;
}

struct sample sample_of(const struct row_set *set, const struct metric *metric)
{
    bool estimated = false;
    for (size_t i = 0; i < set->count; i++) {
        if (isnan(sample_read(set->rows[i], metric).value))
            return SAMPLE_NONE;
        estimated |= is_estimate(set->rows[i], metric);
    }
    const struct run_row **rows = row_set_by_job(set);
    struct bounded *jobs = memory_zeroed(set->count, sizeof *jobs);
    size_t count = 0;
    for (size_t first = 0, ranks; first < set->count; first += ranks) {
        ranks = ranks_in_job(rows + first, set->count - first);
        jobs[count++] = read_job(rows + first, ranks, metric);
    }
    struct sample sample = sample_of_jobs(jobs, count, estimated);
    free(jobs);
    free(rows);
    return sample;
}

struct sample sample_of_jobs(const struct bounded *jobs, size_t count, bool estimated)
{
    double *values = memory_zeroed(3 * count, sizeof *values);
    double *lows = values + count;
    double *highs = lows + count;
    for (size_t i = 0; i < count; i++) {
        values[i] = jobs[i].value;
        lows[i] = jobs[i].low;
        highs[i] = jobs[i].high;
    }
    struct interval bounds = {median_real(lows, count), median_real(highs, count)};
    return (struct sample){median_real(values, count), estimated ? bounds : SAMPLE_NONE.bounds, values,
                           count};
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
