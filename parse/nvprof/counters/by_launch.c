/* --metrics and --events with --print-gpu-trace: a row for each launch, and a column for each counter. */
#include "parse/nvprof/counters/value.h"
#include "parse/nvprof/quantity.h"
#include "parse/nvprof/vocabulary.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct note_type NOTE_NAMES_CUT = {"kernel_names_cut", NOTE_INFO,
                                                "Add --csv to the nvprof command."};

enum {
    NAME_WIDTH_PER_LAUNCH = 20
};

struct launch_table {
    struct run *run;
    size_t kernel_column, first_column, width;
    struct counter_value *values; /* `width` of them: the row being read */
    struct counter_value *units;  /* likewise, from the units row */
    struct names kernels;         /* of each GPU; their counters follow one another from `first_counter` */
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
    if (names_intern(taken, heading.text, heading.length) > before)
        return intern_cell(run, heading);
    char *name = string_format("%.*s (column %zu)", (int)heading.length, heading.text, column + 1);
    uint32_t id = intern_cell(run, cell_of(name));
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
    size_t id = names_intern_string(&table->kernels,
                                    format_count((int64_t)counter.kernel << 8 | counter.device).text);
    if (id > before && !reader->header.delimiter && name.length == NAME_WIDTH_PER_LAUNCH)
        notes_add(&reader->process->notes, &NOTE_NAMES_CUT, 1, reader->line->number,
                  "a kernel's name is cut short, so kernels that start alike are counted as one");
    struct names taken = {0};
    for (size_t i = 0; id > before && i < table->width; i++) {
        size_t column = table->first_column + i;
        counter.name = before ? run->counters.items[table->first_counter + i].name
                              : name_column(run, &taken, reader->header.headings.cells[column], column);
        counters_add(&run->counters, &counter);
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
        counter->unit = intern_cell(run, cell_of(unit));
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
    names_free(&table->kernels);
    return true;
}

const struct section NVPROF_LAUNCH_COUNTERS = {
    {"Context"}, sizeof(struct launch_table), recognise_launches, begin_launches, take_launch, end_launches,
    NULL};
