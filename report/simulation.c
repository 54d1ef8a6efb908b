#include "report/simulation.h"

enum {
    CHANGES_SHOWN = 200,
    FIRST_OF_CHANGE = 4,
};

#define HALF_THE_FAULTS                                                                                      \
    "The paper reports 4 CPU faults with 32 KiB moved to the CPU. At a 4 KiB page a fault, those bytes "     \
    "take 8. It "                                                                                            \
    "does not remark on the difference."

const struct preset PRESETS[PRESET_COUNT] = {
    {"micro1", "no kernel", "array x 16KB\ncpu write x", 4, 0, 16 * KIB, NULL},
    {"micro2", "the kernel only reads", "array x 16KB\ncpu write x\ngpu read x\ncpu read x", 4, 16 * KIB,
     32 * KIB, HALF_THE_FAULTS},
    {"micro3", "the kernel writes", "array x 16KB\ncpu write x\ngpu write x\ncpu read x", 4, 16 * KIB,
     32 * KIB, HALF_THE_FAULTS},
    {"micro4", "an array that no kernel uses", "array x 16KB\narray y 4KB\ncpu write x y\ngpu read x", 5,
     20 * KIB, 20 * KIB, NULL},
    {"micro5", "the CPU never touches the array", "array x 16KB\ngpu write x", UNKNOWN, 0, 0, NULL},
    {"diffusion3d", "fill, compute, check",
     "array f 256x256x256x4\ncpu write f\ngpu read f write f\ncpu read f", 32768, 64 * MIB, 128 * MIB, NULL},
};

static const struct column COLUMNS[] = {
    {"name", NULL, COLUMN_TEXT},
    {"model", NULL, COLUMN_TEXT},
    {"synthetic", NULL, COLUMN_FLAG},
    {"row", NULL, COLUMN_TEXT},
    [FIRST_OF_CHANGE] = {"step", "Step", COLUMN_COUNT},
    {"line", NULL, COLUMN_COUNT},
    {"statement", "Statement", COLUMN_TEXT},
    {"array", "Array", COLUMN_TEXT},
    {"from", "From", COLUMN_TEXT},
    {"to", "To", COLUMN_TEXT},
    {"pages", "Pages", COLUMN_COUNT},
    {"cpu_faults", "CPU faults", COLUMN_COUNT},
    {"gpu_faults", "GPU faults", COLUMN_COUNT},
    {"htod_bytes", "To GPU", COLUMN_BYTES},
    {"dtoh_bytes", "To CPU", COLUMN_BYTES},
};

static void add_blanks(struct table *table, size_t count)
{
    for (size_t i = 0; i < count; i++)
        table_blank(table);
}

static void add_change_cells(struct table *table, const struct state_change *change)
{
    table_integer(table, change->step);
    table_integer(table, change->statement->line);
    table_text(table, change->statement->text);
    if (change->array) {
        table_text(table, change->array->name);
        table_text(table, page_state_name(change->from));
        table_text(table, page_state_name(change->to));
    } else {
        add_blanks(table, 3);
    }
    table_integer(table, change->cost.pages);
    table_integer(table, change->cost.cpu_faults);
    table_integer(table, change->cost.gpu_faults);
    table_integer(table, change->cost.htod_bytes);
    table_integer(table, change->cost.dtoh_bytes);
}

static struct table *changes_table(const struct simulation *result, size_t limit)
{
    struct table *table = table_new(COLUMNS + FIRST_OF_CHANGE, COUNT_OF(COLUMNS) - FIRST_OF_CHANGE);
    for (size_t i = 0; i < result->change_count && i < limit; i++)
        add_change_cells(table, &result->changes[i]);
    return table;
}

/* One figure of a preset, from the model and from the paper. */
struct figure_pair {
    const char *key, *title;
    struct formatted (*format)(int64_t value);
    int64_t model, published;
};

enum {
    PUBLISHED_FIGURES = 3
};

static void pair_figures(const struct named_simulation *simulation,
                         struct figure_pair pairs[PUBLISHED_FIGURES])
{
    const struct simulated_cost *total = &simulation->result.total;
    const struct preset *preset = simulation->preset;
    pairs[0] =
        (struct figure_pair){"cpu_faults", "CPU faults", format_count, total->cpu_faults, preset->cpu_faults};
    pairs[1] =
        (struct figure_pair){"htod_bytes", "To the GPU", format_bytes, total->htod_bytes, preset->htod_bytes};
    pairs[2] =
        (struct figure_pair){"dtoh_bytes", "To the CPU", format_bytes, total->dtoh_bytes, preset->dtoh_bytes};
}

static bool differs(const struct figure_pair *pair)
{
    return known(pair->published) && pair->published != pair->model;
}

static const char *remark_on_published(const struct named_simulation *simulation)
{
    const struct model *model = &simulation->result.model;
    if (model->kind != MODEL_CUDA6 || model->page_size != SMALL_PAGE)
        return "The paper measured CUDA 6 with 4 KiB pages, so this model is not expected to agree with it.";
    return simulation->preset->remark;
}

static void describe_published(struct document *document, const struct named_simulation *simulation)
{
    static const struct column SIDES[] = {
        {NULL, "Total", COLUMN_TEXT},
        {NULL, "Model", COLUMN_TEXT},
        {NULL, "Li et al. 2015", COLUMN_TEXT},
        {NULL, "Agreement", COLUMN_TEXT},
    };
    struct figure_pair pairs[PUBLISHED_FIGURES];
    pair_figures(simulation, pairs);
    struct table *table = table_new(SIDES, COUNT_OF(SIDES));
    for (const struct figure_pair *pair = pairs; pair < pairs + PUBLISHED_FIGURES; pair++) {
        table_text(table, pair->title);
        table_text(table, pair->format(pair->model).text);
        if (known(pair->published)) {
            table_text(table, pair->format(pair->published).text);
            table_text(table, differs(pair) ? "differs" : "same");
        } else {
            table_text(table, "not given");
            table_blank(table);
        }
    }
    document_table(document, table);
    if (remark_on_published(simulation))
        document_add(document, BLOCK_PARAGRAPH, "%s", remark_on_published(simulation));
}

void simulation_describe(struct document *document, const struct named_simulation *simulation)
{
    const struct simulation *result = &simulation->result;
    const struct simulated_cost *total = &result->total;
    bool cuda6 = result->model.kind == MODEL_CUDA6;
    document->synthetic = true;
    document_add(document, BLOCK_HEADING, "%s%s%s (simulated)", simulation->name,
                 simulation->preset ? ": " : "", simulation->preset ? simulation->preset->title : "");
    document_add(document, BLOCK_CONCLUSION, "The %s model expects %s, %s to the GPU and %s to the CPU.",
                 cuda6 ? "CUDA 6" : "on-demand", format_counted(total->cpu_faults, "CPU fault").text,
                 format_bytes(total->htod_bytes).text, format_bytes(total->dtoh_bytes).text);
    document_fact(document, "Pages", "%s, moved by the %s rule", format_bytes(result->model.page_size).text,
                  fault_rule_id(result->model.rule));
    document_fact(document, "CPU faults", "%s = %s that move nothing + %s that move data",
                  format_count(total->cpu_faults).text,
                  format_count(total->cpu_faults - result->faults_moving_data).text,
                  format_count(result->faults_moving_data).text);
    if (!cuda6)
        document_fact(document, "GPU faults", "%s for one thread in order; a real kernel's count differs",
                      format_count(total->gpu_faults).text);
    document_table(document, changes_table(result, CHANGES_SHOWN));
    if (result->change_count > CHANGES_SHOWN)
        document_add(document, BLOCK_PARAGRAPH,
                     "These are the first %d of %s rows; --csv and --json give them all.", CHANGES_SHOWN,
                     format_count((int64_t)result->change_count).text);
    if (simulation->preset)
        describe_published(document, simulation);
}

static json_t *published_json(const struct named_simulation *simulation)
{
    if (!simulation->preset)
        return json_null();
    struct figure_pair pairs[PUBLISHED_FIGURES];
    pair_figures(simulation, pairs);
    json_t *json = json_object();
    json_t *differing = json_array();
    json_set_text(json, "source", "Li et al. 2015");
    for (const struct figure_pair *pair = pairs; pair < pairs + PUBLISHED_FIGURES; pair++) {
        json_set_integer(json, pair->key, pair->published);
        if (differs(pair))
            json_array_append_new(differing, json_of_text(pair->key));
    }
    json_object_set_new(json, "differs", differing);
    json_set_text(json, "remark", remark_on_published(simulation));
    return json;
}

json_t *simulation_json(const struct named_simulation *simulation)
{
    const struct simulation *result = &simulation->result;
    json_t *json = json_object();
    json_set_text(json, "name", simulation->name);
    json_object_set_new(json, "synthetic", json_true());
    json_set_text(json, "model", model_id(result->model.kind));
    json_set_text(json, "rule", fault_rule_id(result->model.rule));
    json_set_integer(json, "page_size", result->model.page_size);
    json_t *totals = json_set_object(json, "totals");
    json_set_integer(totals, "steps", result->steps);
    json_set_integer(totals, "cpu_faults", result->total.cpu_faults);
    json_set_integer(totals, "faults_moving_data", result->faults_moving_data);
    json_set_integer(totals, "gpu_faults", result->total.gpu_faults);
    json_set_integer(totals, "htod_bytes", result->total.htod_bytes);
    json_set_integer(totals, "dtoh_bytes", result->total.dtoh_bytes);
    json_object_set_new(json, "published", published_json(simulation));
    json_object_set_new(json, "changes", json_of_table(changes_table(result, SIZE_MAX)));
    return json;
}

static void start_row(struct table *table, const struct named_simulation *simulation, const char *row,
                      bool synthetic)
{
    table_text(table, simulation->name);
    table_text(table, model_id(synthetic ? simulation->result.model.kind : MODEL_CUDA6));
    table_integer(table, synthetic);
    table_text(table, row);
}

static void add_total_cells(struct table *table, struct simulated_cost total)
{
    add_blanks(table, 7);
    table_integer(table, total.cpu_faults);
    table_integer(table, total.gpu_faults);
    table_integer(table, total.htod_bytes);
    table_integer(table, total.dtoh_bytes);
}

struct table *simulation_table(const struct named_simulation *simulations, size_t count)
{
    struct table *table = table_new(COLUMNS, COUNT_OF(COLUMNS));
    for (const struct named_simulation *simulation = simulations; simulation < simulations + count;
         simulation++) {
        for (size_t i = 0; i < simulation->result.change_count; i++) {
            start_row(table, simulation, "change", true);
            add_change_cells(table, &simulation->result.changes[i]);
        }
        start_row(table, simulation, "total", true);
        add_total_cells(table, simulation->result.total);
        const struct preset *preset = simulation->preset;
        if (preset) {
            start_row(table, simulation, "published", false);
            add_total_cells(table, (struct simulated_cost){.cpu_faults = preset->cpu_faults,
                                                           .gpu_faults = UNKNOWN,
                                                           .htod_bytes = preset->htod_bytes,
                                                           .dtoh_bytes = preset->dtoh_bytes});
        }
    }
    return table;
}
