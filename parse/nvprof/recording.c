/* The `======== umscope: KEY: VALUE` lines of docs/formats.md. */
#include "parse/nvprof/nvprof.h"
#include "trace/code_lines.h"
#include "trace/host.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const struct note_type NOTE_NOT_RECORDED = {"not_recorded", NOTE_INFO, NULL};
static const struct note_type NOTE_ROW_COUNT = {"row_count", NOTE_READER_LOSS,
                                                "Check whether the file was edited."};

static int64_t count_in(struct cell cell)
{
    int64_t count;
    return number_read_count(cell, '.', &count) ? count : UNKNOWN;
}

static void read_recorded(struct run *run, struct cell words)
{
    while (words.length) {
        struct cell word = cell_take_until(&words, ' ');
        for (size_t i = 0; i < RECORDED_WORD_COUNT; i++) {
            if (cell_is(word, RECORDED_WORDS[i].word)) {
                run->recorded |= RECORDED_WORDS[i].kinds;
                run->details |= RECORDED_WORDS[i].details;
            }
        }
    }
}

static void read_device(struct run *run, struct cell value)
{
    enum {
        LARGEST_CAPABILITY = 9999
    };
    int64_t index = -1;
    int64_t capability = 0;
    int64_t memory = UNKNOWN;
    while (value.length && !cell_take_prefix(&value, "name=")) {
        struct cell field = cell_take_until(&value, ' ');
        struct number number;
        if (cell_take_prefix(&field, "index="))
            index = count_in(field);
        else if (cell_take_prefix(&field, "memory="))
            memory = count_in(field);
        else if (cell_take_prefix(&field, "compute=") && number_read(field, '.', &number) == NUMBER_OK)
            number_scale(&number, 10, &capability);
    }
    index = index >= 0 && index <= INT_MAX ? index : -1;
    struct device *device = run_device(run, run_add_device(run, value.text, value.length, (int)index));
    if (device) {
        device->compute_capability = capability > 0 && capability <= LARGEST_CAPABILITY ? (int)capability : 0;
        device->memory_bytes = memory;
    }
}

/* A note that an export carried over from its source gets its advice back, where the id is known here. */
static void read_note(struct log_process *process, int64_t line, enum note_severity severity,
                      struct cell value)
{
    static const struct note_type *const SHARED[] = {&NOTE_SKIPPED_ROW, &NOTE_TRUNCATED, &NOTE_ROW_COUNT,
                                                     &NOTE_PROFILER_WARNING};
    struct cell id = cell_take_until(&value, ':');
    int64_t count = count_in(cell_take_until(&value, ':'));
    if (cell_is(id, NOTE_UNTIMED_RECORDS.id))
        return; /* the rows raise it again */
    const struct note_type *type = message_note_type(id);
    for (size_t i = 0; i < COUNT_OF(SHARED); i++)
        type = cell_is(id, SHARED[i]->id) ? SHARED[i] : type;
    enum {
        MOST_NOTES = 64
    };
    char *name = string_slice(id.text, id.length);
    struct note_type unknown = {name, severity, NULL};
    bool usable = id.length && process->notes.count < MOST_NOTES &&
                  strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_") == id.length;
    if (!type)
        type = usable ? &unknown : severity == NOTE_INFO ? &NOTE_PROFILER_WARNING : &NOTE_DROPPED_RECORDS;
    notes_add(&process->notes, type, max64(count, 1), line, "%.*s", (int)value.length, value.text);
    free(name);
}

static void read_message(struct log_process *process, int64_t line, struct cell key, struct cell value)
{
    struct notes *notes = &process->notes;
    int length = (int)value.length;
    if (cell_is(key, "not recorded"))
        notes_add(notes, &NOTE_NOT_RECORDED, 1, line, "could not record %.*s", length, value.text);
    else if (cell_is(key, "dropped") && count_in(value) != 0)
        notes_add(notes, &NOTE_DROPPED_RECORDS, max64(count_in(value), 1), line,
                  "the profiler dropped records");
    else if (cell_is(key, "warning"))
        notes_add(notes, &NOTE_PROFILER_WARNING, 1, line, "%.*s", length, value.text);
    else if (cell_is(key, "note") || cell_is(key, "loss"))
        read_note(process, line, cell_is(key, "loss") ? NOTE_PROFILER_LOSS : NOTE_INFO, value);
    else if (cell_is(key, "exit status") && count_in(value) != 0)
        notes_add(notes, &NOTE_PROGRAM_FAILED, 1, line, "the program returned %.*s", length, value.text);
    else if (cell_is(key, "exit signal"))
        notes_add(notes, &NOTE_PROGRAM_FAILED, 1, line, "signal %.*s ended the program", length, value.text);
}

static void read_description(struct run *run, struct cell key, const char *text)
{
    static const char *const FACTS[] = {"driver",      "host",        FACT_PLATFORM, "origin",
                                        "exit status", "exit signal", "cuda"};
    struct cell value = cell_of(text);
    int64_t number = count_in(value);
    if (cell_is(key, "recorded"))
        read_recorded(run, value);
    else if (cell_is(key, "device"))
        read_device(run, value);
    else if (cell_is(key, "rank") && known(number) && number <= INT_MAX)
        run->label.rank = (int)number;
    else if (cell_is(key, "page size") && number >= KIB && number <= GIB && !(number & (number - 1)))
        run->page_size = number;
    else if (cell_is(key, "tool"))
        run_set_fact(run, "tool version", text);
    for (size_t i = 0; i < COUNT_OF(FACTS); i++)
        if (cell_is(key, FACTS[i]))
            run_set_fact(run, FACTS[i], text);
}

static enum framing begin_recording(struct reader *reader, struct cell version)
{
    version = cell_take_until(&version, ',');
    if (count_in(version) != 1) {
        error_record(reader->error, reader->line->number,
                     "it is a recording in format %.*s, and this umscope reads format 1; update umscope",
                     CELL_SHOWN(version));
        return FRAMING_FATAL;
    }
    struct log_process *process = process_new(reader->processes, reader->rank, UNKNOWN);
    process->run = sink_begin(reader->sink, "umscope-recording");
    process->run->details = DETAIL_TIMELINE;
    process->tool = &RECORDER;
    process->signs = SIGN_RECORDING_OPEN;
    reader->current = process;
    return FRAMING_HEADING;
}

static enum framing end_recording(struct log_process *process, int64_t line, struct cell value)
{
    int64_t promised = count_in(cell_take_until(&value, ' '));
    const struct note *skipped = notes_find(&process->notes, NOTE_SKIPPED_ROW.id);
    if (!known(promised) || !cell_take_prefix(&value, "row"))
        return FRAMING_HEADING;
    if (promised != process->rows && !skipped)
        notes_add(&process->notes, &NOTE_ROW_COUNT, 1, line,
                  "the recording says that it has %s rows, but it has %s", format_count(promised).text,
                  format_count(process->rows).text);
    process->signs = (process->signs & ~(unsigned)SIGN_RECORDING_OPEN) | SIGN_ENDED;
    return FRAMING_HEADING;
}

static void mark_synthetic(char **mark, struct cell reason)
{
    if (!*mark)
        *mark = reason.length ? string_slice(reason.text, reason.length) : string_copy("no reason given");
}

enum framing recording_read_key(struct reader *reader, struct cell text)
{
    if (cell_take_prefix(&text, "format "))
        return begin_recording(reader, text);
    struct cell key = cell_take_until(&text, ':');
    struct log_process *process = reader->current;
    bool recording = process && (process->signs & SIGN_RECORDING_OPEN);
    if (cell_is(key, "synthetic"))
        mark_synthetic(recording ? &process->synthetic : &reader->processes->synthetic, text);
    if (!recording)
        return FRAMING_MESSAGE;
    if (cell_is(key, "end"))
        return end_recording(process, reader->line->number, text);
    if (code_line_read(process->run, key.text, key.length, text.text, text.length))
        return FRAMING_MESSAGE;
    read_message(process, reader->line->number, key, text);
    char *value = string_slice(text.text, text.length);
    read_description(process->run, key, value);
    free(value);
    return FRAMING_MESSAGE;
}

static void finish(struct log_process *process)
{
    struct run *run = process->run;
    if ((process->signs & SIGN_RECORDING_OPEN) && !notes_find(&run->notes, NOTE_TRUNCATED.id))
        notes_add(&run->notes, &NOTE_TRUNCATED, 1, 0, "the recording has no `end` line, so it was cut short");
}

const struct log_tool RECORDER = {PROFILER_UMSCOPE, finish};
