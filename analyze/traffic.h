/* A run's migrated bytes by class, summed from the replay. docs/faults.md defines the classes. */
#ifndef UMSCOPE_ANALYZE_TRAFFIC_H
#define UMSCOPE_ANALYZE_TRAFFIC_H

#include "analyze/driver/replay.h"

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

struct traffic traffic_classify(const struct run *run);

/* The same in steps, for a caller that makes its own pass over the events. */
struct traffic_replay;

NEVER_NULL struct traffic_replay *traffic_begin(const struct run *run);
/* The visitor gets pieces, without their places, and histories; but only if the result is `classified`. */
void traffic_watch(struct traffic_replay *sums, struct traffic_visitor visitor);
/* As replay_step() and replay_serving(), but for any run. */
void traffic_step(struct traffic_replay *sums, const struct event *event);
struct crossing traffic_serving(struct traffic_replay *sums, const struct event *fault);
/* Frees the replay. */
struct traffic traffic_end(struct traffic_replay *sums);

#endif
