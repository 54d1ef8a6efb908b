/* A run's arrays: named by the user, recorded as allocations, or inferred from the addresses touched. */
#ifndef UMSCOPE_ANALYZE_ARRAYS_H
#define UMSCOPE_ANALYZE_ARRAYS_H

#include "analyze/driver/block.h"
#include "trace/error.h"
#include "trace/run.h"

/* Allocations, and inferred arrays, are joined across the narrowest gaps until there are no more than this.
 */
#define ARRAY_LIMIT 4096
#define NO_ARRAY SIZE_MAX

/* Where arrays overlap, the earlier origin wins. */
enum array_origin {
    ARRAY_NAMED,     /* by --name, or by the program through NVTX */
    ARRAY_ALLOCATED, /* managed allocations; ones that reuse addresses make one array */
    ARRAY_INFERRED
};

struct array {
    uint64_t address;
    int64_t size; /* an allocation's takes in the rest of its last page, if that moved */
    enum array_origin origin;
    /*
     * What every output calls it: its label, or else its allocating line, or else A, B, C in program order.
     * Raw text, and distinct within a run: "tile", "tile#2".
     */
    char *name;
    const char *label;       /* what the user or the program calls it, lent by them; or NULL */
    int64_t exact_size;      /* as allocated or named; 0 if it is inferred, cut, or joined from several */
    int64_t allocations;     /* how many were made here */
    struct code_place place; /* of the first allocation */
    uint32_t nvtx_range;     /* around that; or NAME_NONE */
    size_t order;            /* ascends in program order, which does not depend on addresses */
};

/* Starts as {0}. Ascending and disjoint. */
struct arrays {
    struct array *items;
    size_t count, capacity;
};

/* Adds "0xADDRESS+SIZE=label" to a list of names. The label points into `text`. */
bool arrays_add_name(struct arrays *names, const char *text, struct error *error);

/*
 * Arrays that cover every migrated byte and every other Unified Memory record with an address other than 0.
 * None if the run has no addresses. `names` may be NULL. Features read the analysis's list, and make no
 * other.
 */
struct arrays arrays_find(const struct run *run, const struct arrays *names);
void arrays_free(struct arrays *arrays);

/* The index of the first array that ends after `address`, or `count`. It may also begin after it. */
size_t arrays_search(const struct arrays *arrays, uint64_t address);
/* The array that holds the address: its index or else `count`, and itself or else NULL. */
size_t arrays_index(const struct arrays *arrays, uint64_t address);
const struct array *arrays_at(const struct arrays *arrays, uint64_t address);
/* For each of `before`, the index of the same array in another run, or NO_ARRAY. The caller frees it. */
NEVER_NULL size_t *arrays_pair(const struct arrays *before, const struct arrays *after);

static inline uint64_t array_end(const struct array *array)
{
    return array->address + (uint64_t)array->size;
}

/* "named", "allocation" or "inferred". */
const char *array_origin_id(enum array_origin origin);

#endif
