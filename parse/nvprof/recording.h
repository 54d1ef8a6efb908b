/* The `======== umscope: KEY: VALUE` lines of docs/formats.md. */
#ifndef UMSCOPE_PARSE_NVPROF_RECORDING_H
#define UMSCOPE_PARSE_NVPROF_RECORDING_H

#include "parse/nvprof/framing.h"

extern const struct log_tool RECORDER;

/* `text` is what follows `umscope:`. */
enum framing recording_read_key(struct reader *reader, struct cell text);

#endif
