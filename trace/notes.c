#include "trace/notes.h"

#include "trace/text.h"
#include "trace/units.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const struct note_type NOTE_SKIPPED_ROW = {
    "skipped_row", NOTE_READER_LOSS, "Totals leave out what was skipped; check whether the file was edited."};
const struct note_type NOTE_TRUNCATED = {
    "truncated", NOTE_READER_LOSS,
    "Totals cover only what precedes the cut; copy or record the profile again."};
const struct note_type NOTE_DROPPED_RECORDS = {
    "dropped_records", NOTE_PROFILER_LOSS,
    "Totals are lower bounds; profile a shorter run, or give the profiler larger buffers."};
const struct note_type NOTE_PROGRAM_FAILED = {"program_failed", NOTE_PROFILER_LOSS,
                                              "The profile may lack the end of the run."};
const struct note_type NOTE_PROFILER_WARNING = {"profiler_warning", NOTE_INFO, NULL};
const struct note_type NOTE_UNTIMED_RECORDS = {
    "untimed_records", NOTE_PROFILER_LOSS,
    "They are counted but left off time axes, and their time may be missing from totals."};

static size_t position_of(const struct notes *notes, const char *id)
{
    size_t at = 0;
    while (at < notes->count && strcmp(notes->items[at].id, id) != 0)
        at++;
    return at;
}

const struct note *notes_find(const struct notes *notes, const char *id)
{
    size_t at = position_of(notes, id);
    return at < notes->count ? &notes->items[at] : NULL;
}

const char *note_severity_id(unsigned severity)
{
    static const char *const IDS[] = {"info", "profiler_loss", "reader_loss"};
    return IDS[severity];
}

void notes_add(struct notes *notes, const struct note_type *type, int64_t count, int64_t line,
               const char *format, ...)
{
    size_t at = position_of(notes, type->id);
    if (at == notes->count) {
        APPEND(notes->items, notes->count, notes->capacity,
               (struct note){.id = string_copy(type->id),
                             .severity = type->severity,
                             .advice = string_copy(type->advice)});
    }
    struct note *note = &notes->items[at];
    if (__builtin_add_overflow(note->count, count, &note->count))
        note->count = INT64_MAX;
    if (note->message && !(line > 0 && line < note->first_line))
        return;
    free(note->message);
    va_list arguments;
    va_start(arguments, format);
    note->message = string_vformat(format, arguments);
    va_end(arguments);
    note->first_line = line;
}

void notes_merge(struct notes *into, const struct notes *from)
{
    for (size_t i = 0; i < from->count; i++) {
        const struct note *note = &from->items[i];
        struct note_type type = {note->id, note->severity, note->advice};
        notes_add(into, &type, note->count, note->first_line, "%s", note->message);
    }
}

const struct note *notes_loss(const struct notes *notes)
{
    for (size_t i = 0; i < notes->count; i++)
        if (notes->items[i].severity != NOTE_INFO)
            return &notes->items[i];
    return NULL;
}

char *note_describe(const struct note *note)
{
    enum {
        LONGEST_MESSAGE = 400
    };
    struct text text = {0};
    if (note->first_line)
        text_addf(&text, "line %" PRId64 ": ", note->first_line);
    char *message = text_clean(note->message, LONGEST_MESSAGE);
    size_t length = strlen(message);
    text_add_bytes(&text, message, length - (length && message[length - 1] == '.'));
    free(message);
    if (note->count > 1)
        text_addf(&text, " (%s in all)", format_count(note->count).text);
    text_add(&text, ".");
    if (note->advice)
        text_join(&text, " ", note->advice);
    return text_take(&text);
}

static void note_free(struct note *note)
{
    free(note->id);
    free(note->message);
    free(note->advice);
}

void notes_remove(struct notes *notes, const char *id)
{
    size_t at = position_of(notes, id);
    if (at == notes->count)
        return;
    note_free(&notes->items[at]);
    memmove(&notes->items[at], &notes->items[at + 1], (--notes->count - at) * sizeof *notes->items);
}

void notes_free(struct notes *notes)
{
    for (size_t i = 0; i < notes->count; i++)
        note_free(&notes->items[i]);
    free(notes->items);
    *notes = (struct notes){0};
}
