#include "parse/format.h"
#include "parse/text/cell.h"
#include "trace/digest.h"

#include <jansson.h>
#include <limits.h>
#include <string.h>

/* Some ten thousand runs. Jansson takes about ten times this in memory. */
#define LARGEST_FILE (128 * MIB)

/* The limits are those of a profile, so that whatever could be saved can be read. */
#define LONGEST_RUN (3 * TIME_LIMIT) /* from the earliest start to the latest end */
#define LARGEST_TOTAL (INT64_C(1) << 62)

static const struct note_type NOTE_NAMES_POOLED = {NOTE_ID_NAMES_POOLED, NOTE_INFO, NULL};

enum {
    MOST_FACTS = 1000,
    MOST_NOTES = 1000
};

/*
 * The members of a JSON object, checked. A wrong one records an error and gives a harmless value, so that the
 * reader can go on and look at the error once.
 */
struct json_fields {
    json_t *object; /* NULL if it is null or absent */
    struct error *error;
};

static void field_is_wrong(struct json_fields fields, const char *key, const char *expected)
{
    error_record(fields.error, 0, "the saved baseline is damaged: \"%s\" should be %s; save it again", key,
                 expected);
}

static json_t *member(struct json_fields fields, const char *key)
{
    json_t *value = json_object_get(fields.object, key);
    return json_is_null(value) ? NULL : value;
}

static int64_t checked(struct json_fields fields, const char *key, const json_t *value, int64_t most)
{
    if (json_is_integer(value) && json_integer_value(value) >= 0 && json_integer_value(value) <= most)
        return json_integer_value(value);
    field_is_wrong(fields, key, "a whole number within its range");
    return 0;
}

static int64_t field_number(struct json_fields fields, const char *key, int64_t most)
{
    return checked(fields, key, member(fields, key), most);
}

static int64_t field_optional(struct json_fields fields, const char *key, int64_t most, int64_t otherwise)
{
    return member(fields, key) ? field_number(fields, key, most) : otherwise;
}

static void field_numbers(struct json_fields fields, const char *key, int64_t most, int64_t *values,
                          size_t count)
{
    json_t *list = member(fields, key);
    if (json_array_size(list) != count)
        field_is_wrong(fields, key, "a list of another length");
    for (size_t i = 0; i < count; i++)
        values[i] = checked(fields, key, json_array_get(list, i), most);
}

static const char *field_text(struct json_fields fields, const char *key)
{
    json_t *value = member(fields, key);
    if (value && !json_is_string(value))
        field_is_wrong(fields, key, "text");
    return json_string_value(value);
}

/* The position of its text among the names that `id` gives; 0 if it is absent. */
static unsigned field_choice(struct json_fields fields, const char *key, const char *(*id)(unsigned),
                             unsigned count)
{
    const char *text = field_text(fields, key);
    for (unsigned i = 0; text && i < count; i++)
        if (strcmp(text, id(i)) == 0)
            return i;
    if (text)
        field_is_wrong(fields, key, "one of the words that umscope writes there");
    return 0;
}

static bool field_flag(struct json_fields fields, const char *key)
{
    if (!json_is_boolean(member(fields, key)))
        field_is_wrong(fields, key, "true or false");
    return json_is_true(member(fields, key));
}

static struct json_fields field_object(struct json_fields fields, const char *key)
{
    json_t *value = member(fields, key);
    if (value && !json_is_object(value))
        field_is_wrong(fields, key, "an object");
    return (struct json_fields){json_is_object(value) ? value : NULL, fields.error};
}

/* An object of at most so many members. */
static struct json_fields field_few(struct json_fields fields, const char *key, size_t most)
{
    struct json_fields few = field_object(fields, key);
    if (json_object_size(few.object) <= most)
        return few;
    field_is_wrong(fields, key, "a short list");
    return (struct json_fields){NULL, fields.error};
}

static size_t field_length(struct json_fields fields, const char *key)
{
    if (!json_is_array(member(fields, key)))
        field_is_wrong(fields, key, "a list");
    return json_array_size(member(fields, key));
}

static struct json_fields field_item(struct json_fields fields, const char *key, size_t index)
{
    json_t *item = json_array_get(member(fields, key), index);
    if (!json_is_object(item))
        field_is_wrong(fields, key, "a list of objects");
    return (struct json_fields){item, fields.error};
}

bool sniff_baseline(const char *head, size_t length)
{
    (void)length;
    return head[strspn(head, " \t\r\n")] == '{' && strstr(head, "\"" BASELINE_FORMAT "\"");
}

struct json_feed {
    struct source *source;
    struct error *error;
    int64_t bytes;
};

static size_t feed_parser(void *buffer, size_t size, void *context)
{
    struct json_feed *feed = context;
    ssize_t length = source_read(feed->source, buffer, size, feed->error);
    feed->bytes += length;
    if (feed->bytes > LARGEST_FILE)
        error_record(feed->error, 0,
                     "it is over the limit of 128 MiB for a saved baseline; save it in parts");
    return *feed->error->message ? (size_t)-1 : (size_t)length;
}

static uint32_t read_name(struct json_fields fields, struct run *run)
{
    const char *name = field_text(fields, "name");
    return names_intern_string(&run->names, name ? name : "");
}

static void read_window(struct json_fields fields, struct window *window)
{
    window_free(window);
    if (!fields.object)
        return;
    int64_t from = json_integer_value(json_object_get(fields.object, "from_ns"));
    int64_t to = json_integer_value(json_object_get(fields.object, "to_ns"));
    int64_t wall = field_number(fields, "wall_ns", LONGEST_RUN);
    if (from <= -TIME_LIMIT || to > 2 * TIME_LIMIT || to < from || !wall || wall > to - from) {
        field_is_wrong(fields, "window", "a stretch of time");
        return;
    }
    /* The instances are not saved: two spans give the same start, end and wall time. */
    window_add(window, (struct span){from, from + wall - 1});
    window_add(window, (struct span){to - 1, to});

    window->range = string_copy(field_text(fields, "range"));
}

/* Version 0.1 did not save it. Then it is today's request, which the loader has held to the spans. */
static void read_request(struct json_fields fields, const struct window *asked, struct window *window)
{
    window->has_request = fields.object || asked->has_request;
    window->from = fields.object ? field_optional(fields, "from_ns", INT64_MAX, UNKNOWN) : asked->from;
    window->to = fields.object ? field_optional(fields, "to_ns", INT64_MAX, UNKNOWN) : asked->to;
}

static void read_note(struct json_fields fields, struct notes *notes)
{
    struct note_type type = {field_text(fields, "id"),
                             field_choice(fields, "severity", note_severity_id, NOTE_READER_LOSS + 1),
                             field_text(fields, "advice")};
    const char *message = field_text(fields, "message");
    if (!type.id || !message || !field_text(fields, "severity"))
        field_is_wrong(fields, "notes", "a list of notes, each with an id, a severity and a message");
    else /* its line was one of the profile's, not of this file */
        notes_add(notes, &type, field_number(fields, "count", INT64_MAX), 0, "%s", message);
}

static void read_recorded(struct json_fields view, struct run *run)
{
    const char *text = field_text(view, "recorded");
    if (!text)
        field_is_wrong(view, "recorded", "text");
    for (struct cell words = cell_of(text ? text : ""); words.length;) {
        struct cell word = cell_take_until(&words, ' ');
        for (unsigned kind = 0; kind < EVENT_KIND_COUNT; kind++)
            run->recorded |= cell_is(word, event_kind_id(kind)) ? KIND(kind) : 0;
    }
}

static void read_total(struct json_fields fields, struct run *run)
{
    struct total row = {
        .name = read_name(fields, run),
        .kind = (uint8_t)field_choice(fields, "kind", event_kind_id, EVENT_KIND_COUNT),
        .device = (uint8_t)field_optional(fields, "device", DEVICE_CPU, DEVICE_NONE),
        .source_memory = field_choice(fields, "source_memory", memory_kind_id, MEMORY_KIND_COUNT),
        .target_memory = field_choice(fields, "target_memory", memory_kind_id, MEMORY_KIND_COUNT),
        .cause = field_choice(fields, "cause", cause_id, CAUSE_COUNT)};
    if (!field_text(fields, "kind"))
        field_is_wrong(fields, "kind", "given in every row");
    if (row.device > run->device_count && row.device != DEVICE_CPU)
        field_is_wrong(fields, "device", "the number of a listed device");
    row.tally.count = field_optional(fields, "count", LARGEST_TOTAL, UNKNOWN);
    row.tally.ns = field_optional(fields, "ns", LARGEST_TOTAL, UNKNOWN);
    row.tally.min_ns = UNKNOWN;
    row.tally.max_ns = field_optional(fields, "max_ns", LARGEST_TOTAL, UNKNOWN);
    if (KIND(row.kind) & (KINDS_SIZED | KIND(EVENT_GPU_FAULT))) {
        row.tally.bytes = field_optional(fields, "amount", LARGEST_TOTAL, UNKNOWN);
        row.tally.min_bytes = field_optional(fields, "min_amount", LARGEST_TOTAL, UNKNOWN);
        row.tally.max_bytes = field_optional(fields, "max_amount", LARGEST_TOTAL, UNKNOWN);
    }
    sink_total(run, &row, fields.error);
}

static void add_to_part(struct json_fields fields, struct active_time *time, int part, int64_t ns)
{
    if (ns > LONGEST_RUN - time->total) {
        field_is_wrong(fields, "active_ns", "parts that add up");
        return;
    }
    time->parts[part] += ns;
    time->total += ns;
}

static void read_timing(struct json_fields fields, struct run *run)
{
    struct timing *timing = &run->saved->timing;
    struct active_time *time = &timing->time;
    field_numbers(fields, part_id(PART_MIGRATION), LONGEST_RUN, time->migration, ROUTE_COUNT);
    field_numbers(fields, part_id(PART_COPY), LONGEST_RUN, time->copy, ROUTE_COUNT);
    for (int route = 0; route < ROUTE_COUNT; route++) {
        add_to_part(fields, time, PART_MIGRATION, time->migration[route]);
        add_to_part(fields, time, PART_COPY, time->copy[route]);
    }
    for (int part = 0; part < PART_COUNT; part++)
        if (part != PART_MIGRATION && part != PART_COPY)
            add_to_part(fields, time, part, field_number(fields, part_id(part), LONGEST_RUN));
    timing->gap_cap = field_number(fields, "gap_cap", INT64_MAX);
    timing->warm_up_ns = field_number(fields, "warm_up", LARGEST_TOTAL);
    time->clipped = field_number(fields, "clipped", LONGEST_RUN);
    field_numbers(fields, "at_caps", LONGEST_RUN, time->at_cap, GAP_CAP_COUNT);
    int64_t least = run->window.range ? window_ns(&run->window) : time->total - time->parts[PART_GAP];
    if (time->at_cap[0] != least || time->at_cap[1] < least || time->at_cap[2] < time->at_cap[1] ||
        time->at_cap[2] > time->total + time->clipped || (run->window.range && time->total != least))
        field_is_wrong(fields, "active_ns", "parts that add up");
    if (json_object_get(fields.object, "per_gpu")) {
        run->saved->gpu_ns = memory_zeroed(run->device_count + 1, sizeof(int64_t));
        field_numbers(fields, "per_gpu", LONGEST_RUN, run->saved->gpu_ns, run->device_count);
    }
}

/* Kernels, or arrays, share the run's bytes, and are added up again. */
static void read_share(struct json_fields item, int64_t bytes[ROUTE_COUNT], int64_t *left)
{
    field_numbers(item, "bytes", LARGEST_TOTAL, bytes, ROUTE_COUNT);
    for (int route = 0; route < ROUTE_COUNT && *left >= 0; route++)
        *left -= bytes[route];
    if (*left < 0)
        field_is_wrong(item, "bytes", "sizes that add up to less than 2^62");
}

static void read_traffic(struct json_fields view, struct run *run)
{
    struct digest *digest = run->saved;
    struct json_fields traffic = field_object(view, "traffic");
    for (int i = 0; i < DIGEST_TRAFFIC_COUNT; i++)
        digest->traffic[i] = field_optional(traffic, DIGEST_TRAFFIC_KEYS[i], LARGEST_TOTAL, UNKNOWN);
    digest->has_kernel_bytes = json_object_get(view.object, "kernel_bytes");
    digest->kernel_count = digest->has_kernel_bytes ? field_length(view, "kernel_bytes") : 0;
    digest->kernels = memory_zeroed(digest->kernel_count + 1, sizeof *digest->kernels);
    int64_t left = LARGEST_TOTAL;
    for (size_t i = 0; i < digest->kernel_count; i++) {
        struct json_fields kernel = field_item(view, "kernel_bytes", i);
        digest->kernels[i].name = read_name(kernel, run);
        read_share(kernel, digest->kernels[i].bytes, &left);
    }
    digest->has_array_bytes = json_object_get(view.object, "array_bytes");
    digest->array_count = digest->has_array_bytes ? field_length(view, "array_bytes") : 0;
    digest->arrays = memory_zeroed(digest->array_count + 1, sizeof *digest->arrays);
    left = LARGEST_TOTAL;
    for (size_t i = 0; i < digest->array_count; i++) {
        struct json_fields array = field_item(view, "array_bytes", i);
        digest->arrays[i].name = string_copy(names_text(&run->names, read_name(array, run)));
        digest->arrays[i].labelled = field_flag(array, "labelled");
        digest->arrays[i].size = field_number(array, "size", LARGEST_TOTAL);
        digest->arrays[i].exact_size = field_number(array, "exact_size", LARGEST_TOTAL);
        digest->arrays[i].order = field_number(array, "order", LARGEST_TOTAL);
        read_share(array, digest->arrays[i].bytes, &left);
    }
}

/* A run's figures, whole or in one window. Its devices must be in place. */
static void read_view(struct json_fields view, struct run *run)
{
    struct window asked = run->window;
    read_window(field_object(view, "window"), &run->window);
    read_request(field_object(view, "request"), &asked, &run->window);
    run->outside_bytes =
        field_optional(view, "outside_bytes", LARGEST_TOTAL, run->window.limited ? UNKNOWN : 0);
    size_t notes = field_length(view, "notes");
    if (notes > MOST_NOTES)
        field_is_wrong(view, "notes", "a short list");
    for (size_t i = 0; i < notes && i < MOST_NOTES; i++)
        read_note(field_item(view, "notes", i), &run->notes);
    int64_t pooled = field_optional(view, "pooled_kernels", INT64_MAX, 0);
    if (pooled)
        notes_add(&run->notes, &NOTE_NAMES_POOLED, pooled, 0,
                  "the kernels that took least time were saved together, as " POOLED_NAME);
    read_recorded(view, run);
    for (size_t i = 0, count = field_length(view, "totals"); i < count; i++)
        read_total(field_item(view, "totals", i), run);

    struct json_fields timing = field_object(view, "active_ns");
    if (!timing.object && run->window.limited)
        field_is_wrong(view, "active_ns", "given with a window");
    if (!timing.object)
        return;
    run->saved = digest_new();
    run->saved->saved = true;
    read_timing(timing, run);
    read_traffic(view, run);
}

static void read_devices(struct json_fields fields, struct run *run)
{
    size_t count = field_length(fields, "devices");
    for (size_t i = 0; i < count; i++) {
        struct json_fields item = field_item(fields, "devices", i);
        const char *name = field_text(item, "name");
        bool unnumbered = json_integer_value(json_object_get(item.object, "index")) == -1;
        int index = unnumbered ? -1 : (int)field_number(item, "index", INT_MAX);
        /* Names that differed only in what JSON cannot hold are now equal, yet are two GPUs. */
        if (!name || run_add_device(run, name, strlen(name), INT_MIN) != i + 1) {
            field_is_wrong(fields, "devices", "a list of named GPUs");
            return;
        }
        run->devices[i].index = index;
        run->devices[i].compute_capability = (int)field_number(item, "compute_capability", INT_MAX);
        run->devices[i].memory_bytes = field_optional(item, "memory_bytes", INT64_MAX, UNKNOWN);
    }
}

static void read_identity(struct json_fields fields, struct run *run)
{
    run->label.name = string_copy(field_text(fields, "name"));
    run->label.variant = string_copy(field_text(fields, "variant"));
    run->label.repeat = (int)field_optional(fields, "repeat", INT_MAX - 1, -1);
    run->label.rank = (int)field_optional(fields, "rank", INT_MAX - 1, -1);
    struct json_fields factors =
        field_few(fields, "factors", OWN_FACTOR_LIMIT + 2); /* and a folder and a number */
    for (void *at = json_object_iter(factors.object); at; at = json_object_iter_next(factors.object, at))
        if (field_text(factors, json_object_iter_key(at)))
            label_set_factor(&run->label, json_object_iter_key(at),
                             json_string_value(json_object_iter_value(at)));
    run->command = string_copy(field_text(fields, "command"));
    run->synthetic = string_copy(field_text(fields, "synthetic"));
    run->pid = field_optional(fields, "pid", INT64_MAX, UNKNOWN);
    run->profiler = field_choice(fields, "profiler", profiler_id, PROFILER_UMSCOPE + 1);
    run->details = (field_flag(fields, "causes") ? DETAIL_CAUSES : 0) |
                   (field_flag(fields, "cuda6_counters") ? DETAIL_CUDA6_COUNTERS : 0);
    run->page_size = field_optional(fields, "page_size", GIB, UNKNOWN);
    if (!run->page_size)
        field_is_wrong(fields, "page_size", "a size");
    run->windows = field_flag(fields, "windows");
    read_devices(fields, run);
    struct json_fields facts = field_few(fields, "facts", MOST_FACTS);
    for (void *at = json_object_iter(facts.object); at; at = json_object_iter_next(facts.object, at))
        if (field_text(facts, json_object_iter_key(at)))
            run_set_fact(run, json_object_iter_key(at), json_string_value(json_object_iter_value(at)));
}

/* The first view is the widest, and the last has the range if any does. */
static void read_run(struct json_fields fields, struct run *run)
{
    read_identity(fields, run);
    size_t count = field_length(fields, "views");
    struct json_fields last = field_item(fields, "views", count - 1);
    read_view(run->window.range ? last : field_item(fields, "views", 0), run);
    if (run->saved)
        run->saved->saved_range = string_copy(field_text(field_object(last, "window"), "range"));
}

static void read_runs(struct json_fields file, struct sink *sink)
{
    const char *format = field_text(file, "format");
    if (!format || strcmp(format, BASELINE_FORMAT) != 0)
        error_record(file.error, 0, "it is JSON, but not a baseline written by `umscope check --save`");
    int64_t version = field_number(file, "schema", INT_MAX);
    if (version != BASELINE_VERSION)
        error_record(
            file.error, 0,
            "it is a baseline of schema %d, and this umscope reads schema %d; upgrade, or save it again",
            (int)version, BASELINE_VERSION);
    size_t count = field_length(file, "runs");
    if (!count)
        field_is_wrong(file, "runs", "a list of one or more runs");
    for (size_t i = 0; i < count && !*file.error->message; i++) {
        struct run *run = sink_begin(sink, BASELINE_FORMAT);
        read_run(field_item(file, "runs", i), run);
        sink_end(run);
    }
}

bool load_baseline(struct source *source, const struct read_options *options, struct sink *sink,
                   struct error *error)
{
    (void)options;
    struct json_feed feed = {source, error, 0};
    json_error_t fault;
    json_t *json = json_load_callback(feed_parser, &feed, JSON_REJECT_DUPLICATES, &fault);
    if (!json)
        return error_at(error, max64(fault.line, 0),
                        "the saved baseline is damaged or cut short (%s); save it again", fault.text);
    read_runs((struct json_fields){json, error}, sink);
    json_decref(json);
    return !*error->message;
}
