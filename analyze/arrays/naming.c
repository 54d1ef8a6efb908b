/* Names that are the same in another run of the program, although its addresses differ. */
#include "analyze/arrays/list.h"

#include <stdlib.h>
#include <string.h>

/* Allocations first, since their `order` counts other things than that of inferred arrays. */
static int compare_for_numbering(const void *a, const void *b)
{
    const struct array *left = *(struct array *const *)a;
    const struct array *right = *(struct array *const *)b;
    if (left->origin != right->origin)
        return left->origin < right->origin ? -1 : 1;
    if (left->order != right->order)
        return left->order < right->order ? -1 : 1;
    return (left > right) - (left < right);
}

static int compare_orders(const void *a, const void *b)
{
    const struct array *left = *(struct array *const *)a;
    const struct array *right = *(struct array *const *)b;
    if (left->order != right->order)
        return left->order < right->order ? -1 : 1;
    return (left > right) - (left < right);
}

static struct array **sorted(const struct arrays *arrays, int (*compare)(const void *a, const void *b))
{
    struct array **list = memory_zeroed(arrays->count + 1, sizeof(struct array *));
    for (size_t i = 0; i < arrays->count; i++)
        list[i] = &arrays->items[i];
    qsort(list, arrays->count, sizeof(struct array *), compare);
    return list;
}

void arrays_number(struct arrays *arrays)
{
    struct array **list = sorted(arrays, compare_for_numbering);
    for (size_t i = 0; i < arrays->count; i++)
        list[i]->order = i;
    free(list);
}

/* A to Z, then AA, as a spreadsheet's columns. */
static char *letters(size_t number)
{
    char text[16] = {0};
    char *start = text + sizeof text - 1;
    for (size_t left = number + 1; left; left = (left - 1) / 26)
        *--start = (char)('A' + (left - 1) % 26);
    return string_copy(start);
}

static char *plain_name(const struct array *array, const struct run *run)
{
    if (array->label)
        return string_copy(array->label);
    return array->place.file && array->place.line ? code_place_text(run, array->place)
                                                  : letters(array->order);
}

struct taken_names {
    struct names names;
    size_t *uses; /* by id */
};

static void take_name(struct taken_names *taken, struct array *array, const struct run *run)
{
    char *name = plain_name(array, run);
    uint32_t id = names_intern_string(&taken->names, name);
    array->name = string_copy(name);
    while (taken->uses[id]++) {
        free(array->name);
        array->name = string_format("%s#%zu", name, taken->uses[id]);
        if (!names_find(&taken->names, array->name))
            break;
    }
    if (strcmp(array->name, name) != 0)
        taken->uses[names_intern_string(&taken->names, array->name)]++;
    free(name);
}

void arrays_name(struct arrays *arrays, const struct run *run)
{
    struct array **list = sorted(arrays, compare_orders);
    struct taken_names taken = {.uses = memory_zeroed(2 * arrays->count + 1, sizeof *taken.uses)};
    /* The user's and the program's names have first choice. */
    for (int origin = ARRAY_NAMED; origin <= ARRAY_INFERRED; origin++)
        for (size_t i = 0; i < arrays->count; i++)
            if (list[i]->label && list[i]->origin == (enum array_origin)origin)
                take_name(&taken, list[i], run);
    for (size_t i = 0; i < arrays->count; i++)
        if (!list[i]->label)
            take_name(&taken, list[i], run);
    names_free(&taken.names);
    free(taken.uses);
    free(list);
}

/* An inferred extent is as much as was touched, which the driver's own prefetching may double. */
static bool similar_size(const struct array *a, const struct array *b)
{
    if (a->exact_size && b->exact_size)
        return a->exact_size == b->exact_size;
    return max64(a->size, b->size) / 2 <= max64(min64(a->size, b->size), DRIVER_BLOCK / 2);
}

static bool same_label(const struct array *a, const struct array *b)
{
    return a->label && b->label && strcmp(a->name, b->name) == 0;
}

static bool similar_unless_labelled(const struct array *a, const struct array *b)
{
    return !(a->label && b->label) && similar_size(a, b);
}

static bool same_name_and_size(const struct array *a, const struct array *b)
{
    return similar_size(a, b) && strcmp(a->name, b->name) == 0;
}

static bool same_name(const struct array *a, const struct array *b)
{
    return strcmp(a->name, b->name) == 0;
}

size_t *arrays_pair(const struct arrays *before, const struct arrays *after)
{
    /* The surest sign first. A patch moves lines, and may leave an array with no record at all. */
    static bool (*const TESTS[])(const struct array *a, const struct array *b) = {
        same_label, same_name_and_size, similar_unless_labelled, same_name};
    size_t *pairs = memory_resize(NULL, before->count + 1, sizeof *pairs);
    for (size_t i = 0; i < before->count; i++)
        pairs[i] = NO_ARRAY;
    struct array **left = sorted(before, compare_orders);
    struct array **right = sorted(after, compare_orders);
    for (size_t test = 0; test < COUNT_OF(TESTS); test++)
        for (size_t i = 0; i < before->count; i++)
            for (size_t j = 0; left[i] && j < after->count; j++)
                if (right[j] && TESTS[test](left[i], right[j])) {
                    pairs[left[i] - before->items] = (size_t)(right[j] - after->items);
                    left[i] = right[j] = NULL;
                }
    free(left);
    free(right);
    return pairs;
}
