/* The CPU's side of the ledger, where there are only totals to go by. */
#include "analyze/driver/causes.h"
#include "analyze/driver/tree.h"
#include "analyze/faults/accounts.h"

#include <stdlib.h>

enum {
    RECORD_TOLERANCE = 50 /* one part in this many: 2% */
};

/* The migrations to the host that no recorded cause keeps from being a fault's. */
struct candidates {
    struct tally tally;
    struct sweep_counts by_gpu; /* if each GPU's bytes were swept on their own */
};

static struct candidates find_candidates(const struct ledger *ledger, const struct run *run)
{
    struct candidates found = {0};
    if (!run) {
        found.tally = TALLY_UNKNOWN;
        found.tally.bytes = ledger->to_cpu.bytes;
        return found;
    }
    int64_t bytes_by_gpu[DEVICE_CPU + 1] = {0};
    for (size_t i = 0; i < run->totals.count; i++) {
        const struct total *row = &run->totals.rows[i];
        if (row->kind == EVENT_UM_DTOH &&
            (row->cause == CAUSE_UNKNOWN || row->cause == CAUSE_FAULT || row->cause == CAUSE_PREFETCH)) {
            tally_add(&found.tally, &row->tally);
            bytes_by_gpu[row->device] += row->tally.bytes;
        }
    }
    for (size_t gpu = 0; gpu < COUNT_OF(bytes_by_gpu); gpu++) {
        if (bytes_by_gpu[gpu] == 0)
            continue;
        struct sweep_counts sweep = tree_sweep(bytes_by_gpu[gpu], ledger->page.bytes);
        found.by_gpu.faults += sweep.faults;
        found.by_gpu.records += sweep.records;
    }
    return found;
}

/* Enters `faults` that moved their pages, and `bytes` in all. */
static void enter_faults(struct ledger *ledger, enum fault_rule rule, int64_t faults, int64_t bytes)
{
    ledger->rule = rule;
    ledger->to_cpu.inferred = true;
    ledger->faults_moving_data = ledger->faults_as_predicted = faults;
    ledger->faults_moving_nothing = ledger->cpu_faults - faults;
    ledger->to_cpu.by_cause[CAUSE_FAULT] = min64(faults * ledger->page.bytes, bytes);
    ledger->to_cpu.by_cause[CAUSE_PREFETCH] = bytes - ledger->to_cpu.by_cause[CAUSE_FAULT];
}

static enum ledger_reason apply_page_rule(struct ledger *ledger, int64_t bytes)
{
    int64_t faults = min64(ledger->cpu_faults, bytes / ledger->page.bytes);
    enter_faults(ledger, RULE_PAGE, faults, faults * ledger->page.bytes);
    if (ledger->product_bytes != bytes)
        return REASON_RULE_CONTRADICTED;
    return bytes == ledger->to_cpu.bytes ? REASON_EXACT : REASON_MATCHED;
}

/* The most that so many faults sweep, in whole pages, when that is less than `bytes`. */
static int64_t bytes_swept_by(int64_t faults, int64_t bytes, int64_t page_size)
{
    int64_t enough = 0;
    int64_t too_many = bytes / page_size + 1;
    while (too_many - enough > 1) {
        int64_t pages = enough + (too_many - enough) / 2;
        if (tree_sweep(pages * page_size, page_size).faults <= faults)
            enough = pages;
        else
            too_many = pages;
    }
    return enough * page_size;
}

static bool fits_sweep(const struct ledger *ledger, const struct tally *tally, struct sweep_counts sweep)
{
    if (ledger->cpu_faults < sweep.faults)
        return false;
    if (!known(tally->count))
        return ledger->rule_in_force;
    return llabs(tally->count - sweep.records) <= sweep.records / RECORD_TOLERANCE;
}

static bool fits_two_records(const struct ledger *ledger, const struct tally *tally)
{
    return known(tally->count) && tally->count % 2 == 0 && tally->count / 2 == ledger->cpu_faults &&
           tally->bytes / 2 >= ledger->product_bytes;
}

static bool enter_bounds(struct ledger *ledger, const struct tally *tally)
{
    if (!faults_can_leave(ledger->cpu_faults, tally))
        return false;
    ledger->moving_data_bounds[0] = fewest_faults_for(tally->count);
    ledger->moving_data_bounds[1] = min64(tally->count, ledger->cpu_faults);
    return true;
}

/* For totals with no causes that the CPU's faults cannot have left. Returns whether it entered anything. */
static bool infer_other_cause(struct ledger *ledger, const struct tally *tally,
                              const struct ledger_evidence *evidence)
{
    bool no_fault_moved_data = ledger->cpu_faults == 0 || moves_whole_block(tally->min_bytes);
    int64_t *entries = ledger->to_cpu.by_cause;
    if (evidence->eviction->evidence == EVICTION_INFERRED)
        entries[CAUSE_EVICTION] = no_fault_moved_data ? tally->bytes : evidence->eviction->least_bytes;
    else if (no_fault_moved_data && evidence->platform->prefetches == ABILITY_YES)
        entries[CAUSE_USER] = tally->bytes;
    else
        return false;
    if (no_fault_moved_data)
        enter_faults(ledger, ledger->rule, 0, 0);
    ledger->to_cpu.inferred = true;
    return true;
}

static enum ledger_reason apply_tree_rule(struct ledger *ledger, const struct candidates *candidates)
{
    const struct tally *tally = &candidates->tally;
    const struct sweep_counts sweeps[] = {tree_sweep(tally->bytes, ledger->page.bytes), candidates->by_gpu};
    bool from_faults = !moves_whole_block(tally->max_bytes);
    bool within_bounds = enter_bounds(ledger, tally);
    for (size_t i = 0; from_faults && i < COUNT_OF(sweeps); i++) {
        if (sweeps[i].faults > 0 && fits_sweep(ledger, tally, sweeps[i])) {
            enter_faults(ledger, RULE_TREE, sweeps[i].faults, tally->bytes);
            return REASON_SWEEP;
        }
    }
    if (from_faults && fits_two_records(ledger, tally)) {
        enter_faults(ledger, RULE_TREE, ledger->cpu_faults, tally->bytes);
        ledger->faults_as_predicted = UNKNOWN;
        return REASON_TWO_RECORDS;
    }
    if (within_bounds) {
        ledger->rule = RULE_TREE;
        return REASON_WITHIN_BOUNDS;
    }
    if (!ledger->rule_in_force)
        return ledger->cpu_faults == 0 ? REASON_CAUSES_NOT_RECORDED : REASON_NO_RULE_FITS;
    if (ledger->cpu_faults < sweeps[0].faults)
        enter_faults(ledger, RULE_TREE, ledger->cpu_faults,
                     bytes_swept_by(ledger->cpu_faults, tally->bytes, ledger->page.bytes));
    return REASON_RULE_CONTRADICTED;
}

enum ledger_reason account_by_totals(struct ledger *ledger, const struct run *run,
                                     const struct ledger_evidence *evidence)
{
    struct candidates candidates = find_candidates(ledger, run);
    const struct tally *tally = &candidates.tally;
    /* A record of several pages shows that an equal product is chance. */
    bool page_by_page = ledger->product_bytes == tally->bytes &&
                        (!known(tally->max_bytes) || tally->max_bytes <= ledger->page.bytes);
    if (ledger->rule_in_force ? ledger->rule == RULE_PAGE : page_by_page)
        return apply_page_rule(ledger, tally->bytes);
    if (tally->bytes > 0 && run && !ledger->causes_recorded && infer_other_cause(ledger, tally, evidence)) {
        if (!known(ledger->faults_moving_data))
            return REASON_EVICTION;
        return ledger->to_cpu.by_cause[CAUSE_USER] ? REASON_USER_PREFETCH : REASON_MATCHED;
    }
    if (tally->bytes > 0)
        return apply_tree_rule(ledger, &candidates);
    enter_faults(ledger, ledger->rule, 0, 0);
    return ledger->to_cpu.bytes == 0 ? REASON_NOTHING_MOVED : REASON_MATCHED;
}
