/*
 * Where each page is, and why it moved: a run's migrations and frees replayed in order, for a visitor to
 * watch. It keeps intervals, so its cost follows the number of records and not their sizes.
 */
#ifndef UMSCOPE_ANALYZE_DRIVER_REPLAY_H
#define UMSCOPE_ANALYZE_DRIVER_REPLAY_H

#include "trace/run.h"

/* A GPU fault counts, since only a kernel or a copy raises one. */
#define KINDS_GPU_WORK ((KINDS_GPU_ACTIVITY & ~KIND(EVENT_COPY_HTOH)) | KIND(EVENT_GPU_FAULT))

enum traffic_class {
    TRAFFIC_FIRST,     /* none of the others */
    TRAFFIC_REPEAT,    /* has already crossed in this direction */
    TRAFFIC_COPY_BACK, /* to the host before any GPU work, never having crossed */
    TRAFFIC_EVICTION,
    TRAFFIC_REFETCH, /* to a GPU, when its last crossing was an eviction */
    TRAFFIC_CLASS_COUNT
};

/* In the order of the migration kinds. */
enum direction {
    TO_GPU,
    TO_CPU,
    BETWEEN_GPUS,
    DIRECTION_COUNT
};

static inline enum direction direction_of(const struct event *migration)
{
    return (enum direction)(migration->kind - EVENT_UM_HTOD);
}

/* Part of a migration or a free whose bytes share a class and a previous place. */
struct traffic_piece {
    const struct event *event;
    uint64_t address;
    int64_t size;
    enum traffic_class class;
    bool may_be_copy_back; /* it would be, but earlier GPU work may be missing from the run */
    bool placed;           /* it has migrated since it was last freed, which makes `from` known */
    unsigned from, to;     /* processors; DEVICE_NONE also stands for a GPU that the records do not name */
};

/* Bytes that crossed equally often between a free (or the start) and the next free (or the end). */
struct traffic_history {
    uint64_t address;
    int64_t size;
    int64_t crossings[DIRECTION_COUNT]; /* without copy-back; not all zero */
};

/* Any function may be NULL. */
struct traffic_visitor {
    /* In the order of run->events, untimed ones included; a migration's pieces ascend and cover it. */
    void (*piece)(void *context, const struct traffic_piece *piece);
    void (*history)(void *context, const struct traffic_history *history);
    /* For the bytes of a free that are `placed`. */
    void (*freed)(void *context, const struct traffic_piece *piece);
    void *context;
    /* Quicker, with fewer pieces, but their `placed` and `from` and the resident bytes mean nothing. */
    bool ignores_places;
};

struct crossing {
    enum direction direction;
    enum traffic_class class;
};

struct replay;

/* Whether the run has the events, addresses and sizes that a replay needs. */
bool replay_possible(const struct run *run);
NEVER_NULL struct replay *replay_begin(const struct run *run, struct traffic_visitor visitor);
/* Give it the events of the run itself, in order. CPU faults may be left out. */
void replay_step(struct replay *replay, const struct event *event);
/* The crossing that serves this GPU fault, whether it is still to come or has just begun. */
struct crossing replay_serving(struct replay *replay, const struct event *fault);
/*
 * The bytes that migrations have left on each processor so far. Pages that a GPU touched first never
 * migrated, so no trace shows them: these are lower bounds.
 */
const int64_t *replay_resident(const struct replay *replay);
/* Reports the histories that are still open, and frees the replay. */
void replay_end(struct replay *replay);

#endif
