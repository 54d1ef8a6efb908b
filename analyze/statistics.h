/* Statistics that a few wild values do not move, as timings need. */
#ifndef UMSCOPE_ANALYZE_STATISTICS_H
#define UMSCOPE_ANALYZE_STATISTICS_H

#include "trace/units.h"

#include <stddef.h>

/* Like known_sum(), for values that are not negative; also unknown past the 2^62 that one run is held to. */
static inline int64_t sum_over_runs(int64_t a, int64_t b)
{
    return known(a) && known(b) && a <= INT64_MAX / 2 - b ? a + b : UNKNOWN;
}

void sort_integers(int64_t *values, size_t count);
/* Of one or more values, which are left ascending; between two, their mean. Integers are rounded down. */
int64_t median_integer(int64_t *values, size_t count);
double median_real(double *values, size_t count);

/*
 * By how much one run may exceed the median of many, as a share, where there are no repeats to tell: 8% above
 * 10 ms and 62% below 1 ms, which is the 95th percentile of 216 public runs, and in between by the logarithm.
 */
double usual_noise(double ns);

struct interval {
    double low, high;
};

/*
 * The 95% percentile-bootstrap interval of median(dividends) / median(divisors), each side resampled by
 * itself. Both are ascending, and the divisors positive. The seed is fixed, so equal input gives an equal
 * interval on any machine.
 */
struct interval bootstrap_median_ratio(const double *dividends, size_t dividend_count, const double *divisors,
                                       size_t divisor_count);

#endif
