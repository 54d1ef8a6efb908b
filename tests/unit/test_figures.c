/* Quoting, and where the figures put their labels. */
#include "analyze/ranks.h"
#include "analyze/study.h"
#include "plots/figures.h"
#include "plots/parts/canvas.h"
#include "tests/support/analysed.h"
#include "tests/support/random_run.h"

#include <stdlib.h>
#include <string.h>

static void assert_quoted(const char *raw, const char *expected)
{
    struct text text = {0};
    lettering_quote(&text, raw);
    assert_string_equal(text.data, expected);
    text_free(&text);
}

TEST(quoting_leaves_only_text)
{
    assert_quoted("vec_add `id` @x", "'vec_add `id` @x'");
    assert_quoted("it's'", "'it''s'''");
    assert_quoted("'1 \"`id`", "\"\\047\\061 \\042\\140id\\140\"");
    assert_quoted("a\nplot\xff", "'a plot\uFFFD'");
    assert_quoted("]]> &#x0; \\U+41", "']]\u2060> &\u2060#x0; \\\u2060U+41'");
}

static char *random_name(uint64_t *seed)
{
    static const char *const PIECES[] = {"W", "i", "_", " ", "'", "-", "日", "\xff", "\n", "gemm", "`", "µ"};
    struct text name = {0};
    for (int64_t left = random_between(seed, 1, INT64_C(1) << random_between(seed, 1, 9)); left > 0; left--)
        text_add(&name, PIECES[random_between(seed, 0, COUNT_OF(PIECES) - 1)]);
    return text_take(&name);
}

TEST(fitted_text_is_clean_and_fits)
{
    for (uint64_t round = 1; round <= 500; round++) {
        uint64_t seed = round;
        char *raw = random_name(&seed);
        double width = (double)random_between(&seed, 1, 1200) / 14;
        char *fitted = lettering_fit(raw, TEXT_STRONG, width);
        char *clean = text_clean(fitted, 250);
        assert_string_equal(fitted, clean);
        assert_true(lettering_width(fitted, TEXT_STRONG) <= width + 1e-6);
        free(clean);
        free(fitted);
        free(raw);
    }
}

TEST(a_long_name_keeps_both_ends)
{
    char *fitted = lettering_fit("diffusion3d_with_a_very_long_name-managed", TEXT_BODY, 15);
    assert_string_equal(fitted, "diffusion3d_with_…e-managed");
    free(fitted);
}

/* The space that a `set label` line of a script takes. */
static struct box box_of_label(const char *line)
{
    struct text text = {0};
    const char *at = line + strlen("set label ");
    char quote = *at++;
    for (text_add(&text, ""); *at != quote || at[1] == quote; at += *at == quote ? 2 : 1) {
        char byte = *at;
        if (quote == '"' && byte == '\\') {
            byte = (char)((at[1] - '0') * 64 + (at[2] - '0') * 8 + at[3] - '0');
            at += 3;
        }
        text_add_bytes(&text, &byte, 1);
    }
    char *rest;
    double x = strtod(at + strlen("' at "), &rest);
    double y = strtod(rest + 1, &rest);
    enum text_style style = 0;
    while (text.length && strcmp(strchr(rest, '@') + 1, lettering_macro(style)) != 0)
        style++;
    double width = lettering_width(text.data, style);
    double half = lettering_height(style) / 2;
    text_free(&text);
    double before = strstr(rest, " center") ? width / 2 : strstr(rest, " right") ? width : 0;
    if (strstr(rest, " rotate"))
        return (struct box){x - half, y + before - width, x + half, y + before};
    return (struct box){x - before, y - half, x - before + width, y + half};
}

static bool overlap(struct box a, struct box b)
{
    const double rounding = 0.02;
    return a.left + rounding < b.right && b.left + rounding < a.right && a.top + rounding < b.bottom &&
           b.top + rounding < a.bottom;
}

static const struct figure_style STYLES[] = {
    {THEME_SCREEN, .width = 0},
    {THEME_PAPER, .width = 3.3 * POINTS_PER_INCH},
    {THEME_GREY, .width = 7 * POINTS_PER_INCH},
    {THEME_SCREEN, .width = 4 * POINTS_PER_INCH},
    {THEME_PAPER, 5 * POINTS_PER_INCH, 6 * POINTS_PER_INCH, .font_size = 10},
};

static const struct figure_style *style_of(uint64_t round)
{
    return &STYLES[round % COUNT_OF(STYLES)];
}

static double variable_of(const struct figure *figure, const char *assignment)
{
    return strtod(strstr(figure->script.data, assignment) + strlen(assignment), NULL);
}

/* A figure may be refused only on a page, and for its size. Returns `drawn`. */
static bool check_and_free(bool drawn, struct figure *figure, struct error *error, uint64_t round)
{
    if (!drawn) {
        assert_non_null(strstr(error->message, "cannot fit"));
        assert_true(style_of(round)->width > 0);
        *error = (struct error){0};
        return false;
    }
    double across = variable_of(figure, "\nacross = ");
    double down = variable_of(figure, ";  down = ");
    enum {
        LABEL_LIMIT = 3000
    };
    static struct box boxes[LABEL_LIMIT];
    static const char *lines[LABEL_LIMIT];
    size_t count = 0;
    for (char *rest = figure->script.data, *line; (line = strsep(&rest, "\n"));) {
        if (strncmp(line, "set label ", strlen("set label ")) != 0 ||
            strncmp(line, "set label '' at", strlen("set label '' at")) == 0)
            continue;
        assert_true(count < LABEL_LIMIT);
        struct box box = boxes[count] = box_of_label(lines[count] = line);
        if (!(box.left >= 0 && box.top >= 0 && box.right <= across && box.bottom <= down))
            fail_msg("round %ju: off the page: %s", (uintmax_t)round, line);
        for (size_t i = 0; i < count; i++)
            if (overlap(boxes[i], box))
                fail_msg("round %ju: these overlap:\n%s\n%s", (uintmax_t)round, lines[i], line);
        count++;
    }
    assert_true(count > 3);
    assert_null(strstr(figure->data.data, " nan"));
    assert_null(strstr(figure->data.data, " inf"));
    figure_free(figure);
    return true;
}

TEST(labels_of_timelines_and_page_maps_never_overlap)
{
    size_t timelines = 0;
    size_t page_maps = 0;
    for (uint64_t round = 1; round <= 150; round++) {
        uint64_t seed = round;
        struct run *runs[] = {test_random_run(&seed, 1 + round), test_random_run(&seed, 30)};
        for (size_t i = 0; i < COUNT_OF(runs); i++)
            runs[i]->label.title = random_name(&seed);
        runs[0]->synthetic = round % 3 ? NULL : string_copy("");
        struct figure figure;
        struct error error = {0};
        size_t count = 1 + round % 2;
        const struct analysis *const *analyses = all_analysed(runs, count);
        timelines += check_and_free(figure_timeline(&figure, style_of(round), analyses, count, &error),
                                    &figure, &error, round);
        if (figure_pages(&figure, style_of(round), analyses, count, &error))
            page_maps += check_and_free(true, &figure, &error, round);
        run_free(runs[0]);
        run_free(runs[1]);
    }
    assert_true(timelines > 120 && page_maps > 100);
}

enum {
    RUN_LIMIT = 3 * 6 * 4 /* folders, programs, variants */
};

static size_t make_folders(uint64_t *seed, struct run *runs[RUN_LIMIT])
{
    size_t groups = (size_t)random_between(seed, 1, 3);
    size_t programs = (size_t)random_between(seed, 1, 6);
    size_t variants = (size_t)random_between(seed, 2, 4);
    char *words[6];
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = random_name(seed);
    size_t count = groups * programs * variants;
    for (size_t i = 0; i < count; i++) {
        struct run *run = runs[i] = test_random_run(seed, 30);
        if (i < 2) /* so that some pair has a slowdown */
            test_add(run, &(struct event){SECOND, MICROSECOND, .kind = EVENT_KERNEL}, 1);
        free(run->source);
        run->source = string_format("file%zu", i);
        run->label = (struct run_label){
            .title = random_name(seed),
            .group = groups > 1 ? string_format("%s%zu", words[0], i / variants / programs) : NULL,
            .name = string_format("%s%zu", words[i / variants % programs], i / variants % programs),
            .variant = i % variants ? string_format("%s%zu", words[i % variants], i % variants)
                                    : string_copy("explicit"),
            .repeat = -1,
            .rank = -1};
    }
    for (size_t i = 0; i < COUNT_OF(words); i++)
        free(words[i]);
    return count;
}

TEST(labels_of_studies_never_overlap)
{
    size_t drawn = 0;
    for (uint64_t round = 1; round <= 60; round++) {
        uint64_t seed = round;
        struct run *runs[RUN_LIMIT];
        size_t count = make_folders(&seed, runs);
        struct run_table table;
        run_table_of(&table, all_analysed(runs, count), NULL, count);
        struct study study = {0};
        study_build(&study, &table, &(struct study_options){.gap_cap = DEFAULT_GAP_CAP});
        struct figure figure;
        struct error error = {0};
        const struct figure_style *style = style_of(round);
        drawn += check_and_free(figure_slowdown(&figure, style, &study, &error), &figure, &error, round);
        drawn += check_and_free(figure_ratios(&figure, style, &study, &error), &figure, &error, round);
        drawn += check_and_free(figure_breakdown(&figure, style, round % 4 ? &study : NULL,
                                                 all_analysed(runs, count), count, &error),
                                &figure, &error, round);
        study_free(&study);
        run_table_free(&table);
        for (size_t i = 0; i < count; i++)
            run_free(runs[i]);
    }
    assert_true(drawn > 150);
}

TEST(labels_of_ranks_never_overlap)
{
    for (uint64_t round = 1; round <= 22; round++) {
        uint64_t seed = round;
        size_t count = (size_t)random_between(&seed, 2, INT64_C(2) << (round % 11));
        struct run **runs = memory_zeroed(count, sizeof *runs);
        int rank = 0;
        for (size_t i = 0; i < count; i++) {
            runs[i] = test_random_run(&seed, 10);
            runs[i]->label = (struct run_label){.name = string_copy("app"), .repeat = -1, .rank = rank};

            rank += (int)random_between(&seed, 1, round % 3 ? 1 : 100000);
        }
        struct rank_sets sets = rank_sets_of(tabled(runs, count), NULL);
        struct figure figure;
        assert_int_equal(sets.count, 1);
        struct error error = {0};
        bool drawn = figure_ranks(&figure, style_of(round), sets.items, MEASURES_OF_RANKS, &error);
        assert_true(!drawn || figure.data.length < 300 * KIB);
        check_and_free(drawn, &figure, &error, round);
        rank_sets_free(&sets);
        for (size_t i = 0; i < count; i++)
            run_free(runs[i]);
        free((void *)runs);
    }
}

TEST(noise_cannot_make_a_figure_large)
{
    size_t count = 100000;
    struct event *events = memory_zeroed(count, sizeof *events);
    uint64_t seed = 1;
    for (size_t i = 0; i < count; i++) {
        events[i] = (struct event){(int64_t)i * 1000 + 1, .bytes = 4 * KIB};
        events[i].kind = (unsigned)random_between(&seed, EVENT_UM_HTOD, EVENT_GPU_FAULT);
        events[i].duration = events[i].kind == EVENT_CPU_FAULT ? 0 : random_between(&seed, 0, 5000);
        events[i].address = (uint64_t)random_between(&seed, 1, 4096) * 4 * KIB;
    }
    struct run *run = test_run();
    test_add(run, events, count);
    struct figure figure;
    assert_true(figure_timeline(&figure, STYLES, all_analysed(&run, 1), 1, &(struct error){0}));
    assert_true(figure.data.length < 150 * KIB);
    figure_free(&figure);
    assert_true(figure_pages(&figure, STYLES, all_analysed(&run, 1), 1, &(struct error){0}));
    assert_true(figure.data.length < 250 * KIB);
    figure_free(&figure);
    run_free(run);
    free(events);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quoting_leaves_only_text),
        cmocka_unit_test(fitted_text_is_clean_and_fits),
        cmocka_unit_test(a_long_name_keeps_both_ends),
        cmocka_unit_test(labels_of_timelines_and_page_maps_never_overlap),
        cmocka_unit_test(labels_of_studies_never_overlap),
        cmocka_unit_test(labels_of_ranks_never_overlap),
        cmocka_unit_test(noise_cannot_make_a_figure_large),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
