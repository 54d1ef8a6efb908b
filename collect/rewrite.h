/* Turns the file that the recorder left into the one that the user gets. */
#ifndef UMSCOPE_COLLECT_REWRITE_H
#define UMSCOPE_COLLECT_REWRITE_H

#include "collect/record.h"
#include "trace/run.h"

#include <stdint.h>

struct raw_row;

struct raw_recording {
    const char *text; /* the mapped file */
    size_t size;
    struct raw_row *rows;
    size_t row_count;
    struct words keys;  /* each "KEY: VALUE", but for the closing line and the code log */
    struct words table; /* the banner, column names and units */
    struct run *code;   /* holds only the code log, and the notes on looking it up */
    bool has_managed_memory;
    char *closing; /* NULL if the process never got to write it */
};

/*
 * Both return 0 or an errno value. A line that was cut short is left out. Close the recording in either case.
 */
int raw_recording_open(struct raw_recording *recording, const char *path);
/* Puts the keys first and the rows in order of time, and looks up source lines and variables. */
int raw_recording_rewrite(struct raw_recording *recording, const char *path);
void raw_recording_close(struct raw_recording *recording);

#endif
