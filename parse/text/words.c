#include "parse/text/words.h"

#include "parse/text/plain_number.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define BIT(column) (UINT64_C(1) << (column))

enum cell_form {
    FORM_NUMBER,
    FORM_MEASURED,
    FORM_WORD,
    FORM_PHRASE,
    FORM_LABEL,
    FORM_EMPTY
};

#define HEADING(text, form)                                                                                  \
    {                                                                                                        \
        text, sizeof(text) - 1, FORM_##form                                                                  \
    }
/* Of nvprof and nsys. Each comes before any that is its own start. */
static const struct known_heading {
    const char *text;
    size_t length;
    enum cell_form form;
} KNOWN[] = {
    /* clang-format off */
    HEADING("Name", PHRASE), HEADING("Time", MEASURED), HEADING("Type", LABEL), HEADING("Calls", NUMBER),
    HEADING("Count", NUMBER), HEADING("Avg Size", NUMBER), HEADING("Min Size", NUMBER), HEADING("Max Size", NUMBER),
    HEADING("Avg", MEASURED), HEADING("Min", MEASURED), HEADING("Max", MEASURED), HEADING("Med", NUMBER),
    HEADING("Total Size", NUMBER), HEADING("Total Time", NUMBER), HEADING("Total HtoD Migration Size", NUMBER),
    HEADING("Total DtoH Migration Size", NUMBER), HEADING("Total CPU Page Faults", NUMBER),
    HEADING("Total GPU PageFaults", NUMBER), HEADING("Total GPU Page Faults", NUMBER), HEADING("Total", NUMBER),
    HEADING("Minimum Virtual Address", NUMBER), HEADING("Maximum Virtual Address", NUMBER),
    HEADING("CPU Page Faults", NUMBER), HEADING("CPU Instruction Address", PHRASE),
    HEADING("Average", NUMBER), HEADING("Minimum", NUMBER), HEADING("Maximum", NUMBER), HEADING("StdDev", NUMBER),
    HEADING("Num Calls", NUMBER), HEADING("Instances", NUMBER), HEADING("Operations", NUMBER),
    HEADING("Operation", PHRASE), HEADING("Category", WORD), HEADING("Style", WORD), HEADING("Range", PHRASE),
    HEADING("Start", MEASURED), HEADING("Duration", MEASURED), HEADING("Grid Size", NUMBER),
    HEADING("Block Size", NUMBER), HEADING("Regs*", NUMBER), HEADING("SSMem*", MEASURED), HEADING("DSMem*", MEASURED),
    HEADING("Size", MEASURED), HEADING("Throughput", MEASURED), HEADING("SrcMemType", WORD),
    HEADING("DstMemType", WORD), HEADING("Device", PHRASE), HEADING("Context", NUMBER), HEADING("Stream", NUMBER),
    HEADING("Src Dev", PHRASE), HEADING("Src Ctx", NUMBER), HEADING("Dst Dev", PHRASE), HEADING("Dst Ctx", NUMBER),
    HEADING("Unified Memory", MEASURED), HEADING("Virtual Address", NUMBER), HEADING("CorrId", NUMBER),
    HEADING("GrdX", NUMBER), HEADING("GrdY", NUMBER), HEADING("GrdZ", NUMBER), HEADING("BlkX", NUMBER),
    HEADING("BlkY", NUMBER), HEADING("BlkZ", NUMBER), HEADING("Reg/Trd", NUMBER), HEADING("StcSMem", NUMBER),
    HEADING("DymSMem", NUMBER), HEADING("Bytes", NUMBER), HEADING("Thru", NUMBER),
    HEADING("SrcMemKd", WORD), HEADING("DstMemKd", WORD),
    HEADING("Ctx", NUMBER), HEADING("GreenCtx", NUMBER), HEADING("Strm", NUMBER), HEADING("Result", NUMBER),
    HEADING("Pid", NUMBER), HEADING("Tid", NUMBER), HEADING("T-Pri", NUMBER), HEADING("Thread Name", PHRASE),
    /* clang-format on */
};

static bool is_blank(char character)
{
    return character == ' ' || character == '\t';
}

static size_t word_end(struct cell line, size_t at)
{
    for (; at + 8 <= line.length; at += 8) {
        uint64_t characters = eight_characters(line.text + at);
        uint64_t up_to_blank = (characters - EACH_BYTE('!')) & ~characters & EACH_BYTE(0x80);
        if (up_to_blank) {
            at += (size_t)__builtin_ctzll(up_to_blank) / 8;
            break;
        }
    }
    while (at < line.length && !is_blank(line.text[at]))
        at++;
    return at;
}

/* Removes the known heading, with any unit in brackets, that starts `rest`. NULL if none does. */
static const struct known_heading *take_heading(struct cell *rest, struct cell *heading)
{
    for (const struct known_heading *known = KNOWN; rest->length && known < KNOWN + COUNT_OF(KNOWN);
         known++) {
        size_t end = known->length;
        if ((*rest->text | ' ') != (*known->text | ' ') || cell_shared_length(*rest, known->text) < end ||
            (end < rest->length && !is_blank(rest->text[end]) && rest->text[end] != '('))
            continue;
        struct cell unit = cell_trim((struct cell){rest->text + end, rest->length - end});
        const char *closing = unit.length && *unit.text == '(' ? memchr(unit.text, ')', unit.length) : NULL;
        *heading = (struct cell){rest->text, closing ? (size_t)(closing + 1 - rest->text) : end};
        *rest = cell_trim((struct cell){rest->text + heading->length, rest->length - heading->length});
        return known;
    }
    return NULL;
}

static size_t count_headings(struct cell cell)
{
    size_t count = 0;
    for (struct cell heading; count <= WORD_COLUMN_LIMIT && take_heading(&cell, &heading);)
        count++;
    return cell.length ? 0 : count;
}

bool headings_part(struct row *headings)
{
    bool parted = false;
    for (size_t i = 0; i < headings->count && headings->count <= WORD_COLUMN_LIMIT; i++) {
        struct cell rest = headings->cells[i];
        bool one_word =
            word_end(rest, 0) == rest.length && !(rest.length && memchr(rest.text, ')', rest.length - 1));
        size_t count = one_word ? 1 : count_headings(rest);
        if (count < 2)
            continue;
        headings->cells =
            memory_reserve(headings->cells, &headings->capacity, headings->count + count, sizeof rest);
        memmove(headings->cells + i + count, headings->cells + i + 1,
                (headings->count - i - 1) * sizeof rest);
        headings->count += count - 1;
        for (size_t j = 0; j < count; j++)
            take_heading(&rest, &headings->cells[i + j]);
        parted = true;
    }
    return parted;
}

struct column_forms headings_forms(const struct row *headings)
{
    if (headings->count > WORD_COLUMN_LIMIT)
        return (struct column_forms){0};
    uint64_t masks[FORM_EMPTY + 1] = {0};
    bool all_known = true;
    for (size_t i = 0; i < headings->count; i++) {
        struct cell rest = headings->cells[i];
        struct cell heading;
        const struct known_heading *known = take_heading(&rest, &heading);
        all_known &= !rest.length;
        if (!rest.length)
            masks[known ? known->form : FORM_EMPTY] |= BIT(i);
    }
    return (struct column_forms){headings->count,    masks[FORM_MEASURED], masks[FORM_WORD],
                                 masks[FORM_PHRASE], masks[FORM_LABEL],    masks[FORM_EMPTY],
                                 all_known};
}

/* The length of `(3200 1 1)` at the start of the text, or 0. */
static size_t dimensions_length(struct cell text)
{
    size_t blanks = 0;
    size_t at = 1;
    for (; at < text.length && *text.text == '(' &&
           (text.text[at] == ' ' || isdigit((unsigned char)text.text[at]));
         at++)
        blanks += text.text[at] == ' ';
    return blanks == 2 && at < text.length && text.text[at] == ')' ? at + 1 : 0;
}

static bool is_program_counter(struct cell text)
{
    return text.length > strlen("PC 0x") && memcmp(text.text, "PC 0x", strlen("PC 0x")) == 0;
}

static struct cell take_word(struct cell *line)
{
    size_t length = !line->length || isdigit((unsigned char)*line->text) ? 0
                    : is_program_counter(*line)                          ? strlen("PC 0x")
                                                                         : dimensions_length(*line);
    struct cell word = {line->text, word_end(*line, length)};
    *line = cell_trim((struct cell){line->text + word.length, line->length - word.length});
    return word;
}

static struct cell take_last_word(struct cell *line)
{
    const char *end = line->text + line->length;
    const char *start = end;
    while (start > line->text && !is_blank(start[-1]))
        start--;
    const char *bracket = end > start && end[-1] == ')' ? memrchr(line->text, '(', line->length) : NULL;
    if (bracket && dimensions_length((struct cell){bracket, (size_t)(end - bracket)}))
        start = bracket;
    else if (start - line->text >= 3 &&
             is_program_counter((struct cell){start - 3, (size_t)(end - start) + 3}))
        start -= 3;
    *line = cell_trim((struct cell){line->text, (size_t)(start - line->text)});
    return (struct cell){start, (size_t)(end - start)};
}

static bool starts_with_number(struct cell text)
{
    return text.length && (isdigit((unsigned char)*text.text) || *text.text == '-' ||
                           dimensions_length(text) || is_program_counter(text));
}

static bool is_known_word(struct cell cell)
{
    return cell_is_any(cell, ANY_OF("Device", "Pageable", "Pinned", "Managed", "Array", "Unknown",
                                    "CUDA_KERNEL", "MEMORY_OPER", "CUDA_API", "PushPop", "StartEnd"));
}

static bool has_form(struct cell cell, const struct column_forms *forms, size_t column)
{
    if (forms->labels & BIT(column))
        return true;
    if (cell_blank(cell))
        return cell.length;
    /* It has swallowed cells before the name of an operation. */
    const char *bracket = forms->phrases & BIT(column) ? memchr(cell.text + 1, '[', cell.length - 1) : NULL;
    struct cell rest = {bracket, bracket ? (size_t)(cell.text + cell.length - bracket) : 0};
    if (bracket && (cell_take_prefix(&rest, "[CUDA ") || cell_take_prefix(&rest, "[Unified ")))
        return false;
    return forms->words & BIT(column) ? is_known_word(cell)
                                      : starts_with_number(cell) == !(forms->phrases & BIT(column));
}

static struct cell take_label(struct cell *line)
{
    bool labelled = !starts_with_number(*line) && memchr(line->text, ':', line->length);
    struct cell rest = *line;
    struct cell label = labelled ? cell_take_until(&rest, ':') : CELL_EMPTY;
    /* A C++ name has two colons. */
    if (!labelled || (label.text + label.length + 1 == rest.text && rest.length && *rest.text == ':'))
        return CELL_EMPTY;
    *line = rest;
    return label;
}

static struct cell take_last_label(struct cell *line)
{
    if (!line->length || line->text[line->length - 1] != ':')
        return CELL_EMPTY;
    struct cell last = take_last_word(line);
    const char *start = cell_is(last, "Range:") ? last.text : take_last_word(line).text;
    return (struct cell){start, (size_t)(last.text + last.length - start)};
}

/* Whether the columns after `column` up to the next phrase, and the start of that, are what `rest` begins
 * with. */
static bool is_followed_rightly(struct cell rest, const struct column_forms *forms, size_t column,
                                uint64_t blank)
{
    while (!(forms->phrases & ~blank & BIT(++column)))
        if (!(blank & BIT(column)) && !has_form(take_word(&rest), forms, column))
            return false;
    struct cell next = take_word(&rest);
    return has_form(next, forms, column) && !is_known_word(next) &&
           (!cell_blank(next) || (forms->phrases & ~blank) >> column > 1);
}

static struct cell take_phrase(struct cell *line, const struct column_forms *forms, size_t column,
                               uint64_t blank)
{
    struct cell word = take_word(line);
    const char *start = word.text;
    /* With no number between two phrases, only the index after a GPU's name shows where the first ends. */
    bool touches_next = forms->phrases & BIT(column + 1);
    while (line->length &&
           !(is_followed_rightly(*line, forms, column, blank) && (!touches_next || strchr("(-", *word.text))))
        word = take_word(line);
    return (struct cell){start, (size_t)(word.text + word.length - start)};
}

/* The number of columns if there is none. */
static size_t find_last_phrase(const struct column_forms *forms, uint64_t blank)
{
    uint64_t phrases = forms->phrases & ~blank;
    return phrases ? WORD_COLUMN_LIMIT - 1 - (size_t)__builtin_clzll(phrases) : forms->count;
}

void row_take_words(struct row *row, struct cell line, const struct column_forms *forms, uint64_t blank)
{
    row->cells = memory_reserve(row->cells, &row->capacity, forms->count + 1, sizeof *row->cells);
    row->count = forms->count;
    row->open_quote = false;
    line = cell_trim(line);
    blank |= forms->empty;
    uint64_t phrases = forms->phrases & ~blank;
    size_t last_phrase = find_last_phrase(forms, blank);
    for (size_t i = 0; i < last_phrase; i++)
        row->cells[i] = blank & BIT(i)           ? CELL_EMPTY
                        : forms->labels & BIT(i) ? take_label(&line)
                        : phrases & BIT(i)       ? take_phrase(&line, forms, i, blank)
                                                 : take_word(&line);
    for (size_t i = forms->count; i-- > last_phrase + 1;)
        row->cells[i] = blank & BIT(i)           ? CELL_EMPTY
                        : forms->labels & BIT(i) ? take_last_label(&line)
                                                 : take_last_word(&line);
    row->cells[last_phrase] = line;
}

bool row_split_words(struct row *row, struct cell line, const struct column_forms *forms, uint64_t blank)
{
    row_take_words(row, line, forms, blank);
    blank |= forms->empty;
    size_t last_phrase = find_last_phrase(forms, blank);
    struct cell rest = row->cells[last_phrase];
    /* A number that is left over means that the others may stand under the wrong headings. */
    bool fits = last_phrase == forms->count ? !rest.length
                                            : last_phrase + 1 == forms->count || cell_blank(rest) ||
                                                  !starts_with_number(take_last_word(&rest));
    for (size_t i = 0; i < forms->count; i++)
        fits = fits && ((blank & BIT(i)) || has_form(row->cells[i], forms, i));
    return fits && forms->count;
}
