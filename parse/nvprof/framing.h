/* The lines around nvprof's tables: `==PID== ...`, `======== ...` and a few with no prefix. */
#ifndef UMSCOPE_PARSE_NVPROF_FRAMING_H
#define UMSCOPE_PARSE_NVPROF_FRAMING_H

#include "parse/log/section.h"

enum framing {
    FRAMING_NONE,
    FRAMING_MESSAGE, /* may stand among a table's rows */
    FRAMING_HEADING, /* ends the open table */
    FRAMING_FATAL,
};

enum framing framing_read(struct reader *reader, struct cell line);

#endif
