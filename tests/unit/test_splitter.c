/* Every splitter finds the cells that libcsv does, whether it has met the row's shape before or not. */
#include "parse/text/blocks.h"
#include "parse/text/row.h"
#include "parse/text/row_shapes.h"
#include "parse/text/splitter.h"
#include "tests/support/testing.h"

#include <stdlib.h>
#include <string.h>

enum {
    WIDEST = SHAPE_CELLS - 1 /* so that one wanted position lies past the row */
};

static size_t positions[SHAPE_CELLS];

static void prepare(struct row_shapes *shapes, char delimiter, size_t width)
{
    for (size_t i = 0; i < SHAPE_CELLS; i++)
        positions[i] = i;
    row_shapes_prepare(shapes, &(struct wanted_cells){delimiter, width, positions, SHAPE_CELLS}, SPLIT_ROWS);
}

/* Ends it as a block ends, with no byte to spare, so that a sanitizer sees any read past that. */
static char *as_block(const struct text *text)
{
    return memcpy(memory_zeroed(text->length + BLOCK_PADDING, 1), text->data, text->length);
}

static void add_random_row(struct text *text, size_t width, uint64_t *seed)
{
    static const char *const CELLS[] = {
        "",         "",         "7",    "8",    "1.5",
        "\"a, b\"", "\"a; b\"", "\"\"", "word", "\"a cell that makes a row a stride longer\""};
    for (size_t i = 0; i < width; i++)
        text_addf(text, "%s%s", i ? "," : "", CELLS[random_next(seed) % COUNT_OF(CELLS)]);
}

static void assert_cells_as_libcsv(const struct split_row *row, size_t width)
{
    struct row expected = {0};
    row_split_csv(&expected, (struct cell){row->text, strcspn(row->text, "\r\n")}, ',');
    assert_false(expected.open_quote);
    assert_int_equal(expected.count, width);
    for (size_t i = 0; i < SHAPE_CELLS; i++) {
        struct cell cell = cell_trim(row_shape_cell(row->shape, row->text, i));
        assert_int_equal(cell.length, row_cell(&expected, i).length);
        assert_memory_equal(cell.text, row_cell(&expected, i).text, cell.length);
    }
    row_free(&expected);
}

/* Returns how many rows it took. */
static size_t check_split(const struct splitter *splitter, struct row_shapes *shapes, const struct text *text,
                          size_t width)
{
    char *block = as_block(text);
    struct split_row rows[SPLIT_ROWS + 1];
    prepare(shapes, ',', width);
    size_t count = splitter->split(shapes, block, false, rows);
    assert_ptr_equal(rows[0].text, block);
    for (size_t i = 0; i < count; i++) {
        assert_cells_as_libcsv(&rows[i], width);
        assert_ptr_equal(rows[i + 1].line, strchr(rows[i].text, '\n') + 1);
    }
    free(block);
    return count;
}

/* Narrow tables repeat their shapes. Wide ones overflow the memory of shapes, and have rows too long for it.
 */
TEST(random_rows_split_as_in_libcsv)
{
    static const size_t WIDTHS[] = {2, 4, 9, WIDEST};
    const struct splitter *splitter;
    for (size_t which = 0; (splitter = splitter_available(which)); which++) {
        uint64_t seed = 2;
        struct row_shapes shapes = {0};
        size_t cut_short = 0;
        for (size_t trial = 0; trial < 800; trial++) {
            size_t width = WIDTHS[trial / 200];
            size_t count = (size_t)random_between(&seed, 1, SPLIT_ROWS + 8);
            struct text text = {0};
            for (size_t i = 0; i < count; i++) {
                add_random_row(&text, width, &seed);
                text_add(&text, trial % 3 ? "\n" : "\r\n");
            }
            size_t most = count < SPLIT_ROWS ? count : SPLIT_ROWS;
            assert_int_equal(check_split(splitter, &shapes, &text, width), most);
            text.data[random_next(&seed) % text.length] = "\",\t\x8a\xac\n\rx"[random_next(&seed) % 8];
            cut_short += check_split(splitter, &shapes, &text, width) < most;
            text_free(&text);
        }
        assert_true(cut_short > 400);
        row_shapes_free(&shapes);
    }
}

TEST(rows_of_every_length_are_taken_up_to_the_limit)
{
    const struct splitter *splitter;
    for (size_t which = 0; (splitter = splitter_available(which)); which++) {
        struct row_shapes shapes = {0};
        for (int length = 4; length <= SHAPE_ROW_LIMIT; length += length < 400 || length > 8000 ? 1 : 61) {
            struct text text = {0};
            text_addf(&text, "%0*d,\"\"\n1,\"%0*d\"\n", length - 3, 7, length - 3, 8);
            size_t expected = (length < SHAPE_ROW_LIMIT) + (length + 1 < SHAPE_ROW_LIMIT);
            assert_int_equal(check_split(splitter, &shapes, &text, 2), expected);
            text_free(&text);
        }
        row_shapes_free(&shapes);
    }
}

TEST(a_known_shape_does_not_carry_over_to_another_table)
{
    static const char BLOCK[8 + BLOCK_PADDING] = "1,22,3\n";
    const struct splitter *splitter = splitter_available(0);
    struct row_shapes shapes = {0};
    struct split_row rows[SPLIT_ROWS + 1];
    prepare(&shapes, ',', 3);
    assert_int_equal(splitter->split(&shapes, BLOCK, false, rows), 1);
    assert_int_equal(row_shape_cell(rows[0].shape, BLOCK, 0).length, 1);

    positions[0] = 1;
    row_shapes_prepare(&shapes, &(struct wanted_cells){',', 3, positions, SHAPE_CELLS}, SPLIT_ROWS);
    assert_int_equal(splitter->split(&shapes, BLOCK, false, rows), 1);
    assert_int_equal(row_shape_cell(rows[0].shape, BLOCK, 0).length, 2);

    row_shapes_prepare(&shapes, &(struct wanted_cells){',', 4, positions, SHAPE_CELLS}, SPLIT_ROWS);
    assert_int_equal(splitter->split(&shapes, BLOCK, false, rows), 0);
    prepare(&shapes, ';', 3);
    assert_int_equal(splitter->split(&shapes, BLOCK, false, rows), 0);
    row_shapes_free(&shapes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_rows_split_as_in_libcsv),
        cmocka_unit_test(rows_of_every_length_are_taken_up_to_the_limit),
        cmocka_unit_test(a_known_shape_does_not_carry_over_to_another_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
