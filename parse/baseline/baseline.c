#include "parse/baseline/baseline.h"

#include "parse/baseline/view.h"
#include "trace/digest.h"

#include <limits.h>
#include <string.h>

/* Some ten thousand runs. Jansson takes about ten times this in memory. */
#define LARGEST_FILE (128 * MIB)

enum {
    MOST_FACTS = 1000
};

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

static void read_devices(struct json_fields fields, struct run *run)
{
    size_t count = field_length(fields, "devices");
    for (size_t i = 0; i < count; i++) {
        struct json_fields item = field_item(fields, "devices", i);
        const char *name = field_text(item, "name");
        bool unnumbered = json_integer_value(json_object_get(item.object, "index")) == -1;
        int index = unnumbered ? -1 : (int)field_number(item, "index", INT_MAX);
        /* Names that differed only in what JSON cannot hold are now equal, so none may match an earlier one.
         */
        if (!name || run_add_device(run, name, strlen(name), INT_MIN) != i + 1) {
            field_is_wrong(fields, "devices", "a list of named GPUs");
            return;
        }
        run->devices[i].index = index;
        run->devices[i].compute_capability = (int)field_number(item, "compute_capability", INT_MAX);
        run->devices[i].memory_bytes = field_optional(item, "memory_bytes", INT64_MAX, UNKNOWN);
    }
}

static void read_facts(struct json_fields facts, struct run *run)
{
    if (json_object_size(facts.object) > MOST_FACTS) {
        field_is_wrong(facts, "facts", "a short list");
        return;
    }
    for (void *at = json_object_iter(facts.object); at; at = json_object_iter_next(facts.object, at)) {
        const char *value = field_text(facts, json_object_iter_key(at));
        if (value)
            run_set_fact(run, json_object_iter_key(at), value);
    }
}

static void read_factors(struct json_fields factors, struct run_label *label)
{
    if (json_object_size(factors.object) > OWN_FACTOR_LIMIT + 2) { /* and a folder's and a number's */
        field_is_wrong(factors, "factors", "a short list");
        return;
    }
    for (void *at = json_object_iter(factors.object); at; at = json_object_iter_next(factors.object, at)) {
        const char *value = field_text(factors, json_object_iter_key(at));
        if (value)
            label_set_factor(label, json_object_iter_key(at), value);
    }
}

static void read_identity(struct json_fields fields, struct run *run)
{
    run->label.name = string_copy(field_text(fields, "name"));
    run->label.variant = string_copy(field_text(fields, "variant"));
    run->label.repeat = (int)field_optional(fields, "repeat", INT_MAX - 1, -1);
    run->label.rank = (int)field_optional(fields, "rank", INT_MAX - 1, -1);
    read_factors(field_object(fields, "factors"), &run->label);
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
    read_facts(field_object(fields, "facts"), run);
}

/* The first view is the widest, and the last has the range if any does. */
static void read_run(struct json_fields fields, struct run *run)
{
    read_identity(fields, run);
    size_t count = field_length(fields, "views");
    struct json_fields last = field_item(fields, "views", count - 1);
    baseline_read_view(run->window.range ? last : field_item(fields, "views", 0), run);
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
