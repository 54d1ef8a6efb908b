/* The bytes of a profile: a file, a pipe or memory, with gzip and zstd undone. */
#ifndef UMSCOPE_PARSE_BYTES_SOURCE_H
#define UMSCOPE_PARSE_BYTES_SOURCE_H

#include "os/staging.h"
#include "parse/bytes/codec.h"
#include "trace/error.h"

#include <sys/types.h>

enum {
    SOURCE_HEAD = 4096
};

struct source {
    char *name; /* the path as it was given, or NULL for memory */
    /* The first SOURCE_HEAD bytes, or all if there are fewer, and a NUL. Reading still starts at 0. */
    char head[SOURCE_HEAD + 1];
    size_t head_length;
    int64_t size, position; /* as stored, so before decompression; the size is 0 for a pipe */
    bool cut; /* the data ended because its archive was cut short, which no reader may pass over in silence */

    /* The source's own. */
    int descriptor; /* or -1 for `memory` */
    const char *memory;
    size_t head_used;
    const struct codec *codec;
    void *codec_state;
    struct codec_buffers buffers;
    unsigned char *block;
    struct staging scratch;
    char *copy;
};

/* "-" is standard input. NULL on failure. */
struct source *source_open(const char *path, struct error *error);
/* `data` must outlive the source. */
struct source *source_open_memory(const void *data, size_t length, struct error *error);
/* Also removes the copy that source_path() may have made. */
void source_close(struct source *source);

/* Fills the buffer unless the data ends. Returns the number of bytes, or -1 for a read error or damage. */
ssize_t source_read(struct source *source, void *buffer, size_t size, struct error *error);
/*
 * In place of reading: a regular file that holds exactly these bytes. It is the input itself where possible,
 * otherwise a copy in scratch space. NULL on failure, a cut archive included.
 */
const char *source_path(struct source *source, struct error *error);

#endif
