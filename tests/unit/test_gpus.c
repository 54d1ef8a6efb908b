#include "analyze/bandwidth.h"
#include "report/platform.h"
#include "tests/support/testing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static struct run *run_on(const char *name)
{
    struct run *run = test_run();
    run_add_device(run, name, strlen(name), 0);
    return run;
}

TEST(names_and_capabilities_give_the_architecture_and_the_fastest_link)
{
    static const struct {
        const char *name;
        int capability;
        enum architecture architecture;
        enum ability paging;
        const char *link;
    } CASES[] = {
        {"Tesla K40m", 0, ARCHITECTURE_KEPLER, ABILITY_NO, "PCIe 3.0"},
        {"Tesla K20Xm", 35, ARCHITECTURE_KEPLER, ABILITY_NO, "PCIe 2.0"},
        {"GeForce 920M", 0, ARCHITECTURE_KEPLER, ABILITY_NO, "PCIe 3.0"},
        {"GeForce 920MX", 0, ARCHITECTURE_MAXWELL, ABILITY_NO, "PCIe 3.0"},
        {"Quadro K420", 0, ARCHITECTURE_KEPLER, ABILITY_NO, "PCIe 3.0"},
        {"Quadro K2200", 0, ARCHITECTURE_MAXWELL, ABILITY_NO, "PCIe 3.0"},
        {"GeForce GTX TITAN X", 0, ARCHITECTURE_MAXWELL, ABILITY_NO, "PCIe 3.0"},
        {"TITAN X (Pascal)", 0, ARCHITECTURE_PASCAL, ABILITY_YES, "PCIe 3.0"},
        {"GeForce GTX 108", 0, ARCHITECTURE_PASCAL, ABILITY_YES, "PCIe 3.0"},
        {"Tesla P100-SXM2", 0, ARCHITECTURE_PASCAL, ABILITY_YES, "NVLink 1"},
        {"Tesla V100-PCIE", 70, ARCHITECTURE_VOLTA, ABILITY_YES, "PCIe 3.0"},
        {"Tesla V100-SXM2", 0, ARCHITECTURE_VOLTA, ABILITY_YES, "NVLink 2"},
        {"Quadro RTX 6000", 0, ARCHITECTURE_TURING, ABILITY_YES, "PCIe 3.0"},
        {"NVIDIA RTX A4000", 0, ARCHITECTURE_AMPERE, ABILITY_YES, "PCIe 4.0"},
        {"NVIDIA RTX 6000 Ada Generation", 0, ARCHITECTURE_ADA, ABILITY_YES, "PCIe 4.0"},
        {"NVIDIA H100 NVL", 90, ARCHITECTURE_HOPPER, ABILITY_YES, "PCIe 5.0"},
        {"NVIDIA GH200 480GB", 90, ARCHITECTURE_HOPPER, ABILITY_YES, "NVLink-C2C"},
        {"NVIDIA H20-3e", 90, ARCHITECTURE_HOPPER, ABILITY_YES, "PCIe 5.0"},
        {"", 90, ARCHITECTURE_HOPPER, ABILITY_YES, "NVLink-C2C"},
        {"NVIDIA B300 SXM6 AC", 103, ARCHITECTURE_BLACKWELL, ABILITY_YES, "PCIe 6.0"},
        {"", 121, ARCHITECTURE_BLACKWELL, ABILITY_UNKNOWN, NULL},
        {"Xavier", 72, ARCHITECTURE_VOLTA, ABILITY_NO, NULL},
        {"NVIDIA GeForce ", 86, ARCHITECTURE_AMPERE, ABILITY_YES, "PCIe 4.0"},
        /* Cut, or sold with more than one architecture, or newer than this table. */
        {"NVIDIA GeForce ", 0, ARCHITECTURE_UNKNOWN, ABILITY_UNKNOWN, NULL},
        {"GeForce GTX TIT", 0, ARCHITECTURE_UNKNOWN, ABILITY_UNKNOWN, NULL},
        {"GeForce GT 730", 0, ARCHITECTURE_UNKNOWN, ABILITY_NO, NULL},
        {"NVIDIA Z9000", 150, ARCHITECTURE_UNKNOWN, ABILITY_UNKNOWN, NULL},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct run *run = run_on(CASES[i].name);
        run->devices[0].compute_capability = CASES[i].capability;
        struct gpu gpu = gpu_of_run(run);
        if (gpu.architecture != CASES[i].architecture || gpu.demand_paging != CASES[i].paging ||
            strcmp(gpu.link ? gpu.link : "", CASES[i].link ? CASES[i].link : "") != 0 ||
            !gpu.link != !!isnan(gpu.link_rate))
            fail_msg("'%s' is taken for %d over %s", CASES[i].name, gpu.architecture,
                     gpu.link ? gpu.link : "?");
        run_free(run);
    }
}

TEST(a_model_with_its_own_pcie_generation_is_judged_by_it)
{
    struct run *run = run_on("Tesla K20c");
    assert_true(gpu_of_run(run).pcie_rate == 8);
    run_free(run);
}

TEST(gpus_differ_only_where_both_are_named_and_used)
{
    static const struct {
        const char *a, *b;
        bool differ;
    } CASES[] = {
        {"Tesla V100-SXM2", "Tesla V100-SXM2-16GB", false},
        {"NVIDIA GeForce", "NVIDIA GeForce RTX 3080", false},
        {"GeForce RTX 2080", "NVIDIA GeForce RTX 2080", false},
        {"", "Tesla T4", false},
        {"Tesla V100-SXM2", "Tesla V100-PCIE-16GB", true},
        {"NVIDIA A10", "NVIDIA A100", true},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct run *a = run_on(CASES[i].a);
        struct run *b = run_on(CASES[i].b);
        run_add_device(b, "Display card", 12, 1);
        test_add(b, &(struct event){.kind = EVENT_KERNEL, .duration = 1, .device = 1}, 1);
        assert_int_equal(gpus_differ(a, b), CASES[i].differ);
        assert_int_equal(gpus_differ(b, a), CASES[i].differ);
        run_free(a);
        run_free(b);
    }
}

TEST(bandwidth_hints_need_a_known_link_and_large_copies)
{
    static const struct {
        const char *gpu;
        int64_t bytes;
        double rate;
        enum event_kind kind;
        enum memory_kind memory;
        enum bandwidth_hint hint;
    } CASES[] = {
        {"Tesla K40m", 64 * MIB, 3.2, EVENT_COPY_HTOD, MEMORY_UNKNOWN, BANDWIDTH_LIKE_PAGEABLE},
        {"Tesla K40m", 64 * MIB, 9, EVENT_COPY_HTOD, MEMORY_UNKNOWN, BANDWIDTH_NO_HINT},
        {"Tesla K40m", 64 * MIB, 12.3, EVENT_COPY_HTOD, MEMORY_UNKNOWN, BANDWIDTH_LIKE_PINNED},
        {"Tesla K40m", 64 * MIB, 3.2, EVENT_COPY_HTOD, MEMORY_PINNED, BANDWIDTH_NO_HINT},
        {"Tesla K40m", 4 * KIB, 1, EVENT_COPY_HTOD, MEMORY_UNKNOWN, BANDWIDTH_NO_HINT},
        {"Tesla K40m", 64 * MIB, 3.2, EVENT_UM_HTOD, MEMORY_UNKNOWN, BANDWIDTH_NO_HINT},
        {"Tesla K40m", 64 * MIB, 32.5, EVENT_UM_HTOD, MEMORY_UNKNOWN, BANDWIDTH_EXCEEDS_LINK},
        {"Tesla K40m", 64 * MIB, 200, EVENT_COPY_DTOD, MEMORY_DEVICE, BANDWIDTH_NO_HINT},
        {"Tesla K40m", 64 * MIB, 200, EVENT_COPY_HTOD, MEMORY_MANAGED, BANDWIDTH_NO_HINT},
        {"Tesla V100-SXM2", 64 * MIB, 70, EVENT_UM_HTOD, MEMORY_UNKNOWN, BANDWIDTH_NO_HINT},
        {"Unheard of", 64 * MIB, 900, EVENT_COPY_HTOD, MEMORY_UNKNOWN, BANDWIDTH_NO_HINT},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct run *run = run_on(CASES[i].gpu);
        test_add(run,
                 &(struct event){.kind = CASES[i].kind,
                                 .bytes = CASES[i].bytes,
                                 .duration = (int64_t)((double)CASES[i].bytes / CASES[i].rate),
                                 .source_memory = CASES[i].memory},
                 1);
        struct bandwidth bandwidth = bandwidth_of(run, CASES[i].kind);
        if (bandwidth.hint != CASES[i].hint)
            fail_msg("case %zu has hint %d", i, bandwidth.hint);
        char *sentence = bandwidth_sentence(&bandwidth);
        assert_int_equal(sentence != NULL, bandwidth.hint != BANDWIDTH_NO_HINT);
        free(sentence);
        run_free(run);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_and_capabilities_give_the_architecture_and_the_fastest_link),
        cmocka_unit_test(gpus_differ_only_where_both_are_named_and_used),
        cmocka_unit_test(bandwidth_hints_need_a_known_link_and_large_copies),
        cmocka_unit_test(a_model_with_its_own_pcie_generation_is_judged_by_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
