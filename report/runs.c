#include "report/runs.h"

#include "analyze/row_sets.h"
#include "trace/error.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    MOST_VALUES_LISTED = 8
};

/* With titles short enough for a terminal. One that is zero or unknown in every run is left out. */
static const struct main_measure {
    enum measure_id id;
    const char *title;
} MAIN_MEASURES[] = {
    {MEASURE_ACTIVE_NS, "Active"},
    {MEASURE_KERNEL_NS, "Kernels"},
    {MEASURE_COPY_HTOD_BYTES, "Copied up"},
    {MEASURE_COPY_DTOH_BYTES, "Copied back"},
    {MEASURE_COPY_DTOD_BYTES, "GPU to GPU"},
    {MEASURE_UM_HTOD_BYTES, "Migrated up"},
    {MEASURE_UM_DTOH_BYTES, "Migrated back"},
    {MEASURE_CPU_FAULTS, "CPU faults"},
    {MEASURE_GPU_FAULT_GROUPS, "GPU fault groups"},
    {MEASURE_REMOTE_MAP_COUNT, "Remote maps"},
};

static const struct column ABOUT_A_RUN[] = {{"source", NULL, COLUMN_TEXT},    {"gpu", NULL, COLUMN_TEXT},
                                            {"command", NULL, COLUMN_TEXT},   {"format", NULL, COLUMN_TEXT},
                                            {"synthetic", NULL, COLUMN_FLAG}, {"complete", NULL, COLUMN_FLAG},
                                            {"notes", NULL, COLUMN_TEXT}};
static const char *const BOUND_KEYS[] = {"active_low_ns", "active_high_ns"};

static size_t metric_count(const struct runs_view *view)
{
    return view->metrics ? view->metric_count : MEASURE_COUNT + view->table->joined_count;
}

static size_t metric_at(const struct runs_view *view, size_t index)
{
    return view->metrics ? view->metrics[index] : index;
}

enum column_type metric_column_type(size_t metric)
{
    static const enum column_type TYPES[] = {
        [IN_COUNTS] = COLUMN_COUNT, [IN_NS] = COLUMN_TIME, [IN_BYTES] = COLUMN_BYTES};
    return metric < MEASURE_COUNT ? TYPES[MEASURES[metric].unit] : COLUMN_REAL;
}

static void add_metric(struct table *table, const struct run_row *row, size_t metric)
{
    if (metric < MEASURE_COUNT)
        table_integer(table, row->measures[metric]);
    else
        table_real(table, row_metric(row, metric));
}

static void add_level(struct table *table, const struct level *level, bool for_people)
{
    if (level)
        table_text(table, for_people ? level->label : level->value);
    else
        table_blank(table);
}

/* People get the factors that differ between runs, and the runs' titles where those do not tell them apart.
 */
static uint32_t add_factor_columns(struct table *table, const struct run_table *runs, bool *titled)
{
    uint32_t shown = 0;
    for (size_t i = 0; i < runs->factor_count; i++)
        if (runs->factors[i].level_count > 1)
            shown |= FACTOR_BIT(i);
    struct row_sets sets = run_table_group(runs, shown, false);
    bool in_study = runs->patterned || (runs->row_count && runs->rows->origin.in_folder);
    *titled = !shown || !in_study || sets.count < runs->row_count;
    row_sets_free(&sets);
    if (*titled && !runs->patterned)
        shown = 0;
    for (size_t i = 0; i < runs->factor_count; i++)
        if (shown & FACTOR_BIT(i))
            table_add_column(table, (struct column){NULL, runs->factors[i].name, COLUMN_TEXT});
    if (*titled)
        table_add_column(table, (struct column){NULL, "Run", COLUMN_TEXT});
    return shown;
}

static bool is_ever_positive(const struct run_table *runs, enum measure_id id)
{
    for (size_t i = 0; i < runs->row_count; i++)
        if (runs->rows[i].measures[id] > 0)
            return true;
    return false;
}

static bool is_estimate(const struct run_row *row)
{
    return known(row->measures[ROW_ACTIVE_LOW]);
}

/* Those asked for; or else the main ones that some run has, and the joined ones. Returns how many. */
static size_t add_metric_columns(struct table *table, const struct runs_view *view, size_t *shown)
{
    const struct run_table *runs = view->table;
    size_t main_count = view->metrics ? 0 : COUNT_OF(MAIN_MEASURES);
    size_t count = 0;
    for (size_t i = 0; i < main_count + metric_count(view); i++) {
        bool is_main = i < main_count;
        size_t metric = is_main ? MAIN_MEASURES[i].id : metric_at(view, i - main_count);
        if (is_main ? !is_ever_positive(runs, metric) : main_count && metric < MEASURE_COUNT)
            continue;
        shown[count++] = metric;
        const char *title = is_main ? MAIN_MEASURES[i].title : metric_of(runs, metric).title;
        table_add_column(table, (struct column){NULL, title, metric_column_type(metric)});
        if (metric == MEASURE_ACTIVE_NS)
            table_add_column(table, (struct column){NULL, "Estimated within", COLUMN_QUANTITY});
    }
    return count;
}

static void add_bounds(struct table *table, const struct run_row *row)
{
    const int64_t *bounds = row->measures + ROW_ACTIVE_LOW;
    if (is_estimate(row))
        table_quantity(table, (double)bounds[0], "%s to %s", format_time(bounds[0]).text,
                       format_time(bounds[1]).text);
    else
        table_blank(table);
}

/* The NVTX range that every run is limited to, or NULL. */
static const char *shared_range(const struct run_table *runs)
{
    const char *range = runs->row_count ? runs->rows->run->window.range : NULL;
    for (size_t i = 1; range && i < runs->row_count; i++)
        if (!runs->rows[i].run->window.range || strcmp(runs->rows[i].run->window.range, range) != 0)
            return NULL;
    return range;
}

static void add_remarks(struct table *table, const struct run *run, bool with_range)
{
    struct text remarks = {0};
    if (notes_loss(&run->notes))
        text_add(&remarks, "incomplete");
    if (run->synthetic)
        text_join(&remarks, "; ", "synthetic");
    if (with_range && run->window.range)
        text_addf(&remarks, "%sin %s", remarks.length ? "; " : "", shorten(run->window.range).text);
    if (remarks.length)
        table_text(table, remarks.data);
    else
        table_blank(table);
    text_free(&remarks);
}

static void describe_counts(struct document *document, const struct run_table *runs, const char *verb)
{
    static const char *const WORDS[] = {[UNREAD_FAILED] = "could not be read",
                                        [UNREAD_STRAY] = "did not fit the pattern",
                                        [UNREAD_SUBFOLDER] = "was not entered"};
    struct text text = {0};
    text_addf(&text, "%s run%s%s", format_count((int64_t)runs->row_count).text,
              plural((int64_t)runs->row_count), verb);
    for (enum unread_kind kind = 0; kind < UNREAD_KIND_COUNT; kind++) {
        int64_t count = 0;
        for (size_t i = 0; i < runs->unread_count; i++)
            count += runs->unread[i].kind == kind;
        bool folders = kind == UNREAD_SUBFOLDER;
        if (count)
            text_addf(&text, "; %s %s%s %s", format_count(count).text, folders ? "subfolder" : "file",
                      plural(count), folders && count > 1 ? "were not entered" : WORDS[kind]);
    }
    document_add(document, BLOCK_CONCLUSION, "%s.", text.data);
    text_free(&text);
}

void runs_describe(struct document *document, const struct runs_view *view, size_t most)
{
    const struct run_table *runs = view->table;
    const char *range = shared_range(runs);
    char *limit = range ? string_format(", within the range %s", shorten(range).text) : NULL;
    describe_counts(document, runs, limit ? limit : "");
    free(limit);
    struct table *table = table_new(NULL, 0);
    bool titled;
    uint32_t factors = add_factor_columns(table, runs, &titled);
    size_t *metrics = memory_zeroed(metric_count(view) + 1, sizeof *metrics);
    size_t shown = add_metric_columns(table, view, metrics);
    table_add_column(table, (struct column){NULL, "Remarks", COLUMN_TEXT});
    size_t count = runs->row_count < most ? runs->row_count : most;
    char **titles = memory_zeroed(count + 1, sizeof *titles);
    for (size_t i = 0; i < count; i++)
        titles[i] = string_copy(run_title(runs->rows[i].run));
    shorten_to_differences(titles, titled ? count : 0);
    for (size_t i = 0; i < count; i++) {
        const struct run_row *row = &runs->rows[i];
        for (size_t factor = 0; factor < runs->factor_count; factor++)
            if (factors & FACTOR_BIT(factor))
                add_level(table, row_level(runs, row, factor), true);
        if (titled)
            table_text(table, titles[i]);
        free(titles[i]);
        for (size_t j = 0; j < shown; j++) {
            add_metric(table, row, metrics[j]);
            if (metrics[j] == MEASURE_ACTIVE_NS)
                add_bounds(table, row);
        }
        add_remarks(table, row->run, !range);
        document->synthetic |= row->run->synthetic != NULL;
    }
    free(titles);
    free(metrics);
    document_table(document, table);
    if (runs->row_count > most)
        document_add(document, BLOCK_ITEM, "These are the first %zu; `umscope table` lists them all.", most);
}

/* A CSV's header must not hold a name twice. */
static void add_key(struct table *table, const char *prefix, const char *name, enum column_type type,
                    bool taken)
{
    for (size_t i = 0; i < COUNT_OF(ABOUT_A_RUN); i++)
        taken |= strcasecmp(ABOUT_A_RUN[i].key, name) == 0;
    for (size_t i = 0; i < COUNT_OF(BOUND_KEYS); i++)
        taken |= strcasecmp(BOUND_KEYS[i], name) == 0;
    char *key = string_format("%s%s", taken ? prefix : "", name);
    table_add_column(table, (struct column){key, NULL, type});
    free(key);
}

static void add_about(struct table *table, const struct run_row *row)
{
    const struct run *run = row->run;
    table_text(table, run->source);
    table_text(table, *row_gpu(row) ? row_gpu(row) : NULL);
    table_text(table, run->command);
    table_text(table, run->format);
    table_integer(table, run->synthetic != NULL);
    table_integer(table, !notes_loss(&run->notes));
    struct text ids = {0};
    for (size_t i = 0; i < run->notes.count; i++)
        text_join(&ids, " ", run->notes.items[i].id);
    table_text(table, ids.data);
    text_free(&ids);
}

struct table *runs_table(const struct runs_view *view, size_t first, size_t count)
{
    const struct run_table *runs = view->table;
    struct table *table = table_new(NULL, 0);
    for (size_t i = 0; i < runs->factor_count; i++)
        add_key(table, "factor_", runs->factors[i].name, COLUMN_TEXT,
                measure_find(runs->factors[i].name) < MEASURE_COUNT);
    for (size_t i = 0; i < metric_count(view); i++) {
        size_t metric = metric_at(view, i);
        add_key(table, "own_", metric_of(runs, metric).key, metric_column_type(metric), false);
        for (size_t j = 0; metric == MEASURE_ACTIVE_NS && j < COUNT_OF(BOUND_KEYS); j++)
            table_add_column(table, (struct column){BOUND_KEYS[j], NULL, COLUMN_TIME});
    }
    for (size_t i = 0; i < COUNT_OF(ABOUT_A_RUN); i++)
        table_add_column(table, ABOUT_A_RUN[i]);
    for (const struct run_row *row = runs->rows + first; row < runs->rows + first + count; row++) {
        for (size_t i = 0; i < runs->factor_count; i++)
            add_level(table, row_level(runs, row, i), false);
        for (size_t i = 0; i < metric_count(view); i++) {
            add_metric(table, row, metric_at(view, i));
            for (size_t j = 0; metric_at(view, i) == MEASURE_ACTIVE_NS && j < COUNT_OF(BOUND_KEYS); j++)
                table_integer(table, row->measures[ROW_ACTIVE_LOW + j]);
        }
        add_about(table, row);
    }
    return table;
}

json_t *runs_row_json(const struct runs_view *view, size_t index)
{
    const struct run_table *runs = view->table;
    const struct run_row *row = &runs->rows[index];
    struct table *about = table_new(ABOUT_A_RUN, COUNT_OF(ABOUT_A_RUN));
    add_about(about, row);
    json_t *rows = json_of_table(about);
    json_t *json = json_incref(json_array_get(rows, 0));
    json_decref(rows);
    json_t *notes = json_set_array(json, "notes");
    for (size_t i = 0; i < row->run->notes.count; i++)
        json_array_append_new(notes, json_of_text(row->run->notes.items[i].id));
    json_t *factors = json_set_object(json, "factors");
    for (size_t i = 0; i < runs->factor_count; i++) {
        const struct level *level = row_level(runs, row, i);
        json_set_text(factors, runs->factors[i].name, level ? level->value : NULL);
    }
    json_t *measures = json_set_object(json, "measures");
    for (size_t i = 0; i < metric_count(view); i++) {
        size_t metric = metric_at(view, i);
        if (metric < MEASURE_COUNT)
            json_set_integer(measures, metric_of(runs, metric).key, row->measures[metric]);
        else
            json_set_real(measures, metric_of(runs, metric).key, row_metric(row, metric));
    }
    json_object_set_new(json, "active_bounds_ns",
                        is_estimate(row) ? json_pack("[II]", (json_int_t)row->measures[ROW_ACTIVE_LOW],
                                                     (json_int_t)row->measures[ROW_ACTIVE_HIGH])
                                         : json_null());
    return json;
}

static void describe_factors(struct document *document, const struct run_table *runs, size_t most)
{
    for (size_t i = 0; i < runs->factor_count; i++) {
        const struct table_factor *factor = &runs->factors[i];
        struct text values = {0};
        for (size_t j = 0; j < factor->level_count && j < most; j++)
            text_join(&values, ", ", factor->levels[j].value);
        if (factor->level_count > most)
            text_addf(&values, " and %s more", format_count((int64_t)(factor->level_count - most)).text);
        document_fact(document, factor->name, "%s", values.data);
        text_free(&values);
    }
}

void grouping_describe(struct document *document, const struct run_table *runs, size_t most)
{
    describe_counts(document, runs, ", going by names alone");
    describe_factors(document, runs, most == SIZE_MAX ? most : MOST_VALUES_LISTED);
    struct table *table = table_new(NULL, 0);
    for (size_t i = 0; i < runs->factor_count; i++)
        table_add_column(table, (struct column){NULL, runs->factors[i].name, COLUMN_TEXT});
    table_add_column(table, (struct column){NULL, "File", COLUMN_TEXT});
    table_add_column(table, (struct column){NULL, "With", COLUMN_TEXT});
    for (size_t i = 0; i < runs->row_count && i < most; i++) {
        const struct run_row *row = &runs->rows[i];
        for (size_t factor = 0; factor < runs->factor_count; factor++)
            add_level(table, row_level(runs, row, factor), false);
        table_text(table, path_for_people(row->run->source) + row->origin.below);
        if (run_fact(row->run, "combined with"))
            table_text(table, run_fact(row->run, "combined with"));
        else
            table_blank(table);
    }
    document_table(document, table);
    if (runs->row_count > most)
        document_add(document, BLOCK_ITEM, "These are the first %zu; --details lists them all.", most);
}
