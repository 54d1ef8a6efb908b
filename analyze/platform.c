#include "analyze/platform.h"

#include "trace/host.h"

#include <math.h>
#include <string.h>

/* A smaller migration's time is mostly latency. */
#define LEAST_TELLING_RECORD BIG_PAGE
/* The first few migrations of a run are slow on any link. */
#define LEAST_TELLING_BYTES MIB
/* More of the largest migrations each way would not change their rate. */
#define ENOUGH_RECORDS 16384
#define FIRST_DRIVER_TO_WITHHOLD_PREFETCH 590

bool page_size_is_valid(int64_t bytes)
{
    return bytes >= SMALL_PAGE && bytes <= DRIVER_BLOCK && (bytes & (bytes - 1)) == 0;
}

static bool has_big_multiples_only(const struct run *run)
{
    for (size_t i = 0; i < run->totals.count; i++) {
        const struct total *row = &run->totals.rows[i];
        if ((KIND(row->kind) & KINDS_MIGRATION) && known(row->tally.max_bytes) &&
            row->tally.max_bytes % BIG_PAGE != 0)
            return false;
    }
    for (size_t i = 0; i < run->event_count + run->untimed_count; i++) {
        const struct event *event = &run->events[i];
        if (event_is(event, KINDS_MIGRATION) && known(event->bytes) && event->bytes % BIG_PAGE != 0)
            return false;
    }
    return true;
}

struct page_size page_size_of(const struct run *run)
{
    if (page_size_is_valid(run->page_size))
        return (struct page_size){run->page_size, PAGE_RECORDED};

    /* Totals are all that a summary has. Its sums are rounded, so only the extremes count. */
    int64_t smallest = INT64_MAX;
    for (size_t i = 0; i < run->totals.count; i++) {
        const struct total *row = &run->totals.rows[i];
        if ((KIND(row->kind) & KINDS_MIGRATION) && known(row->tally.min_bytes) && row->tally.min_bytes > 0)
            smallest = min64(smallest, row->tally.min_bytes);
    }
    if (smallest == BIG_PAGE && has_big_multiples_only(run))
        return (struct page_size){BIG_PAGE, PAGE_INFERRED};
    return (struct page_size){SMALL_PAGE, smallest <= BIG_PAGE ? PAGE_INFERRED : PAGE_ASSUMED};
}

bool run_may_lack_records(const struct run *run, const struct note_type *excused)
{
    for (size_t i = 0; i < run->notes.count; i++) {
        const struct note *note = &run->notes.items[i];
        if (note->severity != NOTE_INFO && strcmp(note->id, NOTE_UNTIMED_RECORDS.id) != 0 &&
            (!excused || strcmp(note->id, excused->id) != 0))
            return true;
    }
    return false;
}

static bool lists_every_call(const struct run *run)
{
    return run_shows(run, KIND(EVENT_API)) && !run_is_part(run) &&
           !run_may_lack_records(run, &NOTE_PROGRAM_FAILED);
}

/* Narrows each direction's totals to the records of over half its largest size. */
static void keep_largest_migrations(const struct run *run, struct tally moved[2], int64_t *shortest_ns)
{
    struct tally largest[2] = {0};
    for (size_t i = 0; i < run->event_count && min64(largest[0].count, largest[1].count) < ENOUGH_RECORDS;
         i++) {
        const struct event *event = event_streamed(&run->events[i]);
        if (!event_is(event, KIND(EVENT_UM_HTOD) | KIND(EVENT_UM_DTOH)) || event->duration == 0)
            continue;
        size_t way = event->kind == EVENT_UM_DTOH;
        *shortest_ns = known(*shortest_ns) ? min64(*shortest_ns, event->duration) : event->duration;
        if (known(moved[way].max_bytes) && event->bytes > moved[way].max_bytes / 2) {
            largest[way].count++;
            largest[way].bytes += event->bytes;
            largest[way].ns += event->duration;
        }
    }
    memcpy(moved, largest, sizeof largest);
}

static double rate_of(const struct tally *moved, double ceiling)
{
    const double rounding = 1.05;
    if (moved->count <= 0 || moved->bytes / moved->count < LEAST_TELLING_RECORD)
        return NAN;
    double rate = known_ratio(moved->bytes, moved->ns);
    return rate > ceiling * rounding ? NAN : rate;
}

static struct host_link link_of(const struct run *run, const struct gpu *gpu, struct page_size page)
{
    struct tally moved[2] = {run_tally(run, KIND(EVENT_UM_HTOD)), run_tally(run, KIND(EVENT_UM_DTOH))};
    bool enough = max64(moved[0].bytes, moved[1].bytes) >= LEAST_TELLING_BYTES;
    struct host_link link = {gpu->link, gpu->link_rate, .from_totals = !run->event_count,
                             .latency_ns = UNKNOWN};
    if (!link.from_totals)
        keep_largest_migrations(run, moved, &link.latency_ns);
    double up = rate_of(&moved[0], link.ceiling);
    double down = rate_of(&moved[1], link.ceiling);
    link.to_gpu_rate = isnan(up) ? down : up;
    link.to_cpu_rate = isnan(down) ? up : down;

    /* Before Grace, NVLink reached only POWER hosts, whose pages are 64 KiB. */
    double fastest = fmax(up, down);
    bool small_pages = page.bytes == SMALL_PAGE && page.source != PAGE_ASSUMED;
    if (gpu->pcie_rate < gpu->link_rate && !host_is(run, HOST_POWER) && !(fastest > gpu->pcie_rate) &&
        (small_pages || (enough && !isnan(fastest)))) {
        link.name = "PCIe";
        link.ceiling = gpu->pcie_rate;
    }
    return link;
}

static enum host_system system_of(const struct run *run, const struct gpu *gpu)
{
    if (run->windows)
        return SYSTEM_WINDOWS;
    if (host_is(run, HOST_WSL))
        return SYSTEM_WSL;
    if (host_is(run, HOST_INTEGRATED) || gpu->integrated)
        return SYSTEM_TEGRA;
    return run_shows(run, KINDS_FAULT) ? SYSTEM_LINUX : SYSTEM_UNKNOWN;
}

static enum ability demand_paging_of(const struct run *run, const struct platform *platform)
{
    if (platform->system == SYSTEM_WINDOWS || platform->system == SYSTEM_WSL)
        return ABILITY_NO;
    struct tally gpu_faults = run_tally(run, KIND(EVENT_GPU_FAULT));
    if (gpu_faults.count > 0 || gpu_faults.faults > 0)
        return ABILITY_YES;
    if (platform->gpu.demand_paging == ABILITY_NO || run_has(run, DETAIL_CUDA6_COUNTERS))
        return ABILITY_NO;
    return run_tally(run, KIND(EVENT_CPU_FAULT)).count > 0 ? platform->gpu.demand_paging : ABILITY_UNKNOWN;
}

/* Grace and POWER9 have ATS: the first is never on PCIe, and the second shows by outrunning it. */
static enum system_memory system_memory_of(const struct run *run, const struct platform *platform)
{
    const struct gpu *gpu = &platform->gpu;
    bool grace = gpu->link && isnan(gpu->pcie_rate) && host_is(run, HOST_ARM);
    bool power9 = gpu->architecture == ARCHITECTURE_VOLTA &&
                  (host_is(run, HOST_POWER) ||
                   fmax(platform->link.to_gpu_rate, platform->link.to_cpu_rate) > gpu->pcie_rate);
    if (host_has_ats(run) || grace || power9)
        return SYSTEM_MEMORY_ATS;
    return host_is(run, HOST_HMM) ? SYSTEM_MEMORY_HMM : SYSTEM_MEMORY_UNKNOWN;
}

static bool shows_access_counters(const struct run *run)
{
    for (size_t i = 0; i < run->totals.count; i++)
        if ((KIND(run->totals.rows[i].kind) & KINDS_MIGRATION) &&
            run->totals.rows[i].cause == CAUSE_ACCESS_COUNTERS)
            return true;
    return false;
}

static enum ability prefetches_of(const struct run *run)
{
    for (size_t i = 0; i < run->code.action_count; i++)
        if (run->code.actions[i].kind == ACTION_PREFETCH)
            return ABILITY_YES;
    if (run_calls(run, "MemPrefetch") || run_calls(run, "AndPrefetch"))
        return ABILITY_YES;
    bool sees_all = run->code.hints_recorded && !run_may_lack_records(run, &NOTE_PROGRAM_FAILED);
    return sees_all || lists_every_call(run) ? ABILITY_NO : ABILITY_UNKNOWN;
}

static bool may_prefer_a_location(const struct run *run)
{
    for (size_t i = 0; i < run->code.action_count; i++)
        if (run->code.actions[i].kind == ACTION_ADVISE &&
            run->code.actions[i].advice == SET_PREFERRED_LOCATION)
            return true;
    return !run->code.hints_recorded && run_calls(run, "MemAdvise");
}

static unsigned unseen_on(const struct run *run, const struct platform *platform)
{
    unsigned unseen = 0;
    if (platform->shared_memory || platform->system == SYSTEM_WSL || host_is(run, HOST_NO_UM_TRACING))
        unseen = KINDS_UM;
    else if (platform->system == SYSTEM_WINDOWS)
        unseen = KINDS_FAULT | KINDS_THRASH_CONTROL;
    return unseen & ~run->totals.kinds;
}

struct platform platform_of_run(const struct run *run)
{
    struct platform platform = {
        .gpu = gpu_of_run(run),
        .driver = host_driver(run),
        .confidential = host_is(run, HOST_CONFIDENTIAL),
        .page = page_size_of(run),
    };
    platform.system = system_of(run, &platform.gpu);
    platform.shared_memory = platform.system == SYSTEM_TEGRA;
    platform.demand_paging = demand_paging_of(run, &platform);
    platform.link = link_of(run, &platform.gpu, platform.page);
    platform.system_memory = system_memory_of(run, &platform);
    platform.only_system_memory = platform.system_memory != SYSTEM_MEMORY_UNKNOWN && lists_every_call(run) &&
                                  !run_shows_managed_memory(run);
    platform.prefetches = prefetches_of(run);
    platform.withholds_prefetch =
        platform.driver >= FIRST_DRIVER_TO_WITHHOLD_PREFETCH && may_prefer_a_location(run);
    platform.access_counters = platform.system_memory == SYSTEM_MEMORY_ATS || shows_access_counters(run);
    platform.unseen = unseen_on(run, &platform);
    return platform;
}

const char *page_source_id(enum page_source source)
{
    static const char *const IDS[] = {"given", "recorded", "inferred", "assumed"};
    return IDS[source];
}

const char *host_system_id(enum host_system system)
{
    static const char *const IDS[] = {NULL, "linux", "windows", "wsl", "tegra"};
    return IDS[system];
}

const char *system_memory_id(enum system_memory memory)
{
    static const char *const IDS[] = {NULL, "hmm", "ats"};
    return IDS[memory];
}
