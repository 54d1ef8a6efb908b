#include "analyze/faults/ledger.h"

#include "analyze/faults/match.h"
#include "analyze/faults/totals.h"

#include <stdlib.h>

static const struct {
    const char *id;
    enum verdict verdict;
} REASONS[] = {
    [REASON_EXACT] = {"exact", VERDICT_EXACT},
    [REASON_MATCHED] = {"matched", VERDICT_EXPLAINED},
    [REASON_NOTHING_MOVED] = {"nothing_moved", VERDICT_EXPLAINED},
    [REASON_SWEEP] = {"sweep", VERDICT_EXPLAINED},
    [REASON_TWO_RECORDS] = {"two_records_per_fault", VERDICT_EXPLAINED},
    [REASON_RULE_CONTRADICTED] = {"rule_contradicted", VERDICT_MISMATCH},
    [REASON_FAULTS_MISSING] = {"faults_missing", VERDICT_MISMATCH},
    [REASON_FAULTS_NOT_RECORDED] = {"faults_not_recorded", VERDICT_NOT_CHECKABLE},
    [REASON_BYTES_NOT_RECORDED] = {"bytes_not_recorded", VERDICT_NOT_CHECKABLE},
    [REASON_CAUSES_NOT_RECORDED] = {"causes_not_recorded", VERDICT_NOT_CHECKABLE},
    [REASON_GPU_FAULTS] = {"gpu_faults", VERDICT_NOT_CHECKABLE},
    [REASON_NO_RULE_FITS] = {"no_rule_fits", VERDICT_NOT_CHECKABLE},
    [REASON_RECORDS_LOST] = {"records_lost", VERDICT_NOT_CHECKABLE},
    [REASON_WINDOW] = {"window", VERDICT_NOT_CHECKABLE},
};

/* The bytes to the host that no entry accounts for. */
static int64_t ledger_remainder(const struct ledger *ledger)
{
    return ledger->dtoh_bytes - ledger->page_bytes - ledger->driver_prefetch_bytes -
           ledger->user_prefetch_bytes - ledger->eviction_bytes - ledger->access_counter_bytes;
}

static struct ledger open_ledger(int64_t cpu_faults, int64_t dtoh_bytes, struct page_size page,
                                 const struct ledger_options *options)
{
    struct ledger ledger = {
        .rule = options->rule,
        .rule_in_force = options->rule != RULE_NONE,
        .page = options->page_size ? (struct page_size){options->page_size, PAGE_GIVEN} : page,
        .array_size = options->array_size ? options->array_size : UNKNOWN,
        .cpu_faults = cpu_faults,
        .dtoh_bytes = dtoh_bytes,
        .htod_bytes = UNKNOWN,
        .dtoh_records = UNKNOWN,
        .clock_offset = UNKNOWN,
        .faults_moving_data = UNKNOWN,
        .faults_moving_nothing = UNKNOWN,
        .faults_as_predicted = UNKNOWN,
        .faults_on_thrashing_pages = UNKNOWN,
        .gpu = {UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, false},
    };
    if (!known(cpu_faults) || __builtin_mul_overflow(cpu_faults, ledger.page.bytes, &ledger.product_bytes))
        ledger.product_bytes = UNKNOWN;
    return ledger;
}

static void presume_page_rule(struct ledger *ledger)
{
    if (!ledger->rule_in_force)
        ledger->rule = RULE_PAGE;
    ledger->rule_in_force = true;
}

static void forget_if_zero(int64_t *bytes)
{
    if (*bytes == 0)
        *bytes = UNKNOWN;
}

/* Without causes, an entry that found nothing is not zero while there is a remainder to hide in. */
static void mark_unknown_entries(struct ledger *ledger)
{
    forget_if_zero(&ledger->user_prefetch_bytes);
    forget_if_zero(&ledger->eviction_bytes);
    forget_if_zero(&ledger->access_counter_bytes);
    if (!known(ledger->faults_moving_data)) {
        forget_if_zero(&ledger->page_bytes);
        forget_if_zero(&ledger->driver_prefetch_bytes);
    }
}

static void close_ledger(struct ledger *ledger, enum ledger_reason reason)
{
    ledger->reason = reason;
    ledger->verdict = REASONS[reason].verdict;
    ledger->unexplained_bytes = known(ledger->dtoh_bytes) ? ledger_remainder(ledger) : UNKNOWN;
    if (!known(ledger->dtoh_bytes) || (ledger->unexplained_bytes > 0 && !ledger->causes_recorded))
        mark_unknown_entries(ledger);
}

static void enter_recorded_causes(struct ledger *ledger, const struct run *run)
{
    int64_t bytes[CAUSE_COUNT + 2] = {0}; /* every value of the three-bit field */
    for (size_t i = 0; i < run->totals.count; i++)
        if (run->totals.rows[i].kind == EVENT_UM_DTOH)
            bytes[run->totals.rows[i].cause] += run->totals.rows[i].tally.bytes;
    ledger->page_bytes = bytes[CAUSE_FAULT];
    ledger->driver_prefetch_bytes = bytes[CAUSE_PREFETCH];
    ledger->user_prefetch_bytes = bytes[CAUSE_USER];
    ledger->eviction_bytes = bytes[CAUSE_EVICTION];
    ledger->access_counter_bytes = bytes[CAUSE_ACCESS_COUNTERS];
}

static bool has_untimed_entries(const struct run *run)
{
    for (size_t i = 0; i < run->untimed_count; i++)
        if (event_is(&run->events[run->event_count + i], KIND(EVENT_CPU_FAULT) | KIND(EVENT_UM_DTOH)))
            return true;
    return false;
}

/*
 * A mismatch says that something is absent, and so does "moved nothing": lost records can fake both, and a
 * window can part a fault from its migration. A program that merely failed casts doubt only on a mismatch.
 */
static enum ledger_reason allow_for_losses(const struct ledger *ledger, const struct run *run,
                                           enum ledger_reason reason)
{
    enum verdict verdict = REASONS[reason].verdict;
    bool unmatchable = ledger->basis == BASIS_RECORDS && has_untimed_entries(run);
    if (verdict == VERDICT_MISMATCH && (unmatchable || run_may_lack_records(run, NULL)))
        return REASON_RECORDS_LOST;
    if (verdict == VERDICT_EXPLAINED &&
        (ledger->faults_untimed > 0 || run_may_lack_records(run, &NOTE_PROGRAM_FAILED)))
        return REASON_RECORDS_LOST;
    if (reason == REASON_CAUSES_NOT_RECORDED && unmatchable)
        return REASON_RECORDS_LOST;
    return verdict == VERDICT_MISMATCH && run_is_part(run) ? REASON_WINDOW : reason;
}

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
static bool prefetcher_seems_off(const struct ledger *ledger, const struct cpu_services *services)
{
    return services->as_page_rule > services->as_tree_rule && services->with_wide_prefetch == 0 &&
           ledger->driver_prefetch_bytes == 0;
}

static void enter_services(struct ledger *ledger, const struct cpu_services *services)
{
    if (!ledger->rule_in_force && services->faults > 0)
        ledger->rule = prefetcher_seems_off(ledger, services) ? RULE_PAGE : RULE_TREE;
    ledger->faults_moving_data = services->faults;
    ledger->faults_moving_nothing = ledger->cpu_faults - ledger->faults_untimed - services->faults;
    ledger->faults_as_predicted = ledger->rule == RULE_PAGE ? services->as_page_rule : services->as_tree_rule;
    ledger->faults_on_thrashing_pages = services->on_thrashing_pages;
    ledger->page_bytes = services->page_bytes;
    /* The page rule has no prefetch, so under it whatever looks like prefetch is the remainder. */
    ledger->driver_prefetch_bytes =
        ledger->rule == RULE_PAGE ? 0 : ledger->driver_prefetch_bytes + services->prefetch_bytes;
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

static enum ledger_reason account_by_records(struct ledger *ledger, const struct run *run,
                                             const struct fault_matches *matches)
{
    struct fault_matches own = {0};
    if (!matches || !matches->partners) {
        own = match_always(run, ledger->page.bytes);
        matches = &own;
    }
    for (size_t i = 0; i < run->untimed_count; i++)
        ledger->faults_untimed += run->events[run->event_count + i].kind == EVENT_CPU_FAULT;
    ledger->clock_offset = matches->clock_offset;
    enter_services(ledger, &matches->services);
    enum ledger_reason reason = judge(ledger, run, matches->partners);
    fault_matches_free(&own);
    return reason;
}

static enum ledger_reason account(struct ledger *ledger, const struct run *run,
                                  const struct fault_matches *matches)
{
    if (!known(ledger->product_bytes))
        return REASON_FAULTS_NOT_RECORDED;
    if (!known(ledger->dtoh_bytes))
        return REASON_BYTES_NOT_RECORDED;
    return ledger->basis == BASIS_RECORDS ? account_by_records(ledger, run, matches)
                                          : account_by_totals(ledger, run);
}

struct ledger ledger_of_run(const struct run *run, const struct ledger_options *options,
                            const struct fault_matches *matches)
{
    struct tally to_host = run_tally(run, KIND(EVENT_UM_DTOH));
    struct ledger ledger =
        open_ledger(run_tally(run, KIND(EVENT_CPU_FAULT)).count, to_host.bytes, page_size_of(run), options);
    bool has_records = run->event_count > 0 && run_has(run, DETAIL_TIMELINE | DETAIL_ADDRESSES);
    ledger.basis = has_records ? BASIS_RECORDS : BASIS_TOTALS;
    ledger.htod_bytes = run_tally(run, KIND(EVENT_UM_HTOD)).bytes;
    ledger.dtoh_records = to_host.count;
    ledger.causes_recorded = run_has(run, DETAIL_CAUSES);
    ledger.gpu = gpu_faults_of_run(run, ledger.page.bytes);
    if (run_has(run, DETAIL_CUDA6_COUNTERS))
        presume_page_rule(&ledger);
    if (known(to_host.bytes))
        enter_recorded_causes(&ledger, run);
    close_ledger(&ledger, allow_for_losses(&ledger, run, account(&ledger, run, matches)));
    return ledger;
}

struct ledger ledger_of_numbers(int64_t cpu_faults, int64_t dtoh_bytes, const struct ledger_options *options)
{
    struct ledger ledger =
        open_ledger(cpu_faults, dtoh_bytes, (struct page_size){SMALL_PAGE, PAGE_ASSUMED}, options);
    ledger.basis = BASIS_NUMBERS;
    presume_page_rule(&ledger);
    close_ledger(&ledger, account(&ledger, NULL, NULL));
    return ledger;
}

const char *verdict_id(enum verdict verdict)
{
    static const char *const IDS[] = {"exact", "explained", "mismatch", "not-checkable"};
    return IDS[verdict];
}

const char *ledger_reason_id(enum ledger_reason reason)
{
    return REASONS[reason].id;
}

const char *ledger_basis_id(enum ledger_basis basis)
{
    static const char *const IDS[] = {"records", "totals", "numbers"};
    return IDS[basis];
}

const char *fault_rule_id(enum fault_rule rule)
{
    static const char *const IDS[] = {NULL, "page", "tree"};
    return IDS[rule];
}
