/* A report's figures: written and drawn in a folder, then placed in the page. */
#ifndef UMSCOPE_REPORT_HTML_GALLERY_H
#define UMSCOPE_REPORT_HTML_GALLERY_H

#include "report/html/outline.h"

/* In place of a chapter's index: with the conclusion, and about all chapters. */
#define HEADLINE SIZE_MAX
#define OVERVIEW (SIZE_MAX - 1)

struct picture {
    const char *kind; /* "timeline" */
    char *stem;       /* of its files */
    size_t chapter;
    bool possible; /* otherwise `error` says what the input lacks */
    struct figure figure;
    enum render_result result;
    struct error error;
};

struct gallery {
    const char *folder;
    enum figure_format extra_format; /* drawn as well as the SVG that the page embeds */
    struct picture *pictures;
    size_t count;
};

/* Fails only if a script cannot be written; each picture has its own result. Free it either way. */
bool gallery_draw(struct gallery *gallery, const struct outline *outline, unsigned threads,
                  struct error *error);
/* The first picture with this result, or NULL. */
const struct picture *gallery_find(const struct gallery *gallery, enum render_result result);
/* The pictures of one chapter, and why any is missing. */
void gallery_add(struct text *out, const struct gallery *gallery, size_t chapter);
void gallery_free(struct gallery *gallery);

#endif
