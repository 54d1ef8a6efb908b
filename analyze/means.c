#include "analyze/means.h"

#include <math.h>
#include <stdlib.h>

struct series_member {
    const struct comparison *pair;
    size_t series;
    uint32_t program;
};

void means_add(struct means *means, const struct comparison *pair, size_t series, const char *program)
{
    uint32_t id = names_intern_string(&means->programs, *program ? program : " ");
    means->count = series < means->count ? means->count : series + 1;
    if (!(pair->slowdown > 0 && isfinite(pair->slowdown)))
        return;
    APPEND(means->members, means->member_count, means->member_capacity,
           (struct series_member){pair, series, id});
}

/* Sums logarithms. fmin() and fmax() pass over NaN, so a pair without a range counts as its ratio. */
static void add_pair(struct geometric_mean *mean, const struct comparison *pair)
{
    if (comparison_is_doubtful(pair)) {
        mean->doubtful_count++;
        return;
    }
    double ratio = log(pair->slowdown);
    struct interval range = {log(fmin(pair->low, pair->slowdown)), log(fmax(pair->high, pair->slowdown))};
    mean->slowdown += ratio;
    mean->range.low += range.low;
    mean->range.high += range.high;
    mean->uncertainty.low += pair->spread == SPREAD_GAP_CAPS ? ratio : range.low;
    mean->uncertainty.high += pair->spread == SPREAD_GAP_CAPS ? ratio : range.high;
    mean->mixed_bases |= mean->pair_count++ && mean->basis != pair->basis;
    mean->basis = pair->basis;
    mean->estimated |= pair->spread == SPREAD_ESTIMATE;
    mean->synthetic |= pair->synthetic;
}

static void leave_logarithms(struct geometric_mean *mean)
{
    double *values[] = {&mean->slowdown, &mean->range.low, &mean->range.high, &mean->uncertainty.low,
                        &mean->uncertainty.high};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        *values[i] = mean->pair_count ? exp(*values[i] / (double)mean->pair_count) : NAN;
    /* Figures give such a mean whiskers, and tables must give the same ones. */
    if (mean->estimated)
        mean->range = mean->uncertainty;
}

static bool is_compared(const struct means *means, const struct series_member *member)
{
    return !comparison_is_doubtful(member->pair) && means->series[member->series].own.pair_count > 1;
}

/* Lists the shared programs, and returns by program whether it is one. */
static bool *find_shared(struct means *means)
{
    size_t compared = 0;
    for (size_t i = 0; i < means->count; i++)
        compared += means->series[i].own.pair_count > 1;
    size_t *series_with = memory_zeroed(means->programs.count + 1, sizeof *series_with);
    struct key_map seen = {0};
    for (size_t i = 0; i < means->member_count; i++) {
        const struct series_member *member = &means->members[i];
        if (is_compared(means, member) && ++*key_map_put(&seen, member->series << 32 | member->program) == 1)
            series_with[member->program]++;
    }
    bool *shared = memory_zeroed(means->programs.count + 1, sizeof *shared);
    for (uint32_t id = 1; compared && id <= means->programs.count; id++)
        if ((shared[id] = series_with[id] == compared))
            names_intern_string(&means->shared, names_text(&means->programs, id));
    free(series_with);
    key_map_free(&seen);
    return shared;
}

void means_take(struct means *means)
{
    means->series = memory_zeroed(means->count + 1, sizeof *means->series);
    for (size_t i = 0; i < means->member_count; i++) {
        struct series *series = &means->series[means->members[i].series];
        series->first = series->first ? series->first : means->members[i].pair;
        add_pair(&series->own, means->members[i].pair);
    }
    bool *shared = find_shared(means);
    for (size_t i = 0; i < means->member_count; i++) {
        const struct series_member *member = &means->members[i];
        bool unshared = is_compared(means, member) && !shared[member->program];
        if (unshared && means->shared.count > 1) {
            means->narrowed = true;
            continue;
        }
        means->uneven |= unshared;
        add_pair(&means->series[member->series].mean, member->pair);
    }
    free(shared);
    size_t last_count = 0;
    for (struct series *series = means->series; series < means->series + means->count; series++) {
        leave_logarithms(&series->own);
        leave_logarithms(&series->mean);
        if (series->mean.pair_count < 2)
            continue;
        /* A log may hold several pairs of one program. */
        means->uneven |= last_count && series->mean.pair_count != last_count;
        last_count = series->mean.pair_count;
    }
}

bool series_is_uneven(const struct means *means, const struct series *series)
{
    return means->uneven || (series->mean.pair_count == 1 && means->programs.count > 1 && means->count > 1);
}

void means_free(struct means *means)
{
    free(means->series);
    free(means->members);
    names_free(&means->programs);
    names_free(&means->shared);
}
