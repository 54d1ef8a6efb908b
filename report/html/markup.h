/* Documents as HTML. */
#ifndef UMSCOPE_REPORT_HTML_MARKUP_H
#define UMSCOPE_REPORT_HTML_MARKUP_H

#include "report/render/document.h"

/* Cleaned and escaped, for an element's text or a quoted attribute. */
void html_text(struct text *out, const char *text);
/* <TAG>TEXT</TAG>; `tag` may carry attributes of ours. */
PRINTF_LIKE(3) void html_element(struct text *out, const char *tag, const char *format, ...);

/* The same for a sentence, in which `commands to type` are set apart. */
void html_prose(struct text *out, const char *tag, const char *text);

struct html_context {
    int level; /* of a BLOCK_HEADING; sub-headings are one deeper */
    /* Where the sub-headings are findings, their ids are this with "-1", "-2" and so on; otherwise NULL. */
    const char *finding_stem;
    size_t explorer; /* the number of the explorer that focused findings lead to, or 0 for none */
    size_t position; /* of the run in that explorer */
};

void html_blocks(struct text *out, const struct document *document, struct html_context context);
/* The same, and frees the document. */
void html_document(struct text *out, struct document *document, struct html_context context);
/* As a data: URL, which keeps the page in one file and the image's ids and scripts apart from the page's. */
void html_svg_url(struct text *out, const char *svg, size_t length);

#endif
