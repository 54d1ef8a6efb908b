#include "report/baseline.h"

#include "analyze/top_totals.h"
#include "os/files.h"
#include "report/identity.h"
#include "trace/digest.h"
#include "trace/version.h"

#include <stdlib.h>

#define KINDS_NAMED (KIND(EVENT_KERNEL) | KIND(EVENT_API) | KIND(EVENT_RANGE) | KIND(EVENT_CPU_FAULT))

enum {
    MOST_NAMES = 1000, /* of each kind */
    LINE_DEPTH = 6     /* what lies this deep, such as a row of totals, takes one line */
};

static json_t *integers_json(const int64_t *values, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_of_integer(values[i]));
    return list;
}

/* For each of the run's names, the kinds for which it is saved; the rest are pooled. */
static unsigned *choose_names(const struct run *run, size_t *pooled_kernels)
{
    unsigned *kept = memory_zeroed(run->names.count + 1, sizeof *kept);
    for (enum event_kind kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        if (!(KIND(kind) & KINDS_NAMED))
            continue;
        struct top_totals longest = top_by_time(run, kind, MOST_NAMES);
        for (size_t i = 0; i < longest.count; i++)
            kept[longest.top[i].name] |= KIND(kind);
        if (kind == EVENT_KERNEL)
            *pooled_kernels = longest.distinct - longest.count;
        free(longest.top);
    }
    return kept;
}

static json_t *row_json(const struct total *row, const char *name)
{
    json_t *object = json_object();
    json_set_text(object, "kind", event_kind_id(row->kind));
    if (*name)
        json_set_text(object, "name", name);
    if (row->device)
        json_set_integer(object, "device", row->device);
    if (row->cause)
        json_set_text(object, "cause", cause_id(row->cause));
    if (row->source_memory)
        json_set_text(object, "source_memory", memory_kind_id(row->source_memory));
    if (row->target_memory)
        json_set_text(object, "target_memory", memory_kind_id(row->target_memory));
    json_set_integer(object, "count", row->tally.count);
    json_set_integer(object, "ns", row->tally.ns);
    json_set_integer(object, "max_ns", row->tally.max_ns);
    if (KIND(row->kind) & (KINDS_SIZED | KIND(EVENT_GPU_FAULT))) {
        json_set_integer(object, "amount", row->tally.bytes);
        json_set_integer(object, "min_amount", row->tally.min_bytes);
        json_set_integer(object, "max_amount", row->tally.max_bytes);
    }
    return object;
}

static void add_totals(json_t *list, const struct run *run, const unsigned *kept)
{
    uint32_t pooled_name = (uint32_t)run->names.count + 1;
    struct totals totals = {0};
    for (size_t i = 0; i < run->totals.count; i++) {
        struct total row = run->totals.rows[i];
        if (row.name && (KIND(row.kind) & KINDS_NAMED) && !(kept[row.name] & KIND(row.kind)))
            row.name = pooled_name;
        if (!(KIND(row.kind) & KINDS_MIGRATION))
            row.cause = CAUSE_UNKNOWN;
        totals_add(&totals, &row);
    }
    for (const struct total *row = totals.rows; row && row < totals.rows + totals.count; row++)
        json_array_append_new(
            list, row_json(row, row->name == pooled_name ? POOLED_NAME : names_text(&run->names, row->name)));
    totals_free(&totals);
}

static json_t *named_bytes_json(const char *name, const int64_t bytes[ROUTE_COUNT])
{
    return json_pack("{soso}", "name", json_of_text(name), "bytes", integers_json(bytes, ROUTE_COUNT));
}

static void add_kernel_bytes(json_t *list, const struct run *run, const struct digest *digest,
                             const unsigned *kept)
{
    int64_t pooled[ROUTE_COUNT] = {0};
    bool any_pooled = false;
    for (size_t i = 0; i < digest->kernel_count; i++) {
        const struct kernel_bytes *kernel = &digest->kernels[i];
        if (!kernel->pooled && (!kernel->name || (kept[kernel->name] & KIND(EVENT_KERNEL)))) {
            json_array_append_new(list,
                                  named_bytes_json(names_text(&run->names, kernel->name), kernel->bytes));
            continue;
        }
        any_pooled = true;
        for (int route = 0; route < ROUTE_COUNT; route++)
            pooled[route] += kernel->bytes[route];
    }
    if (any_pooled)
        json_array_append_new(list, named_bytes_json(POOLED_NAME, pooled));
}

static void add_digest(json_t *view, const struct run *run, const struct digest *digest, const unsigned *kept)
{
    const struct active_time *time = &digest->timing.time;
    json_t *timing = json_set_object(view, "active_ns");
    json_object_set_new(timing, part_id(PART_MIGRATION), integers_json(time->migration, ROUTE_COUNT));
    json_set_integer(timing, part_id(PART_GPU_FAULT), time->parts[PART_GPU_FAULT]);
    json_set_integer(timing, part_id(PART_KERNEL), time->parts[PART_KERNEL]);
    json_object_set_new(timing, part_id(PART_COPY), integers_json(time->copy, ROUTE_COUNT));
    json_set_integer(timing, part_id(PART_GAP), time->parts[PART_GAP]);
    json_set_integer(timing, "gap_cap", digest->timing.gap_cap);
    json_set_integer(timing, "clipped", time->clipped);
    json_object_set_new(timing, "at_caps", integers_json(time->at_cap, GAP_CAP_COUNT));
    json_set_integer(timing, "warm_up", digest->timing.warm_up_ns);
    if (digest->gpu_ns)
        json_object_set_new(timing, "per_gpu", integers_json(digest->gpu_ns, run->device_count));
    json_t *traffic = json_set_object(view, "traffic");
    for (int i = 0; i < DIGEST_TRAFFIC_COUNT; i++)
        json_set_integer(traffic, DIGEST_TRAFFIC_KEYS[i], digest->traffic[i]);
    if (digest->has_kernel_bytes)
        add_kernel_bytes(json_set_array(view, "kernel_bytes"), run, digest, kept);
    json_t *arrays = digest->has_array_bytes ? json_set_array(view, "array_bytes") : NULL;
    for (const struct array_bytes *array = digest->arrays;
         array && array < digest->arrays + digest->array_count; array++) {
        json_t *item = named_bytes_json(array->name, array->bytes);
        json_set_integer(item, "size", array->size);
        json_set_integer(item, "exact_size", array->exact_size);
        json_set_integer(item, "order", array->order);
        json_object_set_new(item, "labelled", json_boolean(array->labelled));
        json_array_append_new(arrays, item);
    }
}

static json_t *view_json(const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    json_t *identity = identity_json(run);
    json_t *view = json_object();
    json_object_set(view, "window", json_object_get(identity, "window"));
    json_object_set(view, "notes", json_object_get(identity, "notes"));
    json_decref(identity);
    if (run->window.limited)
        json_set_integer(view, "outside_bytes", run->outside_bytes);
    if (run->window.has_request) {
        json_t *request = json_set_object(view, "request");
        json_set_integer(request, "from_ns", run->window.from);
        json_set_integer(request, "to_ns", run->window.to);
    }
    struct text recorded = {0};
    for (enum event_kind kind = 0; kind < EVENT_KIND_COUNT; kind++)
        if (run->recorded & KIND(kind))
            text_join(&recorded, " ", event_kind_id(kind));
    json_set_text(view, "recorded", recorded.length ? recorded.data : "");
    text_free(&recorded);

    size_t pooled_kernels = 0;
    unsigned *kept = choose_names(run, &pooled_kernels);
    json_set_integer(view, "pooled_kernels", (int64_t)pooled_kernels);
    add_totals(json_set_array(view, "totals"), run, kept);
    if (analysis->digest)
        add_digest(view, run, analysis->digest, kept);
    free(kept);
    return view;
}

static void add_machine(json_t *object, const struct run *run)
{
    json_set_integer(object, "page_size", run->page_size);
    json_object_set_new(object, "windows", json_boolean(run->windows));
    json_t *devices = json_set_array(object, "devices");
    for (const struct device *device = run->devices; device && device < run->devices + run->device_count;
         device++)
        json_array_append_new(devices,
                              json_pack("{sosisiso}", "name", json_of_text(device->name), "index",
                                        device->index, "compute_capability", device->compute_capability,
                                        "memory_bytes", json_of_integer(device->memory_bytes)));
    json_t *facts = json_set_object(object, "facts");
    for (size_t i = 0; i < run->fact_count; i++) {
        char *key = text_clean(run->facts[i].key, 0);
        json_set_text(facts, key, run->facts[i].value);
        free(key);
    }
    /* A baseline saved from a baseline still names the profile. */
    if (!run_fact(run, "saved from")) {
        char *origin = string_format("%s (%s)", path_base(run->source ? run->source : "a run"), run->format);
        json_set_text(facts, "saved from", origin);
        free(origin);
    }
}

static json_t *run_json(const struct analysis *analysis, const struct analysis *whole, bool alone)
{
    const struct run *run = analysis->run;
    json_t *object = json_object();
    /* A lone run is labelled by the name of the baseline's own file, like any profile. */
    if (!alone || run->label.rank >= 0 || run->label.patterned) {
        json_set_text(object, "name", run->label.name);
        json_set_text(object, "variant", run->label.variant);
        json_set_integer(object, "repeat", run->label.repeat < 0 ? UNKNOWN : run->label.repeat);
        json_set_integer(object, "rank", run->label.rank < 0 ? UNKNOWN : run->label.rank);
        json_t *factors = json_set_object(object, "factors");
        for (size_t i = 0; i < run->label.factor_count; i++)
            json_set_text(factors, run->label.factors[i].name, run->label.factors[i].value);
    }
    json_set_text(object, "command", run->command);
    json_set_integer(object, "pid", run->pid);
    json_set_text(object, "synthetic", run->synthetic);
    json_set_text(object, "profiler", profiler_id(run->profiler));
    json_object_set_new(object, "causes", json_boolean(run_has(run, DETAIL_CAUSES)));
    json_object_set_new(object, "cuda6_counters", json_boolean(run_has(run, DETAIL_CUDA6_COUNTERS)));
    add_machine(object, run);
    json_t *views = json_set_array(object, "views");
    if (whole)
        json_array_append_new(views, view_json(whole));
    json_array_append_new(views, view_json(analysis));
    return object;
}

static void add_on_one_line(struct text *out, const json_t *value)
{
    char *dumped = json_dumps(value, JSON_ENCODE_ANY);
    text_add(out, dumped);
    free(dumped);
}

/* A row a line keeps the file short, and its diffs readable. It recurses no deeper than LINE_DEPTH. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void add_indented(struct text *out, json_t *value, int depth)
{
    bool is_object = json_is_object(value);
    size_t size = is_object ? json_object_size(value) : json_array_size(value);
    if (depth == LINE_DEPTH || !size) {
        add_on_one_line(out, value);
        return;
    }
    text_add(out, is_object ? "{" : "[");
    void *member = json_object_iter(value);
    for (size_t i = 0; i < size; i++) {
        text_addf(out, "%s\n%*s", i ? "," : "", depth + 1, "");
        if (is_object) {
            json_t *key = json_string(json_object_iter_key(member));
            add_on_one_line(out, key);
            json_decref(key);
            text_add(out, ": ");
        }
        add_indented(out, is_object ? json_object_iter_value(member) : json_array_get(value, i), depth + 1);
        member = json_object_iter_next(value, member);
    }
    text_addf(out, "\n%*s%s", depth, "", is_object ? "}" : "]");
}

void baseline_render(struct text *out, const struct analysis *const *runs,
                     const struct analysis *const *whole, size_t count)
{
    json_t *json = json_object();
    json_set_text(json, "format", BASELINE_FORMAT);
    json_set_integer(json, "schema", BASELINE_VERSION);
    json_set_text(json, "written_by", "umscope " UMSCOPE_VERSION);
    json_t *list = json_set_array(json, "runs");
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, run_json(runs[i], whole ? whole[i] : NULL, count == 1));
    add_indented(out, json, 0);
    text_add(out, "\n");
    json_decref(json);
}
