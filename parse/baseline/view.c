#include "parse/baseline/view.h"

#include "trace/digest.h"
#include "trace/sink.h"

#include <string.h>

/* The limits are those of a profile, so that whatever could be saved can be read. */
#define LONGEST_RUN (3 * TIME_LIMIT) /* from the earliest start to the latest end */
#define LARGEST_TOTAL (INT64_C(1) << 62)

static const struct note_type NOTE_NAMES_POOLED = {NOTE_ID_NAMES_POOLED, NOTE_INFO, NULL};

static uint32_t read_name(struct json_fields fields, struct run *run)
{
    const char *name = field_text(fields, "name");
    return names_intern_string(&run->names, name ? name : "");
}

static void read_window(struct json_fields fields, struct window *window)
{
    window_free(window);
    *window = (struct window){0};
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
    window->limited = true;
    window->range = string_copy(field_text(fields, "range"));
}

/* Version 0.1 did not save it. Then it is what the user asks for now, which the loader has held to the spans.
 */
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
    const char *word = field_text(view, "recorded");
    if (!word)
        field_is_wrong(view, "recorded", "text");
    for (; word && *word; word += strspn(word, " ")) {
        size_t length = strcspn(word, " ");
        for (enum event_kind kind = 0; kind < EVENT_KIND_COUNT; kind++)
            if (strlen(event_kind_id(kind)) == length && strncmp(word, event_kind_id(kind), length) == 0)
                run->recorded |= KIND(kind);
        word += length;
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

void baseline_read_view(struct json_fields view, struct run *run)
{
    enum {
        MOST_NOTES = 1000
    };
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
