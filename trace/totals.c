#include "trace/totals.h"

#include "trace/memory.h"

#include <stdlib.h>
#include <string.h>

#define MAGNITUDE_LIMIT (UINT64_C(1) << 62)

enum {
    MANY_ROWS = 256
};

static int64_t known_max(int64_t a, int64_t b)
{
    return known(a) && known(b) ? max64(a, b) : UNKNOWN;
}

void tally_add(struct tally *sum, const struct tally *part)
{
    /* An empty tally has no smallest record. UNKNOWN is the least integer, so min64 carries it. */
    if (part->count != 0) {
        sum->min_bytes = sum->count == 0 ? part->min_bytes : min64(sum->min_bytes, part->min_bytes);
        sum->min_ns = sum->count == 0 ? part->min_ns : min64(sum->min_ns, part->min_ns);
    }
    sum->count = known_sum(sum->count, part->count);
    sum->ns = known_sum(sum->ns, part->ns);
    sum->max_ns = known_max(sum->max_ns, part->max_ns);
    sum->bytes = known_sum(sum->bytes, part->bytes);
    sum->max_bytes = known_max(sum->max_bytes, part->max_bytes);
}

/* Equal for the events of one row. */
static inline uint64_t key_of_event(const struct event *event)
{
    static const struct event FIELDS = {.name = (1U << NAME_BITS) - 1,
                                        .kind = 63,
                                        .device = 255,
                                        .cause = 7,
                                        .source_memory = 7,
                                        .target_memory = 7};
    return event_traits(event) & event_traits(&FIELDS);
}

static uint64_t key_of(const struct total *row)
{
    return key_of_event(&(struct event){.name = row->name,
                                        .kind = row->kind,
                                        .device = row->device,
                                        .cause = row->cause,
                                        .source_memory = row->source_memory,
                                        .target_memory = row->target_memory});
}

/* The row's number plus one, or 0. The index must have slots. */
static inline size_t find_row(const struct totals *totals, uint64_t key, uint32_t name)
{
    size_t found = key_map_slot(&totals->index, key)->value;
    if (found || name >= totals->name_capacity)
        return found;
    found = totals->first_rows[name];
    return found && key_of(&totals->rows[found - 1]) == key ? found : 0;
}

static void append_row(struct totals *totals, const struct total *row)
{
    APPEND(totals->rows, totals->count, totals->capacity, *row);
    totals->kinds |= KIND(row->kind);
    size_t had = totals->name_capacity;
    if (totals->count < MANY_ROWS || (row->name < had && totals->first_rows[row->name])) {
        *key_map_put(&totals->index, key_of(row)) = totals->count;
        return;
    }
    if (row->name >= had) {
        totals->first_rows = memory_reserve(totals->first_rows, &totals->name_capacity, (size_t)row->name + 1,
                                            sizeof(uint32_t));
        memset(totals->first_rows + had, 0, (totals->name_capacity - had) * sizeof(uint32_t));
    }
    totals->first_rows[row->name] = (uint32_t)totals->count;
}

static inline bool count_magnitude(struct totals *totals, int64_t value)
{
    totals->magnitude += known(value) ? (uint64_t)value : 0;
    return totals->magnitude <= MAGNITUDE_LIMIT;
}

bool totals_add(struct totals *totals, const struct total *row)
{
    if (!count_magnitude(totals, row->tally.count) || !count_magnitude(totals, row->tally.ns) ||
        !count_magnitude(totals, row->tally.bytes))
        return false;
    size_t found = totals->count ? find_row(totals, key_of(row), row->name) : 0;
    if (found)
        tally_add(&totals->rows[found - 1].tally, &row->tally);
    else
        append_row(totals, row);
    return true;
}

static inline int64_t amount_of(const struct event *event)
{
    /* A mask, since a branch on the kind would be mispredicted. */
    return event->bytes & -(int64_t)event_is(event, KINDS_SIZED | KIND(EVENT_GPU_FAULT));
}

/* Nearly every event joins a row that exists and has nothing unknown, which takes a fraction of the steps. */
static inline bool add_usual_event(struct totals *totals, const struct event *event)
{
    size_t found = find_row(totals, key_of_event(event), event->name);
    int64_t ns = event->duration;
    int64_t amount = amount_of(event);
    uint64_t magnitude = totals->magnitude + 1 + (uint64_t)ns + (uint64_t)amount;
    /* An unknown amount is 2^63 here. */
    if (!found || magnitude > MAGNITUDE_LIMIT)
        return false;
    struct tally *sum = &totals->rows[found - 1].tally;
    if (sum->count <= 0 || (sum->ns | sum->max_ns | sum->bytes | sum->max_bytes) < 0)
        return false;
    totals->magnitude = magnitude;
    *sum = (struct tally){sum->count + 1,
                          sum->ns + ns,
                          max64(sum->max_ns, ns),
                          {sum->bytes + amount},
                          min64(sum->min_bytes, amount),
                          max64(sum->max_bytes, amount),
                          min64(sum->min_ns, ns)};
    return true;
}

/* Apart, so that the usual event's row stays in registers. */
__attribute__((noinline)) static bool add_other_event(struct totals *totals, const struct event *event)
{
    int64_t amount = amount_of(event);
    return totals_add(
        totals, &(struct total){
                    .name = event->name,
                    .kind = event->kind,
                    .device = event->device,
                    .source_memory = event->source_memory,
                    .target_memory = event->target_memory,
                    .cause = event->cause,
                    .tally = {1, event->duration, event->duration, {amount}, amount, amount, event->duration},
                });
}

bool totals_add_events(struct totals *totals, const struct event *events, size_t count)
{
    key_map_reserve(&totals->index, 4 * (size_t)min64((int64_t)totals->count + 4, MANY_ROWS));
    for (const struct event *event = events; event < events + count; event++)
        if (!add_usual_event(totals, event) && !add_other_event(totals, event))
            return false;
    return true;
}

void totals_free(struct totals *totals)
{
    free(totals->rows);
    free(totals->first_rows);
    key_map_free(&totals->index);
    *totals = (struct totals){0};
}
