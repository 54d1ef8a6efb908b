#include "analyze/top_totals.h"
#include "tests/support/testing.h"
#include "trace/combine.h"
#include "trace/event.h"

#include <stdlib.h>
#include <string.h>

static struct event migration(int64_t start, int64_t bytes)
{
    return (struct event){.kind = EVENT_UM_HTOD, .start = start, .duration = 10, .bytes = bytes};
}

TEST(sorting_is_stable_and_puts_untimed_records_last)
{
    uint64_t seed = 1;
    for (int round = 0; round < 200; round++) {
        size_t count = (size_t)random_between(&seed, 0, 3000);
        int64_t spread = INT64_C(1) << random_between(&seed, 0, 58);
        struct event *events = memory_zeroed(count, sizeof *events);
        for (size_t i = 0; i < count; i++) {
            events[i] = migration(random_between(&seed, -spread, spread), (int64_t)i);
            events[i].untimed = random_between(&seed, 0, 20) == 0;
        }
        events_sort(events, count);
        bool *seen = memory_zeroed(count, sizeof *seen);
        for (size_t i = 0; i < count; i++) {
            assert_false(seen[events[i].bytes]);
            seen[events[i].bytes] = true;
            if (!i)
                continue;
            int64_t before = events[i - 1].untimed ? INT64_MAX : events[i - 1].start;
            int64_t after = events[i].untimed ? INT64_MAX : events[i].start;
            assert_true(before < after || (before == after && events[i - 1].bytes < events[i].bytes));
        }
        free(seen);
        free(events);
    }
}

TEST(what_was_not_traced_is_unknown_and_one_unknown_size_spoils_the_sum)
{
    struct run *run = run_new("test");
    run->recorded = KIND(EVENT_UM_DTOH);
    test_add(run, (struct event[]){migration(1, 4096), migration(2, 8192)}, 2);
    struct tally tally = run_tally(run, KIND(EVENT_UM_HTOD) | KIND(EVENT_UM_DTOH));
    assert_int_equal(tally.bytes, 12288);
    assert_int_equal(tally.min_bytes, 4096);
    assert_int_equal(run_tally(run, KIND(EVENT_UM_DTOH)).bytes, 0);
    assert_false(known(run_tally(run, KIND(EVENT_CPU_FAULT)).count));

    test_add(run, (struct event[]){migration(3, UNKNOWN)}, 1);
    assert_int_equal(run_tally(run, KIND(EVENT_UM_HTOD)).count, 3);
    assert_false(known(run_tally(run, KIND(EVENT_UM_HTOD)).bytes));
    run_free(run);
}

static void assert_refused(struct sink sink, const struct event *events, size_t count, const char *cause)
{
    struct error error = {0};
    assert_false(sink_events(&sink, sink_begin(&sink, "test"), events, count, &error));
    assert_non_null(strstr(error.message, cause));
    sink_free(&sink);
}

TEST(limits_are_refused_by_name)
{
    struct event events[] = {migration(1, 1), migration(2, 1), migration(3, 1), migration(4, 1),
                             migration(5, 1)};
    struct memory_budget budget = {.limit = 200};
    assert_refused((struct sink){.keep = KINDS_ALL, .budget = &budget}, events, COUNT_OF(events),
                   "--max-memory");
    for (size_t i = 0; i < COUNT_OF(events); i++)
        events[i].duration = TIME_LIMIT - 1;
    assert_refused((struct sink){0}, events, COUNT_OF(events), "add up");
    assert_refused((struct sink){0}, (struct event[]){migration(1, TIB + 1)}, 1, "1 TiB");
    assert_refused((struct sink){0}, (struct event[]){migration(1, -1)}, 1, "negative");
}

TEST(a_window_keeps_what_starts_inside_it_and_all_allocations)
{
    struct window window = {0};
    window_add(&window, (struct span){100, 200});
    window_add(&window, (struct span){150, 300});
    window_add(&window, (struct span){500, 600});
    assert_int_equal(window_ns(&window), 300);
    struct sink sink = {.windows = &window, .window_count = 1};
    struct run *run = sink_begin(&sink, "test");
    const struct event events[] = {{.kind = EVENT_ALLOCATE}, migration(99, 1),  migration(100, 2),
                                   migration(299, 4),        migration(300, 8), migration(599, 16),
                                   migration(600, 32)};
    test_add(run, events, COUNT_OF(events));
    assert_int_equal(run_tally(run, KIND(EVENT_UM_HTOD)).bytes, 2 + 4 + 16);
    assert_int_equal(run_tally(run, KIND(EVENT_ALLOCATE)).count, 1);
    sink_free(&sink);
    window_free(&window);
}

static void add_random_kernel(const struct sink *sink, struct run *run, uint64_t seed)
{
    char *name = string_format("kernel%d", (int)random_between(&seed, 0, 300));
    struct event event = {.kind = EVENT_KERNEL, .name = names_intern_string(&run->names, name)};
    event.start = random_between(&seed, 1, 1000);
    event.duration = random_between(&seed, 1, 50);
    event.device = run_add_device(run, "GPU", 3, (int)random_between(&seed, 0, 3));
    assert_true(sink_events(sink, run, &event, 1, &(struct error){0}));
    free(name);
}

static void add_random_copy(const struct sink *sink, struct run *run, uint64_t seed)
{
    struct event event = {.kind = EVENT_COPY_HTOD, .duration = 5, .bytes = 64};
    event.start = random_between(&seed, 1001, 2000);
    event.device = run_add_device(run, "GPU", 3, (int)random_between(&seed, 0, 3));
    assert_true(sink_events(sink, run, &event, 1, &(struct error){0}));
}

TEST(combined_reports_equal_one_trace_and_count_nothing_twice)
{
    uint64_t seed = 3;
    struct sink sink = {.keep = KINDS_ALL};
    struct run *whole = sink_begin(&sink, "test");
    struct run *copies = sink_begin(&sink, "test");
    struct run *kernels = sink_begin(&sink, "test");
    copies->details = kernels->details = DETAIL_TIMELINE;
    for (int i = 0; i < 500; i++) {
        uint64_t event_seed = random_next(&seed);
        add_random_kernel(&sink, whole, event_seed);
        add_random_kernel(&sink, kernels, event_seed);
        add_random_copy(&sink, whole, event_seed);
        add_random_copy(&sink, copies, event_seed);
    }
    for (int times = 0; times < 2; times++)
        assert_true(run_combine(copies, kernels, &(struct error){0}));
    sink_end(whole);
    sink_end(copies);
    assert_int_equal(whole->event_count, copies->event_count);
    for (size_t i = 0; i < whole->event_count; i++) {
        assert_string_equal(names_text(&whole->names, whole->events[i].name),
                            names_text(&copies->names, copies->events[i].name));
        assert_int_equal(run_device(whole, whole->events[i].device)->index,
                         run_device(copies, copies->events[i].device)->index);
    }
    assert_int_equal(whole->totals.count, copies->totals.count);
    assert_int_equal(run_tally(whole, KIND(EVENT_KERNEL)).ns, run_tally(copies, KIND(EVENT_KERNEL)).ns);
    assert_memory_equal(&whole->extent, &copies->extent, sizeof whole->extent);
    sink_free(&sink);
}

TEST(totals_have_one_row_for_each_name_and_device)
{
    enum {
        NAMES = 500,
        DEVICES = 4
    };
    int64_t counts[NAMES][DEVICES] = {0};
    uint64_t seed = 5;
    struct totals totals = {0};
    size_t distinct = 0;
    for (int i = 0; i < 6000; i++) {
        struct event event = {.kind = EVENT_KERNEL, .name = random_next(&seed) % NAMES};
        event.device = random_next(&seed) % DEVICES;
        distinct += !counts[event.name][event.device]++;
        assert_true(totals_add_events(&totals, &event, 1));
    }
    assert_int_equal(totals.count, distinct);
    for (const struct total *row = totals.rows; row < totals.rows + totals.count; row++)
        assert_int_equal(row->tally.count, counts[row->name][row->device]);
    totals_free(&totals);
}

TEST(a_short_ranking_is_the_head_of_the_full_one)
{
    uint64_t seed = 4;
    struct sink sink = {0};
    struct run *run = sink_begin(&sink, "test");
    for (int i = 0; i < 900; i++)
        add_random_kernel(&sink, run, random_next(&seed));
    struct top_totals all = top_by_time(run, EVENT_KERNEL, SIZE_MAX);
    int64_t ns = 0;
    for (size_t i = 0; i < all.count; i++) {
        assert_true(!i || all.top[i - 1].tally.ns >= all.top[i].tally.ns);
        ns += all.top[i].tally.ns;
    }
    assert_int_equal(ns, run_tally(run, KIND(EVENT_KERNEL)).ns);
    for (size_t most = 0; most < 40; most++) {
        struct top_totals head = top_by_time(run, EVENT_KERNEL, most);
        assert_int_equal(head.count, most);
        assert_int_equal(head.distinct, all.count);
        for (size_t i = 0; i < most; i++)
            assert_int_equal(head.top[i].name, all.top[i].name);
        free(head.top);
    }
    free(all.top);
    sink_free(&sink);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorting_is_stable_and_puts_untimed_records_last),
        cmocka_unit_test(what_was_not_traced_is_unknown_and_one_unknown_size_spoils_the_sum),
        cmocka_unit_test(limits_are_refused_by_name),
        cmocka_unit_test(a_window_keeps_what_starts_inside_it_and_all_allocations),
        cmocka_unit_test(combined_reports_equal_one_trace_and_count_nothing_twice),
        cmocka_unit_test(totals_have_one_row_for_each_name_and_device),
        cmocka_unit_test(a_short_ranking_is_the_head_of_the_full_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
