#include "report/explain/parts.h"
#include "report/platform.h"

#include <stdlib.h>
#include <string.h>

int64_t bytes_moved(const struct traffic *traffic)
{
    return known_sum(known_sum(traffic->moved[TO_GPU], traffic->moved[TO_CPU]),
                     max64(traffic->moved[BETWEEN_GPUS], 0));
}

bool active_time_is_whole(const struct attribution *attribution)
{
    return attribution->active_ns > 0 && attribution->tallies[EVENT_KERNEL].ns > 0 &&
           (attribution->from_totals || attribution->kernels.first.count);
}

static void conclude(struct document *document, const struct attribution *attribution)
{
    const struct traffic *traffic = &attribution->traffic;
    int64_t moved = bytes_moved(traffic);
    int64_t beyond = known_difference(moved, traffic_class_bytes(traffic, TRAFFIC_FIRST));
    if (!known(traffic->moved[TO_GPU]) && !known(traffic->moved[TO_CPU]))
        document_add(document, BLOCK_CONCLUSION, "The bytes that migrated are not recorded.");
    else if (!known(moved))
        document_add(document, BLOCK_CONCLUSION, "Bytes to the GPU: %s. Bytes to the CPU: %s.",
                     format_bytes(traffic->moved[TO_GPU]).text, format_bytes(traffic->moved[TO_CPU]).text);
    else if (!moved)
        document_add(document, BLOCK_CONCLUSION, "Nothing migrated.");
    else if (!known(beyond))
        document_add(
            document, BLOCK_CONCLUSION,
            "%s migrated: %s to the GPU and %s to the CPU. Without addresses, first crossings cannot be told "
            "from repeats.",
            format_bytes(moved).text, format_bytes(traffic->moved[TO_GPU]).text,
            format_bytes(traffic->moved[TO_CPU]).text);
    else if (!beyond)
        document_add(
            document, BLOCK_CONCLUSION,
            "%s migrated: %s to the GPU and %s to the CPU. No page crossed twice in the same direction.",
            format_bytes(moved).text, format_bytes(traffic->moved[TO_GPU]).text,
            format_bytes(traffic->moved[TO_CPU]).text);
    else
        document_add(document, BLOCK_CONCLUSION, "%s migrated, of which %s (%s) may be avoidable.",
                     format_bytes(moved).text, format_bytes(beyond).text,
                     format_percent(known_ratio(beyond, moved)).text);
}

/* People are spared a column that is blank or unrecorded throughout, or holds no traffic between GPUs. */
static void hide_empty_columns(struct table *table)
{
    table_hide_empty_columns(table, true);
    for (size_t column = 0; column < table->column_count; column++) {
        const char *key = table->columns[column].key;
        bool idle = key && strcmp(key, "dtod_bytes") == 0;
        for (size_t row = 0; idle && row < table_rows(table); row++)
            idle = table_cell(table, row, column)->integer <= 0;
        if (idle)
            table_hide_column(table, column);
    }
}

static void show_rows(struct document *document, const struct explanation *explanation,
                      enum explain_table which, size_t limit)
{
    struct table *table = explain_rows(explanation, which, limit);
    hide_empty_columns(table);
    size_t left_out = explain_row_count(explanation, which) - table_rows(table);
    document_table(document, table);
    if (left_out)
        document_add(document, BLOCK_PARAGRAPH, "%s more not shown.", format_count((int64_t)left_out).text);
}

static void describe_totals(struct document *document, const struct attribution *attribution)
{
    const struct traffic *traffic = &attribution->traffic;
    if (traffic->round_trip_bytes > 0)
        document_fact(document, "Round trips", "%s", format_bytes(traffic->round_trip_bytes).text);
    if (traffic->most_crossings > 2)
        document_fact(document, "Busiest page", "%s crossings, at %s",
                      format_count(traffic->most_crossings).text, format_address(traffic->most_crossed).text);
    const char *about = attribution->from_totals ? "about " : "";
    if (attribution->paging_ns > 0 && active_time_is_whole(attribution))
        document_fact(document, "Paging time", "%s%s of %s active", about,
                      format_time(attribution->paging_ns).text, format_time(attribution->active_ns).text);
    else if (attribution->paging_ns > 0)
        document_fact(document, "Paging time", "%s%s", about, format_time(attribution->paging_ns).text);
}

static void describe_arrays(struct document *document, const struct explanation *explanation, size_t limit)
{
    const struct arrays *arrays = explanation->attribution.arrays;
    size_t inferred = 0;
    for (size_t i = 0; i < arrays->count; i++)
        inferred += arrays->items[i].origin == ARRAY_INFERRED;
    document_add(document, BLOCK_SUBHEADING, "By array");
    show_rows(document, explanation, EXPLAIN_RANGES, limit);
    if (inferred)
        document_add(document, BLOCK_PARAGRAPH,
                     "%s inferred from the addresses touched; --name 0xADDRESS+SIZE=label names one.",
                     inferred < arrays->count ? "Some arrays are" : "Arrays are");
}

static void mean_cells(struct table *table, const struct launches *launches)
{
    if (!launches->count) {
        table_blank(table);
        table_blank(table);
        return;
    }
    table_integer(table, launches->kernel_ns / launches->count);
    table_integer(table, launches->inbound_bytes / launches->count);
}

static struct table *warm_up_table(const struct attribution *attribution, size_t limit)
{
    static const char *const PATTERNS[] = {"never", "its only launch", "warm-up", "some launches",
                                           "every step"};
    static const struct column COLUMNS[] = {
        {NULL, "Kernel", COLUMN_TEXT},      {NULL, "First launch", COLUMN_TIME},
        {NULL, "Brought in", COLUMN_BYTES}, {NULL, "Later, mean", COLUMN_TIME},
        {NULL, "Brought in", COLUMN_BYTES}, {NULL, "Later paging", COLUMN_TEXT},
        {NULL, "Pattern", COLUMN_TEXT},
    };
    struct table *table = table_new(COLUMNS, COUNT_OF(COLUMNS));
    for (size_t i = 0; i < attribution->kernels.count && table_rows(table) < limit; i++) {
        const struct kernel_traffic *row = &attribution->kernels.rows[i];
        enum paging_pattern pattern = paging_pattern_of(&row->first, &row->later);
        if (pattern == PAGING_NONE || pattern == PAGING_ONE_LAUNCH)
            continue;
        table_text(table, kernel_row_name(attribution->run, row));
        mean_cells(table, &row->first);
        mean_cells(table, &row->later);
        table_textf(table, "%s of %s", format_count(row->later.paging_count).text,
                    format_count(row->later.count).text);
        table_text(table, PATTERNS[pattern]);
    }
    return table;
}

static void describe_warm_up(struct document *document, const struct attribution *attribution, size_t limit)
{
    const struct launches *first = &attribution->kernels.first;
    const struct launches *later = &attribution->kernels.later;
    enum paging_pattern pattern = paging_pattern_of(first, later);
    if (pattern == PAGING_NONE || pattern == PAGING_ONE_LAUNCH)
        return;
    document_add(document, BLOCK_PARAGRAPH, "Paging to the GPU %s: %s of %s later launches paged.",
                 pattern == PAGING_WARM_UP      ? "is a warm-up cost"
                 : pattern == PAGING_EVERY_STEP ? "is paid on most steps"
                                                : "goes on after warm-up",
                 later->paging_count ? format_count(later->paging_count).text : "none",
                 format_count(later->count).text);
    document_table(document, warm_up_table(attribution, limit));
}

/* What to collect, by profiler: unknown, nvprof, nsys, umscope. */
static void suggest(struct document *document, const struct run *run, const char *what, const char *nvprof,
                    const char *nsys)
{
    const char *how = run->profiler == PROFILER_NVPROF ? nvprof
                      : run->profiler == PROFILER_NSYS ? nsys
                                                       : NULL;
    document_add(document, BLOCK_ITEM, "%s: %s.", what, how ? how : "profile with umscope record");
}

static void describe_missing(struct document *document, const struct attribution *attribution)
{
    const struct run *run = attribution->run;
    bool classified = attribution->traffic.classified;
    if (platform_blind_spot(run, attribution->platform) && (attribution->platform->unseen & KINDS_MIGRATION))
        return;
    bool causes = !classified || known(traffic_class_bytes(&attribution->traffic, TRAFFIC_EVICTION));
    bool faults = (attribution->platform->unseen & KINDS_FAULT) ||
                  attribution_knows(attribution, EVENT_CPU_FAULT) || !bytes_moved(&attribution->traffic);
    if (classified && causes && faults)
        return;
    document_add(document, BLOCK_SUBHEADING, "To learn more");
    if (!attribution_knows(attribution, EVENT_UM_HTOD) && run_has(run, DETAIL_TIMELINE) &&
        run->profiler != PROFILER_NVPROF) {
        suggest(document, run, "Migrations were not traced", NULL,
                "profile with --trace=cuda, on native Linux");
        return;
    }
    if (!(run->recorded & KINDS_UM) && run->profiler == PROFILER_NVPROF) {
        document_add(document, BLOCK_ITEM,
                     "Migrations and faults need a GPU trace with Unified Memory profiling on: use "
                     "`nvprof -o FILE.nvvp` or `umscope record`.");
        return;
    }
    if (!classified)
        suggest(document, run, "Arrays and repeats need each migration's address",
                "use nvprof -o FILE.nvvp, or --print-gpu-trace",
                "give umscope the .nsys-rep or its SQLite export (nsys 2021.5 or later)");
    if (!causes)
        suggest(document, run, "Telling evictions and prefetches from faults needs each migration's cause",
                "use nvprof -o FILE.nvvp", "give umscope the .nsys-rep or its SQLite export");
    if (!faults)
        suggest(document, run, "Fault counts and instructions need fault records",
                "leave nvprof's --unified-memory-profiling on, on Linux",
                "add --cuda-um-cpu-page-faults=true --cuda-um-gpu-page-faults=true to nsys profile");
}

void traffic_describe(struct document *document, const struct explanation *explanation, size_t limit)
{
    const struct attribution *attribution = &explanation->attribution;
    conclude(document, attribution);
    if (attribution->traffic.classified &&
        !window_contains(&attribution->run->window, attribution->run->extent.start))
        document_add(document, BLOCK_WARNING,
                     "Crossings outside the window are not seen, so some first crossings may be repeats.");
    const struct traffic *traffic = &attribution->traffic;
    if (traffic->classified && (traffic->moved[BETWEEN_GPUS] > 0 ||
                                bytes_moved(traffic) > traffic_class_bytes(traffic, TRAFFIC_FIRST))) {
        struct table *classes = explain_classes_seen(explanation);
        hide_empty_columns(classes);
        document_table(document, classes);
    }
    describe_totals(document, attribution);
    if (attribution->arrays->count)
        describe_arrays(document, explanation, limit);
    if (attribution->kernels.count && attribution->kernels.first.count) {
        document_add(document, BLOCK_SUBHEADING, "By kernel");
        show_rows(document, explanation, EXPLAIN_KERNELS, limit);
        describe_warm_up(document, attribution, limit);
    }
    if (explanation->sites.count) {
        document_add(document, BLOCK_SUBHEADING, "By faulting CPU instruction");
        show_rows(document, explanation, EXPLAIN_SITES, limit);
    }
    describe_missing(document, attribution);
}
