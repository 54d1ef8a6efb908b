/* The tables of an explanation, each described once for people, JSON and CSV. */
#include "report/explain/parts.h"
#include "report/identity.h"

#include <stdlib.h>

/* A table being filled. With `identified`, each row starts with the run's identity. */
struct filling {
    struct table *table;
    const struct explanation *explanation;
    const struct attribution *attribution;
    size_t limit;
    bool identified;
    bool only_seen; /* leaves out classes with no traffic */
};

static struct table *start_row(const struct filling *filling)
{
    if (filling->identified)
        identity_cells(filling->table, filling->attribution->run);
    return filling->table;
}

static void integer_if(struct table *table, bool is_known, int64_t value)
{
    table_integer(table, is_known ? value : UNKNOWN);
}

static void text_or_blank(struct table *table, const char *text)
{
    if (text)
        table_text(table, text);
    else
        table_blank(table);
}

static void address_or_blank(struct table *table, bool present, uint64_t address)
{
    if (present)
        table_address(table, address);
    else
        table_blank(table);
}

/* It holds all the finding's arrays even if they lie apart: a remedy for only some of them can do harm. */
static void add_extent(struct table *table, const struct finding *finding)
{
    const struct cost *cost = &finding->cost;
    int64_t size = finding->share_count > 1 ? (int64_t)((cost->high - cost->low) & INT64_MAX) : finding->size;
    address_or_blank(table, size, cost->low);
    integer_if(table, size, size);
}

static const struct column FINDING_COLUMNS[] = {
    {"id", NULL, COLUMN_TEXT},         {"title", NULL, COLUMN_TEXT},        {"waste", NULL, COLUMN_FLAG},
    {"address", NULL, COLUMN_ADDRESS}, {"size", NULL, COLUMN_BYTES},        {"label", NULL, COLUMN_TEXT},
    {"bytes", NULL, COLUMN_BYTES},     {"at_most_ns", NULL, COLUMN_TIME},   {"overlaps", NULL, COLUMN_COUNT},
    {"confidence", NULL, COLUMN_TEXT}, {"evidence", NULL, COLUMN_TEXT},     {"fix", NULL, COLUMN_TEXT},
    {"calls", NULL, COLUMN_TEXT},      {"calls_cuda13", NULL, COLUMN_TEXT}, {"hint", NULL, COLUMN_TEXT},
    {"start_ns", NULL, COLUMN_TIME},   {"end_ns", NULL, COLUMN_TIME},
};

static void owned_cell(struct table *table, char *text)
{
    text_or_blank(table, text);
    free(text);
}

static void calls_cell(const struct filling *filling, struct hint hint, int cuda_major)
{
    bool wanted = cuda_major == CUDA_12 || hint_has_two_forms(filling->attribution, hint);
    owned_cell(filling->table, wanted ? hint_code(filling->attribution, hint, cuda_major,
                                                  (struct call_operands){"ptr", "size", "stream"})
                                      : NULL);
}

static void fill_findings(const struct filling *filling)
{
    const struct findings *findings = &filling->explanation->findings;
    for (size_t i = 0; i < findings->count && i < filling->limit; i++) {
        const struct finding *finding = &findings->items[i];
        struct table *table = start_row(filling);
        table_text(table, finding_id(finding->kind));
        table_text(table, finding_title(finding->kind));
        table_integer(table, finding_is_waste(finding->kind));
        add_extent(table, finding);
        text_or_blank(table, finding->share_count == 1 ? finding->usage->array->label : NULL);
        table_integer(table, finding->cost.bytes);
        table_integer(table, finding->at_most_ns);
        integer_if(table, finding->overlaps, (int64_t)finding->overlaps);
        table_text(table, confidence_id(finding->confidence));
        struct finding_words words = finding_words(filling->attribution, finding);
        owned_cell(table, words.evidence);
        owned_cell(table, words.fix);
        calls_cell(filling, finding->hint, CUDA_12);
        calls_cell(filling, finding->hint, CUDA_13);
        table_text(table, hint_id(finding->hint.kind));
        integer_if(table, finding_has_time(finding), finding->cost.time.start);
        integer_if(table, finding_has_time(finding), finding->cost.time.end);
    }
}

static const struct column CLASS_COLUMNS[] = {
    {"class", NULL, COLUMN_TEXT},
    {NULL, "Class", COLUMN_TEXT},
    {"htod_bytes", "To GPU", COLUMN_BYTES},
    {"dtoh_bytes", "To CPU", COLUMN_BYTES},
    {"dtod_bytes", "GPU to GPU", COLUMN_BYTES},
    {"bytes", "Total", COLUMN_BYTES},
    {"paging_ns", "Paging time", COLUMN_TIME},
};

static const char *repeat_title(const struct attribution *attribution)
{
    if (known(traffic_class_bytes(&attribution->traffic, TRAFFIC_EVICTION)))
        return "repeat";
    /* Evictions move whole blocks without a CPU fault. */
    for (size_t i = 0; i < attribution->arrays->count; i++) {
        const struct usage *usage = &attribution->usages[i];
        struct cost returns = usage_in_direction(usage, TO_CPU);
        if (usage_of_class(usage, TRAFFIC_REPEAT).bytes &&
            2 * usage->cpu_faults_after_upload <
                returns.records - usage->costs[TO_CPU][TRAFFIC_COPY_BACK].records)
            return "repeat or eviction";
    }
    return "repeat";
}

static void fill_classes(const struct filling *filling)
{
    static const char *const TITLES[] = {"first crossing", NULL, "copy-back", "eviction", "refetch"};
    const struct attribution *attribution = filling->attribution;
    for (int class = 0; class < TRAFFIC_CLASS_COUNT; class ++) {
        int64_t bytes = traffic_class_bytes(&attribution->traffic, class);
        if (filling->only_seen && bytes <= 0)
            continue;
        struct table *table = start_row(filling);
        int64_t ns = 0;
        for (size_t i = 0; i <= attribution->arrays->count; i++)
            ns += usage_of_class(&attribution->usages[i], class).ns;
        table_text(table, traffic_class_id(class));
        table_text(table, TITLES[class] ? TITLES[class] : repeat_title(attribution));
        for (int direction = 0; direction < DIRECTION_COUNT; direction++)
            table_integer(table, attribution->traffic.bytes[direction][class]);
        table_integer(table, bytes);
        integer_if(table, known(bytes), ns);
    }
}

static const struct column ARRAY_COLUMNS[] = {
    {NULL, "Array", COLUMN_TEXT},
    {"address", "Address", COLUMN_ADDRESS},
    {"size", "Size", COLUMN_BYTES},
    {"origin", NULL, COLUMN_TEXT},
    {"label", NULL, COLUMN_TEXT},
    {"allocations", NULL, COLUMN_COUNT},
    {"htod_bytes", "To GPU", COLUMN_BYTES},
    {"dtoh_bytes", "To CPU", COLUMN_BYTES},
    {"dtod_bytes", "GPU to GPU", COLUMN_BYTES},
    {"beyond_first_bytes", "Avoidable", COLUMN_BYTES},
    {"round_trip_bytes", NULL, COLUMN_BYTES},
    {"most_crossings", "Most moves", COLUMN_COUNT},
    {"cpu_faults", "CPU faults", COLUMN_COUNT},
    {"gpu_fault_groups", "GPU fault groups", COLUMN_COUNT},
    {"paging_ns", "Paging time", COLUMN_TIME},
    {"name", NULL, COLUMN_TEXT},
    {"allocated_at", "Allocated at", COLUMN_TEXT},
    {"nvtx_range", "In NVTX range", COLUMN_TEXT},
};

struct ranked_usage {
    int64_t ns;
    const struct usage *usage;
};

static int compare_usages(const void *a, const void *b)
{
    const struct ranked_usage *left = a;
    const struct ranked_usage *right = b;
    return left->ns != right->ns ? COMPARE(right->ns, left->ns) : COMPARE(left->usage, right->usage);
}

static void array_row(const struct filling *filling, const struct usage *usage)
{
    struct table *table = start_row(filling);
    const struct array *array = usage->array;
    const struct run *run = filling->attribution->run;
    bool classified = filling->attribution->traffic.classified;
    table_text(table, array->name);
    table_address(table, array->address);
    table_integer(table, array->size);
    table_text(table, array_origin_id(array->origin));
    text_or_blank(table, array->label);
    integer_if(table, array->origin == ARRAY_ALLOCATED, array->allocations);
    int64_t moved = 0;
    for (int direction = 0; direction < DIRECTION_COUNT; direction++) {
        int64_t bytes = usage_in_direction(usage, direction).bytes;
        integer_if(table, classified, bytes);
        moved += bytes;
    }
    integer_if(table, classified, moved - usage_of_class(usage, TRAFFIC_FIRST).bytes);
    integer_if(table, classified, usage->round_trip_bytes);
    integer_if(table, classified, usage->most_crossings);
    integer_if(table, attribution_knows(filling->attribution, EVENT_CPU_FAULT), usage->cpu_faults);
    integer_if(table, attribution_knows(filling->attribution, EVENT_GPU_FAULT), usage_fault_groups(usage));
    table_integer(table, usage_paging_ns(usage));
    table_text(table, array->name);
    owned_cell(table, code_place_text(run, array->place));
    text_or_blank(table, array->nvtx_range ? names_text(&run->names, array->nvtx_range) : NULL);
}

static void fill_arrays(const struct filling *filling)
{
    size_t count = filling->attribution->arrays->count;
    struct ranked_usage *ranked = memory_zeroed(count, sizeof *ranked);
    for (size_t i = 0; i < count; i++) {
        const struct usage *usage = &filling->attribution->usages[i];
        ranked[i] = (struct ranked_usage){usage_paging_ns(usage), usage};
    }
    qsort(ranked, count, sizeof *ranked, compare_usages);
    for (size_t i = 0; i < count && i < filling->limit; i++)
        array_row(filling, ranked[i].usage);
    free(ranked);
}

static const struct column KERNEL_COLUMNS[] = {
    {"name", "Kernel", COLUMN_TEXT},
    {"launches", "Launches", COLUMN_COUNT},
    {"htod_bytes", "To GPU", COLUMN_BYTES},
    {"dtoh_bytes", "To CPU", COLUMN_BYTES},
    {"dtod_bytes", "GPU to GPU", COLUMN_BYTES},
    {"gpu_fault_groups", "GPU fault groups", COLUMN_COUNT},
    {"paging_ns", "Paging time", COLUMN_TIME},
    {"pattern", NULL, COLUMN_TEXT},
    {"first_launches", NULL, COLUMN_COUNT},
    {"first_paging_launches", NULL, COLUMN_COUNT},
    {"first_kernel_ns", NULL, COLUMN_TIME},
    {"first_inbound_bytes", NULL, COLUMN_BYTES},
    {"first_inbound_ns", NULL, COLUMN_TIME},
    {"later_launches", NULL, COLUMN_COUNT},
    {"later_paging_launches", NULL, COLUMN_COUNT},
    {"later_kernel_ns", NULL, COLUMN_TIME},
    {"later_inbound_bytes", NULL, COLUMN_BYTES},
    {"later_inbound_ns", NULL, COLUMN_TIME},
};

const char *kernel_row_name(const struct run *run, const struct kernel_traffic *row)
{
    if (row->row == ROW_KERNEL)
        return names_text(&run->names, row->name);
    return row->row == ROW_NO_KERNEL ? "(no kernel)" : "(other kernels)";
}

static void launch_cells(struct table *table, const struct launches *launches)
{
    table_integer(table, launches->count);
    table_integer(table, launches->paging_count);
    table_integer(table, launches->kernel_ns);
    table_integer(table, launches->inbound_bytes);
    table_integer(table, launches->inbound_ns);
}

static void fill_kernels(const struct filling *filling)
{
    const struct attribution *attribution = filling->attribution;
    for (size_t i = 0; i < attribution->kernels.count && i < filling->limit; i++) {
        const struct kernel_traffic *row = &attribution->kernels.rows[i];
        struct table *table = start_row(filling);
        table_text(table, kernel_row_name(attribution->run, row));
        if (row->row == ROW_NO_KERNEL)
            table_blank(table);
        else
            table_integer(table, row->first.count + row->later.count);
        for (int direction = 0; direction < DIRECTION_COUNT; direction++)
            integer_if(table, known(attribution->traffic.moved[direction]), row->bytes[direction]);
        integer_if(table, attribution_knows(attribution, EVENT_GPU_FAULT), row->fault_groups);
        table_integer(table, row->paging_ns);
        table_text(table, paging_pattern_id(paging_pattern_of(&row->first, &row->later)));
        launch_cells(table, &row->first);
        launch_cells(table, &row->later);
    }
}

static const struct column SITE_COLUMNS[] = {
    {"pc", "Instruction", COLUMN_ADDRESS},
    {"function", "Function", COLUMN_TEXT},
    {"cpu_faults", "Faults", COLUMN_COUNT},
    {"faults_moving_data", "Moved data", COLUMN_COUNT},
    {"dtoh_bytes", "To CPU", COLUMN_BYTES},
    {"migration_ns", "Copy time", COLUMN_TIME},
    {"lowest_address", NULL, COLUMN_ADDRESS},
    {"highest_address", NULL, COLUMN_ADDRESS},
    {"line", "Line", COLUMN_TEXT},
    {"arrays", "Arrays", COLUMN_TEXT},
};

static char *site_arrays(const struct site *site)
{
    struct text text = {0};
    for (size_t i = 0; i < SITE_ARRAYS && site->arrays[i]; i++)
        text_join(&text, ", ", site->arrays[i]->name);
    if (site->more_arrays)
        text_add(&text, " and more");
    return text.data;
}

static void fill_sites(const struct filling *filling)
{
    const struct sites *sites = &filling->explanation->sites;
    for (size_t i = 0; i < sites->count && i < filling->limit; i++) {
        const struct site *site = &sites->items[i];
        struct table *table = start_row(filling);
        const struct run *run = filling->attribution->run;
        struct code_place place = code_fault(run, site->pc, site->name);
        uint32_t name = site->name ? site->name : place.function;
        const char *function = name ? names_text(&run->names, name) : NULL;
        address_or_blank(table, site->pc, site->pc);
        text_or_blank(table, site->others ? "(other instructions)" : function);
        table_integer(table, site->faults);
        table_integer(table, site->faults_moving_data);
        table_integer(table, site->bytes);
        table_integer(table, site->migration_ns);
        address_or_blank(table, site->high, site->low);
        address_or_blank(table, site->high, site->high);
        owned_cell(table, place.line ? code_place_text(run, place) : NULL);
        owned_cell(table, site_arrays(site));
    }
}

static const struct layout {
    const struct column *columns;
    size_t count;
    void (*fill)(const struct filling *filling);
} LAYOUTS[] = {
    [EXPLAIN_FINDINGS] = {FINDING_COLUMNS, COUNT_OF(FINDING_COLUMNS), fill_findings},
    [EXPLAIN_CLASSES] = {CLASS_COLUMNS, COUNT_OF(CLASS_COLUMNS), fill_classes},
    [EXPLAIN_RANGES] = {ARRAY_COLUMNS, COUNT_OF(ARRAY_COLUMNS), fill_arrays},
    [EXPLAIN_KERNELS] = {KERNEL_COLUMNS, COUNT_OF(KERNEL_COLUMNS), fill_kernels},
    [EXPLAIN_SITES] = {SITE_COLUMNS, COUNT_OF(SITE_COLUMNS), fill_sites},
};

struct table *explain_rows(const struct explanation *explanation, enum explain_table which, size_t limit)
{
    struct table *table = table_new(LAYOUTS[which].columns, LAYOUTS[which].count);
    LAYOUTS[which].fill(
        &(struct filling){table, explanation, &explanation->attribution, limit, false, false});
    return table;
}

struct table *explain_classes_seen(const struct explanation *explanation)
{
    struct table *table = table_new(CLASS_COLUMNS, COUNT_OF(CLASS_COLUMNS));
    fill_classes(&(struct filling){table, explanation, &explanation->attribution, SIZE_MAX, false, true});
    return table;
}

size_t explain_row_count(const struct explanation *explanation, enum explain_table which)
{
    const size_t counts[] = {[EXPLAIN_FINDINGS] = explanation->findings.count,
                             [EXPLAIN_CLASSES] = TRAFFIC_CLASS_COUNT,
                             [EXPLAIN_RANGES] = explanation->attribution.arrays->count,
                             [EXPLAIN_KERNELS] = explanation->attribution.kernels.count,
                             [EXPLAIN_SITES] = explanation->sites.count};
    return counts[which];
}

struct table *explain_table(const struct analysis *const *analyses, size_t count, enum explain_table which)
{
    struct table *table = identity_table(LAYOUTS[which].columns, LAYOUTS[which].count);
    for (size_t i = 0; i < count; i++)
        LAYOUTS[which].fill(&(struct filling){table, analyses[i]->explanation,
                                              &analyses[i]->explanation->attribution, SIZE_MAX, true, false});
    return table;
}

static void set_launches(json_t *parent, const char *key, const struct launches *launches)
{
    json_t *json = json_set_object(parent, key);
    json_set_integer(json, "launches", launches->count);
    json_set_integer(json, "paging_launches", launches->paging_count);
    json_set_integer(json, "kernel_ns", launches->kernel_ns);
    json_set_integer(json, "inbound_bytes", launches->inbound_bytes);
    json_set_integer(json, "inbound_ns", launches->inbound_ns);
}

static json_t *warm_up_json(const struct attribution *attribution)
{
    const struct kernel_table *kernels = &attribution->kernels;
    if (!kernels->first.count || !known(attribution->traffic.moved[TO_GPU]))
        return json_null();
    json_t *json = json_object();
    json_set_text(json, "pattern", paging_pattern_id(paging_pattern_of(&kernels->first, &kernels->later)));
    set_launches(json, "first", &kernels->first);
    set_launches(json, "later", &kernels->later);
    return json;
}

static void set_rows(json_t *json, const char *key, const char *count_key,
                     const struct explanation *explanation, enum explain_table which, size_t limit)
{
    json_object_set_new(json, key, json_of_table(explain_rows(explanation, which, limit)));
    if (count_key)
        json_set_integer(json, count_key, (int64_t)explain_row_count(explanation, which));
}

static void set_shares(json_t *parent, const struct finding *finding)
{
    json_t *list = json_set_array(parent, "arrays");
    for (size_t i = 0; i < finding->share_count; i++) {
        const struct finding_share *share = &finding->shares[i];
        json_t *json = json_object();
        json_set_text(json, "name", share->usage->array->name);
        json_object_set_new(json, "address", json_of_address(share->cost.low));
        json_set_integer(json, "size", (int64_t)((share->cost.high - share->cost.low) & INT64_MAX));
        json_set_integer(json, "bytes", share->cost.bytes);
        json_set_integer(json, "at_most_ns", share->at_most_ns);
        json_array_append_new(list, json);
    }
}

json_t *explain_json(const struct explanation *explanation, size_t limit)
{
    const struct attribution *attribution = &explanation->attribution;
    const struct traffic *traffic = &attribution->traffic;
    json_t *json = identity_json(attribution->run);
    json_t *moved = json_set_object(json, "moved_bytes");
    json_set_integer(moved, "htod", traffic->moved[TO_GPU]);
    json_set_integer(moved, "dtoh", traffic->moved[TO_CPU]);
    json_set_integer(moved, "dtod", traffic->moved[BETWEEN_GPUS]);
    json_t *classes = json_set_object(json, "traffic_bytes");
    for (int class = 0; class < TRAFFIC_CLASS_COUNT; class ++)
        json_set_integer(classes, traffic_class_id(class), traffic_class_bytes(traffic, class));
    json_set_integer(json, "round_trip_bytes", traffic->round_trip_bytes);
    json_set_integer(json, "most_crossings", traffic->most_crossings);
    json_set_text(json, "basis", attribution->from_totals ? "summary" : "trace");
    json_set_integer(json, "active_ns", attribution->active_ns);
    json_set_integer(json, "paging_ns", attribution->paging_ns);
    json_object_set_new(json, "plan", plan_json(explanation));
    set_rows(json, "findings", NULL, explanation, EXPLAIN_FINDINGS, SIZE_MAX);
    for (size_t i = 0; i < explanation->findings.count; i++)
        set_shares(json_array_get(json_object_get(json, "findings"), i), &explanation->findings.items[i]);
    set_rows(json, "classes", NULL, explanation, EXPLAIN_CLASSES, SIZE_MAX);
    set_rows(json, "ranges", "range_count", explanation, EXPLAIN_RANGES, limit);
    set_rows(json, "kernels", "kernel_count", explanation, EXPLAIN_KERNELS, limit);
    json_object_set_new(json, "warm_up", warm_up_json(attribution));
    set_rows(json, "instructions", "instruction_count", explanation, EXPLAIN_SITES, limit);
    return json;
}
