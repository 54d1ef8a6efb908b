#include "analyze/comparison/basis.h"

#include <string.h>

static const char *trace_advice(const struct run *run)
{
    if (run->profiler == PROFILER_NSYS)
        return "Export the whole report with `nsys export --type sqlite`, or its cuda_gpu_trace table.";
    return "Profile it again with `nvprof --print-gpu-trace`, `nsys profile` or `umscope record`.";
}

static char *missing_time(const struct run *run)
{
    const char *title = run_title(run);
    struct tally kernels = run_tally(run, KIND(EVENT_KERNEL));
    /* A range has a wall time whatever happened in it. */
    if (kernels.ns > 0 || (run->window.range && window_ns(&run->window) > 0))
        return NULL;
    if (run->window.limited)
        return string_format("%s has no kernel in the chosen stretch of time.", title);
    if (run->counters.count)
        return string_format("%s holds hardware counters but no kernel times. %s", title, trace_advice(run));
    if (kernels.count > 0)
        return string_format("%s gives no time for its kernels. %s", title, trace_advice(run));
    if (run_shows(run, KIND(EVENT_API)) && !run_shows(run, KINDS_ALL & ~KIND(EVENT_API)))
        return string_format("%s holds only API calls, and nothing that the GPU did. %s", title,
                             trace_advice(run));
    if (!known(kernels.count))
        return string_format("%s does not record kernels. %s", title, trace_advice(run));
    return string_format("%s holds no kernel, so there is no GPU work to time.", title);
}

static char *unlike_windows(const struct run *run, const struct run *first)
{
    if (!run->window.range == !first->window.range &&
        (!run->window.range || strcmp(run->window.range, first->window.range) == 0))
        return NULL;
    const struct run *ranged = run->window.range ? run : first;
    return string_format("%s is limited to the range '%s' and %s is not. Give both the same --range; a saved "
                         "baseline keeps the range that it was saved with.",
                         run_title(ranged), ranged->window.range, run_title(ranged == run ? first : run));
}

static char *cap_not_saved(const struct analysis *analysis, int64_t gap_cap)
{
    struct timing timing;
    if (!analysis->digest || analysis_timing(analysis, gap_cap, &timing))
        return NULL;
    return string_format(
        "%s was saved with a gap cap of %s, and cannot give %s. Save it again with this --gap.",
        run_title(analysis->run), format_time(timing.gap_cap).text, format_time(gap_cap).text);
}

static bool has_timeline(const struct analysis *analysis)
{
    return analysis->digest && analysis->digest->timing.time.at_cap[0] > 0;
}

struct method basis_choose(struct comparison *comparison)
{
    const struct run *first = comparison->baseline.runs[0]->run;
    struct method method = {first->window.range ? BASIS_RANGE : BASIS_TRACE, comparison->gap_cap, true};
    const struct side *sides[] = {&comparison->baseline, &comparison->candidate};
    for (size_t which = 0; which < COUNT_OF(sides); which++)
        for (size_t i = 0; i < sides[which]->run_count; i++) {
            const struct analysis *analysis = sides[which]->runs[i];
            const struct run *run = analysis->run;
            if ((comparison->obstacle = unlike_windows(run, first)) ||
                (comparison->obstacle = missing_time(run)) ||
                (comparison->obstacle = cap_not_saved(analysis, comparison->gap_cap)))
                return (struct method){BASIS_NONE, 0, false};
            if (!has_timeline(analysis) && !run->window.range)
                method.basis = BASIS_SUMMARY;
            method.with_waiting &= known(active_time_waiting(run));
        }
    return method;
}
