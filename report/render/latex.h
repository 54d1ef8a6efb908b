#ifndef UMSCOPE_REPORT_RENDER_LATEX_H
#define UMSCOPE_REPORT_RENDER_LATEX_H

#include "report/render/document.h"

/*
 * For pdflatex with booktabs, to \input. Tables become tabulars that fit a two-column paper, caveats notes,
 * and the rest comments; facts stand in where there is no table. Each tabular makes its own float, unless it
 * is in one.
 */
void latex_render(struct text *out, const struct document *document);

#endif
