#include "report/faults.h"
#include "report/faults/verdict.h"

#include <stdlib.h>

static const char *page_origin(const struct page_size *page)
{
    switch (page->source) {
    case PAGE_GIVEN:
        return "given";
    case PAGE_RECORDED:
        return "recorded in the profile";
    case PAGE_INFERRED:
        return "inferred from the sizes of the migrations";
    default:
        return "assumed; --page-size sets it";
    }
}

static void describe_direction(struct document *document, const char *label, int64_t bytes,
                               int64_t array_size)
{
    char *arrays = known(bytes) && known(array_size) ? bytes_in_arrays(bytes, array_size) : NULL;
    document_fact(document, label, "%s%s%s", format_bytes(bytes).text, arrays ? " " : "",
                  arrays ? arrays : "");
    free(arrays);
}

static void describe_facts(struct document *document, const struct run *run, const struct ledger *ledger)
{
    if (known(ledger->product_bytes)) {
        char *equation = ledger_equation(ledger);
        document_fact(document, "Faults × page size", "%s", equation);
        free(equation);
    }
    if (run || known(ledger->dtoh_bytes))
        describe_direction(document, "Moved to the CPU", ledger->dtoh_bytes, ledger->array_size);
    if (run)
        describe_direction(document, "Moved to the GPU", ledger->htod_bytes, ledger->array_size);
    document_fact(document, "Page size", "%s (%s)", format_bytes(ledger->page.bytes).text,
                  page_origin(&ledger->page));
    if (ledger->verdict != VERDICT_EXACT && ledger->cpu_faults > 0 && ledger->dtoh_bytes > 0)
        document_fact(document, "Bytes per fault", "%s",
                      format_bytes(ledger->dtoh_bytes / ledger->cpu_faults).text);
    if (known(ledger->clock_offset) && llabs(ledger->clock_offset) >= 100 * MICROSECOND)
        document_fact(document, "Clock offset", "faults are stamped about %s %s their migrations",
                      format_time(llabs(ledger->clock_offset)).text,
                      ledger->clock_offset > 0 ? "before" : "after");
    document_fact(document, "Verdict", "%s", verdict_id(ledger->verdict));
}

static void add_fault_row(struct table *table, const char *title, int64_t count, const char *remark)
{
    table_text(table, title);
    table_integer(table, count);
    table_text(table, remark);
}

static char *prediction_remark(const struct ledger *ledger)
{
    struct text remark = {0};
    if (ledger->faults_moving_data > 0 && known(ledger->faults_as_predicted))
        text_addf(&remark, "%s as the %s rule predicts", format_count(ledger->faults_as_predicted).text,
                  fault_rule_id(ledger->rule));
    if (ledger->faults_on_thrashing_pages > 0)
        text_addf(&remark, "; %s on thrashing pages", format_count(ledger->faults_on_thrashing_pages).text);
    return text_take(&remark);
}

static void describe_fault_sum(struct document *document, const struct ledger *ledger)
{
    const struct column columns[] = {
        {NULL, ledger->inferred ? "CPU faults (inferred)" : "CPU faults", COLUMN_TEXT},
        {NULL, "Count", COLUMN_COUNT},
        {NULL, "Remark", COLUMN_TEXT},
    };
    struct table *table = table_new(columns, COUNT_OF(columns));
    bool innocent = ledger->faults_moving_nothing > 0 && ledger->verdict == VERDICT_EXPLAINED;
    add_fault_row(table, "Moved nothing", ledger->faults_moving_nothing,
                  innocent ? "first touches, or the page was already there" : "");
    char *remark = prediction_remark(ledger);
    add_fault_row(table, "Moved data", ledger->faults_moving_data, remark);
    free(remark);
    if (ledger->faults_untimed > 0)
        add_fault_row(table, "Without a time", ledger->faults_untimed, "cannot be matched");
    add_fault_row(table, "Total", ledger->cpu_faults, "");
    table->ends_in_total = true;
    document_table(document, table);
}

static void add_byte_row(struct table *table, const char *title, int64_t bytes, const char *evidence)
{
    table_text(table, title);
    table_integer(table, bytes);
    if (known(bytes))
        table_integer(table, bytes);
    else
        table_blank(table);
    table_text(table, bytes > 0 ? evidence : "");
}

static void describe_byte_sum(struct document *document, const struct ledger *ledger)
{
    static const struct column COLUMNS[] = {
        {NULL, "Moved to the CPU", COLUMN_TEXT},
        {NULL, "Size", COLUMN_BYTES},
        {NULL, "Bytes", COLUMN_COUNT},
        {NULL, "Evidence", COLUMN_TEXT},
    };
    const char *recorded = "recorded cause";
    const char *for_pages = known(ledger->faults_moving_data) ? "matched to faults by address" : recorded;
    const char *for_prefetch = ledger->causes_recorded ? recorded : "inferred: beside a matched fault";
    if (ledger->inferred)
        for_pages = for_prefetch = "inferred from totals";

    struct table *table = table_new(COLUMNS, COUNT_OF(COLUMNS));
    add_byte_row(table, "Faulting pages", ledger->page_bytes, for_pages);
    if (ledger->rule != RULE_PAGE)
        add_byte_row(table, "Driver prefetch", ledger->driver_prefetch_bytes, for_prefetch);
    if (ledger->causes_recorded || ledger->rule != RULE_PAGE) {
        add_byte_row(table, "User prefetch", ledger->user_prefetch_bytes, recorded);
        add_byte_row(table, "Eviction", ledger->eviction_bytes, recorded);
    }
    if (ledger->access_counter_bytes > 0)
        add_byte_row(table, "Access counters", ledger->access_counter_bytes, recorded);
    add_byte_row(table, "Unexplained", ledger->unexplained_bytes, "");
    add_byte_row(table, "Total", ledger->dtoh_bytes, "");
    table->ends_in_total = true;
    document_table(document, table);
}

static void describe_gpu_faults(struct document *document, const struct gpu_faults *gpu)
{
    if (gpu->groups <= 0 && gpu->faults <= 0)
        return;
    document_add(document, BLOCK_SUBHEADING, "GPU faults");
    document_fact(document, "Groups", "%s", format_count(gpu->groups).text);
    document_fact(document, "Faults", "%s", format_count(gpu->faults).text);
    bool more_pages = known(gpu->pages) && gpu->faults != gpu->groups;
    document_fact(document, "Distinct pages", "%s%s", format_count(gpu->pages).text,
                  more_pages ? " or more (a group names one address)" : "");
    if (!known(gpu->copying_ns)) {
        document_fact(document, "Time", "%s", format_time(gpu->ns).text);
        return;
    }
    document_fact(document, "Time", "%s = %s copying + %s for the rest%s", format_time(gpu->ns).text,
                  format_time(gpu->copying_ns).text, format_time(gpu->ns - gpu->copying_ns).text,
                  gpu->inferred ? " (inferred from totals)" : "");
}

void faults_describe(struct document *document, const struct run *run, const struct ledger *ledger)
{
    char *conclusion = ledger_conclusion(run, ledger);
    document_add(document, BLOCK_CONCLUSION, "%s", conclusion);
    free(conclusion);
    describe_facts(document, run, ledger);
    if (ledger->verdict != VERDICT_EXACT) {
        if (known(ledger->faults_moving_data) && ledger->cpu_faults > 0)
            describe_fault_sum(document, ledger);
        /* With nothing accounted for, the table would be rows of "not recorded" and the total twice. */
        bool accounted = known(ledger->page_bytes) || ledger->unexplained_bytes != ledger->dtoh_bytes;
        if (ledger->dtoh_bytes > 0 && accounted)
            describe_byte_sum(document, ledger);
    }
    if (run && run_is_part(run) && ledger->faults_moving_nothing > 0)
        document_add(document, BLOCK_WARNING,
                     "A fault near an edge of the time window counts as moving nothing if its migration lies "
                     "outside.");
    const char *advice = ledger_advice(run, ledger);
    if (advice)
        document_add(document, BLOCK_PARAGRAPH, "%s", advice);
    describe_gpu_faults(document, &ledger->gpu);
}
