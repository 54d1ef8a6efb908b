#include "analyze/sites.h"

#include "analyze/faults/match.h"

#include <stdlib.h>

enum {
    SPARSE_SLOTS = 1024 /* so that the usual few sites do not collide */
};

struct site_index {
    struct sites sites;
    struct key_map positions; /* plus one */
};

static struct site *add_site(struct sites *sites, struct site site)
{
    sites->items = memory_reserve(sites->items, &sites->capacity, sites->count + 1, sizeof site);
    site.low = UINT64_MAX;
    sites->items[sites->count] = site;
    return &sites->items[sites->count++];
}

static struct site *site_for(struct site_index *index, uint64_t pc, uint32_t name)
{
    struct sites *sites = &index->sites;
    /* Two sites can have one key, and then the later takes the next. */
    uint64_t key = pc ^ (uint64_t)name << 40;
    for (uint64_t position; (position = key_map_get(&index->positions, key)); key++) {
        struct site *site = &sites->items[position - 1];
        if (site->pc == pc && site->name == name)
            return site;
    }
    if (sites->count > SITE_LIMIT)
        return &sites->items[SITE_LIMIT];
    if (sites->count == SITE_LIMIT)
        return add_site(sites, (struct site){.others = true});
    *key_map_put(&index->positions, key) = sites->count + 1;
    return add_site(sites, (struct site){.pc = pc, .name = name});
}

static void see_array(struct site *site, const struct arrays *arrays, uint64_t address)
{
    size_t i = 0;
    for (; i < SITE_ARRAYS && site->arrays[i]; i++)
        if (address - site->arrays[i]->address < (uint64_t)site->arrays[i]->size)
            return;
    if (i < SITE_ARRAYS)
        site->arrays[i] = arrays_at(arrays, address);
    else
        site->more_arrays = true;
}

/* Returns whether the faults could be matched to migrations. */
__attribute__((flatten)) static bool count_events(struct site_index *index, const struct run *run,
                                                  const uint32_t *partners, const struct arrays *arrays)
{
    for (size_t i = 0; i < run->event_count + run->untimed_count; i++) {
        const struct event *event = event_streamed(&run->events[i]);
        bool matched = partners && i < run->event_count && partners[i] != NO_PARTNER;
        if (event->kind == EVENT_CPU_FAULT) {
            struct site *site = site_for(index, event->pc, event->name);
            site->faults++;
            if (!site->more_arrays)
                see_array(site, arrays, event->address);
            site->faults_moving_data += matched;
            site->low = event->address < site->low ? event->address : site->low;
            site->high = event->address > site->high ? event->address : site->high;
        } else if (event->kind == EVENT_UM_DTOH && matched) {
            const struct event *fault = &run->events[partners[i]];
            struct site *site = site_for(index, fault->pc, fault->name);
            site->bytes = known_sum(site->bytes, event->bytes);
            site->migration_ns += event->duration;
        }
    }
    return partners && (run->recorded & KIND(EVENT_UM_DTOH));
}

static void count_totals(struct site_index *index, const struct run *run)
{
    for (size_t i = 0; i < run->totals.count; i++) {
        const struct total *row = &run->totals.rows[i];
        if (row->kind == EVENT_CPU_FAULT && row->tally.count > 0)
            site_for(index, 0, row->name)->faults += row->tally.count;
    }
}

static int compare_sites(const void *a, const void *b)
{
    const struct site *left = a;
    const struct site *right = b;
    if (left->bytes != right->bytes)
        return left->bytes > right->bytes ? -1 : 1;
    if (left->faults != right->faults)
        return left->faults > right->faults ? -1 : 1;
    if (left->pc != right->pc)
        return left->pc < right->pc ? -1 : 1;
    return (left->name > right->name) - (left->name < right->name);
}

struct sites sites_find(const struct run *run, const struct fault_matches *matches,
                        const struct arrays *arrays)
{
    if (!run_shows(run, KIND(EVENT_CPU_FAULT)))
        return (struct sites){0};
    struct site_index index = {0};
    key_map_reserve(&index.positions, SPARSE_SLOTS);
    bool matched = false;
    if (run->event_count + run->untimed_count)
        matched = count_events(&index, run, matches->partners, arrays);
    else
        count_totals(&index, run);
    struct sites sites = index.sites;
    key_map_free(&index.positions);
    if (sites.count == 1 && !sites.items[0].pc && !sites.items[0].name)
        sites.count = 0;
    for (size_t i = 0; !matched && i < sites.count; i++)
        sites.items[i].faults_moving_data = sites.items[i].bytes = sites.items[i].migration_ns = UNKNOWN;
    if (sites.count)
        qsort(sites.items, sites.count, sizeof *sites.items, compare_sites);
    return sites;
}
