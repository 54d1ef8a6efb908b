/* Advice that the program gave, or that the driver took upon itself, and that may be doing harm. */
#include "analyze/findings/detector.h"
#include "trace/host.h"

enum {
    MANY_LAUNCHES = 10,
    FAULTS_FOR_EACH_MIGRATION = 10,
    MANY_CPU_FAULTS = 64
};

/* No vendor's profile has the arguments, so there any call of cudaMemAdvise may be the one. */
static bool may_be_advised(const struct attribution *attribution, const struct usage *usage,
                           enum memory_advice advice)
{
    const struct run *run = attribution->run;
    return run->code.hints_recorded ? usage->advice[advice] != NULL : run_calls(run, "MemAdvise");
}

/* Whether the profile would show the calls if there were any. */
static bool shows_advice(const struct run *run)
{
    return run->code.hints_recorded || run_shows(run, KIND(EVENT_API));
}

bool faults_recur(const struct attribution *attribution, const struct usage *usage)
{
    int64_t launches = attribution->tallies[EVENT_KERNEL].count;
    int64_t groups = usage_fault_groups(usage);
    int64_t migrations =
        usage_in_direction(usage, TO_GPU).records + usage_in_direction(usage, BETWEEN_GPUS).records;
    return migrations && launches >= MANY_LAUNCHES && groups >= launches &&
           groups / FAULTS_FOR_EACH_MIGRATION > migrations;
}

/* The driver's prefetching leaves six faults for a block, unless the pages are read-mostly. */
static bool filled_page_by_page(const struct attribution *attribution, const struct usage *usage)
{
    int64_t pages = usage_in_direction(usage, TO_GPU).bytes / attribution->platform->page.bytes;
    int64_t fills = usage->cpu_faults - usage_in_direction(usage, TO_CPU).records;
    return fills >= MANY_CPU_FAULTS && pages && fills >= pages / 2 && fills / 2 <= pages &&
           !attribution->platform->withholds_prefetch;
}

static unsigned read_mostly_signs(const struct attribution *attribution, const struct usage *usage)
{
    const struct run *run = attribution->run;
    bool gpu_writes = usage->advice[SET_READ_MOSTLY] && !usage->advice[UNSET_READ_MOSTLY] && usage->array &&
                      usage->gpu_faults[ACCESS_WRITE] + usage->gpu_faults[ACCESS_ATOMIC] > 0;
    unsigned signs = (gpu_writes || faults_recur(attribution, usage) ? SIGN_FAULTS_RECUR : 0) |
                     (filled_page_by_page(attribution, usage) ? SIGN_PAGE_BY_PAGE : 0);
    /* Thrashing, too, makes the CPU fault on single pages. */
    if (signs == SIGN_PAGE_BY_PAGE && usage->thrashed.records)
        return 0;
    if (!signs || !takes_hints(attribution) || usage->mapped.records ||
        is_system_memory(attribution, usage->array))
        return 0;
    if (may_be_advised(attribution, usage, SET_READ_MOSTLY))
        return signs | SIGN_ADVISED;
    return !shows_advice(run) && signs == (SIGN_FAULTS_RECUR | SIGN_PAGE_BY_PAGE) ? signs : 0;
}

bool detect_read_mostly_written(const struct attribution *attribution, struct finding *finding)
{
    const struct usage *usage = finding->usage;
    finding->signs = read_mostly_signs(attribution, usage);
    finding->confidence = attribution->run->code.hints_recorded ? CONFIDENCE_HIGH : CONFIDENCE_MEDIUM;
    finding->cost = usage_in_direction(usage, TO_GPU);
    if (finding->signs & SIGN_FAULTS_RECUR) {
        finding->hint = hint_for_gpu(HINT_DROP_READ_MOSTLY, usage);
        finding->cost.ns = known(attribution->paging_ns) ? finding->cost.ns : UNKNOWN;
    } else {
        /* The cost is in CPU faults, which no profiler times. */
        finding->cost.ns = UNKNOWN;
    }
    return finding->signs;
}

static bool faults_only_map(const struct usage *usage)
{
    return usage->mapped.records && usage_fault_groups(usage) && !usage_in_direction(usage, TO_GPU).records &&
           !usage_in_direction(usage, TO_GPU).bytes;
}

bool faults_have_another_cause(const struct attribution *attribution, const struct usage *usage)
{
    return faults_only_map(usage) || faults_alternate(attribution, usage) ||
           (read_mostly_signs(attribution, usage) & SIGN_FAULTS_RECUR);
}

static bool forced_by_driver(const struct attribution *attribution, const struct usage *usage)
{
    const int64_t *mappings = usage->mappings;
    if (mappings[MAP_POLICY] + mappings[MAP_COHERENCE] > usage->mapped.records / 2)
        return false;
    return mappings[MAP_THRASHING] || mappings[MAP_OUT_OF_MEMORY] || mappings[MAP_EVICTION] ||
           usage->thrashed.bytes >= usage->mapped.bytes / 2 + 1 || run_evicted(attribution->eviction);
}

bool detect_remote_mapping(const struct attribution *attribution, struct finding *finding)
{
    const struct usage *usage = finding->usage;
    finding->confidence = CONFIDENCE_LOW;
    if (!usage->mapped.records) {
        finding->cost = usage->mapped_by_cpu;
        finding->signs |= SIGN_CPU_MAPS;
        return finding->cost.records;
    }
    finding->cost = usage->mapped;
    if (faults_only_map(usage)) {
        finding->cost.ns = usage->paged[TO_GPU].ns;
        finding->cost.unseen_ns = max64(finding->cost.unseen_ns - finding->cost.ns, 0);
        finding->signs |= SIGN_FAULTS_TO_MAP;
    }
    bool forced = forced_by_driver(attribution, usage);
    if (!forced && (may_be_advised(attribution, usage, SET_PREFERRED_LOCATION) ||
                    may_be_advised(attribution, usage, SET_ACCESSED_BY)))
        finding->signs |= SIGN_ADVISED;
    /* Reading once over the link is as fast as moving, and a few shared values are best left on the host. */
    bool reused = attribution->tallies[EVENT_KERNEL].count - usage->launches_before_mapping >= MANY_LAUNCHES;
    bool slow_to_map = (finding->signs & SIGN_ADVISED) && finding->cost.ns > finding->cost.unseen_ns &&
                       usage->mapped.bytes >= DRIVER_BLOCK;
    bool by_advice = (finding->signs & SIGN_ADVISED) || (!forced && !shows_advice(attribution->run));
    if (by_advice && (reused || slow_to_map) && usage->mapped.bytes > BIG_PAGE) {
        finding->hint = hint_for_gpu(HINT_DROP_REMOTE_ACCESS, usage);
        finding->confidence = CONFIDENCE_MEDIUM;
        finding->signs |= SIGN_LEADS;
    }
    return takes_hints(attribution) &&
           (finding->cost.ns || finding->cost.unseen_ns || !known(attribution->tallies[EVENT_KERNEL].ns));
}
