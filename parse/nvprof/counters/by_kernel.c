/* --metrics and --events: a row for each kernel and counter. */
#include "parse/nvprof/counters/value.h"
#include "parse/nvprof/vocabulary.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum counter_field {
    FIELD_DEVICE,
    FIELD_KERNEL,
    FIELD_LAUNCHES,
    FIELD_NAME,
    FIELD_DESCRIPTION,
    FIELD_MIN,
    FIELD_MAX,
    FIELD_AVG,
    FIELD_TOTAL,
    FIELD_COUNT
};

struct long_table {
    struct run *run;
    unsigned part;
    size_t columns[FIELD_COUNT];
    char *device, *kernel; /* from the sub-headings of aligned text */
};

static bool recognise_long(const struct header *header)
{
    return header_find(header, "Invocations") != NO_COLUMN && header_find(header, "Avg") != NO_COLUMN &&
           (header_find(header, "Metric Name") != NO_COLUMN ||
            header_find(header, "Event Name") != NO_COLUMN);
}

static bool begin_long(struct reader *reader, void *state)
{
    static const char *const HEADINGS[FIELD_COUNT] = {
        "Device", "Kernel", "Invocations", "Metric Name", "Metric Description", "Min", "Max", "Avg", "Total"};
    struct long_table *table = state;
    for (size_t i = 0; i < FIELD_COUNT; i++)
        table->columns[i] = header_find(&reader->header, HEADINGS[i]);
    table->part = table->columns[FIELD_NAME] == NO_COLUMN ? PART_EVENTS : PART_METRICS;
    if (table->part == PART_EVENTS)
        table->columns[FIELD_NAME] = header_find(&reader->header, "Event Name");
    return true;
}

static bool take_subheading(struct long_table *table, struct cell line)
{
    line = cell_trim(line);
    bool is_device = cell_take_prefix(&line, "Device \"");
    if (!is_device && !cell_take_prefix(&line, "Kernel:"))
        return false;
    free(table->kernel);
    table->kernel = is_device ? NULL : string_slice(line.text, line.length);
    if (is_device) {
        struct cell name = cell_take_until(&line, '"');
        free(table->device);
        table->device = string_slice(name.text, name.length);
    }
    return true;
}

/* False if the line is nothing like a row. */
static bool split_long(struct reader *reader, const struct long_table *table, struct cell line,
                       struct cell fields[FIELD_COUNT])
{
    header_split(&reader->header, line, &reader->row);
    for (size_t i = 0; i < FIELD_COUNT; i++)
        fields[i] = row_cell(&reader->row, table->columns[i]);
    if (reader->header.delimiter)
        return 2 * reader->row.count > reader->header.headings.count || *line.text == '"';
    for (size_t i = FIELD_TOTAL; i >= FIELD_MIN; i--)
        if (table->columns[i] != NO_COLUMN)
            fields[i] = counter_take_last(&line);
    fields[FIELD_DEVICE] = cell_of(table->device ? table->device : "");
    fields[FIELD_KERNEL] = cell_of(table->kernel ? table->kernel : "");
    line = cell_trim(line);
    fields[FIELD_LAUNCHES] = cell_take_until(&line, ' ');
    fields[FIELD_NAME] = cell_take_until(&line, ' ');
    fields[FIELD_DESCRIPTION] = line;
    return reader->row.count > 1 && isdigit((unsigned char)*reader->row.cells[0].text);
}

static enum line_verdict take_long(struct reader *reader, void *state, struct cell line)
{
    struct long_table *table = state;
    struct cell fields[FIELD_COUNT];
    if (!reader->header.delimiter && take_subheading(table, line))
        return LINE_TAKEN;
    if (!split_long(reader, table, line, fields))
        return LINE_FOREIGN;
    if (cell_contains(line, " instances)")) {
        notes_add(
            &reader->process->notes, &NOTE_ROWS_NOT_USED, 1, reader->line->number,
            "a counter is given for each multiprocessor or other unit, not for the GPU, and was left out");
        return LINE_TAKEN;
    }
    struct counter counter = {0};
    if (!number_read_count(fields[FIELD_LAUNCHES], reader->header.decimal_mark, &counter.launches) ||
        !counter.launches)
        return reader_damaged(reader, "its Invocations is '%.*s'", CELL_SHOWN(fields[FIELD_LAUNCHES]));
    if (!fields[FIELD_NAME].length || !fields[FIELD_KERNEL].length)
        return reader_damaged(reader, "it names no kernel or no counter");
    if (!reader->line->complete)
        return reader_damaged(reader, "its last value may be cut short");
    struct counter_value values[FIELD_COUNT];
    for (size_t i = FIELD_MIN; i < FIELD_COUNT; i++) {
        values[i] = (struct counter_value){.number = NAN};
        if (table->columns[i] != NO_COLUMN && !counter_value_read(reader, fields[i], &values[i]))
            return reader_damaged(reader, "'%.*s' is not a counter's value", CELL_SHOWN(fields[i]));
    }
    if (!table->run)
        table->run = counter_run(reader, table->part);
    const struct counter_value *mean = &values[FIELD_AVG];
    counter.device = (uint8_t)processor_named(table->run, fields[FIELD_DEVICE]);
    counter.kernel = intern_kernel(table->run, kernel_name(fields[FIELD_KERNEL]));
    counter.name = intern_cell(table->run, fields[FIELD_NAME]);
    counter.description = intern_cell(table->run, fields[FIELD_DESCRIPTION]);
    counter.unit = intern_cell(table->run, cell_of(mean->unit));
    counter.min = counter_convert(values[FIELD_MIN].number, values[FIELD_MIN].unit, mean->unit);
    counter.max = counter_convert(values[FIELD_MAX].number, values[FIELD_MAX].unit, mean->unit);
    /* An event's Avg is cut to a whole number, which would make a rare event read zero. */
    double exact = values[FIELD_TOTAL].number / (double)counter.launches;
    counter.mean = fabs(exact - mean->number) < 1 ? exact : mean->number;
    if (isnan(counter.mean))
        counter_note_no_value(reader);
    counters_add(&table->run->counters, &counter);
    return LINE_TAKEN;
}

static bool end_long(__attribute__((unused)) struct reader *reader, void *state)
{
    struct long_table *table = state;
    free(table->device);
    free(table->kernel);
    return true;
}

const struct section NVPROF_COUNTERS = {
    {"Invocations"}, sizeof(struct long_table), recognise_long, begin_long, take_long, end_long, NULL};
