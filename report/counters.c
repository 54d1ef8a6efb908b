#include "report/counters.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SEE_ALL "--counters` lists them all, also with --csv."

static void add_value(struct table *table, double value, const char *unit)
{
    bool whole = value == rint(value) && fabs(value) < 1e18;
    struct formatted number = whole ? format_count((int64_t)value) : format_real(value);
    if (isnan(value))
        table_unknown(table);
    else if (strcmp(unit, COUNTER_LEVEL) == 0)
        table_quantity(table, value, "level %s", number.text);
    else
        table_quantity(table, value, "%s%s%s", number.text, *unit && *unit != '%' ? " " : "", unit);
}

static const char *text_or_null(const struct run *run, uint32_t id)
{
    return id ? names_text(&run->names, id) : NULL;
}

static int64_t count_distinct(const struct run *run, bool kernels)
{
    bool *seen = memory_zeroed(run->names.count + 1, sizeof *seen);
    int64_t count = 0;
    for (size_t i = 0; i < run->counters.count; i++) {
        uint32_t id = kernels ? run->counters.items[i].kernel : run->counters.items[i].name;
        count += !seen[id];
        seen[id] = true;
    }
    free(seen);
    return count;
}

void counters_conclude(struct document *document, const struct run *run)
{
    int64_t counters = count_distinct(run, false);
    int64_t kernels = count_distinct(run, true);
    document_add(document, BLOCK_CONCLUSION,
                 "The profile holds %s hardware counter%s for %s kernel%s. For times, transfers and faults, "
                 "profile again without --metrics or --events.",
                 format_count(counters).text, plural(counters), format_count(kernels).text, plural(kernels));
}

static bool same_kernel(const struct counter *a, const struct counter *b)
{
    return a->kernel == b->kernel && a->device == b->device;
}

/* Events and metrics come in two tables, so a kernel's counters need not be neighbours. */
static int by_kernel(const void *a, const void *b)
{
    const struct counter *left = *(const struct counter *const *)a;
    const struct counter *right = *(const struct counter *const *)b;
    if (left->kernel != right->kernel)
        return COMPARE(left->kernel, right->kernel);
    return left->device != right->device ? left->device - right->device : COMPARE(left, right);
}

static void describe_kernel(struct document *document, const struct run *run,
                            const struct counter *const *counters, size_t count)
{
    static const struct column COLUMNS[] = {{NULL, "Counter", COLUMN_TEXT},
                                            {NULL, "Mean", COLUMN_QUANTITY},
                                            {NULL, "Least", COLUMN_QUANTITY},
                                            {NULL, "Most", COLUMN_QUANTITY},
                                            {NULL, "Launches", COLUMN_COUNT}};
    char *device = run->device_count > 1 ? identity_processor(run, counters[0]->device) : NULL;
    document_add(document, BLOCK_SUBHEADING, "Counters of %s%s%s",
                 shorten(names_text(&run->names, counters[0]->kernel)).text, device ? " on " : "",
                 device ? device : "");
    free(device);
    struct table *table = table_new(COLUMNS, COUNT_OF(COLUMNS));
    for (size_t i = 0; i < count; i++) {
        const char *unit = names_text(&run->names, counters[i]->unit);
        table_text(table, names_text(&run->names, counters[i]->name));
        add_value(table, counters[i]->mean, unit);
        add_value(table, counters[i]->min, unit);
        add_value(table, counters[i]->max, unit);
        table_integer(table, counters[i]->launches);
    }
    document_table(document, table);
}

void counters_describe(struct document *document, const struct run *run, size_t top)
{
    size_t count = run->counters.count;
    if (!count)
        return;
    const struct counter **order = memory_zeroed(count, sizeof(const struct counter *));
    for (size_t i = 0; i < count; i++)
        order[i] = &run->counters.items[i];
    qsort(order, count, sizeof(const struct counter *), by_kernel);
    size_t shown = 0;
    for (size_t start = 0, end = 0, kernels = 0; start < count && kernels < top; start = end, kernels++) {
        while (end < count && same_kernel(order[start], order[end]))
            end++;
        size_t rows = end - start < top ? end - start : top;
        describe_kernel(document, run, order + start, rows);
        shown += rows;
    }
    free(order);
    if (shown < count)
        document_add(document, BLOCK_PARAGRAPH,
                     "These are the first %s of %s counter values. `summary " SEE_ALL,
                     format_count((int64_t)shown).text, format_count((int64_t)count).text);
}

static const struct column COUNTER_COLUMNS[] = {
    {"device", NULL, COLUMN_TEXT},      {"kernel", NULL, COLUMN_TEXT}, {"counter", NULL, COLUMN_TEXT},
    {"description", NULL, COLUMN_TEXT}, {"unit", NULL, COLUMN_TEXT},   {"launches", NULL, COLUMN_COUNT},
    {"min", NULL, COLUMN_REAL},         {"max", NULL, COLUMN_REAL},    {"mean", NULL, COLUMN_REAL}};

static void add_counter(struct table *table, const struct run *run, const struct counter *counter)
{
    char *device = identity_processor(run, counter->device);
    table_text(table, device);
    free(device);
    table_text(table, text_or_null(run, counter->kernel));
    table_text(table, text_or_null(run, counter->name));
    table_text(table, text_or_null(run, counter->description));
    table_text(table, text_or_null(run, counter->unit));
    table_integer(table, counter->launches);
    table_real(table, counter->min);
    table_real(table, counter->max);
    table_real(table, counter->mean);
}

json_t *counters_json(const struct run *run)
{
    struct table *table = table_new(COUNTER_COLUMNS, COUNT_OF(COUNTER_COLUMNS));
    for (size_t i = 0; i < run->counters.count; i++)
        add_counter(table, run, &run->counters.items[i]);
    return json_of_table(table);
}

struct table *counters_table(struct run *const *runs, size_t count)
{
    struct table *table = identity_table(COUNTER_COLUMNS, COUNT_OF(COUNTER_COLUMNS));
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < runs[i]->counters.count; j++) {
            identity_cells(table, runs[i]);
            add_counter(table, runs[i], &runs[i]->counters.items[j]);
        }
    return table;
}

char *counter_changes_conclusion(const struct comparison *pair)
{
    static const double NOTABLE = 0.1;
    int64_t measured = 0;
    int64_t changed = 0;
    for (size_t i = 0; i < pair->counter_count; i++) {
        double difference = fabs(pair->counters[i].candidate - pair->counters[i].baseline);
        measured += !isnan(difference);
        changed += difference > NOTABLE * fabs(pair->counters[i].baseline);
    }
    return string_format("%s of %s counter value%s differ%s by more than 10%% between %s and %s. There is no "
                         "slowdown to give: for that, profile both without --metrics or --events.",
                         format_count(changed).text, format_count(measured).text, plural(measured),
                         changed == 1 ? "s" : "", shorten(pair->baseline.variant).text,
                         shorten(pair->candidate.variant).text);
}

static void describe_changes(struct document *document, const struct comparison *pair,
                             const struct counter_change *changes, size_t count)
{
    struct short_name baseline = shorten(pair->baseline.variant);
    struct short_name candidate = shorten(pair->candidate.variant);
    const struct column columns[] = {{NULL, "Counter", COLUMN_TEXT},
                                     {NULL, baseline.text, COLUMN_QUANTITY},
                                     {NULL, candidate.text, COLUMN_QUANTITY},
                                     {NULL, "Ratio", COLUMN_RATIO}};
    bool renamed = strcmp(changes->baseline_kernel, changes->candidate_kernel) != 0;
    document_add(document, BLOCK_SUBHEADING, "Counters of %s%s%s, mean per launch",
                 shorten(changes->baseline_kernel).text, renamed ? " against " : "",
                 renamed ? shorten(changes->candidate_kernel).text : "");
    if (changes->baseline_launches != changes->candidate_launches)
        document_fact(document, "Launches", "%.0f in %s, %.0f in %s", changes->baseline_launches,
                      baseline.text, changes->candidate_launches, candidate.text);
    struct table *table = table_new(columns, COUNT_OF(columns));
    bool rescaled = false;
    for (const struct counter_change *change = changes; change < changes + count; change++) {
        table_textf(table, "%s%s", change->name, change->rescaled ? " *" : "");
        rescaled |= change->rescaled;
        add_value(table, change->baseline, change->unit);
        add_value(table, change->candidate, change->unit);
        if (isnan(change->ratio))
            table_blank(table);
        else
            table_real(table, change->ratio);
    }
    document_table(document, table);
    if (rescaled)
        document_add(document, BLOCK_PARAGRAPH,
                     "* The sides were printed in different units, converted here in steps of 1024. Some old "
                     "versions of nvprof used 1000, which is 2.4%% less a step.");
}

void counter_changes_describe(struct document *document, const struct comparison *pair, size_t top)
{
    size_t count = pair->counter_count;
    size_t shown = 0;
    for (size_t start = 0, end = 0, kernels = 0; start < count && kernels < top; start = end, kernels++) {
        while (end < count && pair->counters[start].kernel == pair->counters[end].kernel)
            end++;
        size_t rows = end - start < top ? end - start : top;
        describe_changes(document, pair, pair->counters + start, rows);
        shown += rows;
    }
    if (shown < count)
        document_add(
            document, BLOCK_PARAGRAPH,
            "These are %s of %s counter values, each kernel's largest changes first. `compare " SEE_ALL,
            format_count((int64_t)shown).text, format_count((int64_t)count).text);
    if (count && pair->lone_counters)
        document_add(document, BLOCK_PARAGRAPH, "Counter values left out because only one side has them: %s.",
                     format_count((int64_t)pair->lone_counters).text);
}

static const struct column CHANGE_COLUMNS[] = {{"baseline_kernel", NULL, COLUMN_TEXT},
                                               {"candidate_kernel", NULL, COLUMN_TEXT},
                                               {"counter", NULL, COLUMN_TEXT},
                                               {"unit", NULL, COLUMN_TEXT},
                                               {"baseline_mean", NULL, COLUMN_REAL},
                                               {"candidate_mean", NULL, COLUMN_REAL},
                                               {"ratio", NULL, COLUMN_REAL},
                                               {"rescaled", NULL, COLUMN_FLAG},
                                               {"baseline_launches", NULL, COLUMN_COUNT},
                                               {"candidate_launches", NULL, COLUMN_COUNT}};

static void add_change(struct table *table, const struct counter_change *change)
{
    table_text(table, change->baseline_kernel);
    table_text(table, change->candidate_kernel);
    table_text(table, change->name);
    table_text(table, *change->unit ? change->unit : NULL);
    table_real(table, change->baseline);
    table_real(table, change->candidate);
    table_real(table, change->ratio);
    table_integer(table, change->rescaled);
    table_integer(table, change->baseline_launches < 1e18 ? (int64_t)change->baseline_launches : UNKNOWN);
    table_integer(table, change->candidate_launches < 1e18 ? (int64_t)change->candidate_launches : UNKNOWN);
}

json_t *counter_changes_json(const struct comparison *pair)
{
    struct table *table = table_new(CHANGE_COLUMNS, COUNT_OF(CHANGE_COLUMNS));
    for (size_t i = 0; i < pair->counter_count; i++)
        add_change(table, &pair->counters[i]);
    return json_of_table(table);
}

struct table *counter_changes_table(const struct comparison *pairs, size_t count)
{
    static const struct column COLUMNS[] = {{"group", NULL, COLUMN_TEXT},
                                            {"name", NULL, COLUMN_TEXT},
                                            {"baseline", NULL, COLUMN_TEXT},
                                            {"candidate", NULL, COLUMN_TEXT},
                                            {"synthetic", NULL, COLUMN_FLAG}};
    struct table *table = table_new(COLUMNS, COUNT_OF(COLUMNS));
    for (size_t i = 0; i < COUNT_OF(CHANGE_COLUMNS); i++)
        table_add_column(table, CHANGE_COLUMNS[i]);
    for (const struct comparison *pair = pairs; pair < pairs + count; pair++)
        for (size_t i = 0; i < pair->counter_count; i++) {
            const char *texts[] = {pair->group, pair->name, pair->baseline.variant, pair->candidate.variant};
            for (size_t j = 0; j < COUNT_OF(texts); j++)
                table_text(table, texts[j]);
            table_integer(table, pair->synthetic);
            add_change(table, &pair->counters[i]);
        }
    return table;
}
