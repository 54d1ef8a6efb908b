#include "report/export/writer.h"

#include <inttypes.h>
#include <stdlib.h>

void writer_flush(struct writer *out)
{
    fwrite(out->buffer, 1, out->length, out->file);
    out->length = 0;
}

void write_slowly(struct writer *out, const char *bytes, size_t length)
{
    writer_flush(out);
    fwrite(bytes, 1, length, out->file);
}

void write_and_free(struct writer *out, char *text)
{
    write_text(out, text);
    free(text);
}

static inline void write_digits(struct writer *out, uint64_t value, unsigned base)
{
    char digits[20];
    size_t at = sizeof digits;
    do
        digits[--at] = "0123456789abcdef"[value % base];
    while (value /= base);
    write_bytes(out, digits + at, sizeof digits - at);
}

void write_unsigned(struct writer *out, uint64_t value)
{
    write_digits(out, value, 10);
}

void write_integer(struct writer *out, int64_t value)
{
    if (!known(value))
        return;
    if (value < 0)
        write_text(out, "-");
    write_unsigned(out, (uint64_t)(value < 0 ? -value : value));
}

void write_hexadecimal(struct writer *out, uint64_t value)
{
    write_text(out, "0x");
    write_digits(out, value, 16);
}

struct name_forms name_forms_new(const struct analysis *analysis, char *(*convert)(const char *raw))
{
    const struct names *names = &analysis->run->names;
    size_t count = names->count + 1 + analysis->arrays.count;
    return (struct name_forms){names, &analysis->arrays, convert, memory_zeroed(count, sizeof(char *)),
                               count};
}

const char *name_form(struct name_forms *forms, uint32_t name)
{
    if (!forms->forms[name])
        forms->forms[name] = forms->convert(names_text(forms->names, name));
    return forms->forms[name];
}

const char *array_form(struct name_forms *forms, const struct event *event, uint64_t address)
{
    const struct array *array = event_is(event, KINDS_ADDRESSED) ? arrays_at(forms->arrays, address) : NULL;
    if (!array)
        return NULL;
    char **form = forms->forms + forms->names->count + 1 + (array - forms->arrays->items);
    if (!*form)
        *form = forms->convert(array->name);
    return *form;
}

void name_forms_free(struct name_forms *forms)
{
    for (size_t i = 0; i < forms->count; i++)
        free(forms->forms[i]);
    free(forms->forms);
}

int64_t shift_to_zero(const struct run *run)
{
    return run->event_count ? max64(0, -run->events[0].start) : 0;
}

char *describe_window(const struct run *run)
{
    const struct window *window = &run->window;
    if (!window->limited)
        return NULL;
    if (window->range)
        return string_format("the range %s", window->range);
    if (!window->count)
        return string_copy("an empty stretch of time");
    return string_format("%" PRId64 " ns to %" PRId64 " ns", max64(window->spans[0].start, run->extent.start),
                         min64(window->spans[window->count - 1].end, run->extent.end));
}
