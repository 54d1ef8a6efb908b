#include "analyze/traffic.h"

#include <stdlib.h>

struct traffic_replay {
    struct traffic traffic;
    struct traffic_visitor caller;
    struct replay *replay; /* NULL unless classified */
    bool has_causes, copy_back_in_doubt;
};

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

static void count_piece(void *context, const struct traffic_piece *piece)
{
    struct traffic_replay *sums = context;
    sums->traffic.bytes[direction_of(piece->event)][piece->class] += piece->size;
    sums->copy_back_in_doubt |= piece->may_be_copy_back;
    if (sums->caller.piece)
        sums->caller.piece(sums->caller.context, piece);
}

static void count_history(void *context, const struct traffic_history *history)
{
    struct traffic_replay *sums = context;
    struct traffic *traffic = &sums->traffic;
    const int64_t *crossings = history->crossings;
    traffic->round_trip_bytes += history->size * min64(crossings[TO_GPU], crossings[TO_CPU]);
    int64_t all = crossings[TO_GPU] + crossings[TO_CPU] + crossings[BETWEEN_GPUS];
    if (all > traffic->most_crossings) {
        traffic->most_crossings = all;
        traffic->most_crossed = history->address;
    }
    if (sums->caller.history)
        sums->caller.history(sums->caller.context, history);
}

struct traffic_replay *traffic_begin(const struct run *run)
{
    struct traffic_replay *sums = memory_zeroed(1, sizeof *sums);
    for (int direction = 0; direction < DIRECTION_COUNT; direction++)
        sums->traffic.moved[direction] = run_tally(run, KIND(EVENT_UM_HTOD + direction)).bytes;
    sums->traffic.classified = replay_possible(run);
    if (!sums->traffic.classified)
        return sums;
    sums->has_causes = run_has(run, DETAIL_CAUSES) || !run_shows(run, KINDS_MIGRATION);
    sums->replay = replay_begin(
        run, (struct traffic_visitor){
                 .piece = count_piece, .history = count_history, .context = sums, .ignores_places = true});
    return sums;
}

void traffic_watch(struct traffic_replay *sums, struct traffic_visitor visitor)
{
    sums->caller = visitor;
}

void traffic_step(struct traffic_replay *sums, const struct event *event)
{
    if (sums->replay)
        replay_step(sums->replay, event);
}

struct crossing traffic_serving(struct traffic_replay *sums, const struct event *fault)
{
    return sums->replay ? replay_serving(sums->replay, fault) : (struct crossing){TO_GPU, TRAFFIC_FIRST};
}

static void mark_unknown(struct traffic *traffic, enum traffic_class class)
{
    for (int direction = 0; direction < DIRECTION_COUNT; direction++)
        traffic->bytes[direction][class] = UNKNOWN;
}

struct traffic traffic_end(struct traffic_replay *sums)
{
    if (sums->replay)
        replay_end(sums->replay);
    struct traffic traffic = sums->traffic;
    if (!traffic.classified) {
        mark_unknown(&traffic, TRAFFIC_FIRST);
        mark_unknown(&traffic, TRAFFIC_REPEAT);
        traffic.round_trip_bytes = traffic.most_crossings = UNKNOWN;
    }
    if (!traffic.classified || sums->copy_back_in_doubt)
        mark_unknown(&traffic, TRAFFIC_COPY_BACK);
    if (!sums->has_causes) {
        mark_unknown(&traffic, TRAFFIC_EVICTION);
        mark_unknown(&traffic, TRAFFIC_REFETCH);
    }
    free(sums);
    return traffic;
}

struct traffic traffic_classify(const struct run *run)
{
    struct traffic_replay *sums = traffic_begin(run);
    for (size_t i = 0; sums->replay && i < run->event_count + run->untimed_count; i++)
        replay_step(sums->replay, event_streamed(&run->events[i]));
    return traffic_end(sums);
}
