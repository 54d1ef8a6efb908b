#include "analyze/faults/accounts.h"
#include "analyze/faults/match.h"

/* Migrations to the host that are recorded as a fault's, but have no CPU fault. */
struct orphans {
    int64_t bytes;
    int64_t gpu_bytes; /* the same, but a GPU's fault can have driven them, as when a page changes GPUs */
};

static struct orphans find_orphans(const struct run *run, const uint32_t *partners)
{
    struct orphans orphans = {0};
    bool unseen_gpu_faults = run->device_count > 1 && !(run->recorded & KIND(EVENT_GPU_FAULT));
    int64_t gpu_fault_end = -TIME_LIMIT;
    for (size_t i = 0; i < run->event_count; i++) {
        const struct event *event = &run->events[i];
        if (event->kind == EVENT_GPU_FAULT)
            gpu_fault_end = max64(gpu_fault_end, event_end(event));
        if (event->kind != EVENT_UM_DTOH || event->cause != CAUSE_FAULT || partners[i] != NO_PARTNER)
            continue;
        if (unseen_gpu_faults || event->start < gpu_fault_end)
            orphans.gpu_bytes += event->bytes;
        else
            orphans.bytes += event->bytes;
    }
    return orphans;
}

static enum ledger_reason reason_for_remainder(const struct run *run, const uint32_t *partners)
{
    struct orphans orphans = find_orphans(run, partners);
    if (orphans.bytes > 0)
        return REASON_FAULTS_MISSING;
    return orphans.gpu_bytes > 0 ? REASON_GPU_FAULTS : REASON_CAUSES_NOT_RECORDED;
}

/* With no sign of the prefetcher anywhere, a lone page beside a fault is more likely a lost fault's. */
static bool prefetcher_seems_off(const struct ledger *ledger, const struct replay *replay)
{
    return replay->as_page_rule > replay->as_tree_rule && replay->with_wide_prefetch == 0 &&
           ledger->driver_prefetch_bytes == 0;
}

static void enter_replay(struct ledger *ledger, const struct replay *replay)
{
    if (!ledger->rule_in_force && replay->faults > 0)
        ledger->rule = prefetcher_seems_off(ledger, replay) ? RULE_PAGE : RULE_TREE;
    ledger->faults_moving_data = replay->faults;
    ledger->faults_moving_nothing = ledger->cpu_faults - ledger->faults_untimed - replay->faults;
    ledger->faults_as_predicted = ledger->rule == RULE_PAGE ? replay->as_page_rule : replay->as_tree_rule;
    ledger->faults_on_thrashing_pages = replay->on_thrashing_pages;
    ledger->page_bytes = replay->page_bytes;
    /* The page rule has no prefetch, so under it whatever looks like prefetch is the remainder. */
    ledger->driver_prefetch_bytes =
        ledger->rule == RULE_PAGE ? 0 : ledger->driver_prefetch_bytes + replay->prefetch_bytes;
}

static enum ledger_reason judge(const struct ledger *ledger, const struct run *run, const uint32_t *partners)
{
    if (ledger->faults_moving_data == ledger->cpu_faults && ledger->page_bytes == ledger->dtoh_bytes &&
        ledger->product_bytes == ledger->dtoh_bytes && (ledger->rule != RULE_TREE || !ledger->rule_in_force))
        return REASON_EXACT;
    if (ledger->rule_in_force && ledger->faults_as_predicted < ledger->faults_moving_data)
        return REASON_RULE_CONTRADICTED;
    if (ledger_remainder(ledger) > 0)
        return reason_for_remainder(run, partners);
    return ledger->dtoh_bytes == 0 ? REASON_NOTHING_MOVED : REASON_MATCHED;
}

enum ledger_reason account_by_records(struct ledger *ledger, const struct run *run,
                                      const struct fault_matches *matches)
{
    struct fault_matches own = {0};
    if (!matches || !matches->partners) {
        own = match_and_replay(run, ledger->page.bytes);
        matches = &own;
    }
    for (size_t i = 0; i < run->untimed_count; i++)
        ledger->faults_untimed += run->events[run->event_count + i].kind == EVENT_CPU_FAULT;
    ledger->clock_offset = matches->clock_offset;
    enter_replay(ledger, &matches->replay);
    enum ledger_reason reason = judge(ledger, run, matches->partners);
    fault_matches_free(&own);
    return reason;
}
