#include "report/html/overview.h"

#include "report/comparison.h"
#include "report/ranks.h"
#include "report/study.h"

#include <stdlib.h>

enum {
    MOST_RANK_SETS = 24,
    MOST_RANK_FIGURES = 8,
    FEWEST_PROGRAMS_FOR_COLUMNS = 3
};

void overview_describe(struct document *document, const struct outline *outline)
{
    const struct study *study = outline->study;
    if (study->pair_count > 1) {
        study_describe(document, study, (struct study_view){.every_pair = true});
    } else if (study->pair_count) {
        struct document comparison = {0};
        comparison_describe(&comparison, study->pairs, 0);
        document_move_opening(document, &comparison);
        document_free(&comparison);
    } else if (!outline->ranks.count) {
        document_add(document, BLOCK_CONCLUSION,
                     "No two of these runs make a pair, so there is no slowdown to give.");
        char *advice = study_pairing_advice(study);
        document_add(document, BLOCK_PARAGRAPH, "%s", advice);
        free(advice);
    }
    if (study->pair_count > 1 || !outline->ranks.count)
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

static void add_slowdown(struct draft *draft, const struct report_request *request)
{
    struct picture picture = {.kind = "slowdown"};
    picture.possible =
        figure_slowdown(&picture.figure, &request->style, request->outline->study, &picture.error);
    draft_add_picture(draft, &picture, "");
}

void overview_add_lead_figure(struct draft *draft, const struct report_request *request)
{
    const struct study *study = request->outline->study;
    if (is_suite(request->outline)) {
        struct picture picture = {.kind = "ratios"};
        picture.possible = figure_ratios(&picture.figure, &request->style, study, &picture.error);
        draft_add_picture(draft, &picture, "");
    } else if (study->pair_count) {
        add_slowdown(draft, request);
    }
}

void overview_add_figures(struct draft *draft, const struct report_request *request)
{
    const struct outline *outline = request->outline;
    if (is_suite(outline))
        add_slowdown(draft, request);
    for (size_t i = 0; i < outline->ranks.count && i < MOST_RANK_FIGURES; i++) {
        struct picture picture = {.kind = "ranks"};
        picture.possible = figure_ranks(&picture.figure, &request->style, &outline->ranks.items[i],
                                        MEASURES_OF_RANKS, &picture.error);
        char *suffix = string_format("-%zu", i + 1);
        draft_add_picture(draft, &picture, outline->ranks.count > 1 ? suffix : "");
        free(suffix);
    }
    const struct analysis **singles = memory_zeroed(outline->chapter_count, sizeof(const struct analysis *));
    size_t count = 0;
    for (size_t i = 0; i < outline->chapter_count; i++)
        if (!outline->chapters[i].pair_count)
            singles[count++] = outline->chapters[i].runs[0];
    struct picture picture = {.kind = "breakdown"};
    picture.possible =
        figure_breakdown(&picture.figure, &request->style, outline->study, singles, count, &picture.error);
    draft_add_picture(draft, &picture, "");
    free(singles);
}
