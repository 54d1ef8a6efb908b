/* The GPU's side of the ledger. */
#include "analyze/driver/causes.h"
#include "analyze/faults/accounts.h"
#include "trace/key_map.h"

/*
 * How far one GPU's faults and migrations reach. Events come in order of start, so both have no holes ahead.
 */
struct fault_lane {
    int64_t fault_end, copy_end;
};

static void extend_fault(struct gpu_faults *result, struct fault_lane *lane, const struct event *event)
{
    int64_t from = max64(event->start, lane->fault_end);
    result->ns += max64(0, event_end(event) - from);
    result->copying_ns += max64(0, min64(event_end(event), lane->copy_end) - from);
    lane->fault_end = max64(lane->fault_end, event_end(event));
}

static void extend_copy(struct gpu_faults *result, struct fault_lane *lane, const struct event *event)
{
    int64_t from = max64(event->start, lane->copy_end);
    result->copying_ns += max64(0, min64(event_end(event), lane->fault_end) - from);
    lane->copy_end = max64(lane->copy_end, event_end(event));
}

/* `pages` has a bit for each, in runs of 64, since faults cluster. Returns whether the page is new. */
static bool add_page(struct key_map *pages, uint64_t page)
{
    uint64_t *bits = key_map_put(pages, page / 64);
    uint64_t before = *bits;
    *bits |= UINT64_C(1) << (page % 64);
    return *bits != before;
}

static void sweep_events(struct gpu_faults *result, const struct run *run, int64_t page_size)
{
    struct fault_lane lanes[DEVICE_CPU + 1];
    for (size_t i = 0; i < COUNT_OF(lanes); i++)
        lanes[i] = (struct fault_lane){-TIME_LIMIT, -TIME_LIMIT};
    unsigned mask = gpu_lane_mask(run);
    int page_shift = __builtin_ctzll((uint64_t)page_size);
    struct key_map pages = {0};
    for (size_t i = 0; i < run->event_count + run->untimed_count; i++) {
        const struct event *event = &run->events[i];
        if (event->kind == EVENT_GPU_FAULT)
            result->pages += add_page(&pages, event->address >> page_shift);
        if (event->untimed || !event_is(event, KINDS_MIGRATION | KIND(EVENT_GPU_FAULT)))
            continue;
        unsigned gpu = event->kind == EVENT_UM_DTOD && event->peer ? event->peer : event->device;
        struct fault_lane *lane = &lanes[gpu & mask];
        if (event->kind == EVENT_GPU_FAULT)
            extend_fault(result, lane, event);
        else
            extend_copy(result, lane, event);
    }
    if (!run_has(run, DETAIL_ADDRESSES))
        result->pages = UNKNOWN;
    key_map_free(&pages);
}

static struct gpu_faults gpu_faults_of_run(const struct run *run, int64_t page_size)
{
    struct tally groups = run_tally(run, KIND(EVENT_GPU_FAULT));
    struct gpu_faults result = {.groups = groups.count, .faults = groups.faults};
    if (groups.count == 0)
        return result;
    int64_t upload_ns = run_tally(run, KIND(EVENT_UM_HTOD)).ns;
    if (run->event_count > 0 && known(groups.ns)) {
        sweep_events(&result, run, page_size);
    } else {
        result.pages = UNKNOWN;
        result.ns = groups.ns;
        result.copying_ns = min64(groups.ns, upload_ns);
        result.inferred = known(groups.ns) && known(upload_ns);
    }
    if (!known(groups.ns) || !known(upload_ns))
        result.copying_ns = UNKNOWN;
    return result;
}

/* Only the lack of a fault speaks for these causes, so where faults may be lost a record must be a whole
 * block. */
static void enter_unfaulted_uploads(struct ledger_side *side, const struct run *run, const uint8_t *causes)
{
    bool faults_may_be_lost = run_is_part(run) || run_may_lack_records(run, &NOTE_PROGRAM_FAILED);
    for (size_t i = 0; i < run->event_count; i++) {
        const struct event *event = &run->events[i];
        if (event->kind == EVENT_UM_HTOD && (causes[i] == CAUSE_USER || causes[i] == CAUSE_ACCESS_COUNTERS) &&
            (!faults_may_be_lost || moves_whole_block(event->bytes))) {
            side->by_cause[causes[i]] += event->bytes;
            side->inferred = true;
        }
    }
}

void account_gpu_side(struct ledger *ledger, const struct run *run, const struct ledger_evidence *evidence)
{
    const struct platform *platform = evidence->platform;
    struct ledger_side *side = &ledger->to_gpu;
    ledger->gpu = gpu_faults_of_run(run, ledger->page.bytes);
    if (side->bytes <= 0 || platform->demand_paging == ABILITY_NO)
        return;
    if (ledger->basis == BASIS_RECORDS)
        account_for_batches(ledger, run, evidence);
    if (evidence->causes) {
        enter_unfaulted_uploads(side, run, evidence->causes);
    } else if (!ledger->causes_recorded && platform->prefetches == ABILITY_YES &&
               !platform->access_counters &&
               (ledger->gpu.groups == 0 ||
                moves_whole_block(run_tally(run, KIND(EVENT_UM_HTOD)).min_bytes))) {
        side->by_cause[CAUSE_USER] = side->bytes;
        side->inferred = true;
    }
}
