#include "parse/log/log.h"

#include "parse/foreign.h"
#include "parse/nsys_stats/nsys_stats.h"
#include "parse/nvprof/nvprof.h"
#include "parse/nvprof/trace_flow.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The first that recognises a header reads the table. */
static const struct section *const SECTIONS[] = {
    &NVPROF_SUMMARY,       &NSYS_TRACE,      &NVPROF_TRACE,           &NVPROF_UNIFIED,       &NSYS_SUMMARY,
    &NSYS_UNIFIED_SUMMARY, &NVPROF_COUNTERS, &NVPROF_LAUNCH_COUNTERS, &NVPROF_CUDA6_COUNTERS};

static const struct note_type NOTE_OTHER_OUTPUT = {
    "other_output", NOTE_INFO, "nvprof's --log-file keeps its output apart from the program's."};

static const struct note_type NOTE_ELIDED_ROWS = {
    "elided_rows", NOTE_READER_LOSS, "Totals that they may belong to are unknown; give the whole output."};

static const struct note_type NOTE_OPEN_END = {"open_end", NOTE_INFO,
                                               "If it was cut there, digits and later rows are missing."};

struct log {
    struct line line;
    struct log_processes processes;
    struct header candidate;
    char *lower; /* its line, in lower case */
    size_t lower_capacity;
    struct reader unranked;
    struct reader *idle; /* lent to ranks that have shown nothing, so that `N: text` lines cost no memory */
    struct readers readers;
    int64_t orphan_line;         /* the first row with no header above it */
    const char *foreign;         /* what a line has shown the log to be, should it hold no profile */
    int64_t skipped_report_line; /* the first of nsys's "SKIPPED:" lines about CUDA */
    int64_t wide_line;           /* the first other line over the limit of columns */
};

static bool close_table(struct reader *reader)
{
    const struct section *section = reader->section;
    bool closed = !section || !section->end || section->end(reader, reader->state);
    free(reader->state);
    reader->state = NULL;
    reader->section = NULL;
    reader->foreign_count = reader->elision = 0;
    return closed;
}

static const struct section *recognise(struct log *log, struct cell line)
{
    struct header *header = &log->candidate;
    char *lower = log->lower = memory_reserve(log->lower, &log->lower_capacity, line.length + 1, 1);
    for (size_t at = 0; at < line.length; at++)
        lower[at] = (char)tolower((unsigned char)line.text[at]);
    lower[line.length] = '\0';
    bool split = false;
    for (size_t i = 0; i < COUNT_OF(SECTIONS); i++) {
        const char *const *keyword = SECTIONS[i]->keywords;
        while (*keyword && !strstr(lower, *keyword))
            keyword++;
        if (!*keyword)
            continue;
        if (!split)
            header_read(header, line);
        split = true;
        if (SECTIONS[i]->recognise(header) ||
            (header->headings.count > COLUMN_LIMIT && header_has(header, *keyword)))
            return SECTIONS[i];
    }
    return NULL;
}

static struct log_process *current_process(struct reader *reader)
{
    if (!reader->current)
        reader->current = process_new(reader->processes, reader->rank, UNKNOWN);
    return reader->current;
}

static bool too_many_columns(int64_t line, struct error *error)
{
    return error_at(error, line, "the line has more than the limit of 8,192 columns");
}

static bool open_table(struct log *log, struct reader *reader, const struct section *section)
{
    if (!close_table(reader))
        return false;
    if (log->candidate.headings.count > COLUMN_LIMIT)
        return too_many_columns(log->line.number, reader->error);
    struct header previous = reader->header;
    reader->header = log->candidate;
    log->candidate = previous;
    reader->process = current_process(reader);
    reader->after_row = true;
    reader->section = section;
    reader->state = memory_zeroed(1, section->state_size);
    return !section->begin || section->begin(reader, reader->state);
}

static bool lose_row(struct reader *reader, unsigned kind, bool elided)
{
    return !reader->section->lose || reader->section->lose(reader, reader->state, kind, elided);
}

static void note_elision(struct reader *reader, int64_t line)
{
    reader->elision = 0;
    if (lose_row(reader, 0, true))
        notes_add(&reader->process->notes, &NOTE_ELIDED_ROWS, 1, line, "rows of a table were left out here");
}

static void note_around_row(struct reader *reader)
{
    reader->after_row = true;
    if (reader->elision)
        note_elision(reader, reader->elision);
    const struct line *line = reader->line;
    struct notes *notes = &reader->process->notes;
    if (reader->foreign_count)
        notes_add(notes, &NOTE_OTHER_OUTPUT, reader->foreign_count, reader->first_foreign,
                  "a line inside the table is not one of its rows, and was passed over");
    reader->foreign_count = 0;
    if (!line->complete && isdigit((unsigned char)line->text[line->length - 1]))
        notes_add(notes, &NOTE_OPEN_END, 1, line->number,
                  "the file ends in a number with no line end after it");
}

static void note_damage(struct reader *reader)
{
    const struct line *line = reader->line;
    reader->after_row = true;
    lose_row(reader, line->complete ? kind_in_row((struct cell){line->text, line->length}) : 0, false);
    if (line->complete)
        reader_note(reader, &NOTE_SKIPPED_ROW, "a row was skipped: %s", reader->problem);
    else
        reader_note(reader, &NOTE_TRUNCATED, "the file ends inside a row");
}

static bool is_too_wide(struct cell text)
{
    size_t commas = 0;
    for (size_t at = 0; text.length >= COLUMN_LIMIT && at < text.length; at++)
        commas += text.text[at] == ',';
    return commas >= COLUMN_LIMIT;
}

/* The kinds that a line may be of, if it is a row whose header was lost or is not one that is known. */
static unsigned orphan_kinds(const struct reader *reader, struct cell text)
{
    enum {
        FEWEST_NUMBERS = 2
    };
    if (numbers_in_row(text) < FEWEST_NUMBERS)
        return 0;
    unsigned kind = kind_in_row(text);
    if (kind)
        return kind;
    const struct log_process *process = reader->current;
    bool expected =
        process && process->announced && process->heading == HEADING_RESULT && strchr(text.text, '%');
    struct cell title = {reader->previous.data, reader->previous.length};
    bool leads_with_number = isdigit((unsigned char)*cell_trim(text).text);
    return strstr(text.text, "GPU activities") ||
                   (leads_with_number && (expected || nsys_title_names_kernels(title)))
               ? KIND(EVENT_KERNEL)
               : 0;
}

static void pass_over(struct log *log, struct reader *reader, struct cell text)
{
    unsigned kinds = orphan_kinds(reader, text);
    if (kinds) {
        struct gaps *gaps = &current_process(reader)->gaps;
        gaps->orphans |= kinds;
        gaps->orphan_line = gaps->orphan_line ? gaps->orphan_line : log->line.number;
        log->orphan_line = log->orphan_line ? log->orphan_line : log->line.number;
        /* Under a heading that promised a table, it cannot be a row that is merely quoted. */
        if (reader->current->announced && reader->current->heading == HEADING_RESULT && !reader->section)
            notes_add(&reader->current->notes, &NOTE_SKIPPED_ROW, 1, log->line.number,
                      "a row was skipped: " NO_HEADER);
    }
    if (reader->section && !reader->foreign_count++)
        reader->first_foreign = log->line.number;
    if (!log->foreign && !reader->sink->begun && !(reader->current && reader->current->command))
        log->foreign = foreign_text(text.text);
    if (!log->skipped_report_line && string_starts(text.text, "SKIPPED: ") &&
        (cell_contains(text, "CUDA") || cell_contains(text, "column")))
        log->skipped_report_line = log->line.number;
    if (!log->wide_line && is_too_wide(text))
        log->wide_line = log->line.number;
    if (strspn(text.text, " -=`~>#*/") < text.length) {
        reader->previous.length = 0;
        text_add_bytes(&reader->previous, text.text, text.length);
    }
}

static bool read_line(struct log *log, struct reader *reader)
{
    struct cell text = {log->line.text, log->line.length};
    bool after_row = reader->after_row;
    reader->after_row = false;
    /* Spreadsheets pad an empty row with delimiters. */
    if (strspn(text.text, " \t,;\"") == text.length && (log->line.complete || !reader->section))
        return true;
    if (reader->section && is_elision(text)) {
        if (after_row)
            note_elision(reader, log->line.number);
        else
            reader->elision = log->line.number;
        return true;
    }
    enum line_verdict verdict =
        reader->section ? reader->section->take(reader, reader->state, text) : LINE_FOREIGN;
    if (verdict == LINE_TAKEN)
        note_around_row(reader);
    if (verdict == LINE_TAKEN || verdict == LINE_FATAL)
        return verdict == LINE_TAKEN;

    enum framing framing = framing_read(reader, text);
    /* The next log was appended to one that ends inside a row. */
    if (framing != FRAMING_NONE && verdict == LINE_DAMAGED && isdigit((unsigned char)*cell_trim(text).text))
        note_damage(reader);
    if (framing == FRAMING_HEADING)
        reader->previous.length = 0;
    if (framing != FRAMING_NONE)
        return framing == FRAMING_MESSAGE || (framing == FRAMING_HEADING && close_table(reader));
    const struct section *section = recognise(log, text);
    /* Its rows can open that block, but a damaged one must not open it again. */
    if (section == &NVPROF_UNIFIED && reader->section == section && verdict == LINE_DAMAGED &&
        !cell_contains(text, " Size"))
        section = NULL;
    if (section)
        return open_table(log, reader, section);
    if (verdict == LINE_DAMAGED && reader->row.count > COLUMN_LIMIT)
        return too_many_columns(log->line.number, reader->error);
    if (verdict == LINE_DAMAGED)
        note_damage(reader);
    else
        pass_over(log, reader, text);
    return true;
}

/* Reads the line, or keeps it as the start of one if it is `unfinished`. */
static bool read_piece(struct log *log, struct reader *reader, bool unfinished)
{
    struct line *line = &log->line;
    struct text *pending = &reader->unfinished;
    if (!unfinished && !pending->length)
        return read_line(log, reader);
    if (pending->length + line->length > LINE_LIMIT)
        return line_too_long(line, reader->error);
    text_add_bytes(pending, line->text, line->length);
    if (unfinished)
        return true;
    line->text = pending->data;
    line->length = pending->length;
    pending->length = 0;
    return read_line(log, reader);
}

static bool read_ranked_piece(struct log *log, bool unfinished)
{
    struct readers *readers = &log->readers;
    int rank = log->line.rank;
    if (readers_find(readers, rank))
        return read_piece(log, readers->ranked[rank], unfinished);
    if (!log->idle) {
        const struct reader *model = &log->unranked;
        log->idle = memory_zeroed(1, sizeof *log->idle);
        *log->idle = (struct reader){.options = model->options,
                                     .sink = model->sink,
                                     .error = model->error,
                                     .line = model->line,
                                     .processes = model->processes};
    }
    struct reader *reader = log->idle;
    reader->rank = rank;
    bool read = read_piece(log, reader, unfinished);
    if (reader->current || unfinished) {
        readers->ranked =
            memory_reserve(readers->ranked, &readers->capacity, (size_t)rank + 1, sizeof(struct reader *));
        while ((int)readers->rank_count <= rank)
            readers->ranked[readers->rank_count++] = NULL;
        readers->ranked[rank] = reader;
        log->idle = NULL;
    }
    return read;
}

/* Open MPI tags each write, so one that lacks a line end is followed by another tag on the same line. */
static bool read_ranked_line(struct log *log)
{
    struct line *line = &log->line;
    const char *end = line->text + line->length;
    int rank;
    for (const char *rest, *tag; (tag = line_find_tag(line->text, &rank, &rest));) {
        line->length = (size_t)(tag - line->text);
        if (!read_ranked_piece(log, true))
            return false;
        line->text = rest;
        line->length = (size_t)(end - rest);
        line->rank = rank;
    }
    return read_ranked_piece(log, false);
}

static bool read_any_line(struct log *log)
{
    return log->line.rank < 0 ? read_line(log, &log->unranked) : read_ranked_line(log);
}

static bool finish_reader(struct reader *reader, bool archive_cut)
{
    struct log_process *process = reader->current;
    if (archive_cut && process && !notes_find(&process->notes, NOTE_TRUNCATED.id))
        notes_add(&process->notes, &NOTE_TRUNCATED, 1, reader->line->number,
                  "the compressed data is cut short");
    bool closed = close_table(reader);
    header_free(&reader->header);
    row_free(&reader->row);
    text_free(&reader->previous);
    text_free(&reader->unfinished);
    return closed;
}

static bool finish_readers(struct log *log, bool archive_cut)
{
    bool closed = finish_reader(&log->unranked, archive_cut);
    for (size_t i = 0; i < log->readers.rank_count; i++) {
        struct reader *reader = log->readers.ranked[i];
        closed = (!reader || finish_reader(reader, archive_cut)) && closed;
        free(reader);
    }
    if (log->idle)
        finish_reader(log->idle, false);
    free(log->idle);
    free(log->readers.ranked);
    return closed;
}

static bool refuse(const struct log *log, bool archive_cut, struct error *error)
{
    if (archive_cut)
        return error_set(error, "its compressed data is cut short before any results; copy it again");
    if (log->foreign)
        return error_set(error, "%s", log->foreign);
    if (log->skipped_report_line)
        return error_at(error, log->skipped_report_line,
                        "nsys stats skipped its CUDA reports; profile with `--trace=cuda`, and give umscope "
                        "the SQLite export");
    if (log->orphan_line)
        return error_at(error, log->orphan_line,
                        "this looks like a row of a profile, but " NO_HEADER "; keep the "
                        "header and the units row as the profiler printed them");
    if (log->wide_line)
        return too_many_columns(log->wide_line, error);
    if (log->processes.count)
        return error_set(error, "it holds no rows of results; record the profile again");
    return error_set(error,
                     "it is not a profile: it has no table of nvprof, `nsys stats` or `umscope record`. "
                     "nvprof prints to standard error, so save its output with `--log-file FILE`");
}

bool log_read(struct source *source, const struct log_tuning *tuning, const struct read_options *options,
              struct sink *sink, struct error *error)
{
    struct log log = {.unranked = {.options = options, .sink = sink, .error = error, .rank = -1}};
    log.readers.unranked = &log.unranked;
    log.unranked.line = &log.line;
    log.unranked.processes = &log.processes;
    bool read = pipeline_run(source, tuning, &log.readers, &log.line, read_any_line, &log);
    read = finish_readers(&log, source->cut) && read;
    read = flow_settle_postponed(&log.unranked) && read;
    /* JSON often comes as one line, over the limit. */
    const char *foreign = read || sink->begun ? NULL : foreign_text(source->head);
    if (foreign) {
        *error = (struct error){0};
        error_record(error, 0, "%s", foreign);
    }
    read = read && (processes_finish(&log.processes, error) || refuse(&log, source->cut, error));
    processes_free(&log.processes);
    header_free(&log.candidate);
    free(log.lower);
    text_free(&log.line.buffer);
    return read;
}

bool log_load(struct source *source, const struct read_options *options, struct sink *sink,
              struct error *error)
{
    /* A block and its events stay in the second-level cache. */
    const struct log_tuning tuning = {splitter_available(0), 256 * KIB};
    return log_read(source, &tuning, options, sink, error);
}
