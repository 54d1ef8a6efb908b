#include "analyze/ranks.h"

#include "analyze/gpus.h"
#include "analyze/statistics.h"
#include "trace/text.h"

#include <math.h>
#include <stdlib.h>

/* Iglewicz and Hoaglin's rule: for normal scatter, 1.4826 MADs are one standard deviation. */
#define OUTLYING_MADS (3.5 * 1.4826)
/* Ranks that do equal work have a MAD near zero, against which any jitter would stand out. */
#define OUTLYING_SHARE 0.1

enum {
    FEWEST_RANKS = 2,
    FEWEST_RUNS = 4,
    FEWEST_FOR_OUTLIERS = 3
};

bool dispersion_is_outlier(const struct dispersion *dispersion, int64_t value)
{
    if (!known(value) || dispersion->known_count < FEWEST_FOR_OUTLIERS)
        return false;
    double distance = fabs((double)(value - dispersion->median));
    return distance > OUTLYING_MADS * (double)dispersion->mad &&
           distance > OUTLYING_SHARE * (double)dispersion->median;
}

int rank_set_number(const struct rank_set *set, size_t member)
{
    const struct run_label *label = &set->members[member]->run->label;
    return set->are_ranks ? label->rank : label->repeat;
}

static struct dispersion disperse(const int64_t *values, size_t count)
{
    struct dispersion result = {0, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, 0, 0, 0};
    int64_t *sorted = memory_zeroed(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++) {
        if (!known(values[i]))
            continue;
        if (!result.known_count || values[i] < result.min) {
            result.min = values[i];
            result.min_at = i;
        }
        if (values[i] > result.max) {
            result.max = values[i];
            result.max_at = i;
        }
        result.sum = sum_over_runs(result.known_count ? result.sum : 0, values[i]);
        sorted[result.known_count++] = values[i];
    }
    if (result.known_count) {
        result.median = median_integer(sorted, result.known_count);
        for (size_t i = 0; i < result.known_count; i++)
            sorted[i] = llabs(sorted[i] - result.median);
        result.mad = median_integer(sorted, result.known_count);
    }
    if (result.known_count < count)
        result.sum = UNKNOWN;
    free(sorted);
    return result;
}

/*
 * From 0 to 1, so that measures of different units and medians of zero can be ranked together. A small amount
 * is added to the divisor, or the rank that alone copies eight bytes would come before the one that thrashes.
 */
static double how_far_out(const struct rank_set *set, size_t measure, int64_t value)
{
    static const int64_t SMALL[] = {[IN_COUNTS] = 100, [IN_NS] = MILLISECOND, [IN_BYTES] = MIB};
    int64_t median = set->dispersions[measure].median;
    return fabs((double)(value - median)) / (double)(max64(value, median) + SMALL[MEASURES[measure].unit]);
}

static int by_distance(const void *a, const void *b, void *context)
{
    const struct outlier *left = a;
    const struct outlier *right = b;
    int order = COMPARE(how_far_out(context, right->measure, right->value),
                        how_far_out(context, left->measure, left->value));
    order = order ? order : COMPARE(right->value, left->value);
    return order ? order : COMPARE(left->member, right->member);
}

static void measure_members(struct rank_set *set)
{
    int64_t *values = memory_zeroed(set->count, sizeof *values);
    set->outliers = memory_zeroed(set->count, sizeof *set->outliers);
    for (size_t measure = 0; measure < MEASURES_OF_RANKS; measure++) {
        for (size_t i = 0; i < set->count; i++)
            values[i] = measure_read(set->members[i], measure);
        struct dispersion *dispersion = &set->dispersions[measure];
        *dispersion = disperse(values, set->count);
        for (size_t i = 0; i < set->count; i++) {
            struct outlier *outlier = &set->outliers[i];
            if (!dispersion_is_outlier(dispersion, values[i]))
                continue;
            dispersion->outlier_count++;
            if (!outlier->measure_count++ ||
                how_far_out(set, measure, values[i]) > how_far_out(set, outlier->measure, outlier->value))
                *outlier = (struct outlier){i, measure, values[i], outlier->measure_count};
        }
    }
    free(values);
    for (size_t i = 0; i < set->count; i++)
        if (set->outliers[i].measure_count)
            set->outliers[set->outlier_count++] = set->outliers[i];
    qsort_r(set->outliers, set->outlier_count, sizeof *set->outliers, by_distance, set);
}

static void take_stock(struct rank_set *set)
{
    int expected = 0;
    for (size_t i = 0; i < set->count; i++) {
        const struct run *run = set->members[i]->run;
        int number = rank_set_number(set, i);
        if (set->are_ranks && number > expected) {
            set->first_missing = set->missing_count ? set->first_missing : expected;
            set->missing_count += (size_t)(number - expected);
        }
        set->duplicate_count += number < expected;
        expected = number + 1;
        set->incomplete_count += notes_loss(&run->notes) != NULL;
        set->synthetic_count += run->synthetic != NULL;
        set->mixed_gpus |= gpus_differ(run, set->members[0]->run);
    }
}

static char *title_of(const struct run_table *table, const struct run_row *row)
{
    const struct run_label *label = &row->run->label;
    struct text title = {0};
    if (!label->patterned && label->name)
        text_add(&title, label->name);
    if (!label->patterned && label->variant)
        text_join(&title, "-", label->variant);
    char *rest = row_name(
        table, row, row_own_factors(table, row) & table->across_runs & ~run_table_bit(table, FACTOR_FOLDER));
    if (*rest)
        text_join(&title, " ", rest);
    free(rest);
    if (label->rank >= 0 && label->repeat >= 0)
        text_addf(&title, "-%d", label->repeat);
    char *whole = name_in_group(label->group, title.length ? title.data : "ranks");
    text_free(&title);
    return whole;
}

static const struct run_row *nearest_row(const struct run_row *const *rows, size_t count, int64_t kernel_ns)
{
    const struct run_row *nearest = rows[0];
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < count; i++) {
        int64_t distance = known_difference(rows[i]->measures[MEASURE_KERNEL_NS], kernel_ns);
        if (known(distance) && llabs(distance) < least) {
            nearest = rows[i];
            least = llabs(distance);
        }
    }
    return nearest;
}

static struct rank_set make_set(const struct run_table *table, const struct row_set *runs)
{
    struct rank_set set = {.title = title_of(table, runs->rows[0]),
                           .are_ranks = runs->rows[0]->run->label.rank >= 0,
                           .count = runs->count};
    set.members = memory_zeroed(runs->count, sizeof(const struct analysis *));
    const struct run_row **rows = row_set_by_job(runs);
    for (size_t i = 0; i < runs->count; i++)
        set.members[i] = rows[i]->analysis;
    take_stock(&set);
    measure_members(&set);
    set.median = nearest_row(rows, runs->count, set.dispersions[MEASURE_KERNEL_NS].median);
    free(rows);
    return set;
}

static bool is_enough(const struct row_set *runs)
{
    const struct run_label *first = &runs->rows[0]->run->label;
    if (first->rank >= 0)
        return runs->count >= FEWEST_RANKS;
    /* The runs of a single file share its number, and need have nothing else in common. */
    return runs->count >= FEWEST_RUNS && first->repeat != runs->rows[runs->count - 1]->run->label.repeat;
}

struct rank_sets rank_sets_of(const struct run_table *table, const bool *paired)
{
    /* The ranks of each repeat, and the repeats of what has no ranks. */
    struct row_sets sets = {0};
    for (size_t i = 0; i < table->row_count; i++) {
        const struct run_label *label = &table->rows[i].run->label;
        if (label->rank >= 0 || (label->repeat >= 0 && !(paired && paired[i])))
            row_sets_add(&sets, &table->rows[i], table->across_runs,
                         label->rank < 0 ? 0 : (size_t)label->repeat + 2);
    }
    struct rank_sets found = {memory_zeroed(sets.count + 1, sizeof *found.items), 0,
                              memory_zeroed(table->row_count + 1, sizeof *found.in_set)};
    for (size_t i = 0; i < sets.count; i++) {
        if (!is_enough(&sets.items[i]))
            continue;
        found.items[found.count++] = make_set(table, &sets.items[i]);
        for (size_t j = 0; j < sets.items[i].count; j++)
            found.in_set[sets.items[i].rows[j] - table->rows] = true;
    }
    row_sets_free(&sets);
    return found;
}

void rank_sets_free(struct rank_sets *sets)
{
    for (size_t i = 0; i < sets->count; i++) {
        free(sets->items[i].title);
        free(sets->items[i].members);
        free(sets->items[i].outliers);
    }
    free(sets->items);
    free(sets->in_set);
    *sets = (struct rank_sets){0};
}
