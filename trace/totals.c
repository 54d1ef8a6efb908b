#include "trace/totals.h"

#include "trace/memory.h"

#include <stdlib.h>
#include <string.h>

#define MAGNITUDE_LIMIT (UINT64_C(1) << 62)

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

static uint64_t key_of(const struct total *row)
{
    return row->name | (uint64_t)row->kind << 32 | (uint64_t)row->device << 40 |
           (uint64_t)row->source_memory << 48 | (uint64_t)row->target_memory << 51 |
           (uint64_t)row->cause << 54;
}

/* The row's number plus one, or 0. */
static inline uint32_t find_row(const struct totals *totals, const struct total *row)
{
    if (row->name != NAME_NONE) {
        uint32_t first = row->name < totals->name_capacity ? totals->first_rows[row->name] : 0;
        if (!first || key_of(&totals->rows[first - 1]) == key_of(row))
            return first;
    }
    return (uint32_t)key_map_get(&totals->other_rows, key_of(row));
}

static uint32_t *first_row_entry(struct totals *totals, uint32_t name)
{
    size_t had = totals->name_capacity;
    totals->first_rows =
        memory_reserve(totals->first_rows, &totals->name_capacity, (size_t)name + 1, sizeof(uint32_t));
    memset(totals->first_rows + had, 0, (totals->name_capacity - had) * sizeof(uint32_t));
    return &totals->first_rows[name];
}

__attribute__((noinline)) static void append_row(struct totals *totals, const struct total *row)
{
    uint32_t *entry = first_row_entry(totals, row->name);
    totals->rows = memory_reserve(totals->rows, &totals->capacity, totals->count + 1, sizeof *totals->rows);
    totals->rows[totals->count++] = *row;
    totals->kinds |= KIND(row->kind);
    if (*entry || row->name == NAME_NONE)
        *key_map_put(&totals->other_rows, key_of(row)) = totals->count;
    else
        *entry = (uint32_t)totals->count;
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
    uint32_t found = find_row(totals, row);
    if (found)
        tally_add(&totals->rows[found - 1].tally, &row->tally);
    else
        append_row(totals, row);
    return true;
}

/* Nearly every event joins a row that exists and has nothing unknown, which takes a fraction of the steps. */
static inline bool add_known_event(struct totals *totals, const struct total *row, uint32_t found)
{
    if (!found)
        return false;
    struct tally *sum = &totals->rows[found - 1].tally;
    int64_t ns = row->tally.ns;
    int64_t amount = row->tally.bytes;
    uint64_t magnitude = totals->magnitude + 1 + (uint64_t)ns + (uint64_t)amount;
    if (sum->count <= 0 || (amount | sum->ns | sum->max_ns | sum->bytes | sum->max_bytes) < 0 ||
        magnitude > MAGNITUDE_LIMIT)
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

static inline struct total row_of(const struct event *event)
{
    /* A mask, since a branch on the kind would be mispredicted. */
    int64_t amount = event->bytes & -(int64_t)event_is(event, KINDS_SIZED | KIND(EVENT_GPU_FAULT));
    return (struct total){
        .name = event->name,
        .kind = event->kind,
        .device = event->device,
        .source_memory = event->source_memory,
        .target_memory = event->target_memory,
        .cause = event->cause,
        .tally = {1, event->duration, event->duration, {amount}, amount, amount, event->duration},
    };
}

__attribute__((noinline)) static uint32_t find_event_row(const struct totals *totals,
                                                         const struct event *event)
{
    struct total row = row_of(event);
    return find_row(totals, &row);
}

/* As find_row(), which costs several times as much. */
static inline uint32_t recent_row(const struct totals *totals, struct recent_rows *recent,
                                  const struct event *event)
{
    uint64_t traits = event_traits(event);
    size_t at = traits * UINT64_C(0x9E3779B97F4A7C15) >> (64 - RECENT_ROW_BITS);
    if (recent->traits[at] != traits || !recent->rows[at]) {
        recent->traits[at] = traits;
        recent->rows[at] = find_event_row(totals, event);
    }
    return recent->rows[at];
}

/* Apart, so that the usual event's row stays in registers. */
__attribute__((noinline)) static bool add_new_event(struct totals *totals, const struct event *event)
{
    struct total row = row_of(event);
    return totals_add(totals, &row);
}

__attribute__((flatten)) bool totals_add_events(struct totals *totals, const struct event *events,
                                                size_t count)
{
    if (!totals->recent)
        totals->recent = memory_zeroed(1, sizeof *totals->recent);
    struct recent_rows *recent = totals->recent;
    for (const struct event *event = events; event < events + count; event++) {
        struct total row = row_of(event);
        if (!add_known_event(totals, &row, recent_row(totals, recent, event)) &&
            !add_new_event(totals, event))
            return false;
    }
    return true;
}

void totals_free(struct totals *totals)
{
    free(totals->rows);
    free(totals->first_rows);
    free(totals->recent);
    key_map_free(&totals->other_rows);
    *totals = (struct totals){0};
}
