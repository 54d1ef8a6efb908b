/* Phases, bins, bands and the page grid, against plain references. */
#include "analyze/timeline/page_grid.h"
#include "tests/support/analysed.h"
#include "tests/support/random_run.h"

#include <math.h>
#include <stdlib.h>

#define PAGE (4 * KIB)
#define BASE UINT64_C(0x7f0000000000)
#define KINDS_DRAWN (KINDS_GPU_SIDE | KINDS_UM)

static void add(struct run *run, enum event_kind kind, int64_t start, int64_t duration, uint64_t address,
                int64_t bytes)
{
    test_add(run, &(struct event){start, duration, .address = address, .bytes = bytes, .kind = kind}, 1);
}

static struct phases phases_of(const struct run *run)
{
    struct track track = track_of(analysed(run));
    struct phases phases = phases_find(&track, 1, KINDS_DRAWN, KINDS_GPU_SIDE);
    return phases;
}

static void assert_phase(const struct phase *phase, int64_t start, int64_t end, bool host)
{
    assert_int_equal(phase->span.start, start);
    assert_int_equal(phase->span.end, end);
    assert_int_equal(phase->host, host);
}

TEST(set_up_gets_its_own_scale_and_a_brief_read_back_does_not)
{
    struct run *run = test_run();
    for (int64_t i = 0; i < 10; i++)
        add(run, EVENT_CPU_FAULT, i * 10 * MILLISECOND, 0, BASE + (uint64_t)(i * PAGE), 0);
    add(run, EVENT_KERNEL, 18 * SECOND, 20 * MILLISECOND, 0, 0);
    add(run, EVENT_UM_DTOH, 18 * SECOND + 25 * MILLISECOND, MILLISECOND, BASE + MIB, PAGE);
    struct phases phases = phases_of(run);
    assert_int_equal(phases.count, 2);
    assert_phase(&phases.items[0], -18 * SECOND, -18 * SECOND + 90 * MILLISECOND, true);
    assert_phase(&phases.items[1], 0, 26 * MILLISECOND, false);
    run_free(run);
}

TEST(a_few_long_pauses_are_cut_and_many_equal_ones_are_not)
{
    for (int64_t kernels = 1; kernels <= 20; kernels++) {
        struct run *run = test_run();
        for (int64_t i = 0; i < kernels; i++)
            add(run, EVENT_KERNEL, i * SECOND, MILLISECOND, 0, 0);
        assert_int_equal(phases_of(run).count, kernels <= PHASE_LIMIT ? kernels : 1);
        run_free(run);
    }
}

TEST(no_events_give_no_phases)
{
    struct run *run = test_run();
    assert_int_equal(phases_of(run).count, 0);
    run_free(run);
}

TEST(phases_hold_every_event_of_every_track)
{
    for (uint64_t round = 1; round <= 400; round++) {
        uint64_t seed = round;
        struct run *runs[] = {test_random_run(&seed, 40), test_random_run(&seed, 40)};
        struct track tracks[] = {track_of(analysed(runs[0])), track_of(analysed(runs[1]))};
        size_t count = 1 + round % 2;
        struct phases phases = phases_find(tracks, count, KINDS_DRAWN, KINDS_GPU_SIDE);
        size_t hosts = 0;
        for (size_t i = 0; i < phases.count; i++) {
            hosts += phases.items[i].host;
            assert_true(span_ns(phases.items[i].span) >= 0);
            int64_t cut = i ? phases.items[i].span.start - phases.items[i - 1].span.end : 0;
            assert_true(cut == 0 || cut >= MILLISECOND);
        }
        assert_true(hosts <= HOST_PHASE_LIMIT && hosts < phases.count);
        for (size_t t = 0; t < count; t++)
            for (size_t i = 0; i < runs[t]->event_count; i++) {
                struct span span = track_span(&tracks[t], i);
                const struct phase *first = &phases.items[phase_at(&phases, span.start)];
                const struct phase *last = first;
                while (last + 1 < phases.items + phases.count && last[1].span.start == last->span.end)
                    last++;
                assert_true(first->span.start <= span.start && span.end <= last->span.end);
            }
        for (size_t t = 0; t < COUNT_OF(runs); t++) {
            run_free(runs[t]);
        }
    }
}

TEST(a_long_trace_takes_its_clock_offset_from_a_sample)
{
    size_t count = MATCHED_EVENT_LIMIT + 1000;
    struct event *events = memory_zeroed(count, sizeof *events);
    uint64_t seed = 1;
    int64_t now = SECOND;
    for (size_t i = 0; i < count; i += 2, now += random_between(&seed, 20, 60) * MICROSECOND) {
        uint64_t address = BASE + i * (uint64_t)PAGE;
        events[i] = (struct event){now - 2 * MILLISECOND, .address = address, .kind = EVENT_CPU_FAULT};
        events[i + 1] = (struct event){now, 1000, .address = address, .bytes = PAGE, .kind = EVENT_UM_DTOH};
    }
    struct run *run = test_run();
    test_add(run, events, count);
    struct track track = track_of(analysed(run));
    assert_in_range(track.matches.clock_offset, 1900 * MICROSECOND, 2100 * MICROSECOND);
    assert_int_equal(track_span(&track, 0).start, track.matches.clock_offset);
    run_free(run);
    free(events);
}

TEST(a_long_span_is_one_exact_stretch)
{
    struct binning binning =
        binning_of(&(struct phases){{{.span = {0, 100}}}, 1}, (int64_t[PHASE_LIMIT]){10});
    struct occupancy occupancy = occupancy_begin(&binning);
    occupancy_add(&occupancy, (struct span){13, 57});
    occupancy_add(&occupancy, (struct span){82, 84});
    size_t count;
    struct stretch *stretches = occupancy_stretches(&occupancy, &count);
    assert_int_equal(count, 2);
    assert_true(stretches[0].span.start == 13 && stretches[0].span.end == 57 && stretches[0].busy == 1);
    assert_true(stretches[1].span.start == 80 && stretches[1].span.end == 90 && stretches[1].busy == 0.2);
    free(stretches);
    occupancy_free(&occupancy);
}

TEST(stretches_keep_the_busy_time_and_the_count)
{
    enum {
        LENGTH = 1000,
        SPANS = 30
    };
    const struct phases phases = {{{.span = {0, 300}}, {.span = {300, 450}}, {.span = {700, LENGTH}}}, 3};
    for (uint64_t round = 1; round <= 300; round++) {
        uint64_t seed = round;
        struct binning binning =
            binning_of(&phases, (int64_t[PHASE_LIMIT]){random_between(&seed, 1, 40), 7, 500});
        struct occupancy occupancy = occupancy_begin(&binning);
        bool busy[LENGTH] = {false};
        int64_t start = 0;
        for (int i = 0; i < SPANS; i++) {
            start = min64(LENGTH, start + random_between(&seed, 0, 70));
            int64_t end = min64(LENGTH, start + random_between(&seed, 0, 1) * random_between(&seed, 0, 90));
            occupancy_add(&occupancy, (struct span){start, end});
            for (int64_t at = start; at < end; at++)
                busy[at] = at < 450 || at >= 700;
        }
        double missing = 0;
        for (size_t at = 0; at < LENGTH; at++)
            missing += busy[at];
        size_t count;
        int64_t records = 0;
        struct stretch *stretches = occupancy_stretches(&occupancy, &count);
        for (size_t i = 0; i < count; i++) {
            assert_true(stretches[i].busy >= 0 && stretches[i].busy <= 1);
            missing -= stretches[i].busy * (double)span_ns(stretches[i].span);
            records += stretches[i].count;
        }
        assert_true(fabs(missing) < 1e-6);
        assert_int_equal(records, SPANS);
        free(stretches);
        occupancy_free(&occupancy);
    }
}

TEST(bands_cover_migrations_however_they_are_scattered)
{
    for (uint64_t round = 1; round <= 40; round++) {
        uint64_t seed = round;
        struct event events[1500];
        size_t count = (size_t)random_between(&seed, 1, COUNT_OF(events));
        int64_t reach = INT64_C(1) << random_between(&seed, 16, 47);
        for (size_t i = 0; i < count; i++)
            events[i] = (struct event){(int64_t)i + 1, .address = (uint64_t)random_between(&seed, 0, reach),
                                       .bytes = random_between(&seed, 0, 2 * MIB), .kind = EVENT_UM_HTOD};
        struct run *run = test_run();
        test_add(run, events, count);
        struct arrays arrays = arrays_find(run, NULL);
        struct bands bands = bands_find(run, &arrays, PAGE);
        arrays_free(&arrays);
        assert_in_range(bands.count, 1, BAND_LIMIT);
        for (size_t i = 0; i < bands.count; i++)
            assert_true(bands.items[i].low < bands.items[i].high &&
                        (!i || bands.items[i - 1].high <= bands.items[i].low));
        for (size_t i = 0; i < count; i++) {
            size_t at = band_search(bands.items, bands.count, events[i].address);
            assert_true(at < bands.count && bands.items[at].low <= events[i].address);
            while (at + 1 < bands.count && bands.items[at + 1].low == bands.items[at].high)
                at++;
            assert_true(events[i].address + (uint64_t)events[i].bytes <= bands.items[at].high);
        }
        run_free(run);
    }
}

enum {
    PAGES = 24,
    BINS = 40,
    BIN_NS = 100
};

static struct page_grid grid_of(const struct run *run, size_t row_count)
{
    struct track track = {.run = run, .matches.clock_offset = UNKNOWN};
    struct binning binning =
        binning_of(&(struct phases){{{.span = {0, BINS * BIN_NS}}}, 1}, (int64_t[PHASE_LIMIT]){BIN_NS});
    struct bands bands = {{{BASE, BASE + PAGES * PAGE}}, 1};
    struct rows rows = rows_of(&bands, PAGE, (size_t[BAND_LIMIT]){row_count});
    return page_grid_fill(&track, &binning, &rows);
}

static unsigned reference_cell(const struct run *run, int64_t bin, uint64_t address)
{
    unsigned moves = 0;
    unsigned place = 0;
    for (const struct event *event = run->events; event < run->events + run->event_count; event++) {
        if (address < event->address || address >= event->address + (uint64_t)event->bytes ||
            event->start / BIN_NS > bin)
            continue;
        place = event->kind == EVENT_UM_DTOH ? CELL_ON_CPU : CELL_ON_GPU;
        if ((event_end(event) - 1) / BIN_NS >= bin)
            moves |= CELL_TO_GPU << (event->kind - EVENT_UM_HTOD);
    }
    return moves ? moves : place;
}

/* How many patches hold the cell, and what the last of them shows. */
static size_t patches_at(const struct patch *patches, size_t count, int64_t time, uint64_t address,
                         unsigned *cell)
{
    size_t found = 0;
    *cell = 0;
    for (const struct patch *patch = patches; patch < patches + count; patch++)
        if (patch->span.start <= time && time < patch->span.end && patch->addresses.low <= address &&
            address < patch->addresses.high) {
            *cell = patch->cell;
            found++;
        }
    return found;
}

static void check_patches(const struct run *run, const struct page_grid *grid, size_t limit)
{
    size_t count;
    struct patch *patches = page_grid_patches(grid, limit, &count);
    assert_true(count <= limit);
    for (int64_t at = 0; at < BINS * PAGES; at++) {
        uint64_t address = BASE + (uint64_t)(at % PAGES * PAGE);
        unsigned expected = reference_cell(run, at / PAGES, address);
        unsigned moves = expected & ~(unsigned)(CELL_ON_GPU | CELL_ON_CPU);
        unsigned cell;
        assert_in_range(patches_at(patches, count, at / PAGES * BIN_NS, address, &cell), expected != 0, 1);
        assert_int_equal(cell & moves, moves);
        if (limit >= (size_t)BINS * PAGES)
            assert_int_equal(cell, expected);
    }
    free(patches);
}

TEST(patches_match_a_replay_page_by_page_and_lose_no_move_when_coarsened)
{
    for (uint64_t round = 1; round <= 60; round++) {
        uint64_t seed = round;
        struct run *run = test_run();
        for (int i = 0; i < 25; i++) {
            int64_t page = random_between(&seed, 0, PAGES - 1);
            enum event_kind kind = (enum event_kind)random_between(&seed, EVENT_UM_HTOD, EVENT_UM_DTOD);
            int64_t start = random_between(&seed, 1, (BINS - 3) * BIN_NS);
            int64_t duration = random_between(&seed, 1, 2 * BIN_NS);
            add(run, kind, start, duration, BASE + (uint64_t)(page * PAGE),
                random_between(&seed, 1, PAGES - page) * PAGE);
        }
        struct page_grid grid = grid_of(run, PAGES);
        check_patches(run, &grid, (size_t)BINS * PAGES);
        check_patches(run, &grid, 10);
        page_grid_free(&grid);
        run_free(run);
    }
}

TEST(one_stray_page_does_not_recolour_its_row)
{
    struct run *run = test_run();
    add(run, EVENT_UM_HTOD, 1, 1, BASE, PAGES * PAGE);
    add(run, EVENT_UM_DTOH, 5 * BIN_NS, 1, BASE, PAGE);
    struct page_grid grid = grid_of(run, 1);
    assert_int_equal(grid.cells[5], CELL_TO_CPU);
    assert_int_equal(grid.cells[6], CELL_ON_GPU);
    page_grid_free(&grid);
    run_free(run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(set_up_gets_its_own_scale_and_a_brief_read_back_does_not),
        cmocka_unit_test(a_few_long_pauses_are_cut_and_many_equal_ones_are_not),
        cmocka_unit_test(no_events_give_no_phases),
        cmocka_unit_test(phases_hold_every_event_of_every_track),
        cmocka_unit_test(a_long_trace_takes_its_clock_offset_from_a_sample),
        cmocka_unit_test(a_long_span_is_one_exact_stretch),
        cmocka_unit_test(stretches_keep_the_busy_time_and_the_count),
        cmocka_unit_test(bands_cover_migrations_however_they_are_scattered),
        cmocka_unit_test(patches_match_a_replay_page_by_page_and_lose_no_move_when_coarsened),
        cmocka_unit_test(one_stray_page_does_not_recolour_its_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
