#include "parse/nvprof/trace_row.h"

#include "parse/nvprof/vocabulary.h"

#include <stdlib.h>
#include <string.h>

const char *const TRACE_HEADINGS[TRACE_COLUMNS] = {
    [TRACE_START] = "Start",
    [TRACE_DURATION] = "Duration",
    [TRACE_SIZE] = "Size",
    [TRACE_THROUGHPUT] = "Throughput",
    [TRACE_SOURCE_MEMORY] = "SrcMemType",
    [TRACE_TARGET_MEMORY] = "DstMemType",
    [TRACE_DEVICE] = "Device",
    [TRACE_TARGET_DEVICE] = "Dst Dev",
    [TRACE_CONTEXT] = "Context",
    [TRACE_STREAM] = "Stream",
    [TRACE_UNIFIED] = "Unified Memory",
    [TRACE_ADDRESS] = "Virtual Address",
    [TRACE_NAME] = "Name",
    [TRACE_CAUSE] = "Cause",
    [TRACE_ACCESS] = "Access",
    [TRACE_FUNCTION] = "Function",
    [TRACE_FILE] = "File",
    [TRACE_LINE] = "Line",
    [TRACE_THREAD] = "Thread",
    [TRACE_ALLOCATION_SIZE] = "Allocation Size",
    [TRACE_ALLOCATION_KIND] = "Allocation Kind",
    [TRACE_LABEL] = "Label",
};

struct decoding {
    struct decoder *decoder;
    const struct trace_layout *layout;
    const struct row *cells;
    struct event *event;
};

static struct cell field(const struct decoding *row, enum trace_column column)
{
    return row_cell(row->cells, row->layout->positions[column]);
}

static bool check(const struct decoding *row, enum trace_column column, enum quantity_status status)
{
    row->decoder->status = status;
    row->decoder->column = column;
    return status == QUANTITY_OK;
}

static bool read_time(const struct decoding *row, enum trace_column column, int64_t unit, int64_t *ns)
{
    return check(row, column, quantity_time(field(row, column), row->layout->decimal_mark, unit, ns));
}

static bool read_times(const struct decoding *row)
{
    const struct trace_layout *layout = row->layout;
    struct event *event = row->event;
    /* A recording leaves Start blank where nvprof prints zero for both times. */
    event->untimed = layout->recording && !field(row, TRACE_START).length;
    if (!event->untimed && !read_time(row, TRACE_START, layout->start_unit, &event->start))
        return false;
    if (cell_blank(field(row, TRACE_DURATION)) && event_is(event, KINDS_INSTANT))
        return true;
    if (!read_time(row, TRACE_DURATION, layout->duration_unit, &event->duration))
        return false;
    event->untimed |= !layout->recording && !event->start && !event->duration;
    return true;
}

static bool read_size(const struct decoding *row, enum trace_column column, int64_t unit, int64_t kilo)
{
    struct cell cell = field(row, column);
    int64_t *bytes = &row->event->bytes;
    *bytes = UNKNOWN;
    if (cell_blank(cell))
        return true;
    char mark = row->layout->decimal_mark;
    enum quantity_status status = column == TRACE_UNIFIED ? quantity_pages(cell, mark, unit, bytes)
                                                          : quantity_size(cell, mark, unit, kilo, bytes);
    bool over = status == QUANTITY_TOO_LARGE || (status == QUANTITY_OK && *bytes > RECORD_SIZE_LIMIT);
    return check(row, column, over ? QUANTITY_OVER_RECORD_LIMIT : status);
}

/* UNKNOWN for a blank or anything else. */
static int64_t count_in(const struct decoding *row, enum trace_column column)
{
    int64_t count;
    return number_read_count(field(row, column), row->layout->decimal_mark, &count) ? count : UNKNOWN;
}

static bool read_faults(const struct decoding *row)
{
    int64_t faults = row->event->faults = count_in(row, TRACE_UNIFIED);
    if (!known(faults) && !cell_blank(field(row, TRACE_UNIFIED)))
        return check(row, TRACE_UNIFIED, QUANTITY_INVALID);
    return faults <= RECORD_SIZE_LIMIT || check(row, TRACE_UNIFIED, QUANTITY_TOO_LARGE);
}

static bool read_address(const struct decoding *row)
{
    struct cell cell = field(row, TRACE_ADDRESS);
    uint64_t *address = &row->event->address;
    /* Where other rows have addresses, zero would put this one's bytes in a place of their own. */
    if (cell_blank(cell) && !row->layout->address_known)
        return true;
    if (!number_read_hex(cell, address))
        return check(row, TRACE_ADDRESS, QUANTITY_INVALID);
    return *address <= UINT64_MAX - 2 * (uint64_t)RECORD_SIZE_LIMIT ||
           check(row, TRACE_ADDRESS, QUANTITY_TOO_LARGE);
}

static bool read_amounts(const struct decoding *row, enum size_base base)
{
    const struct trace_layout *layout = row->layout;
    struct event *event = row->event;
    if (event_is(event, KINDS_ADDRESSED) && !read_address(row))
        return false;
    if (event_is(event, KINDS_UM & KINDS_SIZED))
        return read_size(row, TRACE_UNIFIED, layout->unified_unit, KIB);
    if (event_is(event, KINDS_ALLOCATION))
        return read_size(row, TRACE_ALLOCATION_SIZE, 1, KIB);
    if (event_is(event, KINDS_SIZED))
        return read_size(row, TRACE_SIZE, layout->size_units[base], base == BASE_DECIMAL ? 1000 : KIB);
    struct cell counter = field(row, TRACE_UNIFIED);
    uint64_t pc;
    if (event->kind == EVENT_CPU_FAULT && cell_take_prefix(&counter, "PC") && number_read_hex(counter, &pc))
        event->pc = pc;
    return event->kind != EVENT_GPU_FAULT || read_faults(row);
}

/*
 * Aligned text cuts the cell to 15 characters, so a second name is known only if it is the start of another.
 */
static unsigned second_processor(struct run *run, struct cell name, unsigned first)
{
    if (name.length && strncmp("CPU", name.text, name.length) == 0)
        return DEVICE_CPU;
    unsigned match = DEVICE_NONE;
    for (unsigned processor = 1; name.length && processor <= run->device_count; processor++) {
        const char *known_name = run_device(run, processor)->name;
        size_t length = strlen(known_name);
        if (processor == first ||
            strncmp(known_name, name.text, length < name.length ? length : name.length) != 0)
            continue;
        if (match != DEVICE_NONE)
            return DEVICE_NONE;
        match = processor;
    }
    return match;
}

static void read_processors(const struct decoding *row)
{
    struct run *run = row->decoder->run;
    struct event *event = row->event;
    struct cell cell = field(row, TRACE_DEVICE);
    event->device = processor_named(run, cell_take_until(&cell, ','));
    if (event->kind == EVENT_COPY_DTOD && row->layout->positions[TRACE_TARGET_DEVICE] != NO_COLUMN)
        event->peer = processor_named(run, field(row, TRACE_TARGET_DEVICE));
    else
        event->peer =
            row->layout->delimiter ? processor_named(run, cell) : second_processor(run, cell, event->device);
}

static uint32_t intern_mangled(struct decoder *decoder, struct cell name)
{
    uint64_t *id = key_map_put(&decoder->demangled, intern_cell(&decoder->mangled, name));
    *id = *id ? *id : intern_kernel(decoder->run, name);
    return (uint32_t)*id;
}

uint32_t decoder_name(struct decoder *decoder, const struct trace_layout *layout, enum event_kind kind,
                      struct cell name)
{
    if (!layout->recording && kind == EVENT_API)
        name = api_name(name);
    if (!layout->recording && kind == EVENT_KERNEL)
        name = kernel_name(name);
    if (kind == EVENT_KERNEL && name.length > 2 && memcmp(name.text, "_Z", 2) == 0)
        return intern_mangled(decoder, name);
    return intern_cell(&decoder->run->names, name);
}

uint32_t decoder_place(struct decoder *decoder, struct cell function, struct cell file, struct cell line)
{
    if (!file.length)
        return intern_cell(&decoder->run->names, function);
    struct text *place = &decoder->scratch;
    place->length = 0;
    text_add_bytes(place, function.text, function.length);
    text_add(place, function.length ? " (" : "");
    text_add_bytes(place, file.text, file.length);
    text_add(place, line.length ? ":" : "");
    text_add_bytes(place, line.text, line.length);
    text_add(place, function.length ? ")" : "");
    return names_intern(&decoder->run->names, place->data, place->length);
}

/* The columns that only recordings have. */
static void describe_unified(const struct decoding *row)
{
    struct event *event = row->event;
    if (event->kind == EVENT_CPU_FAULT)
        event->name = decoder_place(row->decoder, field(row, TRACE_FUNCTION), field(row, TRACE_FILE),
                                    field(row, TRACE_LINE));
    if (event_is(event, KINDS_FAULT))
        event->access = access_named(field(row, TRACE_ACCESS));
    else
        event->cause = cause_named(field(row, TRACE_CAUSE), event->kind);
}

static void describe(const struct decoding *row)
{
    struct event *event = row->event;
    read_processors(row);
    if (event_is(event, KINDS_GPU_ACTIVITY)) {
        event->context = (uint32_t)max64(count_in(row, TRACE_CONTEXT), 0);
        event->stream = (uint32_t)max64(count_in(row, TRACE_STREAM), 0);
    }
    if (event_is(event, KIND(EVENT_API) | KIND(EVENT_RANGE)))
        event->thread = (uint64_t)max64(count_in(row, TRACE_THREAD), 0);
    if (event_is(event, KIND(EVENT_KERNEL) | KIND(EVENT_API)))
        event->name = decoder_name(row->decoder, row->layout, event->kind, field(row, TRACE_NAME));
    if (event_is(event, KINDS_ALLOCATION | KIND(EVENT_RANGE)))
        event->name = decoder_name(row->decoder, row->layout, event->kind, field(row, TRACE_LABEL));
    if (event_is(event, KINDS_COPY)) {
        event->source_memory = memory_named(field(row, TRACE_SOURCE_MEMORY));
        event->target_memory = memory_named(field(row, TRACE_TARGET_MEMORY));
    }
    if (event_is(event, KIND(EVENT_MEMSET) | KINDS_ALLOCATION))
        event->target_memory = memory_named(
            field(row, event->kind == EVENT_MEMSET ? TRACE_SOURCE_MEMORY : TRACE_ALLOCATION_KIND));
    if (event_is(event, KINDS_UM) && row->layout->recording)
        describe_unified(row);
}

/* Otherwise `1,2,3` from the program would be a call in an API trace. */
static bool is_name(struct cell name, unsigned kind)
{
    return name.length && (kind != EVENT_API || (unsigned char)*name.text > '9');
}

enum decoded trace_row_decode(struct decoder *decoder, const struct trace_layout *layout,
                              const struct row *cells, struct event *event)
{
    const struct decoding row = {decoder, layout, cells, event};
    struct cell name = field(&row, TRACE_NAME);
    unsigned kind = cell_blank(field(&row, TRACE_DEVICE)) ? EVENT_API : EVENT_KERNEL;
    if (layout->kernels_by_name && !is_api_name(api_name(name)))
        kind = EVENT_KERNEL;
    if (name.length && *name.text == '[')
        kind = bracketed_kind(name);
    if (kind >= EVENT_KIND_COUNT)
        return DECODED_NO_EVENT;
    *event = (struct event){.kind = kind};
    bool undecided = layout->base == BASE_UNDECIDED;
    if (!read_times(&row) || !read_amounts(&row, undecided ? BASE_BINARY : (enum size_base)layout->base) ||
        !check(&row, TRACE_NAME, is_name(name, kind) || layout->recording ? QUANTITY_OK : QUANTITY_INVALID))
        return DECODED_BAD_CELL;
    struct event decimal = *event;
    bool differs = undecided && event_is(event, KINDS_GPU_ACTIVITY) &&
                   read_amounts(&(struct decoding){decoder, layout, cells, &decimal}, BASE_DECIMAL);
    decoder->decimal_size = differs ? decimal.bytes : event->bytes;
    describe(&row);
    return DECODED_EVENT;
}

void decoder_free(struct decoder *decoder)
{
    names_free(&decoder->mangled);
    key_map_free(&decoder->demangled);
    if (decoder->memos) {
        key_map_free(&decoder->memos->cells.index);
        row_shapes_free(&decoder->memos->shapes);
    }
    free(decoder->memos);
    text_free(&decoder->scratch);
}
