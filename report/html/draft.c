#include "report/html/draft.h"

#include "os/files.h"
#include "os/threads.h"
#include "report/html/markup.h"

#include <stdlib.h>

static struct picture *take_picture(struct draft *draft, struct picture picture)
{
    picture.offset += draft->html.length;
    APPEND(draft->pictures, draft->count, draft->capacity, picture);
    return &draft->pictures[draft->count - 1];
}

struct picture *draft_add_picture(struct draft *draft, const char *kind, const char *suffix)
{
    return take_picture(draft, (struct picture){kind, .stem = string_format("%s%s", kind, suffix)});
}

void draft_append(struct draft *to, struct draft *from)
{
    for (size_t i = 0; i < from->count; i++)
        take_picture(to, from->pictures[i]);
    text_add_bytes(&to->html, from->html.data ? from->html.data : "", from->html.length);
    from->count = 0;
    draft_free(from);
}

struct rendering {
    const struct report *report;
    struct picture *pictures;
};

static void render(void *context, size_t index)
{
    const struct rendering *rendering = context;
    const struct report *report = rendering->report;
    struct picture *picture = &rendering->pictures[index];
    if (!picture->figure.title)
        return;
    picture->result = figure_render(report->staging.folder, picture->stem, FIGURE_SVG, &picture->error);
    if (picture->result == RENDER_DONE && report->extra_format != FIGURE_SVG)
        picture->result =
            figure_render(report->staging.folder, picture->stem, report->extra_format, &picture->error);
}

static bool add_image(struct text *out, const char *folder, const struct picture *picture)
{
    char *path = string_format("%s/%s.svg", folder, picture->stem);
    char *svg;
    size_t length;
    bool found = picture->result == RENDER_DONE && file_read(path, &svg, &length) == 0;
    free(path);
    if (!found)
        return false;
    /* A figure may grow by half to fill the page, and shrink by a third before it scrolls. */
    int width = picture->figure.width;
    text_addf(out, "<div class=\"scroller\"><img width=\"%d\" height=\"%d\" style=\"--width: %dpx\" alt=\"",
              width, picture->figure.height, width);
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
static void add_figure(struct text *out, const char *folder, const struct picture *picture)
{
    if (!picture->figure.title) {
        html_prose(out, "p class=\"caption\"",
                   named("No %s figure: %s", picture->kind, picture->error.message).text);
        return;
    }
    text_addf(out, "<figure id=\"%s\">\n", picture->stem);
    if (!add_image(out, folder, picture))
        html_element(
            out, "p class=\"banner\"",
            "The %s figure is not drawn, as gnuplot %s. To draw it, run beside this page: gnuplot %s.gp",
            picture->kind, picture->result == RENDER_NO_GNUPLOT ? "is not installed" : "failed",
            picture->stem);
    text_add(out, "<figcaption>");
    if (picture->figure.needs_caption)
        html_element(out, "p", "%s. %s", picture->figure.title, picture->figure.caption);
    if (picture->figure.note)
        html_prose(out, "p", capitalise(picture->figure.note));
    html_element(out, "p class=\"files\"", "From %s.gp and %s.dat, in the report's folder. ", picture->stem,
                 picture->stem);
    text_add(out, "</figcaption>\n</figure>\n");
}

bool draft_finish(struct text *out, struct draft *draft, struct report *report)
{
    struct picture *pictures = draft->pictures;
    for (size_t i = 0; i < draft->count; i++)
        if (pictures[i].figure.title && !figure_write(&pictures[i].figure, &report->staging, pictures[i].stem,
                                                      FIGURE_SVG, &report->error))
            return false;
    parallel_for(draft->count, report->threads, render, &(struct rendering){report, pictures});
    size_t done = 0;
    for (size_t i = 0; i < draft->count; i++) {
        report->lacks_gnuplot |= pictures[i].result == RENDER_NO_GNUPLOT;
        if (pictures[i].result == RENDER_FAILED)
            error_record(&report->undrawn, 0, "the %s figure is missing from it: %s", pictures[i].stem,
                         pictures[i].error.message);
        text_add_bytes(out, draft->html.data + done, pictures[i].offset - done);
        done = pictures[i].offset;
        add_figure(out, report->staging.folder, &pictures[i]);
    }
    text_add_bytes(out, draft->html.data + done, draft->html.length - done);
    return true;
}

void draft_free(struct draft *draft)
{
    for (size_t i = 0; i < draft->count; i++) {
        free(draft->pictures[i].stem);
        figure_free(&draft->pictures[i].figure);
    }
    free(draft->pictures);
    text_free(&draft->html);
    *draft = (struct draft){0};
}
