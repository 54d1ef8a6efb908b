/*
 * Moves a log's blocks through three stages: read, preview, consume. Reading and consuming each happen on one
 * thread at a time and in file order; previews run side by side. Memory is a few blocks for each thread.
 */
#ifndef UMSCOPE_PARSE_LOG_PIPELINE_H
#define UMSCOPE_PARSE_LOG_PIPELINE_H

#include "parse/log/log.h"
#include "parse/log/section.h"

struct consumer {
    const struct readers *readers;
    struct line *line;
    /* Reads the line just taken into `line`. */
    bool (*read_line)(void *context);
    void *context;
};

bool pipeline_run(struct source *source, const struct log_tuning *tuning, const struct consumer *consumer);

#endif
