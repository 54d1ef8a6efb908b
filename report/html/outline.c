#include "report/html/outline.h"

#include <stdlib.h>
#include <string.h>

enum {
    OUTLIERS_PER_SET = 2
};

/* A pattern's factors say more than a file's name, in fewer words. `also` are named beside those that vary.
 */
static char *name_of_row(const struct run_table *table, const struct run_row *row, uint32_t also,
                         const struct run *run)
{
    uint32_t factors = table->patterned ? run_table_varying(table) : 0;
    return factors ? row_name(table, row, factors | also) : string_copy(run_title(run));
}

static void add_run(struct chapter *chapter, const struct analysis *run, char *name)
{
    chapter->names[chapter->run_count] = name;
    chapter->runs[chapter->run_count++] = run;
}

/* Takes over the title. */
static struct chapter *add_chapter(struct outline *outline, char *title)
{
    outline->chapters = memory_reserve(outline->chapters, &outline->chapter_capacity,
                                       outline->chapter_count + 1, sizeof *outline->chapters);
    outline->chapters[outline->chapter_count] = (struct chapter){.title = title};
    return &outline->chapters[outline->chapter_count++];
}

/* Takes over the name. */
static void add_alone(struct outline *outline, const struct analysis *run, char *name, const char *remark)
{
    add_run(add_chapter(outline, string_format("%s%s", name, remark)), run, name);
}

/* Pairs that share a baseline, in as few chapters as hold them. */
static void add_program(struct outline *outline, const struct comparison *const *pairs, size_t count)
{
    const size_t most = FIGURE_RUN_LIMIT - 1;
    const struct run_table *table = outline->study->table;
    struct chapter *chapter = NULL;
    for (size_t i = 0; i < count; i++) {
        if (i % most == 0) {
            struct text title = {0};
            text_add(&title, pairs[i]->group ? pairs[i]->group : "");
            text_join(&title, "/", pairs[i]->name);
            const struct comparison *last = pairs[i + most < count ? i + most - 1 : count - 1];
            if (count > most)
                text_addf(&title, ": %s%s%s", pairs[i]->candidate.variant, last == pairs[i] ? "" : " to ",
                          last == pairs[i] ? "" : last->candidate.variant);
            chapter = add_chapter(outline, text_take(&title));
            add_run(chapter, pairs[i]->baseline.analysis,
                    name_of_row(table, pairs[i]->baseline_row, 0, pairs[i]->baseline.run));
        }
        chapter->pairs[chapter->pair_count++] = pairs[i];
        add_run(chapter, pairs[i]->candidate.analysis,
                name_of_row(table, pairs[i]->candidate_row, 0, pairs[i]->candidate.run));
    }
}

/* Rows and pairs each lie in one array, so their addresses give their order. */
static int by_baseline(const void *a, const void *b)
{
    const struct comparison *left = *(const struct comparison *const *)a;
    const struct comparison *right = *(const struct comparison *const *)b;
    if (left->baseline_row != right->baseline_row)
        return left->baseline_row < right->baseline_row ? -1 : 1;
    return (left > right) - (left < right);
}

static void add_programs(struct outline *outline)
{
    size_t count = outline->study->pair_count;
    const struct comparison **pairs = memory_zeroed(count + 1, sizeof *pairs);
    for (size_t i = 0; i < count; i++)
        pairs[i] = &outline->study->pairs[i];
    qsort((void *)pairs, count, sizeof *pairs, by_baseline);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && pairs[end]->baseline.run == pairs[first]->baseline.run)
            end++;
        add_program(outline, pairs + first, end - first);
    }
    free((void *)pairs);
}

static void add_members(struct outline *outline, const struct rank_set *set)
{
    const struct analysis *median = set->median->analysis;
    if (!outline->study->paired[set->median - outline->study->table->rows])
        add_alone(outline, median, string_copy(run_title(median->run)), " (median kernel time)");
    for (size_t i = 0; i < set->outlier_count && i < OUTLIERS_PER_SET; i++) {
        const struct analysis *run = set->members[set->outliers[i].member];
        if (run != median)
            add_alone(outline, run, string_copy(run_title(run->run)), " (stands out)");
    }
}

/* FILE, of a run that is FILE#N; otherwise 0. */
static uint32_t file_of_many_runs(struct names *files, const struct run *run)
{
    const char *mark = strrchr(run->source, '#');
    return mark ? names_intern(files, run->source, (size_t)(mark - run->source)) : 0;
}

static void add_unpaired(struct outline *outline)
{
    const struct study *study = outline->study;
    outline->ranks = rank_sets_of(study->table, study->paired);
    for (size_t i = 0; i < outline->ranks.count; i++)
        add_members(outline, &outline->ranks.items[i]);

    /* Where a log holds several runs of a program and one of them was matched, the rest are only named. */
    struct names files = {0};
    for (size_t i = 0; i < study->pair_count; i++) {
        file_of_many_runs(&files, study->pairs[i].baseline.run);
        file_of_many_runs(&files, study->pairs[i].candidate.run);
    }
    uint32_t paired_files = files.count;
    for (size_t i = 0; i < study->table->row_count; i++) {
        const struct run_row *row = &study->table->rows[i];
        uint32_t file = file_of_many_runs(&files, row->run);
        if (!outline->ranks.in_set[i] && !study->paired[i] && (!file || file > paired_files))
            add_alone(outline, row->analysis,
                      name_of_row(study->table, row, study->table->within_runs, row->run), "");
    }
    names_free(&files);
}

void outline_make(struct outline *outline, const struct study *study)
{
    *outline = (struct outline){.study = study};
    add_programs(outline);
    add_unpaired(outline);
}

bool outline_is_single(const struct outline *outline)
{
    return outline->chapter_count == 1 && !outline->ranks.count &&
           outline->study->pair_count <= MOST_PAIRS_IN_FULL;
}

void outline_free(struct outline *outline)
{
    for (size_t i = 0; i < outline->chapter_count; i++) {
        free(outline->chapters[i].title);
        for (size_t j = 0; j < outline->chapters[i].run_count; j++)
            free(outline->chapters[i].names[j]);
    }
    free(outline->chapters);
    rank_sets_free(&outline->ranks);
}

struct name page_file(size_t page)
{
    return page ? named("page-%zu.html", page + 1) : named("index.html");
}

struct name link_to_page_of(size_t chapter)
{
    return chapter < CHAPTERS_PER_PAGE ? (struct name){""} : page_file(chapter / CHAPTERS_PER_PAGE);
}

struct name link_to_chapter(size_t chapter)
{
    return named("%s#chapter-%zu", link_to_page_of(chapter).text, chapter + 1);
}

struct name finding_stem(size_t chapter, size_t run)
{
    return named("finding-%zu-%zu", chapter + 1, run + 1);
}
