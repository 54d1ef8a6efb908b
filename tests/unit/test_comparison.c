#include "analyze/comparison.h"
#include "analyze/statistics.h"
#include "tests/support/analysed.h"
#include "tests/support/testing.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_RUNS = 16
};

/* The runs of both sides, and their comparison once it is made. */
struct bench {
    struct run *runs[2][MOST_RUNS];
    size_t counts[2];
    struct comparison pair;
};

static void add_event(struct run *run, struct event event)
{
    test_add(run, &event, 1);
}

static void launch(struct run *run, const char *name, int64_t start, int64_t ns)
{
    add_event(run, (struct event){.kind = EVENT_KERNEL,
                                  .name = names_intern_string(&run->names, name),
                                  .start = start,
                                  .duration = ns});
}

/* With no kernel if `ns` is 0. */
static struct run *add_run(struct bench *bench, int side, int64_t ns)
{
    struct run *run = test_run();
    run->pid = 100 * side + (int64_t)bench->counts[side];
    free(run->source);
    run->source = string_format("run%d", (int)run->pid);
    if (ns)
        launch(run, "k()", 0, ns);
    bench->runs[side][bench->counts[side]++] = run;
    return run;
}

static const struct comparison *compare(struct bench *bench)
{
    comparison_free(&bench->pair);
    bench->pair = compared(bench->runs[0], bench->counts[0], bench->runs[1], bench->counts[1]);
    return &bench->pair;
}

static void clear(struct bench *bench)
{
    comparison_free(&bench->pair);
    for (int side = 0; side < 2; side++)
        for (size_t i = 0; i < bench->counts[side]; i++)
            run_free(bench->runs[side][i]);
    *bench = (struct bench){0};
}

/* Compares, checks the ids of all the warnings, and clears the bench. */
static void expect_warnings(struct bench *bench, const char *expected)
{
    const struct comparison *pair = compare(bench);
    char ids[400] = "";
    for (size_t i = 0; i < pair->warning_count; i++)
        snprintf(ids + strlen(ids), sizeof ids - strlen(ids), "%s%s", i ? " " : "",
                 warning_id(pair->warnings[i].kind));
    assert_string_equal(ids, expected);
    clear(bench);
}

TEST(parts_and_their_differences_add_up_whatever_the_repeats)
{
    uint64_t seed = 3;
    for (int round = 0; round < 60; round++) {
        struct bench bench = {0};
        for (int side = 0; side < 2; side++)
            for (int64_t repeats = random_between(&seed, 1, 4); repeats > 0; repeats--) {
                struct run *run = add_run(&bench, side, random_between(&seed, 1, MILLISECOND));
                for (int i = 0; i < 12; i++)
                    add_event(run, (struct event){.kind = (unsigned)random_between(&seed, 0, EVENT_API),
                                                  .start = random_between(&seed, 0, 3 * MILLISECOND),
                                                  .duration = random_between(&seed, 0, 300001)});
                run->details &= round % 3 ? ~0U : ~(unsigned)DETAIL_TIMELINE;
            }
        const struct comparison *pair = compare(&bench);
        const struct active_time *time = &pair->candidate.time;
        int64_t parts = 0;
        int64_t deltas = 0;
        for (int part = 0; part < PART_COUNT; part++) {
            parts += time->parts[part];
            deltas += pair->delta[part];
        }
        assert_int_equal(pair->basis, round % 3 ? BASIS_TRACE : BASIS_SUMMARY);
        assert_int_equal(parts, time->total);
        assert_int_equal(deltas, time->total - pair->baseline.time.total);
        assert_int_equal(time->migration[0] + time->migration[1] + time->migration[2],
                         time->parts[PART_MIGRATION]);
        assert_true(!pair->spread || (pair->low <= pair->slowdown && pair->slowdown <= pair->high));
        clear(&bench);
    }
}

TEST(the_reading_follows_the_whole_range)
{
    static const struct {
        int64_t kernel_ns, gap_ns;
        enum reading reading;
    } CASES[] = {
        {10 * MILLISECOND + 190 * MICROSECOND, 0, READING_NO_DIFFERENCE},
        {10 * MILLISECOND + 210 * MICROSECOND, 0, READING_SLOWER},
        {9 * MILLISECOND, 0, READING_FASTER},
        {9 * MILLISECOND + 950 * MICROSECOND, SECOND, READING_UNCLEAR},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct bench bench = {0};
        add_run(&bench, 0, 10 * MILLISECOND);
        add_event(add_run(&bench, 1, CASES[i].kernel_ns),
                  (struct event){
                      .kind = EVENT_MEMSET, .start = CASES[i].kernel_ns + CASES[i].gap_ns, .duration = 1});
        assert_int_equal(compare(&bench)->reading, CASES[i].reading);
        clear(&bench);
    }
}

TEST(repeats_give_the_ratio_of_medians_and_ignore_a_wild_run)
{
    struct bench bench = {0};
    const int64_t times[] = {1020, 990, 1000, 9000, 1010, 980, 995};
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        add_run(&bench, 0, 500 + (int64_t)i - 3);
        add_run(&bench, 1, times[i]);
    }
    const struct comparison *pair = compare(&bench);
    assert_true(pair->slowdown == 2);
    assert_ptr_equal(pair->candidate.run, bench.runs[1][2]);
    assert_int_equal(pair->spread, SPREAD_BOOTSTRAP);
    assert_true(pair->low > 1.9 && pair->low < 2 && pair->high > 2 && pair->high < 2.1);
    double low = pair->low;
    assert_true(compare(&bench)->low == low);
    expect_warnings(&bench, "");
}

TEST(the_interval_holds_the_true_ratio_about_as_often_as_it_claims)
{
    enum {
        TRIALS = 200,
        REPEATS = 9
    };
    uint64_t seed = 4;
    int held = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double slow[REPEATS];
        double fast[REPEATS];
        for (int i = 0; i < REPEATS; i++) {
            slow[i] = (double)random_between(&seed, 120000, 180000);
            fast[i] = (double)random_between(&seed, 80000, 120000);
        }
        median_real(slow, REPEATS); /* which sorts them */
        median_real(fast, REPEATS);
        struct interval interval = bootstrap_median_ratio(slow, REPEATS, fast, REPEATS);
        held += interval.low <= 1.5 && 1.5 <= interval.high;
    }
    assert_in_range(held, 180, 198);
}

TEST(ranks_are_not_repeats)
{
    struct bench bench = {0};
    const int64_t times[2][3] = {{100, 200, 400}, {300, 1200, 400}};
    for (int side = 0; side < 2; side++)
        for (int rank = 2; rank >= 0; rank--)
            add_run(&bench, side, times[side][rank])->label.rank = rank;
    const struct comparison *pair = compare(&bench);
    assert_true(pair->slowdown == 3);
    assert_int_equal(pair->spread, SPREAD_GAP_CAPS);
    assert_int_equal(pair->candidate.run->label.rank, 1);
    assert_int_equal(pair->candidate.kernel_ns, 1900);
    assert_memory_equal(pair->rank_ratios, ((double[]){1, 3, 6}), sizeof pair->rank_ratios);
    add_run(&bench, 1, 1)->label.rank = 3;
    expect_warnings(&bench, "different_rank_counts different_launch_counts");
}

TEST(a_trace_is_reduced_before_it_meets_a_summary)
{
    struct bench bench = {0};
    add_run(&bench, 0, 1000)->details = 0;
    add_event(add_run(&bench, 1, 1000), (struct event){.kind = EVENT_COPY_HTOD, .start = 0, .duration = 500});
    /* The trace's copy lies inside its kernel, which totals cannot show; the bounds hold both readings. */
    const struct comparison *pair = compare(&bench);
    assert_true(pair->slowdown >= 1.5);
    assert_int_equal(pair->spread, SPREAD_ESTIMATE);
    assert_int_equal(side_bound_ns(&pair->candidate, 0), 1000);
    expect_warnings(&bench, "estimate trace_reduced");
}

TEST(runs_without_kernel_times_give_a_reason_and_no_number)
{
    struct bench bench = {0};
    add_run(&bench, 0, 1000);
    struct run *run = add_run(&bench, 1, 0);
    add_event(run, (struct event){.kind = EVENT_API, .duration = 500});
    assert_int_equal(compare(&bench)->obstacle, OBSTACLE_ONLY_CALLS);
    assert_true(isnan(bench.pair.slowdown));
    launch(run, "k()", 0, 10);
    run->window = (struct window){.limited = true, .range = string_copy("step")};
    window_add(&run->window, (struct span){0, 100});
    assert_int_equal(compare(&bench)->obstacle, OBSTACLE_UNLIKE_WINDOWS);
    clear(&bench);
}

TEST(bare_names_drop_what_formats_spell_differently)
{
    static const char *const CASES[][2] = {
        {"void ns::saxpy<float, (int)4>(int, float*)", "saxpy"},
        {"(anonymous namespace)::scan(int)", "scan"},
        {"void <unnamed>::scan<a<b>>(T1 *)", "scan"},
        {"void thrust::cuda_cub::core::_kernel_agent<thrust::cuda…", "_kernel_agent"},
        {"main_42_gpu", "main_42_gpu"},
        {"step [117]", "step"},
        {"(", "("},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char *name = kernel_bare_name(CASES[i][0]);
        assert_string_equal(name, CASES[i][1]);
        free(name);
    }
}

TEST(kernels_match_across_spellings_and_overloads_stay_apart)
{
    struct bench bench = {0};
    static const char *const NAMES[2][3] = {{"f(float*)", "f(int*)", "void g<int=4>(float const *)"},
                                            {"f(float *)", "f(int *)", "void g<(int)4>(const float *)"}};
    for (int side = 0; side < 2; side++) {
        struct run *run = add_run(&bench, side, 0);
        for (int i = 0; i < 3; i++)
            launch(run, NAMES[side][i], 1000 * i, 100 + 100 * i * side);
    }
    const struct comparison *pair = compare(&bench);
    assert_int_equal(pair->kernel_count, 3);
    for (int i = 0; i < 3; i++) {
        assert_string_equal(pair->kernels[i].name, NAMES[1][2 - i]);
        assert_int_equal(pair->kernels[i].candidate_ns - pair->kernels[i].baseline_ns, 200 - 100 * i);
    }
    expect_warnings(&bench, "");
}

TEST(unlike_work_is_warned_of)
{
    struct bench bench = {0};
    add_run(&bench, 0, 1000);
    launch(add_run(&bench, 1, 1000), "extra()", 1000, 1);
    expect_warnings(&bench, "different_kernels");

    run_add_device(add_run(&bench, 0, 1000), "Tesla T4", 8, 0);
    run_add_device(add_run(&bench, 1, 1001), "Tesla K80", 9, 0);
    expect_warnings(&bench, "different_gpus");

    add_run(&bench, 0, 1000)->command = string_copy("./a --size=512 --mode explicit out1.bin");
    add_run(&bench, 1, 1001)->command = string_copy("./b --size=512 --mode managed out2.bin");
    expect_warnings(&bench, "");
    add_run(&bench, 0, 1000)->command = string_copy("./a --size=512");
    add_run(&bench, 1, 1001)->command = string_copy("./a --size=1024");
    expect_warnings(&bench, "different_arguments");

    add_run(&bench, 0, 1000)->pid = 7;
    add_run(&bench, 1, 1000)->pid = 7;
    expect_warnings(&bench, "same_file");

    add_run(&bench, 0, 1000);
    launch(add_run(&bench, 0, 1000), "k()", 2000, 1000);
    add_run(&bench, 1, 900);
    expect_warnings(&bench, "unlike_repeats few_repeats");
}

TEST(reading_back_less_is_a_warning_only_for_managed_memory_against_copies)
{
    static const struct {
        enum event_kind baseline, candidate;
        int64_t bytes;
        const char *warnings;
    } CASES[] = {
        {EVENT_COPY_DTOH, EVENT_UM_DTOH, 64 * KIB, "reads_back_less"},
        {EVENT_COPY_DTOH, EVENT_UM_DTOH, 60 * MIB, ""},
        {EVENT_UM_DTOH, EVENT_UM_DTOH, 64 * KIB, ""},
        {EVENT_COPY_DTOH, EVENT_MEMSET, 0, ""}, /* zero-copy */
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct bench bench = {0};
        add_event(add_run(&bench, 0, 1000), (struct event){.kind = CASES[i].baseline, .bytes = 64 * MIB});
        add_event(add_run(&bench, 1, 1000),
                  (struct event){.kind = CASES[i].candidate, .bytes = CASES[i].bytes});
        expect_warnings(&bench, CASES[i].warnings);
    }
}

TEST(warm_up_is_named_when_the_first_launch_holds_most_of_the_difference)
{
    for (int64_t first = 1000; first <= 3000; first += 2000) {
        struct bench bench = {0};
        launch(add_run(&bench, 0, 1000), "k()", 1000, 1000);
        launch(add_run(&bench, 1, first), "k()", first, 4500 - first);
        expect_warnings(&bench, first > 1000 ? "warm_up" : "");
    }
}

TEST(what_was_not_recorded_is_not_zero)
{
    struct bench bench = {0};
    struct run *baseline = add_run(&bench, 0, 1000);
    add_event(baseline, (struct event){.kind = EVENT_COPY_HTOD, .bytes = 10});
    baseline->recorded = KINDS_GPU_ACTIVITY;
    struct run *candidate = add_run(&bench, 1, 1000);
    candidate->recorded = KINDS_GPU_ACTIVITY;
    const struct comparison *pair = compare(&bench);
    assert_int_equal(pair->baseline.bytes[ROUTE_TO_GPU], 10);
    assert_false(known(pair->candidate.bytes[ROUTE_TO_GPU]));
    assert_int_equal(pair->warnings[0].kind, WARNING_MIGRATIONS_NOT_RECORDED);
    candidate->recorded |= KINDS_MIGRATION;
    expect_warnings(&bench, "faults_not_recorded");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parts_and_their_differences_add_up_whatever_the_repeats),
        cmocka_unit_test(the_reading_follows_the_whole_range),
        cmocka_unit_test(repeats_give_the_ratio_of_medians_and_ignore_a_wild_run),
        cmocka_unit_test(the_interval_holds_the_true_ratio_about_as_often_as_it_claims),
        cmocka_unit_test(ranks_are_not_repeats),
        cmocka_unit_test(a_trace_is_reduced_before_it_meets_a_summary),
        cmocka_unit_test(runs_without_kernel_times_give_a_reason_and_no_number),
        cmocka_unit_test(bare_names_drop_what_formats_spell_differently),
        cmocka_unit_test(kernels_match_across_spellings_and_overloads_stay_apart),
        cmocka_unit_test(unlike_work_is_warned_of),
        cmocka_unit_test(reading_back_less_is_a_warning_only_for_managed_memory_against_copies),
        cmocka_unit_test(warm_up_is_named_when_the_first_launch_holds_most_of_the_difference),
        cmocka_unit_test(what_was_not_recorded_is_not_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
