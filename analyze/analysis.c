#include "analyze/analysis.h"

#include <stdlib.h>

_Static_assert(DIGEST_TRAFFIC_COUNT == TRAFFIC_CLASS_COUNT + 1, "the classes, then round trips");
_Static_assert((int)DIRECTION_COUNT == (int)ROUTE_COUNT, "both follow the order of the migration kinds");

const struct analysis_options ANALYSIS_DEFAULTS = {.gap_cap = DEFAULT_GAP_CAP};

struct making {
    struct analysis *analysis;
    const struct analysis_options *options;
    struct digest *digest;         /* unless the run was saved with one, or has only totals */
    struct traffic_replay *replay; /* begun early, for an explanation */
};

static void time_run(struct making *making)
{
    struct analysis *analysis = making->analysis;
    const struct run *run = analysis->run;
    struct timing timing;
    analysis->digest = run->saved;
    if (run->saved)
        return;
    if (!active_time_measure(run, analysis->gap_cap, &timing)) {
        if (run_tally(run, KIND(EVENT_KERNEL)).ns > 0) {
            analysis->estimate = memory_zeroed(1, sizeof *analysis->estimate);
            *analysis->estimate = time_estimate(run, analysis->gap_cap, NULL);
        }
        return;
    }
    analysis->digest = making->digest = digest_new();
    making->digest->timing = timing;
    making->digest->gpu_ns = active_time_per_gpu(run, analysis->gap_cap);
}

/* Where nothing migrated, every class is known to be empty although there is nothing to classify. */
static bool nothing_migrated(const struct run *run)
{
    return known(run_tally(run, KIND(EVENT_UM_HTOD) | KIND(EVENT_UM_DTOH)).bytes) &&
           !run_shows(run, KINDS_MIGRATION);
}

static void digest_traffic(struct digest *digest, const struct run *run, const struct traffic *traffic)
{
    if (nothing_migrated(run)) {
        for (int i = 0; i < DIGEST_TRAFFIC_COUNT; i++)
            digest->traffic[i] = 0;
    } else if (traffic->classified) {
        for (int i = 0; i < TRAFFIC_CLASS_COUNT; i++)
            digest->traffic[i] = traffic_class_bytes(traffic, i);
        digest->traffic[TRAFFIC_CLASS_COUNT] = traffic->round_trip_bytes;
    }
}

static void digest_kernel_bytes(struct digest *digest, const struct kernel_table *table)
{
    digest->has_kernel_bytes = true;
    digest->kernels = memory_zeroed(table->count + 1, sizeof *digest->kernels);
    for (const struct kernel_traffic *row = table->rows; row && row < table->rows + table->count; row++) {
        struct kernel_bytes *kept = &digest->kernels[digest->kernel_count++];
        kept->pooled = row->row != ROW_KERNEL && row->row != ROW_NO_KERNEL;
        kept->name = row->row == ROW_KERNEL ? row->name : NAME_NONE;
        for (int route = 0; route < ROUTE_COUNT; route++)
            kept->bytes[route] = row->bytes[route];
    }
}

static void digest_array_bytes(struct digest *digest, const struct attribution *attribution)
{
    const struct arrays *arrays = attribution->arrays;
    digest->has_array_bytes = true;
    digest->array_count = arrays->count;
    digest->arrays = memory_zeroed(arrays->count + 1, sizeof *digest->arrays);
    for (size_t i = 0; i < arrays->count; i++) {
        const struct array *array = &arrays->items[i];
        struct array_bytes *kept = &digest->arrays[i];
        *kept = (struct array_bytes){string_copy(array->name), array->label,          array->size,
                                     array->exact_size,        (int64_t)array->order, {0}};
        for (int route = 0; route < ROUTE_COUNT; route++)
            kept->bytes[route] = usage_in_direction(&attribution->usages[i], route).bytes;
    }
}

static void follow_traffic(struct making *making)
{
    struct analysis *analysis = making->analysis;
    const struct run *run = analysis->run;
    struct digest *digest = making->digest;
    bool by_kernel = digest && (analysis->parts & ANALYSIS_KERNEL_BYTES) &&
                     known(run_tally(run, KIND(EVENT_UM_HTOD) | KIND(EVENT_UM_DTOH)).bytes);
    struct attribution attribution = {0};
    if (by_kernel && !(analysis->parts & (ANALYSIS_ARRAYS | ANALYSIS_EXPLANATION)))
        analysis->arrays = arrays_find(run, making->options->names);
    if (analysis->explanation || (by_kernel && !nothing_migrated(run)))
        attribution = attribute_traffic(analysis, making->replay ? making->replay : traffic_begin(run));
    if (analysis->parts & ANALYSIS_TRAFFIC) {
        analysis->traffic = memory_zeroed(1, sizeof *analysis->traffic);
        *analysis->traffic = attribution.run ? attribution.traffic : traffic_classify(run);
        if (digest)
            digest_traffic(digest, run, analysis->traffic);
    }
    if (by_kernel && nothing_migrated(run))
        digest->has_kernel_bytes = digest->has_array_bytes = true;
    else if (by_kernel && !attribution.from_totals)
        digest_kernel_bytes(digest, &attribution.kernels);
    if (by_kernel && !digest->has_array_bytes && attribution.traffic.classified && analysis->arrays.count)
        digest_array_bytes(digest, &attribution);
    if (analysis->explanation)
        explanation_conclude(analysis->explanation, attribution);
    else
        attribution_free(&attribution);
}

static void follow_cpu_faults(struct making *making)
{
    struct analysis *analysis = making->analysis;
    const struct run *run = analysis->run;
    const struct ledger_options *options = &making->options->ledger;
    int64_t page_size = options->page_size ? options->page_size : page_size_of(run).bytes;
    bool with_services = analysis->parts & (ANALYSIS_MATCHES | ANALYSIS_LEDGER);
    if (with_services || analysis->explanation)
        analysis->matches = match_faults(run, page_size, with_services);
    if (analysis->explanation)
        analysis->explanation->sites = sites_find(run, &analysis->matches, &analysis->arrays);
    if (analysis->parts & ANALYSIS_LEDGER) {
        analysis->ledger = memory_zeroed(1, sizeof *analysis->ledger);
        struct ledger_evidence evidence = {analysis->platform, analysis->causes, &analysis->eviction,
                                           &analysis->matches};
        *analysis->ledger = ledger_of_run(run, options, &evidence);
    }
}

static void find_platform(struct analysis *analysis)
{
    const struct run *run = analysis->run;
    analysis->platform = memory_zeroed(1, sizeof *analysis->platform);
    *analysis->platform = platform_of_run(run);
    if ((analysis->parts & ANALYSIS_LEDGER) || causes_matter(run, analysis->platform))
        analysis->causes = causes_infer(run, analysis->platform);
    analysis->eviction = eviction_of_run(run, analysis->platform, analysis->causes);
}

static void survey(void *context, size_t pass)
{
    struct making *making = context;
    struct analysis *analysis = making->analysis;
    if (pass == 0 && analysis->parts & (ANALYSIS_ARRAYS | ANALYSIS_EXPLANATION))
        analysis->arrays = arrays_find(analysis->run, making->options->names);
    if (pass == 1 && analysis->explanation)
        making->replay = traffic_begin(analysis->run);
    if (pass == 2 && analysis->parts & (ANALYSIS_PLATFORM | ANALYSIS_EXPLANATION | ANALYSIS_LEDGER))
        find_platform(analysis);
}

static void make_pass(void *context, size_t pass)
{
    struct making *making = context;
    if (pass) {
        follow_cpu_faults(making);
        return;
    }
    if (making->analysis->parts & ANALYSIS_TIMING)
        time_run(making);
    follow_traffic(making);
}

/* A job's passes share nothing that they write. */
static void run_passes(struct making *making, size_t count, void (*job)(void *context, size_t pass))
{
    const struct analysis_options *options = making->options;
    if (options->for_each && making->analysis->event_count && (making->analysis->parts & ~ANALYSIS_DIGEST))
        options->for_each(count, options->threads, job, making);
    else
        for (size_t pass = 0; pass < count; pass++)
            job(making, pass);
}

static int64_t span_of(const struct analysis *analysis)
{
    if (!analysis->digest || analysis->run->window.range)
        return analysis->digest ? analysis->digest->timing.time.total : UNKNOWN;
    return known_sum(analysis->digest->timing.time.total, analysis->digest->timing.time.clipped);
}

struct analysis *analysis_make(const struct run *run, unsigned parts, const struct analysis_options *options)
{
    /* Whether thrashing explains a time depends on how much of the traffic repeats. */
    if ((parts & ANALYSIS_TIMING) && run_shows(run, KIND(EVENT_THRASH)))
        parts |= ANALYSIS_TRAFFIC;
    struct analysis *analysis = memory_zeroed(1, sizeof *analysis);
    *analysis = (struct analysis){.run = run,
                                  .gap_cap = options->gap_cap,
                                  .parts = parts,
                                  .event_count = run->event_count,
                                  .matches.clock_offset = UNKNOWN};
    if (parts & ANALYSIS_EXPLANATION)
        analysis->explanation = memory_zeroed(1, sizeof *analysis->explanation);
    struct making making = {.analysis = analysis, .options = options};
    run_passes(&making, 3, survey);
    run_passes(&making, 2, make_pass);
    analysis->span_ns = span_of(analysis);
    return analysis;
}

void analysis_drop_events(struct analysis *analysis, struct run *run)
{
    free(analysis->matches.partners);
    analysis->matches.partners = NULL;
    free(analysis->causes);
    analysis->causes = NULL;
    run_drop_events(run);
}

void analysis_free(const struct analysis *analysis)
{
    if (!analysis)
        return;
    if (analysis->digest && !analysis->digest->saved)
        digest_free((struct digest *)analysis->digest);
    if (analysis->explanation)
        explanation_free(analysis->explanation);
    free(analysis->explanation);
    free(analysis->platform);
    free(analysis->causes);
    arrays_free((struct arrays *)&analysis->arrays);
    free(analysis->traffic);
    free(analysis->estimate);
    free(analysis->matches.partners);
    free(analysis->ledger);
    free((void *)analysis);
}

bool analysis_timing(const struct analysis *analysis, int64_t gap_cap, struct timing *timing)
{
    if (!analysis->digest)
        return false;
    *timing = analysis->digest->timing;
    return analysis->run->window.range || active_time_recap(timing, gap_cap);
}
