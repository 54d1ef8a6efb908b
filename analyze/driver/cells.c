#include "analyze/driver/cells.h"

#include "analyze/driver/block.h"

#include <stdlib.h>

enum {
    GROUP = 32, /* granules */
    LOOK_AHEAD = 32
};

/* Written out, since the builtin is a library call on baseline x86-64. */
static inline size_t count_bits(uint32_t bits)
{
    bits -= bits >> 1 & 0x55555555U;
    bits = (bits & 0x33333333U) + (bits >> 2 & 0x33333333U);
    return ((bits + (bits >> 4)) & 0x0F0F0F0FU) * 0x01010101U >> 24;
}

static inline size_t cell_in_group(uint64_t group, uint64_t granule)
{
    return (group >> GROUP) + count_bits((uint32_t)group << (GROUP - 1 - granule % GROUP)) - 1;
}

static inline const struct key_slot *home_slot(const struct cells *cells, uint64_t address)
{
    return key_map_home(&cells->groups, (address >> cells->granule_bits) / GROUP);
}

static inline void cut(struct cells *cells, uint64_t address)
{
    uint64_t granule = address >> cells->granule_bits;
    *key_map_put(&cells->groups, granule / GROUP) |= UINT64_C(1) << (granule % GROUP);
}

/* Returns the bitwise or of every cut, which says whether the granule was fine enough. */
static uint64_t cut_at_migrations(struct cells *cells, const struct run *run, int granule_bits)
{
    cells_free(cells);
    cells->granule_bits = granule_bits;
    cut(cells, 0);
    uint64_t bits = UINT64_C(1) << BIG_PAGE_SHIFT;
    size_t count = run->event_count + run->untimed_count;
    for (size_t i = 0; i < count; i++) {
        const struct event *event = event_streamed(&run->events[i]);
        if (!event_is(event, KINDS_MIGRATION))
            continue;
        if (i + LOOK_AHEAD < count)
            __builtin_prefetch(home_slot(cells, event[LOOK_AHEAD].address));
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

static void number_cells(struct cells *cells)
{
    for (size_t i = 0; i < cells->groups.slot_count; i++)
        cells->count += count_bits((uint32_t)cells->groups.slots[i].value);
    cells->starts = memory_resize(NULL, cells->count + 1, sizeof *cells->starts);
    uint64_t *keys = key_map_sorted_keys(&cells->groups);
    size_t cell = 0;
    for (size_t i = 0; i < cells->groups.count; i++) {
        uint64_t *group = &key_map_slot(&cells->groups, keys[i])->value;
        uint64_t cuts = *group;
        *group |= (uint64_t)cell << GROUP;
        for (; cuts; cuts &= cuts - 1)
            cells->starts[cell++] = (keys[i] * GROUP + (uint64_t)__builtin_ctzll(cuts))
                                    << cells->granule_bits;
    }
    cells->starts[cell] = UINT64_MAX;
    free(keys);
}

struct cells cells_cut(const struct run *run)
{
    struct cells cells = {0};
    int page_bits = __builtin_ctzll(cut_at_migrations(&cells, run, SMALL_PAGE_SHIFT));
    if (page_bits < SMALL_PAGE_SHIFT)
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
    return cell_in_group(key_map_slot(&cells->groups, granule / GROUP)->value, granule);
}

size_t cells_find(const struct cells *cells, uint64_t address)
{
    uint64_t granule = address >> cells->granule_bits;
    uint64_t group = key_map_slot(&cells->groups, granule / GROUP)->value;
    if (group)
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

void cells_prefetch(const struct cells *cells, uint64_t address)
{
    __builtin_prefetch(home_slot(cells, address));
}

void cells_free(struct cells *cells)
{
    free(cells->starts);
    key_map_free(&cells->groups);
    *cells = (struct cells){0};
}
