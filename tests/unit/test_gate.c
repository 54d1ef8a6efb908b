#include "analyze/analysis.h"
#include "analyze/gate.h"
#include "parse/read.h"
#include "report/baseline.h"
#include "report/gate.h"
#include "tests/support/analysed.h"
#include "tests/support/testing.h"

#include <stdlib.h>
#include <string.h>

TEST(budgets_are_read_as_typed_and_their_edges_are_exact)
{
    static const struct {
        const char *key, *text;
        int64_t baseline, limit; /* -1 if the text is refused */
    } CASES[] = {
        {"um_htod_bytes", "+15%", 100, 115},
        {"um_htod_bytes", "+0%", 100 * TIB + 1, 100 * TIB + 1},
        {"um_htod_bytes", "-10%", 100, 90},
        {"um_htod_bytes", "1.5x", 100, 150},
        {"um_htod_bytes", "+1KB", 100, 1124},
        {"um_htod_bytes", "64 MiB", UNKNOWN, 64 * MIB},
        {"um_htod_bytes", "+5%", UNKNOWN, UNKNOWN},
        {"repeat_bytes", "0", 100, 0},
        {"cpu_faults", "+10", 100, 110},
        {"kernel_ns", "2ms", 1, 2000000},
        {"slowdown", "1.2", 1000, 1200},
        {"slowdown", "+20%", 1000, 1200},
        {"slowdown", "2ms", 1, -1},
        {"um_htod_bytes", "5%", 1, -1},
        {"um_htod_bytes", "-200%", 1, -1},
        {"um_htod_bytes", "", 1, -1},
        {"um_htod_bytes", "+nan%", 1, -1},
        {"cpu_faults", "1KB", 1, -1},
        {"cpu_faults", "-1", 1, -1},
        {"cpu_faults", "99999999999999999999", 1, -1},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct budget budget;
        bool read = budget_parse(&budget, budget_find(CASES[i].key), CASES[i].text, &(struct error){0});
        if ((read ? budget_limit(&budget, CASES[i].baseline) : -1) != CASES[i].limit)
            fail_msg("%s=%s", CASES[i].key, CASES[i].text);
    }
}

/* One kernel that brings in `blocks`, of which `evicted` are pushed out and fetched again. */
static struct run *paging_run(uint64_t base, int blocks, int evicted)
{
    struct run *run = test_run();
    run->details |= DETAIL_CAUSES;
    run->pid = (int64_t)(base >> 30);
    unsigned gpu = run_add_device(run, "Tesla T4", 8, 0);
    struct event kernel = {.kind = EVENT_KERNEL,
                           .name = names_intern_string(&run->names, "void sweep<1>(int*)"),
                           .duration = MILLISECOND,
                           .device = gpu};
    test_add(run, &kernel, 1);
    for (int i = 0; i < blocks + 2 * evicted; i++) {
        bool evicts = i >= blocks && i < blocks + evicted;
        struct event move = {.kind = evicts ? EVENT_UM_DTOH : EVENT_UM_HTOD,
                             .cause = evicts ? CAUSE_EVICTION : CAUSE_FAULT,
                             .start = 1000 * (i + 1),
                             .duration = 500,
                             .address = base + (uint64_t)(i < blocks ? i : (i - blocks) % evicted) * 4096,
                             .bytes = 4096,
                             .device = gpu};
        test_add(run, &move, 1);
    }
    return run;
}

struct trial {
    struct run *runs[2];
    struct comparison pair;
    struct gate gate;
};

/* Under the defaults and, unless `key` is NULL, one more budget. Takes over the runs. */
static enum gate_verdict hold(struct trial *trial, struct run *baseline, struct run *candidate,
                              const char *key, const char *limit)
{
    *trial = (struct trial){.runs = {baseline, candidate}};
    struct budgets budgets = budgets_default();
    if (key)
        assert_true(
            budget_parse(&budgets.items[budget_find(key)], budget_find(key), limit, &(struct error){0}));
    trial->pair = compared(trial->runs, 1, trial->runs + 1, 1);
    trial->gate = gate_apply(&trial->pair, &budgets);
    return trial->gate.verdict;
}

static void end(struct trial *trial)
{
    gate_free(&trial->gate);
    comparison_free(&trial->pair);
    run_free(trial->runs[0]);
    run_free(trial->runs[1]);
}

static void expect(struct run *baseline, struct run *candidate, const char *key, const char *limit,
                   enum gate_verdict verdict, const char *first_doubt)
{
    struct trial trial;
    assert_int_equal(hold(&trial, baseline, candidate, key, limit), verdict);
    struct worded_doubts doubts = doubts_word(&trial.gate);
    assert_string_equal(doubts.count ? doubts.items[0].id : "", first_doubt);
    doubts_free(&doubts);
    end(&trial);
}

#define HERE UINT64_C(0x7f0000000000)
#define THERE UINT64_C(0x7e1234000000)

TEST(the_defaults_allow_five_per_cent_more_bytes)
{
    expect(paging_run(HERE, 100, 0), paging_run(THERE, 105, 0), NULL, NULL, GATE_PASS, "");
    expect(paging_run(HERE, 100, 0), paging_run(THERE, 106, 0), NULL, NULL, GATE_REGRESSION, "");
    expect(paging_run(HERE, 100, 0), paging_run(THERE, 106, 0), "um_htod_bytes", "off", GATE_PASS, "");
    expect(paging_run(HERE, 100, 3), paging_run(THERE, 100, 3), "eviction_bytes", "0", GATE_REGRESSION, "");
}

TEST(new_evictions_are_named_by_cause_class_and_kernel_at_other_addresses)
{
    struct trial trial;
    assert_int_equal(hold(&trial, paging_run(HERE, 100, 0), paging_run(THERE, 99, 3), NULL, NULL),
                     GATE_REGRESSION);
    static const char *const NAMES[CHANGE_TOPIC_COUNT] = {"eviction", "eviction_bytes", "sweep", "A"};
    for (int topic = 0; topic < CHANGE_TOPIC_COUNT; topic++) {
        const struct change *first = trial.gate.changes[topic].items;
        assert_string_equal(first->name, NAMES[topic]);
        assert_int_equal(first->candidate - first->baseline, 3 * 4096);
    }
    end(&trial);
}

TEST(missing_data_never_passes)
{
    struct run *run = paging_run(THERE, 10, 0);
    run->recorded &= ~KIND(EVENT_CPU_FAULT);
    expect(paging_run(HERE, 10, 0), run, NULL, NULL, GATE_INCONCLUSIVE, "not_recorded");

    run = paging_run(THERE, 10, 0);
    run->details &= ~(unsigned)DETAIL_CAUSES;
    expect(paging_run(HERE, 10, 0), run, "repeat_bytes", "+5%", GATE_INCONCLUSIVE, "not_recorded");

    expect(paging_run(HERE, 10, 0), paging_run(THERE, 0, 0), NULL, NULL, GATE_INCONCLUSIVE, "um_not_traced");

    /* Both sides allocate managed memory, and neither traced it. */
    struct run *silent[] = {paging_run(HERE, 0, 0), paging_run(THERE, 0, 0)};
    for (int i = 0; i < 2; i++)
        test_add(silent[i],
                 &(struct event){.kind = EVENT_API,
                                 .name = names_intern_string(&silent[i]->names, "cudaMallocManaged")},
                 1);
    expect(silent[0], silent[1], NULL, NULL, GATE_INCONCLUSIVE, "um_not_traced");

    run = test_run();
    test_add(run, &(struct event){.kind = EVENT_UM_HTOD, .bytes = 4096, .address = THERE}, 1);
    expect(paging_run(HERE, 10, 0), run, NULL, NULL, GATE_INCONCLUSIVE, "no_kernels");
}

TEST(a_regression_stands_beside_a_missing_measure_but_not_beside_lost_records)
{
    struct run *run = paging_run(THERE, 20, 0);
    run->recorded &= ~KIND(EVENT_CPU_FAULT);
    expect(paging_run(HERE, 10, 0), run, NULL, NULL, GATE_REGRESSION, "not_recorded");

    run = paging_run(HERE, 10, 0);
    notes_add(&run->notes, &NOTE_DROPPED_RECORDS, 5, 0, "dropped");
    expect(run, paging_run(THERE, 20, 0), NULL, NULL, GATE_INCONCLUSIVE, "incomplete");

    run = paging_run(THERE, 10, 0);
    run->devices[0].name[6] = 'P';
    expect(paging_run(HERE, 10, 0), run, NULL, NULL, GATE_INCONCLUSIVE, "different_gpus");
}

static struct text saved_text(struct run *run)
{
    struct text text = {0};
    baseline_render(&text, all_analysed(&run, 1), NULL, 1);
    return text;
}

static bool read_text(const struct text *text, struct sink *sink, struct error *error)
{
    return read_profile_memory(text->data, text->length, &(struct read_options){0}, sink, error);
}

TEST(a_saved_run_reads_back_with_the_same_figures)
{
    uint64_t seed = 6;
    for (int round = 0; round < 50; round++) {
        struct run *run = paging_run(HERE, 20, round % 4);
        run_add_device(run, "Tesla T4", 8, 1);
        for (int i = 0; i < 40; i++) {
            struct event event = {.kind = (unsigned)random_between(&seed, 0, EVENT_API),
                                  .start = random_between(&seed, 0, 9 * MILLISECOND),
                                  .duration = random_between(&seed, 0, MILLISECOND / 4),
                                  .address = HERE + 4096 * (random_next(&seed) % 64),
                                  .bytes = round % 5 || i ? 4096 : UNKNOWN,
                                  .device = (unsigned)random_between(&seed, 0, 2)};
            test_add(run, &event, 1);
        }
        struct text text = saved_text(run);
        struct sink sink = {0};
        struct error error = {0};
        if (!read_text(&text, &sink, &error))
            fail_msg("%s", error.message);
        struct run *saved = sink.runs[0];
        const struct analysis *before = analysed(run);
        const struct analysis *after = analysed(saved);
        for (size_t measure = 0; measure < MEASURE_COUNT; measure++)
            assert_int_equal(measure_read(after, measure), measure_read(before, measure));
        assert_memory_equal(&after->digest->timing, &before->digest->timing, sizeof(struct timing));
        assert_memory_equal(after->digest->gpu_ns, before->digest->gpu_ns, 2 * sizeof(int64_t));
        struct text again = saved_text(saved);
        assert_string_equal(again.data, text.data);
        text_free(&again);
        text_free(&text);
        sink_free(&sink);
        run_free(run);
    }
}

TEST(a_baseline_stays_small_however_many_kernels_there_are)
{
    enum {
        KERNELS = 20000
    };
    struct run *run = test_run();
    struct event *events = memory_zeroed(KERNELS, sizeof *events);
    for (int i = 0; i < KERNELS; i++) {
        char *name = string_format("kernel%d", i);
        events[i] =
            (struct event){.name = names_intern_string(&run->names, name), .start = i, .duration = i + 1};
        free(name);
    }
    test_add(run, events, KERNELS);
    free(events);
    struct text text = saved_text(run);
    assert_in_range(text.length, 1000, 150 * KIB);
    struct sink sink = {0};
    assert_true(read_text(&text, &sink, &(struct error){0}));
    assert_int_equal(run_tally(sink.runs[0], KIND(EVENT_KERNEL)).count, KERNELS);
    struct trial trial;
    assert_int_equal(hold(&trial, sink.runs[0], run, "kernel_ns", "+0%"), GATE_PASS);
    for (size_t i = 0; i < trial.pair.warning_count; i++)
        assert_int_not_equal(trial.pair.warnings[i].kind, WARNING_DIFFERENT_KERNELS);
    for (size_t i = 0; i < trial.pair.kernel_count; i++)
        assert_int_equal(trial.pair.kernels[i].candidate_ns, trial.pair.kernels[i].baseline_ns);
    sink.runs[0] = NULL;
    end(&trial);
    sink_free(&sink);
    text_free(&text);
}

TEST(a_damaged_baseline_is_refused_or_usable)
{
    struct run *run = paging_run(HERE, 5, 2);
    struct text text = saved_text(run);
    run_free(run);
    uint64_t seed = 7;
    int refused = 0;
    for (int round = 0; round < 3000; round++) {
        static const char DAMAGE[] = "0919-x\"";
        char *at = text.data + random_between(&seed, 40, (int64_t)text.length - 1);
        char was = *at;
        *at = DAMAGE[random_next(&seed) % (sizeof DAMAGE - 1)];
        struct sink sink = {0};
        struct error error = {0};
        if (read_text(&text, &sink, &error)) {
            struct trial trial;
            hold(&trial, sink.runs[0], paging_run(THERE, 5, 2), "slowdown", "2");
            sink.runs[0] = NULL;
            end(&trial);
        } else {
            refused += strstr(error.message, "baseline") != NULL;
        }
        sink_free(&sink);
        *at = was;
    }
    assert_in_range(refused, 1500, 2999);
    text_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(budgets_are_read_as_typed_and_their_edges_are_exact),
        cmocka_unit_test(the_defaults_allow_five_per_cent_more_bytes),
        cmocka_unit_test(new_evictions_are_named_by_cause_class_and_kernel_at_other_addresses),
        cmocka_unit_test(missing_data_never_passes),
        cmocka_unit_test(a_regression_stands_beside_a_missing_measure_but_not_beside_lost_records),
        cmocka_unit_test(a_saved_run_reads_back_with_the_same_figures),
        cmocka_unit_test(a_baseline_stays_small_however_many_kernels_there_are),
        cmocka_unit_test(a_damaged_baseline_is_refused_or_usable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
