/* Arrays from addresses alone, and names that pair across runs. */
#include "tests/support/story.h"

#include <stdlib.h>

#define BLOCK (2 * MIB)

static void fill(uint64_t address, uint64_t blocks, uint64_t pc)
{
    for (uint64_t i = 0; i < blocks; i++, story.now++)
        add((struct event){.kind = EVENT_CPU_FAULT, .address = address + i * BLOCK, .pc = pc});
}

static void upload(uint64_t address, uint64_t blocks)
{
    for (uint64_t i = 0; i < blocks; i++)
        move(EVENT_UM_HTOD, address + i * BLOCK, BLOCK, CAUSE_FAULT);
}

static const struct arrays *found(void)
{
    return &analysed(story.run)->arrays;
}

TEST(neighbours_part_where_another_instruction_fills_them)
{
    for (uint64_t other = 0; other <= 1; other++) {
        begin("Tesla T4");
        fill(A, 2, 0x400100);
        fill(A + 2 * BLOCK, 3, 0x400100 + other);
        upload(A, 5);
        assert_int_equal(found()->count, 1 + other);
        assert_int_equal(found()->items[0].size, (other ? 2 : 5) * BLOCK);
    }
}

TEST(neighbours_part_where_only_the_gpu_touches_one)
{
    begin("Tesla T4");
    fill(A, 2, 0x400100);
    upload(A, 3);
    assert_true(found()->count == 2 && found()->items[1].address == A + 2 * BLOCK);
}

TEST(neighbours_part_where_a_kernel_sweeps_them_side_by_side)
{
    for (int side_by_side = 0; side_by_side <= 1; side_by_side++) {
        begin("Tesla T4");
        fill(A, 16, 0x400100);
        for (uint64_t i = 0; i < 16; i++)
            upload(A + (side_by_side ? i / 2 + i % 2 * 8 : i) * BLOCK, 1);
        assert_int_equal(found()->count, 1 + side_by_side);
        assert_int_equal(found()->items[0].size, (side_by_side ? 8 : 16) * BLOCK);
    }
}

TEST(scattered_gpu_faults_make_one_array_across_small_gaps)
{
    begin("Tesla T4");
    static const uint64_t BLOCKS[] = {0, 3, 10, 20};
    for (size_t i = 0; i < COUNT_OF(BLOCKS); i++)
        add((struct event){.kind = EVENT_GPU_FAULT, .address = A + BLOCKS[i] * BLOCK + 4 * KIB, .faults = 1});
    const struct arrays *arrays = found();
    assert_true(arrays->count == 2 && arrays->items[0].address == A);
    assert_int_equal(arrays->items[0].size, 10 * BLOCK + 8 * KIB);
}

TEST(letters_follow_the_program_and_not_the_addresses)
{
    struct arrays runs[2];
    for (int swapped = 0; swapped <= 1; swapped++) {
        begin("Tesla T4");
        fill(swapped ? B : A, 1, 0x400100);
        fill(swapped ? A : B, 8, 0x400200);
        runs[swapped] = arrays_find(story.run, NULL);
        assert_string_equal(runs[swapped].items[swapped].name, "A");
        assert_string_equal(runs[swapped].items[!swapped].name, "B");
    }
    size_t *pairs = arrays_pair(&runs[0], &runs[1]);
    assert_true(pairs[0] == 1 && pairs[1] == 0);
    free(pairs);

    /* The first array leaves no record, so the second takes its letter. */
    begin("Tesla T4");
    fill(A, 8, 0x400200);
    pairs = arrays_pair(&runs[0], found());
    assert_true(pairs[0] == NO_ARRAY && pairs[1] == 0);
    free(pairs);
    arrays_free(&runs[0]);
    arrays_free(&runs[1]);
}

/* The driver takes 32 MiB chunks downwards, and fills each upwards. */
TEST(arrays_first_used_together_are_lettered_as_the_driver_allocates)
{
    begin("Tesla T4");
    upload(A, 1);
    upload(A + 4 * BLOCK, 1);
    upload(A + 16 * BLOCK, 1);
    const struct array *arrays = found()->items;
    assert_true(arrays[2].name[0] == 'A' && arrays[0].name[0] == 'B' && arrays[1].name[0] == 'C');
}

TEST(names_are_distinct)
{
    begin("Tesla T4");
    struct arrays names = {0};
    for (uint64_t i = 0; i < 3; i++)
        fill(A + i * GIB, 1, 0x400100);
    assert_true(arrays_add_name(&names, "0x7f0080000000+4KiB=A", &(struct error){0}));
    struct arrays arrays = arrays_find(story.run, &names);
    assert_string_equal(arrays.items[0].name, "A#2");
    assert_string_equal(arrays.items[2].name, "A");
    arrays_free(&arrays);
    arrays_free(&names);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(neighbours_part_where_another_instruction_fills_them),
        cmocka_unit_test(neighbours_part_where_only_the_gpu_touches_one),
        cmocka_unit_test(neighbours_part_where_a_kernel_sweeps_them_side_by_side),
        cmocka_unit_test(scattered_gpu_faults_make_one_array_across_small_gaps),
        cmocka_unit_test(letters_follow_the_program_and_not_the_addresses),
        cmocka_unit_test(arrays_first_used_together_are_lettered_as_the_driver_allocates),
        cmocka_unit_test(names_are_distinct),
    };
    return cmocka_run_group_tests(tests, NULL, end_story);
}
