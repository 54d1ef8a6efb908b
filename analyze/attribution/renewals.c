#include "analyze/attribution/renewals.h"

struct renewals renewals_begin(const struct run *run)
{
    const struct names *names = &run->names;
    return (struct renewals){
        .from_records = run_shows(run, KIND(EVENT_ALLOCATE)),
        .allocate_names = {names_find(names, "cudaMallocManaged"), names_find(names, "cuMemAllocManaged")},
        .free_names = {names_find(names, "cudaFree"), names_find(names, "cuMemFree")},
    };
}

static bool is_one_of(const struct event *call, const uint32_t names[2])
{
    return call->name != NAME_NONE && (call->name == names[0] || call->name == names[1]);
}

static void see_call(struct renewals *renewals, const struct event *call)
{
    bool allocates = is_one_of(call, renewals->allocate_names);
    if (!allocates && !is_one_of(call, renewals->free_names))
        return;
    if (allocates && renewals->cycle == CYCLE_FREED) {
        renewals->calls_renewing++;
        renewals->count += !renewals->from_records;
    }
    if (allocates)
        renewals->cycle = CYCLE_ALLOCATED;
    else if (renewals->cycle == CYCLE_USED)
        renewals->cycle = CYCLE_FREED;
    /* A call made inside another, or beside it on another thread, is already covered. */
    if (renewals->calls_renewing && renewals->open_call.end == renewals->open_call.start)
        renewals->open_call = (struct span){call->start, event_end(call)};
}

static bool see_record(struct renewals *renewals, const struct event *record)
{
    if (record->target_memory != MEMORY_MANAGED || record->bytes <= 0)
        return false;
    uint64_t hash = (uint64_t)record->bytes * UINT64_C(0x9E3779B97F4A7C15);
    int64_t *freed = &renewals->freed_sizes[(hash >> 32) % FREED_SIZE_SLOTS];
    if (record->kind == EVENT_FREE)
        *freed = record->bytes;
    if (record->kind == EVENT_FREE || *freed != record->bytes)
        return false;
    renewals->count++;
    renewals->allocated_bytes += record->bytes;
    return true;
}

bool renewals_step(struct renewals *renewals, const struct event *event)
{
    if (event_is(event, KINDS_ALLOCATION))
        return see_record(renewals, event);
    if (event->kind == EVENT_API)
        see_call(renewals, event);
    else if (renewals->cycle == CYCLE_ALLOCATED)
        renewals->cycle = CYCLE_USED;
    return false;
}
