#include "trace/text.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define REPLACEMENT "\xEF\xBF\xBD"

void text_add_bytes(struct text *text, const char *bytes, size_t length)
{
    text->data = memory_reserve(text->data, &text->capacity, text->length + length + 1, 1);
    if (length)
        memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void text_add(struct text *text, const char *string)
{
    text_add_bytes(text, string, strlen(string));
}

void text_addf(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *string = string_vformat(format, arguments);
    va_end(arguments);
    text_add(text, string);
    free(string);
}

void text_join(struct text *text, const char *separator, const char *string)
{
    if (text->length)
        text_add(text, separator);
    text_add(text, string);
}

char *text_take(struct text *text)
{
    char *string = text->data ? text->data : string_slice("", 0);
    *text = (struct text){0};
    return string;
}

void text_free(struct text *text)
{
    free(text->data);
    *text = (struct text){0};
}

char *string_escaped(const char *string, const char *specials, char escape)
{
    struct text escaped = {0};
    for (const char *at = string; *at; at++) {
        text_add_bytes(&escaped, &escape, strchr(specials, *at) ? 1 : 0);
        text_add_bytes(&escaped, at, 1);
    }
    return text_take(&escaped);
}

/* Returns the length of the character at `at`, or 0 if the bytes are not UTF-8. */
static size_t decode(const unsigned char *at, uint32_t *character)
{
    static const uint32_t SMALLEST[] = {0, 0, 0x80, 0x800, 0x10000};
    *character = at[0];
    if (at[0] < 0x80)
        return 1;
    if (at[0] < 0xC0 || at[0] > 0xF4)
        return 0;
    size_t length = 2 + (size_t)(at[0] >= 0xE0) + (size_t)(at[0] >= 0xF0);
    *character &= 0x7FU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xC0) != 0x80)
            return 0;
        *character = *character << 6 | (at[i] & 0x3FU);
    }
    bool surrogate = *character >= 0xD800 && *character <= 0xDFFF;
    return *character < SMALLEST[length] || *character > 0x10FFFF || surrogate ? 0 : length;
}

static bool is_printable(uint32_t c)
{
    bool control = c < 0x20 || (c >= 0x7F && c <= 0x9F);
    bool reorders = (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
    bool invalid_in_xml = c == 0xFFFE || c == 0xFFFF;
    return !control && !reorders && !invalid_in_xml;
}

char *text_clean(const char *string, size_t max_characters)
{
    struct text clean = {0};
    size_t last_start = 0;
    size_t plain = 0;
    while (string[plain] >= ' ' && string[plain] <= '~')
        plain++;
    if (!string[plain] && (!max_characters || plain <= max_characters))
        return string_slice(string, plain);
    for (size_t characters = 0; *string; characters++) {
        if (max_characters && characters == max_characters) {
            clean.length = last_start;
            text_add(&clean, "…");
            break;
        }
        last_start = clean.length;
        uint32_t character;
        size_t length = decode((const unsigned char *)string, &character);
        if (length && is_printable(character))
            text_add_bytes(&clean, string, length);
        else
            text_add(&clean, strchr("\t\n\r", *string) ? " " : REPLACEMENT);
        string += length ? length : 1;
    }
    return text_take(&clean);
}

size_t text_characters(const char *string)
{
    size_t characters = 0;
    for (; *string; string++)
        characters += (*string & 0xC0) != 0x80;
    return characters;
}

bool string_starts_any(const char *string, const char *const *starts)
{
    while (*starts && !string_starts(string, *starts))
        starts++;
    return *starts != NULL;
}

bool string_contains_any(const char *string, const char *const *parts)
{
    while (*parts && !strstr(string, *parts))
        parts++;
    return *parts != NULL;
}
