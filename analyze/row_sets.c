#include "analyze/row_sets.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static uint32_t intern_levels(struct names *keys, const uint32_t *levels, uint32_t factors, size_t extra)
{
    uint32_t key[FACTOR_LIMIT + 1] = {(uint32_t)extra};
    size_t length = 1;
    for (; factors; factors &= factors - 1)
        key[length++] = levels[__builtin_ctz(factors)];
    return names_intern(keys, (const char *)key, length * sizeof *key);
}

static void add_by_id(struct row_sets *sets, uint32_t id, const struct run_row *row)
{
    if (!sets->items || id > sets->count)
        APPEND(sets->items, sets->count, sets->capacity, (struct row_set){0});
    struct row_set *set = &sets->items[id - 1];
    set->rows = memory_resize(set->rows, set->count + 1, sizeof(const struct run_row *));
    set->rows[set->count++] = row;
}

void row_sets_add(struct row_sets *sets, const struct run_row *row, uint32_t factors, size_t extra)
{
    add_by_id(sets, intern_levels(&sets->keys, row->levels, factors, extra), row);
}

const struct row_set *row_sets_find(struct row_sets *sets, const uint32_t *levels, uint32_t factors,
                                    size_t extra)
{
    uint32_t id = intern_levels(&sets->keys, levels, factors, extra);
    return id <= sets->count ? &sets->items[id - 1] : NULL;
}

void row_sets_free(struct row_sets *sets)
{
    for (size_t i = 0; i < sets->count; i++)
        free(sets->items[i].rows);
    free(sets->items);
    names_free(&sets->keys);
    *sets = (struct row_sets){0};
}

struct row_sets run_table_group(const struct run_table *table, uint32_t factors, bool by_operand)
{
    struct row_sets sets = {0};
    for (size_t i = 0; i < table->row_count; i++)
        row_sets_add(&sets, &table->rows[i], factors, by_operand ? table->rows[i].origin.operand : 0);
    return sets;
}

static bool shares_place(const struct row_set *set, size_t index)
{
    const struct run_label *label = &set->rows[index]->run->label;
    return index && label->rank < 0 && label->repeat == set->rows[index - 1]->run->label.repeat;
}

bool row_set_is_crowded(const struct row_set *set)
{
    for (size_t i = 1; i < set->count; i++)
        if (shares_place(set, i))
            return true;
    return false;
}

static void add_split(struct row_sets *sets, const struct row_set *set)
{
    size_t before = sets->count;
    bool crowded = row_set_is_crowded(set);
    struct names keys = {0};
    for (size_t i = 0, place = 0; i < set->count; i++) {
        const struct run_row *row = set->rows[i];
        const struct run *run = row->run;
        place = shares_place(set, i) ? place + 1 : 0;
        /* With no command to go by, two runs may be anything. */
        bool telling = run->command && !run->label.never_repeats;
        char *key = string_format("%" PRId64 " %" PRIx64 "\n%s\n%zu\n%s", row->measures[MEASURE_KERNEL_COUNT],
                                  run->label.kernels, row_gpu(row), telling ? 0 : place,
                                  run->command ? run->command : "");
        add_by_id(sets, (uint32_t)before + (crowded ? names_intern_string(&keys, key) : 1), row);
        free(key);
    }
    names_free(&keys);
}

struct row_sets row_set_split(const struct row_set *set)
{
    struct row_sets sets = {0};
    add_split(&sets, set);
    return sets;
}

struct row_sets run_table_repeats(const struct run_table *table)
{
    struct row_sets alike = run_table_group(table, table->across_runs, false);
    struct row_sets sets = {0};
    for (size_t i = 0; i < alike.count; i++)
        add_split(&sets, &alike.items[i]);
    row_sets_free(&alike);
    return sets;
}

static int by_job(const void *a, const void *b)
{
    const struct run *left = (*(const struct run_row *const *)a)->run;
    const struct run *right = (*(const struct run_row *const *)b)->run;
    if (left->label.repeat != right->label.repeat)
        return COMPARE(left->label.repeat, right->label.repeat);
    if (left->label.rank != right->label.rank)
        return COMPARE(left->label.rank, right->label.rank);
    return strverscmp(left->source ? left->source : "", right->source ? right->source : "");
}

const struct run_row **row_set_by_job(const struct row_set *set)
{
    const size_t size = sizeof(const struct run_row *);
    const struct run_row **rows = memcpy(memory_zeroed(set->count, size), set->rows, set->count * size);
    qsort(rows, set->count, size, by_job);
    return rows;
}

size_t ranks_in_job(const struct run_row *const *rows, size_t count)
{
    const struct run_label *first = &rows[0]->run->label;
    size_t ranks = 1;
    while (first->rank >= 0 && ranks < count && rows[ranks]->run->label.repeat == first->repeat)
        ranks++;
    return ranks;
}
