/*
 * The ledger against a plain driver that keeps one state per page, and knows what each of its faults moved.
 */
#include "analyze/driver/tree.h"
#include "analyze/faults/ledger.h"
#include "analyze/faults/match.h"
#include "tests/support/analysed.h"
#include "tests/support/testing.h"

#include <stdlib.h>

#define BASE UINT64_C(0x7f0000000000)
/* In a fault's `pc`, which the ledger does not read. */
#define MOVES_DATA 1

enum {
    PAGE_LIMIT = 3 * 512,
    EVENT_LIMIT = 100000
};

enum place {
    NOWHERE,
    HOST,
    GPU
};

struct driver {
    uint64_t seed;
    int64_t page_size;
    int pages;
    bool causes;
    int64_t now, skew;
    int64_t time_step; /* to which the profile rounds */
    enum place places[PAGE_LIMIT];
    struct event events[EVENT_LIMIT];
    size_t count;
    struct ledger truth;
};

static int pick(struct driver *driver, int low, int high)
{
    return (int)random_between(&driver->seed, low, high);
}

static void emit(struct driver *driver, struct event event)
{
    assert_true(driver->count < EVENT_LIMIT);
    event.start -= event.start % driver->time_step;
    driver->events[driver->count++] = event;
}

static void migrate(struct driver *driver, enum place to, int first, int end, enum cause cause)
{
    int64_t bytes = (end - first) * driver->page_size;
    emit(driver, (struct event){.kind = to == HOST ? EVENT_UM_DTOH : EVENT_UM_HTOD,
                                .start = driver->now,
                                .duration = 1500 + bytes / 12,
                                .address = BASE + (uint64_t)(first * driver->page_size),
                                .bytes = bytes,
                                .cause = driver->causes ? cause : CAUSE_UNKNOWN});
    driver->now += 1500 + bytes / 12;
}

/* Moves the pages of the range that are on the other side, a record for each run. Returns the bytes. */
static int64_t bring(struct driver *driver, enum place to, int first, int end, enum cause cause)
{
    int64_t bytes = 0;
    for (int page = first; page < end;) {
        int run_end = page;
        while (run_end < end && driver->places[run_end] == (to == HOST ? GPU : HOST))
            run_end++;
        if (run_end > page)
            migrate(driver, to, page, run_end, cause);
        bytes += (run_end - page) * driver->page_size;
        page = run_end + 1;
    }
    for (int page = first; page < end; page++)
        driver->places[page] = to;
    return bytes;
}

/* The pages that the tree fills around one of the faults, which have been widened in `present`. */
static struct page_interval region_filled(const struct driver *driver, const bool *present, int page)
{
    struct page_interval filled = {0};
    for (int size = (int)(64 * KIB / driver->page_size); size <= 2 * MIB / driver->page_size; size *= 2) {
        int low = page / size * size;
        int high = low + size < driver->pages ? low + size : driver->pages;
        int count = 0;
        for (int other = low; other < high; other++)
            count += present[other];
        if (100 * count > 51 * (high - low))
            filled = (struct page_interval){(unsigned)low, (unsigned)high};
    }
    return filled;
}

static void widen(const struct driver *driver, bool *present, enum place place, int page)
{
    int granule = (int)(64 * KIB / driver->page_size);
    for (int other = 0; other < driver->pages; other++)
        present[other] |= driver->places[other] == place || other / granule == page / granule;
}

/* Up to four faults in one block, served together. Every page is on the host or the GPU. */
static void gpu_touch(struct driver *driver)
{
    int block_pages = (int)(2 * MIB / driver->page_size);
    int first = pick(driver, 0, driver->pages - 1);
    int base = first / block_pages * block_pages;
    int end = base + block_pages < driver->pages ? base + block_pages : driver->pages;
    if (driver->places[first] == GPU)
        return;
    bool present[PAGE_LIMIT] = {0};
    enum cause causes[PAGE_LIMIT + 1] = {0};
    for (int left = pick(driver, 1, 4), page = first; left > 0; left--, page = pick(driver, base, end - 1)) {
        if (driver->places[page] == HOST) {
            causes[page] = CAUSE_FAULT;
            widen(driver, present, GPU, page);
        }
    }
    for (int page = base; page < end; page++) {
        struct page_interval filled =
            causes[page] == CAUSE_FAULT ? region_filled(driver, present, page) : (struct page_interval){0};
        for (unsigned other = filled.first; other < filled.end; other++)
            if (!causes[other] && driver->places[other] == HOST)
                causes[other] = CAUSE_PREFETCH;
    }
    driver->now += 300 * MICROSECOND;
    emit(driver, (struct event){.kind = EVENT_GPU_FAULT,
                                .start = driver->now,
                                .duration = 250 * MICROSECOND,
                                .address = BASE + (uint64_t)(first * driver->page_size),
                                .faults = 1});
    driver->now += 30 * MICROSECOND;
    for (int page = base, from = base; page < end; page++) {
        if (causes[page + 1] == causes[page])
            continue;
        if (causes[page])
            driver->truth.to_gpu.by_cause[causes[page]] += bring(driver, GPU, from, page + 1, causes[page]);
        from = page + 1;
    }
    driver->truth.batches++;
}

static void cpu_touch(struct driver *driver, int page)
{
    if (driver->places[page] == HOST)
        return;
    bool present[PAGE_LIMIT] = {0};
    widen(driver, present, HOST, page);
    struct page_interval filled = region_filled(driver, present, page);
    int first = (int)filled.first;
    int end = (int)filled.end;
    bool moves = driver->places[page] == GPU;
    driver->now += pick(driver, 20, 300) * MICROSECOND;
    emit(driver, (struct event){.kind = EVENT_CPU_FAULT,
                                .start = driver->now - driver->skew - pick(driver, 0, 5000),
                                .address = BASE + (uint64_t)(page * driver->page_size),
                                .pc = moves ? MOVES_DATA : 0});
    driver->truth.faults_moving_data += moves;
    driver->truth.faults_moving_nothing += !moves;
    driver->truth.to_cpu.by_cause[CAUSE_PREFETCH] += bring(driver, HOST, first, page, CAUSE_PREFETCH);
    driver->truth.to_cpu.by_cause[CAUSE_FAULT] += bring(driver, HOST, page, page + 1, CAUSE_FAULT);
    driver->truth.to_cpu.by_cause[CAUSE_PREFETCH] += bring(driver, HOST, page + 1, end, CAUSE_PREFETCH);
}

static void act_at_random(struct driver *driver)
{
    int first = pick(driver, 0, driver->pages - 1);
    int end = pick(driver, first + 1, driver->pages);
    int choice = pick(driver, 0, 19);
    driver->now += 20 * MICROSECOND;
    if (choice < 4)
        bring(driver, GPU, first, end, CAUSE_FAULT);
    else if (choice == 4 && driver->causes)
        driver->truth.to_cpu.by_cause[CAUSE_EVICTION] += bring(driver, HOST, first, end, CAUSE_EVICTION);
    else if (choice == 5 && driver->causes)
        driver->truth.to_cpu.by_cause[CAUSE_USER] += bring(driver, HOST, first, end, CAUSE_USER);
    else
        cpu_touch(driver, first);
}

static struct driver *random_program(uint64_t seed, int64_t skew, int64_t time_step)
{
    struct driver *driver = memory_zeroed(1, sizeof *driver);
    driver->seed = seed;
    driver->skew = skew;
    driver->time_step = time_step;
    driver->now = 20 * SECOND;
    driver->page_size = pick(driver, 0, 1) ? 4 * KIB : 64 * KIB;
    driver->pages = pick(driver, 1, (int)(6 * MIB / driver->page_size));
    driver->causes = pick(driver, 0, 1);
    bool cpu_fills = pick(driver, 0, 1);
    for (int i = 0; cpu_fills && i < 2 * driver->pages; i++)
        cpu_touch(driver, i < driver->pages ? pick(driver, 0, driver->pages - 1) : i - driver->pages);
    driver->now += 50 * MICROSECOND;
    bring(driver, GPU, 0, driver->pages, CAUSE_FAULT);
    for (int steps = pick(driver, 0, 200); steps > 0; steps--)
        act_at_random(driver);
    bring(driver, GPU, 0, driver->pages, CAUSE_FAULT);
    for (int page = 0; page < driver->pages; page++)
        cpu_touch(driver, page);
    return driver;
}

static struct run *run_of(const struct driver *driver)
{
    struct run *run = test_run();
    run->page_size = driver->page_size;
    run->details = DETAIL_TIMELINE | DETAIL_ADDRESSES | (driver->causes ? DETAIL_CAUSES : 0);
    test_add(run, driver->events, driver->count);
    return run;
}

static void assert_sums(const struct ledger *ledger, const struct ledger *truth)
{
    assert_true(ledger->verdict == VERDICT_EXPLAINED || ledger->verdict == VERDICT_EXACT);
    assert_int_equal(ledger->faults_moving_data, truth->faults_moving_data);
    assert_int_equal(ledger->faults_moving_nothing, truth->faults_moving_nothing);
    assert_int_equal(ledger->to_cpu.by_cause[CAUSE_FAULT], truth->to_cpu.by_cause[CAUSE_FAULT]);
    assert_int_equal(ledger->to_cpu.by_cause[CAUSE_PREFETCH], truth->to_cpu.by_cause[CAUSE_PREFETCH]);
    assert_int_equal(ledger->to_cpu.by_cause[CAUSE_USER], truth->to_cpu.by_cause[CAUSE_USER]);
    assert_int_equal(ledger->to_cpu.by_cause[CAUSE_EVICTION], truth->to_cpu.by_cause[CAUSE_EVICTION]);
    assert_int_equal(ledger->to_cpu.by_cause[CAUSE_UNKNOWN], 0);
}

TEST(with_causes_every_fault_is_told_apart_whatever_the_skew)
{
    for (uint64_t seed = 1; seed <= 400; seed++) {
        int64_t skew = ((int64_t)(seed % 21) - 10) * 450 * MICROSECOND;
        struct driver *driver = random_program(seed, skew, 1);
        struct run *run = run_of(driver);
        struct fault_matches matches = match_faults(run, driver->page_size, true);
        struct ledger ledger = test_ledger(run);
        if (driver->causes) {
            assert_sums(&ledger, &driver->truth);
            assert_int_equal(ledger.faults_as_predicted, ledger.faults_moving_data);
            assert_true(llabs(ledger.clock_offset - skew) < 100 * MICROSECOND);
            for (size_t i = 0; i < run->event_count; i++)
                if (run->events[i].kind == EVENT_CPU_FAULT)
                    assert_int_equal(fault_moved_nothing(&matches, i), run->events[i].pc != MOVES_DATA);
        }
        free(matches.partners);
        run_free(run);
        free(driver);
    }
}

/* A lone prefetched page can pass for a faulting one here, and now and then both readings obey the rule. */
TEST(without_causes_the_sums_hold_also_with_rounded_times)
{
    int programs = 0;
    int misread = 0;
    for (uint64_t seed = 1; seed <= 400; seed++) {
        int64_t skew = ((int64_t)(seed % 21) - 10) * 450 * MICROSECOND;
        struct driver *driver = random_program(seed, skew, seed % 4 ? 1 : 10 * MICROSECOND);
        struct run *run = run_of(driver);
        struct ledger ledger = test_ledger(run);
        if (!driver->causes) {
            assert_int_equal(ledger.to_cpu.by_cause[CAUSE_UNKNOWN], 0);
            assert_int_equal(ledger.faults_as_predicted, ledger.faults_moving_data);
            assert_in_range(ledger.faults_moving_data - driver->truth.faults_moving_data, 0, 1);
            if (ledger.faults_moving_data == driver->truth.faults_moving_data)
                assert_sums(&ledger, &driver->truth);
            else
                misread++;
            programs++;
        }
        run_free(run);
        free(driver);
    }
    assert_true(programs > 100 && misread * 50 < programs);
}

/* With 64 KiB pages and no causes, two readings of a batch can both satisfy the tree.
 */
TEST(batches_of_gpu_faults_are_predicted_and_read_without_causes)
{
    int64_t bytes[2] = {0};
    int64_t misread[2] = {0};
    for (uint64_t seed = 1; seed <= 400; seed++) {
        struct driver *driver = memory_zeroed(1, sizeof *driver);
        size_t big = seed / 2 % 2;
        driver->seed = seed;
        driver->causes = seed % 2;
        driver->time_step = driver->causes || seed % 3 ? 1 : 100 * MICROSECOND;
        driver->now = 20 * SECOND;
        driver->page_size = big ? 64 * KIB : 4 * KIB;
        driver->pages = pick(driver, 1, (int)(6 * MIB / driver->page_size));
        bring(driver, HOST, 0, driver->pages, CAUSE_FAULT);
        for (int step = 0; step < 150; step++) {
            gpu_touch(driver);
            if (step % 5 == 0)
                cpu_touch(driver, pick(driver, 0, driver->pages - 1));
        }
        struct run *run = run_of(driver);
        struct ledger ledger = test_ledger(run);
        const int64_t *truth = driver->truth.to_gpu.by_cause;
        if (driver->causes) {
            assert_int_equal(ledger.batches, driver->truth.batches);
            assert_int_equal(ledger.batches_as_predicted, ledger.batches);
        } else {
            bytes[big] += ledger.to_gpu.bytes;
            misread[big] += llabs(ledger.to_gpu.by_cause[CAUSE_FAULT] - truth[CAUSE_FAULT]);
            assert_int_equal(ledger.to_gpu.by_cause[CAUSE_UNKNOWN], 0);
        }
        run_free(run);
        free(driver);
    }
    assert_true(bytes[0] > 100 * MIB && bytes[1] > 100 * MIB);
    assert_int_equal(misread[0], 0);
    assert_true(misread[1] * 50 < bytes[1]);
}

TEST(the_quicker_matching_finds_the_same_partners)
{
    for (uint64_t seed = 1; seed <= 200; seed++) {
        int64_t skew = ((int64_t)(seed % 21) - 10) * 450 * MICROSECOND;
        struct driver *driver = random_program(seed, skew, seed % 4 ? 1 : 10 * MICROSECOND);
        struct run *run = run_of(driver);
        struct fault_matches full = match_faults(run, driver->page_size, true);
        struct fault_matches quick = match_faults(run, driver->page_size, false);
        assert_int_equal(!full.partners, !quick.partners);
        if (full.partners)
            assert_memory_equal(full.partners, quick.partners, run->event_count * sizeof *full.partners);
        free(full.partners);
        free(quick.partners);
        run_free(run);
        free(driver);
    }
}

TEST(a_sweep_takes_the_faults_of_the_plain_driver)
{
    uint64_t seed = 7;
    for (int round = 0; round < 100; round++) {
        struct driver *driver = memory_zeroed(1, sizeof *driver);
        driver->time_step = 1;
        driver->page_size = round % 2 ? 4 * KIB : 64 * KIB;
        driver->pages = (int)random_between(&seed, 1, 6 * MIB / driver->page_size);
        bring(driver, GPU, 0, driver->pages, CAUSE_FAULT);
        for (int page = 0; page < driver->pages; page++)
            cpu_touch(driver, page);
        struct sweep_counts sweep = tree_sweep(driver->pages * driver->page_size, driver->page_size);
        assert_int_equal(sweep.faults, driver->truth.faults_moving_data);
        assert_int_equal(sweep.records, driver->count - (size_t)sweep.faults);
        free(driver);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_causes_every_fault_is_told_apart_whatever_the_skew),
        cmocka_unit_test(without_causes_the_sums_hold_also_with_rounded_times),
        cmocka_unit_test(batches_of_gpu_faults_are_predicted_and_read_without_causes),
        cmocka_unit_test(the_quicker_matching_finds_the_same_partners),
        cmocka_unit_test(a_sweep_takes_the_faults_of_the_plain_driver),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
