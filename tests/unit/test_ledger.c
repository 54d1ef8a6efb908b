#include "analyze/faults/ledger.h"
#include "tests/support/analysed.h"
#include "tests/support/testing.h"
#include "trace/host.h"

#include <stdlib.h>

#define BASE UINT64_C(0x7f0000000000)
#define PAGE (4 * KIB)

static struct event fault(int64_t us, int64_t offset)
{
    return (struct event){
        .kind = EVENT_CPU_FAULT, .start = us * MICROSECOND, .address = BASE + (uint64_t)offset};
}

static struct event move(enum event_kind kind, int64_t us, int64_t offset, int64_t bytes, enum cause cause)
{
    return (struct event){.kind = kind,
                          .start = us * MICROSECOND,
                          .duration = MICROSECOND,
                          .address = BASE + (uint64_t)offset,
                          .bytes = bytes,
                          .cause = cause};
}

static struct event to_host(int64_t us, int64_t offset, int64_t bytes, enum cause cause)
{
    return move(EVENT_UM_DTOH, us, offset, bytes, cause);
}

static struct event to_gpu(int64_t us, int64_t offset, int64_t bytes)
{
    return move(EVENT_UM_HTOD, us, offset, bytes, CAUSE_UNKNOWN);
}

static struct run *run_with(const struct event *events, size_t count)
{
    struct run *run = test_run();
    run->details = DETAIL_TIMELINE | DETAIL_ADDRESSES;
    for (size_t i = 0; i < count; i++)
        run->details |= events[i].cause ? DETAIL_CAUSES : 0;
    test_add(run, events, count);
    return run;
}

/* Frees the run. */
static struct ledger settle(struct run *run)
{
    struct ledger ledger = test_ledger(run);
    run_free(run);
    const struct ledger_side *sides[] = {&ledger.to_cpu, &ledger.to_gpu};
    for (size_t side = 0; side < 2 && known(sides[side]->bytes); side++) {
        int64_t sum = 0;
        for (int cause = 0; cause < CAUSE_COUNT; cause++)
            sum += max64(sides[side]->by_cause[cause], 0);
        assert_int_equal(sum, sides[side]->bytes);
        assert_true(sides[side]->by_cause[CAUSE_UNKNOWN] >= 0);
    }
    return ledger;
}

#define RUN(...)                                                                                             \
    run_with((struct event[]){__VA_ARGS__}, sizeof((struct event[]){__VA_ARGS__}) / sizeof(struct event))

TEST(a_fault_never_matches_an_eviction)
{
    struct ledger ledger =
        settle(RUN(fault(10, 0), to_host(13, 0, PAGE, CAUSE_EVICTION), to_host(14, PAGE, PAGE, CAUSE_USER),
                   to_host(15, 2 * PAGE, PAGE, CAUSE_ACCESS_COUNTERS)));
    assert_int_equal(ledger.verdict, VERDICT_EXPLAINED);
    assert_int_equal(ledger.faults_moving_nothing, 1);
    assert_int_equal(ledger.to_cpu.by_cause[CAUSE_EVICTION], PAGE);
    assert_int_equal(ledger.to_cpu.by_cause[CAUSE_USER], PAGE);
    assert_int_equal(ledger.to_cpu.by_cause[CAUSE_ACCESS_COUNTERS], PAGE);
}

TEST(a_first_touch_does_not_claim_a_later_migration)
{
    struct ledger ledger =
        settle(RUN(fault(10, 0), to_gpu(100, 0, MIB), to_host(200, 0, MIB, CAUSE_UNKNOWN)));
    assert_int_equal(ledger.faults_moving_data, 0);
    assert_int_equal(ledger.to_cpu.by_cause[CAUSE_USER], MIB);
    assert_true(ledger.to_cpu.inferred);
}

TEST(what_a_lost_fault_may_have_moved_is_not_called_a_prefetch)
{
    struct ledger ledger = settle(RUN(to_gpu(100, 0, 4 * MIB), to_host(9000, 0, PAGE, CAUSE_UNKNOWN),
                                      to_host(9001, PAGE, 60 * KIB, CAUSE_UNKNOWN),
                                      to_host(20000, 2 * MIB, 2 * MIB, CAUSE_UNKNOWN)));
    assert_int_equal(ledger.reason, REASON_CAUSES_NOT_RECORDED);
    assert_int_equal(ledger.to_cpu.by_cause[CAUSE_UNKNOWN], 64 * KIB);
    assert_int_equal(ledger.to_cpu.by_cause[CAUSE_USER], 2 * MIB);
    assert_false(known(ledger.to_cpu.by_cause[CAUSE_EVICTION]));
}

TEST(a_first_touch_does_not_stand_in_for_a_missing_fault)
{
    struct ledger ledger =
        settle(RUN(fault(10, 0), to_gpu(1000, 0, 3 * PAGE), to_host(2000, 0, PAGE, CAUSE_FAULT),
                   fault(2010, PAGE), to_host(2013, PAGE, PAGE, CAUSE_FAULT), fault(2020, 2 * PAGE),
                   to_host(2023, 2 * PAGE, PAGE, CAUSE_FAULT)));
    assert_int_equal(ledger.reason, REASON_FAULTS_MISSING);
}

TEST(an_equal_product_by_chance_is_not_exact)
{
    struct ledger ledger = settle(RUN(fault(10, 8 * MIB), fault(20, 0), to_host(23, 0, PAGE, CAUSE_FAULT),
                                      to_host(24, PAGE, PAGE, CAUSE_PREFETCH)));
    assert_int_equal(ledger.product_bytes, ledger.to_cpu.bytes);
    assert_int_equal(ledger.verdict, VERDICT_EXPLAINED);
}

TEST(a_record_may_hold_the_page_and_its_prefetch_together)
{
    struct ledger ledger =
        settle(RUN(to_gpu(1, 0, PAGE), fault(20, 2 * PAGE), to_host(23, 0, 64 * KIB, CAUSE_FAULT)));
    assert_int_equal(ledger.verdict, VERDICT_EXPLAINED);
    assert_int_equal(ledger.to_cpu.by_cause[CAUSE_FAULT], PAGE);
    assert_int_equal(ledger.faults_as_predicted, 1);
}

TEST(a_lost_faults_page_is_not_relabelled_as_prefetch)
{
    for (int64_t lost = 0; lost < 64; lost++) {
        struct event events[128];
        size_t count = 0;
        for (int64_t page = 0; page < 64; page++) {
            if (page != lost)
                events[count++] = fault(10 * page + 1, page * PAGE);
            events[count++] = to_host(10 * page + 4, page * PAGE, PAGE, CAUSE_UNKNOWN);
        }
        struct ledger ledger = settle(run_with(events, count));
        assert_int_equal(ledger.verdict, VERDICT_NOT_CHECKABLE);
        assert_int_equal(ledger.to_cpu.by_cause[CAUSE_UNKNOWN], PAGE);
    }
}

static struct run *run_lacking_a_fault(void)
{
    return RUN(fault(10, 0), to_host(13, 0, PAGE, CAUSE_FAULT), to_host(23, PAGE, PAGE, CAUSE_FAULT));
}

TEST(fault_driven_bytes_with_no_fault_are_a_mismatch)
{
    struct ledger ledger = settle(run_lacking_a_fault());
    assert_int_equal(ledger.verdict, VERDICT_MISMATCH);
    assert_int_equal(ledger.to_cpu.by_cause[CAUSE_UNKNOWN], PAGE);
}

TEST(a_mismatch_is_withheld_where_the_fault_may_exist)
{
    struct run *run = run_lacking_a_fault();
    notes_add(&run->notes, &NOTE_DROPPED_RECORDS, 1, 0, "dropped");
    assert_int_equal(settle(run).reason, REASON_RECORDS_LOST);

    run = run_lacking_a_fault();
    run->window.limited = true;
    assert_int_equal(settle(run).reason, REASON_WINDOW);

    run = run_lacking_a_fault();
    test_add(run, &(struct event){.kind = EVENT_GPU_FAULT, .start = 20000, .duration = 9000, .faults = 1}, 1);
    assert_int_equal(settle(run).reason, REASON_GPU_FAULTS);

    run = run_lacking_a_fault();
    test_add(run, &(struct event){.kind = EVENT_CPU_FAULT, .address = BASE + PAGE, .untimed = true}, 1);
    struct ledger ledger = settle(run);
    assert_int_equal(ledger.reason, REASON_RECORDS_LOST);
    assert_int_equal(ledger.faults_untimed, 1);
    assert_int_equal(ledger.faults_moving_nothing, 0);
}

TEST(moved_nothing_is_not_claimed_when_records_were_dropped)
{
    struct run *run = RUN(fault(10, 0));
    notes_add(&run->notes, &NOTE_PROGRAM_FAILED, 1, 0, "exit 1");
    assert_int_equal(test_ledger(run).reason, REASON_NOTHING_MOVED);
    notes_add(&run->notes, &NOTE_DROPPED_RECORDS, 1, 0, "dropped");
    assert_int_equal(settle(run).verdict, VERDICT_NOT_CHECKABLE);
}

static struct run *sweep_with_skew(int64_t skew_us, bool uploads_between)
{
    struct event events[3 * 16];
    size_t count = 0;
    for (int64_t page = 0; page < 16; page++) {
        events[count++] = fault(100000 + 10 * page - skew_us, page * PAGE);
        if (uploads_between)
            events[count++] = to_gpu(99000 + page, page * PAGE, PAGE);
        events[count++] = to_host(100000 + 10 * page, page * PAGE, PAGE, CAUSE_FAULT);
    }
    return run_with(events, count);
}

TEST(a_large_offset_is_believed_unless_the_faults_can_be_first_touches)
{
    assert_int_equal(settle(sweep_with_skew(50000, false)).clock_offset, 50 * MILLISECOND);
    assert_int_equal(settle(sweep_with_skew(-50000, true)).clock_offset, -50 * MILLISECOND);
    assert_int_equal(settle(sweep_with_skew(50000, true)).verdict, VERDICT_MISMATCH);
}

TEST(the_offset_of_a_large_trace_is_found_from_some_of_its_blocks)
{
    const int64_t pages = 600 * (DRIVER_BLOCK / PAGE);
    struct event *events = memory_zeroed(2 * (size_t)pages, sizeof *events);
    for (int64_t page = 0; page < pages; page++) {
        events[2 * page] = fault(10 + 10 * page, page * PAGE);
        events[2 * page + 1] = to_host(50010 + 10 * page, page * PAGE, PAGE, CAUSE_FAULT);
    }
    struct ledger ledger = settle(run_with(events, 2 * (size_t)pages));
    assert_int_equal(ledger.clock_offset, 50 * MILLISECOND);
    assert_int_equal(ledger.faults_as_predicted, pages);
    free(events);
}

TEST(a_fault_on_a_thrashing_page_moves_only_that_page)
{
    struct ledger ledger = settle(
        RUN(to_gpu(1, 0, 128 * KIB), move(EVENT_THRASH, 5, 0, 64 * KIB, CAUSE_UNKNOWN), fault(10, PAGE),
            to_host(13, PAGE, PAGE, CAUSE_FAULT), fault(500, 64 * KIB),
            to_host(503, 64 * KIB, PAGE, CAUSE_FAULT), to_host(504, 68 * KIB, 60 * KIB, CAUSE_PREFETCH)));
    assert_int_equal(ledger.rule, RULE_TREE);
    assert_int_equal(ledger.faults_as_predicted, 2);
    assert_int_equal(ledger.faults_on_thrashing_pages, 1);
}

TEST(a_page_that_bounces_faster_than_the_skew_pairs_in_order)
{
    const int64_t bounces = 200000;
    for (int64_t skew_us = -2600; skew_us <= 2600; skew_us += 5200) {
        struct event *events = memory_zeroed(3 * (size_t)bounces + 1, sizeof *events);
        size_t count = 0;
        events[count++] = fault(9990 - skew_us, 0);
        for (int64_t i = 0; i < bounces; i++) {
            events[count++] = to_gpu(10000 + 20 * i, 0, PAGE);
            events[count++] = fault(10010 + 20 * i - skew_us, 0);
            events[count++] = to_host(10010 + 20 * i, 0, PAGE, CAUSE_UNKNOWN);
        }
        struct ledger ledger = settle(run_with(events, count));
        assert_int_equal(ledger.verdict, VERDICT_EXPLAINED);
        assert_int_equal(ledger.faults_moving_nothing, 1);
        assert_int_equal(ledger.clock_offset, skew_us * MICROSECOND);
        free(events);
    }
}

TEST(huge_spans_and_migrations_cost_only_their_records)
{
    struct event events[60];
    for (int64_t i = 0; i < 20; i++) {
        events[3 * i] = to_host(1000 * i + 1, 5 * i * TIB, 512 * GIB, CAUSE_EVICTION);
        events[3 * i + 1] = fault(1000 * i + 100, 5 * i * TIB + 600 * GIB);
        events[3 * i + 2] = to_host(1000 * i + 103, 5 * i * TIB + 600 * GIB, PAGE, CAUSE_FAULT);
    }
    struct ledger ledger = settle(run_with(events, COUNT_OF(events)));
    assert_int_equal(ledger.verdict, VERDICT_EXPLAINED);
    assert_int_equal(ledger.to_cpu.by_cause[CAUSE_EVICTION], 10 * TIB);
    assert_int_equal(ledger.faults_moving_data, 20);
}

TEST(an_upload_across_blocks_resets_each)
{
    struct ledger ledger =
        settle(RUN(fault(10, 2 * MIB), to_host(13, 2 * MIB, PAGE, CAUSE_FAULT),
                   to_host(14, 2 * MIB + PAGE, 60 * KIB, CAUSE_PREFETCH),
                   to_host(1000, 2 * MIB + 64 * KIB, MIB, CAUSE_USER), to_gpu(2000, 0, 512 * GIB),
                   fault(9000, 4 * MIB - PAGE), to_host(9003, 4 * MIB - 64 * KIB, 60 * KIB, CAUSE_PREFETCH),
                   to_host(9004, 4 * MIB - PAGE, PAGE, CAUSE_FAULT)));
    assert_int_equal(ledger.faults_as_predicted, 2);
}

/* With an API table that lists `call`, unless that is NULL. */
static struct run *summary_run(int64_t faults, struct tally returned, const char *call)
{
    struct run *run = test_run();
    struct error error = {0};
    run->details = 0;
    const struct total rows[] = {
        {.kind = EVENT_UM_DTOH, .tally = returned},
        {.kind = EVENT_CPU_FAULT, .tally.count = faults},
        {.kind = EVENT_GPU_FAULT, .tally.count = 5},
        {.kind = EVENT_API, .name = call ? names_intern_string(&run->names, call) : 0, .tally.count = 1},
    };
    for (size_t i = 0; i < COUNT_OF(rows) - !call; i++)
        assert_true(sink_total(run, &rows[i], &error));
    return run;
}

static struct tally returns(int64_t records, int64_t bytes, int64_t smallest, int64_t largest)
{
    return (struct tally){.count = records, .bytes = bytes, .min_bytes = smallest, .max_bytes = largest};
}

static struct ledger summary(int64_t faults, int64_t records, int64_t bytes, int64_t smallest,
                             int64_t largest)
{
    return settle(summary_run(faults, returns(records, bytes, smallest, largest), NULL));
}

TEST(totals_that_faults_can_leave_are_bounded_and_never_a_mismatch)
{
    struct ledger ledger = summary(40, 29, 4 * MIB, PAGE, 512 * KIB);
    assert_int_equal(ledger.reason, REASON_WITHIN_BOUNDS);
    assert_false(known(ledger.faults_moving_data));
    assert_int_equal(ledger.moving_data_bounds[0], 10);
    assert_int_equal(ledger.moving_data_bounds[1], 29);
    assert_int_equal(summary(15, 45, MIB, PAGE, 32 * KIB).moving_data_bounds[1], 15);
    assert_int_equal(summary(15, 46, MIB, PAGE, 32 * KIB).reason, REASON_NO_RULE_FITS);

    struct run *run = summary_run(40, returns(29, 4 * MIB, PAGE, 512 * KIB), NULL);
    struct analysis *analysis =
        analysis_make(run, ANALYSIS_LEDGER, &(struct analysis_options){.ledger.rule = RULE_TREE});
    assert_int_equal(analysis->ledger->verdict, VERDICT_NOT_CHECKABLE);
    analysis_free(analysis);
    run_free(run);
}

TEST(the_calls_tell_eviction_from_prefetch_in_totals)
{
    const struct tally blocks = returns(50, 100 * MIB, 2 * MIB, 2 * MIB);
    const struct tally mixed = returns(90, 100 * MIB, PAGE, 2 * MIB);
    struct ledger ledger = settle(summary_run(16, blocks, "cudaMemPrefetchAsync"));
    assert_int_equal(ledger.reason, REASON_USER_PREFETCH);
    assert_int_equal(ledger.faults_moving_nothing, 16);
    assert_true(ledger.to_cpu.inferred);

    ledger = settle(summary_run(16, mixed, "cudaMallocManaged"));
    assert_int_equal(ledger.reason, REASON_EVICTION);
    assert_int_equal(ledger.to_cpu.by_cause[CAUSE_EVICTION], 68 * MIB);
    assert_int_equal(settle(summary_run(16, blocks, "cudaMallocManaged")).to_cpu.by_cause[CAUSE_EVICTION],
                     100 * MIB);

    assert_int_equal(settle(summary_run(16, mixed, "cudaMemPrefetchAsync")).reason, REASON_NO_RULE_FITS);
    assert_int_equal(settle(summary_run(16, blocks, NULL)).reason, REASON_NO_RULE_FITS);
}

TEST(totals_are_explained_only_by_a_rule_that_fits)
{
    struct ledger ledger = summary(1000, 1200, 200 * MIB, PAGE, 1020 * KIB);
    assert_int_equal(ledger.reason, REASON_SWEEP);
    assert_true(ledger.to_cpu.inferred);
    assert_int_equal(ledger.faults_moving_nothing, 400);
    assert_int_equal(summary(1000, 1224, 200 * MIB, PAGE, 1020 * KIB).reason, REASON_SWEEP);
    assert_int_equal(summary(1000, 1225, 200 * MIB, PAGE, 1020 * KIB).reason, REASON_WITHIN_BOUNDS);
    assert_int_equal(summary(599, 1200, 200 * MIB, PAGE, 1020 * KIB).reason, REASON_WITHIN_BOUNDS);
    assert_int_equal(summary(1000, 1200, 200 * MIB, PAGE, 2 * MIB).reason, REASON_NO_RULE_FITS);
    assert_int_equal(summary(600, 1000, 200 * MIB, 64 * KIB, 960 * KIB).page.bytes, 64 * KIB);
    assert_int_equal(summary(600, 1000, 200 * MIB, 64 * KIB, 960 * KIB).reason, REASON_SWEEP);
    assert_int_equal(summary(100, 200, 6400 * KIB, PAGE, 60 * KIB).reason, REASON_TWO_RECORDS);
    assert_int_equal(summary(100, 100, 400 * KIB, PAGE, PAGE).verdict, VERDICT_EXACT);
    assert_int_equal(summary(100, 1, 2 * MIB, 2 * MIB, 2 * MIB).page.source, PAGE_ASSUMED);
}

static struct event gpu_fault(int64_t us, int64_t length_us, int64_t offset, int64_t faults)
{
    struct event event = move(EVENT_GPU_FAULT, us, offset, faults, CAUSE_UNKNOWN);
    event.duration = length_us * MICROSECOND;
    return event;
}

TEST(gpu_fault_time_counts_overlaps_once)
{
    struct gpu_faults gpu =
        settle(RUN(gpu_fault(10, 10, 0, 3), gpu_fault(15, 10, 100, 4), to_gpu(16, 0, PAGE),
                   to_gpu(16, PAGE, PAGE), to_gpu(30, 0, PAGE), gpu_fault(40, 5, PAGE, 1)))
            .gpu;
    assert_int_equal(gpu.groups, 3);
    assert_int_equal(gpu.faults, 8);
    assert_int_equal(gpu.pages, 2);
    assert_int_equal(gpu.ns, 20 * MICROSECOND);
    assert_int_equal(gpu.copying_ns, MICROSECOND);
}

TEST(a_block_that_leaves_during_a_gpu_fault_is_evicted)
{
    struct run *run = RUN(gpu_fault(10, 300, 0, 1), to_gpu(20, 0, 2 * MIB), gpu_fault(400, 300, 2 * MIB, 1),
                          to_host(410, 0, 2 * MIB, CAUSE_UNKNOWN), to_gpu(600, 2 * MIB, 2 * MIB));
    const struct eviction *eviction = &analysed(run)->eviction;
    assert_int_equal(eviction->evidence, EVICTION_INFERRED);
    assert_int_equal(eviction->working_set_bytes, 4 * MIB);
    assert_int_equal(eviction->gpu_room_bytes, 2 * MIB);
    struct ledger ledger = settle(run);
    assert_int_equal(ledger.verdict, VERDICT_EXPLAINED);
    assert_int_equal(ledger.to_cpu.by_cause[CAUSE_EVICTION], 2 * MIB);
}

TEST(a_groups_address_outweighs_the_smaller_side)
{
    struct ledger ledger =
        settle(RUN(gpu_fault(10, 30, 0, 12), to_gpu(20, 0, 12 * PAGE), to_gpu(21, 12 * PAGE, 4 * PAGE)));
    assert_int_equal(ledger.to_gpu.by_cause[CAUSE_FAULT], 12 * PAGE);
    assert_int_equal(ledger.to_gpu.by_cause[CAUSE_PREFETCH], 4 * PAGE);
    assert_true(ledger.to_gpu.inferred);
}

TEST(a_batch_that_the_tree_does_not_give_stays_unexplained)
{
    struct ledger ledger =
        settle(RUN(gpu_fault(10, 30, 0, 1), to_gpu(20, 0, PAGE), to_gpu(21, PAGE, 127 * PAGE)));
    assert_int_equal(ledger.batches, 1);
    assert_int_equal(ledger.batches_as_predicted, 0);
    assert_int_equal(ledger.to_gpu.by_cause[CAUSE_UNKNOWN], 128 * PAGE);
    assert_false(known(ledger.to_gpu.by_cause[CAUSE_FAULT]));
}

/* An upload that no fault asked for, in the middle of a kernel. */
static struct ledger upload_in_a_kernel(bool ats, const char *call)
{
    struct run *run = RUN({.kind = EVENT_KERNEL, .start = 1, .duration = SECOND}, to_gpu(5000, 0, 2 * MIB));
    test_add(run,
             &(struct event){.kind = EVENT_API, .start = 1, .name = names_intern_string(&run->names, call)},
             1);
    if (ats)
        host_mark(run, HOST_ATS);
    return settle(run);
}

TEST(access_counters_are_not_taken_for_the_programs_prefetch)
{
    assert_int_equal(upload_in_a_kernel(true, "cudaLaunchKernel").to_gpu.by_cause[CAUSE_ACCESS_COUNTERS],
                     2 * MIB);
    assert_int_equal(upload_in_a_kernel(true, "cudaMemPrefetchAsync").to_gpu.by_cause[CAUSE_UNKNOWN],
                     2 * MIB);
    assert_int_equal(upload_in_a_kernel(false, "cudaMemPrefetchAsync").to_gpu.by_cause[CAUSE_USER], 2 * MIB);
    assert_int_equal(upload_in_a_kernel(false, "cudaLaunchKernel").to_gpu.by_cause[CAUSE_UNKNOWN], 2 * MIB);
}

TEST(from_driver_590_a_fault_out_of_the_preferred_location_moves_one_page)
{
    for (int newer = 0; newer < 2; newer++) {
        struct run *run = RUN(to_gpu(1, 0, 4 * MIB), fault(10, 0), to_host(13, 0, PAGE, CAUSE_FAULT),
                              fault(500, 2 * MIB), to_host(503, 2 * MIB, PAGE, CAUSE_FAULT),
                              to_host(504, 2 * MIB + PAGE, 60 * KIB, CAUSE_PREFETCH),
                              to_host(9000, 64 * KIB, MIB, CAUSE_USER));
        test_add(run,
                 &(struct event){.kind = EVENT_API,
                                 .start = 1,
                                 .name = names_intern_string(&run->names, "cudaMemAdvise")},
                 1);
        run_set_fact(run, "driver", newer ? "590.44" : "580.95");
        assert_int_equal(settle(run).faults_as_predicted, 1 + newer);
    }
}

/* Whatever the records, the sums close with no negative entry; settle() checks the bytes. */
TEST(any_records_give_a_ledger_that_closes)
{
    static const enum event_kind KINDS[] = {EVENT_CPU_FAULT, EVENT_CPU_FAULT, EVENT_UM_DTOH,  EVENT_UM_DTOH,
                                            EVENT_UM_HTOD,   EVENT_THRASH,    EVENT_GPU_FAULT};
    static const int64_t SIZES[] = {0, 100, PAGE, PAGE, PAGE, 2 * PAGE, 64 * KIB, 2 * MIB, 5 * MIB};
    uint64_t seed = 11;
    for (int round = 0; round < 2000; round++) {
        struct event events[60];
        for (size_t i = 0; i < COUNT_OF(events); i++) {
            int64_t offset = 2 * MIB + random_between(&seed, -6, 6) * (round % 3 ? PAGE : 1000);
            events[i] =
                move(KINDS[random_between(&seed, 0, COUNT_OF(KINDS) - 1)],
                     random_between(&seed, 1, 20 << round % 12), offset,
                     SIZES[random_between(&seed, 0, COUNT_OF(SIZES) - 1)],
                     round % 2 ? (enum cause)random_between(&seed, 0, CAUSE_COUNT - 1) : CAUSE_UNKNOWN);
        }
        struct ledger ledger = settle(run_with(events, COUNT_OF(events)));
        assert_true(ledger.faults_moving_nothing >= 0 && ledger.to_cpu.by_cause[CAUSE_PREFETCH] >= 0);
        assert_true(ledger.faults_as_predicted <= ledger.faults_moving_data);
        assert_true(ledger.gpu.copying_ns <= ledger.gpu.ns);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fault_never_matches_an_eviction),
        cmocka_unit_test(a_first_touch_does_not_claim_a_later_migration),
        cmocka_unit_test(a_first_touch_does_not_stand_in_for_a_missing_fault),
        cmocka_unit_test(an_equal_product_by_chance_is_not_exact),
        cmocka_unit_test(a_record_may_hold_the_page_and_its_prefetch_together),
        cmocka_unit_test(a_lost_faults_page_is_not_relabelled_as_prefetch),
        cmocka_unit_test(fault_driven_bytes_with_no_fault_are_a_mismatch),
        cmocka_unit_test(a_mismatch_is_withheld_where_the_fault_may_exist),
        cmocka_unit_test(moved_nothing_is_not_claimed_when_records_were_dropped),
        cmocka_unit_test(a_large_offset_is_believed_unless_the_faults_can_be_first_touches),
        cmocka_unit_test(the_offset_of_a_large_trace_is_found_from_some_of_its_blocks),
        cmocka_unit_test(a_fault_on_a_thrashing_page_moves_only_that_page),
        cmocka_unit_test(a_page_that_bounces_faster_than_the_skew_pairs_in_order),
        cmocka_unit_test(huge_spans_and_migrations_cost_only_their_records),
        cmocka_unit_test(an_upload_across_blocks_resets_each),
        cmocka_unit_test(totals_are_explained_only_by_a_rule_that_fits),
        cmocka_unit_test(gpu_fault_time_counts_overlaps_once),
        cmocka_unit_test(what_a_lost_fault_may_have_moved_is_not_called_a_prefetch),
        cmocka_unit_test(totals_that_faults_can_leave_are_bounded_and_never_a_mismatch),
        cmocka_unit_test(the_calls_tell_eviction_from_prefetch_in_totals),
        cmocka_unit_test(a_block_that_leaves_during_a_gpu_fault_is_evicted),
        cmocka_unit_test(a_groups_address_outweighs_the_smaller_side),
        cmocka_unit_test(a_batch_that_the_tree_does_not_give_stays_unexplained),
        cmocka_unit_test(access_counters_are_not_taken_for_the_programs_prefetch),
        cmocka_unit_test(from_driver_590_a_fault_out_of_the_preferred_location_moves_one_page),
        cmocka_unit_test(any_records_give_a_ledger_that_closes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
