#include "report/html/page.h"

#include "report/comparison.h"
#include "report/html/assets.h"
#include "report/html/markup.h"
#include "report/ranks.h"
#include "report/study.h"
#include "trace/version.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_NOTES = 200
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

static char *page_title(const struct page_input *input)
{
    const struct outline *outline = input->outline;
    if (outline_is_single(outline))
        return string_format("Unified Memory report: %s", shorten(outline->chapters[0].title).text);
    return string_format("Unified Memory report: %s runs", format_count((int64_t)input->run_count).text);
}

static void add_banners(struct text *out, const struct page_input *input)
{
    size_t synthetic = 0;
    for (size_t i = 0; i < input->run_count; i++)
        synthetic += input->runs[i]->synthetic != NULL;
    if (synthetic == input->run_count)
        html_element(out, "p class=\"banner\"", "Synthetic data: nothing on this page was measured.");
    else if (synthetic)
        html_element(out, "p class=\"banner\"",
                     "Synthetic data: %zu of these %zu runs %s not measured, and %s marked so.", synthetic,
                     input->run_count, synthetic == 1 ? "was" : "were", synthetic == 1 ? "is" : "are");
    if (input->failure_count)
        html_element(out, "p class=\"banner\"",
                     "%zu file%s could not be read and %s left out: see the notes.", input->failure_count,
                     plural((int64_t)input->failure_count), input->failure_count == 1 ? "is" : "are");
}

static void add_navigation(struct text *out, const struct text *body)
{
    static const char *const SECTIONS[][2] = {{"figures", "Figures"},
                                              {"explore", "Explore"},
                                              {"tables", "Tables"},
                                              {"details", "In detail"},
                                              {"notes", "Notes"}};
    text_add(out, "<nav>");
    for (size_t i = 0; i < COUNT_OF(SECTIONS); i++) {
        char *heading = string_format("<h2 id=\"%s\">", SECTIONS[i][0]);
        if (body->data && strstr(body->data, heading))
            text_addf(out, "<a href=\"#%s\"%s>%s</a> ", SECTIONS[i][0],
                      strcmp(SECTIONS[i][0], "explore") == 0 ? " class=\"needs-script\"" : "",
                      SECTIONS[i][1]);
        free(heading);
    }
    text_add(out, "</nav>\n");
}

static void conclude_overview(struct document *conclusion, const struct outline *outline)
{
    const struct study *study = outline->study;
    if (study->pair_count > 1) {
        study_describe(conclusion, study);
    } else if (study->pair_count) {
        struct document comparison = {0};
        comparison_describe(&comparison, study->pairs, 0);
        document_move_opening(conclusion, &comparison);
        document_free(&comparison);
        if (!outline->ranks.count)
            study_describe_unpaired(conclusion, study);
    } else if (!outline->ranks.count) {
        document_add(conclusion, BLOCK_CONCLUSION,
                     "No two of these runs make a pair, so there is no slowdown to give.");
        char *advice = study_pairing_advice(study);
        document_add(conclusion, BLOCK_PARAGRAPH, "%s", advice);
        free(advice);
        study_describe_unpaired(conclusion, study);
    }
    for (size_t i = 0; i < outline->ranks.count && i < CHAPTER_LIMIT; i++) {
        document_add(conclusion, BLOCK_SUBHEADING, "%s", outline->ranks.items[i].title);
        ranks_describe(conclusion, &outline->ranks.items[i]);
    }
}

static void add_folded_chapter(struct text *out, const struct page_input *input, size_t index,
                               struct table *verdicts)
{
    struct document conclusion = {0};
    struct text rest = {0};
    chapter_add(&rest, input, index, (struct chapter_digest){&conclusion, verdicts});
    text_addf(out, "<details id=\"chapter-%zu\" open>\n", index + 1);
    html_element(out, "summary", "%s", input->outline->chapters[index].title);
    html_document(out, &conclusion, (struct html_context){.level = 2});
    text_add_bytes(out, rest.data, rest.length);
    text_add(out, "</details>\n");
    text_free(&rest);
}

static void add_overview(struct text *out, const struct page_input *input, struct document *conclusion,
                         struct table *verdicts)
{
    const struct outline *outline = input->outline;
    conclude_overview(conclusion, outline);
    text_add(out, "<h2 id=\"figures\">Figures</h2>\n");
    gallery_add(out, input->gallery, OVERVIEW);
    text_add(out, "<h2 id=\"details\">In detail</h2>\n");
    for (size_t i = 0; i < outline->chapter_count; i++)
        add_folded_chapter(out, input, i, verdicts);
    if (outline->left_out)
        html_element(out, "p",
                     "%zu more are not shown in detail, to keep the page small. Give their files to umscope "
                     "report on their own.",
                     outline->left_out);
    if (table_rows(verdicts))
        document_add(conclusion, BLOCK_SUBHEADING, "Faults and top findings");
    document_table(conclusion, verdicts);
}

static void add_notes(struct text *out, const struct page_input *input)
{
    struct document notes = {0};
    for (size_t i = 0; i < input->failure_count; i++)
        document_add(&notes, BLOCK_WARNING, "Left out %s", input->failures[i]);
    size_t more = 0;
    /* Lost data first, so that the limit hides only remarks. */
    for (int lossy = 1; lossy >= 0; lossy--) {
        for (size_t i = 0; i < input->run_count; i++) {
            const struct run *run = input->runs[i];
            if ((notes_loss(&run->notes) != NULL) != lossy)
                continue;
            if (notes.count < MOST_NOTES)
                identity_notes(&notes, run);
            else
                more += run->notes.count;
        }
    }
    if (more)
        document_add(&notes, BLOCK_PARAGRAPH,
                     "%zu more notes are not shown; umscope summary --json lists them all.", more);
    if (!notes.count)
        document_add(&notes, BLOCK_PARAGRAPH,
                     "Nothing was skipped or guessed in reading, and the profiler gave no warning.");
    text_add(out, "<h2 id=\"notes\">Notes</h2>\n");
    html_document(out, &notes, (struct html_context){.level = 2});
}

/* The headline figure goes after the opening sentences, and before any table or further topic. */
static void add_conclusion(struct text *out, const struct page_input *input,
                           const struct document *conclusion)
{
    struct document before = {.blocks = conclusion->blocks};
    while (before.count < conclusion->count && conclusion->blocks[before.count].kind != BLOCK_TABLE &&
           conclusion->blocks[before.count].kind != BLOCK_SUBHEADING)
        before.count++;
    struct document after = {.blocks = conclusion->blocks + before.count,
                             .count = conclusion->count - before.count};
    html_blocks(out, &before, (struct html_context){.level = 1});
    gallery_add(out, input->gallery, HEADLINE);
    html_blocks(out, &after, (struct html_context){.level = 1});
}

void page_write(struct text *out, const struct page_input *input, struct document *conclusion)
{
    struct text body = {0};
    struct table *verdicts = verdict_table();
    if (outline_is_single(input->outline)) {
        chapter_add(&body, input, 0, (struct chapter_digest){conclusion, verdicts});
        table_free(verdicts);
        if (input->outline->study->pair_count)
            study_describe_unpaired(conclusion, input->outline->study);
    } else {
        add_overview(&body, input, conclusion, verdicts);
    }
    add_notes(&body, input);

    char *title = page_title(input);
    add_head(out, title);
    text_add(out, "<header>\n");
    html_element(out, "h1", "%s", title);
    add_navigation(out, &body);
    add_banners(out, input);
    text_add(out, "</header>\n<main>\n<section id=\"conclusion\">\n");
    add_conclusion(out, input, conclusion);
    text_add(out, "</section>\n");
    text_add_bytes(out, body.data, body.length);
    text_add(out, "</main>\n<footer>Written by umscope " UMSCOPE_VERSION
                  ". Sizes are binary (1 KiB is 1024 bytes); "
                  "bandwidths are decimal. Its manual defines every number.</footer>\n");
    assets_add_script(out);
    text_add(out, "</body>\n</html>\n");
    text_free(&body);
    free(title);
}
