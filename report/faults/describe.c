#include "report/faults.h"
#include "report/platform.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* "128 MiB = 2 × 64 MiB array", or only the size if no array was given. Free it. */
static char *bytes_and_arrays(int64_t bytes, int64_t array_size)
{
    if (!known(array_size) || !known(bytes))
        return string_copy(format_bytes(bytes).text);
    if (bytes % array_size == 0)
        return string_format("%s = %" PRId64 " × %s array", format_bytes(bytes).text, bytes / array_size,
                             format_bytes(array_size).text);
    return string_format("%s ≈ %s × %s array", format_bytes(bytes).text,
                         format_real(known_ratio(bytes, array_size)).text, format_bytes(array_size).text);
}

static void describe_product(struct document *document, const struct ledger *ledger)
{
    char *product = bytes_and_arrays(ledger->product_bytes, ledger->array_size);
    document_fact(document, "Faults × page size", "%" PRId64 " × %s = %s", ledger->cpu_faults,
                  format_bytes(ledger->page.bytes).text, product);
    free(product);
    document_fact(document, "Page size", "%s (%s)", format_bytes(ledger->page.bytes).text,
                  ledger->page.source == PAGE_ASSUMED ? "assumed; --page-size sets it"
                                                      : page_source_id(ledger->page.source));
}

/* Why totals, or a platform with no GPU faults, leave the bytes to the GPU without entries. */
static const char *remark_on_uploads(const struct analysis *analysis)
{
    const struct ledger *ledger = analysis->ledger;
    if (ledger->to_gpu.bytes <= 0 || ledger->to_gpu.by_cause[CAUSE_UNKNOWN] != ledger->to_gpu.bytes)
        return "";
    if (analysis->platform->demand_paging == ABILITY_NO)
        return ", in bulk at kernel launches";
    if (ledger->basis == BASIS_TOTALS && ledger->gpu.groups > 0 &&
        analysis->platform->prefetches == ABILITY_NO && !analysis->platform->access_counters)
        return ", for faults and the driver's prefetch";
    return ledger->basis == BASIS_TOTALS ? "; only a trace with addresses shows why" : "";
}

static void describe_side(struct document *document, const char *label, const struct ledger *ledger,
                          int64_t bytes, const char *remark)
{
    char *size = bytes_and_arrays(bytes, ledger->array_size);
    document_fact(document, label, "%s%s", size, remark);
    free(size);
}

static void describe_gpu_faults(struct document *document, const struct ledger *ledger)
{
    const struct gpu_faults *gpu = &ledger->gpu;
    struct text text = {0};
    if (gpu->faults > 0)
        text_add(&text, format_count(gpu->faults).text);
    if (gpu->groups > 0)
        text_addf(&text, "%s%s", text.length ? " in " : "", format_counted(gpu->groups, "group").text);
    if (text.length && known(gpu->ns))
        text_addf(&text, ", taking %s", format_time(gpu->ns).text);
    if (text.length && known(gpu->copying_ns))
        text_addf(&text, " (%s%s of it copying)", gpu->inferred ? "about " : "",
                  format_time(gpu->copying_ns).text);
    if (text.length)
        document_fact(document, "GPU faults", "%s", text.data);
    text_free(&text);
    if (ledger->batches > 0)
        document_fact(document, "Batches to the GPU", "%s of %s as the tree rule predicts",
                      format_count(ledger->batches_as_predicted).text, format_count(ledger->batches).text);
}

static bool has_entries(const struct ledger_side *side)
{
    return side->bytes > 0 && side->by_cause[CAUSE_UNKNOWN] < side->bytes;
}

/* A column for each side that has entries, and a row for each cause that moved anything. */
static void describe_causes(struct document *document, const struct ledger *ledger)
{
    static const struct {
        enum cause cause;
        const char *title;
    } ROWS[] = {{CAUSE_FAULT, "Faulting pages"},
                {CAUSE_PREFETCH, "The driver's prefetch"},
                {CAUSE_USER, "The program's prefetch"},
                {CAUSE_EVICTION, "Eviction"},
                {CAUSE_ACCESS_COUNTERS, "Access counters"},
                {CAUSE_UNKNOWN, "Unexplained"}};
    const struct ledger_side *sides[] = {&ledger->to_cpu, &ledger->to_gpu};
    bool shown[] = {has_entries(sides[0]) && ledger->verdict != VERDICT_EXACT, has_entries(sides[1])};
    const struct column columns[] = {
        {NULL, "Why it moved", COLUMN_TEXT},
        {NULL, sides[0]->inferred ? "To the CPU (inferred)" : "To the CPU", COLUMN_BYTES},
        {NULL, sides[1]->inferred ? "To the GPU (inferred)" : "To the GPU", COLUMN_BYTES},
    };
    struct table *table = table_new(columns, COUNT_OF(columns));
    for (size_t row = 0; row < COUNT_OF(ROWS); row++) {
        enum cause cause = ROWS[row].cause;
        if (!(shown[0] && sides[0]->by_cause[cause] > 0) && !(shown[1] && sides[1]->by_cause[cause] > 0))
            continue;
        table_text(table, ROWS[row].title);
        for (size_t side = 0; side < 2; side++) {
            if (shown[side] && !(side && cause == CAUSE_EVICTION))
                table_integer(table, sides[side]->by_cause[cause]);
            else
                table_blank(table);
        }
    }
    document_table(document, table);
}

void faults_describe(struct document *document, const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    const struct ledger *ledger = analysis->ledger;
    char *conclusion = ledger_conclusion(analysis);
    document_add(document, BLOCK_CONCLUSION, "%s", conclusion);
    free(conclusion);
    if (known(ledger->product_bytes))
        describe_product(document, ledger);
    if (known(ledger->to_cpu.bytes)) {
        char remark[80] = "";
        if (ledger->verdict > VERDICT_EXPLAINED && ledger->cpu_faults > 0 && ledger->to_cpu.bytes > 0 &&
            !run_evicted(&analysis->eviction))
            snprintf(remark, sizeof remark, ", or %s a fault",
                     format_bytes(ledger->to_cpu.bytes / ledger->cpu_faults).text);
        describe_side(document, "Moved to the CPU", ledger, ledger->to_cpu.bytes, remark);
    }
    if (known(ledger->to_gpu.bytes))
        describe_side(document, "Moved to the GPU", ledger, ledger->to_gpu.bytes,
                      remark_on_uploads(analysis));
    if (known(analysis->eviction.working_set_bytes) && run_evicted(&analysis->eviction))
        document_fact(document, "Working set", "at least %s, of which the GPU held %s at most",
                      format_bytes(analysis->eviction.working_set_bytes).text,
                      format_bytes(analysis->eviction.gpu_room_bytes).text);
    describe_gpu_faults(document, ledger);
    describe_causes(document, ledger);
    if (run && run_is_part(run) && ledger->faults_moving_nothing > 0)
        document_add(document, BLOCK_WARNING,
                     "A fault near an edge of the time window counts as moving nothing if its migration lies "
                     "outside.");
    const char *advice = ledger_advice(analysis);
    if (advice)
        document_add(document, BLOCK_PARAGRAPH, "%s", advice);
    const char *blind_spot = run ? platform_blind_spot(run, analysis->platform) : NULL;
    if (blind_spot && blind_spot != advice)
        document_add(document, BLOCK_PARAGRAPH, "%s", blind_spot);
}

/* For a row of the overview. */
static const char *reading_of(const struct analysis *analysis)
{
    const struct ledger *ledger = analysis->ledger;
    if (ledger->verdict == VERDICT_MISMATCH)
        return ledger->reason == REASON_FAULTS_MISSING ? "faults are missing" : "against the rule";
    if (run_evicted(&analysis->eviction))
        return "eviction";
    if (ledger->to_cpu.by_cause[CAUSE_USER] > 0)
        return "program's prefetch";
    if (ledger->to_cpu.bytes == 0)
        return ledger->to_gpu.bytes ? "nothing came back" : "nothing migrated";
    switch (ledger->reason) {
    case REASON_EXACT:
        return "a page a fault";
    case REASON_FAULTS_NOT_RECORDED:
    case REASON_BYTES_NOT_RECORDED:
        return analysis->platform->unseen ? "cannot be seen here" : "nothing to check";
    case REASON_WITHIN_BOUNDS:
    case REASON_ROUNDED:
        return "may be CPU faults";
    case REASON_RECORDS_LOST:
    case REASON_WINDOW:
        return "records are missing";
    default:
        return ledger->verdict == VERDICT_EXPLAINED ? "CPU faults" : "cause unknown";
    }
}

static void add_overview_row(struct table *table, const struct analysis *analysis)
{
    const struct ledger *ledger = analysis->ledger;
    table_textf(table, "%s%s", run_title(analysis->run), analysis->run->synthetic ? " (synthetic)" : "");
    table_text(table, verdict_id(ledger->verdict));
    table_text(table, reading_of(analysis));
    table_integer(table, ledger->cpu_faults);
    table_integer(table, ledger->to_cpu.bytes);
    table_integer(table, ledger->to_gpu.bytes);
}

void faults_overview(struct document *document, const struct analysis *const *analyses, size_t count,
                     size_t most)
{
    static const struct column COLUMNS[] = {
        {NULL, "Run", COLUMN_TEXT},         {NULL, "Verdict", COLUMN_TEXT},
        {NULL, "Reading", COLUMN_TEXT},     {NULL, "CPU faults", COLUMN_COUNT},
        {NULL, "To the CPU", COLUMN_BYTES}, {NULL, "To the GPU", COLUMN_BYTES},
    };
    static const enum verdict GRAVEST_FIRST[] = {VERDICT_MISMATCH, VERDICT_NOT_CHECKABLE, VERDICT_EXPLAINED,
                                                 VERDICT_EXACT};
    struct table *table = table_new(COLUMNS, COUNT_OF(COLUMNS));
    struct text verdicts = {0};
    int64_t evicting = 0;
    bool windowed = false;
    const char *advice = NULL;
    for (size_t rank = 0; rank < COUNT_OF(GRAVEST_FIRST); rank++) {
        int64_t alike = 0;
        for (size_t i = 0; i < count; i++) {
            if (analyses[i]->ledger->verdict != GRAVEST_FIRST[rank])
                continue;
            alike++;
            evicting += run_evicted(&analyses[i]->eviction);
            windowed |= run_is_part(analyses[i]->run);
            document->synthetic |= analyses[i]->run->synthetic != NULL;
            if (!advice && analyses[i]->ledger->to_cpu.bytes)
                advice = ledger_advice(analyses[i]);
            if (table_rows(table) < most)
                add_overview_row(table, analyses[i]);
        }
        if (alike)
            text_addf(&verdicts, "%s%s %s", verdicts.length ? ", " : "", format_count(alike).text,
                      verdict_id(GRAVEST_FIRST[rank]));
    }
    if (evicting)
        text_addf(&verdicts, ". %s ran out of room on the GPU and evicted pages",
                  format_count(evicting).text);
    document_add(document, BLOCK_CONCLUSION, "%s runs%s: %s.", format_count((int64_t)count).text,
                 windowed ? ", each within its time window" : "", verdicts.data);
    text_free(&verdicts);
    document_table(document, table);
    if (advice)
        document_add(document, BLOCK_PARAGRAPH, "%s", advice);
    if (count > most)
        document_add(document, BLOCK_PARAGRAPH,
                     "%s more runs are not shown: --csv lists all, and --details explains each.",
                     format_count((int64_t)(count - most)).text);
    else
        document_add(document, BLOCK_PARAGRAPH, "--details explains each run.");
}
