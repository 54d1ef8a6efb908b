#include "collect/collection/plan.h"
#include "tests/support/testing.h"
#include "trace/error.h"

#include <stdlib.h>

TEST(quoted_words_split_back_the_same)
{
    static const char ALPHABET[] = "ab1 \t\n'\"\\$`;&|<>(){}*?[]~#=!%\xc3\xa9";
    uint64_t seed = 6;
    for (int round = 0; round < 2000; round++) {
        struct words words = {0};
        for (int i = 0; i <= round % 4; i++) {
            char word[8] = {0};
            for (size_t j = 0, length = (size_t)random_between(&seed, 0, sizeof word - 1); j < length; j++)
                word[j] = ALPHABET[random_between(&seed, 0, sizeof ALPHABET - 2)];
            words_add(&words, word);
        }
        char *line = words_quote(&words);
        struct words split = {0};
        struct error error = {0};
        if (!words_add_command(&split, line, &error))
            fail_msg("%s", error.message);
        assert_int_equal(split.count, words.count);
        for (size_t i = 0; i < words.count; i++)
            assert_string_equal(split.items[i], words.items[i]);
        free(line);
        words_free(&split);
        words_free(&words);
    }
}

enum {
    MOST_VARIANTS = 6
};

TEST(every_variant_takes_every_place_in_the_round)
{
    struct subject_variant variants[MOST_VARIANTS] = {0};
    for (size_t count = 1; count <= MOST_VARIANTS; count++) {
        for (int warmups = 0; warmups < 3; warmups++) {
            struct subject subject = {.variants = variants, .variant_count = count};
            struct collection collection = {.repeats = (int)count, .warmups = warmups};
            int by_place[MOST_VARIANTS][MOST_VARIANTS] = {0};
            int by_repeat[MOST_VARIANTS][MOST_VARIANTS + 1] = {0};
            for (size_t i = 0; i < collection_trial_count(&collection, &subject); i++) {
                struct trial trial = collection_trial(&collection, &subject, i);
                assert_int_equal(trial.repeat == 0, i < (size_t)warmups * count);
                by_repeat[trial.variant - variants][trial.repeat]++;
                by_place[trial.variant - variants][i % count] += trial.repeat > 0;
            }
            for (size_t i = 0; i < count * count; i++) {
                assert_int_equal(by_repeat[i / count][0], warmups);
                assert_int_equal(by_repeat[i / count][i % count + 1], 1);
                assert_int_equal(by_place[i / count][i % count], 1);
            }
        }
    }
}

TEST(a_subject_owns_only_its_own_runs)
{
    struct subject subject = {.name = "bfs"};
    assert_int_equal(subject_run_stem(&subject, "bfs-managed-12.pid7-2.rank1.csv", WRITTEN_PROFILE), 14);
    assert_int_equal(subject_run_stem(&subject, "bfs-v2-1.rank3.csv.gz", ANY_PROFILE), 8);
    assert_false(subject_run_stem(&subject, "bfs-v2-1.rank3.csv.gz", WRITTEN_PROFILE));
    static const char *const OTHERS[] = {"bfs",
                                         "bfs-notes-1.md",
                                         "bfs-managed-1.csv.bak",
                                         "bfs-managed-1.old.csv",
                                         "bfs-managed-1.gz",
                                         "bfs-managed.csv",
                                         "bfs-managed-1",
                                         "bfs2-managed-1.csv",
                                         "bfs-big-managed-1.csv",
                                         "bfs-2-managed-1.csv",
                                         "bfs--1.csv",
                                         "my-bfs-managed-1.csv",
                                         "bfs-managed-1b.csv"};
    for (size_t i = 0; i < COUNT_OF(OTHERS); i++)
        assert_false(subject_run_stem(&subject, OTHERS[i], ANY_PROFILE));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quoted_words_split_back_the_same),
        cmocka_unit_test(every_variant_takes_every_place_in_the_round),
        cmocka_unit_test(a_subject_owns_only_its_own_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
