#include "load/naming.h"
#include "tests/support/testing.h"
#include "trace/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

TEST(sizes_are_read_as_typed)
{
    static const struct {
        const char *text;
        int64_t bytes;
    } GOOD[] = {{"4096", 4096},       {"4KB", 4096},
                {"4 KiB", 4096},      {"64m", 64 * MIB},
                {"1.5g", 1536 * MIB}, {"256x256x256x4", 64 * MIB},
                {"2 × 1M", 2 * MIB},  {"0", 0}};
    static const char *const BAD[] = {"",   "-4",  "4 kilo", "1.2.3",    "0x1000",
                                      "4x", "inf", "1e9",    "9999999t", "4,096"};
    int64_t bytes;
    for (size_t i = 0; i < COUNT_OF(GOOD); i++) {
        assert_true(parse_size(GOOD[i].text, &bytes));
        assert_int_equal(bytes, GOOD[i].bytes);
    }
    for (size_t i = 0; i < COUNT_OF(BAD); i++)
        assert_false(parse_size(BAD[i], &bytes));
}

TEST(times_need_a_unit)
{
    int64_t ns;
    assert_true(parse_time("2.5ms", &ns));
    assert_int_equal(ns, 2500000);
    assert_true(parse_time("0", &ns));
    assert_int_equal(ns, 0);
    assert_false(parse_time("100", &ns));
    assert_false(parse_time("99999999999999s", &ns));
}

TEST(rounding_never_looks_exact)
{
    assert_string_equal(format_bytes(128 * MIB).text, "128 MiB");
    assert_string_equal(format_bytes(128 * MIB + 1).text, "128.0 MiB");
    assert_string_equal(format_bytes(8372224).text, "7.98 MiB");
    assert_string_equal(format_time(999600).text, "1.00 ms");
    assert_string_equal(format_time_change(-840000).text, "-840 µs");
    assert_string_equal(format_percent(0.9996).text, ">99%");
    assert_string_equal(format_percent(0.0001).text, "<0.1%");
    assert_string_equal(format_ratio(1.0684).text, "1.068×");
    assert_string_equal(format_ratio(0.5432).text, "0.543×");
    assert_string_equal(format_count(-123456).text, "-123,456");
}

TEST(unknown_is_not_zero)
{
    const struct formatted ALL[] = {
        format_count(UNKNOWN),         format_bytes(UNKNOWN), format_time(UNKNOWN),
        format_time_change(UNKNOWN),   format_ratio(NAN),     format_percent(NAN),
        format_rate(known_ratio(1, 0))};
    for (size_t i = 0; i < COUNT_OF(ALL); i++)
        assert_string_equal(ALL[i].text, NOT_RECORDED);
}

TEST(a_printed_size_reads_back_within_its_precision)
{
    uint64_t seed = 1;
    for (int i = 0; i < 10000; i++) {
        int64_t bytes = random_between(&seed, 1, INT64_C(1) << random_between(&seed, 1, 50));
        int64_t again;
        assert_true(parse_size(format_bytes(bytes).text, &again));
        assert_true(llabs(again - bytes) <= bytes / 190);
    }
}

static void assert_cleans_to(const char *raw, size_t limit, const char *expected)
{
    char *clean = text_clean(raw, limit);
    assert_string_equal(clean, expected);
    free(clean);
}

TEST(cleaning_removes_what_a_terminal_or_xml_would_obey)
{
    assert_cleans_to("a\nb\033[2J", 0, "a b\uFFFD[2J");
    assert_cleans_to("\xC2\x9B|\xC0\xAF|\xED\xA0\x80|\xE2\x82", 0,
                     "\uFFFD|\uFFFD\uFFFD|\uFFFD\uFFFD\uFFFD|\uFFFD\uFFFD");
    assert_cleans_to("µµµµ", 4, "µµµµ");
    assert_cleans_to("µµµµµ", 4, "µµµ…");
}

TEST(cleaning_twice_changes_nothing)
{
    uint64_t seed = 2;
    for (int i = 0; i < 5000; i++) {
        char raw[24] = {0};
        for (size_t j = 0; j + 1 < sizeof raw; j++)
            raw[j] = (char)random_between(&seed, 1, 255);
        char *clean = text_clean(raw, 16);
        assert_in_range(text_characters(clean), 1, 16);
        assert_cleans_to(clean, 16, clean);
        free(clean);
    }
}

TEST(file_names_give_labels)
{
    static const struct {
        const char *file, *name, *variant;
        int repeat, rank;
    } CASES[] = {
        {"gemm-tiled_managed.3.rank12.csv.gz", "gemm-tiled", "managed", 3, 12},
        {"explicit.nvvp", "", "explicit", -1, -1},
        {"3DCONV-nor-uvm_cuda_gpu_trace.csv", "3DCONV-nor", "uvm", -1, -1},
        {"hotspot8192-managed-summary.log", "hotspot8192", "managed", -1, -1},
        {"rank7.sqlite", "", "", -1, 7},
        {"42.csv", "", "42", -1, -1},
        {"trace.csv", "", "trace", -1, -1},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct run *run = run_new("test");
        char *stem = naming_stem(CASES[i].file);
        naming_apply(&run->label, stem);
        assert_string_equal(run->label.name ? run->label.name : "", CASES[i].name);
        assert_string_equal(run->label.variant ? run->label.variant : "", CASES[i].variant);
        assert_int_equal(run->label.repeat, CASES[i].repeat);
        assert_int_equal(run->label.rank, CASES[i].rank);
        free(stem);
        run_free(run);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_are_read_as_typed),
        cmocka_unit_test(times_need_a_unit),
        cmocka_unit_test(rounding_never_looks_exact),
        cmocka_unit_test(unknown_is_not_zero),
        cmocka_unit_test(a_printed_size_reads_back_within_its_precision),
        cmocka_unit_test(cleaning_removes_what_a_terminal_or_xml_would_obey),
        cmocka_unit_test(cleaning_twice_changes_nothing),
        cmocka_unit_test(file_names_give_labels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
