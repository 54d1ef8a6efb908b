#include "analyze/measures.h"

#include "analyze/statistics.h"

#include <math.h>
#include <string.h>

const struct measure MEASURES[MEASURE_COUNT] = {
    {"kernel_count", "Kernel launches", IN_COUNTS, FROM_TALLY, KIND(EVENT_KERNEL), "kernel"},
    {"kernel_ns", "Kernel time", IN_NS, FROM_TALLY, KIND(EVENT_KERNEL), "kernel"},
    {"copy_htod_bytes", "Copied to GPU", IN_BYTES, FROM_TALLY, KIND(EVENT_COPY_HTOD), "to_gpu"},
    {"copy_dtoh_bytes", "Copied to CPU", IN_BYTES, FROM_TALLY, KIND(EVENT_COPY_DTOH), "to_cpu"},
    {"copy_dtod_bytes", "Copied GPU to GPU", IN_BYTES, FROM_TALLY, KIND(EVENT_COPY_DTOD), "on_gpus"},
    {"um_htod_bytes", "Migrated to GPU", IN_BYTES, FROM_TALLY, KIND(EVENT_UM_HTOD), "to_gpu"},
    {"um_dtoh_bytes", "Migrated to CPU", IN_BYTES, FROM_TALLY, KIND(EVENT_UM_DTOH), "to_cpu"},
    {"um_dtod_bytes", "Migrated GPU to GPU", IN_BYTES, FROM_TALLY, KIND(EVENT_UM_DTOD), "on_gpus"},
    {"cpu_faults", "CPU faults", IN_COUNTS, FROM_TALLY, KIND(EVENT_CPU_FAULT), "ratio"},
    {"gpu_fault_groups", "GPU fault groups", IN_COUNTS, FROM_TALLY, KIND(EVENT_GPU_FAULT), "gpu_fault"},
    {"gpu_faults", "GPU faults", IN_COUNTS, FROM_FAULTS, KIND(EVENT_GPU_FAULT), "gpu_fault"},
    {"migration_ns", "Migration time", IN_NS, FROM_TALLY, KINDS_HOST_MIGRATION, "ratio"},
    {"gpu_fault_ns", "GPU fault time", IN_NS, FROM_TALLY, KIND(EVENT_GPU_FAULT), "gpu_fault"},
    {"copy_ns", "Copy time", IN_NS, FROM_TALLY, KINDS_HOST_COPY, "ratio"},
    {"thrash_count", "Thrashing events", IN_COUNTS, FROM_TALLY, KIND(EVENT_THRASH), "thrash"},
    {"remote_map_count", "Remote mappings", IN_COUNTS, FROM_TALLY, KIND(EVENT_REMOTE_MAP), "thrash"},
    {"outside_bytes", "Moved outside the window", IN_BYTES, FROM_WINDOW, KINDS_COPY | KINDS_MIGRATION,
     "ratio"},
    {"active_ns", "Active time", IN_NS, FROM_TIMING, KINDS_ACTIVE, "ratio"},
    {"span_ns", "Span", IN_NS, FROM_TIMING, KINDS_ACTIVE, "ratio"},
    {"first_bytes", "First crossings", IN_BYTES, FROM_TRAFFIC, KINDS_MIGRATION, "ratio"},
    {"repeat_bytes", "Repeated crossings", IN_BYTES, FROM_TRAFFIC, KINDS_MIGRATION, "ratio"},
    {"copy_back_bytes", "Copied back unused", IN_BYTES, FROM_TRAFFIC, KIND(EVENT_UM_DTOH), "to_cpu"},
    {"eviction_bytes", "Evicted", IN_BYTES, FROM_TRAFFIC, KIND(EVENT_UM_DTOH), "to_cpu"},
    {"refetch_bytes", "Fetched again", IN_BYTES, FROM_TRAFFIC, KIND(EVENT_UM_HTOD), "to_gpu"},
    {"round_trip_bytes", "Round trips", IN_BYTES, FROM_TRAFFIC, KINDS_HOST_MIGRATION, "ratio"},
};

_Static_assert(MEASURE_COUNT - MEASURE_FIRST_BYTES == DIGEST_TRAFFIC_COUNT,
               "the digest's traffic comes last");

enum measure_id measure_find(const char *key)
{
    enum measure_id id = 0;
    while (id < MEASURE_COUNT && strcmp(MEASURES[id].key, key) != 0)
        id++;
    return id;
}

unsigned measure_needs(enum measure_id id)
{
    if (MEASURES[id].source == FROM_TRAFFIC)
        return ANALYSIS_TIMING | ANALYSIS_TRAFFIC;
    return MEASURES[id].source == FROM_TIMING ? ANALYSIS_TIMING : 0;
}

int64_t measure_of_run(const struct run *run, enum measure_id id)
{
    const struct measure *measure = &MEASURES[id];
    if (measure->source == FROM_WINDOW)
        return run->outside_bytes;
    struct tally tally = run_tally(run, measure->kinds);
    if (measure->source != FROM_TALLY)
        return measure->source == FROM_FAULTS ? tally.faults : UNKNOWN;
    if (measure->unit == IN_COUNTS)
        return tally.count;
    return measure->unit == IN_NS ? tally.ns : tally.bytes;
}

static int64_t active_ns(const struct analysis *analysis)
{
    struct timing timing;
    if (analysis->digest)
        return analysis_timing(analysis, analysis->gap_cap, &timing) ? timing.time.total : UNKNOWN;
    return analysis->estimate ? analysis->estimate->time.total : UNKNOWN;
}

int64_t measure_read(const struct analysis *analysis, enum measure_id id)
{
    if (MEASURES[id].source == FROM_TRAFFIC)
        return analysis->digest ? analysis->digest->traffic[id - MEASURE_FIRST_BYTES] : UNKNOWN;
    /* Kernels that ran but were not timed leave only scraps on the time axis. */
    if (MEASURES[id].source == FROM_TIMING && !analysis->run->window.range &&
        run_shows(analysis->run, KIND(EVENT_KERNEL)) &&
        !known(run_tally(analysis->run, KIND(EVENT_KERNEL)).ns))
        return UNKNOWN;
    if (MEASURES[id].source == FROM_TIMING)
        return id == MEASURE_SPAN_NS ? analysis->span_ns : active_ns(analysis);
    return measure_of_run(analysis->run, id);
}

struct formatted measure_format(enum measure_id id, int64_t value)
{
    if (MEASURES[id].unit == IN_NS)
        return format_time(value);
    return MEASURES[id].unit == IN_BYTES ? format_bytes(value) : format_count(value);
}

struct metric metric_of_measure(enum measure_id id)
{
    const struct measure *it = &MEASURES[id];
    return (struct metric){id,       it->key,           it->title,        it->colour,
                           it->unit, it->unit == IN_NS, it->unit == IN_NS};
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
