#include "cli/console.h"
#include "cli/output.h"
#include "cli/study.h"

#include <stdlib.h>
#include <string.h>

/* The keys of each --metric, in order. Free the list either way. */
static int read_metrics(const struct arguments *arguments, const struct run_table *table, size_t **metrics,
                        size_t *count)
{
    int status = STATUS_OK;
    const char *keys;
    for (size_t i = 0; (keys = option_text_at(arguments, "metric", i)); i++)
        for (const char *at = keys; at && status == STATUS_OK;
             at = strchr(at, ',') ? strchr(at, ',') + 1 : NULL) {
            char *key = string_slice(at, strcspn(at, ","));
            *metrics = memory_resize(*metrics, *count + 1, sizeof **metrics);
            status = study_find_metric(arguments, table, key, &(*metrics)[*count]);
            size_t first = 0;
            while ((*metrics)[first] != (*metrics)[*count])
                first++;
            *count += first == *count;
            free(key);
        }
    return status;
}

static int run_table(const struct arguments *arguments)
{
    struct input_request request = {.operands = arguments->operands,
                                    .operand_count = arguments->operand_count,
                                    .parts = ANALYSIS_TRAFFIC,
                                    .measures_only = true};
    struct inputs inputs;
    size_t *metrics = NULL;
    size_t count = 0;
    int status = study_load_table(&inputs, arguments, &request);
    if (status == STATUS_OK)
        status = read_metrics(arguments, &inputs.table, &metrics, &count);
    if (status == STATUS_OK)
        status = print_runs(arguments, &(struct runs_view){&inputs.table, metrics, count});
    free(metrics);
    inputs_free(&inputs);
    return status;
}

static const struct option OPTIONS[] = {
    {.name = "metric",
     .type = OPTION_TEXT,
     .value = "KEY,...",
     .help = "print these measures [all in CSV and JSON; otherwise the main ones]",
     .repeats = true},
    JOIN_OPTION,
    {0},
};

const struct command command_table = {
    .name = "table",
    .summary = "a row a run, with its factors and every measure",
    .usage = "[OPTION]... FILE|FOLDER...",
    .description =
        "Prints a tidy table of a study. The CSV loads in pandas, R and DuckDB as it is: times are in "
        "nanoseconds, sizes in bytes, and what a profile does not record is empty. From a summary, "
        "active_ns is an estimate, between active_low_ns and active_high_ns.\n"
        "Each run is reduced to its row as it is read, so a folder of any size needs little memory. "
        "Files that cannot be read are counted and listed, and the rest go on.",
    .examples = "umscope table results/ --pattern '{app}-{memory}-{size}' --csv > runs.csv\n"
                "umscope table results/ --pattern '{app}/{gpus}gpu_*' --dry-run\n"
                "umscope table results/ --join timings.csv --metric kernel_ns,wall_s --latex",
    .options = {OPTIONS, GAP_OPTIONS, TABLE_OPTIONS, INPUT_OPTIONS},
    .run = run_table,
};
