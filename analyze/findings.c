#include "analyze/findings.h"

#include "analyze/findings/detector.h"

#include <stdlib.h>

/* Findings about the same addresses overlap if they claim the same kind of time. */
enum claim {
    CLAIM_FIRST_IN = 1 << 0,
    CLAIM_FIRST_OUT = 1 << 1,
    CLAIM_REPEATS = 1 << 2,
    CLAIM_EVICTIONS = 1 << 3,
    CLAIM_COPY_BACK = 1 << 4,
    CLAIM_COPIES = 1 << 5,
    CLAIM_FIRST = CLAIM_FIRST_IN | CLAIM_FIRST_OUT,
};

enum rule_trait {
    WASTE = 1 << 0,
    WHOLE_RUN = 1 << 1, /* asked once, not for each array */
    HOST_TIME = 1 << 2, /* its saving may lie outside active time */
};

static const struct finding_rule {
    const char *id;
    detector *detect;
    unsigned claims;
    unsigned traits;
} RULES[FINDING_KIND_COUNT] = {
    [FINDING_THRASHING] = {"thrashing", detect_thrashing, CLAIM_REPEATS, WASTE},
    [FINDING_PING_PONG] = {"ping_pong", detect_ping_pong, CLAIM_REPEATS, WASTE},
    [FINDING_READ_ONLY_RETURN] = {"read_only_return", detect_read_only_return, CLAIM_REPEATS, WASTE},
    [FINDING_PEER_BOUNCING] = {"peer_bouncing", detect_peer_bouncing, CLAIM_REPEATS, WASTE},
    [FINDING_EVICTION] = {"eviction", detect_eviction, CLAIM_EVICTIONS, WASTE},
    [FINDING_COPY_BACK] = {"copy_back", detect_copy_back, CLAIM_COPY_BACK, WASTE},
    [FINDING_UNUSED_UPLOAD] = {"unused_upload", detect_unused_upload, CLAIM_FIRST, WASTE},
    [FINDING_REALLOCATION] = {"reallocation", detect_reallocation, CLAIM_FIRST | CLAIM_REPEATS,
                              WASTE | WHOLE_RUN | HOST_TIME},
    [FINDING_PAGING_TO_GPU] = {"demand_paging", detect_paging_to_gpu, CLAIM_FIRST_IN, 0},
    [FINDING_PAGING_TO_CPU] = {"demand_paging_to_cpu", detect_paging_to_cpu, CLAIM_FIRST_OUT, 0},
    [FINDING_REMOTE_MAPPING] = {"remote_mapping", detect_remote_mapping,
                                CLAIM_FIRST | CLAIM_REPEATS | CLAIM_EVICTIONS, WHOLE_RUN},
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
    for (size_t i = 0; i < findings->count; i++)
        free(findings->items[i].shares);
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

/* Where GPU faults are not timed, the copies alone leave out most of what paging to a GPU costs. */
static int64_t saving_of(const struct attribution *attribution, struct finding *finding)
{
    if (!known(finding->cost.ns))
        return UNKNOWN;
    bool pages_in = RULES[finding->kind].claims & (CLAIM_FIRST_IN | CLAIM_REPEATS | CLAIM_EVICTIONS);
    if (!finding->cost.unseen_ns && pages_in && takes_hints(attribution) &&
        !known(attribution->tallies[EVENT_GPU_FAULT].ns) && !known(attribution->tallies[EVENT_KERNEL].ns)) {
        finding->signs |= SIGN_UNTIMED;
        return UNKNOWN;
    }
    return finding->cost.ns - finding->needed_ns + finding->cost.unseen_ns;
}

static void ask(struct findings *findings, const struct attribution *attribution, enum finding_kind kind,
                const struct usage *usage)
{
    struct finding finding = {.kind = kind, .usage = usage};
    if (!RULES[kind].detect(attribution, &finding))
        return;
    const struct cost *cost = &finding.cost;
    if (cost->high && attribution->arrays->count && (!usage || usage->array)) {
        finding.address = cost->low;
        finding.size = (int64_t)((cost->high - cost->low) & INT64_MAX);
    }
    finding.time = cost->time;
    finding.bytes = cost->bytes;
    finding.at_most_ns = within_run(attribution, kind, saving_of(attribution, &finding));
    if (usage && usage->array) {
        finding.shares = memory_zeroed(1, sizeof *finding.shares);
        finding.shares[finding.share_count++] =
            (struct finding_share){usage, finding.bytes, finding.at_most_ns, finding.time};
    }
    findings->items =
        memory_reserve(findings->items, &findings->capacity, findings->count + 1, sizeof finding);
    findings->items[findings->count++] = finding;
}

static int compare_findings(const void *a, const void *b)
{
    const struct finding *left = a;
    const struct finding *right = b;
    if (left->at_most_ns != right->at_most_ns)
        return left->at_most_ns > right->at_most_ns ? -1 : 1;
    if (left->kind != right->kind)
        return left->kind < right->kind ? -1 : 1;
    return (left->address > right->address) - (left->address < right->address);
}

static void rank(struct findings *findings, size_t from)
{
    if (findings->count > from)
        qsort(findings->items + from, findings->count - from, sizeof *findings->items, compare_findings);
}

/* Turns the findings from `from` on, all of one rule, into one. Arrays share no paging time, so it adds. */
static void gather_rest(struct findings *findings, size_t from, const struct attribution *attribution)
{
    struct finding *rest = &findings->items[from];
    rest->shares = memory_resize(rest->shares, findings->count - from, sizeof *rest->shares);
    for (struct finding *other = rest + 1; other < findings->items + findings->count; other++) {
        rest->bytes += other->bytes;
        rest->at_most_ns =
            within_run(attribution, rest->kind, known_sum(rest->at_most_ns, other->at_most_ns));
        rest->confidence = other->confidence < rest->confidence ? other->confidence : rest->confidence;
        rest->time.start = min64(rest->time.start, other->time.start);
        rest->time.end = max64(rest->time.end, other->time.end);
        if (other->share_count)
            rest->shares[rest->share_count++] = other->shares[0];
        free(other->shares);
    }
    findings->count = from + 1;
    rest->address = 0;
    rest->size = 0;
}

static void apply(struct findings *findings, const struct attribution *attribution, enum finding_kind kind)
{
    if (RULES[kind].traits & WHOLE_RUN) {
        ask(findings, attribution, kind, NULL);
        return;
    }
    size_t from = findings->count;
    for (size_t i = 0; i <= attribution->arrays->count; i++)
        ask(findings, attribution, kind, &attribution->usages[i]);
    rank(findings, from);
    if (findings->count - from > FINDINGS_PER_RULE + 1)
        gather_rest(findings, from + FINDINGS_PER_RULE, attribution);
}

static bool overlap(const struct finding *a, const struct finding *b, bool classified)
{
    /* Without classes, first crossings and repeats are one. */
    unsigned merged = classified ? 0 : CLAIM_FIRST | CLAIM_REPEATS | CLAIM_EVICTIONS;
    unsigned left = RULES[a->kind].claims;
    unsigned right = RULES[b->kind].claims;
    bool same_time = (left & right) || ((left & merged) && (right & merged) &&
                                        finding_is_waste(a->kind) != finding_is_waste(b->kind));
    const struct usage *of_a = a->share_count == 1 ? a->usage : NULL;
    const struct usage *of_b = b->share_count == 1 ? b->usage : NULL;
    return same_time && (of_a == of_b || (a->kind != b->kind && (!of_a || !of_b)));
}

struct findings findings_detect(const struct attribution *attribution)
{
    struct findings findings = {0};
    for (int kind = 0; kind < FINDING_KIND_COUNT; kind++)
        apply(&findings, attribution, kind);
    rank(&findings, 0);
    for (size_t i = 0; i < findings.count; i++)
        for (size_t above = i; above-- > 0;)
            if (overlap(&findings.items[i], &findings.items[above], attribution->traffic.classified))
                findings.items[i].overlaps = above + 1;
    return findings;
}
