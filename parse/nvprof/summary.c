/* Summaries of GPU activities, API calls and NVTX ranges, with and without the Type column. */
#include "parse/nvprof/nvprof.h"
#include "parse/nvprof/quantity.h"
#include "parse/nvprof/vocabulary.h"

#include <math.h>
#include <string.h>

const struct note_type NOTE_SUMMARY_INCOMPLETE = {
    "summary_incomplete", NOTE_READER_LOSS,
    "Rows are missing, or come from several processes; use the whole output of one process."};

enum summary_field {
    FIELD_SHARE,
    FIELD_TIME,
    FIELD_CALLS,
    FIELD_AVERAGE,
    FIELD_MINIMUM,
    FIELD_MAXIMUM,
    FIELD_NAME,
    FIELD_COUNT
};
static const char *const HEADINGS[FIELD_COUNT] = {"Time(%)", "Time", "Calls", "Avg", "Min", "Max", "Name"};

enum row_group {
    GROUP_UNLABELLED,
    GROUP_GPU,
    GROUP_API,
    GROUP_RANGE,
    GROUP_OTHER
};

struct nvprof_summary {
    size_t positions[FIELD_COUNT], type_position;
    int64_t time_unit, minimum_unit, maximum_unit;
    enum heading heading;
    enum row_group group; /* aligned text labels only the first row of each */
    struct run *run;
    struct group_shares {
        double sum, rounding;
        int64_t rows;
    } gpu, api;
    bool named_with_brackets; /* kernels are listed with their parameters, so a bare name is not one */
    bool labelled;            /* some row has had a Type */
    bool lost_rows, may_lack_kernels;
};

struct summary_row {
    struct cell type;
    struct cell fields[FIELD_COUNT];
};

/* Columns may have been trimmed, but programs print tables of names, calls and times too. */
static bool recognise(const struct header *header)
{
    size_t at[FIELD_COUNT];
    size_t found = header_find_each(header, HEADINGS, FIELD_COUNT, at);
    bool typed = header_has(header, "Type");
    bool has_statistics =
        at[FIELD_AVERAGE] != NO_COLUMN && at[FIELD_MINIMUM] != NO_COLUMN && at[FIELD_MAXIMUM] != NO_COLUMN;
    return found == FIELD_COUNT || (found + typed == header->headings.count && at[FIELD_NAME] != NO_COLUMN &&
                                    (at[FIELD_TIME] != NO_COLUMN || at[FIELD_CALLS] != NO_COLUMN) &&
                                    (typed || at[FIELD_SHARE] != NO_COLUMN || has_statistics));
}

static bool begin(struct reader *reader, void *state)
{
    struct nvprof_summary *summary = state;
    header_find_each(&reader->header, HEADINGS, FIELD_COUNT, summary->positions);
    summary->type_position = header_find(&reader->header, "Type");
    summary->time_unit = summary->minimum_unit = summary->maximum_unit = reader->options->time_unit;
    summary->heading = reader->process->announced ? reader->process->heading : HEADING_NONE;
    return true;
}

static struct summary_row fields_of(const struct reader *reader, const struct nvprof_summary *summary,
                                    struct cell line)
{
    struct summary_row row = {.type = row_cell(&reader->row, summary->type_position)};
    for (enum summary_field field = 0; field < FIELD_COUNT; field++)
        row.fields[field] = row_cell(&reader->row, summary->positions[field]);
    /* A hand-made file leaves the commas in a name unquoted. */
    size_t position = summary->positions[FIELD_NAME];
    if (reader->header.delimiter && position + 1 == reader->header.headings.count &&
        row_cell(&reader->row, position + 1).length && !memchr(line.text, '"', line.length)) {
        for (size_t i = 0; i < position; i++)
            cell_take_until(&line, reader->header.delimiter);
        row.fields[FIELD_NAME] = line;
    }
    return row;
}

/* A kernel may be named like a call, if it is listed without parameters where GPU rows are still due. */
static bool may_be_bare_kernel(const struct nvprof_summary *summary)
{
    bool in_order = summary->group == GROUP_GPU && !summary->api.rows &&
                    (summary->labelled || summary->type_position == NO_COLUMN);
    return in_order && summary->gpu.sum < 99.9 && !summary->named_with_brackets;
}

static enum row_group group_of(const struct nvprof_summary *summary, const struct summary_row *row)
{
    struct cell type = row->type;
    if (type.length) {
        if (cell_take_prefix(&type, "GPU activities"))
            return GROUP_GPU;
        if (cell_take_prefix(&type, "API calls"))
            return GROUP_API;
        return cell_take_prefix(&type, "Range") ? GROUP_RANGE : GROUP_OTHER;
    }
    /* The row that bore a group's label may be gone, or may stand elsewhere. */
    struct cell name = row->fields[FIELD_NAME];
    bool timed = summary->group == GROUP_GPU || summary->group == GROUP_API;
    if (timed && summary->heading != HEADING_NVTX && is_api_name(name) && !may_be_bare_kernel(summary))
        return GROUP_API;
    if (timed && (memchr(name.text, '(', name.length) || cell_contains(name, "[CUDA mem")))
        return GROUP_GPU;
    if (summary->group != GROUP_UNLABELLED)
        return summary->group;
    if (summary->heading == HEADING_NONE ||
        (summary->heading == HEADING_RESULT &&
         (summary->type_position != NO_COLUMN || summary->positions[FIELD_SHARE] == NO_COLUMN)))
        return is_api_name(name) ? GROUP_API : GROUP_GPU;
    static const enum row_group UNDER[] = {[HEADING_RESULT] = GROUP_GPU,
                                           [HEADING_API] = GROUP_API,
                                           [HEADING_NVTX] = GROUP_RANGE,
                                           [HEADING_OTHER] = GROUP_OTHER};
    return UNDER[summary->heading];
}

static bool is_number(const struct reader *reader, struct cell cell)
{
    struct number number;
    return number_read(cell, reader->header.decimal_mark, &number) != NUMBER_INVALID;
}

static bool resembles_row(const struct reader *reader, const struct nvprof_summary *summary,
                          const struct summary_row *row)
{
    struct cell share = row->fields[FIELD_SHARE];
    struct cell name = row->fields[FIELD_NAME];
    enum row_group labelled = row->type.length ? group_of(summary, row) : GROUP_OTHER;
    if (labelled != GROUP_OTHER && (labelled != GROUP_RANGE || summary->heading == HEADING_NVTX))
        return true;
    /* A last line with no end is a cut row if it starts as one; a shell's prompt does not. */
    const struct line *line = reader->line;
    if (!line->complete && line->length && (is_number(reader, share) || strchr(" \"", *line->text)))
        return true;
    /* The usual row, for which a study asks this millions of times. */
    bool percent = share.length && share.text[share.length - 1] == '%' && is_number(reader, share);
    if (percent && !summary->time_unit && is_number(reader, row->fields[FIELD_TIME]) &&
        is_number(reader, row->fields[FIELD_CALLS]))
        return true;
    int numbers = 0;
    int columns = 0;
    for (enum summary_field field = 0; field < FIELD_NAME; field++) {
        numbers += is_number(reader, row->fields[field]);
        columns += summary->positions[field] != NO_COLUMN;
    }
    bool named = name.length && !is_number(reader, name);
    if (summary->time_unit)
        return numbers >= min64(columns, 4) && named;
    int64_t ns;
    bool has_units = share.length ? percent
                                  : quantity_time(row->fields[FIELD_TIME], '.', 0, &ns) == QUANTITY_OK ||
                                        summary->positions[FIELD_TIME] == NO_COLUMN;
    return (has_units && numbers >= min64(columns, 3)) || cell_contains(name, "[CUDA mem") ||
           (numbers == columns && named && reader->header.delimiter);
}

static enum line_verdict read_tally(struct reader *reader, const struct nvprof_summary *summary,
                                    const struct summary_row *row, struct tally *tally)
{
    char mark = reader->header.decimal_mark;
    const struct cell *fields = row->fields;
    *tally = TALLY_UNKNOWN;
    if (!fields[FIELD_NAME].length || reader->row.open_quote)
        return reader_damaged(reader, "it ends before its Name does");
    enum quantity_status status = quantity_time(fields[FIELD_TIME], mark, summary->time_unit, &tally->ns);
    if (status != QUANTITY_OK && summary->positions[FIELD_TIME] != NO_COLUMN)
        return quantity_verdict(reader, status, "Time", fields[FIELD_TIME]);
    if (!number_read_count(fields[FIELD_CALLS], mark, &tally->count) &&
        summary->positions[FIELD_CALLS] != NO_COLUMN)
        return quantity_verdict(reader, QUANTITY_INVALID, "Calls", fields[FIELD_CALLS]);
    if (quantity_time(fields[FIELD_MINIMUM], mark, summary->minimum_unit, &tally->min_ns) != QUANTITY_OK)
        tally->min_ns = UNKNOWN;
    if (quantity_time(fields[FIELD_MAXIMUM], mark, summary->maximum_unit, &tally->max_ns) != QUANTITY_OK)
        tally->max_ns = UNKNOWN;
    return LINE_TAKEN;
}

static void note_precision(struct reader *reader, const struct nvprof_summary *summary, struct cell time,
                           int64_t ns)
{
    if (summary->time_unit == SECOND && known(ns) && ns < COARSE_BELOW && ns % MICROSECOND == 0 &&
        !cell_contains(time, "e"))
        reader_note(reader, &NOTE_COARSE_TIMES,
                    "times are rounded to whole microseconds, which is coarse for those under 100 µs");
}

static enum line_verdict add_total(struct reader *reader, struct nvprof_summary *summary,
                                   const struct summary_row *row, struct total total)
{
    static const unsigned PARTS[] = {
        [GROUP_GPU] = PART_GPU_SUMMARY, [GROUP_API] = PART_API_SUMMARY, [GROUP_RANGE] = PART_RANGE_SUMMARY};
    unsigned part = PARTS[summary->group];
    if (!summary->run) {
        const char *format = reader->header.delimiter ? "nvprof-csv-summary" : "nvprof-text-summary";
        unsigned conflicts = summary->group == GROUP_GPU ? PARTS_SUMMARY : part;
        summary->run = nvprof_run(reader, format, part, conflicts | PARTS_TRACE);
    }
    struct log_process *process = reader->process;
    process->parts |= part;
    struct cell name = row->fields[FIELD_NAME];
    if (!(KIND(total.kind) & KINDS_SIZED)) {
        total.tally.bytes = total.tally.min_bytes = total.tally.max_bytes = 0;
        total.name = total.kind == EVENT_KERNEL ? intern_kernel(summary->run, name)
                                                : intern_cell(&summary->run->names, name);
    }
    if (summary->group == GROUP_GPU && process->heading_device)
        total.device = (uint8_t)processor_named(summary->run, cell_of(process->heading_device));
    if (summary->group == GROUP_GPU)
        note_precision(reader, summary, row->fields[FIELD_TIME], total.tally.ns);
    return sink_total(summary->run, &total, reader->error) ? LINE_TAKEN : LINE_FATAL;
}

static void add_share(struct group_shares *shares, struct cell cell, char decimal_mark)
{
    struct number share;
    bool read = number_read(cell, decimal_mark, &share) == NUMBER_OK;
    shares->sum += read ? number_real(&share) : NAN;
    shares->rounding += read ? number_step(&share) / 2 : 0;
    shares->rows++;
}

static enum line_verdict take_row(struct reader *reader, struct nvprof_summary *summary,
                                  const struct summary_row *row)
{
    struct total total = {0};
    enum line_verdict verdict = read_tally(reader, summary, row, &total.tally);
    if (verdict != LINE_TAKEN)
        return verdict;
    struct cell name = row->fields[FIELD_NAME];
    if (summary->heading == HEADING_NVTX && summary->group != GROUP_RANGE)
        return LINE_TAKEN;
    if (summary->group == GROUP_OTHER) {
        reader_note(reader, &NOTE_ROWS_NOT_USED, "rows such as %.*s are not used", CELL_SHOWN(name));
        return LINE_TAKEN;
    }
    unsigned kind = summary->group == GROUP_API ? EVENT_API : EVENT_RANGE;
    if (summary->group == GROUP_GPU) {
        summary->named_with_brackets |= memchr(name.text, '(', name.length) != NULL;
        kind = *name.text == '[' ? bracketed_kind(name) : EVENT_KERNEL;
        if (kind >= EVENT_KIND_COUNT || !(KIND(kind) & KINDS_GPU_ACTIVITY))
            return reader_damaged(reader, "%.*s is not a known kind of row", CELL_SHOWN(name));
    }
    if (summary->group != GROUP_RANGE)
        add_share(summary->group == GROUP_GPU ? &summary->gpu : &summary->api, row->fields[FIELD_SHARE],
                  reader->header.decimal_mark);
    total.kind = (uint8_t)kind;
    return add_total(reader, summary, row, total);
}

static enum line_verdict take(struct reader *reader, void *state, struct cell line)
{
    struct nvprof_summary *summary = state;
    if (summary->group == GROUP_UNLABELLED && is_units_row(reader, line)) {
        summary->time_unit = time_unit_ns(unit_of_column(reader, summary->positions[FIELD_TIME], line));
        summary->minimum_unit = time_unit_ns(unit_of_column(reader, summary->positions[FIELD_MINIMUM], line));
        summary->maximum_unit = time_unit_ns(unit_of_column(reader, summary->positions[FIELD_MAXIMUM], line));
        return LINE_TAKEN;
    }
    header_split_words(&reader->header, line, &reader->row);
    struct summary_row row = fields_of(reader, summary, line);
    if (!resembles_row(reader, summary, &row))
        return LINE_FOREIGN;
    summary->group = group_of(summary, &row);
    summary->labelled |= row.type.length > 0;
    return take_row(reader, summary, &row);
}

/* The shares of a group add up to 100%, which shows whether all of its rows are here. */
static bool shares_are_off(struct group_shares shares)
{
    /* A spreadsheet drops the zeros at the end of a share, which is no rounding. */
    double rounding = fmin(shares.rounding, 0.05 + 0.005 * (double)shares.rows);
    return shares.sum > 0 && fabs(shares.sum - 100) > rounding + 0.001;
}

static void check_shares(struct log_process *process, struct group_shares shares, const char *group)
{
    if (!shares_are_off(shares))
        return;
    process->signs |= SIGN_SUMMARY_PARTIAL;
    notes_add(&process->notes, &NOTE_SUMMARY_INCOMPLETE, 1, 0,
              "the shares of the %s add up to %g%%, not 100%%", group, shares.sum);
}

static bool lose(struct reader *reader, void *state, unsigned kind, bool elided)
{
    (void)elided;
    struct nvprof_summary *summary = state;
    summary->lost_rows = true;
    if (summary->heading == HEADING_NVTX || summary->heading == HEADING_OTHER)
        return true;
    reader->process->signs |= SIGN_SUMMARY_PARTIAL;
    reader->process->gaps.certain |= kind;
    bool among_calls =
        summary->group == GROUP_API && summary->positions[FIELD_SHARE] == NO_COLUMN && summary->gpu.rows;
    summary->may_lack_kernels |= !kind && !among_calls && summary->heading != HEADING_API;
    return true;
}

static bool end(struct reader *reader, void *state)
{
    const struct nvprof_summary *summary = state;
    struct log_process *process = reader->process;
    bool whole = summary->gpu.sum > 0 && !shares_are_off(summary->gpu);
    if (shares_are_off(summary->gpu) && summary->gpu.sum < 100)
        process->signs |= SIGN_GPU_PARTIAL;
    if (summary->may_lack_kernels && !whole && !(process->signs & SIGN_NO_KERNELS)) {
        process->signs |= SIGN_GPU_PARTIAL;
        process->gaps.certain |= KIND(EVENT_KERNEL);
    }
    if (summary->lost_rows)
        return true;
    check_shares(process, summary->gpu, "GPU activities");
    check_shares(process, summary->api, "API calls");
    return true;
}

const struct section NVPROF_SUMMARY = {{"name"}, sizeof(struct nvprof_summary), recognise, begin, take, end,
                                       lose};
