#include "report/ranks.h"

enum {
    MOST_OUTLIERS = 10
};

static const char *noun(const struct rank_set *set)
{
    return set->are_ranks ? "rank" : "run";
}

static void conclude(struct document *document, const struct rank_set *set)
{
    struct formatted count = format_count((int64_t)set->count);
    if (set->count < 3) {
        document_add(document, BLOCK_CONCLUSION, "%s %ss: too few to tell which stands out.", count.text,
                     noun(set));
        return;
    }
    if (!set->outlier_count) {
        document_add(document, BLOCK_CONCLUSION, "None of the %s %ss stands out from the rest.", count.text,
                     noun(set));
        return;
    }
    const struct outlier *first = set->outliers;
    document_add(document, BLOCK_CONCLUSION,
                 "%s of %s %ss stand%s out%s %s %d (%s: %s, against a median of %s).",
                 format_count((int64_t)set->outlier_count).text, count.text, noun(set),
                 set->outlier_count == 1 ? "s" : "", set->outlier_count == 1 ? "," : ", most of all",
                 noun(set), rank_set_number(set, first->member), MEASURES[first->measure].title,
                 measure_format(first->measure, first->value).text,
                 measure_format(first->measure, set->dispersions[first->measure].median).text);
}

static void describe_caveats(struct document *document, const struct rank_set *set)
{
    if (set->synthetic_count)
        document_add(document, BLOCK_WARNING, "%zu of these %ss are synthetic, not measured.",
                     set->synthetic_count, noun(set));
    if (set->missing_count)
        document_add(document, BLOCK_WARNING, "There is no profile for rank %d%s%s%s.", set->first_missing,
                     set->missing_count > 1 ? " and " : "",
                     set->missing_count > 1 ? format_count((int64_t)set->missing_count - 1).text : "",
                     set->missing_count > 1 ? " more" : "");
    if (set->duplicate_count)
        document_add(document, BLOCK_WARNING, "%zu profile%s the number of another %s; each is counted.",
                     set->duplicate_count, set->duplicate_count == 1 ? " has" : "s have", noun(set));
    for (size_t i = 0; i < set->count; i++) {
        const struct note *loss = notes_loss(&set->members[i]->run->notes);
        if (!loss)
            continue;
        document_add(
            document, BLOCK_WARNING,
            "Incomplete profiles, whose figures may be too low: %zu, the first being %s %d (note %s).",
            set->incomplete_count, noun(set), rank_set_number(set, i), loss->id);
        break;
    }
    if (set->mixed_gpus)
        document_add(document, BLOCK_WARNING, "These %ss ran on different models of GPU.", noun(set));
    const struct window *window = &set->members[0]->run->window;
    if (window->range)
        document_add(document, BLOCK_ITEM, "Limited to the range '%s'.", shorten(window->range).text);
    else if (window->limited)
        document_add(document, BLOCK_ITEM, "Limited by --from and --to.");
}

static void add_extreme(struct table *table, const struct rank_set *set, size_t measure, size_t member)
{
    const struct dispersion *dispersion = &set->dispersions[measure];
    struct formatted value = measure_format(measure, measure_read(set->members[member], measure));
    if (measure_read(set->members[member], measure) == dispersion->median)
        table_text(table, value.text);
    else
        table_textf(table, "%s (%s %d)", value.text, noun(set), rank_set_number(set, member));
}

static void describe_measures(struct document *document, const struct rank_set *set)
{
    const struct column columns[] = {{NULL, "Measure", COLUMN_TEXT},
                                     {NULL, "Minimum", COLUMN_TEXT},
                                     {NULL, "Median", COLUMN_TEXT},
                                     {NULL, "Maximum", COLUMN_TEXT},
                                     {NULL, set->are_ranks ? "Sum" : NULL, COLUMN_TEXT},
                                     {NULL, "Outliers", COLUMN_COUNT}};
    struct table *table = table_new(columns, COUNT_OF(columns));
    struct text zero = {0};
    struct text unrecorded = {0};
    for (size_t measure = 0; measure < MEASURES_OF_RANKS; measure++) {
        const struct dispersion *dispersion = &set->dispersions[measure];
        const char *title = MEASURES[measure].title;
        bool whole = dispersion->known_count == set->count;
        if (!dispersion->known_count || (whole && !dispersion->max)) {
            text_join(whole ? &zero : &unrecorded, ", ", title);
            continue;
        }
        if (whole)
            table_text(table, title);
        else
            table_textf(table, "%s (%zu record it)", title, dispersion->known_count);
        add_extreme(table, set, measure, dispersion->min_at);
        table_text(table, measure_format(measure, dispersion->median).text);
        add_extreme(table, set, measure, dispersion->max_at);
        table_text(table, measure_format(measure, dispersion->sum).text);
        table_integer(table, (int64_t)dispersion->outlier_count);
    }
    document_table(document, table);
    if (zero.length)
        document_fact(document, "Zero in all", "%s", zero.data);
    if (unrecorded.length)
        document_fact(document, "Not recorded", "%s", unrecorded.data);
    text_free(&zero);
    text_free(&unrecorded);
}

static struct table *outlier_table(const struct rank_set *set, size_t most)
{
    const struct column columns[] = {{"number", NULL, COLUMN_COUNT},
                                     {NULL, set->are_ranks ? "Rank" : "Run", COLUMN_TEXT},
                                     {"measure", NULL, COLUMN_TEXT},
                                     {"value", NULL, COLUMN_COUNT},
                                     {NULL, "Furthest out in", COLUMN_TEXT},
                                     {NULL, "Value", COLUMN_TEXT},
                                     {"times_median", "Against median", COLUMN_RATIO},
                                     {"measure_count", "Outlying measures", COLUMN_COUNT}};
    struct table *table = table_new(columns, COUNT_OF(columns));
    for (size_t i = 0; i < set->outlier_count && i < most; i++) {
        const struct outlier *outlier = &set->outliers[i];
        int64_t median = set->dispersions[outlier->measure].median;
        table_integer(table, rank_set_number(set, outlier->member));
        table_textf(table, "%d", rank_set_number(set, outlier->member));
        table_text(table, MEASURES[outlier->measure].key);
        table_integer(table, outlier->value);
        table_text(table, MEASURES[outlier->measure].title);
        table_text(table, measure_format(outlier->measure, outlier->value).text);
        if (median)
            table_real(table, known_ratio(outlier->value, median));
        else
            table_blank(table);
        table_integer(table, (int64_t)outlier->measure_count);
    }
    return table;
}

void ranks_describe(struct document *document, const struct rank_set *set)
{
    conclude(document, set);
    describe_caveats(document, set);
    describe_measures(document, set);
    if (set->outlier_count > MOST_OUTLIERS)
        document_add(document, BLOCK_SUBHEADING, "The %d furthest of %s outlying %ss", MOST_OUTLIERS,
                     format_count((int64_t)set->outlier_count).text, noun(set));
    else if (set->outlier_count)
        document_add(document, BLOCK_SUBHEADING, "Outlying %ss", noun(set));
    document_table(document, outlier_table(set, MOST_OUTLIERS));
}

static json_t *dispersion_json(const struct rank_set *set, const struct dispersion *dispersion)
{
    json_t *object = json_object();
    json_set_integer(object, "recorded_by", (int64_t)dispersion->known_count);
    json_set_integer(object, "min", dispersion->min);
    json_set_integer(object, "median", dispersion->median);
    json_set_integer(object, "max", dispersion->max);
    json_set_integer(object, "sum", dispersion->sum);
    json_set_integer(object, "mad", dispersion->mad);
    json_set_integer(object, "min_at",
                     dispersion->known_count ? rank_set_number(set, dispersion->min_at) : UNKNOWN);
    json_set_integer(object, "max_at",
                     dispersion->known_count ? rank_set_number(set, dispersion->max_at) : UNKNOWN);
    json_set_integer(object, "outliers", (int64_t)dispersion->outlier_count);
    return object;
}

json_t *ranks_json(const struct rank_set *set)
{
    json_t *object = json_object();
    json_set_text(object, "name", set->title);
    json_set_text(object, "of", set->are_ranks ? "ranks" : "runs");
    json_set_integer(object, "count", (int64_t)set->count);
    json_set_integer(object, "missing", (int64_t)set->missing_count);
    json_set_integer(object, "duplicates", (int64_t)set->duplicate_count);
    json_set_integer(object, "incomplete", (int64_t)set->incomplete_count);
    json_object_set_new(object, "mixed_gpus", json_boolean(set->mixed_gpus));
    json_object_set_new(object, "synthetic", json_boolean(set->synthetic_count));
    json_t *measures = json_set_object(object, "measures");
    for (size_t measure = 0; measure < MEASURES_OF_RANKS; measure++)
        json_object_set_new(measures, MEASURES[measure].key,
                            dispersion_json(set, &set->dispersions[measure]));
    json_object_set_new(object, "outliers", json_of_table(outlier_table(set, set->outlier_count)));
    return object;
}
