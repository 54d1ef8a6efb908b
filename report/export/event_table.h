/* The one table that the CSV and SQLite exports both write. docs/formats.md describes its columns. */
#ifndef UMSCOPE_REPORT_EXPORT_EVENT_TABLE_H
#define UMSCOPE_REPORT_EXPORT_EVENT_TABLE_H

#include "analyze/analysis.h"

enum field {
    FIELD_RUN,
    FIELD_EVENT,
    FIELD_PART,
    FIELD_KIND,
    FIELD_NAME,
    FIELD_START,
    FIELD_DURATION,
    FIELD_BYTES,
    FIELD_FAULTS,
    FIELD_ADDRESS,
    FIELD_DEVICE,
    FIELD_PEER,
    FIELD_CONTEXT,
    FIELD_STREAM,
    FIELD_THREAD,
    FIELD_CAUSE,
    FIELD_ACCESS,
    FIELD_TRAFFIC_CLASS,
    FIELD_SOURCE_MEMORY,
    FIELD_TARGET_MEMORY,
    FIELD_SYNTHETIC,
    FIELD_INCOMPLETE,
    FIELD_ARRAY,
    FIELD_COUNT
};

struct field_type {
    const char *name;
    bool is_text;
};

extern const struct field_type FIELDS[FIELD_COUNT];

/* The member that the field's type names. UNKNOWN and NULL are empty cells. */
union field_value {
    int64_t integer;
    const char *text;
};

struct event_table_writer {
    /* Prepares a name from the profile. Every other text is a plain identifier of ours. */
    char *(*convert_name)(const char *raw);
    void (*row)(void *context, const union field_value *values);
    void *context;
};

/* Hands over the run's rows in order. `number` counts from 1. */
void event_table_write(const struct analysis *analysis, size_t number,
                       const struct event_table_writer *writer);

enum {
    PROCESSOR_ID_SIZE = 16
};

/* "cpu" or "gpu0". A GPU whose CUDA number is not recorded is "gpu_1", by order of appearance. */
void processor_id(const struct run *run, unsigned processor, char id[PROCESSOR_ID_SIZE]);
/* The cause of a migration or remote mapping as an identifier, or NULL. */
const char *event_cause_id(const struct event *event);

#endif
