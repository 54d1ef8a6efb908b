#include "analyze/active_time.h"
#include "analyze/analysis.h"
#include "analyze/driver/stretches.h"
#include "tests/support/testing.h"

#include <stdlib.h>
#include <string.h>

#define BASE UINT64_C(0x7f0000000000)

enum {
    PAGES = 1500,
    GPUS = 3,
    MOST_EVENTS = 300
};

static struct event migration(enum event_kind kind, int64_t start, uint64_t address, int64_t bytes)
{
    return (struct event){
        .kind = kind, .start = start, .duration = 5, .address = address, .bytes = bytes, .device = 1};
}

static struct run *run_of(const struct event *events, size_t count)
{
    struct run *run = test_run();
    run->details |= DETAIL_CAUSES;
    test_add(run, events, count);
    return run;
}

/* The definitions, applied to one page at a time. */
struct page {
    int64_t crossings[DIRECTION_COUNT];
    bool from_peer[GPUS + 1];
    bool evicted;
    unsigned place;
};

struct reference {
    const struct run *run;
    int64_t page_size;
    struct page pages[PAGES];
    struct traffic traffic;
    size_t next_event; /* the first that the reference has not replayed */
    bool gpu_has_worked;
    uint64_t next_address;
};

static int64_t all_crossings(const struct page *page)
{
    return page->crossings[TO_GPU] + page->crossings[TO_CPU] + page->crossings[BETWEEN_GPUS];
}

static void end_history(struct reference *reference, size_t first, size_t end)
{
    for (struct page *page = &reference->pages[first]; page < &reference->pages[end]; page++) {
        reference->traffic.round_trip_bytes +=
            reference->page_size * min64(page->crossings[TO_GPU], page->crossings[TO_CPU]);
        reference->traffic.most_crossings = max64(reference->traffic.most_crossings, all_crossings(page));
        *page = (struct page){0};
    }
}

static size_t page_at(const struct reference *reference, uint64_t address)
{
    return (size_t)((address - BASE) / (uint64_t)reference->page_size);
}

static void replay_up_to(struct reference *reference, size_t end)
{
    for (; reference->next_event < end; reference->next_event++) {
        const struct event *event = &reference->run->events[reference->next_event];
        reference->gpu_has_worked |= event_is(event, KIND(EVENT_KERNEL) | KIND(EVENT_GPU_FAULT));
        if (event->kind == EVENT_FREE)
            end_history(reference, page_at(reference, event->address),
                        page_at(reference, event->address + (uint64_t)event->bytes));
    }
}

static enum traffic_class cross(struct reference *reference, struct page *page, const struct event *event)
{
    enum direction direction = direction_of(event);
    page->place = direction == TO_CPU ? DEVICE_CPU : direction == TO_GPU ? event->device : event->peer;
    if (direction == TO_CPU && !reference->gpu_has_worked && !all_crossings(page))
        return TRAFFIC_COPY_BACK;
    bool refetch = direction == TO_GPU && page->evicted;
    bool repeat = direction == BETWEEN_GPUS ? page->from_peer[event->peer] : page->crossings[direction] > 0;
    page->evicted = direction == TO_CPU && event->cause == CAUSE_EVICTION;
    page->crossings[direction]++;
    page->from_peer[event->peer] |= direction == BETWEEN_GPUS;
    return page->evicted ? TRAFFIC_EVICTION
           : refetch     ? TRAFFIC_REFETCH
           : repeat      ? TRAFFIC_REPEAT
                         : TRAFFIC_FIRST;
}

static void check_piece(void *context, const struct traffic_piece *piece)
{
    struct reference *reference = context;
    size_t index = (size_t)(piece->event - reference->run->events);
    assert_int_equal(piece->address,
                     index < reference->next_event ? reference->next_address : piece->event->address);
    replay_up_to(reference, index + 1);
    reference->next_address = piece->address + (uint64_t)piece->size;
    for (size_t i = page_at(reference, piece->address); i < page_at(reference, reference->next_address);
         i++) {
        assert_int_equal(piece->class, cross(reference, &reference->pages[i], piece->event));
        assert_int_equal(piece->to, reference->pages[i].place);
        reference->traffic.bytes[direction_of(piece->event)][piece->class] += reference->page_size;
    }
}

static void check_placed_piece(void *context, const struct traffic_piece *piece)
{
    struct reference *reference = context;
    replay_up_to(reference, (size_t)(piece->event - reference->run->events));
    for (size_t i = page_at(reference, piece->address);
         i < page_at(reference, piece->address + (uint64_t)piece->size); i++)
        assert_int_equal(piece->from, reference->pages[i].place);
    check_piece(context, piece);
}

static struct traffic classify_watched(const struct run *run, struct traffic_visitor visitor)
{
    struct traffic_replay *replay = traffic_begin(run);
    traffic_watch(replay, visitor);
    for (size_t i = 0; i < run->event_count; i++)
        traffic_step(replay, &run->events[i]);
    return traffic_end(replay);
}

static struct run *random_run(uint64_t *seed, int64_t page_size)
{
    static const enum event_kind KINDS[] = {EVENT_UM_HTOD, EVENT_UM_HTOD,   EVENT_UM_HTOD,   EVENT_UM_DTOH,
                                            EVENT_UM_DTOH, EVENT_UM_DTOH,   EVENT_UM_DTOD,   EVENT_KERNEL,
                                            EVENT_FREE,    EVENT_GPU_FAULT, EVENT_CPU_FAULT, EVENT_ALLOCATE};
    struct event events[MOST_EVENTS];
    size_t count = (size_t)random_between(seed, 1, MOST_EVENTS);
    int64_t pages = random_between(seed, 1, random_between(seed, 0, 2) ? PAGES : 8);
    int64_t longest = INT64_C(1) << random_between(seed, 0, 10);
    int64_t kinds = random_between(seed, 5, COUNT_OF(KINDS) - 1);
    int64_t faults_an_eviction = random_between(seed, 0, 1) ? 3 : 100;
    for (size_t i = 0; i < count; i++) {
        int64_t first = random_between(seed, 0, pages - 1);
        int64_t length = random_between(seed, 1, min64(longest, pages - first));
        events[i] =
            migration(KINDS[random_between(seed, 0, kinds)], random_between(seed, 1, 100) * 70 * MICROSECOND,
                      BASE + (uint64_t)(first * page_size), length * page_size);
        events[i].duration = random_between(seed, 0, 50 * MICROSECOND);
        events[i].device = (unsigned)random_between(seed, 1, GPUS);
        events[i].peer = events[i].kind == EVENT_UM_DTOD ? events[i].device % GPUS + 1U : DEVICE_NONE;
        events[i].cause = random_between(seed, 0, faults_an_eviction) ? CAUSE_FAULT : CAUSE_EVICTION;
        events[i].target_memory = MEMORY_MANAGED;
    }
    /* Settles the page size, to which frees are rounded. */
    events[0] = migration(EVENT_UM_HTOD, random_between(seed, 1, 7 * MILLISECOND), BASE, page_size);
    struct run *run = run_of(events, count);
    for (int gpu = 0; gpu < GPUS; gpu++)
        run_add_device(run, "GPU", 3, gpu);
    return run;
}

TEST(the_replay_agrees_with_a_page_by_page_reference)
{
    static const int64_t PAGE_SIZES[] = {4 * KIB, 64 * KIB, 8, 4 * KIB, 2 * MIB};
    uint64_t seed = 4;
    for (int round = 0; round < 1000; round++) {
        struct reference *reference = memory_zeroed(1, sizeof *reference);
        reference->page_size = PAGE_SIZES[round % (int)COUNT_OF(PAGE_SIZES)];
        struct run *run = random_run(&seed, reference->page_size);
        reference->run = run;
        struct traffic traffic =
            classify_watched(run, (struct traffic_visitor){check_piece, .context = reference});
        replay_up_to(reference, run->event_count);
        end_history(reference, 0, PAGES);
        assert_memory_equal(traffic.bytes, reference->traffic.bytes, sizeof traffic.bytes);
        assert_int_equal(traffic.round_trip_bytes, reference->traffic.round_trip_bytes);
        assert_int_equal(traffic.most_crossings, reference->traffic.most_crossings);
        for (int direction = 0; direction < DIRECTION_COUNT; direction++) {
            int64_t sum = 0;
            for (int class = 0; class < TRAFFIC_CLASS_COUNT; class ++)
                sum += traffic.bytes[direction][class];
            assert_int_equal(sum, traffic.moved[direction]);
        }
        free(reference);
        run_free(run);
    }
}

TEST(each_piece_comes_from_where_its_pages_last_went)
{
    uint64_t seed = 5;
    for (int round = 0; round < 300; round++) {
        struct reference *reference = memory_zeroed(1, sizeof *reference);
        struct run *run = random_run(&seed, reference->page_size = 4 * KIB);
        reference->run = run;
        struct replay *replay =
            replay_begin(run, (struct traffic_visitor){check_placed_piece, .context = reference});
        for (size_t i = 0; i < run->event_count; i++)
            replay_step(replay, &run->events[i]);
        replay_end(replay);
        assert_int_not_equal(reference->next_event, 0);
        free(reference);
        run_free(run);
    }
}

/* Returns whether there was anything to check. */
static bool check_serving(struct reference *reference, struct traffic_replay *replay, size_t index)
{
    const struct event *fault = &reference->run->events[index];
    replay_up_to(reference, index);
    const struct page *page = &reference->pages[page_at(reference, fault->address)];
    if (fault->kind != EVENT_GPU_FAULT || page->place != DEVICE_CPU)
        return false;
    struct crossing serving = traffic_serving(replay, fault);
    assert_int_equal(serving.direction, TO_GPU);
    assert_int_equal(serving.class, page->evicted             ? TRAFFIC_REFETCH
                                    : page->crossings[TO_GPU] ? TRAFFIC_REPEAT
                                                              : TRAFFIC_FIRST);
    return true;
}

TEST(a_fault_on_a_host_page_is_served_by_its_next_crossing)
{
    uint64_t seed = 7;
    int checked = 0;
    for (int round = 0; round < 300; round++) {
        struct reference *reference = memory_zeroed(1, sizeof *reference);
        struct run *run = random_run(&seed, reference->page_size = 4 * KIB);
        reference->run = run;
        struct traffic_replay *replay = traffic_begin(run);
        traffic_watch(replay, (struct traffic_visitor){check_piece, .context = reference});
        for (size_t i = 0; i < run->event_count; i++) {
            checked += check_serving(reference, replay, i);
            if (run->events[i].kind != EVENT_CPU_FAULT)
                traffic_step(replay, &run->events[i]);
        }
        traffic_end(replay);
        free(reference);
        run_free(run);
    }
    assert_true(checked > 300);
}

static int64_t bytes_migrated_in(const struct run *run, const struct array *range, enum direction direction)
{
    int64_t bytes = 0;
    for (const struct event *event = run->events; event < run->events + run->event_count; event++)
        if (event_is(event, KINDS_MIGRATION) && direction_of(event) == direction)
            bytes += max64(min64((int64_t)event->address + event->bytes, (int64_t)array_end(range)) -
                               max64((int64_t)event->address, (int64_t)range->address),
                           0);
    return bytes;
}

static void check_ranges_add_up(const struct attribution *attribution)
{
    struct usage sum = {0};
    for (size_t i = 0; i < attribution->arrays->count; i++) {
        const struct usage *usage = &attribution->usages[i];
        assert_true(usage->array->size > 0 && (!i || array_end(usage->array - 1) <= usage->array->address));
        for (int direction = 0; direction < DIRECTION_COUNT; direction++)
            for (int class = 0; class < TRAFFIC_CLASS_COUNT; class ++)
                cost_add(&sum.costs[direction][class], &usage->costs[direction][class]);
        for (int direction = 0; direction < DIRECTION_COUNT; direction++)
            assert_int_equal(usage_in_direction(usage, direction).bytes,
                             bytes_migrated_in(attribution->run, usage->array, direction));
        sum.round_trip_bytes += usage->round_trip_bytes;
    }
    for (int direction = 0; direction < DIRECTION_COUNT; direction++)
        for (int class = 0; class < TRAFFIC_CLASS_COUNT; class ++)
            assert_int_equal(sum.costs[direction][class].bytes, attribution->traffic.bytes[direction][class]);
    assert_int_equal(sum.round_trip_bytes, attribution->traffic.round_trip_bytes);
    assert_int_equal(usage_paging_ns(&sum), attribution->paging_ns);
}

static void check_kernels_add_up(const struct attribution *attribution)
{
    struct kernel_traffic sum = {0};
    for (size_t i = 0; i < attribution->kernels.count; i++) {
        const struct kernel_traffic *row = &attribution->kernels.rows[i];
        for (int direction = 0; direction < DIRECTION_COUNT; direction++)
            sum.bytes[direction] += row->bytes[direction];
        sum.fault_groups += row->fault_groups;
        sum.paging_ns += row->paging_ns;
    }
    assert_memory_equal(sum.bytes, attribution->traffic.moved, sizeof sum.bytes);
    assert_int_equal(sum.fault_groups, attribution->tallies[EVENT_GPU_FAULT].count);
    assert_int_equal(sum.paging_ns, attribution->paging_ns);
}

TEST(ranges_and_kernels_add_up_to_the_whole)
{
    uint64_t seed = 5;
    struct arrays names = {0};
    struct error error = {0};
    assert_true(arrays_add_name(&names, "0x7f0000030100+100000=cut", &error));
    for (int round = 0; round < 500; round++) {
        struct run *run = random_run(&seed, round % 2 ? 4 * KIB : 2 * MIB);
        struct analysis analysis = {run, DEFAULT_GAP_CAP, .arrays = arrays_find(run, &names)};
        struct attribution attribution = attribute_traffic(&analysis, traffic_begin(run));
        check_ranges_add_up(&attribution);
        check_kernels_add_up(&attribution);
        assert_int_equal(attribution.active_ns, active_time_sweep(run, DEVICE_NONE, DEFAULT_GAP_CAP).total);
        assert_in_range(attribution.paging_ns, 0, attribution.active_ns);
        attribution_free(&attribution);
        arrays_free(&analysis.arrays);
        run_free(run);
    }
    arrays_free(&names);
}

TEST(stretches_behave_like_an_array_at_every_depth)
{
    uint64_t seed = 6;
    for (size_t count = 1; count < 300000; count = count * 8 + count % 2 * 56) {
        struct stretches stretches = stretches_new(count);
        uint8_t *plain = memory_zeroed(count, 1);
        for (int round = 0; round < 500; round++) {
            size_t first = random_next(&seed) % count;
            size_t end = first + 1 + random_next(&seed) % (count - first) / (round % 3 ? 50 : 1);
            stretches_assign(&stretches, first, end, (uint16_t)(round % 4));
            memset(plain + first, round % 4, end - first);
            size_t cell = random_next(&seed) % count;
            assert_int_equal(stretches_value(&stretches, cell), plain[cell]);
            for (end = cell; end < count && plain[end] == plain[cell];)
                end++;
            assert_int_equal(stretches_end(&stretches, cell, count), end);
        }
        free(plain);
        stretches_free(&stretches);
    }
}

static void count_piece(void *context, __attribute__((unused)) const struct traffic_piece *piece)
{
    ++*(size_t *)context;
}

TEST(wide_migrations_over_narrow_ones_take_few_steps)
{
    enum {
        NARROW = 20000,
        WIDE = 20000
    };
    struct event *events = memory_zeroed(1 + NARROW + WIDE, sizeof *events);
    events[0] = (struct event){.kind = EVENT_KERNEL, .start = 1};
    for (int i = 0; i < NARROW; i++)
        events[1 + i] = migration(EVENT_UM_DTOH, 2, BASE + (uint64_t)i * 16 * MIB, 4 * KIB);
    for (int i = 0; i < WIDE; i++)
        events[1 + NARROW + i] = migration(EVENT_UM_HTOD, 3, BASE, 512 * GIB);
    struct run *run = run_of(events, 1 + NARROW + WIDE);
    size_t pieces = 0;
    struct traffic traffic = classify_watched(run, (struct traffic_visitor){count_piece, .context = &pieces});
    assert_int_equal(traffic.bytes[TO_GPU][TRAFFIC_REPEAT], (WIDE - 1) * 512 * GIB);
    assert_int_equal(traffic.round_trip_bytes, NARROW * 4 * KIB);
    assert_int_equal(traffic.most_crossings, WIDE + 1);
    assert_in_range(pieces, NARROW + WIDE, 3 * NARROW + WIDE);
    free(events);
    run_free(run);
}

TEST(what_the_run_cannot_show_is_unknown)
{
    const struct event events[] = {migration(EVENT_UM_DTOH, 10, BASE, MIB),
                                   migration(EVENT_UM_HTOD, 20, BASE, MIB)};
    struct run *run = run_of(events, COUNT_OF(events));
    assert_int_equal(traffic_classify(run).bytes[TO_CPU][TRAFFIC_COPY_BACK], MIB);

    run->details &= ~(unsigned)DETAIL_CAUSES;
    run->recorded &= ~KIND(EVENT_KERNEL);
    struct traffic traffic = traffic_classify(run);
    assert_false(known(traffic_class_bytes(&traffic, TRAFFIC_COPY_BACK)));
    assert_false(known(traffic_class_bytes(&traffic, TRAFFIC_EVICTION)));
    assert_int_equal(traffic_class_bytes(&traffic, TRAFFIC_FIRST), 2 * MIB);

    run->details &= ~(unsigned)DETAIL_ADDRESSES;
    traffic = traffic_classify(run);
    assert_false(traffic.classified || known(traffic.round_trip_bytes));
    assert_false(known(traffic_avoidable_bytes(&traffic, TO_GPU)));
    assert_int_equal(traffic.moved[TO_GPU], MIB);
    run_free(run);
}

static void assert_range(const struct arrays *ranges, size_t index, uint64_t offset, int64_t size,
                         enum array_origin origin)
{
    assert_true(index < ranges->count);
    assert_int_equal(ranges->items[index].address, BASE + offset);
    assert_int_equal(ranges->items[index].size, size);
    assert_int_equal(ranges->items[index].origin, origin);
}

TEST(ranges_come_from_names_then_allocations_then_gaps)
{
    const struct event events[] = {
        {.kind = EVENT_ALLOCATE, .start = 1, .address = BASE, .bytes = 5000, .target_memory = MEMORY_MANAGED},
        migration(EVENT_UM_HTOD, 2, BASE, 8 * KIB),
        migration(EVENT_UM_HTOD, 3, BASE + 8 * MIB, 3 * MIB),
        migration(EVENT_UM_HTOD, 4, BASE + 12 * MIB, MIB),
        migration(EVENT_UM_HTOD, 5, BASE + 14 * MIB, MIB),
        migration(EVENT_UM_HTOD, 6, BASE + 100 * TIB, MIB),
    };
    struct run *run = run_of(events, COUNT_OF(events));
    struct arrays names = {0};
    struct error error = {0};
    assert_true(arrays_add_name(&names, "0x7f0000900000+1MiB=a=b", &error));
    struct arrays ranges = arrays_find(run, &names);
    assert_int_equal(ranges.count, 6);
    assert_range(&ranges, 0, 0, 8 * KIB, ARRAY_ALLOCATED);
    assert_range(&ranges, 1, 8 * MIB, MIB, ARRAY_INFERRED);
    assert_range(&ranges, 2, 9 * MIB, MIB, ARRAY_NAMED);
    assert_string_equal(ranges.items[2].label, "a=b");
    assert_range(&ranges, 3, 10 * MIB, MIB, ARRAY_INFERRED);
    assert_range(&ranges, 4, 12 * MIB, 3 * MIB, ARRAY_INFERRED);
    assert_range(&ranges, 5, 100 * TIB, MIB, ARRAY_INFERRED);

    static const char *const BAD[] = {"4096+1=x",
                                      "0x10+1",
                                      "0x10+1=",
                                      "0x10=a+1",
                                      "0x10+0=x",
                                      "0x+1=x",
                                      "0xffffffffffffffff+2=x",
                                      "0x7f00009ff000+8KB=overlap"};
    for (size_t i = 0; i < COUNT_OF(BAD); i++)
        assert_false(arrays_add_name(&names, BAD[i], &error));
    arrays_free(&ranges);
    arrays_free(&names);
    run_free(run);
}

TEST(warm_up_is_told_from_a_cost_on_every_step)
{
    for (int every_step = 0; every_step <= 1; every_step++) {
        struct run *run = test_run();
        uint32_t name = names_intern_string(&run->names, "step");
        for (int64_t step = 0; step < 4; step++) {
            const struct event events[] = {
                migration(EVENT_UM_HTOD, 1000 * step + 1, BASE, MIB),
                {.kind = EVENT_KERNEL, .start = 1000 * step + 10, .duration = 100, .name = name, .device = 1},
            };
            size_t skipped = step && !every_step;
            test_add(run, events + skipped, COUNT_OF(events) - skipped);
        }
        struct attribution attribution =
            attribute_traffic(&(struct analysis){.run = run, .gap_cap = DEFAULT_GAP_CAP}, traffic_begin(run));
        const struct kernel_traffic *row = &attribution.kernels.rows[0];
        assert_int_equal(attribution.kernels.count, 1);
        assert_int_equal(row->first.inbound_bytes, MIB);
        assert_int_equal(row->later.inbound_bytes, every_step * 3 * MIB);
        assert_int_equal(paging_pattern_of(&row->first, &row->later),
                         every_step ? PAGING_EVERY_STEP : PAGING_WARM_UP);
        attribution_free(&attribution);
        run_free(run);
    }
}

/* Two threads are throttled from 100 to 250 ns between them, and a repeat takes 40 ns of that. */
TEST(throttled_time_is_counted_once)
{
    struct event events[] = {
        {.kind = EVENT_KERNEL, .start = 1, .duration = 300, .device = 1},
        migration(EVENT_UM_HTOD, 10, BASE, 4 * KIB),
        migration(EVENT_UM_DTOH, 20, BASE, 4 * KIB),
        migration(EVENT_UM_HTOD, 30, BASE, 4 * KIB),
        {.kind = EVENT_THROTTLE, .start = 100, .duration = 100, .address = BASE},
        {.kind = EVENT_THROTTLE, .start = 150, .duration = 100, .address = BASE},
        {.kind = EVENT_UM_DTOH, .start = 180, .duration = 40, .address = BASE, .bytes = 4 * KIB, .device = 1},
    };
    struct run *run = run_of(events, COUNT_OF(events));
    struct analysis *analysis = analysis_make(run, ANALYSIS_EXPLANATION, &ANALYSIS_DEFAULTS);
    const struct findings *findings = &analysis->explanation->findings;
    int64_t saving = 0;
    for (size_t i = 0; i < findings->count; i++)
        if (strcmp(finding_id(findings->items[i].kind), "thrashing") == 0)
            saving += findings->items[i].at_most_ns;
    assert_int_equal(analysis->explanation->attribution.usages[0].throttle_ns, 150);
    assert_int_equal(saving, 5 + 150);
    analysis_free(analysis);
    run_free(run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(throttled_time_is_counted_once),
        cmocka_unit_test(the_replay_agrees_with_a_page_by_page_reference),
        cmocka_unit_test(each_piece_comes_from_where_its_pages_last_went),
        cmocka_unit_test(a_fault_on_a_host_page_is_served_by_its_next_crossing),
        cmocka_unit_test(ranges_and_kernels_add_up_to_the_whole),
        cmocka_unit_test(stretches_behave_like_an_array_at_every_depth),
        cmocka_unit_test(wide_migrations_over_narrow_ones_take_few_steps),
        cmocka_unit_test(what_the_run_cannot_show_is_unknown),
        cmocka_unit_test(ranges_come_from_names_then_allocations_then_gaps),
        cmocka_unit_test(warm_up_is_told_from_a_cost_on_every_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
