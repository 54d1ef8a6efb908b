#include "analyze/arrays.h"

#include "analyze/arrays/list.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

const char *array_origin_id(enum array_origin origin)
{
    return origin == ARRAY_NAMED ? "named" : origin == ARRAY_ALLOCATED ? "allocation" : "inferred";
}

static bool parse_name(const char *text, struct array *array)
{
    const char *equals = strchr(text, '=');
    if (!equals || !equals[1] || text[0] != '0' || tolower((unsigned char)text[1]) != 'x')
        return false;
    char *plus;
    errno = 0;
    *array = (struct array){.address = strtoull(text, &plus, 16), .label = equals + 1, .order = SIZE_MAX};
    if (errno || *plus != '+')
        return false;
    char *size = string_slice(plus + 1, (size_t)(equals - plus - 1));
    bool parsed = parse_size(size, &array->size);
    free(size);
    array->exact_size = array->size;
    return parsed && array->size > 0 && array_end(array) > array->address;
}

bool arrays_add_name(struct arrays *names, const char *text, struct error *error)
{
    struct array array;
    if (!parse_name(text, &array))
        return error_set(error, "'%s' is not 0xADDRESS+SIZE=label, such as 0x7f0000000000+64MiB=grid", text);
    size_t next = arrays_search(names, array.address);
    if (next < names->count && names->items[next].address < array_end(&array))
        return error_set(error, "'%s' overlaps the array named '%s'", text, names->items[next].label);
    arrays_append(names, array);
    arrays_join_overlaps(names);
    return true;
}

static struct array allocated_by(const struct run *run, const struct event *event)
{
    struct allocation_origin origin = code_allocation(run, event);
    uint32_t label = origin.name ? origin.name : event->name;
    return (struct array){.address = event->address,
                          .size = event->bytes,
                          .origin = ARRAY_ALLOCATED,
                          .label = label ? names_text(&run->names, label) : NULL,
                          .exact_size = event->bytes,
                          .allocations = 1,
                          .place = origin.place,
                          .nvtx_range = origin.nvtx_range,
                          .order = (size_t)(event - run->events)};
}

static struct arrays find_allocations(const struct run *run)
{
    struct arrays found = {0};
    size_t searched = run_shows(run, KIND(EVENT_ALLOCATE)) ? run->event_count + run->untimed_count : 0;
    for (size_t i = 0, joined = 0; i < searched; i++) {
        const struct event *event = &run->events[i];
        if (event->kind != EVENT_ALLOCATE || event->target_memory != MEMORY_MANAGED || event->bytes <= 0)
            continue;
        arrays_append(&found, allocated_by(run, event));
        if (found.count > 2 * joined + ARRAY_LIMIT) {
            arrays_join_overlaps(&found);
            joined = found.count;
        }
    }
    arrays_join_overlaps(&found);
    arrays_limit(&found, ARRAY_LIMIT);
    return found;
}

/* Parts of managed memory that the program named through NVTX, as inside a pool. */
static struct arrays find_named_parts(const struct run *run, const struct arrays *managed)
{
    struct arrays found = {0};
    size_t count;
    const struct code_action *actions = code_actions(run, ACTION_NAME, &count);
    for (size_t i = 0; i < count; i++) {
        const struct code_action *action = &actions[i];
        const struct array *whole = arrays_at(managed, action->address);
        struct array part = {.address = action->address,
                             .size = action->bytes,
                             .label = names_text(&run->names, action->name),
                             .exact_size = action->bytes};
        if (whole && action->name && part.size > 0 && array_end(&part) > part.address &&
            (part.address != whole->address || part.size < whole->exact_size || !whole->exact_size))
            arrays_append(&found, part);
    }
    arrays_join_overlaps(&found);
    arrays_limit(&found, ARRAY_LIMIT);
    return found;
}

/* Whole pages move, so an allocation takes in what was touched just past its end. */
static void absorb_tails(struct arrays *allocations, const struct arrays *touched)
{
    for (size_t i = 0; i < allocations->count; i++) {
        struct array *array = &allocations->items[i];
        const struct array *around = arrays_at(touched, array_end(array));
        if (!around)
            continue;
        uint64_t end = (array_end(array) + BIG_PAGE - 1) / BIG_PAGE * BIG_PAGE;
        if (end > array_end(around))
            end = array_end(around);
        if (i + 1 < allocations->count && end > array[1].address)
            end = array[1].address;
        array->size = (int64_t)(end - array->address);
    }
}

struct arrays arrays_find(const struct run *run, const struct arrays *names)
{
    if (!run_has(run, DETAIL_TIMELINE | DETAIL_ADDRESSES))
        return (struct arrays){0};
    struct arrays arrays = arrays_infer(run);
    struct arrays allocations = find_allocations(run);
    absorb_tails(&allocations, &arrays);
    arrays_overlay(&arrays, &allocations);
    arrays_free(&allocations);
    arrays_number(&arrays);
    struct arrays parts = find_named_parts(run, &arrays);
    arrays_overlay(&arrays, &parts);
    arrays_free(&parts);
    if (names)
        arrays_overlay(&arrays, names);
    arrays_name(&arrays, run);
    return arrays;
}
