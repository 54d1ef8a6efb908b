#include "analyze/driver/crossings.h"

#include <stdlib.h>

struct crossings crossings_new(const struct cells *cells, const struct run *run)
{
    struct crossings crossings = {.cells = cells,
                                  .stepped = bitset_new(cells->count),
                                  .fences = bitset_new(cells->count),
                                  .fenced = run_shows(run, KIND(EVENT_FREE))};
    for (int direction = 0; direction < DIRECTION_COUNT; direction++)
        crossings.steps[direction] = memory_zeroed(cells->count, sizeof(uint32_t));
    for (size_t i = 0; crossings.fenced && i < run->event_count + run->untimed_count; i++) {
        if (run->events[i].kind == EVENT_FREE) {
            struct cell_span span = cells_of(cells, &run->events[i]);
            bitset_add(&crossings.fences, span.first);
            bitset_add(&crossings.fences, span.end);
        }
    }
    return crossings;
}

void crossings_add(struct crossings *crossings, struct cell_span span, enum direction direction)
{
    if (!crossings->fenced) {
        crossings->steps[direction][span.first]++;
        crossings->steps[direction][span.end]--;
        return;
    }
    if (span.first == span.end)
        return;
    size_t fence = span.first;
    do {
        crossings->steps[direction][fence]++;
        bitset_add(&crossings->stepped, fence);
        fence = bitset_after(&crossings->fences, fence);
    } while (fence < span.end);
    if (fence != span.end) {
        crossings->steps[direction][span.end]--;
        bitset_add(&crossings->stepped, span.end);
    }
}

void crossings_settle(struct crossings *crossings, struct cell_span span,
                      const struct traffic_visitor *visitor)
{
    const uint64_t *starts = crossings->cells->starts;
    uint32_t counts[DIRECTION_COUNT] = {0};
    for (size_t cell = span.first, next; cell < span.end; cell = next) {
        struct traffic_history history = {.address = starts[cell]};
        bool restart = bitset_has(&crossings->fences, cell);
        bool crossed = false;
        for (int direction = 0; direction < DIRECTION_COUNT; direction++) {
            uint32_t *step = &crossings->steps[direction][cell];
            counts[direction] = (restart ? 0 : counts[direction]) + *step;
            if (*step) /* writing would make the system back a direction that was never used */
                *step = 0;
            history.crossings[direction] = counts[direction];
            crossed |= counts[direction] != 0;
        }
        next = crossings->fenced ? bitset_after(&crossings->stepped, cell) : cell + 1;
        if (cell && crossings->fenced)
            bitset_remove(&crossings->stepped, cell);
        if (!crossed)
            continue;
        size_t fence = bitset_after(&crossings->fences, cell);
        next = fence < next ? fence : next;
        history.size = (int64_t)(starts[next] - starts[cell]);
        visitor->history(visitor->context, &history);
    }
}

void crossings_free(struct crossings *crossings)
{
    for (int direction = 0; direction < DIRECTION_COUNT; direction++)
        free(crossings->steps[direction]);
    bitset_free(&crossings->stepped);
    bitset_free(&crossings->fences);
}
