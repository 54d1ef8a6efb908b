#include "analyze/faults/bursts.h"

#include "analyze/faults/partners.h"

#include <stdlib.h>

#define BURST_GAP (200 * MICROSECOND)
#define BACK_TO_BACK MICROSECOND
#define ROUNDING_LIMIT (10 * MILLISECOND)
#define NOWHERE SIZE_MAX

enum {
    TEXT_PRECISION = 100000, /* nvprof's text gives a start to six digits */
};

/* The records from one paired record to the next. Either may be NOWHERE. */
struct stretch {
    const struct address_block *whole;
    const struct address_block *block; /* only its migrations to the host */
    uint32_t *partners;
    size_t before, after;
    size_t first, end; /* the positions between them */
};

static inline bool may_be_prefetch(const struct event *event)
{
    return could_serve_fault(event) && (event->cause == CAUSE_PREFETCH || event->cause == CAUSE_UNKNOWN);
}

static bool in_one_burst(const struct event *earlier, const struct event *later)
{
    int64_t rounding =
        later->cause == CAUSE_UNKNOWN ? min64(llabs(later->start) / TEXT_PRECISION, ROUNDING_LIMIT) : 0;
    return later->start - event_end(earlier) <= BURST_GAP + rounding;
}

/* The position just past the last record that the earlier fault can reach. */
static size_t reach_forward(const struct stretch *stretch)
{
    size_t reach = stretch->first;
    if (stretch->before == NOWHERE)
        return reach;
    const struct event *last = block_event(stretch->block, stretch->before);
    for (size_t i = stretch->first; i < stretch->end; i++) {
        const struct event *event = block_event(stretch->block, i);
        if (!may_be_prefetch(event))
            continue;
        if (!in_one_burst(last, event))
            break;
        last = event;
        reach = i + 1;
    }
    return reach;
}

/* The position of the first record that the later fault can reach. */
static size_t reach_back(const struct stretch *stretch)
{
    size_t reach = stretch->end;
    if (stretch->after == NOWHERE)
        return reach;
    const struct event *last = block_event(stretch->block, stretch->after);
    for (size_t i = stretch->end; i-- > stretch->first;) {
        const struct event *event = block_event(stretch->block, i);
        if (!may_be_prefetch(event))
            continue;
        if (!in_one_burst(event, last))
            break;
        last = event;
        reach = i;
    }
    return reach;
}

static int64_t step_dividing(int64_t time, int64_t step)
{
    if (time % (10 * BACK_TO_BACK) != 0)
        return BACK_TO_BACK;
    while (time % step != 0)
        step /= 10;
    return step;
}

/* The power of ten to which the stretch's times may have been rounded. Events of any kind bear witness. */
static int64_t time_step(const struct stretch *stretch)
{
    const struct address_block *whole = stretch->whole;
    int64_t step = step_dividing(block_event(stretch->block, stretch->after)->start, ROUNDING_LIMIT);
    if (step == BACK_TO_BACK)
        return step;
    for (size_t i = block_position(whole, stretch->block->members[stretch->before]);
         whole->members[i] < stretch->block->members[stretch->after] && step > BACK_TO_BACK; i++)
        step = step_dividing(block_event(whole, i)->start, step);
    return step;
}

/*
 * A burst's records abut. Returns the position after the only pause that rounding cannot explain, or NOWHERE.
 */
static size_t only_pause(const struct stretch *stretch)
{
    size_t pause = NOWHERE;
    int64_t step = time_step(stretch);
    const struct event *last = block_event(stretch->block, stretch->before);
    for (size_t i = stretch->first; i <= stretch->after; i++) {
        const struct event *event = block_event(stretch->block, i);
        if (i < stretch->after && !may_be_prefetch(event))
            continue;
        if (event->start - event_end(last) > step) {
            if (pause != NOWHERE)
                return NOWHERE;
            pause = i;
        }
        last = event;
    }
    return pause;
}

/* How far up the prefetcher's tree two addresses meet. */
static int tree_distance(uint64_t a, uint64_t b)
{
    uint64_t differing = (a ^ b) >> BIG_PAGE_SHIFT;
    return differing ? 64 - __builtin_clzll(differing) : 0;
}

/* Where the later fault's records begin, when both faults can reach those from `low` to `high`. */
static size_t divide(const struct stretch *stretch, size_t low, size_t high)
{
    size_t pause = only_pause(stretch);
    if (pause != NOWHERE)
        return pause;
    uint64_t earlier = block_event(stretch->block, stretch->before)->address;
    uint64_t later = block_event(stretch->block, stretch->after)->address;
    for (size_t i = low; i < high; i++) {
        const struct event *event = block_event(stretch->block, i);
        if (!may_be_prefetch(event))
            continue;
        int nearer_later = tree_distance(event->address, earlier) - tree_distance(event->address, later);
        if (nearer_later > 0 || (nearer_later == 0 && event->address < earlier))
            return i;
    }
    return high;
}

static size_t assign(const struct stretch *stretch, size_t first, size_t end, size_t paired)
{
    const uint32_t *members = stretch->block->members;
    size_t count = 0;
    for (size_t i = first; i < end; i++) {
        if (may_be_prefetch(block_event(stretch->block, i))) {
            stretch->partners[members[i]] = stretch->partners[members[paired]];
            count++;
        }
    }
    return count;
}

/* Returns how many records got a fault. */
static size_t share_out(const struct stretch *stretch)
{
    size_t forward = reach_forward(stretch);
    size_t back = reach_back(stretch);
    if (back < forward)
        forward = back = divide(stretch, back, forward);
    return assign(stretch, stretch->first, forward, stretch->before) +
           assign(stretch, back, stretch->end, stretch->after);
}

__attribute__((flatten)) bool bursts_attach(const struct address_block *whole,
                                            const struct address_block *block, uint32_t *partners)
{
    struct stretch stretch = {.whole = whole, .block = block, .partners = partners, .before = NOWHERE};
    size_t unpaired = 0;
    bool any_left = false;
    for (size_t i = 0; i <= block->count; i++) {
        if (i < block->count && !brought_faulting_page(partners, block->members[i])) {
            unpaired++;
            continue;
        }
        stretch.end = i;
        stretch.after = i < block->count ? i : NOWHERE;
        if (unpaired > 0 && share_out(&stretch) < unpaired)
            any_left = true;
        stretch.before = i;
        stretch.first = i + 1;
        unpaired = 0;
    }
    return any_left;
}
