#include "report/comparison/parts.h"

#include <stdlib.h>

static void add_change(struct table *table, int64_t baseline_ns, int64_t candidate_ns)
{
    table_integer(table, baseline_ns);
    table_integer(table, candidate_ns);
    table_integer(table, known_difference(candidate_ns, baseline_ns));
}

static void add_ratio(struct table *table, int64_t baseline, int64_t candidate)
{
    if (baseline > 0 && candidate > 0)
        table_real(table, known_ratio(candidate, baseline));
    else
        table_blank(table);
}

struct table *comparison_parts_table(const struct comparison *pair)
{
    const struct side *baseline = &pair->baseline;
    const struct side *candidate = &pair->candidate;
    const struct column columns[] = {{NULL, "Part", COLUMN_TEXT},
                                     {NULL, baseline->variant, COLUMN_TIME},
                                     {NULL, candidate->variant, COLUMN_TIME},
                                     {NULL, "Change", COLUMN_TIME_CHANGE}};
    struct table *table = table_new(columns, COUNT_OF(columns));
    for (int part = 0; part < PART_COUNT; part++) {
        table_text(table, part_title(part));
        table_integer(table, baseline->part_recorded[part] ? baseline->time.parts[part] : UNKNOWN);
        table_integer(table, candidate->part_recorded[part] ? candidate->time.parts[part] : UNKNOWN);
        /* What one side did record is still a term of the sum. */
        if (pair->delta[part] || (baseline->part_recorded[part] && candidate->part_recorded[part]))
            table_integer(table, pair->delta[part]);
        else
            table_blank(table);
    }
    table_text(table, "Total");
    table->ends_in_total = true;
    add_change(table, baseline->time.total, candidate->time.total);
    return table;
}

static void add_bytes(struct table *table, const char *title, int64_t baseline, int64_t candidate)
{
    if (baseline <= 0 && candidate <= 0 && (baseline == 0 || candidate == 0))
        return;
    table_text(table, title);
    table_integer(table, baseline);
    table_integer(table, candidate);
    add_ratio(table, baseline, candidate);
}

struct table *comparison_bytes_table(const struct comparison *pair)
{
    static const char *const ROUTES[ROUTE_COUNT] = {"To the GPU", "To the CPU", "GPU to GPU"};
    const struct side *baseline = &pair->baseline;
    const struct side *candidate = &pair->candidate;
    const struct column columns[] = {{NULL, "Moved", COLUMN_TEXT},
                                     {NULL, baseline->variant, COLUMN_BYTES},
                                     {NULL, candidate->variant, COLUMN_BYTES},
                                     {NULL, "Ratio", COLUMN_RATIO}};
    struct table *table = table_new(columns, COUNT_OF(columns));
    for (int route = 0; route < ROUTE_COUNT; route++) {
        int64_t migrated[] = {baseline->measures[MEASURE_UM_HTOD_BYTES + route],
                              candidate->measures[MEASURE_UM_HTOD_BYTES + route]};
        if (!known(baseline->bytes[route]) && !known(candidate->bytes[route])) {
            if (migrated[0] > 0 || migrated[1] > 0)
                add_bytes(table, MEASURES[MEASURE_UM_HTOD_BYTES + route].title, migrated[0], migrated[1]);
            continue;
        }
        size_t rows = table_rows(table);
        if (route != ROUTE_OTHER || baseline->bytes[route] > 0 || candidate->bytes[route] > 0)
            add_bytes(table, ROUTES[route], baseline->bytes[route], candidate->bytes[route]);
        bool mixed = (migrated[0] > 0 && migrated[0] != baseline->bytes[route]) ||
                     (migrated[1] > 0 && migrated[1] != candidate->bytes[route]);
        if (mixed && table_rows(table) > rows)
            add_bytes(table, "… of it migrated", migrated[0], migrated[1]);
    }
    return table;
}

struct table *comparison_transfers_table(const struct comparison *pair)
{
    static const struct {
        const char *title;
        enum event_kind kind;
    } ROWS[] = {{"Migrations to the GPU", EVENT_UM_HTOD},   {"Migrations to the CPU", EVENT_UM_DTOH},
                {"Migrations between GPUs", EVENT_UM_DTOD}, {"Copies to the GPU", EVENT_COPY_HTOD},
                {"Copies to the CPU", EVENT_COPY_DTOH},     {"GPU fault groups", EVENT_GPU_FAULT}};
    const struct column columns[] = {
        {NULL, "Count and time of", COLUMN_TEXT},      {NULL, pair->baseline.variant, COLUMN_COUNT},
        {NULL, pair->candidate.variant, COLUMN_COUNT}, {NULL, pair->baseline.variant, COLUMN_TIME},
        {NULL, pair->candidate.variant, COLUMN_TIME},  {NULL, "Change", COLUMN_TIME_CHANGE}};
    struct table *table = table_new(columns, COUNT_OF(columns));
    for (size_t i = 0; i < COUNT_OF(ROWS); i++) {
        struct tally baseline = side_tally(&pair->baseline, KIND(ROWS[i].kind));
        struct tally candidate = side_tally(&pair->candidate, KIND(ROWS[i].kind));
        if (baseline.count <= 0 && candidate.count <= 0)
            continue;
        table_text(table, ROWS[i].title);
        table_integer(table, baseline.count);
        table_integer(table, candidate.count);
        add_change(table, baseline.ns, candidate.ns);
    }
    return table;
}

struct table *comparison_gpu_table(const struct comparison *pair)
{
    const struct column columns[] = {{"device", "GPU", COLUMN_TEXT},
                                     {"baseline_ns", pair->baseline.variant, COLUMN_TIME},
                                     {"candidate_ns", pair->candidate.variant, COLUMN_TIME},
                                     {"delta_ns", "Change", COLUMN_TIME_CHANGE},
                                     {"slowdown", "Ratio", COLUMN_RATIO}};
    struct table *table = table_new(columns, COUNT_OF(columns));
    for (size_t i = 0; i < pair->gpu_count; i++) {
        const struct gpu_change *gpu = &pair->gpus[i];
        char *name = identity_processor(pair->candidate.run, gpu->candidate_processor);
        table_text(table, name);
        free(name);
        add_change(table, gpu->baseline_ns, gpu->candidate_ns);
        add_ratio(table, gpu->baseline_ns, gpu->candidate_ns);
    }
    return table;
}

struct table *comparison_kernel_table(const struct comparison *pair, size_t most)
{
    const struct column columns[] = {{"baseline_ns", pair->baseline.variant, COLUMN_TIME},
                                     {"candidate_ns", pair->candidate.variant, COLUMN_TIME},
                                     {"delta_ns", "Change", COLUMN_TIME_CHANGE},
                                     {"slowdown", "Ratio", COLUMN_RATIO},
                                     {"baseline_launches", NULL, COLUMN_COUNT},
                                     {"candidate_launches", NULL, COLUMN_COUNT},
                                     {NULL, "Launches", COLUMN_TEXT},
                                     {"name", "Name", COLUMN_TEXT}};
    struct table *table = table_new(columns, COUNT_OF(columns));
    for (size_t i = 0; i < pair->kernel_count && i < most; i++) {
        const struct kernel_change *kernel = &pair->kernels[i];
        add_change(table, kernel->baseline_ns, kernel->candidate_ns);
        add_ratio(table, kernel->baseline_ns, kernel->candidate_ns);
        table_integer(table, kernel->baseline_launches);
        table_integer(table, kernel->candidate_launches);
        if (kernel->baseline_launches == kernel->candidate_launches)
            table_text(table, format_count(kernel->baseline_launches).text);
        else
            table_textf(table, "%s → %s", format_count(kernel->baseline_launches).text,
                        format_count(kernel->candidate_launches).text);
        table_text(table, *kernel->name ? kernel->name : NULL);
    }
    return table;
}
