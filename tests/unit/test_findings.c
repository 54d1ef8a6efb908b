/* Each rule on a run where it fires, and on a near miss where it stays silent. */
#include "tests/support/story.h"
#include "trace/host.h"

#include <string.h>

static const struct finding *found(const char *id)
{
    story.explanation = *analysed(story.run)->explanation;
    const struct findings *findings = &story.explanation.findings;
    const struct finding *match = NULL;
    for (size_t i = findings->count; i-- > 0;) {
        const struct finding *finding = &findings->items[i];
        assert_true(!i || !known(finding[-1].at_most_ns) || finding->at_most_ns <= finding[-1].at_most_ns);
        assert_true(finding->at_most_ns <= story.explanation.attribution.active_ns);
        match = strcmp(finding_id(finding->kind), id) == 0 ? finding : match;
    }
    return match;
}

static const struct finding *expect(const char *id, int64_t bytes, int64_t ns, enum confidence confidence)
{
    const struct finding *finding = found(id);
    assert_non_null(finding);
    assert_int_equal(finding->cost.bytes, bytes);
    assert_int_equal(finding->at_most_ns, ns);
    assert_int_equal(finding->confidence, confidence);
    return finding;
}

static int64_t link_ns(int64_t bytes)
{
    return (int64_t)((double)bytes / gpu_of_run(story.run).link_rate);
}

TEST(copy_back_is_a_return_before_any_gpu_work)
{
    begin("Tesla K40c");
    cpu_touches(A, ACCESS_WRITE);
    kernel();
    assert_int_equal(expect("copy_back", PIECE, STEP, CONFIDENCE_HIGH)->address, A);

    begin("Tesla K40c");
    add((struct event){.kind = EVENT_MEMSET, .bytes = PIECE});
    cpu_touches(A, ACCESS_WRITE);
    kernel();
    assert_null(found("copy_back"));
}

TEST(ping_pong_begins_with_the_second_round_trip)
{
    begin("Tesla T4");
    gpu_touches(A + PIECE, ACCESS_WRITE);
    round_trips(A, 3, ACCESS_WRITE, ACCESS_WRITE);
    const struct finding *finding = expect("ping_pong", 4 * PIECE, 6 * STEP, CONFIDENCE_HIGH);
    assert_true(finding->address == A && finding->size == PIECE);
    assert_true(finding->hint.kind == HINT_COPY_VALUES);
    assert_null(found("thrashing"));

    begin("Tesla T4");
    round_trips(A, 1, ACCESS_READ, ACCESS_READ);
    assert_null(found("ping_pong"));
    for (size_t i = 0; i < story.explanation.findings.count; i++)
        assert_false(finding_is_waste(story.explanation.findings.items[i].kind));
}

TEST(read_mostly_is_advised_only_where_both_sides_read)
{
    begin("Tesla T4");
    round_trips(A, 3, ACCESS_READ, ACCESS_READ);
    assert_int_equal(expect("read_only_return", 4 * PIECE, 6 * STEP, CONFIDENCE_LOW)->overlaps, 1);

    gpu_touches(A, ACCESS_WRITE);
    assert_null(found("read_only_return"));

    begin("Tesla T4");
    round_trips(A, 3, ACCESS_READ, ACCESS_WRITE);
    assert_null(found("read_only_return"));

    for (int managed = 0; managed <= 1; managed++) {
        begin("Tesla T4");
        host_mark(story.run, HOST_HMM);
        call(managed ? "cudaMallocManaged" : "cudaLaunchKernel");
        story.run->recorded &= ~KINDS_ALLOCATION;
        round_trips(A, 3, ACCESS_READ, ACCESS_READ);
        assert_int_equal(found("read_only_return") != NULL, managed);
    }
}

TEST(an_upload_is_unused_if_no_gpu_work_follows_it)
{
    for (int used = 0; used <= 1; used++) {
        begin("Tesla T4");
        move(EVENT_UM_HTOD, A, 2 * MIB, CAUSE_USER);
        if (used)
            kernel();
        move(EVENT_UM_DTOH, A, 2 * MIB, CAUSE_USER);
        kernel();
        if (used)
            assert_null(found("unused_upload"));
        else
            expect("unused_upload", 2 * MIB, 2 * STEP, CONFIDENCE_MEDIUM);
    }
    move(EVENT_UM_HTOD, B, 2 * MIB, CAUSE_USER);
    expect("unused_upload", 2 * MIB, STEP, CONFIDENCE_MEDIUM);
    notes_add(&story.run->notes, &NOTE_TRUNCATED, 1, 0, "cut short");
    assert_null(found("unused_upload"));
}

TEST(a_launch_upload_is_suspect_only_without_demand_paging)
{
    for (int faults = 0; faults <= 1; faults++) {
        begin(faults ? "Tesla T4" : "Tesla K80");
        move(EVENT_UM_HTOD, A, PIECE, CAUSE_FAULT);
        move(EVENT_UM_HTOD, B, PIECE, CAUSE_FAULT);
        kernel();
        cpu_touches(A, ACCESS_READ);
        if (faults)
            assert_null(found("unused_upload"));
        else
            assert_int_equal(expect("unused_upload", PIECE, STEP, CONFIDENCE_LOW)->address, B);
    }
}

TEST(demand_paging_saves_all_but_the_time_on_the_link)
{
    begin("Tesla T4");
    for (uint64_t i = 0; i < 3; i++)
        gpu_touches(A + i * PIECE, ACCESS_READ);
    for (uint64_t i = 0; i < 3; i++)
        cpu_touches(A + i * PIECE, ACCESS_READ);
    expect("demand_paging_to_cpu", 3 * PIECE, 3 * STEP - link_ns(3 * PIECE / 2), CONFIDENCE_HIGH);
    /* The work between two faults may have been a wait for the second. */
    const struct finding *finding =
        expect("demand_paging", 3 * PIECE, 8 * STEP + 1 - link_ns(3 * PIECE / 2), CONFIDENCE_HIGH);
    assert_true(finding->hint.kind == HINT_PREFETCH && finding->hint.processor == story.gpu);

    begin("Tesla T4");
    for (uint64_t i = 0; i < 3; i++)
        move(EVENT_UM_HTOD, A + i * PIECE, PIECE, CAUSE_USER);
    kernel();
    for (uint64_t i = 0; i < 3; i++)
        move(EVENT_UM_DTOH, A + i * PIECE, PIECE, CAUSE_USER);
    assert_null(found("demand_paging"));
    assert_int_equal(story.explanation.findings.count, 0);
}

TEST(the_driver_may_have_prefetched_past_an_array_of_unknown_size)
{
    const int64_t bytes = 3 * PIECE;
    begin("Tesla T4");
    add((struct event){
        .kind = EVENT_ALLOCATE, .address = A, .bytes = bytes, .target_memory = MEMORY_MANAGED});
    for (uint64_t i = 0; i < 3; i++)
        gpu_touches(A + i * PIECE, ACCESS_READ);
    assert_int_equal(found("demand_paging")->needed_ns, link_ns(bytes));

    begin("Tesla T4");
    total(EVENT_KERNEL, 1, 1000 * STEP, 0);
    total(EVENT_GPU_FAULT, 3, 100 * STEP, 3);
    total(EVENT_UM_HTOD, 64, 90 * STEP, 4 * MIB);
    assert_int_equal(found("demand_paging")->needed_ns, link_ns(3 * MIB));
}

TEST(kepler_and_windows_get_no_prefetch_or_advice)
{
    for (int windows = 0; windows <= 1; windows++) {
        begin(windows ? "GeForce RTX 2060" : "Tesla K80");
        story.run->windows = windows;
        for (uint64_t i = 0; i < 12; i++) {
            move(EVENT_UM_HTOD, A + i % 4 * PIECE, PIECE, CAUSE_FAULT);
            kernel();
            cpu_touches(A + i % 4 * PIECE, ACCESS_WRITE);
        }
        const struct finding *finding = expect("ping_pong", 16 * PIECE, 16 * STEP, CONFIDENCE_HIGH);
        assert_int_equal(story.explanation.findings.count, 1);
        assert_int_equal(finding->hint.kind, HINT_PIN);
    }
}

TEST(thrashing_adds_the_stalls_to_the_repeats)
{
    begin("Tesla T4");
    round_trips(A, 2, ACCESS_WRITE, ACCESS_WRITE);
    assert_null(found("thrashing"));
    add((struct event){.kind = EVENT_THRASH, .address = A, .bytes = 4 * KIB});
    add((struct event){.kind = EVENT_THROTTLE, .address = A});
    expect("thrashing", 2 * PIECE, 4 * STEP, CONFIDENCE_HIGH);
    assert_int_equal(found("ping_pong")->overlaps, 1);
}

static void sweep(int passes, bool evict_in_kernel)
{
    bool causes = run_has(story.run, DETAIL_CAUSES);
    for (int pass = 0; pass < 2 * passes; pass++) {
        uint64_t block = A + (pass % 2 ? 2 * MIB : 0);
        launch();
        move(EVENT_UM_HTOD, block, 2 * MIB, causes ? CAUSE_FAULT : CAUSE_UNKNOWN);
        if (!evict_in_kernel)
            finish();
        move(EVENT_UM_DTOH, block, 2 * MIB, causes ? CAUSE_EVICTION : CAUSE_UNKNOWN);
        if (evict_in_kernel)
            finish();
    }
}

TEST(eviction_counts_only_what_is_fetched_again)
{
    begin("Tesla T4");
    sweep(1, true);
    assert_null(found("eviction"));
    sweep(2, true);
    expect("eviction", 16 * MIB, 8 * STEP, CONFIDENCE_HIGH);
    assert_null(found("ping_pong"));

    begin("Tesla T4");
    story.run->details &= ~(unsigned)DETAIL_CAUSES;
    call("cudaLaunchKernel");
    add((struct event){.kind = EVENT_GPU_FAULT, .address = B, .faults = 1});
    sweep(3, true);
    expect("eviction", 16 * MIB, 8 * STEP, CONFIDENCE_MEDIUM);

    begin("Tesla T4");
    story.run->details &= ~(unsigned)DETAIL_CAUSES;
    sweep(3, false);
    assert_null(found("eviction"));
    expect("ping_pong", 16 * MIB, 8 * STEP, CONFIDENCE_LOW);
}

TEST(reallocation_is_the_same_size_allocated_after_its_free)
{
    for (int growing = 0; growing <= 1; growing++) {
        begin("Tesla T4");
        for (int i = 0; i < 3; i++) {
            struct event record = {.kind = EVENT_ALLOCATE,
                                   .address = A,
                                   .bytes = PIECE << i * growing,
                                   .target_memory = MEMORY_MANAGED};
            add(record);
            round_trips(A, 1, ACCESS_WRITE, ACCESS_READ);
            record.kind = EVENT_FREE;
            add(record);
        }
        assert_null(found("ping_pong"));
        if (growing)
            assert_null(found("reallocation"));
        else
            expect("reallocation", 4 * PIECE, 6 * STEP, CONFIDENCE_HIGH);
    }
}

TEST(reallocation_shows_in_the_order_of_calls)
{
    for (int frees = 0; frees <= 1; frees++) {
        begin("Tesla T4");
        for (uint64_t i = 0; i < 3; i++) {
            call("cudaMallocManaged");
            gpu_touches(A + i * PIECE, ACCESS_WRITE);
            call(frees ? "cudaFree" : "cudaDeviceSynchronize");
        }
        if (frees)
            assert_in_range(found("reallocation")->at_most_ns, 8 * STEP - 2, 8 * STEP);
        else
            assert_null(found("reallocation"));
    }
}

static void map_remotely(unsigned processor, int64_t bytes, enum map_cause cause)
{
    struct event mapping = {.kind = EVENT_REMOTE_MAP,
                            .start = story.now,
                            .address = A,
                            .bytes = bytes,
                            .device = processor,
                            .cause = cause};
    test_add(story.run, &mapping, 1);
}

TEST(remote_mapping_is_bounded_by_later_kernels_unless_that_says_nothing)
{
    begin("Tesla T4");
    kernel();
    map_remotely(story.gpu, PIECE, MAP_POLICY);
    story.now++;
    kernel();
    assert_false(expect("remote_mapping", PIECE, STEP + 1, CONFIDENCE_LOW)->signs & SIGN_ADVISED);

    begin("Tesla T4");
    map_remotely(story.gpu, PIECE, MAP_THRASHING);
    gpu_touches(B, ACCESS_READ);
    story.now += 100 * STEP;
    launch();
    story.now += 100 * STEP;
    finish();
    expect("remote_mapping", PIECE, UNKNOWN, CONFIDENCE_LOW);
    assert_int_equal(story.explanation.findings.items[0].kind, FINDING_PAGING_TO_GPU);

    begin("Tesla T4");
    map_remotely(DEVICE_CPU, MIB, MAP_COHERENCE);
    kernel();
    assert_true(expect("remote_mapping", MIB, 0, CONFIDENCE_LOW)->signs & SIGN_CPU_MAPS);
}

TEST(advice_that_keeps_reused_data_remote_is_to_be_removed)
{
    static const struct {
        const char *call;
        int launches;
        int64_t bytes;
        enum map_cause cause;
        bool removed;
    } CASES[] = {{"cudaMemAdvise", 10, MIB, MAP_POLICY, true},
                 {"cudaMemAdvise", 9, MIB, MAP_POLICY, false},
                 {"cudaMemAdvise", 10, PIECE, MAP_POLICY, false},
                 {"cudaFree", 10, MIB, MAP_POLICY, false},
                 {"cudaMemAdvise", 10, MIB, MAP_THRASHING, false}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        begin("Tesla T4");
        call(CASES[i].call);
        gpu_touches(B, ACCESS_READ);
        map_remotely(story.gpu, CASES[i].bytes, CASES[i].cause);
        story.now += 2;
        for (int launches = 0; launches < CASES[i].launches; launches++)
            kernel();
        const struct finding *finding = found("remote_mapping");
        assert_int_equal(finding->hint.kind == HINT_DROP_REMOTE_ACCESS, CASES[i].removed);
        assert_true(!CASES[i].removed || finding == story.explanation.findings.items);
    }
}

TEST(faults_on_every_launch_are_blamed_on_read_mostly_only_if_advice_was_given)
{
    for (int advised = 0; advised <= 1; advised++) {
        begin("Tesla T4");
        call(advised ? "cudaMemAdvise" : "cudaFree");
        gpu_touches(A, ACCESS_READ);
        for (int i = 0; i < 19; i++) {
            launch();
            add((struct event){.kind = EVENT_GPU_FAULT, .address = A, .faults = 1});
            finish();
        }
        const struct finding *finding = found(advised ? "read_mostly_written" : "demand_paging");
        assert_int_equal(story.explanation.findings.count, 1);
        assert_int_equal(finding->hint.kind, advised ? HINT_DROP_READ_MOSTLY : HINT_PREFETCH);
        assert_int_equal(finding->confidence, advised ? CONFIDENCE_MEDIUM : CONFIDENCE_LOW);
    }
}

TEST(a_cpu_races_a_kernel_only_if_the_kernel_wants_the_block_back)
{
    for (int same_block = 0; same_block <= 1; same_block++) {
        begin("Tesla T4");
        launch();
        move(EVENT_UM_HTOD, A, PIECE, CAUSE_FAULT);
        cpu_touches(A, ACCESS_READ);
        move(EVENT_UM_HTOD, same_block ? A : A + 2 * MIB, PIECE, CAUSE_FAULT);
        finish();
        if (same_block)
            assert_int_equal(expect("concurrent_access", PIECE, STEP, CONFIDENCE_HIGH)->hint.kind,
                             HINT_SYNCHRONISE);
        else
            assert_null(found("concurrent_access"));
    }
}

TEST(uploads_with_no_returns_are_not_ping_pong)
{
    begin("Tesla K80");
    for (int i = 0; i < 4; i++) {
        move(EVENT_UM_HTOD, A, MIB, CAUSE_UNKNOWN);
        kernel();
        cpu_touches(A, ACCESS_READ);
    }
    assert_null(found("ping_pong"));
    expect("repeated_upload", 3 * MIB, 3 * STEP, CONFIDENCE_LOW);
}

TEST(faults_alone_show_ping_pong_from_the_second_round_trip)
{
    begin("Tesla T4");
    for (int trips = 1; trips <= 3; trips++) {
        add((struct event){.kind = EVENT_GPU_FAULT, .address = A, .faults = 1});
        add((struct event){.kind = EVENT_CPU_FAULT, .address = A});
        story.now++;
        assert_int_equal(found("ping_pong") != NULL, trips == 3);
        assert_int_equal(found("demand_paging") != NULL, trips < 3);
    }
}

TEST(access_counters_are_not_taken_for_prefetches)
{
    begin("NVIDIA GH200 480GB");
    launch();
    story.now += STEP;
    for (uint64_t i = 0; i < 18; i++)
        move(EVENT_UM_HTOD, A + i * PIECE, PIECE, CAUSE_ACCESS_COUNTERS);
    finish();
    expect("access_counters", 18 * PIECE, 20 * STEP + 1 - link_ns(18 * PIECE), CONFIDENCE_HIGH);
    assert_int_equal(story.explanation.findings.count, 1);
}

TEST(arrays_in_lock_step_share_a_fault_group_evenly)
{
    begin("Tesla T4");
    launch();
    struct event group = {
        .kind = EVENT_GPU_FAULT, .start = story.now, .duration = 10 * STEP, .address = A, .device = 1};
    test_add(story.run, &group, 1);
    story.now += STEP;
    move(EVENT_UM_HTOD, A, PIECE, CAUSE_FAULT);
    move(EVENT_UM_HTOD, B, PIECE, CAUSE_FAULT);
    story.now = event_end(&group);
    finish();
    story.run->details &= ~(unsigned)DETAIL_CAUSES;
    const struct finding *finding = found("demand_paging");
    assert_int_equal(finding->share_count, 2);
    assert_int_equal(finding->shares[0].cost.ns, 5 * STEP);
    assert_int_equal(finding->shares[1].cost.ns, 5 * STEP);
}

TEST(arrays_in_lock_step_share_untimed_waits_evenly)
{
    begin("Tesla T4");
    story.run->recorded &= ~KINDS_FAULT;
    launch();
    for (uint64_t i = 0; i < 16; i++) {
        story.now += 4 * STEP;
        move(EVENT_UM_HTOD, A + i * PIECE, PIECE, CAUSE_FAULT);
        move(EVENT_UM_HTOD, B + i * PIECE, PIECE, CAUSE_FAULT);
    }
    finish();
    const struct finding_share *shares = found("demand_paging")->shares;
    assert_int_equal(shares[0].cost.unseen_ns + shares[1].cost.unseen_ns, 65 * STEP + 1);
    assert_in_range(shares[0].cost.unseen_ns - shares[1].cost.unseen_ns, 0, 1);
}

TEST(no_prefetch_is_advised_that_would_move_more_than_it_saves)
{
    for (int filled = 0; filled <= 1; filled++) {
        begin("Tesla T4");
        add((struct event){
            .kind = EVENT_ALLOCATE, .address = A, .bytes = GIB, .target_memory = MEMORY_MANAGED});
        for (uint64_t i = 0; i < (filled ? 600 : 2); i++)
            add((struct event){.kind = EVENT_CPU_FAULT, .address = A + i * MIB});
        story.now += 2;
        gpu_touches(A, ACCESS_READ);
        gpu_touches(A + 599 * MIB, ACCESS_READ);
        assert_int_equal(found("demand_paging") == NULL, filled);
    }
}

static void pass_to(unsigned gpu)
{
    add((struct event){
        .kind = EVENT_UM_DTOD, .address = A, .bytes = PIECE, .peer = gpu, .cause = CAUSE_FAULT});
    story.gpu = gpu;
}

TEST(peer_bouncing_is_neither_a_chain_nor_one_round_trip)
{
    begin("Tesla T4");
    unsigned second = run_add_device(story.run, "Tesla T4", 8, 1);
    unsigned third = run_add_device(story.run, "Tesla T4", 8, 2);
    pass_to(second);
    pass_to(third);
    pass_to(1);
    assert_null(found("peer_bouncing"));
    pass_to(second);
    expect("peer_bouncing", PIECE, STEP, CONFIDENCE_HIGH);
}

TEST(only_large_pageable_copies_are_worth_pinning)
{
    begin("Tesla T4");
    add((struct event){.kind = EVENT_COPY_HTOD, .bytes = KIB, .source_memory = MEMORY_PAGEABLE});
    struct event copy = {.kind = EVENT_COPY_HTOD,
                         .start = story.now,
                         .duration = MILLISECOND,
                         .bytes = 4 * MIB,
                         .source_memory = MEMORY_PINNED};
    test_add(story.run, &copy, 1);
    story.now += 2 * MILLISECOND;
    assert_null(found("pageable_copies"));
    copy.kind = EVENT_COPY_DTOH;
    copy.start += MILLISECOND;
    copy.source_memory = MEMORY_DEVICE;
    copy.target_memory = MEMORY_PAGEABLE;
    test_add(story.run, &copy, 1);
    expect("pageable_copies", 4 * MIB, MILLISECOND - link_ns(4 * MIB), CONFIDENCE_HIGH);
}

TEST(totals_support_demand_paging_but_no_claim_about_repeats)
{
    begin("Tesla T4");
    round_trips(A, 3, ACCESS_READ, ACCESS_READ);
    run_drop_events(story.run);
    assert_null(found("ping_pong"));
    const struct finding *finding = found("demand_paging");
    assert_true(finding && !finding->size && finding->confidence == CONFIDENCE_MEDIUM);
}

TEST(a_trace_without_addresses_or_faults_is_judged_by_sizes_and_kernels)
{
    for (int prefetched = 0; prefetched <= 1; prefetched++) {
        begin("Tesla T4");
        story.run->details = DETAIL_TIMELINE;
        story.run->recorded &= ~KINDS_FAULT;
        launch();
        for (int i = 0; i < 4; i++)
            move(EVENT_UM_HTOD, 0, PIECE, CAUSE_UNKNOWN);
        if (prefetched) {
            story.now++;
            launch();
        }
        finish();
        if (prefetched) {
            assert_null(found("demand_paging"));
            continue;
        }
        /* The whole kernel, since its last step may have been a fault too. */
        const struct finding *finding =
            expect("demand_paging", 4 * PIECE, 5 * STEP + 1 - link_ns(2 * PIECE), CONFIDENCE_MEDIUM);
        assert_true(!finding->size && (finding->signs & SIGN_NO_FAULT_RECORDS));
    }
}

TEST(untimed_faults_may_fill_the_launches_that_paged_and_slow_the_others)
{
    begin("Tesla T4");
    story.run->recorded &= ~KINDS_FAULT;
    launch();
    story.now += 20 * STEP;
    move(EVENT_UM_HTOD, A, PIECE, CAUSE_FAULT);
    story.now += 5 * STEP;
    move(EVENT_UM_HTOD, B, PIECE, CAUSE_FAULT);
    finish();
    story.now += 2;
    kernel();
    story.now += 10 * STEP;
    const struct finding *finding = found("demand_paging");
    assert_false(known(finding->at_most_ns));
    for (int i = 0; i < 10; i++, story.now++)
        kernel();
    finding = expect("demand_paging", 2 * PIECE, 28 * STEP + 1, CONFIDENCE_HIGH);
    assert_int_equal(finding->shares[0].at_most_ns, 21 * STEP + 1);
    assert_int_equal(finding->shares[1].at_most_ns, 7 * STEP);

    /* A launch five steps slower than the fastest, and a result that never went up. */
    launch();
    story.now += 5 * STEP;
    finish();
    cpu_touches(B + GIB, ACCESS_READ);
    finding = expect("demand_paging", 2 * PIECE, 33 * STEP + 1, CONFIDENCE_HIGH);
    assert_true(finding->share_count == 3 && finding->shares[2].hint.processor == story.gpu);
}

TEST(paging_has_no_bound_where_kernels_were_not_timed)
{
    begin("Tesla T4");
    story.run->recorded = KINDS_MIGRATION;
    move(EVENT_UM_HTOD, A, PIECE, CAUSE_FAULT);
    assert_false(known(found("demand_paging")->at_most_ns));

    story.run->recorded |= KIND(EVENT_GPU_FAULT);
    assert_false(known(found("demand_paging")->at_most_ns));

    story.run->recorded |= KIND(EVENT_KERNEL);
    assert_int_equal(found("demand_paging")->at_most_ns, STEP);
}

TEST(bare_totals_give_a_finding_with_no_time)
{
    for (int64_t faults = 0; faults <= 100; faults += 100) {
        begin("Tesla T4");
        story.run->details = story.run->recorded = 0;
        struct total rows[] = {{.kind = EVENT_UM_HTOD, .tally = TALLY_UNKNOWN},
                               {.kind = EVENT_GPU_FAULT, .tally = TALLY_UNKNOWN}};
        rows[0].tally.bytes = MIB;
        rows[1].tally.faults = faults;
        struct error error = {0};
        assert_true(sink_total(story.run, &rows[0], &error) && sink_total(story.run, &rows[1], &error));
        if (faults)
            expect("demand_paging", MIB, UNKNOWN, CONFIDENCE_LOW);
        else
            assert_null(found("demand_paging"));
    }
}

TEST(a_summarys_faults_lie_in_kernels_or_copies_and_each_may_follow_a_wait)
{
    for (int in_copy = 0; in_copy <= 1; in_copy++) {
        begin("Tesla T4");
        total(EVENT_KERNEL, 1, in_copy ? STEP : 1000 * STEP, 0);
        total(EVENT_COPY_HTOD, 1, in_copy ? 1000 * STEP : STEP, KIB);
        total(EVENT_GPU_FAULT, 3, 100 * STEP, 3);
        total(EVENT_UM_HTOD, 16, 20 * STEP, MIB);
        expect("demand_paging", MIB, 120 * STEP + 3 * FAULT_DELAY - link_ns(MIB / 2), CONFIDENCE_MEDIUM);
        assert_int_equal(story.explanation.attribution.paging_ns, 100 * STEP);
    }
}

TEST(thrashing_leads_a_summary_only_if_most_bytes_went_both_ways)
{
    for (int64_t returned = 6; returned <= 7; returned++) {
        begin("Tesla T4");
        total(EVENT_KERNEL, 1, 1000 * STEP, 0);
        total(EVENT_GPU_FAULT, 30, 900 * STEP, 30);
        total(EVENT_UM_HTOD, 100, 100 * STEP, 10 * MIB);
        total(EVENT_UM_DTOH, 20, 70 * STEP, returned * MIB);
        total(EVENT_THRASH, 1, 0, 4 * KIB);
        const struct finding *finding = expect("thrashing", 4 * KIB, UNKNOWN, CONFIDENCE_MEDIUM);
        assert_int_equal(finding == story.explanation.findings.items, returned == 7);
    }
}

TEST(ping_pong_is_prefetched_only_if_a_quarter_of_its_extent_moves)
{
    for (uint64_t pieces = 7; pieces <= 9; pieces += 2) {
        begin("Tesla T4");
        round_trips(A, 3, ACCESS_WRITE, ACCESS_WRITE);
        round_trips(A + (pieces - 1) * PIECE, 3, ACCESS_WRITE, ACCESS_WRITE);
        assert_int_equal(found("ping_pong")->hint.kind,
                         pieces == 7 ? HINT_PREFETCH_EACH_WAY : HINT_COPY_VALUES);
    }
}

TEST(mapped_arrays_share_one_kernel_time)
{
    begin("Tesla T4");
    for (int i = 0; i < 9; i++)
        kernel();
    move(EVENT_REMOTE_MAP, A, PIECE, CAUSE_UNKNOWN);
    move(EVENT_REMOTE_MAP, B, PIECE, CAUSE_UNKNOWN);
    kernel();
    expect("remote_mapping", 2 * PIECE, STEP + 1, CONFIDENCE_LOW);
}

TEST(arrays_with_one_remedy_make_one_finding)
{
    begin("Tesla T4");
    for (uint64_t i = 0; i < 20; i++) {
        story.gpu = run_add_device(story.run, "Tesla T4", 8, (int)i % 2);
        gpu_touches(A + i * GIB, ACCESS_READ);
    }
    const struct finding *finding = found("demand_paging");
    assert_int_equal(story.explanation.findings.count, 1);
    assert_true(finding->share_count == 20 && finding->cost.bytes == 20 * PIECE && !finding->size);
    assert_int_equal(finding->cost.ns, 40 * STEP);
    assert_int_equal(finding->hint.processor, DEVICE_NONE);
}

TEST(returned_bytes_belong_to_the_instruction_that_faulted)
{
    begin("Tesla T4");
    round_trips(A, 2, ACCESS_WRITE, ACCESS_READ);
    add((struct event){.kind = EVENT_CPU_FAULT, .address = B, .pc = 0x500000});
    assert_non_null(found("ping_pong"));
    const struct sites *sites = &story.explanation.sites;
    assert_int_equal(sites->count, 2);
    assert_true(sites->items[0].pc == 0x400000 + ACCESS_READ && sites->items[0].bytes == 2 * PIECE);
    assert_true(sites->items[1].faults == 1 && sites->items[1].faults_moving_data == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(copy_back_is_a_return_before_any_gpu_work),
        cmocka_unit_test(ping_pong_begins_with_the_second_round_trip),
        cmocka_unit_test(read_mostly_is_advised_only_where_both_sides_read),
        cmocka_unit_test(an_upload_is_unused_if_no_gpu_work_follows_it),
        cmocka_unit_test(a_launch_upload_is_suspect_only_without_demand_paging),
        cmocka_unit_test(demand_paging_saves_all_but_the_time_on_the_link),
        cmocka_unit_test(the_driver_may_have_prefetched_past_an_array_of_unknown_size),
        cmocka_unit_test(kepler_and_windows_get_no_prefetch_or_advice),
        cmocka_unit_test(thrashing_adds_the_stalls_to_the_repeats),
        cmocka_unit_test(eviction_counts_only_what_is_fetched_again),
        cmocka_unit_test(reallocation_is_the_same_size_allocated_after_its_free),
        cmocka_unit_test(reallocation_shows_in_the_order_of_calls),
        cmocka_unit_test(remote_mapping_is_bounded_by_later_kernels_unless_that_says_nothing),
        cmocka_unit_test(advice_that_keeps_reused_data_remote_is_to_be_removed),
        cmocka_unit_test(faults_on_every_launch_are_blamed_on_read_mostly_only_if_advice_was_given),
        cmocka_unit_test(a_cpu_races_a_kernel_only_if_the_kernel_wants_the_block_back),
        cmocka_unit_test(uploads_with_no_returns_are_not_ping_pong),
        cmocka_unit_test(faults_alone_show_ping_pong_from_the_second_round_trip),
        cmocka_unit_test(access_counters_are_not_taken_for_prefetches),
        cmocka_unit_test(arrays_in_lock_step_share_a_fault_group_evenly),
        cmocka_unit_test(arrays_in_lock_step_share_untimed_waits_evenly),
        cmocka_unit_test(no_prefetch_is_advised_that_would_move_more_than_it_saves),
        cmocka_unit_test(peer_bouncing_is_neither_a_chain_nor_one_round_trip),
        cmocka_unit_test(only_large_pageable_copies_are_worth_pinning),
        cmocka_unit_test(totals_support_demand_paging_but_no_claim_about_repeats),
        cmocka_unit_test(a_trace_without_addresses_or_faults_is_judged_by_sizes_and_kernels),
        cmocka_unit_test(untimed_faults_may_fill_the_launches_that_paged_and_slow_the_others),
        cmocka_unit_test(paging_has_no_bound_where_kernels_were_not_timed),
        cmocka_unit_test(bare_totals_give_a_finding_with_no_time),
        cmocka_unit_test(a_summarys_faults_lie_in_kernels_or_copies_and_each_may_follow_a_wait),
        cmocka_unit_test(thrashing_leads_a_summary_only_if_most_bytes_went_both_ways),
        cmocka_unit_test(ping_pong_is_prefetched_only_if_a_quarter_of_its_extent_moves),
        cmocka_unit_test(mapped_arrays_share_one_kernel_time),
        cmocka_unit_test(arrays_with_one_remedy_make_one_finding),
        cmocka_unit_test(returned_bytes_belong_to_the_instruction_that_faulted),
    };
    return cmocka_run_group_tests(tests, NULL, end_story);
}
