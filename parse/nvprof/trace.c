/* GPU, API and combined traces, as CSV or aligned text, and umscope's own recordings. */
#include "parse/nvprof/nvprof.h"
#include "parse/nvprof/trace_flow.h"
#include "parse/nvprof/vocabulary.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static const struct note_type NOTE_UNITS_GIVEN = {
    "units_given", NOTE_INFO, "nvprof gives each column its own unit unless it is run with -u."};
static const struct note_type NOTE_COARSE_STARTS = {
    NOTE_ID_COARSE_STARTS, NOTE_INFO, "Gaps and overlaps are blurred; print the trace with `--csv -u ns`."};
static const struct note_type NOTE_NO_LEGEND = {
    "no_legend", NOTE_READER_LOSS,
    "It was cut, so later rows may be missing; keep the lines from `Regs:` on."};
static const struct note_type NOTE_UNPAIRED_RANGES = {"unpaired_ranges", NOTE_INFO, NULL};

#define UNPAIRED_RANGE "an NVTX range lacks its start or its end, and is left out"

struct nvprof_trace {
    struct trace_flow flow;
    struct decoder decoder; /* its run is NULL until the first row */
    bool past_units;
    bool saw_legend;

    /* An API trace gives an NVTX range as two rows, which are paired by name. */
    struct names range_names;
    struct key_map depths; /* by name: one more than the ranges that are open */
    struct key_map starts; /* by name and depth: one more than the time */
    int64_t open_ranges;
};

static bool lists_gpu_activity(const struct header *header)
{
    bool lists = false;
    for (size_t i = 0; i < header->headings.count; i++)
        lists |=
            cell_is_any(header->headings.cells[i], ANY_OF("Device", "Grid Size", "Grid X", "Regs*",
                                                          "Throughput", "SrcMemType", "Virtual Address"));
    return lists;
}

static bool recognise(const struct header *header)
{
    if (!header_has(header, "Start") || !header_has(header, "Duration") || !header_has(header, "Name"))
        return false;
    if (lists_gpu_activity(header) && !header_has(header, "CorrId"))
        return true;
    /* Many tools have these three columns; an API trace of nvprof has hardly any more. */
    size_t named = 0;
    for (size_t i = 0; i < header->headings.count; i++) {
        struct cell heading = header->headings.cells[i];
        named += heading.length && !cell_is(heading, "Correlation_ID") &&
                 !cell_is(heading, TRACE_HEADINGS[TRACE_UNIFIED]) &&
                 (*heading.text < '0' || *heading.text > '9');
    }
    return named == 3;
}

static bool has(const struct nvprof_trace *trace, enum trace_column column)
{
    return trace->flow.layout.positions[column] != NO_COLUMN;
}

static bool begin(struct reader *reader, void *state)
{
    struct nvprof_trace *trace = state;
    struct trace_layout *layout = &trace->flow.layout;
    const struct header *header = &reader->header;
    header_find_each(header, TRACE_HEADINGS, TRACE_COLUMNS, layout->positions);
    for (layout->width = header->headings.count; !header->headings.cells[layout->width - 1].length;)
        layout->width--;
    layout->delimiter = header->delimiter;
    layout->kernels_by_name = !has(trace, TRACE_DEVICE) && lists_gpu_activity(header);
    layout->recording = reader->process->signs & SIGN_RECORDING_OPEN;
    layout->address_known = has(trace, TRACE_ADDRESS) && !layout->recording;
    layout->start_unit = layout->duration_unit = reader->options->time_unit;
    layout->size_units[BASE_BINARY] = layout->size_units[BASE_DECIMAL] = reader->options->size_unit;
    layout->unified_unit = 1; /* nvprof scales every other column, but not this one */
    layout->base = BASE_UNDECIDED;
    layout->precise_until = header->delimiter ? INT64_MAX : 100 * SECOND;
    return true;
}

static void read_units(struct reader *reader, struct nvprof_trace *trace, struct cell line)
{
    struct trace_layout *layout = &trace->flow.layout;
    struct cell units[TRACE_COLUMNS];
    for (enum trace_column column = 0; column < TRACE_COLUMNS; column++)
        units[column] = unit_of_column(reader, layout->positions[column], line);
    layout->start_unit = time_unit_ns(units[TRACE_START]);
    layout->duration_unit = time_unit_ns(units[TRACE_DURATION]);
    if (units[TRACE_SIZE].length) {
        layout->size_units[BASE_BINARY] = size_unit_bytes(units[TRACE_SIZE], KIB);
        layout->size_units[BASE_DECIMAL] = size_unit_bytes(units[TRACE_SIZE], 1000);
    }
    if (units[TRACE_UNIFIED].length)
        layout->unified_unit = size_unit_bytes(units[TRACE_UNIFIED], KIB);
    if (layout->size_units[BASE_BINARY] == 1)
        layout->base = BASE_BINARY;
    snprintf(trace->flow.size_unit, sizeof trace->flow.size_unit, "%.*s", CELL_SHOWN(units[TRACE_SIZE]));
    snprintf(trace->flow.throughput_unit, sizeof trace->flow.throughput_unit, "%.*s",
             CELL_SHOWN(units[TRACE_THROUGHPUT]));
}

static struct cell cell_in(const struct reader *reader, const struct nvprof_trace *trace,
                           enum trace_column column)
{
    return row_cell(&reader->row, trace->flow.layout.positions[column]);
}

static bool is_time(const struct reader *reader, struct cell cell)
{
    int64_t ns;
    return quantity_time(cell, reader->header.decimal_mark, 1, &ns) != QUANTITY_INVALID;
}

/* Programs print numbers and commas too, so a line needs more than that to count as a damaged row. */
static bool resembles_row(const struct reader *reader, const struct nvprof_trace *trace, struct cell line)
{
    const struct row *row = &reader->row;
    size_t width = trace->flow.layout.width;
    struct cell start = cell_in(reader, trace, TRACE_START);
    bool timed = is_time(reader, start);
    if (cell_contains(line, "[CUDA mem") || cell_contains(line, "[Unified Memory") ||
        (!reader->line->complete && isdigit((unsigned char)*cell_trim(line).text)))
        return true;
    size_t blanks = 0;
    for (size_t i = 0; i < row->count; i++)
        blanks += cell_blank(row->cells[i]);
    bool wide = 2 * row->count > width;
    if (!trace->flow.layout.delimiter)
        return (wide && blanks) ||
               (timed && is_time(reader, row_cell(row, 1)) &&
                (start.text[start.length - 1] == 's' || trace->past_units || !trace->decoder.run));
    /* A spreadsheet pads every line of prose to the table's width. */
    if (row->count - blanks < 2 || (!timed && row->count - blanks < 3))
        return false;
    return (timed && blanks) || (wide && strchr(line.text, '"')) || (row->count >= width && blanks) ||
           (timed && row->count >= width && !is_time(reader, cell_in(reader, trace, TRACE_NAME)));
}

/* For a last row with no line end, which an editor may have removed from a whole file. */
static bool looks_whole(const struct reader *reader, const struct nvprof_trace *trace)
{
    const struct trace_layout *layout = &trace->flow.layout;
    struct cell name = cell_in(reader, trace, TRACE_NAME);
    if (!layout->delimiter)
        return name.text[name.length - 1] == ']' || !has(trace, TRACE_DEVICE);
    if (layout->recording || reader->row.count < layout->width)
        return false;
    /* Only some bracketed rows have no correlation id. */
    return !cell_is(reader->header.headings.cells[layout->width - 1], "Correlation_ID") ||
           reader->row.cells[layout->width - 1].length ||
           (cell_take_prefix(&name, "[") && !cell_take_prefix(&name, "CUDA"));
}

/* A row may lack blank cells at its end, as a spreadsheet saves it, or have more of them. */
static const char *shape_problem(const struct reader *reader, const struct nvprof_trace *trace)
{
    const struct row *row = &reader->row;
    const struct trace_layout *layout = &trace->flow.layout;
    if (row->open_quote)
        return "a quote is not closed";
    if (row->count <= layout->positions[TRACE_NAME])
        return "it has fewer cells than the header";
    for (size_t i = layout->width; i < row->count; i++)
        if (row->cells[i].length)
            return "it has more cells than the header";
    if (reader->line->complete)
        return NULL;
    return looks_whole(reader, trace) ? NULL : "it is cut short";
}

static void begin_run(struct reader *reader, struct nvprof_trace *trace)
{
    const struct trace_layout *layout = &trace->flow.layout;
    unsigned part = lists_gpu_activity(&reader->header) ? PART_GPU_TRACE : PART_API_TRACE;
    if (layout->recording) {
        trace->decoder.run = reader_run(reader, &RECORDER, NULL, part, 0);
        return;
    }
    const char *format = layout->delimiter ? "nvprof-csv-trace" : "nvprof-text-trace";
    part |= has(trace, TRACE_UNIFIED) ? PART_UNIFIED_COLUMNS : 0;
    struct run *run = nvprof_run(reader, format, part, PARTS_TRACE | PARTS_SUMMARY);
    run->details |= DETAIL_TIMELINE | (has(trace, TRACE_ADDRESS) ? DETAIL_ADDRESSES : 0);
    trace->decoder.run = run;
    struct cell start = cell_in(reader, trace, TRACE_START);
    if (!trace->past_units && start.length && isdigit((unsigned char)start.text[start.length - 1]))
        reader_note(reader, &NOTE_UNITS_GIVEN,
                    "there is no units row, so Start and Duration were both read in the unit of --time-unit");
}

static enum line_verdict take_range_row(struct reader *reader, struct nvprof_trace *trace, bool is_end)
{
    struct cell name = cell_in(reader, trace, TRACE_NAME);
    struct cell start = cell_in(reader, trace, TRACE_START);
    int64_t time = 0;
    enum quantity_status status =
        quantity_time(start, trace->flow.layout.decimal_mark, trace->flow.layout.start_unit, &time);
    if (status != QUANTITY_OK)
        return quantity_verdict(reader, status, "Start", start);
    cell_take_until(&name, ']');
    uint64_t id = intern_cell(&trace->range_names, name);
    uint64_t *depth = key_map_put(&trace->depths, id);
    *depth = *depth ? *depth : 1;
    if (!is_end) {
        *key_map_put(&trace->starts, id << 32 | (*depth)++) = (uint64_t)time + 1;
        trace->open_ranges++;
        return LINE_TAKEN;
    }
    bool open = *depth > 1;
    trace->open_ranges -= open;
    int64_t began = open ? (int64_t)key_map_get(&trace->starts, id << 32 | --*depth) - 1 : INT64_MAX;
    if (began > time) {
        reader_note(reader, &NOTE_UNPAIRED_RANGES, UNPAIRED_RANGE);
        return LINE_TAKEN;
    }
    struct run *run = trace->decoder.run;
    const char *domain = memmem(name.text, name.length, " (Domain: ", strlen(" (Domain: "));
    struct event range = {.kind = EVENT_RANGE, .start = began, .duration = time - began};
    range.name = names_intern(&run->names, name.text, domain ? (size_t)(domain - name.text) : name.length);
    return sink_events(reader->sink, run, &range, 1, reader->error) ? LINE_TAKEN : LINE_FATAL;
}

static enum line_verdict take_other_row(struct reader *reader, struct nvprof_trace *trace)
{
    struct cell name = cell_in(reader, trace, TRACE_NAME);
    unsigned kind = bracketed_kind(name);
    if (kind == ROW_UNKNOWN)
        return reader_damaged(reader, "%.*s is not a known kind of row", CELL_SHOWN(name));
    if (kind != ROW_NOT_USED)
        return take_range_row(reader, trace, kind == ROW_RANGE_END);
    reader_note(reader, &NOTE_ROWS_NOT_USED, "rows such as %.*s are not used", CELL_SHOWN(name));
    return LINE_TAKEN;
}

static enum decoded decode(struct reader *reader, struct nvprof_trace *trace, struct event *event)
{
    if (!trace->decoder.run) {
        /* A trial, so that a table with no good row makes no run. */
        struct decoder trial = {.run = run_new(NULL)};
        enum decoded decoded = trace_row_decode(&trial, &trace->flow.layout, &reader->row, event);
        trace->decoder.status = trial.status;
        trace->decoder.column = trial.column;
        run_free(trial.run);
        decoder_free(&trial);
        if (decoded == DECODED_BAD_CELL ||
            (decoded == DECODED_NO_EVENT &&
             bracketed_kind(cell_in(reader, trace, TRACE_NAME)) == ROW_UNKNOWN))
            return decoded;
        begin_run(reader, trace);
    }
    return trace_row_decode(&trace->decoder, &trace->flow.layout, &reader->row, event);
}

/* Aligned text gives Start six digits, or three when it falls back on an exponent. */
static void note_coarse_start(struct reader *reader, struct nvprof_trace *trace, int64_t ns)
{
    struct trace_layout *layout = &trace->flow.layout;
    struct cell start = cell_in(reader, trace, TRACE_START);
    struct number number;
    if (layout->precise_until == INT64_MAX || !ns ||
        (ns < layout->precise_until && !memchr(start.text, 'e', start.length)) ||
        number_read(start, layout->decimal_mark, &number) != NUMBER_OK)
        return;
    double step = number_step(&number) * (double)ns / number_real(&number);
    while (layout->precise_until <= ns && layout->precise_until < INT64_MAX / 10)
        layout->precise_until *= 10;
    if (step <= 2 * COARSE_BELOW)
        return;
    layout->precise_until = INT64_MAX;
    reader_note(reader, &NOTE_COARSE_STARTS, "from here on, start times are rounded to %s or more",
                format_time((int64_t)(step + 0.5)).text);
}

static enum line_verdict take(struct reader *reader, void *state, struct cell line)
{
    struct nvprof_trace *trace = state;
    if (!trace->past_units && !trace->decoder.run && is_units_row(reader, line)) {
        trace->past_units = true;
        read_units(reader, trace, line);
        return LINE_TAKEN;
    }
    header_split(&reader->header, line, &reader->row);
    trace->flow.layout.decimal_mark = reader->header.decimal_mark;
    trace->saw_legend |= !trace->flow.layout.delimiter && string_starts(cell_trim(line).text, "Regs:");
    const char *problem = shape_problem(reader, trace);
    if (problem)
        return resembles_row(reader, trace, line) ? reader_damaged(reader, "%s", problem) : LINE_FOREIGN;
    struct event event;
    switch (decode(reader, trace, &event)) {
    case DECODED_EVENT:
        note_coarse_start(reader, trace, event.start);
        return flow_take(&trace->flow, reader, &event, trace->decoder.decimal_size) ? LINE_TAKEN : LINE_FATAL;
    case DECODED_NO_EVENT:
        return take_other_row(reader, trace);
    case DECODED_BAD_CELL:
        break;
    }
    if (!resembles_row(reader, trace, line))
        return LINE_FOREIGN;
    enum trace_column column = trace->decoder.column;
    if (column == TRACE_NAME)
        return reader_damaged(reader, "it has no Name");
    /* Once rows have brought their own units, one without is damaged, and no option would help. */
    if (trace->decoder.run && trace->decoder.status == QUANTITY_NO_UNIT && column <= TRACE_DURATION)
        return reader_damaged(reader, "its %s has no unit", TRACE_HEADINGS[column]);
    return quantity_verdict(reader, trace->decoder.status, TRACE_HEADINGS[column],
                            cell_in(reader, trace, column));
}

static bool end(struct reader *reader, void *state)
{
    struct nvprof_trace *trace = state;

    if (trace->open_ranges)
        notes_add(&reader->process->notes, &NOTE_UNPAIRED_RANGES, trace->open_ranges, 0, UNPAIRED_RANGE);
    if (trace->decoder.run && !trace->flow.layout.delimiter && !trace->saw_legend &&
        header_has(&reader->header, "Regs*")) {
        reader->process->gaps.possible |= KINDS_GPU_ACTIVITY | KINDS_UM;
        notes_add(&reader->process->notes, &NOTE_NO_LEGEND, 1, 0,
                  "the trace lacks the legend with which nvprof ends it");
    }
    names_free(&trace->range_names);
    key_map_free(&trace->depths);
    key_map_free(&trace->starts);
    decoder_free(&trace->decoder);
    return flow_end(&trace->flow, reader);
}

/* One bad row among many leaves lower bounds; an excerpt says nothing of the totals. */
static bool lose(struct reader *reader, void *state, unsigned kind, bool elided)
{
    const struct nvprof_trace *trace = state;
    struct gaps *gaps = &reader->process->gaps;
    unsigned listed = lists_gpu_activity(&reader->header) ? KINDS_GPU_ACTIVITY | KINDS_UM : 0;
    if (!trace->flow.layout.recording)
        *(elided ? &gaps->certain : &gaps->possible) |= kind ? kind : listed;
    return true;
}

const struct section NVPROF_TRACE = {{"duration"}, sizeof(struct nvprof_trace), recognise, begin, take, end,
                                     lose};

const struct trace_layout *trace_steady_layout(const struct reader *reader)
{
    if (reader->section != &NVPROF_TRACE || reader->foreign_count || reader->elision ||
        reader->unfinished.length || !header_settled(&reader->header))
        return NULL;
    const struct nvprof_trace *trace = reader->state;
    const struct trace_layout *layout = &trace->flow.layout;
    /* Aligned text has no other way of telling a row from the prefix of a rank. */
    bool regular = layout->delimiter ? layout->delimiter > ' ' && layout->start_unit && layout->duration_unit
                                     : layout->positions[TRACE_START] == 0 && layout->decimal_mark != ',';
    return regular && !layout->kernels_by_name && trace->decoder.run && !trace->flow.waiting_count ? layout
                                                                                                   : NULL;
}

bool trace_take_events(struct reader *reader, struct event *events, size_t count)
{
    struct nvprof_trace *trace = reader->state;
    reader->after_row = true;
    return flow_pass(&trace->flow, reader, events, count);
}
