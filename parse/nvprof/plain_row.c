#include "parse/nvprof/plain_row.h"

#include "parse/nvprof/vocabulary.h"

/* All else is inlined into the loop over rows. */
#define RARE __attribute__((noinline, cold))
#define GIVE_UP INT64_C(-1)

_Static_assert((int)TRACE_COLUMNS <= SHAPE_CELLS, "a shape holds every column");

struct plain_row {
    struct decoder *decoder;
    const struct memo *memo;
    const struct trace_layout *layout;
    const char *text;
    const struct row_shape *shape;
    bool aligned; /* a constant wherever this is inlined */
};

/* An event's fields as plain numbers, which stay in registers where bit fields and unions would not. */
struct plain_event {
    unsigned kind;
    int64_t start, duration;
    uint64_t place; /* an address or a thread */
    int64_t context, stream;
    int64_t amount; /* bytes, faults or a program counter */
    unsigned name, cause, access, source_memory, target_memory;
};

static inline bool is(const struct plain_event *event, unsigned kinds)
{
    return KIND(event->kind) & kinds;
}

/*
 * Unlike libcsv's cells it is not trimmed: a cell with blanks at its ends is not plain, or is trimmed later.
 */
static inline struct cell field(const struct plain_row *row, enum trace_column column)
{
    return row_shape_cell(row->shape, row->text, column);
}

/* Older versions print short times with an exponent. */
RARE static int64_t general_time(struct cell cell, char decimal_mark, int64_t unit)
{
    int64_t ns;
    return quantity_time(cell, decimal_mark, unit, &ns) == QUANTITY_OK ? ns : GIVE_UP;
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

static inline int64_t time_in(const struct plain_row *row, struct cell cell, int64_t unit)
{
    int64_t ns;
    bool plain = row->aligned ? aligned_time(cell, unit, &ns) : plain_number(cell, unit, &ns);
    return plain ? ns : general_time(cell, row->layout->decimal_mark, unit);
}

static inline bool read_times(const struct plain_row *row, struct plain_event *event)
{
    const struct trace_layout *layout = row->layout;
    struct cell start = field(row, TRACE_START);
    struct cell duration = field(row, TRACE_DURATION);
    if (!row->aligned || layout->precise_until == INT64_MAX)
        event->start = time_in(row, start, layout->start_unit);
    else if (!aligned_time(start, layout->start_unit, &event->start) || event->start >= layout->precise_until)
        return false;
    if (!duration.length)
        return event->start > 0 && is(event, KINDS_INSTANT);
    event->duration = time_in(row, duration, layout->duration_unit);
    return event->start > 0 && event->duration >= 0;
}

static inline bool read_size(struct cell cell, int64_t unit, struct plain_event *event)
{
    return unit && unit <= RECORD_SIZE_LIMIT && plain_number(cell, unit, &event->amount) &&
           event->amount <= RECORD_SIZE_LIMIT;
}

/* `64.000000KB`. One that is rounded needs the general reading, which restores whole pages. */
static inline bool read_aligned_size(const struct trace_layout *layout, struct cell cell,
                                     struct plain_event *event)
{
    bool pages = is(event, KINDS_UM);
    int prefix =
        pages && cell.length > 2 && cell.text[cell.length - 1] == 'B' ? cell.text[cell.length - 2] : '\0';
    if ((prefix == 'K' || prefix == 'M') &&
        read_size((struct cell){cell.text, cell.length - 2}, prefix == 'K' ? KIB : MIB, event) &&
        event->amount % (4 * KIB) == 0)
        return true;
    int64_t bytes = 0;
    enum quantity_status status =
        pages ? quantity_pages(cell, layout->decimal_mark, layout->unified_unit, &bytes)
              : quantity_size(cell, layout->decimal_mark, layout->size_units[layout->base],
                              layout->base == BASE_DECIMAL ? 1000 : KIB, &bytes);
    event->amount = bytes;
    return status == QUANTITY_OK && bytes <= RECORD_SIZE_LIMIT;
}

/* Zero for an empty cell. */
static inline bool read_id(const struct plain_row *row, enum trace_column column, int64_t *id)
{
    struct cell cell = field(row, column);
    *id = 0;
    return !cell.length || plain_integer(cell, id);
}

static inline bool read_unified(const struct plain_row *row, struct plain_event *event)
{
    struct cell cell = field(row, TRACE_UNIFIED);
    if (!plain_hex(field(row, TRACE_ADDRESS), &event->place))
        return false;
    if (is(event, KINDS_SIZED))
        return row->aligned ? read_aligned_size(row->layout, cell, event)
                            : row->layout->unified_unit == 1 && read_size(cell, 1, event);
    if (event->kind == EVENT_GPU_FAULT)
        return plain_integer(cell, &event->amount) && event->amount <= RECORD_SIZE_LIMIT;
    if (event->kind == EVENT_THROTTLE || !cell.length)
        return true;
    return cell.length > 3 && memcmp(cell.text, "PC ", 3) == 0 &&
           plain_hex((struct cell){cell.text + 3, cell.length - 3}, (uint64_t *)&event->amount);
}

static inline bool read_gpu_activity(const struct plain_row *row, struct plain_event *event)
{
    const struct trace_layout *layout = row->layout;
    if (!read_id(row, TRACE_CONTEXT, &event->context) || !read_id(row, TRACE_STREAM, &event->stream))
        return false;
    if (event->kind == EVENT_KERNEL)
        return true;
    if (layout->base == BASE_UNDECIDED ||
        (event->kind == EVENT_COPY_DTOD && layout->positions[TRACE_TARGET_DEVICE] != NO_COLUMN))
        return false;
    struct cell size = field(row, TRACE_SIZE);
    return row->aligned ? read_aligned_size(layout, size, event)
                        : read_size(size, layout->size_units[layout->base], event);
}

static inline bool read_numbers(const struct plain_row *row, struct plain_event *event)
{
    if (!read_times(row, event))
        return false;
    if (is(event, KINDS_UM))
        return read_unified(row, event);
    if (is(event, KINDS_GPU_ACTIVITY))
        return read_gpu_activity(row, event);
    if (is(event, KINDS_ALLOCATION))
        return plain_hex(field(row, TRACE_ADDRESS), &event->place) &&
               read_size(field(row, TRACE_ALLOCATION_SIZE), 1, event);
    int64_t thread;
    bool read = read_id(row, TRACE_THREAD, &thread);
    event->place = (uint64_t)thread;
    return read;
}

enum memo_topic {
    TOPIC_KIND,
    TOPIC_PROCESSORS, /* the first in the low byte, the second above it */
    TOPIC_MEMORY,
    TOPIC_ACCESS,
    TOPIC_CAUSE,
    TOPIC_MAP_CAUSE
};

RARE static unsigned learn(struct decoder *decoder, enum memo_topic topic, struct cell cell)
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
    return memo_keep(&decoder->memos->cells, topic, cell, meaning);
}

static inline unsigned meaning_in(const struct plain_row *row, enum trace_column column,
                                  enum memo_topic topic)
{
    struct cell cell = field(row, column);
    unsigned meaning;
    return memo_recall(row->memo, topic, cell, &meaning) ? meaning : learn(row->decoder, topic, cell);
}

static inline unsigned kind_of(const struct plain_row *row)
{
    struct cell name = field(row, TRACE_NAME);
    if (*name.text == '[' && name.length)
        return meaning_in(row, TRACE_NAME, TOPIC_KIND);
    if (!name.length || *name.text == ' ')
        return ROW_UNKNOWN;
    struct cell device = field(row, TRACE_DEVICE);
    if (!device.length)
        return *name.text > '9' ? EVENT_API : ROW_UNKNOWN;
    return *device.text == ' ' || *device.text == '-' ? ROW_UNKNOWN : EVENT_KERNEL;
}

static inline struct cell text_in(const struct plain_row *row, enum trace_column column)
{
    return cell_trim(field(row, column));
}

static inline void describe(const struct plain_row *row, struct plain_event *event)
{
    struct decoder *decoder = row->decoder;
    if (is(event, KINDS_UM)) {
        if (!row->layout->recording)
            return;
        if (is(event, KINDS_FAULT))
            event->access = meaning_in(row, TRACE_ACCESS, TOPIC_ACCESS);
        else
            event->cause =
                meaning_in(row, TRACE_CAUSE, event->kind == EVENT_REMOTE_MAP ? TOPIC_MAP_CAUSE : TOPIC_CAUSE);
        if (event->kind == EVENT_CPU_FAULT)
            event->name = decoder_place(decoder, text_in(row, TRACE_FUNCTION), text_in(row, TRACE_FILE),
                                        text_in(row, TRACE_LINE));
    } else if (is(event, KIND(EVENT_KERNEL) | KIND(EVENT_API))) {
        event->name = decoder_name(decoder, row->layout, event->kind, text_in(row, TRACE_NAME));
    } else if (is(event, KINDS_COPY)) {
        event->source_memory = meaning_in(row, TRACE_SOURCE_MEMORY, TOPIC_MEMORY);
        event->target_memory = meaning_in(row, TRACE_TARGET_MEMORY, TOPIC_MEMORY);
    } else if (event->kind == EVENT_MEMSET) {
        event->target_memory = meaning_in(row, TRACE_SOURCE_MEMORY, TOPIC_MEMORY);
    } else {
        event->target_memory =
            event->kind == EVENT_RANGE ? 0 : meaning_in(row, TRACE_ALLOCATION_KIND, TOPIC_MEMORY);
        event->name = decoder_name(decoder, row->layout, event->kind, text_in(row, TRACE_LABEL));
    }
}

static inline bool decode(const struct plain_row *row, struct event *result)
{
    unsigned kind = kind_of(row);
    struct plain_event event = {.kind = kind};
    if (kind >= EVENT_KIND_COUNT || !read_numbers(row, &event))
        return false;
    unsigned pair = field(row, TRACE_DEVICE).length ? meaning_in(row, TRACE_DEVICE, TOPIC_PROCESSORS) : 0;
    /* Aligned text cuts a second name short, and only the run knows whose it is. */
    if (row->aligned && pair >> 8)
        return false;
    describe(row, &event);
    *result = (struct event){.start = event.start,
                             .duration = event.duration,
                             .address = event.place,
                             .bytes = event.amount,
                             .name = event.name,
                             .kind = kind,
                             .cause = event.cause,
                             .access = event.access,
                             .source_memory = event.source_memory,
                             .target_memory = event.target_memory};
    /*
     * Stored last: the other bit fields are written as one word, and reading that back after these would
     * stall.
     */
    result->device = pair & UINT8_MAX;
    result->peer = pair >> 8;
    if (is(&event, KINDS_GPU_ACTIVITY)) {
        result->context = (uint32_t)event.context;
        result->stream = (uint32_t)event.stream;
    }
    return true;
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
                                 const struct row_origin *origins, bool ranked, bool aligned,
                                 struct event *events)
{
    const struct memo *memo = &decoder->memos->cells;
    bool starts_with_time = origins->layout->positions[TRACE_START] == 0;
    for (size_t i = 0; i < count; i++, origins += ranked) {
        const struct plain_row row = {decoder, memo, origins->layout, rows[i].text, rows[i].shape, aligned};
        if ((!starts_with_time && may_hide_rank(row.text, row.layout->delimiter)) ||
            !decode(&row, &events[i]))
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
    count = layout->delimiter ? decode_rows(decoder, rows, count, origins, ranked, false, events)
                              : decode_rows(decoder, rows, count, origins, ranked, true, events);
    *text = rows[count].line;
    return count;
}
