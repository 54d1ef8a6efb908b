/* What is concluded about the machine, and about eviction where no cause is recorded. */
#include "report/platform.h"
#include "tests/support/analysed.h"
#include "tests/support/testing.h"
#include "trace/host.h"

#include <string.h>

#define BASE UINT64_C(0x7f0000000000)

static struct run *run_on(const char *gpu, size_t gpu_count, const char *call)
{
    struct run *run = test_run();
    for (size_t i = 0; i < gpu_count; i++)
        run_add_device(run, gpu, strlen(gpu), (int)i);
    if (call)
        test_add(
            run,
            &(struct event){.kind = EVENT_API, .start = 1, .name = names_intern_string(&run->names, call)},
            1);
    return run;
}

static void add(struct run *run, enum event_kind kind, int64_t us, int64_t block, int64_t bytes, unsigned gpu)
{
    struct event event = {.kind = kind,
                          .start = us * MICROSECOND,
                          .duration = 200 * MICROSECOND,
                          .address = BASE + (uint64_t)(block * DRIVER_BLOCK),
                          .bytes = bytes,
                          .device = gpu};
    test_add(run, &event, 1);
}

static void assert_says(struct run *run, const char *words)
{
    struct platform platform = platform_of_run(run);
    const char *sentence = platform_blind_spot(run, &platform);
    assert_true(words ? sentence && strstr(sentence, words) : !sentence);
    run_free(run);
}

static struct run *marked(struct run *run, enum host_trait trait)
{
    host_mark(run, trait);
    return run;
}

TEST(each_platform_says_what_cannot_be_seen_there)
{
    assert_says(run_on("Tesla T4", 1, NULL), NULL);
    assert_says(run_on("Orin", 1, NULL), "shares the CPU's memory");
    assert_says(marked(run_on("Tesla T4", 1, NULL), HOST_NO_UM_TRACING), "cannot trace");
    assert_says(run_on("NVIDIA GH200 480GB", 1, "cudaMallocManaged"), "access counters");
    assert_says(run_on("NVIDIA GH200 480GB", 1, "cudaLaunchKernel"), "before driver 580");

    struct run *run = marked(run_on("Tesla T4", 1, "cudaLaunchKernel"), HOST_HMM);
    add(run, EVENT_UM_HTOD, 10, 0, MIB, 1);
    assert_says(run, "malloc memory");

    run = marked(run_on("Tesla T4", 1, NULL), HOST_WSL);
    assert_int_equal(platform_of_run(run).demand_paging, ABILITY_NO);
    assert_says(run, "WSL");

    run = run_on("Tesla T4", 1, NULL);
    run->windows = true;
    assert_int_equal(platform_of_run(run).demand_paging, ABILITY_NO);
    assert_says(run, "Windows");
}

TEST(a_rare_direction_is_measured_however_late_it_comes)
{
    struct run *run = run_on("Tesla T4", 1, NULL);
    for (int64_t i = 0; i < 17000; i++)
        add(run, EVENT_UM_HTOD, 1 + 300 * i, 0, 2 * MIB, 1);
    add(run, EVENT_UM_DTOH, 300 * INT64_C(17001), 0, MIB, 1);
    struct host_link link = platform_of_run(run).link;
    assert_float_equal(link.to_gpu_rate, 10.48576, 1e-4);
    assert_float_equal(link.to_cpu_rate, 5.24288, 1e-4);
    run_free(run);
}

TEST(nvlink_reaches_the_host_only_if_the_rate_shows_it)
{
    struct run *run = run_on("Tesla V100-SXM2-16GB", 1, NULL);
    add(run, EVENT_UM_HTOD, 10, 0, 2 * MIB, 1);
    struct platform platform = platform_of_run(run);
    assert_true(platform.link.ceiling < 16 && !platform.access_counters);
    run_free(run);

    run = run_on("Tesla V100-SXM2-16GB", 1, NULL);
    add(run, EVENT_UM_HTOD, 10, 0, 8 * MIB, 1);
    platform = platform_of_run(run);
    assert_true(platform.link.ceiling > 100 && platform.access_counters);
    run_free(run);
}

static enum eviction_evidence evidence_of(struct run *run, bool as_totals)
{
    if (as_totals) {
        run_drop_events(run);
        run->details = 0;
    }
    enum eviction_evidence evidence = analysed(run)->eviction.evidence;
    run_free(run);
    return evidence;
}

/* A block leaves GPU 1 during a fault there, and then another block, or the same, goes up. */
static struct run *block_leaving(size_t gpu_count, const char *call, int64_t next_block)
{
    struct run *run = run_on("Tesla T4", gpu_count, call);
    add(run, EVENT_GPU_FAULT, 1000, 1, 1, 1);
    add(run, EVENT_UM_DTOH, 1010, 0, 2 * MIB, 1);
    add(run, EVENT_UM_HTOD, 1220, next_block, 2 * MIB, (unsigned)gpu_count);
    return run;
}

TEST(a_block_on_its_way_to_another_gpu_is_not_evicted)
{
    assert_int_equal(evidence_of(block_leaving(2, "cudaFree", 1), false), EVICTION_INFERRED);
    assert_int_equal(evidence_of(block_leaving(2, "cudaFree", 0), false), EVICTION_UNKNOWN);
    assert_int_equal(evidence_of(block_leaving(1, "cudaFree", 1), true), EVICTION_INFERRED);
    assert_int_equal(evidence_of(block_leaving(2, "cudaFree", 1), true), EVICTION_UNKNOWN);
}

TEST(a_prefetch_that_meets_a_fault_by_chance_is_not_eviction)
{
    struct run *run = block_leaving(1, "cudaMemPrefetchAsync", 1);
    add(run, EVENT_UM_DTOH, 50000, 5, 2 * MIB, 1);
    add(run, EVENT_UM_DTOH, 50200, 6, 2 * MIB, 1);
    assert_int_equal(evidence_of(run, false), EVICTION_UNKNOWN);
}

TEST(more_going_up_than_the_host_can_have_had_leaves_eviction_open)
{
    for (int64_t uploads = 1; uploads <= 5; uploads += 4) {
        struct run *run = run_on("Tesla T4", 1, "cudaFree");
        add(run, EVENT_CPU_FAULT, 5, 0, 0, 0);
        for (int64_t i = 0; i < uploads; i++)
            add(run, EVENT_UM_HTOD, 1000 + 300 * i, 0, MIB, 1);
        add(run, EVENT_UM_DTOH, 9000, 0, 64 * KIB, 1);
        assert_int_equal(evidence_of(run, true), uploads == 1 ? EVICTION_NONE : EVICTION_UNKNOWN);
    }
}

TEST(an_upload_whose_fault_may_have_been_dropped_is_not_a_prefetch)
{
    struct run *run = run_on("Tesla T4", 1, NULL);
    add(run, EVENT_UM_HTOD, 1000, 0, 64 * KIB, 1);
    add(run, EVENT_UM_HTOD, 2000, 1, 2 * MIB, 1);
    assert_int_equal(test_ledger(run).to_gpu.by_cause[CAUSE_UNKNOWN], 0);
    notes_add(&run->notes, &NOTE_DROPPED_RECORDS, 1, 0, "dropped");
    assert_int_equal(test_ledger(run).to_gpu.by_cause[CAUSE_UNKNOWN], 64 * KIB);
    run_free(run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_platform_says_what_cannot_be_seen_there),
        cmocka_unit_test(a_rare_direction_is_measured_however_late_it_comes),
        cmocka_unit_test(nvlink_reaches_the_host_only_if_the_rate_shows_it),
        cmocka_unit_test(a_block_on_its_way_to_another_gpu_is_not_evicted),
        cmocka_unit_test(a_prefetch_that_meets_a_fault_by_chance_is_not_eviction),
        cmocka_unit_test(more_going_up_than_the_host_can_have_had_leaves_eviction_open),
        cmocka_unit_test(an_upload_whose_fault_may_have_been_dropped_is_not_a_prefetch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
