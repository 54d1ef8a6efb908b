#include "analyze/study/steps.h"
#include "trace/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_WHOLE_TITLE = 24
};

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static void mark_rows(bool *marks, const struct run_table *table, const struct link *link)
{
    for (size_t i = 0; i < link->baseline->count; i++)
        marks[link->baseline->rows[i] - table->rows] = true;
    for (size_t i = 0; i < link->candidate->count; i++)
        marks[link->candidate->rows[i] - table->rows] = true;
}

/* The fewest last parts of the path that the other does not end in too. */
static const char *distinct_tail(const char *path, const char *other)
{
    size_t at = strlen(path);
    size_t other_at = strlen(other);
    while (at && other_at && path[at - 1] == other[other_at - 1]) {
        at--;
        other_at--;
    }
    for (at -= at > 0; at && path[at - 1] != '/';)
        at--;
    return path + at;
}

/* The usual naming has its own words for a program and a side, unless the baseline is on another factor. */
static bool is_named_by_factors(const struct study *study)
{
    return study->table->patterned ||
           (study->baseline_factors & ~run_table_bit(study->table, FACTOR_VARIANT));
}

static char *name_by_baseline_factors(const struct study *study, const struct run_row *row)
{
    uint32_t factors = study->baseline_factors;
    size_t only = factors && !(factors & (factors - 1)) ? (size_t)__builtin_ctz(factors) : NOT_IN_TABLE;
    const struct level *level = row_level(study->table, row, only);
    return level && !study->table->factors[only].numeric ? string_copy(level->label)
                                                         : row_name(study->table, row, factors);
}

static char *name_by_other_factors(const struct study *study, const struct run_row *row)
{
    const struct run_table *table = study->table;
    uint32_t own = ~study->baseline_factors & ~table->within_runs;
    if (row->run->label.group && !label_factor(&row->run->label, FACTOR_GROUP))
        own &= ~run_table_bit(table, FACTOR_GROUP) & ~run_table_bit(table, FACTOR_FOLDER);
    char *name = row_name(table, row, own & run_table_varying(table) ? own & run_table_varying(table) : own);
    if (*name)
        return name;
    free(name);
    const char *command = table->rows->run->command ? table->rows->run->command : "";
    size_t end = strcspn(command, " ");
    const char *slash = memrchr(command, '/', end);
    const char *program = slash ? slash + 1 : command;
    return program < command + end ? string_slice(program, (size_t)(command + end - program))
                                   : string_copy("runs");
}

static const char *label_of(const struct study *study, const struct run_row *row, const char *factor)
{
    const struct level *level = row_level(study->table, row, run_table_factor(study->table, factor));
    return level ? level->label : NULL;
}

/* Long names of files that differ in one word are known by that word. */
static char *title_against(const struct run *run, const struct run *other)
{
    if (same_text(run_title(run), run->source))
        return string_copy(distinct_tail(run->source, run_title(other)));
    char *titles[] = {string_copy(run_title(run)), string_copy(run_title(other))};
    if (strlen(titles[0]) > LONGEST_WHOLE_TITLE || strlen(titles[1]) > LONGEST_WHOLE_TITLE)
        shorten_to_differences(titles, COUNT_OF(titles));
    free(titles[1]);
    return titles[0];
}

/* The least that tells this side from the other. */
static char *side_name(const struct study *study, const struct row_set *set, const struct row_set *other_set,
                       const char *role)
{
    const struct run_row *row = set->rows[0];
    const struct run *other = other_set->rows[0]->run;
    const struct run_label *label = &row->run->label;
    if (study->baseline_factors && is_named_by_factors(study))
        return name_by_baseline_factors(study, row);
    if (!label->patterned && label->variant && !same_text(label->variant, other->label.variant) &&
        (same_text(label->name, other->label.name) || set->count > 1))
        return string_copy(label_of(study, row, FACTOR_VARIANT));
    if (label->group && !same_text(label->group, other->label.group))
        return string_copy(label->group);
    if (set->count > 1 || same_text(run_title(row->run), run_title(other)))
        return string_copy(role);
    return title_against(row->run, other);
}

static char *program_name(const struct study *study, const struct link *link)
{
    const struct run_table *table = study->table;
    const struct run_row *candidate = link->candidate->rows[0];
    if (link->name)
        return string_copy(link->name);
    if (is_named_by_factors(study))
        return name_by_other_factors(study, candidate);
    const char *name = label_of(study, candidate, FACTOR_NAME);
    const char *variant = label_of(study, candidate, FACTOR_VARIANT);
    struct text text = {0};
    text_add(&text, name ? name : variant ? variant : run_title(candidate->run));
    if (name && variant && same_text(variant, label_of(study, link->baseline->rows[0], FACTOR_VARIANT)))
        text_join(&text, "-", variant);
    uint32_t further = row_own_factors(table, candidate);
    if (same_text(candidate->run->label.group, link->baseline->rows[0]->run->label.group))
        further &= ~run_table_bit(table, FACTOR_FOLDER);
    further &= ~rows_differ_in(table, candidate, link->baseline->rows[0]);
    char *rest = row_name(table, candidate, further);
    if (*rest)
        text_join(&text, " ", rest);
    free(rest);
    return text_take(&text);
}

struct comparison study_compare(const struct study *study, const struct row_set *baseline,
                                const struct row_set *candidate, uint32_t intended_factors)
{
    return comparison_make(
        baseline, candidate,
        &(struct comparison_options){study->gap_cap, &study->metric, intended_factors, study->table});
}

bool study_has_one_candidate(const struct study *study)
{
    for (size_t i = 1; i < study->pair_count; i++)
        if (strcmp(study->pairs[i].candidate.variant, study->pairs->candidate.variant) != 0 ||
            strcmp(study->pairs[i].baseline.variant, study->pairs->baseline.variant) != 0)
            return false;
    return true;
}

/* Padded sizes, such as 0256, never include zero itself. */
bool factor_is_code(const struct table_factor *factor)
{
    for (size_t i = 0; factor->numeric && i < factor->level_count; i++)
        if (strncmp(factor->levels[i].value, "00", 2) == 0 && factor->levels[i].number == 0)
            return true;
    return false;
}

static unsigned repeat_clues(const struct link *link)
{
    const struct row_set *crowded = row_set_is_crowded(link->candidate) ? link->candidate : link->baseline;
    if (!row_set_is_crowded(crowded))
        return 0;
    return crowded->rows[0]->origin.file == crowded->rows[1]->origin.file ? REPEATS_IN_ONE_FILE
                                                                          : REPEATS_OF_SAME_FACTORS;
}

static void add_pair(struct study *study, const struct link *link, char *name)
{
    struct comparison pair = study_compare(study, link->baseline, link->candidate,
                                           study->baseline_factors & study->table->across_runs);
    pair.baseline.variant = side_name(study, link->baseline, link->candidate, "baseline");
    pair.candidate.variant = side_name(study, link->candidate, link->baseline, "candidate");
    const char *group = pair.candidate_row->run->label.group;
    pair.group = same_text(group, pair.baseline_row->run->label.group) ? string_copy(group) : NULL;
    pair.name = name;
    pair.program = name_in_group(pair.group, name);
    pair.clues = link->clues | repeat_clues(link);
    APPEND(study->pairs, study->pair_count, study->pair_capacity, pair);
    mark_rows(study->paired, study->table, link);
}

static void follow_link(struct study *study, const struct link *link)
{
    struct row_sets baselines = row_set_split(link->baseline);
    struct row_sets candidates = row_set_split(link->candidate);
    struct link *matches = matching_find(&baselines, &candidates);
    for (size_t i = 0; i < candidates.count; i++)
        if (matches[i].baseline)
            add_pair(study, &matches[i], program_name(study, link));
    free(matches);
    row_sets_free(&baselines);
    row_sets_free(&candidates);
}

/* More is said at each level. */
static char *title_at(const struct comparison *pair, int level)
{
    if (level == 1)
        return string_format("%s %s", pair->program, pair->candidate.variant);
    if (level == 2)
        return string_format("%s %s vs %s", pair->program, pair->candidate.variant, pair->baseline.variant);
    return string_format("%s (%s vs %s)", pair->program, run_title(pair->candidate.run),
                         run_title(pair->baseline.run));
}

static void give_titles(const struct study *study)
{
    enum {
        LEVELS = 4
    };
    for (size_t i = 0; i < study->pair_count; i++)
        study->pairs[i].title = string_copy(study->pairs[i].program);
    for (int level = 1; level < LEVELS; level++) {
        struct names titles = {0};
        size_t *uses = memory_zeroed(study->pair_count + 1, sizeof *uses);
        for (size_t i = 0; i < study->pair_count; i++)
            uses[names_intern_string(&titles, study->pairs[i].title)]++;
        for (struct comparison *pair = study->pairs; pair && pair < study->pairs + study->pair_count; pair++)
            if (uses[names_find(&titles, pair->title)] > 1) {
                free(pair->title);
                pair->title = title_at(pair, level);
            }
        free(uses);
        names_free(&titles);
    }
}

static void take_variant_means(struct study *study)
{
    struct names keys = {0};
    for (const struct comparison *pair = study->pairs; pair < study->pairs + study->pair_count; pair++) {
        char *key = string_format("%s\n%s", pair->group ? pair->group : "", pair->candidate.variant);
        means_add(&study->means, pair, study->outright ? 0 : names_intern_string(&keys, key) - 1, pair->name);
        free(key);
    }
    names_free(&keys);
    means_take(&study->means);
}

static void take_factor_means(struct study *study)
{
    const struct run_table *table = study->table;
    uint32_t differing = 0;
    for (size_t i = 1; i < study->pair_count; i++)
        differing |= rows_differ_in(table, study->pairs[i].candidate_row, study->pairs->candidate_row);
    for (size_t factor = 0; factor < table->factor_count; factor++) {
        if (!(differing & run_table_varying(table) & FACTOR_BIT(factor)))
            continue;
        for (const struct comparison *pair = study->pairs; pair < study->pairs + study->pair_count; pair++) {
            char *program = row_name(table, pair->candidate_row, differing & ~FACTOR_BIT(factor));
            if (pair->candidate_row->levels[factor] != NO_LEVEL)
                means_add(&study->factor_means[factor], pair, pair->candidate_row->levels[factor], program);
            free(program);
        }
        means_take(&study->factor_means[factor]);
    }
}

static enum unpaired_reason why_unlinked(const struct study *study, const struct study_options *options,
                                         const struct run_row *row)
{
    if (options->baseline_count)
        return is_named_by_factors(study) ? UNPAIRED_LACKS_VALUES : UNPAIRED_LACKS_VARIANT;
    if (options->first_is_baseline && row->origin.in_folder)
        return UNPAIRED_ON_ONE_SIDE;
    if (study->table->patterned)
        return UNPAIRED_NO_BASELINE;
    return row->origin.in_folder ? UNPAIRED_NO_USUAL_BASELINE : UNPAIRED_ALONE;
}

void study_build(struct study *study, const struct run_table *table, const struct study_options *options)
{
    size_t count = table->row_count;
    struct linking linking = linking_find(table, options);
    *study =
        (struct study){.table = table,
                       .baseline_factors = linking.baseline_factors,
                       .baseline = LABEL_NONE,
                       .metric = options->metric ? *options->metric : metric_of(table, MEASURE_ACTIVE_NS),
                       .gap_cap = options->gap_cap,
                       .outright = options->pair_count > 0,
                       .factor_means = memory_zeroed(FACTOR_LIMIT, sizeof *study->factor_means),
                       .paired = memory_zeroed(count + 1, sizeof *study->paired),
                       .unpaired = memory_zeroed(count + 1, sizeof *study->unpaired)};
    for (size_t i = 0; i < options->baseline_count; i++)
        label_set_factor(&study->baseline, options->baseline[i].name, options->baseline[i].value);
    bool *linked = memory_zeroed(count + 1, sizeof *linked);
    for (size_t i = 0; i < linking.count; i++) {
        mark_rows(linked, table, &linking.links[i]);
        follow_link(study, &linking.links[i]);
    }
    linking_free(&linking);
    for (size_t i = 0; i < count; i++) {
        const struct run_row *row = &table->rows[i];
        if (!study->paired[i])
            study->unpaired[study->unpaired_count++] = (struct unpaired){
                row->analysis, row->run, linked[i] ? UNPAIRED_NO_MATCH : why_unlinked(study, options, row)};
    }
    free(linked);
    if (!study->pairs)
        return;
    give_titles(study);
    take_variant_means(study);
    if (study->outright)
        return;
    take_factor_means(study);
    standings_find(study);
}

void study_free(struct study *study)
{
    for (size_t i = 0; i < study->pair_count; i++)
        comparison_free(&study->pairs[i]);
    label_free(&study->baseline);
    for (size_t i = 0; i < study->standings_count; i++)
        free(study->standings[i].contenders);
    free(study->standings);
    free(study->pairs);
    free(study->paired);
    free(study->unpaired);
    means_free(&study->means);
    for (size_t i = 0; study->factor_means && i < FACTOR_LIMIT; i++)
        means_free(&study->factor_means[i]);
    free(study->factor_means);
    *study = (struct study){0};
}
