/* The "Unified Memory profiling result" block of a summary. Its totals may stand without any table. */
#include "parse/nvprof/nvprof.h"
#include "parse/nvprof/quantity.h"
#include "parse/nvprof/vocabulary.h"

#include <ctype.h>
#include <string.h>

enum unified_field {
    FIELD_COUNT,
    FIELD_AVERAGE,
    FIELD_MINIMUM,
    FIELD_MAXIMUM,
    FIELD_SIZE,
    FIELD_TIME,
    FIELD_NAME,
    FIELDS
};
static const char *const HEADINGS[FIELD_NAME] = {"Count",    "Avg Size",   "Min Size",
                                                 "Max Size", "Total Size", "Total Time"};

struct row_name {
    const char *text;
    enum event_kind kind;
    bool repeats; /* what another row counts */
};

#define TRANSFERS_FROM "Transfers from Device"

static const struct row_name ROWS[] = {
    {"Host To Device", EVENT_UM_HTOD, false},
    {"Device To Host", EVENT_UM_DTOH, false},
    {TRANSFERS_FROM, EVENT_UM_DTOD, false},
    {"Transfers to Device", EVENT_UM_DTOD, true},
    {"Device To Device", EVENT_UM_DTOD, false},
    {"Gpu page fault groups", EVENT_GPU_FAULT, false},
    {"Page throttles", EVENT_THROTTLE, false},
    {"Memory thrashes", EVENT_THRASH, false},
    {"Remote mapping from device", EVENT_REMOTE_MAP, false},
    {"Remote mapping to device", EVENT_REMOTE_MAP, false},
};

static const struct row_name TOTALS[] = {
    {"Total CPU Page faults:", EVENT_CPU_FAULT, false},
    {"Total CPU throttles:", EVENT_THROTTLE, false},
    {"Total CPU thrashes:", EVENT_THRASH, true},
    {"Total remote mappings to CPU:", EVENT_REMOTE_MAP, true},
    {"Total remote mappings from CPU:", EVENT_REMOTE_MAP, true},
};

struct unified_block {
    struct run *run;
    uint32_t device; /* in `devices`: that of the latest `Device "NAME"` line */
    bool has_columns, has_totals;
    unsigned listed;             /* the kinds in this GPU's part of the block */
    uint32_t rows_seen;          /* there, as bits by their places in ROWS */
    bool lost_rows, interrupted; /* there; the second by a line that may stand for rows */
    bool headless, is_over;
    bool awaits_row;                    /* nvprof prints a header only above a row */
    bool lists_senders;                 /* so that receivers must be listed too */
    int64_t repeated[EVENT_KIND_COUNT]; /* the counts of the rows that repeat others */
    struct names devices;
    size_t positions[FIELDS], device_position;
};

static const struct row_name *total_named(struct cell *line)
{
    bool may_be_total = memchr(line->text, ':', line->length);
    for (size_t i = 0; may_be_total && i < COUNT_OF(TOTALS); i++) {
        const char *at = strcasestr(line->text, TOTALS[i].text);
        if (at) {
            *line = cell_trim(cell_of(at + strlen(TOTALS[i].text)));
            return &TOTALS[i];
        }
    }
    return NULL;
}

#define WHOLE_HEADER "Count  Avg Size  Min Size  Max Size  Total Size  Total Time  Name"

unsigned unified_row_kind(struct cell line)
{
    for (size_t i = 0; i < COUNT_OF(ROWS); i++)
        if (strstr(line.text, ROWS[i].text) ||
            (ROWS[i].kind == EVENT_GPU_FAULT && strstr(line.text, "GPU Page fault groups")))
            return ROWS[i].repeats ? EVENT_KIND_COUNT : ROWS[i].kind;
    return EVENT_KIND_COUNT;
}

/* Some columns may have been trimmed. */
static bool is_header(const struct header *header)
{
    size_t at[FIELD_NAME];
    size_t found = header_find_each(header, HEADINGS, FIELD_NAME, at);
    size_t sizes = found - (at[FIELD_COUNT] != NO_COLUMN) - (at[FIELD_TIME] != NO_COLUMN);
    size_t others = (header_has(header, "Name") || header_has(header, "")) + (header_has(header, "Device"));
    return found == FIELD_NAME || (sizes && others && found + others == header->headings.count);
}

/* The rows say what they are, and their units show that no cell is missing. */
static bool is_whole_row(struct cell line)
{
    static const bool IS_SIZE[FIELD_NAME] = {false, true, true, true, true, false};
    if (unified_row_kind(line) == EVENT_KIND_COUNT)
        return false;
    line = cell_trim(line);
    int64_t values[FIELD_NAME] = {0};
    for (enum unified_field field = 0; field < FIELD_NAME; field++) {
        struct cell word = cell_take_until(&line, ' ');
        bool read = field == FIELD_COUNT ? number_read_count(word, '.', &values[field])
                    : IS_SIZE[field]     ? quantity_size(word, '.', 0, KIB, &values[field]) == QUANTITY_OK
                                         : quantity_time(word, '.', 0, &values[field]) == QUANTITY_OK;
        if (!read && !cell_is(word, "-"))
            return false;
    }
    /* Each is rounded on its own. */
    return isalpha((unsigned char)*line.text) && values[FIELD_MAXIMUM] / 100 * 99 <= values[FIELD_SIZE] &&
           values[FIELD_AVERAGE] / 100 * 99 <= values[FIELD_MAXIMUM];
}

static bool recognise(const struct header *header)
{
    struct cell line = cell_of(header->line);
    return is_header(header) || is_whole_row(line) || total_named(&line);
}

static void lose_unknown_rows(struct reader *reader, struct unified_block *unified, const char *why)
{
    reader->process->signs |= SIGN_UNIFIED_PARTIAL;
    unified->lost_rows = true;
    reader_note(reader, &NOTE_SUMMARY_INCOMPLETE, "%s", why);
}

/* Programs print among the rows too, which does no harm while the usual ones are all there. */
static void doubt_missing_rows(struct reader *reader, struct unified_block *unified)
{
    const unsigned usual = KIND(EVENT_UM_HTOD) | KIND(EVENT_UM_DTOH) | KIND(EVENT_GPU_FAULT);
    if (unified->interrupted && (usual & ~unified->listed))
        lose_unknown_rows(reader, unified,
                          "a line among the Unified Memory results is no row, and may stand for some");
    unified->interrupted = false;
}

static void end_device(struct reader *reader, struct unified_block *unified)
{
    if (unified->awaits_row && !(reader->process->signs & SIGN_UNIFIED_PARTIAL))
        lose_unknown_rows(reader, unified, "a header of the Unified Memory results has no row below it");
    unified->awaits_row = false;
    if (unified->lost_rows)
        reader->process->gaps.certain |=
            (KINDS_MIGRATION | KIND(EVENT_GPU_FAULT) | KIND(EVENT_THRASH) | KIND(EVENT_REMOTE_MAP)) &
            ~unified->listed;
    unified->lost_rows = false;
    unified->listed = unified->rows_seen = 0;
}

static void read_device_line(struct unified_block *unified, const char *line)
{
    const char *start = strstr(line, "Device \"");
    if (!start)
        return;
    struct cell rest = cell_of(start + strlen("Device \""));
    unified->device = intern_cell(&unified->devices, cell_take_until(&rest, '"'));
}

static enum line_verdict add_total(struct reader *reader, struct unified_block *unified,
                                   const struct row_name *row, struct total *total, struct cell device)
{
    if (!unified->run)
        unified->run =
            nvprof_run(reader, reader->header.delimiter ? "nvprof-csv-summary" : "nvprof-text-summary",
                       PART_UNIFIED_SUMMARY, PART_UNIFIED_SUMMARY | PARTS_TRACE);
    unsigned named = processor_named(unified->run, device);
    total->device = (uint8_t)(total->device ? total->device : named);
    if (row->repeats) {
        int64_t *repeated = &unified->repeated[row->kind];
        *repeated = min64(known_sum(*repeated, total->tally.count), INT64_C(1) << 61);
        return LINE_TAKEN;
    }
    unified->listed |= KIND(total->kind);
    if (!(KIND(total->kind) & (KINDS_SIZED | KIND(EVENT_GPU_FAULT))))
        total->tally.bytes = total->tally.min_bytes = total->tally.max_bytes = 0;
    if (KIND(total->kind) & (KIND(EVENT_CPU_FAULT) | KIND(EVENT_THRASH) | KIND(EVENT_REMOTE_MAP)))
        total->tally.ns = total->tally.min_ns = total->tally.max_ns = 0;
    return sink_total(unified->run, total, reader->error) ? LINE_TAKEN : LINE_FATAL;
}

/* In a spreadsheet the line has gained further cells. A comma before a digit groups thousands. */
static struct cell first_cell(struct cell line)
{
    for (size_t at = 0; at < line.length; at++)
        if (strchr(";\t\"", line.text[at]) ||
            (line.text[at] == ',' && !isdigit((unsigned char)line.text[at + 1])))
            return cell_trim((struct cell){line.text, at});
    return line;
}

static enum line_verdict take_total(struct reader *reader, struct unified_block *unified,
                                    const struct row_name *row, struct cell value)
{
    struct total total = {.kind = (uint8_t)row->kind, .tally = TALLY_UNKNOWN};
    value = first_cell(value);
    if (!number_read_count(value, '.', &total.tally.count))
        return quantity_verdict(reader, QUANTITY_INVALID, "count", value);
    return add_total(reader, unified, row, &total, row->kind == EVENT_THROTTLE ? cell_of("CPU") : CELL_EMPTY);
}

/*
 * In CSV, nvprof prints a count that has no sizes beside it as a size under Total Size, and a size that has
 * no time beside it as a time under Total Time. Both are rounded to six decimals of their unit.
 */
static enum line_verdict read_tally(struct reader *reader, const struct unified_block *unified,
                                    const struct cell *fields, unsigned kind, struct tally *tally)
{
    char mark = reader->header.decimal_mark;
    bool sized = KIND(kind) & KINDS_SIZED;
    bool timed = kind != EVENT_THRASH && kind != EVENT_REMOTE_MAP;
    bool counted = cell_blank(fields[FIELD_COUNT]) && !sized
                       ? quantity_size(fields[FIELD_SIZE], mark, 1, KIB, &tally->count) == QUANTITY_OK
                       : number_read_count(fields[FIELD_COUNT], mark, &tally->count);
    bool trimmed = unified->positions[reader->header.delimiter && !sized && cell_blank(fields[FIELD_COUNT])
                                          ? FIELD_SIZE
                                          : FIELD_COUNT] == NO_COLUMN ||
                   unified->positions[FIELD_COUNT] == NO_COLUMN;
    if (!counted && !trimmed)
        return quantity_verdict(reader, QUANTITY_INVALID, "Count", fields[FIELD_COUNT]);
    /* Some versions print every time as a bare zero. */
    int64_t ns = UNKNOWN;
    enum quantity_status status = quantity_time(fields[FIELD_TIME], mark, 0, &ns);
    if (status != QUANTITY_OK && status != QUANTITY_NO_UNIT && !cell_blank(fields[FIELD_TIME]))
        return quantity_verdict(reader, status, "Total Time", fields[FIELD_TIME]);
    ns = status == QUANTITY_OK && ns ? ns : UNKNOWN;
    tally->ns = ns;
    if (!sized)
        return LINE_TAKEN;
    if (quantity_pages(fields[FIELD_MINIMUM], mark, 0, &tally->min_bytes) != QUANTITY_OK ||
        quantity_pages(fields[FIELD_MAXIMUM], mark, 0, &tally->max_bytes) != QUANTITY_OK)
        tally->min_bytes = tally->max_bytes = UNKNOWN;
    if (unified->positions[FIELD_SIZE] == NO_COLUMN)
        return LINE_TAKEN;
    if (!timed && cell_blank(fields[FIELD_SIZE])) {
        tally->bytes = known(ns) ? nearest_page(ns) : UNKNOWN;
        return LINE_TAKEN;
    }
    status = quantity_pages(fields[FIELD_SIZE], mark, reader->options->size_unit, &tally->bytes);
    return quantity_verdict(reader, status, "Total Size", fields[FIELD_SIZE]);
}

/* Whether either is the start of the other. */
static bool starts_like(struct cell line, const char *start)
{
    return strncmp(line.text, start, (size_t)min64((int64_t)line.length, (int64_t)strlen(start))) == 0;
}

static bool resembles_row(const struct reader *reader, const struct cell *fields, struct cell line)
{
    int64_t value;
    struct cell average = fields[FIELD_AVERAGE];
    bool counted = number_read_count(fields[FIELD_COUNT], '.', &value);
    if (!reader->line->complete)
        return line.length && (counted || strchr(" \"", *line.text) || starts_like(line, "Total CPU") ||
                               starts_like(line, "Device \""));
    return counted && ((average.length && cell_blank(average)) ||
                       quantity_size(average, reader->header.decimal_mark, 0, KIB, &value) == QUANTITY_OK);
}

static enum line_verdict take_row(struct reader *reader, struct unified_block *unified, struct cell line)
{
    struct cell fields[FIELDS];
    header_split_words(&reader->header, line, &reader->row);
    for (enum unified_field field = 0; field < FIELDS; field++)
        fields[field] = row_cell(&reader->row, unified->positions[field]);
    for (size_t i = 0; i < COUNT_OF(ROWS); i++) {
        /* People add remarks behind a row. */
        struct cell rest = fields[FIELD_NAME];
        if (!cell_take_prefix(&rest, ROWS[i].text) || (rest.length && isalnum((unsigned char)*rest.text)) ||
            reader->row.open_quote)
            continue;
        if (unified->device_position == NO_COLUMN && (unified->rows_seen >> i & 1))
            return reader_damaged(reader, "the GPU has a row \"%s\" already", ROWS[i].text);
        unified->rows_seen |= 1U << i;
        unified->awaits_row = false;
        unified->lists_senders |= strcmp(ROWS[i].text, TRANSFERS_FROM) == 0;
        struct total total = {.kind = (uint8_t)ROWS[i].kind, .tally = TALLY_UNKNOWN};
        enum line_verdict verdict = read_tally(reader, unified, fields, ROWS[i].kind, &total.tally);
        struct cell device = unified->device ? cell_of(names_text(&unified->devices, unified->device))
                                             : row_cell(&reader->row, unified->device_position);
        /* It is the CPU that maps this GPU's memory. */
        if (strcmp(ROWS[i].text, "Remote mapping to device") == 0)
            total.device = DEVICE_CPU;
        return verdict == LINE_TAKEN ? add_total(reader, unified, &ROWS[i], &total, device) : verdict;
    }
    if (unified_row_kind(line) != EVENT_KIND_COUNT || strstr(line.text, "Transfers to Device"))
        return reader_damaged(reader, "its cells do not match the header");
    if (resembles_row(reader, fields, line))
        return reader_damaged(reader, "\"%.*s\" is not a known kind of row", CELL_SHOWN(fields[FIELD_NAME]));
    return LINE_FOREIGN;
}

static bool repeats_header(const struct reader *reader, struct cell line)
{
    for (enum unified_field field = 0; field < FIELD_NAME; field++)
        if (header_has(&reader->header, HEADINGS[field]) && !cell_contains(line, HEADINGS[field]))
            return false;
    return true;
}

/* Text repeats the header for each GPU. After the totals, or for the same GPU again, another run begins. */
static bool take_next_device(struct reader *reader, struct unified_block *unified, struct cell line)
{
    if (!strstr(line.text, "Device \"")) {
        bool is_repeated = !unified->is_over && !unified->has_totals && repeats_header(reader, line);
        unified->awaits_row |= is_repeated && !unified->rows_seen;
        return is_repeated;
    }
    doubt_missing_rows(reader, unified);
    end_device(reader, unified);
    size_t seen = unified->devices.count;
    read_device_line(unified, line.text);
    unified->is_over |= unified->has_totals || unified->devices.count == seen;
    return !unified->is_over;
}

static enum line_verdict take(struct reader *reader, void *state, struct cell line)
{
    struct unified_block *unified = state;
    const struct row_name *total = total_named(&line);
    if (total && unified->is_over)
        return LINE_FOREIGN;
    if (total)
        doubt_missing_rows(reader, unified);
    unified->has_totals |= total != NULL;
    if (!line.length && !unified->has_totals)
        return reader_damaged(reader, "it ends in the blanks before a row");
    if (total)
        return take_total(reader, unified, total, line);
    if (unified->device_position == NO_COLUMN && unified->has_columns && reader->line->complete &&
        take_next_device(reader, unified, line))
        return LINE_TAKEN;
    enum line_verdict verdict =
        unified->has_columns && !unified->is_over ? take_row(reader, unified, line) : LINE_FOREIGN;
    unified->interrupted |= verdict == LINE_FOREIGN && !unified->has_totals && !unified->is_over &&
                            strspn(line.text, " -|:+") < line.length;
    return verdict;
}

static bool lose(struct reader *reader, void *state, unsigned kind, bool elided)
{
    struct unified_block *unified = state;
    if (elided && unified->has_totals)
        return false;
    reader->process->signs |= SIGN_UNIFIED_PARTIAL;
    reader->process->gaps.certain |= kind;
    unified->lost_rows |= !kind && !unified->has_totals;
    return true;
}

static void find_columns(struct reader *reader, struct unified_block *unified)
{
    const struct header *header = &reader->header;
    unified->has_columns = true;
    header_find_each(header, HEADINGS, FIELD_NAME, unified->positions);
    /* In CSV the name's heading is empty. */
    size_t named = header_find(header, "Name");
    unified->positions[FIELD_NAME] = named != NO_COLUMN ? named : header_find(header, "");
    if (unified->positions[FIELD_NAME] == NO_COLUMN)
        unified->positions[FIELD_NAME] = header->headings.count;
    unified->device_position = header_find(header, "Device");
    unified->awaits_row = unified->device_position == NO_COLUMN;
    if (unified->device_position == NO_COLUMN && reader->previous.length)
        read_device_line(unified, reader->previous.data);
}

static bool follows_other_lines(const struct reader *reader)
{
    const struct text *previous = &reader->previous;
    /* Numbered lines pass for those of ranks, and so go to other readers. */
    bool far = reader->rank == NO_RANK && reader->line->number - reader->process->heading_line > 3;
    return far || (previous->length && !strstr(previous->data, "Device \""));
}

static bool begin(struct reader *reader, void *state)
{
    struct unified_block *unified = state;
    struct log_process *process = reader->process;
    struct cell line = {reader->line->text, reader->line->length};
    if (is_header(&reader->header)) {
        find_columns(reader, unified);
        return true;
    }
    /* nvprof lists Host To Device first, and leaves out the table only right under its heading. */
    bool headless = unified->headless = is_whole_row(line);
    bool from_the_top = headless ? unified_row_kind(line) == EVENT_UM_HTOD
                                 : process->announced && (process->signs & SIGN_UNIFIED_ANNOUNCED) &&
                                       !follows_other_lines(reader);
    if (headless) {
        header_read(&reader->header, cell_of(WHOLE_HEADER));
        find_columns(reader, unified);
    }
    enum line_verdict verdict = take(reader, state, line);
    if (!from_the_top || verdict == LINE_DAMAGED) {
        reader->process->signs |= SIGN_UNIFIED_PARTIAL;
        reader_note(reader, &NOTE_SUMMARY_INCOMPLETE, "the Unified Memory results lack their start");
    }
    return verdict != LINE_FATAL;
}

/* Nothing marks a row that was deleted, but some are counted a second time. */
static void check_repeated_counts(struct reader *reader, const struct unified_block *unified)
{
    if (!unified->run || (reader->process->signs & (SIGN_UNIFIED_PARTIAL | SIGN_PER_GPU)))
        return;
    for (enum event_kind kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        int64_t repeated = unified->repeated[kind];
        bool must_equal = kind == EVENT_UM_DTOD && unified->lists_senders;
        if (!known(repeated) || (!repeated && !must_equal))
            continue;
        int64_t counted = run_shows(unified->run, KIND(kind)) ? run_tally(unified->run, KIND(kind)).count : 0;
        if (!known(counted) || counted == repeated || (counted > repeated && !must_equal))
            continue;
        reader->process->signs |= SIGN_UNIFIED_PARTIAL;
        notes_add(&reader->process->notes, &NOTE_SUMMARY_INCOMPLETE, 1, 0,
                  "the Unified Memory results count %s records of '%s' in one place and %s in another",
                  format_count(repeated).text, event_kind_title(kind), format_count(counted).text);
    }
}

static bool end(struct reader *reader, void *state)
{
    struct unified_block *unified = state;
    if (unified->headless && !unified->has_totals)
        lose_unknown_rows(reader, unified, "the Unified Memory results lack their header and their end");
    end_device(reader, unified);
    check_repeated_counts(reader, unified);
    names_free(&unified->devices);
    return true;
}

const struct section NVPROF_UNIFIED = {{" size", "total ", "to ", "fault groups"},
                                       sizeof(struct unified_block),
                                       recognise,
                                       begin,
                                       take,
                                       end,
                                       lose};
