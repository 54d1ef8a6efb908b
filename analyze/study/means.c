#include "analyze/study/means.h"

#include <math.h>
#include <stdlib.h>

struct mean_in_making {
    struct geometric_mean mean; /* with sums of logarithms */
    enum basis basis;
    uint64_t programs; /* the same for means over the same values of the other factors, in any order */
};

static bool has_ratio(const struct comparison *pair)
{
    return pair->slowdown > 0 && isfinite(pair->slowdown);
}

static void add_pair(struct mean_in_making *making, const struct comparison *pair, uint64_t program)
{
    struct geometric_mean *mean = &making->mean;
    if (comparison_is_doubtful(pair)) {
        mean->doubtful_count++;
        return;
    }
    /* fmin() and fmax() pass over NaN, so a pair without bounds counts as its ratio. */
    mean->slowdown += log(pair->slowdown);
    mean->low += log(fmin(pair->low, pair->slowdown));
    mean->high += log(fmax(pair->high, pair->slowdown));
    mean->mixed_bases |= mean->pair_count++ && making->basis != pair->basis;
    mean->synthetic |= pair->synthetic;
    making->basis = pair->basis;
    making->programs += program;
}

static struct geometric_mean leave_logarithms(struct geometric_mean mean)
{
    double *values[] = {&mean.slowdown, &mean.low, &mean.high};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        *values[i] = mean.pair_count ? exp(*values[i] / (double)mean.pair_count) : NAN;
    return mean;
}

struct geometric_mean geometric_mean_of(const struct comparison *const *pairs, size_t count)
{
    struct mean_in_making making = {.mean.factor = NOT_IN_TABLE};
    for (size_t i = 0; i < count; i++)
        if (has_ratio(pairs[i]))
            add_pair(&making, pairs[i], 0);
    return leave_logarithms(making.mean);
}

/* A fingerprint of the candidate's values of these factors: FNV-1a, squared so that sums of them differ too.
 */
static uint64_t program_of(const struct study *study, const struct comparison *pair, uint32_t factors)
{
    uint64_t hash = UINT64_C(14695981039346656037);
    for (size_t i = 0; i < study->table->factor_count; i++)
        if (factors & ~study->table->within_runs & FACTOR_BIT(i))
            hash = (hash ^ pair->candidate_row->levels[i]) * UINT64_C(1099511628211);
    return hash * hash;
}

static bool cover_other_programs(const struct mean_in_making *makings, size_t count)
{
    const struct mean_in_making *last = NULL;
    for (const struct mean_in_making *it = makings; it < makings + count; it++) {
        if (last && it->mean.pair_count && it->programs != last->programs)
            return true;
        last = it->mean.pair_count ? it : last;
    }
    return false;
}

/* Adds those of at least `fewest` pairs to the list, and frees the makings. */
static void finish(struct geometric_mean **means, size_t *count, struct mean_in_making *makings,
                   size_t making_count, size_t fewest)
{
    *means = memory_resize(*means, *count + making_count + 1, sizeof **means);
    bool uneven = cover_other_programs(makings, making_count);
    for (size_t i = 0; i < making_count; i++) {
        struct geometric_mean mean = leave_logarithms(makings[i].mean);
        mean.uneven = uneven;
        if (mean.pair_count + mean.doubtful_count >= fewest)
            (*means)[(*count)++] = mean;
    }
    free(makings);
}

static void find_by_variant(struct study *study, bool outright)
{
    struct names keys = {0};
    struct mean_in_making *makings = memory_zeroed(study->pair_count + 1, sizeof *makings);
    for (const struct comparison *pair = study->pairs; pair < study->pairs + study->pair_count; pair++) {
        if (!has_ratio(pair))
            continue;
        const char *group = outright ? NULL : pair->group;
        const char *variant = outright ? NULL : pair->candidate.variant;
        char *key = string_format("%s\n%s", group ? group : "", variant ? variant : "");
        struct mean_in_making *making = &makings[names_intern_string(&keys, key) - 1];
        free(key);
        making->mean.group = group;
        making->mean.variant = variant;
        making->mean.factor = NOT_IN_TABLE;
        add_pair(
            making, pair,
            program_of(study, pair, ~(study->baseline_factors | run_table_bit(study->table, FACTOR_GROUP))));
    }
    finish(&study->means, &study->mean_count, makings, keys.count, 2);
    names_free(&keys);
}

static void find_by_factor(struct study *study, size_t factor)
{
    size_t level_count = study->table->factors[factor].level_count;
    struct mean_in_making *makings = memory_zeroed(level_count + 1, sizeof *makings);
    size_t levels_used = 0;
    for (const struct comparison *pair = study->pairs; pair < study->pairs + study->pair_count; pair++) {
        uint32_t level = pair->candidate_row->levels[factor];
        if (!has_ratio(pair) || level == NO_LEVEL)
            continue;
        struct geometric_mean *mean = &makings[level].mean;
        levels_used += !mean->pair_count && !mean->doubtful_count;
        mean->factor = factor;
        mean->level = level;
        add_pair(&makings[level], pair, program_of(study, pair, ~FACTOR_BIT(factor)));
    }
    finish(&study->factor_means, &study->factor_mean_count, makings, levels_used > 1 ? level_count : 0, 1);
}

void means_find(struct study *study, bool outright)
{
    find_by_variant(study, outright);
    uint32_t varying = outright ? 0 : run_table_varying(study->table);
    for (size_t factor = 0; factor < study->table->factor_count; factor++)
        if (varying & FACTOR_BIT(factor))
            find_by_factor(study, factor);
}
