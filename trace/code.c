#include "trace/code.h"

#include "trace/run.h"

#include <stdlib.h>
#include <string.h>

enum {
    OPEN_RANGE_LIMIT = 256
};

static const struct note_type NOTE_CODE_LIMIT = {"too_many_call_sites", NOTE_INFO,
                                                 "The rest have no names or lines; totals are not affected."};

static bool has_room(struct run *run, size_t count, size_t limit, const char *what)
{
    if (count < limit)
        return true;
    notes_add(&run->notes, &NOTE_CODE_LIMIT, 1, 0, "it passes the limit of %s %s",
              format_count((int64_t)limit).text, what);
    run->code.incomplete = true;
    run->code.hints_recorded = false;
    return false;
}

bool code_add_frame(struct run *run, struct code_place frame)
{
    struct code_log *log = &run->code;
    struct code_chain *chain = &log->chains[log->chain_count - 1];
    if (chain->depth == CODE_CHAIN_DEPTH ||
        !has_room(run, log->frame_count, CODE_FRAME_LIMIT, "frames of call chains"))
        return false;
    APPEND(log->frames, log->frame_count, log->frame_capacity, frame);
    chain->depth++;
    return true;
}

uint32_t code_add_chain(struct run *run, const struct code_place *frames, size_t depth)
{
    struct code_log *log = &run->code;
    size_t used = log->chain_count > log->frame_count ? log->chain_count : log->frame_count;
    if (!has_room(run, used, CODE_FRAME_LIMIT, "frames of call chains"))
        return 0;
    log->frames = memory_reserve(log->frames, &log->frame_capacity, log->frame_count + 1, sizeof *frames);
    APPEND(log->chains, log->chain_count, log->chain_capacity,
           (struct code_chain){.first = log->frame_count});
    for (size_t i = 0; i < depth && code_add_frame(run, frames[i]); i++)
        continue;
    return (uint32_t)log->chain_count;
}

void code_add_action(struct run *run, const struct code_action *action)
{
    struct code_log *log = &run->code;
    if (!has_room(run, log->action_count, CODE_ACTION_LIMIT, "allocations and hints"))
        return;
    APPEND(log->actions, log->action_count, log->action_capacity, *action);
}

void code_add_fault(struct run *run, uint64_t pc, struct code_place frame)
{
    uint32_t chain = code_add_chain(run, &frame, 1);
    code_add_action(run, &(struct code_action){.kind = ACTION_FAULT, .address = pc, .chain = chain});
}

void code_keep_range(struct run *run, const struct event *range)
{
    struct code_log *log = &run->code;
    if (log->outside_count == CODE_ACTION_LIMIT)
        return;
    APPEND(log->outside_ranges, log->outside_count, log->outside_capacity, *range);
}

static int compare_actions(const void *left, const void *right)
{
    const struct code_action *a = left;
    const struct code_action *b = right;
    if (a->kind != b->kind)
        return COMPARE(a->kind, b->kind);
    if (a->address != b->address)
        return COMPARE(a->address, b->address);
    if (a->kind == ACTION_LAUNCH && a->name != b->name)
        return COMPARE(a->name, b->name);
    return a->when.end != b->when.end ? COMPARE(a->when.end, b->when.end) : COMPARE(a->chain, b->chain);
}

void code_sort(struct code_log *log)
{
    if (log->action_count)
        qsort(log->actions, log->action_count, sizeof *log->actions, compare_actions);
}

/* Of the first `count` actions, the position of the first that is not before `key`. */
static size_t position_of(const struct code_log *log, size_t count, const struct code_action *key)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (compare_actions(&log->actions[middle], key) < 0)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* The first of this kind and address that had not ended by `time`, or NULL. */
static struct code_action *next_action(const struct code_log *log, size_t count, enum action_kind kind,
                                       uint64_t address, int64_t time)
{
    size_t at =
        position_of(log, count, &(struct code_action){.kind = kind, .address = address, .when.end = time});
    bool found = at < count && log->actions[at].kind == kind && log->actions[at].address == address;
    return found ? &log->actions[at] : NULL;
}

static struct code_action *allocating_call(const struct code_log *log, size_t count,
                                           const struct event *event)
{
    struct code_action *call = next_action(log, count, ACTION_ALLOCATE, event->address, event->start);
    return call && call->when.start <= event->start ? call : NULL;
}

/* NVTX ranges that have begun, in order of start, with the outer first where two begin together. */
struct begun_ranges {
    const struct event *items[OPEN_RANGE_LIMIT];
    size_t count;
};

static void drop_ended(struct begun_ranges *begun, int64_t time)
{
    size_t kept = 0;
    for (size_t i = 0; i < begun->count; i++)
        if (event_end(begun->items[i]) >= time)
            begun->items[kept++] = begun->items[i];
    begun->count = kept;
}

static void begin_range(struct begun_ranges *begun, const struct event *range)
{
    if (begun->count == OPEN_RANGE_LIMIT)
        drop_ended(begun, range->start);
    if (begun->count == OPEN_RANGE_LIMIT)
        return;
    size_t at = begun->count++;
    for (; at &&
           (begun->items[at - 1]->start > range->start || (begun->items[at - 1]->start == range->start &&
                                                           begun->items[at - 1]->duration < range->duration));
         at--)
        begun->items[at] = begun->items[at - 1];
    begun->items[at] = range;
}

/* With no thread to go by, ranges that are open on two threads leave it undecided. */
static uint32_t innermost_range(struct begun_ranges *begun, int64_t time, uint32_t thread)
{
    const struct event *innermost = NULL;
    drop_ended(begun, time);
    for (size_t i = 0; i < begun->count; i++) {
        const struct event *range = begun->items[i];
        if (!thread && innermost && innermost->thread != range->thread)
            return NAME_NONE;
        if (!thread || !range->thread || range->thread == thread)
            innermost = range;
    }
    return innermost ? innermost->name : NAME_NONE;
}

static int compare_starts(const void *left, const void *right)
{
    return COMPARE(((const struct event *)left)->start, ((const struct event *)right)->start);
}

static void find_enclosing_ranges(struct run *run)
{
    struct code_log *log = &run->code;
    struct begun_ranges begun = {0};
    const size_t sorted = log->action_count;
    size_t outside = 0;
    if (log->outside_count)
        qsort(log->outside_ranges, log->outside_count, sizeof *log->outside_ranges, compare_starts);
    for (size_t i = 0; i < run->event_count; i++) {
        const struct event *event = event_streamed(&run->events[i]);
        if (event->kind == EVENT_RANGE)
            begin_range(&begun, event);
        if (event->kind != EVENT_ALLOCATE)
            continue;
        for (; outside < log->outside_count && log->outside_ranges[outside].start <= event->start; outside++)
            begin_range(&begun, &log->outside_ranges[outside]);
        struct code_action *call = allocating_call(log, sorted, event);
        uint32_t name = innermost_range(&begun, event->start, call ? call->thread : 0);
        if (call && name)
            call->nvtx_range = name;
        else if (name)
            code_add_action(run, &(struct code_action){.kind = ACTION_ALLOCATE,
                                                       .when = {event->start, event->start},
                                                       .address = event->address,
                                                       .bytes = event->bytes,
                                                       .nvtx_range = name});
    }
    code_sort(log);
}

void code_end(struct run *run)
{
    struct code_log *log = &run->code;
    code_sort(log);
    if ((run->totals.kinds & KIND(EVENT_ALLOCATE)) &&
        (log->outside_count || (run->totals.kinds & KIND(EVENT_RANGE))))
        find_enclosing_ranges(run);
    free(log->outside_ranges);
    log->outside_ranges = NULL;
    log->outside_count = log->outside_capacity = 0;
}

void code_log_free(struct code_log *log)
{
    free(log->actions);
    free(log->chains);
    free(log->frames);
    free(log->outside_ranges);
    *log = (struct code_log){0};
}

const struct code_action *code_actions(const struct run *run, enum action_kind kind, size_t *count)
{
    const struct code_log *log = &run->code;
    size_t first =
        position_of(log, log->action_count, &(struct code_action){.kind = kind, .when.end = INT64_MIN});
    *count =
        position_of(log, log->action_count, &(struct code_action){.kind = kind + 1, .when.end = INT64_MIN}) -
        first;
    return *count ? &log->actions[first] : NULL;
}

struct code_place code_action_place(const struct run *run, const struct code_action *action)
{
    return action && action->chain ? run->code.chains[action->chain - 1].place : (struct code_place){0};
}

/* NVTX's name for all of an allocation, unless the address was handed out again before it was given. */
static uint32_t given_name(const struct code_log *log, const struct event *allocation,
                           const struct code_action *call)
{
    const struct code_action *named =
        next_action(log, log->action_count, ACTION_NAME, allocation->address, allocation->start);
    const struct code_action *again =
        next_action(log, log->action_count, ACTION_ALLOCATE, allocation->address,
                    (call ? call->when.end : allocation->start) + 1);
    if (!named || (again && again->when.start <= named->when.start))
        return NAME_NONE;
    return named->bytes == allocation->bytes || !known(named->bytes) ? named->name : NAME_NONE;
}

struct allocation_origin code_allocation(const struct run *run, const struct event *allocation)
{
    const struct code_log *log = &run->code;
    const struct code_action *call = allocating_call(log, log->action_count, allocation);
    struct allocation_origin origin = {.name = given_name(log, allocation, call),
                                       .nvtx_range = call ? call->nvtx_range : NAME_NONE,
                                       .place = code_action_place(run, call)};
    if (!origin.name)
        origin.name = allocation->name;
    if (!origin.name && call)
        origin.name = call->name;
    if (!origin.name && call && call->chain)
        origin.name = log->chains[call->chain - 1].variable;
    return origin;
}

struct code_place code_first_launch(const struct run *run, uint32_t kernel)
{
    const struct code_log *log = &run->code;
    const struct code_action key = {.kind = ACTION_LAUNCH, .name = kernel, .when.end = INT64_MIN};
    size_t at = position_of(log, log->action_count, &key);
    bool found =
        at < log->action_count && log->actions[at].kind == ACTION_LAUNCH && log->actions[at].name == kernel;
    return code_action_place(run, found ? &log->actions[at] : NULL);
}

struct code_place code_fault(const struct run *run, uint64_t pc, uint32_t name)
{
    const struct code_log *log = &run->code;
    struct code_place place =
        code_action_place(run, next_action(log, log->action_count, ACTION_FAULT, pc, INT64_MIN));
    if (!place.function && !place.line)
        place.function = name;
    return place;
}

char *code_place_text(const struct run *run, struct code_place place)
{
    if (!place.file || !place.line)
        return place.function ? string_copy(names_text(&run->names, place.function)) : NULL;
    const char *file = names_text(&run->names, place.file);
    for (const char *at = file; *at; at++)
        if (*at == '/' || *at == '\\')
            file = at + 1;
    return string_format("%s:%u", file, (unsigned)place.line);
}
