#include "report/html/page.h"

#include "report/html/assets.h"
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

struct paging {
    const struct staging *staging;
    const struct report_request *request;
    const struct outline *outline;
    struct gallery *gallery;
    struct table *contents;
    size_t page_count;
    struct error *error;
};

static void add_head(struct text *out, const char *title)
{
    text_add(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                  "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
                  "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
                  "<link rel=\"icon\" href=\"data:,\">\n");
    html_element(out, "title", "%s", title);
    assets_add_style(out);
    text_add(out, "</head>\n<body>\n");
}

static char *title_of(const struct paging *paging, size_t page)
{
    const struct outline *outline = paging->outline;
    struct text title = {0};
    text_add(&title, "Unified Memory report: ");
    if (outline_is_single(outline))
        text_add(&title, shorten(outline->chapters[0].title).text);
    else
        text_addf(&title, "%s runs", format_count((int64_t)outline->study->table->row_count).text);
    if (page)
        text_addf(&title, ", page %zu of %zu", page + 1, paging->page_count);
    return text_take(&title);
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

/* Frees the body. `navigation` is HTML. */
static bool write_page(const struct paging *paging, size_t page, const char *navigation, struct draft *body)
{
    struct text out = {0};
    char *title = title_of(paging, page);
    add_head(&out, title);
    text_add(&out, "<header id=\"overview\">\n");
    html_element(&out, "h1", "%s", title);
    free(title);
    text_addf(&out, "<nav>%s</nav>\n", navigation);
    add_banners(&out, paging->outline->study->table);
    text_add(&out, "</header>\n<main>\n");
    bool drawn = draft_finish(&out, body, paging->gallery, paging->error);
    draft_free(body);
    text_add(&out, "</main>\n<footer>Written by umscope " UMSCOPE_VERSION ". Sizes are binary (1 KiB is 1024 "
                   "bytes); bandwidths are decimal. Its manual defines every number.</footer>\n");
    assets_add_script(&out);
    text_add(&out, "</body>\n</html>\n");
    int failure = drawn ? staging_write(paging->staging, page_file(page).text, out.data, out.length) : 0;
    text_free(&out);
    return failure ? error_set(paging->error, "cannot write %s in %s: %s", page_file(page).text,
                               paging->staging->destination, strerror(failure))
                   : drawn;
}

/* The lead figure goes after the opening sentences, and before any table or further topic. */
static void add_conclusion(struct draft *draft, const struct report_request *request,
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
    overview_add_lead_figure(draft, request);
    html_blocks(&draft->html, &after, (struct html_context){.level = 1});
    text_add(&draft->html, "</section>\n");
}

static bool write_single(const struct paging *paging, struct document *conclusion)
{
    struct chapter_text chapter = {.contents = paging->contents};
    bool whole = chapter_write(&chapter, paging->request, 0, paging->error);
    *conclusion = chapter.conclusion;
    if (paging->outline->study->pair_count)
        study_describe_unpaired(conclusion, paging->outline->study);
    struct draft page = {0};
    add_conclusion(&page, paging->request, conclusion);
    draft_append(&page, &chapter.body);
    add_notes(&page.html, paging->outline->study->table);
    char *navigation = string_format(
        "<a href=\"#figures\">Figures</a> %s<a href=\"#tables\">Tables</a> <a href=\"#notes\">Notes</a>",
        chapter.has_explorer ? "<a href=\"#explore\" class=\"needs-script\">Explore</a> " : "");
    whole = whole && write_page(paging, 0, navigation, &page);
    free(navigation);
    draft_free(&page);
    return whole;
}

static bool add_chapters(const struct paging *paging, size_t page, struct draft *draft)
{
    bool whole = true;
    for (size_t i = page * CHAPTERS_PER_PAGE;
         whole && i < paging->outline->chapter_count && i < (page + 1) * CHAPTERS_PER_PAGE; i++) {
        struct chapter_text chapter = {.contents = paging->contents};
        whole = chapter_write(&chapter, paging->request, i, paging->error);
        char *back = string_format("<p class=\"back\"><a href=\"%s#overview\">Back to the overview</a></p>\n",
                                   page ? page_file(0).text : "");
        text_addf(&draft->html, "<details class=\"chapter\" id=\"chapter-%zu\" open>\n", i + 1);
        html_element(&draft->html, "summary", "%s", paging->outline->chapters[i].title);
        text_add(&draft->html, back);
        html_document(&draft->html, &chapter.conclusion, (struct html_context){.level = 2});
        draft_append(draft, &chapter.body);
        text_addf(&draft->html, "%s</details>\n", back);
        free(back);
    }
    return whole;
}

static bool write_further_page(const struct paging *paging, size_t page)
{
    struct text navigation = {0};
    text_addf(&navigation, "<a href=\"%s\">Overview</a>", page_file(0).text);
    if (page > 1)
        text_addf(&navigation, " <a href=\"%s\">Previous page</a>", page_file(page - 1).text);
    if (page + 1 < paging->page_count)
        text_addf(&navigation, " <a href=\"%s\">Next page</a>", page_file(page + 1).text);
    struct draft body = {0};
    bool whole = add_chapters(paging, page, &body) && write_page(paging, page, navigation.data, &body);
    draft_free(&body);
    text_free(&navigation);
    return whole;
}

static void list_further_pages(struct text *out, const struct paging *paging)
{
    const struct outline *outline = paging->outline;
    struct document list = {0};
    if (paging->page_count > 1)
        document_add(&list, BLOCK_PARAGRAPH, "The other chapters are on pages that lie beside this one:");
    for (size_t page = 1; page < paging->page_count; page++) {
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
static bool write_study(struct paging *paging, struct document *conclusion)
{
    struct draft chapters = {0};
    bool whole = add_chapters(paging, 0, &chapters);
    for (size_t page = 1; whole && page < paging->page_count; page++)
        whole = write_further_page(paging, page);

    struct draft page = {0};
    overview_describe(conclusion, paging->request);
    add_conclusion(&page, paging->request, conclusion);
    text_add(&page.html, "<h2 id=\"findings\">Top findings</h2>\n");
    struct document contents = {0};
    document_table(&contents, paging->contents);
    paging->contents = NULL;
    html_document(&page.html, &contents, (struct html_context){0});
    text_add(&page.html, "<h2 id=\"figures\">Figures</h2>\n");
    overview_add_figures(&page, paging->request);
    text_add(&page.html, "<h2 id=\"details\">Chapters</h2>\n");
    draft_append(&page, &chapters);
    list_further_pages(&page.html, paging);
    add_notes(&page.html, paging->outline->study->table);
    whole = whole && write_page(paging, 0,
                                "<a href=\"#findings\">Top findings</a> <a href=\"#figures\">Figures</a> "
                                "<a href=\"#details\">Chapters</a> <a href=\"#notes\">Notes</a>",
                                &page);
    draft_free(&page);
    return whole;
}

bool pages_write(const struct staging *staging, const struct report_request *request, struct gallery *gallery,
                 struct document *conclusion, struct error *error)
{
    const struct outline *outline = request->outline;
    struct paging paging = {
        staging, request,          outline,
        gallery, contents_table(), (outline->chapter_count + CHAPTERS_PER_PAGE - 1) / CHAPTERS_PER_PAGE,
        error};
    bool whole =
        outline_is_single(outline) ? write_single(&paging, conclusion) : write_study(&paging, conclusion);
    table_free(paging.contents);
    return whole;
}
