/* Pages that cross the same link again and again. A first round trip is never counted. */
#include "analyze/findings/detector.h"

/* What takes the pages off the GPU each time. */
enum return_cause {
    NOT_BOUNCING,
    NOT_RETURNED, /* far more went up again than ever came back */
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

bool uploads_do_not_return(const struct usage *usage)
{
    return usage->costs[TO_GPU][TRAFFIC_REPEAT].bytes / 2 > usage_in_direction(usage, TO_CPU).bytes;
}

static enum return_cause return_cause_of(const struct attribution *attribution, const struct usage *usage)
{
    const struct cost *returns = &usage->costs[TO_CPU][TRAFFIC_REPEAT];
    if (uploads_do_not_return(usage))
        return NOT_RETURNED;
    if (!returns->bytes || !usage->costs[TO_GPU][TRAFFIC_REPEAT].bytes)
        return NOT_BOUNCING;
    if (2 * usage->evicted_repeat_bytes > returns->bytes)
        return RETURNED_BY_EVICTION;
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
    return has_causes && !faults_known ? RETURNED_BY_CPU : RETURNED_BY_UNKNOWN;
}

/* Moving the whole extent at each hand-over would carry mostly pages that nobody asked for. */
static bool is_sparse(const struct usage *usage, const struct cost *repeats)
{
    if (!usage->array)
        return usage->costs[TO_CPU][TRAFFIC_REPEAT].bytes / max64(usage->rounds_returned.count, 1) <=
               BIG_PAGE;
    uint64_t extent = repeats->high - repeats->low;
    int64_t bytes_per_hand_over = repeats->bytes / max64(usage->most_crossings - 2, 1);
    return extent <= BIG_PAGE || (uint64_t)bytes_per_hand_over < extent / 4;
}

/* Only prefetches and copies: every hint that stops the bouncing has made other programs far slower. */
static enum hint_kind ping_pong_hint(const struct attribution *attribution, const struct usage *usage)
{
    struct cost repeats = host_repeats(usage);
    if (!takes_hints(attribution))
        return HINT_PIN;
    if (2 * usage->paged_repeat_bytes < repeats.bytes)
        return HINT_NONE;
    return is_sparse(usage, &repeats) ? HINT_COPY_VALUES : HINT_PREFETCH_EACH_WAY;
}

static bool is_contested(const struct attribution *attribution, const struct usage *usage)
{
    bool by_cpu =
        attribution_knows(attribution, EVENT_CPU_FAULT) ? usage->cpu_faults > 0 : !usage->several_gpus;
    /* A rounded clock can put the odd return between launches inside one. */
    return usage->array && usage->contested.records && by_cpu && takes_hints(attribution) &&
           2 * usage->contested.records >= usage->rounds_returned.count;
}

static struct cost contention(const struct usage *usage)
{
    struct cost cost = usage_of_class(usage, TRAFFIC_REPEAT);
    int64_t bytes = cost.bytes;
    cost_add(&cost, &usage->thrashed);
    cost_add(&cost, &usage->throttled);
    cost.bytes = bytes;
    return cost;
}

struct cost race_cost(const struct attribution *attribution, const struct usage *usage)
{
    return is_contested(attribution, usage) ? contention(usage) : (struct cost){0};
}

bool detect_concurrent_access(const struct attribution *attribution, struct finding *finding)
{
    finding->cost = race_cost(attribution, finding->usage);
    finding->confidence =
        attribution_knows(attribution, EVENT_CPU_FAULT) ? CONFIDENCE_HIGH : CONFIDENCE_MEDIUM;
    finding->hint.kind = HINT_SYNCHRONISE;
    return finding->cost.bytes;
}

/* Any of the migrations may have been a repeat, though no more than went both ways. */
static void thrashing_in_totals(const struct attribution *attribution, struct finding *finding)
{
    const double mostly = 0.8;
    const struct usage *usage = finding->usage;
    int64_t up = usage_in_direction(usage, TO_GPU).bytes;
    int64_t down = usage_in_direction(usage, TO_CPU).bytes;
    int64_t both_ways_ns = share_of(usage_paging_ns(usage), 2 * min64(up, down), up + down);
    finding->cost =
        (struct cost){.bytes = usage->thrashed.bytes,
                      .ns = known(attribution->paging_ns) ? both_ways_ns + usage->throttled.ns : UNKNOWN};
    finding->confidence = CONFIDENCE_MEDIUM;
    finding->signs |=
        SIGN_LOOSE_BOUND | (known_ratio(2 * min64(up, down), up + down) >= mostly ? SIGN_LEADS : 0);
}

bool detect_thrashing(const struct attribution *attribution, struct finding *finding)
{
    const struct usage *usage = finding->usage;
    if (!usage->thrashed.records && !usage->throttled.records)
        return false;
    if (!usage->array) {
        thrashing_in_totals(attribution, finding);
        return true;
    }
    finding->confidence = CONFIDENCE_HIGH;
    finding->cost = contention(usage);
    if (race_cost(attribution, usage).bytes)
        finding->hint.kind = HINT_SYNCHRONISE;
    else if (return_cause_of(attribution, usage) == RETURNED_BY_CPU)
        finding->hint = hint_for_gpu(ping_pong_hint(attribution, usage), usage);
    return true;
}

bool faults_alternate(const struct attribution *attribution, const struct usage *usage)
{
    const int64_t beyond_one_round_trip = 4;
    return usage->array && !run_shows(attribution->run, KINDS_MIGRATION) &&
           usage->fault_turns >= beyond_one_round_trip;
}

bool detect_ping_pong(const struct attribution *attribution, struct finding *finding)
{
    if (faults_alternate(attribution, finding->usage)) {
        finding->cost = finding->usage->paged[TO_GPU];
        finding->cost.bytes = UNKNOWN;
        finding->confidence = CONFIDENCE_MEDIUM;
        finding->signs |= SIGN_FAULTS_ONLY;
        return true;
    }
    enum return_cause cause = return_cause_of(attribution, finding->usage);
    if ((cause != RETURNED_BY_CPU && cause != RETURNED_BY_PREFETCH && cause != RETURNED_BY_UNKNOWN) ||
        is_contested(attribution, finding->usage))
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
    if (!finding->usage->array && finding->confidence == CONFIDENCE_HIGH)
        finding->confidence = CONFIDENCE_MEDIUM;
    if (!known(attribution->paging_ns))
        finding->cost.ns = UNKNOWN;
    if (attribution->renewals.count && !attribution->renewals.from_records) {
        finding->confidence = CONFIDENCE_LOW;
        finding->signs |= SIGN_MAY_BE_RENEWED;
    }
    finding->hint = hint_for_gpu(ping_pong_hint(attribution, finding->usage), finding->usage);
    return true;
}

static bool only_reads(const int64_t faults[ACCESS_COUNT])
{
    return faults[ACCESS_READ] && !faults[ACCESS_UNKNOWN] && !faults[ACCESS_WRITE] && !faults[ACCESS_ATOMIC];
}

bool detect_read_only_return(const struct attribution *attribution, struct finding *finding)
{
    const struct usage *usage = finding->usage;
    /* A write from either side would take a fault for every page, and malloc memory ignores the hint. */
    if (!usage->array || !takes_hints(attribution) ||
        return_cause_of(attribution, usage) != RETURNED_BY_CPU || !only_reads(usage->gpu_faults) ||
        !only_reads(usage->cpu_faults_after_return) || is_system_memory(attribution, usage->array))
        return false;
    finding->cost = host_repeats(usage);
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
        finding->confidence = CONFIDENCE_MEDIUM;
    } else if (!attribution->traffic.classified && run_evicted(attribution->eviction)) {
        /* Without addresses the refetches cannot be told from first crossings. */
        finding->cost = usage_of_class(usage, TRAFFIC_FIRST);
        finding->cost.ns = known(attribution->paging_ns) ? 0 : UNKNOWN;
        finding->cost.unseen_ns = max64(attribution->paging_ns, 0);
        finding->cost.bytes = attribution->eviction->least_bytes;
        finding->signs |= attribution->eviction->evidence == EVICTION_INFERRED ? SIGN_INFERRED : 0;
        finding->signs |= SIGN_LEADS;
        finding->confidence = CONFIDENCE_MEDIUM;
    } else {
        return false;
    }
    finding->hint = hint_for_gpu(HINT_LEAVE_ON_HOST, usage);
    return true;
}

bool detect_repeated_upload(const struct attribution *attribution, struct finding *finding)
{
    finding->cost = finding->usage->costs[TO_GPU][TRAFFIC_REPEAT];
    finding->confidence = attribution->from_totals ? CONFIDENCE_MEDIUM : CONFIDENCE_LOW;
    if (attribution->from_totals) {
        /* Totals give only the least that was repeated. */
        const struct cost *rest = &finding->usage->paged[TO_GPU];
        finding->cost.unseen_ns += rest->ns + rest->unseen_ns;
        finding->cost.ns = known(attribution->paging_ns) ? finding->cost.ns : UNKNOWN;
        finding->signs |= SIGN_LEADS;
    }
    return uploads_do_not_return(finding->usage);
}
