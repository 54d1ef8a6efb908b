/* One metric over the repeats and ranks of one thing: what comparisons, rankings and sweeps are made of. */
#ifndef UMSCOPE_ANALYZE_SAMPLE_H
#define UMSCOPE_ANALYZE_SAMPLE_H

#include "analyze/row_sets.h"
#include "analyze/statistics.h"

#include <math.h>

/* Of one run or job. What is measured is its own bounds. */
struct bounded {
    double value, low, high;
};

struct sample {
    double value;           /* the median of the repeats; NaN unless every run records the metric */
    struct interval bounds; /* of an estimate, as medians over the repeats; otherwise NaN */
    double *repeats;        /* ascending; NULL if the value is NaN */
    size_t count;
};

#define SAMPLE_NONE ((struct sample){NAN, {NAN, NAN}, NULL, 0})

/* As run_tally(), but a copy counts as the kind that it really was: see copy_route(). */
struct tally routed_tally(const struct run *run, unsigned kinds);
/* Likewise as row_metric(). */
struct bounded sample_read(const struct run_row *row, const struct metric *metric);

/* A job's active time, span or joined value is that of its greatest rank; other measures are summed. */
struct sample sample_of(const struct row_set *set, const struct metric *metric);
struct sample sample_of_jobs(const struct bounded *jobs, size_t count, bool estimated);
/* An estimate's bounds, widened by the 95% interval of the median where there are repeats. Or NaN. */
struct interval sample_interval(const struct sample *sample);
void sample_free(struct sample *sample);

#endif
