#include "parse/nvprof/regular.h"

#include "parse/nvprof/plain_row.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_NAMES_KEPT = 1024, /* by a preview, from one block to the next */
    NAMES_AHEAD = 8
};

struct stretch {
    size_t start, end; /* in the block */
    size_t first_event, count;
};

static void forget_numbering(struct preview *preview)
{
    preview->name_count = 0;
    memset(preview->devices, DEVICE_NONE, sizeof preview->devices);
    preview->devices[DEVICE_CPU] = DEVICE_CPU;
}

static void renew_decoder(struct preview *preview)
{
    run_free(preview->decoder.run);
    decoder_free(&preview->decoder);
    preview->decoder = (struct decoder){.run = run_new(NULL)};
    forget_numbering(preview);
}

static struct stretch decode_stretch(struct preview *preview, const struct splitter *splitter,
                                     const struct line_block *block, size_t start, size_t first_event)
{
    const char *text = block->data + start;
    size_t next = first_event;
    for (size_t count = SPLIT_ROWS; count == SPLIT_ROWS; next += count) {
        preview->events = memory_reserve(preview->events, &preview->event_capacity, next + SPLIT_ROWS,
                                         sizeof(struct event));
        count =
            plain_rows_decode(&preview->decoder, splitter, &preview->layout, &text, preview->events + next);
    }
    return (struct stretch){start, (size_t)(text - block->data), first_event, next - first_event};
}

void preview_decode(struct preview *preview, const struct splitter *splitter,
                    const struct trace_layout *layout, const struct line_block *block)
{
    preview->stretch_count = preview->next_stretch = 0;
    if (!layout)
        return;
    const struct run *scratch = preview->decoder.run;
    if (!scratch || scratch->names.count + preview->decoder.mangled.count > MOST_NAMES_KEPT ||
        scratch->device_count == DEVICE_LIMIT)
        renew_decoder(preview);
    preview->layout = *layout;
    for (size_t offset = 0, events = 0; offset < block->length;) {
        struct stretch stretch = decode_stretch(preview, splitter, block, offset, events);
        if (stretch.count) {
            preview->stretches = memory_reserve(preview->stretches, &preview->stretch_capacity,
                                                preview->stretch_count + 1, sizeof stretch);
            preview->stretches[preview->stretch_count++] = stretch;
            events += stretch.count;
        }
        const char *line_feed = memchr(block->data + stretch.end, '\n', block->length - stretch.end);
        offset = line_feed ? (size_t)(line_feed + 1 - block->data) : block->length;
    }
    /* A GPU that the scratch run had no room for may be one that the real run knows. */
    if (preview->decoder.run->device_count == DEVICE_LIMIT)
        preview->stretch_count = 0;
}

void preview_free(struct preview *preview)
{
    run_free(preview->decoder.run);
    decoder_free(&preview->decoder);
    free(preview->events);
    free(preview->stretches);
    free(preview->names);
}

static inline unsigned renumber_device(struct preview *preview, struct run *run, unsigned processor)
{
    /* One test, not two: whether a row has a GPU at all is hard to predict. */
    if (processor > preview->devices[processor] * (DEVICE_CPU + 1U)) {
        const struct device *device = run_device(preview->decoder.run, processor);
        preview->devices[processor] =
            (uint8_t)run_add_device(run, device->name, strlen(device->name), device->index);
    }
    return preview->devices[processor];
}

static bool numbers_devices_alike(const struct preview *preview)
{
    for (size_t device = 1; device <= preview->decoder.run->device_count; device++)
        if (preview->devices[device] != device)
            return false;
    return true;
}

static void renumber(struct preview *preview, struct run *run, struct event *events, size_t count)
{
    const uint32_t unseen = UINT32_MAX;
    const struct names *names = &preview->decoder.run->names;
    if (preview->target != run)
        forget_numbering(preview);
    preview->target = run;
    preview->names =
        memory_reserve(preview->names, &preview->name_capacity, names->count + 1, sizeof *preview->names);
    for (; preview->name_count <= names->count; preview->name_count++)
        preview->names[preview->name_count] = unseen;
    bool same_devices = numbers_devices_alike(preview);
    for (struct event *event = events; event < events + count; event++) {
        if (same_devices && event->name == NAME_NONE)
            continue;
        uint32_t *name = &preview->names[event->name];
        if (*name == unseen) {
            /* Ids are in order of first appearance, so the later ones come next. */
            if (run->names.count > MOST_NAMES_KEPT && (size_t)event->name + NAMES_AHEAD <= names->count)
                names_prefetch(&run->names, names_text(names, event->name + NAMES_AHEAD));
            *name = names_intern_string(&run->names, names_text(names, event->name));
        }
        event->name = *name;
        event->device = renumber_device(preview, run, event->device);
        event->peer = renumber_device(preview, run, event->peer);
    }
}

static const struct stretch *stretch_at(struct preview *preview, const struct trace_layout *layout,
                                        size_t offset)
{
    for (; preview->next_stretch < preview->stretch_count; preview->next_stretch++) {
        const struct stretch *stretch = &preview->stretches[preview->next_stretch];
        if (stretch->start >= offset)
            return stretch->start == offset && memcmp(layout, &preview->layout, sizeof *layout) == 0 ? stretch
                                                                                                     : NULL;
    }
    return NULL;
}

static bool take_events(struct reader *reader, struct line *line, struct event *events, size_t count)
{
    if (!count)
        return true;
    line_skip(line, count);
    reader->after_row = true;
    return trace_take_events(reader, events, count);
}

bool regular_take(struct reader *reader, struct line *line, const struct splitter *splitter,
                  struct preview *preview, const struct line_block *block, size_t *offset)
{
    const struct trace_layout *layout = trace_steady_layout(reader);
    if (!layout || *line->margin.model)
        return true;
    const struct stretch *stretch = stretch_at(preview, layout, *offset);
    if (stretch) {
        struct event *events = preview->events + stretch->first_event;
        renumber(preview, trace_decoder(reader)->run, events, stretch->count);
        *offset = stretch->end;
        return take_events(reader, line, events, stretch->count);
    }
    struct event events[SPLIT_ROWS];
    const char *text = block->data + *offset;
    for (size_t count = SPLIT_ROWS; count == SPLIT_ROWS;) {
        count = plain_rows_decode(trace_decoder(reader), splitter, layout, &text, events);
        if (!take_events(reader, line, events, count))
            return false;
    }
    *offset = (size_t)(text - block->data);
    return true;
}
