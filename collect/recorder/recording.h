/* One process's recording: turns CUPTI's records into rows. Not thread-safe. */
#ifndef UMSCOPE_COLLECT_RECORDER_RECORDING_H
#define UMSCOPE_COLLECT_RECORDER_RECORDING_H

#include "collect/recorder/macros.h"
#include "collect/recorder/writer.h"

#include <cupti.h>

enum {
    RECORDING_DEVICES = 64,
    DEVICE_LABEL_SIZE = 128
};

struct recording {
    struct recording_writer writer;
    uint64_t origin;  /* the CUPTI timestamp that is written as 0 */
    uint64_t dropped; /* records lost since the last `dropped` line */
    char device_labels[RECORDING_DEVICES][DEVICE_LABEL_SIZE];
    void *kernel_names; /* a tsearch tree, in symbols.c */
    void *chains;       /* another, in sites.c */
    uint32_t chain_count;
};

/* recording.c: starts the file with what is known of the process and the machine. */
void recording_begin(struct recording *recording);

/*
 * recording.c: writes out all that has been added, the ranges that have ended, and the count of lost records.
 */
void recording_flush(struct recording *recording);

/* recording.c: closes the file; a complete recording gets the closing line. */
void recording_end(struct recording *recording, bool complete);

/* recording.c: fills in Start and Duration and writes the row; counts it as lost if it was never timed. */
void recording_add_span(struct recording *recording, struct recorded_row *row, uint64_t start, uint64_t end);
void recording_add_instant(struct recording *recording, struct recorded_row *row, uint64_t time);

/* recording.c: "NAME (INDEX)". */
const char *recording_device(struct recording *recording, uint32_t index);

/* activities.c: takes a record of any kind. */
void recording_add(struct recording *recording, const CUpti_Activity *record);

/* unified.c */
void recording_add_counter(struct recording *recording, const CUpti_ActivityUnifiedMemoryCounter2 *counter);

/* symbols.c: the demangled name, which lives as long as the process, or else `name` itself. */
const char *recording_kernel_name(struct recording *recording, const char *name);

/* sites.c: writes "MODULE+0xOFFSET" into `text` and returns it; NULL if no loaded module holds `pc`. */
const char *recording_fault_site(struct recording *recording, uint64_t pc, char *text, size_t size);

/* sites.c: writes the calls that have been noted. */
void recording_add_calls(struct recording *recording);

#endif
