#include "analyze/timeline/sketch.h"

#include <stdlib.h>

enum {
    STRIPS = 1024,       /* of the page map; strip 0 is for records with no address */
    MARKS_PER_SLICE = 8, /* of a lane with addresses */
    FEWEST_MARKS = 2 * MARKS_PER_SLICE,
};

static const struct sketch_lane LANES[] = {
    {"toGpu", .kinds = KIND(EVENT_COPY_HTOD) | KIND(EVENT_UM_HTOD)},
    {"gpuFault", .kinds = KIND(EVENT_GPU_FAULT)},
    {"kernel", .kinds = KIND(EVENT_KERNEL)},
    {"onGpus", .kinds = KIND(EVENT_MEMSET) | KIND(EVENT_COPY_DTOD) | KIND(EVENT_UM_DTOD)},
    {"toCpu", .kinds = KIND(EVENT_COPY_DTOH) | KIND(EVENT_UM_DTOH)},
    {"cpuFault", .kinds = KIND(EVENT_CPU_FAULT)},
    {"thrash", .kinds = KIND(EVENT_THRASH)},
    {"throttle", .kinds = KIND(EVENT_THROTTLE)},
    {"remoteMap", .kinds = KIND(EVENT_REMOTE_MAP)},
};

/*
 * A dense lane is cut into slices of time, and a slice's records are merged by strip. A slice ends after its
 * share of the records or of the time, so that detail goes where the records are and idle time stays idle.
 */
struct slicer {
    size_t most_records, most_marks; /* in a slice; 1 record keeps the lane exact */
    int64_t longest;
    int64_t start;
    size_t records;
    struct sketch_mark strips[STRIPS + 1];
    uint16_t used[STRIPS + 1];
    size_t used_count;
};

static inline void absorb(struct sketch_mark *into, const struct sketch_mark *mark)
{
    into->time =
        (struct span){min64(into->time.start, mark->time.start), max64(into->time.end, mark->time.end)};
    into->busy_ns += mark->busy_ns;
    into->count += mark->count;
    into->amount = known_sum(into->amount, mark->amount);
    into->low = min64(into->low, mark->low);
    into->high = max64(into->high, mark->high);
    into->name = into->name == mark->name ? into->name : NAME_NONE;
    into->kind = into->kind == mark->kind ? into->kind : EVENT_KIND_COUNT;
    into->cause = into->cause == mark->cause ? into->cause : CAUSE_UNKNOWN;
}

static void append(struct sketch_lane *lane, const struct sketch_mark *mark)
{
    lane->marks = memory_reserve(lane->marks, &lane->capacity, lane->count + 1, sizeof *mark);
    size_t at = lane->count++;
    for (; at && lane->marks[at - 1].time.start > mark->time.start; at--)
        lane->marks[at] = lane->marks[at - 1];
    lane->marks[at] = *mark;
}

static int by_number(const void *a, const void *b)
{
    return *(const uint16_t *)a - *(const uint16_t *)b;
}

/* Joins neighbouring strips, in ever wider groups, until few enough are left. */
static void coarsen(struct slicer *slicer)
{
    qsort(slicer->used, slicer->used_count, sizeof *slicer->used, by_number);
    for (int shift = 1; slicer->used_count > slicer->most_marks; shift++) {
        size_t kept = 1;
        for (size_t i = 1; i < slicer->used_count; i++) {
            int strip = slicer->used[i];
            int previous = slicer->used[kept - 1];
            if (previous && (strip - 1) >> shift == (previous - 1) >> shift) {
                absorb(&slicer->strips[previous], &slicer->strips[strip]);
                slicer->strips[strip].count = 0;
            } else {
                slicer->used[kept++] = (uint16_t)strip;
            }
        }
        slicer->used_count = kept;
    }
}

static void end_slice(struct slicer *slicer, struct sketch_lane *lane)
{
    if (slicer->used_count > slicer->most_marks)
        coarsen(slicer);
    for (size_t i = 0; i < slicer->used_count; i++) {
        append(lane, &slicer->strips[slicer->used[i]]);
        slicer->strips[slicer->used[i]].count = 0;
    }
    slicer->used_count = slicer->records = 0;
}

static void slice(struct slicer *slicer, struct sketch_lane *lane, const struct sketch_mark *mark,
                  size_t strip)
{
    if (slicer->records == slicer->most_records || mark->time.start - slicer->start > slicer->longest)
        end_slice(slicer, lane);
    if (!slicer->records++)
        slicer->start = mark->time.start;
    if (slicer->strips[strip].count) {
        absorb(&slicer->strips[strip], mark);
    } else {
        slicer->strips[strip] = *mark;
        slicer->used[slicer->used_count++] = (uint16_t)strip;
    }
}

/* The lanes share the marks evenly, and what a sparse one leaves goes to the others. */
static size_t fair_share(const struct sketch *sketch, size_t most_marks)
{
    size_t share = most_marks / sketch->count;
    for (size_t round = 0; round < sketch->count; round++) {
        size_t spent = 0;
        size_t dense = 0;
        for (const struct sketch_lane *lane = sketch->lanes; lane < sketch->lanes + sketch->count; lane++) {
            dense += lane->records > share;
            spent += lane->records > share ? 0 : lane->records;
        }
        share = dense ? (most_marks - spent) / dense : share;
    }
    return share > FEWEST_MARKS ? share : FEWEST_MARKS;
}

static void plan(struct slicer *slicer, size_t records, size_t share, bool addressed, int64_t run_ns)
{
    slicer->most_marks = addressed ? MARKS_PER_SLICE : 1;
    /* Half of the slices may end by count and half by time. */
    size_t slices = share / slicer->most_marks / 2;
    slicer->most_records = records <= share ? 1 : records / slices + 1;
    slicer->longest = run_ns / (int64_t)slices + 1;
}

int64_t sketch_position(const struct sketch *sketch, uint64_t address)
{
    uint64_t above = address < sketch->base ? 0 : address - sketch->base;
    return above < (uint64_t)SKETCH_REACH ? (int64_t)above : SKETCH_REACH;
}

/* Gives the mark its addresses, and returns its strip. `below` has the bytes of the bands before each. */
static size_t place(const struct sketch *sketch, const double *below, const struct event *event,
                    struct sketch_mark *mark)
{
    if (!event_is(event, KINDS_UM) || !sketch->bands.count ||
        (!event->address && !event_is(event, KINDS_MIGRATION)) ||
        event->address - sketch->base >= (uint64_t)SKETCH_REACH)
        return 0;
    mark->low = sketch_position(sketch, event->address);
    mark->high = min64(mark->low + (event_is(event, KINDS_SIZED) ? max64(event->bytes, 1) : 1), SKETCH_REACH);
    const struct band *bands = sketch->bands.items;
    size_t band = band_search(bands, sketch->bands.count, event->address);
    bool inside = band < sketch->bands.count && event->address >= bands[band].low;
    double height = below[band] + (inside ? (double)(event->address - bands[band].low) : 0);
    return 1 + (size_t)min64((int64_t)(STRIPS * height / below[sketch->bands.count]), STRIPS - 1);
}

static struct sketch_mark mark_of(const struct track *track, const struct event *event)
{
    int64_t offset = track->matches.clock_offset;
    int64_t start = event->start + (event->kind == EVENT_CPU_FAULT && known(offset) ? offset : 0);
    return (struct sketch_mark){
        .time = {start, start + event->duration},
        .busy_ns = event->duration,
        .count = 1,
        .amount = event_is(event, KINDS_SIZED | KIND(EVENT_GPU_FAULT)) ? event->bytes : 0,
        .name = event->name,
        .kind = track_kind(track, event),
        .cause = event_is(event, KINDS_MIGRATION) ? event->cause : CAUSE_UNKNOWN,
    };
}

/* `position` has, for each kind of event, its index in LANES. */
static inline size_t lane_of(const struct track *track, const size_t *position, const struct event *event)
{
    return (track->roster.count ? roster_place(&track->roster, event) * COUNT_OF(LANES) : 0) +
           position[track_kind(track, event)];
}

static void fill_lanes(struct sketch *sketch, const struct track *track, size_t most_marks)
{
    const struct event *events = track->run->events;
    const struct event *end = events + track->run->event_count;
    size_t position[EVENT_KIND_COUNT] = {0};
    for (size_t kind = 0; kind < EVENT_KIND_COUNT; kind++)
        while (KIND(kind) & KINDS_IN_LANES & ~LANES[position[kind]].kinds)
            position[kind]++;
    for (const struct event *event = events; event < end; event++)
        if (event_is(event, KINDS_IN_LANES))
            sketch->lanes[lane_of(track, position, event)].records++;

    double below[BAND_LIMIT + 1] = {0};
    for (size_t i = 0; i < sketch->bands.count; i++)
        below[i + 1] = below[i] + (double)(sketch->bands.items[i].high - sketch->bands.items[i].low);
    size_t share = fair_share(sketch, most_marks);
    struct slicer *slicers = memory_zeroed(sketch->count, sizeof *slicers);
    for (size_t i = 0; i < sketch->count; i++)
        plan(&slicers[i], sketch->lanes[i].records, share,
             sketch->bands.count && (sketch->lanes[i].kinds & KINDS_UM), end[-1].start - events->start);
    for (const struct event *event = events; event < end; event++)
        if (event_is(event, KINDS_IN_LANES)) {
            struct sketch_mark mark = mark_of(track, event);
            size_t lane = lane_of(track, position, event);
            slice(&slicers[lane], &sketch->lanes[lane], &mark, place(sketch, below, event, &mark));
        }
    for (size_t i = 0; i < sketch->count; i++)
        end_slice(&slicers[i], &sketch->lanes[i]);
    free(slicers);
}

struct sketch sketch_of(const struct track *track, size_t most_marks)
{
    struct sketch sketch = {.count = (track->roster.count + 1) * COUNT_OF(LANES)};
    sketch.lanes = memory_zeroed(sketch.count, sizeof *sketch.lanes);
    for (size_t i = 0; i < sketch.count; i++) {
        sketch.lanes[i] = LANES[i % COUNT_OF(LANES)];
        sketch.lanes[i].place = i / COUNT_OF(LANES);
    }
    if (run_shows(track->run, KINDS_MAPPED))
        sketch.bands = bands_find(track->run, &track->analysis->arrays, SMALL_PAGE);
    sketch.base = sketch.bands.items->low & -(uint64_t)SKETCH_REACH;
    if (track->run->event_count)
        fill_lanes(&sketch, track, most_marks);
    return sketch;
}

void sketch_free(struct sketch *sketch)
{
    for (size_t i = 0; i < sketch->count; i++)
        free(sketch->lanes[i].marks);
    free(sketch->lanes);
}
