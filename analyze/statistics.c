#include "analyze/statistics.h"

#include "trace/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    RESAMPLES = 10000,
    TAIL = RESAMPLES / 40 /* 2.5% */
};

static int by_integer(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static int by_real(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

void sort_integers(int64_t *values, size_t count)
{
    qsort(values, count, sizeof *values, by_integer);
}

int64_t median_integer(int64_t *values, size_t count)
{
    sort_integers(values, count);
    int64_t lower = values[(count - 1) / 2];
    return lower + (values[count / 2] - lower) / 2;
}

double median_real(double *values, size_t count)
{
    qsort(values, count, sizeof *values, by_real);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

double usual_noise(double ns)
{
    const double of_short_runs = 0.62;
    const double of_long_runs = 0.08;
    double decades = log10(fmin(fmax(ns / MILLISECOND, 1), 10));
    return of_short_runs * pow(of_long_runs / of_short_runs, decades);
}

/* Knuth's 64-bit linear congruential generator; only its high bits are good. */
static size_t draw_below(uint64_t *state, size_t limit)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (size_t)(((*state >> 32) * limit) >> 32);
}

/* The values are in order already, so counting how often each was drawn replaces a sort. */
static double resampled_median(const double *sorted, size_t count, size_t *drawn, uint64_t *state)
{
    memset(drawn, 0, count * sizeof *drawn);
    for (size_t i = 0; i < count; i++)
        drawn[draw_below(state, count)]++;
    size_t at = 0;
    size_t seen = drawn[0];
    while (seen <= (count - 1) / 2)
        seen += drawn[++at];
    double lower = sorted[at];
    while (seen <= count / 2)
        seen += drawn[++at];
    return (lower + sorted[at]) / 2;
}

struct interval bootstrap_median_ratio(const double *dividends, size_t dividend_count, const double *divisors,
                                       size_t divisor_count)
{
    double *ratios = memory_zeroed(RESAMPLES, sizeof *ratios);
    size_t *drawn = memory_zeroed(dividend_count + divisor_count, sizeof *drawn);
    uint64_t state = 1;
    for (size_t i = 0; i < RESAMPLES; i++) {
        ratios[i] = resampled_median(dividends, dividend_count, drawn, &state);
        ratios[i] /= resampled_median(divisors, divisor_count, drawn, &state);
    }
    qsort(ratios, RESAMPLES, sizeof *ratios, by_real);
    struct interval interval = {ratios[TAIL], ratios[RESAMPLES - 1 - TAIL]};
    free(drawn);
    free(ratios);
    return interval;
}
