/* Building a list of arrays: append in any order, then join, then name. */
#ifndef UMSCOPE_ANALYZE_ARRAYS_LIST_H
#define UMSCOPE_ANALYZE_ARRAYS_LIST_H

#include "analyze/arrays.h"

void arrays_append(struct arrays *arrays, struct array array);
/* Also sorts them. */
void arrays_join_overlaps(struct arrays *arrays);
/* Joins neighbours that are less than `gap` apart, unless `keeps_apart`, which may be NULL, objects. */
void arrays_join_within(struct arrays *arrays, uint64_t gap,
                        bool (*keeps_apart)(const struct array *before, const struct array *next));
/* Joins across the narrowest gaps until no more than `limit` are left. */
void arrays_limit(struct arrays *arrays, size_t limit);
/* Replaces `under` with `over` and the parts of `under` that it leaves uncovered. */
void arrays_overlay(struct arrays *under, const struct arrays *over);

/* footprint.c: the extents touched, cut where the order of the touches shows that another array begins. */
struct arrays arrays_infer(const struct run *run);
/* naming.c: numbers the arrays in `order` from 0; then, once the user's are laid over them, names all. */
void arrays_number(struct arrays *arrays);
void arrays_name(struct arrays *arrays, const struct run *run);

#endif
