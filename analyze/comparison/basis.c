#include "analyze/comparison/basis.h"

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

static bool has_timeline(const struct analysis *analysis)
{
    return analysis->digest && analysis->digest->timing.time.at_cap[0] > 0;
}

struct method basis_choose(struct comparison *comparison)
{
    const struct run *first = comparison->baseline.runs[0]->run;
    struct method method = {first->window.range ? BASIS_RANGE : BASIS_TRACE, comparison->gap_cap};
    const struct side *sides[] = {&comparison->baseline, &comparison->candidate};
    for (size_t which = 0; which < COUNT_OF(sides); which++)
        for (size_t i = 0; i < sides[which]->run_count; i++) {
            const struct analysis *analysis = sides[which]->runs[i];
            const struct run *run = analysis->run;
            comparison->obstacle = find_obstacle(analysis, first, comparison->gap_cap);
            if (comparison->obstacle) {
                comparison->obstructed = analysis;
                return (struct method){BASIS_NONE, 0};
            }
            if (!has_timeline(analysis) && !run->window.range)
                method.basis = BASIS_SUMMARY;
        }
    return method;
}
