#include "trace/window.h"

#include "trace/memory.h"

#include <stdlib.h>
#include <string.h>

void window_add(struct window *window, struct span span)
{
    window->limited = true;
    if (span.end <= span.start)
        return;
    if (window->count && span.start <= window->spans[window->count - 1].end) {
        struct span *last = &window->spans[window->count - 1];
        last->end = max64(last->end, span.end);
        return;
    }
    APPEND(window->spans, window->count, window->capacity, span);
}

size_t window_find(const struct window *window, int64_t time)
{
    size_t low = 0;
    size_t high = window->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (window->spans[middle].end <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool window_contains(const struct window *window, int64_t time)
{
    size_t at = window_find(window, time);
    return !window->limited || (at < window->count && window->spans[at].start <= time);
}

int64_t window_ns(const struct window *window)
{
    int64_t ns = 0;
    for (size_t i = 0; i < window->count; i++)
        ns += window->spans[i].end - window->spans[i].start;
    return ns;
}

bool windows_alike(const struct window *a, const struct window *b)
{
    if (a->limited != b->limited || !a->range != !b->range || (a->range && strcmp(a->range, b->range) != 0))
        return false;
    if (a->has_request && b->has_request)
        return a->from == b->from && a->to == b->to;
    return a->range || !a->count || !b->count ||
           (a->spans[0].start == b->spans[0].start &&
            a->spans[a->count - 1].end == b->spans[b->count - 1].end);
}

struct window window_copy(const struct window *window)
{
    struct window copy = *window;
    copy.range = string_copy(window->range);
    copy.spans = NULL;
    copy.count = copy.capacity = 0;
    for (size_t i = 0; i < window->count; i++)
        window_add(&copy, window->spans[i]);
    return copy;
}

void window_free(struct window *window)
{
    free(window->range);
    free(window->spans);
    *window = (struct window){0};
}
