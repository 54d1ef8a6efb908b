/*
 * One decoder, compiled three times: for cells that the general reader has split, and for the fast path's CSV
 * and aligned rows. Those try a shortcut for each cell first, and give up on rows that concern the whole
 * table.
 */
#include "parse/nvprof/trace_row.h"

#include "parse/nvprof/vocabulary.h"

#include <stdlib.h>

/* All else is inlined into the loop over rows. */
#define RARE __attribute__((noinline, cold))
/* In place of a value. The decoder says why. */
#define BAD INT64_C(-1)

_Static_assert((int)TRACE_COLUMNS <= SHAPE_CELLS, "a shape holds every column");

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

enum row_form {
    ROW_GENERAL,
    ROW_FAST_CSV,
    ROW_FAST_ALIGNED
};

struct decoding {
    enum row_form form; /* a constant wherever this is inlined */
    struct decoder *decoder;
    const struct trace_layout *layout;
    const struct row *cells; /* of a general row; the rest is for a fast one */
    const struct memo *memo;
    const char *text;
    const struct row_shape *shape;
};

/* An event's fields as plain numbers, which stay in registers where bit fields and unions would not. */
struct plain_event {
    unsigned kind;
    int64_t start, duration;
    uint64_t place; /* an address or a thread */
    int64_t amount; /* bytes, faults or a program counter */
    unsigned name, cause, access, source_memory, target_memory;
    bool untimed;
};

static inline bool is(const struct plain_event *event, unsigned kinds)
{
    return KIND(event->kind) & kinds;
}

static inline bool is_fast(const struct decoding *row)
{
    return row->form != ROW_GENERAL;
}

/* A fast row's cell is not trimmed. With blanks at its ends it has no shortcut. */
static inline struct cell field(const struct decoding *row, enum trace_column column)
{
    return is_fast(row) ? row_shape_cell(row->shape, row->text, column)
                        : row_cell(row->cells, row->layout->positions[column]);
}

static inline struct cell text_in(const struct decoding *row, enum trace_column column)
{
    return cell_trim(field(row, column));
}

static int64_t checked(struct decoder *decoder, enum trace_column column, enum quantity_status status,
                       int64_t value)
{
    decoder->status = status;
    decoder->column = column;
    return status == QUANTITY_OK ? value : BAD;
}

/* Any cell that holds a number, in any form. `kilo` is for sizes, and 0 for a count of faults. */
RARE static int64_t read_number(struct decoder *decoder, const struct trace_layout *layout,
                                enum trace_column column, struct cell cell, int64_t unit, int64_t kilo)
{
    int64_t value = 0;
    char mark = layout->decimal_mark;
    cell = cell_trim(cell);
    if (column == TRACE_START || column == TRACE_DURATION) {
        enum quantity_status status = quantity_time(cell, mark, unit, &value);
        return checked(decoder, column, status, value);
    }
    if (cell_blank(cell))
        return UNKNOWN;
    enum quantity_status status =
        !kilo                     ? (number_read_count(cell, mark, &value) ? QUANTITY_OK : QUANTITY_INVALID)
        : column == TRACE_UNIFIED ? quantity_pages(cell, mark, unit, &value)
                                  : quantity_size(cell, mark, unit, kilo, &value);
    if (status == QUANTITY_TOO_LARGE || (status == QUANTITY_OK && value > RECORD_SIZE_LIMIT))
        status = kilo ? QUANTITY_OVER_RECORD_LIMIT : QUANTITY_TOO_LARGE;
    return checked(decoder, column, status, value);
}

/* `310.00ms`, or a bare number in the column's unit. */
static inline bool aligned_time(struct cell cell, int64_t unit, int64_t *ns)
{
    if (cell.length > 2 && cell.text[cell.length - 1] == 's') {
        char prefix = cell.text[cell.length - 2];
        unit = prefix == 'u' ? MICROSECOND : prefix == 'm' ? MILLISECOND : prefix == 'n' ? 1 : SECOND;
        cell.length -= unit == SECOND ? 1 : 2;
    }
    return unit && plain_short_number(cell, unit, ns);
}

static inline int64_t time_in(const struct decoding *row, enum trace_column column, int64_t unit)
{
    struct cell cell = field(row, column);
    int64_t ns;
    if (is_fast(row) &&
        (row->form == ROW_FAST_CSV ? plain_number(cell, unit, &ns) : aligned_time(cell, unit, &ns)))
        return ns;
    return read_number(row->decoder, row->layout, column, cell, unit, 0);
}

/* `64.000000KB`. One that is rounded needs the general reading, which restores whole pages. */
static inline bool aligned_pages(struct cell cell, int64_t *bytes)
{
    int prefix = cell.length > 2 && cell.text[cell.length - 1] == 'B' ? cell.text[cell.length - 2] : '\0';
    return (prefix == 'K' || prefix == 'M') &&
           plain_number((struct cell){cell.text, cell.length - 2}, prefix == 'K' ? KIB : MIB, bytes) &&
           *bytes % (4 * KIB) == 0;
}

static inline int64_t size_in(const struct decoding *row, enum trace_column column, int64_t unit,
                              int64_t kilo)
{
    struct cell cell = field(row, column);
    bool pages = column == TRACE_UNIFIED;
    int64_t bytes = 0;
    bool plain = row->form == ROW_FAST_CSV ? (pages ? unit == 1 : unit && unit <= RECORD_SIZE_LIMIT) &&
                                                 plain_number(cell, unit, &bytes)
                                           : is_fast(row) && pages && aligned_pages(cell, &bytes);
    return plain && bytes <= RECORD_SIZE_LIMIT
               ? bytes
               : read_number(row->decoder, row->layout, column, cell, unit, kilo);
}

static inline int64_t faults_in(const struct decoding *row)
{
    struct cell cell = field(row, TRACE_UNIFIED);
    int64_t faults;
    if (is_fast(row) && plain_integer(cell, &faults) && faults <= RECORD_SIZE_LIMIT)
        return faults;
    return read_number(row->decoder, row->layout, TRACE_UNIFIED, cell, 1, 0);
}

RARE static int64_t read_id(struct cell cell, char decimal_mark)
{
    int64_t id;
    return number_read_count(cell_trim(cell), decimal_mark, &id) ? id : 0;
}

/* Zero for anything but a number. */
static inline uint64_t id_in(const struct decoding *row, enum trace_column column)
{
    struct cell cell = field(row, column);
    int64_t id = 0;
    bool plain = !cell.length || (is_fast(row) && plain_integer(cell, &id));
    return (uint64_t)(plain ? id : read_id(cell, row->layout->decimal_mark));
}

RARE static int64_t read_address(struct decoder *decoder, const struct trace_layout *layout, struct cell cell)
{
    uint64_t address = 0;
    /* Where other rows have addresses, zero would put this one's bytes in a place of their own. */
    if (cell_blank(cell) && !layout->address_known)
        return 0;
    enum quantity_status status = !number_read_hex(cell, &address) ? QUANTITY_INVALID
                                  : address > UINT64_MAX - 2 * (uint64_t)RECORD_SIZE_LIMIT
                                      ? QUANTITY_TOO_LARGE
                                      : QUANTITY_OK;
    return checked(decoder, TRACE_ADDRESS, status, (int64_t)address);
}

static inline bool take_address(const struct decoding *row, struct plain_event *event)
{
    if (is_fast(row) && plain_hex(field(row, TRACE_ADDRESS), &event->place))
        return true;
    event->place = (uint64_t)read_address(row->decoder, row->layout, text_in(row, TRACE_ADDRESS));
    return event->place != (uint64_t)BAD;
}

RARE static uint64_t read_program_counter(struct cell cell)
{
    uint64_t pc;
    cell = cell_trim(cell);
    return cell_take_prefix(&cell, "PC") && number_read_hex(cell, &pc) ? pc : 0;
}

static inline uint64_t program_counter_in(const struct decoding *row)
{
    struct cell cell = field(row, TRACE_UNIFIED);
    uint64_t pc = 0;
    bool plain = !cell.length || (is_fast(row) && cell.length > 3 && memcmp(cell.text, "PC ", 3) == 0 &&
                                  plain_hex((struct cell){cell.text + 3, cell.length - 3}, &pc));
    return plain ? pc : read_program_counter(cell);
}

enum memo_topic {
    TOPIC_KIND,
    TOPIC_PROCESSORS, /* the first in the low byte, the second above it */
    TOPIC_MEMORY,
    TOPIC_ACCESS,
    TOPIC_CAUSE,
    TOPIC_MAP_CAUSE
};

RARE static unsigned read_meaning(struct decoder *decoder, enum memo_topic topic, struct cell cell, bool keep)
{
    struct cell rest = cell_trim(cell);
    unsigned meaning;
    if (topic == TOPIC_PROCESSORS) {
        meaning = processor_named(decoder->run, cell_take_until(&rest, ','));
        meaning |= processor_named(decoder->run, rest) << 8;
    } else {
        meaning = topic == TOPIC_KIND     ? bracketed_kind(rest)
                  : topic == TOPIC_MEMORY ? memory_named(rest)
                  : topic == TOPIC_ACCESS
                      ? access_named(rest)
                      : cause_named(rest, topic == TOPIC_CAUSE ? EVENT_UM_HTOD : EVENT_REMOTE_MAP);
    }
    return keep ? memo_keep(&decoder->memos->cells, topic, cell, meaning) : meaning;
}

static inline unsigned meaning_in(const struct decoding *row, enum trace_column column, enum memo_topic topic)
{
    struct cell cell = field(row, column);
    unsigned meaning;
    return is_fast(row) && memo_recall(row->memo, topic, cell, &meaning)
               ? meaning
               : read_meaning(row->decoder, topic, cell, is_fast(row));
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

/* As TOPIC_PROCESSORS. */
static inline unsigned processors_in(const struct decoding *row, bool names_target)
{
    struct run *run = row->decoder->run;
    struct cell cell = field(row, TRACE_DEVICE);
    if (is_fast(row) || (row->layout->delimiter && !names_target))
        return cell.length ? meaning_in(row, TRACE_DEVICE, TOPIC_PROCESSORS) : DEVICE_NONE;
    unsigned first = processor_named(run, cell_take_until(&cell, ','));
    return first | (names_target ? processor_named(run, field(row, TRACE_TARGET_DEVICE))
                                 : second_processor(run, cell, first))
                       << 8;
}

__attribute__((noinline)) static uint32_t intern_name(struct decoder *decoder,
                                                      const struct trace_layout *layout, enum event_kind kind,
                                                      struct cell name)
{
    if (!layout->recording && kind == EVENT_API)
        name = api_name(name);
    if (!layout->recording && kind == EVENT_KERNEL)
        name = kernel_name(name);
    if (kind != EVENT_KERNEL || name.length <= 2 || memcmp(name.text, "_Z", 2) != 0)
        return intern_cell(&decoder->run->names, name);
    uint64_t *id = key_map_put(&decoder->demangled, intern_cell(&decoder->mangled, name));
    *id = *id ? *id : intern_kernel(decoder->run, name);
    return (uint32_t)*id;
}

/* "function (file:line)", as far as it is recorded. */
__attribute__((noinline)) static uint32_t intern_place(struct decoder *decoder, struct cell function,
                                                       struct cell file, struct cell line)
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

static inline unsigned kind_of(const struct decoding *row)
{
    struct cell name = field(row, TRACE_NAME);
    if (name.length && *name.text == '[')
        return meaning_in(row, TRACE_NAME, TOPIC_KIND);
    if (name.length && *name.text == ' ')
        return ROW_UNKNOWN;
    bool is_kernel = !cell_blank(text_in(row, TRACE_DEVICE)) ||
                     (row->layout->kernels_by_name && !is_api_name(api_name(name)));
    return is_kernel ? EVENT_KERNEL : EVENT_API;
}

static inline bool take_times(const struct decoding *row, struct plain_event *event)
{
    const struct trace_layout *layout = row->layout;
    struct cell start = field(row, TRACE_START);
    struct cell duration = field(row, TRACE_DURATION);
    /* A recording leaves Start blank where nvprof prints zero for both times. */
    event->untimed = !is_fast(row) && layout->recording && !start.length;
    if (row->form != ROW_FAST_ALIGNED || layout->precise_until == INT64_MAX)
        event->start = event->untimed ? 0 : time_in(row, TRACE_START, layout->start_unit);
    else if (!aligned_time(start, layout->start_unit, &event->start) || event->start >= layout->precise_until)
        return false;
    if (event->start == BAD || (is_fast(row) && !event->start))
        return false;
    if ((is_fast(row) ? !duration.length : cell_blank(duration)) && is(event, KINDS_INSTANT))
        return true;
    event->duration = time_in(row, TRACE_DURATION, layout->duration_unit);
    event->untimed |= !is_fast(row) && !layout->recording && !event->start && !event->duration;
    return event->duration != BAD;
}

static inline bool take_unified(const struct decoding *row, struct plain_event *event)
{
    if (!take_address(row, event))
        return false;
    if (event->kind == EVENT_CPU_FAULT) {
        event->amount = (int64_t)program_counter_in(row);
    } else if (event->kind != EVENT_THROTTLE) {
        event->amount = event->kind == EVENT_GPU_FAULT
                            ? faults_in(row)
                            : size_in(row, TRACE_UNIFIED, row->layout->unified_unit, KIB);
        if (event->amount == BAD)
            return false;
    }
    if (!row->layout->recording)
        return true;
    if (is(event, KINDS_FAULT))
        event->access = meaning_in(row, TRACE_ACCESS, TOPIC_ACCESS);
    else
        event->cause =
            meaning_in(row, TRACE_CAUSE, event->kind == EVENT_REMOTE_MAP ? TOPIC_MAP_CAUSE : TOPIC_CAUSE);
    if (event->kind == EVENT_CPU_FAULT)
        event->name = intern_place(row->decoder, text_in(row, TRACE_FUNCTION), text_in(row, TRACE_FILE),
                                   text_in(row, TRACE_LINE));
    return true;
}

static inline int64_t size_in_base(const struct decoding *row, enum size_base base)
{
    return size_in(row, TRACE_SIZE, row->layout->size_units[base], base == BASE_DECIMAL ? 1000 : KIB);
}

/* Or a memset. */
static inline bool take_copy(const struct decoding *row, struct plain_event *event)
{
    bool undecided = row->layout->base == BASE_UNDECIDED;
    if (is_fast(row) && undecided)
        return false;
    event->amount = size_in_base(row, undecided ? BASE_BINARY : (enum size_base)row->layout->base);
    if (event->amount == BAD)
        return false;
    if (undecided)
        row->decoder->decimal_size = size_in_base(row, BASE_DECIMAL);
    bool sets = event->kind == EVENT_MEMSET;
    event->source_memory = sets ? MEMORY_UNKNOWN : meaning_in(row, TRACE_SOURCE_MEMORY, TOPIC_MEMORY);
    event->target_memory = meaning_in(row, sets ? TRACE_SOURCE_MEMORY : TRACE_TARGET_MEMORY, TOPIC_MEMORY);
    return true;
}

static inline bool take_named(const struct decoding *row, struct plain_event *event)
{
    bool labelled = is(event, KINDS_ALLOCATION | KIND(EVENT_RANGE));
    struct cell name = text_in(row, labelled ? TRACE_LABEL : TRACE_NAME);
    /* Otherwise `1,2,3` from the program would be a call in an API trace. */
    bool is_name = name.length && (event->kind != EVENT_API || (unsigned char)*name.text > '9');
    if (!labelled && !is_name && (is_fast(row) || !row->layout->recording))
        return checked(row->decoder, TRACE_NAME, QUANTITY_INVALID, 0) != BAD;
    if (is(event, KINDS_ALLOCATION)) {
        if (!take_address(row, event) || (event->amount = size_in(row, TRACE_ALLOCATION_SIZE, 1, KIB)) == BAD)
            return false;
        event->target_memory = meaning_in(row, TRACE_ALLOCATION_KIND, TOPIC_MEMORY);
    } else if (event->kind != EVENT_KERNEL) {
        event->place = id_in(row, TRACE_THREAD);
    }
    event->name = intern_name(row->decoder, row->layout, event->kind, name);
    return true;
}

static inline enum decoded decode(const struct decoding *row, struct event *result)
{
    struct plain_event event = {.kind = kind_of(row)};
    if (event.kind >= EVENT_KIND_COUNT)
        return DECODED_NO_EVENT;
    if (!take_times(row, &event) ||
        !(is(&event, KINDS_UM)                          ? take_unified(row, &event)
          : is(&event, KINDS_COPY | KIND(EVENT_MEMSET)) ? take_copy(row, &event)
                                                        : take_named(row, &event)))
        return DECODED_BAD_CELL;
    bool names_target =
        event.kind == EVENT_COPY_DTOD && row->layout->positions[TRACE_TARGET_DEVICE] != NO_COLUMN;
    unsigned pair = processors_in(row, names_target);
    /* Aligned text cuts a second name short, and only the run knows whose it is. */
    if (is_fast(row) && (names_target || (row->form == ROW_FAST_ALIGNED && pair >> 8)))
        return DECODED_BAD_CELL;
    *result = (struct event){.start = event.start,
                             .duration = event.duration,
                             .address = event.place,
                             .bytes = event.amount,
                             .name = event.name,
                             .kind = event.kind,
                             .cause = event.cause,
                             .access = event.access,
                             .source_memory = event.source_memory,
                             .target_memory = event.target_memory,
                             .untimed = event.untimed};
    /* Stored last: the other bit fields are written as one word, and reading that back would stall. */
    result->device = pair & UINT8_MAX;
    result->peer = pair >> 8;
    if (is(&event, KINDS_GPU_ACTIVITY)) {
        result->context = (uint32_t)id_in(row, TRACE_CONTEXT);
        result->stream = (uint32_t)id_in(row, TRACE_STREAM);
    }
    return DECODED_EVENT;
}

enum decoded trace_row_decode(struct decoder *decoder, const struct trace_layout *layout,
                              const struct row *cells, struct event *event)
{
    decoder->decimal_size = BAD;
    enum decoded decoded = decode(
        &(struct decoding){.form = ROW_GENERAL, .decoder = decoder, .layout = layout, .cells = cells}, event);
    if (decoded == DECODED_EVENT && decoder->decimal_size == BAD)
        decoder->decimal_size = event->bytes;
    return decoded;
}

/* A first cell that is not read could start with the prefix of an MPI rank. */
RARE static bool may_hide_rank(const char *text, char delimiter)
{
    const char ends[] = {' ', '"', '\n', delimiter, '\0'};
    return *text == '[' || text[strcspn(text, ends)] == ' ';
}

static bool has_same_cells(const struct trace_layout *a, const struct trace_layout *b)
{
    return a->delimiter == b->delimiter && a->width == b->width &&
           memcmp(a->positions, b->positions, sizeof a->positions) == 0;
}

/* Returns how many of the rows, from the first on, belong to steady traces with its columns. */
static size_t find_origins(const struct layout_source *layouts, const struct split_row *rows, size_t count,
                           struct row_origin *origins)
{
    for (size_t i = 1; i < count; i++) {
        const struct trace_layout *layout = rows[i].rank == rows[i - 1].rank
                                                ? origins[i - 1].layout
                                                : layouts->of_rank(layouts->context, rows[i].rank);
        if (!layout || (layout != origins[i - 1].layout && !has_same_cells(layout, origins->layout)))
            return i;
        origins[i] = (struct row_origin){layout, rows[i].rank};
    }
    return count;
}

static inline size_t decode_rows(struct decoder *decoder, const struct split_row *rows, size_t count,
                                 const struct row_origin *origins, bool ranked, enum row_form form,
                                 struct event *events)
{
    const struct memo *memo = &decoder->memos->cells;
    bool starts_with_time = origins->layout->positions[TRACE_START] == 0;
    for (size_t i = 0; i < count; i++, origins += ranked) {
        const struct decoding row = {form, decoder, origins->layout, NULL, memo, rows[i].text, rows[i].shape};
        if ((!starts_with_time && may_hide_rank(row.text, row.layout->delimiter)) ||
            decode(&row, &events[i]) != DECODED_EVENT)
            return i;
    }
    return count;
}

__attribute__((flatten)) size_t plain_rows_decode(struct decoder *decoder, const struct splitter *splitter,
                                                  const struct layout_source *layouts, const char **text,
                                                  struct event events[SPLIT_ROWS],
                                                  struct row_origin origins[SPLIT_ROWS])
{
    bool ranked = layouts->rank_count;
    origins->rank = NO_RANK;
    if (ranked)
        rank_skip(*text, &origins->rank);
    const struct trace_layout *layout = origins->layout = layouts->of_rank(layouts->context, origins->rank);
    if (!layout)
        return 0;
    if (!decoder->memos) {
        decoder->memos = memory_zeroed(1, sizeof *decoder->memos);
        memo_clear(&decoder->memos->cells);
    }
    struct row_shapes *shapes = &decoder->memos->shapes;
    char delimiter = (char)(layout->delimiter ? layout->delimiter : ALIGNED);
    row_shapes_prepare(shapes,
                       &(struct wanted_cells){delimiter, layout->width, layout->positions, TRACE_COLUMNS},
                       SPLIT_ROWS);
    struct split_row rows[SPLIT_ROWS + 1];
    size_t count = splitter->split(shapes, *text, ranked, rows);
    count = ranked ? find_origins(layouts, rows, count, origins) : count;
    count = layout->delimiter ? decode_rows(decoder, rows, count, origins, ranked, ROW_FAST_CSV, events)
                              : decode_rows(decoder, rows, count, origins, ranked, ROW_FAST_ALIGNED, events);
    *text = rows[count].line;
    return count;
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
