#include "report/export/preamble.h"

#include "report/identity.h"
#include "trace/code_lines.h"
#include "trace/recorded_words.h"
#include "trace/text.h"
#include "trace/version.h"

#include <inttypes.h>
#include <stdlib.h>

PRINTF_LIKE(2) static void put_line(struct writer *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *line = string_vformat(format, arguments);
    va_end(arguments);
    /* Well inside the reader's limit on a line. */
    write_and_free(out, text_clean(line, 100000));
    write_text(out, "\n");
    free(line);
}

#define KEY(name) "======== umscope: " name ": "

static void put_recorded(struct writer *out, const struct run *run)
{
    struct text words = {0};
    for (size_t i = 0; i < RECORDED_WORD_COUNT; i++)
        if ((run->recorded & RECORDED_WORDS[i].kinds) == RECORDED_WORDS[i].kinds &&
            run_has(run, RECORDED_WORDS[i].details))
            text_join(&words, " ", RECORDED_WORDS[i].word);
    if (words.length)
        put_line(out, KEY("recorded") "%s", words.data);
    text_free(&words);
}

static void put_facts(struct writer *out, const struct run *run)
{
    static const char *const KEYS[] = {"tool", "driver",      "host",       "platform",
                                       "cuda", "exit status", "exit signal"};
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        if (run_fact(run, KEYS[i]))
            put_line(out, KEY("%s") "%s", KEYS[i], run_fact(run, KEYS[i]));
    if (run->label.rank >= 0)
        put_line(out, KEY("rank") "%d", run->label.rank);
    if (known(run->page_size))
        put_line(out, KEY("page size") "%" PRId64, run->page_size);
    int64_t origin = run_fact(run, "origin") ? strtoll(run_fact(run, "origin"), NULL, 10) : 0;
    if (origin > 0)
        put_line(out, KEY("origin") "%" PRId64, origin - shift_to_zero(run));
}

static void put_device(struct writer *out, const struct device *device)
{
    struct text line = {0};
    text_addf(&line, "index=%d", device->index);
    if (device->compute_capability)
        text_addf(&line, " compute=%d.%d", device->compute_capability / 10, device->compute_capability % 10);
    if (known(device->memory_bytes))
        text_addf(&line, " memory=%" PRId64, device->memory_bytes);
    put_line(out, KEY("device") "%s name=%s", line.data, *device->name ? device->name : "GPU");
    text_free(&line);
}

static void put_notes(struct writer *out, const struct run *run)
{
    const struct note *earlier = notes_find(&run->notes, NOTE_ID_EXPORTED_WITH);
    for (size_t i = 0; i < run->notes.count; i++) {
        const struct note *note = &run->notes.items[i];
        bool raised_again = run->untimed_count && strcmp(note->id, NOTE_UNTIMED_RECORDS.id) == 0;
        if (!raised_again && strcmp(note->id, NOTE_ID_EXPORTED_START) != 0 &&
            (note != earlier || !run->window.limited))
            put_line(out, KEY("%s") "%s: %" PRId64 ": %s", note->severity == NOTE_INFO ? "note" : "loss",
                     note->id, note->count, note->message);
    }
    char *window = describe_window(run);
    if (window) {
        char *options = identity_window_options(&run->window);
        put_line(out, KEY("note") NOTE_ID_EXPORTED_PART ": 1: this export holds only %s", window);
        put_line(out, KEY("note") NOTE_ID_EXPORTED_WITH ": 1: %s %s %s",
                 earlier ? earlier->message : "it was exported", earlier ? "and again with" : "with",
                 options);
        free(options);
    }
    if (run_is_part(run) && run_has_its_start(run))
        put_line(out, KEY("note") NOTE_ID_EXPORTED_START ": 1: nothing was recorded before that");
    free(window);
}

void write_recording_preamble(struct writer *out, const struct run *run)
{
    write_text(out, "======== umscope: format 1\n" KEY("written by") "umscope " UMSCOPE_VERSION "\n");
    if (run->synthetic)
        put_line(out, KEY("synthetic") "%s", run->synthetic);
    put_facts(out, run);
    put_recorded(out, run);
    for (size_t i = 0; i < run->device_count; i++)
        if (run->devices[i].index >= 0)
            put_device(out, &run->devices[i]);
    put_notes(out, run);
    struct text code = {0};
    code_lines_write(run, shift_to_zero(run), &code);
    write_and_free(out, text_take(&code));
    char *prefix = known(run->pid) ? string_format("==%" PRId64 "==", run->pid) : string_copy("========");
    if (run->command)
        put_line(out, "%s Profiling application: %s", prefix, run->command);
    put_line(out, "%s Profiling result:", prefix);
    free(prefix);
}
