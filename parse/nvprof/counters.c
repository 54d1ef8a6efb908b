/* The two layouts of nvprof's --metrics and --events. */
#include "parse/nvprof/nvprof.h"
#include "parse/nvprof/quantity.h"
#include "parse/nvprof/vocabulary.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct note_type NOTE_NO_VALUE = {"counter_without_value", NOTE_INFO, NULL};
static const struct note_type NOTE_NAMES_CUT = {"kernel_names_cut", NOTE_INFO,
                                                "Add --csv to the nvprof command."};

enum {
    LONGEST_UNIT = 16,
    NAME_WIDTH_PER_LAUNCH = 20
};

struct counter_value {
    double number; /* NaN for <INVALID> and <OVERFLOW> */
    char unit[LONGEST_UNIT + 1];
};

static bool counter_is_unit(struct cell cell)
{
    for (size_t at = 0; at < cell.length; at++)
        if (!isalpha((unsigned char)cell.text[at]) && cell.text[at] != '%' && cell.text[at] != '/')
            return false;
    return cell.length <= LONGEST_UNIT;
}

/* `45.1GB/s`, `96.02%`, `1.3761e+13`, `Low (1)` or `<INVALID>`. */
static bool counter_value_read(const struct reader *reader, struct cell cell, struct counter_value *value)
{
    *value = (struct counter_value){.number = NAN};
    if (cell_is_any(cell, ANY_OF("<INVALID>", "<OVERFLOW>", "N/A")))
        return true;
    bool level = cell.length && cell.text[cell.length - 1] == ')';
    if (level) {
        cell.length--;
        cell_take_until(&cell, '(');
    }
    struct number number;
    if (number_read(cell, reader->header.decimal_mark, &number) != NUMBER_OK ||
        !counter_is_unit(number.suffix))
        return false;
    struct cell unit = level ? cell_of(COUNTER_LEVEL) : number.suffix;
    if (unit.length)
        memcpy(value->unit, unit.text, unit.length);
    value->number = number_real(&number);
    return fabs(value->number) < COUNTER_LIMIT;
}

/* For aligned text, where a wide value leaves a single blank and a level has one inside it. */
static struct cell counter_take_last(struct cell *line)
{
    *line = cell_trim(*line);
    size_t end = line->length;
    for (int words = end && line->text[end - 1] == ')' ? 2 : 1; words; words--) {
        while (line->length && isblank((unsigned char)line->text[line->length - 1]))
            line->length--;
        while (line->length && !isblank((unsigned char)line->text[line->length - 1]))
            line->length--;
    }
    return (struct cell){line->text + line->length, end - line->length};
}

static struct run *counter_run(struct reader *reader, unsigned part)
{
    const char *format = reader->header.delimiter ? "nvprof-csv-counters" : "nvprof-text-counters";
    return nvprof_run(reader, format, part, part);
}

static void counter_note_no_value(struct reader *reader)
{
    reader_note(reader, &NOTE_NO_VALUE,
                "nvprof gave no usable value for a counter, so it reads \"not recorded\"");
}

/* The usual layout has a row for each kernel and counter. */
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
    return header_has(header, "Invocations") && header_has(header, "Avg") &&
           (header_has(header, "Metric Name") || header_has(header, "Event Name"));
}

static bool begin_long(struct reader *reader, void *state)
{
    static const char *const HEADINGS[FIELD_COUNT] = {
        "Device", "Kernel", "Invocations", "Metric Name", "Metric Description", "Min", "Max", "Avg", "Total"};
    struct long_table *table = state;
    header_find_each(&reader->header, HEADINGS, FIELD_COUNT, table->columns);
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
    cell_store(&table->kernel, is_device ? CELL_EMPTY : line);
    if (is_device)
        cell_store(&table->device, cell_take_until(&line, '"'));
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
        reader_note(
            reader, &NOTE_ROWS_NOT_USED,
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
    counter.name = intern_cell(&table->run->names, fields[FIELD_NAME]);
    counter.description = intern_cell(&table->run->names, fields[FIELD_DESCRIPTION]);
    counter.unit = names_intern_string(&table->run->names, mean->unit);
    counter.min = counter_convert(values[FIELD_MIN].number, values[FIELD_MIN].unit, mean->unit);
    counter.max = counter_convert(values[FIELD_MAX].number, values[FIELD_MAX].unit, mean->unit);
    /* An event's Avg is cut to a whole number, which would make a rare event read zero. */
    double exact = values[FIELD_TOTAL].number / (double)counter.launches;
    counter.mean = fabs(exact - mean->number) < 1 ? exact : mean->number;
    if (isnan(counter.mean))
        counter_note_no_value(reader);
    APPEND(table->run->counters.items, table->run->counters.count, table->run->counters.capacity, counter);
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
    {"invocations"}, sizeof(struct long_table), recognise_long, begin_long, take_long, end_long, NULL};

/* With --print-gpu-trace there is a row for each launch, and a column for each counter. */
struct launch_table {
    struct run *run;
    size_t kernel_column, first_column, width;
    struct counter_value *values; /* `width` of them: the row being read */
    struct counter_value *units;  /* likewise, from the units row */
    struct key_map kernels; /* by name and GPU, numbered from 1; their counters follow `first_counter` */
    size_t first_counter;
};

static size_t first_counter_column(const struct header *header)
{
    size_t column = header_find(header, "Kernel") + 1;
    return column + cell_contains(row_cell(&header->headings, column), "Correlation");
}

static bool recognise_launches(const struct header *header)
{
    size_t kernel = header_find(header, "Kernel");
    return kernel != NO_COLUMN && header_find(header, "Device") < kernel &&
           header_find(header, "Context") < kernel && header_find(header, "Stream") < kernel &&
           first_counter_column(header) < header->headings.count;
}

static bool begin_launches(struct reader *reader, void *state)
{
    struct launch_table *table = state;
    const struct row *headings = &reader->header.headings;
    table->kernel_column = header_find(&reader->header, "Kernel");
    table->first_column = first_counter_column(&reader->header);
    table->width = headings->count - table->first_column;
    while (table->width > 1 && !headings->cells[table->first_column + table->width - 1].length)
        table->width--;
    table->values = memory_zeroed(table->width, sizeof *table->values);
    table->units = memory_zeroed(table->width, sizeof *table->units);
    return true;
}

static bool take_units(struct reader *reader, struct launch_table *table, struct cell line)
{
    const struct header *header = &reader->header;
    if (table->run || (header->delimiter && (reader->row.count <= table->first_column ||
                                             reader->row.cells[table->kernel_column].length)))
        return false;
    if (!header->delimiter && (!isblank((unsigned char)*line.text) || strpbrk(line.text, "0123456789")))
        return false;
    for (size_t i = 0; i < table->width; i++) {
        struct cell unit = unit_of_column(reader, table->first_column + i, line);
        table->units[i] = (struct counter_value){0};
        if (counter_is_unit(unit))
            memcpy(table->units[i].unit, unit.text, unit.length);
    }
    return true;
}

/* Old versions head the columns with descriptions, which repeat. */
static uint32_t name_column(struct run *run, struct names *taken, struct cell heading, size_t column)
{
    size_t before = taken->count;
    if (intern_cell(taken, heading) > before)
        return intern_cell(&run->names, heading);
    char *name = string_format("%.*s (column %zu)", (int)heading.length, heading.text, column + 1);
    uint32_t id = names_intern_string(&run->names, name);
    free(name);
    return id;
}

static struct counter *counters_of_kernel(struct reader *reader, struct launch_table *table)
{
    struct run *run = table->run;
    struct cell name = row_cell(&reader->row, table->kernel_column);
    struct cell device = row_cell(&reader->row, header_find(&reader->header, "Device"));
    struct counter counter = {.device = (uint8_t)processor_named(run, device),
                              .kernel = intern_kernel(run, kernel_name(name))};
    size_t before = table->kernels.count;
    uint64_t *number = key_map_put(&table->kernels, (uint64_t)counter.kernel << 8 | counter.device);
    size_t id = *number = *number ? *number : before + 1;
    if (id > before && !reader->header.delimiter && name.length == NAME_WIDTH_PER_LAUNCH)
        reader_note(reader, &NOTE_NAMES_CUT,
                    "a kernel's name is cut short, so kernels that start alike are counted as one");
    struct names taken = {0};
    for (size_t i = 0; id > before && i < table->width; i++) {
        size_t column = table->first_column + i;
        counter.name = before ? run->counters.items[table->first_counter + i].name
                              : name_column(run, &taken, reader->header.headings.cells[column], column);
        APPEND(run->counters.items, run->counters.count, run->counters.capacity, counter);
    }
    names_free(&taken);
    return &run->counters.items[table->first_counter + (id - 1) * table->width];
}

/* One launch without a value leaves the counter without one: the rest would be a biased sample. */
static void add_launch(struct reader *reader, struct run *run, struct counter *counter, double number,
                       const char *unit)
{
    bool first = !counter->launches++;
    if (first)
        counter->unit = names_intern_string(&run->names, unit);
    number = counter_convert(number, unit, names_text(&run->names, counter->unit));
    if (isnan(counter->mean))
        return;
    if (isnan(number))
        counter_note_no_value(reader);
    counter->min = first || !(number >= counter->min) ? number : counter->min;
    counter->max = first || !(number <= counter->max) ? number : counter->max;
    counter->mean += (number - counter->mean) / (double)counter->launches;
}

static enum line_verdict take_launch(struct reader *reader, void *state, struct cell line)
{
    struct launch_table *table = state;
    bool aligned = !reader->header.delimiter;
    header_split(&reader->header, line, &reader->row);
    if (take_units(reader, table, line))
        return LINE_TAKEN;
    if (reader->row.count <= table->kernel_column)
        return LINE_FOREIGN;
    if (!reader->line->complete)
        return reader_damaged(reader, "its last value may be cut short");
    for (size_t i = table->width; i--;) {
        struct cell cell =
            aligned ? counter_take_last(&line) : row_cell(&reader->row, table->first_column + i);
        if (!counter_value_read(reader, cell, &table->values[i]))
            return reader_damaged(reader, "'%.*s' is not a counter's value", CELL_SHOWN(cell));
    }
    if (aligned)
        row_split_aligned(&reader->row, line, 2, SIZE_MAX);
    if (aligned && reader->row.count != table->first_column)
        return reader_damaged(reader, "its columns are not those of the header");
    if (!table->run) {
        table->run = counter_run(reader, PART_METRICS | PART_EVENTS);
        table->first_counter = table->run->counters.count;
    }
    struct counter *counters = counters_of_kernel(reader, table);
    for (size_t i = 0; i < table->width; i++) {
        const struct counter_value *value = &table->values[i];
        add_launch(reader, table->run, &counters[i], value->number,
                   *value->unit ? value->unit : table->units[i].unit);
    }
    return LINE_TAKEN;
}

static bool end_launches(__attribute__((unused)) struct reader *reader, void *state)
{
    struct launch_table *table = state;
    free(table->values);
    free(table->units);
    key_map_free(&table->kernels);
    return true;
}

const struct section NVPROF_LAUNCH_COUNTERS = {
    {"context"}, sizeof(struct launch_table), recognise_launches, begin_launches, take_launch, end_launches,
    NULL};
