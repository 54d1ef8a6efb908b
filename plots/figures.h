/*
 * The figures. Each function fills `figure`, or returns false with what the input lacks and what to collect
 * instead, or with what to leave out so that it fits. Titles, remarks, cuts and phases are derived from the
 * data, and a figure's size does not grow with the trace. They only read their arguments, so several can be
 * built at once.
 */
#ifndef UMSCOPE_PLOTS_FIGURES_H
#define UMSCOPE_PLOTS_FIGURES_H

#include "analyze/analysis.h"
#include "plots/figure.h"

struct study;
struct rank_set;
struct sweep;

enum {
    FIGURE_RUN_LIMIT = 8 /* panels in a timeline or page map; further runs are counted in a footnote */
};

/*
 * Lanes of activity against time, one panel a run, on one scale and aligned at their first kernels. Needs
 * events; runs without a timeline are named in a footnote. With two runs, the first is the baseline.
 */
bool figure_timeline(struct figure *figure, const struct figure_style *style,
                     const struct analysis *const *runs, size_t count, struct error *error);

/* Address against time with residency shading, one panel for each run that has migrations with addresses. */
bool figure_pages(struct figure *figure, const struct figure_style *style, const struct analysis *const *runs,
                  size_t count, struct error *error);

/* Each pair's ratio with its range or interval, beside the parts of both sides' time. */
bool figure_slowdown(struct figure *figure, const struct figure_style *style, const struct study *study,
                     struct error *error);

/*
 * The ratios alone, as columns grouped by program, with a colour for each variant and folder: the normalised
 * figure that papers print for a suite of benchmarks.
 */
bool figure_ratios(struct figure *figure, const struct figure_style *style, const struct study *study,
                   struct error *error);

/*
 * Bytes moved each way, with avoidable traffic hatched where its traffic was classified. Draws the pairs of
 * `study`, which may be NULL, and then those of `runs` that are in no pair.
 */
bool figure_breakdown(struct figure *figure, const struct figure_style *style, const struct study *study,
                      const struct analysis *const *runs, size_t count, struct error *error);

/* Each measure against rank, with the median and the outliers named; `only` one, unless it is
 * MEASURES_OF_RANKS. */
bool figure_ranks(struct figure *figure, const struct figure_style *style, const struct rank_set *set,
                  size_t only, struct error *error);

/* In the order of --log; the bits say which. */
enum log_axes {
    LOG_NEITHER,
    LOG_X,
    LOG_Y,
    LOG_BOTH,
    LOG_AS_NEEDED
};

struct sweep_axes {
    const char *x_title; /* or NULL for the factor's name */
    enum log_axes logarithmic;
};

/* Lines in panels on shared axes, with gaps where runs failed. A speed-up has its efficiency beside it. */
bool figure_sweep(struct figure *figure, const struct figure_style *style, const struct sweep *sweep,
                  const struct sweep_axes *axes, struct error *error);

#endif
