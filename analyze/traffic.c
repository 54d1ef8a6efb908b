#include "analyze/traffic.h"

#include "analyze/traffic/crossings.h"
#include "analyze/traffic/stretches.h"

#include <stdlib.h>

/* To a GPU and to the host, then from a peer to each GPU: passing data along a chain repeats nothing. */
enum {
    ROUTE_LIMIT = BETWEEN_GPUS + DEVICE_CPU + 1,
    BATCH = 128
};

/*
 * A migration overwrites all that it reads of `last` and of its own route, which is what keeps the replay
 * linear when wide migrations cover many narrow ones.
 */
struct traffic_replay {
    struct traffic traffic;
    struct traffic_visitor visitor;
    struct cells cells;
    struct crossings crossings;
    struct stretches last;                 /* see last_crossing(); 0 for none */
    struct stretches crossed[ROUTE_LIMIT]; /* each made when first needed */
    const struct event *events_end, *batch, *batch_end;
    struct cell_span spans[BATCH]; /* of the batch's migrations; a GPU fault's has only its `first` */
    bool has_causes;
    bool sees_first_work; /* no GPU work can have preceded the run's events */
    bool gpu_has_worked;
    bool copy_back_in_doubt;
};

static size_t route_of(enum direction direction, unsigned to)
{
    return direction == BETWEEN_GPUS ? BETWEEN_GPUS + to : direction;
}

static uint16_t last_crossing(enum direction direction, enum traffic_class class, unsigned to)
{
    return (uint16_t)((unsigned)direction << 12 | (class + 1U) << 8 | to);
}

static unsigned place_after(uint16_t last)
{
    return last & 0xFFU;
}

static enum traffic_class class_of(uint16_t last)
{
    return last ? (enum traffic_class)((last >> 8 & 0xF) - 1) : TRAFFIC_FIRST;
}

const char *traffic_class_id(enum traffic_class class)
{
    static const char *const IDS[TRAFFIC_CLASS_COUNT] = {"first", "repeat", "copy_back", "eviction",
                                                         "refetch"};
    return IDS[class];
}

int64_t traffic_class_bytes(const struct traffic *traffic, enum traffic_class class)
{
    int64_t bytes = 0;
    for (int direction = 0; direction < DIRECTION_COUNT; direction++)
        bytes = known_sum(bytes, traffic->bytes[direction][class]);
    return bytes;
}

int64_t traffic_avoidable_bytes(const struct traffic *traffic, enum direction direction)
{
    return known_difference(traffic->moved[direction], traffic->bytes[direction][TRAFFIC_FIRST]);
}

bool traffic_classifiable(const struct run *run)
{
    int64_t bytes = run_tally(run, KIND(EVENT_UM_HTOD) | KIND(EVENT_UM_DTOH)).bytes;
    if (run_shows(run, KIND(EVENT_UM_DTOD)))
        bytes = known_sum(bytes, run_tally(run, KIND(EVENT_UM_DTOD)).bytes);
    if (!known(bytes) || !run_has(run, DETAIL_TIMELINE))
        return false;
    return !bytes || (run_has(run, DETAIL_ADDRESSES) && run->event_count + run->untimed_count > 0);
}

static bool sees_first_work(const struct run *run)
{
    for (size_t i = 0; i < run->untimed_count; i++)
        if (event_is(&run->events[run->event_count + i], KINDS_GPU_WORK | KINDS_MIGRATION))
            return false;
    return (run->recorded & KIND(EVENT_KERNEL)) && window_contains(&run->window, run->extent.start);
}

struct traffic_replay *traffic_begin(const struct run *run, const struct traffic_visitor *visitor)
{
    struct traffic_replay *replay = memory_zeroed(1, sizeof *replay);
    for (int direction = 0; direction < DIRECTION_COUNT; direction++)
        replay->traffic.moved[direction] = run_tally(run, KIND(EVENT_UM_HTOD + direction)).bytes;
    replay->traffic.classified = traffic_classifiable(run);
    if (!replay->traffic.classified)
        return replay;
    if (visitor)
        replay->visitor = *visitor;
    replay->has_causes = run_has(run, DETAIL_CAUSES) || !run_shows(run, KINDS_MIGRATION);
    replay->sees_first_work = sees_first_work(run);
    size_t count = run->event_count + run->untimed_count;
    replay->events_end = count ? run->events + count : run->events;
    replay->batch = replay->batch_end = run->events;
    replay->cells = cells_cut(run);
    replay->crossings = crossings_new(&replay->cells, run);
    replay->last = stretches_new(replay->cells.count);
    replay->crossed[TO_GPU] = stretches_new(replay->cells.count);
    replay->crossed[TO_CPU] = stretches_new(replay->cells.count);
    return replay;
}

/* Positions in a batch. */
struct listing {
    uint32_t positions[BATCH];
    size_t count;
};

/* Without a branch, since kinds come in no predictable order. */
static inline void list_if(struct listing *listing, size_t position, bool wanted)
{
    listing->positions[listing->count] = (uint32_t)position;
    listing->count += wanted;
}

static void warm_state(const struct traffic_replay *replay, size_t cell, enum direction direction)
{
    memory_warm(&replay->cells.starts[cell]);
    memory_warm(&replay->last.values[cell]);
    memory_warm(&replay->crossed[direction].values[cell]);
    memory_warm(&replay->crossings.steps[direction][cell]);
}

/* With scattered accesses, the replay mostly waits for memory. Each loop here lets those waits overlap. */
__attribute__((noinline, flatten)) static void locate_batch(struct traffic_replay *replay,
                                                            const struct event *events)
{
    size_t count = (size_t)min64(replay->events_end - events, BATCH);
    replay->batch = events;
    replay->batch_end = events + count;
    struct listing migrations = {0};
    struct listing faults = {0};
    for (size_t i = 0; i < count; i++) {
        list_if(&migrations, i, event_is(&events[i], KINDS_MIGRATION));
        list_if(&faults, i, events[i].kind == EVENT_GPU_FAULT);
    }
    const uint32_t *end = migrations.positions + migrations.count;
    for (const uint32_t *at = migrations.positions; at < end; at++)
        cells_warm(&replay->cells, events[*at].address);
    for (const uint32_t *at = migrations.positions; at < end; at++)
        replay->spans[*at] = cells_of(&replay->cells, &events[*at]);
    for (const uint32_t *at = migrations.positions; at < end; at++)
        warm_state(replay, replay->spans[*at].first, events[*at].kind == EVENT_UM_DTOH ? TO_CPU : TO_GPU);
    for (const uint32_t *at = faults.positions; at < faults.positions + faults.count; at++)
        replay->spans[*at].first = cells_find(&replay->cells, events[*at].address);
}

static struct cell_span span_of(struct traffic_replay *replay, const struct event *event)
{
    if (event >= replay->batch_end)
        locate_batch(replay, event);
    return replay->spans[event - replay->batch];
}

static enum traffic_class classify(struct traffic_replay *replay, const struct event *event, uint16_t last,
                                   bool crossed)
{
    if (event->kind == EVENT_UM_DTOH) {
        if (!replay->gpu_has_worked && (!last || class_of(last) == TRAFFIC_COPY_BACK)) {
            if (replay->sees_first_work)
                return TRAFFIC_COPY_BACK;
            replay->copy_back_in_doubt = true;
        }
        if (replay->has_causes && event->cause == CAUSE_EVICTION)
            return TRAFFIC_EVICTION;
    } else if (event->kind == EVENT_UM_HTOD && class_of(last) == TRAFFIC_EVICTION) {
        return TRAFFIC_REFETCH;
    }
    return crossed ? TRAFFIC_REPEAT : TRAFFIC_FIRST;
}

static void migrate(struct traffic_replay *replay, const struct event *event)
{
    enum direction direction = direction_of(event);
    unsigned to = direction == TO_CPU ? DEVICE_CPU : direction == TO_GPU ? event->device : event->peer;
    struct stretches *route = &replay->crossed[route_of(direction, to)];
    if (!route->values)
        *route = stretches_new(replay->cells.count);
    struct cell_span span = span_of(replay, event);
    struct cell_span counted = span;
    struct traffic_piece piece = {.event = event, .address = event->address, .to = to};
    for (size_t cell = span.first, end; cell < span.end; cell = end, piece.address += (uint64_t)piece.size) {
        end = stretches_end(route, cell, stretches_end(&replay->last, cell, span.end));
        uint16_t last = stretches_value(&replay->last, cell);
        bool crossed = stretches_value(route, cell);
        uint64_t end_address =
            end == span.end ? event->address + (uint64_t)event->bytes : replay->cells.starts[end];
        piece.size = (int64_t)(end_address - piece.address);
        piece.class = classify(replay, event, last, crossed);
        piece.from = place_after(last);
        replay->traffic.bytes[direction][piece.class] += piece.size;
        if (last != last_crossing(direction, piece.class, to))
            stretches_assign(&replay->last, cell, end, last_crossing(direction, piece.class, to));
        if (piece.class == TRAFFIC_COPY_BACK) {
            crossings_add(&replay->crossings, (struct cell_span){counted.first, cell}, direction);
            counted.first = end;
        } else if (!crossed) {
            stretches_assign(route, cell, end, true);
        }
        if (replay->visitor.piece)
            replay->visitor.piece(replay->visitor.context, &piece);
    }
    crossings_add(&replay->crossings, counted, direction);
}

static void count_history(void *context, const struct traffic_history *history)
{
    struct traffic_replay *replay = context;
    const int64_t *crossings = history->crossings;
    replay->traffic.round_trip_bytes += history->size * min64(crossings[TO_GPU], crossings[TO_CPU]);
    int64_t all = crossings[TO_GPU] + crossings[TO_CPU] + crossings[BETWEEN_GPUS];
    if (all > replay->traffic.most_crossings) {
        replay->traffic.most_crossings = all;
        replay->traffic.most_crossed = history->address;
    }
    if (replay->visitor.history)
        replay->visitor.history(replay->visitor.context, history);
}

static void forget(struct traffic_replay *replay, struct cell_span span)
{
    if (span.first == span.end)
        return;
    crossings_settle(&replay->crossings, span, count_history, replay);
    stretches_assign(&replay->last, span.first, span.end, 0);
    for (size_t route = 0; route < ROUTE_LIMIT; route++)
        if (replay->crossed[route].values)
            stretches_assign(&replay->crossed[route], span.first, span.end, false);
}

void traffic_step(struct traffic_replay *replay, const struct event *event)
{
    if (!replay->traffic.classified)
        return;
    if (event_is(event, KINDS_MIGRATION))
        migrate(replay, event);
    else if (event->kind == EVENT_FREE)
        forget(replay, cells_of(&replay->cells, event));
    else
        replay->gpu_has_worked |= event_is(event, KINDS_GPU_WORK);
}

struct crossing traffic_serving(struct traffic_replay *replay, const struct event *fault)
{
    if (!replay->traffic.classified)
        return (struct crossing){TO_GPU, TRAFFIC_FIRST};
    size_t cell = span_of(replay, fault).first;
    uint16_t last = stretches_value(&replay->last, cell);
    if (!last || place_after(last) == fault->device)
        return (struct crossing){(enum direction)(last >> 12), class_of(last)};
    if (class_of(last) == TRAFFIC_EVICTION)
        return (struct crossing){TO_GPU, TRAFFIC_REFETCH};
    enum direction direction = place_after(last) == DEVICE_CPU ? TO_GPU : BETWEEN_GPUS;
    const struct stretches *route = &replay->crossed[route_of(direction, fault->device)];
    bool crossed = route->values && stretches_value(route, cell);
    return (struct crossing){direction, crossed ? TRAFFIC_REPEAT : TRAFFIC_FIRST};
}

static void mark_unknown(struct traffic *traffic, enum traffic_class class)
{
    for (int direction = 0; direction < DIRECTION_COUNT; direction++)
        traffic->bytes[direction][class] = UNKNOWN;
}

struct traffic traffic_end(struct traffic_replay *replay)
{
    if (replay->traffic.classified)
        crossings_settle(&replay->crossings, (struct cell_span){0, replay->cells.count}, count_history,
                         replay);
    struct traffic traffic = replay->traffic;
    if (!traffic.classified) {
        mark_unknown(&traffic, TRAFFIC_FIRST);
        mark_unknown(&traffic, TRAFFIC_REPEAT);
        traffic.round_trip_bytes = traffic.most_crossings = UNKNOWN;
    }
    if (!traffic.classified || replay->copy_back_in_doubt)
        mark_unknown(&traffic, TRAFFIC_COPY_BACK);
    if (!replay->has_causes) {
        mark_unknown(&traffic, TRAFFIC_EVICTION);
        mark_unknown(&traffic, TRAFFIC_REFETCH);
    }
    for (size_t route = 0; route < ROUTE_LIMIT; route++)
        stretches_free(&replay->crossed[route]);
    stretches_free(&replay->last);
    crossings_free(&replay->crossings);
    cells_free(&replay->cells);
    free(replay);
    return traffic;
}

struct traffic traffic_classify(const struct run *run, const struct traffic_visitor *visitor)
{
    struct traffic_replay *replay = traffic_begin(run, visitor);
    for (size_t i = 0; i < run->event_count + run->untimed_count; i++)
        traffic_step(replay, event_streamed(&run->events[i]));
    return traffic_end(replay);
}
