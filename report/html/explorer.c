#include "report/html/explorer.h"

#include "analyze/timeline/sketch.h"
#include "plots/parts/naming.h"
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
static json_t *marks_json(const struct sketch_lane *lane, struct name_list *names)
{
    json_t *numbers = json_array();
    int64_t previous = 0;
    int64_t previous_low = 0;
    for (const struct sketch_mark *mark = lane->marks; mark && mark < lane->marks + lane->count; mark++) {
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

static json_t *run_json(const struct track *track, size_t most_marks)
{
    const struct run *run = track->run;
    struct sketch sketch = sketch_of(track, most_marks);
    struct name_list names = {.run = run, .room = most_marks * NAME_BYTES_PER_MARK};
    json_t *object = json_pack("{s:s, s:b, s:b, s:b}", "title", shorten(run_title(run)).text, "synthetic",
                               run->synthetic != NULL, "managed", run_shows(run, KINDS_MIGRATION),
                               "hasKernel", track->at_kernel);
    json_set_integer(object, "origin", track->origin);
    json_set_integer(object, "faultOffset", track->matches.clock_offset);
    add_map(object, &sketch, &track->analysis->arrays, most_marks);
    json_t *lanes = json_set_array(object, "tracks");
    for (const struct sketch_lane *lane = sketch.lanes; lane < sketch.lanes + sketch.count; lane++) {
        bool shared = lane->place == track->roster.count;
        if (shared || lane->count)
            json_array_append_new(
                lanes, json_pack("{s:s, s:s?, s:b, s:o}", "id", lane->id, "gpu",
                                 shared ? NULL : name_of_place(&track->roster, lane->place).text, "recorded",
                                 (run->recorded & lane->kinds) != 0, "marks", marks_json(lane, &names)));
    }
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

bool explorer_add_run(struct explorer *explorer, const struct track *track)
{
    if (!track->run->event_count || !run_shows(track->run, KINDS_IN_LANES))
        return false;
    json_t *run = run_json(track, marks_for(explorer, track->run->event_count));
    text_add(&explorer->json, explorer->added++ ? "," : "");
    add_script_data(&explorer->json, run);
    json_decref(run);
    return true;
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
