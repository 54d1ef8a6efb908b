#include "analyze/active_time.h"
#include "analyze/analysis.h"
#include "tests/support/testing.h"

#include <stdlib.h>

enum {
    HORIZON = 600,
    MOST_EVENTS = 30
};

/* The order of precedence, written out apart from the sweep's own table. */
static const struct {
    enum event_kind kind;
    enum part part;
    enum route route;
} PRECEDENCE[] = {
    {EVENT_UM_HTOD, PART_MIGRATION, ROUTE_TO_GPU},
    {EVENT_UM_DTOH, PART_MIGRATION, ROUTE_TO_CPU},
    {EVENT_UM_DTOD, PART_MIGRATION, ROUTE_OTHER},
    {EVENT_GPU_FAULT, PART_GPU_FAULT, 0},
    {EVENT_KERNEL, PART_KERNEL, 0},
    {EVENT_MEMSET, PART_KERNEL, 0},
    {EVENT_COPY_DTOD, PART_KERNEL, 0},
    {EVENT_COPY_HTOD, PART_COPY, ROUTE_TO_GPU},
    {EVENT_COPY_DTOH, PART_COPY, ROUTE_TO_CPU},
    {EVENT_COPY_HTOH, PART_COPY, ROUTE_OTHER},
};

static struct run *random_run(uint64_t *seed)
{
    struct event events[MOST_EVENTS] = {0};
    size_t count = (size_t)random_between(seed, 1, MOST_EVENTS);
    for (size_t i = 0; i < count; i++) {
        events[i].kind = (unsigned)random_between(seed, 0, EVENT_KIND_COUNT - 1);
        events[i].start = random_between(seed, -100, HORIZON - 100);
        events[i].duration = random_between(seed, 1, random_next(seed) % 4 ? 20 : 99);
        events[i].device = (unsigned)random_between(seed, 1, 2);
    }
    struct run *run = test_run();
    run_add_device(run, "GPU", 3, 0);
    run_add_device(run, "GPU", 3, 1);
    test_add(run, events, count);
    return run;
}

/* An index into PRECEDENCE, or its length if the GPU is idle. */
static size_t label_at(const struct run *run, unsigned processor, int64_t time)
{
    for (size_t label = 0; label < COUNT_OF(PRECEDENCE); label++)
        for (const struct event *event = run->events; event < run->events + run->event_count; event++)
            if (event->kind == PRECEDENCE[label].kind && event->start <= time && time < event_end(event) &&
                (!processor || event->device == processor))
                return label;
    return COUNT_OF(PRECEDENCE);
}

static struct active_time by_nanosecond(const struct run *run, unsigned processor, int64_t cap)
{
    struct active_time time = {0};
    int64_t idle = 0;
    bool begun = false;
    for (int64_t now = -100; now < HORIZON; now++) {
        if (run->window.range && !window_contains(&run->window, now))
            continue;
        size_t label = label_at(run, processor, now);
        if (label == COUNT_OF(PRECEDENCE)) {
            idle += begun;
            time.parts[PART_GAP] += run->window.range != NULL;
            continue;
        }
        if (!run->window.range) {
            time.parts[PART_GAP] += min64(idle, cap);
            time.clipped += idle - min64(idle, cap);
        }
        idle = 0;
        begun = true;
        time.parts[PRECEDENCE[label].part]++;
        time.migration[PRECEDENCE[label].route] += PRECEDENCE[label].part == PART_MIGRATION;
        time.copy[PRECEDENCE[label].route] += PRECEDENCE[label].part == PART_COPY;
    }
    for (int part = 0; part < PART_COUNT; part++)
        time.total += time.parts[part];
    return time;
}

static void assert_as_reference(const struct run *run, unsigned processor, int64_t cap)
{
    struct active_time swept = active_time_sweep(run, processor, cap);
    struct active_time expected = by_nanosecond(run, processor, cap);
    assert_memory_equal(swept.parts, expected.parts, sizeof swept.parts);
    assert_memory_equal(swept.migration, expected.migration, sizeof swept.migration);
    assert_memory_equal(swept.copy, expected.copy, sizeof swept.copy);
    assert_int_equal(swept.total, expected.total);
    assert_int_equal(swept.clipped, expected.clipped);
    assert_int_equal(swept.at_cap[0], by_nanosecond(run, processor, 0).total);
}

TEST(the_sweep_labels_each_nanosecond_as_a_plain_count_does)
{
    uint64_t seed = 1;
    for (int round = 0; round < 300; round++) {
        struct run *run = random_run(&seed);
        assert_as_reference(run, (unsigned)round % 3, random_between(&seed, 0, 60));
        run_free(run);
    }
}

TEST(a_named_range_takes_its_wall_time_and_cuts_what_overhangs)
{
    uint64_t seed = 2;
    for (int round = 0; round < 300; round++) {
        struct run *run = random_run(&seed);
        run->window = (struct window){.limited = true, .range = string_copy("step")};
        for (int64_t start = random_between(&seed, -100, 50); start < HORIZON - 100;
             start += random_between(&seed, 20, 200))
            window_add(&run->window, (struct span){start, start + random_between(&seed, 1, 99)});
        assert_as_reference(run, DEVICE_NONE, 5);
        assert_int_equal(active_time_sweep(run, DEVICE_NONE, 5).total, window_ns(&run->window));
        run_free(run);
    }
}

static struct run *three_kernels(void)
{
    const struct event events[] = {
        {.kind = EVENT_MEMSET, .start = 0, .duration = 7},
        {.kind = EVENT_KERNEL, .start = 7, .duration = 993},
        {.kind = EVENT_KERNEL, .start = 1000 + 500 * MICROSECOND, .duration = 1000},
        {.kind = EVENT_KERNEL, .start = SECOND, .duration = 1000},
    };
    struct run *run = test_run();
    test_add(run, events, COUNT_OF(events));
    return run;
}

TEST(each_gap_is_capped_by_itself)
{
    struct run *run = three_kernels();
    struct timing timing;
    assert_true(active_time_measure(run, DEFAULT_GAP_CAP, &timing));
    assert_int_equal(timing.time.at_cap[0], 3000);
    assert_int_equal(timing.time.at_cap[1], 3000 + 200 * MICROSECOND);
    assert_int_equal(timing.time.at_cap[2], 3000 + 1500 * MICROSECOND);
    assert_int_equal(timing.time.total + timing.time.clipped, SECOND + 1000);
    assert_int_equal(timing.warm_up_ns, 1000);
    run_free(run);
}

TEST(a_digest_gives_its_own_cap_and_the_standard_ones_only)
{
    struct run *run = three_kernels();
    struct active_time expected = active_time_sweep(run, DEVICE_NONE, MILLISECOND);
    struct analysis *analysis =
        analysis_make(run, ANALYSIS_TIMING, &(struct analysis_options){.gap_cap = 300});
    analysis_drop_events(analysis, run);
    struct timing timing;
    assert_true(analysis_timing(analysis, MILLISECOND, &timing));
    assert_memory_equal(&timing.time, &expected, sizeof expected);
    assert_true(analysis_timing(analysis, 300, &timing));
    assert_int_equal(timing.time.total, 3600);
    assert_false(analysis_timing(analysis, 301, &timing));
    analysis_free(analysis);
    run_free(run);
}

TEST(each_gpu_is_swept_alone)
{
    const struct event events[] = {{.kind = EVENT_KERNEL, .duration = 100, .device = 1},
                                   {.kind = EVENT_KERNEL, .start = 50, .duration = 300, .device = 3}};
    struct run *run = test_run();
    for (int index = 0; index < 3; index++)
        run_add_device(run, "GPU", 3, index);
    test_add(run, events, 1);
    assert_null(active_time_per_gpu(run, 0));
    test_add(run, events + 1, 1);
    int64_t *ns = active_time_per_gpu(run, 0);
    assert_memory_equal(ns, ((int64_t[]){100, 0, 300}), 3 * sizeof *ns);
    free(ns);
    run_free(run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sweep_labels_each_nanosecond_as_a_plain_count_does),
        cmocka_unit_test(a_named_range_takes_its_wall_time_and_cuts_what_overhangs),
        cmocka_unit_test(each_gap_is_capped_by_itself),
        cmocka_unit_test(a_digest_gives_its_own_cap_and_the_standard_ones_only),
        cmocka_unit_test(each_gpu_is_swept_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
