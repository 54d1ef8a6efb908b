#include "report/html/chapter.h"

#include "os/threads.h"
#include "report/comparison.h"
#include "report/counters.h"
#include "report/explain.h"
#include "report/faults.h"
#include "report/html/explorer.h"
#include "report/html/markup.h"
#include "report/html/overview.h"
#include "report/summary.h"

#include <stdlib.h>

enum {
    EXPLORER_BYTES = 3 << 20, /* over a page's chapters: with the figures, a pair's page stays under 5 MB */
    FEW_EVENTS = 1 << 18,     /* so many may always be held together */
};

/* What is said of one run; empty documents are left out. */
struct run_documents {
    struct document plan, findings, ledger, traffic, summary;
    struct html_context context;
};

struct writing {
    struct report *report;
    struct document *conclusion;
    struct draft *body;
    const struct chapter *chapter;
    size_t index;
    bool single; /* it is the whole report */
    int level;   /* of section headings */
    struct document comparisons[FIGURE_RUN_LIMIT];
    struct run_documents runs[FIGURE_RUN_LIMIT];
    size_t explained_count;
    struct explorer explorer;
    struct draft figures;

    /* The runs that are borrowed now, from the chapter's run `first_held` on. They share their figures. */
    const struct analysis *held[FIGURE_RUN_LIMIT];
    size_t first_held, held_count, held_events;
    const struct analysis *migrating[FIGURE_RUN_LIMIT]; /* of those */
    size_t migrating_count;
};

struct table *contents_table(void)
{
    static const struct column COLUMNS[] = {
        {NULL, "Run", COLUMN_TEXT},           {NULL, "Top finding", COLUMN_TEXT},
        {NULL, "Saves at most", COLUMN_TIME}, {NULL, "Confidence", COLUMN_TEXT},
        {NULL, "Fault count", COLUMN_TEXT},   {NULL, "Plan", COLUMN_TEXT}};
    return table_new(COLUMNS, COUNT_OF(COLUMNS));
}

static void text_or_blank(struct table *table, const char *text)
{
    if (text)
        table_text(table, text);
    else
        table_blank(table);
}

static void add_to_contents(const struct writing *writing, const struct analysis *analysis, size_t position,
                            const char *plan)
{
    struct table *table = writing->report->contents;
    const struct findings *findings = &analysis->explanation->findings;
    table_textf(table, "%s%s", writing->chapter->names[position],
                analysis->run->synthetic ? " (synthetic)" : "");
    table_link(table, link_to_chapter(writing->index).text);
    const struct finding *top = findings->count ? findings->items : NULL;
    table_text(table, top ? finding_title(top->kind) : "none");
    if (top)
        table_link(table, named("%s#%s-1", link_to_page_of(writing->index).text,
                                finding_stem(writing->index, position).text)
                              .text);
    if (top && known(top->at_most_ns))
        table_integer(table, top->at_most_ns);
    else
        table_blank(table);
    text_or_blank(table, top ? confidence_id(top->confidence) : NULL);
    text_or_blank(table, run_shows(analysis->run, KINDS_UM) ? verdict_id(analysis->ledger->verdict) : NULL);
    text_or_blank(table, known(analysis->explanation->plan.active_ns) ? plan : NULL);
}

static const char *opening_of(const struct document *document)
{
    return document->count ? document->blocks[0].text : "";
}

static void add_top_finding(struct document *conclusion, const struct explanation *explanation,
                            const char *stem)
{
    const struct finding *finding = explanation->findings.items;
    document_fact(conclusion, "Top finding", "%s (%s%s confidence)", finding_title(finding->kind),
                  known(finding->at_most_ns)
                      ? named("saves at most %s; ", format_time(finding->at_most_ns).text).text
                      : "",
                  confidence_id(finding->confidence));
    document_link(conclusion, "#%s-1", stem);
}

static void warn_of_shared_lanes(struct document *conclusion, const struct track *track)
{
    const struct run *run = track->run;
    if (track->roster.too_many)
        document_add(conclusion, BLOCK_WARNING, "%s uses more than %d GPUs, so they share their lanes.",
                     run_title(run), ROSTER_LIMIT);
    else if (track->roster.by_context && run_shows(run, KINDS_UM))
        document_add(conclusion, BLOCK_WARNING,
                     "%s cuts its GPUs' names before their numbers. Kernels and copies get a lane for each "
                     "context, but the GPUs of migrations and faults cannot be told apart; `nvprof --csv` "
                     "keeps the numbers.",
                     run_title(run));
}

/* Where the conclusion speaks of several runs, each is named. */
static void introduce(const struct writing *writing, const struct run *run, size_t position)
{
    const struct chapter *chapter = writing->chapter;
    bool gives_verdict = position && chapter->pair_count > MOST_PAIRS_IN_FULL;
    bool among_others =
        chapter->pair_count > 1 || (chapter->pair_count && run_shows(chapter->runs[0]->run, KINDS_UM));
    if (gives_verdict || (among_others && run_shows(run, KINDS_UM)))
        document_add(writing->conclusion, BLOCK_SUBHEADING, "%s", chapter->names[position]);
    if (gives_verdict)
        document_add(writing->conclusion, BLOCK_PARAGRAPH, "%s",
                     opening_of(&writing->comparisons[position - 1]));
}

static void explain(struct writing *writing, const struct analysis *analysis, size_t position)
{
    struct run_documents *documents = &writing->runs[position];
    const struct explanation *explanation = analysis->explanation;
    bool managed = run_shows(analysis->run, KINDS_UM);
    if (managed || explanation->findings.count) {
        writing->explained_count++;
        findings_describe(&documents->findings, explanation, explanation->findings.count);
    }
    if (managed) {
        traffic_describe(&documents->traffic, explanation, EXPLAIN_TOP_ROWS);
        faults_describe(&documents->ledger, analysis);
    }
    plan_describe(&documents->plan, explanation);
    add_to_contents(writing, analysis, position, opening_of(&documents->plan));
}

/* The plan's sentence, the doubts and the top finding come before the code, which may be long. */
static void conclude(struct writing *writing, const struct track *track, size_t position)
{
    const struct run *run = track->run;
    struct run_documents *documents = &writing->runs[position];
    struct document *conclusion = writing->conclusion;
    bool alone = !writing->chapter->pair_count;
    /* In a pair, a side without managed memory has no part of the conclusion to itself. */
    bool has_plan = documents->plan.count && (alone || run_shows(run, KINDS_UM));
    introduce(writing, run, position);
    if (has_plan)
        document_move_opening(conclusion, &documents->plan);
    else if (alone)
        document_add(conclusion, BLOCK_CONCLUSION, "%s", opening_of(&documents->summary));
    if (alone)
        identity_caveats(conclusion, run);
    warn_of_shared_lanes(conclusion, track);
    if (has_plan) {
        add_top_finding(conclusion, track->analysis->explanation,
                        finding_stem(writing->index, position).text);
        document_move(conclusion, &documents->plan);
    }
    if (has_plan && alone)
        document_fact(conclusion, "Run", "%s", opening_of(&documents->summary));
    if (documents->traffic.count) {
        document_fact(conclusion, "Bytes", "%s", opening_of(&documents->traffic));
        document_fact(conclusion, "Faults", "%s", opening_of(&documents->ledger));
    }
}

static void describe_run(struct writing *writing, const struct analysis *analysis, size_t position)
{
    const struct run *run = analysis->run;
    struct run_documents *documents = &writing->runs[position];
    struct track track = track_of(analysis);
    documents->context = (struct html_context){writing->level, .position = writing->explorer.added};
    if (explorer_add_run(&writing->explorer, &track))
        documents->context.explorer = writing->index + 1;
    summary_describe(&documents->summary, run, SUMMARY_TOP);
    counters_describe(&documents->summary, run, COUNTERS_TOP);
    if (!writing->single)
        identity_notes(&documents->summary, run);
    if (position || !writing->chapter->pair_count || run_shows(run, KINDS_UM))
        explain(writing, analysis, position);
    conclude(writing, &track, position);
}

/* The last pictures of the draft. Each goes through all the events, so they are built on threads. */
static void build_picture(void *context, size_t from_last)
{
    struct writing *writing = context;
    struct picture *picture = &writing->figures.pictures[writing->figures.count - 1 - from_last];
    if (writing->migrating_count && !from_last)
        figure_pages(&picture->figure, &writing->report->style, writing->migrating, writing->migrating_count,
                     &picture->error);
    else
        figure_timeline(&picture->figure, &writing->report->style, writing->held, writing->held_count,
                        &picture->error);
}

static void draw_and_give_back(struct writing *writing)
{
    if (!writing->held_count)
        return;
    struct name suffix = named("%s%s", writing->single ? "" : named("-%zu", writing->index + 1).text,
                               writing->first_held ? named("-run%zu", writing->first_held + 1).text : "");
    draft_add_picture(&writing->figures, "timeline", suffix.text);
    if (writing->migrating_count)
        draft_add_picture(&writing->figures, "pages", suffix.text);
    parallel_for(writing->migrating_count ? 2 : 1, writing->held_events ? writing->report->threads : 1,
                 build_picture, writing);

    const struct run_lender *lender = &writing->report->lender;
    for (size_t i = 0; i < writing->held_count; i++)
        lender->give_back(writing->held[i], writing->chapter->runs[writing->first_held++]);
    writing->held_count = writing->migrating_count = writing->held_events = 0;
}

/* Runs are drawn together while they take no more memory than the chapter's largest pair, and fit. */
static bool describe_runs(struct writing *writing)
{
    const struct run_lender *lender = &writing->report->lender;
    const struct analysis *const *runs = writing->chapter->runs;
    int64_t room = FEW_EVENTS;
    for (size_t i = 1; i < writing->chapter->run_count; i++)
        room = max64(room, (int64_t)(runs[0]->event_count + runs[i]->event_count));
    for (size_t i = 0; i < writing->chapter->run_count; i++) {
        const struct analysis *whole = NULL;
        if (writing->held_count && (int64_t)(writing->held_events + runs[i]->event_count) <= room)
            whole = lender->borrow(lender->context, runs[i], writing->held_events, &(struct error){0});
        if (!whole) {
            draw_and_give_back(writing);
            whole = lender->borrow(lender->context, runs[i], 0, &writing->report->error);
        }
        if (!whole)
            return false;
        writing->held[writing->held_count++] = whole;
        if (run_shows(whole->run, KINDS_MIGRATION))
            writing->migrating[writing->migrating_count++] = whole;
        writing->held_events += whole->event_count;
        describe_run(writing, whole, i);
    }
    draw_and_give_back(writing);
    return true;
}

/* Only a report of one chapter links to its sections, so only there do they get ids. */
static void add_heading(const struct writing *writing, const char *id, const char *title)
{
    if (writing->single)
        text_addf(&writing->body->html, "<h2 id=\"%s\">%s</h2>\n", id, title);
    else
        html_element(&writing->body->html, "h3", "%s", title);
}

static void add_findings_and_ledger(struct writing *writing, size_t position)
{
    struct text *out = &writing->body->html;
    struct run_documents *run = &writing->runs[position];
    struct document *documents[] = {&run->findings, &run->ledger};
    static const char *const TITLES[] = {"Findings", "Do the faults add up?"};
    struct name stem = finding_stem(writing->index, position);
    text_add(out, "<div class=\"columns\">\n");
    for (size_t i = 0; i < COUNT_OF(documents); i++) {
        if (!documents[i]->count)
            continue;
        text_addf(out, "<section><h%d>%s", writing->level, TITLES[i]);
        if (writing->explained_count > 1)
            html_element(out, "small", " %s", writing->chapter->names[position]);
        text_addf(out, "</h%d>\n", writing->level);
        run->context.finding_stem = documents[i] == &run->findings ? stem.text : NULL;
        html_document(out, documents[i], run->context);
        if (documents[i] == &run->findings)
            html_document(out, &run->plan, (struct html_context){0}); /* unless the conclusion took it */
        text_add(out, "</section>\n");
    }
    text_add(out, "</div>\n");
}

static void add_tables_of(const struct writing *writing, struct document *document, const char *topic,
                          const char *subject)
{
    struct text *out = &writing->body->html;
    if (document->count)
        html_element(out, writing->single ? "h3" : "h4", "%s %s", topic, subject);
    html_document(out, document, (struct html_context){.level = writing->level + 1});
}

static void add_body(struct writing *writing)
{
    const struct chapter *chapter = writing->chapter;
    struct draft *body = writing->body;
    for (size_t i = 0; i < chapter->run_count; i++)
        if (writing->runs[i].findings.count)
            add_findings_and_ledger(writing, i);
    add_heading(writing, "figures", "Figures");
    draft_append(body, &writing->figures);
    if (writing->explorer.added) {
        writing->report->has_explorer = true;
        text_add(&body->html, "<section class=\"needs-script\">\n");
        add_heading(writing, "explore", "Explore");
        explorer_write(&body->html, &writing->explorer, writing->index + 1);
        text_add(&body->html, "</section>\n");
    }
    add_heading(writing, "tables", "Tables");
    for (size_t i = 0; i < chapter->pair_count; i++) {
        char *sides = string_format("%s with %s", chapter->pairs[i]->candidate.variant,
                                    chapter->pairs[i]->baseline.variant);
        add_tables_of(writing, &writing->comparisons[i], "Comparing", sides);
        free(sides);
    }
    for (size_t i = 0; i < chapter->run_count; i++)
        add_tables_of(writing, &writing->runs[i].traffic, "Traffic in", chapter->names[i]);
    for (size_t i = 0; i < chapter->run_count; i++)
        add_tables_of(writing, &writing->runs[i].summary, "Totals of", chapter->names[i]);
}

bool chapter_write(struct report *report, size_t index, struct document *conclusion, struct draft *body)
{
    const struct outline *outline = &report->outline;
    const struct chapter *chapter = &outline->chapters[index];
    size_t on_page = (size_t)min64(CHAPTERS_PER_PAGE,
                                   (int64_t)(outline->chapter_count - index + index % CHAPTERS_PER_PAGE));
    struct writing writing = {
        .report = report,
        .conclusion = conclusion,
        .body = body,
        .chapter = chapter,
        .index = index,
        .single = outline_is_single(outline),
        .level = outline_is_single(outline) ? 2 : 3,
        .explorer = {chapter->runs, chapter->run_count, .budget = EXPLORER_BYTES / on_page}};
    for (size_t i = 0; i < chapter->pair_count; i++) {
        comparison_describe(&writing.comparisons[i], chapter->pairs[i], COMPARISON_TOP_KERNELS);
        counter_changes_describe(&writing.comparisons[i], chapter->pairs[i], COUNTERS_TOP);
        if (chapter->pair_count <= MOST_PAIRS_IN_FULL)
            document_move_opening(conclusion, &writing.comparisons[i]);
    }
    if (writing.single)
        overview_add_figures(&writing.figures, report);
    bool whole = describe_runs(&writing);
    add_body(&writing);
    text_free(&writing.explorer.json);
    return whole;
}
