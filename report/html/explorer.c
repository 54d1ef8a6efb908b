#include "report/html/explorer.h"

#include "analyze/faults/match.h"
#include "analyze/platform.h"
#include "analyze/sketch.h"
#include "report/render/document.h"
#include "report/render/json.h"

#include <stdlib.h>
#include <string.h>

/* A mark takes at most about this many bytes of JSON, with its share of the names and ranges. */
enum {
    BYTES_PER_MARK = 90,
    NAME_BYTES_PER_MARK = 12,
    LONGEST_NAME = 160
};

bool explorer_accepts(const struct run *run)
{
    unsigned kinds = 0;
    for (size_t i = 0; i < TRACK_COUNT; i++)
        kinds |= TRACK_KINDS[i];
    return run->event_count && run_shows(run, kinds);
}

/* The names that the marks use, while there is room for them. */
struct name_list {
    const struct run *run;
    struct names listed;
    size_t room;
};

/* Counts from 1; 0 is no name, and -1 one that there was no room for. */
static int64_t name_position(struct name_list *list, uint32_t name)
{
    if (name == NAME_NONE)
        return 0;
    char *text = text_clean(names_text(&list->run->names, name), LONGEST_NAME);
    int64_t position = names_find(&list->listed, text);
    if (!position)
        position =
            list->listed.pool_length < list->room ? (int64_t)names_intern_string(&list->listed, text) : -1;
    free(text);
    return position;
}

/* Flat, with each start relative to the one before, to keep the page small. */
static json_t *marks_json(const struct sketch_track *track, struct name_list *names)
{
    json_t *numbers = json_array();
    int64_t previous = 0;
    for (const struct mark *mark = track->marks; mark && mark < track->marks + track->count; mark++) {
        int64_t length = mark->time.end - mark->time.start;
        const int64_t fields[] = {mark->time.start - previous,
                                  length,
                                  length - mark->busy_ns,
                                  mark->count,
                                  mark->amount,
                                  mark->low,
                                  mark->high - mark->low,
                                  name_position(names, mark->name),
                                  mark->kind,
                                  mark->cause};
        for (size_t i = 0; i < COUNT_OF(fields); i++)
            json_array_append_new(numbers, json_of_integer(fields[i]));
        previous = mark->time.start;
    }
    return numbers;
}

static json_t *ranges_json(const struct sketch *sketch, size_t most)
{
    json_t *list = json_array();
    for (size_t i = 0; sketch->arrays->count <= most && i < sketch->arrays->count; i++) {
        const struct array *range = &sketch->arrays->items[i];
        json_t *object = json_object();
        json_object_set_new(object, "address", json_of_address(range->address));
        json_set_text(object, "name", range->name);
        json_set_integer(object, "low", sketch->range_offsets[i]);
        json_set_integer(object, "high", sketch->range_offsets[i + 1]);
        json_array_append_new(list, object);
    }
    return list;
}

static int64_t first_kernel_time(const struct run *run)
{
    for (size_t i = 0; i < run->event_count; i++)
        if (run->events[i].kind == EVENT_KERNEL)
            return run->events[i].start;
    return UNKNOWN;
}

static json_t *run_json(const struct analysis *analysis, size_t most_marks)
{
    static const char *const TRACK_IDS[TRACK_COUNT] = {"toGpu", "gpuFault", "kernel", "onGpus",
                                                       "toCpu", "cpuFault", "thrash"};
    const struct run *run = analysis->run;
    int64_t fault_offset = known(analysis->matches.clock_offset) ? analysis->matches.clock_offset : 0;
    struct sketch sketch = sketch_make(run, &analysis->arrays, most_marks, fault_offset);
    struct name_list names = {.run = run, .room = most_marks * NAME_BYTES_PER_MARK};

    json_t *object = json_object();
    json_set_text(object, "title", shorten(run_title(run)).text);
    json_object_set_new(object, "synthetic", json_boolean(run->synthetic));
    json_set_integer(object, "firstKernel", first_kernel_time(run));
    json_set_integer(object, "faultOffset", fault_offset);
    json_object_set_new(object, "ranges", ranges_json(&sketch, most_marks));
    json_t *tracks = json_set_array(object, "tracks");
    for (size_t i = 0; i < TRACK_COUNT; i++) {
        json_t *track = json_object();
        json_set_text(track, "id", TRACK_IDS[i]);
        json_object_set_new(track, "recorded", json_boolean(run->recorded & TRACK_KINDS[i]));
        json_object_set_new(track, "marks", marks_json(&sketch.tracks[i], &names));
        json_array_append_new(tracks, track);
    }
    json_t *list = json_set_array(object, "names");
    for (uint32_t id = 1; id <= names.listed.count; id++)
        json_array_append_new(list, json_of_text(names_text(&names.listed, id)));
    names_free(&names.listed);
    sketch_free(&sketch);
    return object;
}

/* A small run takes only what it needs, which leaves the more for a large one. */
static size_t marks_for(const struct run *run, const struct analysis *const *runs, size_t count, size_t marks)
{
    size_t share = marks / (size_t)max64((int64_t)count, 1);
    size_t large = 0;
    size_t left = marks;
    for (size_t i = 0; i < count; i++) {
        large += runs[i]->run->event_count > share;
        left -= runs[i]->run->event_count > share ? 0 : runs[i]->run->event_count;
    }
    return large && run->event_count > share ? left / large : share;
}

/* Inside a script element, only "</" and "<!" can end the text early or change how it is read. */
static void add_script_data(struct text *out, const json_t *data)
{
    char *json = json_dumps(data, JSON_COMPACT);
    for (const char *at = json; at && *at;) {
        size_t plain = strcspn(at, "<");
        text_add_bytes(out, at, plain);
        at += plain;
        if (*at)
            text_add(out, *++at == '/' || *at == '!' ? "\\u003c" : "<");
    }
    free(json);
}

void explorer_add(struct text *out, int number, const struct analysis *const *runs, size_t count,
                  size_t budget)
{
    json_t *data = json_object();
    json_t *kinds = json_set_array(data, "kinds");
    for (unsigned kind = 0; kind < EVENT_KIND_COUNT; kind++)
        json_array_append_new(kinds, json_of_text(event_kind_title(kind)));
    json_t *causes = json_set_array(data, "causes");
    for (unsigned cause = 0; cause < CAUSE_COUNT; cause++)
        json_array_append_new(causes, json_of_text(cause_id(cause)));
    json_t *list = json_set_array(data, "runs");
    for (size_t i = 0; i < count; i++)
        json_array_append_new(
            list, run_json(runs[i], marks_for(runs[i]->run, runs, count, budget / BYTES_PER_MARK)));

    text_addf(out, "<div class=\"explorer\" id=\"explorer-%d\" hidden><script type=\"application/json\">",
              number);
    add_script_data(out, data);
    text_add(out, "</script></div>\n");
    json_decref(data);
}
