/* Pages that cross the same link again and again. A first round trip is never counted. */
#include "analyze/findings/detector.h"

/* What takes the pages off the GPU each time. */
enum return_cause {
    NOT_BOUNCING,
    RETURNED_BY_CPU,
    RETURNED_BY_PREFETCH,
    RETURNED_BY_PEER,     /* by way of the host */
    RETURNED_BY_EVICTION, /* inferred: the profile has no causes */
    RETURNED_BY_UNKNOWN,
};

static struct cost host_repeats(const struct usage *usage)
{
    struct cost repeats = usage->costs[TO_GPU][TRAFFIC_REPEAT];
    cost_add(&repeats, &usage->costs[TO_CPU][TRAFFIC_REPEAT]);
    return repeats;
}

static enum return_cause return_cause_of(const struct attribution *attribution, const struct usage *usage)
{
    const struct cost *returns = &usage->costs[TO_CPU][TRAFFIC_REPEAT];
    if (!returns->bytes || !usage->costs[TO_GPU][TRAFFIC_REPEAT].bytes)
        return NOT_BOUNCING;
    bool small = returns->bytes < max64(returns->records, 1) * DRIVER_BLOCK / 2;
    bool faults_known = attribution_knows(attribution, EVENT_CPU_FAULT);
    bool has_causes = run_has(attribution->run, DETAIL_CAUSES);
    /* A CPU fault moves a block at most. */
    bool faults_suffice = 2 * usage->cpu_faults_after_upload >= (returns->bytes - 1) / DRIVER_BLOCK + 1;
    if (faults_known ? (small ? usage->cpu_faults > 0 : faults_suffice) : small && !usage->several_gpus)
        return RETURNED_BY_CPU;
    if (has_causes && 2 * usage->paged_repeat_bytes < returns->bytes)
        return RETURNED_BY_PREFETCH;
    if (usage->several_gpus)
        return faults_known ? RETURNED_BY_PEER : RETURNED_BY_UNKNOWN;
    if (has_causes)
        return faults_known ? RETURNED_BY_UNKNOWN : RETURNED_BY_CPU;
    bool in_kernels = 2 * usage->returned_in_kernel_bytes > returns->bytes;
    return in_kernels && takes_hints(attribution) ? RETURNED_BY_EVICTION : RETURNED_BY_UNKNOWN;
}

/* Moving the whole extent at each hand-over would carry mostly pages that nobody asked for. */
static bool is_sparse(const struct usage *usage, const struct cost *repeats)
{
    uint64_t extent = repeats->high - repeats->low;
    int64_t bytes_per_hand_over = repeats->bytes / max64(usage->most_crossings - 2, 1);
    return extent <= 64 * KIB || (uint64_t)bytes_per_hand_over < extent / 4;
}

static enum hint_kind ping_pong_hint(const struct attribution *attribution, const struct finding *finding)
{
    if (!takes_hints(attribution))
        return HINT_PIN;
    if (is_sparse(finding->usage, &finding->cost))
        return HINT_LEAVE_ON_HOST;
    bool by_faults = 2 * finding->usage->paged_repeat_bytes >= finding->cost.bytes;
    return by_faults ? HINT_PREFETCH_EACH_WAY : HINT_READ_MOSTLY;
}

bool detect_ping_pong(const struct attribution *attribution, struct finding *finding)
{
    enum return_cause cause = return_cause_of(attribution, finding->usage);
    if (cause != RETURNED_BY_CPU && cause != RETURNED_BY_PREFETCH && cause != RETURNED_BY_UNKNOWN)
        return false;
    finding->cost = host_repeats(finding->usage);
    finding->confidence = CONFIDENCE_HIGH;
    if (cause == RETURNED_BY_UNKNOWN) {
        finding->confidence = CONFIDENCE_LOW;
        finding->signs |= SIGN_UNEXPLAINED;
    } else if (cause == RETURNED_BY_PREFETCH) {
        finding->signs |= SIGN_NOT_BY_FAULTS;
    } else if (!attribution_knows(attribution, EVENT_CPU_FAULT) &&
               !run_has(attribution->run, DETAIL_CAUSES)) {
        finding->confidence = CONFIDENCE_MEDIUM;
        finding->signs |= SIGN_NO_FAULT_RECORDS;
    }
    if (attribution->renewals.count && !attribution->renewals.from_records) {
        finding->confidence = CONFIDENCE_LOW;
        finding->signs |= SIGN_MAY_BE_RENEWED;
    }
    finding->hint = hint_for_gpu(ping_pong_hint(attribution, finding), finding->usage);
    return true;
}

static bool only_reads(const int64_t faults[ACCESS_COUNT])
{
    return faults[ACCESS_READ] && !faults[ACCESS_UNKNOWN] && !faults[ACCESS_WRITE] && !faults[ACCESS_ATOMIC];
}

bool detect_read_only_return(const struct attribution *attribution, struct finding *finding)
{
    const struct usage *usage = finding->usage;
    if (!takes_hints(attribution) || return_cause_of(attribution, usage) != RETURNED_BY_CPU ||
        !only_reads(usage->gpu_faults))
        return false;
    /* With a copy on each side nothing returns, and only what the CPU changes is uploaded again. */
    bool cpu_only_reads = only_reads(usage->cpu_faults_after_return);
    finding->cost = cpu_only_reads ? host_repeats(usage) : usage->costs[TO_CPU][TRAFFIC_REPEAT];
    finding->signs |= cpu_only_reads ? SIGN_CPU_ONLY_READS : 0;
    finding->confidence = CONFIDENCE_LOW;
    finding->hint = hint_for_gpu(HINT_READ_MOSTLY, usage);
    return true;
}

bool detect_peer_bouncing(const struct attribution *attribution, struct finding *finding)
{
    const struct usage *usage = finding->usage;
    const struct cost *direct = &usage->costs[BETWEEN_GPUS][TRAFFIC_REPEAT];
    bool by_host = return_cause_of(attribution, usage) == RETURNED_BY_PEER;
    if (!direct->bytes && !by_host)
        return false;
    finding->confidence = direct->bytes ? CONFIDENCE_HIGH : CONFIDENCE_MEDIUM;
    if (direct->bytes)
        finding->cost = *direct;
    if (by_host) {
        struct cost repeats = host_repeats(usage);
        cost_add(&finding->cost, &repeats);
        finding->signs |= SIGN_THROUGH_HOST;
    }
    if (takes_hints(attribution))
        finding->hint = (struct hint){HINT_CHOOSE_OWNER, usage->gpu};
    return true;
}

bool detect_eviction(const struct attribution *attribution, struct finding *finding)
{
    const struct usage *usage = finding->usage;
    const struct cost *evicted = &usage->costs[TO_CPU][TRAFFIC_EVICTION];
    const struct cost *refetched = &usage->costs[TO_GPU][TRAFFIC_REFETCH];
    if (refetched->bytes) {
        /* An eviction that was never undone made room that was needed. */
        struct cost undone = *evicted;
        undone.bytes = refetched->bytes;
        undone.ns = share_of(evicted->ns, refetched->bytes, evicted->bytes);
        finding->cost = *refetched;
        cost_add(&finding->cost, &undone);
        finding->confidence = CONFIDENCE_HIGH;
    } else if (return_cause_of(attribution, usage) == RETURNED_BY_EVICTION) {
        finding->cost = host_repeats(usage);
        finding->signs |= SIGN_INFERRED;
        finding->confidence =
            attribution_knows(attribution, EVENT_CPU_FAULT) ? CONFIDENCE_MEDIUM : CONFIDENCE_LOW;
    } else {
        return false;
    }
    if (takes_hints(attribution))
        finding->hint = hint_for_gpu(HINT_LEAVE_ON_HOST, usage);
    return true;
}
