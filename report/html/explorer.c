#include "report/html/explorer.h"

#include "analyze/sketch.h"
#include "analyze/timeline/track.h"
#include "report/render/document.h"
#include "report/render/json.h"

#include <stdlib.h>
#include <string.h>

/* A mark takes at most about this many bytes of JSON, with its share of the names and arrays. */
enum {
    BYTES_PER_MARK = 90,
    NAME_BYTES_PER_MARK = 12,
    LONGEST_NAME = 160
};

bool explorer_accepts(const struct analysis *analysis)
{
    unsigned kinds = 0;
    for (size_t i = 0; i < TRACK_COUNT; i++)
        kinds |= TRACK_KINDS[i];
    return analysis->event_count && run_shows(analysis->run, kinds);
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

/* Flat, with each start and address relative to the one before, to keep the page small. */
static json_t *marks_json(const struct sketch_track *track, struct name_list *names)
{
    json_t *numbers = json_array();
    int64_t previous = 0;
    int64_t previous_low = 0;
    for (const struct sketch_mark *mark = track->marks; mark && mark < track->marks + track->count; mark++) {
        int64_t length = mark->time.end - mark->time.start;
        const int64_t fields[] = {mark->time.start - previous,
                                  length,
                                  length - mark->busy_ns,
                                  mark->count,
                                  mark->amount,
                                  mark->low - previous_low,
                                  mark->high - mark->low,
                                  name_position(names, mark->name),
                                  mark->kind,
                                  mark->cause};
        for (size_t i = 0; i < COUNT_OF(fields); i++)
            json_array_append_new(numbers, json_of_integer(fields[i]));
        previous = mark->time.start;
        previous_low = mark->low;
    }
    return numbers;
}

static json_t *add_extent(json_t *list, const struct sketch *sketch, uint64_t low, uint64_t high)
{
    json_t *object = json_object();
    json_set_integer(object, "low", sketch_position(sketch, low));
    json_set_integer(object, "high", sketch_position(sketch, high));
    json_array_append_new(list, object);
    return object;
}

static void add_map(json_t *object, const struct sketch *sketch, const struct arrays *arrays, size_t most)
{
    json_object_set_new(object, "base", json_of_address(sketch->base));
    json_t *list = json_set_array(object, "bands");
    for (size_t i = 0; i < sketch->bands.count; i++)
        add_extent(list, sketch, sketch->bands.items[i].low, sketch->bands.items[i].high);
    list = json_set_array(object, "arrays");
    for (size_t i = 0; arrays->count <= most && i < arrays->count; i++) {
        const struct array *array = &arrays->items[i];
        json_set_text(add_extent(list, sketch, array->address, array_end(array)), "name",
                      shorten(array->name).text);
    }
}

static void add_tracks(json_t *tracks, const struct sketch *sketch, struct name_list *names)
{
    static const char *const TRACK_IDS[TRACK_COUNT] = {
        "toGpu", "gpuFault", "kernel", "onGpus", "toCpu", "cpuFault", "thrash", "throttle", "remoteMap"};
    for (size_t gpu = 0; gpu <= sketch->roster.count; gpu++) {
        const struct roster_entry *entry = gpu < sketch->roster.count ? &sketch->roster.items[gpu] : NULL;
        char *name = entry ? string_format("%s %d", entry->context ? "Context" : "GPU", entry->number) : NULL;
        for (size_t kind = 0; kind < TRACK_COUNT; kind++) {
            if (entry && !sketch->tracks[gpu][kind].count)
                continue;
            json_t *track = json_object();
            json_set_text(track, "id", TRACK_IDS[kind]);
            json_set_text(track, "gpu", name);
            json_object_set_new(track, "recorded", json_boolean(names->run->recorded & TRACK_KINDS[kind]));
            json_object_set_new(track, "marks", marks_json(&sketch->tracks[gpu][kind], names));
            json_array_append_new(tracks, track);
        }
        free(name);
    }
}

static json_t *run_json(const struct analysis *analysis, size_t most_marks)
{
    const struct run *run = analysis->run;
    struct track axis = track_of(analysis);
    struct sketch sketch;
    sketch_make(&sketch, analysis, most_marks);
    struct name_list names = {.run = run, .room = most_marks * NAME_BYTES_PER_MARK};

    json_t *object = json_object();
    json_set_text(object, "title", shorten(run_title(run)).text);
    json_object_set_new(object, "synthetic", json_boolean(run->synthetic));
    json_object_set_new(object, "managed", json_boolean(run_shows(run, KINDS_MIGRATION)));
    json_object_set_new(object, "hasKernel", json_boolean(axis.at_kernel));
    json_set_integer(object, "origin", axis.origin);
    json_set_integer(object, "faultOffset", analysis->matches.clock_offset);
    add_map(object, &sketch, &analysis->arrays, most_marks);
    add_tracks(json_set_array(object, "tracks"), &sketch, &names);
    json_t *list = json_set_array(object, "names");
    for (uint32_t id = 1; id <= names.listed.count; id++)
        json_array_append_new(list, json_of_text(names_text(&names.listed, id)));
    names_free(&names.listed);
    sketch_free(&sketch);
    return object;
}

/* A small run takes only what it needs, which leaves the more for a large one. */
static size_t marks_for(const struct explorer *explorer, size_t events)
{
    size_t left = explorer->budget / BYTES_PER_MARK;
    size_t share = left / explorer->run_count;
    size_t large = 0;
    for (size_t i = 0; i < explorer->run_count; i++) {
        size_t count = explorer->runs[i]->event_count;
        large += count > share;
        left -= count > share ? 0 : count;
    }
    return large && events > share ? left / large : share;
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

void explorer_add_run(struct explorer *explorer, const struct analysis *analysis)
{
    json_t *run = run_json(analysis, marks_for(explorer, analysis->event_count));
    text_add(&explorer->json, explorer->added++ ? "," : "");
    add_script_data(&explorer->json, run);
    json_decref(run);
}

void explorer_write(struct text *out, const struct explorer *explorer, size_t number)
{
    text_addf(out, "<div class=\"explorer\" id=\"explorer-%zu\" hidden><script type=\"application/json\">",
              number);
    for (unsigned kind = 0; kind < EVENT_KIND_COUNT; kind++)
        text_addf(out, "%s\"%s\"", kind ? "," : "{\"kinds\":[", event_kind_title(kind));
    for (unsigned cause = 0; cause < CAUSE_COUNT; cause++)
        text_addf(out, "%s\"%s\"", cause ? "," : "],\"causes\":[", cause_id(cause));
    text_addf(out, "],\"runs\":[%s]}</script></div>\n", explorer->json.data);
}
