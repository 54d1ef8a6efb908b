#include "report/html/outline.h"

#include <stdlib.h>
#include <string.h>

enum {
    OUTLIERS_PER_SET = 2
};

/* Takes over the title. NULL beyond the limit. */
static struct chapter *add_chapter(struct outline *outline, char *title, const struct analysis *run)
{
    if (outline->chapter_count == CHAPTER_LIMIT) {
        outline->left_out++;
        free(title);
        return NULL;
    }
    struct chapter *chapter = &outline->chapters[outline->chapter_count++];
    *chapter = (struct chapter){.title = title, .runs = {run}, .run_count = 1};
    return chapter;
}

static void add_pairs(struct outline *outline)
{
    const struct study *study = outline->study;
    struct chapter *chapter = NULL;
    for (size_t i = 0; i < study->pair_count; i++) {
        const struct comparison *pair = &study->pairs[i];
        if (!i || pair[-1].baseline.run != pair->baseline.run ||
            (chapter && chapter->run_count == FIGURE_RUN_LIMIT))
            chapter = add_chapter(
                outline,
                string_format("%s%s%s", pair->group ? pair->group : "", pair->group ? "/" : "", pair->name),
                pair->baseline.analysis);
        if (chapter) {
            chapter->pairs[chapter->pair_count++] = pair;
            chapter->runs[chapter->run_count++] = pair->candidate.analysis;
        }
    }
}

static bool is_unpaired(const struct study *study, const struct analysis *run)
{
    for (size_t i = 0; i < study->unpaired_count; i++)
        if (study->unpaired[i].analysis == run)
            return true;
    return false;
}

/* By kernel time, as nearly as the members allow. */
static size_t median_member(const struct rank_set *set)
{
    int64_t median = set->dispersions[MEASURE_KERNEL_NS].median;
    size_t best = 0;
    int64_t best_distance = INT64_MAX;
    for (size_t i = 0; known(median) && i < set->count; i++) {
        int64_t distance = known_difference(measure_read(set->members[i], MEASURE_KERNEL_NS), median);
        if (known(distance) && llabs(distance) < best_distance) {
            best = i;
            best_distance = llabs(distance);
        }
    }
    return best;
}

static void add_members(struct outline *outline, const struct rank_set *set)
{
    size_t median = median_member(set);
    if (is_unpaired(outline->study, set->members[median]))
        add_chapter(outline, string_format("%s (median kernel time)", run_title(set->members[median]->run)),
                    set->members[median]);
    for (size_t i = 0; i < set->outlier_count && i < OUTLIERS_PER_SET; i++) {
        const struct analysis *run = set->members[set->outliers[i].member];
        if (run != set->members[median])
            add_chapter(outline, string_format("%s (stands out)", run_title(run->run)), run);
    }
}

/* As when a log holds several runs of a program, and one of them was matched. */
static bool shares_file_with_a_pair(const struct study *study, const struct run *run)
{
    const char *mark = strrchr(run->source, '#');
    for (size_t i = 0; mark && i < study->pair_count; i++) {
        size_t length = (size_t)(mark - run->source) + 1;
        if (strncmp(study->pairs[i].baseline.run->source, run->source, length) == 0 ||
            strncmp(study->pairs[i].candidate.run->source, run->source, length) == 0)
            return true;
    }
    return false;
}

void outline_make(struct outline *outline, const struct study *study, const struct analysis *const *runs,
                  size_t count)
{
    *outline = (struct outline){.study = study};
    add_pairs(outline);

    /* The repeats of a pair are summed up by its interval already. */
    const struct analysis **loose = memory_zeroed(count, sizeof(const struct analysis *));
    size_t loose_count = 0;
    for (size_t i = 0; i < count; i++)
        if (runs[i]->run->label.rank >= 0 || is_unpaired(study, runs[i]))
            loose[loose_count++] = runs[i];
    outline->ranks = rank_sets_find(loose, loose_count);
    for (size_t i = 0; i < outline->ranks.count; i++)
        add_members(outline, &outline->ranks.items[i]);
    for (size_t i = 0; i < loose_count; i++)
        if (!outline->ranks.in_set[i] && is_unpaired(study, loose[i]) &&
            !shares_file_with_a_pair(study, loose[i]->run))
            add_chapter(outline, string_copy(run_title(loose[i]->run)), loose[i]);
    free(loose);
}

bool outline_is_single(const struct outline *outline)
{
    return outline->chapter_count == 1 && !outline->ranks.count;
}

void outline_free(struct outline *outline)
{
    for (size_t i = 0; i < outline->chapter_count; i++)
        free(outline->chapters[i].title);
    rank_sets_free(&outline->ranks);
}
