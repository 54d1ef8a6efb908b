#include "parse/text/line.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum {
    USUAL_LINE_BYTES = 256
};

static bool between(char byte, char low, char high)
{
    return byte >= low && byte <= high;
}

/*
 * Colours and cursor movement (CSI), window titles (OSC), and the short sequences such as `tput sgr0` gives.
 */
static const char *skip_escape(const char *at, const char *end)
{
    char introducer = *++at;
    if (introducer == ']') {
        while (at < end && *at != '\a' && *at != '\033')
            at++;
        return at + (at < end && *at == '\a');
    }
    at += introducer == '[';
    while (at < end && between(*at, ' ', introducer == '[' ? '?' : '/'))
        at++;
    return at + (at < end);
}

/* Returns what follows the character at `at`, which is not printable ASCII. */
static const char *add_unusual(struct text *text, const char *at, const char *end)
{
    /* Web pages keep blanks with no-break spaces, and locales group digits with the last three. */
    static const char *const STAND_INS[][2] = {{BYTE_ORDER_MARK, ""}, {"\u200b", ""},  {"\u00a0", " "},
                                               {"\u202f", " "},       {"\u2009", " "}, {"\u2019", "'"}};
    if (*at == '\033')
        return skip_escape(at, end);
    for (size_t i = 0; i < COUNT_OF(STAND_INS); i++)
        if (strncmp(at, STAND_INS[i][0], strlen(STAND_INS[i][0])) == 0) {
            text_add(text, STAND_INS[i][1]);
            return at + strlen(STAND_INS[i][0]);
        }
    /* A NUL stands for lost bytes: dropping it could join two halves of different numbers. */
    text_add_bytes(text, *at ? at : "?", 1);
    return at + 1;
}

static void add_cleaned(struct text *text, const char *at, const char *end)
{
    while (at < end) {
        const char *plain = at;
        at = skip_printable(at, end);
        text_add_bytes(text, plain, (size_t)(at - plain));
        if (at < end)
            at = add_unusual(text, at, end);
    }
}

const char *line_find_tag(const char *text, int *rank, const char **rest)
{
    for (; (text = strchr(text, '[')); text++)
        if ((*rest = rank_after_tag(text, rank)))
            return text;
    return NULL;
}

/* A Jupyter notebook keeps each line of output as a JSON string, on an indented line of its own. */
static bool add_from_notebook(struct text *text, const char *at, const char *end)
{
    static const char ENDING[] = "\\n\"";
    end -= end > at && end[-1] == ',';
    if (end - at < (ptrdiff_t)sizeof ENDING || memcmp(end - strlen(ENDING), ENDING, strlen(ENDING)) != 0)
        return false;
    json_t *string = json_loadb(at, (size_t)(end - at), JSON_DECODE_ANY, NULL);
    bool is_string = json_is_string(string);
    if (is_string) {
        const char *value = json_string_value(string);
        size_t length = json_string_length(string);
        while (length && strchr("\r\n", value[length - 1]))
            length--;
        add_cleaned(text, value, value + length);
    }
    json_decref(string);
    return is_string;
}

static const char *find_line_end(const char *at, const char *end)
{
    while (at < end && *at != '\r' && *at != '\n')
        at = skip_printable(at + 1, end);
    return at;
}

bool line_too_long(const struct line *line, struct error *error)
{
    return error_at(error, line->number, "the line is longer than the limit of 1 MiB");
}

bool line_take(struct line *line, const struct line_block *block, size_t *offset, struct error *error)
{
    const char *start = block->data + *offset;
    const char *unusual = skip_printable(start, block->data + block->length);
    const char *end = find_line_end(unusual, block->data + block->length);
    line->number += !line->overwritten;
    if (end - start > LINE_LIMIT)
        return line_too_long(line, error);

    const char *next = end + (*end == '\r');
    bool line_feed = *next == '\n';
    *offset = (size_t)(next + line_feed - block->data);
    line->complete = *end != '\0';
    line->saw_line_feed |= line_feed;
    line->overwritten = !line_feed && line->saw_line_feed;

    struct text *buffer = &line->buffer;
    buffer->data = memory_reserve(buffer->data, &buffer->capacity, USUAL_LINE_BYTES, 1);
    buffer->data[buffer->length = 0] = '\0';
    if (!add_from_notebook(buffer, start, end)) {
        text_add_bytes(buffer, start, (size_t)(unusual - start));
        add_cleaned(buffer, unusual, end);
    }
    while (buffer->length && buffer->data[buffer->length - 1] == ' ')
        buffer->data[--buffer->length] = '\0';
    line->text = rank_skip(margin_skip(line->margin, buffer->data), &line->rank);
    line->length = buffer->length - (size_t)(line->text - buffer->data);
    return true;
}

void line_skip(struct line *line, size_t count)
{
    line->number += (int64_t)count - line->overwritten;
    line->saw_line_feed = true;
    line->overwritten = false;
}
