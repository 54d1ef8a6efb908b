#include "analyze/traffic/cells.h"

#include <stdlib.h>

enum {
    SMALL_PAGE_BITS = 12,
    LARGE_PAGE_BITS = 16,
    FIRST_SLOTS = 256,
    LOOK_AHEAD = 32
};

/* The cuts among 64 neighbouring granules. */
struct cut_group {
    uint64_t key;
    uint64_t cuts; /* 0 in an empty slot */
    size_t first_cell;
};

static inline size_t home_slot(const struct cells *cells, uint64_t key)
{
    return (size_t)(key * UINT64_C(0x9E3779B97F4A7C15) >> __builtin_clzll(cells->slot_count - 1));
}

static inline const struct cut_group *home_group(const struct cells *cells, uint64_t address)
{
    return &cells->groups[home_slot(cells, (address >> cells->granule_bits) / 64)];
}

/* Written out, since the builtin is a library call on baseline x86-64. */
static inline size_t count_bits(uint64_t bits)
{
    bits -= bits >> 1 & UINT64_C(0x5555555555555555);
    bits = (bits & UINT64_C(0x3333333333333333)) + (bits >> 2 & UINT64_C(0x3333333333333333));
    return ((bits + (bits >> 4)) & UINT64_C(0x0F0F0F0F0F0F0F0F)) * UINT64_C(0x0101010101010101) >> 56;
}

static inline size_t cell_in_group(const struct cut_group *group, uint64_t granule)
{
    return group->first_cell + count_bits(group->cuts << (63 - granule % 64)) - 1;
}

static inline struct cut_group *slot_for(const struct cells *cells, uint64_t key)
{
    size_t mask = cells->slot_count - 1;
    size_t slot = home_slot(cells, key);
    while (cells->groups[slot].cuts && cells->groups[slot].key != key)
        slot = (slot + 1) & mask;
    return &cells->groups[slot];
}

static void resize(struct cells *cells, size_t slot_count)
{
    struct cells old = *cells;
    cells->slot_count = slot_count;
    cells->groups = memory_zeroed(slot_count, sizeof *cells->groups);
    for (size_t i = 0; i < old.slot_count; i++)
        if (old.groups[i].cuts)
            *slot_for(cells, old.groups[i].key) = old.groups[i];
    free(old.groups);
}

static inline void cut(struct cells *cells, uint64_t address)
{
    uint64_t granule = address >> cells->granule_bits;
    struct cut_group *group = slot_for(cells, granule / 64);
    bool fresh = !group->cuts;
    group->key = granule / 64;
    group->cuts |= UINT64_C(1) << (granule % 64);
    if (fresh && ++cells->group_count > cells->slot_count / 4 * 3)
        resize(cells, 2 * cells->slot_count);
}

/* Returns the bitwise or of every cut, which says whether the granule was fine enough. */
static uint64_t cut_at_migrations(struct cells *cells, const struct run *run, int granule_bits)
{
    cells_free(cells);
    cells->granule_bits = granule_bits;
    resize(cells, FIRST_SLOTS);
    cut(cells, 0);
    uint64_t bits = UINT64_C(1) << LARGE_PAGE_BITS;
    size_t count = run->event_count + run->untimed_count;
    for (size_t i = 0; i < count; i++) {
        const struct event *event = event_streamed(&run->events[i]);
        if (!event_is(event, KINDS_MIGRATION))
            continue;
        if (i + LOOK_AHEAD < count)
            __builtin_prefetch(&home_group(cells, event[LOOK_AHEAD].address)->cuts);
        bits |= event->address | (uint64_t)event->bytes;
        cut(cells, event->address);
        cut(cells, event->address + (uint64_t)event->bytes);
    }
    return bits;
}

static bool frees_managed_memory(const struct event *event)
{
    return event->kind == EVENT_FREE && event->bytes > 0 &&
           (event->target_memory == MEMORY_MANAGED || event->target_memory == MEMORY_UNKNOWN);
}

static uint64_t page_floor(const struct cells *cells, uint64_t address)
{
    return address & ~(cells->page - 1);
}

static uint64_t freed_end(const struct cells *cells, const struct event *event)
{
    return page_floor(cells, event->address + (uint64_t)event->bytes + cells->page - 1);
}

static int compare_keys(const void *a, const void *b)
{
    uint64_t left = *(const uint64_t *)a;
    uint64_t right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static void number_cells(struct cells *cells)
{
    uint64_t *keys = memory_resize(NULL, cells->group_count, sizeof *keys);
    size_t key_count = 0;
    for (size_t i = 0; i < cells->slot_count; i++) {
        if (cells->groups[i].cuts)
            keys[key_count++] = cells->groups[i].key;
        cells->count += (size_t)__builtin_popcountll(cells->groups[i].cuts);
    }
    qsort(keys, key_count, sizeof *keys, compare_keys);
    cells->starts = memory_resize(NULL, cells->count + 1, sizeof *cells->starts);
    size_t cell = 0;
    for (size_t i = 0; i < key_count; i++) {
        struct cut_group *group = slot_for(cells, keys[i]);
        group->first_cell = cell;
        for (uint64_t cuts = group->cuts; cuts; cuts &= cuts - 1)
            cells->starts[cell++] = (keys[i] * 64 + (uint64_t)__builtin_ctzll(cuts)) << cells->granule_bits;
    }
    cells->starts[cell] = UINT64_MAX;
    free(keys);
}

struct cells cells_cut(const struct run *run)
{
    struct cells cells = {0};
    int page_bits = __builtin_ctzll(cut_at_migrations(&cells, run, SMALL_PAGE_BITS));
    if (page_bits < SMALL_PAGE_BITS)
        cut_at_migrations(&cells, run, page_bits);
    cells.page = UINT64_C(1) << page_bits;
    size_t searched = run_shows(run, KIND(EVENT_FREE)) ? run->event_count + run->untimed_count : 0;
    for (size_t i = 0; i < searched; i++) {
        if (frees_managed_memory(&run->events[i])) {
            cut(&cells, page_floor(&cells, run->events[i].address));
            cut(&cells, freed_end(&cells, &run->events[i]));
        }
    }
    number_cells(&cells);
    return cells;
}

/* For an address that is a cut. */
static inline size_t cell_from(const struct cells *cells, uint64_t address)
{
    uint64_t granule = address >> cells->granule_bits;
    return cell_in_group(slot_for(cells, granule / 64), granule);
}

size_t cells_find(const struct cells *cells, uint64_t address)
{
    uint64_t granule = address >> cells->granule_bits;
    const struct cut_group *group = slot_for(cells, granule / 64);
    if (group->cuts)
        return cell_in_group(group, granule);
    size_t low = 0;
    for (size_t count = cells->count; count > 1; count -= count / 2)
        low += cells->starts[low + count / 2] <= address ? count / 2 : 0;
    return low;
}

struct cell_span cells_of(const struct cells *cells, const struct event *event)
{
    if (event->kind != EVENT_FREE)
        return (struct cell_span){cell_from(cells, event->address),
                                  cell_from(cells, event->address + (uint64_t)event->bytes)};
    if (!frees_managed_memory(event))
        return (struct cell_span){0};
    return (struct cell_span){cell_from(cells, page_floor(cells, event->address)),
                              cell_from(cells, freed_end(cells, event))};
}

void cells_warm(const struct cells *cells, uint64_t address)
{
    const struct cut_group *group = home_group(cells, address);
    memory_warm(&group->key);
    memory_warm(&group->first_cell);
}

void cells_free(struct cells *cells)
{
    free(cells->starts);
    free(cells->groups);
    *cells = (struct cells){0};
}
