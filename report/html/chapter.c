#include "report/html/chapter.h"

#include "analyze/timeline/roster.h"
#include "report/comparison.h"
#include "report/counters.h"
#include "report/explain.h"
#include "report/faults.h"
#include "report/html/explorer.h"
#include "report/html/markup.h"
#include "report/summary.h"

#include <stdlib.h>

enum {
    EXPLORER_BYTES = 3 << 20, /* over all chapters: with the figures, a pair's page stays under 5 MB */
};

/* What is said of one run; empty documents are left out. */
struct run_pages {
    char *finding_stem;
    struct document findings, ledger, traffic, summary;
    struct html_context context;
};

struct writing {
    struct text *out;
    const struct page_input *input;
    const struct chapter *chapter;
    size_t index;
    int level; /* of section headings */
    struct document comparisons[FIGURE_RUN_LIMIT];
    struct run_pages runs[FIGURE_RUN_LIMIT];
    size_t explained_count;
    const struct analysis *explorable[FIGURE_RUN_LIMIT];
    size_t explorable_count;
};

struct table *verdict_table(void)
{
    static const struct column COLUMNS[] = {{NULL, "Run", COLUMN_TEXT},
                                            {NULL, "Faults", COLUMN_TEXT},
                                            {NULL, "Top finding", COLUMN_TEXT},
                                            {NULL, "Saves at most", COLUMN_TIME},
                                            {NULL, "Confidence", COLUMN_TEXT}};
    return table_new(COLUMNS, COUNT_OF(COLUMNS));
}

static void add_verdict(struct table *table, const struct run *run, const struct ledger *ledger,
                        const struct findings *findings)
{
    table_textf(table, "%s%s", run_title(run), run->synthetic ? " (synthetic)" : "");
    table_text(table, verdict_id(ledger->verdict));
    table_text(table, findings->count ? finding_title(findings->items[0].kind) : "none");
    if (findings->count) {
        table_integer(table, findings->items[0].at_most_ns);
        table_text(table, confidence_id(findings->items[0].confidence));
    } else {
        table_blank(table);
        table_blank(table);
    }
}

static const char *opening_of(const struct document *document)
{
    return document->count ? document->blocks[0].text : "";
}

static void add_top_finding(struct document *conclusion, const struct explanation *explanation,
                            const char *stem)
{
    const struct finding *finding = explanation->findings.items;
    char *bound = known(finding->at_most_ns)
                      ? string_format("saves at most %s; ", format_time(finding->at_most_ns).text)
                      : string_copy("");
    document_fact(conclusion, "Top finding", "%s (%s%s confidence)", finding_title(finding->kind), bound,
                  confidence_id(finding->confidence));
    document_link(conclusion, "#%s-1", stem);
    char *fix = finding_fix(&explanation->attribution, finding);
    document_fact(conclusion, "Try", "%s", fix);
    free(fix);
    free(bound);
}

static void explain(struct writing *writing, const struct analysis *analysis, struct run_pages *pages,
                    struct chapter_digest digest)
{
    const struct run *run = analysis->run;
    const struct explanation *explanation = analysis->explanation;
    const struct findings *findings = &explanation->findings;
    bool managed = run_shows(run, KINDS_UM);
    if (managed || findings->count) {
        writing->explained_count++;
        findings_describe(&pages->findings, explanation, findings->count);
    }
    if (managed) {
        traffic_describe(&pages->traffic, explanation, EXPLAIN_TOP_ROWS);
        faults_describe(&pages->ledger, run, analysis->ledger);
        add_verdict(digest.verdicts, run, analysis->ledger, findings);
        if (writing->chapter->pair_count > 1)
            document_add(digest.conclusion, BLOCK_SUBHEADING, "%s", run_title(run));
        document_fact(digest.conclusion, "Bytes", "%s", opening_of(&pages->traffic));
        document_fact(digest.conclusion, "Faults", "%s", opening_of(&pages->ledger));
    }
    /* In a pair, a side without managed memory has no part of the conclusion to itself. */
    if (findings->count && (managed || !writing->chapter->pair_count))
        add_top_finding(digest.conclusion, explanation, pages->finding_stem);
}

static void warn_of_shared_lanes(struct document *conclusion, const struct run *run)
{
    struct roster roster = roster_of(run);
    if (roster.too_many)
        document_add(conclusion, BLOCK_WARNING, "%s uses more than %d GPUs, so they share their lanes.",
                     run_title(run), ROSTER_LIMIT);
    else if (roster.by_context && run_shows(run, KINDS_UM))
        document_add(conclusion, BLOCK_WARNING,
                     "%s cuts its GPUs' names before their numbers. Kernels and copies get a lane for each "
                     "context, but the GPUs of migrations and faults cannot be told apart; `nvprof --csv` "
                     "keeps the numbers.",
                     run_title(run));
}

static void prepare(struct writing *writing, struct chapter_digest digest)
{
    const struct chapter *chapter = writing->chapter;
    for (size_t i = 0; i < chapter->pair_count; i++) {
        comparison_describe(&writing->comparisons[i], chapter->pairs[i], COMPARISON_TOP_KERNELS);
        counter_changes_describe(&writing->comparisons[i], chapter->pairs[i], COUNTERS_TOP);
        document_move_opening(digest.conclusion, &writing->comparisons[i]);
    }
    for (size_t i = 0; i < chapter->run_count; i++) {
        const struct run *run = chapter->runs[i]->run;
        struct run_pages *pages = &writing->runs[i];
        pages->context.level = writing->level + 1;
        pages->finding_stem = string_format("finding-%zu-%zu", writing->index + 1, i + 1);
        if (explorer_accepts(run)) {
            pages->context.explorer = writing->index + 1;
            pages->context.position = writing->explorable_count;
            writing->explorable[writing->explorable_count++] = chapter->runs[i];
        }
        summary_describe(&pages->summary, run, SUMMARY_TOP);
        counters_describe(&pages->summary, run, COUNTERS_TOP);
        if (!chapter->pair_count) {
            document_add(digest.conclusion, BLOCK_CONCLUSION, "%s", opening_of(&pages->summary));
            identity_caveats(digest.conclusion, run);
        }
        warn_of_shared_lanes(digest.conclusion, run);
        if (i || !chapter->pair_count || run_shows(run, KINDS_UM))
            explain(writing, chapter->runs[i], pages, digest);
    }
}

/* Only a report of one chapter links to its sections, so only there do they get ids. */
static void add_heading(const struct writing *writing, const char *id, const char *title)
{
    char *tag = outline_is_single(writing->input->outline)
                    ? string_format("h%d id=\"%s\"", writing->level, id)
                    : string_format("h%d", writing->level);
    html_element(writing->out, tag, "%s", title);
    free(tag);
}

static void add_opening(struct writing *writing, size_t index)
{
    struct run_pages *pages = &writing->runs[index];
    struct document *documents[] = {&pages->findings, &pages->ledger};
    static const char *const TITLES[] = {"What to change", "Do the faults add up?"};
    struct html_context context = pages->context;
    context.level = writing->level;
    text_add(writing->out, "<div class=\"columns\">\n");
    for (size_t i = 0; i < COUNT_OF(documents); i++) {
        if (!documents[i]->count)
            continue;
        text_addf(writing->out, "<section><h%d>%s", writing->level, TITLES[i]);
        if (writing->explained_count > 1)
            html_element(writing->out, "small", " %s", run_title(writing->chapter->runs[index]->run));
        text_addf(writing->out, "</h%d>\n", writing->level);
        context.finding_stem = documents[i] == &pages->findings ? pages->finding_stem : NULL;
        html_document(writing->out, documents[i], context);
        text_add(writing->out, "</section>\n");
    }
    text_add(writing->out, "</div>\n");
}

static void add_explorer(const struct writing *writing)
{
    if (!writing->explorable_count)
        return;
    text_add(writing->out, "<section class=\"needs-script\">\n");
    add_heading(writing, "explore", "Explore");
    explorer_add(writing->out, writing->index + 1, writing->explorable, writing->explorable_count,
                 EXPLORER_BYTES / writing->input->outline->chapter_count);
    text_add(writing->out, "</section>\n");
}

static void add_part(const struct writing *writing, struct document *document, struct html_context context,
                     const char *topic, const char *subject)
{
    if (!document->count)
        return;
    struct document heading = {0};
    document_add(&heading, BLOCK_HEADING, "%s %s", topic, subject);
    html_document(writing->out, &heading, context);
    html_document(writing->out, document, context);
}

static void add_tables(struct writing *writing)
{
    const struct chapter *chapter = writing->chapter;
    add_heading(writing, "tables", "Tables");
    for (size_t i = 0; i < chapter->pair_count; i++) {
        char *subject = string_format("%s with %s", chapter->pairs[i]->candidate.variant,
                                      chapter->pairs[i]->baseline.variant);
        add_part(writing, &writing->comparisons[i], (struct html_context){.level = writing->level + 1},
                 "Comparing", subject);
        document_free(&writing->comparisons[i]);
        free(subject);
    }
    for (size_t i = 0; i < chapter->run_count; i++) {
        struct run_pages *pages = &writing->runs[i];
        add_part(writing, &pages->traffic, pages->context, "Traffic in", run_title(chapter->runs[i]->run));
        free(pages->finding_stem);
    }
    for (size_t i = 0; i < chapter->run_count; i++)
        add_part(writing, &writing->runs[i].summary, writing->runs[i].context, "Totals of",
                 run_title(chapter->runs[i]->run));
}

void chapter_add(struct text *out, const struct page_input *input, size_t index, struct chapter_digest digest)
{
    bool single = outline_is_single(input->outline);
    struct writing writing = {.out = out,
                              .input = input,
                              .chapter = &input->outline->chapters[index],
                              .index = index,
                              .level = single ? 2 : 3};
    prepare(&writing, digest);
    for (size_t i = 0; i < writing.chapter->run_count; i++)
        if (writing.runs[i].findings.count)
            add_opening(&writing, i);
    add_heading(&writing, "figures", "Figures");
    if (single)
        gallery_add(out, input->gallery, OVERVIEW);
    gallery_add(out, input->gallery, index);
    add_explorer(&writing);
    add_tables(&writing);
}
