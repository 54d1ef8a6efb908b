#include "tests/fuzz/views.h"

#include "analyze/analysis.h"
#include "analyze/faults/match.h"
#include "parse/read.h"
#include "report/baseline.h"
#include "report/counters.h"
#include "report/explain.h"
#include "report/export/export.h"
#include "report/faults.h"
#include "report/gate.h"
#include "report/html/chapter.h"
#include "report/html/overview.h"
#include "report/render/csv.h"
#include "report/render/document.h"
#include "report/study.h"
#include "report/summary.h"

#include <stdio.h>
#include <stdlib.h>

void render_document(struct document *document)
{
    struct text out = {0};
    terminal_render(&out, document, (struct terminal){.width = 80});
    markdown_render(&out, document);
    latex_render(&out, document);
    text_free(&out);
    document_free(document);
}

void render_json(json_t *json)
{
    struct text out = {0};
    json_render(&out, json);
    text_free(&out);
    json_decref(json);
}

void render_table(struct table *table)
{
    struct text out = {0};
    csv_render(&out, table);
    text_free(&out);
    table_free(table);
}

static const struct analysis *lend(void *context, const struct analysis *run, size_t held,
                                   struct error *error)
{
    (void)context, (void)held, (void)error;
    return run;
}

static void take_back(const struct analysis *whole, const struct analysis *reduced)
{
    (void)whole, (void)reduced;
}

/* A chapter builds the figures, and calls the text views of summary, compare, explain and faults. */
static void write_report(const struct study *study)
{
    struct report report = {study, {lend, take_back, NULL}, .threads = 1, .contents = contents_table()};
    outline_make(&report.outline, study);
    struct document conclusion = {0};
    struct draft body = {0};
    for (size_t i = 0; i < report.outline.chapter_count; i++)
        chapter_write(&report, i, &conclusion, &body);
    overview_describe(&conclusion, &report);
    overview_add_lead_figure(&body, &report);
    overview_add_figures(&body, &report);
    render_document(&conclusion);
    render_table(report.contents);
    draft_free(&body);
    outline_free(&report.outline);
}

static void write_data(const struct study *study, struct run *const *runs,
                       const struct analysis *const *analyses, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        render_json(summary_json(runs[i], SUMMARY_TOP));
        render_json(faults_json(analyses[i]));
        render_json(explain_json(analyses[i]->explanation, EXPLAIN_TOP_ROWS));
    }
    render_table(summary_table(runs, count));
    render_table(counters_table(runs, count));
    render_json(study_json(study));
    render_table(study_table(study));
}

static void export_events(const struct analysis *const *runs, size_t count)
{
    FILE *nowhere = fopen("/dev/null", "w");
    for (size_t i = 0; i < count; i++)
        if (run_has(runs[i]->run, DETAIL_TIMELINE) && runs[i]->run->events) {
            export_nvprof_csv(nowhere, runs + i, 1);
            export_perfetto(nowhere, runs + i, 1);
            export_csv(nowhere, runs + i, 1);
        }
    fclose(nowhere);
}

static void check(const struct study *study)
{
    struct budgets budgets = budgets_default();
    struct check checked = check_study(study, &budgets);
    struct document document = {0};
    check_describe(&document, &checked, false);
    render_document(&document);
    render_json(check_json(&checked));
    check_free(&checked);
}

static void save_and_read_back(const struct analysis *const *runs, size_t count)
{
    struct text saved = {0};
    struct sink sink = {0};
    struct error error = {0};
    baseline_render(&saved, runs, NULL, count);
    if (!read_profile_memory(saved.data, saved.length, &(struct read_options){0}, &sink, &error)) {
        fprintf(stderr, "A saved baseline cannot be read back: %s\n", error.message);
        abort();
    }
    sink_free(&sink);
    text_free(&saved);
}

void view_runs(struct run *const *runs, size_t count)
{
    count = count < 2 ? count : 2;
    const struct analysis *analyses[2] = {0};
    for (size_t i = 0; i < count; i++) {
        free(runs[i]->source);
        runs[i]->source = string_format("input#%zu", i + 1);
        analyses[i] = analysis_make(runs[i], ANALYSIS_ALL, &ANALYSIS_DEFAULTS);
    }
    /* A lone run is compared with itself. */
    const struct analysis *sides[] = {analyses[0], analyses[count - 1]};
    struct run_table table;
    run_table_of(&table, sides, (const struct origin[]){{0}, {.operand = 1, .file = 1}}, COUNT_OF(sides));
    struct study study = {0};
    study_build(&study, &table, &(struct study_options){.gap_cap = DEFAULT_GAP_CAP});
    write_report(&study);
    write_data(&study, runs, analyses, count);
    export_events(analyses, count);
    check(&study);
    save_and_read_back(analyses, count);
    study_free(&study);
    run_table_free(&table);
    for (size_t i = 0; i < count; i++)
        analysis_free(analyses[i]);
}
