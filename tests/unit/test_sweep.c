#include "analyze/sweep.h"
#include "tests/support/analysed.h"
#include "tests/support/testing.h"
#include "trace/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_RUNS = 64
};

static struct {
    struct run *runs[MOST_RUNS];
    size_t count;
    struct run_table table;
    struct study study;
    struct sweep sweep;
} bench;

/* The factors are written "memory=managed size=64". Each GPU runs one kernel of this length, all at once. */
static struct run *add_on(const char *factors, int64_t ms, int gpus)
{
    struct run *run = bench.runs[bench.count++] = test_run();
    free(run->source);
    run->source = string_format("run%zu", bench.count);
    run->pid = (int64_t)bench.count;
    run->label.patterned = true;
    char *words = string_copy(factors);
    char *rest = words;
    for (char *value = strsep(&rest, " "); value; value = strsep(&rest, " ")) {
        const char *name = strsep(&value, "=");
        if (strcmp(name, FACTOR_REPEAT) == 0)
            run->label.repeat = (int)strtol(value, NULL, 10);
        else if (strcmp(name, FACTOR_RANK) == 0)
            run->label.rank = (int)strtol(value, NULL, 10);
        else
            label_set_factor(&run->label, name, value);
    }
    free(words);
    for (int gpu = 1; gpu <= gpus; gpu++)
        test_add(run,
                 &(struct event){.kind = EVENT_KERNEL, .duration = ms * MILLISECOND, .device = (uint8_t)gpu},
                 1);
    return run;
}

static struct run *add(const char *factors, int64_t ms)
{
    return add_on(factors, ms, 1);
}

static enum sweep_obstacle make(const struct factor *baseline, enum sweep_y y)
{
    run_table_of(&bench.table, all_analysed(bench.runs, bench.count), NULL, bench.count);
    study_build(&bench.study, &bench.table,
                &(struct study_options){
                    .baseline = baseline, .baseline_count = baseline != NULL, .gap_cap = DEFAULT_GAP_CAP});
    struct sweep_request request = SWEEP_AS_CHOSEN;
    request.y = y;
    return sweep_make(&bench.sweep, &bench.study, request);
}

static int clear(__attribute__((unused)) void **state)
{
    sweep_free(&bench.sweep);
    study_free(&bench.study);
    run_table_free(&bench.table);
    while (bench.count)
        run_free(bench.runs[--bench.count]);
    return 0;
}

/* As "PANEL/LINE X:Y X:Y; …", with times in ms. */
static void expect_lines(const char *expected)
{
    const struct sweep *sweep = &bench.sweep;
    struct text text = {0};
    for (const struct sweep_panel *panel = sweep->panels; panel < sweep->panels + sweep->panel_count; panel++)
        for (const struct sweep_line *line = panel->lines; line < panel->lines + panel->line_count; line++) {
            text_addf(&text, "%s%s/%s", text.length ? "; " : "", panel->name, line->name);
            for (const struct sweep_point *it = line->points; it < line->points + line->point_count; it++)
                text_addf(&text, " %s:%g", it->x->value, it->value / (sweep->y == SWEEP_METRIC ? 1e6 : 1));
        }
    assert_string_equal(text.data, expected);
    text_free(&text);
}

static void add_two_variants(void)
{
    static const struct {
        const char *size;
        int64_t copied, paged;
    } ROWS[] = {{"1024", 400, 200}, {"64", 20, 60}, {"256", 100, 104}};
    for (size_t i = 0; i < COUNT_OF(ROWS); i++)
        for (int paged = 0; paged < 2; paged++) {
            char *factors = string_format("memory=%s size=%s", paged ? "paged" : "copied", ROWS[i].size);
            add(factors, paged ? ROWS[i].paged : ROWS[i].copied);
            free(factors);
        }
}

static void expect_crossing_from_64_to_1024(void)
{
    const struct sweep_panel *panel = bench.sweep.panels;
    assert_int_equal(panel->crossing_count, 1);
    assert_string_equal(panel->crossings->before->value, "64");
    assert_string_equal(panel->crossings->after->value, "1024");
    assert_true(panel->crossings->falls);
}

TEST(lines_cross_between_the_last_sizes_that_noise_cannot_explain)
{
    add_two_variants();
    assert_int_equal(make(NULL, SWEEP_CHOSEN), SWEEP_MADE);
    expect_lines("/copied 64:20 256:100 1024:400; /paged 64:60 256:104 1024:200");
    expect_crossing_from_64_to_1024();
}

TEST(a_baseline_on_another_factor_is_the_axis)
{
    add_two_variants();
    add("memory=paged size=4096", 900);
    assert_int_equal(make(&(struct factor){"memory", "copied"}, SWEEP_CHOSEN), SWEEP_MADE);
    expect_lines("/ 64:3 256:1.04 1024:0.5 4096:nan");
    expect_crossing_from_64_to_1024();
}

TEST(a_baseline_on_the_axis_is_a_point_at_one)
{
    add_two_variants();
    assert_int_equal(make(&(struct factor){"size", "256"}, SWEEP_CHOSEN), SWEEP_MADE);
    expect_lines("/copied 64:0.2 256:1 1024:4; /paged 64:0.576923 256:1 1024:1.92308");
    assert_int_equal(bench.sweep.panels->crossing_count, 0);
    assert_int_equal(bench.study.standings_count, 0);
}

TEST(a_third_factor_makes_panels_and_lines_keep_their_series)
{
    add("app=fft memory=a size=1", 10);
    add("app=fft memory=b size=1", 20);
    add("app=lu memory=b size=1", 30);
    add("app=lu memory=b size=2", 40);
    assert_int_equal(make(NULL, SWEEP_CHOSEN), SWEEP_MADE);
    expect_lines("fft/a 1:10; fft/b 1:20; lu/b 1:30 2:40");
    assert_int_equal(bench.sweep.panels[1].lines->series, 1);
    assert_int_equal(bench.sweep.series_count, 2);
}

TEST(only_repeats_share_a_point)
{
    add("size=1 repeat=1", 10);
    add("size=1 repeat=2", 50);
    add("size=1 repeat=3", 20);
    add("size=2 repeat=1", 70);
    add("size=2 repeat=1", 90);
    assert_int_equal(make(NULL, SWEEP_CHOSEN), SWEEP_MADE);
    expect_lines("/ 1:20 2:nan");
    const struct sweep_point *points = bench.sweep.panels->lines->points;
    assert_true(points->low == 1e7 && points->high == 5e7);
    assert_int_equal(points[1].state, POINT_AMBIGUOUS);
}

TEST(gpu_counts_are_known_by_the_runs_and_give_a_speedup)
{
    add_on("n=2 work=fixed", 600, 2);
    add_on("n=8 work=fixed", 200, 8);
    add_on("n=2 work=growing", 600, 2);
    add_on("n=8 work=growing", 750, 8);
    assert_int_equal(make(NULL, SWEEP_CHOSEN), SWEEP_MADE);
    assert_int_equal(bench.sweep.y, SWEEP_SPEEDUP);
    expect_lines("/fixed 2:1 8:3; /growing 2:1 8:0.8");
    const struct sweep_line *lines = bench.sweep.panels->lines;
    assert_true(lines->points[1].ideal == 4);
    assert_false(lines[0].work_grows);
    assert_true(lines[1].work_grows);
}

TEST(a_job_takes_its_slowest_rank_and_a_speedup_turns_the_interval_over)
{
    add("ranks=1 repeat=1 rank=0", 1200);
    add("ranks=2 repeat=1 rank=0", 600);
    add("ranks=2 repeat=1 rank=1", 100);
    add("ranks=2 repeat=2 rank=0", 100);
    add("ranks=2 repeat=2 rank=1", 1000);
    assert_int_equal(make(NULL, SWEEP_METRIC), SWEEP_MADE);
    expect_lines("/ 1:1200 2:800");
    sweep_free(&bench.sweep);
    assert_int_equal(sweep_make(&bench.sweep, &bench.study, SWEEP_AS_CHOSEN), SWEEP_MADE);
    expect_lines("/ 1:1 2:1.5");
    const struct sweep_point *two = &bench.sweep.panels->lines->points[1];
    assert_float_equal(two->low, 1.2, 1e-6);
    assert_float_equal(two->high, 2, 1e-6);
}

TEST(numbers_that_are_codes_are_no_axis)
{
    add("hint=00", 10);
    add("hint=04", 20);
    add("hint=46", 30);
    assert_int_equal(make(&(struct factor){"hint", "00"}, SWEEP_CHOSEN), SWEEP_NO_NUMERIC_FACTOR);
    assert_int_equal(bench.study.standings_count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(lines_cross_between_the_last_sizes_that_noise_cannot_explain, clear),
        cmocka_unit_test_teardown(a_baseline_on_another_factor_is_the_axis, clear),
        cmocka_unit_test_teardown(a_baseline_on_the_axis_is_a_point_at_one, clear),
        cmocka_unit_test_teardown(a_third_factor_makes_panels_and_lines_keep_their_series, clear),
        cmocka_unit_test_teardown(only_repeats_share_a_point, clear),
        cmocka_unit_test_teardown(gpu_counts_are_known_by_the_runs_and_give_a_speedup, clear),
        cmocka_unit_test_teardown(a_job_takes_its_slowest_rank_and_a_speedup_turns_the_interval_over, clear),
        cmocka_unit_test_teardown(numbers_that_are_codes_are_no_axis, clear),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
