#include "plots/parts/lineup.h"

#include "analyze/comparison/side.h"

#include <math.h>
#include <stdlib.h>

static void add_group(struct lineup *lineup, const char *name)
{
    size_t at = lineup->group_count++;
    bool goes_on = at && same_text(lineup->groups[at - 1].name, name);
    lineup->groups[at] =
        (struct lineup_group){name, NULL, goes_on ? lineup->groups[at - 1].program : at, lineup->count, 0};
}

static void add_bar(struct lineup *lineup, struct lineup_bar bar, const char *variant, const char *folder)
{
    bar.label =
        string_format("%s%s%s", variant ? variant : "", variant && folder ? ", " : "", folder ? folder : "");
    bar.group = lineup->group_count - 1;
    bar.series = lineup->series_count;
    for (size_t i = 0; i < lineup->count; i++)
        if (is_candidate(&lineup->bars[i]) && same_text(lineup->bars[i].label, bar.label))
            bar.series = lineup->bars[i].series;
    lineup->series_count += is_candidate(&bar) && bar.series == lineup->series_count;
    lineup->groups[bar.group].count++;
    lineup->bars[lineup->count++] = bar;
    for (size_t i = 0; bar.side && i < bar.side->run_count; i++)
        caveats_add(&lineup->caveats, bar.side->runs[i]->run);
}

static bool joins_group(const struct lineup *lineup, const struct comparison *pair, unsigned parts)
{
    size_t first = lineup->groups[lineup->group_count - 1].first;
    const struct comparison *leader = lineup->bars[first].pair;
    if (!same_text(leader->name, pair->name))
        return false;
    if (parts & LINEUP_BASELINES)
        return leader->baseline.run == pair->baseline.run && same_text(leader->group, pair->group) &&
               leader->baseline.time.total == pair->baseline.time.total;
    for (size_t i = first; i < lineup->count; i++)
        if (same_text(lineup->bars[i].side->variant, pair->candidate.variant) &&
            same_text(lineup->bars[i].pair->group, pair->group))
            return false;
    return same_text(leader->baseline.variant, pair->baseline.variant);
}

static void add_pairs(struct lineup *lineup, const struct comparison *pairs, size_t count, unsigned parts,
                      bool by_folder)
{
    bool placed[PAIR_LIMIT] = {false};
    for (size_t program = 0; program < count; program++)
        for (size_t first = program; first < count; first++) {
            const struct comparison *leader = &pairs[first];
            if (placed[first] || !same_text(leader->name, pairs[program].name))
                continue;
            add_group(lineup, leader->name);
            if (parts & LINEUP_BASELINES)
                add_bar(lineup, (struct lineup_bar){&leader->baseline, .pair = leader},
                        leader->baseline.variant, NULL);
            for (size_t i = first; i < count; i++) {
                if (placed[i] || (i > first && !joins_group(lineup, &pairs[i], parts)))
                    continue;
                placed[i] = true;
                add_bar(lineup, (struct lineup_bar){&pairs[i].candidate, .pair = &pairs[i]},
                        pairs[i].candidate.variant,
                        by_folder && !(parts & LINEUP_BASELINES) ? pairs[i].group : NULL);
                for (size_t j = 0; j < pairs[i].baseline.run_count; j++)
                    caveats_add(&lineup->caveats, pairs[i].baseline.runs[j]->run);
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

/* Variants of one program that follow each other make a group. */
static void add_single(struct lineup *lineup, const struct analysis *analysis)
{
    const struct run_label *label = &analysis->run->label;
    bool by_variant = label->name && label->variant && label->repeat < 0 && label->rank < 0;
    const struct run_label *last =
        lineup->single_count ? &lineup->singles[lineup->single_count - 1].run->label : NULL;
    struct side *side = &lineup->singles[lineup->single_count++];
    *side = side_begin(&(struct run_set){.variant = "", .runs = &analysis, .count = 1});
    if (!by_variant || !last || !same_text(lineup->groups[lineup->group_count - 1].name, label->name) ||
        !same_text(last->group, label->group) || same_text(last->variant, label->variant))
        add_group(lineup, by_variant ? label->name : run_title(analysis->run));
    add_bar(lineup, (struct lineup_bar){.side = side}, by_variant ? label->variant : NULL, NULL);
}

static void add_means(struct lineup *lineup, const struct study *study, bool by_folder)
{
    size_t before = lineup->count;
    const char *only = lineup->series_count == 1 ? study->pairs[0].candidate.variant : "all";
    for (size_t i = 0; i < study->mean_count; i++) {
        const struct geometric_mean *mean = &study->means[i];
        if (!(isfinite(mean->slowdown) && mean->slowdown > 0))
            continue;
        if (lineup->count == before)
            add_group(lineup, "Geometric mean");
        add_bar(lineup, (struct lineup_bar){.mean = mean}, mean->variant ? mean->variant : only,
                by_folder ? mean->group : NULL);
    }
}

static char *detail_of(const struct lineup *lineup, const struct lineup_bar *bar, unsigned parts,
                       bool by_folder, bool by_gpu)
{
    struct text detail = {0};
    if (!bar->side)
        return text_take(&detail);
    bool alone = !bar->pair || (parts & LINEUP_BASELINES);
    const char *folder = bar->pair ? bar->pair->group : bar->side->run->label.group;
    if (lineup->caveats.any_measured &&
        (bar->pair ? bar->pair->synthetic : bar->side->run->synthetic != NULL))
        text_add(&detail, "synthetic");
    if (!alone && !lineup->baseline)
        text_join(&detail, ", ", named("÷ %s", name_of_text(bar->pair->baseline.variant).text).text);
    if (alone && folder && (by_folder || !bar->pair))
        text_join(&detail, ", ", folder);
    else if (alone && by_gpu && *name_of_gpus(bar->side->run).text)
        text_join(&detail, ", ", name_of_gpus(bar->side->run).text);
    return text_take(&detail);
}

struct lineup lineup_of(const struct study *study, const struct analysis *const *runs, size_t count,
                        unsigned parts)
{
    size_t all = study ? study->pair_count : 0;
    size_t pairs = all < PAIR_LIMIT ? all : PAIR_LIMIT;
    size_t most = 2 * pairs + SINGLE_LIMIT + (study ? study->mean_count : 0);
    struct lineup lineup = {
        memory_zeroed(most, sizeof *lineup.bars), memory_zeroed(most, sizeof *lineup.groups),
        .singles = memory_zeroed(SINGLE_LIMIT, sizeof *lineup.singles), .left_out = all - pairs,
        .baseline = pairs ? study->pairs[0].baseline.variant : NULL};
    bool by_folder = false;
    for (size_t i = 1; i < pairs; i++) {
        by_folder |= !same_text(study->pairs[i].group, study->pairs[0].group);
        lineup.baseline =
            same_text(study->pairs[i].baseline.variant, lineup.baseline) ? lineup.baseline : NULL;
    }
    add_pairs(&lineup, study ? study->pairs : NULL, pairs, parts, by_folder);
    for (size_t i = 0; i < count && !lineup.left_out; i++)
        if (is_paired(study, runs[i]))
            continue;
        else if (lineup.single_count < SINGLE_LIMIT)
            add_single(&lineup, runs[i]);
        else
            lineup.left_out = count - i;
    if (pairs && (parts & LINEUP_MEANS) && !lineup.left_out)
        add_means(&lineup, study, by_folder);
    bool by_gpu = false;
    for (size_t i = 1; i < lineup.group_count && lineup.bars[lineup.groups[i].first].side; i++)
        by_gpu |= !same_text(name_of_gpus(lineup.bars[lineup.groups[i].first].side->run).text,
                             name_of_gpus(lineup.bars[0].side->run).text);
    for (size_t i = 0; i < lineup.group_count; i++)
        lineup.groups[i].detail =
            detail_of(&lineup, &lineup.bars[lineup.groups[i].first], parts, by_folder, by_gpu);
    return lineup;
}

void lineup_free(struct lineup *lineup)
{
    for (size_t i = 0; i < lineup->count; i++)
        free(lineup->bars[i].label);
    for (size_t i = 0; i < lineup->group_count; i++)
        free(lineup->groups[i].detail);
    for (size_t i = 0; i < lineup->single_count; i++)
        side_free(&lineup->singles[i]);
    free(lineup->bars);
    free(lineup->groups);
    free(lineup->singles);
}

struct name lineup_title(const struct lineup *lineup, size_t bar)
{
    const char *label = lineup->bars[bar].label;
    const struct lineup_group *group = &lineup->groups[lineup->bars[bar].group];
    return named("%s%s%s%s%s", name_of_text(group->name).text, *group->detail ? ", " : "",
                 name_of_text(group->detail).text, *label ? ": " : "", name_of_text(label).text);
}
