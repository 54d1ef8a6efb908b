#include "analyze/time_estimate.h"

#include "analyze/driver/block.h"
#include "analyze/gpus.h"
#include "analyze/host_calls.h"
#include "analyze/top_totals.h"
#include "trace/host.h"

#include <math.h>

#define BLOCK ((double)DRIVER_BLOCK)
/* What a GPU takes to start work that was queued already, and the host to issue a launch. */
#define QUEUED_GAP (2.0 * MICROSECOND)
#define LAUNCH_CALL (5.0 * MICROSECOND)
/* A CPU fault takes tens of microseconds to serve, and the program then goes through the pages. */
#define SHORTEST_FAULT_GAP (20.0 * MICROSECOND)
#define USUAL_FAULT_GAP ((double)DEFAULT_GAP_CAP)
/* Waits this close to the work are taken to have lasted through it. */
#define NEARLY 0.9

enum {
    MOST_GPUS_IN_A_NODE = 8,
    SLOW_LAUNCH_FACTOR = 4
};

/* A quantity that totals only bound. */
struct guess {
    double low, best, high;
};

/* Rows summed by kind; what is not recorded is 0. */
struct sums {
    double ns[EVENT_KIND_COUNT], count[EVENT_KIND_COUNT], bytes[EVENT_KIND_COUNT];
    double longest_ns;       /* of a kernel, memset or copy */
    int64_t launch_divisor;  /* the greatest that divides every kernel's launch count */
    int64_t smallest_to_cpu; /* of the migrations; 0 if unknown */
    int64_t largest_to_cpu;
    size_t named_gpus;
};

struct evidence {
    const struct run *run;
    struct sums sums;
    struct host_calls host;
    double cap;
    double on_gpu_ns, copy_ns;
    double operations; /* kernels, memsets and copies */
    /* Shares of the migrations that no kernel or copy was waiting for, and which so add to the time. */
    struct guess apart[ROUTE_COUNT];
};

static struct guess exactly(double value)
{
    return (struct guess){value, value, value};
}

static void add_scaled(struct guess *sum, struct guess term, double factor)
{
    sum->low += term.low * factor;
    sum->best += term.best * factor;
    sum->high += term.high * factor;
}

static double clamp(double value, double low, double high)
{
    return fmax(low, fmin(value, high));
}

static int64_t whole_ns(double ns)
{
    return (int64_t)llround(clamp(ns, 0, (double)TIME_LIMIT / 4));
}

static int64_t common_divisor(int64_t a, int64_t b)
{
    while (b) {
        int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static struct sums sum_rows(const struct run *run)
{
    struct sums sums = {.named_gpus =
                            gpus_showing(run, (KINDS_GPU_ACTIVITY | KINDS_UM) & ~KIND(EVENT_CPU_FAULT))};
    for (size_t i = 0; i < run->totals.count; i++) {
        const struct total *row = &run->totals.rows[i];
        const struct tally *tally = &row->tally;
        if (!(KIND(row->kind) & (KINDS_GPU_ACTIVITY | KINDS_UM)))
            continue;
        enum event_kind kind = copy_route(run, row->kind, row->source_memory, row->target_memory);
        sums.ns[kind] += (double)max64(tally->ns, 0);
        sums.count[kind] += (double)(known(tally->count) ? tally->count : 1);
        sums.bytes[kind] += (double)max64(tally->bytes, 0);
        if (KIND(row->kind) & KINDS_GPU_ACTIVITY)
            sums.longest_ns =
                fmax(sums.longest_ns, fmax((double)tally->max_ns, known_ratio(tally->ns, tally->count)));
        if (row->kind == EVENT_KERNEL)
            sums.launch_divisor = common_divisor(max64(tally->count, 1), sums.launch_divisor);
        if (row->kind == EVENT_UM_DTOH && tally->min_bytes > 0) {
            sums.smallest_to_cpu = min64(sums.smallest_to_cpu ? sums.smallest_to_cpu : TIB, tally->min_bytes);
            sums.largest_to_cpu = max64(sums.largest_to_cpu, tally->max_bytes);
        }
    }
    return sums;
}

static bool counts(const struct run *run, enum event_kind kind)
{
    return known(run_tally(run, KIND(kind)).count) || run_shows(run, KIND(kind));
}

static bool mostly_blocks(const struct sums *sums, enum event_kind kind)
{
    return sums->bytes[kind] >= sums->count[kind] * BLOCK / 2;
}

/* A fault holds its kernel until the pages arrive. A prefetch, or a GPU that cannot fault, moves them first.
 */
static struct guess apart_towards_gpu(const struct evidence *evidence, enum event_kind kind)
{
    const struct sums *sums = &evidence->sums;
    double fault_ns = sums->ns[EVENT_GPU_FAULT];
    if (!sums->ns[kind] ||
        (!sums->count[EVENT_GPU_FAULT] &&
         (counts(evidence->run, EVENT_GPU_FAULT) || gpu_of_run(evidence->run).demand_paging == ABILITY_NO)))
        return exactly(1);
    double room = fault_ns ? fault_ns : evidence->on_gpu_ns + evidence->copy_ns;
    double least = fmax(0, 1 - room / sums->ns[kind]);
    bool blocks = mostly_blocks(sums, kind);
    bool only_faults = !evidence->host.prefetches && !blocks && (fault_ns || evidence->host.timed);
    return (struct guess){least, blocks ? 1 : least, only_faults && fault_ns ? least : 1};
}

/* An eviction makes room for a fault, and so lies inside a kernel. A CPU fault moves part of one block. */
static struct guess apart_towards_cpu(const struct evidence *evidence)
{
    const struct sums *sums = &evidence->sums;
    double bytes = sums->bytes[EVENT_UM_DTOH];
    bool faults_counted = counts(evidence->run, EVENT_CPU_FAULT);
    double most_by_faults =
        faults_counted && bytes ? fmin(1, sums->count[EVENT_CPU_FAULT] * BLOCK / bytes) : 1;
    bool may_evict = (most_by_faults < 1 || (double)sums->largest_to_cpu >= BLOCK) &&
                     evidence->apart[ROUTE_TO_GPU].low < 1;
    if (may_evict && evidence->host.timed && !evidence->host.prefetches)
        return (struct guess){0,
                              faults_counted ? fmin(1, sums->count[EVENT_CPU_FAULT] * BLOCK / 6 / bytes) : 0,
                              most_by_faults};
    if (may_evict)
        return (struct guess){0, mostly_blocks(sums, EVENT_UM_DTOH) ? 1 : most_by_faults, 1};
    /* Thrashing shows that the CPU was at the pages while a kernel ran. */
    return (struct guess){run_shows(evidence->run, KIND(EVENT_THRASH) | KIND(EVENT_THROTTLE)) ? 0 : 1, 1, 1};
}

/* By the driver's tree rule, a fault leaves one to three records: twelve in six faults, or ten on 64 KiB
 * pages. */
static struct guess faults_that_moved_data(const struct evidence *evidence)
{
    const struct sums *sums = &evidence->sums;
    double records = sums->count[EVENT_UM_DTOH];
    if ((double)sums->smallest_to_cpu >= BLOCK)
        return exactly(0);
    bool counted = counts(evidence->run, EVENT_CPU_FAULT);
    double most = counted ? fmin(records, sums->count[EVENT_CPU_FAULT]) : records;
    double usual = fmin(most, ceil(records * (sums->smallest_to_cpu >= BIG_PAGE ? 0.6 : 0.5)));
    bool blocks = (double)sums->largest_to_cpu >= BLOCK;
    double least = blocks || !counted ? 0 : fmin(most, ceil(records / 3));
    return (struct guess){least * evidence->apart[ROUTE_TO_CPU].low,
                          blocks ? fmin(usual, records * evidence->apart[ROUTE_TO_CPU].best / 2) : usual,
                          most};
}

static struct guess fault_gaps(const struct evidence *evidence)
{
    struct guess faults = faults_that_moved_data(evidence);
    return (struct guess){faults.low * fmin(evidence->cap, SHORTEST_FAULT_GAP),
                          faults.best * fmin(evidence->cap, USUAL_FAULT_GAP), faults.high * evidence->cap};
}

/* The blocks that prefetches move follow each other with gaps, as copies do. */
static double prefetched_blocks(const struct evidence *evidence)
{
    const struct sums *sums = &evidence->sums;
    double blocks = 0;
    for (int route = 0; route < ROUTE_COUNT; route++) {
        enum event_kind kind = EVENT_UM_HTOD + route;
        if (route != ROUTE_TO_CPU || (double)sums->largest_to_cpu >= BLOCK)
            blocks += fmin(sums->count[kind], ceil(sums->bytes[kind] / BLOCK)) * evidence->apart[route].high;
    }
    return blocks;
}

/*
 * Between operations. What the host spends in calls beyond the GPU's work is idle time. Its own code is not
 * seen: where data changes hands it may run past the cap, and elsewhere it only leads to the next launch.
 */
static struct guess operation_gaps(const struct evidence *evidence, double work_ns)
{
    const struct host_calls *host = &evidence->host;
    const struct sums *sums = &evidence->sums;
    double cap = evidence->cap;
    double blocks = prefetched_blocks(evidence);
    double gaps = fmax(0, evidence->operations + blocks - 1);
    double most = gaps * cap;
    if (!host->timed)
        return (struct guess){0, gaps * fmin(cap, LAUNCH_CALL), most};
    double shown = clamp((double)host->driving_ns - work_ns, 0, most);
    double best = fmax(shown, gaps * fmin(cap, QUEUED_GAP));
    double handovers =
        fmax((double)host->copies, sums->count[EVENT_COPY_HTOD] + sums->count[EVENT_COPY_DTOH]);
    double own_code = (handovers + blocks + 1) * cap + fmax((double)host->launch_ns, gaps * LAUNCH_CALL);
    /* Calls that outlast every gap were not all waiting for this work, and prove nothing. */
    return (struct guess){shown < most ? shown : 0, best, fmin(most, best + own_code)};
}

static bool leaves_out(const struct run *run, unsigned kinds, enum event_kind usual)
{
    return !run_shows(run, kinds) && !counts(run, usual);
}

/*
 * Memsets, copies and prefetches that were called for, but that the profile leaves out, show as waits that
 * nothing else accounts for. It adds them to the parts of `time`.
 */
static struct guess unseen_transfers(const struct evidence *evidence, double work_ns,
                                     struct active_time *time)
{
    const struct host_calls *host = &evidence->host;
    const struct run *run = evidence->run;
    bool memsets = host->memset_ns && leaves_out(run, KIND(EVENT_MEMSET), EVENT_MEMSET);
    bool copies = host->copies && leaves_out(run, KINDS_COPY, EVENT_COPY_HTOD);
    bool prefetches = host->prefetches && leaves_out(run, KINDS_MIGRATION, EVENT_UM_HTOD);
    double waited = memsets || copies || prefetches ? fmax(0, (double)host->driving_ns - work_ns) : 0;
    /* On managed memory, where a memset can take long, its own call waits for it. */
    double set = memsets ? fmin(waited, (double)host->memset_ns) : 0;
    double moved = copies || prefetches ? waited - set : 0;
    time->parts[PART_KERNEL] += whole_ns(set);
    (copies ? time->copy : time->migration)[ROUTE_OTHER] += whole_ns(moved);
    /* Some of the waiting may be overhead, and the host need not wait for an asynchronous transfer at all. */
    return (struct guess){(set + moved) / 2, set + moved, waited + set + moved};
}

/* GPUs that share work launch each kernel equally often. */
static size_t gpus_that_launches_allow(const struct sums *sums, size_t most)
{
    while (most > 1 && (!sums->launch_divisor || sums->launch_divisor % (int64_t)most))
        most--;
    return most;
}

static void count_gpus(const struct evidence *evidence, struct time_estimate *estimate)
{
    const struct sums *sums = &evidence->sums;
    estimate->gpus = (size_t)clamp((double)sums->named_gpus, 1, sums->count[EVENT_KERNEL]);
    if (sums->named_gpus)
        return;
    size_t contexts = (size_t)min64((int64_t)evidence->host.contexts, DEVICE_LIMIT);
    estimate->gpus = gpus_that_launches_allow(sums, contexts);
    estimate->gpus_inferred = estimate->gpus > 1;
}

/*
 * One thread that drives several GPUs waits once for all of them, so its calls span the work. Where waits sum
 * to all the work, either each GPU had its thread or the GPUs took turns, and totals cannot tell which.
 */
static struct guess across_gpus(const struct evidence *evidence, struct guess work,
                                struct time_estimate *estimate)
{
    const struct host_calls *host = &evidence->host;
    double share = fmax(work.best / (double)estimate->gpus, evidence->sums.longest_ns);
    double least = fmax(work.low / (double)estimate->gpus, evidence->sums.longest_ns);
    double driving = (double)host->driving_ns;
    estimate->may_be_serial = driving < NEARLY * share || driving > NEARLY * work.best;
    if (estimate->may_be_serial)
        return (struct guess){estimate->gpus_inferred ? evidence->sums.longest_ns : least, share, work.high};
    double best = fmax(share, driving);
    return (struct guess){least, best,
                          fmin(work.high, best + (double)host->other_ns + work.high - work.best)};
}

/* On one GPU, only work in different streams overlaps: copies with kernels, and seldom kernels with kernels.
 */
static struct guess on_one_gpu(const struct evidence *evidence, struct guess work)
{
    const struct sums *sums = &evidence->sums;
    const struct host_calls *host = &evidence->host;
    double engine = fmax(evidence->on_gpu_ns, fmax(sums->ns[EVENT_COPY_HTOD], sums->ns[EVENT_COPY_DTOH]));
    if (!host->timed && !sums->named_gpus) {
        double gpus = (double)gpus_that_launches_allow(sums, MOST_GPUS_IN_A_NODE);
        work.low = fmax(work.low / gpus, sums->longest_ns);
    } else if (host->streams) {
        work.low = clamp((double)host->driving_ns, sums->longest_ns, work.low);
        work.best = clamp((double)host->driving_ns, fmin(engine, work.best), work.best);
    }
    return work;
}

static double take(double *from, double most)
{
    double taken = fmin(*from, most);
    *from -= taken;
    return taken;
}

/* Faults and the migrations that serve them come out of the kernels and copies that they stalled. */
static void split_into_parts(const struct evidence *evidence, double scale, struct active_time *time)
{
    const double *ns = evidence->sums.ns;
    double served = 0;
    for (int route = 0; route < ROUTE_COUNT; route++)
        served += ns[EVENT_UM_HTOD + route] * (1 - evidence->apart[route].best);
    double stalled = fmax(ns[EVENT_GPU_FAULT], served);
    double kernel = evidence->on_gpu_ns;
    double copy[ROUTE_COUNT] = {ns[EVENT_COPY_HTOD], ns[EVENT_COPY_DTOH], ns[EVENT_COPY_HTOH]};
    bool in_copies = stalled > kernel && stalled <= kernel + evidence->copy_ns;
    double found = in_copies ? 0 : take(&kernel, stalled);
    for (int route = 0; route < ROUTE_COUNT; route++)
        found += in_copies || found < served ? take(&copy[route], (in_copies ? stalled : served) - found) : 0;
    found += take(&kernel, stalled - found);
    if (!evidence->on_gpu_ns)
        found = stalled;
    /* Migrations each way can overlap, and sum to more than the kernels that hold them. */
    double kept = served > found ? found / served : 1;
    for (int route = 0; route < ROUTE_COUNT; route++) {
        double apart = evidence->apart[route].best;
        time->migration[route] = whole_ns(scale * ns[EVENT_UM_HTOD + route] * (apart + kept * (1 - apart)));
        time->copy[route] = whole_ns(scale * copy[route]);
    }
    time->parts[PART_GPU_FAULT] = whole_ns(scale * (found - served));
    time->parts[PART_KERNEL] = whole_ns(scale * kernel);
}

static struct evidence gather(const struct run *run, int64_t gap_cap)
{
    struct evidence evidence = {.run = run, .sums = sum_rows(run), .cap = (double)gap_cap};
    const double *ns = evidence.sums.ns;
    evidence.on_gpu_ns = ns[EVENT_KERNEL] + ns[EVENT_MEMSET] + ns[EVENT_COPY_DTOD];
    evidence.copy_ns = ns[EVENT_COPY_HTOD] + ns[EVENT_COPY_DTOH] + ns[EVENT_COPY_HTOH];
    double all_ns = 0;
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        evidence.operations += KIND(kind) & KINDS_GPU_ACTIVITY ? evidence.sums.count[kind] : 0;
        all_ns += KIND(kind) & KINDS_ACTIVE ? ns[kind] : 0;
    }
    bool all_seen = !leaves_out(run, KINDS_COPY, EVENT_COPY_HTOD);
    evidence.host =
        host_calls_read(run, all_seen ? whole_ns(all_ns + evidence.operations * LAUNCH_CALL) : TIME_LIMIT);
    evidence.apart[ROUTE_TO_GPU] = apart_towards_gpu(&evidence, EVENT_UM_HTOD);
    evidence.apart[ROUTE_OTHER] = apart_towards_gpu(&evidence, EVENT_UM_DTOD);
    evidence.apart[ROUTE_TO_CPU] = apart_towards_cpu(&evidence);
    return evidence;
}

/* All that the GPUs and their links did, one thing after another. */
static struct guess serial_work(const struct evidence *evidence)
{
    const double *ns = evidence->sums.ns;
    struct guess work = exactly(evidence->on_gpu_ns + evidence->copy_ns);
    if (!evidence->on_gpu_ns)
        work = exactly(fmax(work.best, ns[EVENT_GPU_FAULT]));
    for (int route = 0; route < ROUTE_COUNT; route++)
        add_scaled(&work, evidence->apart[route], ns[EVENT_UM_HTOD + route]);
    return work;
}

struct time_estimate time_estimate(const struct run *run, int64_t gap_cap, const struct active_time *traced)
{
    struct evidence evidence = gather(run, gap_cap);
    struct time_estimate estimate = {.time = {.clipped = UNKNOWN, .at_cap = {UNKNOWN, UNKNOWN, UNKNOWN}}};
    count_gpus(&evidence, &estimate);
    struct guess work = serial_work(&evidence);
    /* A text trace may cut its GPUs' names so that they read as one, where its summary would name each. */
    if (traced && estimate.gpus == 1 && traced->at_cap[0] > 0 && evidence.sums.named_gpus)
        estimate.gpus = (size_t)clamp(round(evidence.sums.ns[EVENT_KERNEL] / (double)traced->at_cap[0]), 1,
                                      (double)gpus_that_launches_allow(&evidence.sums, MOST_GPUS_IN_A_NODE));
    if (!work.high)
        return estimate;
    struct guess total =
        estimate.gpus > 1 ? across_gpus(&evidence, work, &estimate) : on_one_gpu(&evidence, work);
    split_into_parts(&evidence, work.best ? total.best / work.best : 1, &estimate.time);

    /* CPU faults, and what they move, keep the host out of calls. */
    double waited_for = work.best - evidence.sums.ns[EVENT_UM_DTOH] * evidence.apart[ROUTE_TO_CPU].best;
    struct guess unseen = unseen_transfers(&evidence, waited_for, &estimate.time);
    struct guess gaps = fault_gaps(&evidence);
    add_scaled(&gaps, operation_gaps(&evidence, waited_for + unseen.best), 1);
    if (estimate.gpus > 1)
        gaps = (struct guess){0, gaps.best / (double)estimate.gpus, gaps.high};
    add_scaled(&total, unseen, 1);
    add_scaled(&total, gaps, 1);
    /* Pages that came back unseen have to be freed, which takes time in proportion. */
    if (run_shows_managed_memory(run) && !counts(run, EVENT_UM_DTOH) && !run_shows(run, KINDS_MIGRATION))
        total.high += (double)evidence.host.other_ns;

    estimate.time.parts[PART_GAP] = whole_ns(gaps.best);
    active_time_add_up(&estimate.time);
    if (traced)
        total = (struct guess){fmin(total.low, (double)traced->total), 0,
                               fmax(total.high, (double)traced->total)};
    estimate.low = min64(max64(whole_ns(total.low), 1), estimate.time.total);
    estimate.high = max64(whole_ns(total.high), estimate.time.total);
    return estimate;
}

bool slow_launch_find(const struct run *run, struct slow_launch *launch)
{
    *launch = (struct slow_launch){0};
    for (size_t i = 0; i < run->totals.count; i++) {
        const struct total *row = &run->totals.rows[i];
        const struct tally *tally = &row->tally;
        if (row->kind != EVENT_KERNEL || tally->count < 2 || tally->max_ns <= 0 || tally->ns < tally->max_ns)
            continue;
        int64_t usual = (tally->ns - tally->max_ns) / (tally->count - 1);
        if (tally->max_ns / SLOW_LAUNCH_FACTOR >= usual &&
            tally->max_ns - usual > launch->ns - launch->usual_ns)
            *launch = (struct slow_launch){
                .name = row->name, .ns = tally->max_ns, .usual_ns = usual, .fastest_ns = tally->min_ns};
    }
    int64_t excess = launch->ns - launch->usual_ns;
    if (!excess || excess < run_tally(run, KIND(EVENT_KERNEL)).ns / 10)
        return false;
    launch->paging_ns = run_tally(run, KIND(EVENT_GPU_FAULT)).ns;
    launch->explained = known(launch->paging_ns) && (double)launch->paging_ns >= NEARLY * (double)excess;
    return true;
}
