/* Text in figures: how wide it will be, and the one way that it enters a gnuplot script. */
#ifndef UMSCOPE_PLOTS_PARTS_LETTERING_H
#define UMSCOPE_PLOTS_PARTS_LETTERING_H

#include "trace/text.h"

#include <stdbool.h>

/* Each is a macro in setup.gp. */
enum text_style {
    TEXT_BODY,
    TEXT_TITLE,
    TEXT_STRONG,
    TEXT_INVERSE,
    TEXT_WARNING,
    TEXT_SMALL,
    TEXT_MUTED,
};

const char *lettering_macro(enum text_style style);
double lettering_height(enum text_style style);
/* In em, set in Arial or a face with its metrics. The text must be valid UTF-8. */
double lettering_width(const char *text, enum text_style style);

/*
 * Any bytes, as clean text no wider than `width`. What is too long loses its middle, since names differ at
 * their ends.
 */
NEVER_NULL char *lettering_fit(const char *raw, enum text_style style, double width);
/* How many bytes of clean text go on a line of this width: whole words if possible, and never none. */
size_t lettering_break(const char *text, enum text_style style, double width);

/* Adds any bytes as a gnuplot string that runs nothing, and that every terminal shows as text. */
void lettering_quote(struct text *script, const char *raw);

/* Adds a string that runs nothing and keeps every byte, as a file's name must. */
void lettering_quote_bytes(struct text *script, const char *bytes);
/* Whether clean text may need a font that is not installed. */
bool lettering_is_rare(const char *text);

#endif
