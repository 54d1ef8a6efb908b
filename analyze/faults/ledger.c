#include "analyze/faults/ledger.h"

#include "analyze/driver/causes.h"
#include "analyze/faults/accounts.h"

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
    [REASON_USER_PREFETCH] = {"user_prefetch", VERDICT_EXPLAINED},
    [REASON_RULE_CONTRADICTED] = {"rule_contradicted", VERDICT_MISMATCH},
    [REASON_FAULTS_MISSING] = {"faults_missing", VERDICT_MISMATCH},
    [REASON_FAULTS_NOT_RECORDED] = {"faults_not_recorded", VERDICT_NOT_CHECKABLE},
    [REASON_BYTES_NOT_RECORDED] = {"bytes_not_recorded", VERDICT_NOT_CHECKABLE},
    [REASON_CAUSES_NOT_RECORDED] = {"causes_not_recorded", VERDICT_NOT_CHECKABLE},
    [REASON_GPU_FAULTS] = {"gpu_faults", VERDICT_NOT_CHECKABLE},
    [REASON_WITHIN_BOUNDS] = {"within_bounds", VERDICT_NOT_CHECKABLE},
    [REASON_EVICTION] = {"eviction", VERDICT_NOT_CHECKABLE},
    [REASON_NO_RULE_FITS] = {"no_rule_fits", VERDICT_NOT_CHECKABLE},
    [REASON_RECORDS_LOST] = {"records_lost", VERDICT_NOT_CHECKABLE},
    [REASON_ROUNDED] = {"rounded", VERDICT_NOT_CHECKABLE},
    [REASON_WINDOW] = {"window", VERDICT_NOT_CHECKABLE},
};

static int64_t remainder_of(const struct ledger_side *side)
{
    int64_t left = side->bytes;
    for (int cause = CAUSE_UNKNOWN + 1; known(left) && cause < CAUSE_COUNT; cause++)
        left -= side->by_cause[cause];
    return left;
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
        .to_cpu.bytes = dtoh_bytes,
        .to_gpu.bytes = UNKNOWN,
        .dtoh_records = UNKNOWN,
        .clock_offset = UNKNOWN,
        .faults_moving_data = UNKNOWN,
        .faults_moving_nothing = UNKNOWN,
        .moving_data_bounds = {UNKNOWN, UNKNOWN},
        .faults_as_predicted = UNKNOWN,
        .faults_on_thrashing_pages = UNKNOWN,
        .gpu = {UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, false},
        .batches = UNKNOWN,
        .batches_as_predicted = UNKNOWN,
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

/* Without causes, an entry that found nothing is not zero while there is a remainder to hide in. */
static void close_side(struct ledger_side *side, bool causes_recorded, bool faults_accounted)
{
    int64_t left = side->by_cause[CAUSE_UNKNOWN] = remainder_of(side);
    if (known(left) && (left == 0 || causes_recorded))
        return;
    for (int cause = CAUSE_UNKNOWN + 1; cause < CAUSE_COUNT; cause++)
        if (!side->by_cause[cause] &&
            !(faults_accounted && (cause == CAUSE_FAULT || cause == CAUSE_PREFETCH)))
            side->by_cause[cause] = UNKNOWN;
}

static void close_ledger(struct ledger *ledger, enum ledger_reason reason)
{
    ledger->reason = reason;
    ledger->verdict = REASONS[reason].verdict;
    if (!known(ledger->moving_data_bounds[0]))
        ledger->moving_data_bounds[0] = ledger->moving_data_bounds[1] = ledger->faults_moving_data;
    close_side(&ledger->to_cpu, ledger->causes_recorded, known(ledger->faults_moving_data));
    close_side(&ledger->to_gpu, ledger->causes_recorded, false);
}

static void enter_recorded_causes(struct ledger_side *side, const struct run *run, enum event_kind kind)
{
    side->bytes = run_tally(run, KIND(kind)).bytes;
    for (size_t i = 0; known(side->bytes) && i < run->totals.count; i++) {
        const struct total *row = &run->totals.rows[i];
        if (row->kind == kind && row->cause < CAUSE_COUNT)
            side->by_cause[row->cause] += row->tally.bytes;
    }
}

static bool has_untimed_entries(const struct run *run)
{
    for (size_t i = 0; i < run->untimed_count; i++)
        if (event_is(&run->events[run->event_count + i], KIND(EVENT_CPU_FAULT) | KIND(EVENT_UM_DTOH)))
            return true;
    return false;
}

/*
 * A mismatch says that something is absent, and so do "moved nothing" and "no faults": lost records can fake
 * them, and a window can part a fault from its migration. A program that merely failed casts doubt only on a
 * mismatch.
 */
static enum ledger_reason allow_for_losses(const struct ledger *ledger, const struct run *run,
                                           enum ledger_reason reason)
{
    enum verdict verdict = REASONS[reason].verdict;
    bool unmatchable = ledger->basis == BASIS_RECORDS && has_untimed_entries(run);
    if (verdict == VERDICT_MISMATCH && (unmatchable || run_may_lack_records(run, NULL)))
        return REASON_RECORDS_LOST;
    bool exactly_nothing = verdict == VERDICT_EXACT && !ledger->cpu_faults;
    if ((verdict == VERDICT_EXPLAINED || exactly_nothing) &&
        (ledger->faults_untimed > 0 || run_may_lack_records(run, &NOTE_PROGRAM_FAILED)))
        return REASON_RECORDS_LOST;
    if (reason == REASON_CAUSES_NOT_RECORDED && unmatchable)
        return REASON_RECORDS_LOST;
    /* Three digits are within 0.5%, and both the faults and the bytes may have no more. */
    if (verdict == VERDICT_MISMATCH && notes_find(&run->notes, NOTE_ID_ROUNDED_COUNTERS) &&
        llabs(ledger->product_bytes - ledger->to_cpu.bytes) <= ledger->to_cpu.bytes / 100)
        return REASON_ROUNDED;
    return verdict == VERDICT_MISMATCH && run_is_part(run) ? REASON_WINDOW : reason;
}

static bool is_unmatched_return(const struct run *run, const uint32_t *partners, size_t index)
{
    return run->events[index].kind == EVENT_UM_DTOH && (!partners || partners[index] == NO_PARTNER);
}

/* Bytes recorded as a fault's need a CPU fault, unless a GPU's can have driven them, as between two GPUs. */
static enum ledger_reason reason_for_remainder(const struct run *run, const uint32_t *partners)
{
    enum ledger_reason reason = REASON_CAUSES_NOT_RECORDED;
    bool unseen_gpu_faults = run->device_count > 1 && !(run->recorded & KIND(EVENT_GPU_FAULT));
    int64_t gpu_fault_end = -TIME_LIMIT;
    for (size_t i = 0; i < run->event_count; i++) {
        const struct event *event = &run->events[i];
        if (event->kind == EVENT_GPU_FAULT)
            gpu_fault_end = max64(gpu_fault_end, event_end(event));
        if (!is_unmatched_return(run, partners, i) || event->cause != CAUSE_FAULT || !event->bytes)
            continue;
        if (!unseen_gpu_faults && event->start >= gpu_fault_end)
            return REASON_FAULTS_MISSING;
        reason = REASON_GPU_FAULTS;
    }
    return reason;
}

/*
 * No fault leaves a record of a whole block. A smaller one may be a lost fault's, but then so is a lone page
 * beside it: where there is any such page, only whole blocks are put down to a prefetch.
 */
static void enter_inferred_returns(struct ledger *ledger, const struct run *run,
                                   const struct ledger_evidence *evidence)
{
    int64_t *entries = ledger->to_cpu.by_cause;
    int64_t parts[CAUSE_COUNT] = {0};
    bool faults_may_be_lost = !known(ledger->cpu_faults) || ledger->faults_untimed || run_is_part(run) ||
                              run_may_lack_records(run, NULL);
    for (size_t i = 0; i < run->event_count; i++) {
        const struct event *event = &run->events[i];
        if (event->kind == EVENT_UM_DTOH && moves_whole_block(event->bytes)) {
            entries[evidence->causes[i]] += event->bytes;
        } else if (is_unmatched_return(run, evidence->matches->partners, i)) {
            parts[evidence->causes[i]] += event->bytes;
            faults_may_be_lost |= event->bytes <= ledger->page.bytes && evidence->causes[i] != CAUSE_EVICTION;
        }
    }
    if (!faults_may_be_lost) {
        entries[CAUSE_USER] += parts[CAUSE_USER];
        entries[CAUSE_EVICTION] += parts[CAUSE_EVICTION];
    }
    ledger->to_cpu.inferred = entries[CAUSE_USER] || entries[CAUSE_EVICTION];
}

/* With no sign of the prefetcher anywhere, a lone page beside a fault is more likely a lost fault's. */
static bool prefetcher_seems_off(const struct ledger *ledger, const struct cpu_services *services)
{
    return services->as_page_rule > services->as_tree_rule && services->with_wide_prefetch == 0 &&
           ledger->to_cpu.by_cause[CAUSE_PREFETCH] == 0;
}

static void enter_services(struct ledger *ledger, const struct cpu_services *services, bool prefetch_withheld)
{
    if (!ledger->rule_in_force && services->faults > 0)
        ledger->rule = prefetcher_seems_off(ledger, services) ? RULE_PAGE : RULE_TREE;
    ledger->faults_moving_data = services->faults;
    ledger->faults_moving_nothing = ledger->cpu_faults - ledger->faults_untimed - services->faults;
    ledger->faults_as_predicted = ledger->rule == RULE_PAGE ? services->as_page_rule
                                  : prefetch_withheld       ? services->as_either_rule
                                                            : services->as_tree_rule;
    ledger->faults_on_thrashing_pages = services->on_thrashing_pages;
    ledger->to_cpu.by_cause[CAUSE_FAULT] = services->page_bytes;
    /* The page rule has no prefetch, so under it whatever looks like prefetch is the remainder. */
    ledger->to_cpu.by_cause[CAUSE_PREFETCH] =
        ledger->rule == RULE_PAGE ? 0 : ledger->to_cpu.by_cause[CAUSE_PREFETCH] + services->prefetch_bytes;
}

static enum ledger_reason judge(const struct ledger *ledger, const struct run *run, const uint32_t *partners)
{
    if (ledger->faults_moving_data == ledger->cpu_faults &&
        ledger->to_cpu.by_cause[CAUSE_FAULT] == ledger->to_cpu.bytes &&
        ledger->product_bytes == ledger->to_cpu.bytes &&
        (ledger->rule != RULE_TREE || !ledger->rule_in_force))
        return REASON_EXACT;
    if (ledger->rule_in_force && ledger->faults_as_predicted < ledger->faults_moving_data)
        return REASON_RULE_CONTRADICTED;
    if (remainder_of(&ledger->to_cpu) > 0)
        return reason_for_remainder(run, partners);
    return ledger->to_cpu.bytes == 0 ? REASON_NOTHING_MOVED : REASON_MATCHED;
}

static enum ledger_reason account(struct ledger *ledger, const struct run *run,
                                  const struct ledger_evidence *evidence)
{
    if (!known(ledger->product_bytes))
        return REASON_FAULTS_NOT_RECORDED;
    if (!known(ledger->to_cpu.bytes))
        return REASON_BYTES_NOT_RECORDED;
    if (ledger->basis != BASIS_RECORDS)
        return account_by_totals(ledger, run, evidence);
    ledger->clock_offset = evidence->matches->clock_offset;
    enter_services(ledger, &evidence->matches->services, evidence->platform->withholds_prefetch);
    return judge(ledger, run, evidence->matches->partners);
}

struct ledger ledger_of_run(const struct run *run, const struct ledger_options *options,
                            const struct ledger_evidence *evidence)
{
    struct ledger ledger =
        open_ledger(run_tally(run, KIND(EVENT_CPU_FAULT)).count, UNKNOWN, evidence->platform->page, options);
    bool has_records = run->event_count > 0 && run_has(run, DETAIL_TIMELINE | DETAIL_ADDRESSES);
    ledger.basis = has_records ? BASIS_RECORDS : BASIS_TOTALS;
    ledger.dtoh_records = run_tally(run, KIND(EVENT_UM_DTOH)).count;
    ledger.causes_recorded = run_has(run, DETAIL_CAUSES);
    for (size_t i = 0; has_records && i < run->untimed_count; i++)
        ledger.faults_untimed += run->events[run->event_count + i].kind == EVENT_CPU_FAULT;
    if (run_has(run, DETAIL_CUDA6_COUNTERS))
        presume_page_rule(&ledger);
    enter_recorded_causes(&ledger.to_cpu, run, EVENT_UM_DTOH);
    enter_recorded_causes(&ledger.to_gpu, run, EVENT_UM_HTOD);
    if (evidence->causes && has_records && known(ledger.to_cpu.bytes))
        enter_inferred_returns(&ledger, run, evidence);
    account_gpu_side(&ledger, run, evidence);
    close_ledger(&ledger, allow_for_losses(&ledger, run, account(&ledger, run, evidence)));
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
