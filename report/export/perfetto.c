/* In Chrome's trace JSON a run is a process, and each lane of a track is one of its threads. */
#include "analyze/traffic.h"
#include "report/export/event_table.h"
#include "report/export/export.h"
#include "report/export/lanes.h"
#include "report/export/writer.h"
#include "report/identity.h"

#include <inttypes.h>
#include <stdlib.h>

struct track {
    struct lanes lanes;
    int64_t *threads; /* for each lane */
    size_t thread_capacity;
};

struct timeline {
    struct writer *out;
    const struct run *run;
    int64_t process;
    int64_t *last_thread; /* shared by the runs, since viewers take thread ids to be unique in a file */
    int64_t shift;
    struct name_forms names;
    struct names track_keys; /* their ids index `tracks` */
    struct track *tracks;
    size_t track_capacity;
    int64_t class_bytes[TRAFFIC_CLASS_COUNT]; /* of the event in hand */
    int64_t shown_bytes[DEVICE_CPU];          /* the last value of each GPU's counter */
};

static char *dumped(json_t *value)
{
    char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
    json_decref(value);
    return text ? text : string_copy("null");
}

static char *json_string_of(const char *raw)
{
    return dumped(json_of_text(raw));
}

/* The format counts in microseconds. */
static void put_time(struct writer *out, const char *key, int64_t ns)
{
    int fraction = (int)(ns % MICROSECOND);
    const char decimals[] = {'.', (char)('0' + fraction / 100), (char)('0' + fraction / 10 % 10),
                             (char)('0' + fraction % 10)};
    write_text(out, key);
    write_integer(out, ns / MICROSECOND);
    write_bytes(out, decimals, sizeof decimals);
    /*
     * Perfetto multiplies a double by 1000 and truncates. Losing a nanosecond would make neighbours overlap.
     */
    double microseconds = (double)ns / MICROSECOND;
    if ((int64_t)(microseconds * MICROSECOND) < ns)
        write_text(out, "1");
}

/* Frees the name. */
static void put_name(const struct timeline *timeline, const char *what, int64_t thread, char *name,
                     bool first)
{
    write_and_free(timeline->out, string_format("%s\n{\"ph\":\"M\",\"pid\":%" PRId64 ",\"tid\":%" PRId64
                                                ",\"name\":\"%s\",\"args\":{\"name\":",
                                                first ? "" : ",", timeline->process, thread, what));
    write_and_free(timeline->out, json_string_of(name));
    write_text(timeline->out, "}}");
    free(name);
}

/* Perfetto adds the thread id to a title, so ours do not end in a number. */
static char *track_title(const struct run *run, const struct event *event, size_t lane)
{
    char device[PROCESSOR_ID_SIZE];
    processor_id(run, event->device, device);
    struct text title = {0};
    if (event_is(event, KINDS_GPU_ACTIVITY) && (event->context || event->stream))
        text_addf(&title, "Stream %" PRIu32 " (%s)", event->stream, device);
    else if (event_is(event, KINDS_GPU_ACTIVITY))
        text_addf(&title, "Kernels and copies (%s)", device);
    else if (event_is(event, KINDS_ALLOCATION))
        text_add(&title, "Allocations");
    else if (event_is(event, KIND(EVENT_API) | KIND(EVENT_RANGE)))
        text_addf(&title, event->thread ? "%s (thread %" PRIu64 ")" : "%s", event_kind_title(event->kind),
                  event->thread);
    else
        text_addf(&title, event->device ? "%s (%s)" : "%s", event_kind_title(event->kind), device);
    if (lane)
        text_addf(&title, " (lane %zu)", lane + 1);
    return text_take(&title);
}

static struct track *track_of(struct timeline *timeline, const struct event *event)
{
    uint64_t key[3] = {event->kind, event->device, 0};
    if (event_is(event, KINDS_ALLOCATION)) {
        key[0] = EVENT_ALLOCATE;
        key[1] = DEVICE_NONE;
    } else if (event_is(event, KINDS_GPU_ACTIVITY)) {
        key[0] = EVENT_KERNEL;
        key[2] = (uint64_t)event->context << 32 | event->stream;
    } else if (!event_is(event, KINDS_UM)) {
        key[2] = event->thread;
    }
    size_t count = timeline->track_keys.count;
    uint32_t id = names_intern(&timeline->track_keys, (const char *)key, sizeof key);
    if (id > count)
        APPEND(timeline->tracks, count, timeline->track_capacity, (struct track){0});
    return &timeline->tracks[id - 1];
}

static int64_t thread_for(struct timeline *timeline, const struct event *event)
{
    struct track *track = track_of(timeline, event);
    size_t count = track->lanes.count;
    /* Spans of no length still take a nanosecond, so that two at one time do not become parent and child. */
    struct span span = {event->start, event->start + max64(event->duration, !event_is(event, KINDS_INSTANT))};
    size_t lane = lanes_place(&track->lanes, span, event_is(event, KIND(EVENT_API) | KIND(EVENT_RANGE)));
    if (lane == count) {
        track->threads =
            memory_reserve(track->threads, &track->thread_capacity, count + 1, sizeof *track->threads);
        track->threads[lane] = ++*timeline->last_thread;
        put_name(timeline, "thread_name", track->threads[lane], track_title(timeline->run, event, lane),
                 false);
    }
    return track->threads[lane];
}

static void put_word(struct writer *out, const char *key, const char *word)
{
    if (!word)
        return;
    write_text(out, key);
    write_text(out, word);
    write_text(out, "\"");
}

static void put_amount(struct writer *out, const char *key, int64_t amount)
{
    if (!known(amount))
        return;
    write_text(out, key);
    write_integer(out, amount);
}

static void put_arguments(struct timeline *timeline, const struct event *event)
{
    struct writer *out = timeline->out;
    put_word(out, ",\"args\":{\"kind\":\"", event_kind_id(event->kind));
    put_amount(out, ",\"bytes\":", event_is(event, KINDS_SIZED) ? event->bytes : UNKNOWN);
    put_amount(out, ",\"faults\":", event->kind == EVENT_GPU_FAULT ? event->faults : UNKNOWN);
    if (event_is(event, KINDS_ADDRESSED) && (event->address || run_has(timeline->run, DETAIL_ADDRESSES))) {
        write_text(out, ",\"address\":\"");
        write_hexadecimal(out, event->address);
        write_text(out, "\"");
    }
    const char *array = array_form(&timeline->names, event, event->address);
    if (array) {
        write_text(out, ",\"array\":");
        write_text(out, array);
    }
    put_word(out, ",\"cause\":\"", event_cause_id(event));
    put_word(out, ",\"access\":\"", event->access ? access_id(event->access) : NULL);
    put_word(out, ",\"source_memory\":\"",
             event->source_memory ? memory_kind_id(event->source_memory) : NULL);
    put_word(out, ",\"target_memory\":\"",
             event->target_memory ? memory_kind_id(event->target_memory) : NULL);
    if (event->peer) {
        char peer[PROCESSOR_ID_SIZE];
        processor_id(timeline->run, event->peer, peer);
        put_word(out, ",\"peer\":\"", peer);
    }
    for (int class = 0; class < TRAFFIC_CLASS_COUNT; class ++) {
        if (!timeline->class_bytes[class])
            continue;
        write_text(out, ",\"");
        write_text(out, traffic_class_id(class));
        put_amount(out, "_bytes\":", timeline->class_bytes[class]);
    }
    write_text(out, "}}");
}

static void put_event(struct timeline *timeline, const struct event *event)
{
    struct writer *out = timeline->out;
    int64_t thread = thread_for(timeline, event);
    bool instant = event_is(event, KINDS_INSTANT) && !event->duration;
    write_text(out, instant ? ",\n{\"ph\":\"i\",\"s\":\"t\"" : ",\n{\"ph\":\"X\"");
    put_amount(out, ",\"pid\":", timeline->process);
    put_amount(out, ",\"tid\":", thread);
    put_time(out, ",\"ts\":", event->start + timeline->shift);
    if (!instant)
        put_time(out, ",\"dur\":", event->duration);
    put_word(out, ",\"cat\":\"", event_kind_id(event->kind));
    if (event->name) {
        write_text(out, ",\"name\":");
        write_text(out, name_form(&timeline->names, event->name));
    } else {
        put_word(out, ",\"name\":\"", event_kind_title(event->kind));
    }
    put_arguments(timeline, event);
}

/* A counter changes when the migration starts, which keeps its samples in the order of the replay. */
static void put_counters(struct timeline *timeline, const int64_t *bytes, const char *title, int64_t time)
{
    for (unsigned gpu = 0; gpu <= timeline->run->device_count; gpu++) {
        if (bytes[gpu] == timeline->shown_bytes[gpu])
            continue;
        timeline->shown_bytes[gpu] = bytes[gpu];
        char device[PROCESSOR_ID_SIZE];
        processor_id(timeline->run, gpu, device);
        put_amount(timeline->out, ",\n{\"ph\":\"C\",\"pid\":", timeline->process);
        put_time(timeline->out, ",\"ts\":", time + timeline->shift);
        write_text(timeline->out, ",\"name\":\"");
        put_word(timeline->out, title, device);
        put_amount(timeline->out, ",\"args\":{\"bytes\":", bytes[gpu]);
        write_text(timeline->out, "}}");
    }
}

/* Without addresses, all that can be said is what went in less what came out. */
static bool add_net_migration(int64_t *bytes, const struct event *event)
{
    if (!event_is(event, KINDS_MIGRATION) || !known(event->bytes) || event->device == DEVICE_CPU)
        return false;
    bytes[event->device] += event->kind == EVENT_UM_HTOD ? event->bytes : -event->bytes;
    if (event->kind == EVENT_UM_DTOD && event->peer != DEVICE_CPU)
        bytes[event->peer] += event->bytes;
    return true;
}

static void count_piece(void *context, const struct traffic_piece *piece)
{
    struct timeline *timeline = context;
    timeline->class_bytes[piece->class] += piece->size;
}

static void put_events(struct timeline *timeline)
{
    const struct run *run = timeline->run;
    const struct traffic_visitor observer = {.piece = count_piece, .context = timeline};
    struct replay *replay = replay_possible(run) ? replay_begin(run, observer) : NULL;
    int64_t net_bytes[DEVICE_CPU] = {0};
    for (size_t i = 0; i < run->event_count; i++) {
        const struct event *event = &run->events[i];
        memset(timeline->class_bytes, 0, sizeof timeline->class_bytes);
        if (replay)
            replay_step(replay, event);
        put_event(timeline, event);
        if (replay && event_is(event, KINDS_MIGRATION | KIND(EVENT_FREE)))
            put_counters(timeline, replay_resident(replay), "Resident on ", event->start);
        else if (!replay && add_net_migration(net_bytes, event))
            put_counters(timeline, net_bytes, "Net migration to ", event->start);
    }
    if (replay)
        replay_end(replay);
}

static char *process_title(const struct run *run)
{
    char *window = describe_window(run);
    char *title = string_format("%s%s%s%s%s", run->synthetic ? "SYNTHETIC " : "",
                                notes_loss(&run->notes) ? "INCOMPLETE " : "", run_title(run),
                                window ? ", only " : "", window ? window : "");
    free(window);
    return title;
}

void export_perfetto(FILE *file, const struct analysis *const *runs, size_t count)
{
    struct writer out = {.file = file};
    json_t *about = json_document();
    json_t *described = json_set_array(about, "runs");
    /* A thread whose id is its process's would be taken for the main thread. */
    int64_t last_thread = (int64_t)count;
    int64_t shift = 0;
    for (size_t i = 0; i < count; i++)
        shift = max64(shift, shift_to_zero(runs[i]->run));
    write_text(&out, "{\"traceEvents\":[");
    for (size_t i = 0; i < count; i++) {
        struct timeline timeline = {.out = &out,
                                    .run = runs[i]->run,
                                    .process = (int64_t)i + 1,
                                    .last_thread = &last_thread,
                                    .shift = shift,
                                    .names = name_forms_new(runs[i], json_string_of)};
        put_name(&timeline, "process_name", timeline.process, process_title(runs[i]->run), i == 0);
        put_events(&timeline);
        for (size_t at = 0; at < timeline.track_keys.count; at++) {
            lanes_free(&timeline.tracks[at].lanes);
            free(timeline.tracks[at].threads);
        }
        free(timeline.tracks);
        names_free(&timeline.track_keys);
        name_forms_free(&timeline.names);
        json_array_append_new(described, identity_json(runs[i]->run));
    }
    write_text(&out, "\n],\"displayTimeUnit\":\"ns\",\"otherData\":");
    write_and_free(&out, dumped(about));
    write_text(&out, "}\n");
    writer_flush(&out);
}
