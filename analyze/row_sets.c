/* The views of a run table that sort its rows into sets. */
#include "analyze/run_table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

uint32_t levels_intern(struct names *keys, const struct run_table *table, const uint32_t *levels,
                       uint32_t factors, size_t extra)
{
    uint32_t key[FACTOR_LIMIT + 1] = {(uint32_t)extra};
    size_t length = 1;
    for (size_t i = 0; i < table->factor_count; i++)
        if (factors & FACTOR_BIT(i))
            key[length++] = levels[i];
    return names_intern(keys, (const char *)key, length * sizeof *key);
}

struct row_sets row_sets_by_id(const struct run_row *const *rows, const uint32_t *ids, size_t count)
{
    struct row_sets sets = {.storage = memory_zeroed(count + 1, sizeof(const struct run_row *))};
    for (size_t i = 0; i < count; i++)
        sets.count = ids[i] > sets.count ? ids[i] : sets.count;
    sets.items = memory_zeroed(sets.count + 1, sizeof *sets.items);
    for (size_t i = 0; i < count; i++)
        sets.items[ids[i] - 1].count++;
    for (size_t i = 0, used = 0; i < sets.count; i++) {
        sets.items[i].rows = sets.storage + used;
        used += sets.items[i].count;
        sets.items[i].count = 0;
    }
    for (size_t i = 0; i < count; i++) {
        struct row_set *set = &sets.items[ids[i] - 1];
        set->rows[set->count++] = rows[i];
    }
    return sets;
}

struct row_sets run_table_sort(const struct run_table *table, uint32_t factors, bool by_operand,
                               struct names *keys)
{
    const struct run_row **rows = memory_zeroed(table->row_count + 1, sizeof(const struct run_row *));
    uint32_t *ids = memory_zeroed(table->row_count + 1, sizeof *ids);
    for (size_t i = 0; i < table->row_count; i++) {
        rows[i] = &table->rows[i];
        ids[i] =
            levels_intern(keys, table, rows[i]->levels, factors, by_operand ? rows[i]->origin.operand : 0);
    }
    struct row_sets sets = row_sets_by_id(rows, ids, table->row_count);
    free(rows);
    free(ids);
    return sets;
}

struct row_sets run_table_group(const struct run_table *table, uint32_t factors)
{
    struct names keys = {0};
    struct row_sets sets = run_table_sort(table, factors, false, &keys);
    names_free(&keys);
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

const char *row_gpu(const struct run_row *row)
{
    return row->run->device_count ? row->run->devices[0].name : "";
}

/* Numbers the set's rows from `first` on, alike where they are runs of one thing, and returns the next. */
static uint32_t number_repeats(const struct row_set *set, uint32_t *ids, uint32_t first)
{
    if (!row_set_is_crowded(set)) {
        for (size_t i = 0; i < set->count; i++)
            ids[i] = first;
        return first + 1;
    }
    struct names keys = {0};
    for (size_t i = 0, place = 0; i < set->count; i++) {
        const struct run *run = set->rows[i]->run;
        place = shares_place(set, i) ? place + 1 : 0;
        /* With no command to go by, two runs may be anything. */
        bool telling = run->command && !run->label.never_repeats;
        char *key = string_format(
            "%" PRId64 " %" PRIx64 "\n%s\n%zu\n%s", set->rows[i]->measures[MEASURE_KERNEL_COUNT],
            run->label.kernels, row_gpu(set->rows[i]), telling ? 0 : place, run->command ? run->command : "");
        ids[i] = first - 1 + names_intern_string(&keys, key);
        free(key);
    }
    uint32_t next = first + (uint32_t)keys.count;
    names_free(&keys);
    return next;
}

struct row_sets row_set_split(const struct row_set *set)
{
    uint32_t *ids = memory_zeroed(set->count, sizeof *ids);
    number_repeats(set, ids, 1);
    struct row_sets sets = row_sets_by_id(set->rows, ids, set->count);
    free(ids);
    return sets;
}

struct row_sets run_table_repeats(const struct run_table *table)
{
    struct row_sets alike = run_table_group(table, ~table->within_runs);
    uint32_t *ids = memory_zeroed(table->row_count + 1, sizeof *ids);
    uint32_t next = 1;
    for (size_t i = 0; i < alike.count; i++)
        next = number_repeats(&alike.items[i], ids + (alike.items[i].rows - alike.storage), next);
    struct row_sets sets = row_sets_by_id(alike.storage, ids, table->row_count);
    free(ids);
    row_sets_free(&alike);
    return sets;
}

void row_sets_free(struct row_sets *sets)
{
    free(sets->items);
    free(sets->storage);
    *sets = (struct row_sets){0};
}
