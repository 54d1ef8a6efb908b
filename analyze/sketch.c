#include "analyze/sketch.h"

#include <stdlib.h>

enum {
    BANDS = 1024,        /* of the address axis; band 0 is for records with no address */
    MARKS_PER_SLICE = 8, /* of a track with addresses */
    FEWEST_MARKS = 2 * MARKS_PER_SLICE,
};

/* Keeps the axis exact as a JavaScript number, whatever the ranges' sizes. */
#define LONGEST_AXIS (INT64_C(1) << 52)

const unsigned TRACK_KINDS[TRACK_COUNT] = {
    [TRACK_TO_GPU] = KIND(EVENT_COPY_HTOD) | KIND(EVENT_UM_HTOD),
    [TRACK_GPU_FAULT] = KIND(EVENT_GPU_FAULT),
    [TRACK_KERNEL] = KIND(EVENT_KERNEL),
    [TRACK_ON_GPUS] = KIND(EVENT_MEMSET) | KIND(EVENT_COPY_DTOD) | KIND(EVENT_UM_DTOD),
    [TRACK_TO_CPU] = KIND(EVENT_COPY_DTOH) | KIND(EVENT_UM_DTOH),
    [TRACK_CPU_FAULT] = KIND(EVENT_CPU_FAULT),
    [TRACK_THRASH] = KINDS_THRASH_CONTROL,
};

/*
 * A dense track is cut into slices of time, and a slice's records are merged by band. A slice ends after its
 * share of the records or of the time, so that detail goes where the records are and idle time stays idle.
 */
struct slicer {
    size_t most_records, most_marks; /* in a slice; 1 record keeps the track exact */
    int64_t longest;
    int64_t start;
    size_t records;
    struct mark bands[BANDS + 1];
    uint16_t used[BANDS + 1];
    size_t used_count;
};

static inline void absorb(struct mark *into, const struct mark *mark)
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

static void append(struct sketch_track *track, const struct mark *mark)
{
    track->marks = memory_reserve(track->marks, &track->capacity, track->count + 1, sizeof *mark);
    size_t at = track->count++;
    for (; at && track->marks[at - 1].time.start > mark->time.start; at--)
        track->marks[at] = track->marks[at - 1];
    track->marks[at] = *mark;
}

static int by_number(const void *a, const void *b)
{
    return *(const uint16_t *)a - *(const uint16_t *)b;
}

/* Joins neighbouring bands, in ever wider groups, until few enough are left. */
static void coarsen(struct slicer *slicer)
{
    qsort(slicer->used, slicer->used_count, sizeof *slicer->used, by_number);
    for (int shift = 1; slicer->used_count > slicer->most_marks; shift++) {
        size_t kept = 1;
        for (size_t i = 1; i < slicer->used_count; i++) {
            int band = slicer->used[i];
            int previous = slicer->used[kept - 1];
            if (previous && (band - 1) >> shift == (previous - 1) >> shift) {
                absorb(&slicer->bands[previous], &slicer->bands[band]);
                slicer->bands[band].count = 0;
            } else {
                slicer->used[kept++] = (uint16_t)band;
            }
        }
        slicer->used_count = kept;
    }
}

static void end_slice(struct slicer *slicer, struct sketch_track *track)
{
    if (slicer->used_count > slicer->most_marks)
        coarsen(slicer);
    for (size_t i = 0; i < slicer->used_count; i++) {
        append(track, &slicer->bands[slicer->used[i]]);
        slicer->bands[slicer->used[i]].count = 0;
    }
    slicer->used_count = slicer->records = 0;
}

static void slice(struct slicer *slicer, struct sketch_track *track, const struct mark *mark, size_t band)
{
    if (slicer->records == slicer->most_records || mark->time.start - slicer->start > slicer->longest)
        end_slice(slicer, track);
    if (!slicer->records++)
        slicer->start = mark->time.start;
    if (slicer->bands[band].count) {
        absorb(&slicer->bands[band], mark);
    } else {
        slicer->bands[band] = *mark;
        slicer->used[slicer->used_count++] = (uint16_t)band;
    }
}

/* The tracks share the marks evenly, and what a sparse one leaves goes to the others. */
static size_t fair_share(const struct sketch *sketch, size_t most_marks)
{
    size_t share = most_marks / TRACK_COUNT;
    for (int round = 0; round < TRACK_COUNT; round++) {
        size_t spent = 0;
        size_t dense = 0;
        for (const struct sketch_track *track = sketch->tracks; track < sketch->tracks + TRACK_COUNT;
             track++) {
            dense += track->records > share;
            spent += track->records > share ? 0 : track->records;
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

static void lay_out_axis(struct sketch *sketch)
{
    sketch->range_offsets = memory_zeroed(sketch->arrays->count + 1, sizeof *sketch->range_offsets);
    for (size_t i = 0; i < sketch->arrays->count; i++)
        sketch->range_offsets[i + 1] = min64(
            sketch->range_offsets[i] + min64(sketch->arrays->items[i].size, LONGEST_AXIS), LONGEST_AXIS);
}

/* `*hint` is the range found last, which is usually the right one again. */
static void place(const struct sketch *sketch, const struct event *event, struct mark *mark, size_t *hint)
{
    const struct arrays *ranges = sketch->arrays;
    if (*hint >= ranges->count ||
        event->address - ranges->items[*hint].address >= (uint64_t)ranges->items[*hint].size)
        *hint = arrays_search(ranges, event->address);
    if (*hint == ranges->count || event->address < ranges->items[*hint].address)
        return;
    mark->low = min64(sketch->range_offsets[*hint] + (int64_t)(event->address - ranges->items[*hint].address),
                      LONGEST_AXIS);
    mark->high = mark->low + (event_is(event, KINDS_SIZED) ? max64(event->bytes, 1) : 1);
}

static struct mark mark_of(const struct event *event, int64_t fault_offset)
{
    int64_t start = event->start + (event->kind == EVENT_CPU_FAULT ? fault_offset : 0);
    return (struct mark){
        .time = {start, start + event->duration},
        .busy_ns = event->duration,
        .count = 1,
        .amount = event_is(event, KINDS_SIZED | KIND(EVENT_GPU_FAULT)) ? event->bytes : 0,
        .name = event->name,
        .kind = event->kind,
        .cause = event_is(event, KINDS_MIGRATION) ? event->cause : CAUSE_UNKNOWN,
    };
}

struct sketch sketch_make(const struct run *run, const struct arrays *arrays, size_t most_marks,
                          int64_t fault_offset)
{
    struct sketch sketch = {.arrays = arrays};
    lay_out_axis(&sketch);
    if (!run->event_count)
        return sketch;
    const struct event *end = run->events + run->event_count;

    size_t of_kind[EVENT_KIND_COUNT] = {0};
    for (const struct event *event = run->events; event < end; event++)
        of_kind[event->kind]++;
    size_t track_of[EVENT_KIND_COUNT];
    for (size_t kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        for (track_of[kind] = 0; track_of[kind] < TRACK_COUNT && !(TRACK_KINDS[track_of[kind]] & KIND(kind));)
            track_of[kind]++;
        if (track_of[kind] < TRACK_COUNT)
            sketch.tracks[track_of[kind]].records += of_kind[kind];
    }

    struct slicer *slicers = memory_zeroed(TRACK_COUNT, sizeof *slicers);
    size_t share = fair_share(&sketch, most_marks);
    for (size_t i = 0; i < TRACK_COUNT; i++)
        plan(&slicers[i], sketch.tracks[i].records, share, arrays->count && (TRACK_KINDS[i] & KINDS_UM),
             end[-1].start - run->events->start);

    double bands_per_byte = BANDS / ((double)sketch.range_offsets[arrays->count] + 1);
    size_t hint = 0;
    for (const struct event *event = run->events; event < end; event++) {
        size_t track = track_of[event->kind];
        if (track == TRACK_COUNT)
            continue;
        struct mark mark = mark_of(event, fault_offset);
        if (event_is(event, KINDS_UM))
            place(&sketch, event, &mark, &hint);
        size_t band =
            mark.high ? 1 + (size_t)min64((int64_t)((double)mark.low * bands_per_byte), BANDS - 1) : 0;
        slice(&slicers[track], &sketch.tracks[track], &mark, band);
    }
    for (size_t i = 0; i < TRACK_COUNT; i++)
        end_slice(&slicers[i], &sketch.tracks[i]);
    free(slicers);
    return sketch;
}

void sketch_free(struct sketch *sketch)
{
    for (size_t i = 0; i < TRACK_COUNT; i++)
        free(sketch->tracks[i].marks);
    free(sketch->range_offsets);
}
