#include "analyze/ranks.h"
#include "analyze/study.h"
#include "load/naming.h"
#include "tests/support/analysed.h"
#include "tests/support/testing.h"
#include "trace/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_RUNS = 1000
};

struct shelf {
    struct run *runs[MOST_RUNS];
    struct origin origins[MOST_RUNS];
    size_t count;
};

/* "GROUP/STEM" lies in a folder ("/STEM" in the only one); "STEM#N" is a further run of the last file. */
static struct run *add(struct shelf *shelf, size_t operand, const char *path, int64_t ns)
{
    struct run *run = test_run();
    const char *slash = strchr(path, '/');
    char *stem = string_slice(slash ? slash + 1 : path, strcspn(slash ? slash + 1 : path, "#"));
    naming_apply(&run->label, stem);
    free(stem);
    free(run->source);
    run->source = string_format("file%zu", shelf->count);
    run->label.title = string_copy(path);
    run->label.group = slash > path ? string_slice(path, (size_t)(slash - path)) : NULL;
    test_add(run, &(struct event){.kind = EVENT_KERNEL, .duration = ns}, 1);
    size_t file = strchr(path, '#') ? shelf->origins[shelf->count - 1].file : shelf->count;
    shelf->origins[shelf->count] = (struct origin){operand, file, slash, 0};
    return shelf->runs[shelf->count++] = run;
}

static void clear(struct shelf *shelf)
{
    while (shelf->count)
        run_free(shelf->runs[--shelf->count]);
}

/* Checks "TITLE=SLOWDOWN" for each pair, "~MEAN" and "!UNPAIRED", and clears the shelf. */
static void expect(struct shelf *shelf, struct study_options options, const char *expected)
{
    struct run_table table;
    run_table_of(&table, all_analysed(shelf->runs, shelf->count), shelf->origins, shelf->count);
    struct study study;
    study_build(&study, &table, &options);
    struct text text = {0};
    for (size_t i = 0; i < study.pair_count; i++)
        text_addf(&text, "%s=%g, ", study.pairs[i].title, study.pairs[i].slowdown);
    for (size_t i = 0; i < study.means.count; i++)
        if (study.means.series[i].mean.pair_count > 1)
            text_addf(&text, "~%g, ", study.means.series[i].mean.slowdown);
    for (size_t i = 0; i < study.unpaired_count; i++)
        text_addf(&text, "!%s, ", run_title(study.unpaired[i].run));
    char *found = text_take(&text);
    found[strlen(found) - 2] = '\0';
    assert_string_equal(found, expected);
    free(found);
    study_free(&study);
    run_table_free(&table);
    clear(shelf);
}

static const struct study_options USUAL = {0};
static struct shelf shelf;

TEST(a_folder_pairs_by_name_and_takes_geometric_means_by_variant)
{
    add(&shelf, 0, "/a-managed", 200);
    add(&shelf, 0, "/a-pinned", 50);
    add(&shelf, 0, "/a-explicit", 100);
    add(&shelf, 0, "/b_managed", 800);
    add(&shelf, 0, "/b_pinned", 100);
    add(&shelf, 0, "/c-managed", 1);
    expect(&shelf, USUAL, "a managed=2, a pinned=0.5, b=8, ~4, !/c-managed");
}

TEST(the_baseline_variant_can_be_chosen)
{
    add(&shelf, 0, "/a-explicit", 100);
    add(&shelf, 0, "/a-old", 400);
    expect(&shelf,
           (struct study_options){.baseline = &(struct factor){"variant", "old"}, .baseline_count = 1},
           "a=0.25");
}

TEST(folders_are_groups_or_else_the_two_sides)
{
    const char *const paths[] = {"v100/a-explicit", "v100/a-managed", "h100/a-explicit", "h100/a-managed"};
    for (int gate = 0; gate < 2; gate++) {
        for (size_t i = 0; i < 4; i++)
            add(&shelf, i / 2, paths[i], 100 << i * i);
        expect(&shelf, (struct study_options){.first_is_baseline = gate},
               gate ? "a-explicit=16, a-managed=256, ~64" : "v100/a=2, h100/a=32");
    }
    add(&shelf, 0, "old/app.rank0", 100);
    add(&shelf, 0, "old/app.rank1", 200);
    add(&shelf, 1, "new/app.rank0", 600);
    add(&shelf, 1, "new/app.rank1", 100);
    expect(&shelf, USUAL, "app=3");
}

TEST(loose_files_keep_their_order_unless_they_list_repeats)
{
    add(&shelf, 0, "a-managed", 200);
    add(&shelf, 1, "a-explicit", 100);
    add(&shelf, 2, "other", 400);
    expect(&shelf, USUAL, "a=0.5, other=2");

    add(&shelf, 0, "a-managed-1", 200);
    add(&shelf, 1, "a-managed-2", 400);
    add(&shelf, 2, "a-pinned-1", 100);
    expect(&shelf, USUAL, "a=3");

    add(&shelf, 0, "a-managed-1", 200);
    add(&shelf, 1, "a-managed-2", 400);
    expect(&shelf, USUAL, "a-managed=2");

    add(&shelf, 0, "alone", 1);
    expect(&shelf, USUAL, "!alone");
}

TEST(pairs_named_outright_share_one_mean)
{
    add(&shelf, 0, "x", 100);
    add(&shelf, 1, "y", 200);
    add(&shelf, 2, "z", 800);
    const struct named_pair pairs[] = {{"first", 0, 1}, {NULL, 0, 2}};
    expect(&shelf, (struct study_options){.pairs = pairs, .pair_count = 2}, "first=2, z=8, ~4");
}

TEST(runs_of_one_file_are_matched_by_arguments_and_never_by_guess)
{
    add(&shelf, 0, "a-explicit", 100)->command = string_copy("./e 1");
    add(&shelf, 0, "a-explicit#2", 200)->command = string_copy("./e 2");
    add(&shelf, 0, "a-explicit#3", 300)->command = string_copy("./e 3");
    add(&shelf, 0, "a-explicit#4", 400)->command = string_copy("./e 2");
    add(&shelf, 1, "a-managed", 900)->command = string_copy("./m 2");
    add(&shelf, 1, "a-managed#2", 900)->command = string_copy("./m 7");
    expect(&shelf, USUAL, "a=3, !a-explicit, !a-explicit#3, !a-managed#2");
}

TEST(runs_of_one_file_are_matched_by_launch_count_when_arguments_fail)
{
    add(&shelf, 0, "a-explicit", 100)->command = string_copy("./e one");
    struct run *twice = add(&shelf, 0, "a-explicit#2", 100);
    twice->command = string_copy("./e two");
    test_add(twice, &(struct event){.kind = EVENT_KERNEL, .duration = 1}, 1);
    add(&shelf, 1, "a-managed", 900)->command = string_copy("./m uno");
    expect(&shelf, USUAL, "a=9, !a-explicit#2");
}

static void add_rank(int rank, int64_t ns)
{
    char *path = string_format("/job.rank%d", rank);
    add(&shelf, 0, path, ns);
    free(path);
}

TEST(planted_outliers_are_found_among_a_thousand_noisy_ranks)
{
    uint64_t seed = 5;
    for (int rank = MOST_RUNS - 1; rank >= 0; rank--)
        add_rank(rank, rank == 613 ? 300000 : rank == 7 ? 50000 : random_between(&seed, 90000, 110000));
    struct rank_sets sets = rank_sets_of(tabled(shelf.runs, shelf.count), NULL);
    assert_int_equal(sets.count, 1);
    const struct rank_set *set = sets.items;
    assert_int_equal(set->outlier_count, 2);
    assert_int_equal(rank_set_number(set, set->outliers[0].member), 613);
    assert_int_equal(rank_set_number(set, set->outliers[1].member), 7);
    const struct dispersion *time = &set->dispersions[set->outliers[0].measure];
    assert_int_equal(time->min, 50000);
    assert_int_equal(time->max_at, 613);
    assert_in_range(time->median, 99000, 101000);
    assert_in_range(time->mad, 4500, 5500);
    rank_sets_free(&sets);
    clear(&shelf);
}

TEST(jitter_among_equal_ranks_is_no_outlier_and_gaps_in_the_numbers_are_noticed)
{
    const int ranks[] = {0, 1, 1, 4, 5};
    for (size_t i = 0; i < COUNT_OF(ranks); i++)
        add_rank(ranks[i], i ? 1000 : 1090);
    shelf.runs[0]->recorded = KIND(EVENT_KERNEL);
    add(&shelf, 0, "/other-1", 5);
    add(&shelf, 0, "/other-2", 5);
    struct rank_sets sets = rank_sets_of(tabled(shelf.runs, shelf.count), NULL);
    const struct rank_set *set = sets.items;
    assert_int_equal(sets.count, 1);
    assert_false(sets.in_set[5]);
    assert_int_equal(set->outlier_count, 0);
    assert_int_equal(set->missing_count, 2);
    assert_int_equal(set->first_missing, 2);
    assert_int_equal(set->duplicate_count, 1);
    const struct dispersion *faults = &set->dispersions[MEASURES_IN_TOTALS - 1];
    assert_int_equal(faults->known_count, 4);
    assert_false(known(faults->sum));
    rank_sets_free(&sets);
    clear(&shelf);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_folder_pairs_by_name_and_takes_geometric_means_by_variant),
        cmocka_unit_test(the_baseline_variant_can_be_chosen),
        cmocka_unit_test(folders_are_groups_or_else_the_two_sides),
        cmocka_unit_test(loose_files_keep_their_order_unless_they_list_repeats),
        cmocka_unit_test(pairs_named_outright_share_one_mean),
        cmocka_unit_test(runs_of_one_file_are_matched_by_arguments_and_never_by_guess),
        cmocka_unit_test(runs_of_one_file_are_matched_by_launch_count_when_arguments_fail),
        cmocka_unit_test(planted_outliers_are_found_among_a_thousand_noisy_ranks),
        cmocka_unit_test(jitter_among_equal_ranks_is_no_outlier_and_gaps_in_the_numbers_are_noticed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
