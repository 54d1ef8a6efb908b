#include "analyze/study/steps.h"

#include <stdlib.h>
#include <string.h>

static const char *const USUAL_BASELINES[] = {"explicit", "pageable", "pinned"};

static void add_link(struct linking *linking, const struct row_set *baseline, const struct row_set *candidate,
                     const char *name)
{
    if (baseline && candidate)
        APPEND(linking->links, linking->count, linking->capacity,
               (struct link){baseline, candidate, name, 0});
}

static struct linking pair_outright(const struct run_table *table, const struct study_options *options)
{
    struct linking linking = {.sets = run_table_group(table, 0, true)};
    for (const struct named_pair *pair = options->pairs; pair < options->pairs + options->pair_count; pair++)
        add_link(&linking, row_sets_find(&linking.sets, NULL, 0, pair->baseline),
                 row_sets_find(&linking.sets, NULL, 0, pair->candidate), pair->name);
    return linking;
}

/* The factor whose values are explicit, managed and the like. */
static size_t usual_factor(const struct run_table *table)
{
    for (size_t i = 0; table->patterned && i < table->factor_count; i++)
        for (size_t j = 0; j < COUNT_OF(USUAL_BASELINES); j++)
            if (factor_level(&table->factors[i], USUAL_BASELINES[j]) != NO_LEVEL)
                return i;
    return table->patterned ? NOT_IN_TABLE : run_table_factor(table, FACTOR_VARIANT);
}

/* The values that make a run a baseline. */
struct baseline_levels {
    uint32_t factors;
    uint32_t levels[FACTOR_LIMIT];
};

static bool add_level(struct baseline_levels *baseline, const struct run_table *table, size_t factor,
                      const char *value)
{
    if (factor == NOT_IN_TABLE)
        return false;
    baseline->factors |= FACTOR_BIT(factor);
    baseline->levels[factor] = factor_level(&table->factors[factor], value);
    return baseline->levels[factor] != NO_LEVEL;
}

/* Those to try for each set, in order. Returns how many. */
static size_t list_baselines(struct baseline_levels *baselines, const struct run_table *table,
                             const struct study_options *options)
{
    size_t count = 0;
    if (!options->baseline_count) {
        for (size_t i = 0; i < COUNT_OF(USUAL_BASELINES); i++)
            count += add_level(&baselines[count], table, usual_factor(table), USUAL_BASELINES[i]);
        return count;
    }
    for (const struct factor *given = options->baseline; given < options->baseline + options->baseline_count;
         given++)
        count += add_level(baselines, table, run_table_factor(table, given->name), given->value);
    return count == options->baseline_count;
}

static struct linking pair_by_factors(const struct run_table *table, const struct study_options *options)
{
    struct baseline_levels baselines[COUNT_OF(USUAL_BASELINES)] = {0};
    size_t count = list_baselines(baselines, table, options);
    /* A baseline such as repeat=1 sets the repeats against each other. */
    uint32_t factors = table->across_runs | baselines->factors;
    struct linking linking = {.sets = run_table_group(table, factors, false),
                              .baseline_factors = baselines->factors};
    for (size_t index = 0; index < linking.sets.count; index++) {
        const struct row_set *set = &linking.sets.items[index];
        const struct row_set *found = NULL;
        for (const struct baseline_levels *baseline = baselines; baseline < baselines + count && !found;
             baseline++) {
            uint32_t levels[FACTOR_LIMIT];
            for (size_t i = 0; i < table->factor_count; i++)
                levels[i] = baseline->factors & FACTOR_BIT(i) ? baseline->levels[i] : set->rows[0]->levels[i];
            found = row_sets_find(&linking.sets, levels, factors, 0);
        }
        if (found != set)
            add_link(&linking, found, set, NULL);
    }
    return linking;
}

static size_t count_sets(const struct run_table *table, uint32_t factors)
{
    struct row_sets sets = run_table_group(table, factors, true);
    size_t count = sets.count;
    row_sets_free(&sets);
    return count;
}

/* The first operand against each of the others. Folders of several programs pair runs of the same factors. */
static struct linking pair_by_operand(const struct run_table *table)
{
    uint32_t factors = table->across_runs;
    bool pattern_took_group = table->row_count && label_factor(&table->rows->run->label, FACTOR_GROUP);
    factors &= ~run_table_bit(table, pattern_took_group ? FACTOR_FOLDER : FACTOR_GROUP);
    /* Where each operand holds one program, its name need not be the other's. */
    uint32_t naming =
        table->patterned ? 0 : run_table_bit(table, FACTOR_NAME) | run_table_bit(table, FACTOR_VARIANT);
    if (count_sets(table, naming) == count_sets(table, 0))
        factors &= ~naming;

    struct linking linking = {.sets = run_table_group(table, factors, true)};
    struct key_map sets_of_operand = {0};
    const struct row_set *first = NULL;
    for (size_t i = 0; i < linking.sets.count; i++) {
        size_t operand = linking.sets.items[i].rows[0]->origin.operand;
        ++*key_map_put(&sets_of_operand, operand);
        first = operand ? first : &linking.sets.items[i];
    }
    for (size_t i = 0; i < linking.sets.count; i++) {
        const struct run_row *row = linking.sets.items[i].rows[0];
        bool alone =
            key_map_get(&sets_of_operand, 0) == 1 && key_map_get(&sets_of_operand, row->origin.operand) == 1;
        if (row->origin.operand)
            add_link(&linking, alone ? first : row_sets_find(&linking.sets, row->levels, factors, 0),
                     &linking.sets.items[i], NULL);
    }
    key_map_free(&sets_of_operand);
    return linking;
}

/* Loose files are BASELINE CANDIDATE..., unless a shell pattern has plainly listed a folder's worth. */
static bool factors_decide(const struct linking *by_factors, const struct run_table *table)
{
    for (size_t i = 0; i < by_factors->count; i++) {
        const struct link *link = &by_factors->links[i];
        const struct row_set *sides[] = {link->baseline, link->candidate};
        for (size_t j = 0; j < COUNT_OF(sides); j++) {
            const struct run_row *last = sides[j]->rows[sides[j]->count - 1];
            bool numbered = last->run->label.repeat >= 0 || last->run->label.rank >= 0;
            if (numbered && last->origin.file != sides[j]->rows[0]->origin.file)
                return true;
        }
        if (link->baseline != by_factors->links[0].baseline)
            return true;
    }
    for (size_t i = 0; i < table->row_count; i++)
        if (table->rows[i].origin.in_folder || table->patterned)
            return by_factors->count > 0;
    return false;
}

struct linking linking_find(const struct run_table *table, const struct study_options *options)
{
    if (options->pair_count)
        return pair_outright(table, options);
    if (options->first_is_baseline)
        return pair_by_operand(table);
    struct linking linking = pair_by_factors(table, options);
    if (options->baseline_count || factors_decide(&linking, table))
        return linking;
    linking_free(&linking);
    return pair_by_operand(table);
}

void linking_free(struct linking *linking)
{
    row_sets_free(&linking->sets);
    free(linking->links);
}
