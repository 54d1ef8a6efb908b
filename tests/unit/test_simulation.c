#include "analyze/simulation/simulation.h"
#include "report/simulation.h"
#include "tests/support/analysed.h"
#include "tests/support/testing.h"
#include "trace/text.h"

#include <inttypes.h>
#include <stdlib.h>

static const struct model CUDA6 = {MODEL_CUDA6, RULE_PAGE, 4 * KIB};
static const struct model ON_DEMAND = {MODEL_ON_DEMAND, RULE_TREE, 4 * KIB};

static struct simulated_cost total_of(const char *text, const struct model *model)
{
    struct script script = {0};
    struct simulation simulation;
    struct error error = {0};
    assert_true(script_parse(&script, text, &error));
    assert_true(simulate(&simulation, &script, model, false, &error));
    struct simulated_cost total = simulation.total;
    simulation_free(&simulation);
    script_free(&script);
    return total;
}

TEST(presets_give_the_published_bytes_and_remark_on_other_faults)
{
    static const int64_t FAULTS[PRESET_COUNT] = {4, 8, 8, 5, 0, 32768};
    struct text names = {0};
    for (size_t i = 0; i < PRESET_COUNT; i++) {
        const struct preset *preset = &PRESETS[i];
        struct simulated_cost total = total_of(preset->script, &CUDA6);
        assert_int_equal(total.htod_bytes, preset->htod_bytes);
        assert_int_equal(total.dtoh_bytes, preset->dtoh_bytes);
        assert_int_equal(total.cpu_faults, FAULTS[i]);
        assert_int_equal(preset->remark != NULL,
                         known(preset->cpu_faults) && preset->cpu_faults != FAULTS[i]);
        text_join(&names, "|", preset->name);
    }
    assert_string_equal(names.data, PRESET_NAMES);
    text_free(&names);
}

TEST(valid_pages_are_not_sent_back)
{
    struct simulated_cost total =
        total_of("array x 16KB; cpu read x write x[4KB:4097]; gpu; cpu read x[:1]", &CUDA6);
    assert_int_equal(total.htod_bytes, 4 * KIB);
    assert_int_equal(total.dtoh_bytes, 20 * KIB);
}

TEST(on_demand_a_sweep_takes_six_faults_a_block_at_any_size)
{
    struct simulated_cost total =
        total_of("array x 1TB; array unused 1GB; cpu write x unused; gpu read x; cpu read x", &ON_DEMAND);
    assert_int_equal(total.cpu_faults, 6 * (2 * TIB + GIB) / (2 * MIB));
    assert_int_equal(total.htod_bytes, TIB);
    assert_int_equal(total.dtoh_bytes, TIB);
}

TEST(repeats_nest)
{
    const char *text = "array x 4KB\nrepeat 3\n repeat 5 # inner\n  cpu write x; gpu\n end\nend\r\n";
    assert_int_equal(total_of(text, &CUDA6).cpu_faults, 15);
}

TEST(errors_name_their_line)
{
    static const char *const BAD[] = {
        "array 1x 4KB",    "array x 4KB",
        "array y 0",       "array y 2TB",
        "array read 1",    "cpu",
        "cpu x",           "cpu read",
        "cpu read y",      "gpu read x[1]",
        "gpu read x[2:1]", "gpu read x[0:5KB]",
        "gpu read x[:]y",  "repeat 0; end",
        "repeat 2; gpu",   "end",
        "kernel read x",   "repeat 2; array y 1",
    };
    for (size_t i = 0; i < COUNT_OF(BAD); i++) {
        char *text = string_format("array x 4KB\n\n%s\ngpu", BAD[i]);
        struct script script = {0};
        struct error error = {0};
        assert_false(script_parse(&script, text, &error));
        assert_int_equal(error.line, 3);
        script_free(&script);
        free(text);
    }
}

enum {
    PAGE_LIMIT = 3 * 512
};

/* One array under the page rule, with one state for each page. */
struct reference {
    struct model model;
    enum page_state states[PAGE_LIMIT];
    struct simulated_cost total;
};

static void reference_touch(struct reference *reference, bool by_gpu, bool writes, int64_t page)
{
    enum page_state *state = &reference->states[page];
    bool cuda6 = reference->model.kind == MODEL_CUDA6;
    if (by_gpu) {
        reference->total.htod_bytes += *state == STATE_DIRTY ? reference->model.page_size : 0;
        *state = STATE_INVALID;
        return;
    }
    bool on_gpu = *state == STATE_INVALID || (cuda6 && *state == STATE_UNTOUCHED);
    reference->total.cpu_faults += on_gpu || *state == STATE_UNTOUCHED;
    reference->total.dtoh_bytes += on_gpu ? reference->model.page_size : 0;
    *state = cuda6 && !writes && *state != STATE_DIRTY ? STATE_VALID : STATE_DIRTY;
}

static char *random_script(uint64_t *seed, struct reference *reference)
{
    int64_t page_size = reference->model.page_size;
    int64_t bytes = random_between(seed, 1, 6 * MIB);
    struct text text = {0};
    text_addf(&text, "array x %" PRId64 "\n", bytes);
    for (int64_t steps = random_between(seed, 1, 12); steps > 0; steps--) {
        bool by_gpu = random_between(seed, 0, 1);
        bool writes = random_between(seed, 0, 1);
        int64_t start = random_between(seed, 0, bytes - 1);
        int64_t end = random_between(seed, start + 1, bytes);
        text_addf(&text, "%s %s x[%" PRId64 ":%" PRId64 "]\n", by_gpu ? "gpu" : "cpu",
                  writes ? "write" : "read", start, end);
        bool launch = by_gpu && reference->model.kind == MODEL_CUDA6;
        for (int64_t page = launch ? 0 : start / page_size; page * page_size < (launch ? bytes : end); page++)
            reference_touch(reference, by_gpu, writes, page);
    }
    return text_take(&text);
}

static void assert_trace_agrees(const struct simulation *simulation)
{
    struct ledger ledger = test_ledger(simulation->trace);
    assert_non_null(simulation->trace->synthetic);
    assert_true(ledger.verdict == VERDICT_EXACT ||
                (ledger.verdict == VERDICT_EXPLAINED && simulation->model.kind != MODEL_CUDA6));
    assert_int_equal(ledger.cpu_faults, simulation->total.cpu_faults);
    assert_int_equal(ledger.faults_moving_data, simulation->faults_moving_data);
    assert_int_equal(ledger.to_cpu.bytes, simulation->total.dtoh_bytes);
    assert_int_equal(ledger.to_gpu.bytes, simulation->total.htod_bytes);
    assert_int_equal(ledger.gpu.faults, simulation->total.gpu_faults);
}

TEST(random_scripts_agree_with_a_plain_reference_and_with_their_own_ledger)
{
    uint64_t seed = 5;
    for (int round = 0; round < 300; round++) {
        struct reference reference = {.model = {round % 3 ? MODEL_ON_DEMAND : MODEL_CUDA6,
                                                round % 3 == 2 ? RULE_TREE : RULE_PAGE,
                                                round % 2 ? 4 * KIB : 64 * KIB}};
        char *text = random_script(&seed, &reference);
        struct script script = {0};
        struct simulation simulation;
        struct error error = {0};
        assert_true(script_parse(&script, text, &error));
        assert_true(simulate(&simulation, &script, &reference.model, true, &error));
        if (reference.model.rule == RULE_PAGE) {
            assert_int_equal(simulation.total.cpu_faults, reference.total.cpu_faults);
            assert_int_equal(simulation.total.htod_bytes, reference.total.htod_bytes);
            assert_int_equal(simulation.total.dtoh_bytes, reference.total.dtoh_bytes);
        }
        assert_trace_agrees(&simulation);
        simulation_free(&simulation);
        script_free(&script);
        free(text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(presets_give_the_published_bytes_and_remark_on_other_faults),
        cmocka_unit_test(valid_pages_are_not_sent_back),
        cmocka_unit_test(on_demand_a_sweep_takes_six_faults_a_block_at_any_size),
        cmocka_unit_test(repeats_nest),
        cmocka_unit_test(errors_name_their_line),
        cmocka_unit_test(random_scripts_agree_with_a_plain_reference_and_with_their_own_ledger),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
