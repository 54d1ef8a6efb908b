/* Text for pdflatex, in captions and tables. */
#ifndef UMSCOPE_PLOTS_LATEX_TEXT_H
#define UMSCOPE_PLOTS_LATEX_TEXT_H

#include "trace/text.h"

#include <stdbool.h>

/* Of valid UTF-8. With `breakable`, a long name may wrap. */
void latex_escape(struct text *out, const char *text, bool breakable);
/* For a label: letters and digits, and a hyphen for any other byte. */
void latex_key(struct text *out, const char *text);

#endif
