#include "report/export/lanes.h"

#include "trace/memory.h"

#include <stdlib.h>

/* Perfetto limits how deep spans nest. */
enum {
    DEEPEST = 200
};

static bool take_near(struct near_lane *lane, struct span span, bool nest)
{
    while (lane->depth && lane->ends[lane->depth - 1] <= span.start)
        lane->depth--;
    if (lane->depth && (!nest || lane->depth == DEEPEST || span.end > lane->ends[lane->depth - 1]))
        return false;
    APPEND(lane->ends, lane->depth, lane->capacity, span.end);
    return true;
}

static size_t reuse_far(struct far_lane *heap, size_t count, int64_t end)
{
    struct far_lane lane = {end, heap[0].number};
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1].end < heap[child].end;
        if (heap[child].end >= end)
            break;
        heap[at] = heap[child];
    }
    heap[at] = lane;
    return lane.number;
}

static size_t add_far(struct lanes *lanes, int64_t end)
{
    size_t at = lanes->count - NEAR_LANES;
    lanes->far = memory_reserve(lanes->far, &lanes->far_capacity, at + 1, sizeof *lanes->far);
    for (; at && lanes->far[(at - 1) / 2].end > end; at = (at - 1) / 2)
        lanes->far[at] = lanes->far[(at - 1) / 2];
    lanes->far[at] = (struct far_lane){end, lanes->count};
    return lanes->count++;
}

size_t lanes_place(struct lanes *lanes, struct span span, bool nest)
{
    for (size_t i = 0; i < NEAR_LANES; i++) {
        if (take_near(&lanes->near[i], span, nest)) {
            lanes->count += i == lanes->count;
            return i;
        }
    }
    if (lanes->count > NEAR_LANES && lanes->far[0].end <= span.start)
        return reuse_far(lanes->far, lanes->count - NEAR_LANES, span.end);
    return add_far(lanes, span.end);
}

void lanes_free(struct lanes *lanes)
{
    for (size_t i = 0; i < NEAR_LANES; i++)
        free(lanes->near[i].ends);
    free(lanes->far);
    *lanes = (struct lanes){0};
}
