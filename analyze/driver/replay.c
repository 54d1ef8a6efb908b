#include "analyze/driver/replay.h"

#include "analyze/driver/crossings.h"

#include <stdlib.h>

/* To a GPU and to the host, then from a peer to each GPU: passing data along a chain repeats nothing. */
enum {
    ROUTE_LIMIT = BETWEEN_GPUS + DEVICE_CPU + 1,
    BATCH = 1024,       /* events */
    LOOKUPS_AHEAD = 24, /* migrations, as is the next */
    STATES_AHEAD = 6
};

/* Positions in a batch. */
struct listing {
    uint32_t positions[BATCH];
    size_t count;
};

/*
 * A migration overwrites all that it reads of `last` and of its own route, which is what keeps the replay
 * linear when wide migrations cover many narrow ones.
 */
struct replay {
    struct traffic_visitor visitor;
    struct cells cells;
    struct stretches last;                 /* see last_crossing(); 0 for none */
    struct stretches crossed[ROUTE_LIMIT]; /* each made when first needed */
    /* TO_GPU and TO_CPU: so many cells from each one on have crossed, or more. Stale after a free. */
    uint8_t *known_crossed[2];
    struct crossings crossings;
    int64_t resident[DEVICE_CPU + 1];
    const struct event *events_end, *batch, *batch_end;
    struct listing migrations, faults;
    size_t migrations_done;
    struct cell_span spans[BATCH]; /* of the batch's migrations; a GPU fault's has only its `first` */
    bool has_causes;
    bool sees_first_work; /* no GPU work can have preceded the run's events */
    bool gpu_has_worked, has_evicted, has_freed;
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

bool replay_possible(const struct run *run)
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
    return (run->recorded & KIND(EVENT_KERNEL)) && run_has_its_start(run);
}

struct replay *replay_begin(const struct run *run, struct traffic_visitor visitor)
{
    struct replay *replay = memory_zeroed(1, sizeof *replay);
    replay->visitor = visitor;
    replay->has_causes = run_has(run, DETAIL_CAUSES);
    replay->sees_first_work = sees_first_work(run);
    size_t event_count = run->event_count + run->untimed_count;
    replay->events_end = event_count ? run->events + event_count : run->events;
    replay->batch = replay->batch_end = run->events;
    replay->cells = cells_cut(run);
    if (replay->visitor.history)
        replay->crossings = crossings_new(&replay->cells, run);
    replay->last = stretches_new(replay->cells.count);
    for (int direction = TO_GPU; direction <= TO_CPU; direction++)
        replay->known_crossed[direction] = memory_zeroed(replay->cells.count + 1, sizeof(uint8_t));
    return replay;
}

/* Without a branch, since kinds come in no predictable order. */
static inline void list_if(struct listing *listing, size_t position, bool wanted)
{
    listing->positions[listing->count] = (uint32_t)position;
    listing->count += wanted;
}

/* The replay mostly waits for memory, so it looks cells up in batches, and asks early for what it will need.
 */
__attribute__((noinline, flatten)) static void locate_batch(struct replay *replay, const struct event *events)
{
    size_t count = (size_t)min64(replay->events_end - events, BATCH);
    replay->batch = events;
    replay->batch_end = events + count;
    struct listing *migrations = &replay->migrations;
    struct listing *faults = &replay->faults;
    migrations->count = faults->count = replay->migrations_done = 0;
    for (size_t i = 0; i < count; i++) {
        list_if(migrations, i, event_is(event_streamed(&events[i]), KINDS_MIGRATION));
        list_if(faults, i, events[i].kind == EVENT_GPU_FAULT);
    }
    const uint32_t *end = migrations->positions + migrations->count;
    for (const uint32_t *at = migrations->positions; at < end; at++) {
        if (end - at > LOOKUPS_AHEAD)
            cells_prefetch(&replay->cells, events[at[LOOKUPS_AHEAD]].address);
        replay->spans[*at] = cells_of(&replay->cells, &events[*at]);
    }
    for (const uint32_t *at = faults->positions; at < faults->positions + faults->count; at++)
        replay->spans[*at].first = cells_find(&replay->cells, events[*at].address);
}

static void prefetch_state(struct replay *replay)
{
    size_t ahead = replay->migrations_done++ + STATES_AHEAD;
    if (ahead >= replay->migrations.count)
        return;
    uint32_t position = replay->migrations.positions[ahead];
    enum direction direction = replay->batch[position].kind == EVENT_UM_DTOH ? TO_CPU : TO_GPU;
    size_t cell = replay->spans[position].first;
    __builtin_prefetch(&replay->cells.starts[cell]);
    __builtin_prefetch(&replay->last.values[cell]);
    __builtin_prefetch(&replay->known_crossed[direction][cell]);
    if (replay->visitor.history)
        __builtin_prefetch(&replay->crossings.steps[direction][cell]);
}

static struct cell_span span_of(struct replay *replay, const struct event *event)
{
    if (event >= replay->batch_end)
        locate_batch(replay, event);
    return replay->spans[event - replay->batch];
}

static enum traffic_class classify(const struct replay *replay, struct traffic_piece *piece, uint16_t last,
                                   bool crossed)
{
    const struct event *event = piece->event;
    piece->may_be_copy_back = event->kind == EVENT_UM_DTOH && !replay->gpu_has_worked &&
                              (!last || class_of(last) == TRAFFIC_COPY_BACK);
    if (piece->may_be_copy_back && replay->sees_first_work) {
        piece->may_be_copy_back = false;
        return TRAFFIC_COPY_BACK;
    }
    if (event->kind == EVENT_UM_DTOH && replay->has_causes && event->cause == CAUSE_EVICTION)
        return TRAFFIC_EVICTION;
    if (event->kind == EVENT_UM_HTOD && class_of(last) == TRAFFIC_EVICTION)
        return TRAFFIC_REFETCH;
    return crossed ? TRAFFIC_REPEAT : TRAFFIC_FIRST;
}

static void count_crossing(struct replay *replay, struct cell_span span, enum direction direction)
{
    if (replay->visitor.history)
        crossings_add(&replay->crossings, span, direction);
}

/* Most of a large trace repeats earlier migrations, and this tells so without a search. */
static bool recalls_crossing(struct replay *replay, struct cell_span span, enum direction direction)
{
    size_t count = span.end - span.first;
    if (replay->has_freed || replay->has_evicted || direction == BETWEEN_GPUS || count - 1 >= UINT8_MAX)
        return false;
    uint8_t *known_count = &replay->known_crossed[direction][span.first];
    if (*known_count >= count)
        return true;
    *known_count = (uint8_t)count;
    return false;
}

static void repeat_whole(struct replay *replay, struct traffic_piece *piece, struct cell_span span)
{
    enum direction direction = direction_of(piece->event);
    piece->size = piece->event->bytes;
    piece->class = TRAFFIC_REPEAT;
    stretches_assign(&replay->last, span.first, span.end, last_crossing(direction, piece->class, piece->to));
    if (replay->visitor.piece)
        replay->visitor.piece(replay->visitor.context, piece);
    count_crossing(replay, span, direction);
}

static void migrate(struct replay *replay, const struct event *event)
{
    enum direction direction = direction_of(event);
    unsigned to = direction == TO_CPU ? DEVICE_CPU : direction == TO_GPU ? event->device : event->peer;
    struct stretches *route = &replay->crossed[route_of(direction, to)];
    if (!route->values)
        *route = stretches_new(replay->cells.count);
    struct cell_span span = span_of(replay, event);
    prefetch_state(replay);
    struct cell_span counted = span;
    struct traffic_piece piece = {.event = event, .address = event->address, .to = to};
    /* Only a copy-back or a refetch takes its class from the last crossing. */
    bool by_last = !replay->visitor.ignores_places || !replay->gpu_has_worked || replay->has_evicted;
    replay->has_evicted |= event->cause == CAUSE_EVICTION;
    if (!by_last && recalls_crossing(replay, span, direction)) {
        repeat_whole(replay, &piece, span);
        return;
    }
    for (size_t cell = span.first, end; cell < span.end; cell = end, piece.address += (uint64_t)piece.size) {
        end = stretches_end(route, cell, by_last ? stretches_end(&replay->last, cell, span.end) : span.end);
        uint16_t last = by_last ? stretches_value(&replay->last, cell) : 0;
        bool crossed = stretches_value(route, cell);
        uint64_t end_address =
            end == span.end ? event->address + (uint64_t)event->bytes : replay->cells.starts[end];
        piece.size = (int64_t)(end_address - piece.address);
        piece.class = classify(replay, &piece, last, crossed);
        piece.placed = last != 0;
        piece.from = place_after(last);
        replay->resident[piece.from] -= piece.placed ? piece.size : 0;
        replay->resident[to] += piece.size;
        if (last != last_crossing(direction, piece.class, to))
            stretches_assign(&replay->last, cell, end, last_crossing(direction, piece.class, to));
        if (piece.class == TRAFFIC_COPY_BACK) {
            count_crossing(replay, (struct cell_span){counted.first, cell}, direction);
            counted.first = end;
        } else if (!crossed) {
            stretches_assign(route, cell, end, true);
        }
        if (replay->visitor.piece)
            replay->visitor.piece(replay->visitor.context, &piece);
    }
    count_crossing(replay, counted, direction);
}

static void report_freed(struct replay *replay, const struct event *event, struct cell_span span)
{
    const uint64_t *starts = replay->cells.starts;
    for (size_t cell = span.first, end; cell < span.end; cell = end) {
        end = stretches_end(&replay->last, cell, span.end);
        uint16_t last = stretches_value(&replay->last, cell);
        if (!last)
            continue;
        struct traffic_piece piece = {event, starts[cell], (int64_t)(starts[end] - starts[cell]),
                                      .placed = true, .from = place_after(last)};
        replay->resident[piece.from] -= piece.size;
        if (replay->visitor.freed)
            replay->visitor.freed(replay->visitor.context, &piece);
    }
}

static void forget(struct replay *replay, const struct event *event)
{
    struct cell_span span = cells_of(&replay->cells, event);
    if (span.first == span.end)
        return;
    if (replay->visitor.history)
        crossings_settle(&replay->crossings, span, &replay->visitor);
    report_freed(replay, event, span);
    replay->has_freed = true;
    stretches_assign(&replay->last, span.first, span.end, 0);
    for (size_t route = 0; route < ROUTE_LIMIT; route++)
        if (replay->crossed[route].values)
            stretches_assign(&replay->crossed[route], span.first, span.end, false);
}

void replay_step(struct replay *replay, const struct event *event)
{
    /* The next batch arrives while this one is worked on. */
    if (replay->events_end - event > BATCH)
        __builtin_prefetch(event + BATCH);
    if (event_is(event, KINDS_MIGRATION))
        migrate(replay, event);
    else if (event->kind == EVENT_FREE)
        forget(replay, event);
    else
        replay->gpu_has_worked |= event_is(event, KINDS_GPU_WORK);
}

struct crossing replay_serving(struct replay *replay, const struct event *fault)
{
    size_t cell = span_of(replay, fault).first;
    uint16_t last = stretches_value(&replay->last, cell);
    if (!last || place_after(last) == fault->device)
        return (struct crossing){(enum direction)(last >> 12), class_of(last)};
    if (class_of(last) == TRAFFIC_EVICTION)
        return (struct crossing){TO_GPU, TRAFFIC_REFETCH};
    enum direction direction = place_after(last) == DEVICE_CPU ? TO_GPU : BETWEEN_GPUS;
    const struct stretches *route = &replay->crossed[route_of(direction, fault->device)];
    bool crossed = (direction == TO_GPU && !replay->has_freed && replay->known_crossed[TO_GPU][cell]) ||
                   (route->values && stretches_value(route, cell));
    return (struct crossing){direction, crossed ? TRAFFIC_REPEAT : TRAFFIC_FIRST};
}

const int64_t *replay_resident(const struct replay *replay)
{
    return replay->resident;
}

void replay_end(struct replay *replay)
{
    if (replay->visitor.history)
        crossings_settle(&replay->crossings, (struct cell_span){0, replay->cells.count}, &replay->visitor);
    for (size_t route = 0; route < ROUTE_LIMIT; route++)
        stretches_free(&replay->crossed[route]);
    free(replay->known_crossed[TO_GPU]);
    free(replay->known_crossed[TO_CPU]);
    stretches_free(&replay->last);
    crossings_free(&replay->crossings);
    cells_free(&replay->cells);
    free(replay);
}
