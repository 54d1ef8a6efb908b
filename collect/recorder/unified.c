/* Rows for the eight Unified Memory counters. */
#include "collect/recorder/recording.h"

#include <limits.h>
#include <stdio.h>

#define KIND(name) CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_##name

/* Thrash records name GPUs by the bits of a 32-bit field. */
enum {
    MASK_DEVICES = 32,
    PROCESSORS_SIZE = (MASK_DEVICES + 1) * (DEVICE_LABEL_SIZE + 2)
};

static const char *const row_names[] = {
    [KIND(BYTES_TRANSFER_HTOD)] = "[Unified Memory Memcpy HtoD]",
    [KIND(BYTES_TRANSFER_DTOH)] = "[Unified Memory Memcpy DtoH]",
    [KIND(BYTES_TRANSFER_DTOD)] = "[Unified Memory Memcpy DtoD]",
    [KIND(CPU_PAGE_FAULT_COUNT)] = "[Unified Memory CPU page faults]",
    [KIND(GPU_PAGE_FAULT)] = "[Unified Memory GPU page faults]",
    [KIND(THRASHING)] = "[Unified Memory page thrash]",
    [KIND(THROTTLING)] = "[Unified Memory page throttle]",
    [KIND(REMOTE_MAP)] = "[Unified Memory remote map]",
};

static const char *const migration_causes[] = {
    [CUPTI_ACTIVITY_UNIFIED_MEMORY_MIGRATION_CAUSE_USER] = "user",
    [CUPTI_ACTIVITY_UNIFIED_MEMORY_MIGRATION_CAUSE_COHERENCE] = "coherence",
    [CUPTI_ACTIVITY_UNIFIED_MEMORY_MIGRATION_CAUSE_PREFETCH] = "prefetch",
    [CUPTI_ACTIVITY_UNIFIED_MEMORY_MIGRATION_CAUSE_EVICTION] = "eviction",
    [CUPTI_ACTIVITY_UNIFIED_MEMORY_MIGRATION_CAUSE_ACCESS_COUNTERS] = "access-counters",
};

static const char *const remote_map_causes[] = {
    [CUPTI_ACTIVITY_UNIFIED_MEMORY_REMOTE_MAP_CAUSE_COHERENCE] = "coherence",
    [CUPTI_ACTIVITY_UNIFIED_MEMORY_REMOTE_MAP_CAUSE_THRASHING] = "thrashing",
    [CUPTI_ACTIVITY_UNIFIED_MEMORY_REMOTE_MAP_CAUSE_POLICY] = "policy",
    [CUPTI_ACTIVITY_UNIFIED_MEMORY_REMOTE_MAP_CAUSE_OUT_OF_MEMORY] = "out-of-memory",
    [CUPTI_ACTIVITY_UNIFIED_MEMORY_REMOTE_MAP_CAUSE_EVICTION] = "eviction",
};

static const char *const access_types[] = {
    [CUPTI_ACTIVITY_UNIFIED_MEMORY_ACCESS_TYPE_READ] = "read",
    [CUPTI_ACTIVITY_UNIFIED_MEMORY_ACCESS_TYPE_WRITE] = "write",
    [CUPTI_ACTIVITY_UNIFIED_MEMORY_ACCESS_TYPE_ATOMIC] = "atomic",
    [CUPTI_ACTIVITY_UNIFIED_MEMORY_ACCESS_TYPE_PREFETCH] = "prefetch",
};

/* nvprof prints an id of all ones as the CPU. */
static const char *processor(struct recording *recording, uint32_t id)
{
    return id == UINT32_MAX ? "CPU" : recording_device(recording, id);
}

static const char *both_ends(struct recording *recording, const CUpti_ActivityUnifiedMemoryCounter2 *counter,
                             char *text)
{
    snprintf(text, PROCESSORS_SIZE, "%s, %s", processor(recording, counter->srcId),
             processor(recording, counter->dstId));
    return text;
}

static const char *contenders(struct recording *recording, const CUpti_ActivityUnifiedMemoryCounter2 *counter,
                              char *text)
{
    size_t length = 0;
    if (counter->flags & CUPTI_ACTIVITY_FLAG_THRASHING_IN_CPU)
        length = (size_t)snprintf(text, PROCESSORS_SIZE, "CPU");
    for (uint32_t device = 0; device < MASK_DEVICES; device++)
        if (counter->srcId >> device & 1)
            length += (size_t)snprintf(text + length, PROCESSORS_SIZE - length, "%s%s", length ? ", " : "",
                                       recording_device(recording, device));
    return length ? text : NULL;
}

/*
 * The Device cell. The id of the host's side of a migration is not reliable, so direction comes from the
 * kind.
 */
static const char *processors(struct recording *recording, const CUpti_ActivityUnifiedMemoryCounter2 *counter,
                              char *text)
{
    switch (counter->counterKind) {
    case KIND(BYTES_TRANSFER_HTOD):
        return recording_device(recording, counter->dstId);
    case KIND(BYTES_TRANSFER_DTOH):
    case KIND(GPU_PAGE_FAULT):
        return recording_device(recording, counter->srcId);
    case KIND(BYTES_TRANSFER_DTOD):
    case KIND(REMOTE_MAP):
        return both_ends(recording, counter, text);
    case KIND(THRASHING):
        return contenders(recording, counter, text);
    case KIND(THROTTLING):
        return counter->flags & CUPTI_ACTIVITY_FLAG_THROTTLING_IN_CPU ? "CPU"
                                                                      : processor(recording, counter->srcId);
    default:
        return NULL;
    }
}

void recording_add_counter(struct recording *recording, const CUpti_ActivityUnifiedMemoryCounter2 *counter)
{
    char device[PROCESSORS_SIZE];
    char location[PATH_MAX];
    struct recorded_row row = {{
        [FIELD_DEVICE] = field_text(processors(recording, counter, device)),
        [FIELD_UNIFIED_MEMORY] = field_number(counter->value),
        [FIELD_ADDRESS] = field_of(CELL_ADDRESS, counter->address),
        [FIELD_NAME] = field_text(WORD_FOR(row_names, counter->counterKind)),
    }};
    switch (counter->counterKind) {
    case KIND(BYTES_TRANSFER_HTOD):
    case KIND(BYTES_TRANSFER_DTOH):
    case KIND(BYTES_TRANSFER_DTOD):
        row.cells[FIELD_CAUSE] = field_text(WORD_FOR(migration_causes, counter->flags));
        recording_add_span(recording, &row, counter->start, counter->end);
        break;
    case KIND(CPU_PAGE_FAULT_COUNT):
        row.cells[FIELD_UNIFIED_MEMORY].form = CELL_PROGRAM_COUNTER;
        row.cells[FIELD_ACCESS] = field_text(WORD_FOR(access_types, counter->flags));
        row.cells[FIELD_FUNCTION] =
            field_text(recording_fault_site(recording, counter->value, location, sizeof location));
        recording_add_instant(recording, &row, counter->start);
        break;
    case KIND(GPU_PAGE_FAULT):
        row.cells[FIELD_UNIFIED_MEMORY].form = CELL_QUOTED_NUMBER;
        row.cells[FIELD_ACCESS] = field_text(WORD_FOR(access_types, counter->flags));
        recording_add_span(recording, &row, counter->start, counter->end);
        break;
    case KIND(THRASHING):
        recording_add_instant(recording, &row, counter->start);
        break;
    case KIND(THROTTLING):
        row.cells[FIELD_UNIFIED_MEMORY].form = CELL_BLANK;
        recording_add_span(recording, &row, counter->start, counter->end);
        break;
    case KIND(REMOTE_MAP):
        row.cells[FIELD_CAUSE] = field_text(WORD_FOR(remote_map_causes, counter->flags));
        recording_add_instant(recording, &row, counter->start);
        break;
    default:
        recording->dropped++;
    }
}
