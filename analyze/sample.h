/* One metric over the repeats and ranks of one thing: what comparisons, rankings and sweeps are made of. */
#ifndef UMSCOPE_ANALYZE_SAMPLE_H
#define UMSCOPE_ANALYZE_SAMPLE_H

#include "analyze/run_table.h"
#include "analyze/statistics.h"

/* A measure, or a column that --join added. Its strings are lent. */
struct metric {
    size_t id; /* as for row_metric() */
    const char *key, *title;
    const char *colour;     /* a name in the figures' palette */
    enum measure_unit unit; /* a joined column is a plain number, in whatever unit its file has */
    bool is_time;           /* so that it varies between runs, and less is faster */
    int64_t unit_ns;        /* of a time; 0 if its name does not tell */
};

/* The table may be NULL for a measure. */
struct metric metric_of(const struct run_table *table, size_t id);
struct formatted metric_format(const struct metric *metric, double value);
/* The share by which one run of this size may differ from the next, as usual_noise(); 0 for what is not a
 * time. */
double metric_noise(const struct metric *metric, double value);

/* As run_tally(), but a copy counts as the kind that it really was: see copy_route(). */
struct tally routed_tally(const struct run *run, unsigned kinds);

/* The runs of one variant of one program: its repeats, each of which may be many ranks. */
struct run_set {
    const char *variant;
    const struct analysis **runs;
    size_t count;
    const struct run_row *const *rows; /* beside `runs`, in a study; otherwise NULL */
};

/* With no variant. The caller frees `runs`. */
struct run_set run_set_of(const struct row_set *set);

struct sample {
    double value;           /* the median of the repeats; NaN unless every run records the metric */
    struct interval bounds; /* of an estimate, as medians over the repeats; otherwise NaN */
    double *repeats;        /* ascending; NULL if the value is NaN */
    size_t count;
};

/* A job's active time, span or joined value is that of its greatest rank; other measures are summed. */
struct sample sample_of(const struct run_set *set, const struct metric *metric);
/* An estimate's bounds, widened by the 95% interval of the median where there are repeats. Or NaN. */
struct interval sample_interval(const struct sample *sample);
void sample_free(struct sample *sample);

#endif
