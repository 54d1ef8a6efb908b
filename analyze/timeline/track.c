#include "analyze/timeline/track.h"

#include <stdlib.h>
#include <string.h>

#define KINDS_ON_A_GPU (((KINDS_GPU_ACTIVITY | KINDS_UM) & ~KIND(EVENT_CPU_FAULT)) & ~KIND(EVENT_COPY_HTOH))

static size_t find(const struct roster *roster, unsigned processor, uint32_t context)
{
    size_t at = 0;
    while (at < roster->count && !(roster->items[at].processor == processor &&
                                   (!roster->items[at].context || roster->items[at].context == context)))
        at++;
    return at;
}

static void enrol(struct roster *roster, unsigned processor, uint32_t context)
{
    if (find(roster, processor, context) < roster->count)
        return;
    if (roster->count == ROSTER_LIMIT)
        roster->too_many = true;
    else
        roster->items[roster->count++] = (struct roster_entry){processor, context, 0};
}

/* A GPU with no number may be several of one model, each of which has a context. */
static void enrol_contexts(struct roster *roster, const struct run *run, unsigned processor)
{
    size_t before = roster->count;
    for (size_t i = 0; i < run->event_count && !roster->too_many; i++) {
        const struct event *event = &run->events[i];
        if (event_is(event, KINDS_GPU_ACTIVITY & KINDS_ON_A_GPU) && event->device == processor &&
            event->context)
            enrol(roster, processor, event->context);
    }
    if (roster->count > before + 1)
        roster->by_context = true;
    else
        roster->count = before;
}

static int in_order(const void *a, const void *b, void *run)
{
    const struct roster_entry *left = a;
    const struct roster_entry *right = b;
    const struct device *first = run_device(run, left->processor);
    const struct device *second = run_device(run, right->processor);
    if (first->index != second->index)
        return (unsigned)first->index < (unsigned)second->index ? -1 : 1;
    int by_name = strcmp(first->name, second->name);
    return by_name ? by_name : COMPARE(left->context, right->context);
}

static struct roster roster_of(const struct run *run)
{
    bool used[DEVICE_CPU + 1] = {false};
    for (size_t i = 0; i < run->totals.count; i++)
        used[run->totals.rows[i].device] |= (KIND(run->totals.rows[i].kind) & KINDS_ON_A_GPU) != 0;
    struct roster roster = {0};
    for (unsigned processor = 1; processor <= run->device_count; processor++) {
        size_t before = roster.count;
        if (used[processor] && run_device(run, processor)->index < 0)
            enrol_contexts(&roster, run, processor);
        if (used[processor] && roster.count == before)
            enrol(&roster, processor, 0);
    }
    if (roster.too_many || roster.count < 2)
        return (struct roster){.too_many = roster.too_many};
    qsort_r(roster.items, roster.count, sizeof *roster.items, in_order, (void *)run);
    for (size_t i = 0; i < roster.count; i++) {
        struct roster_entry *entry = &roster.items[i];
        int index = run_device(run, entry->processor)->index;
        entry->number = entry->context ? (int)entry->context : index >= 0 ? index : (int)i;
    }
    return roster;
}

size_t roster_place(const struct roster *roster, const struct event *event)
{
    if (!event_is(event, KINDS_ON_A_GPU))
        return roster->count;
    return find(roster, event->device == DEVICE_CPU ? event->peer : event->device,
                event_is(event, KINDS_GPU_ACTIVITY) ? event->context : 0);
}

static const struct event *first_of(const struct run *run, unsigned kinds)
{
    if (!run_shows(run, kinds))
        return NULL;
    for (size_t i = 0; i < run->event_count; i++)
        if (event_is(&run->events[i], kinds))
            return &run->events[i];
    return NULL;
}

bool run_holds(const struct run *run, unsigned kinds)
{
    return first_of(run, kinds) != NULL;
}

struct track track_of(const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    static const unsigned PREFERRED[] = {KIND(EVENT_KERNEL), KINDS_GPU_SIDE, KINDS_UM};
    const struct event *zero = NULL;
    for (size_t i = 0; !zero && i < COUNT_OF(PREFERRED); i++)
        zero = first_of(run, PREFERRED[i]);
    struct fault_matches matches = analysis->matches;
    /* In a long trace one offset is as good as the eye can tell, and far quicker to draw. */
    if (run->event_count > MATCHED_EVENT_LIMIT)
        matches.partners = NULL;
    return (struct track){.analysis = analysis,
                          .run = run,
                          .origin = zero ? zero->start : 0,
                          .at_kernel = zero && zero->kind == EVENT_KERNEL,
                          .matches = matches,
                          .roster = roster_of(run),
                          .rerouted = host_is(run, HOST_CONFIDENTIAL)};
}
