#include "analyze/run_table.h"

#include "trace/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define PART_SEPARATORS "-_./ "

double factor_number(const char *value)
{
    char *end;
    double number = strtod(value, &end);
    return *value && !*end && !value[strspn(value, "0123456789.eE+-")] && isfinite(number) ? number : NAN;
}

/* Also a size with its unit, as 512MB is. */
static double level_number(const char *value)
{
    int64_t bytes;
    size_t length = strlen(value);
    bool is_size = length && strchr("Bb", value[length - 1]) && parse_size(value, &bytes);
    return is_size ? (double)bytes : factor_number(value);
}

/* The length of what all share at one end, in whole parts. A text that is all of it may be one of them. */
static size_t shared_length(char *const *texts, size_t count, bool at_end)
{
    size_t shared = 0;
    for (size_t at = 0;; at++) {
        int seen = 0;
        size_t ended = 0;
        for (size_t i = 0; i < count; i++) {
            size_t length = strlen(texts[i]);
            int here = at < length ? (unsigned char)texts[i][at_end ? length - 1 - at : at] : 0;
            ended += !here;
            if (here && seen && here != seen)
                return shared;
            seen = here ? here : seen;
        }
        if (seen && strchr(PART_SEPARATORS, seen))
            shared = at + 1;
        if (ended)
            return shared;
    }
}

void shorten_to_differences(char **texts, size_t count)
{
    for (int at_end = 0; count > 1 && at_end < 2; at_end++) {
        size_t shared = shared_length(texts, count, at_end);
        struct names distinct = {0};
        char **shorter = memory_zeroed(count, sizeof *shorter);
        for (size_t i = 0; i < count; i++) {
            size_t length = strlen(texts[i]);
            size_t cut = length > shared ? shared : 0;
            shorter[i] = string_slice(texts[i] + (at_end ? 0 : cut), length - cut);
            names_intern_string(&distinct, shorter[i]);
        }
        for (size_t i = 0; i < count; i++) {
            free(distinct.count == count ? texts[i] : shorter[i]);
            texts[i] = distinct.count == count ? shorter[i] : texts[i];
        }
        free(shorter);
        names_free(&distinct);
    }
}

struct placed_level {
    size_t asked; /* its place in --where */
    double number;
    uint32_t id;
};

static int by_place(const void *a, const void *b)
{
    const struct placed_level *left = a;
    const struct placed_level *right = b;
    int order = COMPARE(left->asked, right->asked);
    order = order ? order : COMPARE(left->number, right->number);
    return order ? order : COMPARE(left->id, right->id);
}

static void order_levels(struct table_factor *factor, const struct names *found,
                         const struct selection *selection)
{
    struct placed_level *order = memory_zeroed(found->count + 1, sizeof *order);
    factor->numeric = true;
    for (uint32_t id = 1; id <= found->count; id++)
        factor->numeric &= !isnan(level_number(names_text(found, id)));
    for (uint32_t id = 1; id <= found->count; id++)
        order[id] = (struct placed_level){0, factor->numeric ? level_number(names_text(found, id)) : NAN, id};
    for (size_t i = 0; i < selection->wanted_count; i++) {
        const struct wanted_values *wanted = &selection->wanted[i];
        for (size_t j = strcmp(wanted->factor, factor->name) == 0 ? wanted->count : 0; j-- > 0;)
            order[names_find(found, wanted->values[j])].asked = j;
    }
    qsort(order + 1, found->count, sizeof *order, by_place);

    factor->level_count = found->count;
    factor->levels = memory_zeroed(found->count + 1, sizeof *factor->levels);
    for (uint32_t id = 1; id <= found->count; id++)
        names_intern_string(&factor->values, names_text(found, order[id].id));
    for (uint32_t id = 1; id <= found->count; id++)
        factor->levels[id - 1] =
            (struct level){.value = names_text(&factor->values, id), .number = order[id].number};
    free(order);
}

static void label_levels(struct table_factor *factor, bool shortened, const struct selection *selection)
{
    char **labels = memory_zeroed(factor->level_count + 1, sizeof *labels);
    for (size_t i = 0; i < factor->level_count; i++)
        labels[i] = string_copy(factor->levels[i].value);
    if (shortened)
        shorten_to_differences(labels, factor->level_count);
    for (size_t i = 0; i < factor->level_count; i++)
        factor->levels[i].label = labels[i];
    free(labels);
    for (size_t i = 0; i < selection->text_count; i++) {
        const struct level_text *text = &selection->texts[i];
        uint32_t level = factor_level(factor, text->value);
        if (level == NO_LEVEL || strcmp(text->factor, factor->name) != 0)
            continue;
        free(factor->levels[level].label);
        factor->levels[level].label = string_copy(text->text);
        factor->levels[level].relabelled = true;
    }
}

static bool shares_a_value(const struct offer *offer, const struct table_factor *factor, size_t source)
{
    for (size_t other = 0; other < FACTOR_LIMIT; other++)
        for (size_t i = 0; other != source && offer->values[other].count && i < factor->level_count; i++)
            if (names_find(&offer->values[other], factor->levels[i].value) != NAME_NONE)
                return true;
    return false;
}

static bool is_within_runs(const char *name)
{
    return strcmp(name, FACTOR_REPEAT) == 0 || strcmp(name, FACTOR_RANK) == 0;
}

/* Columns keep one order, whichever factors the first run happens to have. */
static size_t standing_of(const char *name, bool patterned)
{
    static const char *const ORDER[] = {FACTOR_GROUP, FACTOR_FOLDER, FACTOR_NAME, FACTOR_VARIANT,
                                        "",           FACTOR_REPEAT, FACTOR_RANK};
    for (size_t i = 0; i < COUNT_OF(ORDER); i++)
        if (strcmp(ORDER[i], name) == 0 && (!patterned || is_within_runs(name) || !i))
            return i;
    return 4;
}

static void make_factors(struct run_table *table, const struct offer *offer,
                         const struct selection *selection)
{
    table->factor_count = (size_t)min64((int64_t)offer->factors.count, FACTOR_LIMIT);
    table->factors = memory_zeroed(table->factor_count + 1, sizeof *table->factors);
    for (size_t standing = 0, place = 0; place < table->factor_count; standing++)
        for (size_t source = 0; source < table->factor_count; source++) {
            const char *name = names_text(&offer->factors, (uint32_t)source + 1);
            if (standing_of(name, table->patterned) != standing)
                continue;
            *(is_within_runs(name) ? &table->within_runs : &table->across_runs) |= FACTOR_BIT(place);
            struct table_factor *factor = &table->factors[place++];
            factor->name = string_copy(name);
            order_levels(factor, &offer->values[source], selection);
            label_levels(factor, table->patterned && !factor->numeric, selection);
            factor->needs_name = factor->numeric ? strcmp(name, FACTOR_NUMBER) != 0
                                                 : table->patterned && shares_a_value(offer, factor, source);
        }
}

/* The levels of the table's `index`th row or failed row. */
static uint32_t *find_levels(const struct run_table *table, const struct run_label *label, size_t index)
{
    uint32_t *levels = table->storage + index * (table->factor_count + 1);
    for (size_t i = 0; i < table->factor_count; i++)
        levels[i] = NO_LEVEL;
    struct factor_list list;
    label_list_factors(label, &list);
    for (size_t i = 0; i < list.count; i++) {
        size_t factor = run_table_factor(table, list.names[i]);
        if (factor != NOT_IN_TABLE)
            levels[factor] = factor_level(&table->factors[factor], list.values[i]);
    }
    return levels;
}

int levels_compare(const uint32_t *left, const uint32_t *right, uint32_t factors)
{
    for (; factors; factors &= factors - 1) {
        int factor = __builtin_ctz(factors);
        if (left[factor] != right[factor])
            return COMPARE(left[factor], right[factor]);
    }
    return 0;
}

static int by_levels(const void *a, const void *b, void *context)
{
    const struct run_table *table = context;
    const uint32_t *left = ((const struct run_row *)a)->levels;
    const uint32_t *right = ((const struct run_row *)b)->levels;
    int order = levels_compare(left, right, table->across_runs | table->within_runs);
    /* These lie in the order that the rows came in. */
    return order ? order : COMPARE(left, right);
}

void run_table_build(struct run_table *table, const struct selection *selection)
{
    table->patterned = table->row_count && table->rows->run->label.patterned;
    struct offer offer = {0};
    for (size_t i = 0; i < table->row_count; i++)
        offer_add(&offer, &table->rows[i].run->label);
    /* Under the usual naming any file has a name and a variant, so only a pattern shows that it belongs. */
    for (size_t i = 0; i < table->unread_count; i++)
        if (table->unread[i].label.factor_count)
            offer_add(&offer, &table->unread[i].label);
    make_factors(table, &offer, selection);
    offer_free(&offer);

    table->storage = memory_zeroed(table->row_count + table->unread_count + 1,
                                   (table->factor_count + 1) * sizeof *table->storage);
    table->failed = memory_zeroed(table->unread_count + 1, sizeof *table->failed);
    for (size_t i = 0; i < table->row_count; i++)
        table->rows[i].levels = find_levels(table, &table->rows[i].run->label, i);
    for (size_t i = 0; i < table->unread_count; i++) {
        const struct unread *unread = &table->unread[i];
        if (unread->label.factor_count)
            table->failed[table->failed_count++] =
                (struct failed_row){find_levels(table, &unread->label, table->row_count + i)};
    }
    bool ordered = table->patterned || run_table_factor(table, FACTOR_NUMBER) != NOT_IN_TABLE;
    if (table->row_count && ((ordered && table->rows->origin.in_folder) || selection->wanted_count))
        qsort_r(table->rows, table->row_count, sizeof *table->rows, by_levels, table);
}

int64_t *row_measures(const struct analysis *analysis)
{
    int64_t *measures = memory_zeroed(ROW_LENGTH, sizeof *measures);
    for (enum measure_id id = 0; id < MEASURE_COUNT; id++)
        measures[id] = measure_read(analysis, id);
    measures[ROW_ACTIVE_LOW] = analysis->estimate ? analysis->estimate->low : UNKNOWN;
    measures[ROW_ACTIVE_HIGH] = analysis->estimate ? analysis->estimate->high : UNKNOWN;
    return measures;
}

void run_table_of(struct run_table *table, const struct analysis *const *analyses,
                  const struct origin *origins, size_t count)
{
    struct run_row *rows = memory_zeroed(count + 1, sizeof *rows);
    for (size_t i = 0; i < count; i++)
        rows[i] =
            (struct run_row){.run = analyses[i]->run,
                             .analysis = analyses[i],
                             .origin = origins ? origins[i] : (struct origin){.file = i, .in_folder = true},
                             .measures = row_measures(analyses[i])};
    *table = (struct run_table){.rows = rows, .row_count = count};
    run_table_build(table, &(struct selection){0});
}

void run_table_free(struct run_table *table)
{
    for (struct table_factor *factor = table->factors;
         factor && factor < table->factors + table->factor_count; factor++) {
        for (size_t i = 0; i < factor->level_count; i++)
            free(factor->levels[i].label);
        names_free(&factor->values);
        free(factor->levels);
        free(factor->name);
    }
    for (size_t i = 0; i < table->row_count; i++)
        free(table->rows[i].measures);
    for (size_t i = 0; i < table->joined_count; i++)
        free((char *)table->joined[i].key);
    void *owned[] = {table->factors, table->rows,          table->failed,
                     table->joined,  table->joined_values, table->storage};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
    *table = (struct run_table){0};
}

size_t run_table_failure_count(const struct run_table *table)
{
    size_t count = 0;
    for (size_t i = 0; i < table->unread_count; i++)
        count += table->unread[i].kind != UNREAD_STRAY;
    return count;
}

size_t run_table_factor(const struct run_table *table, const char *name)
{
    for (size_t i = 0; i < table->factor_count; i++)
        if (strcmp(table->factors[i].name, name) == 0)
            return i;
    return NOT_IN_TABLE;
}

uint32_t run_table_bit(const struct run_table *table, const char *name)
{
    size_t factor = run_table_factor(table, name);
    return factor == NOT_IN_TABLE ? 0 : FACTOR_BIT(factor);
}

uint32_t factor_level(const struct table_factor *factor, const char *value)
{
    uint32_t id = names_find(&factor->values, value);
    return id == NAME_NONE ? NO_LEVEL : id - 1;
}

const struct level *row_level(const struct run_table *table, const struct run_row *row, size_t factor)
{
    return factor >= table->factor_count || row->levels[factor] == NO_LEVEL
               ? NULL
               : &table->factors[factor].levels[row->levels[factor]];
}

uint32_t run_table_varying(const struct run_table *table)
{
    uint32_t varying = 0;
    for (size_t i = 0; i < table->factor_count; i++)
        varying |= table->factors[i].level_count > 1 ? FACTOR_BIT(i) : 0;
    return varying & ~table->within_runs;
}

uint32_t rows_differ_in(const struct run_table *table, const struct run_row *a, const struct run_row *b)
{
    uint32_t differing = 0;
    for (size_t i = 0; i < table->factor_count; i++)
        differing |= a->levels[i] != b->levels[i] ? FACTOR_BIT(i) : 0;
    return differing & ~table->within_runs;
}

uint32_t row_own_factors(const struct run_table *table, const struct run_row *row)
{
    uint32_t own = 0;
    for (size_t i = 0; i < row->run->label.factor_count; i++)
        own |= run_table_bit(table, row->run->label.factors[i].name);
    return own;
}

char *name_in_group(const char *group, const char *name)
{
    return string_format("%s%s%s", group ? group : "", group ? "/" : "", name);
}

char *row_name(const struct run_table *table, const struct run_row *row, uint32_t factors)
{
    struct text name = {0};
    for (size_t i = 0; i < table->factor_count; i++) {
        const struct level *level = factors & FACTOR_BIT(i) ? row_level(table, row, i) : NULL;
        bool named = level && table->factors[i].needs_name && !level->relabelled;
        if (level)
            text_addf(&name, "%s%s%s%s", name.length ? " " : "", named ? table->factors[i].name : "",
                      named ? "=" : "", level->label);
    }
    return text_take(&name);
}

size_t run_table_metric(const struct run_table *table, const char *key)
{
    for (size_t metric = 0; metric < MEASURE_COUNT + table->joined_count; metric++)
        if (strcmp(metric_of(table, metric).key, key) == 0)
            return metric;
    return NOT_IN_TABLE;
}

struct metric metric_of(const struct run_table *table, size_t id)
{
    return id < MEASURE_COUNT ? metric_of_measure(id) : table->joined[id - MEASURE_COUNT];
}

const char *row_gpu(const struct run_row *row)
{
    return row->run->device_count ? row->run->devices[0].name : "";
}

double row_metric(const struct run_row *row, size_t metric)
{
    if (metric >= MEASURE_COUNT)
        return row->joined[metric - MEASURE_COUNT];
    return known(row->measures[metric]) ? (double)row->measures[metric] : NAN;
}
