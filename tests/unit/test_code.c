#include "tests/support/testing.h"

#include <stdlib.h>

static uint32_t name(struct run *run, const char *text)
{
    return names_intern_string(&run->names, text);
}

static struct event allocation(int64_t time, uint64_t address, int64_t bytes)
{
    return (struct event){.kind = EVENT_ALLOCATE, .start = time, .address = address, .bytes = bytes};
}

static struct event range(struct run *run, const char *label, int64_t start, int64_t end, uint64_t thread)
{
    return (struct event){.kind = EVENT_RANGE,
                          .start = start,
                          .duration = end - start,
                          .thread = thread,
                          .name = name(run, label)};
}

static uint32_t chain_at(struct run *run, unsigned line, const char *variable)
{
    struct code_place place = {.file = name(run, "/src/gemm.cu"), .line = line};
    uint32_t chain = code_add_chain(run, &place, 1);
    run->code.chains[chain - 1].place = place;
    run->code.chains[chain - 1].variable = name(run, variable);
    return chain;
}

static void add_call(struct run *run, struct span when, uint64_t address, uint32_t chain, uint32_t thread)
{
    code_add_action(run,
                    &(struct code_action){ACTION_ALLOCATE, when, address, .chain = chain, .thread = thread});
}

static const char *name_of(const struct run *run, struct event event)
{
    return names_text(&run->names, code_allocation(run, &event).name);
}

static const char *range_of(const struct run *run, struct event event)
{
    return names_text(&run->names, code_allocation(run, &event).nvtx_range);
}

TEST(an_address_that_is_used_again_keeps_each_name)
{
    struct run *run = test_run();
    const struct event events[] = {allocation(10, 4096, 64), allocation(20, 4096, 64),
                                   allocation(30, 4096, 64), allocation(200, 4096, 64)};
    add_call(run, (struct span){29, 130}, 4096, chain_at(run, 62, "B"), 0);
    add_call(run, (struct span){9, 12}, 4096, chain_at(run, 61, "A"), 0);
    add_call(run, (struct span){199, 201}, 4096, chain_at(run, 63, "C"), 0);
    code_add_action(run,
                    &(struct code_action){ACTION_NAME, {210, 210}, 4096, 64, .name = name(run, "weights")});
    test_add(run, events, COUNT_OF(events));
    assert_string_equal(name_of(run, events[0]), "A");
    assert_string_equal(name_of(run, events[1]), "");
    assert_string_equal(name_of(run, events[2]), "B");
    assert_string_equal(name_of(run, events[3]), "weights");
    char *text = code_place_text(run, code_allocation(run, &events[2]).place);
    assert_string_equal(text, "gemm.cu:62");
    free(text);
    run_free(run);
}

TEST(the_name_of_part_of_a_pool_is_not_the_pools)
{
    struct run *run = test_run();
    const struct event pool = allocation(10, 4096, 8192);
    code_add_action(run, &(struct code_action){ACTION_NAME, {20, 20}, 4096, 64, .name = name(run, "first")});
    test_add(run, &pool, 1);
    assert_string_equal(name_of(run, pool), "");
    run_free(run);
}

TEST(an_allocation_takes_the_innermost_range_of_its_thread)
{
    struct run *run = test_run();
    const struct event events[] = {
        allocation(15, 0x1000, 1),       allocation(35, 0x2000, 1),      allocation(55, 0x3000, 1),
        allocation(56, 0x4000, 1),       allocation(150, 0x5000, 1),     range(run, "inner", 10, 20, 1),
        range(run, "outer", 10, 100, 1), range(run, "other", 50, 60, 2),
    };
    add_call(run, (struct span){55, 55}, 0x3000, 0, 1);
    test_add(run, events, COUNT_OF(events));
    const char *const expected[] = {"inner", "outer", "outer", "", ""};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_string_equal(range_of(run, events[i]), expected[i]);
    run_free(run);
}

TEST(a_window_does_not_hide_the_range_around_an_allocation)
{
    struct run *run = test_run();
    window_add(&run->window, (struct span){500, 600});
    const struct event events[] = {allocation(15, 0x1000, 1), range(run, "setup", 10, 20, 1)};
    test_add(run, events, COUNT_OF(events));
    assert_string_equal(range_of(run, events[0]), "setup");
    run_free(run);
}

TEST(a_kernel_is_placed_at_its_first_launch)
{
    struct run *run = test_run();
    uint32_t gemm = name(run, "gemm");
    code_add_action(
        run, &(struct code_action){ACTION_LAUNCH, {9, 9}, .name = gemm, .chain = chain_at(run, 99, "")});
    code_add_action(
        run, &(struct code_action){ACTION_LAUNCH, {5, 5}, .name = gemm, .chain = chain_at(run, 88, "")});
    sink_end(run);
    assert_int_equal(code_first_launch(run, gemm).line, 88);
    assert_int_equal(code_first_launch(run, name(run, "other")).line, 0);
    run_free(run);
}

TEST(past_the_limit_there_is_a_note_and_hints_are_no_longer_complete)
{
    struct run *run = test_run();
    run->code.hints_recorded = true;
    for (int i = 0; i < CODE_ACTION_LIMIT + 3; i++)
        code_add_action(run, &(struct code_action){ACTION_PREFETCH, {i, i}, .address = 4096});
    sink_end(run);
    size_t count;
    code_actions(run, ACTION_PREFETCH, &count);
    assert_int_equal(count, CODE_ACTION_LIMIT);
    assert_int_equal(notes_find(&run->notes, "too_many_call_sites")->count, 3);
    assert_false(run->code.hints_recorded);
    run_free(run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_address_that_is_used_again_keeps_each_name),
        cmocka_unit_test(the_name_of_part_of_a_pool_is_not_the_pools),
        cmocka_unit_test(an_allocation_takes_the_innermost_range_of_its_thread),
        cmocka_unit_test(a_window_does_not_hide_the_range_around_an_allocation),
        cmocka_unit_test(a_kernel_is_placed_at_its_first_launch),
        cmocka_unit_test(past_the_limit_there_is_a_note_and_hints_are_no_longer_complete),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
