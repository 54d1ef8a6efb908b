#include "analyze/ranges.h"

#include "analyze/platform.h"
#include "analyze/traffic/footprint.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

const char *range_origin_id(enum range_origin origin)
{
    return origin == RANGE_NAMED ? "named" : origin == RANGE_ALLOCATED ? "allocation" : "inferred";
}

void ranges_append(struct ranges *ranges, struct address_range range)
{
    ranges->items = memory_reserve(ranges->items, &ranges->capacity, ranges->count + 1, sizeof range);
    ranges->items[ranges->count++] = range;
}

void ranges_free(struct ranges *ranges)
{
    free(ranges->items);
    *ranges = (struct ranges){0};
}

size_t ranges_search(const struct ranges *ranges, uint64_t address)
{
    if (!ranges->count)
        return 0;
    size_t low = 0;
    for (size_t count = ranges->count; count > 1; count -= count / 2)
        low += ranges->items[low + count / 2].address <= address ? count / 2 : 0;
    return low + (range_end(&ranges->items[low]) <= address);
}

static int compare_addresses(const void *a, const void *b)
{
    const struct address_range *left = a;
    const struct address_range *right = b;
    return (left->address > right->address) - (left->address < right->address);
}

static void sort_by_address(struct ranges *ranges)
{
    if (ranges->count)
        qsort(ranges->items, ranges->count, sizeof *ranges->items, compare_addresses);
}

static bool parse_name(const char *text, struct address_range *range)
{
    const char *equals = strchr(text, '=');
    if (!equals || !equals[1] || text[0] != '0' || tolower((unsigned char)text[1]) != 'x')
        return false;
    char *plus;
    errno = 0;
    *range = (struct address_range){.address = strtoull(text, &plus, 16), .label = equals + 1};
    if (errno || *plus != '+')
        return false;
    char *size = string_slice(plus + 1, (size_t)(equals - plus - 1));
    bool parsed = parse_size(size, &range->size);
    free(size);
    return parsed && range->size > 0 && range_end(range) > range->address;
}

bool ranges_add_name(struct ranges *names, const char *text, struct error *error)
{
    struct address_range range;
    if (!parse_name(text, &range))
        return error_set(error, "'%s' is not 0xADDRESS+SIZE=label, such as 0x7f0000000000+64MiB=grid", text);
    size_t next = ranges_search(names, range.address);
    if (next < names->count && names->items[next].address < range_end(&range))
        return error_set(error, "'%s' overlaps the range named '%s'", text, names->items[next].label);
    ranges_append(names, range);
    sort_by_address(names);
    return true;
}

void ranges_join_overlaps(struct ranges *ranges)
{
    sort_by_address(ranges);
    size_t kept = 0;
    for (size_t i = 0; i < ranges->count; i++) {
        struct address_range range = ranges->items[i];
        struct address_range *last = &ranges->items[kept ? kept - 1 : 0];
        if (!kept || range.address >= range_end(last)) {
            ranges->items[kept++] = range;
            continue;
        }
        last->size = max64(last->size, (int64_t)(range_end(&range) - last->address));
        last->allocations += range.allocations;
        last->label = last->label == range.label ? range.label : NULL;
    }
    ranges->count = kept;
}

static struct ranges find_allocations(const struct run *run)
{
    struct ranges found = {0};
    size_t searched = run_shows(run, KIND(EVENT_ALLOCATE)) ? run->event_count + run->untimed_count : 0;
    for (size_t i = 0, joined = 0; i < searched; i++) {
        const struct event *event = &run->events[i];
        if (event->kind != EVENT_ALLOCATE || event->target_memory != MEMORY_MANAGED || event->bytes <= 0)
            continue;
        const char *label = event->name ? names_text(&run->names, event->name) : NULL;
        ranges_append(&found,
                      (struct address_range){event->address, event->bytes, RANGE_ALLOCATED, label, 1});
        if (found.count > 2 * joined + RANGE_LIMIT) {
            ranges_join_overlaps(&found);
            joined = found.count;
        }
    }
    ranges_join_overlaps(&found);
    footprint_limit(&found, RANGE_LIMIT);
    return found;
}

/* Whole pages move, so an allocation takes in what was touched just past its end. */
static void absorb_tails(struct ranges *allocations, const struct ranges *touched)
{
    for (size_t i = 0; i < allocations->count; i++) {
        struct address_range *range = &allocations->items[i];
        size_t around = ranges_search(touched, range_end(range));
        if (around == touched->count || touched->items[around].address > range_end(range))
            continue;
        uint64_t end = (range_end(range) + BIG_PAGE - 1) / BIG_PAGE * BIG_PAGE;
        if (end > range_end(&touched->items[around]))
            end = range_end(&touched->items[around]);
        if (i + 1 < allocations->count && end > range[1].address)
            end = range[1].address;
        range->size = (int64_t)(end - range->address);
    }
}

/* Replaces `under` with `over` and the parts of `under` that it leaves uncovered. */
static void overlay(struct ranges *under, const struct ranges *over)
{
    struct ranges result = {0};
    for (size_t i = 0; i < under->count; i++) {
        struct address_range part = under->items[i];
        uint64_t end = range_end(&part);
        for (size_t next = ranges_search(over, part.address); part.address < end; next++) {
            bool cut = next < over->count && over->items[next].address < end;
            uint64_t part_end = cut ? over->items[next].address : end;
            part.size = (int64_t)(part_end - part.address);
            if (part_end > part.address)
                ranges_append(&result, part);
            part.address = cut ? range_end(&over->items[next]) : end;
        }
    }
    for (size_t i = 0; i < over->count; i++)
        ranges_append(&result, over->items[i]);
    sort_by_address(&result);
    ranges_free(under);
    *under = result;
}

struct ranges ranges_find(const struct run *run, const struct ranges *names)
{
    if (!run_has(run, DETAIL_TIMELINE | DETAIL_ADDRESSES))
        return (struct ranges){0};
    struct ranges ranges = footprint_find(run);
    struct ranges allocations = find_allocations(run);
    absorb_tails(&allocations, &ranges);
    overlay(&ranges, &allocations);
    ranges_free(&allocations);
    if (names)
        overlay(&ranges, names);
    return ranges;
}
