#include "report/html/gallery.h"

#include "os/files.h"
#include "os/threads.h"
#include "report/html/markup.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_RANK_FIGURES = 8,
    FEWEST_PROGRAMS_FOR_COLUMNS = 3
};

/* `number` tells the files of one kind apart; 0 for the only one. */
static struct picture *add_picture(struct gallery *gallery, const char *kind, size_t number, size_t chapter)
{
    gallery->pictures = memory_resize(gallery->pictures, gallery->count + 1, sizeof *gallery->pictures);
    struct picture *picture = &gallery->pictures[gallery->count++];
    *picture = (struct picture){.kind = kind, .chapter = chapter};
    picture->stem = number ? string_format("%s-%zu", kind, number) : string_copy(kind);
    return picture;
}

static void build_overview(struct gallery *gallery, const struct outline *outline)
{
    const struct study *study = outline->study;
    struct picture *picture;
    if (outline->chapter_count >= FEWEST_PROGRAMS_FOR_COLUMNS &&
        outline->chapters[FEWEST_PROGRAMS_FOR_COLUMNS - 1].pair_count) {
        picture = add_picture(gallery, "ratios", 0, HEADLINE);
        picture->possible = figure_ratios(&picture->figure, study, &picture->error);
    }
    if (study->pair_count) {
        picture = add_picture(gallery, "slowdown", 0, gallery->count ? OVERVIEW : HEADLINE);
        picture->possible = figure_slowdown(&picture->figure, study, &picture->error);
    }
    for (size_t i = 0; i < outline->ranks.count && i < MOST_RANK_FIGURES; i++) {
        picture = add_picture(gallery, "ranks", outline->ranks.count > 1 ? i + 1 : 0, OVERVIEW);
        picture->possible = figure_ranks(&picture->figure, &outline->ranks.items[i], &picture->error);
    }
    const struct analysis *singles[CHAPTER_LIMIT];
    size_t count = 0;
    for (size_t i = 0; i < outline->chapter_count; i++)
        if (!outline->chapters[i].pair_count)
            singles[count++] = outline->chapters[i].runs[0];
    picture = add_picture(gallery, "breakdown", 0, OVERVIEW);
    picture->possible = figure_breakdown(&picture->figure, study, singles, count, &picture->error);
}

static size_t choose_managed(const struct chapter *chapter, const struct analysis **managed)
{
    size_t count = 0;
    for (size_t i = 0; i < chapter->run_count; i++)
        if (run_shows(chapter->runs[i]->run, KINDS_MIGRATION))
            managed[count++] = chapter->runs[i];
    return count;
}

static void plan_chapter(struct gallery *gallery, const struct outline *outline, size_t index)
{
    size_t number = outline_is_single(outline) ? 0 : index + 1;
    const struct analysis *managed[FIGURE_RUN_LIMIT];
    add_picture(gallery, "timeline", number, index);
    if (choose_managed(&outline->chapters[index], managed))
        add_picture(gallery, "pages", number, index);
}

/* The chapters' figures each go through all events, so they are built on threads. */
struct building {
    struct picture *pictures;
    const struct outline *outline;
};

static void build_planned(void *context, size_t index)
{
    const struct building *building = context;
    struct picture *picture = &building->pictures[index];
    const struct chapter *chapter = &building->outline->chapters[picture->chapter];
    if (strcmp(picture->kind, "timeline") == 0) {
        picture->possible =
            figure_timeline(&picture->figure, chapter->runs, chapter->run_count, &picture->error);
    } else {
        const struct analysis *managed[FIGURE_RUN_LIMIT];
        size_t count = choose_managed(chapter, managed);
        picture->possible = figure_pages(&picture->figure, managed, count, &picture->error);
    }
}

static void render(void *context, size_t index)
{
    struct gallery *gallery = context;
    struct picture *picture = &gallery->pictures[index];
    if (!picture->possible)
        return;
    picture->result = figure_render(gallery->folder, picture->stem, FIGURE_SVG, &picture->error);
    if (picture->result == RENDER_DONE && gallery->extra_format != FIGURE_SVG)
        picture->result =
            figure_render(gallery->folder, picture->stem, gallery->extra_format, &picture->error);
}

bool gallery_draw(struct gallery *gallery, const struct outline *outline, unsigned threads,
                  struct error *error)
{
    build_overview(gallery, outline);
    size_t built = gallery->count;
    for (size_t i = 0; i < outline->chapter_count; i++)
        plan_chapter(gallery, outline, i);
    parallel_for(gallery->count - built, threads, build_planned,
                 &(struct building){gallery->pictures + built, outline});
    for (size_t i = 0; i < gallery->count; i++) {
        const struct picture *picture = &gallery->pictures[i];
        if (picture->possible &&
            !figure_write(&picture->figure, gallery->folder, picture->stem, FIGURE_SVG, error))
            return false;
    }
    parallel_for(gallery->count, threads, render, gallery);
    return true;
}

const struct picture *gallery_find(const struct gallery *gallery, enum render_result result)
{
    for (size_t i = 0; i < gallery->count; i++)
        if (gallery->pictures[i].possible && gallery->pictures[i].result == result)
            return &gallery->pictures[i];
    return NULL;
}

static bool add_image(struct text *out, const struct gallery *gallery, const struct picture *picture)
{
    char *path = string_format("%s/%s.svg", gallery->folder, picture->stem);
    char *svg;
    size_t length;
    bool found = picture->result == RENDER_DONE && file_read(path, &svg, &length) == 0;
    free(path);
    if (!found)
        return false;
    text_addf(out, "<div class=\"scroller\"><img width=\"%d\" height=\"%d\" alt=\"", picture->figure.width,
              picture->figure.height);
    html_text(out, picture->figure.title);
    text_add(out, ". ");
    html_text(out, picture->figure.caption);
    text_add(out, "\" src=\"");
    html_svg_url(out, svg, length);
    text_add(out, "\"></div>\n");
    free(svg);
    return true;
}

/* The files are named and not linked, since the page may be sent without them. */
static void add_figure(struct text *out, const struct gallery *gallery, const struct picture *picture)
{
    text_addf(out, "<figure id=\"%s\">\n", picture->stem);
    bool drawn = add_image(out, gallery, picture);
    if (!drawn)
        html_element(
            out, "p class=\"banner\"",
            "The %s figure is not drawn, as gnuplot %s. To draw it, run beside this page: gnuplot %s.gp",
            picture->kind, picture->result == RENDER_NO_GNUPLOT ? "is not installed" : "failed",
            picture->stem);
    text_addf(out,
              "<figcaption class=\"files\">From %s.gp and %s.dat, in the report's folder. "
              "</figcaption>\n</figure>\n",
              picture->stem, picture->stem);
}

static void add_absence(struct text *out, const struct picture *picture)
{
    char *text = string_format("No %s figure: %s", picture->kind, picture->error.message);
    html_prose(out, "p class=\"caption\"", text);
    free(text);
}

void gallery_add(struct text *out, const struct gallery *gallery, size_t chapter)
{
    for (size_t i = 0; i < gallery->count; i++) {
        const struct picture *picture = &gallery->pictures[i];
        if (picture->chapter == chapter && picture->possible)
            add_figure(out, gallery, picture);
        else if (picture->chapter == chapter)
            add_absence(out, picture);
    }
}

void gallery_free(struct gallery *gallery)
{
    for (size_t i = 0; i < gallery->count; i++) {
        free(gallery->pictures[i].stem);
        figure_free(&gallery->pictures[i].figure);
    }
    free(gallery->pictures);
}
