/* Why each migrated byte moved: migrations replayed in time order. docs/traffic.md defines the classes. */
#ifndef UMSCOPE_ANALYZE_TRAFFIC_H
#define UMSCOPE_ANALYZE_TRAFFIC_H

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

/* "copy_back", as JSON and exports give it. */
const char *traffic_class_id(enum traffic_class class);

struct traffic {
    /* If not, nothing below `moved` is known: the run lacks events, addresses or sizes. */
    bool classified;
    int64_t moved[DIRECTION_COUNT]; /* from the totals; may be UNKNOWN */
    /*
     * The known classes of a direction add up to `moved`. Eviction and refetch are UNKNOWN without causes,
     * and copy-back where earlier GPU work may be missing from the run; their bytes are then first or repeat.
     */
    int64_t bytes[DIRECTION_COUNT][TRAFFIC_CLASS_COUNT];
    int64_t round_trip_bytes; /* the sum over bytes of min(crossings to a GPU, crossings to the host) */
    int64_t most_crossings;   /* of any page, in all directions, without copy-back */
    uint64_t most_crossed;    /* the address of such a page */
};

/* Over all directions; may be UNKNOWN. */
int64_t traffic_class_bytes(const struct traffic *traffic, enum traffic_class class);
/* Every class but `first`: candidates, since a trace shows movement and not use. UNKNOWN if unclassified. */
int64_t traffic_avoidable_bytes(const struct traffic *traffic, enum direction direction);

/* Part of a migration whose bytes share a class and a previous place. */
struct traffic_piece {
    const struct event *event;
    uint64_t address;
    int64_t size;
    enum traffic_class class;
    /* Processors. `from` is where the last migration left it: DEVICE_NONE if there was none since a free. */
    unsigned from;
    unsigned to; /* DEVICE_NONE for a GPU that the record does not name */
};

/* Bytes that crossed equally often between a free (or the start) and the next free (or the end). */
struct traffic_history {
    uint64_t address;
    int64_t size;
    int64_t crossings[DIRECTION_COUNT]; /* without copy-back; not all zero */
};

/* Either function may be NULL. */
struct traffic_visitor {
    /* In the order of run->events, untimed ones included; a migration's pieces ascend and cover it. */
    void (*piece)(void *context, const struct traffic_piece *piece);
    void (*history)(void *context, const struct traffic_history *history);
    void *context;
};

/* The visitor may be NULL, and is not called unless the result is `classified`. */
struct traffic traffic_classify(const struct run *run, const struct traffic_visitor *visitor);

/* The same in steps, for a caller that makes its own pass over the events. */
struct traffic_replay;

struct crossing {
    enum direction direction;
    enum traffic_class class;
};

NEVER_NULL struct traffic_replay *traffic_begin(const struct run *run, const struct traffic_visitor *visitor);
/* Whether the result will be `classified`. */
bool traffic_classifiable(const struct run *run);
/* Give it the events of the run itself, in order. CPU faults may be left out. */
void traffic_step(struct traffic_replay *replay, const struct event *event);
/* The crossing that serves this GPU fault, whether it is still to come or has just begun. */
struct crossing traffic_serving(struct traffic_replay *replay, const struct event *fault);
/* Frees the replay. */
struct traffic traffic_end(struct traffic_replay *replay);

#endif
