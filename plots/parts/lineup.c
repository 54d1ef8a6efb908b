#include "plots/parts/lineup.h"

#include "analyze/comparison/side.h"
#include "plots/remarks.h"

#include <math.h>
#include <stdlib.h>

static void add_group(struct lineup *lineup, const char *name)
{
    lineup->groups[lineup->group_count++] = (struct lineup_group){string_copy(name), .first = lineup->count};
}

static void add_bar(struct lineup *lineup, struct lineup_bar bar, const char *variant, const char *folder)
{
    bar.label =
        string_format("%s%s%s", variant ? variant : "", variant && folder ? ", " : "", folder ? folder : "");
    bar.group = lineup->group_count - 1;
    if (bar.side && !is_candidate(&bar))
        bar.series = lineup->series_count;
    lineup->groups[bar.group].count++;
    lineup->bars[lineup->count++] = bar;
    for (size_t i = 0; bar.side && i < bar.side->run_count; i++)
        caveats_add(&lineup->caveats, bar.side->runs[i]->run);
}

/* Of several factors in which pairs differ, the one with most values that are not numbers names the programs.
 */
static void place_pairs(struct lineup *lineup, const struct study *study)
{
    const struct run_table *table = study->table;
    uint32_t own = study->baseline_factors ? run_table_varying(table) & ~study->baseline_factors : 0;
    uint32_t widest = 0;
    bool has_numbers = false;
    for (size_t i = 0, best = 0; i < table->factor_count; i++) {
        const struct table_factor *factor = &table->factors[i];
        if (!(own & FACTOR_BIT(i)))
            continue;
        size_t claim = factor->level_count + (factor->numeric ? 0 : table->row_count);
        widest = claim > best ? FACTOR_BIT(i) : widest;
        best = claim > best ? claim : best;
        has_numbers |= factor->numeric;
    }
    bool by_factor = own & (own - 1) && (table->patterned || has_numbers);
    lineup->setting_factors = by_factor ? own & ~widest : 0;
    bool differ = false;
    struct placed_pair *pairs = lineup->pairs;
    for (size_t i = 0; i < lineup->pair_count; i++) {
        const struct comparison *pair = pairs[i].pair = &study->pairs[i];
        pairs[i].program = by_factor ? row_name(table, pair->candidate_row, widest) : string_copy(pair->name);
        pairs[i].setting = by_factor ? row_name(table, pair->candidate_row, lineup->setting_factors)
                                     : string_copy(pair->group);
        differ |= !same_text(pairs[i].setting, pairs[0].setting);
        lineup->baseline =
            !i || same_text(pair->baseline.variant, lineup->baseline) ? pair->baseline.variant : NULL;
    }
    for (size_t i = 0; i < lineup->pair_count && !differ; i++) {
        free(pairs[i].setting);
        pairs[i].setting = NULL;
    }
}

static size_t series_of(const struct lineup *lineup, const struct placed_pair *placed)
{
    size_t i = 0;
    while (i < lineup->series_count &&
           !(same_text(lineup->series[i]->setting, placed->setting) &&
             same_text(lineup->series[i]->pair->candidate.variant, placed->pair->candidate.variant)))
        i++;
    return i;
}

static void find_series(struct lineup *lineup, const struct study *study)
{
    uint32_t factors = study->table->patterned ? study->baseline_factors | lineup->setting_factors : 0;
    struct placed_pair *end = lineup->pairs + lineup->pair_count;
    for (const struct placed_pair *placed = lineup->pairs; placed < end; placed++) {
        if (series_of(lineup, placed) < lineup->series_count)
            continue;
        size_t at = lineup->series_count++;
        for (; at && factors &&
               levels_compare(lineup->series[at - 1]->pair->candidate_row->levels,
                              placed->pair->candidate_row->levels, factors) > 0;
             at--)
            lineup->series[at] = lineup->series[at - 1];
        lineup->series[at] = placed;
    }
    for (struct placed_pair *placed = lineup->pairs; placed < end; placed++)
        placed->series = series_of(lineup, placed);
}

static bool joins_group(const struct lineup *lineup, const struct placed_pair *placed, unsigned parts)
{
    const struct lineup_group *group = &lineup->groups[lineup->group_count - 1];
    const struct lineup_bar *leader = &lineup->bars[group->first];
    const struct comparison *pair = placed->pair;
    if (!same_text(group->name, placed->program))
        return false;
    if (parts & LINEUP_BASELINES)
        return leader->pair->baseline.run == pair->baseline.run &&
               same_text(leader->setting, placed->setting) &&
               leader->pair->baseline.time.total == pair->baseline.time.total;
    for (const struct lineup_bar *bar = leader; bar < lineup->bars + lineup->count; bar++)
        if (bar->series == placed->series)
            return false;
    return same_text(leader->pair->baseline.variant, pair->baseline.variant);
}

static void add_pairs(struct lineup *lineup, unsigned parts)
{
    struct placed_pair *end = lineup->pairs + lineup->pair_count;
    for (struct placed_pair *program = lineup->pairs; program < end; program++)
        for (struct placed_pair *first = program; first < end; first++) {
            if (first->added || !same_text(first->program, program->program))
                continue;
            add_group(lineup, first->program);
            if (parts & LINEUP_BASELINES)
                add_bar(lineup,
                        (struct lineup_bar){&first->pair->baseline, first->pair, .setting = first->setting},
                        first->pair->baseline.variant, NULL);
            for (struct placed_pair *placed = first; placed < end; placed++) {
                const struct comparison *pair = placed->pair;
                if (placed->added || (placed > first && !joins_group(lineup, placed, parts)))
                    continue;
                placed->added = true;
                add_bar(lineup,
                        (struct lineup_bar){&pair->candidate, pair, .setting = placed->setting,
                                            .series = placed->series},
                        pair->candidate.variant, parts & LINEUP_BASELINES ? NULL : placed->setting);
                for (size_t i = 0; i < pair->baseline.run_count; i++)
                    caveats_add(&lineup->caveats, pair->baseline.runs[i]->run);
            }
        }
}

static bool is_paired(const struct study *study, const struct analysis *run)
{
    for (size_t i = 0; study && i < study->pair_count * 2; i++) {
        const struct side *side = i % 2 ? &study->pairs[i / 2].candidate : &study->pairs[i / 2].baseline;
        for (size_t j = 0; j < side->run_count; j++)
            if (side->runs[j]->run == run->run)
                return true;
    }
    return false;
}

/* Runs of one program that follow each other make a group. A pattern's first factor is taken for the program.
 */
static void add_single(struct lineup *lineup, const struct run_table *table, const struct analysis *analysis)
{
    const struct run_label *label = &analysis->run->label;
    uint32_t factors = table && table->patterned ? run_table_varying(table) : 0;
    const struct run_row *row = factors ? table->rows : NULL;
    while (row && row->analysis != analysis)
        row++;
    bool by_variant = label->name && label->variant && label->repeat < 0 && label->rank < 0;
    uint32_t first_factor = factors & -factors;
    struct run_row *own_row = &lineup->single_rows[lineup->single_count];
    *own_row = (struct run_row){.run = analysis->run, .analysis = analysis};
    struct side *side = &lineup->singles[lineup->single_count++];
    *side = side_begin(&(struct row_set){&(const struct run_row *){own_row}, 1});
    char *program = row ? row_name(table, row, first_factor)
                        : string_copy(by_variant ? label->name : run_title(analysis->run));
    char *variant =
        row ? row_name(table, row, factors & ~first_factor) : string_copy(by_variant ? label->variant : "");
    const struct lineup_bar *last = lineup->single_count > 1 ? &lineup->bars[lineup->count - 1] : NULL;
    if (!last || !*variant || !same_text(lineup->groups[last->group].name, program) ||
        !same_text(last->setting, label->group) || same_text(last->label, variant))
        add_group(lineup, program);
    add_bar(lineup, (struct lineup_bar){side, .setting = label->group}, variant, NULL);
    free(variant);
    free(program);
}

/* Says which programs the means are over, if not all. False if there are too few. */
static bool describe_means(struct lineup *lineup, const struct means *means)
{
    bool enough = means->count > 1 ? means->shared.count > 1 : means->series->mean.pair_count > 1;
    if (!enough && means->programs.count > 1 && means->count > 1)
        text_add(&lineup->footnotes,
                 "No means, as fewer than two programs are comparable in every series.\n");
    if (enough && means->shared.count < means->programs.count) {
        char *programs = shared_programs_remark(means, "programs", "series");
        text_addf(&lineup->footnotes, "Means are over %s.\n", programs);
        free(programs);
    }
    return enough;
}

static void add_mean_bars(struct lineup *lineup, const struct means *means, bool apart)
{
    if (means->count < lineup->series_count) {
        add_group(lineup, "Geomean");
        add_bar(lineup, (struct lineup_bar){.mean = means->series->mean, .series = lineup->series_count},
                "all", NULL);
        return;
    }
    /* Beside baselines, settings head the groups if each has several bars, and otherwise label the bars. */
    bool one_variant = true;
    for (size_t i = 0; i < lineup->series_count; i++)
        one_variant &=
            same_text(lineup->series[i]->pair->candidate.variant, lineup->pairs->pair->candidate.variant);
    bool added[PAIR_LIMIT] = {false};
    for (size_t i = 0; i < lineup->series_count; i++)
        added[i] = means->series[i].mean.pair_count < 2;
    for (size_t first = 0; first < lineup->series_count; first++) {
        if (added[first])
            continue;
        const char *heading = apart && !one_variant ? lineup->series[first]->setting : NULL;
        add_group(lineup, "Geomean");
        for (size_t i = first; i < lineup->series_count; i++) {
            const char *setting = lineup->series[i]->setting;
            if (added[i] || (heading && !same_text(setting, heading)))
                continue;
            added[i] = true;
            add_bar(lineup,
                    (struct lineup_bar){.mean = means->series[i].mean, .setting = heading, .series = i},
                    apart && one_variant && setting ? NULL : lineup->series[i]->pair->candidate.variant,
                    heading ? NULL : setting);
        }
    }
}

/* One for each series; or one of all, for pairs that were named outright. */
static void add_means(struct lineup *lineup, bool outright, bool apart)
{
    struct means means = {0};
    for (const struct placed_pair *it = lineup->pairs; it < lineup->pairs + lineup->pair_count; it++)
        means_add(&means, it->pair, outright ? 0 : it->series, it->program);
    means_take(&means);
    if (describe_means(lineup, &means))
        add_mean_bars(lineup, &means, apart);
    means_free(&means);
}

/* Each is counted under its program's name, and listed unless the figure is of one other program. */
static void mark_failures(struct lineup *lineup, const struct study *study, unsigned parts)
{
    const struct run_table *table = study->table;
    uint32_t all = (uint32_t)((1ULL << table->factor_count) - 1) & ~table->within_runs;
    uint32_t own = all & ~study->baseline_factors & ~(parts & LINEUP_BASELINES ? 0 : lineup->setting_factors);
    struct phrases list = {0};
    for (const struct failed_row *failed = table->failed; failed < table->failed + table->failed_count;
         failed++) {
        bool listed = lineup->group_count > 1;
        for (struct lineup_group *group = lineup->groups; group < lineup->groups + lineup->group_count;
             group++) {
            const struct comparison *pair = lineup->bars[group->first].pair;
            bool its = pair && !levels_compare(pair->candidate_row->levels, failed->levels, own);
            group->failed_count += its;
            listed |= its;
        }
        char *name = row_name(table, &(struct run_row){.levels = failed->levels}, all);
        if (listed)
            phrases_add(&list, name_of_text(name).text);
        free(name);
    }
    if (list.count)
        text_addf(&lineup->footnotes, "%s\n", phrases_sentence(&list, "Failed runs, left out").text);
}

static char *detail_of(const struct lineup *lineup, const struct lineup_bar *bar, unsigned parts, bool by_gpu)
{
    struct text detail = {0};
    if (!bar->side)
        return bar->setting ? string_copy(bar->setting) : string_format("of %zu", bar->mean.pair_count);
    bool alone = !bar->pair || (parts & LINEUP_BASELINES);
    if (lineup->caveats.any_measured &&
        (bar->pair ? bar->pair->synthetic : bar->side->run->synthetic != NULL))
        text_add(&detail, "synthetic");
    if (!alone && !lineup->baseline)
        text_join(&detail, ", ", named("÷ %s", name_of_text(bar->pair->baseline.variant).text).text);
    if (alone && bar->setting)
        text_join(&detail, ", ", bar->setting);
    else if (alone && by_gpu && *name_of_gpus(bar->side->run).text)
        text_join(&detail, ", ", name_of_gpus(bar->side->run).text);
    if (lineup->groups[bar->group].failed_count)
        text_join(&detail, ", ", named("%zu failed", lineup->groups[bar->group].failed_count).text);
    return text_take(&detail);
}

/* Of those that name one. */
static bool groups_differ_in_gpu(const struct lineup *lineup)
{
    struct name first = {""};
    for (size_t i = 0; i < lineup->group_count && lineup->bars[lineup->groups[i].first].side; i++) {
        struct name gpus = name_of_gpus(lineup->bars[lineup->groups[i].first].side->run);
        if (*first.text && *gpus.text && !same_text(first.text, gpus.text))
            return true;
        first = *gpus.text ? gpus : first;
    }
    return false;
}

struct lineup lineup_of(const struct study *study, const struct analysis *const *runs, size_t count,
                        unsigned parts)
{
    size_t all = study ? study->pair_count : 0;
    size_t pairs = all < PAIR_LIMIT ? all : PAIR_LIMIT;
    size_t most = 3 * pairs + SINGLE_LIMIT;
    struct lineup lineup = {memory_zeroed(most, sizeof *lineup.bars),
                            memory_zeroed(most, sizeof *lineup.groups),
                            .pairs = memory_zeroed(PAIR_LIMIT, sizeof *lineup.pairs),
                            .pair_count = pairs,
                            .singles = memory_zeroed(SINGLE_LIMIT, sizeof *lineup.singles),
                            .single_rows = memory_zeroed(SINGLE_LIMIT, sizeof *lineup.single_rows),
                            .selection = name_of_selection(study, ""),
                            .left_out = all - pairs};
    if (pairs) {
        place_pairs(&lineup, study);
        find_series(&lineup, study);
    }
    add_pairs(&lineup, parts);
    for (size_t i = 0; i < count && !lineup.left_out; i++)
        if (is_paired(study, runs[i]))
            continue;
        else if (lineup.single_count < SINGLE_LIMIT)
            add_single(&lineup, study ? study->table : NULL, runs[i]);
        else
            lineup.left_out = count - i;
    if (study && study->table)
        mark_failures(&lineup, study, parts);
    if (pairs && (parts & LINEUP_MEANS) && !lineup.left_out)
        add_means(&lineup, study->outright, parts & LINEUP_BASELINES);
    bool by_gpu = groups_differ_in_gpu(&lineup);
    for (size_t i = 0; i < lineup.group_count; i++)
        lineup.groups[i].detail = detail_of(&lineup, &lineup.bars[lineup.groups[i].first], parts, by_gpu);
    return lineup;
}

void lineup_free(struct lineup *lineup)
{
    for (size_t i = 0; i < lineup->count; i++)
        free(lineup->bars[i].label);
    for (size_t i = 0; i < lineup->group_count; i++) {
        free(lineup->groups[i].name);
        free(lineup->groups[i].detail);
    }
    for (size_t i = 0; i < lineup->single_count; i++)
        side_free(&lineup->singles[i]);
    for (size_t i = 0; i < lineup->pair_count; i++) {
        free(lineup->pairs[i].program);
        free(lineup->pairs[i].setting);
    }
    text_free(&lineup->footnotes);
    free(lineup->pairs);
    free(lineup->bars);
    free(lineup->groups);
    free(lineup->singles);
    free(lineup->single_rows);
}

struct name lineup_title(const struct lineup *lineup, size_t bar)
{
    const char *label = lineup->bars[bar].label;
    const struct lineup_group *group = &lineup->groups[lineup->bars[bar].group];
    if (lineup->group_count == 1 && *label)
        return name_of_text(label);
    return joined(joined(name_of_text(group->name).text, ", ", name_of_text(group->detail).text).text, ": ",
                  name_of_text(label).text);
}
