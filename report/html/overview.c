#include "report/html/overview.h"

#include "report/comparison.h"
#include "report/html/markup.h"
#include "report/ranks.h"
#include "report/runs.h"
#include "report/study.h"

#include <stdlib.h>

enum {
    MOST_BARS = 60,
    MOST_RANK_SETS = 24,
    MOST_RANK_FIGURES = 8,
    FEWEST_PROGRAMS_FOR_COLUMNS = 3
};

/* Each pair leads to its chapter. */
static void describe_pairs(struct document *document, const struct outline *outline)
{
    const struct study *study = outline->study;
    struct name *chapters = memory_zeroed(outline->chapter_count, sizeof *chapters);
    const char **links = memory_zeroed(study->pair_count, sizeof *links);
    for (size_t i = 0; i < outline->chapter_count; i++) {
        chapters[i] = link_to_chapter(i);
        for (size_t j = 0; j < outline->chapters[i].pair_count; j++)
            links[outline->chapters[i].pairs[j] - study->pairs] = chapters[i].text;
    }
    study_describe(document, study, (struct study_view){.links = links});
    study_describe_doubts(document, study);
    free((void *)links);
    free(chapters);
}

void overview_describe(struct document *document, const struct report *report)
{
    const struct outline *outline = &report->outline;
    const struct study *study = outline->study;
    if (study->pair_count > 1) {
        describe_pairs(document, outline);
    } else if (study->pair_count) {
        struct document comparison = {0};
        comparison_describe(&comparison, study->pairs, 0);
        document_move_opening(document, &comparison);
        document_free(&comparison);
    } else if (report->sweep) {
        sweep_describe(document, report->sweep);
    } else if (!outline->ranks.count) {
        document_add(document, BLOCK_CONCLUSION,
                     "No two of these runs make a pair, so there is no slowdown to give.");
        char *advice = study_pairing_advice(study);
        document_add(document, BLOCK_PARAGRAPH, "%s", advice);
        free(advice);
    }
    if (!study->pair_count && !outline->ranks.count)
        runs_describe(document, &(struct runs_view){.table = study->table}, MOST_BARS);
    if (study->pair_count > 1 || (!outline->ranks.count && !report->sweep))
        study_describe_unpaired(document, study);
    for (size_t i = 0; i < outline->ranks.count && i < MOST_RANK_SETS; i++) {
        document_add(document, BLOCK_SUBHEADING, "%s", outline->ranks.items[i].title);
        ranks_describe(document, &outline->ranks.items[i]);
    }
    if (outline->ranks.count > MOST_RANK_SETS)
        document_add(document, BLOCK_PARAGRAPH, "%zu more sets of runs have only their chapters here.",
                     outline->ranks.count - MOST_RANK_SETS);
}

static bool is_suite(const struct outline *outline)
{
    return outline->chapter_count >= FEWEST_PROGRAMS_FOR_COLUMNS &&
           outline->chapters[FEWEST_PROGRAMS_FOR_COLUMNS - 1].pair_count;
}

static void add_slowdown(struct draft *draft, const struct report *report, bool with_times)
{
    struct picture *picture = draft_add_picture(draft, with_times ? "slowdown" : "ratios", "");
    (with_times ? figure_slowdown : figure_ratios)(&picture->figure, &report->style, report->study,
                                                   &picture->error);
}

void overview_add_lead_figure(struct draft *draft, const struct report *report)
{
    if (report->sweep) {
        struct picture *picture = draft_add_picture(draft, "sweep", "");
        figure_sweep(&picture->figure, &report->style, report->sweep, &report->axes, &picture->error);
    } else if (report->study->pair_count) {
        add_slowdown(draft, report, !is_suite(&report->outline));
    }
}

void overview_add_figures(struct draft *draft, const struct report *report)
{
    const struct outline *outline = &report->outline;
    size_t pairs = report->study->pair_count;
    bool fits_bars = (pairs ? pairs : outline->chapter_count) <= MOST_BARS;
    if (fits_bars && pairs && (report->sweep || is_suite(outline)))
        add_slowdown(draft, report, true);
    for (size_t i = 0; i < outline->ranks.count && i < MOST_RANK_FIGURES; i++) {
        struct picture *picture =
            draft_add_picture(draft, "ranks", outline->ranks.count > 1 ? named("-%zu", i + 1).text : "");
        figure_ranks(&picture->figure, &report->style, &outline->ranks.items[i], MEASURES_OF_RANKS,
                     &picture->error);
    }
    if (!fits_bars) {
        html_prose(&draft->html, "p class=\"caption\"",
                   "These runs are too many for bars; `umscope plot` draws those that --where chooses.");
        return;
    }
    const struct analysis **singles = memory_zeroed(outline->chapter_count, sizeof(const struct analysis *));
    size_t count = 0;
    for (size_t i = 0; i < outline->chapter_count; i++)
        if (!outline->chapters[i].pair_count)
            singles[count++] = outline->chapters[i].runs[0];
    struct picture *picture = draft_add_picture(draft, "breakdown", "");
    figure_breakdown(&picture->figure, &report->style, report->study, singles, count, &picture->error);
    free(singles);
}
