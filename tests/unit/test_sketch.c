#include "analyze/timeline/sketch.h"
#include "tests/support/testing.h"

#include <stdlib.h>

static struct run *random_run(uint64_t *seed, size_t count)
{
    static const enum event_kind KINDS[] = {EVENT_UM_HTOD,   EVENT_UM_DTOH,   EVENT_CPU_FAULT,
                                            EVENT_GPU_FAULT, EVENT_COPY_HTOD, EVENT_API};
    struct run *run = test_run();
    struct event *events = memory_zeroed(count, sizeof *events);
    for (size_t i = 0; i < count; i++) {
        struct event *event = &events[i];
        event->kind = i < 5 ? EVENT_KERNEL : KINDS[random_between(seed, 0, COUNT_OF(KINDS) - 1)];
        event->start = random_between(seed, 1, INT64_C(1) << random_between(seed, 10, 34));
        event->duration = event->kind == EVENT_CPU_FAULT ? 0 : random_between(seed, 1, 9000);
        event->bytes = 4096 * random_between(seed, 1, 64);
        if (event_is(event, KINDS_ADDRESSED))
            event->address =
                (uint64_t)(random_between(seed, 1, 3) * TIB + 4096 * random_between(seed, 0, 50000));
    }
    test_add(run, events, count);
    free(events);
    return run;
}

static void assert_lane_adds_up(const struct run *run, const struct sketch_lane *lane)
{
    struct tally sum = {0};
    for (size_t i = 0; i < lane->count; i++) {
        const struct sketch_mark *mark = &lane->marks[i];
        assert_true(!i || mark[-1].time.start <= mark->time.start);
        assert_true(mark->low <= mark->high && (!mark->high || mark->low >= TIB));
        tally_add(&sum, &(struct tally){.count = mark->count, .ns = mark->busy_ns, .bytes = mark->amount});
    }
    struct tally expected = run_tally(run, lane->kinds);
    assert_int_equal(sum.count, known(expected.count) ? expected.count : 0);
    if (sum.count) {
        assert_int_equal(sum.ns, expected.ns);
        assert_int_equal(sum.bytes, expected.bytes);
    }
}

static size_t marks_in(const struct sketch *sketch, const char *id)
{
    size_t count = 0;
    for (size_t i = 0; i < sketch->count; i++)
        count += strcmp(sketch->lanes[i].id, id) == 0 ? sketch->lanes[i].count : 0;
    return count;
}

TEST(a_confidential_upload_is_in_the_lane_of_uploads)
{
    struct run *run = test_run();
    test_add(run,
             &(struct event){1, 1, .bytes = MIB, .kind = EVENT_COPY_DTOD, .source_memory = MEMORY_MANAGED,
                             .target_memory = MEMORY_DEVICE},
             1);
    host_mark(run, HOST_CONFIDENTIAL);
    struct analysis analysis = {.run = run};
    struct track track = track_of(&analysis);
    struct sketch sketch = sketch_of(&track, 100);
    assert_int_equal(marks_in(&sketch, "toGpu"), 1);
    assert_int_equal(marks_in(&sketch, "onGpus"), 0);
    sketch_free(&sketch);
    run_free(run);
}

TEST(merging_keeps_every_total_within_the_limit_and_sparse_lanes_exact)
{
    uint64_t seed = 1;
    for (int round = 0; round < 60; round++) {
        struct run *run = random_run(&seed, (size_t)random_between(&seed, 5, 6000));
        size_t most = (size_t)random_between(&seed, 200, 7000);
        struct analysis analysis = {.run = run,
                                    .matches.clock_offset = random_between(&seed, -2000000, 2000000)};
        struct track track = track_of(&analysis);
        struct sketch sketch = sketch_of(&track, most);
        size_t marks = 0;
        size_t records = 0;
        for (size_t i = 0; i < sketch.count; i++) {
            assert_lane_adds_up(run, &sketch.lanes[i]);
            marks += sketch.lanes[i].count;
            records += sketch.lanes[i].records;
        }
        assert_true(marks <= most);
        assert_int_equal(marks_in(&sketch, "kernel"), 5);
        if (records <= most / 2)
            assert_int_equal(marks, records);
        sketch_free(&sketch);
        run_free(run);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_confidential_upload_is_in_the_lane_of_uploads),
        cmocka_unit_test(merging_keeps_every_total_within_the_limit_and_sparse_lanes_exact)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
