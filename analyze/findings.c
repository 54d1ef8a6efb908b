#include "analyze/findings.h"

#include "analyze/findings/detector.h"

#include <stdlib.h>

/* A bound of this share of the run says nothing, unless records show most of it. */
#define NEARLY_ALL 0.9

/* Findings about the same addresses overlap if they claim the same kind of time. */
enum claim {
    CLAIM_FIRST_IN = 1 << 0,
    CLAIM_FIRST_OUT = 1 << 1,
    CLAIM_REPEATS = 1 << 2,
    CLAIM_EVICTIONS = 1 << 3,
    CLAIM_COPY_BACK = 1 << 4,
    CLAIM_COPIES = 1 << 5,
    CLAIM_COUNTED = 1 << 6,
    CLAIM_FIRST = CLAIM_FIRST_IN | CLAIM_FIRST_OUT,
};

enum rule_trait {
    WASTE = 1 << 0,
    WHOLE_RUN = 1 << 1, /* asked once, not for each array */
    ONE_BOUND = 1 << 3, /* the same kernel time bounds every array */
    HOST_TIME = 1 << 2, /* its saving may lie outside active time */
};

static const struct finding_rule {
    const char *id;
    detector *detect;
    unsigned claims;
    unsigned traits;
} RULES[FINDING_KIND_COUNT] = {
    [FINDING_READ_MOSTLY_WRITTEN] = {"read_mostly_written", detect_read_mostly_written,
                                     CLAIM_FIRST_IN | CLAIM_REPEATS, WASTE},
    [FINDING_CONCURRENT_ACCESS] = {"concurrent_access", detect_concurrent_access, CLAIM_REPEATS, WASTE},
    [FINDING_THRASHING] = {"thrashing", detect_thrashing, CLAIM_REPEATS, WASTE},
    [FINDING_PING_PONG] = {"ping_pong", detect_ping_pong, CLAIM_REPEATS, WASTE},
    [FINDING_READ_ONLY_RETURN] = {"read_only_return", detect_read_only_return, CLAIM_REPEATS, WASTE},
    [FINDING_PEER_BOUNCING] = {"peer_bouncing", detect_peer_bouncing, CLAIM_REPEATS, WASTE},
    [FINDING_EVICTION] = {"eviction", detect_eviction, CLAIM_EVICTIONS, WASTE},
    [FINDING_REPEATED_UPLOAD] = {"repeated_upload", detect_repeated_upload, CLAIM_REPEATS, WASTE},
    [FINDING_COPY_BACK] = {"copy_back", detect_copy_back, CLAIM_COPY_BACK, WASTE},
    [FINDING_UNUSED_UPLOAD] = {"unused_upload", detect_unused_upload, CLAIM_FIRST, WASTE},
    [FINDING_REALLOCATION] = {"reallocation", detect_reallocation, CLAIM_FIRST | CLAIM_REPEATS,
                              WASTE | WHOLE_RUN | HOST_TIME},
    [FINDING_PAGING_TO_GPU] = {"demand_paging", detect_paging_to_gpu, CLAIM_FIRST_IN, 0},
    [FINDING_ACCESS_COUNTERS] = {"access_counters", detect_access_counters, CLAIM_COUNTED, 0},
    [FINDING_PAGING_TO_CPU] = {"demand_paging_to_cpu", detect_paging_to_cpu, CLAIM_FIRST_OUT, 0},
    [FINDING_REMOTE_MAPPING] = {"remote_mapping", detect_remote_mapping,
                                CLAIM_FIRST_IN | CLAIM_REPEATS | CLAIM_EVICTIONS | CLAIM_COUNTED, ONE_BOUND},
    [FINDING_PAGEABLE_COPIES] = {"pageable_copies", detect_pageable_copies, CLAIM_COPIES, WHOLE_RUN},
};

const char *finding_id(enum finding_kind kind)
{
    return RULES[kind].id;
}

bool finding_is_waste(enum finding_kind kind)
{
    return RULES[kind].traits & WASTE;
}

const char *hint_id(enum hint_kind kind)
{
    static const char *const IDS[HINT_KIND_COUNT] = {
        [HINT_NONE] = "none",
        [HINT_PREFETCH] = "prefetch",
        [HINT_PREFETCH_EACH_WAY] = "prefetch_each_way",
        [HINT_LEAVE_ON_HOST] = "leave_on_host",
        [HINT_READ_MOSTLY] = "read_mostly",
        [HINT_CHOOSE_OWNER] = "choose_owner",
        [HINT_DROP_READ_MOSTLY] = "drop_read_mostly",
        [HINT_DROP_REMOTE_ACCESS] = "drop_remote_access",
        [HINT_SYNCHRONISE] = "synchronise",
        [HINT_COPY_VALUES] = "copy_values",
        [HINT_PIN] = "pin",
        [HINT_COPY_IN] = "copy_in",
        [HINT_ATTACH_TO_HOST] = "attach_to_host",
        [HINT_ALLOCATE_ONCE] = "allocate_once",
        [HINT_DROP_PREFETCH] = "drop_prefetch",
    };
    return IDS[kind];
}

const char *confidence_id(enum confidence confidence)
{
    return confidence == CONFIDENCE_HIGH ? "high" : confidence == CONFIDENCE_MEDIUM ? "medium" : "low";
}

void findings_free(struct findings *findings)
{
    for (size_t i = 0; i < findings->count; i++) {
        if (findings->items[i].share_count > 1)
            free((void *)findings->items[i].usage);
        free(findings->items[i].shares);
    }
    free(findings->items);
    *findings = (struct findings){0};
}

static int64_t within_run(const struct attribution *attribution, enum finding_kind kind, int64_t ns)
{
    const struct run *run = attribution->run;
    int64_t limit = attribution->active_ns;
    if (RULES[kind].traits & HOST_TIME)
        limit = attribution->from_totals ? known_sum(limit, attribution->tallies[EVENT_API].ns)
                                         : run->extent.end - run->extent.start;
    return known(ns) && limit > 0 ? min64(ns, limit) : ns;
}

/* Kernels also wait before, between and after the records of paging, which only their own times bound. */
static int64_t saving_of(const struct attribution *attribution, struct finding *finding)
{
    if (!known(finding->cost.ns))
        return UNKNOWN;
    bool pages_in = RULES[finding->kind].claims & (CLAIM_FIRST_IN | CLAIM_REPEATS | CLAIM_EVICTIONS);
    int64_t kernel_ns = attribution->tallies[EVENT_KERNEL].ns;
    bool untimed = !known(kernel_ns) || (!kernel_ns && run_is_part(attribution->run));
    if (pages_in && untimed && takes_hints(attribution)) {
        finding->signs |= SIGN_UNTIMED;
        return UNKNOWN;
    }
    return within_run(attribution, finding->kind,
                      finding->cost.ns - finding->needed_ns + finding->cost.unseen_ns);
}

static int compare_findings(const void *a, const void *b)
{
    const struct finding *left = a;
    const struct finding *right = b;
    if ((left->signs ^ right->signs) & SIGN_LEADS)
        return left->signs & SIGN_LEADS ? -1 : 1;
    if (left->rank_ns != right->rank_ns)
        return left->rank_ns > right->rank_ns ? -1 : 1;
    if (left->kind != right->kind)
        return left->kind < right->kind ? -1 : 1;
    return COMPARE(left->cost.low, right->cost.low);
}

static void rank(struct findings *findings)
{
    if (findings->count)
        qsort(findings->items, findings->count, sizeof *findings->items, compare_findings);
}

/* The rule's finding for each array that it fits, costliest first. */
static struct findings ask(const struct attribution *attribution, enum finding_kind kind)
{
    struct findings each = {0};
    bool whole_run = RULES[kind].traits & WHOLE_RUN;
    for (size_t i = 0; i <= (whole_run ? 0 : attribution->arrays->count); i++) {
        struct finding finding = {.kind = kind, .usage = whole_run ? NULL : &attribution->usages[i]};
        if (!RULES[kind].detect(attribution, &finding))
            continue;
        finding.at_most_ns = saving_of(attribution, &finding);
        finding.rank_ns = finding.at_most_ns;
        APPEND(each.items, each.count, each.capacity, finding);
    }
    rank(&each);
    return each;
}

static bool has_array(const struct finding *finding)
{
    return finding->usage && finding->usage->array;
}

static bool belong_together(const struct finding *a, const struct finding *b)
{
    return has_array(a) && has_array(b) && a->hint.kind == b->hint.kind &&
           (a->confidence == CONFIDENCE_LOW) == (b->confidence == CONFIDENCE_LOW) &&
           !((a->signs ^ b->signs) & SIGN_CPU_MAPS);
}

/* Arrays share no paging time, so it adds. */
static void merge(struct finding *whole, const struct finding *part)
{
    if (whole->share_count == 1) {
        struct usage *sum = memory_zeroed(1, sizeof *sum);
        sum->array = whole->usage->array;
        usage_add(sum, whole->usage);
        whole->usage = sum;
    }
    usage_add((struct usage *)whole->usage, part->usage);
    struct cost sum = whole->cost;
    struct cost added = part->cost;
    bool timed = known(sum.ns) && known(added.ns);
    bool sized = known(sum.bytes) && known(added.bytes);
    if (RULES[whole->kind].traits & ONE_BOUND)
        added.unseen_ns = max64(added.unseen_ns - sum.unseen_ns, 0);
    added.ns = timed ? added.ns : 0;
    added.bytes = sized ? added.bytes : 0;
    cost_add(&whole->cost, &added);
    whole->cost.ns = timed ? whole->cost.ns : UNKNOWN;
    whole->cost.bytes = sized ? whole->cost.bytes : UNKNOWN;
    whole->needed_ns += part->needed_ns;
    whole->signs |= part->signs;
    if (whole->hint.processor != part->hint.processor)
        whole->hint.processor = DEVICE_NONE;
}

static void place(const struct attribution *attribution, struct finding *finding)
{
    const struct cost *cost = &finding->cost;
    uint64_t covered = 0;
    for (size_t i = 0; i < finding->share_count; i++)
        covered += finding->shares[i].cost.high - finding->shares[i].cost.low + DRIVER_BLOCK;
    bool lie_apart = finding->share_count > 1 && (cost->high - cost->low) / 2 > covered;
    if (cost->high && attribution->arrays->count && (!finding->usage || has_array(finding)) && !lie_apart) {
        finding->address = cost->low;
        finding->size = (int64_t)((cost->high - cost->low) & INT64_MAX);
    }
}

static void bound(const struct attribution *attribution, struct finding *finding)
{
    const struct cost *cost = &finding->cost;
    finding->at_most_ns = saving_of(attribution, finding);
    int64_t whole_ns = RULES[finding->kind].traits & ONE_BOUND
                           ? min64(attribution->tallies[EVENT_KERNEL].ns, attribution->active_ns)
                           : attribution->active_ns;
    if (known(finding->at_most_ns) && cost->unseen_ns > cost->ns &&
        known_ratio(cost->ns + cost->unseen_ns, whole_ns) >= NEARLY_ALL)
        finding->signs |= SIGN_LOOSE_BOUND;
    if (!(finding->signs & SIGN_LOOSE_BOUND)) {
        finding->rank_ns = finding->signs & SIGN_UNTIMED
                               ? cost->ns + min64(cost->records, TIME_LIMIT / FAULT_DELAY) * FAULT_DELAY
                               : max64(finding->at_most_ns, 0);
        finding->signs &= ~(unsigned)SIGN_LEADS;
        return;
    }
    /* Each migration stands for a fault that was not timed, but a mapping for no time at all. */
    int64_t faults =
        RULES[finding->kind].traits & ONE_BOUND ? 0 : min64(cost->records, cost->unseen_ns / FAULT_DELAY);
    finding->rank_ns = max64(cost->ns, 0) + faults * FAULT_DELAY;
    finding->at_most_ns = UNKNOWN;
    for (size_t i = 0; i < finding->share_count; i++)
        finding->shares[i].at_most_ns = UNKNOWN;
}

static void apply(struct findings *findings, const struct attribution *attribution, enum finding_kind kind)
{
    struct findings each = ask(attribution, kind);
    size_t from = findings->count;
    for (const struct finding *part = each.items; part && part < each.items + each.count; part++) {
        size_t at = from;
        while (at < findings->count && !belong_together(&findings->items[at], part))
            at++;
        if (at < findings->count)
            merge(&findings->items[at], part);
        else
            APPEND(findings->items, findings->count, findings->capacity, *part);
        struct finding *whole = &findings->items[at];
        if (!has_array(part))
            continue;
        whole->shares = memory_resize(whole->shares, whole->share_count + 1, sizeof *whole->shares);
        whole->shares[whole->share_count++] =
            (struct finding_share){part->usage, part->hint, part->cost, part->at_most_ns};
    }
    for (size_t i = from; i < findings->count; i++) {
        place(attribution, &findings->items[i]);
        bound(attribution, &findings->items[i]);
    }
    free(each.items);
}

static bool claim_same_time(const struct finding *a, const struct finding *b, bool classified)
{
    /* Without classes, first crossings and repeats are one. */
    unsigned merged = classified ? 0 : CLAIM_FIRST | CLAIM_REPEATS | CLAIM_EVICTIONS;
    unsigned left = RULES[a->kind].claims | (a->signs & SIGN_RACED ? CLAIM_REPEATS : 0);
    unsigned right = RULES[b->kind].claims | (b->signs & SIGN_RACED ? CLAIM_REPEATS : 0);
    return (left & right) ||
           ((left & merged) && (right & merged) && finding_is_waste(a->kind) != finding_is_waste(b->kind));
}

static bool share_an_array(const struct attribution *attribution, const struct finding *a,
                           const struct finding *b)
{
    /* Kernel time is every array's. */
    if (!a->share_count || !b->share_count || ((RULES[a->kind].traits | RULES[b->kind].traits) & ONE_BOUND))
        return a->kind != b->kind || a->share_count;
    bool *in_a = memory_zeroed(attribution->arrays->count, sizeof *in_a);
    bool shared = false;
    for (size_t i = 0; i < a->share_count; i++)
        in_a[a->shares[i].usage - attribution->usages] = true;
    for (size_t i = 0; i < b->share_count; i++)
        shared |= in_a[b->shares[i].usage - attribution->usages];
    free(in_a);
    return shared;
}

struct findings findings_detect(const struct attribution *attribution)
{
    struct findings findings = {0};
    for (int kind = 0; kind < FINDING_KIND_COUNT; kind++)
        apply(&findings, attribution, kind);
    rank(&findings);
    bool classified =
        attribution->traffic.classified || attribution->usages[attribution->arrays->count].paged_repeat_bytes;
    for (struct finding *finding = findings.items; finding && finding < findings.items + findings.count;
         finding++)
        for (const struct finding *above = findings.items; above < finding && !finding->overlaps; above++)
            if (finding->at_most_ns && claim_same_time(finding, above, classified) &&
                share_an_array(attribution, finding, above))
                finding->overlaps = (size_t)(above - findings.items) + 1;
    return findings;
}
