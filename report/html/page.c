#include "report/html/page.h"

#include "report/html/chapter.h"
#include "report/html/markup.h"
#include "report/html/overview.h"
#include "report/notes.h"
#include "report/study.h"
#include "trace/version.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_NOTES = 200
};

static const char STYLE[] = {
#include "report/html/assets/page.css.inc"
};

/* One string after another, each after the ones that it imports. */
/* clang-format off */
static const char MODULES[] = {
#include "report/html/assets/format.js.inc"
#include "report/html/assets/model.js.inc"
#include "report/html/assets/draw.js.inc"
#include "report/html/assets/describe.js.inc"
#include "report/html/assets/explorer.js.inc"
#include "report/html/assets/links.js.inc"
#include "report/html/assets/page.js.inc"
};
/* clang-format on */

/* Inline modules cannot import each other, so they become one, without their one-line imports. */
static void add_script(struct text *out)
{
    text_add(out, "<script type=\"module\">\n");
    for (const char *line = MODULES; line < MODULES + sizeof MODULES; line += strcspn(line, "\n") + 1)
        if (*line && strncmp(line, "import ", strlen("import ")) != 0)
            text_addf(out, "%.*s\n", (int)strcspn(line, "\n"), line);
    text_add(out, "</script>\n");
}

static size_t page_count(const struct report *report)
{
    return (report->outline.chapter_count + CHAPTERS_PER_PAGE - 1) / CHAPTERS_PER_PAGE;
}

static void add_head(struct text *out, const char *title)
{
    text_add(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                  "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
                  "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
                  "<link rel=\"icon\" href=\"data:,\">\n");
    html_element(out, "title", "%s", title);
    text_addf(out, "<style>\n%s</style>\n</head>\n<body>\n<header id=\"overview\">\n", STYLE);
    html_element(out, "h1", "%s", title);
}

static struct name title_of(const struct report *report, size_t page)
{
    return named("Unified Memory report: %s%s",
                 outline_is_single(&report->outline)
                     ? shorten(report->outline.chapters[0].title).text
                     : named("%s runs", format_count((int64_t)report->study->table->row_count).text).text,
                 page ? named(", page %zu of %zu", page + 1, page_count(report)).text : "");
}

static void add_banners(struct text *out, const struct run_table *table)
{
    size_t count = table->row_count;
    size_t synthetic = 0;
    for (size_t i = 0; i < count; i++)
        synthetic += table->rows[i].run->synthetic != NULL;
    if (synthetic == count)
        html_element(out, "p class=\"banner\"", "Synthetic data: nothing on this page was measured.");
    else if (synthetic)
        html_element(out, "p class=\"banner\"",
                     "Synthetic data: %zu of these %zu runs %s not measured, and %s marked so.", synthetic,
                     count, synthetic == 1 ? "was" : "were", synthetic == 1 ? "is" : "are");
    int64_t failed = 0;
    for (size_t i = 0; i < table->unread_count; i++)
        failed += table->unread[i].kind == UNREAD_FAILED;
    if (failed)
        html_element(out, "p class=\"banner\"", "%s file%s could not be read and %s left out: see the notes.",
                     format_count(failed).text, plural(failed), failed == 1 ? "is" : "are");
}

static void add_notes(struct text *out, const struct run_table *table)
{
    struct document notes = {0};
    bool has_more = notes_describe(&notes, table, false);
    if (!notes.count)
        document_add(&notes, BLOCK_PARAGRAPH,
                     "Nothing was skipped or guessed in reading, and the profiler gave no warning.");
    text_add(out, "<h2 id=\"notes\">Notes</h2>\n");
    html_document(out, &notes, (struct html_context){.level = 2});
    if (!has_more)
        return;
    struct document details = {0};
    notes_describe(&details, table, true);
    struct document shown = {.blocks = details.blocks,
                             .count = details.count < MOST_NOTES ? details.count : MOST_NOTES};
    text_add(out, "<details open><summary>Each file and run</summary>\n");
    html_blocks(out, &shown, (struct html_context){.level = 2});
    if (details.count > shown.count)
        html_element(out, "p", "%zu more are not shown; umscope table --details lists them all.",
                     details.count - shown.count);
    text_add(out, "</details>\n");
    document_free(&details);
}

/* `navigation` is HTML. */
static bool write_page(struct report *report, size_t page, const char *navigation, struct draft *body)
{
    struct text out = {0};
    add_head(&out, title_of(report, page).text);
    text_addf(&out, "<nav>%s</nav>\n", navigation);
    add_banners(&out, report->study->table);
    text_add(&out, "</header>\n<main>\n");
    bool drawn = draft_finish(&out, body, report);
    text_add(&out, "</main>\n<footer>Written by umscope " UMSCOPE_VERSION ". Sizes are binary (1 KiB is 1024 "
                   "bytes); bandwidths are decimal. Its manual defines every number.</footer>\n");
    add_script(&out);
    text_add(&out, "</body>\n</html>\n");
    int failure = drawn ? staging_write(&report->staging, page_file(page).text, out.data, out.length) : 0;
    text_free(&out);
    return failure ? error_set(&report->error, "cannot write %s in %s: %s", page_file(page).text,
                               report->staging.destination, strerror(failure))
                   : drawn;
}

/* The lead figure goes after the opening sentences, and before any table or further topic. */
static void add_conclusion(struct draft *draft, const struct report *report,
                           const struct document *conclusion)
{
    struct document before = {.blocks = conclusion->blocks};
    while (before.count < conclusion->count && conclusion->blocks[before.count].kind != BLOCK_TABLE &&
           conclusion->blocks[before.count].kind != BLOCK_SUBHEADING)
        before.count++;
    struct document after = {.blocks = conclusion->blocks + before.count,
                             .count = conclusion->count - before.count};
    text_add(&draft->html, "<section id=\"conclusion\">\n");
    html_blocks(&draft->html, &before, (struct html_context){.level = 1});
    overview_add_lead_figure(draft, report);
    html_blocks(&draft->html, &after, (struct html_context){.level = 1});
    text_add(&draft->html, "</section>\n");
}

static bool write_single(struct report *report, struct document *conclusion)
{
    struct draft chapter = {0};
    bool whole = chapter_write(report, 0, conclusion, &chapter);
    if (report->study->pair_count)
        study_describe_unpaired(conclusion, report->study);
    struct draft page = {0};
    add_conclusion(&page, report, conclusion);
    draft_append(&page, &chapter);
    add_notes(&page.html, report->study->table);
    struct name navigation = named(
        "<a href=\"#figures\">Figures</a> %s<a href=\"#tables\">Tables</a> <a href=\"#notes\">Notes</a>",
        report->has_explorer ? "<a href=\"#explore\" class=\"needs-script\">Explore</a> " : "");
    whole = whole && write_page(report, 0, navigation.text, &page);
    draft_free(&page);
    return whole;
}

static bool add_chapters(struct report *report, size_t page, struct draft *draft)
{
    bool whole = true;
    for (size_t i = page * CHAPTERS_PER_PAGE;
         whole && i < report->outline.chapter_count && i < (page + 1) * CHAPTERS_PER_PAGE; i++) {
        struct document conclusion = {0};
        struct draft body = {0};
        whole = chapter_write(report, i, &conclusion, &body);
        struct name back = named("<p class=\"back\"><a href=\"%s#overview\">Back to the overview</a></p>\n",
                                 page ? page_file(0).text : "");
        text_addf(&draft->html, "<details class=\"chapter\" id=\"chapter-%zu\" open>\n", i + 1);
        html_element(&draft->html, "summary", "%s", report->outline.chapters[i].title);
        text_add(&draft->html, back.text);
        html_document(&draft->html, &conclusion, (struct html_context){.level = 2});
        draft_append(draft, &body);
        text_addf(&draft->html, "%s</details>\n", back.text);
    }
    return whole;
}

static bool write_further_page(struct report *report, size_t page)
{
    struct text navigation = {0};
    text_addf(&navigation, "<a href=\"%s\">Overview</a>", page_file(0).text);
    if (page > 1)
        text_addf(&navigation, " <a href=\"%s\">Previous page</a>", page_file(page - 1).text);
    if (page + 1 < page_count(report))
        text_addf(&navigation, " <a href=\"%s\">Next page</a>", page_file(page + 1).text);
    struct draft body = {0};
    bool whole = add_chapters(report, page, &body) && write_page(report, page, navigation.data, &body);
    draft_free(&body);
    text_free(&navigation);
    return whole;
}

static void list_further_pages(struct text *out, const struct report *report)
{
    const struct outline *outline = &report->outline;
    struct document list = {0};
    if (page_count(report) > 1)
        document_add(&list, BLOCK_PARAGRAPH, "The other chapters are on pages that lie beside this one:");
    for (size_t page = 1; page < page_count(report); page++) {
        size_t first = page * CHAPTERS_PER_PAGE;
        size_t last =
            (size_t)min64((int64_t)(first + CHAPTERS_PER_PAGE), (int64_t)outline->chapter_count) - 1;
        document_add(&list, BLOCK_ITEM, "%s: %s%s%s", page_file(page).text, outline->chapters[first].title,
                     last > first ? " … " : "", last > first ? outline->chapters[last].title : "");
        document_link(&list, "%s", page_file(page).text);
    }
    html_document(out, &list, (struct html_context){0});
}

/* The first page is finished last, since it lists the top finding of every chapter. */
static bool write_study(struct report *report, struct document *conclusion)
{
    struct draft chapters = {0};
    bool whole = add_chapters(report, 0, &chapters);
    for (size_t page = 1; whole && page < page_count(report); page++)
        whole = write_further_page(report, page);

    struct draft page = {0};
    overview_describe(conclusion, report);
    add_conclusion(&page, report, conclusion);
    text_add(&page.html, "<h2 id=\"findings\">Top findings</h2>\n");
    struct document contents = {0};
    document_table(&contents, report->contents);
    report->contents = NULL;
    html_document(&page.html, &contents, (struct html_context){0});
    text_add(&page.html, "<h2 id=\"figures\">Figures</h2>\n");
    overview_add_figures(&page, report);
    text_add(&page.html, "<h2 id=\"details\">Chapters</h2>\n");
    draft_append(&page, &chapters);
    list_further_pages(&page.html, report);
    add_notes(&page.html, report->study->table);
    whole = whole && write_page(report, 0,
                                "<a href=\"#findings\">Top findings</a> <a href=\"#figures\">Figures</a> "
                                "<a href=\"#details\">Chapters</a> <a href=\"#notes\">Notes</a>",
                                &page);
    draft_free(&page);
    return whole;
}

bool pages_write(struct report *report, struct document *conclusion)
{
    outline_make(&report->outline, report->study);
    report->contents = contents_table();
    bool whole = (outline_is_single(&report->outline) ? write_single : write_study)(report, conclusion);
    outline_free(&report->outline);
    table_free(report->contents);
    return whole;
}
