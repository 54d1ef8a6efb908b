#include "trace/event.h"
#include "trace/memory.h"

#include <stdlib.h>

enum {
    BUCKET_BITS = 8,
    BUCKETS = 1 << BUCKET_BITS,
    FEW_KEYS = 48,
    LOOK_AHEAD = 3
};

/* With the position as tie-break, keys are distinct, so an in-place radix sort is stable. */
struct __attribute__((packed, aligned(4))) key {
    uint64_t time;
    uint32_t position;
};

static uint64_t time_of(const struct event *event)
{
    return event->untimed ? UINT64_MAX : (uint64_t)(event->start + TIME_LIMIT);
}

static bool precedes(struct key a, struct key b)
{
    return a.time != b.time ? a.time < b.time : a.position < b.position;
}

static void insertion_sort(struct key *keys, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        struct key key = keys[i];
        size_t at = i;
        for (; at && precedes(key, keys[at - 1]); at--)
            keys[at] = keys[at - 1];
        keys[at] = key;
    }
}

/* The leading bits in which a group of keys differs. */
struct digit {
    bool by_position;
    uint64_t least;
    int shift;
};

static uint64_t field(struct key key, bool by_position)
{
    return by_position ? key.position : key.time;
}

static struct digit choose_digit(const struct key *keys, size_t count)
{
    for (bool by_position = false;; by_position = true) {
        uint64_t least = UINT64_MAX;
        uint64_t most = 0;
        for (size_t i = 0; i < count; i++) {
            uint64_t value = field(keys[i], by_position);
            least = value < least ? value : least;
            most = value > most ? value : most;
        }
        if (most > least) {
            int bits = 64 - __builtin_clzll(most - least);
            return (struct digit){by_position, least, bits > BUCKET_BITS ? bits - BUCKET_BITS : 0};
        }
    }
}

static size_t bucket_of(struct key key, struct digit digit)
{
    return (field(key, digit.by_position) - digit.least) >> digit.shift;
}

/* Recursion is at most 12 deep: each level settles eight of the key's 96 bits. */
static void radix_sort(struct key *keys, size_t count) // NOLINT(misc-no-recursion)
{
    if (count <= FEW_KEYS) {
        insertion_sort(keys, count);
        return;
    }
    struct digit digit = choose_digit(keys, count);
    size_t next[BUCKETS];
    size_t end[BUCKETS] = {0};
    for (size_t i = 0; i < count; i++)
        end[bucket_of(keys[i], digit)]++;
    for (size_t bucket = 0, filled = 0; bucket < BUCKETS; bucket++) {
        next[bucket] = filled;
        filled += end[bucket];
        end[bucket] = filled;
    }
    for (size_t bucket = 0; bucket < BUCKETS; bucket++) {
        while (next[bucket] < end[bucket]) {
            struct key key = keys[next[bucket]];
            size_t home = next[bucket_of(key, digit)]++;
            if (home >= end[bucket]) {
                __builtin_prefetch(
                    &keys[home + 2 * (size_t)LOOK_AHEAD < count ? home + 2 * (size_t)LOOK_AHEAD : home]);
                keys[next[bucket]] = keys[home];
                keys[home] = key;
            }
        }
    }
    for (size_t bucket = 0, start = 0; bucket < BUCKETS; start = end[bucket++])
        radix_sort(keys + start, end[bucket] - start);
}

static void swap_events(struct event *events, struct key *keys, size_t a, size_t b)
{
    struct event event = events[a];
    events[a] = events[b];
    events[b] = event;
    uint64_t destination = keys[a].time;
    keys[a].time = keys[b].time;
    keys[b].time = destination;
}

/*
 * Moves each event from `first` to `end` to the place that its key's `time` now holds, eight bits of that at
 * a time. Following the permutation's cycles would wait for memory at every step; a copy would double the
 * memory.
 */
// NOLINTNEXTLINE(misc-no-recursion): at most four deep
static void distribute(struct event *events, struct key *keys, size_t first, size_t end, int shift)
{
    size_t next[BUCKETS];
    size_t buckets = ((end - first - 1) >> shift) + 1;
    for (size_t bucket = 0; bucket < buckets; bucket++)
        next[bucket] = first + (bucket << shift);
    for (size_t bucket = 0; bucket < buckets; bucket++) {
        size_t start = first + (bucket << shift);
        size_t stop = bucket + 1 < buckets ? start + ((size_t)1 << shift) : end;
        while (next[bucket] < stop) {
            size_t at = next[bucket];
            size_t home = next[(keys[at].time - first) >> shift]++;
            if (home + LOOK_AHEAD < end) {
                __builtin_prefetch(&events[home + LOOK_AHEAD]);
                __builtin_prefetch(&keys[home + LOOK_AHEAD]);
            }
            swap_events(events, keys, at, home);
        }
        if (shift)
            distribute(events, keys, start, stop, shift > BUCKET_BITS ? shift - BUCKET_BITS : 0);
    }
}

static void permute(struct event *events, struct key *keys, size_t count)
{
    for (size_t i = 0; i < count; i++)
        keys[keys[i].position].time = i;
    int bits = 64 - __builtin_clzll(count - 1);
    distribute(events, keys, 0, count, bits > BUCKET_BITS ? bits - BUCKET_BITS : 0);
}

static bool in_order(const struct event *events, size_t count)
{
    uint64_t latest = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t time = time_of(event_streamed(&events[i]));
        if (time < latest)
            return false;
        latest = time;
    }
    return true;
}

void events_sort(struct event *events, size_t count)
{
    if (in_order(events, count))
        return;
    struct key *keys = memory_resize(NULL, count, sizeof *keys);
    for (size_t i = 0; i < count; i++)
        keys[i] = (struct key){time_of(&events[i]), (uint32_t)i};
    radix_sort(keys, count);
    permute(events, keys, count);
    free(keys);
}
