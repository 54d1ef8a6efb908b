#include "analyze/sketch.h"

#include <stdlib.h>

enum {
    STRIPS = 1024,       /* of the page map; strip 0 is for records with no address */
    MARKS_PER_SLICE = 8, /* of a track with addresses */
    FEWEST_MARKS = 2 * MARKS_PER_SLICE,
};

const unsigned TRACK_KINDS[TRACK_COUNT] = {
    [TRACK_TO_GPU] = KIND(EVENT_COPY_HTOD) | KIND(EVENT_UM_HTOD),
    [TRACK_GPU_FAULT] = KIND(EVENT_GPU_FAULT),
    [TRACK_KERNEL] = KIND(EVENT_KERNEL),
    [TRACK_ON_GPUS] = KIND(EVENT_MEMSET) | KIND(EVENT_COPY_DTOD) | KIND(EVENT_UM_DTOD),
    [TRACK_TO_CPU] = KIND(EVENT_COPY_DTOH) | KIND(EVENT_UM_DTOH),
    [TRACK_CPU_FAULT] = KIND(EVENT_CPU_FAULT),
    [TRACK_THRASH] = KIND(EVENT_THRASH),
    [TRACK_THROTTLE] = KIND(EVENT_THROTTLE),
    [TRACK_REMOTE_MAP] = KIND(EVENT_REMOTE_MAP),
};

/*
 * A dense track is cut into slices of time, and a slice's records are merged by strip. A slice ends after its
 * share of the records or of the time, so that detail goes where the records are and idle time stays idle.
 */
struct slicer {
    size_t most_records, most_marks; /* in a slice; 1 record keeps the track exact */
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

static void append(struct sketch_track *track, const struct sketch_mark *mark)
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

static void end_slice(struct slicer *slicer, struct sketch_track *track)
{
    if (slicer->used_count > slicer->most_marks)
        coarsen(slicer);
    for (size_t i = 0; i < slicer->used_count; i++) {
        append(track, &slicer->strips[slicer->used[i]]);
        slicer->strips[slicer->used[i]].count = 0;
    }
    slicer->used_count = slicer->records = 0;
}

static void slice(struct slicer *slicer, struct sketch_track *track, const struct sketch_mark *mark,
                  size_t strip)
{
    if (slicer->records == slicer->most_records || mark->time.start - slicer->start > slicer->longest)
        end_slice(slicer, track);
    if (!slicer->records++)
        slicer->start = mark->time.start;
    if (slicer->strips[strip].count) {
        absorb(&slicer->strips[strip], mark);
    } else {
        slicer->strips[strip] = *mark;
        slicer->used[slicer->used_count++] = (uint16_t)strip;
    }
}

/* The tracks share the marks evenly, and what a sparse one leaves goes to the others. */
static size_t fair_share(const struct sketch *sketch, size_t most_marks)
{
    size_t count = (sketch->roster.count + 1) * TRACK_COUNT;
    size_t share = most_marks / count;
    for (size_t round = 0; round < count; round++) {
        size_t spent = 0;
        size_t dense = 0;
        for (size_t i = 0; i < count; i++) {
            size_t records = sketch->tracks[i / TRACK_COUNT][i % TRACK_COUNT].records;
            dense += records > share;
            spent += records > share ? 0 : records;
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

struct sketching {
    struct sketch *sketch;
    int64_t fault_offset;
    enum track_kind track_of[EVENT_KIND_COUNT]; /* TRACK_COUNT for a kind that has none */
    double below[BAND_LIMIT + 1];               /* the bytes of the bands before each */
    struct slicer *slicers[ROSTER_LIMIT + 1][TRACK_COUNT];
};

static void lay_out_map(struct sketching *sketching, const struct analysis *analysis)
{
    struct sketch *sketch = sketching->sketch;
    const struct band *bands = sketch->bands.items;
    if (run_shows(analysis->run, KINDS_MAPPED))
        sketch->bands = bands_find(analysis->run, &analysis->arrays, SMALL_PAGE);
    sketch->base = bands->low & -(uint64_t)SKETCH_REACH;
    for (size_t i = 0; i < sketch->bands.count; i++)
        sketching->below[i + 1] = sketching->below[i] + (double)(bands[i].high - bands[i].low);
}

/* Gives the mark its addresses, and returns its strip. */
static size_t place(const struct sketching *sketching, const struct event *event, struct sketch_mark *mark)
{
    const struct sketch *sketch = sketching->sketch;
    if (!event_is(event, KINDS_UM) || !sketch->bands.count ||
        (!event->address && !event_is(event, KINDS_MIGRATION)) ||
        event->address - sketch->base >= (uint64_t)SKETCH_REACH)
        return 0;
    mark->low = sketch_position(sketch, event->address);
    mark->high = min64(mark->low + (event_is(event, KINDS_SIZED) ? max64(event->bytes, 1) : 1), SKETCH_REACH);
    const struct band *bands = sketch->bands.items;
    size_t band = band_search(bands, sketch->bands.count, event->address);
    bool inside = band < sketch->bands.count && event->address >= bands[band].low;
    double height = sketching->below[band] + (inside ? (double)(event->address - bands[band].low) : 0);
    return 1 + (size_t)min64((int64_t)(STRIPS * height / sketching->below[sketch->bands.count]), STRIPS - 1);
}

static void add_record(struct sketching *sketching, const struct event *event)
{
    int64_t start = event->start + (event->kind == EVENT_CPU_FAULT ? sketching->fault_offset : 0);
    struct sketch_mark mark = {
        .time = {start, start + event->duration},
        .busy_ns = event->duration,
        .count = 1,
        .amount = event_is(event, KINDS_SIZED | KIND(EVENT_GPU_FAULT)) ? event->bytes : 0,
        .name = event->name,
        .kind = event->kind,
        .cause = event_is(event, KINDS_MIGRATION) ? event->cause : CAUSE_UNKNOWN,
    };
    size_t strip = place(sketching, event, &mark);
    size_t gpu = roster_place(&sketching->sketch->roster, event);
    enum track_kind kind = sketching->track_of[event->kind];
    slice(sketching->slicers[gpu][kind], &sketching->sketch->tracks[gpu][kind], &mark, strip);
}

static void count_records(struct sketching *sketching, const struct run *run)
{
    struct sketch *sketch = sketching->sketch;
    enum track_kind *track_of = sketching->track_of;
    for (size_t kind = 0; kind < EVENT_KIND_COUNT; kind++)
        while (track_of[kind] < TRACK_COUNT && !(TRACK_KINDS[track_of[kind]] & KIND(kind)))
            track_of[kind]++;
    for (const struct event *event = run->events; event < run->events + run->event_count; event++)
        if (track_of[event->kind] < TRACK_COUNT)
            sketch->tracks[roster_place(&sketch->roster, event)][track_of[event->kind]].records++;
}

void sketch_make(struct sketch *sketch, const struct analysis *analysis, size_t most_marks)
{
    const struct run *run = analysis->run;
    *sketch = (struct sketch){.roster = roster_of(run)};
    if (!run->event_count)
        return;
    int64_t offset = analysis->matches.clock_offset;
    struct sketching sketching = {.sketch = sketch, .fault_offset = known(offset) ? offset : 0};
    lay_out_map(&sketching, analysis);
    count_records(&sketching, run);

    const struct event *end = run->events + run->event_count;
    size_t share = fair_share(sketch, most_marks);
    size_t count = (sketch->roster.count + 1) * TRACK_COUNT;
    for (size_t i = 0; i < count; i++) {
        size_t gpu = i / TRACK_COUNT;
        size_t kind = i % TRACK_COUNT;
        sketching.slicers[gpu][kind] = memory_zeroed(1, sizeof(struct slicer));
        plan(sketching.slicers[gpu][kind], sketch->tracks[gpu][kind].records, share,
             sketch->bands.count && (TRACK_KINDS[kind] & KINDS_UM), end[-1].start - run->events->start);
    }
    for (const struct event *event = run->events; event < end; event++)
        if (sketching.track_of[event->kind] < TRACK_COUNT)
            add_record(&sketching, event);
    for (size_t i = 0; i < count; i++) {
        struct slicer *slicer = sketching.slicers[i / TRACK_COUNT][i % TRACK_COUNT];
        end_slice(slicer, &sketch->tracks[i / TRACK_COUNT][i % TRACK_COUNT]);
        free(slicer);
    }
}

void sketch_free(struct sketch *sketch)
{
    for (size_t gpu = 0; gpu <= sketch->roster.count; gpu++)
        for (size_t kind = 0; kind < TRACK_COUNT; kind++)
            free(sketch->tracks[gpu][kind].marks);
}
