#include "report/export/event_table.h"

#include "analyze/traffic.h"
#include "report/export/export.h"
#include "report/export/writer.h"
#include "report/render/csv.h"

const struct field_type FIELDS[FIELD_COUNT] = {
    [FIELD_RUN] = {"run", false},
    [FIELD_EVENT] = {"event", false},
    [FIELD_PART] = {"part", false},
    [FIELD_KIND] = {"kind", true},
    [FIELD_NAME] = {"name", true},
    [FIELD_START] = {"start_ns", false},
    [FIELD_DURATION] = {"duration_ns", false},
    [FIELD_BYTES] = {"bytes", false},
    [FIELD_FAULTS] = {"faults", false},
    [FIELD_ADDRESS] = {"address", false},
    [FIELD_DEVICE] = {"device", true},
    [FIELD_PEER] = {"peer", true},
    [FIELD_CONTEXT] = {"context", false},
    [FIELD_STREAM] = {"stream", false},
    [FIELD_THREAD] = {"thread", false},
    [FIELD_CAUSE] = {"cause", true},
    [FIELD_ACCESS] = {"access", true},
    [FIELD_TRAFFIC_CLASS] = {"traffic_class", true},
    [FIELD_SOURCE_MEMORY] = {"source_memory", true},
    [FIELD_TARGET_MEMORY] = {"target_memory", true},
    [FIELD_SYNTHETIC] = {"synthetic", false},
    [FIELD_INCOMPLETE] = {"incomplete", false},
    [FIELD_ARRAY] = {"array", true},
};

struct tabulation {
    const struct run *run;
    const struct event_table_writer *writer;
    struct name_forms names;
    char processors[DEVICE_CPU + 1][PROCESSOR_ID_SIZE];
    union field_value values[FIELD_COUNT];
    struct traffic_piece pending; /* neighbouring pieces of one class, joined; size 0 for none */
};

const char *event_cause_id(const struct event *event)
{
    static const char *const MAP_CAUSES[8] = {NULL,     "coherence",     "thrashing",
                                              "policy", "out_of_memory", "eviction"};
    if (event->kind == EVENT_REMOTE_MAP)
        return MAP_CAUSES[event->cause];
    return event->cause ? cause_id(event->cause) : NULL;
}

static void fill_amounts(union field_value *values, const struct run *run, const struct event *event)
{
    bool activity = event_is(event, KINDS_GPU_ACTIVITY);
    bool on_thread = event_is(event, KIND(EVENT_API) | KIND(EVENT_RANGE));
    bool addressed = event_is(event, KINDS_ADDRESSED) && (event->address || run_has(run, DETAIL_ADDRESSES));
    values[FIELD_START].integer = event->untimed ? UNKNOWN : event->start;
    values[FIELD_DURATION].integer = event->untimed && !event->duration ? UNKNOWN : event->duration;
    values[FIELD_BYTES].integer = event_is(event, KINDS_SIZED) ? event->bytes : 0;
    values[FIELD_FAULTS].integer =
        event->kind == EVENT_GPU_FAULT ? event->faults : event->kind == EVENT_CPU_FAULT;
    values[FIELD_ADDRESS].integer = addressed ? (int64_t)event->address : UNKNOWN;
    values[FIELD_CONTEXT].integer = activity && event->context ? (int64_t)event->context : UNKNOWN;
    values[FIELD_STREAM].integer =
        activity && (event->context || event->stream) ? (int64_t)event->stream : UNKNOWN;
    values[FIELD_THREAD].integer = on_thread && event->thread ? (int64_t)event->thread : UNKNOWN;
}

static void fill(struct tabulation *table, const struct event *event)
{
    union field_value *values = table->values;
    fill_amounts(values, table->run, event);
    values[FIELD_EVENT].integer = event - table->run->events;
    values[FIELD_PART].integer = 0;
    values[FIELD_KIND].text = event_kind_id(event->kind);
    values[FIELD_NAME].text = event->name ? name_form(&table->names, event->name) : NULL;
    values[FIELD_ARRAY].text = array_form(&table->names, event, event->address);
    values[FIELD_DEVICE].text = event->device ? table->processors[event->device] : NULL;
    values[FIELD_PEER].text = event->peer ? table->processors[event->peer] : NULL;
    values[FIELD_CAUSE].text = event_cause_id(event);
    values[FIELD_ACCESS].text = event->access ? access_id(event->access) : NULL;
    values[FIELD_TRAFFIC_CLASS].text = NULL;
    values[FIELD_SOURCE_MEMORY].text = event->source_memory ? memory_kind_id(event->source_memory) : NULL;
    values[FIELD_TARGET_MEMORY].text = event->target_memory ? memory_kind_id(event->target_memory) : NULL;
}

/* The time that a migration's first `bytes` took, were its rate steady. Exact at both ends. */
static int64_t time_into(const struct event *migration, int64_t bytes)
{
    double share = (double)bytes / (double)migration->bytes;
    return bytes == migration->bytes
               ? migration->duration
               : min64(migration->duration, (int64_t)(share * (double)migration->duration));
}

static void write_pending(struct tabulation *table)
{
    const struct traffic_piece *piece = &table->pending;
    const struct event *event = piece->event;
    union field_value *values = table->values;
    int64_t offset = (int64_t)(piece->address - event->address);
    if (!event->untimed)
        values[FIELD_START].integer = event->start + time_into(event, offset);
    if (known(values[FIELD_DURATION].integer))
        values[FIELD_DURATION].integer = time_into(event, offset + piece->size) - time_into(event, offset);
    values[FIELD_BYTES].integer = piece->size;
    values[FIELD_ADDRESS].integer = (int64_t)piece->address;
    values[FIELD_ARRAY].text = array_form(&table->names, event, piece->address);
    values[FIELD_TRAFFIC_CLASS].text = traffic_class_id(piece->class);
    table->writer->row(table->writer->context, values);
    values[FIELD_PART].integer++;
    table->pending.size = 0;
}

static void add_piece(void *context, const struct traffic_piece *piece)
{
    struct tabulation *table = context;
    if (table->pending.size && table->pending.class != piece->class)
        write_pending(table);
    if (table->pending.size)
        table->pending.size += piece->size;
    else
        table->pending = *piece;
}

void event_table_write(const struct analysis *analysis, size_t number,
                       const struct event_table_writer *writer)
{
    const struct run *run = analysis->run;
    struct tabulation table = {
        .run = run, .writer = writer, .names = name_forms_new(analysis, writer->convert_name)};
    for (unsigned i = 1; i <= DEVICE_CPU; i++)
        processor_id(run, i, table.processors[i]);
    table.values[FIELD_RUN].integer = (int64_t)number;
    table.values[FIELD_SYNTHETIC].integer = run->synthetic != NULL;
    table.values[FIELD_INCOMPLETE].integer = notes_loss(&run->notes) != NULL;
    struct traffic_replay *replay = traffic_begin(run);
    traffic_watch(replay, (struct traffic_visitor){.piece = add_piece, .context = &table});
    for (size_t i = 0; i < run->event_count + run->untimed_count; i++) {
        fill(&table, &run->events[i]);
        traffic_step(replay, &run->events[i]);
        if (table.pending.size)
            write_pending(&table);
        else
            writer->row(writer->context, table.values);
    }
    traffic_end(replay);
    name_forms_free(&table.names);
}

void processor_id(const struct run *run, unsigned processor, char id[PROCESSOR_ID_SIZE])
{
    const struct device *device = run_device(run, processor);
    if (device && device->index >= 0)
        snprintf(id, PROCESSOR_ID_SIZE, "gpu%d", device->index);
    else if (device)
        snprintf(id, PROCESSOR_ID_SIZE, "gpu_%u", processor);
    else
        snprintf(id, PROCESSOR_ID_SIZE, "%s", processor == DEVICE_CPU ? "cpu" : "gpu");
}

static char *as_cell(const char *raw)
{
    struct text cell = {0};
    csv_add_text(&cell, raw);
    return text_take(&cell);
}

static void put_row(void *out, const union field_value *values)
{
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        if (!FIELDS[i].is_text)
            write_integer(out, values[i].integer);
        else if (values[i].text)
            write_text(out, values[i].text);
        write_bytes(out, i + 1 < FIELD_COUNT ? "," : "\n", 1);
    }
}

void export_csv(FILE *file, const struct analysis *const *runs, size_t count)
{
    struct writer out = {.file = file};
    /* DuckDB decides from the first rows whether a file uses quotes, so the header shows that it does. */
    for (size_t i = 0; i < FIELD_COUNT; i++)
        write_and_free(&out, string_format("\"%s\"%c", FIELDS[i].name, i + 1 < FIELD_COUNT ? ',' : '\n'));
    for (size_t i = 0; i < count; i++)
        event_table_write(runs[i], i + 1, &(struct event_table_writer){as_cell, put_row, &out});
    writer_flush(&out);
}
