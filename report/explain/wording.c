/* A finding in words: its title, the evidence, and what to try. */
#include "report/explain.h"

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

static void say_speed(struct wording *words, const char *took, const struct cost *cost)
{
    if (!cost->bytes || !cost->ns)
        return;
    double link_rate = words->attribution->gpu.link_rate;
    struct formatted rate = format_rate(known_ratio(cost->bytes, cost->ns));
    if (isnan(link_rate))
        say(&words->evidence, "%s %s, or %s.", took, format_time(cost->ns).text, rate.text);
    else
        say(&words->evidence, "%s %s, or %s; this GPU's link carries at most %s.", took,
            format_time(cost->ns).text, rate.text, format_rate(link_rate).text);
}

static void say_pieces(struct wording *words, const struct cost *cost, const char *side)
{
    if (!cost->bytes)
        say(&words->evidence,
            "%s migration%s of unrecorded size came to the %s, too briefly to be prefetches.",
            format_count(cost->records).text, plural(cost->records), side);
    else
        say(&words->evidence, "%s came to the %s on demand, in %s migration%s averaging %s.",
            format_bytes(cost->bytes).text, side, format_count(cost->records).text, plural(cost->records),
            format_bytes(cost->bytes / max64(cost->records, 1)).text);
}

static void say_paging_limits(struct wording *words, const struct cost *paged)
{
    if (shows(words, SIGN_NO_FAULT_RECORDS))
        say(&words->evidence, "Faults were not recorded: demand paging is inferred from the small sizes.");
    if (!words->usage->array && paged->bytes)
        say(&words->evidence, "Without addresses, this includes any pages that crossed more than once.");
}

static void word_paging_to_gpu(struct wording *words)
{
    const struct usage *usage = words->usage;
    const struct cost *paged = &usage->paged[TO_GPU];
    int64_t groups = usage_fault_groups(usage);
    int64_t faults = words->attribution->tallies[EVENT_GPU_FAULT].faults;
    bool moved = paged->bytes || paged->records;
    if (shows(words, SIGN_UNCOUNTED))
        say(&words->evidence,
            "Kernels raised %s fault%s, and %s came to the GPU. These totals do not say how much of it the "
            "faults brought.",
            format_count(faults).text, plural(faults), format_bytes(paged->bytes).text);
    else if (moved)
        say_pieces(words, paged, "GPU");
    say_speed(words, paged->unseen_ns ? "The copies alone took" : "With the faults and waits, that took",
              paged);
    if (groups)
        say(&words->evidence, "Kernels raised %s fault group%s%s.", format_count(groups).text, plural(groups),
            usage->array ? " in this range" : "");
    if (!moved)
        say(&words->evidence, "Faults that brought nothing from the CPU, such as first touches, took %s.",
            format_time(paged->ns).text);
    say_paging_limits(words, paged);
    say(&words->fix,
        "Call cudaMemPrefetchAsync on the kernel's stream before the first launch that uses this memory%s.",
        moved ? "" : "; it also creates pages that do not exist yet");
    if (shows(words, SIGN_FAULTS_RECUR)) {
        say(&words->evidence, "There are far more faults than migrations, so most faults moved nothing.");
        say(&words->fix,
            "That will not stop faults on pages that are already there: check for kernels that write "
            "memory marked cudaMemAdviseSetReadMostly, and for memory allocated anew for each launch.");
    }
    if (usage->several_gpus)
        say(&words->fix, "Send each GPU only its own part.");
    if (usage->costs[TO_CPU][TRAFFIC_EVICTION].bytes)
        say(&words->fix, "Pages were evicted here, so prefetch only as much at a time as fits.");
}

static void word_paging_to_cpu(struct wording *words)
{
    const struct cost *paged = &words->usage->paged[TO_CPU];
    say_pieces(words, paged, "CPU");
    say_speed(words,
              words->attribution->from_totals ? "The copies alone took"
                                              : "With the waits between them, that took",
              paged);
    say_paging_limits(words, paged);
    say(&words->fix, "Call cudaMemPrefetchAsync on the part that the CPU reads, after the last kernel that "
                     "writes it, and synchronise the stream before reading.");
}

static void word_pageable_copies(struct wording *words)
{
    const struct cost *copies = &words->finding->cost;
    say(&words->evidence,
        "%s explicit cop%s moved %s to or from pageable memory, which the driver stages through a buffer of "
        "its own.",
        format_count(copies->records).text, copies->records == 1 ? "y" : "ies",
        format_bytes(copies->bytes).text);
    say_speed(words, "That took", copies);
    say(&words->fix,
        "Pin the host buffer: allocate it with cudaMallocHost, or register it with cudaHostRegister. "
        "Pinning takes time too, so it pays for buffers that are used more than once.");
}

static void word_thrashing(struct wording *words)
{
    const struct usage *usage = words->usage;
    int64_t throttles = usage->throttled.records;
    if (usage->thrashed.records)
        say(&words->evidence, "The driver reported thrashing %s time%s.",
            format_count(usage->thrashed.records).text, plural(usage->thrashed.records));
    if (throttles)
        say(&words->evidence, "It held a processor back %s time%s, for %s in all.",
            format_count(throttles).text, plural(throttles), format_time(usage->throttle_ns).text);
    if (usage->array)
        say(&words->evidence, "Repeated crossings in this range came to %s.",
            format_bytes(words->finding->cost.bytes).text);
    else
        say(&words->evidence,
            "Without addresses the share of the traffic is not known, so the bound counts all of it.");
    say(&words->fix,
        "Two processors use the same pages in quick succession. Put what each one writes on pages of "
        "its own, or synchronise so that they take long turns.");
    if (words->finding->hint.kind)
        say(&words->fix, "If they must share, fix the pages on the host and map them for the GPU "
                         "(cudaMemAdviseSetPreferredLocation and SetAccessedBy).");
}

static void word_remote_mapping(struct wording *words)
{
    const struct attribution *attribution = words->attribution;
    const struct cost *mapped = &words->finding->cost;
    int64_t against_thrashing = 0;
    int64_t short_of_memory = 0;
    for (size_t i = 0; i <= attribution->arrays->count; i++) {
        const int64_t *mappings = attribution->usages[i].mappings;
        against_thrashing += mappings[MAP_THRASHING];
        short_of_memory += mappings[MAP_OUT_OF_MEMORY] + mappings[MAP_EVICTION];
    }
    say(&words->evidence, "The driver mapped %s for access over a link instead of moving it, in %s record%s.",
        format_bytes(mapped->bytes).text, format_count(mapped->records).text, plural(mapped->records));
    if (against_thrashing || short_of_memory)
        say(&words->evidence, "Of those, %s were to stop thrashing and %s for lack of GPU memory.",
            format_count(against_thrashing).text, format_count(short_of_memory).text);
    say(&words->evidence,
        "Remote accesses leave no record, so the bound is all kernel time%s; the real cost may be far "
        "smaller.",
        attribution->from_totals ? "" : " since the first mapping");
    say(&words->fix,
        "If kernels use this memory heavily, time a run with it on their own GPU: %s, and call "
        "cudaMemPrefetchAsync before the launch.",
        short_of_memory ? "make room there"
        : against_thrashing
            ? "keep other processors off it"
            : "drop any SetAccessedBy or SetPreferredLocation advice that holds it elsewhere");
}

static void say_repeats(struct wording *words)
{
    const struct usage *usage = words->usage;
    say(&words->evidence,
        "%s went to the GPU and %s to the CPU in pages that had already crossed that way; the busiest "
        "crossed "
        "%s times.",
        format_bytes(usage->costs[TO_GPU][TRAFFIC_REPEAT].bytes).text,
        format_bytes(usage->costs[TO_CPU][TRAFFIC_REPEAT].bytes).text,
        format_count(usage->most_crossings).text);
}

static void say_pace(struct wording *words)
{
    const struct usage *usage = words->usage;
    if (usage->thrashed.records || !attribution_knows(words->attribution, EVENT_THRASH) ||
        words->attribution->demand_paging == ABILITY_NO)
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
        [HINT_LEAVE_ON_HOST] =
            "Few pages move each time, so give those values an allocation of their own, leave it on the host "
            "and let the GPU reach it over the link (cudaMemAdviseSetPreferredLocation and SetAccessedBy).",
        [HINT_PREFETCH_EACH_WAY] = "If both sides need all of it, move it in bulk at each hand-over with "
                                   "cudaMemPrefetchAsync. If the "
                                   "GPU reads it only once each time, leave it on the host with "
                                   "cudaMemAdviseSetPreferredLocation and "
                                   "SetAccessedBy.",
        [HINT_READ_MOSTLY] =
            "It already moves in bulk. If one side only reads it, cudaMemAdviseSetReadMostly "
            "keeps a copy on both, so that it crosses in one direction only.",
    };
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
        "%s went back to the CPU after the first round trip, yet all %s GPU fault groups here were reads%s. "
        "A "
        "write that follows a read of the same page raises no fault, so check the code.",
        format_bytes(words->usage->costs[TO_CPU][TRAFFIC_REPEAT].bytes).text,
        format_count(words->usage->gpu_faults[ACCESS_READ]).text,
        shows(words, SIGN_CPU_ONLY_READS) ? ", as were the CPU's faults" : "");
    say(&words->fix,
        "If no kernel writes it, set cudaMemAdviseSetReadMostly, so that the host keeps its copy. "
        "Each write then discards the other copies, which makes writes slower.");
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
        say(&words->evidence, "Several GPUs use this range and no CPU fault fetched it, so it seems to pass "
                              "between them through the host. Prefetches or evictions would look the same.");
    }
    say(&words->fix,
        "Give each GPU its own part, starting on a 2 MiB boundary, and exchange only the borders.");
    if (words->finding->hint.kind)
        say(&words->fix,
            "For shared data, choose an owner with cudaMemAdviseSetPreferredLocation and map it for the "
            "others with SetAccessedBy, which needs peer access; if they only read it, use SetReadMostly.");
}

static void word_eviction(struct wording *words)
{
    const struct usage *usage = words->usage;
    if (shows(words, SIGN_INFERRED)) {
        say_repeats(words);
        say(&words->evidence,
            "They left in large pieces while kernels ran, with no CPU fault seen to fetch them, "
            "as evictions do. This profile has no causes to confirm it.");
    } else {
        say(&words->evidence,
            "The driver evicted %s to make room, and %s of it was fetched again; the busiest page crossed %s "
            "times.",
            format_bytes(usage->costs[TO_CPU][TRAFFIC_EVICTION].bytes).text,
            format_bytes(usage->costs[TO_GPU][TRAFFIC_REFETCH].bytes).text,
            format_count(usage->most_crossings).text);
    }
    say(&words->fix, "Work in tiles that fit in GPU memory, finishing with one before fetching the next.");
    if (words->finding->hint.kind)
        say(&words->fix, "Or leave the least used data on the host and read it over the link "
                         "(cudaMemAdviseSetPreferredLocation and SetAccessedBy).");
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
        say(&words->evidence, "%s moved to the CPU in %s migration%s before the GPU had done any work. %s",
            format_bytes(cost->bytes).text, format_count(cost->records).text, plural(cost->records),
            attribution->demand_paging == ABILITY_NO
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
            words->attribution->demand_paging == ABILITY_NO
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
    [FINDING_THRASHING] = {"Thrashing", word_thrashing},
    [FINDING_PING_PONG] = {"Ping-pong between CPU and GPU", word_ping_pong},
    [FINDING_READ_ONLY_RETURN] = {"Sent back though only reads were seen", word_read_only_return},
    [FINDING_PEER_BOUNCING] = {"Bouncing between GPUs", word_peer_bouncing},
    [FINDING_EVICTION] = {"Evicted and fetched again", word_eviction},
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

static struct wording word(const struct attribution *attribution, const struct finding *finding)
{
    struct wording words = {.attribution = attribution, .finding = finding, .usage = finding->usage};
    if (finding->share_count > 1)
        say(&words.evidence,
            "The same holds for %s smaller ranges, counted together. In the costliest, at %s:",
            format_count((int64_t)finding->share_count).text, format_address(finding->cost.low).text);
    WORDINGS[finding->kind].word(&words);
    if (attribution->demand_paging == ABILITY_UNKNOWN && finding->hint.kind >= HINT_PREFETCH &&
        finding->hint.kind <= HINT_CHOOSE_OWNER)
        say(&words.fix, "This needs the device attribute concurrentManagedAccess (Linux, Pascal or later), "
                        "which the profile does not confirm.");
    if (known(finding->cost.ns) && finding->cost.unseen_ns)
        say(&words.evidence,
            "GPU faults were not timed, so the bound includes %s of kernel time that may have been spent "
            "waiting for them; the real cost may be far smaller.",
            format_time(finding->cost.unseen_ns).text);
    if (shows(&words, SIGN_UNTIMED))
        say(&words.evidence, "Neither GPU faults nor kernels were timed, so the saving has no bound.");
    return words;
}

char *finding_evidence(const struct attribution *attribution, const struct finding *finding)
{
    struct wording words = word(attribution, finding);
    text_free(&words.fix);
    return text_take(&words.evidence);
}

char *finding_fix(const struct attribution *attribution, const struct finding *finding)
{
    struct wording words = word(attribution, finding);
    text_free(&words.evidence);
    return text_take(&words.fix);
}
