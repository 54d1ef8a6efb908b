#include "report/faults.h"
#include "report/identity.h"
#include "report/platform.h"

#include <stdio.h>
#include <stdlib.h>

/* Where a field stands in JSON. CSV is flat, and puts "gpu_" before the keys of the GPU's ledger. */
enum field_home {
    IN_RUN,
    IN_LEDGER,
    IN_GPU_LEDGER,
    IN_CSV_ONLY,
};

struct ledger_field {
    enum field_home home;
    const char *key; /* NULL ends a list */
    enum column_type type;
    union {
        int64_t integer;
        double real;
        const char *text;
    };
};

struct ledger_fields {
    struct ledger_field items[64];
};

/* In the order of the CSV's columns, to which new ones are added at the end. */
static struct ledger_fields list_fields(const struct ledger *ledger)
{
    const struct ledger_side *down = &ledger->to_cpu;
    const struct ledger_side *up = &ledger->to_gpu;
    const struct gpu_faults *gpu = &ledger->gpu;
    int64_t array = ledger->array_size;
    return (struct ledger_fields){{
        {IN_RUN, "verdict", COLUMN_TEXT, .text = verdict_id(ledger->verdict)},
        {IN_RUN, "reason", COLUMN_TEXT, .text = ledger_reason_id(ledger->reason)},
        {IN_RUN, "basis", COLUMN_TEXT, .text = ledger_basis_id(ledger->basis)},
        {IN_RUN, "rule", COLUMN_TEXT, .text = fault_rule_id(ledger->rule)},
        {IN_RUN, "rule_in_force", COLUMN_FLAG, {ledger->rule_in_force}},
        {IN_RUN, "page_size", COLUMN_BYTES, {ledger->page.bytes}},
        {IN_RUN, "page_size_source", COLUMN_TEXT, .text = page_source_id(ledger->page.source)},
        {IN_RUN, "cpu_faults", COLUMN_COUNT, {ledger->cpu_faults}},
        {IN_RUN, "product_bytes", COLUMN_BYTES, {ledger->product_bytes}},
        {IN_RUN, "dtoh_bytes", COLUMN_BYTES, {down->bytes}},
        {IN_RUN, "htod_bytes", COLUMN_BYTES, {up->bytes}},
        {IN_RUN, "dtoh_records", COLUMN_COUNT, {ledger->dtoh_records}},
        {IN_RUN, "bytes_per_fault", COLUMN_REAL, .real = known_ratio(down->bytes, ledger->cpu_faults)},
        {IN_RUN, "array_size", COLUMN_BYTES, {array}},
        {IN_RUN, "array_multiple", COLUMN_REAL, .real = known_ratio(ledger->product_bytes, array)},
        {IN_RUN, "dtoh_arrays", COLUMN_REAL, .real = known_ratio(down->bytes, array)},
        {IN_RUN, "htod_arrays", COLUMN_REAL, .real = known_ratio(up->bytes, array)},
        {IN_RUN, "clock_offset_ns", COLUMN_TIME, {ledger->clock_offset}},
        {IN_LEDGER, "inferred", COLUMN_FLAG, {down->inferred}},
        {IN_LEDGER, "faults_moving_data", COLUMN_COUNT, {ledger->faults_moving_data}},
        {IN_LEDGER, "faults_moving_nothing", COLUMN_COUNT, {ledger->faults_moving_nothing}},
        {IN_LEDGER,
         "faults_untimed",
         COLUMN_COUNT,
         {known(ledger->cpu_faults) ? ledger->faults_untimed : UNKNOWN}},
        {IN_LEDGER, "faults_as_predicted", COLUMN_COUNT, {ledger->faults_as_predicted}},
        {IN_LEDGER, "faults_on_thrashing_pages", COLUMN_COUNT, {ledger->faults_on_thrashing_pages}},
        {IN_LEDGER, "faulting_page_bytes", COLUMN_BYTES, {down->by_cause[CAUSE_FAULT]}},
        {IN_LEDGER, "driver_prefetch_bytes", COLUMN_BYTES, {down->by_cause[CAUSE_PREFETCH]}},
        {IN_LEDGER, "user_prefetch_bytes", COLUMN_BYTES, {down->by_cause[CAUSE_USER]}},
        {IN_LEDGER, "eviction_bytes", COLUMN_BYTES, {down->by_cause[CAUSE_EVICTION]}},
        {IN_LEDGER, "access_counter_bytes", COLUMN_BYTES, {down->by_cause[CAUSE_ACCESS_COUNTERS]}},
        {IN_LEDGER, "unexplained_bytes", COLUMN_BYTES, {down->by_cause[CAUSE_UNKNOWN]}},
        {IN_RUN, "gpu_fault_groups", COLUMN_COUNT, {gpu->groups}},
        {IN_RUN, "gpu_faults", COLUMN_COUNT, {gpu->faults}},
        {IN_RUN, "gpu_fault_pages", COLUMN_COUNT, {gpu->pages}},
        {IN_RUN, "gpu_fault_ns", COLUMN_TIME, {gpu->ns}},
        {IN_RUN, "gpu_fault_copying_ns", COLUMN_TIME, {gpu->copying_ns}},
        {IN_RUN, "gpu_fault_other_ns", COLUMN_TIME, {known_difference(gpu->ns, gpu->copying_ns)}},
        {IN_RUN, "gpu_fault_time_inferred", COLUMN_FLAG, {gpu->inferred}},
        {IN_CSV_ONLY, "faults_moving_data_low", COLUMN_COUNT, {ledger->moving_data_bounds[0]}},
        {IN_CSV_ONLY, "faults_moving_data_high", COLUMN_COUNT, {ledger->moving_data_bounds[1]}},
        {IN_GPU_LEDGER, "inferred", COLUMN_FLAG, {up->inferred}},
        {IN_GPU_LEDGER, "faulting_page_bytes", COLUMN_BYTES, {up->by_cause[CAUSE_FAULT]}},
        {IN_GPU_LEDGER, "driver_prefetch_bytes", COLUMN_BYTES, {up->by_cause[CAUSE_PREFETCH]}},
        {IN_GPU_LEDGER, "user_prefetch_bytes", COLUMN_BYTES, {up->by_cause[CAUSE_USER]}},
        {IN_GPU_LEDGER, "access_counter_bytes", COLUMN_BYTES, {up->by_cause[CAUSE_ACCESS_COUNTERS]}},
        {IN_GPU_LEDGER, "unexplained_bytes", COLUMN_BYTES, {up->by_cause[CAUSE_UNKNOWN]}},
        {IN_GPU_LEDGER, "batches", COLUMN_COUNT, {ledger->batches}},
        {IN_GPU_LEDGER, "batches_as_predicted", COLUMN_COUNT, {ledger->batches_as_predicted}},
    }};
}

static json_t *json_of_field(const struct ledger_field *field)
{
    switch (field->type) {
    case COLUMN_TEXT:
        return json_of_text(field->text);
    case COLUMN_REAL:
        return json_of_real(field->real);
    case COLUMN_FLAG:
        return json_boolean(field->integer);
    default:
        return json_of_integer(field->integer);
    }
}

json_t *faults_json(const struct analysis *analysis)
{
    json_t *json = analysis->run ? identity_json(analysis->run) : json_object();
    json_t *homes[] = {json, json_object(), json_object()};
    struct ledger_fields fields = list_fields(analysis->ledger);
    for (const struct ledger_field *field = fields.items; field->key; field++)
        if (field->home != IN_CSV_ONLY)
            json_object_set_new(homes[field->home], field->key, json_of_field(field));
    const int64_t *bounds = analysis->ledger->moving_data_bounds;
    json_object_set_new(homes[IN_LEDGER], "faults_moving_data_bounds",
                        known(bounds[0]) ? json_pack("[II]", (json_int_t)bounds[0], (json_int_t)bounds[1])
                                         : json_null());
    json_object_set_new(json, "ledger", homes[IN_LEDGER]);
    json_object_set_new(json, "gpu_ledger", homes[IN_GPU_LEDGER]);
    json_object_set_new(json, "eviction", analysis->run ? eviction_json(&analysis->eviction) : json_null());
    json_object_set_new(json, "platform", analysis->run ? platform_json(analysis->platform) : json_null());
    char *conclusion = ledger_conclusion(analysis);
    json_set_text(json, "conclusion", conclusion);
    free(conclusion);
    json_set_text(json, "advice", ledger_advice(analysis));
    return json;
}

struct table *faults_table(const struct analysis *const *analyses, size_t count)
{
    struct table *table = analyses[0]->run ? identity_table(NULL, 0) : table_new(NULL, 0);
    struct ledger_fields fields = list_fields(analyses[0]->ledger);
    for (const struct ledger_field *field = fields.items; field->key; field++) {
        char key[64];
        snprintf(key, sizeof key, "%s%s", field->home == IN_GPU_LEDGER ? "gpu_" : "", field->key);
        table_add_column(table, (struct column){key, NULL, field->type});
    }
    for (size_t i = 0; i < count; i++) {
        if (analyses[i]->run)
            identity_cells(table, analyses[i]->run);
        fields = list_fields(analyses[i]->ledger);
        for (const struct ledger_field *field = fields.items; field->key; field++) {
            if (field->type == COLUMN_TEXT)
                table_text(table, field->text);
            else if (field->type == COLUMN_REAL)
                table_real(table, field->real);
            else
                table_integer(table, field->integer);
        }
    }
    return table;
}
