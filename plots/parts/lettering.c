#include "plots/parts/lettering.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define SPARE 1.04       /* for hinting, and for a script that is made a little smaller: see setup.gp */
#define LINE_HEIGHT 1.12 /* from the ascent to the descent */
#define ELLIPSIS "…"
#define WORD_JOINER "\u2060" /* invisible */

enum {
    LONGEST_LABEL = 220, /* characters; gnuplot draws nothing from about 300 on */
    FIRST_GLYPH = ' ',
    GLYPH_COUNT = '~' - ' ' + 1
};

static const struct {
    const char *macro;
    double size;
    bool bold;
} STYLES[] = {
    [TEXT_BODY] = {"body_text", 1, false},        [TEXT_TITLE] = {"title_text", 1.4, true},
    [TEXT_STRONG] = {"strong_text", 1, true},     [TEXT_INVERSE] = {"inverse_text", 0.9, true},
    [TEXT_WARNING] = {"warning_text", 0.9, true}, [TEXT_SMALL] = {"small_text", 0.9, false},
    [TEXT_MUTED] = {"muted_text", 0.9, false},
};

/* Advances of the ASCII glyphs in hundredths of the font size, regular then bold. */
static const unsigned char ADVANCES[2][GLYPH_COUNT] = {
    {28, 28, 35, 56, 56, 89, 67, 19, 33,  33, 39, 58, 28, 33, 28, 28, 56, 56, 56, 56, 56, 56, 56, 56,
     56, 56, 28, 28, 58, 58, 58, 56, 102, 67, 67, 72, 72, 67, 61, 78, 72, 28, 50, 67, 56, 83, 72, 78,
     67, 78, 72, 67, 61, 72, 67, 94, 67,  67, 61, 28, 28, 28, 47, 56, 33, 56, 56, 50, 56, 56, 28, 56,
     56, 22, 22, 50, 22, 83, 56, 56, 56,  56, 33, 50, 28, 56, 50, 72, 50, 50, 50, 33, 26, 33, 58},
    {28, 33, 47, 56, 56, 89, 72, 24, 33, 33, 39, 58, 28, 33, 28, 28, 56, 56, 56, 56, 56, 56, 56, 56,
     56, 56, 33, 33, 58, 58, 58, 61, 98, 72, 72, 72, 72, 67, 61, 78, 72, 28, 56, 72, 61, 83, 72, 78,
     67, 78, 72, 67, 61, 72, 67, 94, 67, 67, 61, 33, 28, 33, 58, 56, 33, 56, 61, 56, 61, 56, 33, 61,
     61, 28, 28, 56, 28, 89, 61, 61, 61, 61, 39, 56, 33, 61, 56, 78, 56, 56, 50, 39, 28, 39, 58},
};

const char *lettering_macro(enum text_style style)
{
    return STYLES[style].macro;
}

double lettering_height(enum text_style style)
{
    return STYLES[style].size * LINE_HEIGHT * SPARE;
}

static size_t character_length(const char *at)
{
    size_t length = 1;
    while ((at[length] & 0xC0) == 0x80)
        length++;
    return length;
}

/* Other characters may come from any fallback font, so they get a generous width. */
static double character_width(const char *at, enum text_style style)
{
    static const char *const NARROW[] = {"µ", "×", "÷", "−", "†", "‡", "§"};
    double size = STYLES[style].size * SPARE;
    unsigned glyph = (unsigned)(unsigned char)*at - FIRST_GLYPH;
    if (glyph < GLYPH_COUNT)
        return size * ADVANCES[STYLES[style].bold][glyph] / 100;
    for (size_t i = 0; i < COUNT_OF(NARROW); i++)
        if (strncmp(at, NARROW[i], strlen(NARROW[i])) == 0)
            return size * 0.58;
    return size * 1.1;
}

/* Latin, Greek, Cyrillic, signs and the replacement character come with any system's fonts. */
bool lettering_is_rare(const char *text)
{
    for (; *text; text += character_length(text))
        if ((unsigned char)*text >= 0xD5 && (unsigned char)*text != 0xE2 && strncmp(text, "\uFFFD", 3) != 0)
            return true;
    return false;
}

double lettering_width(const char *text, enum text_style style)
{
    double width = 0;
    for (; *text; text += character_length(text))
        width += character_width(text, style);
    return width;
}

/* The bytes that fit, counted from the start. */
static size_t head_within(const char *text, enum text_style style, double width, size_t characters)
{
    const char *at = text;
    for (; *at && characters-- && (width -= character_width(at, style)) >= 0; at += character_length(at))
        continue;
    return (size_t)(at - text);
}

static const char *tail_within(const char *text, enum text_style style, double width, size_t characters)
{
    const char *tail = text + strlen(text);
    for (const char *at = tail; at > text && characters;) {
        if ((*--at & 0xC0) == 0x80)
            continue;
        if ((width -= character_width(at, style)) < 0)
            break;
        tail = at;
        characters--;
    }
    return tail;
}

char *lettering_fit(const char *raw, enum text_style style, double width)
{
    char *clean = text_clean(raw, 0);
    if (!clean[head_within(clean, style, width, LONGEST_LABEL)])
        return clean;
    double room = width - lettering_width(ELLIPSIS, style);
    size_t head = head_within(clean, style, 0.6 * room, LONGEST_LABEL / 2);
    const char *tail = tail_within(clean, style, 0.4 * room, LONGEST_LABEL / 3);
    char *fitted = room < 0 ? string_copy("") : string_format("%.*s" ELLIPSIS "%s", (int)head, clean, tail);
    free(clean);
    return fitted;
}

size_t lettering_break(const char *text, enum text_style style, double width)
{
    size_t length = head_within(text, style, width, LONGEST_LABEL);
    if (!text[length])
        return length;
    for (size_t blank = length; blank > 0; blank--)
        if (text[blank] == ' ')
            return blank;
    return length ? length : character_length(text);
}

/* Sequences that a terminal passes on as markup or reads as an escape. */
static bool needs_parting(const char *at)
{
    static const char *const SEQUENCES[] = {"]>", "&#", "\\U+"};
    for (size_t i = 0; i < COUNT_OF(SEQUENCES); i++)
        if (strncmp(at, SEQUENCES[i], strlen(SEQUENCES[i])) == 0)
            return true;
    return false;
}

void lettering_quote_bytes(struct text *script, const char *bytes)
{
    text_add(script, "\"");
    bool escaped = false;
    for (const unsigned char *at = (const unsigned char *)bytes; *at; at++) {
        /* Some versions would take a digit for the fourth of the escape before it. */
        escaped = *at < ' ' || *at > '~' || strchr("\"'`\\@#", *at) || (escaped && *at >= '0' && *at <= '9');
        text_addf(script, escaped ? "\\%03o" : "%c", *at);
    }
    text_add(script, "\"");
}

/*
 * Between single quotes gnuplot expands no backticks, macros or escapes, and '' is a quote; but only after
 * some other character. And a double quote there hides the rest of the line from its macros.
 */
static bool suits_single_quotes(const char *text)
{
    return *text != '\'' && !strstr(text, "''") && !strchr(text, '"');
}

void lettering_quote(struct text *script, const char *raw)
{
    char *clean = text_clean(raw, LONGEST_LABEL);
    bool plain = suits_single_quotes(clean);
    struct text parted = {0};
    text_add(&parted, "");
    for (const char *at = clean; *at; at++) {
        text_add_bytes(&parted, at, 1);
        if (plain && *at == '\'')
            text_add(&parted, "'");
        else if (needs_parting(at))
            text_add(&parted, WORD_JOINER);
    }
    if (plain)
        text_addf(script, "'%s'", parted.data);
    else
        lettering_quote_bytes(script, parted.data);
    text_free(&parted);
    free(clean);
}
