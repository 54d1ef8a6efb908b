/* A finding in words: its title, the evidence, and what to try. */
#include "report/explain/parts.h"

#include <math.h>
#include <stdlib.h>

/* The driver calls it thrashing when events on one page follow each other within this time. */
#define THRASHING_LAPSE (500 * MICROSECOND)

struct wording {
    const struct attribution *attribution;
    const struct finding *finding;
    const struct usage *usage;
    struct text evidence, fix;
};

PRINTF_LIKE(2) static void say(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *sentence = string_vformat(format, arguments);
    va_end(arguments);
    text_join(text, " ", sentence);
    free(sentence);
}

static bool shows(const struct wording *words, enum sign sign)
{
    return words->finding->signs & sign;
}

static void say_speed(struct wording *words, const char *took, const struct cost *cost,
                      enum direction direction)
{
    if (!cost->bytes || !cost->ns)
        return;
    const struct host_link *link = &words->attribution->platform->link;
    double measured = attribution_bulk_rate(words->attribution, direction);
    bool rated = isnan(measured) || measured == link->ceiling;
    say(&words->evidence, "%s %s, or %s", took, format_time(cost->ns).text,
        format_rate(known_ratio(cost->bytes, cost->ns)).text);
    if (!rated)
        text_addf(&words->evidence, "; the largest migrations ran at %s", format_rate(measured).text);
    else if (!isnan(link->ceiling))
        text_addf(&words->evidence, "; this GPU's link carries at most %s", format_rate(link->ceiling).text);
    text_add(&words->evidence, ".");
}

static bool faults_timed(const struct wording *words)
{
    return known(words->attribution->tallies[EVENT_GPU_FAULT].ns);
}

static void say_risk(struct wording *words)
{
    say(&words->fix, "%s Measure it.", hint_risk(words->finding->hint.kind));
}

static void say_pieces(struct wording *words, const struct cost *cost, const char *side)
{
    if (!cost->bytes)
        say(&words->evidence, "%s of unrecorded size came to the %s, too briefly to be prefetches.",
            format_counted(cost->records, "migration").text, side);
    else
        say(&words->evidence, "%s came to the %s on demand, in %s averaging %s.",
            format_bytes(cost->bytes).text, side, format_counted(cost->records, "migration").text,
            format_bytes(cost->bytes / max64(cost->records, 1)).text);
}

static void say_paging_limits(struct wording *words)
{
    if (shows(words, SIGN_NO_FAULT_RECORDS))
        say(&words->evidence, "Faults were not recorded: demand paging is inferred from the small sizes.");
}

static void word_paging_to_gpu(struct wording *words)
{
    const struct usage *usage = words->usage;
    const struct cost *paged = &usage->paged[TO_GPU];
    int64_t groups = usage_fault_groups(usage);
    int64_t faults = words->attribution->tallies[EVENT_GPU_FAULT].faults;
    bool moved = paged->bytes || paged->records;
    bool apportioned = words->attribution->from_totals && usage->paged_repeat_bytes;
    if (apportioned)
        say(&words->evidence,
            "About %s went up for the first time, and the longest launches bound what that took.",
            format_bytes(paged->bytes).text);
    else if (shows(words, SIGN_UNCOUNTED))
        say(&words->evidence,
            "Kernels raised %s, and %s came to the GPU. These totals do not say how much of it the "
            "faults brought.",
            format_counted(faults, "fault").text, format_bytes(paged->bytes).text);
    else if (moved)
        say_pieces(words, paged, "GPU");
    if (!apportioned)
        say_speed(words,
                  faults_timed(words) ? "With the faults and waits, that took" : "The copies alone took",
                  paged, TO_GPU);
    if (groups && !apportioned)
        say(&words->evidence, "The GPU raised %s%s.", format_counted(groups, "fault group").text,
            usage->array ? " there" : "");
    if (shows(words, SIGN_RACED))
        say(&words->evidence,
            "The bound includes the CPU's race with the kernel, which a shorter kernel cuts short.");
    if (!moved)
        say(&words->evidence, "Faults that brought nothing from the CPU, such as first touches, took %s.",
            format_time(paged->ns).text);
    say_paging_limits(words);
    if (!usage->array && paged->bytes && usage->paged[TO_CPU].bytes && !usage->paged_repeat_bytes)
        say(&words->evidence, "Without addresses, this includes any pages that crossed more than once.");
    say(&words->fix,
        "Call cudaMemPrefetchAsync on the kernel's stream before the first launch that uses this memory%s.",
        moved ? "" : "; it also creates pages that do not exist yet");
    if (shows(words, SIGN_FAULTS_RECUR)) {
        say(&words->evidence, "There are far more faults than migrations, so most faults moved nothing.");
        say(&words->fix,
            "That will not stop faults on pages that are already there: check for memory allocated anew "
            "for each launch, and for kernels that write read-mostly memory.");
    }
    if (shows(words, SIGN_SPARSE)) {
        struct prefetched_bytes whole =
            usage_prefetched_bytes(words->attribution, usage, TO_GPU, &usage->paged[TO_GPU]);
        say(&words->evidence,
            "The CPU's faults are enough to have filled %s, so kernels may use only a part.",
            format_bytes(whole.most).text);
        say(&words->fix, "Prefetch only what they use: moving the rest could cost more than it saves.");
    }
    if (usage->several_gpus)
        say(&words->fix, "Send each GPU only its own part.");
    if (run_evicted(words->attribution->eviction))
        say(&words->fix, "GPU memory is full, so prefetch only as much at a time as fits.");
}

static void word_paging_to_cpu(struct wording *words)
{
    const struct cost *paged = &words->usage->paged[TO_CPU];
    say_pieces(words, paged, "CPU");
    say_speed(words,
              words->attribution->from_totals ? "The copies alone took"
                                              : "With the waits between them, that took",
              paged, TO_CPU);
    say_paging_limits(words);
    if (words->attribution->platform->withholds_prefetch)
        say(&words->evidence, "This driver prefetches nothing out of a preferred location, if one is set.");
    say(&words->fix, "Call cudaMemPrefetchAsync on the part that the CPU reads, after the last kernel that "
                     "writes it, and synchronise the stream before reading.");
}

static void word_access_counters(struct wording *words)
{
    const struct cost *counted = &words->finding->cost;
    say(&words->evidence, "Access counters %smoved %s to the GPU in %s, which took %s.",
        shows(words, SIGN_INFERRED) ? "seem to have " : "", format_bytes(counted->bytes).text,
        format_counted(counted->records, "migration").text, format_time(counted->ns).text);
    say(&words->evidence, "Until then kernels read it over the link, which leaves no record.");
    say(&words->fix,
        "Call cudaMemPrefetchAsync before the first launch that uses this memory, or fill it on the GPU.");
}

static void word_pageable_copies(struct wording *words)
{
    const struct cost *copies = &words->finding->cost;
    say(&words->evidence,
        "%s explicit cop%s moved %s to or from pageable memory, which the driver stages through a buffer of "
        "its own.",
        format_count(copies->records).text, copies->records == 1 ? "y" : "ies",
        format_bytes(copies->bytes).text);
    say_speed(words, "That took", copies, TO_GPU);
    say(&words->fix,
        "Pin the host buffer: allocate it with cudaMallocHost, or register it with cudaHostRegister. "
        "Pinning takes time too, so it pays for buffers that are used more than once.");
}

static void word_thrashing(struct wording *words)
{
    const struct usage *usage = words->usage;
    int64_t throttles = usage->throttled.records;
    if (usage->thrashed.records)
        say(&words->evidence, "The driver reported thrashing %s.",
            format_counted(usage->thrashed.records, "time").text);
    if (throttles)
        say(&words->evidence, "It held a processor back %s%s%s.", format_counted(throttles, "time").text,
            usage->throttle_ns > 0 ? ", for " : "",
            usage->throttle_ns > 0 ? format_time(usage->throttle_ns).text : "");
    if (usage->array)
        say(&words->evidence, "Repeated crossings there came to %s.",
            format_bytes(words->finding->cost.bytes).text);
    else
        say(&words->evidence, "Without addresses, its share of the traffic is not known.");
    say(&words->fix, "Keep the processors off each other's pages: synchronise before the CPU touches what a "
                     "kernel uses, and put what each writes on pages of its own.");
}

static void word_concurrent_access(struct wording *words)
{
    int64_t times = words->usage->contested.records;
    say(&words->evidence,
        "The CPU took pages from a running kernel, which fetched them back, %s. In all, %s crossed "
        "again.",
        format_counted(times, "time").text, format_bytes(words->finding->cost.bytes).text);
    say(&words->fix, "Call cudaDeviceSynchronize before the CPU touches this memory: a launch returns at "
                     "once, so the CPU may be reading results that are not there yet. If the overlap is "
                     "meant, give the CPU's data an allocation of its own, of 2 MiB or more.");
}

static void word_read_mostly_written(struct wording *words)
{
    const struct usage *usage = words->usage;
    int64_t migrations = usage_in_direction(usage, TO_GPU).records;
    if (shows(words, SIGN_FAULTS_RECUR))
        say(&words->evidence, "The GPU raised %s fault groups for %s.",
            format_count(usage_fault_groups(usage)).text, format_counted(migrations, "migration").text);
    if (shows(words, SIGN_PAGE_BY_PAGE))
        say(&words->evidence, "The CPU took %s faults for %s, about one a page.",
            format_count(usage->cpu_faults).text, format_bytes(usage_in_direction(usage, TO_GPU).bytes).text);
    if (words->finding->confidence == CONFIDENCE_HIGH)
        say(&words->evidence,
            "The program marks this memory read-mostly, where a write faults on every page.");
    else
        say(&words->evidence, "Writes to read-mostly memory fault in this way%s.",
            shows(words, SIGN_ADVISED) ? ", and the program calls cudaMemAdvise" : "");
    say(&words->fix,
        shows(words, SIGN_FAULTS_RECUR)
            ? "Remove cudaMemAdviseSetReadMostly from all memory that a kernel writes."
            : "Remove cudaMemAdviseSetReadMostly, or move it after the CPU has filled the memory.");
}

static void say_mapping_cause(struct wording *words)
{
    const int64_t *mappings = words->usage->mappings;
    if (shows(words, SIGN_ADVISED)) {
        say(&words->evidence,
            "The program calls cudaMemAdvise, whose SetAccessedBy and SetPreferredLocation do this.");
        say(&words->fix, words->finding->hint.kind
                             ? "Remove the cudaMemAdviseSetAccessedBy or SetPreferredLocation that keeps "
                               "this memory off the GPU."
                             : "That is as fast as moving it if kernels read it once. If they reuse it, "
                               "remove the advice and measure.");
    } else if (mappings[MAP_OUT_OF_MEMORY] || mappings[MAP_EVICTION] ||
               run_evicted(words->attribution->eviction)) {
        say(&words->evidence, "It does so for lack of GPU memory.");
        say(&words->fix, "Make room on the GPU for the data that kernels use most.");
    } else if (mappings[MAP_THRASHING] || words->usage->thrashed.records) {
        say(&words->evidence, "It does so to stop thrashing.");
        say(&words->fix, "Remove the thrashing, and the mappings go with it.");
    } else if (words->finding->hint.kind) {
        say(&words->fix, "Remove any cudaMemAdviseSetAccessedBy or SetPreferredLocation that keeps this "
                         "memory off the GPU.");
    } else {
        if (mappings[MAP_POLICY])
            say(&words->evidence, "The cause is given as policy, which includes the driver's own choices.");
        say(&words->fix, "If kernels reuse this memory, time a run without any advice on it, and prefetched "
                         "to their GPU.");
    }
}

static void word_remote_mapping(struct wording *words)
{
    const struct cost *mapped = &words->finding->cost;
    if (shows(words, SIGN_CPU_MAPS)) {
        say(&words->evidence,
            "The CPU mapped %s of GPU memory instead of fetching it. No kernel time is at stake.",
            format_bytes(mapped->bytes).text);
        say(&words->fix, "Leave it, unless the CPU reads that memory many times.");
        return;
    }
    say(&words->evidence, "The driver mapped %s for a GPU to reach over the link, instead of moving it.",
        format_bytes(mapped->bytes).text);
    say_mapping_cause(words);
    if (shows(words, SIGN_FAULTS_TO_MAP))
        say(&words->evidence, "Faults that moved nothing took %s.", format_time(mapped->ns).text);
    if (words->finding->hint.kind && words->attribution->tallies[EVENT_KERNEL].count > 1)
        say(&words->evidence, "Every launch that uses it reads it over the link again, and the run has %s.",
            format_count(words->attribution->tallies[EVENT_KERNEL].count).text);
    say(&words->evidence, "Remote accesses leave no record, so only kernel time bounds their cost.");
}

static void say_repeats(struct wording *words)
{
    const struct usage *usage = words->usage;
    if (!usage->array) {
        say(&words->evidence,
            "The CPU seems to take pages back after %s of the %s launches, and about %s goes up again. "
            "Without addresses, that is inferred from %s.",
            format_count(usage->rounds_returned.count).text,
            format_count(words->attribution->tallies[EVENT_KERNEL].count).text,
            format_bytes(usage->costs[TO_GPU][TRAFFIC_REPEAT].bytes).text,
            words->attribution->from_totals ? "the counts of faults and migrations"
                                            : "the order of the migrations");
        return;
    }
    say(&words->evidence,
        "%s went to the GPU and %s to the CPU in pages that had already crossed that way; the busiest "
        "crossed %s times.",
        format_bytes(usage->costs[TO_GPU][TRAFFIC_REPEAT].bytes).text,
        format_bytes(usage->costs[TO_CPU][TRAFFIC_REPEAT].bytes).text,
        format_count(usage->most_crossings).text);
}

static void say_pace(struct wording *words)
{
    const struct usage *usage = words->usage;
    if (!usage->array || usage->thrashed.records || shows(words, SIGN_FAULTS_ONLY) ||
        !attribution_knows(words->attribution, EVENT_THRASH) ||
        words->attribution->platform->demand_paging == ABILITY_NO)
        return;
    struct span time = words->finding->cost.time;
    int64_t lapse = (time.end - time.start) / max64(usage->most_crossings - 3, 1);
    if (lapse > THRASHING_LAPSE)
        say(&words->evidence,
            "At about %s between crossings, that is too slow for the driver to call it thrashing.",
            format_time(lapse).text);
    else
        say(&words->evidence, "The driver reported no thrashing here.");
}

static void word_ping_pong(struct wording *words)
{
    static const char *const OTHERWISE[HINT_KIND_COUNT] = {
        [HINT_PIN] =
            "If it needs only a few values, keep those in pinned memory (cudaMallocHost), or copy them "
            "with cudaMemcpy.",
        [HINT_COPY_VALUES] =
            "Few pages move each time, so let the CPU read and write those values with cudaMemcpy, "
            "which leaves the pages on the GPU.",
        [HINT_PREFETCH_EACH_WAY] = "If both sides need all of it, move it in bulk at each hand-over with "
                                   "cudaMemPrefetchAsync.",
        [HINT_NONE] = "If it needs only a few values, copy those with cudaMemcpy.",
    };
    if (shows(words, SIGN_FAULTS_ONLY))
        say(&words->evidence,
            "The CPU and the GPU faulted in turn on the same pages %s times. The profile lists no "
            "migrations.",
            format_count(words->usage->fault_turns + 1).text);
    else
        say_repeats(words);
    if (shows(words, SIGN_UNEXPLAINED))
        say(&words->evidence,
            "No CPU fault is seen to fetch them, so the returns may be prefetches or evictions.");
    if (shows(words, SIGN_NOT_BY_FAULTS))
        say(&words->evidence, "Most of these crossings were not caused by faults.");
    if (shows(words, SIGN_NO_FAULT_RECORDS))
        say(&words->evidence, "The returns are too small to be evictions.");
    if (shows(words, SIGN_MAY_BE_RENEWED))
        say(&words->evidence,
            "The program frees and allocates as it goes, so these may be new allocations at old addresses.");
    say_pace(words);
    say(&words->fix,
        "Keep the CPU away from this memory between launches, by moving its step to a kernel or "
        "doing it less often. %s",
        OTHERWISE[words->finding->hint.kind]);
}

static void word_read_only_return(struct wording *words)
{
    say(&words->evidence,
        "%s went back to the CPU after the first round trip, yet all %s GPU fault groups here were reads, as "
        "were the CPU's. A write that follows a read of the same page raises no fault, so check the code.",
        format_bytes(words->usage->costs[TO_CPU][TRAFFIC_REPEAT].bytes).text,
        format_count(words->usage->gpu_faults[ACCESS_READ]).text);
    say(&words->fix,
        "If nothing writes it once the CPU has filled it, set cudaMemAdviseSetReadMostly then, so that both "
        "sides keep a copy.");
    say_risk(words);
}

static void word_peer_bouncing(struct wording *words)
{
    int64_t direct = words->usage->costs[BETWEEN_GPUS][TRAFFIC_REPEAT].bytes;
    if (direct)
        say(&words->evidence,
            "%s went from one GPU to another that it had already come to that way; the busiest page crossed "
            "%s times.",
            format_bytes(direct).text, format_count(words->usage->most_crossings).text);
    if (shows(words, SIGN_THROUGH_HOST)) {
        say_repeats(words);
        say(&words->evidence, "Several GPUs use this memory and no CPU fault fetched it, so it seems to pass "
                              "between them through the host. Prefetches or evictions would look the same.");
    }
    say(&words->fix,
        "Give each GPU its own part, starting on a 2 MiB boundary, and exchange only the borders.");
    if (!words->finding->hint.kind)
        return;
    say(&words->fix,
        "For shared data, choose an owner with cudaMemAdviseSetPreferredLocation and map it for the "
        "others with SetAccessedBy, which needs peer access.");
    say_risk(words);
}

static void say_working_set(struct wording *words)
{
    const struct eviction *eviction = words->attribution->eviction;
    if (known(eviction->working_set_bytes))
        say(&words->evidence, "The working set is at least %s, of which at most %s was on the GPU at once.",
            format_bytes(eviction->working_set_bytes).text, format_bytes(eviction->gpu_room_bytes).text);
    else
        say(&words->evidence, "A trace would give the working set.");
}

static void word_eviction(struct wording *words)
{
    const struct attribution *attribution = words->attribution;
    const struct usage *usage = words->usage;
    if (!attribution->traffic.classified) {
        say(&words->evidence, "At least %s of the %s that went to the CPU was evicted%s.",
            format_bytes(words->finding->cost.bytes).text,
            format_bytes(attribution->tallies[EVENT_UM_DTOH].bytes).text,
            shows(words, SIGN_INFERRED)
                ? ": whole 2 MiB blocks left, which no CPU fault moves, and the program calls no prefetch"
                : "");
    } else if (shows(words, SIGN_INFERRED)) {
        say_repeats(words);
        say(&words->evidence, "They left in whole blocks as the GPU needed room, so eviction is inferred.");
    } else {
        say(&words->evidence,
            "The driver evicted %s to make room, and %s of it was fetched again; the busiest page crossed %s "
            "times.",
            format_bytes(usage->costs[TO_CPU][TRAFFIC_EVICTION].bytes).text,
            format_bytes(usage->costs[TO_GPU][TRAFFIC_REFETCH].bytes).text,
            format_count(usage->most_crossings).text);
    }
    if (!attribution->traffic.classified && attribution->paging_ns > 0)
        say(&words->evidence, "Paging took about %s in all.", format_time(attribution->paging_ns).text);
    say_working_set(words);
    say(&words->fix,
        "Free GPU memory, or work in tiles that fit, finishing with one before fetching the next. Data "
        "that kernels read only once can stay on the host (cudaMemAdviseSetPreferredLocation and "
        "SetAccessedBy). %s Measure it.",
        hint_risk(HINT_LEAVE_ON_HOST));
}

static void word_repeated_upload(struct wording *words)
{
    if (words->attribution->from_totals) {
        say(&words->evidence,
            "%s went to the GPU, %s more than the CPU's %s faults can have supplied at 2 MiB each. A full "
            "GPU does this, as it drops pages that the host still has without copying them back.",
            format_bytes(usage_in_direction(words->usage, TO_GPU).bytes).text,
            format_bytes(words->finding->cost.bytes).text, format_count(words->usage->cpu_faults).text);
        say(&words->fix,
            "Check with cudaMemGetInfo that the data fits on the GPU, and if not, work in tiles that do. "
            "Prefetch only what fits.");
        return;
    }
    say(&words->evidence,
        "%s went to a GPU again, though only %s came back. Several GPUs may be taking turns, with the moves "
        "between them unrecorded; new allocations at old addresses, and read-mostly data that the CPU "
        "changes, look the same.",
        format_bytes(words->finding->cost.bytes).text,
        format_bytes(usage_in_direction(words->usage, TO_CPU).bytes).text);
    say(&words->fix, "If several GPUs run, give each its own arrays, or show the program only one with "
                     "CUDA_VISIBLE_DEVICES. If it allocates anew for each step, reuse the buffer.");
}

static void word_copy_back(struct wording *words)
{
    const struct attribution *attribution = words->attribution;
    const struct cost *cost = &words->finding->cost;
    if (!attribution->traffic.classified)
        say(&words->evidence,
            "On this platform managed memory starts on the GPU, so filling it on the CPU fetches pages that "
            "hold nothing yet. With %s uploaded, that may be up to %s of the %s that came to the CPU.",
            format_bytes(attribution->tallies[EVENT_UM_HTOD].bytes).text, format_bytes(cost->bytes).text,
            format_bytes(attribution->tallies[EVENT_UM_DTOH].bytes).text);
    else
        say(&words->evidence, "%s moved to the CPU in %s before the GPU had done any work. %s",
            format_bytes(cost->bytes).text, format_counted(cost->records, "migration").text,
            attribution->platform->demand_paging == ABILITY_NO
                ? "On this platform managed memory starts on the GPU, so the CPU's first touch fetches pages "
                  "that hold nothing yet."
                : "Either the pages were put on the GPU before the CPU filled them, or profiling began after "
                  "the GPU's work.");
    say(&words->fix,
        "Initialise it on the GPU, with a kernel or cudaMemset. If the data comes from the CPU, fill "
        "a host buffer and copy it in with cudaMemcpy.");
}

static void word_unused_upload(struct wording *words)
{
    struct formatted bytes = format_bytes(words->finding->cost.bytes);
    if (words->finding->hint.kind == HINT_DROP_PREFETCH) {
        say(&words->evidence,
            "%s went to the GPU, and no kernel, copy or memset ran before it was taken back or freed, or the "
            "trace ended.",
            bytes.text);
        say(&words->fix,
            words->attribution->platform->demand_paging == ABILITY_NO
                ? "Find the call that sent it, and drop it or move it after the CPU's last use."
                : "Drop the cudaMemPrefetchAsync that sent it, or move it after the CPU's last use.");
        return;
    }
    say(&words->evidence,
        "%s went to the GPU at a launch and never came back. On this platform a launch uploads all managed "
        "memory that the CPU has touched, whether the kernel uses it or not. An input that kernels only read "
        "looks the same.",
        bytes.text);
    say(&words->fix, "If no kernel uses it, allocate it with malloc, or attach it to the host with "
                     "cudaStreamAttachMemAsync until one does.");
}

static void say_renewals(struct wording *words, const struct renewals *renewals)
{
    if (renewals->from_records)
        say(&words->evidence,
            "%s managed allocations (%s in all) each followed the freeing of one of the same size.",
            format_count(renewals->count).text, format_bytes(renewals->allocated_bytes).text);
    else
        say(&words->evidence, "%s times, cudaMallocManaged followed a kernel and a cudaFree.",
            format_count(renewals->count).text);
    say(&words->evidence, "%s moved %s and took %s.",
        renewals->from_records ? "Paging them in and out" : "All paging since the first of them",
        format_bytes(renewals->paging.bytes).text, format_time(renewals->paging.ns).text);
    if (renewals->call_ns)
        say(&words->evidence, "The GPU stood idle for %s in those calls.",
            format_time(renewals->call_ns).text);
}

static void word_reallocation(struct wording *words)
{
    const struct attribution *attribution = words->attribution;
    if (attribution->from_totals)
        say(&words->evidence,
            "The program called cudaMallocManaged %s times and cudaFree %s times, for %s launches. Totals do "
            "not show whether these alternate.",
            format_count(attribution_calls(attribution, "cudaMallocManaged").count).text,
            format_count(attribution_calls(attribution, "cudaFree").count).text,
            format_count(attribution->tallies[EVENT_KERNEL].count).text);
    else
        say_renewals(words, &attribution->renewals);
    say(&words->fix,
        "Pool the allocation: call cudaMallocManaged once, outside the loop, and reuse the buffer. "
        "Scratch memory that the CPU never touches can come from cudaMallocAsync's pool.");
}

static const struct {
    const char *title;
    void (*word)(struct wording *words);
} WORDINGS[FINDING_KIND_COUNT] = {
    [FINDING_READ_MOSTLY_WRITTEN] = {"Read-mostly advice on memory that is written",
                                     word_read_mostly_written},
    [FINDING_CONCURRENT_ACCESS] = {"The CPU touches memory while a kernel runs", word_concurrent_access},
    [FINDING_REPEATED_UPLOAD] = {"Uploaded again without coming back", word_repeated_upload},
    [FINDING_ACCESS_COUNTERS] = {"Moved by access counters", word_access_counters},
    [FINDING_THRASHING] = {"Thrashing", word_thrashing},
    [FINDING_PING_PONG] = {"Ping-pong between CPU and GPU", word_ping_pong},
    [FINDING_READ_ONLY_RETURN] = {"Sent back though only reads were seen", word_read_only_return},
    [FINDING_PEER_BOUNCING] = {"Bouncing between GPUs", word_peer_bouncing},
    [FINDING_EVICTION] = {"Oversubscribed: evicted and fetched again", word_eviction},
    [FINDING_COPY_BACK] = {"Copied to the CPU before any GPU work", word_copy_back},
    [FINDING_UNUSED_UPLOAD] = {"Uploaded, with no kernel seen to use it", word_unused_upload},
    [FINDING_REALLOCATION] = {"Allocated and paged in anew", word_reallocation},
    [FINDING_PAGING_TO_GPU] = {"Demand paging to the GPU", word_paging_to_gpu},
    [FINDING_PAGING_TO_CPU] = {"Demand paging to the CPU", word_paging_to_cpu},
    [FINDING_REMOTE_MAPPING] = {"Accessed over the link", word_remote_mapping},
    [FINDING_PAGEABLE_COPIES] = {"Copies through pageable memory", word_pageable_copies},
};

const char *finding_title(enum finding_kind kind)
{
    return WORDINGS[kind].title;
}

struct finding_words finding_words(const struct attribution *attribution, const struct finding *finding)
{
    struct wording words = {.attribution = attribution, .finding = finding, .usage = finding->usage};
    WORDINGS[finding->kind].word(&words);
    if (attribution->platform->demand_paging == ABILITY_UNKNOWN &&
        hint_needs_demand_paging(finding->hint.kind))
        say(&words.fix, NEEDS_DEMAND_PAGING);
    bool waits_unseen = known(finding->cost.ns) && finding->cost.unseen_ns && !faults_timed(&words) &&
                        finding->kind != FINDING_REMOTE_MAPPING && finding->kind != FINDING_PAGING_TO_CPU &&
                        finding->kind != FINDING_ACCESS_COUNTERS && finding->kind != FINDING_EVICTION;
    if (waits_unseen)
        say(&words.evidence,
            "GPU faults were not timed, so up to %s more of kernel time may have gone on waiting for them.",
            format_time(finding->cost.unseen_ns).text);
    if (shows(&words, SIGN_UNTIMED))
        say(&words.evidence, "Kernels were not timed, so the saving has no bound.");
    return (struct finding_words){text_take(&words.evidence), text_take(&words.fix)};
}
