#include "report/identity.h"

#include "trace/error.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_FACT = 300
};

char *identity_processor(const struct run *run, unsigned processor)
{
    const struct device *device = run_device(run, processor);
    if (!device)
        return processor == DEVICE_CPU ? string_copy("CPU") : NULL;
    const char *name = *device->name ? device->name : "GPU";
    return device->index >= 0 ? string_format("%s (%d)", name, device->index) : string_copy(name);
}

void identity_heading(struct document *document, const struct run *run)
{
    document_add(document, BLOCK_HEADING, "%s", run->source ? path_for_people(run->source) : run_title(run));
    identity_caveats(document, run);
}

static void describe_window(struct document *document, const struct run *run)
{
    const struct window *window = &run->window;
    if (window->range)
        document_add(document, BLOCK_ITEM, "%s is limited to the range '%s' (%s).", run_title(run),
                     shorten(window->range).text, format_time(window_ns(window)).text);
    else if (window->count)
        document_add(document, BLOCK_ITEM, "%s is limited to records that start between %.6f s and %.6f s.",
                     run_title(run), (double)window->spans[0].start / SECOND,
                     (double)window->spans[0].end / SECOND);
}

char *identity_window_options(const struct window *window)
{
    if (!window->limited)
        return string_copy("the whole run");
    bool asked = window->has_request;
    int64_t from = asked ? window->from : window->range ? UNKNOWN : window->spans[0].start;
    int64_t to = asked ? window->to : window->range ? UNKNOWN : window->spans[window->count - 1].end;
    struct text text = {0};
    if (window->range)
        text_addf(&text, "--range %s", window->range);
    if (known(from))
        text_addf(&text, "%s--from %.12gms", text.length ? " " : "", (double)from / MILLISECOND);
    if (known(to))
        text_addf(&text, "%s--to %.12gms", text.length ? " " : "", (double)to / MILLISECOND);
    return text_take(&text);
}

void identity_caveats(struct document *document, const struct run *run)
{
    if (run->synthetic) {
        document->synthetic = true;
        char *text = text_clean(run->synthetic, LONGEST_FACT);
        document_add(document, BLOCK_WARNING, "%s is synthetic, not measured%s%s", run_title(run),
                     *text ? ": " : ".", text);
        free(text);
    }
    const struct note *loss = notes_loss(&run->notes);
    if (loss)
        document_add(document, BLOCK_WARNING, "%s is incomplete (note %s), so its figures may be too low.",
                     run_title(run), loss->id);
    describe_window(document, run);
}

static void add_fact(struct document *document, const char *label, const char *value)
{
    char *text = text_clean(value, LONGEST_FACT);
    document_fact(document, label, "%s", text);
    free(text);
}

void identity_facts(struct document *document, const struct run *run)
{
    add_fact(document, "Format", run->format);
    if (run->command)
        add_fact(document, "Command", run->command);
    if (known(run->pid))
        document_fact(document, "Process", "%" PRId64, run->pid);
    struct text devices = {0};
    for (unsigned processor = 1; processor <= run->device_count; processor++) {
        char *name = identity_processor(run, processor);
        text_join(&devices, ", ", name);
        free(name);
    }
    add_fact(document, "GPU", devices.length ? devices.data : NOT_RECORDED);
    text_free(&devices);
    for (size_t i = 0; i < run->fact_count; i++) {
        /* The database's version and the clock's zero are for programs, which find them in the JSON. */
        if (strcmp(run->facts[i].key, "schema") == 0 || strcmp(run->facts[i].key, "origin") == 0)
            continue;
        char *label = string_copy(run->facts[i].key);
        if (*label >= 'a' && *label <= 'z')
            *label -= 'a' - 'A';
        add_fact(document, label, run->facts[i].value);
        free(label);
    }
}

void identity_notes(struct document *document, const struct run *run)
{
    for (size_t i = 0; i < run->notes.count; i++) {
        const struct note *note = &run->notes.items[i];
        char *text = note_describe(note);
        document_add(document, note->severity == NOTE_INFO ? BLOCK_ITEM : BLOCK_WARNING, "%s: %s [%s]",
                     run_title(run), text, note->id);
        free(text);
    }
}

static void add_notes(json_t *list, const struct notes *notes)
{
    for (size_t i = 0; i < notes->count; i++) {
        const struct note *note = &notes->items[i];
        json_t *object = json_object();
        json_set_text(object, "id", note->id);
        json_set_integer(object, "count", note->count);
        json_set_text(object, "message", note->message);
        json_set_text(object, "severity", note_severity_id(note->severity));
        json_set_integer(object, "line", note->first_line ? note->first_line : UNKNOWN);
        json_set_text(object, "advice", note->advice);
        json_array_append_new(list, object);
    }
}

static json_t *window_json(const struct window *window)
{
    if (!window->count)
        return json_null();
    json_t *object = json_object();
    json_set_text(object, "range", window->range);
    json_set_integer(object, "from_ns", window->spans[0].start);
    json_set_integer(object, "to_ns", window->spans[window->count - 1].end);
    json_set_integer(object, "wall_ns", window_ns(window));
    return object;
}

json_t *identity_json(const struct run *run)
{
    json_t *object = json_object();
    json_set_text(object, "source", run->source);
    json_set_text(object, "format", run->format);
    json_set_integer(object, "pid", run->pid);
    json_set_text(object, "command", run->command);
    json_t *devices = json_set_array(object, "devices");
    for (unsigned processor = 1; processor <= run->device_count; processor++) {
        char *name = identity_processor(run, processor);
        json_array_append_new(devices, json_of_text(name));
        free(name);
    }
    json_object_set_new(object, "synthetic", json_boolean(run->synthetic));
    json_object_set_new(object, "window", window_json(&run->window));
    add_notes(json_set_array(object, "notes"), &run->notes);
    return object;
}

struct table *identity_table(const struct column *columns, size_t count)
{
    static const struct column IDENTITY[] = {
        {"source", NULL, COLUMN_TEXT}, {"synthetic", NULL, COLUMN_FLAG}, {"notes", NULL, COLUMN_TEXT}};
    struct table *table = table_new(IDENTITY, COUNT_OF(IDENTITY));
    for (size_t i = 0; i < count; i++)
        table_add_column(table, columns[i]);
    return table;
}

void identity_cells(struct table *table, const struct run *run)
{
    struct text ids = {0};
    for (size_t i = 0; i < run->notes.count; i++)
        text_join(&ids, " ", run->notes.items[i].id);
    table_text(table, run->source);
    table_integer(table, run->synthetic != NULL);
    table_text(table, ids.length ? ids.data : "");
    text_free(&ids);
}
