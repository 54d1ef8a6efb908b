/* Plans for runs whose times can be worked out by hand, and what must hold of any plan. */
#include "tests/support/story.h"

#define US MICROSECOND

static const struct change_plan *planned(void)
{
    return &analysed(story.run)->explanation->plan;
}

static void lasting(struct event event, int64_t start, int64_t duration)
{
    event.start = start;
    event.duration = duration;
    event.device = event.kind == EVENT_CPU_FAULT ? DEVICE_NONE : story.gpu;
    event.name = event.kind == EVENT_KERNEL ? names_intern_string(&story.run->names, "step") : NAME_NONE;
    test_add(story.run, &event, 1);
}

/* A group of 400 µs that ends in 1 MiB's 100 µs. */
static void page_in(uint64_t address, int64_t start)
{
    lasting((struct event){.kind = EVENT_GPU_FAULT, .address = address, .faults = 1}, start, 400 * US);
    lasting((struct event){.kind = EVENT_UM_HTOD, .address = address, .bytes = MIB, .cause = CAUSE_FAULT},
            start + 300 * US, 100 * US);
}

/* 1,000 µs, of which 800 are stalled; 10, 40 and 150 run freely. */
static void stalled_work(enum event_kind kind, uint64_t address, int64_t start)
{
    lasting((struct event){.kind = kind}, start, 1000 * US);
    page_in(address, start + 10 * US);
    page_in(address + MIB, start + 450 * US);
}

static void assert_microseconds(int64_t ns, int64_t us)
{
    assert_in_range(ns, us * US - 1, us * US + 1);
}

TEST(a_prefetch_takes_the_stalls_out_and_puts_a_copy_in)
{
    begin("Tesla T4");
    stalled_work(EVENT_KERNEL, A, US);
    const struct change_plan *plan = planned();
    assert_true(plan->verdict == PLAN_FASTER && plan->count == 1 && plan->bytes == 2 * MIB);
    assert_microseconds(plan->kernel_ns, 200);
    /* Waits of 10, 40 and at most 100 may go too; or 20% + 10% of the stalls may have hidden work. */
    assert_microseconds(plan->kernel_bounds_ns[0], 50);
    assert_microseconds(plan->kernel_bounds_ns[1], 440);
    /* The copy is 200, after a latency of 100 (the shortest migration) and a gap of 20. */
    assert_microseconds(plan->active_ns, 200 + 320);
    /* The replay allows 50 + 160, but the finding only 800 + 10 + 40 less the 100 that half the bytes take.
     */
    assert_microseconds(plan->active_bounds_ns[0], 1000 - 750);
    assert_microseconds(plan->active_bounds_ns[1], 440 + 250 + 100 + 2 * 100);
    assert_microseconds(plan->saving_ns, 480);
}

TEST(a_fault_inside_a_copy_takes_nothing_from_the_kernels)
{
    begin("Tesla T4");
    stalled_work(EVENT_COPY_HTOD, A, US);
    lasting((struct event){.kind = EVENT_KERNEL}, 1001 * US, 500 * US);
    const struct change_plan *plan = planned();
    assert_microseconds(plan->kernel_ns, 500);
    assert_microseconds(plan->saving_ns, 480);
    assert_int_equal(plan->steps[0].place.work, EVENT_COPY_HTOD);
}

TEST(gpus_that_work_at_once_share_the_saving_and_those_that_take_turns_add_it)
{
    for (int turns = 0; turns <= 1; turns++) {
        begin("Tesla T4");
        stalled_work(EVENT_KERNEL, A, US);
        story.gpu = run_add_device(story.run, "Tesla T4", 8, 1);
        stalled_work(EVENT_KERNEL, B, US + turns * 1000 * US);
        const struct change_plan *plan = planned();
        assert_microseconds(plan->kernel_ns, 400);
        assert_microseconds(plan->saving_ns, turns ? 960 : 480);
        assert_true(plan->count == 2 && plan->steps[0].hint.processor != plan->steps[1].hint.processor);
    }
}

TEST(a_summarys_gpus_share_the_saving)
{
    for (int gpus = 1; gpus <= 2; gpus++) {
        begin("Tesla T4");
        for (int i = 0; i < gpus; i++) {
            story.gpu = run_add_device(story.run, "Tesla T4", 8, i);
            total(EVENT_KERNEL, 1, 5000 * US, 0);
            total(EVENT_GPU_FAULT, 8, 3000 * US, 8);
            total(EVENT_UM_HTOD, 16, 200 * US, 2 * MIB);
        }
        assert_microseconds(planned()->kernel_ns, gpus * INT64_C(2000));
        assert_in_range(planned()->saving_ns, 2750 * US, 2800 * US);
    }
}

TEST(the_first_fault_stays_while_any_does)
{
    begin("Tesla T4");
    lasting((struct event){.kind = EVENT_KERNEL}, US, 4000 * US);
    for (int i = 0; i < 4; i++)
        page_in(A + (uint64_t)i * MIB, (10 + 400 * i) * US);
    assert_microseconds(planned()->kernel_ns, 2400);
    /* With no address, nothing says what to prefetch for it. */
    lasting((struct event){.kind = EVENT_GPU_FAULT, .faults = 1}, 3000 * US, 10 * US);
    assert_microseconds(planned()->kernel_ns, 2800);
}

TEST(a_best_gain_under_five_percent_is_little_and_a_loss_is_no_plan)
{
    /* At best, 1,000 µs become 250. */
    for (int64_t more_us = 13900; more_us <= 14100; more_us += 200) {
        begin("Tesla T4");
        stalled_work(EVENT_KERNEL, A, US);
        lasting((struct event){.kind = EVENT_KERNEL}, 1001 * US, more_us * US);
        assert_int_equal(planned()->verdict, 20 * 750 > 1000 + more_us ? PLAN_FASTER : PLAN_LITTLE_GAIN);
    }
    begin("Tesla T4");
    gpu_touches(A, ACCESS_READ);
    lasting((struct event){.kind = EVENT_KERNEL}, MILLISECOND, SECOND);
    const struct explanation *explanation = analysed(story.run)->explanation;
    assert_true(explanation->findings.count == 1 && explanation->plan.verdict == PLAN_NO_CHANGE);
    assert_int_equal(explanation->plan.active_ns, explanation->attribution.active_ns);
}

TEST(a_long_kernel_with_untimed_faults_may_have_waited_throughout)
{
    begin("Tesla T4");
    story.run->recorded &= ~KINDS_FAULT;
    lasting((struct event){.kind = EVENT_KERNEL}, US, SECOND);
    lasting((struct event){.kind = EVENT_UM_HTOD, .address = A, .bytes = MIB, .cause = CAUSE_FAULT},
            SECOND / 2, 100 * US);
    const struct change_plan *plan = planned();
    assert_true(plan->verdict == PLAN_UNTIMED && plan->count == 1 && !known(plan->saving_ns));
    assert_true(plan->saving_bounds_ns[1] > SECOND - MILLISECOND);
}

TEST(steps_go_beside_the_launch_that_needs_them)
{
    begin("Tesla T4");
    stalled_work(EVENT_KERNEL, B, US);
    stalled_work(EVENT_KERNEL, A, 2000 * US);
    for (int i = 0; i < 4; i++) {
        uint64_t address = B + (uint64_t)i * MIB / 2;
        lasting((struct event){.kind = EVENT_CPU_FAULT, .address = address}, (4000 + 200 * i) * US, 0);
        lasting(
            (struct event){.kind = EVENT_UM_DTOH, .address = address, .bytes = MIB / 2, .cause = CAUSE_FAULT},
            (4001 + 200 * i) * US, 50 * US);
    }
    lasting((struct event){.kind = EVENT_KERNEL}, 6000 * US, US);
    const struct change_plan *plan = planned();
    const struct plan_step *steps = plan->steps;
    assert_int_equal(plan->count, 4);
    assert_true(steps[0].array->address == B && steps[0].place.launch == 1 && steps[0].place.launches == 3);
    assert_true(steps[1].array->address == A && steps[1].place.launch == 2 && steps[1].size == 2 * MIB);
    assert_true(steps[2].hint.processor == DEVICE_CPU && steps[2].place.position == AFTER_WORK);
    assert_true(steps[2].place.launch == 2 && steps[3].hint.kind == HINT_SYNCHRONISE);
}

TEST(an_array_that_the_cpu_fills_between_launches_is_prefetched_piece_by_piece)
{
    for (int late = 0; late <= 1; late++) {
        begin("Tesla T4");
        for (int i = 0; i < 6; i++) {
            uint64_t address = A + (uint64_t)i * 2 * MIB;
            lasting((struct event){.kind = EVENT_CPU_FAULT, .address = address},
                    (late ? 2000 * i : i) * US + 1, 0);
            stalled_work(EVENT_KERNEL, address, (2000 * i + 100) * US);
        }
        const struct plan_step *step = planned()->steps;
        assert_int_equal(step->place.repeats, late);
        assert_int_equal(step->size, late ? UNKNOWN : 12 * MIB);
    }
}

static void random_program(uint64_t *seed)
{
    static const enum event_kind KINDS[] = {EVENT_KERNEL,    EVENT_GPU_FAULT, EVENT_UM_HTOD,
                                            EVENT_UM_HTOD,   EVENT_CPU_FAULT, EVENT_UM_DTOH,
                                            EVENT_COPY_HTOD, EVENT_THROTTLE};
    begin("Tesla T4");
    int64_t gpus = random_between(seed, 1, 2);
    int64_t pieces = INT64_C(1) << random_between(seed, 0, 10);
    for (int64_t left = random_between(seed, 1, 80); left > 0; left--) {
        struct event event = {.kind = KINDS[random_between(seed, 0, COUNT_OF(KINDS) - 1)]};
        if (event_is(&event, KINDS_UM))
            event.address = A + (uint64_t)(random_between(seed, 0, pieces) * PIECE);
        event.bytes = event_is(&event, KINDS_SIZED) ? PIECE << random_between(seed, 0, 4) : 0;
        event.cause = event_is(&event, KINDS_MIGRATION) ? CAUSE_FAULT : CAUSE_UNKNOWN;
        story.gpu = run_add_device(story.run, "Tesla T4", 8, (int)random_between(seed, 0, gpus - 1));
        int64_t longest = event.kind == EVENT_CPU_FAULT ? 0 : event.kind == EVENT_KERNEL ? 3000 : 900;
        lasting(event, random_between(seed, 1, 20000) * US, random_between(seed, 0, longest * US));
    }
}

TEST(any_plan_lies_within_its_bounds_and_its_arrays)
{
    uint64_t seed = 18;
    size_t timed = 0;
    for (int round = 0; round < 400; round++) {
        random_program(&seed);
        struct run *run = story.run;
        if (round % 5 == 0)
            run_drop_events(run);
        const struct explanation *explanation = analysed(run)->explanation;
        const struct change_plan *plan = &explanation->plan;
        assert_true(plan->verdict != PLAN_FASTER || plan->saving_bounds_ns[0] > 0);
        assert_true(plan->verdict != PLAN_LITTLE_GAIN ||
                    20 * plan->saving_bounds_ns[1] < explanation->attribution.active_ns);
        if (known(plan->active_ns)) {
            assert_in_range(plan->active_ns, plan->active_bounds_ns[0], plan->active_bounds_ns[1]);
            assert_in_range(plan->kernel_ns, plan->kernel_bounds_ns[0], plan->kernel_bounds_ns[1]);
            assert_true(plan->bytes >= 0);
            timed += plan->count > 0;
        }
        for (const struct plan_step *step = plan->steps; step && step < plan->steps + plan->count; step++)
            assert_true(!known(step->size) || (step->offset >= 0 && step->size > 0 &&
                                               step->offset + step->size <= step->array->size));
    }
    assert_true(timed > 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_prefetch_takes_the_stalls_out_and_puts_a_copy_in),
        cmocka_unit_test(a_fault_inside_a_copy_takes_nothing_from_the_kernels),
        cmocka_unit_test(gpus_that_work_at_once_share_the_saving_and_those_that_take_turns_add_it),
        cmocka_unit_test(a_summarys_gpus_share_the_saving),
        cmocka_unit_test(the_first_fault_stays_while_any_does),
        cmocka_unit_test(a_best_gain_under_five_percent_is_little_and_a_loss_is_no_plan),
        cmocka_unit_test(a_long_kernel_with_untimed_faults_may_have_waited_throughout),
        cmocka_unit_test(steps_go_beside_the_launch_that_needs_them),
        cmocka_unit_test(an_array_that_the_cpu_fills_between_launches_is_prefetched_piece_by_piece),
        cmocka_unit_test(any_plan_lies_within_its_bounds_and_its_arrays),
    };
    return cmocka_run_group_tests(tests, NULL, end_story);
}
