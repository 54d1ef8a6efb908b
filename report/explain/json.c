#include "report/explain/tables.h"
#include "report/identity.h"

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
        json_set_integer(json, "bytes", share->bytes);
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
