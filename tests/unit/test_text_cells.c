#include "parse/text/header.h"
#include "parse/text/line.h"
#include "parse/text/number.h"
#include "parse/text/plain_number.h"
#include "tests/support/testing.h"

#include <stdlib.h>
#include <string.h>

static int64_t thousandths(const char *text, char decimal_mark)
{
    struct number number;
    int64_t value;
    bool read =
        number_read(cell_of(text), decimal_mark, &number) == NUMBER_OK && number_scale(&number, 1000, &value);
    return read ? value : UNKNOWN;
}

static void assert_cell(struct cell cell, const char *expected)
{
    assert_int_equal(cell.length, strlen(expected));
    assert_memory_equal(cell.text, expected, cell.length);
}

TEST(numbers_are_exact_in_every_spelling)
{
    static const struct {
        const char *text;
        char mark;
        int64_t thousandths;
    } CASES[] = {
        {"12", 0, 12000},
        {"-0.5", 0, -500},
        {"+7", 0, 7000},
        {"5.2e-02", 0, 52},
        {"1E+3", 0, 1000000},
        {"0.0005", 0, 1},
        {"0,25", 0, 250},
        {"0,250", 0, 250},
        {"2,147.484", 0, 2147484},
        {"1.652.408,000", 0, 1652408000},
        {"1 024", 0, 1024000},
        {"1'024.5", 0, 1024500},
        {"1,234,567", 0, 1234567000},
        {"1.234", 0, 1234},
        {"1.234", ',', 1234000},
        {"1,234", ',', 1234},
        {"1,234", '.', 1234000},
        {"1,234", 0, UNKNOWN},
        {"9007199254740.993", 0, 9007199254740993},
        {"1e-999999999999", 0, 0},
        {"1e30", 0, UNKNOWN},
        {"1e999999999999", 0, UNKNOWN},
        {"99999999999999999999999", 0, UNKNOWN},
        {"nan", 0, UNKNOWN},
        {"inf", 0, UNKNOWN},
        {"", 0, UNKNOWN},
        {"-", 0, UNKNOWN},
        {"1.2.3", 0, UNKNOWN},
        {"12 34", 0, UNKNOWN},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        if (thousandths(CASES[i].text, CASES[i].mark) != CASES[i].thousandths)
            fail_msg("misread \"%s\"", CASES[i].text);
}

TEST(suffixes_counts_and_units)
{
    struct number number;
    assert_int_equal(number_read(cell_of("10.384GB/s"), 0, &number), NUMBER_OK);
    assert_cell(number.suffix, "GB/s");
    assert_true(number_real(&number) == 10.384);
    int64_t count;
    assert_true(number_read_count(cell_of("7.000000"), 0, &count) && count == 7);
    assert_false(number_read_count(cell_of("7.5"), 0, &count));
    assert_false(number_read_count(cell_of("-7"), 0, &count));
    assert_false(number_read_count(cell_of("7B"), 0, &count));
    assert_int_equal(time_unit_ns(cell_of("µs")), MICROSECOND);
    assert_int_equal(time_unit_ns(cell_of("B")), 0);
    assert_int_equal(size_unit_bytes(cell_of("MB"), 1000), 1000000);
    assert_int_equal(size_unit_bytes(cell_of("MiB"), 1000), MIB);
    assert_int_equal(number_decimal_mark(cell_of("1,234")), 0);
    assert_int_equal(number_decimal_mark(cell_of("1,2345")), 0);
    assert_int_equal(number_decimal_mark(cell_of("1,23456")), ',');
    assert_int_equal(number_decimal_mark(cell_of("1,2681,9010")), '.');
    assert_int_equal(number_decimal_mark(cell_of("12,34,567")), '.');
    assert_int_equal(number_decimal_mark(cell_of("1.234.567")), ',');
}

/* Mostly from `usual`, and now and then any printable character. */
static void fill(uint64_t *seed, char *text, size_t length, const char *usual)
{
    for (size_t at = 0; at < length; at++) {
        text[at] = usual[random_next(seed) % strlen(usual)];
        if (random_next(seed) % 40 == 0)
            text[at] = (char)random_between(seed, ' ', '~');
    }
}

TEST(plain_numbers_agree_with_general_ones)
{
    uint64_t seed = 1;
    int decimals = 0;
    int addresses = 0;
    for (int trial = 0; trial < 200000; trial++) {
        char text[40];
        struct cell cell = {text, (size_t)random_between(&seed, 0, 24)};
        fill(&seed, text, sizeof text, trial % 2 ? "0123456789" : "0000000001");
        if (cell.length > 6 && trial % 3)
            text[cell.length - 7] = '.';
        int64_t scale = (int64_t[]){1, 1000, KIB, SECOND, GIB, TIB}[random_next(&seed) % 6];
        int64_t plain;
        int64_t general = UNKNOWN;
        struct number number;
        if (plain_number(cell, scale, &plain)) {
            assert_true(number_read(cell, ',', &number) == NUMBER_OK && !number.suffix.length &&
                        number_scale(&number, scale, &general));
            assert_int_equal(plain, general);
            decimals++;
        }
        fill(&seed, text, sizeof text, "0123456789abcdef");
        text[0] = '0';
        text[1] = 'x';
        uint64_t address[2];
        if (plain_hex(cell, &address[0])) {
            assert_true(number_read_hex(cell, &address[1]) && address[0] == address[1]);
            addresses++;
        }
    }
    assert_true(decimals > 40000 && addresses > 40000);
}

TEST(a_header_gives_the_dialect)
{
    struct header header = {0};
    struct row row = {0};
    header_read(&header, cell_of("\"a,b,c\";TIME;Name"));
    assert_int_equal(header.delimiter, ';');
    assert_int_equal(header_find(&header, "Time"), 1);
    header_split(&header, cell_of("1,500;0,25;\"say \"\"x\"\";"), &row);
    assert_int_equal(header.decimal_mark, ',');
    assert_true(row.open_quote);
    assert_cell(row_cell(&row, 2), "say \"x\";");

    header_read(&header, cell_of("   Start   Grid Size  Name"));
    header_split(&header, cell_of("1.0000ms  (3200 1 1)  f(int,  int)"), &row);
    assert_cell(row_cell(&row, 1), "(3200 1 1)");
    assert_cell(row_cell(&row, 2), "f(int,  int)");
    assert_cell(header_cell_under(&header, 0, cell_of("      ms")), "ms");
    assert_cell(header_cell_under(&header, 1, cell_of("      ms")), "");
    header_free(&header);
    row_free(&row);
}

static void assert_lines(const char *bytes, size_t length, const char *expected)
{
    for (size_t size = 2; size <= 64; size *= 2) {
        struct error error = {0};
        struct source *source = source_open_memory(bytes, length, &error);
        struct block_reader blocks = blocks_open(source, size);
        struct line_block block = {0};
        struct line line = {0};
        struct text seen = {0};
        while (blocks_next(&blocks, &block, &error) && block.length)
            for (size_t offset = 0; offset < block.length && line_take(&line, &block, &offset, &error);)
                text_addf(&seen, "%d/%d:%s%s", (int)line.number, line.rank, line.text,
                          line.complete ? "|" : "");
        assert_string_equal(seen.data, expected);
        text_free(&seen);
        text_free(&line.buffer);
        free(block.data);
        blocks_close(&blocks);
        source_close(source);
    }
}
#define ASSERT_LINES(bytes, expected) assert_lines(bytes, sizeof(bytes) - 1, expected)

TEST(lines_lose_what_was_added_to_them)
{
    ASSERT_LINES("\xef\xbb\xbfx\r\n\r\ny  \r\nz", "1/-1:x|2/-1:|3/-1:y|4/-1:z");
    ASSERT_LINES("x\ry\r", "1/-1:x|2/-1:y|");
    ASSERT_LINES("x\n10%\r20%\ny\n", "1/-1:x|2/-1:10%|2/-1:20%|3/-1:y|");
    ASSERT_LINES("\033[1;31mx\033(B\033[m\033]0;title\ay\033[\n1\0002\n", "1/-1:xy|2/-1:1?2|");
    ASSERT_LINES("[1,12]<stderr>:  x\n[job@1,3]<stdout>: y\n 7: z\n[4] w\n12:30 v\n[CUDA memset]\n",
                 "1/12:  x|2/3:y|3/7:z|4/4:w|5/-1:12:30 v|6/-1:[CUDA memset]|");
    ASSERT_LINES("\xff\xfex\0\xb5\0\x3d\xd8\x00\xde\r\0\n\0y\0", "1/-1:xµ😀|2/-1:y");
    ASSERT_LINES("\xfe\xff\0w\0x\0y\0\n\0z", "1/-1:wxy|2/-1:z");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_exact_in_every_spelling),   cmocka_unit_test(suffixes_counts_and_units),
        cmocka_unit_test(plain_numbers_agree_with_general_ones), cmocka_unit_test(a_header_gives_the_dialect),
        cmocka_unit_test(lines_lose_what_was_added_to_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
