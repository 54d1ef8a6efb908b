#include "parse/nvprof/fast_path.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_NAMES_KEPT = 1024, /* by a preview, from one block to the next */
    NAMES_AHEAD = 8,
    ROWS_IN_TURN = 8 * SPLIT_ROWS /* at a time, so that their events stay in the cache */
};

struct row_stretch {
    size_t start, end; /* in the block */
    size_t row_count;
    size_t first_share, share_count;
};

/* The rows of one rank in a stretch. */
struct rank_share {
    struct row_origin origin;
    size_t first_event, count;
};

struct renamed {
    uint32_t id, numbering;
};

static const struct trace_layout *present_layout(const void *readers, int rank)
{
    const struct reader *reader = readers_find(readers, rank);
    return reader ? trace_steady_layout(reader) : NULL;
}

void layout_guess_make(struct layout_guess *guess, const struct readers *readers)
{
    guess->count = 0;
    guess->rank_count = (size_t)min64((int64_t)readers->rank_count, GUESSED_RANKS);
    for (int rank = NO_RANK; rank < (int)guess->rank_count; rank++) {
        const struct trace_layout *layout = present_layout(readers, rank);
        size_t index = 0;
        while (layout && index < guess->count && memcmp(layout, &guess->layouts[index], sizeof *layout) != 0)
            index++;
        if (layout && index == guess->count && index < GUESSED_LAYOUTS)
            guess->layouts[guess->count++] = *layout;
        guess->of_rank[rank + 1] = (uint8_t)(layout && index < GUESSED_LAYOUTS ? index + 1 : 0);
    }
}

void layout_guess_copy(struct layout_guess *copy, const struct layout_guess *guess)
{
    copy->count = guess->count;
    copy->rank_count = guess->rank_count;
    memcpy(copy->layouts, guess->layouts, guess->count * sizeof *guess->layouts);
    memcpy(copy->of_rank, guess->of_rank, guess->rank_count + 1);
}

static const struct trace_layout *guessed_layout(const void *context, int rank)
{
    const struct layout_guess *guess = context;
    return rank < (int)guess->rank_count && guess->of_rank[rank + 1]
               ? &guess->layouts[guess->of_rank[rank + 1] - 1]
               : NULL;
}

static void forget_numbering(struct preview *preview)
{
    preview->numbering++;
    memset(preview->devices, DEVICE_NONE, sizeof preview->devices);
    preview->devices[DEVICE_CPU] = DEVICE_CPU;
}

static void begin_decoding(struct preview *preview)
{
    preview->event_count = preview->stretch_count = preview->next_stretch = preview->share_count = 0;
    const struct run *scratch = preview->decoder.run;
    if (scratch && scratch->names.count + preview->decoder.mangled.count <= MOST_NAMES_KEPT &&
        scratch->device_count < DEVICE_LIMIT)
        return;
    run_free(preview->decoder.run);
    decoder_free(&preview->decoder);
    preview->decoder = (struct decoder){.run = run_new(NULL)};
    forget_numbering(preview);
}

static struct rank_share *add_share(struct preview *preview, struct row_origin origin)
{
    preview->shares = memory_reserve(preview->shares, &preview->share_capacity, preview->share_count + 1,
                                     sizeof *preview->shares);
    preview->shares[preview->share_count] = (struct rank_share){.origin = origin};
    return &preview->shares[preview->share_count++];
}

/* Ranks may take turns row by row. Each keeps its own order, which is all that matters to its run. */
static void sort_by_rank(struct preview *preview, size_t first_event, size_t rank_count)
{
    if (preview->rank_capacity <= rank_count) {
        free(preview->share_of_rank);
        preview->rank_capacity = 2 * rank_count;
        preview->share_of_rank = memory_zeroed(preview->rank_capacity, sizeof *preview->share_of_rank);
    }
    uint32_t *share_of = preview->share_of_rank + 1;
    size_t first_share = preview->share_count;
    for (size_t i = first_event; i < preview->event_count; i++) {
        int rank = preview->origins[i].rank;
        if (!share_of[rank]) {
            add_share(preview, preview->origins[i]);
            share_of[rank] = (uint32_t)preview->share_count;
        }
        preview->shares[share_of[rank] - 1].count++;
    }
    size_t count = preview->event_count - first_event;
    for (size_t i = first_share, next = first_event; i < preview->share_count; i++) {
        preview->shares[i].first_event = next;
        next += preview->shares[i].count;
        preview->shares[i].count = 0;
    }
    preview->sorted = memory_reserve(preview->sorted, &preview->sorted_capacity, count, sizeof(struct event));
    for (size_t i = first_event; i < preview->event_count; i++) {
        struct rank_share *share = &preview->shares[share_of[preview->origins[i].rank] - 1];
        preview->sorted[share->first_event - first_event + share->count++] = preview->events[i];
    }
    memcpy(preview->events + first_event, preview->sorted, count * sizeof(struct event));
    for (size_t i = first_share; i < preview->share_count; i++)
        share_of[preview->shares[i].origin.rank] = 0;
}

/* Returns where the regular rows from `start` on end, or the first `most` of them. */
static size_t decode_stretch(struct preview *preview, const struct splitter *splitter,
                             const struct layout_source *layouts, const struct line_block *block,
                             size_t start, size_t most)
{
    const char *text = block->data + start;
    size_t first = preview->event_count;
    for (size_t count = SPLIT_ROWS; count == SPLIT_ROWS && preview->event_count - first < most;
         preview->event_count += count) {
        size_t room = preview->event_count + SPLIT_ROWS;
        preview->events =
            memory_reserve(preview->events, &preview->event_capacity, room, sizeof(struct event));
        preview->origins =
            memory_reserve(preview->origins, &preview->origin_capacity, room, sizeof(struct row_origin));
        count = plain_rows_decode(&preview->decoder, splitter, layouts, &text,
                                  preview->events + preview->event_count,
                                  preview->origins + preview->event_count);
    }
    if (preview->event_count == first)
        return start;
    size_t first_share = preview->share_count;
    if (layouts->rank_count)
        sort_by_rank(preview, first, layouts->rank_count);
    else
        *add_share(preview, preview->origins[first]) =
            (struct rank_share){preview->origins[first], first, preview->event_count - first};
    APPEND(preview->stretches, preview->stretch_count, preview->stretch_capacity,
           (struct row_stretch){start, (size_t)(text - block->data), preview->event_count - first,
                                first_share, preview->share_count - first_share});
    return (size_t)(text - block->data);
}

/* A GPU that the scratch run had no room for may be one that the real run knows. */
static void end_decoding(struct preview *preview)
{
    if (preview->decoder.run->device_count == DEVICE_LIMIT)
        preview->stretch_count = 0;
}

void preview_decode(struct preview *preview, const struct splitter *splitter,
                    const struct layout_guess *guess, const struct line_block *block)
{
    preview->stretch_count = 0;
    if (!guess->count)
        return;
    begin_decoding(preview);
    const struct layout_source layouts = {guessed_layout, guess, guess->rank_count};
    for (size_t offset = 0; offset < block->length;) {
        offset = decode_stretch(preview, splitter, &layouts, block, offset, SIZE_MAX);
        const char *line_feed = memchr(block->data + offset, '\n', block->length - offset);
        offset = line_feed ? (size_t)(line_feed + 1 - block->data) : block->length;
    }
    end_decoding(preview);
}

void preview_free(struct preview *preview)
{
    run_free(preview->decoder.run);
    decoder_free(&preview->decoder);
    void *owned[] = {preview->events, preview->sorted,        preview->origins, preview->stretches,
                     preview->shares, preview->share_of_rank, preview->names};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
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
    const struct names *names = &preview->decoder.run->names;
    if (preview->target != run)
        forget_numbering(preview);
    preview->target = run;
    preview->names =
        memory_reserve(preview->names, &preview->name_capacity, names->count + 1, sizeof *preview->names);
    for (; preview->name_count <= names->count; preview->name_count++)
        preview->names[preview->name_count] = (struct renamed){0};
    bool same_devices = numbers_devices_alike(preview);
    for (struct event *event = events; event < events + count; event++) {
        if (same_devices && event->name == NAME_NONE)
            continue;
        struct renamed *name = &preview->names[event->name];
        if (name->numbering != preview->numbering) {
            /* Ids are in order of first appearance, so the later ones come next. */
            if (run->names.count > MOST_NAMES_KEPT && (size_t)event->name + NAMES_AHEAD <= names->count)
                names_prefetch(&run->names, names_text(names, event->name + NAMES_AHEAD));
            *name = (struct renamed){names_intern_string(&run->names, names_text(names, event->name)),
                                     preview->numbering};
        }
        event->name = name->id;
        event->device = renumber_device(preview, run, event->device);
        event->peer = renumber_device(preview, run, event->peer);
    }
}

/* The stretch that starts at this offset, if each rank's table still is as it was taken to be. */
static const struct row_stretch *stretch_at(struct preview *preview, const struct readers *readers,
                                            size_t offset)
{
    while (preview->next_stretch < preview->stretch_count &&
           preview->stretches[preview->next_stretch].start < offset)
        preview->next_stretch++;
    if (preview->next_stretch >= preview->stretch_count ||
        preview->stretches[preview->next_stretch].start != offset)
        return NULL;
    const struct row_stretch *stretch = &preview->stretches[preview->next_stretch];
    for (size_t i = 0; i < stretch->share_count; i++) {
        struct row_origin origin = preview->shares[stretch->first_share + i].origin;
        const struct trace_layout *layout = present_layout(readers, origin.rank);
        if (!layout || memcmp(layout, origin.layout, sizeof *layout) != 0)
            return NULL;
    }
    return stretch;
}

static bool take_stretch(const struct fast_path *path, struct preview *preview,
                         const struct row_stretch *stretch)
{
    line_skip(path->line, stretch->row_count);
    for (size_t i = 0; i < stretch->share_count; i++) {
        const struct rank_share *share = &preview->shares[stretch->first_share + i];
        struct reader *reader = readers_find(path->readers, share->origin.rank);
        renumber(preview, reader->process->run, preview->events + share->first_event, share->count);
        if (!trace_take_events(reader, preview->events + share->first_event, share->count))
            return false;
    }
    return true;
}

bool fast_path_take(struct fast_path *path, struct preview *preview, const struct line_block *block,
                    size_t *offset)
{
    const struct layout_source layouts = {present_layout, path->readers, path->readers->rank_count};
    if (*path->line->margin)
        return true;
    const struct row_stretch *stretch = stretch_at(preview, path->readers, *offset);
    if (stretch) {
        *offset = stretch->end;
        return take_stretch(path, preview, stretch);
    }
    int rank = NO_RANK;
    if (layouts.rank_count)
        rank_skip(block->data + *offset, &rank);
    for (bool more = present_layout(path->readers, rank); more;) {
        preview = &path->in_turn;
        begin_decoding(preview);
        decode_stretch(preview, path->splitter, &layouts, block, *offset, ROWS_IN_TURN);
        end_decoding(preview);
        if (!preview->stretch_count)
            break;
        *offset = preview->stretches->end;
        more = preview->stretches->row_count == ROWS_IN_TURN;
        if (!take_stretch(path, preview, preview->stretches))
            return false;
    }
    return true;
}
