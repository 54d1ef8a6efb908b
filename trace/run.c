#include "trace/run.h"

#include "trace/digest.h"

#include <stdlib.h>
#include <string.h>

const char *profiler_id(unsigned profiler)
{
    static const char *const IDS[] = {"unknown", "nvprof", "nsys", "umscope"};
    return IDS[profiler];
}

struct run *run_new(const char *format)
{
    struct run *run = memory_zeroed(1, sizeof *run);
    run->format = string_copy(format);
    run->pid = UNKNOWN;
    run->page_size = UNKNOWN;
    run->label = LABEL_NONE;
    return run;
}

/* All but what says which run it is. */
static void free_contents(struct run *run)
{
    for (size_t i = 0; i < run->fact_count; i++) {
        free(run->facts[i].key);
        free(run->facts[i].value);
    }
    free(run->facts);
    names_free(&run->names);
    totals_free(&run->totals);
    free(run->counters.items);
    code_log_free(&run->code);
    digest_free(run->saved);
    free(run->events);
}

void run_free(struct run *run)
{
    if (!run)
        return;
    free_contents(run);
    for (size_t i = 0; i < run->device_count; i++)
        free(run->devices[i].name);
    label_free(&run->label);
    window_free(&run->window);
    notes_free(&run->notes);
    void *owned[] = {run->source, run->format, run->command, run->synthetic, run->devices, run};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
}

struct run *run_keep_identity(struct run *run)
{
    struct run whole = *run;
    *run = (struct run){.source = whole.source,
                        .format = whole.format,
                        .command = whole.command,
                        .synthetic = whole.synthetic,
                        .pid = whole.pid,
                        .label = whole.label,
                        .devices = whole.devices,
                        .device_count = whole.device_count,
                        .page_size = UNKNOWN,
                        .window = whole.window,
                        .notes = whole.notes,
                        .serial = whole.serial};
    if (run->notes.count) {
        run->notes.capacity = run->notes.count;
        run->notes.items = memory_resize(run->notes.items, run->notes.count, sizeof *run->notes.items);
    }
    if (run_fact(&whole, "saved from"))
        run_set_fact(run, "saved from", run_fact(&whole, "saved from"));
    free_contents(&whole);
    return run;
}

void run_drop_events(struct run *run)
{
    free(run->events);
    run->events = NULL;
    run->event_count = run->untimed_count = run->event_capacity = run->ordered_count = 0;
}

unsigned run_add_device(struct run *run, const char *name, size_t name_length, int index)
{
    name_length = strnlen(name, name_length);
    for (size_t i = 0; i < run->device_count; i++) {
        const struct device *device = &run->devices[i];
        if (device->index == index && strncmp(device->name, name, name_length) == 0 &&
            !device->name[name_length])
            return (unsigned)i + 1;
    }
    if (run->device_count == DEVICE_LIMIT)
        return DEVICE_NONE;
    run->devices = memory_resize(run->devices, run->device_count + 1, sizeof *run->devices);
    run->devices[run->device_count++] = (struct device){string_slice(name, name_length), index, 0, UNKNOWN};
    return (unsigned)run->device_count;
}

struct device *run_device(const struct run *run, unsigned processor)
{
    return processor != DEVICE_NONE && processor <= run->device_count ? &run->devices[processor - 1] : NULL;
}

static struct fact *find_fact(const struct run *run, const char *key)
{
    for (size_t i = 0; i < run->fact_count; i++)
        if (strcmp(run->facts[i].key, key) == 0)
            return &run->facts[i];
    return NULL;
}

void run_set_fact(struct run *run, const char *key, const char *value)
{
    char *copy = string_copy(value);
    struct fact *fact = find_fact(run, key);
    if (fact) {
        free(fact->value);
        fact->value = copy;
        return;
    }
    run->facts = memory_resize(run->facts, run->fact_count + 1, sizeof *run->facts);
    run->facts[run->fact_count++] = (struct fact){string_copy(key), copy};
}

const char *run_fact(const struct run *run, const char *key)
{
    const struct fact *fact = find_fact(run, key);
    return fact ? fact->value : NULL;
}

struct tally run_tally(const struct run *run, unsigned kinds)
{
    if ((run->recorded & kinds) != kinds)
        return TALLY_UNKNOWN;
    struct tally sum = {0};
    for (size_t i = 0; (run->totals.kinds & kinds) && i < run->totals.count; i++)
        if (KIND(run->totals.rows[i].kind) & kinds)
            tally_add(&sum, &run->totals.rows[i].tally);
    return sum;
}

bool run_shows(const struct run *run, unsigned kinds)
{
    for (size_t i = 0; (run->totals.kinds & kinds) && i < run->totals.count; i++) {
        const struct total *row = &run->totals.rows[i];
        if ((KIND(row->kind) & kinds) && (row->tally.count > 0 || row->tally.bytes > 0 || row->tally.ns > 0))
            return true;
    }
    return false;
}

bool run_has(const struct run *run, unsigned details)
{
    return (run->details & details) == details;
}

void run_extend(struct run *run, struct span span)
{
    if (run->has_extent)
        span = (struct span){min64(run->extent.start, span.start), max64(run->extent.end, span.end)};
    run->extent = span;
    run->has_extent = true;
}

bool run_is_part(const struct run *run)
{
    return run->window.limited || notes_find(&run->notes, NOTE_ID_EXPORTED_PART);
}

bool run_has_its_start(const struct run *run)
{
    return window_contains(&run->window, run->extent.start) &&
           (!notes_find(&run->notes, NOTE_ID_EXPORTED_PART) ||
            notes_find(&run->notes, NOTE_ID_EXPORTED_START));
}

const char *run_title(const struct run *run)
{
    if (run->label.title)
        return run->label.title;
    return run->source ? run->source : "run";
}
