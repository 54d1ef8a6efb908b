#include "analyze/timeline/phases.h"

#include <stdlib.h>

/* A pause is long from this share of what is left to show, and from a length that is worth a label. */
#define LONG_SHARE 0.75
#define SHORTEST_CUT MILLISECOND

enum {
    CANDIDATES = PHASE_LIMIT, /* one more than can be cut, to compare with */
    CUTS_IN_A_PAUSE = 2
};

/* The longest few, longest first. */
struct gaps {
    struct span items[CANDIDATES];
    size_t count;
};

/* A stretch without GPU work, and where in it nothing happens at all. */
struct pause {
    struct span span;
    struct gaps idle;
};

/* One track's events in order of time. Its CPU faults have a cursor of their own, being on another clock. */
struct cursor {
    const struct track *track;
    unsigned kinds;
    size_t next;
    struct span span; /* of the event before `next` */
};

static bool advance(struct cursor *cursor)
{
    const struct run *run = cursor->track->run;
    const uint32_t *partners = cursor->track->matches.partners;
    for (size_t i = cursor->next; i < run->event_count; i++) {
        const struct event *event = &run->events[i];
        /* A fault that moved data is drawn at its migration, which stands for both. */
        if (!event_is(event, cursor->kinds) ||
            (event->kind == EVENT_CPU_FAULT && partners && partners[i] != NO_PARTNER))
            continue;
        cursor->span = track_span(cursor->track, i);
        cursor->next = i + 1;
        return true;
    }
    return false;
}

static void gaps_offer(struct gaps *gaps, struct span gap)
{
    size_t at = gaps->count < CANDIDATES ? gaps->count++ : CANDIDATES;
    for (; at && span_ns(gaps->items[at - 1]) < span_ns(gap); at--)
        if (at < CANDIDATES)
            gaps->items[at] = gaps->items[at - 1];
    if (at < CANDIDATES)
        gaps->items[at] = gap;
}

/* Takes the tracks' events in order, and offers each gap between them to the pause that holds it. */
static bool survey(const struct track *tracks, size_t track_count, unsigned kinds, struct pause *pauses,
                   size_t pause_count, struct span *extent)
{
    struct cursor *cursors = memory_zeroed(2 * track_count, sizeof *cursors);
    size_t count = 0;
    for (size_t i = 0; i < 2 * track_count; i++) {
        cursors[count] = (struct cursor){
            &tracks[i / 2], .kinds = kinds & (i % 2 ? KIND(EVENT_CPU_FAULT) : ~KIND(EVENT_CPU_FAULT))};
        count += run_shows(tracks[i / 2].run, cursors[count].kinds) && advance(&cursors[count]);
    }
    bool any = false;
    for (; count; any = true) {
        struct cursor *earliest = cursors;
        for (size_t i = 1; i < count; i++)
            if (cursors[i].span.start < earliest->span.start)
                earliest = &cursors[i];
        struct span span = earliest->span;
        if (!any)
            *extent = span;
        for (size_t i = 0; span.start - extent->end >= SHORTEST_CUT && i < pause_count; i++)
            if (pauses[i].span.start <= extent->end && span.start <= pauses[i].span.end)
                gaps_offer(&pauses[i].idle, (struct span){extent->end, span.start});
        extent->end = max64(extent->end, span.end);
        if (!advance(earliest))
            *earliest = cursors[--count];
    }
    free(cursors);
    return any;
}

static bool is_long(int64_t ns, int64_t shown_ns)
{
    return ns >= SHORTEST_CUT && (double)ns >= LONG_SHARE * (double)shown_ns;
}

/* How many of the longest gaps to take out of `total_ns`: the most for which each is long beside the rest. */
static size_t count_long(const struct gaps *gaps, size_t limit, int64_t total_ns, int64_t least_shown_ns)
{
    size_t count = 0;
    for (size_t i = 0; i < gaps->count && i < limit; i++) {
        total_ns -= span_ns(gaps->items[i]);
        /* Gaps of about one length are all cut, or none. */
        bool stands_apart =
            i + 1 == gaps->count || span_ns(gaps->items[i]) / 2 >= span_ns(gaps->items[i + 1]);
        if (stands_apart && is_long(span_ns(gaps->items[i]), max64(total_ns, least_shown_ns)))
            count = i + 1;
    }
    return count;
}

static int by_start(const void *a, const void *b)
{
    return COMPARE(((const struct span *)a)->start, ((const struct span *)b)->start);
}

/* Phases are added in order, and may overrun the limits, which rules the attempt out. */
struct attempt {
    struct phases phases;
    size_t host_count;
    bool overran;
    int64_t gpu_ns;
    size_t cuts_in_a_pause;
};

static void add_phase(struct attempt *attempt, struct span span, bool host)
{
    struct phases *phases = &attempt->phases;
    struct phase *last = phases->count ? &phases->items[phases->count - 1] : NULL;
    if (last && !host && !last->host && last->span.end == span.start)
        last->span.end = span.end;
    else if (phases->count == PHASE_LIMIT || (attempt->host_count += host) > HOST_PHASE_LIMIT)
        attempt->overran = true;
    else
        phases->items[phases->count++] = (struct phase){span, host};
}

/* Host activity that is brief and next to GPU work stays on the scale of that work. */
static void add_pause(struct attempt *attempt, const struct pause *pause, bool gpu_before, bool gpu_after)
{
    struct gaps idle = pause->idle;
    size_t cuts = count_long(&idle, attempt->cuts_in_a_pause, span_ns(pause->span), attempt->gpu_ns);
    qsort(idle.items, cuts, sizeof *idle.items, by_start);
    for (size_t i = 0; i <= cuts; i++) {
        struct span piece = {i ? idle.items[i - 1].end : pause->span.start,
                             i < cuts ? idle.items[i].start : pause->span.end};
        bool adjoins = (i == 0 && gpu_before) || (i == cuts && gpu_after);
        add_phase(attempt, piece, !adjoins || is_long(span_ns(piece), attempt->gpu_ns));
    }
}

struct outline {
    struct span work; /* from the first GPU record to the last */
    struct gaps gaps; /* in it */
    /* Before the work, after it, and then each of its gaps. */
    struct pause pauses[2 + CANDIDATES];
};

static struct attempt try_phases(const struct outline *outline, size_t gap_limit, size_t cuts_in_a_pause)
{
    struct attempt attempt = {.gpu_ns = span_ns(outline->work), .cuts_in_a_pause = cuts_in_a_pause};
    size_t count = count_long(&outline->gaps, gap_limit, attempt.gpu_ns, 0);
    struct pause inner[CANDIDATES];
    for (size_t i = 0; i < count; i++) {
        inner[i] = outline->pauses[2 + i];
        attempt.gpu_ns -= span_ns(inner[i].span);
    }
    qsort(inner, count, sizeof *inner, by_start);

    add_pause(&attempt, &outline->pauses[0], false, true);
    int64_t start = outline->work.start;
    for (size_t i = 0; i < count; i++) {
        add_phase(&attempt, (struct span){start, inner[i].span.start}, false);
        add_pause(&attempt, &inner[i], true, true);
        start = inner[i].span.end;
    }
    add_phase(&attempt, (struct span){start, outline->work.end}, false);
    add_pause(&attempt, &outline->pauses[1], true, false);
    return attempt;
}

static bool find_outline(struct outline *outline, const struct track *tracks, size_t count, unsigned kinds,
                         unsigned gpu_kinds)
{
    struct pause always = {.span = {INT64_MIN, INT64_MAX}};
    if (!survey(tracks, count, gpu_kinds, &always, 1, &outline->work))
        return false;
    outline->gaps = always.idle;
    outline->pauses[0].span = (struct span){INT64_MIN, outline->work.start};
    outline->pauses[1].span = (struct span){outline->work.end, INT64_MAX};
    for (size_t i = 0; i < outline->gaps.count; i++)
        outline->pauses[2 + i].span = outline->gaps.items[i];
    struct span extent = outline->work;
    survey(tracks, count, kinds, outline->pauses, 2 + outline->gaps.count, &extent);
    outline->pauses[0].span.start = extent.start;
    outline->pauses[1].span.end = extent.end;
    return true;
}

struct phases phases_find(const struct track *tracks, size_t count, unsigned kinds, unsigned gpu_kinds)
{
    struct outline outline = {0};
    if (!find_outline(&outline, tracks, count, kinds, gpu_kinds) &&
        !find_outline(&outline, tracks, count, kinds, kinds))
        return (struct phases){0};
    /* Pauses in the GPU's work matter most, so detail within each pause is given up first. */
    for (size_t gaps = CANDIDATES; gaps-- > 0;)
        for (size_t cuts = CUTS_IN_A_PAUSE; cuts > 0; cuts--) {
            struct attempt attempt = try_phases(&outline, gaps, cuts);
            if (!attempt.overran)
                return attempt.phases;
        }
    return try_phases(&outline, 0, 0).phases;
}
