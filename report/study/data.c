#include "report/comparison.h"
#include "report/study/rows.h"

#include <stdlib.h>
#include <string.h>

/* The usual naming's factors have columns of their own already. */
static bool is_listed(const struct study *study, size_t factor)
{
    const struct run_table *table = study->table;
    uint32_t usual = run_table_bit(table, FACTOR_GROUP) | run_table_bit(table, FACTOR_NAME) |
                     run_table_bit(table, FACTOR_VARIANT);
    return !(FACTOR_BIT(factor) & (table->within_runs | (table->patterned ? 0 : usual)));
}

static json_t *pair_json(const struct study *study, const struct comparison *pair)
{
    json_t *object = comparison_json(pair);
    json_t *factors = json_set_object(object, "factors");
    for (size_t i = 0; i < study->table->factor_count; i++) {
        const struct level *level = row_level(study->table, pair->candidate_row, i);
        if (level && !(FACTOR_BIT(i) & study->table->within_runs & ~study->baseline_factors))
            json_set_text(factors, study->table->factors[i].name, level->value);
    }
    return object;
}

static json_t *add_mean(json_t *object, const struct geometric_mean *mean, bool uneven)
{
    json_set_real(object, "slowdown", mean->slowdown);
    json_object_set_new(object, "slowdown_range", interval_json(mean->range.low, mean->range.high));
    json_set_integer(object, "pairs", (int64_t)mean->pair_count);
    json_set_integer(object, "doubtful_pairs", (int64_t)mean->doubtful_count);
    json_object_set_new(object, "uneven", json_boolean(uneven));
    json_object_set_new(object, "mixed_bases", json_boolean(mean->mixed_bases));
    json_object_set_new(object, "synthetic", json_boolean(mean->synthetic));
    return object;
}

/* As tables and figures show it. */
static json_t *add_shown_mean(json_t *object, const struct means *means, const struct series *series)
{
    add_mean(object, &series->mean, series_is_uneven(means, series));
    json_t *programs = means->narrowed ? json_set_array(object, "programs") : NULL;
    for (uint32_t id = 1; programs && id <= means->shared.count; id++)
        json_array_append_new(programs, json_of_text(names_text(&means->shared, id)));
    return object;
}

/* Scripts know a variant's `slowdown` as that of all its own pairs. */
static void add_variant_means(json_t *list, const struct study *study)
{
    const struct means *means = &study->means;
    for (size_t i = 0; i < means->count; i++) {
        const struct series *series = &means->series[i];
        if (!series_is_listed(series))
            continue;
        json_t *object = json_object();
        json_set_text(object, "group", study->outright ? NULL : series->first->group);
        json_set_text(object, "variant", study->outright ? NULL : series->first->candidate.variant);
        json_array_append_new(
            list, add_mean(object, &series->own, means->narrowed || series_is_uneven(means, series)));
        if (means->narrowed)
            add_shown_mean(json_set_object(object, "shared"), means, series);
    }
}

static void add_factor_means(json_t *list, const struct table_factor *factor, const struct means *means)
{
    for (size_t level = 0; level < means->count; level++) {
        if (!means->series[level].first)
            continue;
        json_t *object = json_object();
        json_set_text(object, "factor", factor->name);
        json_set_text(object, "value", factor->levels[level].value);
        json_array_append_new(list, add_shown_mean(object, means, &means->series[level]));
    }
}

static json_t *standings_json(const struct study *study, const struct standings *standings)
{
    json_t *object = json_object();
    json_set_text(object, "name", standings->first_pair->name);
    json_t *list = json_set_array(object, "variants");
    for (const struct contender *it = standings->contenders; it < standings->contenders + standings->count;
         it++) {
        json_t *entry = json_object();
        json_set_text(entry, "variant", it->side->variant);
        json_set_integer(entry, "place", it->place ? (int64_t)it->place : UNKNOWN);
        json_set_real(entry, "value", it->side->sample.value);
        json_set_integer(entry, "pair", it->pair ? it->pair - study->pairs : UNKNOWN);
        json_array_append_new(list, entry);
    }
    return object;
}

json_t *study_unpaired_json(const struct study *study)
{
    json_t *unpaired = json_array();
    for (size_t i = 0; i < study->unpaired_count; i++) {
        json_t *object = identity_json(study->unpaired[i].run);
        char *reason = unpaired_reason(study, &study->unpaired[i]);
        json_set_text(object, "reason", reason);
        free(reason);
        json_array_append_new(unpaired, object);
    }
    return unpaired;
}

json_t *study_json(const struct study *study)
{
    json_t *json = json_document();
    json_t *pairs = json_set_array(json, "pairs");
    for (size_t i = 0; i < study->pair_count; i++)
        json_array_append_new(pairs, pair_json(study, &study->pairs[i]));
    add_variant_means(json_set_array(json, "geometric_means"), study);
    json_t *means = json_set_array(json, "factor_means");
    for (size_t i = 0; i < study->table->factor_count; i++)
        add_factor_means(means, &study->table->factors[i], &study->factor_means[i]);
    json_t *rankings = json_set_array(json, "rankings");
    for (size_t i = 0; i < study->standings_count; i++)
        json_array_append_new(rankings, standings_json(study, &study->standings[i]));
    json_object_set_new(json, "unpaired", study_unpaired_json(study));
    return json;
}

static void add_csv_row(struct table *table, const struct study *study, const struct comparison *pair)
{
    const char *texts[] = {pair->group,
                           pair->name,
                           pair->baseline.variant,
                           pair->candidate.variant,
                           pair->baseline.run->source,
                           pair->candidate.run->source,
                           basis_id(pair->basis),
                           reading_text(pair->reading, &pair->metric)};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        table_text(table, texts[i]);
    table_integer(table, pair->basis ? pair->baseline.time.total : UNKNOWN);
    table_integer(table, pair->basis ? pair->candidate.time.total : UNKNOWN);
    table_real(table, pair->slowdown);
    table_real(table, pair->low);
    table_real(table, pair->high);
    table_integer(table, (int64_t)pair->baseline.repeat_count);
    table_integer(table, (int64_t)pair->candidate.repeat_count);
    for (int part = 0; part < PART_COUNT; part++)
        table_integer(table, pair->basis ? pair->delta[part] : UNKNOWN);
    for (int route = ROUTE_TO_GPU; route <= ROUTE_TO_CPU; route++) {
        table_integer(table, pair->baseline.bytes[route]);
        table_integer(table, pair->candidate.bytes[route]);
    }
    table_integer(table, pair->synthetic);
    struct text ids = {0};
    for (size_t i = 0; i < pair->warning_count; i++)
        if (!i || pair->warnings[i].kind != pair->warnings[i - 1].kind)
            text_join(&ids, " ", warning_id(pair->warnings[i].kind));
    table_text(table, ids.length ? ids.data : "");
    text_free(&ids);
    char *obstacle = comparison_obstacle(pair);
    table_text(table, obstacle);
    free(obstacle);
    table_text(table, pair->metric.key);
    table_real(table, pair->baseline.sample.value);
    table_real(table, pair->candidate.sample.value);
    table_text(table, mechanism_id(pair->mechanism));
    for (size_t i = 0; i < study->table->factor_count; i++) {
        const struct level *level = row_level(study->table, pair->candidate_row, i);
        if (is_listed(study, i))
            table_text(table, level ? level->value : NULL);
    }
}

struct table *study_table(const struct study *study)
{
    static const struct column COLUMNS[] = {
        {"group", NULL, COLUMN_TEXT},
        {"name", NULL, COLUMN_TEXT},
        {"baseline", NULL, COLUMN_TEXT},
        {"candidate", NULL, COLUMN_TEXT},
        {"baseline_source", NULL, COLUMN_TEXT},
        {"candidate_source", NULL, COLUMN_TEXT},
        {"basis", NULL, COLUMN_TEXT},
        {"reading", NULL, COLUMN_TEXT},
        {"baseline_ns", NULL, COLUMN_TIME},
        {"candidate_ns", NULL, COLUMN_TIME},
        {"slowdown", NULL, COLUMN_RATIO},
        {"slowdown_low", NULL, COLUMN_RATIO},
        {"slowdown_high", NULL, COLUMN_RATIO},
        {"baseline_repeats", NULL, COLUMN_COUNT},
        {"candidate_repeats", NULL, COLUMN_COUNT},
        {"delta_migration_ns", NULL, COLUMN_TIME_CHANGE},
        {"delta_gpu_fault_ns", NULL, COLUMN_TIME_CHANGE},
        {"delta_kernel_ns", NULL, COLUMN_TIME_CHANGE},
        {"delta_copy_ns", NULL, COLUMN_TIME_CHANGE},
        {"delta_gap_ns", NULL, COLUMN_TIME_CHANGE},
        {"baseline_to_gpu_bytes", NULL, COLUMN_BYTES},
        {"candidate_to_gpu_bytes", NULL, COLUMN_BYTES},
        {"baseline_to_cpu_bytes", NULL, COLUMN_BYTES},
        {"candidate_to_cpu_bytes", NULL, COLUMN_BYTES},
        {"synthetic", NULL, COLUMN_FLAG},
        {"warnings", NULL, COLUMN_TEXT},
        {"obstacle", NULL, COLUMN_TEXT},
        {"metric", NULL, COLUMN_TEXT},
        {"baseline_value", NULL, COLUMN_REAL},
        {"candidate_value", NULL, COLUMN_REAL},
        {"mechanism", NULL, COLUMN_TEXT},
    };
    struct table *table = table_new(COLUMNS, COUNT_OF(COLUMNS));
    for (size_t i = 0; i < study->table->factor_count; i++) {
        const char *name = study->table->factors[i].name;
        bool taken = false;
        for (size_t j = 0; j < COUNT_OF(COLUMNS); j++)
            taken |= strcmp(COLUMNS[j].key, name) == 0;
        char *key = string_format("%s%s", taken ? "factor_" : "", name);
        if (is_listed(study, i))
            table_add_column(table, (struct column){key, NULL, COLUMN_TEXT});
        free(key);
    }
    for (size_t i = 0; i < study->pair_count; i++)
        add_csv_row(table, study, &study->pairs[i]);
    return table;
}
