#include "report/summary.h"

#include "analyze/measures.h"
#include "analyze/top_totals.h"
#include "report/counters.h"

#include <stdlib.h>

static const struct listed_kind {
    enum event_kind kind;
    const char *key;
    const char *heading;
    const char *count_title;
} KERNELS = {EVENT_KERNEL, "kernels", "Kernels", "Launches"},
  API_CALLS = {EVENT_API, "api_calls", "API calls", "Calls"},
  RANGES = {EVENT_RANGE, "ranges", "NVTX ranges", "Instances"};

static struct table *ranking_table(const struct run *run, const struct listed_kind *listed, size_t top,
                                   size_t *distinct)
{
    const struct column columns[] = {
        {"ns", "Time", COLUMN_TIME},
        {"share", "Share", COLUMN_PERCENT},
        {"count", listed->count_title, COLUMN_COUNT},
        {"mean_ns", "Mean", COLUMN_TIME},
        {"max_ns", "Longest", COLUMN_TIME},
        {"name", "Name", COLUMN_TEXT},
    };
    struct table *table = table_new(columns, COUNT_OF(columns));
    struct top_totals longest = top_by_time(run, listed->kind, top);
    int64_t all_ns = run_tally(run, KIND(listed->kind)).ns;
    for (const struct named_tally *entry = longest.top; entry && entry < longest.top + longest.count;
         entry++) {
        const struct tally *tally = &entry->tally;
        table_integer(table, tally->ns);
        if (all_ns == 0 || listed->kind == EVENT_RANGE) /* ranges nest, so their sum means nothing */
            table_blank(table);
        else
            table_real(table, known_ratio(tally->ns, all_ns));
        table_integer(table, tally->count);
        table_integer(table, known(tally->ns) && tally->count > 0 ? tally->ns / tally->count : UNKNOWN);
        table_integer(table, tally->max_ns);
        table_text(table, entry->name ? names_text(&run->names, entry->name) : NULL);
    }
    *distinct = longest.distinct;
    free(longest.top);
    return table;
}

static void add_memory_cells(struct table *table, const struct total *row)
{
    const char *source = row->source_memory ? memory_kind_id(row->source_memory) : NULL;
    const char *target = row->target_memory ? memory_kind_id(row->target_memory) : NULL;
    table_text(table, source);
    table_text(table, target);
    if (row->kind == EVENT_MEMSET || (KIND(row->kind) & KINDS_MIGRATION))
        table_text(table, target);
    else if (source || target)
        table_textf(table, "%s → %s", memory_kind_id(row->source_memory), memory_kind_id(row->target_memory));
    else
        table_unknown(table);
}

static struct table *transfer_table(const struct run *run)
{
    static const struct column COLUMNS[] = {
        {"kind", NULL, COLUMN_TEXT},
        {NULL, "Transfer", COLUMN_TEXT},
        {"source_memory", NULL, COLUMN_TEXT},
        {"target_memory", NULL, COLUMN_TEXT},
        {NULL, "Memory", COLUMN_TEXT},
        {"count", "Count", COLUMN_COUNT},
        {"bytes", "Size", COLUMN_BYTES},
        {"ns", "Time", COLUMN_TIME},
        {"gb_per_s", "Bandwidth", COLUMN_RATE},
    };
    struct table *table = table_new(COLUMNS, COUNT_OF(COLUMNS));
    struct totals groups = group_transfers(run);
    for (size_t i = 0; i < groups.count; i++) {
        const struct total *row = &groups.rows[i];
        table_text(table, event_kind_id(row->kind));
        table_text(table, event_kind_title(row->kind));
        add_memory_cells(table, row);
        table_integer(table, row->tally.count);
        table_integer(table, row->tally.bytes);
        table_integer(table, row->tally.ns);
        table_real(table, known_ratio(row->tally.bytes, row->tally.ns));
    }
    totals_free(&groups);
    return table;
}

static struct table *device_table(const struct run *run)
{
    static const struct column COLUMNS[] = {
        {"device", "GPU", COLUMN_TEXT},
        {"kernel_count", "Launches", COLUMN_COUNT},
        {"kernel_ns", "Kernel time", COLUMN_TIME},
        {"copy_bytes", "Copied", COLUMN_BYTES},
        {"um_bytes", "Migrated", COLUMN_BYTES},
        {"gpu_fault_groups", "Fault groups", COLUMN_COUNT},
    };
    struct table *table = table_new(COLUMNS, COUNT_OF(COLUMNS));
    for (unsigned processor = 1; processor <= run->device_count; processor++) {
        char *name = identity_processor(run, processor);
        struct tally kernels = tally_on_device(run, KIND(EVENT_KERNEL), processor);
        table_text(table, name);
        table_integer(table, kernels.count);
        table_integer(table, kernels.ns);
        table_integer(table, tally_on_device(run, KINDS_COPY, processor).bytes);
        table_integer(table, tally_on_device(run, KINDS_MIGRATION, processor).bytes);
        table_integer(table, tally_on_device(run, KIND(EVENT_GPU_FAULT), processor).count);
        free(name);
    }
    return table;
}

static void add_movement(struct text *sentence, const struct run *run, const char *verb, enum event_kind up,
                         enum event_kind down)
{
    if (!run_shows(run, KIND(up) | KIND(down)))
        return;
    struct tally to_gpu = run_tally(run, KIND(up));
    struct tally to_cpu = run_tally(run, KIND(down));
    text_add(sentence, sentence->length ? "; " : "");
    if (known(to_gpu.bytes) && known(to_cpu.bytes))
        text_addf(sentence, "%s %s to the GPU and %s to the CPU", format_bytes(to_gpu.bytes).text, verb,
                  format_bytes(to_cpu.bytes).text);
    else
        text_addf(sentence, "the bytes %s are not recorded", verb);
}

static bool holds_only_api_calls(const struct run *run)
{
    return run_shows(run, KIND(EVENT_API)) && !(run->recorded & (KIND(EVENT_KERNEL) | KINDS_COPY | KINDS_UM));
}

static void conclude_api_calls(struct document *document, const struct run *run)
{
    struct tally calls = run_tally(run, KIND(EVENT_API));
    document_add(document, BLOCK_CONCLUSION,
                 "The profile holds %s API call%s, and nothing that the GPU did. For kernels, transfers and "
                 "faults, profile again with `%s` or `umscope record`.",
                 format_count(calls.count).text, plural(calls.count),
                 run->profiler == PROFILER_NSYS ? "nsys profile --stats=true" : "nvprof --print-gpu-trace");
}

static void conclude(struct document *document, const struct run *run)
{
    if (holds_only_api_calls(run)) {
        conclude_api_calls(document, run);
        return;
    }
    struct text sentence = {0};
    struct tally kernels = run_tally(run, KIND(EVENT_KERNEL));
    const struct note *running = notes_find(&run->notes, NOTE_ID_KERNEL_RUNNING);
    if (kernels.count > 0 && known(kernels.ns))
        text_addf(&sentence, "%s kernel launch%s took %s", format_count(kernels.count).text,
                  kernels.count == 1 ? "" : "es", format_time(kernels.ns).text);
    else if (kernels.count > 0)
        text_addf(&sentence, "%s kernel launch%s, with no time recorded", format_count(kernels.count).text,
                  kernels.count == 1 ? "" : "es");
    else if (running)
        text_addf(&sentence, "%s kernel%s ran into this stretch from before it, and none began in it",
                  format_count(running->count).text, plural(running->count));
    else if (kernels.count == 0 && run_is_part(run))
        text_add(&sentence, "No kernel began in this stretch");
    else
        text_add(&sentence, kernels.count == 0 ? "No kernel ran" : "Kernels are not recorded");
    add_movement(&sentence, run, "copied", EVENT_COPY_HTOD, EVENT_COPY_DTOH);
    add_movement(&sentence, run, "migrated", EVENT_UM_HTOD, EVENT_UM_DTOH);
    document_add(document, BLOCK_CONCLUSION, "%s.", sentence.data);
    text_free(&sentence);
}

static void describe_ranking(struct document *document, const struct run *run,
                             const struct listed_kind *listed, size_t top)
{
    size_t distinct;
    struct table *table = ranking_table(run, listed, top, &distinct);
    size_t shown = table_rows(table);
    bool timed = shown && table_cell(table, 0, 0)->state == CELL_VALUE;
    table_hide_empty_columns(table, true);
    if (shown && distinct > shown)
        document_add(document, BLOCK_SUBHEADING, "%s: %s%zu%s of %s", listed->heading, timed ? "the " : "",
                     shown, timed ? " longest" : "", format_count((int64_t)distinct).text);
    else if (shown)
        document_add(document, BLOCK_SUBHEADING, "%s", listed->heading);
    document_table(document, table);
}

static void describe_gpu_faults(struct document *document, const struct run *run)
{
    struct tally tally = run_tally(run, KIND(EVENT_GPU_FAULT));
    struct text text = {0};
    if (tally.count == 0)
        text_add(&text, "0");
    else if (known(tally.faults))
        text_add(&text, format_count(tally.faults).text);
    if (tally.count > 0)
        text_addf(&text, "%s%s group%s", text.length ? " in " : "", format_count(tally.count).text,
                  plural(tally.count));
    if (tally.ns > 0)
        text_addf(&text, "; their durations sum to %s", format_time(tally.ns).text);
    document_fact(document, "GPU faults", "%s", text.length ? text.data : NOT_RECORDED);
    text_free(&text);
}

static void describe_faults(struct document *document, const struct run *run)
{
    document_add(document, BLOCK_SUBHEADING, "Unified Memory");
    if (!(run->recorded & KINDS_UM)) {
        document_add(document, BLOCK_PARAGRAPH, "Migrations and faults are not recorded.");
        return;
    }
    if (!run_shows(run, KINDS_MIGRATION))
        document_fact(document, "Migrations", "%s",
                      format_count(run_tally(run, KIND(EVENT_UM_HTOD)).count).text);
    document_fact(document, "CPU faults", "%s",
                  format_count(run_tally(run, KIND(EVENT_CPU_FAULT)).count).text);
    describe_gpu_faults(document, run);
    for (unsigned kind = EVENT_THRASH; kind <= EVENT_REMOTE_MAP; kind++) {
        struct tally tally = run_tally(run, KIND(kind));
        struct formatted amount = kind == EVENT_THROTTLE ? format_time(tally.ns) : format_bytes(tally.bytes);
        if (run_shows(run, KIND(kind)))
            document_fact(document, event_kind_title(kind), "%s record%s, %s %s",
                          format_count(tally.count).text, plural(tally.count),
                          kind == EVENT_THROTTLE ? "time" : "size", amount.text);
    }
}

void summary_describe(struct document *document, const struct run *run, size_t top)
{
    if (run->counters.count && !run_shows(run, KINDS_ALL)) {
        counters_conclude(document, run);
        identity_facts(document, run);
        return;
    }
    conclude(document, run);
    identity_facts(document, run);
    if (run->extent.end > run->extent.start)
        document_fact(document, "Records", "from %.6f s to %.6f s", (double)run->extent.start / SECOND,
                      (double)run->extent.end / SECOND);
    describe_ranking(document, run, &KERNELS, top);
    if (run_shows(run, KINDS_COPY | KINDS_MIGRATION | KIND(EVENT_MEMSET))) {
        document_add(document, BLOCK_SUBHEADING, "Transfers");
        struct table *transfers = transfer_table(run);
        table_hide_empty_columns(transfers, true);
        document_table(document, transfers);
    }
    if (!holds_only_api_calls(run))
        describe_faults(document, run);
    if (run->device_count > 1) {
        document_add(document, BLOCK_SUBHEADING, "By GPU");
        document_table(document, device_table(run));
    }
    describe_ranking(document, run, &API_CALLS, top);
    describe_ranking(document, run, &RANGES, top);
}

json_t *summary_json(const struct run *run, size_t top)
{
    json_t *object = identity_json(run);
    json_t *totals = json_set_object(object, "totals");
    for (size_t i = 0; i < MEASURES_IN_TOTALS; i++)
        json_set_integer(totals, MEASURES[i].key, measure_of_run(run, i));
    json_t *provenance = json_set_object(object, "provenance");
    for (size_t i = 0; i < run->fact_count; i++)
        json_set_text(provenance, shorten(run->facts[i].key).text, run->facts[i].value);
    json_object_set_new(object, "transfers", json_of_table(transfer_table(run)));
    json_object_set_new(object, "by_device", json_of_table(device_table(run)));
    json_object_set_new(object, "counters", counters_json(run));
    const struct listed_kind *lists[] = {&KERNELS, &API_CALLS, &RANGES};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        size_t distinct;
        json_t *list = json_set_object(object, lists[i]->key);
        json_t *rows = json_of_table(ranking_table(run, lists[i], top, &distinct));
        json_set_integer(list, "distinct",
                         run->recorded & KIND(lists[i]->kind) ? (int64_t)distinct : UNKNOWN);
        json_object_set_new(list, "top", rows);
    }
    return object;
}

struct table *summary_table(struct run *const *runs, size_t count)
{
    static const struct column COLUMNS[] = {
        {"format", NULL, COLUMN_TEXT}, {"pid", NULL, COLUMN_COUNT}, {"command", NULL, COLUMN_TEXT}};
    struct table *table = identity_table(COLUMNS, COUNT_OF(COLUMNS));
    for (size_t i = 0; i < MEASURES_IN_TOTALS; i++)
        table_add_column(table, (struct column){MEASURES[i].key, NULL, COLUMN_COUNT});
    for (size_t i = 0; i < count; i++) {
        identity_cells(table, runs[i]);
        table_text(table, runs[i]->format);
        table_integer(table, runs[i]->pid);
        table_text(table, runs[i]->command);
        for (size_t j = 0; j < MEASURES_IN_TOTALS; j++)
            table_integer(table, measure_of_run(runs[i], j));
    }
    return table;
}
