#include "analyze/bandwidth.h"
#include "report/comparison/parts.h"
#include "report/counters.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_KERNELS = 1000
};

json_t *interval_json(double low, double high)
{
    return isnan(low) ? json_null() : json_pack("[oo]", json_of_real(low), json_of_real(high));
}

static void add_bandwidths(json_t *list, const struct run *run)
{
    static const enum event_kind KINDS[] = {EVENT_COPY_HTOD, EVENT_COPY_DTOH, EVENT_UM_HTOD, EVENT_UM_DTOH};
    static const char *const HINTS[] = {NULL, "like_pageable", "like_pinned", "exceeds_link"};
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        struct bandwidth bandwidth = bandwidth_of(run, KINDS[i]);
        if (isnan(bandwidth.rate))
            continue;
        json_t *object = json_object();
        json_set_text(object, "kind", event_kind_id(KINDS[i]));
        json_set_real(object, "gb_per_s", bandwidth.rate);
        json_set_text(object, "host_memory",
                      bandwidth.host_memory ? memory_kind_id(bandwidth.host_memory) : NULL);
        json_set_text(object, "hint", HINTS[bandwidth.hint]);
        json_array_append_new(list, object);
    }
}

static json_t *side_json(const struct comparison *pair, const struct side *side)
{
    static const char *const ROUTES[ROUTE_COUNT] = {"to_gpu", "to_cpu", "gpu_to_gpu"};
    json_t *object = identity_json(side->run);
    json_set_text(object, "variant", side->variant);
    json_set_real(object, "value", side->sample.value);
    json_set_integer(object, "ranks", (int64_t)side->rank_count);
    json_set_integer(object, "repeats", (int64_t)side->repeat_count);
    json_t *repeats = json_set_array(object, "repeat_ns");
    for (size_t i = 0; i < side->times.count; i++)
        json_array_append_new(repeats, json_of_integer((int64_t)side->times.repeats[i]));
    if (pair->basis == BASIS_SUMMARY)
        json_object_set_new(object, "bounds_ns",
                            json_pack("[oo]", json_of_integer(side_bound_ns(side, 0)),
                                      json_of_integer(side_bound_ns(side, 1))));
    json_t *parts = json_set_object(object, "parts_ns");
    for (int part = 0; part < PART_COUNT; part++)
        json_set_integer(parts, part_id(part), side->part_recorded[part] ? side->time.parts[part] : UNKNOWN);
    json_set_integer(object, "clipped_ns", pair->basis ? side->time.clipped : UNKNOWN);
    json_t *bytes = json_set_object(object, "bytes");
    for (int route = 0; route < ROUTE_COUNT; route++)
        json_set_integer(bytes, ROUTES[route], side->bytes[route]);
    json_t *totals = json_set_object(object, "totals");
    for (size_t i = 0; i < MEASURES_IN_TOTALS; i++)
        json_set_integer(totals, MEASURES[i].key, side->measures[i]);
    add_bandwidths(json_set_array(object, "bandwidth"), side->run);
    return object;
}

static void add_result(json_t *object, const struct comparison *pair)
{
    static const char *const SPREADS[] = {NULL, "gap_caps", "estimate", "bootstrap_95"};
    json_set_text(object, "basis", basis_id(pair->basis));
    json_set_integer(object, "baseline_ns", pair->basis ? pair->baseline.time.total : UNKNOWN);
    json_set_integer(object, "candidate_ns", pair->basis ? pair->candidate.time.total : UNKNOWN);
    json_set_text(object, "metric", pair->metric.key);
    json_set_real(object, "slowdown", pair->slowdown);
    json_object_set_new(object, "slowdown_range", interval_json(pair->low, pair->high));
    json_set_text(object, "range_kind", SPREADS[pair->spread]);
    json_object_set_new(object, "gap_cap_range", interval_json(pair->cap_low, pair->cap_high));
    json_set_integer(object, "gap_cap_ns", pair->basis == BASIS_TRACE ? pair->gap_cap : UNKNOWN);
    json_set_text(object, "reading", reading_text(pair->reading, &pair->metric));
    json_object_set_new(object, "within_noise", json_boolean(pair->within_noise));
    json_set_text(object, "mechanism", mechanism_id(pair->mechanism));
    char *obstacle = comparison_obstacle(pair);
    json_set_text(object, "obstacle", obstacle);
    free(obstacle);
    json_t *deltas = json_set_object(object, "delta_ns");
    for (int part = 0; part < PART_COUNT; part++)
        json_set_integer(deltas, part_id(part), pair->basis ? pair->delta[part] : UNKNOWN);
}

json_t *comparison_json(const struct comparison *pair)
{
    json_t *object = json_object();
    json_set_text(object, "name", pair->name);
    json_set_text(object, "title", pair->title);
    json_set_text(object, "group", pair->group);
    json_object_set_new(object, "synthetic", json_boolean(pair->synthetic));
    add_result(object, pair);
    json_t *messages = json_set_array(object, "warnings");
    json_t *ids = json_set_array(object, "warning_ids");
    for (size_t i = 0; i < pair->warning_count; i++) {
        char *message = warning_message(pair, &pair->warnings[i]);
        json_array_append_new(messages, json_of_text(message));
        free(message);
        json_array_append_new(ids, json_of_text(warning_id(pair->warnings[i].kind)));
    }
    char *pairing = pairing_message(pair);
    json_set_text(object, "pairing", pairing);
    free(pairing);
    json_object_set_new(object, "baseline", side_json(pair, &pair->baseline));
    json_object_set_new(object, "candidate", side_json(pair, &pair->candidate));
    json_object_set_new(object, "rank_slowdown",
                        isnan(pair->rank_ratios[0])
                            ? json_null()
                            : json_pack("{sfsfsf}", "min", pair->rank_ratios[0], "median",
                                        pair->rank_ratios[1], "max", pair->rank_ratios[2]));
    json_object_set_new(object, "gpus", json_of_table(comparison_gpu_table(pair)));
    json_set_integer(object, "kernel_names", pair->basis ? (int64_t)pair->kernel_count : UNKNOWN);
    json_object_set_new(object, "kernels", json_of_table(comparison_kernel_table(pair, MOST_KERNELS)));
    json_object_set_new(object, "progress", progress_json(pair));
    json_object_set_new(object, "counters", counter_changes_json(pair));
    return object;
}
