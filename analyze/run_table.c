#include "analyze/run_table.h"

#include "trace/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define PART_SEPARATORS "-_./ "

struct table_builder {
    struct run_table *table;
    const struct selection *selection;
    struct names factors;
    struct names values[FACTOR_LIMIT]; /* by the factor's id, less one */
    size_t places[FACTOR_LIMIT];       /* likewise: its number in the table */
    uint32_t *levels_of_values[FACTOR_LIMIT];
};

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

static void survey(struct table_builder *builder, const struct run_label *label)
{
    struct factor_list list;
    label_list_factors(label, &list);
    for (size_t i = 0; i < list.count; i++) {
        uint32_t id = names_intern_string(&builder->factors, list.names[i]);
        if (id <= FACTOR_LIMIT)
            names_intern_string(&builder->values[id - 1], list.values[i]);
    }
}

static const struct wanted_values *wanted_of(const struct selection *selection, const char *factor)
{
    for (size_t i = 0; selection && i < selection->wanted_count; i++)
        if (strcmp(selection->wanted[i].factor, factor) == 0)
            return &selection->wanted[i];
    return NULL;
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
    if (left->asked != right->asked)
        return left->asked < right->asked ? -1 : 1;
    if (left->number < right->number || left->number > right->number)
        return left->number < right->number ? -1 : 1;
    return left->id < right->id ? -1 : 1;
}

static void order_levels(struct table_builder *builder, struct table_factor *factor, size_t source)
{
    const struct names *values = &builder->values[source];
    struct placed_level *order = memory_zeroed(values->count + 1, sizeof *order);
    factor->numeric = true;
    for (uint32_t id = 1; id <= values->count; id++)
        factor->numeric &= !isnan(level_number(names_text(values, id)));
    for (uint32_t id = 1; id <= values->count; id++)
        order[id] =
            (struct placed_level){0, factor->numeric ? level_number(names_text(values, id)) : NAN, id};
    const struct wanted_values *wanted = wanted_of(builder->selection, factor->name);
    for (size_t i = wanted ? wanted->count : 0; i-- > 0;)
        order[names_find(values, wanted->values[i])].asked = i;
    qsort(order + 1, values->count, sizeof *order, by_place);

    factor->level_count = values->count;
    factor->levels = memory_zeroed(values->count + 1, sizeof *factor->levels);
    builder->levels_of_values[source] = memory_zeroed(values->count + 1, sizeof(uint32_t));
    builder->levels_of_values[source][NAME_NONE] = NO_LEVEL;
    for (uint32_t level = 0; level < values->count; level++) {
        const struct placed_level *placed = &order[level + 1];
        factor->levels[level] =
            (struct level){.value = string_copy(names_text(values, placed->id)), .number = placed->number};
        builder->levels_of_values[source][placed->id] = level;
    }
    free(order);
}

static void label_levels(const struct table_builder *builder, struct table_factor *factor)
{
    char **labels = memory_zeroed(factor->level_count + 1, sizeof *labels);
    for (size_t i = 0; i < factor->level_count; i++)
        labels[i] = string_copy(factor->levels[i].value);
    if (builder->table->patterned && !factor->numeric)
        shorten_to_differences(labels, factor->level_count);
    for (size_t i = 0; i < factor->level_count; i++)
        factor->levels[i].label = labels[i];
    free(labels);
    for (size_t i = 0; builder->selection && i < builder->selection->text_count; i++) {
        const struct level_text *text = &builder->selection->texts[i];
        uint32_t level =
            strcmp(text->factor, factor->name) == 0 ? factor_level(factor, text->value) : NO_LEVEL;
        if (level == NO_LEVEL)
            continue;
        free(factor->levels[level].label);
        factor->levels[level].label = string_copy(text->text);
        factor->levels[level].relabelled = true;
    }
}

static bool shares_a_value(const struct table_builder *builder, const struct table_factor *factor,
                           size_t source)
{
    for (size_t other = 0; other < builder->table->factor_count; other++)
        for (size_t i = 0; other != source && i < factor->level_count; i++)
            if (names_find(&builder->values[other], factor->levels[i].value) != NAME_NONE)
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

static void make_factors(struct table_builder *builder)
{
    struct run_table *table = builder->table;
    table->factor_count = (size_t)min64((int64_t)builder->factors.count, FACTOR_LIMIT);
    table->factors = memory_zeroed(table->factor_count + 1, sizeof *table->factors);
    for (size_t standing = 0, place = 0; place < table->factor_count; standing++)
        for (size_t source = 0; source < table->factor_count; source++) {
            const char *name = names_text(&builder->factors, (uint32_t)source + 1);
            if (standing_of(name, table->patterned) != standing)
                continue;
            builder->places[source] = place;
            table->within_runs |= is_within_runs(name) ? FACTOR_BIT(place) : 0;
            struct table_factor *factor = &table->factors[place++];
            factor->name = string_copy(name);
            order_levels(builder, factor, source);
            label_levels(builder, factor);
            factor->needs_name = factor->numeric
                                     ? strcmp(name, FACTOR_NUMBER) != 0
                                     : table->patterned && shares_a_value(builder, factor, source);
        }
}

static uint32_t *find_levels(const struct table_builder *builder, const struct run_label *label,
                             uint32_t *levels)
{
    for (size_t i = 0; i < builder->table->factor_count; i++)
        levels[i] = NO_LEVEL;
    struct factor_list list;
    label_list_factors(label, &list);
    for (size_t i = 0; i < list.count; i++) {
        size_t source = names_find(&builder->factors, list.names[i]) - 1;
        if (source < FACTOR_LIMIT)
            levels[builder->places[source]] =
                builder->levels_of_values[source][names_find(&builder->values[source], list.values[i])];
    }
    return levels;
}

static int by_levels(const void *a, const void *b, void *context)
{
    const struct run_table *table = context;
    const struct run_row *left = a;
    const struct run_row *right = b;
    for (size_t i = 0; i < table->factor_count; i++)
        if (left->levels[i] != right->levels[i])
            return left->levels[i] < right->levels[i] ? -1 : 1;
    /* These lie in the order that the rows came in. */
    return left->levels < right->levels ? -1 : 1;
}

void run_table_build(struct run_table *table, const struct table_request *request)
{
    *table = (struct run_table){.rows = request->rows,
                                .row_count = request->row_count,
                                .unread = request->unread,
                                .unread_count = request->unread_count,
                                .notes = request->notes};
    table->patterned = table->row_count && table->rows->run->label.patterned;
    struct table_builder builder = {.table = table, .selection = request->selection};
    for (size_t i = 0; i < table->row_count; i++)
        survey(&builder, &table->rows[i].run->label);
    /* Under the usual naming any file at all has a name and a variant, so only a pattern shows that it
     * belongs. */
    for (size_t i = 0; i < request->unread_count; i++)
        if (request->unread[i].label.factor_count) {
            survey(&builder, &request->unread[i].label);
            table->failed_count++;
        }
    make_factors(&builder);

    size_t stride = table->factor_count + 1;
    uint32_t *next = table->storage =
        memory_zeroed(table->row_count + table->failed_count + 1, stride * sizeof *next);
    for (size_t i = 0; i < table->row_count; i++, next += stride)
        table->rows[i].levels = find_levels(&builder, &table->rows[i].run->label, next);
    struct failed_row *failed = table->failed = memory_zeroed(table->failed_count + 1, sizeof *table->failed);
    for (size_t i = 0; i < request->unread_count && failed < table->failed + table->failed_count; i++) {
        const struct unread *unread = &request->unread[i];
        if (unread->label.factor_count) {
            *failed++ = (struct failed_row){unread->source, unread->reason,
                                            find_levels(&builder, &unread->label, next)};
            next += stride;
        }
    }
    bool ordered = table->patterned || run_table_factor(table, FACTOR_NUMBER) != NOT_IN_TABLE;
    if (table->row_count && ((ordered && table->rows->origin.in_folder) ||
                             (request->selection && request->selection->wanted_count)))
        qsort_r(table->rows, table->row_count, sizeof *table->rows, by_levels, table);

    names_free(&builder.factors);
    for (size_t i = 0; i < FACTOR_LIMIT; i++) {
        names_free(&builder.values[i]);
        free(builder.levels_of_values[i]);
    }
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
    run_table_build(table, &(struct table_request){.rows = rows, .row_count = count});
}

void run_table_free(struct run_table *table)
{
    for (struct table_factor *factor = table->factors;
         factor && factor < table->factors + table->factor_count; factor++) {
        for (size_t i = 0; i < factor->level_count; i++) {
            free(factor->levels[i].value);
            free(factor->levels[i].label);
        }
        free(factor->levels);
        free(factor->name);
    }
    for (size_t i = 0; i < table->row_count; i++)
        free(table->rows[i].measures);
    for (size_t i = 0; i < table->joined_count; i++)
        free(table->joined[i].key);
    void *owned[] = {table->factors, table->rows,          table->failed,
                     table->joined,  table->joined_values, table->storage};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
    *table = (struct run_table){0};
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
    for (uint32_t i = 0; i < factor->level_count; i++)
        if (strcmp(factor->levels[i].value, value) == 0)
            return i;
    return NO_LEVEL;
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
        if (strcmp(metric_key(table, metric), key) == 0)
            return metric;
    return NOT_IN_TABLE;
}

const char *metric_key(const struct run_table *table, size_t metric)
{
    return metric < MEASURE_COUNT ? MEASURES[metric].key : table->joined[metric - MEASURE_COUNT].key;
}

double row_metric(const struct run_row *row, size_t metric)
{
    if (metric >= MEASURE_COUNT)
        return row->joined[metric - MEASURE_COUNT];
    return known(row->measures[metric]) ? (double)row->measures[metric] : NAN;
}
