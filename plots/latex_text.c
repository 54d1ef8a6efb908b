#include "plots/latex_text.h"

#include <ctype.h>
#include <string.h>

enum {
    LONGEST_UNBROKEN = 8 /* characters of a long name between the places where it may wrap */
};

static const char *symbol_for(const char *character)
{
    static const char *const SYMBOLS[][2] = {
        {"\\", "\\textbackslash{}"},
        {"~", "\\textasciitilde{}"},
        {"^", "\\textasciicircum{}"},
        {"<", "\\textless{}"},
        {">", "\\textgreater{}"},
        {"|", "\\textbar{}"},
        {"`", "\\texttt{\\char18}"},
        {"\"", "\\texttt{\\char34}"},
        {"$", "$\\$$"}, /* in text it would come from a bitmap font */
        {"[", "{[}"},   /* these two would be read as part of the \\ before them */
        {"*", "{*}"},
        {"×", "$\\times$"},
        {"µ", "$\\mu$"},
        {"→", "$\\rightarrow$"},
        {"↔", "$\\leftrightarrow$"},
        {"≤", "$\\leq$"},
        {"≥", "$\\geq$"},
        {"≈", "$\\approx$"},
        {"±", "$\\pm$"},
        {"÷", "$\\div$"},
        {"−", "$-$"},
        {"·", "$\\cdot$"},
        {"†", "$\\dagger$"},
        {"‡", "$\\ddagger$"},
        {"§", "$\\mathsection$"},
        {"–", "--"},
        {"—", "---"},
        {"…", "\\dots{}"},
    };
    for (size_t i = 0; i < COUNT_OF(SYMBOLS); i++)
        if (strncmp(character, SYMBOLS[i][0], strlen(SYMBOLS[i][0])) == 0)
            return SYMBOLS[i][1];
    return NULL;
}

/* Of valid UTF-8. Returns its length in bytes. */
static size_t add_character(struct text *out, const char *at)
{
    size_t length = 1;
    while ((at[length] & 0xC0) == 0x80)
        length++;
    unsigned code = (unsigned char)*at & (length > 1 ? 0x7FU >> length : 0x7FU);
    for (size_t i = 1; i < length; i++)
        code = code << 6 | (at[i] & 0x3FU);
    /* pdflatex's default fonts have Latin-1's letters but for eth and thorn, and stop at a letter they lack.
     */
    bool is_letter = code >= 0xC0 && code <= 0xFF && (code | 0x20) != 0xF0 && (code | 0x20) != 0xFE;
    if (symbol_for(at))
        text_add(out, symbol_for(at));
    else if (length > 1 && !is_letter)
        text_addf(out, "{\\tiny U+%04X}", code);
    else if (strchr("#%&_{}", *at))
        text_addf(out, "\\%c", *at);
    else
        text_add_bytes(out, at, length);
    if (strchr("-',", *at) && at[1] == *at)
        text_add(out, "{}"); /* no ligature */
    return length;
}

void latex_escape(struct text *out, const char *text, bool breakable)
{
    size_t unbroken = 0;
    for (const char *at = text; *at;) {
        bool separates = strchr("_/:<,(", *at) != NULL;
        unbroken = *at == ' ' || *at == '\n' ? 0 : unbroken + 1;
        at += add_character(out, at);
        if (breakable && *at && *at != ' ' && unbroken >= (separates ? 1U : 2U) * LONGEST_UNBROKEN) {
            text_add(out, "\\allowbreak{}");
            unbroken = 0;
        }
    }
}

void latex_key(struct text *out, const char *text)
{
    for (; *text; text++)
        text_addf(out, "%c", isalnum((unsigned char)*text) ? *text : '-');
}
